#pragma once

// From the options of a convolution or a pooling to its window.

#include <cstdint>

#include "tenspan/math/window.hpp"

namespace tenspan {
namespace nn {

/// A number for each axis after the channels', in the tensor's own order; or one for all; or none, for the default.
using PerAxis = Shape;

}  // namespace nn

namespace detail {

/// Checks one option, and gives a number for each axis.
inline Shape for_each_axis(const char* op, const char* name, const nn::PerAxis& given, const Shape& fallback,
                           std::int64_t least) {
  // This bound keeps every position in a window far from overflowing.
  constexpr std::int64_t most = INT32_MAX;
  if (given.size() > 1 && given.size() != fallback.size())
    fail<ShapeError>("{}: the {} {} does not fit a window of {} axes", op, name, given, fallback.size());
  Shape all = fallback;
  for (std::int64_t axis = 0; axis < all.size() && !given.empty(); ++axis) {
    all[axis] = given[given.size() > 1 ? axis : 0];
    if (all[axis] < least || all[axis] > most)
      fail<ValueError>("{}: the {} is {}, but each must be from {} to {}", op, name, given, least, most);
  }
  return all;
}

inline Shape repeated(std::int64_t value, std::int64_t count) {
  Shape all;
  while (all.size() < count) all.push_back(value);
  return all;
}

/// Throws unless the shape is `(batch, channels, ...)` with one to three more axes, and gives their number.
inline std::int64_t spatial_rank(const char* op, const char* name, const Shape& shape) {
  if (shape.size() < 3 || shape.size() > 2 + window_rank)
    fail<ShapeError>("{}: {} has shape {}, but needs two axes and then one to three more", op, name, shape);
  return shape.size() - 2;
}

/// A window's settings, checked, before any input is known.
class WindowPattern {
 public:
  template <class Options>
  WindowPattern(const char* op, const Shape& kernel, const Options& options, const Shape& default_stride)
      : rank_(kernel.size()) {
    const Shape taps = for_each_axis(op, "kernel", kernel, kernel, 1);
    const Shape stride = for_each_axis(op, "stride", options.stride, default_stride, 1);
    const Shape dilation = for_each_axis(op, "dilation", options.dilation, repeated(1, rank_), 1);
    const Shape padding = for_each_axis(op, "padding", options.padding, repeated(0, rank_), 0);
    const Shape padding_end = for_each_axis(op, "padding_end", options.padding_end, padding, 0);
    checked_size(op, taps);
    for (std::int64_t axis = 0; axis < rank_; ++axis)
      window_.axes[first_axis() + axis] = {
          1, 1, taps[axis], stride[axis], dilation[axis], padding[axis], padding_end[axis]};
  }

  [[nodiscard]] std::int64_t rank() const { return rank_; }
  /// The first of the window's three axes that the tensors have.
  [[nodiscard]] std::int64_t first_axis() const { return window_rank - rank_; }
  [[nodiscard]] const Window& window() const { return window_; }

  /// The window over an input of this rank. With `rounds_up`, a last place may hang over the end.
  [[nodiscard]] Window over(const char* op, const Shape& input, bool rounds_up = false) const {
    Window window = window_;
    window.batch = input[0];
    for (std::int64_t index = 0; index < rank_; ++index) {
      WindowAxis& axis = window.axes[first_axis() + index];
      axis.input = input[2 + index];
      const std::int64_t padded = checked_add(op, axis.input, axis.padding + axis.padding_end);
      const std::int64_t reach = (axis.kernel - 1) * axis.dilation + 1;
      if (reach - padded >= (rounds_up && axis.input > 0 ? axis.stride : 1)) {
        fail<ShapeError>("{}: on axis {} of shape {}, the kernel spans {}, but the padded input only {}", op, 2 + index,
                         input, reach, padded);
      }
      axis.output = (padded - reach) / axis.stride + 1;
      if (rounds_up && (padded - reach) % axis.stride > 0 && axis.position(axis.output, 0) < axis.input) ++axis.output;
    }
    return window;
  }

  [[nodiscard]] Shape result_shape(const Window& window, std::int64_t channels) const {
    Shape shape{window.batch, channels};
    for (std::int64_t axis = first_axis(); axis < window_rank; ++axis) shape.push_back(window.axes[axis].output);
    return shape;
  }

 private:
  std::int64_t rank_;
  Window window_;
};

}  // namespace detail
}  // namespace tenspan
