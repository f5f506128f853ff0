#pragma once

// Sparse tensors from their arrays. Contiguous values are shared. A tensor owns its indices: it takes a temporary or
// moved tensor that nothing else shares as it is, and copies any other. Only the `wrap_` forms borrow them.

#include <cstdint>
#include <utility>

#include "tenspan/sparse/check.hpp"
#include "tenspan/sparse/convert.hpp"
#include "tenspan/sparse/given_arrays.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

inline void check_one_axis(const char* op, const Shape& values) {
  if (values.size() != 1) fail<ShapeError>("{}: the values have shape {}, not one axis", op, values);
}

template <Format Kind, class T, class S, class Index>
auto checked_compressed(const char* op, const Shape& shape, const GivenIndices<Index, S>& offsets,
                        const GivenIndices<Index, S>& indices, const DenseIn<T, S>& values, Sharing sharing) {
  constexpr std::int64_t inner = Kind == Format::csr ? 1 : 0;
  const Compressed<T, S, Index> matrix{shape[inner], offsets.array, indices.array, values};
  if (check_lines(op, matrix, inner))
    return assemble<Kind, T, S, Index>({shape, offsets.kept(op), indices.kept(op), values});
  if (sharing == Sharing::required) {
    fail<ValueError>("{}: the indices are unsorted or repeated, and cannot be shared; {} sorts a copy", op,
                     Kind == Format::csr ? "csr" : "csc");
  }
  const auto sorted = compress_entries<std::remove_const_t<T>, S, Index>(
      op, shape[1 - inner], matrix.width, {{}, line_numbers<S>(op, matrix.lines()), matrix.indices, values});
  return assemble<Kind, T, S, Index>({shape, sorted.offsets, sorted.indices, sorted.values});
}

// Each of these takes its handle to the values first, so that indices in the same block count as shared.

template <Format Kind, DenseOperand Offsets, DenseOperand Indices, DenseOperand Values>
auto make_compressed(const char* op, const Shape& shape, Offsets&& offsets, Indices&& indices, const Values& values,
                     Sharing sharing) {
  using Index = given_index_t<Indices>;
  check_sparse_shape<Kind, Index>(op, shape);
  check_one_axis(op, values.shape());
  const auto stored = shared_array(op, values, sharing);
  const std::int64_t count = checked_add(op, shape[Kind == Format::csr ? 0 : 1], 1);
  const auto major = given_indices<Index, Offsets>(op, "offsets", offsets, count, stored, sharing);
  const auto minor = given_indices<Index, Indices>(op, "indices", indices, stored.size(), stored, sharing);
  auto result = checked_compressed<Kind>(op, shape, major, minor, stored, sharing);
  finish_taking(std::forward<Offsets>(offsets));
  finish_taking(std::forward<Indices>(indices));
  return result;
}

template <DenseOperand Rows, DenseOperand Columns, DenseOperand Values>
auto make_coo(const char* op, const Shape& shape, Rows&& rows, Columns&& columns, const Values& values,
              Sharing sharing) {
  using Index = given_index_t<Rows>;
  check_sparse_shape<Format::coo, Index>(op, shape);
  check_one_axis(op, values.shape());
  const auto stored = shared_array(op, values, sharing);
  const auto major = given_indices<Index, Rows>(op, "row indices", rows, stored.size(), stored, sharing);
  const auto minor = given_indices<Index, Columns>(op, "column indices", columns, stored.size(), stored, sharing);
  const bool canonical = check_coordinates(op, major.array, minor.array, shape[0], shape[1]);
  const auto kept = kept_coordinates(op, major, minor);
  finish_taking(std::forward<Rows>(rows));
  finish_taking(std::forward<Columns>(columns));
  return assemble<Format::coo, typename Values::element_type, space_t<Values>, Index>(
      {shape, kept.first, kept.second, stored, canonical});
}

