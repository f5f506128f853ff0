#pragma once

// Walking a loop plan, in rows or in two-dimensional tiles.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "tenspan/core/function_ref.hpp"
#include "tenspan/core/loop_plan.hpp"
#include "tenspan/cpu/copy/raw_operand.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// A rectangle of a loop's two innermost axes.
struct Tile {
  /// Each operand's offset, in elements.
  std::int64_t offsets[max_operands];
  std::int64_t rows;
  std::int64_t columns;
  /// Where the tile starts along the innermost axis.
  std::int64_t first_column;
};

/// Trades a tiny second axis for the longest outer one, so that tiles are large enough to repay their set-up.
[[gnu::noinline]] inline void lengthen_second_axis(LoopPlan& plan) {
  constexpr std::int64_t tiny = 64;
  if (plan.axes[0].extent * plan.axes[1].extent >= tiny) return;
  for (int axis = 2; axis < plan.rank; ++axis) {
    if (plan.axes[axis].extent > 2 * plan.axes[1].extent) std::swap(plan.axes[axis], plan.axes[1]);
  }
}

/// A loop that is not empty, cut into numbered tiles of at most `width` columns and `capacity` elements.
class Tiling {
 public:
  /// Tiles are numbered row by row, or column by column if `downwards`.
  [[gnu::noinline]] Tiling(const LoopPlan& plan, std::int64_t width, std::int64_t capacity, bool downwards = false)
      : plan_(&plan),
        columns_(std::min(plan.axes[0].extent, width)),
        rows_(std::min(plan.axes[1].extent, aligned_rows(capacity / columns_))),
        across_(divide_up(plan.axes[0].extent, columns_)),
        down_(divide_up(plan.axes[1].extent, rows_)),
        downwards_(downwards) {}

  /// The tiles as work for threads, where each element costs `cost` cheap operations.
  [[nodiscard]] Partition partition(std::int64_t cost = 1) const {
    return {across_ * down_ * plan_->count_from(2), rows_ * columns_ * cost};
  }

  [[nodiscard, gnu::noinline]] Tile operator[](std::int64_t index) const {
    const LoopAxis* axes = plan_->axes;
    const std::int64_t column = (downwards_ ? index / down_ : index) % across_ * columns_;
    const std::int64_t row = (downwards_ ? index : index / across_) % down_ * rows_;
    Tile tile{{}, std::min(rows_, axes[1].extent - row), std::min(columns_, axes[0].extent - column), column};
    plan_->locate(2, index / across_ / down_, tile.offsets);
    for (int operand = 0; operand < plan_->operands; ++operand) {
      tile.offsets[operand] += row * axes[1].strides[operand] + column * axes[0].strides[operand];
    }
    return tile;
  }

 private:
  /// Tiles of rows that follow on then start as aligned as the first.
  static std::int64_t aligned_rows(std::int64_t rows) { return rows < 16 ? rows : rows / 16 * 16; }

  const LoopPlan* plan_;
  std::int64_t columns_;
  std::int64_t rows_;
  std::int64_t across_;
  std::int64_t down_;
  bool downwards_;
};

/// Calls `row(offsets)` for each run of the innermost axis, in order, on this thread.
template <class Row>
void for_each_row(const LoopPlan& plan, Row row) {
  const std::int64_t panels = plan.count_from(0) > 0 ? plan.count_from(2) : 0;
  for (std::int64_t panel = 0; panel < panels; ++panel) {
    std::int64_t offsets[max_operands]{};
    plan.locate(2, panel, offsets);
    for (std::int64_t index = 0; index < plan.axes[1].extent; ++index) {
      row(std::as_const(offsets));
      for (int operand = 0; operand < plan.operands; ++operand) offsets[operand] += plan.axes[1].strides[operand];
    }
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
