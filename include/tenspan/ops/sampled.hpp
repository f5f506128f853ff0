#pragma once

// Functions that are known by their samples or their coefficients. Integers give double.

#include <cstdint>
#include <optional>
#include <utility>

#include "tenspan/cpu/index/runs.hpp"
#include "tenspan/ops/along_axis.hpp"
#include "tenspan/ops/arithmetic.hpp"
#include "tenspan/ops/compare.hpp"
#include "tenspan/ops/composed.hpp"
#include "tenspan/ops/index.hpp"

namespace tenspan {

/// What `interp` gives outside its points. The defaults are the first value and the last.
struct Extrapolation {
  /// Before the first point.
  std::optional<double> left = {};
  /// After the last point.
  std::optional<double> right = {};
};

namespace detail::inline TENSPAN_BUILD {

/// The distances between neighbouring samples along an axis, from their coordinates: a line, or one for each sample.
template <class T, DenseOperand A, DenseOperand Coordinates>
auto steps_along(const char* op, const A& a, const Coordinates& coordinates, std::int64_t axis) {
  // Late times keep their small differences only in their own type, and unsigned ones may fall.
  using Given = element_t<Coordinates>;
  const auto given = as_type<std::conditional_t<Exact<Given>, std::int64_t, compute_t<Given>>>(coordinates);
  if (given.shape() == a.shape()) return as_type<T>(diff(given, 1, axis));
  if (given.shape() != Shape{a.shape()[axis]})
    fail<ShapeError>("{}: coordinates of shape {} do not fit axis {} of shape {}", op, given.shape(), axis, a.shape());
  return laid_along(as_type<T>(diff(given)), axis, a.rank());
}

/// Each inner slope is the mean of the two beside it, of which the one over the shorter step counts for more.
template <class T, class S>
void write_uneven_slopes(const Tensor<T, Dense<S>>& slopes, const Tensor<const T, Dense<S>>& values,
                         const Tensor<const T, Dense<S>>& steps, std::int64_t axis) {
  const auto between = divide(diff(values, 1, axis), steps);
  const auto earlier = [&](const auto& all) { return all.slice_axis(axis - values.rank(), range({}, -1)); };
  const auto later = [&](const auto& all) { return all.slice_axis(axis - values.rank(), range(1, {})); };
  const auto share = divide(earlier(steps), add(earlier(steps), later(steps)));
  apply("gradient", MultiplyAdd{}, into(slopes.slice_axis(axis, range(1, -1))),
        subtract(later(between), earlier(between)), share, earlier(between));
  copy(between.slice_axis(axis, range(0, 1)), into(slopes.slice_axis(axis, range(0, 1))));
  copy(between.slice_axis(axis, range(-1, {})), into(slopes.slice_axis(axis, range(-1, {}))));
}

template <class T, class S>
void write_even_slopes(const Tensor<T, Dense<S>>& slopes, const Tensor<const T, Dense<S>>& values, double step,
                       std::int64_t axis) {
  const auto write = [&](const Range& target, const Range& later, const Range& earlier, double distance) {
    const auto part = slopes.slice_axis(axis, target);
    subtract(values.slice_axis(axis, later), values.slice_axis(axis, earlier), into(part));
    if (distance != 1) divide(part, distance, into(part));
  };
  write(range(1, -1), range(2, {}), range({}, -2), 2 * step);
  write(range(0, 1), range(1, 2), range(0, 1), step);
  write(range(-1, {}), range(-1, {}), range(-2, -1), step);
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The values at `x`, which is a tensor or a number, of the straight pieces that join the given points. Throws
/// ValueError if the points ever fall.
template <detail::TensorOrScalar X, DenseOperand A, DenseOperand Values, Destination Out = NewResult>
auto interp(const X& x, const A& points, const Values& values, const Extrapolation& outside = {}, const Out& out = {}) {
  using T = detail::real_statistic_t<A>;
  // A number need not be whole, even where the points are.
  using Given = std::conditional_t<DenseOperand<X>, element_t<A>, T>;
  if (points.rank() != 1 || points.empty() || points.shape() != values.shape())
    detail::fail<ShapeError>(
        "interp: points of shape {} and values of shape {} are not two lines of one length, 1 or more", points.shape(),
        values.shape());
  const auto wanted =
      ascontiguousarray(detail::as_type<T>(detail::as_values<Given, space_t<A>>("interp", x, points.device())));
  const auto known = ascontiguousarray(detail::as_type<T>(points));
  const auto heights = ascontiguousarray(detail::beside<T, A>(values));
  detail::check_same_device("interp", wanted.device(), known.device());
  detail::check_same_device("interp", wanted.device(), heights.device());
  if (!detail::is_rising(known))
    detail::fail<ValueError>("interp: the points do not rise throughout; put them in order with argsort");
  auto result = detail::allocate_tensor<T, space_t<A>>("interp", wanted.shape(), wanted.device());
  detail::each_run(
      backend_t<A>{}, wanted.device(), wanted.size(), 8,
      detail::Interpolation<T>{wanted.data(), known.data(), heights.data(), known.size(),
                               static_cast<T>(outside.left.value_or(0)), static_cast<T>(outside.right.value_or(0)),
                               outside.left.has_value(), outside.right.has_value(), result.data()});
  return detail::deliver_as<detail::mean_t<element_t<A>>>("interp", std::move(result), out);
}

/// The slope along an axis, by central differences and at the ends by one-sided ones. The spacing is a number, or a
/// tensor of the samples' coordinates. Throws ShapeError unless the axis has two samples.
template <DenseOperand A, detail::TensorOrScalar Spacing, Destination Out = NewResult>
auto gradient(const A& a, const Spacing& spacing, Axis axis, const Out& out = {}) {
  using T = detail::statistic_t<A>;
  const std::int64_t along = axis.resolve("gradient", a.rank());
  if (a.shape()[along] < 2)
    detail::fail<ShapeError>("gradient: axis {} of shape {} has fewer than two samples", along, a.shape());
  auto slopes = detail::allocate_tensor<T, space_t<A>>("gradient", a.shape(), a.device());
  if constexpr (DenseOperand<Spacing>) {
    detail::write_uneven_slopes(slopes, detail::as_type<T>(a), detail::steps_along<T>("gradient", a, spacing, along),
                                along);
  } else {
    detail::write_even_slopes(slopes, detail::as_type<T>(a), static_cast<double>(spacing), along);
  }
  return detail::deliver_as<detail::mean_t<element_t<A>>>("gradient", std::move(slopes), out);
}

/// The same for a tensor of one axis.
template <DenseOperand A, detail::TensorOrScalar Spacing = double, Destination Out = NewResult>
auto gradient(const A& a, const Spacing& spacing = 1, const Out& out = {}) {
  if (a.rank() != 1)
    detail::fail<ShapeError>("gradient: shape {} needs an axis, as in gradient(a, spacing, axis)", a.shape());
  return gradient(a, spacing, 0, out);
}

/// The integral along an axis by the trapezoid rule. The spacing is a number, or a tensor of the samples' coordinates.
template <DenseOperand A, detail::TensorOrScalar Spacing = double, Destination Out = NewResult>
auto trapezoid(const A& a, const Spacing& spacing = 1, Axis axis = -1, const Out& out = {}) {
  using T = detail::statistic_t<A>;
  using Result = detail::mean_t<element_t<A>>;
  const std::int64_t along = axis.resolve("trapezoid", a.rank());
  const auto values = detail::as_type<T>(a);
  const auto pairs = add(values.slice_axis(along, range(1, {})), values.slice_axis(along, range({}, -1)));
  if constexpr (DenseOperand<Spacing>) {
    multiply(pairs, detail::steps_along<T>("trapezoid", a, spacing, along), into(pairs));
    return detail::deliver_as<Result>("trapezoid", divide(sum(pairs, {along}), 2), out);
  } else {
    return detail::deliver_as<Result>("trapezoid", multiply(sum(pairs, {along}), static_cast<double>(spacing) / 2),
                                      out);
  }
}

/// The polynomial with these coefficients, the highest power's first, at `x`, which is a tensor or a number.
template <DenseOperand Coefficients, detail::TensorOrScalar X, Destination Out = NewResult>
auto polyval(const Coefficients& coefficients, const X& x, const Out& out = {}) {
  using Result = element_t<Coefficients>;
  using T = detail::compute_t<Result>;
  detail::check_is_line("polyval", "the coefficients", coefficients.shape());
  const auto terms = detail::as_type<T>(coefficients);
  const auto points =
      detail::as_type<T>(detail::as_values<Result, space_t<Coefficients>>("polyval", x, terms.device()));
  auto total = zeros_like(points);
  for (std::int64_t index = 0; index < terms.size(); ++index) {
    if (index == 0) copy(terms.slice(0), into(total));
    if (index > 0) detail::apply("polyval", detail::MultiplyAdd{}, into(total), total, points, terms.slice(index));
  }
  return detail::deliver_as<Result>("polyval", std::move(total), out);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
