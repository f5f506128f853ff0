#pragma once

// Finding the decimal mark of a file whose first number with a mark, such as "1.234", does not show it.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "tenspan/io/csv/records.hpp"

namespace tenspan::detail {

/// The only decimal mark with which a cell is a number, if there is just one.
inline std::optional<char> mark_shown_by(std::string_view cell) {
  const bool takes_point = is_number(cell, '.');
  if (takes_point == is_number(cell, ',')) return {};
  return takes_point ? '.' : ',';
}

/// What numbers show of the decimal mark. Columns that are not read may hold codes such as "1.1", so they can only
/// confirm the mark that usually goes with the separator, or put it in doubt.
class DecimalEvidence {
 public:
  explicit DecimalEvidence(char separator) : likely_(separator == ';' ? ',' : '.') {}

  void add(std::string_view cell, bool is_read) {
    const std::optional<char> mark = mark_shown_by(cell);
    if (is_read) {
      if (mark && !is_certain_) {
        likely_ = *mark;
        is_certain_ = true;
      }
      if (cell.find(other_mark(likely_)) != std::string_view::npos && has_two_readings(cell)) has_other_ = true;
    } else if (mark) {
      (mark == likely_ ? is_confirmed_ : is_contradicted_) = true;
    }
  }

  [[nodiscard]] bool is_certain() const { return is_certain_; }

  /// Nothing while it is in doubt.
  [[nodiscard]] std::optional<char> mark() const {
    if (!is_certain_ && (is_contradicted_ || (has_other_ && !is_confirmed_))) return {};
    return likely_;
  }

 private:
  /// The usual mark, until one is certain.
  char likely_;
  bool is_certain_ = false;
  bool has_other_ = false;
  bool is_confirmed_ = false;
  bool is_contradicted_ = false;
};

/// Weighs the records from the current one on, which afterwards is current again. A column is read unless its target is
/// negative.
inline std::optional<char> search_decimal_mark(CsvRecords& file, std::span<const std::int64_t> targets) {
  constexpr std::int64_t enough_lines = 1000;
  const std::int64_t start = file.line();
  DecimalEvidence evidence(file.separator());
  do {
    for (std::size_t column = 0; column < file.size() && !evidence.is_certain(); ++column)
      evidence.add(file.cell(column), column < targets.size() && targets[column] >= 0);
  } while (!evidence.is_certain() && (!evidence.mark() || file.line() < start + enough_lines) && file.next());
  file.go_to_line(start);
  file.next();
  return evidence.mark();
}

}  // namespace tenspan::detail
