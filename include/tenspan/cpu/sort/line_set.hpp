#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>

#include "tenspan/cpu/copy/tiles.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// The lines along one axis of several views that agree in every other extent. The first is the source.
class LineSet {
 public:
  /// Neighbouring lines come in bundles of at most `width`, if there are `fewest` of them.
  LineSet(std::int64_t axis, std::initializer_list<const Layout*> layouts, std::int64_t width = 1,
          std::int64_t fewest = 1)
      : plan_(make_plan(axis, layouts)),
        width_(plan_.axes[0].extent >= fewest ? width : 1),
        across_(divide_up(plan_.axes[0].extent, width_)),
        partition_(across_ * plan_.count_from(1), sorting_cost * width_ * (*layouts.begin())->shape()[axis]) {}

  [[nodiscard]] std::int64_t width() const { return width_; }

  /// From one line of a bundle to the next.
  [[nodiscard]] std::int64_t step(int operand) const { return plan_.axes[0].strides[operand]; }

  [[nodiscard]] std::int64_t members() const { return partition_.members(); }

  /// Calls `bundle(offsets, lines, member)` for each, on threads.
  void run(FunctionRef<void(const std::int64_t*, std::int64_t, std::int64_t)> bundle) const {
    partition_.run([&](std::int64_t begin, std::int64_t end, std::int64_t member) {
      for (std::int64_t index = begin; index < end; ++index) {
        std::int64_t offsets[max_operands]{};
        const std::int64_t first = index % across_ * width_;
        plan_.locate(0, index / across_ * plan_.axes[0].extent + first, offsets);
        bundle(offsets, std::min(width_, plan_.axes[0].extent - first), member);
      }
    });
  }

 private:
  static constexpr std::int64_t sorting_cost = 16;

  static LoopPlan make_plan(std::int64_t axis, std::initializer_list<const Layout*> layouts) {
    const Shape starts = (*layouts.begin())->shape().with(axis, 1);
    return plan_loop(starts, layouts);
  }

  LoopPlan plan_;
  std::int64_t width_;
  std::int64_t across_;
  Partition partition_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
