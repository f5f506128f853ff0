// The circular functions and their inverses, for arguments of ordinary size. Each polynomial is fitted at Chebyshev's
// nodes to what the leading terms of the series leave.

namespace tenspan::detail::TENSPAN_TARGET {

/// x as k pi / 2 + r, for |x| < 200.
template <class V>
struct QuarterTurns {
  using T = lane_t<V>;

  TENSPAN_INLINE explicit QuarterTurns(V x) : shifted(multiply_add(x, V(2 * std::numbers::inv_pi_v<T>), V(shifter))) {
    // pi / 2 in three parts, of which the first two have so few bits that their products with k are exact.
    constexpr bool is_float = std::same_as<T, float>;
    const V k = shifted - V(shifter);
    r = subtract_product(k, V(is_float ? 0x1.921ep0 : 0x1.921fb54442cp0), x);
    r = subtract_product(k, V(is_float ? 0x1.b544p-16 : 0x1.18469898cc4p-44), r);
    r = subtract_product(k, V(is_float ? 0x1.0b461p-34 : 0x1.1701b839a252p-88), r);
  }

  [[nodiscard]] TENSPAN_INLINE auto is_odd() const {
    return from_bits(bits_left<8 * sizeof(T) - 1>(to_bits(shifted)) | to_bits(V(1))) < V(0);
  }

  /// The value, negated in the second half of each whole turn.
  [[nodiscard]] TENSPAN_INLINE V with_sign(V value) const {
    return from_bits(to_bits(value) ^ (bits_left<8 * sizeof(T) - 2>(to_bits(shifted)) & to_bits(V(-0.0))));
  }

  /// Adding this leaves k in the lowest bits.
  static constexpr auto shifter = static_cast<T>(std::uint64_t{3} << (fraction_bits<T> - 1));

