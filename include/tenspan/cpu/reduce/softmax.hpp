#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "tenspan/cpu/copy/around_axis.hpp"
#include "tenspan/math/functions.hpp"

namespace tenspan::detail {

inline constexpr std::int64_t softmax_strip_width = 256;

template <bool Logarithm, class T>
struct SoftmaxLoops {
  static constexpr Builds builds = hot_loops<T>;
  void (*rows)(T* target, const T* source, std::int64_t rows, std::int64_t length);
  /// Takes at most a strip of them.
  void (*columns)(T* target, const T* source, std::int64_t rows, std::int64_t columns, std::int64_t stride);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/reduce/softmax.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <bool Logarithm, class T>
void run_softmax(T* target, const T* source, const AroundAxis& around) {
  constexpr std::int64_t cost = 4;
  const auto& loops = chosen<SoftmaxLoops<Logarithm, T>>();
  const std::int64_t length = around.length;
  if (around.inner > 1) {
    return for_each_strip(around, softmax_strip_width, cost, [&](std::int64_t first, std::int64_t columns) {
      loops.columns(target + first, source + first, length, columns, around.inner);
    });
  }
  Partition(around.outer, cost * length).run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
    loops.rows(target + begin * length, source + begin * length, end - begin, length);
  });
}

/// Softmax, or its logarithm, along one axis. The target is apart from the source, or the very same view.
template <bool Logarithm, class T, class S>
void softmax_kernel(Cpu /*backend*/, const char* op, std::bool_constant<Logarithm> /*logarithm*/, std::int64_t axis,
                    const TensorSpan<T, S>& target, const TensorSpan<const T, S>& source) {
  if constexpr (TENSPAN_HOST_PASS) run_around_axis(op, axis, target, source, &run_softmax<Logarithm, T>);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
