#pragma once

// The one header that includes xsimd. It absorbs the differences between xsimd's versions, and where SIMD is off it
// makes a register of one lane, which the scalar primitives already serve.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "tenspan/core/config.hpp"
#include "tenspan/math/primitives.hpp"

#if TENSPAN_SIMD
// GCC 12 warns about the deliberately undefined operands inside its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop
#endif

namespace tenspan::detail::inline TENSPAN_ISA {

#if TENSPAN_SIMD

#if defined(__aarch64__)
using Architecture = xsimd::neon64;
#elif defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512CD__)
using Architecture = xsimd::avx512bw;
#elif defined(__AVX2__) && defined(__FMA__)
using Architecture = xsimd::fma3<xsimd::avx2>;
#elif defined(__AVX2__)
using Architecture = xsimd::avx2;
#elif defined(__SSE4_2__)
using Architecture = xsimd::sse4_2;
#else
using Architecture = xsimd::sse2;
#endif

template <class T>
using Register = xsimd::batch<T, Architecture>;

template <class T>
using RegisterMask = xsimd::batch_bool<T, Architecture>;

template <class T>
inline constexpr int register_lanes = static_cast<int>(sizeof(Register<float>) / sizeof(T));

/// Where `sin` and its kin for registers are found.
namespace register_math = xsimd;

template <class T, int Lanes>
struct BuiltinVector {
  using type [[gnu::vector_size(sizeof(T) * static_cast<std::size_t>(Lanes))]] = T;
};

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
    return xsimd::fma(a, b, c);
  } else {
    return times(a, b) + c;
  }
}

template <class T>
TENSPAN_INLINE Register<T> multiply_subtract(Register<T> a, Register<T> b, Register<T> c) {
  return xsimd::fms(a, b, c);
}

template <class T>
TENSPAN_INLINE Register<T> subtract_product(Register<T> a, Register<T> b, Register<T> c) {
  return xsimd::fnma(a, b, c);
}

template <class T>
TENSPAN_INLINE Register<T> choose(RegisterMask<T> condition, Register<T> a, Register<T> b) {
  return xsimd::select(condition, a, b);
}

#if XSIMD_VERSION_MAJOR < 14
// Under AVX, old xsimd's own != is false for NaN.
template <class T>
TENSPAN_INLINE RegisterMask<T> differs(Register<T> a, Register<T> b) {
  return !(a == b);
}
#endif

template <class T>
TENSPAN_INLINE bool any_lane(RegisterMask<T> condition) {
  return xsimd::any(condition);
}

// xsimd's versions disagree on which operand of min and max a NaN comes from, and the clamps in math/ depend on it.
#if defined(__aarch64__)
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
    return from_builtin<T>(to_builtin<T>(a) < to_builtin<T>(b) ? to_builtin<T>(a) : to_builtin<T>(b));
  }
}

