#pragma once

// Reductions and the ops that run along an axis, for variables.

#include "tenspan/autodiff/ops/elementwise.hpp"
#include "tenspan/autodiff/ops/views.hpp"
#include "tenspan/autodiff/rules/reductions.hpp"

namespace tenspan::inline TENSPAN_BUILD {

#define TENSPAN_RECORD_ALL_AXES(name, Option)                                     \
  template <class T, class S, detail::OneOf<detail::KeepDims, Option>... Options> \
  auto name(const Variable<T, S>& a, const Options&... options) {                 \
    return tenspan::name(a, detail::all_axes(a.rank()), options...);              \
  }

#define TENSPAN_RECORD_REDUCTION(name, Option, Slope, ...)                                        \
  template <class T, class S, detail::OneOf<detail::KeepDims, Option>... Options>                 \
  auto name(const Variable<T, S>& a, const Axes& axes, const Options&... options) {               \
    const detail::autodiff::ReductionRule<detail::autodiff::Slope> rule{axes, {{}, __VA_ARGS__}}; \
    return detail::autodiff::record(#name, rule, tenspan::name(a.value(), axes, options...), a);  \
  }                                                                                               \
  TENSPAN_RECORD_ALL_AXES(name, Option)

TENSPAN_RECORD_REDUCTION(sum, detail::KeepDims, SumSlope, )
TENSPAN_RECORD_REDUCTION(mean, detail::KeepDims, MeanSlope, )
TENSPAN_RECORD_REDUCTION(prod, detail::KeepDims, ProductSlope, )
TENSPAN_RECORD_REDUCTION(min, detail::KeepDims, ExtremeSlope, )
TENSPAN_RECORD_REDUCTION(max, detail::KeepDims, ExtremeSlope, )
TENSPAN_RECORD_REDUCTION(logsumexp, detail::KeepDims, LogSumExpSlope, )
TENSPAN_RECORD_REDUCTION(median, detail::KeepDims, QuantileSlope, 0.5)
TENSPAN_RECORD_REDUCTION(var, detail::DegreesLost, VarianceSlope, detail::option_or(ddof(0), options...).value)
TENSPAN_RECORD_REDUCTION(std, detail::DegreesLost, DeviationSlope, detail::option_or(ddof(0), options...).value)
TENSPAN_RECORD_REDUCTION(norm, detail::NormOrder, NormSlope, detail::option_or(ord(2), options...).value)

#undef TENSPAN_RECORD_REDUCTION

template <class T, class S, std::same_as<detail::KeepDims>... Options>
auto quantile(const Variable<T, S>& a, double fraction, const Axes& axes, const Options&... options) {
  const detail::autodiff::ReductionRule<detail::autodiff::QuantileSlope> rule{axes, {{}, fraction}};
  return detail::autodiff::record("quantile", rule, quantile(a.value(), fraction, axes, options...), a);
}

template <class T, class S, std::same_as<detail::KeepDims>... Options>
auto quantile(const Variable<T, S>& a, double fraction, const Options&... options) {
  return quantile(a, fraction, detail::all_axes(a.rank()), options...);
}

template <class T, class S, std::same_as<detail::KeepDims>... Options>
auto ptp(const Variable<T, S>& a, const Axes& axes, const Options&... options) {
  return tenspan::max(a, axes, options...) - tenspan::min(a, axes, options...);
}
TENSPAN_RECORD_ALL_AXES(ptp, detail::KeepDims)

template <class T, class S, std::same_as<detail::KeepDims>... Options>
auto nansum(const Variable<T, S>& a, const Axes& axes, const Options&... options) {
  return tenspan::sum(where(isnan(a.value()), 0, a), axes, options...);
}
TENSPAN_RECORD_ALL_AXES(nansum, detail::KeepDims)

template <class T, class S, std::same_as<detail::KeepDims>... Options>
auto nanmean(const Variable<T, S>& a, const Axes& axes, const Options&... options) {
  if constexpr (detail::HalfFloat<T>) {
    return astype<T>(nanmean(astype<float>(a), axes, options...));
  } else {
    return nansum(a, axes, options...) / astype<T>(count_nonzero(!isnan(a.value()), axes, options...));
  }
}
TENSPAN_RECORD_ALL_AXES(nanmean, detail::KeepDims)

#undef TENSPAN_RECORD_ALL_AXES

#define TENSPAN_RECORD_ALONG_AXIS(name, Rule)                                                           \
  template <class T, class S>                                                                           \
  auto name(const Variable<T, S>& a, Axis axis) {                                                       \
    return detail::autodiff::record(#name, detail::autodiff::Rule{{}, axis}, name(a.value(), axis), a); \
  }

TENSPAN_RECORD_ALONG_AXIS(cumsum, CumulativeSumRule)
TENSPAN_RECORD_ALONG_AXIS(cumprod, CumulativeProductRule)
TENSPAN_RECORD_ALONG_AXIS(softmax, SoftmaxRule)
TENSPAN_RECORD_ALONG_AXIS(log_softmax, LogSoftmaxRule)

#undef TENSPAN_RECORD_ALONG_AXIS

template <class T, class S>
auto cumsum(const Variable<T, S>& a) {
  return cumsum(ravel(a), 0);
}

template <class T, class S>
auto cumprod(const Variable<T, S>& a) {
  return cumprod(ravel(a), 0);
}

template <class T, class S>
auto diff(const Variable<T, S>& a, std::int64_t order = 1, Axis axis = -1) {
  return detail::autodiff::record("diff", detail::autodiff::DifferenceRule{{}, order, axis},
                                  diff(a.value(), order, axis), a);
}

}  // namespace tenspan::inline TENSPAN_BUILD
