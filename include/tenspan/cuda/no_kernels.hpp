#pragma once

// What stands for the kernels in a file that nvcc does not compile: one error that says so.

#include "tenspan/core/dtype.hpp"
#include "tenspan/core/linalg_jobs.hpp"
#include "tenspan/core/matmul_plan.hpp"
#include "tenspan/cuda/space.hpp"

/// Whether this file can do linear algebra on a device, which needs nvcc and cuSOLVER.
#if TENSPAN_CUDA_KERNELS && __has_include(<cusolverDn.h>)
#define TENSPAN_CUDA_LINALG 1
#else
#define TENSPAN_CUDA_LINALG 0

namespace tenspan::detail::inline TENSPAN_BUILD {

template <std::derived_from<Gpu> Backend, class Job>
FirstFailure linalg_kernel(Backend /*backend*/, const char* /*op*/, const Job& /*job*/) {
  static_assert(never<Backend>, "linear algebra on CUDA needs nvcc to compile this file, and a toolkit with cuSOLVER");
  return {};
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD

#endif

/// Whether it can do Fourier transforms there, which need nvcc and cuFFT.
#if TENSPAN_CUDA_KERNELS && __has_include(<cufft.h>)
#define TENSPAN_CUDA_FFT 1
#else
#define TENSPAN_CUDA_FFT 0

namespace tenspan::detail::inline TENSPAN_BUILD {

template <std::derived_from<Gpu> Backend, class Job>
void fourier_kernel(Backend /*backend*/, const Job& /*job*/) {
  static_assert(never<Backend>, "an FFT on CUDA needs nvcc to compile this file, and a toolkit with cuFFT");
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD

#endif

#if !TENSPAN_CUDA_KERNELS

namespace tenspan::detail::inline TENSPAN_BUILD {

// Every op comes to the one instantiation, so that an op made of several kernels gives a single error.
template <class Backend>
void refuse_kernel() {
  static_assert(never<Backend>,
                "this op runs a CUDA kernel: compile this file with nvcc. Only allocation, copies, and matrix products "
                "of floats work without it");
}

#define TENSPAN_NEEDS_NVCC(kernel)                                      \
  template <std::derived_from<Gpu> Backend, class... Arguments>         \
  void kernel(Backend /*backend*/, const Arguments&... /*arguments*/) { \
    refuse_kernel<Backend>();                                           \
  }

TENSPAN_NEEDS_NVCC(argsort_kernel)
TENSPAN_NEEDS_NVCC(check_indices_kernel)
TENSPAN_NEEDS_NVCC(each_entry_kernel)
TENSPAN_NEEDS_NVCC(each_index_kernel)
TENSPAN_NEEDS_NVCC(each_line_kernel)
TENSPAN_NEEDS_NVCC(elementwise_kernel)
TENSPAN_NEEDS_NVCC(extract_kernel)
TENSPAN_NEEDS_NVCC(gather_kernel)
TENSPAN_NEEDS_NVCC(gather_sum_kernel)
TENSPAN_NEEDS_NVCC(generate_kernel)
TENSPAN_NEEDS_NVCC(nonzero_kernel)
TENSPAN_NEEDS_NVCC(quantile_kernel)
TENSPAN_NEEDS_NVCC(reduce_kernel)
TENSPAN_NEEDS_NVCC(scan_kernel)
TENSPAN_NEEDS_NVCC(scatter_kernel)
TENSPAN_NEEDS_NVCC(searchsorted_kernel)
TENSPAN_NEEDS_NVCC(softmax_kernel)
TENSPAN_NEEDS_NVCC(sort_kernel)

#undef TENSPAN_NEEDS_NVCC

template <std::derived_from<Gpu> Backend, Exact T, class... Arguments>
void matmul_kernel(Backend /*backend*/, const char* /*op*/, const MatmulPlan& /*plan*/, T /*alpha*/,
                   const Arguments&... /*arguments*/) {
  refuse_kernel<Backend>();
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD

#endif
