#pragma once

// Activations of sums that are still in the level 1 cache.

#include <algorithm>
#include <cstdint>

#include "tenspan/cpu/layers/planes.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/math/functions.hpp"

namespace tenspan::detail {

template <class T>
struct ActivationLoop {
  static constexpr Builds builds = hot_loops<T>;
  void (*run)(const ActivationSetting& activation, T* values, std::int64_t count, std::int64_t rows,
              std::int64_t stride);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/layers/activate.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_LAYERS {

/// In place, and on whole registers: `count` values in each row.
template <class T>
TENSPAN_INLINE void activate_run(const ActivationSetting& activation, T* values, std::int64_t count,
                                 std::int64_t rows = 1, std::int64_t stride = 0) {
  if (activation.kind != ActivationKind::none) chosen<ActivationLoop<T>>().run(activation, values, count, rows, stride);
}

/// The same for one row, with no access past its end.
template <class T>
void activate_exactly(const ActivationSetting& activation, T* values, std::int64_t count) {
  if (activation.kind == ActivationKind::none) return;
  const std::int64_t whole = count - count % layer_lanes<T>();
  activate_run(activation, values, whole);
  if (whole == count) return;
  alignas(host_alignment) T rest[host_alignment / sizeof(T)] = {};
  std::copy(values + whole, values + count, rest);
  activate_run(activation, rest, count - whole);
  std::copy_n(rest, count - whole, values + whole);
}

/// The two are apart, or the same.
template <class T>
void activate_all(const ActivationSetting& activation, const T* input, T* output, std::int64_t count) {
  Partition(count, 2).run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
    constexpr std::int64_t room = 1024;
    alignas(host_alignment) T values[room];
    for (; begin < end; begin += room) {
      const std::int64_t length = std::min(room, end - begin);
      std::fill(std::copy_n(input + begin, length, values), values + round_up(length, layer_lanes<T>()), T(0));
      activate_run(activation, values, length);
      std::copy_n(values, length, output + begin);
    }
  });
}

TENSPAN_LAYER_INSTANCE(void activate_all(const ActivationSetting&, const float*, float*, std::int64_t));
TENSPAN_LAYER_INSTANCE(void activate_all(const ActivationSetting&, const double*, double*, std::int64_t));

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
