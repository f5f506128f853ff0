// exp and the functions built on it. Each splits off a power of two, and gives the rest to a minimax polynomial.

namespace tenspan::detail::TENSPAN_TARGET {

template <class T>
struct ExponentialConstants;

template <>
struct ExponentialConstants<float> {
  /// ln 2 in two parts; the first has so few bits that its product with k is exact.
  static constexpr float ln2_high = 0.693145751953125F;
  static constexpr float ln2_low = 1.42860682e-6F;
  /// Within this magnitude 2^k is a normal number.
  static constexpr float ordinary = 87;
  /// Past this magnitude e^x is 0 or infinity.
  static constexpr float extreme = 105;
  /// Past this magnitude e^-x is lost next to 1.
  static constexpr float negligible = 20;
};

template <>
struct ExponentialConstants<double> {
  static constexpr double ln2_high = 0x1.62e42fee00000p-1;
  static constexpr double ln2_low = 0x1.a39ef35793c76p-33;
  static constexpr double ordinary = 708;
  static constexpr double extreme = 746;
  static constexpr double negligible = 40;
};

/// Adding this rounds to a whole number k, and leaves the exponent field of 2^k in the lowest bits of the sum.
template <class T>
inline constexpr T exponent_shifter = static_cast<T>(std::uint64_t{3} << (fraction_bits<T> - 1)) +
                                      static_cast<T>(std::numeric_limits<T>::max_exponent - 1);

/// 2^k, from k plus the `exponent_shifter`.
template <class V>
TENSPAN_ANYWHERE V power_of_two(V shifted) {
  return from_bits(bits_left<fraction_bits<lane_t<V>>>(to_bits(shifted)));
}

/// The k nearest to x / ln 2, plus the `exponent_shifter`.
template <class V>
TENSPAN_ANYWHERE V shifted_exponent(V x) {
  using T = lane_t<V>;
  return multiply_add(x, V(std::numbers::log2e_v<T>), V(exponent_shifter<T>));
}

/// e^r - 1 for |r| <= ln 2 / 2.
template <class V>
TENSPAN_ANYWHERE V expm1_reduced(V r) {
  if constexpr (std::same_as<lane_t<V>, float>) {
    return multiply_add(r * r, polynomial(r, 0.49999997F, 0.166665436F, 0.0416671964F, 0.00836653487F, 0.00138827622F),
                        r);
  } else {
    const V tail =
        polynomial(r, 0.5, 0.166666666666666765, 0.0416666666666665098, 0.00833333333332168578, 0.00138888888889620089,
                   0.000198412698860013725, 0.0000248015871731706825, 2.75572443208733257e-6, 2.75574021033096136e-7,
                   2.51090028220794569e-8, 2.08755079239031185e-9);
    return multiply_add(r * r, tail, r);
  }
}

/// e^x / 2^k - 1.
template <class V>
TENSPAN_ANYWHERE V expm1_remainder(V x, V k) {
  using Constants = ExponentialConstants<lane_t<V>>;
  return expm1_reduced(multiply_add(k, V(-Constants::ln2_low), multiply_add(k, V(-Constants::ln2_high), x)));
}

/// e^x for an x of `ordinary` magnitude, or NaN.
template <class V>
TENSPAN_ANYWHERE V exp_ordinary(V x) {
  const V shifted = shifted_exponent(x);
  const V scale = power_of_two(shifted);
  return multiply_add(expm1_remainder(x, shifted - V(exponent_shifter<lane_t<V>>)), scale, scale);
}

/// e^x for any x. It scales in two steps, so that results overflow and underflow as they should.
template <class V>
[[gnu::noinline]] TENSPAN_HOST_DEVICE V exp_anywhere(V x) {
  using T = lane_t<V>;
  const V extreme(ExponentialConstants<T>::extreme);
  const V shifter(exponent_shifter<T>);
  const V clamped = larger(-extreme, smaller(extreme, x));
  const V k = shifted_exponent(clamped) - shifter;
  const V shifted_half = multiply_add(k, V(T(0.5)), shifter);
  const V first = power_of_two(shifted_half);
  // An exact zero spares the slow path that some processors take when a product underflows.
  const V second = choose(x < -extreme, V(0), power_of_two(k - (shifted_half - shifter) + shifter));
  return multiply_add(expm1_remainder(clamped, k), first, first) * second;
}

/// e^x for any x, by the short way wherever a whole batch allows.
template <class V>
TENSPAN_ANYWHERE V exponential(V x) {
  if (any_lane(magnitude(x) > V(ExponentialConstants<lane_t<V>>::ordinary))) [[unlikely]] {
    return each_part(x, [](auto part) { return exp_anywhere(part); });
  }
  return exp_ordinary(x);
}

/// x as k ln 2 + r, with ln 2 in one part. That costs less accuracy than rounding x once does.
template <class V>
struct RoughReduction {
  TENSPAN_ANYWHERE explicit RoughReduction(V x) {
    using T = lane_t<V>;
    const V shifted = shifted_exponent(x);
    scale = power_of_two(shifted);
    excess = expm1_reduced(multiply_add(shifted - V(exponent_shifter<T>), V(-std::numbers::ln2_v<T>), x));
  }

