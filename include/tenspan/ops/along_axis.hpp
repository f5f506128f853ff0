#pragma once

// Ops that run along one axis and keep it: running sums and products, differences, softmax.

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "tenspan/cpu/reduce/scan.hpp"
#include "tenspan/cpu/reduce/softmax.hpp"
#include "tenspan/ops/views.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <class Reducer, DenseOperand A, Destination Out>
auto scan(const char* op, const A& a, Axis along, const Out& out) {
  using Result = typename Reducer::Result;
  const std::int64_t axis = along.resolve(op, a.rank());
  const auto& source = const_span(a);
  const auto kernel = [&](const TensorSpan<Result, space_t<A>>& target) {
    scan_kernel(backend_t<A>{}, op, Reducer{}, axis, target, source);
  };
  return produce<Result, space_t<A>>(op, out, a.shape(), InPlace::allowed, kernel, source);
}

template <bool Logarithm, DenseOperand A, Destination Out>
auto normalise(const char* op, const A& a, Axis along, const Out& out) {
  if constexpr (OnRealFloats::admits<element_t<A>>()) {
    const std::int64_t axis = along.resolve(op, a.rank());
    const auto& source = const_span(a);
    const auto kernel = [&](const TensorSpan<element_t<A>, space_t<A>>& target) {
      softmax_kernel(backend_t<A>{}, op, std::bool_constant<Logarithm>{}, axis, target, source);
    };
    return produce<element_t<A>, space_t<A>>(op, out, a.shape(), InPlace::allowed, kernel, source);
  } else {
    return placeholder<A, Out>();
  }
}

template <DenseOperand A, Destination Out>
auto first_difference(const A& a, std::int64_t axis, const Out& out) {
  using T = element_t<A>;
  const auto later = const_span(a).slice_axis(axis, range(1, {}));
  const auto earlier = const_span(a).slice_axis(axis, range({}, -1));
  using Difference = std::conditional_t<std::same_as<T, bool>, NotEqual, Subtract>;
  return apply_into<T, space_t<A>>("diff", Difference{}, out, later.shape(), later, earlier);
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The running sum along an axis. Integers and bool give 64 bits; floats run in double.
template <DenseOperand A, Destination Out = NewResult>
auto cumsum(const A& a, Axis axis, const Out& out = {}) {
  return detail::scan<detail::Sum<element_t<A>>>("cumsum", a, axis, out);
}

/// The running sum of all elements in row-major order, on one axis.
template <DenseOperand A, Destination Out = NewResult>
auto cumsum(const A& a, const Out& out = {}) {
  return cumsum(detail::flattened("cumsum", a), 0, out);
}

/// The running product along an axis. Integers and bool give 64 bits; floats run in double.
template <DenseOperand A, Destination Out = NewResult>
auto cumprod(const A& a, Axis axis, const Out& out = {}) {
  return detail::scan<detail::Product<element_t<A>>>("cumprod", a, axis, out);
}

/// The running product of all elements in row-major order, on one axis.
template <DenseOperand A, Destination Out = NewResult>
auto cumprod(const A& a, const Out& out = {}) {
  return cumprod(detail::flattened("cumprod", a), 0, out);
}

/// The differences between neighbours along an axis, taken `order` times. For bool it is whether they differ.
template <DenseOperand A, Destination Out = NewResult>
auto diff(const A& a, std::int64_t order = 1, Axis axis = -1, const Out& out = {}) {
  const std::int64_t position = axis.resolve("diff", a.rank());
  if (order < 0) detail::fail<ValueError>("diff: the order {} is negative", order);
  if (order == 0) return detail::deliver("diff", detail::cloned("diff", a), out);
  detail::TensorLike<A, const element_t<A>> current = detail::as_tensor(a);
  for (order = std::min(order, a.shape()[position]); order > 1; --order) {
    current = detail::first_difference(current, position, NewResult{});
  }
  return detail::first_difference(current, position, out);
}

/// `exp(a) / sum(exp(a))` along an axis, with no overflow. Results below the normal range may be 0.
template <DenseOperand A, Destination Out = NewResult>
auto softmax(const A& a, Axis axis, const Out& out = {}) {
  return detail::normalise<false>("softmax", a, axis, out);
}

/// The logarithm of `softmax`, accurate where that underflows.
template <DenseOperand A, Destination Out = NewResult>
auto log_softmax(const A& a, Axis axis, const Out& out = {}) {
  return detail::normalise<true>("log_softmax", a, axis, out);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