template <class T>
TENSPAN_INLINE Register<T> larger(Register<T> a, Register<T> b) {
  if constexpr (std::floating_point<T>) {
    TENSPAN_EXTREME(max, a, b);
  } else {
    return from_builtin<T>(to_builtin<T>(a) > to_builtin<T>(b) ? to_builtin<T>(a) : to_builtin<T>(b));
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
    return xsimd::abs(a);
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
#if defined(__aarch64__)
  if constexpr (std::same_as<T, float>) return vsqrtq_f32(a);
#endif
  return xsimd::sqrt(a);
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
#if defined(__SSE4_2__)
  return xsimd::nearbyint(a);
#else
  const Register<T> all_whole(static_cast<T>(std::uint64_t{1} << fraction_bits<T>));
  const Register<T> size = magnitude(a);
  const Register<T> rounded = choose(size < all_whole, size + all_whole - all_whole, size);
  return rounded | (a ^ size);
#endif
}

template <class T>
TENSPAN_INLINE Register<T> whole_below(Register<T> a) {
#if defined(__SSE4_2__)
  return xsimd::floor(a);
#else
  const Register<T> nearest = nearest_whole(a);
  return choose(nearest > a, nearest - Register<T>(1), nearest);
#endif
}

/// Register `Result` of a rearrangement of one to four registers, whose lanes count on from one to the next, and where
/// lane `i` comes from lane `Origin(i)`.
template <auto Origin, int Result, class T, std::size_t Count, int... Lane>
TENSPAN_INLINE Register<T> picked(const Register<T> (&inputs)[Count], std::integer_sequence<int, Lane...> /*lanes*/) {
  constexpr int lanes = sizeof...(Lane);
  constexpr int origins[] = {Origin(Result * lanes + Lane)...};

  auto result = __builtin_shufflevector(to_builtin<T>(inputs[0]), to_builtin<T>(inputs[1 % Count]),
                                        origins[Lane] % (2 * lanes)...);
  if constexpr (Count > 2) {
    result = __builtin_shufflevector(result, to_builtin<T>(inputs[2]),
                                     (origins[Lane] / lanes == 2 ? origins[Lane] - lanes : Lane)...);
  }
  if constexpr (Count > 3) {
    result = __builtin_shufflevector(result, to_builtin<T>(inputs[3]),
                                     (origins[Lane] / lanes == 3 ? origins[Lane] - 2 * lanes : Lane)...);
  }
  return from_builtin<T>(result);
}

/// `Lanes` values of `T` at any address, whatever type the bytes there have.
template <class T, int Lanes>
struct [[gnu::packed, gnu::may_alias]] UntypedVector {
  builtin_t<T, Lanes> value;
};

/// Loads a register from bytes of any type and alignment.
template <class T>
TENSPAN_INLINE Register<T> load_bytes(const std::byte* source) {
  return from_builtin<T>(reinterpret_cast<const UntypedVector<T, register_lanes<T>>*>(source)->value);
}

/// Stores a register over bytes of any type and alignment.
template <class T>
TENSPAN_INLINE void store_bytes(std::byte* target, Register<T> a) {
  reinterpret_cast<UntypedVector<T, register_lanes<T>>*>(target)->value = to_builtin<T>(a);
}

/// Loads a register in pieces of 16 bytes that lie `stride` bytes apart. Inserting from memory needs no shuffle unit.
template <class T>
TENSPAN_INLINE Register<T> load_pieces(const std::byte* source, [[maybe_unused]] std::int64_t stride) {
#if defined(__AVX2__)
  const auto piece = [&](int index) { return _mm_loadu_ps(reinterpret_cast<const float*>(source + index * stride)); };
  const auto pair = [&](int first) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(piece(first)), piece(first + 1), 1);
  };
  if constexpr (sizeof(Register<T>) == 32) {
    return from_builtin<T>(pair(0));
  } else {
    return from_builtin<T>(
        __builtin_shufflevector(pair(0), pair(2), 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  }
#else
  return load_bytes<T>(source);
#endif
}

/// Loads one register of `T` from elements of any real type, which need no SIMD alignment.
template <class T, class Stored>
TENSPAN_INLINE Register<T> load_register(const Stored* source) {
  constexpr int lanes = register_lanes<T>;
  if constexpr (std::same_as<Stored, T>) {
    return Register<T>::load_unaligned(source);
  } else if constexpr (std::same_as<Stored, bool>) {
    return load_register<T>(reinterpret_cast<const std::uint8_t*>(source));
  } else if constexpr (std::same_as<Stored, bfloat16> && std::same_as<T, float>) {
    const auto halves = reinterpret_cast<const UntypedVector<std::uint16_t, lanes>*>(source)->value;
    return from_builtin<T>(__builtin_convertvector(halves, builtin_t<std::uint32_t>) << 16);
  } else if constexpr (Integer<Stored> && sizeof(Stored) < 4 && std::same_as<T, double>) {
    const auto whole = to_builtin<std::int32_t>(load_register<std::int64_t>(source));
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
      return from_builtin<T>(__builtin_convertvector(__builtin_shufflevector(whole, whole, 2 * Lane...), builtin_t<T>));
    }(std::make_integer_sequence<int, lanes>{});
#if defined(__F16C__)
  } else if constexpr (std::same_as<Stored, float16> && std::same_as<T, float> && lanes == 8) {
    return from_builtin<T>(_mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(source))));
#endif
#if defined(__AVX512F__)
  } else if constexpr (std::same_as<Stored, float16> && std::same_as<T, float> && lanes == 16) {
    return from_builtin<T>(_mm512_cvtph_ps(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(source))));
