#pragma once

// Winograd's method spreads the rounding error of each of a tile's 6 by 6 inputs over all its 4 by 4 outputs. That is
// harmless only while no output's own terms are far smaller than the tile's.
//
// Every window holds one of the four 2 by 2 blocks in the tile's middle. In an input channel, a block's *margin* is
// `tolerance` times its size, less the size of the whole tile. In an output channel it is the sum of those, each
// weighed by the size of its filter. Where that is negative or not finite, the tile is made directly.
//
// Each input channel's least margin gives a bound for all four blocks, for one more product beside the 36. That is
// enough unless most inputs are zero, and only then are the blocks taken one by one.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "tenspan/core/config.hpp"

namespace tenspan::detail::inline TENSPAN_LAYERS {

template <class T>
struct WinogradMargin {
  /// A tile of equal inputs needs 9, and one of random inputs after a ReLU about 26.
  static constexpr int tolerance = 96;
  static constexpr int blocks = 4;

  /// What an input channel's margin counts for in an output channel's.
  static T weight_of(const T* filter) {
    T size = 0;
    for (int tap = 0; tap < 9; ++tap) size += std::abs(filter[tap]);
    return size;
  }

  /// Whether a filter is masked or pruned. The margin would count inputs that it ignores as the output's own terms.
  static bool has_gaps(const T* filter) {
    const auto zeros = std::count(filter, filter + 9, T(0));
    return zeros >= 3 && zeros < 9;
  }

  /// Whether an output channel's filters have no gaps, and no outlier that a window at the border would leave in the
  /// padding.
  static bool allows(const T* filters, std::int64_t inputs) {
    T sizes[9] = {};
    for (std::int64_t input = 0; input < inputs; ++input) {
      if (has_gaps(filters + input * 9)) return false;
      for (int tap = 0; tap < 9; ++tap) sizes[tap] += std::abs(filters[input * 9 + tap]);
    }
    const auto corner = [&](int tap) { return sizes[tap] + sizes[tap + 1] + sizes[tap + 3] + sizes[tap + 4]; };
    return weight_of(sizes) <= tolerance * std::min({corner(0), corner(1), corner(3), corner(4)});
  }
};

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
