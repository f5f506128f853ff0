namespace tenspan::detail::TENSPAN_TARGET {

/// Gathers the differences of two points' coordinates into a total, which starts at zero.
template <Gathering How>
struct Gathered {
  template <class V>
  TENSPAN_ANYWHERE static V with(V total, V difference) {
    if constexpr (How == Gathering::squares) {
      return multiply_add(difference, difference, total);
    } else {
      return joined(total, magnitude(difference));
    }
  }

  template <class V>
  TENSPAN_ANYWHERE static V joined(V total, V other) {
    return How == Gathering::largest ? Maximum{}(total, other) : total + other;
  }
};

}  // namespace tenspan::detail::TENSPAN_TARGET
