#pragma once

#include <cstdint>

#include "tenspan/cpu/layers/activate.hpp"

namespace tenspan::detail {

/// Carries a gradient back through an activation. The result may lie over the gradient.
template <class T>
struct SlopeLoop {
  static constexpr Builds builds = hot_loops<T>;
  void (*run)(const ActivationSetting& activation, const T* input, const T* gradient, T* result, std::int64_t count);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/layers/gradients/activation.inl"
#include "tenspan/math/each_target.inl"
