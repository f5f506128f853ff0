#pragma once

// Reductions that take NaN for a missing value and pass over it. They are called as `sum` is, and give NaN where
// nothing is left, but for `nansum`, which gives 0.

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <utility>

#include "tenspan/cpu/sort/select.hpp"
#include "tenspan/ops/arithmetic.hpp"
#include "tenspan/ops/composed.hpp"
#include "tenspan/ops/quantile.hpp"
#include "tenspan/ops/sort.hpp"

namespace tenspan {

/// What `nan_to_num` puts in place of the values that are not finite.
struct Replacements {
  /// For NaN.
  double nan = 0;
  /// For infinity. The default is the type's largest finite value.
  std::optional<double> posinf = {};
  /// For minus infinity. The default is the type's lowest finite value.
  std::optional<double> neginf = {};
};

namespace detail::inline TENSPAN_BUILD {

template <DenseOperand A>
auto count_present(const char* op, const A& a, const Axes& axes) {
  return detail::reduce<OnFloats>(op, CountOfPresent<element_t<A>>{}, a, axes, keepdims);
}

template <DenseOperand A, DenseOperand Counts>
auto mean_of_present(const char* op, const A& a, const Axes& axes, const Counts& counts) {
  using T = element_t<A>;
  return divide(detail::reduce<OnFloats>(op, SumOfPresent<T>{}, a, axes, keepdims), astype<T>(counts));
}

template <class T, class S>
auto squared_magnitudes(Tensor<T, Dense<S>> values) {
  if constexpr (Complex<T>) {
    return add(square(tenspan::real(values)), square(tenspan::imag(values)));
  } else {
    return square(std::move(values));
  }
}

template <DenseOperand A, class... Options>
auto spread_of_present(const char* op, bool root, const A& a, const Axes& axes, const Options&... options) {
  using T = statistic_t<A>;
  const auto values = as_type<T>(a);
  const auto counts = count_present(op, values, axes);
  auto deviations = where(isnan(values), 0, subtract(values, mean_of_present(op, values, axes, counts)));
  const auto freedom = astype<real_t<T>>(subtract(counts, option_or(ddof(0), options...).value));
  const auto divisor = where(logical_and(greater(freedom, 0), greater(counts, 0)), freedom, not_a_number<double>);
  // A length cannot overflow where its squares do, but its square would not be exact.
  const auto spread = root ? divide(reduce_to_length(op, deviations, axes, keepdims), tenspan::sqrt(divisor))
                           : divide(sum(squared_magnitudes(std::move(deviations)), axes, keepdims), divisor);
  return deliver_reduced<real_t<mean_t<element_t<A>>>>(op, spread, axes, options...);
}

template <bool Largest, DenseOperand A, class... Options>
auto extreme_of_present(const char* op, const A& a, const Axes& axes, const Options&... options) {
  using T = element_t<A>;
  check_not_empty(op, a.shape(), axes);
  using Reducer = std::conditional_t<RealFloat<T>, ExtremeOfPresent<Largest, T>, Extreme<Largest, T>>;
  return detail::reduce<OnOrdered>(op, Reducer{}, a, axes, options...);
}

struct BetweenNeighbours {
  template <std::floating_point T>
  TENSPAN_HOST_DEVICE T operator()(T lower, T upper, double share) const {
    return static_cast<T>(interpolate(lower, upper, share));
  }
};

/// The elements with the reduced axes last, as one.
template <DenseOperand A>
auto reduced_lines(const char* op, const A& a, AxisSet reduced) {
  Axes kept;
  Axes others;
  std::int64_t sizes[] = {1, 1};
  for (std::int64_t axis = 0; axis < a.rank(); ++axis) {
    (reduced.contains(axis) ? others : kept).push_back(axis);
    sizes[reduced.contains(axis) ? 1 : 0] *= a.shape()[axis];
  }
  return reshaped(op, a.permute(kept.joined(others)), {sizes[0], sizes[1]});
}

/// Writes a row of the target for each fraction, from lines that are sorted so that their NaNs come last.
template <class T, class S>
void quantiles_by_sorting(const char* op, const Tensor<const T, Dense<S>>& lines, List<double> fractions,
                          const Tensor<T, Dense<S>>& target) {
  const auto sorted = tenspan::sort(lines);
  const auto last = maximum(subtract(count_present(op, lines, {1}), 1), 0);
  const auto at = [&](const auto& ranks) { return gather(sorted, astype<std::int64_t>(ranks), 1); };
  for (std::int64_t row = 0; const double fraction : fractions) {
    const auto place = multiply(last, fraction);
    const auto below = tenspan::floor(place);
    map(BetweenNeighbours{}, at(below), at(tenspan::ceil(place)), subtract(place, below),
        into(target.slice(row++).unsqueeze(1)));
  }
}

/// The quantiles along a new first axis, and then the axes of `a`, of which the reduced have extent 1 if they are kept.
template <DenseOperand A>
auto quantiles_of_present(const char* op, const A& a, List<double> fractions, const Axes& axes, bool keeps) {
  using T = real_statistic_t<A>;
  for (const double fraction : fractions) check_fraction(op, fraction);
  const AxisSet reduced(op, axes, a.rank());
  const auto lines = ascontiguousarray(reduced_lines(op, as_type<T>(a), reduced));
  const auto found =
      filled<T, space_t<A>>(op, {fractions.size(), lines.extent(0)}, not_a_number<T>, on_device(a.device()));
  if constexpr (HostAccessible<space_t<A>>) {
    chosen<PresentQuantileLoop<T>>().run({lines.data(), lines.extent(0), lines.extent(1)}, fractions, found.data());
  } else if (!lines.empty()) {
    quantiles_by_sorting(op, lines, fractions, found);
  }
  return found.view(Shape(fractions.size()).joined(reduced_shape(a.shape(), reduced, keeps)));
}

template <DenseOperand A, class... Options>
auto one_quantile_of_present(const char* op, const A& a, double fraction, const Axes& axes, const Options&... options) {
  const auto found = quantiles_of_present(op, a, {&fraction, 1}, axes, OneOf<KeepDims, Options...>);
  return deliver_as<mean_t<element_t<A>>>(op, found.slice(0), destination_among(options...));
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The sum of the elements that are not NaN.
template <DenseOperand A, detail::ReductionOption... Options>
auto nansum(const A& a, const Axes& axes, const Options&... options) {
  using T = element_t<A>;
  using Reducer = std::conditional_t<detail::Inexact<T>, detail::SumOfPresent<T>, detail::Sum<T>>;
  return detail::reduce<detail::OnAnything>("nansum", Reducer{}, a, axes, options...);
}
TENSPAN_OVER_ALL_AXES(nansum, detail::KeepDims)

/// Their mean.
template <DenseOperand A, detail::ReductionOption... Options>
auto nanmean(const A& a, const Axes& axes, const Options&... options) {
  const auto values = detail::as_type<detail::statistic_t<A>>(a);
  const auto means = detail::mean_of_present("nanmean", values, axes, detail::count_present("nanmean", values, axes));
  return detail::deliver_reduced<detail::mean_t<element_t<A>>>("nanmean", means, axes, options...);
}
TENSPAN_OVER_ALL_AXES(nanmean, detail::KeepDims)

/// Their variance; also takes `ddof`.
template <DenseOperand A, detail::ReductionOption<detail::DegreesLost>... Options>
auto nanvar(const A& a, const Axes& axes, const Options&... options) {
  return detail::spread_of_present("nanvar", false, a, axes, options...);
}
TENSPAN_OVER_ALL_AXES(nanvar, detail::DegreesLost)

/// Their standard deviation; also takes `ddof`.
template <DenseOperand A, detail::ReductionOption<detail::DegreesLost>... Options>
auto nanstd(const A& a, const Axes& axes, const Options&... options) {
  return detail::spread_of_present("nanstd", true, a, axes, options...);
}
TENSPAN_OVER_ALL_AXES(nanstd, detail::DegreesLost)

/// The smallest of them. Throws ShapeError if a reduced axis is empty.
template <DenseOperand A, detail::ReductionOption... Options>
auto nanmin(const A& a, const Axes& axes, const Options&... options) {
  return detail::extreme_of_present<false>("nanmin", a, axes, options...);
}
TENSPAN_OVER_ALL_AXES(nanmin, detail::KeepDims)

/// The largest of them. Throws ShapeError if a reduced axis is empty.
template <DenseOperand A, detail::ReductionOption... Options>
auto nanmax(const A& a, const Axes& axes, const Options&... options) {
  return detail::extreme_of_present<true>("nanmax", a, axes, options...);
}
TENSPAN_OVER_ALL_AXES(nanmax, detail::KeepDims)

/// Their quantile. Throws ValueError unless the fraction is between 0 and 1.
template <DenseOperand A, detail::ReductionOption... Options>
auto nanquantile(const A& a, double fraction, const Axes& axes, const Options&... options) {
  return detail::one_quantile_of_present("nanquantile", a, fraction, axes, options...);
}

/// The same over all axes.
template <DenseOperand A, detail::ReductionOption... Options>
auto nanquantile(const A& a, double fraction, const Options&... options) {
  return nanquantile(a, fraction, detail::all_axes(a.rank()), options...);
}

/// Several of their quantiles, along a new first axis: `nanquantile(a, {0.25, 0.75}, {0})`.
template <DenseOperand A, detail::ReductionOption... Options>
auto nanquantile(const A& a, std::initializer_list<double> fractions, const Axes& axes, const Options&... options) {
  auto found =
      detail::quantiles_of_present("nanquantile", a, fractions, axes, detail::OneOf<detail::KeepDims, Options...>);
  return detail::deliver_as<detail::mean_t<element_t<A>>>("nanquantile", std::move(found),
                                                          detail::destination_among(options...));
}

/// The same over all axes.
template <DenseOperand A, detail::ReductionOption... Options>
auto nanquantile(const A& a, std::initializer_list<double> fractions, const Options&... options) {
  return nanquantile(a, fractions, detail::all_axes(a.rank()), options...);
}

/// Their median.
template <DenseOperand A, detail::ReductionOption... Options>
auto nanmedian(const A& a, const Axes& axes, const Options&... options) {
  return detail::one_quantile_of_present("nanmedian", a, 0.5, axes, options...);
}
TENSPAN_OVER_ALL_AXES(nanmedian, detail::KeepDims)

/// The elements with numbers in place of NaN and the infinities: `nan_to_num(a, {.nan = -1})`.
template <DenseOperand A, Destination Out = NewResult>
[[nodiscard]] auto nan_to_num(const A& a, const Replacements& with = {}, const Out& out = {}) {
  using T = element_t<A>;
  if constexpr (detail::Exact<T>) {
    return detail::copy_operand<T, space_t<A>>("nan_to_num", detail::const_span(a), out);
  } else {
    const auto most = static_cast<double>(std::numeric_limits<detail::real_t<T>>::max());
    const detail::ReplaceNonFinite replace{{}, with.nan, with.posinf.value_or(most), with.neginf.value_or(-most)};
    return detail::apply("nan_to_num", replace, out, detail::const_span(a));
  }
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
