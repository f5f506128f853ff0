#pragma once

#include <cstdint>

#include "tenspan/math/window.hpp"

namespace tenspan::detail::autodiff {

/// One tap of a window, over the places at which it lies inside the input.
class WindowTap {
 public:
  /// From its row-major number.
  WindowTap(const Window& window, std::int64_t number) {
    for (int axis = window_rank - 1; axis >= 0; number /= window.axes[axis--].kernel) {
      const WindowAxis& along = window.axes[axis];
      const std::int64_t tap = number % along.kernel;
      const auto [first, end] = along.places_inside(tap);
      is_inside_ = is_inside_ && first < end;
      outputs_[axis] = range(first, end);
      inputs_[axis] = range(along.position(first, tap), along.position(end - 1, tap) + 1, along.stride);
    }
  }

  /// Whether there are any such places.
  [[nodiscard]] bool is_inside() const { return is_inside_; }

  /// Views of `(batch, channels, ...)`: the inputs under the tap, and the outputs that those go into.
  [[nodiscard]] auto inputs_of(const auto& images) const { return sliced(images, inputs_); }
  [[nodiscard]] auto outputs_of(const auto& images) const { return sliced(images, outputs_); }

 private:
  template <class Images>
  static Images sliced(Images images, const Range* ranges) {
    for (std::int64_t axis = 2; axis < images.rank(); ++axis)
      images = images.slice_axis(axis, ranges[axis - images.rank() + window_rank]);
    return images;
  }

  Range inputs_[window_rank];
  Range outputs_[window_rank];
  bool is_inside_ = true;
};

}  // namespace tenspan::detail::autodiff
