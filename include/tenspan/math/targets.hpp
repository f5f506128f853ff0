#pragma once

// A target is an instruction set for which loops are compiled: the file's own, and on x86-64 perhaps AVX2 and AVX-512.
// Code that uses registers lies in `.inl` files, which each_target.inl reads once for each, into a namespace of its
// own.

#include "tenspan/core/config.hpp"

// The wider targets, and whether they get every loop or only the hot ones. `tenspan::compiled` chooses for its sources.
#if defined(TENSPAN_BUILD_AVX2)
#define TENSPAN_WIDENS_EVERY_LOOP 1
#else
#define TENSPAN_WIDENS_EVERY_LOOP 0
#if TENSPAN_SIMD && TENSPAN_X86 && !TENSPAN_COMPILED && !defined(TENSPAN_NO_DISPATCH) && !defined(__CUDACC__)
#define TENSPAN_BUILD_AVX2 (TENSPAN_FLAGS_RANK < 4)
#define TENSPAN_BUILD_AVX512 (TENSPAN_FLAGS_RANK < 5)
#else
#define TENSPAN_BUILD_AVX2 0
#define TENSPAN_BUILD_AVX512 0
#endif
#endif

#define TENSPAN_OWN_TARGET TENSPAN_JOIN(TENSPAN_BUILD, _own)
#define TENSPAN_AVX2_TARGET TENSPAN_JOIN(TENSPAN_BUILD, _for_avx2)
#define TENSPAN_AVX512_TARGET TENSPAN_JOIN(TENSPAN_BUILD, _for_avx512)

// What the target that is being read has. The compiler's own macros tell only of the file's flags.
#define TENSPAN_XSIMD (TENSPAN_TARGET_RANK == 0 && TENSPAN_OWN_XSIMD)
#define TENSPAN_REACHES(rank) (TENSPAN_SIMD && (TENSPAN_TARGET_RANK >= (rank) || TENSPAN_FLAGS_RANK >= (rank)))
#define TENSPAN_SSE4 TENSPAN_REACHES(2)
#define TENSPAN_AVX2 TENSPAN_REACHES(3)
#define TENSPAN_F16C TENSPAN_REACHES(4)
#define TENSPAN_AVX512 TENSPAN_REACHES(5)
#define TENSPAN_QUICK_DIVISION (TENSPAN_TARGET_RANK == 0 && TENSPAN_TUNED_FOR_ZEN)
#if defined(__FMA__) || TENSPAN_ARM || defined(__CUDA_ARCH__)
#define TENSPAN_FMA 1
#else
#define TENSPAN_FMA (TENSPAN_TARGET_RANK > 0)
#endif

#define TENSPAN_FEATURES_4 "avx2,fma,f16c,bmi,bmi2,lzcnt,popcnt"
#define TENSPAN_FEATURES_5 "avx2,fma,f16c,bmi,bmi2,lzcnt,popcnt,avx512f,avx512vl,avx512bw,avx512dq,avx512cd"

// Gives one function the instructions of the target that is being read.
#define TENSPAN_IN_TARGET TENSPAN_JOIN(TENSPAN_IN_TARGET_, TENSPAN_TARGET_RANK)
#define TENSPAN_IN_TARGET_0
#define TENSPAN_IN_TARGET_4 [[gnu::target(TENSPAN_FEATURES_4)]]
#define TENSPAN_IN_TARGET_5 [[gnu::target(TENSPAN_FEATURES_5)]]

// Gives them to all the functions between the two.
#if defined(__clang__)
#define TENSPAN_BEGIN_TARGET(features) \
  TENSPAN_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define TENSPAN_END_TARGET TENSPAN_PRAGMA(clang attribute pop)
#else
#define TENSPAN_BEGIN_TARGET(features) TENSPAN_PRAGMA(GCC push_options) TENSPAN_PRAGMA(GCC target(features))
#define TENSPAN_END_TARGET TENSPAN_PRAGMA(GCC pop_options)
#endif

namespace tenspan::detail {

namespace TENSPAN_OWN_TARGET {}

// Everything outside a target uses the file's own. An inline namespace would also offer its functions to the wider
// targets, through the types that they share.
using namespace TENSPAN_OWN_TARGET;  // NOLINT(google-build-using-namespace)

}  // namespace tenspan::detail
