#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tenspan/core/scan_number.hpp"
#include "tenspan/io/csv/names.hpp"
#include "tenspan/io/csv/sample.hpp"

namespace tenspan::detail {

/// Where a table starts.
struct CsvTop {
  /// Empty if there is no header.
  std::vector<std::string> names;
  /// The first line that may hold a row.
  std::int64_t first_line = 1;
};

/// For each column, by how many its values outnumber its texts, in those records that have a value.
inline std::vector<std::int64_t> surplus_of_values(std::span<const SampledRecord> records, std::size_t width) {
  std::vector<std::int64_t> surplus(width);
  for (const SampledRecord& record : records) {
    for (std::size_t column = 0; column < std::min(width, record.filled) && record.values > 0; ++column)
      surplus[column] += (record.kinds[column] == CsvKind::value) - (record.kinds[column] == CsvKind::text);
  }
  return surplus;
}

/// Tells titles, the header and the first row apart. It throws rather than drop what may be a row.
class CsvHeaderSearch {
  using Record = SampledRecord;

 public:
  CsvHeaderSearch(CsvRecords& file, const CsvSample& sample, const io::CsvLoadOptions& options)
      : file_(file), sample_(sample), options_(options), surplus_(surplus_of_values(sample.records, sample.width)) {
    for (const Record& record : sample.records) {
      if (record.kinds.size() == sample.width && (record.values > 0 || !sample.has_values))
        filled_ = std::max(filled_, record.filled);
    }
  }

  CsvTop run() {
    const auto is_row = [&](const Record& record) { return record.values > 0 && may_be_row(record); };
    const Record* row = std::find_if(after_details(), end_, is_row);
    const Record* header = options_.header.value_or(true) ? header_for(row) : nullptr;
    if (header != nullptr) {
      for (const Record* title = begin_; title != header; ++title) check_title_above_header(*title);
      read(*header);
      return {names(), header->last_line + 1};
    }
    row = std::find_if(begin_, end_, [&](const Record& record) { return !is_title(record); });
    if (row == end_) row = begin_;
    if (!fits(*row) && row->values == 0) refuse_width(*row);
    if (options_.header == false) return {{}, row->line};
    if (row != begin_) check_is_no_single_column(row[-1], *row);
    return {names_in_comment(*row), row->line};
  }

 private:
  [[nodiscard]] bool fits(const Record& record) const {
    return record.kinds.size() >= filled_ && record.filled <= sample_.width;
  }

  /// Whether a record has text in a column of numbers.
  [[nodiscard]] bool is_misplaced(const Record& record, std::size_t column) const {
    return record.kind(column) == CsvKind::text && surplus_[column] >= 0;
  }

  [[nodiscard]] std::size_t misplaced_texts(const Record& record) const {
    std::size_t count = 0;
    for (std::size_t column = 0; column < std::min(record.filled, sample_.width); ++column)
      count += is_misplaced(record, column);
    return count;
  }

  [[nodiscard]] bool may_be_row(const Record& record) const { return fits(record) && misplaced_texts(record) == 0; }

  /// One text, which cannot name the last column.
  [[nodiscard]] bool is_title(const Record& record) const {
    return record.texts == 1 && record.values == 0 && record.filled < filled_ && !may_be_row(record);
  }

  /// Details such as "Station,7,," may pass for rows, but not if a blank line and a full row of names follow them.
  [[nodiscard]] const Record* after_details() const {
    const Record* full = std::find_if(begin_, end_, [&](const Record& record) { return record.filled >= filled_; });
    if (full == begin_ || full == end_) return begin_;
    return full->texts == filled_ && full[-1].last_line + 1 < full->line ? full : begin_;
  }

  /// The header that goes with the first row of numbers, if there is one.
  const Record* header_for(const Record* row) {
    if (const Record* named = record_with_chosen_names(row)) return named;
    if (const Record* fullest = fullest_above(row)) return fullest;
    const auto is_ragged = [&](const Record& record) { return !fits(record) && !is_title(record); };
    return row == end_ || std::any_of(begin_, row, is_ragged) ? nullptr : header_among_rows(row);
  }

