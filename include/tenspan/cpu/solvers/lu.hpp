#pragma once

// What stands round a sparse LU: scaling, the choice of an order, refinement, and the judgement of the result.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <utility>

#include "tenspan/cpu/linalg/square_system.hpp"
#include "tenspan/cpu/solvers/equilibrate.hpp"
#include "tenspan/cpu/solvers/factors.hpp"
#include "tenspan/cpu/solvers/left_looking.hpp"
#include "tenspan/cpu/solvers/matching.hpp"
#include "tenspan/cpu/solvers/supernodes.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class T>
class RefinedLu final : public SparseFactors<T> {
 public:
  static SharedFactors<T> of(const char* op, const ValuedLines<T>& rows) {
    for (const ScalingEffort effort : {ScalingEffort::by_sums, ScalingEffort::by_logarithms}) {
      auto factors = std::make_shared<RefinedLu>(rows, effort);
      if (factors->factor()) return factors;
      if (factors->scales_.was_even()) break;
    }
    refuse_as_singular(op);
  }

  RefinedLu(ValuedLines<T> rows, ScalingEffort effort)
      : rows_(std::move(rows)), scales_(rows_, effort), origins_(size()) {
    std::iota(origins_.begin(), origins_.end(), 0);
  }

  void solve(T* b) const override {
    const WorkVector<T> scaled(size());
    for (std::int64_t row = 0; row < size(); ++row) scaled[row] = scales_.in_row(origins_[row], b[origins_[row]]);
    solve_scaled(scaled.data(), b);
    for (std::int64_t column = 0; column < size(); ++column) b[column] = scales_.in_column(column, b[column]);
  }

  [[nodiscard]] std::int64_t entries() const override { return lu_.entries(); }

 private:
  static constexpr double diagonal_share = 0.001;

  [[nodiscard]] std::int64_t size() const { return rows_.size(); }

  /// Small pivots are tried first, since they keep the factors sparse, and the largest if those prove unstable. False
  /// if the matrix is singular.
  bool factor() {
    ValuedLines<T> columns = transposed_lines(rows_);
    if (!has_heavy_diagonal(columns) && !match_rows(columns)) return false;
    const bool is_stable =
        (suits_symmetric_order(columns) && eliminate_in_symmetric_order(columns)) || eliminate_in_column_order(columns);
    return is_stable && inverse_norm_of_scaled() * largest_line_sum(columns) * epsilon<T> < 1;
  }

  [[nodiscard]] static bool has_heavy_diagonal(const ValuedLines<T>& columns) {
    for (std::int64_t line = 0; line < columns.size(); ++line) {
      real_t<T> largest = 0;
      columns.for_each(line, [&](std::int64_t /*row*/, T value) { largest = std::max(largest, rough_size(value)); });
      if (!(rough_size(diagonal_element(columns, line)) > diagonal_share * largest)) return false;
    }
    return true;
  }

  bool match_rows(ValuedLines<T>& columns) {
    origins_ = HeavyMatching::rows_for(columns);
    if (origins_.empty()) return false;
    const IndexList places = inverse_order(origins_);
    for (std::int64_t& row : columns.indices) row = places[row];
    rows_ = transposed_lines(columns);
    columns = transposed_lines(rows_);
    return true;
  }

  /// Whether the pattern is mostly symmetric, or has a crowded row, which only that order keeps from being a pivot
  /// early.
  [[nodiscard]] bool suits_symmetric_order(const LinePattern& columns) const {
    std::int64_t mirrored = 0;
    for (std::int64_t line = 0; line < size(); ++line) {
      if (is_crowded_line(rows_.length(line), size())) return true;
      for (const std::int64_t row : columns[line]) mirrored += row != line && find_entry(rows_, line, row) != no_index;
    }
    return 2 * mirrored >= rows_.entries() - size();
  }

  /// That order is made for pivots on the diagonal. With many others, nothing bounds its fill.
  bool eliminate_in_symmetric_order(const ValuedLines<T>& columns) {
    const Supernodes planned = SupernodeFinder::analyse(overlaid_lines(rows_, columns));
    return eliminate(columns, planned.order, {diagonal_share, 0.1, 6 * planned.entries});
  }

  bool eliminate_in_column_order(const ValuedLines<T>& columns) {
    const IndexList order = MinimumDegree::of_columns(columns, rows_);
    return eliminate(columns, order, {0.1, 0.1}) || eliminate(columns, order, {1, 1});
  }

  /// Says whether the factors solve a made-up system well.
  bool eliminate(const ValuedLines<T>& columns, const IndexList& order, PivotRules rules) {
    lu_ = {};
    lu_.column_order = order;
    if (!LeftLookingLu<T>::factor(columns, rows_, rules, lu_)) return false;
    const WorkVector<T> b(size());
    const WorkVector<T> x(size());
    fill_with_probe(b.data(), size());
    const double noise_of_sums = std::sqrt(static_cast<double>(size())) * epsilon<double>;
    return solve_scaled(b.data(), x.data()) <= 64 * epsilon<T> + noise_of_sums;
  }

  [[nodiscard]] double inverse_norm_of_scaled() const {
    return inverse_norm<T>(size(), [&](const Matrix<T>& b, bool adjoint) {
      if (adjoint) return lu_.solve_adjoint(b.data);
      lu_.solve(b.data);
    });
  }

  /// Refines the solution for as long as that helps, and returns its backward error.
  double solve_scaled(const T* b, T* x) const {
    constexpr int most_passes = 8;
    const WorkVector<T> rest(size());
    for (std::int64_t step = 0; step < size(); ++step) rest[step] = b[lu_.row_order[step]];
    std::fill_n(x, size(), T(0));
    double error = infinity<double>;
    for (int pass = 0; pass < most_passes; ++pass) {
      lu_.solve(rest.data());
      for (std::int64_t step = 0; step < size(); ++step) x[lu_.column_order[step]] += rest[step];
      const double before = std::exchange(error, find_residual(b, x, rest.data()));
      if (!(error > 2 * epsilon<T> && error < before / 2)) break;
    }
    return error;
  }

  /// Writes it in the factors' order. Returns the least relative change of each element of `A` and `b` that would make
  /// `x` exact, which no scaling alters, or NaN if `x` is not finite.
  double find_residual(const T* b, const T* x, T* rest) const {
    double error = 0;
    for (std::int64_t step = 0; step < size(); ++step) {
      auto total = widened(b[lu_.row_order[step]]);
      double sizes = rough_size(total);
      rows_.for_each(lu_.row_order[step], [&](std::int64_t column, T value) {
        const auto term = product_of(widened(value), widened(x[column]));
        total -= term;
        sizes += rough_size(term);
      });
      if (!std::isfinite(sizes)) return not_a_number<double>;
      rest[step] = static_cast<T>(total);
      if (rough_size(total) > error * sizes) error = rough_size(total) / sizes;
    }
    return error;
  }

  /// The matrix, scaled and with its rows in the order of `origins_`.
  ValuedLines<T> rows_;
  LineScales scales_;
  IndexList origins_;
  LuTriangles<T> lu_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
