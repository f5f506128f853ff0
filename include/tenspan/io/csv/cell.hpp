#pragma once

// What the text of one cell spells.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "tenspan/io/arrays/names.hpp"

namespace tenspan::detail {

inline constexpr std::string_view typographic_minus = "\xe2\x88\x92";
inline constexpr std::string_view no_break_space = "\xc2\xa0";

constexpr bool is_decimal_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

/// Removes the first of the prefixes that the text has, and gives it.
inline std::string_view take_prefix(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return prefix;
  }
  return {};
}

/// Removes the digits at the start, and gives their count.
inline std::size_t take_digits(std::string_view& text) {
  const auto count =
      static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), is_decimal_digit) - text.begin());
  text.remove_prefix(count);
  return count;
}

inline std::string_view without_padding(std::string_view text) {
  while (!take_prefix(text, {" ", "\t", no_break_space}).empty()) continue;
  while (text.ends_with(' ') || text.ends_with('\t') || text.ends_with(no_break_space))
    text.remove_suffix(text.ends_with(no_break_space) ? no_break_space.size() : 1);
  return text;
}

/// Removes groups of three digits, which all follow the same sign. False if one has another length.
inline bool take_thousands(std::string_view& text, char decimal) {
  constexpr std::string_view narrow_space = "\xe2\x80\xaf";
  constexpr std::string_view curly_apostrophe = "\xe2\x80\x99";
  const std::string_view sign =
      take_prefix(text, {decimal == '.' ? "," : ".", " ", no_break_space, narrow_space, "'", curly_apostrophe});
  for (bool has_group = !sign.empty(); has_group; has_group = !take_prefix(text, {sign}).empty()) {
    if (take_digits(text) != 3) return false;
  }
  return true;
}

inline bool is_infinity(std::string_view word) { return is_spelled(word, "inf") || is_spelled(word, "infinity"); }

/// Whether a cell is a number, given the decimal mark.
inline bool is_number(std::string_view cell, char decimal) {
  take_prefix(cell, {"-", "+", typographic_minus});
  if (is_infinity(cell)) return true;
  const bool starts_with_zero = cell.starts_with('0');
  const std::size_t leading = take_digits(cell);
  const std::size_t after_leading = cell.size();
  if (leading >= 1 && leading <= 3 && !starts_with_zero && !take_thousands(cell, decimal)) return false;
  const bool is_grouped = cell.size() < after_leading;
  const bool has_mark = !take_prefix(cell, {{&decimal, 1}}).empty();
  if (take_digits(cell) == 0 && (leading == 0 || (has_mark && decimal == ','))) return false;
  if (is_grouped || take_prefix(cell, {"e", "E"}).empty()) return cell.empty();
  take_prefix(cell, {"-", "+"});
  return take_digits(cell) > 0 && cell.empty();
}

/// Whether a cell is one number with a decimal point and another with a decimal comma, as "1.234" is.
inline bool has_two_readings(std::string_view cell) {
  return cell.find_first_of(".,") != std::string_view::npos && is_number(cell, '.') && is_number(cell, ',');
}

/// Sets `plain` to a cell that `is_number`, as `std::from_chars` takes it.
inline void respell_number(std::string_view cell, char decimal, std::string& plain) {
  plain.clear();
  if (cell.starts_with(typographic_minus)) plain += '-';
  take_prefix(cell, {"+", typographic_minus});
  for (const char letter : cell) {
    if (letter == decimal) {
      plain += '.';
    } else if (letter == '-' || (letter >= '0' && letter <= 'z')) {
      plain += letter;
    }
  }
}

/// Whether a cell is a usual word for a missing value, or one of `more`.
inline bool is_missing_word(std::string_view cell, std::span<const std::string> more = {}) {
  for (const std::string_view word : {"na", "nan", "n/a", "null", "none", "#n/a", "#na", "<na>", "-nan", "+nan"}) {
    if (is_spelled(cell, word)) return true;
  }
  return std::find(more.begin(), more.end(), cell) != more.end();
}

inline bool is_truth_value(std::string_view cell) { return is_spelled(cell, "true") || is_spelled(cell, "false"); }

inline bool is_label_of_totals(std::string_view cell) {
  return is_spelled(cell, "total") || is_spelled(cell, "totals") || is_spelled(cell, "grand total");
}

/// A value is a number with either decimal mark, a truth value, or a word for a missing one.
enum class CsvKind : std::uint8_t { empty, value, text };

inline CsvKind kind_of_cell(std::string_view cell, std::span<const std::string> missing = {}) {
  if (cell.empty()) return CsvKind::empty;
  const bool is_value =
      is_number(cell, '.') || is_number(cell, ',') || is_truth_value(cell) || is_missing_word(cell, missing);
  return is_value ? CsvKind::value : CsvKind::text;
}

}  // namespace tenspan::detail
