// The reducers that pass over NaN.

namespace tenspan::detail::TENSPAN_TARGET {

template <class T, class Wide = compute_t<sum_t<T>>>
struct SumOfPresent : Adding<Wide, Wide, sum_t<T>> {
  template <class V>
  TENSPAN_ANYWHERE constexpr V prepare(V value, V /*center*/) const {
    return choose(is_nan(value), V(0), value);
  }
};

template <class T>
struct CountOfPresent : Adding<std::conditional_t<Complex<T>, T, double>, double, double> {
  template <class V>
  TENSPAN_ANYWHERE constexpr auto prepare(V value, V /*center*/) const {
    using Count = std::conditional_t<Complex<V>, double, V>;
    return choose(is_nan(value), Count(0), Count(1));
  }
};

/// NaN only if every element is.
template <bool Largest, class T, class Wide = compute_t<T>>
struct ExtremeOfPresent : ReducerTypes<Wide, Wide, T> {
  TENSPAN_HOST_DEVICE static constexpr Wide identity() { return not_a_number<Wide>; }
  template <class V>
  TENSPAN_ANYWHERE static constexpr V combine(V a, V b) {
    return choose(either(Largest ? b > a : b < a, is_nan(a)), b, a);
  }
};

}  // namespace tenspan::detail::TENSPAN_TARGET
