// Arithmetic, rounding and the parts of complex numbers. A functor's arguments are all of one type: a scalar, or a
// batch unless it asks for a `Scalar`. Its result type is spelled out, so that nvcc can learn it without compiling the
// body for the device.

namespace tenspan::detail::TENSPAN_TARGET {

template <class V>
concept FloatLanes = std::floating_point<lane_t<V>>;

struct Overwrite {
  TENSPAN_CALL(V, V /*before*/, V value) { return value; }
};

struct Add : OnAnything {
  TENSPAN_CALL(V, V a, V b) { return plus(a, b); }
};

struct Subtract : OnNumbers {
  TENSPAN_CALL(V, V a, V b) { return minus(a, b); }
};

struct Multiply : OnAnything {
  TENSPAN_CALL(V, V a, V b) { return times(a, b); }
};

struct Divide : OnNumbers {
  TENSPAN_CALL(V, V a, V b) { return quotient(a, b); }
};

struct Fmod : OnReals {
  TENSPAN_SCALAR_CALL(V, V a, V b) { return truncated_remainder(a, b); }
};

/// Whether a truncated division must be corrected to round down.
template <Scalar V>
TENSPAN_HOST_DEVICE bool rounded_up(V left_over, V divisor) {
  if constexpr (std::is_signed_v<V>) return left_over != 0 && (left_over < 0) != (divisor < 0);
  return false;
}

struct Remainder : OnReals {
  TENSPAN_SCALAR_CALL(V, V a, V b) {
    const V left_over = truncated_remainder(a, b);
    if constexpr (FloatLanes<V>) {
      if (left_over == 0) return std::copysign(V(0), b);
    }
    return rounded_up(left_over, b) ? plus(left_over, b) : left_over;
  }
};

struct FloorDivide : OnReals {
  TENSPAN_SCALAR_CALL(V, V a, V b) {
    const V left_over = truncated_remainder(a, b);
    const V correction = rounded_up(left_over, b) ? 1 : 0;
    if constexpr (FloatLanes<V>) {
      // floor(a / b) would be one too many whenever the quotient rounds up to a whole number.
      if (b == 0) return a / b;
      const V almost_whole = (a - left_over) / b - correction;
      return almost_whole == 0 ? std::copysign(V(0), a / b) : nearest_whole(almost_whole);
    } else {
      return minus(quotient(a, b), correction);
    }
  }
};

struct Negative : OnNumbers {
  TENSPAN_CALL(V, V a) { return negated(a); }
};

struct Absolute : OnAnything {
  TENSPAN_CALL(real_t<V>, V a) { return magnitude(a); }
};

struct Sign : OnNumbers {
  TENSPAN_CALL(V, V a) {
    if constexpr (Complex<V>) {
      return a == V(0) ? V(0) : a / magnitude(a);
    } else if constexpr (FloatLanes<V>) {
      return choose(a == V(0), V(0), choose(is_nan(a), a, with_sign_of(a, V(1))));
    } else if constexpr (std::is_signed_v<lane_t<V>>) {
      return larger(V(-1), smaller(V(1), a));
    } else {
      return smaller(V(1), a);
    }
  }
};

struct Copysign : OnRealFloats {
  TENSPAN_CALL(V, V a, V b) { return with_sign_of(b, magnitude(a)); }
};

struct Square : OnAnything {
  TENSPAN_CALL(V, V a) { return times(a, a); }
};

struct Sqrt : OnFloats {
  TENSPAN_CALL(V, V a) { return square_root(a); }
};

struct Reciprocal : OnFloats {
  TENSPAN_CALL(V, V a) { return V(1) / a; }
};

struct Minimum : OnOrdered {
  TENSPAN_CALL(V, V a, V b) {
    if constexpr (FloatLanes<V>) return choose(is_nan(a), a, smaller(a, b));
    return smaller(a, b);
  }
};

struct Maximum : OnOrdered {
  TENSPAN_CALL(V, V a, V b) {
    if constexpr (FloatLanes<V>) return choose(is_nan(a), a, larger(a, b));
    return larger(a, b);
  }
};

struct MultiplyAdd : OnNumbers {
  TENSPAN_CALL(V, V a, V b, V c) { return multiply_add(a, b, c); }
};

struct Clip : OnOrdered {
  TENSPAN_CALL(V, V a, V low, V high) { return Minimum{}(high, Maximum{}(low, a)); }
};

struct Floor : OnOrdered {
  TENSPAN_CALL(V, V a) {
    if constexpr (FloatLanes<V>) return whole_below(a);
    return a;
  }
};

struct Ceil : OnOrdered {
  TENSPAN_CALL(V, V a) {
    if constexpr (FloatLanes<V>) return -whole_below(-a);
    return a;
  }
};

struct Trunc : OnOrdered {
  TENSPAN_CALL(V, V a) {
    if constexpr (FloatLanes<V>) return with_sign_of(a, whole_below(magnitude(a)));
    return a;
  }
};

struct Rint : OnAnything {
  TENSPAN_CALL(V, V a) {
    if constexpr (Complex<V>) return {nearest_whole(a.real()), nearest_whole(a.imag())};
    if constexpr (FloatLanes<V>) return nearest_whole(a);
    return a;
  }
};

/// Rounds to a multiple of `1 / scale`, or of `scale` itself if that is `coarse`.
struct RoundDecimals : OnRealFloats {
  double scale;
  bool coarse;

  TENSPAN_CALL(V, V a) {
    using T = lane_t<V>;
    const V factor(static_cast<T>(smaller(scale, static_cast<double>(highest<T>))));
    if (coarse) return nearest_whole(a / factor) * factor;
    const V scaled = a * factor;
    return choose(magnitude(scaled) < V(infinity<T>), nearest_whole(scaled) / factor, a);
  }
};

TENSPAN_ANYWHERE RoundDecimals rounding_to(std::int64_t decimals) {
  return {{}, std::pow(10.0, magnitude(static_cast<double>(decimals))), decimals < 0};
}

struct Real : OnAnything {
  TENSPAN_CALL(real_t<V>, V a) {
    if constexpr (Complex<V>) {
      return a.real();
    } else {
      return a;
    }
  }
};

struct Imag : OnAnything {
  TENSPAN_CALL(real_t<V>, [[maybe_unused]] V a) {
    if constexpr (Complex<V>) {
      return a.imag();
    } else {
      return V(0);
    }
  }
};

struct Conjugate : OnAnything {
  TENSPAN_CALL(V, V a) {
    if constexpr (Complex<V>) return {a.real(), -a.imag()};
    return a;
  }
};

struct Angle : OnFloats {
  TENSPAN_SCALAR_CALL(real_t<V>, V a) { return std::atan2(Imag{}(a), Real{}(a)); }
};

}  // namespace tenspan::detail::TENSPAN_TARGET
