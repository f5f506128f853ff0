#pragma once

// A window that slides over one to three axes, as convolution and pooling have. Missing axes come first, of extent 1.

#include <algorithm>
#include <cstdint>

#include "tenspan/core/span.hpp"

namespace tenspan::detail {

inline constexpr int window_rank = 3;

struct WindowAxis {
  /// Where a tap lies in the input, which may be outside it.
  [[nodiscard]] TENSPAN_HOST_DEVICE std::int64_t position(std::int64_t place, std::int64_t tap) const {
    return place * stride + tap * dilation - padding;
  }

  [[nodiscard]] bool reads_padding() const { return padding > 0 || position(output - 1, kernel - 1) >= input; }

  struct Places {
    std::int64_t first;
    std::int64_t end;
  };

  /// The places at which a tap lies inside the input.
  [[nodiscard]] Places places_inside(std::int64_t tap) const {
    const auto short_of = [&](std::int64_t limit) {
      return std::min(divide_up(std::max<std::int64_t>(limit - position(0, tap), 0), stride), output);
    };
    return {short_of(0), short_of(input)};
  }

  /// The taps that an average at this place divides by.
  [[nodiscard]] TENSPAN_HOST_DEVICE std::int64_t counted_taps(std::int64_t place, bool counts_padding) const {
    std::int64_t count = 0;
    for (std::int64_t tap = 0; tap < kernel; ++tap) {
      const std::int64_t at = position(place, tap);
      count += (counts_padding ? at < input + padding_end : at >= 0 && at < input) ? 1 : 0;
    }
    return count;
  }

  std::int64_t input = 1;
  std::int64_t output = 1;
  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  /// Before the input. A negative one crops it.
  std::int64_t padding = 0;
  std::int64_t padding_end = 0;
};

struct Window {
  [[nodiscard]] TENSPAN_HOST_DEVICE std::int64_t taps() const {
    return axes[0].kernel * axes[1].kernel * axes[2].kernel;
  }

  /// The outputs of one channel of one image.
  [[nodiscard]] TENSPAN_HOST_DEVICE std::int64_t places() const {
    return axes[0].output * axes[1].output * axes[2].output;
  }

  std::int64_t batch = 1;
  WindowAxis axes[window_rank];
};

/// Some rows and columns of outputs, at one depth of one image.
struct Box {
  [[nodiscard]] std::int64_t pixels() const { return rows * columns; }

  std::int64_t image;
  std::int64_t depth;
  std::int64_t row;
  std::int64_t column;
  std::int64_t rows;
  std::int64_t columns;
};

/// Elements by image, channel, depth, row and column.
template <class T>
struct Volume {
  [[nodiscard]] TENSPAN_HOST_DEVICE T* at(std::int64_t image, std::int64_t channel, std::int64_t depth,
                                          std::int64_t row, std::int64_t column) const {
    return data + image * image_stride + channel * channel_stride + depth * strides[0] + row * strides[1] +
           column * strides[2];
  }

  T* data;
  std::int64_t image_stride;
  std::int64_t channel_stride;
  std::int64_t strides[window_rank];
};

/// From a span of shape `(batch, channels, ...)`.
template <class T, class S>
Volume<T> volume_of(const TensorSpan<T, S>& span) {
  const Strides& strides = span.layout().strides();
  Volume<T> volume{span.data(), strides[0], strides[1], {}};
  for (std::int64_t axis = 2; axis < span.rank(); ++axis)
    volume.strides[axis - span.rank() + window_rank] = strides[axis];
  return volume;
}

/// The channels of a convolution, and the extents of its kernel.
struct FilterShape {
  [[nodiscard]] TENSPAN_HOST_DEVICE std::int64_t taps() const { return kernel[0] * kernel[1] * kernel[2]; }

  std::int64_t groups = 1;
  /// In each group.
  std::int64_t inputs = 0;
  std::int64_t outputs = 0;
  std::int64_t kernel[window_rank] = {1, 1, 1};
};

/// Which of its taps a pooling window keeps.
enum class Pooling : std::uint8_t { largest, mean, mean_with_padding };

}  // namespace tenspan::detail
