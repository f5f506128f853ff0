#pragma once

// The pattern of a sparse Cholesky factor `U`. A *supernode* is a run of its rows that have the same columns to the
// right of the run, and so make a dense block.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "tenspan/cpu/solvers/minimum_degree.hpp"

namespace tenspan::detail {

/// Each supernode comes straight after its descendants.
struct Supernodes {
  [[nodiscard]] std::int64_t count() const { return beyond.size(); }
  [[nodiscard]] std::int64_t height(std::int64_t node) const { return starts[node + 1] - starts[node]; }

  /// The matrix's row for each of the factor's, and the reverse.
  IndexList order;
  IndexList places;
  /// The first row of each, and after those the size of the matrix.
  IndexList starts{0};
  /// The rising columns of each, to the right of its triangle.
  LinePattern beyond;
  /// The supernode that holds the first of those, or `no_index`.
  IndexList parents;
  std::int64_t entries = 0;
};

inline namespace TENSPAN_BUILD {

/// For each row of the factor, its first column after the diagonal.
inline IndexList elimination_tree(const LinePattern& a, const IndexList& order) {
  const IndexList places = inverse_order(order);
  IndexList parents(a.size(), no_index);
  IndexList shortcuts(a.size(), no_index);
  for (std::int64_t row = 0; row < a.size(); ++row) {
    for (const std::int64_t index : a[order[row]]) {
      for (std::int64_t node = places[index]; node < row;) {
        const std::int64_t next = std::exchange(shortcuts[node], row);
        if (next == no_index) parents[node] = row;
        node = next == no_index ? row : next;
      }
    }
  }
  return parents;
}

/// New places for a tree's nodes, with each straight after its descendants. Siblings keep their order.
inline IndexList places_after_descendants(const IndexList& parents) {
  const std::int64_t size = std::ssize(parents);
  IndexList sizes(size, 1);
  for (std::int64_t node = 0; node < size; ++node) {
    if (parents[node] != no_index) sizes[parents[node]] += sizes[node];
  }
  IndexList places(size);
  IndexList free_ends(size);
  for (std::int64_t node = size - 1, roots_end = size; node >= 0; --node) {
    std::int64_t& end = parents[node] == no_index ? roots_end : free_ends[parents[node]];
    free_ends[node] = places[node] = end - 1;
    end -= sizes[node];
  }
  return places;
}

/// Grows one supernode at a time, row by row.
class SupernodeFinder {
 public:
  static Supernodes analyse(const LinePattern& a) {
    const IndexList order = MinimumDegree::of_symmetric(a);
    const IndexList moves = places_after_descendants(elimination_tree(a, order));
    SupernodeFinder finder(a.size());
    Supernodes& found = finder.found_;
    for (std::int64_t row = 0; row < a.size(); ++row) found.order[moves[row]] = order[row];
    found.places = inverse_order(found.order);
    for (std::int64_t row = 0; row < a.size(); ++row) finder.add_row(row, a[found.order[row]]);
    if (a.size() > 0) finder.close(a.size(), std::ssize(finder.columns_));
    finder.link_parents();
    return std::move(found);
  }

 private:
  explicit SupernodeFinder(std::int64_t size) : marks_(size, no_index) { found_.order.resize(size); }

  void add_row(std::int64_t row, std::span<const std::int64_t> indices) {
    const bool follows_child = marks_[row] == chain_;
    if (!follows_child && row > 0) start_chain(row);
    const std::int64_t before = std::ssize(columns_);
    for (const std::int64_t index : indices) add_column(row, found_.places[index]);
    for (; !waiting_.empty() && found_.beyond[waiting_.back()][0] == row; waiting_.pop_back()) {
      for (const std::int64_t column : found_.beyond[waiting_.back()]) add_column(row, column);
    }
    if (!follows_child || takes_row(row, std::ssize(columns_) - before)) return;
    close(row, before);
    std::erase_if(columns_, [row](std::int64_t column) { return column <= row; });
  }

  void start_chain(std::int64_t row) {
    close(row, std::ssize(columns_));
    if (found_.beyond.length(found_.count() - 1) > 0) waiting_.push_back(found_.count() - 1);
    columns_.clear();
    chain_ = row;
  }

  void add_column(std::int64_t row, std::int64_t column) {
    if (column > row && std::exchange(marks_[column], chain_) != chain_) columns_.push_back(column);
  }

  /// New columns put zeros into the earlier rows. A few are worth it, since larger blocks are so much faster.
  bool takes_row(std::int64_t row, std::int64_t new_columns) {
    const std::int64_t height = row - found_.starts.back();
    const std::int64_t zeros = zeros_ + height * new_columns;
    const std::int64_t entries = (height + 1) * (std::ssize(columns_) + 1) - height * (height + 1) / 2;
    if (new_columns > 0 && zeros * (height < 8 ? 6 : 16) > entries) return false;
    zeros_ = zeros;
    return true;
  }

  /// Ends the supernode before a row, with so many of the columns.
  void close(std::int64_t end, std::int64_t columns) {
    IndexList& indices = found_.beyond.indices;
    for (std::int64_t place = 0; place < columns; ++place) {
      if (columns_[place] >= end) indices.push_back(columns_[place]);
    }
    std::sort(indices.begin() + found_.beyond.offsets.back(), indices.end());
    found_.beyond.end_line();
    const std::int64_t height = end - found_.starts.back();
    found_.entries += height * (height + 1) / 2 + height * found_.beyond.length(found_.count() - 1);
    found_.starts.push_back(end);
    zeros_ = 0;
  }

  void link_parents() {
    IndexList& owners = marks_;
    for (std::int64_t node = 0; node < found_.count(); ++node)
      std::fill_n(owners.begin() + found_.starts[node], found_.height(node), node);
    for (std::int64_t node = 0; node < found_.count(); ++node)
      found_.parents.push_back(found_.beyond.length(node) > 0 ? owners[found_.beyond[node][0]] : no_index);
  }

  Supernodes found_;
  /// The open supernode's columns after its first, in no order.
  IndexList columns_;
  /// Those columns are marked with `chain_`: the first of the latest run of rows, each the parent of the one before.
  IndexList marks_;
  std::int64_t chain_ = 0;
  std::int64_t zeros_ = 0;
  /// Closed supernodes whose parents have not come yet.
  IndexList waiting_;
};

}  // namespace TENSPAN_BUILD
}  // namespace tenspan::detail
