// The arithmetic that a factorisation does on its elements. `V` is real or complex, and a scalar or a batch.

namespace tenspan::detail::TENSPAN_TARGET {

/// A complex number in each lane.
template <class V>
struct ComplexLanes {
  [[nodiscard]] TENSPAN_INLINE V real() const { return reals; }
  [[nodiscard]] TENSPAN_INLINE V imag() const { return imaginaries; }
  TENSPAN_INLINE ComplexLanes operator+(ComplexLanes other) const {
    return {reals + other.reals, imaginaries + other.imaginaries};
  }
  TENSPAN_INLINE ComplexLanes operator-(ComplexLanes other) const {
    return {reals - other.reals, imaginaries - other.imaginaries};
  }

  V reals;
  V imaginaries;
};

template <class V>
concept HasParts = requires(V value) { value.imag(); };

template <class V>
TENSPAN_ANYWHERE constexpr auto real_part(V a) {
  if constexpr (HasParts<V>) {
    return a.real();
  } else {
    return a;
  }
}

/// The type of a number's real part.
template <class V>
using part_t = decltype(real_part(V{}));

template <class V>
TENSPAN_ANYWHERE constexpr V from_real(part_t<V> a) {
  if constexpr (HasParts<V>) {
    return {a, part_t<V>(0)};
  } else {
    return a;
  }
}

template <class V>
TENSPAN_ANYWHERE constexpr V conjugate_of(V a) {
  if constexpr (HasParts<V>) return {a.real(), -a.imag()};
  return a;
}

/// The sum of the parts' magnitudes, which is near enough to choose a pivot by.
template <class V>
TENSPAN_ANYWHERE constexpr part_t<V> rough_size(V a) {
  if constexpr (HasParts<V>) {
    return magnitude(a.real()) + magnitude(a.imag());
  } else {
    return magnitude(a);
  }
}

template <class V>
TENSPAN_ANYWHERE constexpr part_t<V> squared_size(V a) {
  if constexpr (HasParts<V>) {
    return multiply_add(a.real(), a.real(), a.imag() * a.imag());
  } else {
    return a * a;
  }
}

template <class V>
TENSPAN_ANYWHERE constexpr V times_real(V a, part_t<V> factor) {
  if constexpr (HasParts<V>) {
    return {a.real() * factor, a.imag() * factor};
  } else {
    return a * factor;
  }
}

template <class V>
TENSPAN_ANYWHERE constexpr V over_real(V a, part_t<V> divisor) {
  if constexpr (HasParts<V>) {
    return {a.real() / divisor, a.imag() / divisor};
  } else {
    return a / divisor;
  }
}

template <class V>
TENSPAN_ANYWHERE constexpr V product_of(V a, V b) {
  if constexpr (HasParts<V>) {
    return {subtract_product(a.imag(), b.imag(), a.real() * b.real()),
            multiply_add(a.real(), b.imag(), a.imag() * b.real())};
  } else {
    return a * b;
  }
}

/// `from - a * b`.
template <class V>
TENSPAN_ANYWHERE constexpr V less_product(V from, V a, V b) {
  if constexpr (HasParts<V>) {
    return {multiply_add(a.imag(), b.imag(), subtract_product(a.real(), b.real(), from.real())),
            subtract_product(a.imag(), b.real(), subtract_product(a.real(), b.imag(), from.imag()))};
  } else {
    return subtract_product(a, b, from);
  }
}

/// `a / b`, which never squares `b`.
template <class V>
TENSPAN_ANYWHERE constexpr V ratio_of(V a, V b) {
  if constexpr (HasParts<V>) {
    const auto size = larger(magnitude(b.real()), magnitude(b.imag()));
    const V direction = over_real(b, size);
    return over_real(product_of(a, over_real(conjugate_of(direction), squared_size(direction))), size);
  } else {
    return a / b;
  }
}

template <class V>
TENSPAN_ANYWHERE constexpr V reciprocal_of(V a) {
  return ratio_of(from_real<V>(part_t<V>(1)), a);
}

/// `a` where the condition holds, else `b`.
template <class Condition, class V>
TENSPAN_ANYWHERE constexpr V one_of(Condition condition, V a, V b) {
  if constexpr (HasParts<V>) {
    return {choose(condition, a.real(), b.real()), choose(condition, a.imag(), b.imag())};
  } else {
    return choose(condition, a, b);
  }
}

}  // namespace tenspan::detail::TENSPAN_TARGET
