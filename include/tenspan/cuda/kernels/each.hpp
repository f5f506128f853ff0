#pragma once

// A thread for each index, line or entry. The functor is TENSPAN_HOST_DEVICE, and its calls run in any order.

#include <cstdint>
#include <type_traits>

#include "tenspan/core/compressed_span.hpp"
#include "tenspan/cuda/kernels/launch.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {
namespace gpu {

template <class Function>
struct EachJob {
  std::int64_t count;
  Function function;
};

template <class Function>
TENSPAN_KERNEL(each_index_on_device, EachJob<Function>) {
  if (thread_in_grid() < job.count) job.function(thread_in_grid());
}

/// Each entry searches for its own line, so that a long line is shared among as many threads as it has entries.
template <class Index, class Function>
struct WithLine {
  __device__ void operator()(std::int64_t position) const { function(lines.line_of(position), position); }

  detail::Lines<Index> lines;
  Function function;
};

}  // namespace gpu

/// Calls `function(index)` for each index below `count`.
template <class Function>
void each_index_kernel(Gpu /*backend*/, int device, std::int64_t count, const Function& function) {
  static_assert(std::is_trivially_copyable_v<Function>, "a kernel's functor is copied to the device as bytes");
  gpu::launch(&gpu::each_index_on_device<Function>, device, gpu::blocks_for(count),
              gpu::EachJob<Function>{count, function});
}

/// Calls `function(line)` for each line.
template <class Index, class Function>
void each_line_kernel(Gpu /*backend*/, const Lines<Index>& lines, const Function& function) {
  each_index_kernel(Gpu{}, lines.device, lines.count, function);
}

/// Calls `function(line, position)` for each entry.
template <class Index, class Function>
void each_entry_kernel(Gpu /*backend*/, const Lines<Index>& lines, const Function& function) {
  each_index_kernel(Gpu{}, lines.device, lines.entries, gpu::WithLine<Index, Function>{lines, function});
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