template <DenseOperand Rows, DenseOperand Values>
auto make_row_sparse(const char* op, const Shape& shape, Rows&& rows, const Values& values, Sharing sharing) {
  using Index = given_index_t<Rows>;
  check_sparse_shape<Format::row_sparse, Index>(op, shape);
  if (values.shape() != shape.with(0, rows.size()))
    fail<ShapeError>("{}: values of shape {} are not {} rows of shape {}", op, values.shape(), rows.size(), shape);
  const auto stored = shared_array(op, values, sharing);
  const auto major = given_indices<Index, Rows>(op, "row indices", rows, rows.size(), stored, sharing);
  const bool canonical = check_rows(op, major.array, shape[0]);
  const auto kept = major.kept(op);
  finish_taking(std::forward<Rows>(rows));
  return assemble<Format::row_sparse, typename Values::element_type, space_t<Values>, Index>(
      {shape, kept, {}, stored, canonical});
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// A `Csr` matrix, whose row `i` has the entries from `row_offsets[i]` up to `row_offsets[i + 1]`. Contiguous values
/// are shared if each row's columns rise strictly; otherwise a copy is sorted, and repeated entries are added. Throws
/// IndexError for a column that is out of range, and ValueError for offsets that do not rise from 0 to the last entry.
template <DenseOperand Offsets, DenseOperand Indices, DenseOperand Values>
auto csr(const Shape& shape, Offsets&& row_offsets, Indices&& column_indices, const Values& values) {
  return detail::make_compressed<detail::Format::csr>("csr", shape, std::forward<Offsets>(row_offsets),
                                                      std::forward<Indices>(column_indices), values,
                                                      detail::Sharing::if_temporary);
}

/// A `Csc` matrix, as `csr` makes a `Csr` one.
template <DenseOperand Offsets, DenseOperand Indices, DenseOperand Values>
auto csc(const Shape& shape, Offsets&& column_offsets, Indices&& row_indices, const Values& values) {
  return detail::make_compressed<detail::Format::csc>("csc", shape, std::forward<Offsets>(column_offsets),
                                                      std::forward<Indices>(row_indices), values,
                                                      detail::Sharing::if_temporary);
}

/// A `Coo` matrix, from entries in any order. Throws IndexError for an index that is out of range.
template <DenseOperand Rows, DenseOperand Columns, DenseOperand Values>
auto coo(const Shape& shape, Rows&& row_indices, Columns&& column_indices, const Values& values) {
  return detail::make_coo("coo", shape, std::forward<Rows>(row_indices), std::forward<Columns>(column_indices), values,
                          detail::Sharing::if_temporary);
}

/// A `RowSparse` tensor, in which `values[i]` is added to the row `row_indices[i]`. Throws IndexError for a row that is
/// out of range.
template <DenseOperand Rows, DenseOperand Values>
auto row_sparse(const Shape& shape, Rows&& row_indices, const Values& values) {
  return detail::make_row_sparse("row_sparse", shape, std::forward<Rows>(row_indices), values,
                                 detail::Sharing::if_temporary);
}

// These never copy, and throw ValueError for an array that is not contiguous. The indices must not change while the
// tensor, or a sparse result of it, is in use.

/// `csr` over borrowed arrays. Throws ValueError unless each row's columns rise strictly.
template <DenseOperand Offsets, DenseOperand Indices, DenseOperand Values>
auto wrap_csr(const Shape& shape, const Offsets& row_offsets, const Indices& column_indices, const Values& values) {
  return detail::make_compressed<detail::Format::csr>("wrap_csr", shape, row_offsets, column_indices, values,
                                                      detail::Sharing::required);
}

/// `csc` over borrowed arrays. Throws ValueError unless each column's rows rise strictly.
template <DenseOperand Offsets, DenseOperand Indices, DenseOperand Values>
auto wrap_csc(const Shape& shape, const Offsets& column_offsets, const Indices& row_indices, const Values& values) {
  return detail::make_compressed<detail::Format::csc>("wrap_csc", shape, column_offsets, row_indices, values,
                                                      detail::Sharing::required);
}

/// `coo` over borrowed arrays.
template <DenseOperand Rows, DenseOperand Columns, DenseOperand Values>
auto wrap_coo(const Shape& shape, const Rows& row_indices, const Columns& column_indices, const Values& values) {
  return detail::make_coo("wrap_coo", shape, row_indices, column_indices, values, detail::Sharing::required);
}

/// `row_sparse` over borrowed arrays.
template <DenseOperand Rows, DenseOperand Values>
auto wrap_row_sparse(const Shape& shape, const Rows& row_indices, const Values& values) {
  return detail::make_row_sparse("wrap_row_sparse", shape, row_indices, values, detail::Sharing::required);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
