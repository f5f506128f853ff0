#pragma once

// Choosing some of a sparse matrix's rows, columns or entries.

#include <cstdint>

#include "tenspan/sparse/check.hpp"
#include "tenspan/sparse/convert.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <class Index, class Chosen>
struct MeasureLine {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t place) const {
    lengths[place] = place == 0 ? 0 : offsets[chosen[place - 1] + 1] - offsets[chosen[place - 1]];
  }

  const Index* offsets;
  const Chosen* chosen;
  std::int64_t* lengths;
};

template <class Seen, class Index, class Chosen>
struct CopyChosenEntry {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t line, std::int64_t position) const {
    const std::int64_t origin = source_offsets[chosen[line]] + (position - offsets[line]);
    indices[position] = source_indices[origin];
    values.set(position, source_values.get(origin));
  }

  const Chosen* chosen;
  const Index* source_offsets;
  const Index* source_indices;
  Elements<Seen> source_values;
  const Index* offsets;
  Index* indices;
  Elements<Seen> values;
};

/// The lines with the given numbers, which are contiguous and in range.
template <class T, class S, class Index, class Chosen>
Compressed<T, S, Index> take_lines(const char* op, const Compressed<const T, S, Index>& source,
                                   const DenseIn<const Chosen, S>& chosen) {
  const typename S::backend backend{};
  const auto lengths = allocate_tensor<std::int64_t, S>(op, chosen.size() + 1, source.device());
  each_index_kernel(backend, source.device(), lengths.size(),
                    MeasureLine<Index, Chosen>{source.offsets.data(), chosen.data(), lengths.data()});
  const NewLines<T, S, Index> made(op, lengths);
  const auto result = made.finish(source.width);
  each_entry_kernel(backend, result.lines(),
                    CopyChosenEntry<seen_t<decltype(result)>, Index, Chosen>{
                        chosen.data(), source.offsets.data(), source.indices.data(), elements_of(source.values),
                        made.offsets.data(), made.indices.data(), elements_of(made.values)});
  return result;
}

/// The same of any sparse matrix: its rows for `Csr`, and its columns for `Csc`.
template <Format Kind, SparseOperand A>
auto chosen_lines(const char* op, const A& a, const DenseIn<const std::int64_t, space_t<A>>& chosen) {
  if constexpr (format_of<A> == Kind) {
    return take_lines(op, lines_of<Kind>(op, a), chosen);
  } else {
    const auto compact = compact_lines_of<Kind>(op, a);
    return take_lines(op, ReadLines<A>(compact.matrix), compact.find(op, chosen));
  }
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The rows or columns of a sparse matrix at the given indices, which have one axis; a negative one counts from the
/// end. The result is `Csc` if `a` is, and otherwise `Csr`. Taking across the compressed axis sorts the entries twice.
template <SparseOperand A, DenseOperand Indices>
auto take(const A& a, const Indices& indices, Axis axis) {
  constexpr auto kind = detail::natural_format<A>;
  const std::int64_t position = axis.resolve("take", a.rank());
  if (indices.rank() != 1)
    detail::fail<ShapeError>("take: indices into a sparse matrix have one axis, not shape {}", indices.shape());
  detail::check_same_device("take", a.device(), indices.device());
  detail::check_fits<index_t<A>>("take", "the extent", indices.size());
  const auto chosen = detail::counted_from_start<space_t<A>>("take", indices, a.extent(position));
  detail::check_rows("take", chosen, a.extent(position), position);
  if (position == (kind == detail::Format::csr ? 0 : 1))
    return detail::from_lines<kind>("take", detail::chosen_lines<kind>("take", a, chosen));
  constexpr auto other = kind == detail::Format::csr ? detail::Format::csc : detail::Format::csr;
  const detail::ReadLines<A> across = detail::chosen_lines<other>("take", a, chosen);
  return detail::from_lines<kind>("take", detail::recompressed("take", across));
}

/// The same tensor without its stored zeros, or for `RowSparse` its rows of zeros. Repeats are added first.
template <SparseOperand A>
[[nodiscard]] auto eliminate_zeros(const A& a) {
  using Index = index_t<A>;
  constexpr auto kind = detail::format_of<A>;
  const auto parts = detail::parts_of(detail::canonical("eliminate_zeros", a));
  const auto kept = flatnonzero(tenspan::any(parts.values, detail::all_axes(parts.values.rank()).without(0)));
  detail::SparseParts<element_t<A>, space_t<A>, Index> result{parts.shape, {}, {}, take(parts.values, kept, 0)};
  if constexpr (kind != detail::Format::row_sparse) result.minor = take(parts.minor, kept, 0);
  if constexpr (kind == detail::Format::csr || kind == detail::Format::csc) {
    result.major = astype<Index>(searchsorted(kept, astype<std::int64_t>(parts.major)));
  } else {
    result.major = take(parts.major, kept, 0);
  }
  return detail::assemble<kind>(std::move(result));
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
