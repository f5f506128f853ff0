#pragma once

// From one layout to another. A tensor that has the wanted one already is returned as it is; any other result has
// values of its own.

#include <cstdint>
#include <utility>

#include "tenspan/ops/reduce.hpp"
#include "tenspan/sparse/to_dense.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// The numbers of the lines that have entries, and all their elements.
template <class T, class S, class Index>
std::pair<DenseIn<std::int64_t, S>, DenseIn<T, S>> occupied_rows(Compressed<const T, S, Index> matrix) {
  const auto starts = matrix.offsets.slice(range({}, -1));
  const auto rows = flatnonzero(not_equal(starts, matrix.offsets.slice(range(1, {}))));
  auto offsets = full<Index, S>(rows.size() + 1, matrix.indices.size(), on_device(matrix.device()));
  take(starts, rows, 0, into(offsets.slice(range({}, -1))));
  matrix.offsets = offsets;
  return {rows, to_dense(from_lines<Format::csr>("to_row_sparse", matrix))};
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// A sparse matrix by compressed rows. Repeated entries are added, in their order.
template <SparseOperand A>
auto to_csr(const A& a) {
  return detail::compressed_as<detail::Format::csr>("to_csr", a);
}

/// A sparse matrix by compressed columns. Repeated entries are added, in their order.
template <SparseOperand A>
auto to_csc(const A& a) {
  return detail::compressed_as<detail::Format::csc>("to_csc", a);
}

/// A sparse matrix as a list of entries.
template <SparseOperand A>
auto to_coo(const A& a) {
  if constexpr (detail::format_of<A> == detail::Format::coo) {
    return a;
  } else {
    const auto entries = detail::coordinates_of("to_coo", a);
    return detail::assemble<detail::Format::coo, element_t<A>, space_t<A>, index_t<A>>(
        {entries.shape, detail::kept_alive("to_coo", entries.major), detail::kept_alive("to_coo", entries.minor),
         detail::cloned("to_coo", entries.values), entries.canonical});
  }
}

/// The rows of a sparse matrix that have entries, with 64-bit indices.
template <SparseOperand A>
auto to_row_sparse(const A& a) {
  if constexpr (detail::format_of<A> == detail::Format::row_sparse) {
    return a;
  } else if constexpr (detail::format_of<A> == detail::Format::csr) {
    const auto [rows, values] = detail::occupied_rows(detail::lines_of<detail::Format::csr>("to_row_sparse", a));
    return detail::assemble<detail::Format::row_sparse, element_t<A>, space_t<A>, std::int64_t>(
        {a.shape(), rows, {}, values});
  } else {
    const auto compact = detail::compact_lines_of<detail::Format::csr>("to_row_sparse", a);
    const auto [rows, values] = detail::occupied_rows(detail::ReadLines<A>(compact.matrix));
    return detail::assemble<detail::Format::row_sparse, element_t<A>, space_t<A>, std::int64_t>(
        {a.shape(), compact.original("to_row_sparse", rows), {}, values});
  }
}

/// The elements of a dense matrix that are not zero, by compressed rows.
template <SparseIndex Index = std::int32_t, DenseOperand A>
auto to_csr(const A& a) {
  return detail::from_lines<detail::Format::csr>("to_csr", detail::compress_dense<Index>("to_csr", a));
}

/// The elements of a dense matrix that are not zero, by compressed columns.
template <SparseIndex Index = std::int32_t, DenseOperand A>
auto to_csc(const A& a) {
  detail::check_sparse_shape<detail::Format::csc, Index>("to_csc", a.shape());
  return detail::from_lines<detail::Format::csc>(
      "to_csc", detail::compress_dense<Index>("to_csc", detail::const_span(a).transpose()));
}

/// The elements of a dense matrix that are not zero, as a list in row-major order.
template <SparseIndex Index = std::int32_t, DenseOperand A>
auto to_coo(const A& a) {
  const auto rows = detail::compress_dense<Index>("to_coo", a);
  return detail::assemble<detail::Format::coo, element_t<A>, space_t<A>, Index>(
      {a.shape(), detail::line_numbers<space_t<A>>("to_coo", rows.lines()), rows.indices, rows.values});
}

/// The rows of a dense tensor in which any element is not zero.
template <SparseIndex Index = std::int64_t, DenseOperand A>
auto to_row_sparse(const A& a) {
  detail::check_sparse_shape<detail::Format::row_sparse, Index>("to_row_sparse", a.shape());
  const auto rows = flatnonzero(tenspan::any(a, detail::all_axes(a.rank()).without(0)));
  return detail::assemble<detail::Format::row_sparse, element_t<A>, space_t<A>, Index>(
      {a.shape(), astype<Index>(rows), {}, take(a, rows, 0)});
}

/// The same tensor with its entries or rows in order, and repeated ones added. One that is so already is not copied.
template <SparseOperand A>
[[nodiscard]] A sum_duplicates(const A& a) {
  return detail::canonical("sum_duplicates", a);
}

/// The transpose as a view; `to_csr(transpose(a))` builds it.
template <SparseOperand A>
auto transpose(const A& a) {
  static_assert(detail::format_of<A> != detail::Format::row_sparse,
                "a RowSparse tensor has no transpose: convert it with to_csr");
  if constexpr (detail::format_of<A> != detail::Format::row_sparse) return a.transpose();
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
