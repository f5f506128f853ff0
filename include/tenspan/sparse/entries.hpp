#pragma once

// The entries of a tensor of any layout, in the form that an op wants them.

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tenspan/ops/arithmetic.hpp"
#include "tenspan/sparse/compact.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class A>
using ReadLines = Compressed<const element_t<A>, space_t<A>, index_t<A>>;

template <class A>
using ReadParts = SparseParts<const element_t<A>, space_t<A>, index_t<A>>;

/// The way round in which a matrix is compressed most cheaply.
template <class A>
inline constexpr Format natural_format = format_of<A> == Format::csc ? Format::csc : Format::csr;

template <class Index>
struct ColumnOf {
  TENSPAN_HOST_DEVICE Index operator()(std::int64_t position) const { return static_cast<Index>(position % width); }

  std::int64_t width;
};

/// The elements of a dense matrix that are not zero, by rows.
template <class Index, DenseOperand A>
Compressed<element_t<A>, space_t<A>, Index> compress_dense(const char* op, const A& a) {
  check_sparse_shape<Format::csr, Index>(op, a.shape());
  const auto positions = nonzero_positions(op, a, NewResult{});
  const std::int64_t width = a.shape()[1];
  check_fits<Index>(op, "the number of entries", positions.size());
  return {width, offsets_of_sorted<Index>(op, positions, a.shape()[0], width),
          apply_into<Index, space_t<A>>(op, ColumnOf<Index>{width}, NewResult{}, positions.shape(),
                                        positions.const_tensor_span()),
          take_along(op, flattened(op, a), positions, 0, NewResult{})};
}

/// The rows of a `RowSparse` tensor, rising and with no repeats.
template <SparseOperand A>
SparseParts<typename A::element_type, space_t<A>, index_t<A>> merged_rows(const char* op, const A& a) {
  auto parts = parts_of(a);
  if (parts.values.rank() != a.rank()) parts.values = parts.values.view(parts.shape.with(0, 0));
  if (parts.canonical) return parts;
  const auto [rows, groups] = group_by(op, parts.major);
  return decltype(parts){parts.shape, rows, {}, groups.sums(op, parts.values)};
}

/// A matrix's entries as coordinates, in any order. The values may be its own.
template <SparseOperand A>
ReadParts<A> coordinates_of(const char* op, const A& a) {
  using S = space_t<A>;
  const auto& parts = parts_of(a);
  if constexpr (format_of<A> == Format::coo) {
    return {parts.shape, parts.major, parts.minor, parts.values, parts.canonical};
  } else if constexpr (format_of<A> == Format::row_sparse) {
    check_sparse_shape<Format::coo, index_t<A>>(op, parts.shape);
    const auto merged = merged_rows(op, a);
    const auto inner = compress_dense<index_t<A>>(op, merged.values);
    return {parts.shape, take_along(op, merged.major, line_numbers<S>(op, inner.lines()), 0, NewResult{}),
            inner.indices, inner.values};
  } else {
    const auto lines = line_numbers<S>(
        op,
        Lines<index_t<A>>{parts.major.data(), std::max<std::int64_t>(parts.major.size() - 1, 0), a.nnz(), a.device()});
    if (format_of<A> == Format::csr) return {parts.shape, lines, parts.minor, parts.values};
    return {parts.shape, parts.minor, lines, parts.values, a.nnz() < 2};
  }
}

/// The coordinates of a matrix for `Csr`, and of its transpose for `Csc`.
template <Format Kind, SparseOperand A>
ReadParts<A> coordinates_by_line(const char* op, const A& a) {
  ReadParts<A> entries = coordinates_of(op, a);
  if (Kind == Format::csc) {
    std::swap(entries.major, entries.minor);
    std::swap(entries.shape[0], entries.shape[1]);
  }
  return entries;
}

/// A matrix of another format, compressed into new arrays.
template <Format Kind, SparseOperand A>
auto compress_anew(const char* op, const A& a) {
  const ReadParts<A> entries = coordinates_by_line<Kind>(op, a);
  return compress_entries(op, entries.shape[0], entries.shape[1], entries);
}

/// The same for an op whose result has no place for each line.
template <Format Kind, SparseOperand A>
CompactLines<element_t<A>, space_t<A>, index_t<A>> compact_lines_of(const char* op, const A& a) {
  const ReadParts<A> entries = coordinates_by_line<Kind>(op, a);
  return {op, entries.shape[0], entries.shape[1], entries};
}

/// Any sparse matrix by rows or by columns, shared if it lies so already.
template <Format Kind, SparseOperand A>
ReadLines<A> lines_of(const char* op, const A& a) {
  if constexpr (format_of<A> == Kind) {
    const auto& parts = parts_of(a);
    const std::int64_t width = parts.shape[Kind == Format::csr ? 1 : 0];
    if (!parts.major.empty()) return {width, parts.major, parts.minor, parts.values};
    return empty_lines<element_t<A>, space_t<A>, index_t<A>>(op, 0, width, a.device());
  } else {
    return compress_anew<Kind>(op, a);
  }
}

template <Format Kind, SparseOperand A>
auto compressed_as(const char* op, const A& a) {
  if constexpr (format_of<A> == Kind) {
    return a;
  } else {
    return from_lines<Kind>(op, compress_anew<Kind>(op, a));
  }
}

/// What a `Csr` matrix's `slice` does.
template <class T, class S, class Index>
Tensor<T, Csr<S, Index>> slice_rows(Backend /*backend*/, const Tensor<T, Csr<S, Index>>& a, const Range& rows) {
  if (rows.step != 1)
    fail<ValueError>("slice: a sparse matrix's rows are shared only in steps of 1, not {}; use take", rows.step);
  const Selection chosen = resolve_range(rows, a.extent(0));
  const auto offsets =
      lines_of<Format::csr>("slice", a).offsets.slice(range(chosen.first, chosen.first + chosen.count + 1));
  const Index first = read_item(offsets.slice(0));
  const Range entries = range(first, read_item(offsets.slice(-1)));
  return assemble<Format::csr, T, S, Index>({{chosen.count, a.extent(1)},
                                             subtract(offsets, first),
                                             a.column_indices().slice(entries),
                                             a.values().slice(entries)});
}

/// The same tensor, in its own layout, with its entries in order and no repeats.
template <SparseOperand A>
A canonical(const char* op, const A& a) {
  if constexpr (format_of<A> == Format::row_sparse) {
    return A(merged_rows(op, a));
  } else if constexpr (format_of<A> == Format::coo) {
    if (a.is_canonical()) return a;
    const auto rows = compact_lines_of<Format::csr>(op, a);
    return assemble<Format::coo, typename A::element_type, space_t<A>, index_t<A>>(
        {a.shape(), rows.original(op, line_numbers<space_t<A>>(op, rows.matrix.lines())), rows.matrix.indices,
         rows.matrix.values});
  } else {
    return a;
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
