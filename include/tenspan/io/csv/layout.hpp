#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "tenspan/io/csv/header.hpp"

namespace tenspan::detail {

/// Where a file's table lies, and where each of its columns goes in the result.
class CsvLayout {
 public:
  /// The targets of a column that is passed over, and of one that has no name and must stay empty.
  static constexpr std::int64_t unread = -1;
  static constexpr std::int64_t margin = -2;

  CsvLayout(CsvRecords& file, const io::CsvLoadOptions& options) {
    const CsvSample sample = sample_csv(file, options);
    if (sample.records.empty()) refuse_as_empty(file, sample, options);
    top_ = CsvHeaderSearch(file, sample, options).run();
    const auto is_row = [&](const SampledRecord& record) { return record.line >= top_.first_line; };
    const std::span<const SampledRecord> rows(std::ranges::find_if(sample.records, is_row), sample.records.end());
    most_cells_ = std::max(sample.width, top_.names.size());
    targets_.assign(filled_width(rows), unread);
    if (options.columns.empty()) {
      if (top_.names.empty()) widen_to_whole_file(file, options);
      choose_all(file, rows, options.numbers_only);
    } else {
      choose(file.text().context(), options.columns);
    }
  }

  [[nodiscard]] std::int64_t first_line() const { return top_.first_line; }
  /// For each cell that a row must have, its column in the result, or `unread` or `margin`.
  [[nodiscard]] std::span<const std::int64_t> targets() const { return targets_; }
  /// Any cells of a row beyond so many must be empty.
  [[nodiscard]] std::size_t most_cells() const { return most_cells_; }
  /// The number of columns in the result.
  [[nodiscard]] std::int64_t width() const { return width_; }
  /// Their names, if the file has a header.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  /// A column of the file, as messages show it.
  [[nodiscard]] std::string label(std::size_t column) const {
    const std::string_view name = name_of(column);
    return fill_in("column {}", column + 1) + (name.empty() ? "" : " (" + quoted_name(name) + ")");
  }

 private:
  [[noreturn]] static void refuse_as_empty(CsvRecords& file, const CsvSample& sample,
                                           const io::CsvLoadOptions& options) {
    if (sample.is_cut_short) {
      file.go_to_line(options.skip_lines + 1);
      while (file.next()) continue;
    }
    fail<FileError>("{}: it is empty: there is no header and no row{}", file.text().context(),
                    options.skip_lines > 0 ? " after skip_lines" : "");
  }

  [[nodiscard]] std::string_view name_of(std::size_t column) const {
    return column < top_.names.size() ? std::string_view(top_.names[column]) : "";
  }

  [[nodiscard]] std::size_t filled_width(std::span<const SampledRecord> rows) const {
    std::size_t width = std::max<std::size_t>(top_.names.size(), 1);
    for (const SampledRecord& row : rows) {
      if (row.filled <= most_cells_) width = std::max(width, row.filled);
    }
    return width;
  }

  /// With no header, only the rest of the file can tell a separator at the end of each line from a sparse last column.
  void widen_to_whole_file(CsvRecords& file, const io::CsvLoadOptions& options) {
    file.go_to_line(top_.first_line);
    for (std::int64_t row = 0; targets_.size() < most_cells_ && row != options.max_rows && file.next(); ++row)
      targets_.resize(std::clamp(file.filled(), targets_.size(), most_cells_), unread);
  }

  void choose_all(const CsvRecords& file, std::span<const SampledRecord> rows, bool numbers_only) {
    std::size_t indent = 0;
    while (!rows.empty() && indent < top_.names.size() && top_.names[indent].empty()) ++indent;
    for (const SampledRecord& row : rows) indent = std::min(indent, row.indent());
    const std::vector<std::int64_t> surplus = surplus_of_values(rows, targets_.size());
    std::fill_n(targets_.begin(), indent, margin);
    for (std::size_t column = indent; column < targets_.size(); ++column) {
      if (!numbers_only || surplus[column] >= 0) add(column);
    }
    if (width_ == 0) fail<FileError>("{}: no column holds numbers", file.text().context());
    most_cells_ = targets_.size();
  }

  void choose(const std::string& context, std::span<const io::CsvColumn> chosen) {
    const auto width = static_cast<std::int64_t>(targets_.size());
    const Places places = places_of_names();
    for (const io::CsvColumn& wanted : chosen) {
      const std::string* name = std::get_if<std::string>(&wanted);
      const std::int64_t index = name != nullptr ? index_of(context, places, *name) : std::get<std::int64_t>(wanted);
      if (index < -width || index >= static_cast<std::int64_t>(most_cells_))
        fail<IndexError>("{}: columns has the index {}, but the table has {} columns", context, index, width);
      const auto column = static_cast<std::size_t>(index < 0 ? index + width : index);
      if (column >= targets_.size()) targets_.resize(column + 1, unread);
      if (targets_[column] != unread) fail<ValueError>("{}: columns has {} twice", context, label(column));
      add(column);
    }
  }

  void add(std::size_t column) {
    targets_[column] = width_++;
    if (!top_.names.empty()) names_.emplace_back(name_of(column));
  }

  /// A name that several columns have is `unread`.
  using Places = std::unordered_map<std::string_view, std::int64_t>;

  [[nodiscard]] Places places_of_names() const {
    Places places;
    for (std::size_t column = 0; column < top_.names.size(); ++column) {
      const auto [place, is_new] =
          places.emplace(without_padding(top_.names[column]), static_cast<std::int64_t>(column));
      if (!is_new) place->second = unread;
    }
    return places;
  }

  [[nodiscard]] std::int64_t index_of(const std::string& context, const Places& places, const std::string& name) const {
    const auto place = places.find(without_padding(name));
    if (place == places.end()) fail<IndexError>("{}: columns has {}, but {}", context, quoted_name(name), listing());
    if (place->second == unread)
      fail<IndexError>("{}: several columns are named {}; give columns an index", context, quoted_name(name));
    return place->second;
  }

  [[nodiscard]] std::string listing() const {
    constexpr std::size_t most_shown = 12;
    if (top_.names.empty()) return "the table has no header";
    std::string text = "the header has only";
    for (std::size_t column = 0; column < std::min(top_.names.size(), most_shown); ++column)
      text.append(column == 0 ? " " : ", ").append(quoted_name(top_.names[column]));
    return top_.names.size() > most_shown ? text + " and others" : text;
  }

  CsvTop top_;
  std::vector<std::int64_t> targets_;
  std::size_t most_cells_ = 0;
  std::int64_t width_ = 0;
  std::vector<std::string> names_;
};

}  // namespace tenspan::detail
