#pragma once

#include <cstdint>
#include <cstdlib>

#include "tenspan/cuda/kernels/sweep.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::gpu {

/// The loop over the lines along an axis of a target and a source, operands 0 and 1, and how those lines lie.
struct Lines {
  Lines(std::int64_t axis, const Layout& target, const Layout& source)
      : starts(plan_loop(target.shape().with(axis, 1), {&target, &source})),
        along{target.shape()[axis], {target.strides()[axis], source.strides()[axis]}} {}

  [[nodiscard]] std::int64_t count() const { return starts.count_from(0); }

  /// Whether a line's elements lie closer together than the lines do.
  [[nodiscard]] bool are_contiguous() const {
    return starts.rank == 0 || std::abs(along.strides[1]) <= std::abs(starts.axes[0].strides[1]);
  }

  /// Whether every line of an operand can start a pack, given its first element.
  template <class T>
  [[nodiscard]] bool start_packs(int operand, const T* first, int width) const {
    return starts_pack(first, width) && keeps_packs_aligned(starts, operand, width);
  }

  LoopPlan starts;
  LoopAxis along;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD::gpu
