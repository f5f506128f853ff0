#pragma once

// Indexing and sorting, for variables. A lookup along the first axis of a table gives it a `RowSparse` gradient.

#include <algorithm>
#include <cstdint>
#include <initializer_list>

#include "tenspan/autodiff/ops/views.hpp"
#include "tenspan/autodiff/rules/rearranging.hpp"

namespace tenspan {

/// What `topk` returns for a variable.
template <class T, Space S>
struct TopKVariable {
  /// The elements, best first.
  Variable<T, S> values;
  /// Where each was along the axis.
  Tensor<std::int64_t, Dense<S>> indices;
};

inline namespace TENSPAN_BUILD {

template <class T, class S, DenseOperand Indices>
auto take(const Variable<T, S>& a, const Indices& indices, Axis axis) {
  return detail::autodiff::record("take", detail::autodiff::TakeRule{{}, axis}, take(a.value(), indices, axis), a,
                                  indices);
}

template <class T, class S, DenseOperand Indices>
auto take(const Variable<T, S>& a, const Indices& indices) {
  return take(a.rank() == 1 ? a : ravel(a), indices, 0);
}

template <class T, class S, DenseOperand Indices>
auto gather_rows(const Variable<T, S>& table, const Indices& indices) {
  return detail::autodiff::record("gather_rows", detail::autodiff::TakeRule{{}, 0}, gather_rows(table.value(), indices),
                                  table, indices);
}

template <class T, class S, DenseOperand Indices>
auto gather(const Variable<T, S>& a, const Indices& indices, Axis axis) {
  return detail::autodiff::record("gather", detail::autodiff::GatherRule{{}, axis}, gather(a.value(), indices, axis), a,
                                  indices);
}

template <class T, class S, DenseOperand Indices>
auto take_along_axis(const Variable<T, S>& a, const Indices& indices, Axis axis) {
  return gather(a, indices, axis);
}

template <class T, class S, detail::OperandList Indices>
auto take_at(const Variable<T, S>& a, const Indices& indices) {
  const auto result = take_at(a.value(), indices);
  auto rows = zeros<std::int64_t, S>({}, on_device(a.device()));
  std::int64_t axes = 0;
  for (const auto& index : indices) {
    const std::int64_t extent = a.extent(axes++);
    rows = rows * extent + remainder(detail::as_type<std::int64_t>(index), std::max<std::int64_t>(extent, 1));
  }
  return detail::autodiff::record("take_at", detail::autodiff::TakeAtRule{{}, axes}, result, a, rows);
}

template <class T, class S, DenseOperand Index>
auto take_at(const Variable<T, S>& a, std::initializer_list<Index> indices) {
  return take_at(a, std::vector(indices));
}

template <DenseOperand Mask, class T, class S>
auto extract(const Mask& mask, const Variable<T, S>& a) {
  const auto result = extract(mask, a.value());
  return detail::autodiff::record("extract", detail::autodiff::FromPositionsRule{}, result, a, flatnonzero(mask));
}

template <DenseOperand Mask, class T, class S>
auto compress(const Mask& mask, const Variable<T, S>& a, Axis axis) {
  const auto result = compress(mask, a.value(), axis);
  return detail::autodiff::record("compress", detail::autodiff::TakeRule{{}, axis, false}, result, a,
                                  flatnonzero(mask));
}

#define TENSPAN_RECORD_SCATTER(name, adds)                                                             \
  template <detail::autodiff::VariableOrTensor A, DenseOperand Indices, class Values>                  \
    requires detail::autodiff::Recorded<A, Values>                                                     \
  [[nodiscard]] auto name(const A& a, const Indices& indices, const Values& values, Axis axis) {       \
    using detail::autodiff::plain;                                                                     \
    return detail::autodiff::record(#name, detail::autodiff::ScatterRule{{}, axis, adds},              \
                                    name(plain(a), indices, plain(values), axis), a, indices, values); \
  }

TENSPAN_RECORD_SCATTER(scatter, false)
TENSPAN_RECORD_SCATTER(scatter_add, true)

#undef TENSPAN_RECORD_SCATTER

/// The weights may be left out.
template <class Table, DenseOperand Indices, class Rows, class... Weights>
  requires detail::autodiff::Recorded<Table, Rows, Weights...>
[[nodiscard]] auto scatter_add_rows(const Table& table, const Indices& indices, const Rows& rows,
                                    const Weights&... weights) {
  using detail::autodiff::plain;
  return detail::autodiff::record("scatter_add_rows", detail::autodiff::ScatterRowsRule{},
                                  scatter_add_rows(plain(table), indices, plain(rows), plain(weights)...), table,
                                  indices, rows, weights...);
}

template <class T, class S, DenseOperand Segments>
auto segment_sum(const Variable<T, S>& values, const Segments& segments, std::int64_t count) {
  return detail::autodiff::record("segment_sum", detail::autodiff::SegmentRule{{}, false},
                                  segment_sum(values.value(), segments, count), values, segments);
}

template <class T, class S, DenseOperand Segments>
auto segment_mean(const Variable<T, S>& values, const Segments& segments, std::int64_t count) {
  return detail::autodiff::record("segment_mean", detail::autodiff::SegmentRule{{}, true},
                                  segment_mean(values.value(), segments, count), values, segments);
}

template <DenseOperand Bins, class T, class S>
auto bincount(const Bins& bins, const Variable<T, S>& weights, std::int64_t minlength = 0) {
  return detail::autodiff::record("bincount", detail::autodiff::BinSumRule{},
                                  bincount(bins, weights.value(), minlength), bins, weights);
}

template <class T, class S>
[[nodiscard]] auto sort(const Variable<T, S>& a, Axis axis = -1) {
  return detail::autodiff::record("sort", detail::autodiff::SortRule{{}, axis}, sort(a.value(), axis), a);
}

template <class T, class S>
[[nodiscard]] auto partition(const Variable<T, S>& a, std::int64_t rank, Axis axis = -1) {
  return gather(a, argpartition(a.value(), rank, axis), axis);
}

template <class T, class S>
TopKVariable<T, S> topk(const Variable<T, S>& a, std::int64_t count, Axis axis = -1, Extremum end = Extremum::largest) {
  const auto [values, indices] = topk(a.value(), count, axis, end);
  auto recorder = detail::autodiff::begin_record("topk", detail::autodiff::TopKRule{{}, axis}, values, 2, a);
  TopKVariable<T, S> best{detail::autodiff::output_of(recorder, values), indices};
  recorder.add_output(indices);
  return best;
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
