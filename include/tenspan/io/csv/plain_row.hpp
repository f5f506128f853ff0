#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "tenspan/io/csv/elements.hpp"
#include "tenspan/io/csv/layout.hpp"

namespace tenspan::detail {

/// Reads a row where it lies, in one pass. It gives up on all that is rare or wrong, which is then cut into cells.
template <class T>
class PlainCsvRow {
 public:
  PlainCsvRow(TextReader& text, char separator, CsvElements<T>& elements)
      : text_(text), elements_(elements), separator_(separator) {}

  /// Reads and leaves the line that the text has just entered. If it gives up, the text has not moved.
  [[gnu::flatten]] bool read(std::span<const std::int64_t> targets, T* row) {
    const char* place = after_padding(text_.cursor());
    if (*place == '#' || is_blank_row(place)) return false;
    for (std::size_t column = 0;;) {
      const std::int64_t target = targets[column];
      place = target >= 0 ? read_cell(place, row[target]) : pass_cell(place, column, target);
      if (place == nullptr) return false;
      if (++column == targets.size()) break;
      if (is_line_end(*place)) return false;
      place = after_padding(place + 1);
    }
    while (*place == separator_ || is_blank(*place)) ++place;
    if (!is_line_end(*place)) return false;
    text_.move_to(place);
    return text_.leave_line();
  }

 private:
  [[nodiscard]] bool ends_cell(char letter) const { return is_separator(letter, separator_) || is_line_end(letter); }

  [[nodiscard]] const char* after_padding(const char* place) const {
    while (is_blank(*place) && (*place != '\t' || separator_ != '\t')) ++place;
    return place;
  }

  /// It may be true of a row that is not blank.
  [[nodiscard]] bool is_blank_row(const char* place) const {
    while (*place == separator_ || *place == '"' || is_blank(*place) ||
           no_break_space.find(*place) != std::string_view::npos)
      ++place;
    return is_line_end(*place);
  }

  const char* read_cell(const char* first, T& element) {
    if constexpr (!Exact<T>) {
      if (*first == separator_) {
        element = std::numeric_limits<T>::quiet_NaN();
        return first;
      }
    }
    const bool is_quoted = *first == '"';
    const char* end = elements_.scan(first + (is_quoted ? 1 : 0), text_.limit(), is_quoted ? '"' : separator_, element);
    if (end != nullptr && is_quoted) end = *end == '"' ? end + 1 : nullptr;
    return end != nullptr && ends_cell(*end) ? end : read_rare_cell(first, element);
  }

  [[gnu::noinline]] const char* read_rare_cell(const char* first, T& element) {
    std::string_view cell;
    const char* end = find_cell(first, cell);
    return end != nullptr && elements_.convert(without_padding(cell), element) == CellFault::none ? end : nullptr;
  }

  const char* pass_cell(const char* first, std::size_t column, std::int64_t target) const {
    std::string_view cell;
    const char* end = find_cell(first, cell);
    return cell.empty() || (target == CsvLayout::unread && (column > 0 || !is_label_of_totals(cell))) ? end : nullptr;
  }

  /// Gives the end of a cell, or null unless it is all on this line.
  const char* find_cell(const char* first, std::string_view& cell) const {
    const char* place = first;
    if (*first != '"') {
      while (!ends_cell(*place)) ++place;
      cell = {first, place};
      return separator_ == ' ' && cell.empty() ? nullptr : place;
    }
    for (++place; *place != '"' || place[1] == '"'; place += *place == '"' ? 2 : 1) {
      if (is_line_end(*place)) return nullptr;
    }
    cell = {first + 1, place};
    return ends_cell(place[1]) ? place + 1 : nullptr;
  }

  TextReader& text_;
  CsvElements<T>& elements_;
  char separator_;
};

}  // namespace tenspan::detail
