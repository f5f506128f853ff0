#pragma once

// Bringing together the entries or rows that share an index.

#include <cstdint>
#include <utility>

#include "tenspan/cpu/sort/sorted_keys.hpp"
#include "tenspan/cpu/sparse/by_dense.hpp"
#include "tenspan/cpu/sparse/compress.hpp"
#include "tenspan/ops/count.hpp"
#include "tenspan/sparse/compressed.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// A tensor as a matrix with the same first axis: a view if strides allow, else a copy.
template <DenseOperand A>
auto as_rows(const char* op, const A& a) {
  return reshaped(op, a, {a.shape()[0], product(a.shape(), 1, a.rank())});
}

/// Items in groups. It is a compressed matrix with no values, which has a line for each group and names its items.
template <class S>
struct Groups {
  /// The groups that begin where `starts` holds, among items in the given order.
  static Groups from_starts(const char* op, const DenseIn<bool, S>& starts, DenseIn<std::int64_t, S> order) {
    auto bounds = filled<bool, S>(op, starts.size() + 1, true, on_device(starts.device()));
    copy(starts, into(bounds.slice(range({}, -1))));
    return {nonzero_positions(op, bounds, NewResult{}), std::move(order)};
  }

  [[nodiscard]] std::int64_t count() const { return offsets.size() - 1; }

  /// From a value for each item in order, that of each group's first.
  template <DenseOperand A>
  [[nodiscard]] auto first_of_each(const char* op, const A& sorted) const {
    return take_along(op, sorted, offsets.slice(range({}, -1)), 0, NewResult{});
  }

  /// Overwrites each row of the result with the sum of its group's rows. `weights` are in the items' order, or null.
  template <class T>
  void sum(const char* op, const TensorSpan<const T, S>& rows, const T* weights, const TensorSpan<T, S>& result) const {
    const Lines<std::int64_t> lines{offsets.data(), count(), items.size(), offsets.device()};
    gather_sum_kernel(typename S::backend{}, op,
                      CompressedSpan<T, std::int64_t>{lines, rows.shape()[0], items.data(), weights}, rows, result);
  }

  /// The same as a new tensor, for rows of any rank.
  template <DenseOperand A>
  [[nodiscard]] TensorLike<A> sums(const char* op, const A& rows, const element_t<A>* weights = nullptr) const {
    auto result = allocate_tensor<element_t<A>, S>(op, rows.shape().with(0, count()), offsets.device());
    sum(op, as_rows(op, rows).const_tensor_span(), weights, as_rows(op, result).tensor_span());
    return result;
  }

  DenseIn<std::int64_t, S> offsets;
  DenseIn<std::int64_t, S> items;
};

/// The distinct keys, rising, and for each the positions at which it stands, rising.
template <class Index, class S>
std::pair<DenseIn<Index, S>, Groups<S>> group_by(const char* op, const DenseIn<const Index, S>& keys) {
  if constexpr (HostAccessible<S>) {
    const SortedKeys<Index> sorted(op, keys.data(), keys.strides()[0], keys.size());
    auto distinct = allocate_tensor<Index, S>(op, sorted.distinct_count(), keys.device());
    Groups<S> groups{allocate_tensor<std::int64_t, S>(op, distinct.size() + 1, keys.device()),
                     allocate_tensor<std::int64_t, S>(op, keys.size(), keys.device())};
    sorted.write(distinct.data(), groups.offsets.data(), groups.items.data());
    return {std::move(distinct), std::move(groups)};
  } else {
    auto order = argsort(keys);
    const auto sorted = take_along(op, keys, order, 0, NewResult{});
    auto groups = Groups<S>::from_starts(op, run_starts(sorted), std::move(order));
    return {groups.first_of_each(op, sorted), std::move(groups)};
  }
}

/// `compress_entries` from the dense ops, for a backend that has no kernel for it.
template <class T, class S, class Index>
Compressed<T, S, Index> compress_by_sorting(const char* op, std::int64_t count, std::int64_t width,
                                            const SparseParts<const T, S, Index>& entries) {
  const auto pick = [op](const auto& source, const auto& order) {
    return take_along(op, source, order, 0, NewResult{});
  };
  const auto by_index = argsort(entries.minor);
  auto order = pick(by_index, argsort(pick(entries.major, by_index)));
  const auto lines = pick(entries.major, order);
  const auto indices = pick(entries.minor, order);
  const auto groups = Groups<S>::from_starts(op, logical_or(run_starts(lines), run_starts(indices)), std::move(order));
  return {width, offsets_of_sorted<Index>(op, groups.first_of_each(op, lines), count),
          groups.first_of_each(op, indices), groups.sums(op, entries.values)};
}

/// `count` lines of `width`, from entries in any order whose `major` indices are their lines.
template <class T, class S, class Index>
Compressed<T, S, Index> compress_entries(const char* op, std::int64_t count, std::int64_t width,
                                         const SparseParts<const T, S, Index>& entries) {
  const int device = entries.values.device();
  check_fits<Index>(op, "the number of entries", entries.values.size());
  if (entries.values.empty()) return empty_lines<T, S, Index>(op, count, width, device);
  if constexpr (HostAccessible<S>) {
    NewLines<T, S, Index> result(op, count, device);
    // Keeps the first allocation alive while the kernel copies from it to the second.
    Compressed<T, S, Index> with_gaps{};
    const auto allocate = [&](std::int64_t size) {
      with_gaps = result.finish(width);
      return result.allocate(size);
    };
    const LooseEntries<T, Index> loose{entries.major.data(), entries.minor.data(), entries.values.data(),
                                       entries.values.size()};
    compress_kernel<T, Index>(Cpu{}, op, loose, count, result.offsets.data(), allocate);
    return result.finish(width);
  } else {
    return compress_by_sorting(op, count, width, entries);
  }
}

/// The same matrix, compressed the other way round.
template <class T, class S, class Index>
Compressed<T, S, Index> recompressed(const char* op, const Compressed<const T, S, Index>& matrix) {
  const Lines<Index> lines = matrix.lines();
  return compress_entries<T, S, Index>(op, matrix.width, lines.count,
                                       {{}, matrix.indices, line_numbers<S>(op, lines), matrix.values});
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
