#pragma once

// What the reader and the writer agree on about the names of columns.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

#include "tenspan/io/csv/cell.hpp"

namespace tenspan::detail {

/// Whether a name is written after an apostrophe, since a spreadsheet would take it for a formula or a value. Such a
/// name that has apostrophes already gets one more, so that the reader can always take one away. So does a blank one.
inline bool needs_apostrophe(std::string_view name) {
  const std::string_view rest = name.substr(std::min(name.find_first_not_of('\''), name.size()));
  const std::string_view words = without_padding(rest);
  if (rest.find_first_of("\t\r\n") == 0 || (words.empty() && rest != name)) return true;
  return words.find_first_of("=+-@") == 0 || words.starts_with("sep=") || kind_of_cell(words) == CsvKind::value;
}

inline std::string_view without_apostrophe(std::string_view name) {
  return name.substr(name.starts_with('\'') && needs_apostrophe(name) ? 1 : 0);
}

/// Whether numbers are 0, 1, 2 and so on, as pandas names the columns of an array.
inline bool are_indices(std::span<const double> numbers) {
  for (std::size_t column = 0; column < numbers.size(); ++column) {
    if (numbers[column] != static_cast<double>(column)) return false;
  }
  return true;
}

/// Whether a row holds years, and the one below it does not.
inline bool are_years_above_others(std::span<const double> first, std::span<const double> second) {
  return std::ranges::all_of(first,
                             [](double name) { return std::trunc(name) == name && name >= 1900 && name <= 2100; }) &&
         std::ranges::none_of(second, [](double below) { return below >= 1800 && below <= 2200; });
}

/// Whether a first row of numbers alone may well name the columns, given the row below it: years in either order above
/// numbers that are no years, or indices above fractions.
inline bool may_be_names(std::span<const double> first, std::span<const double> second) {
  const bool is_ordered = std::ranges::adjacent_find(first, std::less_equal<>()) == first.end() ||
                          std::ranges::adjacent_find(first, std::greater_equal<>()) == first.end();
  const bool is_above_fractions = std::ranges::all_of(second, [](double below) { return std::trunc(below) != below; });
  return first.size() > 1 &&
         ((is_ordered && are_years_above_others(first, second)) || (are_indices(first) && is_above_fractions));
}

}  // namespace tenspan::detail
