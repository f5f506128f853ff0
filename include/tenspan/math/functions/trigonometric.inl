// The functions whose batches have a formula only for arguments of ordinary size. The standard library answers for
// scalars and for the other lanes, so that zeros, infinities and overflow come out alike.

namespace tenspan::detail::TENSPAN_TARGET {

/// e^x - 1 for an x of ordinary magnitude.
template <class V>
TENSPAN_INLINE V ordinary_expm1(V x) {
  const V shifted = shifted_exponent(x);
  const V scale = power_of_two(shifted);
  return multiply_add(expm1_remainder(x, shifted - V(exponent_shifter<lane_t<V>>)), scale, scale - V(1));
}

template <class V>
TENSPAN_INLINE V ordinary_exp2(V x) {
  const V shifted = x + V(exponent_shifter<lane_t<V>>);
  const V scale = power_of_two(shifted);
  const V rest = x - (shifted - V(exponent_shifter<lane_t<V>>));
  return multiply_add(expm1_reduced(rest * V(std::numbers::ln2)), scale, scale);
}

template <class V>
TENSPAN_INLINE V ordinary_sinh(V size) {
  const V excess = ordinary_expm1(size);
  return (excess + excess / (excess + V(1))) * V(0.5);
}

template <class V>
TENSPAN_INLINE V ordinary_cosh(V x) {
  const V power = exp_ordinary(magnitude(x));
  return multiply_add(power, V(0.5), V(0.5) / power);
}

/// log(1 + x) for an x that is finite and not negative.
template <class V>
TENSPAN_INLINE V ordinary_log1p(V x) {
  const V sum = x + V(1);
  return log_of_normal<BaseE>(sum, V(0)) + (x - (sum - V(1))) / sum;
}

template <class V>
TENSPAN_INLINE V ordinary_arcsinh(V size) {
  return ordinary_log1p(size + size * size / (V(1) + square_root(multiply_add(size, size, V(1)))));
}

template <class V>
TENSPAN_INLINE V ordinary_arccosh(V x) {
  const V excess = x - V(1);
  return ordinary_log1p(excess + square_root(multiply_add(excess, excess, excess + excess)));
}

template <class V>
TENSPAN_INLINE V ordinary_arctanh(V size) {
  return ordinary_log1p((size + size) / (V(1) - size)) * V(0.5);
}

/// A polynomial gives five digits of the root of the significand, which each of Newton's steps doubles.
template <class V>
TENSPAN_INLINE V ordinary_cube_root(V size) {
  using T = lane_t<V>;
  const V shifter(exponent_shifter<T>);
  const V whole(static_cast<T>(std::uint64_t{1} << fraction_bits<T>));
  const auto field = bits_right<fraction_bits<T>>(to_bits(size));
  const V exponent = from_bits(field | to_bits(whole)) - (whole + V(std::numeric_limits<T>::max_exponent - 1));
  const V significand = from_bits(to_bits(size) - bits_left<fraction_bits<T>>(field) + to_bits(V(1)));
  const V shifted_third = multiply_add(exponent, V(1.0 / 3), shifter);
  const V left_over = multiply_add(shifted_third - shifter, V(-3), exponent);
  V root = polynomial(significand, T(0.50924813), T(0.71174239), T(-0.29395412), T(0.08307904), T(-0.01010221)) *
           polynomial(left_over, T(1), T(0.23311026), T(0.02681079)) * power_of_two(shifted_third);
  TENSPAN_UNROLL(2)
  for (int step = 0; step < (std::same_as<T, float> ? 1 : 2); ++step)
    root = multiply_add(size / (root * root) - root, V(1.0 / 3), root);
  return root;
}

/// The formula holds strictly between `low` and `high`. A function that is `odd` is given the magnitude.
#define TENSPAN_FUNCTION_IN_RANGE(Name, exact, Domain, low, high, odd, ...)                     \
  struct Name : Domain {                                                                        \
    TENSPAN_SCALAR_CALL(V, V x) { TENSPAN_RETURN_STANDARD(exact, x); }                          \
                                                                                                \
    template <std::floating_point T, int Parts, class V = Batch<T, Parts>>                      \
    TENSPAN_INLINE V operator()(Batch<T, Parts> given) const {                                  \
      const V x = (odd) ? magnitude(given) : given;                                             \
      const V value = __VA_ARGS__;                                                              \
      const V result = (odd) ? from_bits(to_bits(value) ^ to_bits(x) ^ to_bits(given)) : value; \
      return patched(result, !(x > V(low) && x < V(high)), *this, given);                       \
    }                                                                                           \
  }

TENSPAN_FUNCTION_IN_RANGE(Sin, sin, OnFloats, -1, 200, true, ordinary_sine<0>(x));
TENSPAN_FUNCTION_IN_RANGE(Cos, cos, OnFloats, -200, 200, false, ordinary_sine<1>(x));
TENSPAN_FUNCTION_IN_RANGE(RealTan, tan, OnFloats, -1, 200, true, ordinary_tangent(x));
TENSPAN_FUNCTION_IN_RANGE(Arcsin, asin, OnFloats, -1, 1, false, ordinary_arcsine(x));
TENSPAN_FUNCTION_IN_RANGE(Arccos, acos, OnFloats, -1, 1, false, ordinary_arccosine(x));
TENSPAN_FUNCTION_IN_RANGE(Arctan, atan, OnFloats, -1, 1e18, true, first_quadrant_angle(x, V(1)));
TENSPAN_FUNCTION_IN_RANGE(Sinh, sinh, OnFloats, -1, 80, true, ordinary_sinh(x));
TENSPAN_FUNCTION_IN_RANGE(Cosh, cosh, OnFloats, -80, 80, false, ordinary_cosh(x));
TENSPAN_FUNCTION_IN_RANGE(Arcsinh, asinh, OnFloats, -1, 1e18, true, ordinary_arcsinh(x));
TENSPAN_FUNCTION_IN_RANGE(Arccosh, acosh, OnFloats, 1, 1e18, false, ordinary_arccosh(x));
TENSPAN_FUNCTION_IN_RANGE(Arctanh, atanh, OnFloats, -1, 1, true, ordinary_arctanh(x));
TENSPAN_FUNCTION_IN_RANGE(Exp2, exp2, OnRealFloats, -120, 120, false, ordinary_exp2(x));
TENSPAN_FUNCTION_IN_RANGE(Expm1, expm1, OnRealFloats, -80, 80, false, with_sign_of(x, magnitude(ordinary_expm1(x))));
TENSPAN_FUNCTION_IN_RANGE(Cbrt, cbrt, OnRealFloats, 1e-36, 1e36, true, ordinary_cube_root(x));

#undef TENSPAN_FUNCTION_IN_RANGE

struct Tan : RealTan {
  using RealTan::operator();

