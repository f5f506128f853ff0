#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "tenspan/core/reduction_plan.hpp"
#include "tenspan/cuda/kernels/sweep.hpp"
#include "tenspan/cuda/kernels/teams.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::gpu {

/// How a reduction is shared out. Results are numbered in row-major order, by the plan's companion.
struct ReductionShares {
  /// The packs that a thread loads before it uses any.
  static constexpr int depth = 4;
  /// The bounds on the packs that one thread folds. The upper one is what keeps sums accurate.
  static constexpr int fewest_packs = 8;
  static constexpr int most_packs = 256;
  /// The operand of `reduced` that numbers its elements.
  static constexpr int position = 1;

  ReductionShares(const ReductionPlan& plan, int width, bool aligned)
      : along_results(!runs_along_elements(plan, width)),
        kept(plan.kept, along_results ? width : 1,
             {along_results && aligned && keeps_packs_aligned(plan.reduced, 0, width), false, false}),
        reduced(numbered(plan.reduced), along_results ? 1 : width,
                {!along_results && aligned && keeps_packs_aligned(plan.kept, 0, width), false}),
        teams(Teams::choose(kept.size(), reduced.size(), depth, !along_results)),
        groups(teams.blocks_for(kept.size())) {
    const std::int64_t each = divide_up(reduced.size(), teams.size());
    const std::int64_t to_fill = std::min(ample_threads / block_size / groups, each / fewest_packs);
    share = round_up(divide_up(each, std::max({to_fill, divide_up(each, most_packs), std::int64_t{1}})), depth) *
            teams.size();
    splits = share > 0 ? divide_up(reduced.size(), share) : 1;
  }

  static bool runs_along_elements(const ReductionPlan& plan, int width) {
    const LoopAxis& inner = plan.reduced.axes[0];
    return plan.kept.rank == 0 ||
           (inner.extent >= 2 * width && std::abs(inner.strides[0]) <= std::abs(plan.kept.axes[0].strides[0]));
  }

  static LoopPlan numbered(LoopPlan plan) {
    std::int64_t stride = 1;
    for (int axis = 0; axis < plan.rank; stride *= plan.axes[axis++].extent) plan.axes[axis].strides[position] = stride;
    return plan;
  }

  /// Whether the lanes of a pack belong to different results.
  bool along_results;
  Sweep<3> kept;
  Sweep<2> reduced;
  Teams teams;
  /// The blocks that cover the results once.
  std::int64_t groups;
  /// How many times they are covered, and the packs of `reduced` that each time takes.
  std::int64_t splits;
  std::int64_t share;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD::gpu
