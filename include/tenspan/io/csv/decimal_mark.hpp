#pragma once

// Finding the decimal mark of a file whose first number with a mark, such as "1.234", does not show it.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tenspan/io/csv/records.hpp"

namespace tenspan::detail {

/// The only decimal mark with which a cell is a number, if there is just one.
inline std::optional<char> mark_shown_by(std::string_view cell) {
  const bool takes_point = is_number(cell, '.');
  if (takes_point == is_number(cell, ',')) return {};
  return takes_point ? '.' : ',';
}

/// The mark that the first telling number shows, from the current record on. Failing that, it is the one that usually
/// goes with the separator, provided that no number has the other. Afterwards the same record is current again.
inline std::optional<char> search_decimal_mark(CsvRecords& file) {
  constexpr std::int64_t enough_lines = 1000;
  const std::int64_t start = file.line();
  const char usual = file.separator() == ';' ? ',' : '.';
  std::optional<char> shown;
  bool has_other = false;
  do {
    for (std::size_t column = 0; column < file.size() && !shown; ++column) {
      const std::string_view cell = file.cell(column);
      shown = mark_shown_by(cell);
      if (cell.find(other_mark(usual)) != std::string_view::npos && has_two_readings(cell)) has_other = true;
    }
  } while (!shown && (has_other || file.line() < start + enough_lines) && file.next());
  file.go_to_line(start);
  file.next();
  return shown || has_other ? shown : usual;
}

}  // namespace tenspan::detail
