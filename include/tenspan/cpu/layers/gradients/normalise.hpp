#pragma once

#include <cstdint>

#include "tenspan/cpu/layers/normalise.hpp"

namespace tenspan::detail {

/// The backward pass of a normalisation of rows, whose `output` is the gradient for its input.
template <class T>
struct RowNormGradient {
  RowNormalisation<T> rows;
  const T* gradient;
  /// The rows' terms are added to these.
  T* of_weight;
  T* of_bias;
};

template <class T>
struct NormGradientLoop {
  static constexpr Builds builds = hot_loops<T>;
  void (*run)(const RowNormGradient<T>& given, std::int64_t begin, std::int64_t end);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/layers/gradients/normalise.inl"
#include "tenspan/math/each_target.inl"
