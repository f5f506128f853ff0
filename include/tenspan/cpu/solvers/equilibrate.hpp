#pragma once

// Scales that make up for the units of a sparse matrix's rows and columns.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "tenspan/cpu/solvers/lines.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Powers of two that bring the sum of each row and column near 1. By sums, a long row gets small elements, and so is
/// seldom taken as a pivot, which would fill the factors.
class LineScales {
 public:
  /// Scales a matrix that is given by rows.
  template <class T>
  LineScales(ValuedLines<T>& a, int most_sweeps) : rows_(a.size(), 1), columns_(a.size(), 1) {
    even_out(a);
    while (sweeps_ < most_sweeps && !even_out(a)) ++sweeps_;
    for (std::int64_t line = 0; line < a.size(); ++line) {
      rows_[line] = std::ldexp(1.0, std::ilogb(rows_[line]));
      columns_[line] = std::ldexp(1.0, std::ilogb(columns_[line]));
    }
    for (std::int64_t row = 0; row < a.size(); ++row) {
      for (std::int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry)
        a.values[entry] = static_cast<T>(widened(a.values[entry]) * rows_[row] * columns_[a.indices[entry]]);
    }
  }

  /// Whether the sweeps after the first had nothing to do.
  [[nodiscard]] bool was_even() const { return sweeps_ == 1; }

  template <class T>
  [[nodiscard]] T in_row(std::int64_t row, T value) const {
    return static_cast<T>(widened(value) * rows_[row]);
  }

  template <class T>
  [[nodiscard]] T in_column(std::int64_t column, T value) const {
    return static_cast<T>(widened(value) * columns_[column]);
  }

 private:
  static double scale_for(double total) { return total > 0 ? std::clamp(1 / total, 0x1p-1020, 0x1p1020) : 1; }

  /// One of Sinkhorn and Knopp's sweeps. Says whether it changed little.
  template <class T>
  bool even_out(const ValuedLines<T>& a) {
    std::vector<double> totals(a.size());
    bool is_even = true;
    for (std::int64_t row = 0; row < a.size(); ++row) {
      double total = 0;
      a.for_each(row, [&](std::int64_t column, T value) { total += rough_size(widened(value)) * columns_[column]; });
      const double before = std::exchange(rows_[row], scale_for(total));
      is_even = is_even && before < 1.25 * rows_[row] && rows_[row] < 1.25 * before;
      a.for_each(row, [&](std::int64_t column, T value) { totals[column] += rough_size(widened(value)) * rows_[row]; });
    }
    std::transform(totals.begin(), totals.end(), columns_.begin(), &scale_for);
    return is_even;
  }

  std::vector<double> rows_;
  std::vector<double> columns_;
  int sweeps_ = 1;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
