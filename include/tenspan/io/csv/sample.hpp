#pragma once

// The top of a CSV file, and the separator that makes the best table of it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "tenspan/io/csv/options.hpp"
#include "tenspan/io/csv/records.hpp"

namespace tenspan::detail {

/// What kinds of cells a record has.
struct SampledRecord {
  SampledRecord(const CsvRecords& records, const io::CsvLoadOptions& options)
      : line(records.line()),
        last_line(records.text().line()),
        comment_line(records.comment_line()),
        filled(records.filled()),
        has_stray_quote(records.has_stray_quote()) {
    for (std::size_t column = 0; column < records.size(); ++column) {
      const CsvKind kind = kinds.emplace_back(kind_of_cell(records.cell(column), options.missing));
      values += kind == CsvKind::value;
      texts += kind == CsvKind::text;
      quoted += records.is_quoted(column);
    }
  }

  [[nodiscard]] CsvKind kind(std::size_t column) const {
    return column < kinds.size() ? kinds[column] : CsvKind::empty;
  }

  /// The number of empty cells at the start.
  [[nodiscard]] std::size_t indent() const {
    std::size_t count = 0;
    while (count < filled && kinds[count] == CsvKind::empty) ++count;
    return count;
  }

  std::int64_t line;
  std::int64_t last_line;
  /// That of the last comment above it.
  std::int64_t comment_line;
  /// The number of cells up to the last one that is not empty.
  std::size_t filled;
  bool has_stray_quote;
  std::vector<CsvKind> kinds;
  std::size_t values = 0;
  std::size_t texts = 0;
  std::size_t quoted = 0;
};

/// The first records of a file, as one separator cuts them.
struct CsvSample {
  CsvSample(CsvRecords& file, char cut_at, std::int64_t first_line, const io::CsvLoadOptions& options)
      : separator(cut_at) {
    constexpr std::size_t enough_bytes = 16 << 10;
    constexpr std::size_t enough_records = 16;
    file.set_separator(separator);
    file.go_to_line(first_line);
    try {
      for (std::size_t bytes = 0; (bytes < enough_bytes || records.size() < enough_records) && file.next();) {
        records.emplace_back(file, options);
        bytes += file.bytes();
      }
    } catch (const UnclosedQuote&) {
      is_cut_short = true;
    }
    find_width();
    if (width > 1) std::erase_if(records, [](const SampledRecord& record) { return record.filled == 0; });
  }

  /// How well the records make a table: the rows of the usual width with a header above them, and then their values.
  [[nodiscard]] std::pair<std::size_t, std::size_t> score() const {
    if (width < 2) return {};
    std::size_t rows = 0;
    std::size_t values = 0;
    const SampledRecord* above = nullptr;
    for (const SampledRecord& record : records) {
      if (record.kinds.size() == width && record.values > 0) {
        rows += rows == 0 && above != nullptr && above->kinds.size() == width ? 2 : 1;
        values += record.values;
      }
      above = &record;
    }
    return {rows, values};
  }

  /// The quoted cells of the first record, which a wrong separator cuts up or runs together. Where it has
  /// done that to one, the others may be pieces of a text.
  [[nodiscard]] std::size_t quotes_at_top() const {
    return records.empty() || records[0].filled == 0 || records[0].has_stray_quote ? 0 : records[0].quoted;
  }

  char separator;
  std::vector<SampledRecord> records;
  /// The number of cells in the records that hold most of the values, or else in the last record.
  std::size_t width = 0;
  bool has_values = false;
  /// Whether a quote was left open.
  bool is_cut_short = false;

 private:
  void find_width() {
    std::map<std::size_t, std::size_t> values_at_width;
    std::size_t most = 1;
    for (const SampledRecord& record : records) {
      const std::size_t values = values_at_width[record.kinds.size()] += record.values;
      if (values >= most || !has_values) width = record.kinds.size();
      has_values = has_values || values > 0;
      most = std::max(most, values);
    }
  }
};

/// The separator that Excel's line "sep=;" states, if the line is such a one.
inline std::optional<char> stated_separator(CsvRecords& file, std::int64_t line) {
  file.go_to_line(line);
  std::string_view words = file.text().enter_line() ? file.text().rest_of_line() : "";
  if (take_prefix(words, {"sep=", "\"sep="}).empty() || words.empty()) return {};
  if (std::string_view(",;\t| :").find(words[0]) == std::string_view::npos) return {};
  return words[0];
}

/// Blanks are also found in titles, in texts and after other separators, so they must do much better. But "1,5 2,5" has
/// two numbers.
inline bool are_blanks_better(const CsvSample& blanks, const CsvSample& earlier) {
  const auto is_mixed = [](const SampledRecord& record) { return record.values > 0 && record.texts > 0; };
  const std::size_t rows = blanks.score().first;
  const std::size_t earlier_rows = earlier.score().first;
  if (rows > 2 * earlier_rows) return true;
  return earlier.separator == ',' && rows > 0 && rows >= earlier_rows && std::ranges::none_of(blanks.records, is_mixed);
}

/// Whether a separator makes a better table than one that was tried before it.
inline bool is_better(const CsvSample& sample, const CsvSample& earlier) {
  if (sample.quotes_at_top() < earlier.quotes_at_top()) return false;
  if (sample.separator == ' ') return are_blanks_better(sample, earlier);
  if (sample.quotes_at_top() > earlier.quotes_at_top()) return true;
  return sample.has_values || earlier.has_values ? sample.score() > earlier.score() : sample.width > earlier.width;
}

/// Whether commas may stand between cells. Where they are decimal marks too, they can only do so beside quotes.
inline bool may_separate(const CsvSample& commas, const io::CsvLoadOptions& options) {
  const auto has_quotes = [](const SampledRecord& record) { return record.quoted > 0; };
  return options.decimal != ',' || (commas.width > 1 && std::ranges::any_of(commas.records, has_quotes));
}

/// The sample for the separator that is given, stated, or else best. `file` is left with that separator.
inline CsvSample sample_csv(CsvRecords& file, const io::CsvLoadOptions& options) {
  const std::int64_t top = std::min(options.skip_lines, std::int64_t{1} << 62) + 1;
  const std::optional<char> stated = stated_separator(file, top);
  if (stated) return {file, options.separator.value_or(*stated), top + 1, options};
  if (options.separator) return {file, *options.separator, top, options};
  CsvSample best(file, '\t', top, options);
  for (const char separator : {';', '|', ',', ' '}) {
    CsvSample sample(file, separator, top, options);
    if (separator == ',' && !may_separate(sample, options)) continue;
    // With a single column, a comma further down is to be refused, since it may be either kind of mark.
    if (is_better(sample, best) || (separator == ',' && best.width < 2)) best = std::move(sample);
  }
  file.set_separator(best.separator);
  return best;
}

}  // namespace tenspan::detail
