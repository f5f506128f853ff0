#pragma once

// The loops of convolutions that keep channels apart.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tenspan/cpu/layers/channelwise.hpp"
#include "tenspan/cpu/layers/panels.hpp"

namespace tenspan::detail {

/// The rows that a stencil reads, each from the middle tap of its first output.
template <class T>
struct StencilInput {
  [[nodiscard]] const T* line(std::int64_t number) const {
    const std::int64_t row = first_row + number;
    return row >= 0 && row < height ? data + row * pitch : zeros;
  }

  const T* data;
  std::int64_t pitch;
  std::int64_t first_row;
  std::int64_t height;
  /// Null if the padding is staged. Else zeros for the rows outside the input; no row is then read past its ends.
  const T* zeros;
};

template <class T>
struct DepthwiseLoops {
  static constexpr Builds builds = hot_loops<T>;
  void (*stencil)(const StencilInput<T>& input, const T* weights, std::int64_t weight_stride, T bias, Strided<T> result,
                  std::int64_t rows, std::int64_t columns);
  void (*weigh_channels)(const ChannelWork<T>& work, const Panels<T>& panels, const T* weights, const T* bias);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/layers/depthwise.inl"
#include "tenspan/math/each_target.inl"
