// From random words to values. A distribution takes `words` of them for each value; `at(block, slot)` gives one of a
// block's values, where a block is four words.

namespace tenspan::detail::TENSPAN_TARGET {

TENSPAN_ANYWHERE std::uint64_t joined_words(const std::uint32_t* words) {
  return words[0] | std::uint64_t{words[1]} << 32;
}

/// A multiple of the spacing just below 1, in [0, 1). Taking more bits could round up to 1.
template <std::floating_point T>
TENSPAN_ANYWHERE T unit_fraction(const std::uint32_t* words) {
  if constexpr (sizeof(T) == 8) {
    return static_cast<double>(static_cast<std::int64_t>(joined_words(words) >> 11)) * 0x1p-53;
  } else {
    return static_cast<float>(static_cast<std::int32_t>(words[0] >> 8)) * 0x1p-24F;
  }
}

/// The last value of a 16-bit type that is not above a number. Each then stands for the whole gap up to the next.
template <HalfFloat T>
TENSPAN_ANYWHERE float rounded_down(float number) {
  const auto nearest = static_cast<T>(number);
  const auto key = static_cast<sort_key_t<T>>(to_key(nearest) - (static_cast<float>(nearest) > number ? 1 : 0));
  return static_cast<float>(from_key<T>(key));
}

template <class T>
struct RawBits {
  static constexpr int words = sizeof(T) / 4;

  TENSPAN_ANYWHERE T at(const std::uint32_t* block, int slot) const {
    return static_cast<T>(words == 1 ? block[slot] : joined_words(block + 2 * slot));
  }
};

template <class T>
struct Uniform {
  static constexpr int words = sizeof(T) == 8 ? 2 : 1;

  TENSPAN_ANYWHERE compute_t<T> at(const std::uint32_t* block, int slot) const {
    const auto value = smaller(multiply_add(unit_fraction<compute_t<T>>(block + words * slot), width, low), largest);
    if constexpr (HalfFloat<T>) {
      return rounded_down<T>(value);
    } else {
      return value;
    }
  }

  compute_t<T> low;
  compute_t<T> width;
  /// The last value of `T` before the range ends, which rounding might otherwise pass.
  compute_t<T> largest;
};

template <class T>
struct Bernoulli {
  static constexpr int words = 1;

  TENSPAN_ANYWHERE compute_t<T> at(const std::uint32_t* block, int slot) const {
    return static_cast<compute_t<T>>(static_cast<int>(block[slot] < threshold) | static_cast<int>(certain));
  }

  std::uint32_t threshold;
  bool certain;
};

/// Scales a fraction of at least 32 more bits than the range has, so no value is likelier than another by 2^-32 of
/// itself.
template <class T, int Words>
struct UniformInteger {
  static constexpr int words = Words;

  TENSPAN_ANYWHERE T at(const std::uint32_t* block, int slot) const {
    const std::uint32_t* const own = block + Words * slot;
    std::uint64_t scaled = high_product(joined_words(own), count);
    if constexpr (Words == 4) scaled = high_product(joined_words(own + 2), count, scaled);
    return static_cast<T>(low + scaled);
  }

  std::uint64_t low;
  std::uint64_t count;
};

/// `1/From! - square/(From + 2)! + ...`, through the term in `Last`: the series of the cosine, or of the sine over its
/// angle.
template <int From, int Last, class V>
TENSPAN_ANYWHERE V alternating_series(V square, double coefficient = 1) {
  const V first(static_cast<lane_t<V>>(coefficient));
  if constexpr (From >= Last) {
    return first;
  } else {
    return multiply_add(alternating_series<From + 2, Last>(square, -coefficient / ((From + 1) * (From + 2))), square,
                        first);
  }
}

/// Box and Muller's method: each two neighbouring values come from a radius and an angle.
template <class T>
struct Normal {
  using Value = compute_t<T>;
  static constexpr int words = sizeof(T) == 8 ? 2 : 1;

  /// In (0, 1].
  TENSPAN_ANYWHERE static Value radius_fraction(const std::uint32_t* own) {
    if constexpr (words == 2) return unit_fraction<Value>(own) + Value(0x1p-53);
    return (static_cast<Value>(static_cast<std::int32_t>(own[0] >> 1)) + Value(0.5)) * Value(0x1p-31);
  }

  /// In [-1, 1), for a whole turn.
  TENSPAN_ANYWHERE static Value angle_fraction(const std::uint32_t* own) { return 2 * unit_fraction<Value>(own) - 1; }

  /// Replaces the two fractions with the two values. The angle's magnitude chooses a point on half of the circle, where
  /// short series suffice, and its sign chooses the half.
  template <class V>
  TENSPAN_ANYWHERE void transform(V& first, V& second) const {
    const V radius = square_root(log_of_normal<BaseE>(first, V(0)) * V(-2)) * V(deviation);
    const V angle = (magnitude(second) - V(Value(0.5))) * V(std::numbers::pi_v<Value>);
    const V square = angle * angle;
    first = multiply_add(radius * angle, alternating_series<1, words == 2 ? 21 : 11>(square), V(mean));
    second = multiply_add(choose(second < V(0), -radius, radius), alternating_series<0, words == 2 ? 22 : 12>(square),
                          V(mean));
  }

  TENSPAN_ANYWHERE Value at(const std::uint32_t* block, int slot) const {
    Value first = radius_fraction(block + slot / 2 * 2);
    Value second = angle_fraction(block + slot / 2 * 2 + words);
    transform(first, second);
    return slot % 2 == 0 ? first : second;
  }

  Value mean;
  Value deviation;
};

/// Those that give values of type `T`. A distribution's place in the list names it in every target.
template <class T>
using ListedDistributions = joined_t<TypeList<Bernoulli<T>>, listed_if<RealFloat<T>, Uniform<T>, Normal<T>>,
                                     listed_if<Integer<T>, UniformInteger<T, 2>, UniformInteger<T, 4>>,
                                     listed_if<Integer<T> && sizeof(T) >= 4, RawBits<T>>>;

}  // namespace tenspan::detail::TENSPAN_TARGET
