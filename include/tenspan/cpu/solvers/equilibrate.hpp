#pragma once

// Scales that make up for the units of a sparse matrix's rows and columns.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "tenspan/cpu/solvers/lines.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// The second takes far longer. It undoes any units, but a few tiny entries can mislead it.
enum class ScalingEffort : std::uint8_t { by_sums, by_logarithms };

/// Powers of two that bring the sum of each row and column near 1. By sums, a long row gets small elements, and so is
/// seldom taken as a pivot, which would fill the factors.
class LineScales {
 public:
  /// Scales a matrix that is given by rows.
  template <class T>
  LineScales(ValuedLines<T>& a, ScalingEffort effort) : rows_(a.size(), 1), columns_(a.size(), 1) {
    if (effort == ScalingEffort::by_logarithms) fit_columns(logarithms_of(a));
    even_out_sums(a);
    for (std::int64_t row = 0; row < a.size(); ++row) {
      for (std::int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry)
        a.values[entry] = static_cast<T>(widened(a.values[entry]) * rows_[row] * columns_[a.indices[entry]]);
    }
  }

  /// Whether the rows were of a like size already, and so were the columns.
  [[nodiscard]] bool was_even() const {
    const auto is_even = [](const std::vector<double>& scales) {
      const auto [least, most] = std::minmax_element(scales.begin(), scales.end());
      return scales.empty() || *most <= 4 * *least;
    };
    return is_even(rows_) && is_even(columns_);
  }

  template <class T>
  [[nodiscard]] T in_row(std::int64_t row, T value) const {
    return static_cast<T>(widened(value) * rows_[row]);
  }

  template <class T>
  [[nodiscard]] T in_column(std::int64_t column, T value) const {
    return static_cast<T>(widened(value) * columns_[column]);
  }

 private:
  static double power_of_two(double exponent) {
    return std::ldexp(1.0, static_cast<int>(std::clamp(exponent, -1020.0, 1020.0)));
  }
  static double scale_for(double total) { return total > 0 ? power_of_two(-std::logb(total)) : 1; }

  template <class T>
  static ValuedLines<double> logarithms_of(const ValuedLines<T>& a) {
    ValuedLines<double> logarithms;
    for (std::int64_t row = 0; row < a.size(); ++row) {
      a.for_each(row, [&](std::int64_t column, T value) {
        if (value != T(0)) logarithms.add(column, std::log2(rough_size(widened(value))));
      });
      logarithms.end_line();
    }
    return logarithms;
  }

  /// Curtis and Reid's scales, which bring the logarithms nearest to zero, by turns for the rows and the columns.
  void fit_columns(const ValuedLines<double>& by_rows) {
    constexpr int sweeps = 200;
    const ValuedLines<double> by_columns = transposed_lines(by_rows);
    std::fill(columns_.begin(), columns_.end(), 0);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      cancel_means(by_rows, columns_, rows_);
      cancel_means(by_columns, rows_, columns_);
    }
    std::transform(columns_.begin(), columns_.end(), columns_.begin(), &power_of_two);
  }

  static void cancel_means(const ValuedLines<double>& logarithms, const std::vector<double>& across,
                           std::vector<double>& own) {
    for (std::int64_t line = 0; line < logarithms.size(); ++line) {
      double total = 0;
      logarithms.for_each(line, [&](std::int64_t index, double value) { total += value + across[index]; });
      own[line] = -total / static_cast<double>(std::max<std::int64_t>(logarithms.length(line), 1));
    }
  }

  /// Only once, since more sweeps can drive the scales far apart.
  template <class T>
  void even_out_sums(const ValuedLines<T>& a) {
    std::vector<double> totals(a.size());
    for (std::int64_t row = 0; row < a.size(); ++row) {
      double total = 0;
      a.for_each(row, [&](std::int64_t column, T value) { total += rough_size(widened(value)) * columns_[column]; });
      rows_[row] = scale_for(total);
      a.for_each(row, [&](std::int64_t column, T value) { totals[column] += rough_size(widened(value)) * rows_[row]; });
    }
    std::transform(totals.begin(), totals.end(), columns_.begin(), &scale_for);
  }

  std::vector<double> rows_;
  std::vector<double> columns_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