  /// 2^k.
  V scale;
  /// e^r - 1.
  V excess;
};

/// e^x for a difference x that is not positive, with no branch. Results below the normal range may be 0.
template <class V>
TENSPAN_ANYWHERE V exp_decaying(V x) {
  // At this floor the exponent field of 2^k is all zeros, and so is the result.
  const RoughReduction<V> reduced(larger(V(-ExponentialConstants<lane_t<V>>::ordinary - 1), x));
  return multiply_add(reduced.excess, reduced.scale, reduced.scale);
}

/// e^x - 1 for an x that is not positive and of `ordinary` magnitude.
template <class V>
TENSPAN_ANYWHERE V expm1_saturating(V x) {
  const RoughReduction<V> reduced(x);
  return multiply_add(reduced.excess, reduced.scale, reduced.scale - V(1));
}

struct Exp : OnFloats, Interleaved {
  TENSPAN_CALL(V, V x) {
    if constexpr (Complex<V>) {
      TENSPAN_RETURN_STANDARD(exp, x);
    } else {
      return exponential(x);
    }
  }
};

/// tanh(s) for |s| <= ln 2 / 4.
template <class V>
TENSPAN_ANYWHERE V tanh_reduced(V s) {
  if constexpr (std::same_as<lane_t<V>, float>) {
    return s * polynomial(s * s, 1.0F, -0.33331273F, 0.131106195F);
  } else {
    return s * polynomial(s * s, 1.0, -0.333333333333324841, 0.133333333327830267, -0.0539682527804831242,
                          0.0218693705841459601, -0.00885730395609112445, 0.00344477384054965939);
  }
}

/// Two values that the first half of a `Staged` function hands to the second.
template <class V>
struct Halfway {
  V first;
  V second;
};

/// A device's own cancels next to the poles, and overflows far from them. So do MinGW's and libc++'s.
template <class V>
inline constexpr bool needs_own_tanh = is_device_complex<V> || (Complex<V> && !c_library::has_sound_complex_tanh);

/// Kahan's formula.
template <Complex V>
TENSPAN_HOST_DEVICE V complex_tanh(V z) {
  using T = real_t<V>;
  if (magnitude(z.real()) > ExponentialConstants<T>::negligible) return {std::copysign(T(1), z.real()), T(0)};
  const T tangent = c_library::tan(z.imag());
  const T sine = std::sinh(z.real());
  const T scaled = (1 + tangent * tangent) * sine;
  const T divisor = 1 + scaled * sine;
  return {scaled * std::sqrt(1 + sine * sine) / divisor, tangent == 0 ? tangent : tangent / divisor};
}

/// The addition formula on x = k ln 2 / 2 + s, whose first term has the tanh (2^k - 1) / (2^k + 1).
struct Tanh : OnFloats, Staged {
  TENSPAN_CALL(V, V x) {
    if constexpr (needs_own_tanh<V>) {
      return complex_tanh(x);
    } else if constexpr (Complex<V>) {
      return std::tanh(x);
    } else {
      return finish(start(x));
    }
  }

