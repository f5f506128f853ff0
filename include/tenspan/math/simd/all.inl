// clang-format off
#include "tenspan/math/simd/primitives.inl"
#if TENSPAN_SIMD && !TENSPAN_XSIMD
#include "tenspan/math/simd/builtin.inl"
#endif
#include "tenspan/math/simd/registers.inl"
#include "tenspan/math/simd/memory.inl"
#include "tenspan/math/simd/batch.inl"
#include "tenspan/math/simd/partial.inl"
// clang-format on
