#pragma once

#include "tenspan/core/build.hpp"

// Reassociation undoes the range reductions in math/, and finite-only arithmetic erases every NaN test.
#if defined(__FAST_MATH__) || defined(_M_FP_FAST) || defined(__ASSOCIATIVE_MATH__) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Tenspan needs IEEE arithmetic: build this file without -ffast-math, -Ofast and their parts, or /fp:fast"
#endif

/// Marks a function that CUDA kernels may call too.
#if defined(__CUDACC__)
#define TENSPAN_HOST_DEVICE __host__ __device__
#else
#define TENSPAN_HOST_DEVICE
#endif

// nvcc reads a file twice. Its pass for the device refuses a host-device function that calls host code, such as
// `std::complex`'s, even if only the host runs it. The CPU's kernels therefore keep their bodies from that pass.
#if defined(__CUDA_ARCH__)
#define TENSPAN_HOST_PASS false
#else
#define TENSPAN_HOST_PASS true
#endif

#define TENSPAN_PRAGMA(text) _Pragma(#text)

// Forced inlining keeps SIMD values in registers. Unoptimised builds gain nothing from it but huge stack frames.
// It is never put on a lambda, whose attributes nvcc drops.
#if TENSPAN_GNU && defined(__OPTIMIZE__)
#define TENSPAN_INLINE [[gnu::always_inline]] inline
#else
#define TENSPAN_INLINE inline
#endif

// The same, for a function that kernels may call too.
#define TENSPAN_ANYWHERE TENSPAN_HOST_DEVICE TENSPAN_INLINE

// nvcc hands GCC's pragmas on, but warns that it does not know them.
#if defined(__CUDACC__)
#define TENSPAN_GCC_PRAGMA(text)     \
  TENSPAN_PRAGMA(nv_diagnostic push) \
  TENSPAN_PRAGMA(nv_diag_suppress 1675) TENSPAN_PRAGMA(GCC text) TENSPAN_PRAGMA(nv_diagnostic pop)
#elif TENSPAN_GNU
#define TENSPAN_GCC_PRAGMA(text) TENSPAN_PRAGMA(GCC text)
#else
#define TENSPAN_GCC_PRAGMA(text)
#endif

#if defined(__CUDA_ARCH__) || !defined(__OPTIMIZE__)
#define TENSPAN_UNROLL(count)
#else
#define TENSPAN_UNROLL(count) TENSPAN_GCC_PRAGMA(unroll count)
#endif

// Promises that no iteration of the next loop depends on another. Clang finds out for itself with a run-time check.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDA_ARCH__)
#define TENSPAN_INDEPENDENT_ITERATIONS TENSPAN_GCC_PRAGMA(ivdep)
#else
#define TENSPAN_INDEPENDENT_ITERATIONS
#endif
