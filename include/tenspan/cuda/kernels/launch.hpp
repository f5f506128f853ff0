#pragma once

// How kernels are declared and started. Each takes one argument, a job, and runs in a line of blocks of one size, so
// that no extent ever meets the limit of 65,535 on a grid's other axes.

#include <cstdint>
#include <type_traits>

#include "tenspan/core/tensor.hpp"
#include "tenspan/cuda/space.hpp"

static_assert(TENSPAN_CUDA_KERNELS, "this header holds CUDA kernels: compile this file with nvcc");

// Loops over a thread's own arrays must be unrolled, or those arrays leave the registers.
#if defined(__CUDA_ARCH__)
#define TENSPAN_DEVICE_UNROLL _Pragma("unroll")
#define TENSPAN_DEVICE_NO_UNROLL _Pragma("unroll 1")
#else
#define TENSPAN_DEVICE_UNROLL
#define TENSPAN_DEVICE_NO_UNROLL
#endif

// A grid constant can be indexed at run time with no copy. CUDA 12 compiles by default for GPUs that have none.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define TENSPAN_GRID_CONSTANT
#else
#define TENSPAN_GRID_CONSTANT __grid_constant__
#endif

// Declares a kernel whose argument is `job`.
#define TENSPAN_KERNEL(name, ...) \
  __global__ void __launch_bounds__(block_size) name(const TENSPAN_GRID_CONSTANT __VA_ARGS__ job)

namespace tenspan::detail::inline TENSPAN_BUILD::gpu {

inline constexpr int block_bits = 8;
inline constexpr int block_size = 1 << block_bits;

/// Enough threads to fill the largest devices several times over. Plans depend on this and never on the device, so
/// that every device adds in the same order.
inline constexpr std::int64_t ample_threads = 1 << 20;

__device__ inline int thread_in_block() { return static_cast<int>(threadIdx.x); }

__device__ inline std::int64_t thread_in_grid() { return std::int64_t{blockIdx.x} * block_size + threadIdx.x; }

inline std::int64_t blocks_for(std::int64_t threads) { return divide_up(threads, block_size); }

/// A kernel's first launch loads its code, for which the pool may have left no room. If a launch failed for that, this
/// makes room and returns true. It throws for any other failure.
inline bool made_room_for_launch(cudaError_t status, int device) {
  if (status != cudaErrorMemoryAllocation) {
    check_cuda(status, "cudaLaunchKernelEx");
    return false;
  }
  dismiss(status);
  release_unused(device);
  return true;
}

/// Queues a kernel on a device's current stream, unless there are no blocks.
template <class Job>
void launch(void (*kernel)(Job), int device, std::int64_t blocks, const Job& job) {
  if (blocks == 0) return;
  if (blocks > INT32_MAX) fail<ShapeError>("CUDA cannot run {} blocks of threads in one kernel", blocks);
  const Queue queue(device);
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(block_size);
  config.stream = queue.stream();
  if (made_room_for_launch(cudaLaunchKernelEx(&config, kernel, job), device)) {
    TENSPAN_CUDA_CALL(cudaLaunchKernelEx, &config, kernel, job);
  }
}

/// Uninitialised device memory for the kernels of one op. With no elements it allocates nothing.
template <class T>
class Scratch {
 public:
  Scratch() = default;
  Scratch(const char* op, std::int64_t count, int device) {
    const auto bytes = static_cast<std::size_t>(checked_multiply(op, count, sizeof(T)));
    if (count > 0) memory_ = allocate_in<Cuda>(op, bytes, alignof(T), device);
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.data()); }

  /// The first elements, row-major.
  [[nodiscard]] TensorSpan<T, Cuda> span(const Shape& shape) const {
    return {data(), Layout("scratch", shape), memory_.device()};
  }

 private:
  Memory memory_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD::gpu
