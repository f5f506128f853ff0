#pragma once

#include <cstdint>

#include "tenspan/core/axes.hpp"
#include "tenspan/core/loop_plan.hpp"

namespace tenspan::detail {

/// A reduction as two nested loops. Every backend starts here.
struct ReductionPlan {
  static constexpr int input = 0;
  static constexpr int output = 1;
  static constexpr int companion = 2;

  /// Over the results, for the input, the output and any companion.
  LoopPlan kept;
  /// Over the elements of one result, for the input alone.
  LoopPlan reduced;
  /// The number of elements in one result.
  std::int64_t count = 0;
};

/// The quantiles that a kernel is to find. Its target is the first one's; each other lies `stride` elements further on.
struct Quantiles {
  List<double> fractions;
  std::int64_t stride;
};

/// Whether a reduction may visit its elements in any order, or must number them in row-major order.
enum class ReductionOrder : std::uint8_t { any, row_major };

/// The shape that is left when `axes` are reduced, and dropped or kept with extent 1.
TENSPAN_SHARED Shape reduced_shape(const Shape& shape, AxisSet axes, bool keep_axes) {
  Shape result;
  for (std::int64_t axis = 0; axis < shape.size(); ++axis) {
    if (keep_axes || !axes.contains(axis)) result.push_back(axes.contains(axis) ? 1 : shape[axis]);
  }
  return result;
}

/// Plans the reduction of `axes` into an output that has either of their `reduced_shape`s. A `companion` is a second
/// layout of the output's shape.
TENSPAN_SHARED ReductionPlan plan_reduction(const Layout& input, AxisSet axes, const Layout& output,
                                            ReductionOrder order, const Layout* companion = nullptr) {
  ReductionPlan plan;
  plan.kept.operands = companion != nullptr ? 3 : 2;
  plan.reduced.operands = 1;
  std::int64_t output_axis = output.rank();
  for (std::int64_t axis = input.rank() - 1; axis >= 0; --axis) {
    LoopAxis next{.extent = input.shape()[axis], .strides = {input.size() > 0 ? input.strides()[axis] : 0}};
    if (!axes.contains(axis) || output.rank() == input.rank()) --output_axis;
    if (!axes.contains(axis)) {
      next.strides[ReductionPlan::output] = output.strides()[output_axis];
      if (companion != nullptr) next.strides[ReductionPlan::companion] = companion->strides()[output_axis];
    }
    (axes.contains(axis) ? plan.reduced : plan.kept).add_outer(next);
  }
  plan.kept.order_by(ReductionPlan::input);
  plan.kept.merge_axes();
  if (order == ReductionOrder::any) plan.reduced.order_by(ReductionPlan::input);
  plan.reduced.merge_axes();
  plan.count = plan.reduced.count_from(0);
  return plan;
}

}  // namespace tenspan::detail
