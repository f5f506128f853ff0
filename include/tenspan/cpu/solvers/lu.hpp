#pragma once

// What stands round a sparse LU: scaling, the choice of an order, refinement, and the judgement of the result.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "tenspan/cpu/linalg/square_system.hpp"
#include "tenspan/cpu/solvers/equilibrate.hpp"
#include "tenspan/cpu/solvers/factors.hpp"
#include "tenspan/cpu/solvers/left_looking.hpp"
#include "tenspan/cpu/solvers/minimum_degree.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class T>
class RefinedLu final : public SparseFactors<T> {
 public:
  /// Small pivots are tried first, since they keep the factors sparse, and the largest if those prove unstable.
  RefinedLu(const char* op, ValuedLines<T> rows)
      : rows_(std::move(rows)), scales_(rows_), norm_(largest_line_sum(rows_)) {
    const ValuedLines<T> columns = transposed_lines(rows_);
    const bool is_factored =
        (suits_diagonal_pivots(columns) &&
         factor(columns, MinimumDegree::of_symmetric(overlaid_lines(rows_, columns)), {diagonal_share, 0.1})) ||
        factor_in_column_order(columns);
    if (!is_factored || !(inverse_norm_of_scaled() * norm_ * epsilon<T> < 1)) refuse_as_singular(op);
  }

  void solve(T* b) const override {
    const WorkVector<T> scaled(size());
    for (std::int64_t row = 0; row < size(); ++row) scaled[row] = scales_.in_row(row, b[row]);
    solve_scaled(scaled.data(), b);
    for (std::int64_t column = 0; column < size(); ++column) b[column] = scales_.in_column(column, b[column]);
  }

  [[nodiscard]] std::int64_t entries() const override { return lu_.lower.entries() + lu_.upper.entries() + size(); }

 private:
  static constexpr double diagonal_share = 0.001;

  [[nodiscard]] std::int64_t size() const { return rows_.size(); }

  /// Whether the pattern is mostly symmetric, and nearly all of the diagonal is large enough.
  [[nodiscard]] bool suits_diagonal_pivots(const ValuedLines<T>& columns) const {
    std::int64_t mirrored = 0;
    std::int64_t usable = 0;
    for (std::int64_t line = 0; line < size(); ++line) {
      for (const std::int64_t row : columns[line]) mirrored += row != line && find_entry(rows_, line, row) != no_index;
      usable += rough_size(diagonal_element(rows_, line)) > diagonal_share;
    }
    return 10 * usable >= 9 * size() && 2 * mirrored >= rows_.entries() - size();
  }

  bool factor_in_column_order(const ValuedLines<T>& columns) {
    const IndexList order = MinimumDegree::of_columns(columns, rows_);
    return factor(columns, order, {1, 0.1}) || factor(columns, order, {1, 1});
  }

  /// Says whether the factors solve a made-up system well.
  bool factor(const ValuedLines<T>& columns, const IndexList& order, PivotShares shares) {
    lu_ = {};
    lu_.column_order = order;
    if (!LeftLookingLu<T>::factor(columns, rows_, shares, lu_)) return false;
    const WorkVector<T> b(size());
    const WorkVector<T> x(size());
    fill_with_probe(b.data(), size());
    return solve_scaled(b.data(), x.data()) <= 64 * epsilon<T>;
  }

  [[nodiscard]] double inverse_norm_of_scaled() const {
    return inverse_norm<T>(size(), [&](const Matrix<T>& b, bool adjoint) {
      if (adjoint) return lu_.solve_adjoint(b.data);
      lu_.solve(b.data);
    });
  }

  /// Refines the solution for as long as that helps, and returns its backward error.
  double solve_scaled(const T* b, T* x) const {
    constexpr int most_passes = 6;
    const WorkVector<T> rest(size());
    for (std::int64_t step = 0; step < size(); ++step) rest[step] = b[lu_.row_order[step]];
    std::fill_n(x, size(), T(0));
    double error = infinity<double>;
    for (int pass = 0; pass < most_passes; ++pass) {
      lu_.solve(rest.data());
      for (std::int64_t step = 0; step < size(); ++step) x[lu_.column_order[step]] += rest[step];
      const double before = std::exchange(error, find_residual(b, x, rest.data()));
      if (!(error > epsilon<T> && error < before / 2)) break;
    }
    return error;
  }

  /// Writes it in the factors' order, and returns the backward error, which is NaN if `x` is not finite.
  double find_residual(const T* b, const T* x, T* rest) const {
    double largest = 0;
    double largest_unknown = 0;
    for (std::int64_t step = 0; step < size(); ++step) {
      auto total = widened(b[lu_.row_order[step]]);
      rows_.for_each(lu_.row_order[step], [&](std::int64_t column, T value) {
        total = less_product(total, widened(value), widened(x[column]));
      });
      if (!is_finite_number(total)) return not_a_number<double>;
      rest[step] = static_cast<T>(total);
      largest = std::max(largest, rough_size(total));
      largest_unknown = std::max<double>(largest_unknown, rough_size(x[step]));
    }
    return largest > 0 ? largest / (norm_ * largest_unknown) : 0;
  }

  ValuedLines<T> rows_;
  LineScales scales_;
  double norm_;
  LuTriangles<T> lu_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
