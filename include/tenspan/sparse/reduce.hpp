#pragma once

#include <cstdint>

#include "tenspan/sparse/matmul.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// The lines from which to sum an axis. Empty rows add nothing to the sums of the columns.
template <SparseOperand A>
ReadLines<A> lines_to_sum(const A& a, [[maybe_unused]] std::int64_t axis) {
  if constexpr (format_of<A> == Format::coo) {
    if (axis == 0) return compact_lines_of<Format::csr>("sum", a).matrix;
  }
  return lines_of<natural_format<A>>("sum", a);
}

/// A matrix's sums along one axis. They are products with ones, in a type that is wide enough to need no pairing.
template <SparseOperand A>
auto sum_one_axis(const A& a, std::int64_t axis) {
  using S = space_t<A>;
  using Total = sum_t<element_t<A>>;
  using Wide = running_t<Total>;
  const auto given = lines_to_sum(a, axis);
  const Compressed<const Wide, S, index_t<A>> matrix{given.width, given.offsets, given.indices,
                                                     astype<Wide>(given.values)};
  const bool within_lines = axis == (natural_format<A> == Format::csr ? 1 : 0);
  const std::int64_t terms = within_lines ? matrix.width : matrix.lines().count;
  const auto ones = filled<Wide, S>("sum", {}, 1, on_device(a.device())).broadcast_to({terms, 1});
  const auto totals = allocate_tensor<Wide, S>("sum", {a.extent(1 - axis), 1}, a.device());
  if (within_lines) {
    gather_sum_kernel(backend_t<A>{}, "sum", matrix.span(), const_span(ones), totals.tensor_span());
  } else {
    multiply_lines("sum", matrix, true, const_span(ones), totals.tensor_span());
  }
  return astype<Total>(totals);
}

/// The sums, in row-major order and in any shape.
template <SparseOperand A>
TensorLike<A, sum_t<element_t<A>>> sum_sparse(const A& a, const Axes& axes, AxisSet reduced) {
  using Total = sum_t<element_t<A>>;
  if constexpr (format_of<A> == Format::row_sparse) {
    const auto rows = merged_rows("sum", a);
    auto totals = tenspan::sum(rows.values, axes, keepdims);
    if (reduced.contains(0)) return totals;
    return to_dense(assemble<Format::row_sparse, Total, space_t<A>, index_t<A>>(
        {totals.shape().with(0, a.extent(0)), rows.major, {}, totals}));
  } else {
    if (reduced.size() == 0) return astype<Total>(to_dense(a));
    if (reduced.size() == 2) return tenspan::sum(canonical("sum", a).values());
    return sum_one_axis(a, reduced.contains(0) ? 0 : 1);
  }
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The sums of a sparse tensor, as a dense one. It takes the dense `sum`'s options, and gives its types.
template <SparseOperand A, detail::ReductionOption... Options>
auto sum(const A& a, const Axes& axes, const Options&... options) {
  const detail::AxisSet reduced("sum", axes, a.rank());
  const Shape shape = detail::reduced_shape(a.shape(), reduced, detail::OneOf<detail::KeepDims, Options...>);
  return detail::deliver("sum", detail::sum_sparse(a, axes, reduced).view(shape),
                         detail::destination_among(options...));
}

/// The sum of all elements.
template <SparseOperand A, detail::ReductionOption... Options>
auto sum(const A& a, const Options&... options) {
  return tenspan::sum(a, detail::all_axes(a.rank()), options...);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
