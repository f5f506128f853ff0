#pragma once

// What the reader and the writer agree on about the names of columns.

#include <algorithm>
#include <cmath>
#include <cstddef>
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

/// Whether a first row of whole numbers may well name the columns, given the row below it: rising years above numbers
/// that are no years, or 0, 1, 2 and so on above fractions, as pandas writes an array.
inline bool may_be_names(std::span<const double> first, std::span<const double> second) {
  bool are_years = first.size() >= 2;
  bool are_indices = first.size() >= 3;
  for (std::size_t column = 0; column < first.size(); ++column) {
    const double name = first[column];
    const double below = second[column];
    const bool rises = std::trunc(name) == name && name > (column == 0 ? 1899 : first[column - 1]);
    are_years = are_years && rises && name <= 2100 && !(below >= 1800 && below <= 2200);
    are_indices = are_indices && name == static_cast<double>(column) && std::trunc(below) != below;
  }
  return are_years || are_indices;
}

}  // namespace tenspan::detail
