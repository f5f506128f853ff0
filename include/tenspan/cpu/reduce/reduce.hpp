#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "tenspan/core/reduction_plan.hpp"
#include "tenspan/cpu/copy/raw_operand.hpp"
#include "tenspan/cpu/reduce/pass.hpp"
#include "tenspan/math/reducers.hpp"

#if TENSPAN_NEEDS_BODIES
#include "tenspan/cpu/reduce/driver.hpp"
#else
namespace tenspan::detail::inline TENSPAN_DRIVERS {
void run_reduction(const ReductionPasses& loops, const void* reducer, ReductionOrder order, AxisSet axes,
                   const RawOperand& input, void* output, const Layout& output_layout);
}  // namespace tenspan::detail::inline TENSPAN_DRIVERS
#endif

namespace tenspan::detail {

/// The loops of one of the `ListedReducers`. They take any target's, since those have the same members.
template <int Number, class T>
struct ListedReduction {
  static constexpr Builds builds = simd_loops<T>;
  ReductionPasses passes;
};

}  // namespace tenspan::detail

#define TENSPAN_LOOPS "tenspan/cpu/reduce/all.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class Reducer, class T>
const ReductionPasses& passes_for() {
  if constexpr (ListedIn<Reducer, ListedReducers<T>>) {
    return chosen<ListedReduction<position_in<Reducer, ListedReducers<T>>, T>>().passes;
  } else {
    static constexpr ReductionPasses own = passes_of<T>(static_cast<const Reducer*>(nullptr));
    return own;
  }
}

/// Reduces `axes` of the source into a target that has them with extent 1, or not at all. An `ArgExtreme` counts
/// positions in row-major order among those axes, which are not empty.
template <class Reducer, class Result, class T, class S>
void reduce_kernel(Cpu /*backend*/, const Reducer& reducer, AxisSet axes, const TensorSpan<Result, S>& target,
                   const TensorSpan<const T, S>& source) {
  if constexpr (TENSPAN_HOST_PASS) {
    constexpr bool finds_positions = OneOf<Reducer, ArgExtreme<false, T>, ArgExtreme<true, T>>;
    run_reduction(passes_for<Reducer, T>(), &reducer, finds_positions ? ReductionOrder::row_major : ReductionOrder::any,
                  axes, raw_operand(source), target.data(), target.layout());
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
