#pragma once

#include <concepts>
#include <cstdint>

#include "tenspan/core/reshape.hpp"
#include "tenspan/core/slice.hpp"
#include "tenspan/core/view_layouts.hpp"

namespace tenspan::detail::exposed {

/// The views of a tensor, for a class that is not one. `Derived` has `shape()`, and `viewed(change)`, which takes a
/// function from a layout to that of the view.
template <class Derived>
class LayoutViews {
 public:
  /// The number of axes.
  [[nodiscard]] std::int64_t rank() const { return self().shape().size(); }

  /// The number of elements.
  [[nodiscard]] std::int64_t size() const { return product(self().shape(), 0, rank()); }

  /// Whether there are no elements.
  [[nodiscard]] bool empty() const { return size() == 0; }

  /// The extent of one axis. Throws IndexError if there is no such axis.
  [[nodiscard]] std::int64_t extent(Axis axis) const { return self().shape()[axis.resolve("extent", rank())]; }

  /// NumPy's basic indexing. Each argument is an integer, a `range`, `whole`, `newaxis` or `ellipsis`.
  template <std::convertible_to<Subscript>... Subscripts>
  [[nodiscard]] Derived slice(const Subscripts&... subscripts) const {
    return derive([&](const Layout& layout) { return slice_layout(layout, {Subscript(subscripts)...}); });
  }

  /// A range of one axis, and all of the others.
  [[nodiscard]] Derived slice_axis(Axis axis, const Range& range) const {
    return derive([&](const Layout& layout) { return slice_axis_layout(layout, axis, range); });
  }

  /// The axes in reverse order.
  [[nodiscard]] Derived transpose() const {
    return derive([](const Layout& layout) { return layout.reversed(); });
  }

  /// Two axes swapped.
  [[nodiscard]] Derived transpose(Axis first, Axis second) const {
    return derive([&](const Layout& layout) { return swap_axes_layout(layout, first, second); });
  }

  /// The axes in the given order.
  [[nodiscard]] Derived permute(const Axes& order) const {
    return derive([&](const Layout& layout) { return permute_layout(layout, order); });
  }

  /// One axis moved to a new place, the others keeping their order.
  [[nodiscard]] Derived moveaxis(Axis from, Axis to) const {
    return derive([&](const Layout& layout) { return move_axis_layout(layout, from, to); });
  }

  /// The same elements under another shape, of which one extent may be -1. Throws ShapeError if that needs a copy.
  [[nodiscard]] Derived view(const Shape& shape) const {
    return derive([&](const Layout& layout) { return view_layout(layout, shape); });
  }

  /// Without the axes of extent 1.
  [[nodiscard]] Derived squeeze() const {
    return derive([](const Layout& layout) { return squeeze_layout(layout, unit_axes(layout)); });
  }

  /// Without the given axes. Throws ShapeError unless each has extent 1.
  [[nodiscard]] Derived squeeze(const Axes& axes) const {
    return derive([&](const Layout& layout) { return squeeze_layout(layout, axes); });
  }

  /// With new axes of extent 1, at the given places of the result.
  [[nodiscard]] Derived unsqueeze(const Axes& axes) const {
    return derive([&](const Layout& layout) { return unsqueeze_layout(layout, axes); });
  }

  /// Every axis reversed.
  [[nodiscard]] Derived flip() const { return flip(all_axes(rank())); }

  /// The given axes reversed.
  [[nodiscard]] Derived flip(const Axes& axes) const {
    return derive([&](const Layout& layout) { return flip_layout(layout, axes); });
  }

  /// The diagonal of two axes, as a new last axis. A positive offset is above the main diagonal.
  [[nodiscard]] Derived diagonal(std::int64_t offset = 0, Axis rows = 0, Axis columns = 1) const {
    return derive([&](const Layout& layout) { return diagonal_layout(layout, offset, rows, columns); });
  }

  /// Stretched to a shape by repeating elements.
  [[nodiscard]] Derived broadcast_to(const Shape& shape) const {
    return derive([&](const Layout& layout) { return broadcast_layout("broadcast_to", layout, shape); });
  }

  /// Every window of the given extents along the given axes, as new last axes.
  [[nodiscard]] Derived sliding_window_view(const Shape& window, const Axes& axes) const {
    return derive([&](const Layout& layout) { return sliding_window_layout(layout, window, axes); });
  }

  /// Every window that has one extent for each axis.
  [[nodiscard]] Derived sliding_window_view(const Shape& window) const {
    return sliding_window_view(window, all_axes(rank()));
  }

 private:
  friend Derived;
  LayoutViews() = default;

  const Derived& self() const { return static_cast<const Derived&>(*this); }

  Derived derive(const auto& change) const {
    return self().viewed([&](const Layout& layout) {
      OffsetLayout view{change(layout)};
      if (view.layout.size() == 0) view.offset = 0;
      return view;
    });
  }
};

}  // namespace tenspan::detail::exposed
