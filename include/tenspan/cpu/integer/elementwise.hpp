#pragma once

// Loops between reals and integers, and on quantised bytes. Their operands are contiguous.

#include <cstdint>

#include "tenspan/cpu/integer/lanes.hpp"
#include "tenspan/cpu/integer/pieces.hpp"

namespace tenspan::detail {

template <class Q>
struct QuantizeLoop {
  static constexpr Builds builds = hot_loops<float>;
  void (*run)(Q* result, const float* reals, const float* scales, const Q* zero_points, std::int64_t count);
};

template <class Q>
struct DequantizeLoop {
  static constexpr Builds builds = hot_loops<float>;
  void (*run)(float* result, const Q* values, const float* scales, const Q* zero_points, std::int64_t count);
};

/// A sum is `(a - first_zero) * first_factor + (b - second_zero) * second_factor`, and a product has only one factor.
struct ByteArithmetic {
  float first_factor;
  float second_factor;
  std::int32_t first_zero;
  std::int32_t second_zero;
  std::int32_t zero_point;
};

template <class Q>
struct ByteArithmeticLoops {
  static constexpr Builds builds = hot_loops<float>;
  void (*add)(Q* result, const Q* a, const Q* b, std::int64_t count, const ByteArithmetic& terms);
  void (*multiply)(Q* result, const Q* a, const Q* b, std::int64_t count, const ByteArithmetic& terms);
};

/// The taps of a pooling window that lie inside its input.
struct TapBlock {
  const std::uint8_t* first;
  std::int64_t counts[3];
  std::int64_t steps[3];
};

struct ByteLoops {
  static constexpr Builds builds = hot_loops<float>;
  /// Widens `range`, which has the least value and the largest, to hold these. It passes over NaN.
  void (*widen_range)(float* range, const float* reals, std::int64_t count);
  void (*look_up)(std::uint8_t* result, const std::uint8_t* codes, std::int64_t count, const std::uint8_t* table);
  /// The largest of each channel's taps, in the order that they have with the bits of `flip` inverted.
  void (*largest)(std::uint8_t* result, const TapBlock& taps, std::int64_t channels, std::uint8_t flip);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/integer/elementwise.inl"
#include "tenspan/math/each_target.inl"
