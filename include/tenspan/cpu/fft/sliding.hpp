#pragma once

// The sums of a short convolution, term by term.

#include <algorithm>
#include <cstdint>

#include "tenspan/cpu/table/table.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace tenspan::detail {

template <class T>
struct SlidingLoop {
  static constexpr Builds builds = hot_loops<T>;

  /// Sum i is that of `samples[i + tap] * weights[tap]`.
  void (*run)(T* sums, std::int64_t count, const T* samples, const T* weights, std::int64_t taps);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/fft/sliding.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// For more, sums in one register would gather too much rounding error.
inline constexpr std::int64_t most_sliding_taps = 256;

template <class T>
void slide_weights(T* sums, std::int64_t count, const T* samples, const T* weights, std::int64_t taps) {
  if constexpr (TENSPAN_HOST_PASS) {
    constexpr std::int64_t run = 1024;
    Partition(divide_up(count, run), run + run / 4 * taps)
        .run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
          chosen<SlidingLoop<T>>().run(sums + begin * run, std::min(end * run, count) - begin * run,
                                       samples + begin * run, weights, taps);
        });
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
