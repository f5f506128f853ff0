#pragma once

// From a strip of 32-bit sums to results, while it is in the level 1 cache.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "tenspan/cpu/integer/filter.hpp"
#include "tenspan/cpu/layers/activate.hpp"

namespace tenspan::detail {

/// The most rows and columns of a strip.
inline constexpr std::int64_t strip_rows = 48;
inline constexpr std::int64_t strip_columns = 64;

/// What a call makes of its sums, and where that goes. The result's channels lie side by side.
struct IntegerResult {
  /// The sums themselves are int32, what they stand for is float32, and that quantised again is int8 or uint8.
  DType dtype;
  /// With its strides in elements of that type.
  Volume<std::byte> volume;
  float input_scale = 1;
  float scale = 1;
  std::int32_t zero_point = 0;
  ActivationSetting activation = {};
};

struct Strip {
  std::int32_t* sums;
  std::int64_t stride;
  std::int64_t rows;
  std::int64_t first_output;
  std::int64_t outputs;
  /// Where each row goes in the result.
  const std::int64_t* places;
  /// The input's zero point, as a term.
  std::int32_t zero_term;
};

struct FinishLoops {
  static constexpr Builds builds = hot_loops<float>;
  void (*finish)(const Strip& strip, const ColumnTerms& terms, const IntegerResult& result,
                 const ActivationLoop<float>& activate);
  /// Takes from the sums what the weights' zero points have added, given the sum of each row's inputs.
  void (*remove_zero_points)(const Strip& strip, const ColumnTerms& terms, const std::int32_t* input_sums);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/integer/finish.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

inline void finish_strip([[maybe_unused]] const Strip& strip, [[maybe_unused]] const ColumnTerms& terms,
                         [[maybe_unused]] const IntegerResult& result) {
#if TENSPAN_HOST_PASS
  chosen<FinishLoops>().finish(strip, terms, result, chosen<ActivationLoop<float>>());
#endif
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
