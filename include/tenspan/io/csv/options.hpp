#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tenspan/core/error.hpp"

namespace tenspan {
namespace io {

/// A column of a CSV file: its name, or its index, which counts from 0, or from the end if it is negative.
using CsvColumn = std::variant<std::int64_t, std::string>;

/// Which part of a CSV file to read, and whatever the file leaves in doubt.
struct CsvLoadOptions {
  /// The columns to read, in the order that they are to have. Without any, all are read.
  std::vector<CsvColumn> columns{};
  /// Whether to leave out the columns that hold mostly text in the first rows. It has no effect on chosen `columns`.
  bool numbers_only = false;
  /// What stands between cells. A space means any run of spaces and tabs.
  std::optional<char> separator{};
  /// The decimal mark, '.' or ','. The other one may group thousands.
  std::optional<char> decimal{};
  /// Whether a row of names stands above the numbers.
  std::optional<bool> header{};
  /// How many lines to pass over at the top of the file, whatever they hold.
  std::int64_t skip_lines = 0;
  /// The most rows of numbers to read.
  std::optional<std::int64_t> max_rows{};
  /// More spellings of a missing value, such as "?" or "-999".
  std::vector<std::string> missing{};
  /// The most letters in a row, with its ending.
  std::int64_t longest_line = std::int64_t{64} << 20;
  /// The most that a compressed file may grow to if it is loaded whole.
  std::int64_t inflated_bytes = std::int64_t{16} << 30;
};

/// How `save_csv` writes.
struct CsvSaveOptions {
  /// One for each column. Without any, the file has no header.
  std::vector<std::string> names{};
  /// What stands between cells.
  char separator = ',';
  /// The decimal mark, '.' or ','. It must differ from the separator.
  char decimal = '.';
};

}  // namespace io

namespace detail {

inline void check_csv_marks(const char* op, char separator, char decimal) {
  constexpr std::string_view separators = ",;\t |:!$%&*/<=>?@\\^_`~\x01\x1f";
  if (separators.find(separator) == std::string_view::npos)
    fail<ValueError>("{}: the separator must be a tab, a space or a sign that no number has, such as ',' or ';'", op);
  if (decimal != '.' && decimal != ',') fail<ValueError>("{}: the decimal mark must be '.' or ','", op);
}

inline void check_csv_options(const char* op, const io::CsvLoadOptions& options) {
  check_csv_marks(op, options.separator.value_or(','), options.decimal.value_or('.'));
  if (options.skip_lines < 0) fail<ValueError>("{}: skip_lines is {}, which is negative", op, options.skip_lines);
  if (options.max_rows.value_or(0) < 0)
    fail<ValueError>("{}: max_rows is {}, which is negative", op, *options.max_rows);
  if (options.longest_line < 1) fail<ValueError>("{}: longest_line must be positive, not {}", op, options.longest_line);
}

}  // namespace detail
}  // namespace tenspan
