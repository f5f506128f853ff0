#pragma once

// Scalars, registers and batches, with the primitives that they share. This is the one header that includes xsimd.

#include <cmath>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#include "tenspan/core/dtype.hpp"
#include "tenspan/core/space.hpp"
#include "tenspan/math/prefetch.hpp"
#include "tenspan/math/targets.hpp"

// GCC 12 warns about the deliberately undefined operands inside its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#if !defined(__clang__) && !defined(__CUDACC__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#if TENSPAN_BUILD_AVX2 || TENSPAN_BUILD_AVX512 || (TENSPAN_SIMD && !TENSPAN_OWN_XSIMD && TENSPAN_FLAGS_RANK > 1)
#include <immintrin.h>
#elif TENSPAN_SIMD && !TENSPAN_OWN_XSIMD
#include <emmintrin.h>
#endif
#if TENSPAN_SIMD && TENSPAN_OWN_XSIMD
#include <xsimd/xsimd.hpp>
#endif
#pragma GCC diagnostic pop

namespace tenspan::detail {

template <class T, int Lanes>
struct BuiltinVector {
  using type [[gnu::vector_size(sizeof(T) * static_cast<std::size_t>(Lanes))]] = T;
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/math/simd/all.inl"
#include "tenspan/math/each_target.inl"