  template <class V>
  TENSPAN_ANYWHERE static Halfway<V> start(V x) {
    using T = lane_t<V>;
    const V flat(ExponentialConstants<T>::negligible / 2);
    const V shifter(exponent_shifter<T>);
    const V clamped = larger(-flat, smaller(flat, x));
    const V shifted = multiply_add(clamped, V(2 * std::numbers::log2e_v<T>), shifter);
    return {power_of_two(shifted), multiply_add(shifted - shifter, V(-std::numbers::ln2_v<T> / 2), clamped)};
  }

  template <class V>
  TENSPAN_ANYWHERE static V finish(Halfway<V> halfway) {
    const auto [power, s] = halfway;
    const V rest = tanh_reduced(s);
    // Subtracting 1 - 2^k, where adding 2^k - 1 would do, keeps the sign of a zero.
    const V deficit = V(1) - power;
    const V surplus = V(1) + power;
    return multiply_subtract(rest, surplus, deficit) / subtract_product(rest, deficit, surplus);
  }

#if TENSPAN_AVX512 && !TENSPAN_QUICK_DIVISION
  template <int Parts>
  TENSPAN_INLINE static Batch<float, Parts> start(Batch<float, Parts> x) {
    return each_part(x, TabulatedOdd<TanhPieces>{});
  }

  template <int Parts>
  TENSPAN_INLINE static Batch<float, Parts> finish(Batch<float, Parts> result) {
    return result;
  }
#endif
};

struct Sigmoid : OnRealFloats, Interleaved {
  TENSPAN_CALL(V, V x) {
    const V decayed = exponential(-magnitude(x));
    return choose(x < V(0), decayed, V(1)) / (decayed + V(1));
  }
};

/// In float, erf(a) = 1 - e^(-a (1 + p(a))), with the polynomial p fitted on [0, 4]; past 4 the result rounds to 1.
/// AVX-512 has a table instead.
struct Erf : OnRealFloats, Staged {
  template <class V>
    requires std::same_as<lane_t<V>, float>
  TENSPAN_ANYWHERE V operator()(V x) const {
    return finish(start(x));
  }

  template <class V>
  TENSPAN_ANYWHERE static Halfway<V> start(V x) {
    const V falling = larger(V(-4), from_bits(to_bits(x) | to_bits(V(-0.0F))));
    const V excess = polynomial(falling, 0.128379172F, -0.636619382F, 0.102777831F, 0.0191530643F, -0.000160394942F,
                                -0.00166702602F, -0.000632835926F, -0.000117640976F, -9.2562286e-6F);
    return {x, multiply_add(falling, excess, falling)};
  }

  template <class V>
  TENSPAN_ANYWHERE static V finish(Halfway<V> halfway) {
    return with_sign_of(halfway.first, magnitude(expm1_saturating(halfway.second)));
  }

#if TENSPAN_AVX512
  template <int Parts>
  TENSPAN_INLINE static Batch<float, Parts> start(Batch<float, Parts> x) {
    return each_part(x, TabulatedOdd<ErfPieces>{});
  }

  template <int Parts>
  TENSPAN_INLINE static Batch<float, Parts> finish(Batch<float, Parts> result) {
    return result;
  }
#endif

  template <std::same_as<double> V>
  TENSPAN_HOST_DEVICE V operator()(V x) const {
    return std::erf(x);
  }
};

}  // namespace tenspan::detail::TENSPAN_TARGET
