#pragma once

#include <utility>

#include "tenspan/math/activation.hpp"
#include "tenspan/math/functions.hpp"

namespace tenspan::detail {

/// The activation that is cheap enough for a loop to apply while its sums are in registers.
template <class T>
struct Clipping {
  /// If the activation is a clip, this takes it over, and leaves none.
  static Clipping take(ActivationSetting& activation) {
    if (activation.kind != ActivationKind::clip) return {};
    const ActivationSetting taken = std::exchange(activation, {});
    const auto high = static_cast<T>(taken.second);
    return {true, high != infinity<T>, static_cast<T>(taken.first), high};
  }

  bool has_low = false;
  bool has_high = false;
  T low = 0;
  T high = 0;
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/layers/clipping.inl"
#include "tenspan/math/each_target.inl"