#endif
  } else {
    Stored narrow[static_cast<std::size_t>(lanes)];
    T wide[static_cast<std::size_t>(lanes)];
    std::memcpy(narrow, source, sizeof(narrow));
    for (int lane = 0; lane < lanes; ++lane) wide[lane] = static_cast<T>(static_cast<compute_t<Stored>>(narrow[lane]));
    return Register<T>::load_unaligned(wide);
  }
}

/// Stores one register as elements of any real type, which need no SIMD alignment.
template <class Stored, class T>
TENSPAN_INLINE void store_register(Stored* target, Register<T> a) {
  constexpr int lanes = register_lanes<T>;
  if constexpr (std::same_as<Stored, T>) {
    a.store_unaligned(target);
  } else if constexpr (std::same_as<Stored, bfloat16> && std::same_as<T, float>) {
    const auto bits = to_builtin<std::uint32_t>(a);
    const auto rounded = is_nan(to_builtin<T>(a)) ? bits | 0x400000U : bits + 0x7fffU + ((bits >> 16) & 1U);
    reinterpret_cast<UntypedVector<std::uint16_t, lanes>*>(target)->value =
        __builtin_convertvector(rounded >> 16, builtin_t<std::uint16_t, lanes>);
#if defined(__F16C__)
  } else if constexpr (std::same_as<Stored, float16> && std::same_as<T, float> && lanes == 8) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(target), _mm256_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT));
#endif
#if defined(__AVX512F__)
  } else if constexpr (std::same_as<Stored, float16> && std::same_as<T, float> && lanes == 16) {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(target),
                        _mm512_maskz_cvtps_ph(0xffff, a, _MM_FROUND_TO_NEAREST_INT));
#endif
  } else {
    T wide[static_cast<std::size_t>(lanes)];
    a.store_unaligned(wide);
    for (int lane = 0; lane < lanes; ++lane) target[lane] = static_cast<Stored>(wide[lane]);
  }
}

/// Stores to an address aligned to the register, past the caches if the processor can. End with `finish_streaming`.
template <class T>
TENSPAN_INLINE void stream_bytes(std::byte* target, Register<T> a) {
#if defined(__aarch64__) || TENSPAN_ADDRESS_SANITIZER
  store_bytes(target, a);
#else
  const auto bits = from_builtin<float>(a.data);
  auto* address = reinterpret_cast<float*>(target);
  if constexpr (sizeof(a) == 16) _mm_stream_ps(address, bits);
  if constexpr (sizeof(a) == 32) _mm256_stream_ps(address, bits);
  if constexpr (sizeof(a) == 64) _mm512_stream_ps(address, bits);
#endif
}

/// Orders streamed stores before all later ones, so that other threads see them.
TENSPAN_INLINE void finish_streaming() {
#if !defined(__aarch64__)
  _mm_sfence();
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

template <auto Origin, int Result, class T, std::size_t Count>
T picked(const T (&inputs)[Count], std::integer_sequence<int, 0> /*lanes*/) {
  return inputs[Origin(Result)];
}

template <class T>
T load_bytes(const std::byte* source) {
  T value;
  std::memcpy(&value, source, sizeof(value));
  return value;
}

template <class T>
void store_bytes(std::byte* target, T a) {
  std::memcpy(target, &a, sizeof(a));
}

template <class T>
T load_pieces(const std::byte* source, std::int64_t /*stride*/) {
  return load_bytes<T>(source);
}

template <class T, class Stored>
T load_register(const Stored* source) {
  return static_cast<T>(static_cast<compute_t<Stored>>(*source));
}

template <class Stored, class T>
void store_register(Stored* target, T a) {
  *target = static_cast<Stored>(a);
}

template <class T>
void stream_bytes(std::byte* target, T a) {
  store_bytes(target, a);
}

inline void finish_streaming() {}

#endif

template <class T>
using lane_sequence = std::make_integer_sequence<int, register_lanes<T>>;

/// The number of SIMD registers that the processor has.
#if TENSPAN_SIMD && (defined(__aarch64__) || defined(__AVX512BW__))
inline constexpr int register_count = 32;
#else
inline constexpr int register_count = 16;
#endif

}  // namespace tenspan::detail::inline TENSPAN_ISA