  V shifted;
  V r;
};

/// sin(r) and cos(r) for |r| <= pi / 4, where z is the square of r.
template <class V>
TENSPAN_INLINE V sine_reduced(V r, V z) {
  if constexpr (std::same_as<lane_t<V>, float>) {
    return multiply_add(r * z, polynomial(z, -0.16666667F, 0.008333332F, -0.00019840083F, 2.7249314e-6F), r);
  } else {
    return multiply_add(r * z,
                        polynomial(z, -0.16666666666666666, 0.008333333333330925, -0.00019841269836722418,
                                   2.755731608381636e-6, -2.5051127944014188e-8, 1.5917848524808262e-10),
                        r);
  }
}

template <class V>
TENSPAN_INLINE V cosine_reduced(V z) {
  if constexpr (std::same_as<lane_t<V>, float>) {
    return polynomial(z, 1.0F, -0.5F, 0.041666664F, -0.00138883F, 2.4547437e-5F);
  } else {
    return polynomial(z, 1.0, -0.5, 0.041666666666666664, -0.0013888888888887382, 2.480158729874307e-5,
                      -2.7557317260008837e-7, 2.087614382799289e-9, -1.1382456778047061e-11);
  }
}

/// The sine of x plus so many quarter turns.
template <int Turns, class V>
TENSPAN_INLINE V ordinary_sine(V x) {
  QuarterTurns<V> angle(x);
  if constexpr (Turns != 0) angle.shifted += V(Turns);
  const V z = angle.r * angle.r;
  return angle.with_sign(choose(angle.is_odd(), cosine_reduced(z), sine_reduced(angle.r, z)));
}

template <class V>
TENSPAN_INLINE V ordinary_tangent(V x) {
  const QuarterTurns<V> angle(x);
  const V z = angle.r * angle.r;
  V tail;
  if constexpr (std::same_as<lane_t<V>, float>) {
    tail =
        polynomial(z, 0.33333334F, 0.1333323F, 0.053994786F, 0.021618612F, 0.009970961F, 0.0011712547F, 0.0038514785F);
  } else {
    // The even powers and the odd ones are apart, so that neither waits for the other.
    const V even =
        polynomial(z * z, 0.3333333333333333, 0.053968253968667945, 0.008863236016252708, 0.0014559042981775359,
                   0.00024126545595361986, 5.5823306278008676e-5, 3.6820343088757745e-5, 8.52283954979483e-6);
    const V odd =
        polynomial(z * z, 0.1333333333333299, 0.021869488516520486, 0.0035921208049690275, 0.0005895662392801854,
                   8.987051776064751e-5, -1.1344869597443345e-5, -1.8479504890961556e-5);
    tail = multiply_add(odd, z, even);
  }
  const V tangent = multiply_add(angle.r * z, tail, angle.r);
  return choose(angle.is_odd(), V(-1) / tangent, tangent);
}

/// The arcsine of |x| up to 1/2, and above that half of its arccosine.
template <class V>
TENSPAN_INLINE V folded_arcsine(V size) {
  const auto is_large = size > V(0.5);
  const V z = choose(is_large, multiply_add(size, V(-0.5), V(0.5)), size * size);
  const V s = choose(is_large, square_root(z), size);
  if constexpr (std::same_as<lane_t<V>, float>) {
    return multiply_add(s * z, polynomial(z, 0.16666673F, 0.07498855F, 0.04500138F, 0.026554542F, 0.038085025F), s);
  } else {
    const V even = polynomial(z * z, 0.16666666666666669, 0.04464285714635543, 0.02237217294214989,
                              0.013971212973552933, 0.010322814350185798, 0.017400879442694216, 0.028757851367421747);
    const V odd = polynomial(z * z, 0.07499999999998433, 0.030381944138531247, 0.017352392720869973,
                             0.011479177415184902, 0.005457506718640282, -0.014851887071247485);
    return multiply_add(s * z, multiply_add(odd, z, even), s);
  }
}

template <class V>
TENSPAN_INLINE V ordinary_arcsine(V x) {
  const V folded = folded_arcsine(magnitude(x));
  return with_sign_of(x, choose(magnitude(x) > V(0.5), multiply_add(folded, V(-2), V(std::numbers::pi / 2)), folded));
}

template <class V>
TENSPAN_INLINE V ordinary_arccosine(V x) {
  const V folded = with_sign_of(x, folded_arcsine(magnitude(x)));
  const V near_an_end = multiply_add(folded, V(2), choose(x < V(0), V(std::numbers::pi), V(0)));
  return choose(magnitude(x) > V(0.5), near_an_end, V(std::numbers::pi / 2) - folded);
}

/// The arctangent of `rise / run`, which are not negative, as the nearest multiple of pi / 4 and what is left.
template <class V>
TENSPAN_INLINE V first_quadrant_angle(V rise, V run) {
  const V eighth(std::numbers::sqrt2 - 1);
  const auto is_low = rise <= run * eighth;
  const auto is_high = run < rise * eighth;
  const V t =
      choose(is_low, rise, choose(is_high, -run, rise - run)) / choose(is_low, run, choose(is_high, rise, rise + run));
  const V z = t * t;
  V tail;
  if constexpr (std::same_as<lane_t<V>, float>) {
    tail = polynomial(z, -0.3333333F, 0.19999538F, -0.14263897F, 0.107430995F, -0.06449835F);
  } else {
    const V even = polynomial(z * z, -0.3333333333333333, -0.14285714284657894, -0.09090904549884611,
                              -0.06664502215671447, -0.05085030492810937, -0.019162068915902483);
    const V odd = polynomial(z * z, 0.1999999999999548, 0.11111111014561013, 0.07692182535116648, 0.0585806875686151,
                             0.03921955253255121);
    tail = multiply_add(odd, z, even);
  }
  return multiply_add(t * z, tail, t) +
         choose(is_low, V(0), choose(is_high, V(std::numbers::pi / 2), V(std::numbers::pi / 4)));
}

}  // namespace tenspan::detail::TENSPAN_TARGET
