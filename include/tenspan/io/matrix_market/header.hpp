#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tenspan/core/shape.hpp"
#include "tenspan/io/text/read_number.hpp"

namespace tenspan {
namespace io {

/// Whether a Matrix Market file lists entries with their places, or every value, column by column.
enum class MatrixFormat : std::uint8_t { coordinate, array };

/// The kind of a Matrix Market file's values. A pattern has only places, and reads as ones.
enum class MatrixField : std::uint8_t { real, integer, complex, pattern };

/// How the rest of a matrix follows from the triangle that a Matrix Market file holds, unless it is general.
enum class MatrixSymmetry : std::uint8_t { general, symmetric, skew_symmetric, hermitian };

/// What a Matrix Market file says before its entries.
struct MatrixMarketInfo {
  /// Coordinate or array.
  MatrixFormat format = MatrixFormat::coordinate;
  /// The kind of the values.
  MatrixField field = MatrixField::real;
  /// What the file leaves out.
  MatrixSymmetry symmetry = MatrixSymmetry::general;
  /// The rows and columns.
  Shape shape;
  /// The entries that the file should list, which leaves out their mirror images.
  std::int64_t entries = 0;
  /// The comment lines before the size, without their `%`, joined by newlines.
  std::string comment;
};

}  // namespace io

namespace detail {

// In the order of the enumerators. After the four fields come other names for the first two.
inline constexpr std::array<std::string_view, 2> matrix_format_names{"coordinate", "array"};
inline constexpr std::array<std::string_view, 6> matrix_field_names{"real",    "integer", "complex",
                                                                    "pattern", "double",  "unsigned-integer"};
inline constexpr std::array<std::string_view, 4> matrix_symmetry_names{"general", "symmetric", "skew-symmetric",
                                                                       "hermitian"};

inline std::string_view spelling(io::MatrixFormat format) {
  return matrix_format_names.at(static_cast<std::size_t>(format));
}
inline std::string_view spelling(io::MatrixField field) {
  return matrix_field_names.at(static_cast<std::size_t>(field));
}
inline std::string_view spelling(io::MatrixSymmetry symmetry) {
  return matrix_symmetry_names.at(static_cast<std::size_t>(symmetry));
}

inline TextReader open_matrix_market(const TextInput& input) {
  constexpr std::size_t longest_line = std::size_t{1} << 20;
  return {input, '%', longest_line};
}

/// Reads a word, and gives its place among the names.
template <std::size_t Count>
std::size_t read_keyword(TextReader& text, const std::array<std::string_view, Count>& names, const char* expected) {
  text.skip_blanks();
  const std::string_view word = text.word();
  for (std::size_t index = 0; index < Count; ++index) {
    if (!is_spelled(word, names[index])) continue;
    text.move_to(word.data() + word.size());
    return index;
  }
  text.refuse_word(expected);
}

inline void read_banner(TextReader& text, io::MatrixMarketInfo& info) {
  if (!text.next_line()) text.refuse("the file is empty");
  // A printf that was not told to keep both signs leaves one.
  read_keyword<2>(text, {"%%matrixmarket", "%matrixmarket"}, "%%MatrixMarket");
  read_keyword<1>(text, {"matrix"}, "matrix");
  info.format = static_cast<io::MatrixFormat>(read_keyword(text, matrix_format_names, "coordinate or array"));
  const std::size_t field = read_keyword(text, matrix_field_names, "real, integer, complex or pattern");
  info.field = static_cast<io::MatrixField>(field % 4);
  info.symmetry = static_cast<io::MatrixSymmetry>(
      read_keyword(text, matrix_symmetry_names, "general, symmetric, skew-symmetric or hermitian"));
  text.end_line();
  if (info.format == io::MatrixFormat::array && info.field == io::MatrixField::pattern)
    text.refuse("an array cannot be a pattern");
}

/// Stops at the line of the size.
inline std::string read_comment_lines(TextReader& text) {
  std::string comment;
  for (const char* separator = ""; text.next_line(); separator = "\n") {
    if (*text.cursor() != '%') return comment;
    comment.append(separator).append(text.rest_of_line().substr(1));
  }
  text.refuse("the file ends before the size of the matrix");
}

inline std::int64_t read_count(TextReader& text, const char* what) {
  text.skip_blanks();
  const std::int64_t count = read_integer(text, what);
  if (count < 0) text.refuse("{} is {}, which is negative", what, count);
  return count;
}

inline std::int64_t entries_of_array(const TextReader& text, const io::MatrixMarketInfo& info) {
  std::int64_t all = 0;
  if (multiply_overflows(info.shape[0], info.shape[1], all))
    text.refuse("the size of an array of shape {} overflows", info.shape);
  if (info.symmetry == io::MatrixSymmetry::general) return all;
  const std::int64_t below_diagonal = (all - info.shape[0]) / 2;
  return info.symmetry == io::MatrixSymmetry::skew_symmetric ? below_diagonal : all - below_diagonal;
}

/// Reads everything before the entries.
inline io::MatrixMarketInfo read_matrix_market_header(TextReader& text) {
  io::MatrixMarketInfo info;
  read_banner(text, info);
  info.comment = read_comment_lines(text);
  const std::int64_t rows = read_count(text, "the number of rows");
  const std::int64_t columns = read_count(text, "the number of columns");
  info.shape = {rows, columns};
  if (info.symmetry != io::MatrixSymmetry::general && rows != columns)
    text.refuse("a {} matrix must be square, not {}", spelling(info.symmetry), info.shape);
  const bool is_array = info.format == io::MatrixFormat::array;
  info.entries = is_array ? entries_of_array(text, info) : read_count(text, "the number of entries");
  text.end_line();
  return info;
}

}  // namespace detail
}  // namespace tenspan
