#pragma once

// What GCC and Clang have beyond standard C++, each with a standard fallback. The others of their extensions are in
// code for registers, which is left out where TENSPAN_SIMD is 0.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "tenspan/core/config.hpp"

#if !TENSPAN_GNU
#include <atomic>
#include <cstdlib>
#endif

namespace tenspan::detail {

/// Sets `sum`, and says whether it wrapped.
template <std::integral T>
TENSPAN_INLINE constexpr bool add_overflows(T left, std::type_identity_t<T> right, T& sum) {
#if TENSPAN_GNU
  return __builtin_add_overflow(left, right, &sum);
#else
  using Bits = std::make_unsigned_t<T>;
  sum = static_cast<T>(static_cast<Bits>(left) + static_cast<Bits>(right));
  return right > 0 ? sum < left : sum > left;
#endif
}

/// Sets `product`, and says whether it wrapped.
TENSPAN_INLINE constexpr bool multiply_overflows(std::int64_t left, std::int64_t right, std::int64_t& product) {
#if TENSPAN_GNU
  return __builtin_mul_overflow(left, right, &product);
#else
  product = static_cast<std::int64_t>(static_cast<std::uint64_t>(left) * static_cast<std::uint64_t>(right));
  if (left == -1) return right == std::numeric_limits<std::int64_t>::min();
  return left != 0 && product / left != right;
#endif
}

/// The upper 64 bits of `left * right + addend`.
TENSPAN_ANYWHERE std::uint64_t high_product(std::uint64_t left, std::uint64_t right, std::uint64_t addend = 0) {
#if TENSPAN_GNU && defined(__SIZEOF_INT128__)
  return static_cast<std::uint64_t>((__uint128_t{left} * right + addend) >> 64);
#else
  constexpr std::uint64_t half = 0xffffffff;
  const std::uint64_t lowest = (left & half) * (right & half) + (addend & half);
  const std::uint64_t first_middle = (left >> 32) * (right & half) + (lowest >> 32) + (addend >> 32);
  const std::uint64_t second_middle = (left & half) * (right >> 32) + (first_middle & half);
  return (left >> 32) * (right >> 32) + (first_middle >> 32) + (second_middle >> 32);
#endif
}

TENSPAN_INLINE std::uint64_t reversed_bytes(std::uint64_t word) {
#if TENSPAN_GNU
  return __builtin_bswap64(word);
#else
  std::uint64_t reversed = 0;
  for (int shift = 0; shift < 64; shift += 8) reversed = reversed << 8 | (word >> shift & 0xff);
  return reversed;
#endif
}

/// Reads a flag that other threads may be raising. Not every standard library has `std::atomic_ref`.
TENSPAN_INLINE bool is_raised(int& flag) {
#if TENSPAN_GNU
  return __atomic_load_n(&flag, __ATOMIC_RELAXED) != 0;
#else
  return std::atomic_ref(flag).load(std::memory_order_relaxed) != 0;
#endif
}

TENSPAN_INLINE void raise_flag(int& flag) {
#if TENSPAN_GNU
  __atomic_store_n(&flag, 1, __ATOMIC_RELAXED);
#else
  std::atomic_ref(flag).store(1, std::memory_order_relaxed);
#endif
}

[[noreturn]] TENSPAN_ANYWHERE void never_reached() {
#if TENSPAN_GNU || defined(__CUDA_ARCH__)
  __builtin_unreachable();
#else
  std::abort();
#endif
}

/// Asks for a line of memory, which need not exist. `Locality` is 3 for the nearest cache, and 2 for the next.
template <int Locality>
TENSPAN_INLINE void prefetch_line([[maybe_unused]] const void* address) {
#if TENSPAN_GNU
  __builtin_prefetch(address, 0, Locality);
#endif
}

/// Tells the processor that this thread is spinning.
inline void pause_briefly() {
#if TENSPAN_X86
  __builtin_ia32_pause();
#elif TENSPAN_ARM
  asm volatile("yield");
#endif
}

/// Orders streamed stores before all later ones, so that other threads see them.
TENSPAN_INLINE void finish_streaming() {
#if TENSPAN_X86 && !defined(__CUDA_ARCH__)
  __builtin_ia32_sfence();
#endif
}

/// Its `type` is `Lanes` values, which can be scaled and added together.
template <class T, int Lanes>
struct BuiltinVector {
#if TENSPAN_GNU
  using type [[gnu::vector_size(sizeof(T) * static_cast<std::size_t>(Lanes))]] = T;
#else
  using type = BuiltinVector;
  using Unpromoted = std::common_type_t<T, unsigned>;

  type operator*(T factor) const {
    type scaled;
    for (int lane = 0; lane < Lanes; ++lane) scaled.lanes[lane] = static_cast<T>(Unpromoted{lanes[lane]} * factor);
    return scaled;
  }

  void operator+=(const type& other) {
    for (int lane = 0; lane < Lanes; ++lane) lanes[lane] = static_cast<T>(lanes[lane] + other.lanes[lane]);
  }

  T lanes[static_cast<std::size_t>(Lanes)];
#endif
};

}  // namespace tenspan::detail
