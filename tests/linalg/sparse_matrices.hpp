// Sparse matrices for the tests of the solvers.
#pragma once

#include <cstdint>
#include <vector>

#include "support/plain_matrix.hpp"
#include "tenspan/linalg.hpp"
#include "tenspan/sparse.hpp"

namespace tenspan_test {

/// Entries in any order, which add up where they repeat.
struct EntryList {
  void add(int row, int column, double value) {
    rows.push_back(row);
    columns.push_back(column);
    values.push_back(value);
  }

  /// Adds an edge of a graph to its Laplacian.
  void join(int first, int second, double weight = 1) {
    add(first, first, weight);
    add(second, second, weight);
    add(first, second, -weight);
    add(second, first, -weight);
  }

  [[nodiscard]] auto coo() {
    const std::int64_t count = std::ssize(values);
    return tenspan::coo({size, size}, tenspan::wrap(rows.data(), {count}), tenspan::wrap(columns.data(), {count}),
                        tenspan::clone(tenspan::wrap(values.data(), {count})));
  }

  [[nodiscard]] auto csr() { return tenspan::to_csr(coo()); }

  int size;
  std::vector<int> rows{};
  std::vector<int> columns{};
  std::vector<double> values{};
};

/// The Laplacian of a grid, plus `shift` times the identity.
inline EntryList grid_laplacian(int height, int width, double shift) {
  EntryList entries{height * width};
  for (int point = 0; point < entries.size; ++point) {
    entries.add(point, point, shift);
    if (point % width > 0) entries.join(point, point - 1);
    if (point >= width) entries.join(point, point - width);
  }
  return entries;
}

/// About so many entries for each row, anywhere.
inline Plain scattered_entries(MatrixMaker& maker, int rows, int columns, int each) {
  Plain a(rows, columns);
  const Plain values = maker.random(each * rows, 1);
  for (const Plain::Value value : values.values) a(maker.pick(rows), maker.pick(columns)) = value;
  return a;
}

}  // namespace tenspan_test
