#pragma once

// The loops of convolutions that keep channels apart.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tenspan/cpu/layers/channelwise.hpp"
#include "tenspan/cpu/layers/pixelwise.hpp"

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

/// A row of `channels` weights for each tap, and one of biases. Each is padded to whole registers.
template <class T>
struct ChannelFilters {
  const T* weights;
  std::int64_t taps;
  std::int64_t tap_stride;
  const T* bias;
  std::int64_t channels;
  /// Only `weigh_pixels` applies it.
  Clipping<T> clipping = {};
};

template <class T>
struct DepthwiseLoops {
  static constexpr Builds builds = hot_loops<T>;
  void (*stencil)(const StencilInput<T>& input, const T* weights, std::int64_t weight_stride, T bias, Strided<T> result,
                  std::int64_t rows, std::int64_t columns);
  void (*weigh_channels)(const ChannelWork<T>& work, const ChannelFilters<T>& filters);
  void (*weigh_pixels)(const PixelWork<T>& work, const ChannelFilters<T>& filters);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/layers/depthwise.inl"
#include "tenspan/math/each_target.inl"