  /// The header where no line has text above numbers, so that each may be a row.
  const Record* header_among_rows(const Record* row) {
    const bool has_second = row + 1 != end_;
    if (has_second && is_quoted_unlike(*row, row[1])) return row;
    const bool is_doubtful = has_second && numbers_may_be_names(*row, row[1]);
    if (is_doubtful && !options_.header)
      file_.refuse_at(row->line, "these numbers may be the header or a row; set header to true or false");
    if (!options_.header || !names_in_comment(*row).empty()) return nullptr;
    return !is_doubtful && row != begin_ && may_be_row(row[-1]) ? row - 1 : row;
  }

  const Record* record_with_chosen_names(const Record* row) {
    const auto is_name = [](const io::CsvColumn& column) { return column.index() == 1; };
    const auto chosen = std::ranges::find_if(options_.columns, is_name);
    if (chosen == options_.columns.end()) return nullptr;
    for (const Record* record = begin_; record != end_; ++record) {
      if (!fits(*record) || is_title(*record) || (record > row && record->values > 0)) continue;
      read(*record);
      const std::vector<std::string> found = names();
      const auto is_chosen = [&](const std::string& name) {
        return without_padding(name) == without_padding(std::get<std::string>(*chosen));
      };
      if (std::ranges::any_of(found, is_chosen)) return record;
    }
    return nullptr;
  }

  const Record* fullest_above(const Record* row) {
    const auto fullness = [](const Record& record) { return std::pair(record.texts + record.values, record.texts); };
    const Record* best = nullptr;
    const Record* rival = nullptr;
    for (const Record* record = begin_; record != row; ++record) {
      if (!fits(*record) || may_be_row(*record) || is_title(*record)) continue;
      const bool is_tied = best != nullptr && fullness(*record) == fullness(*best);
      if (best != nullptr && (fullness(*record) < fullness(*best) || (is_tied && !sample_.has_values))) continue;
      rival = is_tied && best->last_line + 1 == record->line ? best : nullptr;
      best = record;
    }
    if (best != nullptr && best != begin_ && names_numbers_above(best[-1], *best)) rival = best - 1;
    if (rival != nullptr && options_.header == true) return rival;
    if (rival != nullptr) refuse_two_headers(*rival, *best);
    if (best != nullptr && !options_.header && best->values >= misplaced_texts(*best)) refuse_as_unclear(*best);
    return best;
  }

  /// A header with an empty corner is less full than a first row whose values are texts, such as "Ann,?,?".
  [[nodiscard]] bool names_numbers_above(const Record& record, const Record& below) const {
    for (std::size_t column = 0; column < sample_.width; ++column) {
      if (surplus_[column] > 0 && record.kind(column) != CsvKind::text) return false;
    }
    return sample_.has_values && fits(record) && !is_title(record) && record.last_line + 1 == below.line;
  }

  /// R and Python put quotes round names that are numbers, and none round the numbers below them.
  bool is_quoted_unlike(const Record& first, const Record& second) {
    if (first.quoted < first.kinds.size() || second.values == 0 || second.quoted > second.texts) return false;
    read(first);
    for (std::size_t column = 0; column < file_.size(); ++column) {
      if (first.kinds[column] == CsvKind::value && !is_digits(file_.cell(column))) return false;
    }
    return true;
  }

  bool numbers_may_be_names(const Record& first, const Record& second) {
    read(first);
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < first.filled; ++column) {
      if (first.kinds[column] != CsvKind::value) continue;
      if (!is_digits(file_.cell(column)) || column >= second.kinds.size()) return false;
      columns.push_back(column);
    }
    const std::vector<double> names = numbers_in(columns);
    read(second);
    const std::vector<double> below = numbers_in(columns);
    const auto has_fraction = [&](std::size_t column) {
      const std::string_view cell = file_.cell(column);
      return cell.find_first_of(".,") != std::string_view::npos && cell.find('+') == std::string_view::npos;
    };
    const bool is_above_fractions = std::ranges::all_of(columns, has_fraction);
    if (first.texts > 0) return (is_above_fractions && names.size() > 1) || are_years_above_others(names, below);
    return may_be_names(names, below) ||
           (are_indices(names) && (first.indent() > 0 || (is_above_fractions && names.size() > 1)));
  }

