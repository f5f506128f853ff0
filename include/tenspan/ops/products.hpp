#pragma once

// The products besides the matrix product, and the trace.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "tenspan/ops/arithmetic.hpp"
#include "tenspan/ops/composed.hpp"
#include "tenspan/ops/matmul.hpp"
#include "tenspan/ops/reduce.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// The axes that a product keeps, and those that it sums over, in the order in which they were named.
struct PairedAxes {
  PairedAxes(const Shape& shape, const Axes& axes) {
    const AxisSet named("tensordot", axes, shape.size());
    for (const Axis axis : axes) {
      summed.push_back(axis.resolve("tensordot", shape.size()));
      summed_shape.push_back(shape[summed[-1]]);
    }
    for (std::int64_t axis = 0; axis < shape.size(); ++axis) {
      if (named.contains(axis)) continue;
      kept.push_back(axis);
      kept_shape.push_back(shape[axis]);
    }
  }

  /// An operand as a matrix with a row for each kept place.
  template <DenseOperand A>
  [[nodiscard]] auto matrix_of(const A& a) const {
    const Shape shape{checked_size("tensordot", kept_shape), checked_size("tensordot", summed_shape)};
    return reshaped("tensordot", a.permute(kept.joined(summed)), shape);
  }

  Axes kept;
  Axes summed;
  Shape kept_shape;
  Shape summed_shape;
};

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The sum of a diagonal of two axes. They are the first two by default, as in NumPy.
template <DenseOperand A, Destination Out = NewResult>
auto trace(const A& a, std::int64_t offset = 0, Axis rows = 0, Axis columns = 1, const Out& out = {}) {
  if (a.rank() < 2) detail::fail<ShapeError>("trace: shape {} has fewer than two axes", a.shape());
  return sum(detail::const_span(a).diagonal(offset, rows, columns), {-1}, out);
}

/// The cross product of the vectors along the last axis, which has three elements. Leading axes broadcast.
template <DenseOperand A, DenseOperand B, Destination Out = NewResult>
  requires(!detail::StackArray<A> || !detail::StackArray<B> || detail::is_into<Out>)
auto cross(const A& a, const B& b, const Out& out = {}) {
  const auto left = detail::const_span(a);
  const auto right = detail::checked_span<element_t<A>, space_t<A>>(b);
  if (a.rank() == 0 || b.rank() == 0 || a.extent(-1) != 3 || b.extent(-1) != 3)
    detail::fail<ShapeError>("cross: the last extents of shapes {} and {} must be 3", a.shape(), b.shape());
  const auto kernel = [&](const TensorSpan<element_t<A>, space_t<A>>& target) {
    for (int place = 0; place < 3; ++place) {
      const auto term = [&](int first, int second) {
        return multiply(left.slice(ellipsis, (place + first) % 3), right.slice(ellipsis, (place + second) % 3));
      };
      subtract(term(1, 2), term(2, 1), into(target.slice(ellipsis, place)));
    }
  };
  const Shape shape = detail::broadcast_shapes("cross", a.shape(), b.shape());
  auto result = detail::produce<element_t<A>, space_t<A>>("cross", NewResult{}, shape, detail::InPlace::never, kernel,
                                                          left, right);
  return detail::deliver("cross", std::move(result), out);
}

/// The Kronecker product: a block for each element of `a`, which is that element times `b`.
template <DenseOperand A, DenseOperand B, Destination Out = NewResult>
auto kron(const A& a, const B& b, const Out& out = {}) {
  const std::int64_t rank = std::max(a.rank(), b.rank());
  if (2 * rank > max_rank)
    detail::fail<ShapeError>("kron: shapes {} and {} may have {} axes at most", a.shape(), b.shape(), max_rank / 2);
  auto left = detail::const_span(a).unsqueeze(detail::all_axes(rank - a.rank()));
  auto right = detail::checked_span<element_t<A>, space_t<A>>(b).unsqueeze(detail::all_axes(rank - b.rank()));
  Shape shape;
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    shape.push_back(detail::checked_multiply("kron", left.extent(2 * axis), right.extent(2 * axis)));
    left = left.unsqueeze(2 * axis + 1);
    right = right.unsqueeze(2 * axis);
  }
  return detail::deliver("kron", detail::apply("kron", detail::Multiply{}, NewResult{}, left, right).view(shape), out);
}

/// The sum of products over the paired axes of `a` and `b`. The result has the other axes of `a`, then those of `b`.
template <DenseOperand A, DenseOperand B, Destination Out = NewResult>
auto tensordot(const A& a, const B& b, const Axes& axes_of_a, const Axes& axes_of_b, const Out& out = {}) {
  const detail::PairedAxes left(a.shape(), axes_of_a);
  const detail::PairedAxes right(b.shape(), axes_of_b);
  if (left.summed_shape != right.summed_shape) {
    detail::fail<ShapeError>("tensordot: axes {} of shape {} do not match axes {} of shape {}", axes_of_a, a.shape(),
                             axes_of_b, b.shape());
  }
  const Shape shape = left.kept_shape.joined(right.kept_shape);
  const auto product = detail::multiply_matrices("tensordot", left.matrix_of(detail::const_span(a)),
                                                 right.matrix_of(detail::const_span(b)).transpose(), NewResult{});
  return detail::deliver("tensordot", product.view(shape), out);
}

/// The same over so many of the last axes of `a` and the first of `b`.
template <DenseOperand A, DenseOperand B, detail::Count Shared, Destination Out = NewResult>
auto tensordot(const A& a, const B& b, const Shared& shared, const Out& out = {}) {
  const std::int64_t count = detail::to_int64(shared);
  if (count < 0 || count > std::min(a.rank(), b.rank()))
    detail::fail<ShapeError>("tensordot: shapes {} and {} cannot share {} axes", a.shape(), b.shape(), count);
  return tensordot(a, b, detail::all_axes(a.rank()).part(a.rank() - count, a.rank()), detail::all_axes(count), out);
}

/// The same over two axes, as in NumPy.
template <DenseOperand A, DenseOperand B>
auto tensordot(const A& a, const B& b) {
  return tensordot(a, b, 2);
}

/// The dot products of the vectors along an axis, with those of `a` conjugated. The other axes broadcast.
template <DenseOperand A, DenseOperand B, Destination Out = NewResult>
auto vecdot(const A& a, const B& b, Axis axis = -1, const Out& out = {}) {
  auto left = detail::as_type<element_t<A>>(a).moveaxis(axis.resolve("vecdot", a.rank()), -1);
  const auto right = detail::const_span(b).moveaxis(axis.resolve("vecdot", b.rank()), -1);
  if (left.extent(-1) != right.extent(-1))
    detail::fail<ShapeError>("vecdot: the vectors of shapes {} and {} differ in length", a.shape(), b.shape());
  if constexpr (detail::Complex<element_t<A>>) left = tenspan::conj(left);
  const auto products = detail::multiply_matrices("vecdot", left.unsqueeze(-2), right.unsqueeze(-1), NewResult{});
  return detail::deliver("vecdot", products.squeeze({-2, -1}), out);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
