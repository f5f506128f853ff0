// The few operations from which every elementwise function is built, for scalars. registers.inl and batch.inl overload
// the same names, so a function written once over a type `V` serves scalars, SIMD batches and device code.

namespace tenspan::detail::TENSPAN_TARGET {

// Calls a function of <cmath> or <complex>, or the overload for a device's own complex type.
#define TENSPAN_RETURN_STANDARD(function, ...) \
  using c_library::function;                   \
  return function(__VA_ARGS__)

/// Finds this target's functions by argument-dependent lookup.
struct Target {};

/// One value of a type in which arithmetic happens.
template <class V>
concept Scalar = std::is_arithmetic_v<V> || Complex<V>;

template <class V>
struct LaneType {
  using type = typename V::value_type;
};
template <Scalar V>
struct LaneType<V> {
  using type = V;
};

/// The type of each lane of a batch; a scalar's own type.
template <class V>
using lane_t = typename LaneType<V>::type;

template <class V>
struct ConditionType {
  using type = typename V::Condition;
};
template <Scalar V>
struct ConditionType<V> {
  using type = bool;
};

/// What a comparison gives: a mask for a batch, and bool for a scalar.
template <class V>
using condition_t = typename ConditionType<V>::type;

/// Unsigned, and at least as wide as int, so that no promotion brings signed overflow back.
template <class T>
using wrapping_t = std::common_type_t<unsigned_t<sizeof(T)>, unsigned>;

/// `a + b`; integers wrap, and for bool it is "or".
template <class V>
TENSPAN_ANYWHERE constexpr V plus(V a, V b) {
  if constexpr (std::integral<V>) {
    return static_cast<V>(static_cast<wrapping_t<V>>(a) + static_cast<wrapping_t<V>>(b));
  } else {
    return a + b;
  }
}

/// `a - b`; integers wrap.
template <class V>
TENSPAN_ANYWHERE constexpr V minus(V a, V b) {
  if constexpr (std::integral<V>) {
    return static_cast<V>(static_cast<wrapping_t<V>>(a) - static_cast<wrapping_t<V>>(b));
  } else {
    return a - b;
  }
}

/// `a * b`; integers wrap, and for bool it is "and". The complex product is the textbook one, as NumPy's is.
template <class V>
TENSPAN_ANYWHERE constexpr V times(V a, V b) {
  if constexpr (std::same_as<V, bool>) {
    return a && b;
  } else if constexpr (std::integral<V>) {
    return static_cast<V>(static_cast<wrapping_t<V>>(a) * static_cast<wrapping_t<V>>(b));
  } else if constexpr (Complex<V>) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  } else {
    return a * b;
  }
}

/// `-a`; integers wrap.
template <class V>
TENSPAN_ANYWHERE constexpr V negated(V a) {
  if constexpr (std::integral<lane_t<V>>) {
    return minus(V(0), a);
  } else {
    return -a;
  }
}

/// `a / b`; integers truncate and wrap, and their division by zero gives 0.
template <class V>
TENSPAN_ANYWHERE constexpr V quotient(V a, V b) {
  if constexpr (std::integral<V>) {
    if (b == 0) return 0;
    return std::is_signed_v<V> && b == V(-1) ? negated(a) : static_cast<V>(a / b);
  } else {
    return a / b;
  }
}

/// What `quotient` leaves over, with the sign of `a`; 0 if an integer `b` is 0.
template <Scalar V>
TENSPAN_ANYWHERE constexpr V truncated_remainder(V a, V b) {
  if constexpr (std::integral<V>) {
    return b == 0 || (std::is_signed_v<V> && b == V(-1)) ? V(0) : static_cast<V>(a % b);
  } else {
    return std::fmod(a, b);
  }
}

/// `a << count`, and 0 for a count that is negative or past the width.
template <std::integral V>
TENSPAN_ANYWHERE constexpr V shifted_left(V a, V count) {
  return static_cast<wrapping_t<V>>(count) < 8 * sizeof(V) ? static_cast<V>(static_cast<wrapping_t<V>>(a) << count)
                                                           : V(0);
}

/// `a >> count`, and only sign bits for a count that is negative or past the width.
template <std::integral V>
TENSPAN_ANYWHERE constexpr V shifted_right(V a, V count) {
  if (static_cast<wrapping_t<V>>(count) < 8 * sizeof(V)) return static_cast<V>(a >> count);
  return std::is_signed_v<V> ? static_cast<V>(a >> (8 * sizeof(V) - 1)) : V(0);
}

/// `a * b + c`, with one rounding where the processor has that instruction.
template <Scalar V>
TENSPAN_ANYWHERE constexpr V multiply_add(V a, V b, V c) {
#if TENSPAN_FMA
  if constexpr (std::floating_point<V>) {
#if TENSPAN_MINGW_GCC && TENSPAN_GNU
    // Unoptimised, `std::fma` would call MinGW's function, which rounds twice.
    if (!__builtin_is_constant_evaluated()) {
      if constexpr (std::same_as<V, float>) return __builtin_fmaf(a, b, c);
      if constexpr (std::same_as<V, double>) return __builtin_fma(a, b, c);
    }
#else
    if (!__builtin_is_constant_evaluated()) return std::fma(a, b, c);
#endif
  }
#endif
  return plus(times(a, b), c);
}

