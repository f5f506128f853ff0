#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <type_traits>

#include "tenspan/io/arrays/sparse_file.hpp"
#include "tenspan/io/compression/linked_codecs.hpp"
#include "tenspan/io/matrix_market/entries.hpp"
#include "tenspan/io/text/growing_array.hpp"
#include "tenspan/sparse/create.hpp"

namespace tenspan {
namespace io {

/// Bounds what a small Matrix Market file can make a reader allocate.
struct MatrixMarketLimits {
  /// The most bytes for what the stated shape alone decides, which is the row offsets or the dense elements, beyond
  /// 32 for each byte of the text.
  std::int64_t shape_bytes = std::int64_t{256} << 20;
  /// The most that a compressed file may grow to.
  std::int64_t inflated_bytes = std::int64_t{16} << 30;
};

}  // namespace io

namespace detail {

inline void check_shape_bytes(const TextReader& text, const Shape& shape, double bytes,
                              const io::MatrixMarketLimits& limits) {
  if (text.source().has_bytes((bytes - static_cast<double>(limits.shape_bytes)) / 32)) return;
  text.refuse("shape {} needs {} bytes, too many for so small a file; if it is right, raise the limit shape_bytes",
              shape, bytes);
}

/// The stated number of entries, or as many as the file is likely to have room for, with their mirror images.
inline std::int64_t entries_to_expect(const TextReader& text, const io::MatrixMarketInfo& info) {
  const std::uint64_t shortest_line = info.format == io::MatrixFormat::array ? 2 : 4;
  const auto room = static_cast<std::int64_t>(text.source().likely_size() / shortest_line);
  const std::int64_t listed = std::min(info.entries, room + 1);
  return info.symmetry == io::MatrixSymmetry::general ? listed : 2 * listed;
}

inline ValueKind value_kind(const io::MatrixMarketInfo& info) {
  const bool is_whole = info.field == io::MatrixField::integer || info.field == io::MatrixField::pattern;
  return is_whole ? ValueKind::whole : ValueKind::real;
}

inline namespace TENSPAN_BUILD {

template <class T, class Index>
Tensor<T, Csr<Host, Index>> load_sparse_matrix(const TextInput& input, const io::MatrixMarketLimits& limits) {
  TextReader text = open_matrix_market(input);
  const io::MatrixMarketInfo info = read_matrix_market_header(text);
  check_index_holds<Index>(text, info.shape[0], "rows");
  check_index_holds<Index>(text, info.shape[1], "columns");
  check_shape_bytes(text, info.shape, static_cast<double>(info.shape[0]) * sizeof(Index), limits);

  const bool keeps_zeros = info.format == io::MatrixFormat::coordinate;
  // An array whose lines are short is likely to be mostly zeros.
  const std::int64_t most_reserved =
      keeps_zeros ? INT64_MAX : static_cast<std::int64_t>(text.source().likely_size() / 8);
  const std::int64_t expected = std::min(entries_to_expect(text, info), most_reserved);
  GrowingArray<Index> rows(text.context().c_str(), expected);
  GrowingArray<Index> columns(text.context().c_str(), expected);
  GrowingArray<T> values(text.context().c_str(), expected);
  MatrixEntryReader<T>(text, info).read_all([&](std::int64_t row, std::int64_t column, T value) {
    if (!keeps_zeros && value == T{0}) return;
    rows.append(static_cast<Index>(row));
    columns.append(static_cast<Index>(column));
    values.append(value);
  });
  check_index_holds<Index>(text, values.size(), "entries");

  const auto listed = coo(info.shape, rows.release(), columns.release(), values.release());
  return merge_repeats(text.context(), listed, value_kind(info));
}

/// Reads the entries as `T`, and adds up repeats as `Sum`.
template <class T, class Sum>
Tensor<Sum> read_dense_entries(TextReader& text, const io::MatrixMarketInfo& info,
                               const io::MatrixMarketLimits& limits) {
  const std::int64_t width = info.shape[1];
  constexpr std::size_t element_bytes = sizeof(Sum) + (std::same_as<Sum, T> ? 0 : sizeof(T));
  check_shape_bytes(text, info.shape, static_cast<double>(info.shape[0]) * static_cast<double>(width) * element_bytes,
                    limits);

  Tensor<Sum> matrix = allocate_tensor<Sum, Host>(text.context().c_str(), info.shape, default_device);
  std::fill_n(matrix.data(), matrix.size(), Sum{0});
  const ValueKind kind = value_kind(info);
  MatrixEntryReader<T>(text, info).read_all([&](std::int64_t row, std::int64_t column, Sum value) {
    Sum& element = matrix.data()[row * width + column];
    // Adding to zero would lose the sign of a negative zero.
    element = element == Sum{0} ? value : add_repeat(text.context(), row, column, element, value, kind);
  });
  return matrix;
}

/// Rounds sums to a 16-bit type. Throws TypeError for one that overflows it.
template <class T>
Tensor<T> narrowed_sums(const std::string& context, const Tensor<float>& sums) {
  Tensor<T> matrix = astype<T>(sums);
  for (std::int64_t place = 0; place < sums.size(); ++place) {
    if (is_finite_element(matrix.data()[place]) != is_finite_element(sums.data()[place]))
      refuse_sum<T>(context, place / sums.extent(1), place % sums.extent(1));
  }
  return matrix;
}

template <class T>
Tensor<T> load_dense_matrix(const TextInput& input, const io::MatrixMarketLimits& limits) {
  TextReader text = open_matrix_market(input);
  const io::MatrixMarketInfo info = read_matrix_market_header(text);
  const bool is_array = info.format == io::MatrixFormat::array;
  if (is_array && !text.source().has_bytes(static_cast<double>(info.entries)))
    text.refuse("the file is too short for the {} entries of shape {}", info.entries, info.shape);
  if constexpr (HalfFloat<T>) {
    if (!is_array && value_kind(info) == ValueKind::real)
      return narrowed_sums<T>(text.context(), read_dense_entries<T, float>(text, info, limits));
  }
  return read_dense_entries<T, T>(text, info, limits);
}

}  // namespace TENSPAN_BUILD
}  // namespace detail

namespace io::inline TENSPAN_BUILD::inline TENSPAN_CODECS {

/// Reads what a Matrix Market file says before its entries, and none of those. Throws FileError if that is malformed.
inline MatrixMarketInfo matrix_market_info(const std::filesystem::path& path) {
  const detail::TextInput input{"matrix_market_info", path, detail::linked_codecs, MatrixMarketLimits{}.inflated_bytes};
  detail::TextReader text = detail::open_matrix_market(input);
  return detail::read_matrix_market_header(text);
}

/// Reads a Matrix Market file of any format, field and symmetry, as both triangles. Repeated entries add up, and an
/// array's zeros are not stored. Throws FileError if the file is unreadable, malformed or over a limit, TypeError for a
/// value that `T` cannot hold, and ShapeError if `Index` is too narrow.
template <Element T, SparseIndex Index = std::int32_t>
Tensor<T, Csr<Host, Index>> load_matrix_market(const std::filesystem::path& path,
                                               const MatrixMarketLimits& limits = {}) {
  const detail::TextInput input{"load_matrix_market", path, detail::linked_codecs, limits.inflated_bytes};
  return detail::load_sparse_matrix<std::remove_const_t<T>, Index>(input, limits);
}

/// Reads a Matrix Market file of either format as a dense, row-major matrix. Throws as `load_matrix_market` does.
template <Element T>
Tensor<T> load_matrix_market_dense(const std::filesystem::path& path, const MatrixMarketLimits& limits = {}) {
  const detail::TextInput input{"load_matrix_market_dense", path, detail::linked_codecs, limits.inflated_bytes};
  return detail::load_dense_matrix<std::remove_const_t<T>>(input, limits);
}

}  // namespace io::inline TENSPAN_BUILD::inline TENSPAN_CODECS
}  // namespace tenspan
