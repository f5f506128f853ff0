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

#include "tenspan/core/compiler.hpp"
#include "tenspan/core/dtype.hpp"
#include "tenspan/core/space.hpp"
#include "tenspan/math/c_library.hpp"
#include "tenspan/math/prefetch.hpp"
#include "tenspan/math/targets.hpp"

#if TENSPAN_SIMD
// GCC 12 warns about the deliberately undefined operands inside its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#if !defined(__clang__) && !defined(__CUDACC__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#if TENSPAN_BUILD_AVX2 || TENSPAN_BUILD_AVX512 || (!TENSPAN_OWN_XSIMD && TENSPAN_FLAGS_RANK > 1)
#include <immintrin.h>
#elif !TENSPAN_OWN_XSIMD
#include <emmintrin.h>
#endif
#if TENSPAN_OWN_XSIMD
#include <xsimd/xsimd.hpp>
#endif
#pragma GCC diagnostic pop
#endif

// MinGW's GCC aligns its stack to 16 bytes, yet may move wider registers there with the instructions that demand more.
// These macros of the assembler turn each into the one that does not, which is as fast.
#if TENSPAN_SIMD && TENSPAN_X86 && TENSPAN_MINGW_GCC
#define TENSPAN_RENAME(from, to) ".macro " #from " operands:vararg\n" #to " \\operands\n.endm\n"
asm(".ifndef .Ltenspan_unaligned\n.set .Ltenspan_unaligned, 1\n"           //
    TENSPAN_RENAME(vmovaps, vmovups) TENSPAN_RENAME(vmovapd, vmovupd)      //
    TENSPAN_RENAME(vmovdqa, vmovdqu) TENSPAN_RENAME(vmovdqa32, vmovdqu32)  //
    TENSPAN_RENAME(vmovdqa64, vmovdqu64) ".endif");
#undef TENSPAN_RENAME
#endif

#define TENSPAN_HOT_LOOPS "tenspan/math/simd/all.inl"
#include "tenspan/math/each_target.inl"
