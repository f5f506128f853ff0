#pragma once

// The sparse matrices that factorisations work in.

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "tenspan/cpu/linalg/loops.hpp"

namespace tenspan::detail {

using IndexList = std::vector<std::int64_t>;

/// Stands where there is no row, column or node to name.
inline constexpr std::int64_t no_index = -1;

/// Where a square matrix has entries, by rows or by columns.
struct LinePattern {
  [[nodiscard]] std::int64_t size() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] std::int64_t entries() const { return std::ssize(indices); }
  [[nodiscard]] std::int64_t length(std::int64_t line) const { return offsets[line + 1] - offsets[line]; }
  [[nodiscard]] std::span<const std::int64_t> operator[](std::int64_t line) const {
    return {indices.data() + offsets[line], indices.data() + offsets[line + 1]};
  }

  void end_line() { offsets.push_back(entries()); }

  IndexList offsets{0};
  IndexList indices;
};

template <class T>
struct ValuedLines : LinePattern {
  void add(std::int64_t index, T value) {
    indices.push_back(index);
    values.push_back(value);
  }

  /// Calls `visit(index, value)` for each entry of a line.
  void for_each(std::int64_t line, const auto& visit) const {
    for (std::int64_t entry = offsets[line], end = offsets[line + 1]; entry < end; ++entry)
      visit(indices[entry], values[entry]);
  }

  std::vector<T> values;
};

inline namespace TENSPAN_BUILD {

/// Its lines are sorted, whether or not the given ones are.
template <class T>
ValuedLines<T> transposed_lines(const ValuedLines<T>& a) {
  ValuedLines<T> result{{IndexList(a.size() + 1), IndexList(a.entries())}, std::vector<T>(a.entries())};
  for (const std::int64_t index : a.indices) ++result.offsets[index + 1];
  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
  IndexList next = result.offsets;
  for (std::int64_t line = 0; line < a.size(); ++line) {
    a.for_each(line, [&](std::int64_t index, T value) {
      result.indices[next[index]] = line;
      result.values[next[index]++] = value;
    });
  }
  return result;
}

/// The entries of `a`, and those of `b` where `a` has none. The lines of both are sorted.
template <class T>
ValuedLines<T> overlaid_lines(const ValuedLines<T>& a, const ValuedLines<T>& b) {
  ValuedLines<T> result;
  result.indices.reserve(std::max(a.entries(), b.entries()));
  result.values.reserve(result.indices.capacity());
  for (std::int64_t line = 0; line < a.size(); ++line) {
    std::int64_t other = b.offsets[line];
    const auto add_others_before = [&](std::int64_t limit) {
      for (; other < b.offsets[line + 1] && b.indices[other] <= limit; ++other) {
        if (b.indices[other] < limit) result.add(b.indices[other], b.values[other]);
      }
    };
    a.for_each(line, [&](std::int64_t index, T value) {
      add_others_before(index);
      result.add(index, value);
    });
    add_others_before(a.size());
    result.end_line();
  }
  return result;
}

/// The position of an entry in a sorted line, or `no_index`.
inline std::int64_t find_entry(const LinePattern& a, std::int64_t line, std::int64_t index) {
  const auto indices = a[line];
  const auto found = std::lower_bound(indices.begin(), indices.end(), index);
  return found != indices.end() && *found == index ? a.offsets[line] + (found - indices.begin()) : no_index;
}

template <class T>
T diagonal_element(const ValuedLines<T>& a, std::int64_t line) {
  const std::int64_t entry = find_entry(a, line, line);
  return entry == no_index ? T(0) : a.values[entry];
}

/// The matrix plus a multiple of the identity, with an entry at each place of the diagonal.
template <class T>
ValuedLines<T> with_shifted_diagonal(const ValuedLines<T>& a, T shift) {
  ValuedLines<T> diagonal;
  for (std::int64_t line = 0; line < a.size(); ++line) {
    diagonal.add(line, diagonal_element(a, line) + shift);
    diagonal.end_line();
  }
  return overlaid_lines(diagonal, a);
}

/// The largest sum of the sizes in a line. For a Hermitian matrix it bounds the eigenvalues.
template <class T>
double largest_line_sum(const ValuedLines<T>& a) {
  double largest = 0;
  for (std::int64_t line = 0; line < a.size(); ++line) {
    double total = 0;
    a.for_each(line, [&](std::int64_t /*index*/, T value) { total += std::abs(value); });
    largest = std::max(largest, total);
  }
  return largest;
}

inline IndexList inverse_order(const IndexList& order) {
  IndexList places(order.size());
  for (std::int64_t place = 0; place < std::ssize(order); ++place) places[order[place]] = place;
  return places;
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan::detail
