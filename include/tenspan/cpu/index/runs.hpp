#pragma once

// Runs the functors of math/runs.hpp on any backend.

#include <concepts>
#include <cstdint>

#include "tenspan/cpu/table/table.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/math/runs.hpp"

namespace tenspan::detail {

template <class Function>
struct RunLoop {
  static constexpr Builds builds = simd_loops<typename Function::Element>;
  void (*run)(const Function& function, std::int64_t begin, std::int64_t end);
};

}  // namespace tenspan::detail

#define TENSPAN_LOOPS "tenspan/cpu/index/runs.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class Function>
struct RunOfOne {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t index) const { function(index, index + 1); }

  Function function;
};

/// Calls `function(begin, end)` on runs that cover `[0, count)`. `cost` is each result's, in cheap element operations.
template <class Backend, class Function>
void each_run(Backend backend, int device, std::int64_t count, std::int64_t cost, const Function& function) {
  if constexpr (!std::derived_from<Backend, Cpu>) {
    if (count > 0) each_index_kernel(backend, device, count, RunOfOne<Function>{function});
  } else if constexpr (TENSPAN_HOST_PASS) {
    const auto run = chosen<RunLoop<Function>>().run;
    Partition(count, cost).run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
      run(function, begin, end);
    });
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
