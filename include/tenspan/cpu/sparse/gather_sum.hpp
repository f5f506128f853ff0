#pragma once

// A compressed matrix times a dense one: each row of the result is a weighted sum of the dense rows that a line names.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <utility>

#include "tenspan/core/compressed_span.hpp"
#include "tenspan/cpu/copy/strided.hpp"
#include "tenspan/cpu/memory/scratch.hpp"
#include "tenspan/cpu/sparse/builds.hpp"
#include "tenspan/cpu/threads/each.hpp"

namespace tenspan::detail {

/// Some runs of entries, and the rows that their sums go to.
template <class Index, class Out>
struct LineBlock {
  const Index* offsets;
  std::int64_t count;
  Out* result;
  std::int64_t stride;
};

template <class T, class Index, class Out>
struct LineSumLoop {
  static constexpr Builds builds = hot_loops<T>.only_if(is_usual_sparse<T, Index>);
  void (*run)(const CompressedSpan<T, Index>& left, Strided<const T> right, std::int64_t columns,
              const LineBlock<Index, Out>& block);
};

template <class T, class Index>
struct GatherSumDriver {
  static constexpr Builds builds = plain_loops<T>.only_if(is_usual_sparse<T, Index>);
  void (*run)(const char* op, const CompressedSpan<T, Index>& left, Strided<const T> right, std::int64_t columns,
              T* result, std::int64_t stride);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/sparse/gather_sum.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class T, class Index>
class GatherSum {
 public:
  /// Null values stand for ones.
  GatherSum(const CompressedSpan<T, Index>& left, Strided<const T> right, std::int64_t columns)
      : left_(left), right_(right), columns_(columns) {}

  /// Overwrites a result whose rows are contiguous.
  void run(const char* op, T* result, std::int64_t stride) const {
    const LinePartition partition(left_.lines, 2 + columns_ / 4);
    // A task may end a line that earlier ones began, and begin one that it does not end. The last piece is their total.
    const Scratch<Sum> pieces(op, columns_, partition.tasks() > 1 ? 2 * partition.tasks() + 1 : 0);
    const Index* const offsets = left_.lines.offsets;
    partition.run([&](std::int64_t task, Cut from, Cut to, std::int64_t /*member*/) {
      if (ends_line(from, to)) sum_run(from.position, offsets[++from.line], pieces.data(2 * task));
      sum_lines(LineBlock<Index, T>{offsets + from.line, to.line - from.line, result + from.line * stride, stride});
      if (is_inside(to))
        sum_run(std::max<std::int64_t>(from.position, offsets[to.line]), to.position, pieces.data(2 * task + 1));
    });
    if (partition.tasks() > 1) join_pieces(partition, pieces, result, stride);
  }

 private:
  using Sum = compute_t<T>;

  [[nodiscard]] bool is_inside(Cut cut) const { return cut.position > left_.lines.offsets[cut.line]; }
  [[nodiscard]] bool ends_line(Cut from, Cut to) const { return is_inside(from) && from.line < to.line; }

  void join_pieces(const LinePartition<Index>& partition, const Scratch<Sum>& pieces, T* result,
                   std::int64_t stride) const {
    Sum* const total = pieces.data(2 * partition.tasks());
    const auto add = [&](const Sum* piece) {
      for (std::int64_t column = 0; column < columns_; ++column) total[column] = plus(total[column], piece[column]);
    };
    std::fill_n(total, columns_, Sum(0));
    Cut from = partition.cut(0);
    for (std::int64_t task = 0; task < partition.tasks(); ++task) {
      const Cut to = partition.cut(task + 1);
      if (ends_line(from, to)) {
        add(pieces.data(2 * task));
        for (std::int64_t column = 0; column < columns_; ++column)
          store(result + from.line * stride + column, std::exchange(total[column], Sum(0)));
      }
      if (is_inside(to)) add(pieces.data(2 * task + 1));
      from = to;
    }
  }

  template <class Out>
  void sum_run(std::int64_t begin, std::int64_t end, Out* row) const {
    const Index bounds[] = {static_cast<Index>(begin), static_cast<Index>(end)};
    sum_lines(LineBlock<Index, Out>{bounds, 1, row, 0});
  }

  template <class Out>
  void sum_lines(const LineBlock<Index, Out>& block) const {
    chosen<LineSumLoop<T, Index, Out>>().run(left_, right_, columns_, block);
  }

  CompressedSpan<T, Index> left_;
  Strided<const T> right_;
  std::int64_t columns_;
};

template <class T, class Index>
constexpr GatherSumDriver<T, Index> fill(Target /*target*/, GatherSumDriver<T, Index> /*entry*/) {
  return {[](const char* op, const CompressedSpan<T, Index>& left, Strided<const T> right, std::int64_t columns,
             T* result, std::int64_t stride) { GatherSum<T, Index>(left, right, columns).run(op, result, stride); }};
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
