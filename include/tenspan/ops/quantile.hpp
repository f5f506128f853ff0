#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "tenspan/cpu/sort/quantile.hpp"
#include "tenspan/ops/reduction_options.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

inline void check_fraction(const char* op, double fraction) {
  if (!(fraction >= 0 && fraction <= 1)) fail<ValueError>("{}: {} is not between 0 and 1", op, fraction);
}

template <DenseOperand A, class... Options>
auto one_quantile(const char* op, const A& a, double fraction, const Axes& axes, const Options&... options) {
  check_fraction(op, fraction);
  if constexpr (OnOrdered::admits<element_t<A>>()) {
    const auto kernel = [&](AxisSet reduced, const auto& target, const auto& source) {
      quantile_kernel(backend_t<A>{}, op, Quantiles{{&fraction, 1}, 0}, reduced, target, source);
    };
    return reduce_with<mean_t<element_t<A>>>(op, a, axes, kernel, options...);
  } else {
    return placeholder<A, destination_t<Options...>>();
  }
}

template <DenseOperand A, class... Options>
auto several_quantiles(const A& a, List<double> fractions, const Axes& axes, const Options&... options) {
  using Result = mean_t<element_t<A>>;
  for (const double fraction : fractions) check_fraction("quantile", fraction);
  const AxisSet reduced("quantile", axes, a.rank());
  const Shape each = reduced_shape(a.shape(), reduced, OneOf<KeepDims, Options...>);
  const auto kernel = [&](const TensorSpan<Result, space_t<A>>& target) {
    if constexpr (OnOrdered::admits<element_t<A>>()) {
      if (target.empty()) return;
      quantile_kernel(backend_t<A>{}, "quantile", Quantiles{fractions, target.strides()[0]}, reduced, target.slice(0),
                      const_span(a));
    }
  };
  return produce<Result, space_t<A>>("quantile", destination_among(options...), Shape(fractions.size()).joined(each),
                                     InPlace::never, kernel, const_span(a));
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The middle value, or the mean of the middle two; NaN if any element is, or if there are none. Integers give double.
template <DenseOperand A, detail::ReductionOption... Options>
auto median(const A& a, const Axes& axes, const Options&... options) {
  return detail::one_quantile("median", a, 0.5, axes, options...);
}
TENSPAN_OVER_ALL_AXES(median, detail::KeepDims)

/// The value a `fraction` of the way through the sorted elements, interpolated linearly as NumPy does by default.
/// Throws ValueError unless the fraction is between 0 and 1.
template <DenseOperand A, detail::ReductionOption... Options>
auto quantile(const A& a, double fraction, const Axes& axes, const Options&... options) {
  return detail::one_quantile("quantile", a, fraction, axes, options...);
}

/// The quantile of all elements.
template <DenseOperand A, detail::ReductionOption... Options>
auto quantile(const A& a, double fraction, const Options&... options) {
  return quantile(a, fraction, detail::all_axes(a.rank()), options...);
}

/// Several quantiles, along a new first axis: `quantile(a, {0.25, 0.75}, {0})`.
template <DenseOperand A, detail::ReductionOption... Options>
auto quantile(const A& a, std::initializer_list<double> fractions, const Axes& axes, const Options&... options) {
  return detail::several_quantiles(a, fractions, axes, options...);
}

/// Several quantiles, from a container of fractions.
template <DenseOperand A, detail::ReductionOption... Options>
auto quantile(const A& a, std::span<const double> fractions, const Axes& axes, const Options&... options) {
  return detail::several_quantiles(a, fractions, axes, options...);
}

/// Several quantiles of all elements.
template <DenseOperand A, detail::ReductionOption... Options>
auto quantile(const A& a, std::initializer_list<double> fractions, const Options&... options) {
  return quantile(a, fractions, detail::all_axes(a.rank()), options...);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