  /// tan(z) = -i tanh(iz).
  template <template <class> class Number, class T>
    requires needs_own_tanh<Number<T>>
  TENSPAN_HOST_DEVICE Number<T> operator()(Number<T> z) const {
    const Number<T> turned = complex_tanh(Number<T>(-z.imag(), z.real()));
    return {turned.imag(), -turned.real()};
  }
};

/// Whether a value and its square are far from both ends of float's range.
template <class V>
TENSPAN_INLINE auto is_moderate(V x) {
  return magnitude(x) > V(1e-18F) && magnitude(x) < V(1e18F);
}

struct Arctan2 : OnRealFloats {
  TENSPAN_SCALAR_CALL(V, V y, V x) { return std::atan2(y, x); }

  template <std::floating_point T, int Parts>
  Batch<T, Parts> operator()(Batch<T, Parts> y, Batch<T, Parts> x) const {
    const auto angle = first_quadrant_angle(magnitude(y), magnitude(x));
    const auto fast = with_sign_of(y, choose(x < 0, std::numbers::pi - angle, angle));
    return patched(fast, !(is_moderate(y) && is_moderate(x)), *this, y, x);
  }
};

struct Hypot : OnRealFloats {
  TENSPAN_SCALAR_CALL(V, V a, V b) { return std::hypot(a, b); }

  template <std::floating_point T, int Parts>
  Batch<T, Parts> operator()(Batch<T, Parts> a, Batch<T, Parts> b) const {
    return patched(square_root(multiply_add(a, a, b * b)), !is_moderate(magnitude(a) + magnitude(b)), *this, a, b);
  }
};

}  // namespace tenspan::detail::TENSPAN_TARGET
