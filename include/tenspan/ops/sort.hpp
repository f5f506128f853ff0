#pragma once

// Sorting and searching. NaN comes after every number, and every sort is stable.

#include <cstdint>

#include "tenspan/cpu/sort/sort.hpp"
#include "tenspan/ops/index.hpp"

namespace tenspan {

/// Which end `topk` takes its elements from.
enum class Extremum : std::uint8_t { largest, smallest };

/// Whether `searchsorted` puts a value before the elements that equal it, or after them.
enum class Side : std::uint8_t { left, right };

/// What `topk` returns.
template <class T, Space S>
struct TopK {
  /// The elements, best first.
  Tensor<T, Dense<S>> values;
  /// Where each was along the axis.
  Tensor<std::int64_t, Dense<S>> indices;
};

namespace detail::inline TENSPAN_BUILD {

template <DenseOperand A, Destination Out>
auto best_positions(const char* op, const A& a, std::int64_t axis, std::int64_t count, Extremum end, const Out& out) {
  const auto& source = const_span(a);
  const auto kernel = [&](const TensorSpan<std::int64_t, space_t<A>>& target) {
    if constexpr (OnOrdered::admits<element_t<A>>()) {
      argsort_kernel(backend_t<A>{}, op, axis, end == Extremum::largest, target, source);
    }
  };
  return produce<std::int64_t, space_t<A>>(op, out, a.shape().with(axis, count), InPlace::never, kernel, source);
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The elements in rising order along an axis.
template <DenseOperand A, Destination Out = NewResult>
[[nodiscard]] auto sort(const A& a, Axis axis = -1, const Out& out = {}) {
  const std::int64_t position = axis.resolve("sort", a.rank());
  const auto& source = detail::const_span(a);
  const auto kernel = [&](const TensorSpan<element_t<A>, space_t<A>>& target) {
    if constexpr (detail::OnOrdered::admits<element_t<A>>()) {
      sort_kernel(backend_t<A>{}, "sort", position, target, source);
    }
  };
  return detail::produce<element_t<A>, space_t<A>>("sort", out, a.shape(), detail::InPlace::allowed, kernel, source);
}

/// The indices that sort along an axis. Equal elements keep their order.
template <DenseOperand A, Destination Out = NewResult>
auto argsort(const A& a, Axis axis = -1, const Out& out = {}) {
  const std::int64_t position = axis.resolve("argsort", a.rank());
  return detail::best_positions("argsort", a, position, a.shape()[position], Extremum::smallest, out);
}

/// The `count` largest or smallest elements along an axis, in order, and their indices. Of equal elements the earlier
/// comes first. Throws ValueError if the axis has fewer.
template <DenseOperand A>
TopK<element_t<A>, space_t<A>> topk(const A& a, std::int64_t count, Axis axis = -1, Extremum end = Extremum::largest) {
  const std::int64_t position = axis.resolve("topk", a.rank());
  if (count < 0 || count > a.shape()[position]) {
    detail::fail<ValueError>("topk: cannot take {} elements along axis {} of shape {}", count, position, a.shape());
  }
  auto indices = detail::best_positions("topk", a, position, count, end, NewResult{});
  return {gather(a, indices, position), std::move(indices)};
}

/// `topk` into given outputs, which must not overlap each other.
template <DenseOperand A, class T, class Index, class S>
void topk(const A& a, std::int64_t count, Axis axis, Extremum end, const Into<T, S>& values,
          const Into<Index, S>& indices) {
  const auto best = topk(a, count, axis, end);
  detail::check_one_of_several("topk", indices, best.indices.shape(), a.device());
  if (detail::may_overlap(detail::checked_input(values.span).view, detail::checked_input(indices.span).view)) {
    detail::fail<ValueError>("topk: the two outputs overlap");
  }
  detail::deliver("topk", best.values, values);
  detail::deliver("topk", best.indices, indices);
}

/// For each value, the index at which it would be inserted to keep a sorted tensor of one axis in order.
template <DenseOperand A, detail::TensorOrScalar Values, Destination Out = NewResult>
auto searchsorted(const A& sorted, const Values& values, Side side = Side::left, const Out& out = {}) {
  if (sorted.rank() != 1) {
    detail::fail<ShapeError>("searchsorted: the sorted tensor has shape {}, not one axis", sorted.shape());
  }
  const auto& edges = detail::const_span(sorted);
  const auto sought = detail::as_values<element_t<A>, space_t<A>>("searchsorted", values, sorted.device());
  const auto kernel = [&](const TensorSpan<std::int64_t, space_t<A>>& target) {
    if constexpr (detail::OnOrdered::admits<element_t<A>>()) {
      searchsorted_kernel(backend_t<A>{}, side == Side::right, target, edges, sought.const_tensor_span());
    }
  };
  return detail::produce<std::int64_t, space_t<A>>("searchsorted", out, sought.shape(), detail::InPlace::never, kernel,
                                                   edges, sought.const_tensor_span());
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
