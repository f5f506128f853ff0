#pragma once

// What an x86-64 processor says of itself. With any other, or with no way to ask, it has no features.

#include <cstdint>

#include "tenspan/core/config.hpp"

namespace tenspan::detail {

struct CpuidAnswer {
  std::uint32_t eax = 0, ebx = 0, ecx = 0, edx = 0;
};

/// Zeros for a leaf that the processor lacks.
inline CpuidAnswer ask_cpuid([[maybe_unused]] std::uint32_t leaf, [[maybe_unused]] std::uint32_t subleaf = 0) {
#if TENSPAN_X86 && !defined(__CUDA_ARCH__)
  const auto ask = [subleaf](std::uint32_t asked) {
    CpuidAnswer answer;
    asm("cpuid" : "=a"(answer.eax), "=b"(answer.ebx), "=c"(answer.ecx), "=d"(answer.edx) : "a"(asked), "c"(subleaf));
    return answer;
  };
  if (leaf <= ask(leaf & 0x80000000).eax) return ask(leaf);
#endif
  return {};
}

/// Whether a word has each of the bits with the given numbers.
template <int... Bits>
constexpr bool has_bits(std::uint32_t word) {
  return (((word >> Bits & 1) != 0) && ...);
}

/// A bit for each kind of register that the operating system saves when it switches threads.
inline std::uint32_t saved_registers() {
  std::uint32_t kinds = 0;
#if TENSPAN_X86 && !defined(__CUDA_ARCH__)
  constexpr int may_ask = 27;
  if (has_bits<may_ask>(ask_cpuid(1).ecx)) asm volatile("xgetbv" : "=a"(kinds) : "c"(0) : "edx");
#endif
  return kinds;
}

/// Whether it runs AVX2, and all else that the loops for AVX2 use.
inline bool runs_avx2() {
  constexpr int fma = 12, popcnt = 23, f16c = 29, bmi = 3, avx2 = 5, bmi2 = 8, xmm = 1, ymm = 2;
  // LZCNT came to every line of processors before these did.
  return has_bits<fma, popcnt, f16c>(ask_cpuid(1).ecx) && has_bits<bmi, avx2, bmi2>(ask_cpuid(7).ebx) &&
         has_bits<xmm, ymm>(saved_registers());
}

/// The same for AVX-512.
inline bool runs_avx512() {
  constexpr int foundation = 16, dq = 17, cd = 28, bw = 30, vl = 31, masks = 5, upper_halves = 6, more_registers = 7;
  return runs_avx2() && has_bits<foundation, dq, cd, bw, vl>(ask_cpuid(7).ebx) &&
         has_bits<masks, upper_halves, more_registers>(saved_registers());
}

inline bool has_avx_vnni() { return ask_cpuid(7).eax >= 1 && has_bits<4>(ask_cpuid(7, 1).eax); }

inline bool has_avx512_vnni() { return has_bits<11>(ask_cpuid(7).ecx); }

/// The size of one core's level 2 cache, or 0.
inline std::int64_t level2_bytes_by_cpuid() { return std::int64_t{ask_cpuid(0x80000006).ecx >> 16} * 1024; }

}  // namespace tenspan::detail
