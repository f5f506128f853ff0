#pragma once

// What the ops that are made of other ops share: the type that they compute in, and the way back to the result's.

#include <concepts>
#include <utility>

#include "tenspan/ops/compare.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// The elements as `T`, which are shared if they are that already.
template <class T, DenseOperand A>
TensorLike<A, const T> as_type(const A& a) {
  if constexpr (std::same_as<T, element_t<A>>) {
    return as_tensor(a);
  } else {
    return astype<T>(a);
  }
}

/// The floating type in which statistics of `A` are computed.
template <class A>
using statistic_t = compute_t<mean_t<element_t<A>>>;

/// The same for an op that needs an order; one compile error for complex elements.
template <class A>
using real_statistic_t = std::conditional_t<OnOrdered::admits<element_t<A>>(), statistic_t<A>, double>;

/// A finished result as `Result`, or the same in a given output.
template <class Result, class T, class S, Destination Out>
auto deliver_as(const char* op, Tensor<T, Dense<S>> result, const Out& out) {
  if constexpr (std::same_as<Result, T>) {
    return deliver(op, std::move(result), out);
  } else {
    return deliver(op, astype<Result>(result), out);
  }
}

/// The same for a reduction that has kept its axes, which go unless the options keep them.
template <class Result, class T, class S, class... Options>
auto deliver_reduced(const char* op, const Tensor<T, Dense<S>>& kept, const Axes& axes, const Options&... options) {
  return deliver_as<Result>(op, OneOf<KeepDims, Options...> ? kept : kept.squeeze(axes), destination_among(options...));
}

/// Another operand as `T` too. It must be of the element type of `A`, and in its space.
template <class T, DenseOperand A, DenseOperand B>
TensorLike<A, const T> beside(const B& b) {
  return as_type<T>(checked_span<element_t<A>, space_t<A>>(b));
}

/// Throws ShapeError unless an operand has one axis.
inline void check_is_line(const char* op, const char* what, const Shape& shape) {
  if (shape.size() != 1) fail<ShapeError>("{}: {} must have one axis, not shape {}", op, what, shape);
}

/// Throws IndexError unless every index is from 0 to below the extent.
template <DenseOperand Indices>
void check_below(const char* op, const Indices& indices, std::int64_t extent) {
  if (indices.empty()) return;
  const auto least = read_item(tenspan::min(indices));
  const auto most = read_item(tenspan::max(indices));
  if (std::cmp_less(least, 0) || std::cmp_greater_equal(most, extent))
    fail<IndexError>("{}: the indices run from {} to {}, but the extent is {}", op, least, most, extent);
}

/// Whether no element of a line is below the one before it, or NaN.
template <DenseOperand A>
bool is_rising(const A& line) {
  return read_item(tenspan::all(less_equal(line.slice(range({}, -1)), line.slice(range(1, {})))));
}

/// A line as a view that broadcasts along one axis of a tensor of the given rank.
template <DenseOperand A>
auto laid_along(A line, std::int64_t axis, std::int64_t rank) {
  while (line.rank() < rank - axis) line = line.unsqueeze(-1);
  return line;
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
