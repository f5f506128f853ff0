#pragma once

// Selection by a mask. The result's size depends on the values, so a given output must have just that size.

#include <cstdint>

#include "tenspan/ops/compare.hpp"
#include "tenspan/ops/index.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// The index along one axis of a row-major position.
struct Coordinate {
  std::int64_t block;
  std::int64_t extent;

  TENSPAN_HOST_DEVICE std::int64_t operator()(std::int64_t position) const { return position / block % extent; }
};

template <DenseOperand A, Destination Out>
auto nonzero_positions(const char* op, const A& a, const Out& out) {
  const auto& source = const_span(a);
  const auto kernel = [&](const TensorSpan<std::int64_t, space_t<A>>& target) {
    nonzero_kernel(backend_t<A>{}, target, source);
  };
  return produce<std::int64_t, space_t<A>>(op, out, read_item(count_nonzero(a)), InPlace::never, kernel, source);
}

/// The indices of the elements that are not zero, with one axis for the elements and `index_axis` for their indices.
template <DenseOperand A, Destination Out>
auto nonzero_indices(const char* op, const A& a, std::int64_t index_axis, const Out& out) {
  const auto positions = nonzero_positions(op, a, NewResult{});
  const auto kernel = [&](const TensorSpan<std::int64_t, space_t<A>>& target) {
    for (std::int64_t axis = 0; axis < a.rank(); ++axis) {
      const Coordinate coordinate{product(a.shape(), axis + 1, a.rank()), a.shape()[axis]};
      elementwise_kernel(backend_t<A>{}, coordinate, target.moveaxis(index_axis, 0).slice(axis),
                         positions.const_tensor_span());
    }
  };
  const Shape shape = Shape{positions.size(), positions.size()}.with(index_axis, a.rank());
  return produce<std::int64_t, space_t<A>>(op, out, shape, InPlace::never, kernel, positions.const_tensor_span());
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The row-major positions of the elements that are not zero.
template <DenseOperand A, Destination Out = NewResult>
auto flatnonzero(const A& a, const Out& out = {}) {
  return detail::nonzero_positions("flatnonzero", a, out);
}

/// The indices of the elements that are not zero, with shape `(rank, count)`: row `i` is item `i` of NumPy's tuple.
template <DenseOperand A, Destination Out = NewResult>
auto nonzero(const A& a, const Out& out = {}) {
  return detail::nonzero_indices("nonzero", a, 0, out);
}

/// The indices of the elements that are not zero, with shape `(count, rank)`.
template <DenseOperand A, Destination Out = NewResult>
auto argwhere(const A& a, const Out& out = {}) {
  return detail::nonzero_indices("argwhere", a, 1, out);
}

/// The elements where a bool mask holds, on one axis in row-major order: NumPy's `a[mask]`. Throws ShapeError
/// unless the two have one shape.
template <DenseOperand Mask, DenseOperand A, Destination Out = NewResult>
auto extract(const Mask& mask, const A& a, const Out& out = {}) {
  using S = space_t<A>;
  const auto& source = detail::const_span(a);
  const auto flags = detail::checked_span<bool, S>(detail::checked_mask(mask));
  if (mask.shape() != a.shape()) {
    detail::fail<ShapeError>(
        "extract: the mask has shape {}, not {}; use compress to choose rows or columns, or broadcast_to", mask.shape(),
        a.shape());
  }
  const auto kernel = [&](const TensorSpan<element_t<A>, S>& target) {
    extract_kernel(backend_t<A>{}, target, flags, source);
  };
  const Shape shape = detail::read_item(count_nonzero(flags));
  return detail::produce<element_t<A>, S>("extract", out, shape, detail::InPlace::never, kernel, flags, source);
}

/// The slices along an axis where a bool mask, which has one element for each, holds.
template <DenseOperand Mask, DenseOperand A, Destination Out = NewResult>
auto compress(const Mask& mask, const A& a, Axis axis, const Out& out = {}) {
  const std::int64_t position = axis.resolve("compress", a.rank());
  if (mask.shape() != Shape{a.shape()[position]}) {
    detail::fail<ShapeError>("compress: a mask of shape {} does not fit axis {} of shape {}", mask.shape(), position,
                             a.shape());
  }
  return detail::take_along("compress", a, flatnonzero(detail::checked_mask(mask)), position, out);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
