#pragma once

// Weighted means, ranges, and how variables move together.

#include <algorithm>
#include <complex>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tenspan/ops/compare.hpp"
#include "tenspan/ops/composed.hpp"
#include "tenspan/ops/join.hpp"
#include "tenspan/ops/matmul.hpp"

namespace tenspan {

/// The options of `cov` and `corrcoef`.
struct CovarianceOptions {
  /// Whether each row is a variable, as in NumPy. For a table, whose columns are, set it to false.
  bool rowvar = true;
  /// The sums are divided by the number of observations less this.
  double ddof = 1;
};

namespace detail::inline TENSPAN_BUILD {

/// The type in which values meet their weights, which float might not hold.
template <class T, class Weight>
using weighted_t =
    std::conditional_t<!std::same_as<Weight, double>, T, std::conditional_t<Complex<T>, std::complex<double>, double>>;

/// Weights that broadcast to a shape: they have it already, or one for each place along the only reduced axis.
template <DenseOperand Weights>
Weights weights_for(const Weights& weights, const Shape& shape, const Axes& axes) {
  if (weights.shape() == shape) return weights;
  if (axes.size() == 1 && weights.rank() == 1) {
    const std::int64_t axis = Axis(axes[0]).resolve("average", shape.size());
    if (weights.size() == shape[axis]) return laid_along(weights, axis, shape.size()).broadcast_to(shape);
  }
  fail<ShapeError>("average: weights of shape {} fit neither shape {} nor its axes {}", weights.shape(), shape, axes);
}

/// A row for each variable, less its mean.
template <DenseOperand A>
auto centred_variables(const char* op, const A& a, const CovarianceOptions& options) {
  if (a.rank() != 1 && a.rank() != 2) fail<ShapeError>("{}: shape {} has neither one axis nor two", op, a.shape());
  auto rows = as_type<statistic_t<A>>(a);
  rows = a.rank() == 1 ? rows.unsqueeze(0) : (options.rowvar ? rows : rows.transpose());
  if (rows.stride(1) == 1) return subtract(rows, mean(rows, {1}, keepdims));
  return subtract(rows.transpose(), mean(rows, {1})).transpose();
}

/// The products of each row with each. Those of a single line are one number. The result is symmetric, so most of its
/// upper triangle is copied from the lower.
template <class T, class S>
Tensor<T, Dense<S>> products_of_rows(const char* op, const Tensor<T, Dense<S>>& rows, bool is_single) {
  const std::int64_t count = rows.extent(0);
  const auto products = allocate_tensor<T, S>(op, {count, count}, rows.device());
  auto others = rows.transpose();
  if constexpr (Complex<T>) others = tenspan::conj(rows).transpose();
  const std::int64_t height = std::max<std::int64_t>(192, divide_up(count, 8));
  for (std::int64_t first = 0; first < count; first += height) {
    const Range band = range(first, first + height);
    const Range reach = range(0, first + height);
    matmul(rows.slice(band), others.slice(whole, reach), into(products.slice(band, reach)));
    const auto mirrored = products.slice(range(0, first), band);
    copy(products.slice(band, range(0, first)).transpose(), into(mirrored));
    if constexpr (Complex<T>) tenspan::conj(mirrored, into(mirrored));
  }
  return is_single ? products.squeeze() : products;
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The weighted mean. The weights have the shape of `a`, or one element for each place along the only reduced axis.
/// They may be of any real type. Throws ValueError if they add up to zero.
template <DenseOperand A, DenseOperand Weights, detail::ReductionOption... Options>
auto average(const A& a, const Weights& weights, const Axes& axes, const Options&... options) {
  using T = detail::weighted_t<detail::statistic_t<A>, element_t<Weights>>;
  static_cast<void>(detail::OnOrdered::admits<element_t<Weights>>());
  const auto spread = detail::weights_for(detail::as_type<T>(weights), a.shape(), axes);
  const auto totals =
      weights.rank() == 1 && axes.size() == 1 ? sum(detail::as_type<T>(weights)) : sum(spread, axes, keepdims);
  if (!detail::read_item(tenspan::all(totals))) detail::fail<ValueError>("average: the weights add up to zero");
  const auto means = divide(sum(multiply(detail::as_type<T>(a), spread), axes, keepdims), totals);
  return detail::deliver_reduced<detail::mean_t<element_t<A>>>("average", means, axes, options...);
}

/// The same over all axes.
template <DenseOperand A, DenseOperand Weights, detail::ReductionOption... Options>
auto average(const A& a, const Weights& weights, const Options&... options) {
  return average(a, weights, detail::all_axes(a.rank()), options...);
}

/// The largest element less the smallest. Throws ShapeError if a reduced axis is empty.
template <DenseOperand A, detail::ReductionOption... Options>
auto ptp(const A& a, const Axes& axes, const Options&... options) {
  detail::check_not_empty("ptp", a.shape(), axes);
  const auto ranges = subtract(tenspan::max(a, axes, keepdims), tenspan::min(a, axes, keepdims));
  return detail::deliver_reduced<element_t<A>>("ptp", ranges, axes, options...);
}
TENSPAN_OVER_ALL_AXES(ptp, detail::KeepDims)

/// The covariance of each variable with each. For a tensor of one axis it is one number.
template <DenseOperand A, Destination Out = NewResult>
auto cov(const A& a, const CovarianceOptions& options = {}, const Out& out = {}) {
  const auto rows = detail::centred_variables("cov", a, options);
  const double freedom = std::max(static_cast<double>(rows.extent(1)) - options.ddof, 0.0);
  auto result = divide(detail::products_of_rows("cov", rows, a.rank() == 1), freedom);
  return detail::deliver_as<detail::mean_t<element_t<A>>>("cov", std::move(result), out);
}

/// Pearson's correlation of each variable with each. It is NaN for one that is constant.
template <DenseOperand A, Destination Out = NewResult>
auto corrcoef(const A& a, const CovarianceOptions& options = {}, const Out& out = {}) {
  using T = detail::statistic_t<A>;
  const auto rows = detail::centred_variables("corrcoef", a, options);
  // The rounding of its mean may leave a constant variable a little off zero.
  const auto is_constant = tenspan::all(equal(rows, rows.slice_axis(1, range(0, 1))), {1}, keepdims);
  divide(rows, astype<T>(where(is_constant, detail::not_a_number<double>, tenspan::norm(rows, {1}, keepdims))),
         into(rows));
  auto result = detail::products_of_rows("corrcoef", rows, a.rank() == 1);
  // Rounding leaves the diagonal only near to 1. Dividing it by itself keeps a NaN.
  const auto diagonal = result.rank() == 0 ? result : result.diagonal();
  divide(diagonal, diagonal, into(diagonal));
  if constexpr (!detail::Complex<T>) clip(result, -1, 1, into(result));
  return detail::deliver_as<detail::mean_t<element_t<A>>>("corrcoef", std::move(result), out);
}

/// The covariances of two variables, each of one axis, as a matrix of two by two.
template <DenseOperand A, DenseOperand B>
auto cov(const A& x, const B& y, const CovarianceOptions& options = {}) {
  return cov(vstack({detail::beside<element_t<A>, A>(x), detail::beside<element_t<A>, A>(y)}), {.ddof = options.ddof});
}

/// Their correlations.
template <DenseOperand A, DenseOperand B>
auto corrcoef(const A& x, const B& y) {
  return corrcoef(vstack({detail::beside<element_t<A>, A>(x), detail::beside<element_t<A>, A>(y)}));
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
