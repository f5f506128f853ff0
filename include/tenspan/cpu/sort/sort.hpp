#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "tenspan/cpu/elementwise/elementwise.hpp"
#include "tenspan/cpu/sort/argsort.hpp"

namespace tenspan::detail {

template <class T>
struct SortLoop {
  static constexpr Builds builds = simd_loops<T>;
  void (*run)(const char* op, std::int64_t axis, const TensorSpan<T>& target, const TensorSpan<const T>& source);
};

}  // namespace tenspan::detail

#define TENSPAN_LOOPS "tenspan/cpu/sort/all.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Sorts along one axis, NaN last. The target is apart from the source, or the very same view.
template <class T, class S>
void sort_kernel(Cpu /*backend*/, const char* op, std::int64_t axis, const TensorSpan<T, S>& target,
                 const TensorSpan<const T, S>& source) {
  chosen<SortLoop<T>>().run(op, axis, on_host(target), on_host(source));
}

/// For each value, how many elements of the one sorted axis come before it; equal ones count if `after_equal`.
template <class T, class S>
void searchsorted_kernel(Cpu /*backend*/, bool after_equal, const TensorSpan<std::int64_t, S>& target,
                         const TensorSpan<const T, S>& sorted, const TensorSpan<const T, S>& values) {
  elementwise_kernel(Cpu{}, CountBefore<T>{sorted.data(), sorted.strides()[0], sorted.size(), after_equal}, target,
                     values);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
