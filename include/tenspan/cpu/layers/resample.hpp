#pragma once

#include <cstddef>
#include <cstdint>

#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/cpu/table/table.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/math/sampling.hpp"

namespace tenspan::detail {

template <class T>
struct ResampleLoop {
  static constexpr Builds builds = simd_loops<T>;
  void (*run)(const char* op, const Resampling<T>& job);
};

}  // namespace tenspan::detail

#define TENSPAN_LOOPS "tenspan/cpu/layers/resample.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class T>
void resample_on_cpu(const char* op, const Resampling<T>& job) {
  chosen<ResampleLoop<T>>().run(op, job);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
