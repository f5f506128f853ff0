#pragma once

// Each reduction is `name(a)` over all axes or `name(a, axes)`, followed by any of `keepdims` and `into(out)`.

#include <cmath>

#include "tenspan/cpu/reduce/reduce.hpp"
#include "tenspan/math/reducers.hpp"
#include "tenspan/ops/reduction_options.hpp"
#include "tenspan/ops/squares.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <bool Largest, DenseOperand A, class... Options>
auto find_extreme(const char* op, const A& a, const Axes& axes, const Options&... options) {
  check_not_empty(op, a.shape(), axes);
  return detail::reduce<OnOrdered>(op, ArgExtreme<Largest, element_t<A>>{}, a, axes, options...);
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The sum. Integers and bool give 64 bits; floats are added pairwise along every axis.
template <DenseOperand A, detail::ReductionOption... Options>
auto sum(const A& a, const Axes& axes, const Options&... options) {
  return detail::reduce<detail::OnAnything>("sum", detail::Sum<element_t<A>>{}, a, axes, options...);
}
TENSPAN_OVER_ALL_AXES(sum, detail::KeepDims)

/// The product. Integers and bool give 64 bits.
template <DenseOperand A, detail::ReductionOption... Options>
auto prod(const A& a, const Axes& axes, const Options&... options) {
  return detail::reduce<detail::OnAnything>("prod", detail::Product<element_t<A>>{}, a, axes, options...);
}
TENSPAN_OVER_ALL_AXES(prod, detail::KeepDims)

/// The mean, which is NaN for no elements. Integers and bool give double.
template <DenseOperand A, detail::ReductionOption... Options>
auto mean(const A& a, const Axes& axes, const Options&... options) {
  return detail::reduce<detail::OnAnything>("mean", detail::Mean<element_t<A>>{}, a, axes, options...);
}
TENSPAN_OVER_ALL_AXES(mean, detail::KeepDims)

/// The variance; also takes `ddof`. Integers and bool give double, and complex elements a real.
template <DenseOperand A, detail::ReductionOption<detail::DegreesLost>... Options>
auto var(const A& a, const Axes& axes, const Options&... options) {
  return detail::reduce_to_variance("var", false, a, axes, options...);
}
TENSPAN_OVER_ALL_AXES(var, detail::DegreesLost)

/// The smallest element; NaN if any is. Throws ShapeError if a reduced axis is empty.
template <DenseOperand A, detail::ReductionOption... Options>
auto min(const A& a, const Axes& axes, const Options&... options) {
  detail::check_not_empty("min", a.shape(), axes);
  return detail::reduce<detail::OnOrdered>("min", detail::Extreme<false, element_t<A>>{}, a, axes, options...);
}
TENSPAN_OVER_ALL_AXES(min, detail::KeepDims)

/// The largest element; NaN if any is. Throws ShapeError if a reduced axis is empty.
template <DenseOperand A, detail::ReductionOption... Options>
auto max(const A& a, const Axes& axes, const Options&... options) {
  detail::check_not_empty("max", a.shape(), axes);
  return detail::reduce<detail::OnOrdered>("max", detail::Extreme<true, element_t<A>>{}, a, axes, options...);
}
TENSPAN_OVER_ALL_AXES(max, detail::KeepDims)

/// Whether any element is not zero.
template <DenseOperand A, detail::ReductionOption... Options>
auto any(const A& a, const Axes& axes, const Options&... options) {
  return detail::reduce<detail::OnAnything>("any", detail::Quantifier<true, element_t<A>>{}, a, axes, options...);
}
TENSPAN_OVER_ALL_AXES(any, detail::KeepDims)

/// Whether no element is zero.
template <DenseOperand A, detail::ReductionOption... Options>
auto all(const A& a, const Axes& axes, const Options&... options) {
  return detail::reduce<detail::OnAnything>("all", detail::Quantifier<false, element_t<A>>{}, a, axes, options...);
}
TENSPAN_OVER_ALL_AXES(all, detail::KeepDims)

/// The number of elements that are not zero.
template <DenseOperand A, detail::ReductionOption... Options>
auto count_nonzero(const A& a, const Axes& axes, const Options&... options) {
  return detail::reduce<detail::OnAnything>("count_nonzero", detail::CountNonzero<element_t<A>>{}, a, axes, options...);
}
TENSPAN_OVER_ALL_AXES(count_nonzero, detail::KeepDims)

/// `log(sum(exp(a)))`, with no overflow.
template <DenseOperand A, detail::ReductionOption... Options>
auto logsumexp(const A& a, const Axes& axes, const Options&... options) {
  return detail::reduce<detail::OnRealFloats>("logsumexp", detail::LogSumExp<element_t<A>>{}, a, axes, options...);
}
TENSPAN_OVER_ALL_AXES(logsumexp, detail::KeepDims)

/// The standard deviation; also takes `ddof`. It hides no namespace, since a name before `::` is never a function.
template <DenseOperand A, detail::ReductionOption<detail::DegreesLost>... Options>
auto std(const A& a, const Axes& axes, const Options&... options) {
  return detail::reduce_to_variance("std", true, a, axes, options...);
}
TENSPAN_OVER_ALL_AXES(std, detail::DegreesLost)

/// The norm of the elements as one vector, like NumPy's `linalg.vector_norm`: Euclidean, or of the order `ord`.
/// It overflows or vanishes only if the true norm does.
template <DenseOperand A, detail::ReductionOption<detail::NormOrder>... Options>
auto norm(const A& a, const Axes& axes, const Options&... options) {
  using T = element_t<A>;
  if constexpr (detail::OneOf<detail::NormOrder, Options...>) {
    const auto run = [&](const auto& reducer) {
      return detail::reduce<detail::OnAnything>("norm", reducer, a, axes, options...);
    };
    const double order = detail::option_or(ord(2), options...).value;
    if (std::isnan(order)) detail::fail<ValueError>("norm: the order is NaN");
    if (order == -detail::infinity<double>) detail::check_not_empty("norm", a.shape(), axes);
    if (std::isinf(order)) {
      return order > 0 ? run(detail::ExtremeNorm<true, T>{}) : run(detail::ExtremeNorm<false, T>{});
    }
    const auto power = static_cast<typename detail::LowOrderNorm<T>::State>(order);
    if (order <= -1) return run(detail::HighOrderNorm<false, T>{{}, power});
    if (order <= 1) return run(detail::LowOrderNorm<T>{{}, power});
    if (order != 2) return run(detail::HighOrderNorm<true, T>{{}, power});
  }
  return detail::reduce_to_length("norm", a, axes, options...);
}
TENSPAN_OVER_ALL_AXES(norm, detail::NormOrder)

/// The index along an axis of the first smallest element, or of the first NaN. Throws ShapeError if the axis is empty.
template <DenseOperand A, detail::ReductionOption... Options>
auto argmin(const A& a, Axis axis, const Options&... options) {
  return detail::find_extreme<false>("argmin", a, axis.resolve("argmin", a.rank()), options...);
}

/// The row-major position of the first smallest element, or of the first NaN.
template <DenseOperand A, detail::ReductionOption... Options>
auto argmin(const A& a, const Options&... options) {
  return detail::find_extreme<false>("argmin", a, detail::all_axes(a.rank()), options...);
}

/// The index along an axis of the first largest element, or of the first NaN. Throws ShapeError if the axis is empty.
template <DenseOperand A, detail::ReductionOption... Options>
auto argmax(const A& a, Axis axis, const Options&... options) {
  return detail::find_extreme<true>("argmax", a, axis.resolve("argmax", a.rank()), options...);
}

/// The row-major position of the first largest element, or of the first NaN.
template <DenseOperand A, detail::ReductionOption... Options>
auto argmax(const A& a, const Options&... options) {
  return detail::find_extreme<true>("argmax", a, detail::all_axes(a.rank()), options...);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
