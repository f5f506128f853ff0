#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "tenspan/core/config.hpp"
#include "tenspan/core/layout.hpp"
#include "tenspan/core/list.hpp"

namespace tenspan::detail {

/// The most operands of one loop, outputs included.
inline constexpr int max_operands = 8;

/// One axis of a loop: its extent, and each operand's stride along it in elements.
struct LoopAxis {
  std::int64_t extent = 1;
  std::int64_t strides[max_operands]{};
};

/// What the two innermost axes of a loop look like, which decides the inner loop that suits it.
enum class LoopKind : std::uint8_t {
  /// Along the innermost axis every operand is contiguous or constant.
  rows,
  /// Some operand is contiguous along the second axis instead, so the loop should work in tiles.
  transposed,
  /// Anything else.
  strided,
};

/// A loop over several operands at once, with as few axes as possible, innermost first. Every backend starts here.
struct LoopPlan {
  int operands = 0;
  /// The axes in use. Axes 0 and 1 can always be read: if unused they have extent 1.
  int rank = 0;
  LoopKind kind = LoopKind::rows;
  /// Where each operand starts, in elements from its first.
  std::int64_t offsets[max_operands]{};
  LoopAxis axes[max_rank];

  /// The number of iterations of the axes from `first` outwards.
  [[nodiscard, gnu::noinline]] TENSPAN_HOST_DEVICE std::int64_t count_from(int first) const {
    std::int64_t count = 1;
    for (int axis = first; axis < rank; ++axis) count *= axes[axis].extent;
    return count;
  }

  /// Each operand's offset at one iteration of the axes from `first` outwards.
  [[gnu::noinline]] TENSPAN_HOST_DEVICE void locate(int first, std::int64_t iteration, std::int64_t* result) const {
    for (int operand = 0; operand < operands; ++operand) result[operand] = offsets[operand];
    for (int axis = first; axis < rank && iteration > 0; ++axis) {
      const std::int64_t index = iteration % axes[axis].extent;
      iteration /= axes[axis].extent;
      for (int operand = 0; operand < operands; ++operand) result[operand] += index * axes[axis].strides[operand];
    }
  }

  /// Adds an axis outside those that are there.
  void add_outer(const LoopAxis& axis) {
    if (axis.extent != 1) axes[rank++] = axis;
  }

  /// Makes one operand's strides positive, and orders the axes by them.
  [[gnu::noinline]] void order_by(int leader) {
    for (int axis = 0; axis < rank; ++axis) {
      if (axes[axis].strides[leader] < 0) reverse(axes[axis]);
    }
    // An axis along which the leader stands still says nothing about locality, so it goes outermost.
    const auto key = [leader](const LoopAxis& axis) { return static_cast<std::uint64_t>(axis.strides[leader] - 1); };
    for (int axis = 1; axis < rank; ++axis) {
      for (int place = axis; place > 0 && key(axes[place]) < key(axes[place - 1]); --place) {
        std::swap(axes[place], axes[place - 1]);
      }
    }
  }

  /// Whether every operand's step along `outer` carries on from where `inner` ends.
  [[nodiscard]] bool continues(const LoopAxis& inner, const LoopAxis& outer) const {
    for (int operand = 0; operand < operands; ++operand) {
      if (outer.strides[operand] != inner.strides[operand] * inner.extent) return false;
    }
    return true;
  }

  /// Joins neighbouring axes that every operand walks as one.
  [[gnu::noinline]] void merge_axes() {
    int kept = 0;
    for (int axis = 1; axis < rank; ++axis) {
      if (continues(axes[kept], axes[axis])) {
        axes[kept].extent *= axes[axis].extent;
      } else {
        axes[++kept] = axes[axis];
      }
    }
    if (kept == 0) axes[1] = {};
    rank = std::min(rank, kept + 1);
  }

 private:
  void reverse(LoopAxis& axis) {
    for (int operand = 0; operand < operands; ++operand) {
      offsets[operand] += (axis.extent - 1) * axis.strides[operand];
      axis.strides[operand] = -axis.strides[operand];
    }
  }
};

/// Sets the plan's kind, and moves next to the innermost axis the one along which a transposed operand is contiguous.
TENSPAN_SHARED void classify(LoopPlan& plan) {
  for (int operand = 0; operand < plan.operands; ++operand) {
    const std::int64_t stride = plan.axes[0].strides[operand];
    if (stride == 0 || stride == 1) continue;
    plan.kind = LoopKind::strided;
    for (int axis = 1; axis < plan.rank && stride != -1; ++axis) {
      if (std::abs(plan.axes[axis].strides[operand]) != 1) continue;
      for (; axis > 1; --axis) std::swap(plan.axes[axis], plan.axes[axis - 1]);
      plan.kind = LoopKind::transposed;
      return;
    }
  }
}

/// The loop over `shape` in row-major order, with each layout broadcast to it. A null layout is a constant.
TENSPAN_OUTLINED LoopPlan plan_ordered_loop(const Shape& shape, List<const Layout*> layouts) {
  LoopPlan plan;
  plan.operands = static_cast<int>(layouts.size());
  for (std::int64_t axis = shape.size() - 1; axis >= 0; --axis) {
    LoopAxis next{.extent = shape[axis]};
    for (std::size_t operand = 0; operand < layouts.size(); ++operand) {
      if (layouts[operand] != nullptr) next.strides[operand] = layouts[operand]->broadcast_stride(axis, shape.size());
    }
    plan.add_outer(next);
  }
  plan.merge_axes();
  return plan;
}

/// The loop over `shape` in the order that suits the first layout, which is the output's.
TENSPAN_OUTLINED LoopPlan plan_loop(const Shape& shape, List<const Layout*> layouts) {
  LoopPlan plan = plan_ordered_loop(shape, layouts);
  plan.order_by(0);
  plan.merge_axes();
  classify(plan);
  return plan;
}

}  // namespace tenspan::detail
