#pragma once

// The calls of cuFFT, on contiguous lines with no gaps.

#include <cufft.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "tenspan/core/fourier_job.hpp"
#include "tenspan/core/function_ref.hpp"
#include "tenspan/cuda/kernels/launch.hpp"
#include "tenspan/cuda/library_handle.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::gpu {

inline void check_cufft(cufftResult status, const char* call) {
  if (status == CUFFT_SUCCESS) return;
  if (status == CUFFT_ALLOC_FAILED) fail<AllocationError>("cuFFT is out of memory (from {})", call);
  fail<DeviceError>("cuFFT failed (status {} from {})", static_cast<int>(status), call);
}

#define TENSPAN_CUFFT_CALL(function, ...) check_cufft(function(__VA_ARGS__), #function)

/// What cuFFT makes a plan for.
struct CufftShape {
  bool operator==(const CufftShape&) const = default;

  cufftType type;
  std::int64_t length;
  std::int64_t lines;
};

/// The plans that a device used last. Streams can share one because each call brings its own scratch memory.
class CufftPlans {
 public:
  static constexpr std::size_t most_plans = 32;

  /// Calls `action` with the plan for a shape, set to the device's current stream. Threads take turns.
  static void use(const char* op, int device, const CufftShape& shape, FunctionRef<void(cufftHandle)> action) {
    const Queue queue(device);
    CufftPlans& self = per_device<CufftPlans>(device);
    // Freeing memory may run a user's code, so it is done outside the lock.
    Scratch<std::byte> work;
    const std::lock_guard lock(self.mutex_);
    const Plan plan = self.find(shape, device);
    work = {op, static_cast<std::int64_t>(plan.work_bytes), device};
    TENSPAN_CUFFT_CALL(cufftSetStream, plan.handle, queue.stream());
    if (plan.work_bytes > 0) TENSPAN_CUFFT_CALL(cufftSetWorkArea, plan.handle, work.data());
    action(plan.handle);
  }

 private:
  struct Plan {
    CufftShape shape;
    cufftHandle handle;
    std::size_t work_bytes;
  };

  static Plan make(const CufftShape& shape) {
    Plan plan{shape, 0, 0};
    long long length = shape.length;
    TENSPAN_CUFFT_CALL(cufftCreate, &plan.handle);
    try {
      TENSPAN_CUFFT_CALL(cufftSetAutoAllocation, plan.handle, 0);
      TENSPAN_CUFFT_CALL(cufftMakePlanMany64, plan.handle, 1, &length, nullptr, 1, 1, nullptr, 1, 1, shape.type,
                         shape.lines, &plan.work_bytes);
    } catch (const Error&) {
      cufftDestroy(plan.handle);
      throw;
    }
    return plan;
  }

  Plan find(const CufftShape& shape, int device) {
    auto found = plans_.begin();
    while (found != plans_.end() && found->shape != shape) ++found;
    if (found == plans_.end()) found = add(shape, device);
    std::rotate(plans_.begin(), found, found + 1);
    return plans_.front();
  }

  std::vector<Plan>::iterator add(const CufftShape& shape, int device) {
    plans_.reserve(most_plans);
    if (plans_.size() == most_plans) {
      // Some stream may not have reached its last use yet.
      TENSPAN_CUDA_CALL(cudaDeviceSynchronize);
      cufftDestroy(plans_.back().handle);
      plans_.pop_back();
    }
    with_room_for_library(device, [&] { plans_.push_back(make(shape)); });
    return plans_.end() - 1;
  }

  std::mutex mutex_;
  std::vector<Plan> plans_;
};

/// An unscaled transform. One to real values overwrites its source.
template <class T>
void run_cufft(const FourierJob<T>& job, std::int64_t lines, T* target, T* source) {
  constexpr bool is_double = sizeof(T) == sizeof(double);
  using Pair = std::conditional_t<is_double, cufftDoubleComplex, cufftComplex>;
  auto* const from = reinterpret_cast<Pair*>(source);
  auto* const to = reinterpret_cast<Pair*>(target);
  const int direction = job.is_inverse() ? CUFFT_INVERSE : CUFFT_FORWARD;
  cufftType type = is_double ? CUFFT_Z2Z : CUFFT_C2C;
  if (job.has_real_source()) type = is_double ? CUFFT_D2Z : CUFFT_R2C;
  if (job.has_real_target()) type = is_double ? CUFFT_Z2D : CUFFT_C2R;
  CufftPlans::use(job.op, job.device, {type, job.length(), lines}, [&](cufftHandle plan) {
    if constexpr (is_double) {
      if (type == CUFFT_D2Z) TENSPAN_CUFFT_CALL(cufftExecD2Z, plan, source, to);
      if (type == CUFFT_Z2D) TENSPAN_CUFFT_CALL(cufftExecZ2D, plan, from, target);
      if (type == CUFFT_Z2Z) TENSPAN_CUFFT_CALL(cufftExecZ2Z, plan, from, to, direction);
    } else {
      if (type == CUFFT_R2C) TENSPAN_CUFFT_CALL(cufftExecR2C, plan, source, to);
      if (type == CUFFT_C2R) TENSPAN_CUFFT_CALL(cufftExecC2R, plan, from, target);
      if (type == CUFFT_C2C) TENSPAN_CUFFT_CALL(cufftExecC2C, plan, from, to, direction);
    }
  });
}

#undef TENSPAN_CUFFT_CALL

}  // namespace tenspan::detail::inline TENSPAN_BUILD::gpu
