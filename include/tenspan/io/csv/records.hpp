#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tenspan/io/csv/cell.hpp"
#include "tenspan/io/text/reader.hpp"

namespace tenspan::detail {

/// The error for a quote that is not closed, which may only show that a separator was guessed wrongly.
class UnclosedQuote : public FileError {
 public:
  using FileError::FileError;
};

/// Whether a letter ends a cell. The separator ' ' stands for any blank.
constexpr bool is_separator(char letter, char separator) {
  return letter == separator || (separator == ' ' && letter == '\t');
}

/// Cuts a CSV file into records, and those into cells. A record is a line, or several if a quoted cell has line breaks.
class CsvRecords {
 public:
  CsvRecords(const TextInput& input, std::int64_t longest_line)
      : text_(input, '#', static_cast<std::size_t>(longest_line)), longest_(static_cast<std::size_t>(longest_line)) {}

  [[nodiscard]] TextReader& text() { return text_; }
  [[nodiscard]] const TextReader& text() const { return text_; }
  [[nodiscard]] char separator() const { return separator_; }
  void set_separator(char separator) { separator_ = separator; }

  /// Goes to the start of a line, counted from 1, or to the end of the file.
  void go_to_line(std::int64_t line) {
    text_.rewind();
    while (text_.line() + 1 < line && text_.enter_line()) text_.rest_of_line();
  }

  /// Reads the next record that is neither blank nor a comment. False at the end of the file.
  bool next() {
    while (text_.enter_line()) {
      if (read()) return true;
    }
    return false;
  }

  /// Reads the record whose line the text has just entered. False if it is blank or a comment.
  bool read() {
    line_ = text_.line();
    const std::string_view line = text_.rest_of_line();
    if (is_comment(line)) return false;
    split(line, true);
    // Python writes a missing value as "" where it would otherwise leave an empty line.
    return filled() > 0 || (size() == 1 && is_quoted(0));
  }

  /// Takes the words of a comment for the cells.
  void read_comment(std::int64_t line) {
    go_to_line(line_ = line);
    std::string_view words = text_.enter_line() ? text_.rest_of_line() : "";
    words.remove_prefix(std::min(words.find_first_not_of("# "), words.size()));
    split(words, false);
  }

  /// The line on which the record starts.
  [[nodiscard]] std::int64_t line() const { return line_; }
  /// The line of the last comment that was passed, or 0.
  [[nodiscard]] std::int64_t comment_line() const { return comment_line_; }
  [[nodiscard]] std::size_t size() const { return cells_.size(); }
  /// About the length of the record.
  [[nodiscard]] std::size_t bytes() const { return letters_.size() + size(); }
  [[nodiscard]] bool is_quoted(std::size_t column) const { return cells_[column].is_quoted; }
  /// Whether a cell goes on after its closing quote.
  [[nodiscard]] bool has_stray_quote() const { return has_stray_quote_; }

  /// A cell's text, with any blanks inside its quotes.
  [[nodiscard]] std::string_view verbatim(std::size_t column) const {
    const std::size_t start = column == 0 ? 0 : cells_[column - 1].end;
    return std::string_view(letters_).substr(start, cells_[column].end - start);
  }

  [[nodiscard]] std::string_view cell(std::size_t column) const { return without_padding(verbatim(column)); }

  /// The number of cells up to the last one that is not empty.
  [[nodiscard]] std::size_t filled() const {
    std::size_t count = size();
    while (count > 0 && cell(count - 1).empty()) --count;
    return count;
  }

  /// Throws an error that names the file and a line.
  template <class Kind = FileError, class... Values>
  [[noreturn, gnu::cold]] void refuse_at(std::int64_t line, const char* pattern, const Values&... values) const {
    fail<Kind>("{}, line {}: {}", text_.context(), line, fill_in(pattern, values...));
  }

 private:
  struct Cell {
    std::size_t end;
    bool is_quoted;
  };

  /// A row may start with '#' too, as in "#N/A,5", "#12,5" or "#ff0000,".
  bool is_comment(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    if (!line.starts_with('#')) return false;
    if (!line.starts_with("# ") && starts_row(line)) return false;
    comment_line_ = line_;
    return true;
  }

  bool starts_row(std::string_view line) {
    split(line, false);
    const std::string_view first = cell(0);
    const bool is_spreadsheet_error =
        first.find(' ') == std::string_view::npos && first.size() > 4 && (first.ends_with('!') || first.ends_with('?'));
    if (is_spreadsheet_error || is_missing_word(first) || (first == "#" && filled() > 1)) return true;
    if (separator_ == ' ' || size() == 1) return false;
    bool has_text = false;
    for (std::size_t column = 1; column < size(); ++column) {
      if (kind_of_cell(cell(column)) == CsvKind::value) return true;
      has_text = has_text || kind_of_cell(cell(column)) == CsvKind::text;
    }
    const bool is_one_word = first.size() > 1 && first.find(' ') == std::string_view::npos;
    return is_one_word && (!has_text || is_decimal_digit(first[1]));
  }

  void split(std::string_view rest, bool may_go_on) {
    letters_.clear();
    cells_.clear();
    has_stray_quote_ = false;
    skip_padding(rest);
    while (true) {
      const bool is_quoted = rest.starts_with('"');
      const bool has_breaks = is_quoted && take_quoted(rest, may_go_on);
      const std::size_t length = separator_ == ' ' ? rest.find_first_of(" \t") : rest.find(separator_);
      const std::string_view tail = without_padding(rest.substr(0, length));
      if (has_breaks && !tail.empty()) refuse_quote();
      // The quote stays, so that "1"2 is no number.
      if (is_quoted && !tail.empty()) {
        letters_ += '"';
        has_stray_quote_ = true;
      }
      letters_ += tail;
      cells_.push_back({letters_.size(), is_quoted && tail.empty()});
      if (length == std::string_view::npos) return;
      rest.remove_prefix(length + 1);
      skip_padding(rest);
      if (separator_ == ' ' && rest.empty()) return;
    }
  }

  void skip_padding(std::string_view& rest) const {
    while (rest.starts_with(' ') || (rest.starts_with('\t') && separator_ != '\t')) rest.remove_prefix(1);
  }

  /// Takes a cell up to its closing quote, and says whether that was on a later line.
  bool take_quoted(std::string_view& rest, bool may_go_on) {
    const std::int64_t opening_line = text_.line();
    rest.remove_prefix(1);
    while (true) {
      const std::size_t quote = rest.find('"');
      letters_ += rest.substr(0, quote);
      rest.remove_prefix(quote == std::string_view::npos ? rest.size() : quote + 1);
      if (quote == std::string_view::npos && may_go_on) {
        const char* line_ending = rest.data();
        letters_.append(line_ending, text_.cursor());
        if (bytes() > longest_ || !text_.enter_line()) refuse_quote();
        rest = text_.rest_of_line();
      } else if (take_prefix(rest, {"\""}).empty()) {
        return text_.line() > opening_line;
      } else {
        letters_ += '"';
      }
    }
  }

  [[noreturn]] void refuse_quote() const {
    fail<UnclosedQuote>("{}, line {}, column {}: the quote that opens this cell is not closed{}", text_.context(),
                        line_, size() + 1, bytes() > longest_ ? " within longest_line letters" : "");
  }

  TextReader text_;
  std::size_t longest_;
  char separator_ = ',';
  /// The cells, one after the other.
  std::string letters_;
  std::vector<Cell> cells_;
  bool has_stray_quote_ = false;
  std::int64_t line_ = 0;
  std::int64_t comment_line_ = 0;
};

}  // namespace tenspan::detail
