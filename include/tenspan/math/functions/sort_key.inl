// Every ordered element type maps to unsigned integers of its own width in the same order, with NaN last. Sorting and
// selection then need one implementation for each width, and can work by digits.

namespace tenspan::detail::TENSPAN_TARGET {

template <class T>
using sort_key_t = unsigned_t<sizeof(T)>;

template <class Key>
inline constexpr auto top_bit = static_cast<Key>(Key{1} << (8 * sizeof(Key) - 1));

template <class T>
inline constexpr auto infinity_bits = bit_cast<sort_key_t<T>>(infinity<T>);

/// The key from which `from_key` gets the value back. It puts -0 before 0, and makes all NaNs one.
template <class T, class Key = sort_key_t<T>>
TENSPAN_ANYWHERE Key to_key(T value) {
  const auto bits = bit_cast<Key>(value);
  if constexpr (RealFloat<T>) {
    const auto negative = static_cast<Key>(0 - (bits >> (8 * sizeof(Key) - 1)));
    const auto not_a_number = static_cast<Key>(static_cast<Key>(bits & ~top_bit<Key>) > infinity_bits<T> ? ~Key{0} : 0);
    return static_cast<Key>((bits ^ (negative | top_bit<Key>)) | not_a_number);
  } else {
    return std::is_signed_v<T> ? static_cast<Key>(bits ^ top_bit<Key>) : bits;
  }
}

template <class T, class Key>
TENSPAN_ANYWHERE T from_key(Key key) {
  if constexpr (RealFloat<T>) {
    const auto negative = static_cast<Key>((key >> (8 * sizeof(Key) - 1)) - 1);
    return bit_cast<T>(static_cast<Key>(key ^ (negative | top_bit<Key>)));
  } else {
    return bit_cast<T>(std::is_signed_v<T> ? static_cast<Key>(key ^ top_bit<Key>) : key);
  }
}

/// The key under which equal values tie, -0 and 0 among them.
template <class T, class Key = sort_key_t<T>>
TENSPAN_ANYWHERE Key to_tying_key(T value) {
  const Key key = to_key(value);
  return RealFloat<T> && key == top_bit<Key> - 1 ? top_bit<Key> : key;
}

/// How many of `length` sorted elements come before a value; equal ones count if `after_equal`.
template <class T>
struct CountBefore {
  const T* edges;
  std::int64_t stride;
  std::int64_t length;
  bool after_equal;

  TENSPAN_ANYWHERE std::int64_t operator()(T value) const {
    const auto key = to_tying_key(value);
    std::int64_t before = 0;
    // The bounds move by arithmetic, since a branch here is wrong half of the time.
    for (std::int64_t open = length; open > 0; open /= 2) {
      const auto edge = to_tying_key(value_of(edges + (before + open / 2) * stride));
      before += (open - open / 2) * static_cast<int>((edge < key) | (after_equal & (edge == key)));
    }
    return before;
  }
};

}  // namespace tenspan::detail::TENSPAN_TARGET
