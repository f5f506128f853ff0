#pragma once

// Gathers what a CSV parser reads into tensors.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tenspan/core/tensor.hpp"
#include "tenspan/io/csv/parser.hpp"
#include "tenspan/io/csv/row_pieces.hpp"

namespace tenspan {
namespace io {

/// Rows of a CSV file.
template <Element T>
struct CsvTable {
  static_assert(!detail::Complex<std::remove_const_t<T>>, "a CSV file holds real numbers");

  /// One for each column, or none if the file has no header.
  std::vector<std::string> names;
  /// A matrix, with NaN where a value is missing.
  Tensor<T> values;
};

}  // namespace io

namespace detail {

/// How many of some whole lines are not empty.
inline std::int64_t count_filled_lines(std::string_view lines) {
  // With a fixed length and a narrow sum, compilers use SIMD at -O2.
  constexpr std::size_t block = 128;
  const auto ends = [](char letter) { return (letter == '\n') | (letter == '\r'); };
  const char* letters = lines.data();
  std::int64_t count = 0;
  std::size_t start = 1;
  for (; start + block <= lines.size(); start += block) {
    std::uint8_t found = 0;
    for (std::size_t offset = 0; offset < block; ++offset)
      found += static_cast<std::uint8_t>(ends(letters[start + offset]) & ~ends(letters[start + offset - 1]));
    count += found;
  }
  for (; start < lines.size(); ++start) count += ends(letters[start]) & ~ends(letters[start - 1]);
  return count;
}

inline namespace TENSPAN_BUILD {

/// Reads a file's rows as matrices.
template <class T>
class CsvRows {
 public:
  [[gnu::noinline]] CsvRows(const TextInput& input, const io::CsvLoadOptions& options)
      : parser_(input, options), max_rows_(options.max_rows.value_or(std::numeric_limits<std::int64_t>::max())) {}

  [[nodiscard]] const std::vector<std::string>& names() const { return parser_.layout().names(); }
  [[nodiscard]] double progress() const { return rows_read_ == max_rows_ ? 1 : parser_.text().progress(); }

  [[gnu::noinline]] void rewind() {
    parser_.rewind();
    rows_read_ = 0;
  }

  /// All the rows, in a block of their own size. They are counted first where that is cheap, and so written only once.
  [[gnu::noinline]] Tensor<T> read_all() {
    if (parser_.text().source().is_compressed()) {
      if (std::optional<Tensor<T>> rows = read_in_pieces()) return *std::move(rows);
      parser_.rewind();
    }
    const std::int64_t most = most_rows();
    parser_.rewind();
    return read(most, most);
  }

  /// The next rows, up to `most`.
  [[gnu::noinline]] Tensor<T> read_batch(std::int64_t most) {
    most = std::min(most, max_rows_ - rows_read_);
    return read(most, std::min(most, rows_within(parser_.text().source().likely_size()) + 1));
  }

 private:
  /// Each cell takes a byte at least.
  [[nodiscard]] std::int64_t rows_within(std::uint64_t bytes) const {
    return static_cast<std::int64_t>(bytes / parser_.layout().targets().size());
  }

  /// No fewer than the rows that can be read, and one more, so that the reader reaches the end or a short line.
  std::int64_t most_rows() {
    std::int64_t lines = 0;
    std::uint64_t bytes = 0;
    while (std::min(lines, rows_within(bytes)) < max_rows_) {
      const std::string_view piece = parser_.text().take_lines();
      if (piece.empty()) break;
      lines += count_filled_lines(piece);
      bytes += piece.size();
    }
    return std::min(std::min(lines, rows_within(bytes)) + 1, max_rows_);
  }

  /// Nothing for a file that is compressed far better than is usual. It may pass the limit on its contents, and a count
  /// finds that out with no memory.
  std::optional<Tensor<T>> read_in_pieces() {
    const std::uint64_t most_bytes = 8 * parser_.text().source().likely_size();
    RowPieces<T> pieces(parser_.text().context().c_str(), parser_.layout().width());
    try {
      while (pieces.rows() < max_rows_ && pieces.append([&](T* row) { return parser_.read_row(row); })) {
        if (pieces.bytes() > most_bytes) return std::nullopt;
      }
    } catch (const Error&) {
      // Damage that garbles a row may show only at the checksum, and is then the cause to name.
      parser_.rewind();
      most_rows();
      throw;
    }
    return std::move(pieces).join();
  }

  Tensor<T> read(std::int64_t most, std::int64_t capacity) {
    const std::int64_t width = parser_.layout().width();
    Tensor<T> block = resized({}, 0, capacity);
    std::int64_t count = 0;
    for (; count < most; ++count) {
      if (count == capacity) block = resized(block, count, capacity = std::min(most, 2 * capacity));
      if (!parser_.read_row(block.data() + count * width)) break;
    }
    rows_read_ += count;
    return count < capacity / 2 ? resized(block, count, count) : block.slice(range(0, count));
  }

  [[nodiscard]] Tensor<T> resized(const Tensor<T>& block, std::int64_t kept_rows, std::int64_t rows) const {
    const std::int64_t width = parser_.layout().width();
    Tensor<T> other = allocate_tensor<T, Host>(parser_.text().context().c_str(), {rows, width}, default_device);
    std::copy_n(block.data(), kept_rows * width, other.data());
    return other;
  }

  CsvParser<T> parser_;
  std::int64_t max_rows_;
  std::int64_t rows_read_ = 0;
};

TENSPAN_INSTANCE(class CsvRows<float>);
TENSPAN_INSTANCE(class CsvRows<double>);

}  // namespace TENSPAN_BUILD
}  // namespace detail
}  // namespace tenspan