/// `a * b - c`, rounded as `multiply_add` is.
template <std::floating_point V>
TENSPAN_ANYWHERE constexpr V multiply_subtract(V a, V b, V c) {
  return multiply_add(a, b, -c);
}

/// `c - a * b`, rounded as `multiply_add` is.
template <std::floating_point V>
TENSPAN_ANYWHERE constexpr V subtract_product(V a, V b, V c) {
  return multiply_add(-a, b, c);
}

/// `a` where the condition holds, else `b`.
template <Scalar V>
TENSPAN_ANYWHERE constexpr V choose(bool condition, V a, V b) {
  return condition ? a : b;
}

/// `a != b`.
template <class V>
TENSPAN_ANYWHERE auto differs(V a, V b) {
  return a != b;
}

/// Whether the condition holds in any lane.
TENSPAN_ANYWHERE constexpr bool any_lane(bool condition) { return condition; }

/// The smaller value: NaN if `b` is NaN, and either one if only `a` is.
template <Scalar V>
TENSPAN_ANYWHERE constexpr V smaller(V a, V b) {
  return a < b ? a : b;
}

/// The larger value: NaN if `b` is NaN, and either one if only `a` is.
template <Scalar V>
TENSPAN_ANYWHERE constexpr V larger(V a, V b) {
  return a > b ? a : b;
}

/// The absolute value; the lowest signed integer wraps to itself.
template <Scalar V>
TENSPAN_ANYWHERE constexpr real_t<V> magnitude(V a) {
  if constexpr (std::is_unsigned_v<V>) {
    return a;
  } else if constexpr (std::integral<V>) {
    return a < 0 ? negated(a) : a;
  } else {
    if constexpr (std::floating_point<V>) {
      if (__builtin_is_constant_evaluated()) return a <= 0 ? 0 - a : a;
    }
    TENSPAN_RETURN_STANDARD(abs, a);
  }
}

template <Scalar V>
TENSPAN_ANYWHERE V square_root(V a) {
  TENSPAN_RETURN_STANDARD(sqrt, a);
}

/// The nearest whole number, ties to even.
template <std::floating_point V>
TENSPAN_ANYWHERE V nearest_whole(V a) {
  return std::rint(a);
}

/// The largest whole number that is not above `a`.
template <std::floating_point V>
TENSPAN_ANYWHERE V whole_below(V a) {
  return std::floor(a);
}

/// A float's bits as an unsigned integer.
template <std::floating_point V>
TENSPAN_ANYWHERE constexpr unsigned_t<sizeof(V)> to_bits(V a) {
  return bit_cast<unsigned_t<sizeof(V)>>(a);
}

/// The float type as wide as `T`.
template <class T>
using float_like_t = std::conditional_t<sizeof(T) == 4, float, double>;

/// The float that has these bits.
template <std::unsigned_integral V>
TENSPAN_ANYWHERE constexpr float_like_t<V> from_bits(V bits) {
  return bit_cast<float_like_t<V>>(bits);
}

template <int Count, std::unsigned_integral V>
TENSPAN_ANYWHERE V bits_left(V bits) {
  return bits << Count;
}

template <int Count, std::unsigned_integral V>
TENSPAN_ANYWHERE V bits_right(V bits) {
  return bits >> Count;
}

/// `fast`, or `exact(arguments...)` where the arguments are `unusual`.
template <Scalar V, class Exact, class... Arguments>
TENSPAN_ANYWHERE V patched(V fast, bool unusual, Exact exact, Arguments... arguments) {
  return unusual ? exact(arguments...) : fast;
}

/// Whether the value, or either part of a complex one, is NaN.
template <class V>
TENSPAN_ANYWHERE constexpr auto is_nan(V a) {
  return a != a;  // NOLINT(misc-redundant-expression)
}

// The limits as variables, since device code cannot call the functions of `std::numeric_limits`.
template <class T>
inline constexpr T highest = std::numeric_limits<T>::max();

template <class T>
inline constexpr T lowest = std::numeric_limits<T>::lowest();

template <class T>
inline constexpr T smallest_normal = std::numeric_limits<T>::min();

template <class T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();

template <class T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

/// The number of stored significand bits.
template <class T>
inline constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;

/// `size`, whose sign bit must be clear, with the sign of `source`.
template <class V>
TENSPAN_ANYWHERE V with_sign_of(V source, V size) {
  return from_bits(to_bits(size) | (to_bits(source) & to_bits(V(lane_t<V>(-0.0)))));
}

/// `c0 + c1 x + c2 x^2 + ...` by Horner's rule.
template <class V, class... Higher>
TENSPAN_ANYWHERE V polynomial(V x, lane_t<V> constant, Higher... higher) {
  if constexpr (sizeof...(Higher) == 0) {
    return V(constant);
  } else {
    return multiply_add(polynomial(x, higher...), x, V(constant));
  }
}

}  // namespace tenspan::detail::TENSPAN_TARGET
