#pragma once

// Ops on the rows of a table. Indices are of any integer type. One that is out of range throws IndexError before
// anything is written, and repeated ones are added in the same order on any number of threads.

#include <cstdint>
#include <utility>

#include "tenspan/ops/arithmetic.hpp"
#include "tenspan/sparse/check.hpp"
#include "tenspan/sparse/convert.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// One row of a table for each index, on one axis. Throws ShapeError unless they have the shape that `gather_rows`
/// gives.
template <DenseOperand Rows>
auto rows_for(const char* op, const Shape& table, const Shape& indices, const Rows& rows) {
  check_sparse_shape<Format::row_sparse, std::int64_t>(op, table);
  if (rows.shape() != indices.joined(table.without(0))) {
    fail<ShapeError>("{}: shape {} is not a row of shape {} for each index of shape {}", op, rows.shape(), table,
                     indices);
  }
  return reshaped(op, rows, table.with(0, product(indices, 0, indices.size())));
}

/// Checked indices into a table, on one axis, and whether they rise strictly.
template <class S, DenseOperand Indices>
auto table_rows(const char* op, const Indices& indices, std::int64_t extent, int device) {
  check_same_device(op, device, indices.device());
  auto rows = counted_from_start<S>(op, indices, extent);
  const bool rising = check_rows(op, rows, extent);
  return std::pair(std::move(rows), rising);
}

template <DenseOperand Table, DenseOperand Indices, DenseOperand Rows, Destination Out>
auto add_weighted_rows(const Table& table, const Indices& indices, const Rows& rows,
                       const TensorSpan<const element_t<Table>, space_t<Table>>* weights, const Out& out) {
  using T = element_t<Table>;
  using S = space_t<Table>;
  constexpr const char* op = "scatter_add_rows";
  const auto updates = rows_for(op, table.shape(), indices.shape(), checked_span<T, S>(rows));
  check_same_device(op, table.device(), rows.device());
  const auto [distinct, groups] = group_by(op, table_rows<S>(op, indices, table.extent(0), table.device()).first);
  DenseIn<T, S> ordered;
  if (weights != nullptr) {
    check_broadcasts_to(op, weights->shape(), indices.shape());
    ordered = take_along(op, flattened(op, weights->broadcast_to(indices.shape())), groups.items, 0, NewResult{});
  }
  const auto merged = assemble<Format::row_sparse, T, S, std::int64_t>(
      {table.shape(), distinct, {}, groups.sums(op, updates, weights != nullptr ? ordered.data() : nullptr)});
  const auto& source = const_span(table);
  return produce_with_entries(
      op, merged, out, [&](const auto& target) { copy_kernel(backend_t<Table>{}, target, source); }, source);
}

/// The rows of `values` in a group for each segment.
template <DenseOperand Values, DenseOperand Segments>
Groups<space_t<Values>> group_segments(const char* op, const Values& values, const Segments& segments,
                                       std::int64_t count) {
  using S = space_t<Values>;
  if (values.rank() == 0 || segments.shape() != Shape{values.shape()[0]}) {
    fail<ShapeError>("{}: segment numbers of shape {} are not one for each row of shape {}", op, segments.shape(),
                     values.shape());
  }
  if (count < 0) fail<ValueError>("{}: the number of segments, {}, is negative", op, count);
  check_same_device(op, values.device(), segments.device());
  const auto numbers = counted_from_start<S>(op, segments, 0);
  check_rows(op, numbers, count);
  const auto order = argsort(numbers);
  return {offsets_of_sorted<std::int64_t>(op, take_along(op, numbers, order, 0, NewResult{}), count), order};
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The table's row for each index, in the indices' shape: `take(table, indices, 0)`. A negative one counts from the
/// end.
template <DenseOperand Table, DenseOperand Indices, Destination Out = NewResult>
auto gather_rows(const Table& table, const Indices& indices, const Out& out = {}) {
  return detail::take_along("gather_rows", table, indices, Axis(0).resolve("gather_rows", table.rank()), out);
}

/// The gradient for a table of the given shape, from that for the result of `gather_rows`. It is `RowSparse`, shares a
/// contiguous gradient, and leaves repeated rows for `sum_duplicates` or an optimizer to merge.
template <DenseOperand Indices, DenseOperand Gradient>
auto gather_rows_gradient(const Shape& table, const Indices& indices, const Gradient& gradient) {
  constexpr const char* op = "gather_rows_gradient";
  auto values = ascontiguousarray(detail::rows_for(op, table, indices.shape(), gradient));
  auto [rows, rising] = detail::table_rows<space_t<Gradient>>(op, indices, table[0], gradient.device());
  return detail::assemble<detail::Format::row_sparse, typename Gradient::element_type, space_t<Gradient>, std::int64_t>(
      {table, std::move(rows), {}, std::move(values), rising});
}

/// The table with `rows[i]` added to its row `indices[i]`. `into(table)` updates in place, and touches no other row.
template <DenseOperand Table, DenseOperand Indices, DenseOperand Rows, Destination Out = NewResult>
[[nodiscard]] auto scatter_add_rows(const Table& table, const Indices& indices, const Rows& rows, const Out& out = {}) {
  return detail::add_weighted_rows(table, indices, rows, nullptr, out);
}

/// The same with each row first multiplied by its weight. The weights are a scalar, or broadcast to the indices.
template <DenseOperand Table, DenseOperand Indices, DenseOperand Rows, detail::TensorOrScalar Weights,
          Destination Out = NewResult>
[[nodiscard]] auto scatter_add_rows(const Table& table, const Indices& indices, const Rows& rows,
                                    const Weights& weights, const Out& out = {}) {
  const auto factors = detail::as_values<element_t<Table>, space_t<Table>>("scatter_add_rows", weights, table.device());
  return detail::add_weighted_rows(table, indices, rows, &factors.const_tensor_span(), out);
}

/// `count` rows, of which row `s` is the sum of the rows of `values` whose segment number is `s`. The numbers may come
/// in any order, and none is negative. As for `sum`, integers and bool give 64-bit integers.
template <DenseOperand Values, DenseOperand Segments, Destination Out = NewResult>
auto segment_sum(const Values& values, const Segments& segments, std::int64_t count, const Out& out = {}) {
  using Total = detail::sum_t<element_t<Values>>;
  if constexpr (!std::same_as<Total, element_t<Values>>) {
    return segment_sum(astype<Total>(values), segments, count, out);
  } else {
    const auto groups = detail::group_segments("segment_sum", values, segments, count);
    return detail::deliver("segment_sum", groups.sums("segment_sum", values), out);
  }
}

/// The same with means. An empty segment gives zeros.
template <DenseOperand Values, DenseOperand Segments, Destination Out = NewResult>
auto segment_mean(const Values& values, const Segments& segments, std::int64_t count, const Out& out = {}) {
  using T = element_t<Values>;
  if constexpr (!detail::OnFloats::admits<T>()) {
    return detail::placeholder<Values, Out>();
  } else if constexpr (detail::HalfFloat<T>) {
    return astype<T>(segment_mean(astype<float>(values), segments, count), out);
  } else {
    const auto groups = detail::group_segments("segment_mean", values, segments, count);
    auto sizes = astype<T>(maximum(diff(groups.offsets), 1));
    while (sizes.rank() < values.rank()) sizes = sizes.unsqueeze(-1);
    return detail::deliver("segment_mean", divide(groups.sums("segment_mean", values), sizes), out);
  }
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
