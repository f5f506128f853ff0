#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tenspan/io/arrays/write_elements.hpp"
#include "tenspan/io/compression/linked_codecs.hpp"
#include "tenspan/io/csv/names.hpp"
#include "tenspan/io/csv/options.hpp"
#include "tenspan/io/text/writer.hpp"

namespace tenspan {
namespace detail {

inline bool needs_quotes(std::string_view name, char separator) {
  const auto is_plain = [&](char letter) {
    return letter != separator && (is_decimal_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
                                   (letter >= 'A' && letter <= 'Z'));
  };
  const auto starts_so = [&](const Packing& packing) { return name.starts_with(packing.magic); };
  return name.empty() || !std::ranges::all_of(name, is_plain) || std::ranges::any_of(packings, starts_so);
}

inline void write_csv_header(TextWriter& file, std::span<const std::string> names, char separator) {
  for (const std::string& name : names) {
    const char* quote = needs_quotes(name, separator) ? "\"" : "";
    // A header that ends in an empty cell may pass for a title.
    const bool is_last = &name == &names.back();
    file.write(quote, needs_apostrophe(name) || (is_last && without_padding(name).empty()) ? "'" : "");
    for (const char letter : name) letter == '"' ? file.write("\"\"") : file.write(letter);
    file.write(quote, is_last ? '\n' : separator);
  }
}

/// Writes elements in row-major order, spelled so that the reader cannot mistake the decimal mark.
class CsvCellWriter {
 public:
  /// If `marks_first`, the first cell gets a decimal mark though it is whole.
  CsvCellWriter(TextWriter& file, const io::CsvSaveOptions& options, std::int64_t width, bool marks_first)
      : file_(file),
        width_(width),
        separator_(options.separator),
        decimal_(options.decimal),
        marks_next_(marks_first) {}

  template <class T>
  void write(T element) {
    if constexpr (Exact<T>) {
      file_.write(element);
    } else {
      write_real(static_cast<compute_t<T>>(element));
    }
    if (std::exchange(marks_next_, false)) file_.write(decimal_, '0');
    if (++column_ == width_) column_ = 0;
    file_.write(column_ == 0 ? '\n' : separator_);
  }

 private:
  template <class Real>
  void write_real(Real value) {
    // An empty cell would not do, since a row of them is a blank row.
    if (std::isnan(value)) return file_.write("NaN");
    if (decimal_ == '.' && separator_ != ';') return file_.write(value);
    char letters[32];
    char* end = std::to_chars(letters, letters + sizeof(letters), value).ptr;
    std::replace(letters, end, '.', decimal_);
    const std::string_view number(letters, end);
    const bool is_usual = decimal_ == ',' && separator_ == ';' && width_ > 1;
    const char* quote = decimal_ == ',' && width_ == 1 ? "\"" : "";
    file_.write(quote, number, !is_usual && has_two_readings(number) ? "0" : "", quote);
  }

  TextWriter& file_;
  std::int64_t width_;
  std::int64_t column_ = 0;
  char separator_;
  char decimal_;
  bool marks_next_;
};

/// The number of columns that a table of this shape has. Throws if a file could not give it back.
inline std::int64_t checked_csv_width(const std::string& context, const Shape& shape,
                                      const io::CsvSaveOptions& options) {
  check_csv_marks("save_csv", options.separator, options.decimal);
  if (options.separator == options.decimal)
    fail<ValueError>("save_csv: the decimal mark ',' needs another separator, such as ';'");
  if (shape.size() != 1 && shape.size() != 2)
    fail<ShapeError>("{}: shape {} is not that of a matrix or a vector", context, shape);
  const std::int64_t width = shape.size() == 2 ? shape[1] : 1;
  if (!options.names.empty() && std::ssize(options.names) != width)
    fail<ShapeError>("{}: {} columns cannot have {} names", context, width, options.names.size());
  if (width == 0 || (shape[0] == 0 && options.names.empty()))
    fail<ShapeError>("{}: shape {} with no names would leave the file empty", context, shape);

  return width;
}

inline namespace TENSPAN_BUILD {

/// Calls `visit` with each element of a view in any space, in row-major order.
template <class T, class S, class Visit>
void for_each_on_host(const TensorSpan<const T, S>& span, Visit visit) {
  const auto take = [&](const void* elements, std::size_t bytes) {
    std::for_each_n(static_cast<const T*>(elements), bytes / sizeof(T), visit);
  };
  if (!span.empty()) write_elements(take, span);
}

/// Whether the reader could not tell the first row from a header.
template <class T, class S>
bool starts_like_names(const TensorSpan<const T, S>& span) {
  if (span.rank() < 2 || span.extent(0) < 2) return false;
  std::vector<double> top;
  for_each_on_host(span.slice(range(0, 2)), [&](T element) { top.push_back(static_cast<double>(element)); });
  return may_be_names(std::span(top).first(top.size() / 2), std::span(top).last(top.size() / 2));
}

}  // namespace TENSPAN_BUILD
}  // namespace detail

namespace io::inline TENSPAN_BUILD::inline TENSPAN_CODECS {

/// Writes a matrix, or a vector as one column. Numbers read back exactly, and a name that a spreadsheet would take for
/// a formula gets an apostrophe, which `load_csv` removes. The file replaces `path` only once it is complete, and is
/// compressed if that ends in .gz, .bz2 or .xz. Throws ShapeError if the names do not fit, and FileError if writing
/// fails.
template <DenseOperand Values>
void save_csv(const std::filesystem::path& path, const Values& values, const CsvSaveOptions& options = {}) {
  using T = element_t<Values>;
  static_assert(!detail::Complex<T>, "a CSV file holds real numbers");
  const auto span = detail::const_span(values);
  const std::int64_t width = detail::checked_csv_width(detail::file_context("save_csv", path), span.shape(), options);
  detail::TextWriter file("save_csv", path, detail::linked_codecs);
  detail::write_csv_header(file, options.names, options.separator);
  detail::CsvCellWriter cells(file, options, width, options.names.empty() && detail::starts_like_names(span));
  detail::for_each_on_host(span, [&](T element) { cells.write(element); });
  file.commit();
}

}  // namespace io::inline TENSPAN_BUILD::inline TENSPAN_CODECS
}  // namespace tenspan
