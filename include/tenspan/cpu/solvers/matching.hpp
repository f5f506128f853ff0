#pragma once

// Which row to put at each place of the diagonal, so that the product of the diagonal's sizes is largest. That is an
// assignment problem, which is solved by shortest augmenting paths, as Duff and Koster proposed.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "tenspan/cpu/solvers/lines.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

class HeavyMatching {
 public:
  /// The row for each column. Gives none if every diagonal would hold a zero, so that the matrix is singular.
  template <class T>
  static IndexList rows_for(const ValuedLines<T>& columns) {
    HeavyMatching matching(costs_of(columns));
    for (std::int64_t column = 0; column < columns.size(); ++column) matching.match_if_free(column);
    for (std::int64_t column = 0; column < columns.size(); ++column) {
      if (matching.rows_[column] == no_index && !matching.augment(column)) return {};
    }
    return std::move(matching.rows_);
  }

 private:
  static constexpr std::int64_t unreached = INT64_MAX;

  /// Eighths of a halving from the column's largest. Whole numbers make ties exact, and ties end searches early.
  template <class T>
  static ValuedLines<std::int64_t> costs_of(const ValuedLines<T>& columns) {
    ValuedLines<std::int64_t> costs;
    for (std::int64_t column = 0; column < columns.size(); ++column) {
      real_t<T> largest = 0;
      columns.for_each(column, [&](std::int64_t /*row*/, T value) { largest = std::max(largest, rough_size(value)); });
      const double top = std::log2(largest);
      columns.for_each(column, [&](std::int64_t row, T value) {
        if (value != T(0)) costs.add(row, std::llround(8 * (top - std::log2(rough_size(value)))));
      });
      costs.end_line();
    }
    return costs;
  }

  explicit HeavyMatching(ValuedLines<std::int64_t> costs)
      : costs_(std::move(costs)),
        rows_(costs_.size(), no_index),
        columns_(rows_),
        sources_(rows_),
        row_prices_(costs_.size()),
        column_prices_(costs_.size()),
        distances_(costs_.size(), unreached) {}

  void match_if_free(std::int64_t column) {
    costs_.for_each(column, [&](std::int64_t row, std::int64_t cost) {
      if (cost == 0 && columns_[row] == no_index && (rows_[column] == no_index || row == column)) rows_[column] = row;
    });
    if (rows_[column] != no_index) columns_[rows_[column]] = column;
  }

  /// Dijkstra's search for the nearest free row, after which each column on the way takes the next row.
  bool augment(std::int64_t start) {
    end_ = no_index;
    shortest_ = unreached;
    scan(start, 0);
    while (!heap_.empty() && heap_.front().first < shortest_) {
      std::pop_heap(heap_.begin(), heap_.end(), std::greater<>());
      const auto [distance, place] = heap_.back();
      heap_.pop_back();
      if (distance == distances_[reached_[place]]) scan(columns_[reached_[place]], distance);
    }
    if (end_ == no_index) return false;
    adjust_prices(start);
    for (std::int64_t row = end_; row != no_index; row = std::exchange(rows_[sources_[row]], row))
      columns_[row] = sources_[row];
    return true;
  }

  void scan(std::int64_t column, std::int64_t so_far) {
    costs_.for_each(column, [&](std::int64_t row, std::int64_t cost) {
      const std::int64_t distance = so_far + cost - row_prices_[row] - column_prices_[column];
      if (distance >= std::min(distances_[row], shortest_)) return;
      sources_[row] = column;
      if (columns_[row] == no_index) {
        end_ = row;
        shortest_ = distance;
        return;
      }
      distances_[row] = distance;
      heap_.emplace_back(distance, std::ssize(reached_));
      std::push_heap(heap_.begin(), heap_.end(), std::greater<>());
      reached_.push_back(row);
    });
  }

  /// Keeps each cost at least the sum of its two prices, and equal to it where they are matched. It also ends the
  /// search.
  void adjust_prices(std::int64_t start) {
    column_prices_[start] += shortest_;
    for (const std::int64_t row : reached_) {
      const std::int64_t lead = shortest_ - std::min(shortest_, std::exchange(distances_[row], unreached));
      row_prices_[row] -= lead;
      column_prices_[columns_[row]] += lead;
    }
    reached_.clear();
    heap_.clear();
  }

  ValuedLines<std::int64_t> costs_;
  /// Each column's row, and each row's column.
  IndexList rows_;
  IndexList columns_;
  /// The column from which the search came to each row.
  IndexList sources_;
  IndexList row_prices_;
  IndexList column_prices_;
  IndexList distances_;
  IndexList reached_;
  /// Distances, with places in `reached_`, so that ties are searched breadth first.
  std::vector<std::pair<std::int64_t, std::int64_t>> heap_;
  /// The nearest free row so far, and its distance.
  std::int64_t end_ = no_index;
  std::int64_t shortest_ = unreached;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
