#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "tenspan/io/compression/linked_codecs.hpp"
#include "tenspan/io/csv/rows.hpp"

namespace tenspan::io::inline TENSPAN_BUILD::inline TENSPAN_CODECS {

/// Reads a table of numbers, and finds its separator, decimal mark and header unless the options give them. Throws
/// FileError if the file is unreadable, malformed or ambiguous, or a chosen column holds text; TypeError for a value
/// that `T` cannot hold; and IndexError for a column that is not there.
template <Element T>
CsvTable<T> load_csv(const std::filesystem::path& path, const CsvLoadOptions& options = {}) {
  detail::CsvRows<std::remove_const_t<T>> rows({"load_csv", path, detail::linked_codecs, options.inflated_bytes},
                                               options);
  return {rows.names(), rows.read_all()};
}

/// Reads a CSV file in batches, and holds no more of it than a buffer for its longest row.
template <Element T>
class CsvReader {
 public:
  /// What `next` gives.
  using Batch = CsvTable<T>;

  /// Reads as far as the first row. Throws as `load_csv` does.
  explicit CsvReader(const std::filesystem::path& path, const CsvLoadOptions& options = {})
      : rows_({"CsvReader", path, detail::linked_codecs}, options) {}

  /// The names of the chosen columns, or none if the file has no header.
  [[nodiscard]] const std::vector<std::string>& names() const { return rows_.names(); }

  /// The next `rows` rows, or the fewer that remain, in memory of their own; nothing after the last. Throws as
  /// `load_csv` does, and after that throws the same until `rewind`.
  std::optional<Batch> next(std::int64_t rows) {
    if (rows < 1) detail::fail<ValueError>("CsvReader: a batch needs at least one row, not {}", rows);
    if (failure_) std::rethrow_exception(failure_);
    try {
      Batch batch{names(), rows_.read_batch(rows)};
      progress_ = std::max(progress_, rows_.progress());
      if (batch.values.extent(0) == 0) return std::nullopt;
      return batch;
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
  }

  /// Goes back to the first row.
  void rewind() {
    rows_.rewind();
    progress_ = 0;
    failure_ = nullptr;
  }

  /// The part of the file's length that has been read, from 0 to 1. For a compressed file it is an estimate.
  [[nodiscard]] double progress() const { return progress_; }

 private:
  detail::CsvRows<std::remove_const_t<T>> rows_;
  double progress_ = 0;
  std::exception_ptr failure_;
};

}  // namespace tenspan::io::inline TENSPAN_BUILD::inline TENSPAN_CODECS
