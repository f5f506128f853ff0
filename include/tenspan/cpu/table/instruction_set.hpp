#pragma once

// Which instructions the kernels use, which is settled once in a process.

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "tenspan/core/error.hpp"
#include "tenspan/core/processor.hpp"
#include "tenspan/math/targets.hpp"

namespace tenspan::detail {

/// The columns of the table of kernels. Loops that were not built for one are those of the one before.
enum class InstructionSet : std::uint8_t { baseline, avx2, avx512, unsettled };

inline std::atomic<InstructionSet> settled_set{InstructionSet::unsettled};

/// The name of what `tenspan::compiled` runs for each.
extern const char* const compiled_set_names[3];

/// The widest that the processor and its operating system allow.
TENSPAN_SHARED InstructionSet supported_set() {
  if (runs_avx512()) return InstructionSet::avx512;
  return runs_avx2() ? InstructionSet::avx2 : InstructionSet::baseline;
}

/// Takes a name in upper or lower case, with or without the hyphen.
TENSPAN_SHARED InstructionSet set_named(const char* name) {
  char letters[8]{};
  std::size_t count = 0;
  for (const char* next = name; *next != '\0' && count < sizeof(letters); ++next) {
    if (*next != '-') letters[count++] = static_cast<char>(*next >= 'A' && *next <= 'Z' ? *next - 'A' + 'a' : *next);
  }
  const std::string_view word(letters, count);
  if (word == "sse2" || word == "neon") return InstructionSet::baseline;
  if (word == "avx2") return InstructionSet::avx2;
  if (word == "avx512") return InstructionSet::avx512;
  fail<ValueError>("TENSPAN_INSTRUCTION_SET is '{}', which is none of SSE2, AVX2, AVX-512 and NEON", name);
}

[[gnu::cold]] TENSPAN_SHARED InstructionSet settle_set() {
  const char* const name = std::getenv("TENSPAN_INSTRUCTION_SET");  // NOLINT(concurrency-mt-unsafe)
  const InstructionSet cap = name != nullptr && *name != '\0' ? set_named(name) : InstructionSet::avx512;
  InstructionSet first = InstructionSet::unsettled;
  const InstructionSet supported = supported_set();
  settled_set.compare_exchange_strong(first, cap < supported ? cap : supported);
  return settled_set;
}

TENSPAN_INLINE InstructionSet chosen_set() {
  const InstructionSet set = settled_set.load(std::memory_order_relaxed);
  return set != InstructionSet::unsettled ? set : settle_set();
}

}  // namespace tenspan::detail

namespace tenspan::inline TENSPAN_BUILD {

/// The instructions that the kernels run: "SSE2", "SSE4.2", "AVX2", "AVX-512", "NEON" or "scalar". They are the widest
/// that the processor has and the environment variable `TENSPAN_INSTRUCTION_SET` allows, but with the headers alone
/// never fewer than the file's flags give. Throws ValueError if that variable names none.
inline std::string_view instruction_set() {
  const detail::InstructionSet set = detail::chosen_set();
#if TENSPAN_COMPILED
  return detail::compiled_set_names[static_cast<int>(set)];
#else
  if (set == detail::InstructionSet::avx512 && TENSPAN_BUILD_AVX512) return "AVX-512";
  if (set != detail::InstructionSet::baseline && TENSPAN_BUILD_AVX2) return "AVX2";
  return TENSPAN_SIMD != 0 ? TENSPAN_FLAGS_NAME : "scalar";
#endif
}

}  // namespace tenspan::inline TENSPAN_BUILD
