#pragma once

// Ops that repeat, shift or blank a tensor's elements.

#include <algorithm>
#include <cstdint>

#include "tenspan/ops/create.hpp"
#include "tenspan/ops/pad.hpp"
#include "tenspan/ops/views.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// Copies with each axis from `axis` on rotated by its shift, which is in `[0, extent)`.
template <class T, class S>
void copy_rolled(const TensorSpan<T, S>& target, const TensorSpan<const T, S>& source, const Shape& shifts,
                 std::int64_t axis) {
  while (axis < source.rank() && shifts[axis] == 0) ++axis;
  if (axis == source.rank()) return copy_kernel(typename S::backend{}, target, source);
  const std::int64_t shift = shifts[axis];
  copy_rolled(target.slice_axis(axis, range(shift, {})), source.slice_axis(axis, range({}, -shift)), shifts, axis + 1);
  copy_rolled(target.slice_axis(axis, range({}, shift)), source.slice_axis(axis, range(-shift, {})), shifts, axis + 1);
}

/// Keeps an element on one side of a diagonal, given where that crosses its row, and blanks the others.
template <bool Lower>
struct KeepTriangle {
  template <class T>
  TENSPAN_HOST_DEVICE T operator()(std::int64_t crossing, std::int64_t column, T value) const {
    return (Lower ? column <= crossing : column >= crossing) ? value : T(0);
  }
};

template <bool Lower, DenseOperand A, Destination Out>
auto triangle(const char* op, const A& a, std::int64_t offset, const Out& out) {
  using S = space_t<A>;
  if (a.rank() < 2) fail<ShapeError>("{}: shape {} has fewer than two axes", op, a.shape());
  const std::int64_t rows = a.empty() ? 1 : a.extent(-2);
  const std::int64_t columns = a.empty() ? 1 : a.extent(-1);
  const std::int64_t first = std::clamp(offset, -rows, columns);
  const auto counting = [&](std::int64_t start, std::int64_t count) {
    return generated<std::int64_t, S>(op, Progression<std::int64_t>{start, 1, count, start + count - 1},
                                      on_device(a.device()));
  };
  const auto crossings = counting(first, rows).unsqueeze(1);
  const auto places = counting(0, columns);
  return apply_into<element_t<A>, S>(op, KeepTriangle<Lower>{}, out, a.shape(), const_span(crossings),
                                     const_span(places), const_span(a));
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The tensor repeated along each axis. The shorter of its shape and `repeats` gains leading ones.
template <DenseOperand A, Destination Out = NewResult>
auto tile(const A& a, const Shape& repeats, const Out& out = {}) {
  const std::int64_t rank = std::max(a.rank(), repeats.size());
  const auto source = detail::const_span(a).unsqueeze(detail::all_axes(rank - a.rank()));
  Shape shape = source.shape();
  for (std::int64_t item = 0; item < repeats.size(); ++item) {
    if (repeats[item] < 0) detail::fail<ValueError>("tile: the repeats {} must not be negative", repeats);
    std::int64_t& extent = shape[rank - repeats.size() + item];
    extent = detail::checked_multiply("tile", extent, repeats[item]);
  }
  const auto kernel = [&](const TensorSpan<element_t<A>, space_t<A>>& target) {
    const auto corner = [&](std::int64_t axes) {
      auto view = target;
      for (std::int64_t axis = 0; axis < axes; ++axis) view = view.slice_axis(axis, range(0, source.shape()[axis]));
      return view;
    };
    if (target.empty()) return;
    copy_kernel(backend_t<A>{}, corner(rank), source);
    for (std::int64_t axis = rank - 1; axis >= 0; --axis) {
      detail::extend(corner(axis), axis, source.shape()[axis], PadMode::wrap, {});
    }
  };
  return detail::produce<element_t<A>, space_t<A>>("tile", out, shape, detail::InPlace::never, kernel, source);
}

/// The elements moved along the axes by their shifts, or all by one shift. Those that leave one end enter at the other.
template <DenseOperand A, Destination Out = NewResult>
auto roll(const A& a, const Shape& shifts, const Axes& axes, const Out& out = {}) {
  if (shifts.size() != 1 && shifts.size() != axes.size()) {
    detail::fail<ShapeError>("roll: shifts {} do not match axes {}", shifts, axes);
  }
  Shape totals;
  while (totals.size() < a.rank()) totals.push_back(0);
  for (std::int64_t item = 0; item < axes.size(); ++item) {
    const std::int64_t axis = Axis(axes[item]).resolve("roll", a.rank());
    const std::int64_t extent = a.shape()[axis];
    totals[axis] = detail::Remainder{}(
        totals[axis] - extent + detail::Remainder{}(shifts[shifts.size() == 1 ? 0 : item], extent), extent);
  }
  const auto& source = detail::const_span(a);
  const auto kernel = [&](const TensorSpan<element_t<A>, space_t<A>>& target) {
    detail::copy_rolled(target, source, totals, 0);
  };
  return detail::produce<element_t<A>, space_t<A>>("roll", out, a.shape(), detail::InPlace::never, kernel, source);
}

/// The elements moved by `shift` places in row-major order, keeping the shape.
template <DenseOperand A, Destination Out = NewResult>
auto roll(const A& a, std::int64_t shift, const Out& out = {}) {
  return detail::deliver("roll", roll(detail::flattened("roll", a), shift, 0).view(a.shape()), out);
}

/// The lower triangle of the last two axes, with zeros above the diagonal at `offset`.
template <DenseOperand A, Destination Out = NewResult>
auto tril(const A& a, std::int64_t offset = 0, const Out& out = {}) {
  return detail::triangle<true>("tril", a, offset, out);
}

/// The upper triangle of the last two axes, with zeros below the diagonal at `offset`.
template <DenseOperand A, Destination Out = NewResult>
auto triu(const A& a, std::int64_t offset = 0, const Out& out = {}) {
  return detail::triangle<false>("triu", a, offset, out);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
