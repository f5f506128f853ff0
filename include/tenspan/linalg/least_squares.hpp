#pragma once

// The ops that must decide which singular values are zero.

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <optional>
#include <utility>

#include "tenspan/linalg/decompose.hpp"
#include "tenspan/ops/composed.hpp"
#include "tenspan/ops/logic.hpp"
#include "tenspan/ops/matmul.hpp"

namespace tenspan {
namespace linalg {

/// Which singular values count as zero.
struct RankOptions {
  /// Those up to this fraction of the largest. The default is a little above the rounding error.
  std::optional<double> rtol = {};
};

/// The options of `matrix_rank`, which takes one of the two at most.
struct MatrixRankOptions {
  /// Singular values up to this count as zero.
  std::optional<double> tol = {};
  /// As in `RankOptions`.
  std::optional<double> rtol = {};
};

/// What `lstsq` returns.
template <class T, Space S = Host>
struct LstsqResult {
  /// The shortest of the solutions that fit best.
  Tensor<T, Dense<S>> solution;
  /// The sum of the squared errors for each right-hand side. NumPy leaves it empty unless the fit is the only best one.
  Tensor<detail::real_t<T>, Dense<S>> residuals;
  /// Each matrix's rank.
  Tensor<std::int64_t, Dense<S>> rank;
  /// Each matrix's singular values, descending.
  Tensor<detail::real_t<T>, Dense<S>> singular_values;
};

}  // namespace linalg

namespace detail::inline TENSPAN_BUILD {

template <class T, class S>
double relative_cutoff(const MatrixOperand<T, S>& a, std::optional<double> given) {
  if (given && !(*given >= 0)) fail<ValueError>("{}: the tolerance {} is not zero or more", a.op(), *given);
  return given.value_or(default_cutoff<T>(a.rows(), a.columns()));
}

/// With no unknowns or no equations, nothing is fitted.
template <class T, class S>
void fit_nothing(const Matrices<T>& b, const linalg::LstsqResult<T, S>& result) {
  copy(0, into(result.solution));
  copy(0, into(result.rank));
  for (std::int64_t place = 0; place < result.residuals.size(); ++place) {
    double squares = 0;
    for (std::int64_t row = 0; row < b.rows; ++row)
      squares += std::norm(std::complex<double>(matrix_at(b, place / b.columns)(row, place % b.columns)));
    result.residuals.data()[place] = static_cast<real_t<T>>(squares);
  }
}

/// A row for each power of a line, from `degree` down to 0.
template <class T, class S>
Tensor<T, Dense<S>> falling_powers(const Tensor<const T, Dense<S>>& x, std::int64_t degree) {
  auto powers = allocate_tensor<T, S>("polyfit", {checked_add("polyfit", degree, 1), x.size()}, x.device());
  copy(1, into(powers.slice(degree)));
  for (std::int64_t row = degree; row > 0; --row) multiply(powers.slice(row), x, into(powers.slice(row - 1)));
  return powers;
}

}  // namespace detail::inline TENSPAN_BUILD

namespace linalg::inline TENSPAN_BUILD {

/// The `x` that brings `matmul(a, x)` nearest to `b`, for a matrix of any shape and rank. `b` is as in `solve`. Throws
/// LinalgError if a matrix is not finite.
template <DenseOperand A, DenseOperand B>
auto lstsq(const A& a, const B& b, const RankOptions& options = {}) {
  using T = detail::factored_t<A>;
  using Part = detail::real_t<T>;
  const auto matrices = detail::matrix_operand<detail::Spaces::host>("lstsq", a);
  const auto sides = detail::right_sides<A>(matrices, b);
  const double cutoff = detail::relative_cutoff(matrices, options.rtol);
  LstsqResult<T, typename decltype(matrices)::Space> result{
      sides.allocate(matrices.columns()), sides.template allocate<Part>(1), matrices.template allocate<std::int64_t>(),
      matrices.template allocate<Part>(matrices.shorter_side())};
  if (matrices.empty()) detail::fit_nothing(sides.matrices(), result);
  matrices.run(detail::LeastSquaresJob<T>{matrices.matrices(), sides.matrices(), cutoff, result.solution.data(),
                                          result.residuals.data(), result.rank.data(), result.singular_values.data()});
  sides.finish(result.solution, matrices.columns());
  sides.finish(result.residuals, 1);
  if (b.rank() > 1) result.residuals = result.residuals.squeeze(-2);
  return result;
}

/// The pseudo-inverse of a matrix of any shape and rank.
template <DenseOperand A, Destination Out = NewResult>
auto pinv(const A& a, const RankOptions& options = {}, const Out& out = {}) {
  using T = detail::factored_t<A>;
  const auto matrices = detail::matrix_operand("pinv", a);
  const double cutoff = detail::relative_cutoff(matrices, options.rtol);
  const auto [u, s, vh] = detail::svd_of(matrices, false);
  const auto is_zero = less_equal(s, multiply(s.slice_axis(-1, range(0, 1)), cutoff));
  const auto weights = astype<T>(where(is_zero, 0, reciprocal(s))).unsqueeze(-1);
  auto result = matmul(multiply(vh, weights).transpose(-2, -1), u.transpose(-2, -1));
  if constexpr (detail::Complex<T>) conj(result, into(result));
  return detail::deliver("pinv", std::move(result), out);
}

/// The same into an output, with the default options.
template <DenseOperand A, Destination Out>
auto pinv(const A& a, const Out& out) {
  return linalg::pinv(a, {}, out);
}

/// The number of singular values that do not count as zero, as int64. Throws LinalgError if a matrix is not finite.
template <DenseOperand A, Destination Out = NewResult>
auto matrix_rank(const A& a, const MatrixRankOptions& options = {}, const Out& out = {}) {
  if (options.tol && options.rtol) detail::fail<ValueError>("matrix_rank: give tol or rtol, not both");
  const auto matrices = a.rank() == 1 ? detail::matrix_operand("matrix_rank", detail::const_span(a).unsqueeze(0))
                                      : detail::matrix_operand("matrix_rank", a);
  const double cutoff = detail::relative_cutoff(matrices, options.tol ? options.tol : options.rtol);
  const auto values = to<Host>(detail::singular_values(matrices));
  const Tensor<std::int64_t> ranks = zeros<std::int64_t>(matrices.batch_with());
  const std::int64_t count = matrices.shorter_side();
  for (std::int64_t index = 0; index < ranks.size() && count > 0; ++index) {
    const auto* const own = values.data() + index * count;
    if (std::isnan(own[0])) detail::refuse_matrix("matrix_rank", matrices.shape(), {index, Status::not_finite});
    const double floor = options.tol ? cutoff : cutoff * own[0];
    ranks.data()[index] = std::count_if(own, own + count, [floor](double value) { return value > floor; });
  }
  return detail::deliver("matrix_rank", to<space_t<A>>(ranks, on_device(a.device())), out);
}

/// The same into an output, with the default options.
template <DenseOperand A, Destination Out>
auto matrix_rank(const A& a, const Out& out) {
  return linalg::matrix_rank(a, {}, out);
}

}  // namespace linalg::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The coefficients, the highest power's first, of the polynomial that fits the points best. `y` is a line like `x`, or
/// has a column for each fit. Integers give double. Throws ValueError if `x` is not finite.
template <DenseOperand X, DenseOperand Y, Destination Out = NewResult>
auto polyfit(const X& x, const Y& y, std::int64_t degree, const Out& out = {}) {
  using T = detail::precise_t<element_t<X>>;
  if (degree < 0) detail::fail<ValueError>("polyfit: the degree {} is negative", degree);
  if (x.rank() != 1 || x.empty() || y.rank() < 1 || y.rank() > 2 || y.extent(0) != x.size())
    detail::fail<ShapeError>("polyfit: shapes {} and {} do not hold the same points, one or more", x.shape(),
                             y.shape());
  const auto powers = detail::falling_powers(detail::as_type<T>(x), degree);
  // Powers differ greatly in size, and the small ones would be taken for rounding errors.
  const auto lengths = tenspan::norm(powers, {1}, keepdims);
  if (!detail::read_item(tenspan::all(tenspan::isfinite(lengths))))
    detail::fail<ValueError>("polyfit: x or its powers hold a NaN or an infinity");
  const auto scales = astype<T>(where(tenspan::equal(lengths, 0), 1, lengths));
  divide(powers, scales, into(powers));
  auto scaled = linalg::lstsq(powers.transpose(), detail::beside<T, X>(y)).solution;
  auto coefficients = divide(std::move(scaled), y.rank() == 1 ? scales.squeeze(1) : scales);
  return detail::deliver_as<detail::mean_t<element_t<X>>>("polyfit", std::move(coefficients), out);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
