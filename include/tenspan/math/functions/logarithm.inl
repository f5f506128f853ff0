// log and the functions built on it. All share one reduction, x = 2^k (1 + r) with 1 + r between 0.71 and 1.41.

namespace tenspan::detail::TENSPAN_TARGET {

/// log(1 + r) for a reduced r.
template <class V>
TENSPAN_ANYWHERE V log1p_reduced(V r) {
  if constexpr (std::same_as<lane_t<V>, float>) {
    const V tail = polynomial(r, -0.499999916F, 0.333339485F, -0.25001758F, 0.19962133F, -0.165704705F, 0.149173527F,
                              -0.14307599F, 0.0873661421F);
    return multiply_add(r * r, tail, r);
  } else {
    // log(1 + r) = 2 atanh(s), whose series is much shorter; and 2s = r - sr keeps the leading term exact.
    const V s = r / (r + V(2));
    const V z = s * s;
    const V tail = polynomial(z, 0.666666666666673404, 0.399999999994155997, 0.285714287424097744, 0.222221985533596162,
                              0.181835660978154668, 0.153139890512682064, 0.147967075564275215);
    return multiply_add(s, multiply_add(z, tail, -r), r);
  }
}

/// k * `log_of_two` + log(1 + r) * `log_of_e` for a positive normal x, whose k is first lowered by `adjustment`.
template <class Base, class V>
TENSPAN_ANYWHERE V log_of_normal(V x, V adjustment) {
  using T = lane_t<V>;
  constexpr int fraction = fraction_bits<T>;
  const auto root_half = to_bits(V(static_cast<T>(0.7071067811865476)));
  const auto one = to_bits(V(1));
  const auto field = bits_right<fraction>(to_bits(x) + (one - root_half));
  const V r = from_bits(to_bits(x) + one - bits_left<fraction>(field)) - V(1);
  // Putting the field in the lowest bits of 2^fraction converts it to a float.
  const V whole(static_cast<T>(std::uint64_t{1} << fraction));
  const V k = from_bits(field | to_bits(whole)) - (whole + V(std::numeric_limits<T>::max_exponent - 1) + adjustment);
  const V rest = log1p_reduced(r) * V(static_cast<T>(Base::log_of_e));
  if constexpr (requires { Base::log_of_two_low; }) {
    const V small_terms = multiply_add(k, V(static_cast<T>(Base::log_of_two_low)), rest);
    return multiply_add(k, V(static_cast<T>(Base::log_of_two)), small_terms);
  } else {
    return multiply_add(k, V(static_cast<T>(Base::log_of_two)), rest);
  }
}

/// The logarithm of any x, by the short way wherever a whole batch allows.
template <class Base, class V>
TENSPAN_ANYWHERE V logarithm(V x) {
  using T = lane_t<V>;
  const auto normal = x >= V(smallest_normal<T>);
  const auto finite = x < V(infinity<T>);
  if (!any_lane(!(normal && finite))) [[likely]] {
    return log_of_normal<Base>(x, V(0));
  }
  const V enlarged = choose(normal, x, x * V(static_cast<T>(0x1p60)));
  const V result = log_of_normal<Base>(enlarged, choose(normal, V(0), V(60)));
  const V special = choose(x == V(0), V(-infinity<T>), choose(x > V(0), x, V(not_a_number<T>)));
  return choose(x > V(0) && finite, result, special);
}

/// The logarithm to the base that `Base` describes.
template <class Base>
struct LogTo : OnFloats, Interleaved {
  TENSPAN_CALL(V, V x) {
    if constexpr (Complex<V>) {
      using std::log;
      return log(x) * static_cast<real_t<V>>(Base::log_of_e);
    } else {
      return logarithm<Base>(x);
    }
  }
};

struct BaseE {
  static constexpr double log_of_two = std::numbers::ln2;
  static constexpr double log_of_e = 1;
};

struct Base2 {
  static constexpr double log_of_two = 1;
  static constexpr double log_of_e = std::numbers::log2e;
};

struct Base10 {
  /// In two parts, the first with an exact product with k, so that powers of ten give whole numbers.
  static constexpr double log_of_two = 0.301025390625;
  static constexpr double log_of_two_low = 4.605038981195214e-6;
  static constexpr double log_of_e = std::numbers::log10e;
};

using Log = LogTo<BaseE>;
using Log2 = LogTo<Base2>;
using Log10 = LogTo<Base10>;

struct Log1p : OnRealFloats, Interleaved {
  TENSPAN_CALL(V, V x) {
    const V sum = x + V(1);
    const V lost_in_sum = (x - (sum - V(1))) / sum;
    const V corrected = logarithm<BaseE>(sum) + choose(is_nan(lost_in_sum), V(0), lost_in_sum);
    return choose(sum == V(1), x, corrected);
  }
};

/// `base` to an integer power, wrapping. A negative power truncates, as integer division does.
template <std::integral T>
TENSPAN_HOST_DEVICE T integer_power(T base, T exponent) {
  if constexpr (std::is_signed_v<T>) {
    if (exponent < 0 && base != 1 && base != -1) return 0;
  }
  T result = 1;
  for (auto bits = static_cast<unsigned_t<sizeof(T)>>(exponent); bits != 0; bits >>= 1) {
    if ((bits & 1U) != 0) result = times(result, base);
    base = times(base, base);
  }
  return result;
}

struct Power : OnNumbers {
  TENSPAN_SCALAR_CALL(V, V base, V exponent) {
    if constexpr (std::integral<V>) {
      return integer_power(base, exponent);
    } else if constexpr (Complex<V>) {
      if (exponent == V(0)) return V(1);
      TENSPAN_RETURN_STANDARD(pow, base, exponent);
    } else {
      return c_library::pow(base, exponent);
    }
  }

  /// e^(y log x) in double, whose spare bits absorb the error that the exponential magnifies.
  template <int Parts>
  Batch<float, Parts> operator()(Batch<float, Parts> base, Batch<float, Parts> exponent) const {
    using Floats = Batch<float, Parts>;
    using Doubles = Batch<double, Floats::size / register_lanes<double>>;
    const Floats size = magnitude(base);
    const auto product = load<Doubles>(Lanes(exponent).values) * logarithm<BaseE>(load<Doubles>(Lanes(size).values));
    const auto result = load<Floats>(Lanes(exponential(product)).values);
    const Floats half = exponent * Floats(0.5F);
    const Floats with_sign = choose(nearest_whole(half) == half, result, with_sign_of(base, result));
    const auto whole = nearest_whole(exponent) == exponent;
    const auto usual = result == result && (whole || base >= Floats(0));
    return patched(choose(whole, with_sign, result), !usual, *this, base, exponent);
  }
};

}  // namespace tenspan::detail::TENSPAN_TARGET
