#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tenspan/io/csv/plain_row.hpp"

namespace tenspan::detail {

inline CsvRecords open_csv(const TextInput& input, const io::CsvLoadOptions& options) {
  check_csv_options(input.op, options);
  return {input, options.longest_line};
}

/// Reads the rows of a CSV file, one at a time.
template <class T>
class CsvParser {
 public:
  CsvParser(const TextInput& input, const io::CsvLoadOptions& options)
      : file_(open_csv(input, options)), layout_(file_, options), elements_(options), reads_to_end_(!options.max_rows) {
    rewind();
  }

  [[nodiscard]] TextReader& text() { return file_.text(); }
  [[nodiscard]] const TextReader& text() const { return file_.text(); }
  [[nodiscard]] const CsvLayout& layout() const { return layout_; }

  void rewind() {
    file_.go_to_line(layout_.first_line());
    totals_ = 0;
  }

  /// Reads the chosen cells of the next row. False at the end of the file.
  bool read_row(T* row) {
    while (text().enter_line()) {
      if (!plain_.read(layout_.targets(), row) && !read_record(row)) continue;
      last_row_line_ = text().line();
      return true;
    }
    if (reads_to_end_ && totals_ == 1 && totals_line_ == last_row_line_)
      file_.refuse_at(totals_line_,
                      "the last row may hold the totals of the others; set max_rows to say how many rows to read");
    return false;
  }

 private:
  [[gnu::noinline]] bool read_record(T* row) {
    const std::size_t width = layout_.targets().size();
    if (!file_.read() || (file_.filled() == 0 && width > 1)) return false;
    if (file_.size() < width || file_.filled() > layout_.most_cells()) refuse_width();
    for (std::size_t column = 0; column < width; ++column) {
      const std::int64_t target = layout_.targets()[column];
      if (target >= 0) read_cell(column, row[target]);
      if (target == CsvLayout::unread && column == 0 && is_label_of_totals(file_.cell(column))) {
        ++totals_;
        totals_line_ = text().line();
      }
      if (target == CsvLayout::margin && !file_.cell(column).empty())
        refuse_cell(column,
                    "{} is in a column with no name, which was empty until here; choose what to read with columns");
    }
    return true;
  }

  void read_cell(std::size_t column, T& element) {
    CellFault fault = elements_.convert(file_.cell(column), element);
    if (fault == CellFault::unknown_mark) {
      if (const std::optional<char> mark = search_decimal_mark(file_, layout_.targets())) elements_.set_decimal(*mark);
      fault = elements_.convert(file_.cell(column), element);
    }
    if (fault != CellFault::none) refuse_fault(column, fault);
  }

  [[noreturn, gnu::cold]] void refuse_fault(std::size_t column, CellFault fault) const {
    if (fault == CellFault::missing)
      refuse_cell<TypeError>(column, "{} is a missing value, which {} cannot hold; ask for double", dtype_of<T>);
    if (fault == CellFault::too_large)
      refuse_cell<TypeError>(column, "{} is a number that {} cannot hold{}", dtype_of<T>, elements_.wider_type());
    if (fault == CellFault::wrong_mark)
      refuse_cell(column, "{} is no number where decimal is {}, as it was given or found before", elements_.decimal());
    if (fault == CellFault::unknown_mark)
      refuse_cell(column, "{} may have a decimal mark or a group of thousands; set decimal to '.' or ','");
    refuse_cell(column,
                "{} is not a number; leave out a column of text with columns or numbers_only, a line with "
                "skip_lines or max_rows, or add the word to missing");
  }

  /// The first gap of the pattern is for the cell.
  template <class Kind = FileError, class... Values>
  [[noreturn, gnu::cold]] void refuse_cell(std::size_t column, const char* pattern, const Values&... values) const {
    fail<Kind>("{}, line {}, {}: {}", text().context(), file_.line(), layout_.label(column),
               fill_in(pattern, quoted_name(file_.cell(column)), values...));
  }

  [[noreturn, gnu::cold]] void refuse_width() const {
    const std::size_t width = layout_.targets().size();
    const bool is_short = file_.size() < width;
    file_.refuse_at(file_.line(),
                    "the row ends at column {}, but the table at column {}; check separator{}, or leave "
                    "out the line with skip_lines or max_rows",
                    is_short ? file_.size() : file_.filled(), width, is_short ? "" : ", decimal and columns");
  }

  CsvRecords file_;
  CsvLayout layout_;
  CsvElements<T> elements_;
  PlainCsvRow<T> plain_{file_.text(), file_.separator(), elements_};
  bool reads_to_end_;
  /// How many rows were labelled as totals, and where the last of them ends.
  std::int64_t totals_ = 0;
  std::int64_t totals_line_ = 0;
  std::int64_t last_row_line_ = 0;
};

}  // namespace tenspan::detail
