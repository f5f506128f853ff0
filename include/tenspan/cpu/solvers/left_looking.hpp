#pragma once

// Gilbert and Peierls's LU. Each column is solved with the part of L that is known, after a search has found which of
// L's columns take part. So the time follows the arithmetic, whatever the pivots are.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "tenspan/cpu/solvers/lines.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// `A[row_order, column_order] = L U`. Both are by columns, without their diagonals. That of L is ones.
template <class T>
struct LuTriangles {
  [[nodiscard]] std::int64_t entries() const { return lower.entries() + upper.entries() + lower.size(); }

  /// Solves in place, in the factors' orders.
  void solve(T* x) const {
    for (std::int64_t step = 0; step < lower.size(); ++step) subtract_column(lower, step, x);
    for (std::int64_t step = lower.size() - 1; step >= 0; --step) {
      x[step] = ratio_of(x[step], pivots[step]);
      subtract_column(upper, step, x);
    }
  }

  void solve_adjoint(T* x) const {
    for (std::int64_t step = 0; step < lower.size(); ++step)
      x[step] = ratio_of(less_column(upper, step, x), conjugate_of(pivots[step]));
    for (std::int64_t step = lower.size() - 1; step >= 0; --step) x[step] = less_column(lower, step, x);
  }

  static void subtract_column(const ValuedLines<T>& triangle, std::int64_t step, T* x) {
    triangle.for_each(step,
                      [x, known = x[step]](std::int64_t row, T value) { x[row] = less_product(x[row], value, known); });
  }

  static T less_column(const ValuedLines<T>& triangle, std::int64_t step, const T* x) {
    T rest = x[step];
    triangle.for_each(step, [&](std::int64_t row, T value) { rest = less_product(rest, conjugate_of(value), x[row]); });
    return rest;
  }

  IndexList column_order;
  IndexList row_order;
  ValuedLines<T> lower;
  ValuedLines<T> upper;
  std::vector<T> pivots;
};

struct PivotRules {
  /// The least fractions of a column's largest element that a pivot may have.
  double on_diagonal;
  double elsewhere;
  /// Where to give up.
  std::int64_t most_entries = INT64_MAX;
};

template <class T>
class LeftLookingLu {
 public:
  /// Fills factors that have only their column order. False if a column has no pivot, or they grow too large.
  static bool factor(const ValuedLines<T>& columns, const LinePattern& rows, PivotRules rules, LuTriangles<T>& lu) {
    LeftLookingLu elimination(rows, rules, lu);
    for (const std::int64_t column : lu.column_order) {
      if (!elimination.add_column(columns, column) || lu.entries() > rules.most_entries) return false;
    }
    for (std::int64_t& row : lu.lower.indices) row = elimination.steps_[row];
    return true;
  }

 private:
  /// A column of L, and how far the search has read it.
  struct Visit {
    std::int64_t step;
    std::int64_t entry;
  };

  LeftLookingLu(const LinePattern& rows, PivotRules rules, LuTriangles<T>& lu)
      : rows_(rows), rules_(rules), lu_(lu), x_(rows.size()), steps_(rows.size(), no_index), seen_(steps_) {}

  [[nodiscard]] std::int64_t present_step() const { return std::ssize(lu_.pivots); }

  bool add_column(const ValuedLines<T>& columns, std::int64_t column) {
    reached_.clear();
    candidates_.clear();
    columns.for_each(column, [&](std::int64_t row, T value) {
      x_[row] = value;
      search_from(row);
    });
    substitute();
    const std::int64_t pivot_row = choose_pivot(column);
    if (pivot_row == no_index) return false;
    store_lower(pivot_row);
    for (const std::int64_t step : reached_) shorten_search(step, pivot_row);
    return true;
  }

  void meet(std::int64_t row) {
    if (std::exchange(seen_[row], present_step()) == present_step()) return;
    if (steps_[row] == no_index) return candidates_.push_back(row);
    path_.push_back({steps_[row], lu_.lower.offsets[steps_[row]]});
  }

  /// Lists each column of L after all those that it changes.
  void search_from(std::int64_t row) {
    meet(row);
    while (!path_.empty()) {
      Visit& visit = path_.back();
      if (visit.entry < search_ends_[visit.step]) {
        meet(lu_.lower.indices[visit.entry++]);
      } else {
        reached_.push_back(visit.step);
        path_.pop_back();
      }
    }
  }

  void substitute() {
    T* const x = x_.data();
    for (auto step = reached_.rbegin(); step != reached_.rend(); ++step) {
      const T known = std::exchange(x[lu_.row_order[*step]], T(0));
      lu_.upper.add(*step, known);
      lu_.lower.for_each(*step, [x, known](std::int64_t row, T value) { x[row] = less_product(x[row], value, known); });
    }
    lu_.upper.end_line();
  }

  /// The diagonal element if it is large enough, and else that of the shortest row which is.
  [[nodiscard]] std::int64_t choose_pivot(std::int64_t column) const {
    double largest = 0;
    for (const std::int64_t row : candidates_) largest = std::max<double>(largest, rough_size(x_[row]));
    if (largest == 0) return no_index;
    if (steps_[column] == no_index && rough_size(x_[column]) >= rules_.on_diagonal * largest) return column;
    const auto cost = [&](std::int64_t row) { return std::pair(rows_.length(row), -rough_size(x_[row])); };
    std::int64_t best = no_index;
    for (const std::int64_t row : candidates_) {
      if (rough_size(x_[row]) >= rules_.elsewhere * largest && (best == no_index || cost(row) < cost(best))) best = row;
    }
    return best;
  }

  void store_lower(std::int64_t pivot_row) {
    const T pivot = x_[pivot_row];
    for (const std::int64_t row : candidates_) {
      const T value = std::exchange(x_[row], T(0));
      if (row != pivot_row) lu_.lower.add(row, ratio_of(value, pivot));
    }
    lu_.lower.end_line();
    search_ends_.push_back(lu_.lower.entries());
    is_shortened_.push_back(false);
    steps_[pivot_row] = present_step();
    lu_.row_order.push_back(pivot_row);
    lu_.pivots.push_back(pivot);
  }

  /// Eisenstat and Liu's pruning. If a column holds the new pivot's row, then the new column holds all of its rows that
  /// are not pivots yet, and a search will find them there.
  void shorten_search(std::int64_t step, std::int64_t pivot_row) {
    ValuedLines<T>& lower = lu_.lower;
    const auto rows = lower[step];
    if (is_shortened_[step] || std::find(rows.begin(), rows.end(), pivot_row) == rows.end()) return;
    std::int64_t end = lower.offsets[step];
    for (std::int64_t entry = end; entry < lower.offsets[step + 1]; ++entry) {
      if (steps_[lower.indices[entry]] == no_index) continue;
      std::swap(lower.indices[entry], lower.indices[end]);
      std::swap(lower.values[entry], lower.values[end++]);
    }
    search_ends_[step] = end;
    is_shortened_[step] = true;
  }

  const LinePattern& rows_;
  PivotRules rules_;
  LuTriangles<T>& lu_;
  /// The present column, which is all zeros between steps.
  std::vector<T> x_;
  /// The step at which each row was the pivot, and the last at which a search met it.
  IndexList steps_;
  IndexList seen_;
  IndexList search_ends_;
  std::vector<bool> is_shortened_;
  std::vector<Visit> path_;
  IndexList reached_;
  /// The present column's rows that are not pivots yet.
  IndexList candidates_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