  static bool is_digits(std::string_view cell) { return std::ranges::all_of(cell, is_decimal_digit); }

  [[nodiscard]] std::vector<double> numbers_in(std::span<const std::size_t> columns) const {
    std::vector<double> numbers;
    std::string plain;
    for (const std::size_t column : columns) {
      const std::string_view cell = file_.cell(column);
      respell_number(cell, options_.decimal.value_or(is_number(cell, '.') ? '.' : ','), plain);
      scan_number(plain.data(), plain.data() + plain.size(),
                  numbers.emplace_back(std::numeric_limits<double>::quiet_NaN()));
    }
    return numbers;
  }

  /// NumPy writes a header as a comment, just above the first row.
  std::vector<std::string> names_in_comment(const Record& row) {
    const bool is_expected = filled_ > 1 || options_.header == true;
    if (!is_expected || row.comment_line == 0 || row.comment_line + 1 != row.line) return {};
    file_.read_comment(row.comment_line);
    const Record comment(file_, options_);
    return fits(comment) && comment.texts >= filled_ ? names() : std::vector<std::string>();
  }

  void read(const Record& record) {
    if (file_.text().line() >= record.line) file_.go_to_line(record.line);
    while (file_.next() && file_.line() < record.line) continue;
  }

  /// The current record as names, up to the last that is not left out.
  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> found(file_.filled());
    for (std::size_t column = 0; column < found.size(); ++column)
      found[column] = without_apostrophe(file_.verbatim(column));
    return found;
  }

  void check_title_above_header(const Record& title) const {
    if (title.kind(title.indent()) != CsvKind::value || (title.values + title.texts == 1 && filled_ > 1)) return;
    file_.refuse_at(title.line,
                    "it starts as a row does, but the header seems to follow; if it is no row, set "
                    "skip_lines to {}",
                    title.last_line);
  }

  /// "x" above "1,5" is a title above two columns, or the name of one.
  void check_is_no_single_column(const Record& title, const Record& row) {
    if (title.kinds.size() > 1 || title.last_line + 1 != row.line || options_.separator) return;
    file_.go_to_line(row.line);
    file_.text().enter_line();
    const std::string_view line = without_padding(file_.text().rest_of_line());
    if (!is_number(line, ',') && !is_number(line, '.')) return;
    file_.refuse_at(row.line, "'{}' may be one number or several; set separator to ';' for one, or to {} for several",
                    excerpt(line), sample_.separator);
  }

  [[noreturn]] void refuse_width(const Record& record) const {
    file_.refuse_at(record.line,
                    "it has {} cells, but the rows below have {}; if it is no header, set skip_lines to "
                    "{}, or else check separator and decimal",
                    record.filled, filled_, record.last_line);
  }

  [[noreturn]] void refuse_two_headers(const Record& first, const Record& second) {
    refuse_text(
        second,
        fill_in("so this line or line {} may be the header; if it marks a missing value, list it in missing, or "
                "else set skip_lines to {} for this line, or to {} for neither",
                first.line, first.last_line, second.last_line));
  }

  [[noreturn]] void refuse_as_unclear(const Record& record) {
    refuse_text(record, "but other cells are, so this may be the header or a row; set header to true or false");
  }

  [[noreturn]] void refuse_text(const Record& record, const std::string& ending) {
    std::size_t column = 0;
    while (!is_misplaced(record, column)) ++column;
    read(record);
    fail<FileError>("{}, line {}, column {}: {} is not a number, {}", file_.text().context(), record.line, column + 1,
                    quoted_name(file_.cell(column)), ending);
  }

  CsvRecords& file_;
  const CsvSample& sample_;
  const io::CsvLoadOptions& options_;
  const Record* begin_ = sample_.records.data();
  const Record* end_ = begin_ + sample_.records.size();
  std::vector<std::int64_t> surplus_;
  /// The number of cells up to the last one that some row fills.
  std::size_t filled_ = 0;
};

}  // namespace tenspan::detail
