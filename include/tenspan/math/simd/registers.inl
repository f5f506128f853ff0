// The primitives on registers. They absorb the differences between xsimd's versions. Where SIMD is off, a register has
// one lane, which the scalar primitives already serve.

namespace tenspan::detail::TENSPAN_TARGET {

#if TENSPAN_SIMD

#if TENSPAN_XSIMD

#if TENSPAN_ARM
using Architecture = xsimd::neon64;
#elif TENSPAN_AVX512
using Architecture = xsimd::avx512bw;
#elif TENSPAN_AVX2 && TENSPAN_FMA
using Architecture = xsimd::fma3<xsimd::avx2>;
#elif TENSPAN_AVX2
using Architecture = xsimd::avx2;
#elif TENSPAN_SSE4
using Architecture = xsimd::sse4_2;
#else
using Architecture = xsimd::sse2;
#endif

template <class T>
using Register = xsimd::batch<T, Architecture>;

template <class T>
using RegisterMask = xsimd::batch_bool<T, Architecture>;

/// Where `fma`, `sqrt` and their kin for registers are found.
namespace register_math = xsimd;

#else

template <class T>
using Register = builtin_simd::Register<T>;

template <class T>
using RegisterMask = builtin_simd::BatchMask<T>;

namespace register_math = builtin_simd;

#endif

template <class T>
inline constexpr int register_lanes = static_cast<int>(sizeof(Register<float>) / sizeof(T));

/// The compiler's own vector type, for the shuffles and conversions that old xsimd lacks or gets wrong.
template <class T, int Lanes = register_lanes<T>>
using builtin_t = typename BuiltinVector<T, Lanes>::type;

template <class As, class T>
TENSPAN_INLINE builtin_t<As> to_builtin(Register<T> a) {
  return __builtin_bit_cast(builtin_t<As>, a.data);
}

template <class T, class Builtin>
TENSPAN_INLINE Register<T> from_builtin(Builtin a) {
  return Register<T>(__builtin_bit_cast(decltype(Register<T>::data), a));
}

template <std::integral T>
TENSPAN_INLINE Register<T> times(Register<T> a, Register<T> b) {
  using Unsigned = unsigned_t<sizeof(T)>;
  return from_builtin<T>(to_builtin<Unsigned>(a) * to_builtin<Unsigned>(b));
}

template <class T>
TENSPAN_INLINE Register<T> multiply_add(Register<T> a, Register<T> b, Register<T> c) {
  if constexpr (std::floating_point<T>) {
    return register_math::fma(a, b, c);
  } else {
    return times(a, b) + c;
  }
}

template <class T>
TENSPAN_INLINE Register<T> multiply_subtract(Register<T> a, Register<T> b, Register<T> c) {
  return register_math::fms(a, b, c);
}

template <class T>
TENSPAN_INLINE Register<T> subtract_product(Register<T> a, Register<T> b, Register<T> c) {
  return register_math::fnma(a, b, c);
}

template <class T>
TENSPAN_INLINE Register<T> choose(RegisterMask<T> condition, Register<T> a, Register<T> b) {
  return register_math::select(condition, a, b);
}

#if TENSPAN_XSIMD && XSIMD_VERSION_MAJOR < 14
// Under AVX, old xsimd's own != is false for NaN.
template <class T>
TENSPAN_INLINE RegisterMask<T> differs(Register<T> a, Register<T> b) {
  return !(a == b);
}
#endif

template <class T>
TENSPAN_INLINE bool any_lane(RegisterMask<T> condition) {
  return register_math::any(condition);
}

// xsimd's versions disagree on which operand of min and max a NaN comes from, and the clamps in math/ depend on it.
#if TENSPAN_ARM
#define TENSPAN_EXTREME(which, a, b) return xsimd::which(a, b)
#else
#define TENSPAN_EXTREME(which, a, b)                                                 \
  if constexpr (sizeof(a) == 16 && sizeof(T) == 4) return _mm_##which##_ps(a, b);    \
  if constexpr (sizeof(a) == 16 && sizeof(T) == 8) return _mm_##which##_pd(a, b);    \
  if constexpr (sizeof(a) == 32 && sizeof(T) == 4) return _mm256_##which##_ps(a, b); \
  if constexpr (sizeof(a) == 32 && sizeof(T) == 8) return _mm256_##which##_pd(a, b); \
  if constexpr (sizeof(a) == 64 && sizeof(T) == 4) return _mm512_##which##_ps(a, b); \
  if constexpr (sizeof(a) == 64 && sizeof(T) == 8) return _mm512_##which##_pd(a, b)
#endif

template <class T>
TENSPAN_INLINE Register<T> smaller(Register<T> a, Register<T> b) {
  if constexpr (std::floating_point<T>) {
    TENSPAN_EXTREME(min, a, b);
  } else {
    // GCC sees the instruction in this only if the operands are plain variables.
    const builtin_t<T> first = to_builtin<T>(a);
    const builtin_t<T> second = to_builtin<T>(b);
    return from_builtin<T>(first < second ? first : second);
  }
}

template <class T>
TENSPAN_INLINE Register<T> larger(Register<T> a, Register<T> b) {
  if constexpr (std::floating_point<T>) {
    TENSPAN_EXTREME(max, a, b);
  } else {
    const builtin_t<T> first = to_builtin<T>(a);
    const builtin_t<T> second = to_builtin<T>(b);
    return from_builtin<T>(first > second ? first : second);
  }
}

#undef TENSPAN_EXTREME

// On AVX-512, xsimd subtracts from zero, which loses the sign of zero.
template <std::floating_point T>
TENSPAN_INLINE Register<T> negated(Register<T> a) {
  return from_builtin<T>(-to_builtin<T>(a));
}

template <class T>
TENSPAN_INLINE Register<T> magnitude(Register<T> a) {
  if constexpr (std::floating_point<T>) {
    return register_math::abs(a);
  } else {
    return std::is_signed_v<T> ? larger(a, negated(a)) : a;
  }
}

// On NEON, xsimd's float division and square root only refine an estimate.
template <std::floating_point T>
TENSPAN_INLINE Register<T> quotient(Register<T> a, Register<T> b) {
  return from_builtin<T>(to_builtin<T>(a) / to_builtin<T>(b));
}

template <class T>
TENSPAN_INLINE Register<T> square_root(Register<T> a) {
#if TENSPAN_ARM
  if constexpr (std::same_as<T, float>) return vsqrtq_f32(a);
#endif
  return register_math::sqrt(a);
}

template <std::floating_point T>
TENSPAN_INLINE Register<unsigned_t<sizeof(T)>> to_bits(Register<T> a) {
  return from_builtin<unsigned_t<sizeof(T)>>(a.data);
}

template <std::unsigned_integral T>
TENSPAN_INLINE Register<float_like_t<T>> from_bits(Register<T> bits) {
  return from_builtin<float_like_t<T>>(bits.data);
}

template <int Count, std::unsigned_integral T>
TENSPAN_INLINE Register<T> bits_left(Register<T> bits) {
  return from_builtin<T>(to_builtin<T>(bits) << Count);
}

template <int Count, std::unsigned_integral T>
TENSPAN_INLINE Register<T> bits_right(Register<T> bits) {
  return from_builtin<T>(to_builtin<T>(bits) >> Count);
}

// Without an instruction for it, xsimd's rounding loses the sign of zero.
template <class T>
TENSPAN_INLINE Register<T> nearest_whole(Register<T> a) {
#if TENSPAN_SSE4
  return register_math::nearbyint(a);
#else
  const Register<T> all_whole(static_cast<T>(std::uint64_t{1} << fraction_bits<T>));
  const Register<T> size = magnitude(a);
  const Register<T> rounded = choose(size < all_whole, size + all_whole - all_whole, size);
  return rounded | (a ^ size);
#endif
}

template <class T>
TENSPAN_INLINE Register<T> whole_below(Register<T> a) {
#if TENSPAN_SSE4
  return register_math::floor(a);
#else
  const Register<T> nearest = nearest_whole(a);
  return choose(nearest > a, nearest - Register<T>(1), nearest);
#endif
}

#else

template <class T>
using Register = T;

template <class T>
using RegisterMask = bool;

template <class T>
inline constexpr int register_lanes = 1;

namespace register_math = std;

#endif

/// The number of SIMD registers that the processor has.
#if (TENSPAN_SIMD && TENSPAN_ARM) || TENSPAN_AVX512
inline constexpr int register_count = 32;
#else
inline constexpr int register_count = 16;
#endif

}  // namespace tenspan::detail::TENSPAN_TARGET
