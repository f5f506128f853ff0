// Points, and the shuffles that make them from interleaved values or from rows.

namespace tenspan::detail::TENSPAN_TARGET {

template <class T>
using FourierPoint = ComplexLanes<Batch<T>>;

/// The real numbers in a point.
template <class T>
inline constexpr std::int64_t point_size = 2 * std::int64_t{register_lanes<T>};

template <class T>
TENSPAN_INLINE FourierPoint<T> load_point(const T* source) {
  return {load<Batch<T>>(source), load<Batch<T>>(source + register_lanes<T>)};
}

template <class T>
TENSPAN_INLINE void store_point(T* target, FourierPoint<T> point) {
  store(target, point.reals);
  store(target + register_lanes<T>, point.imaginaries);
}

/// One complex value in every lane.
template <class T>
TENSPAN_INLINE FourierPoint<T> repeated_point(const T* value) {
  return {Batch<T>(value[0]), Batch<T>(value[1])};
}

template <class V>
TENSPAN_INLINE ComplexLanes<V> with_factors(ComplexLanes<V> value, PartFactors<lane_t<V>> factors) {
  return {value.reals * V(factors.real), value.imaginaries * V(factors.imaginary)};
}

template <class V>
TENSPAN_INLINE ComplexLanes<V> with_sign(ComplexLanes<V> value, lane_t<V> sign) {
  return {value.reals, value.imaginaries * V(sign)};
}

/// AVX2 is slow to move single lanes between the two pieces of a register, so there the pieces move whole.
template <class T>
inline constexpr bool has_two_pieces = register_lanes<T> == 2 * piece_lanes<T>;

/// Where each lane of two registers comes from when values are split into their parts, or joined from them. That may be
/// done in each piece alone.
template <class T, bool Reversed, bool Splitting, bool InPieces = has_two_pieces<T>>
constexpr int interleaved_origin(int position) {
  constexpr int lanes = register_lanes<T>;
  constexpr int width = InPieces ? piece_lanes<T> : lanes;
  const int place = position / lanes * width + position % width;
  const int value = Splitting ? place % width : place / 2;
  const int ordered = Reversed ? width - 1 - value : value;
  const int origin = Splitting ? 2 * ordered + place / width : place % 2 * width + ordered;
  return origin / width * lanes + position % lanes / width * width + origin % width;
}

/// Where it comes from when the first register takes the even pieces of both, and the second the odd ones.
template <class T>
constexpr int dealt_origin(int position) {
  constexpr int lanes = register_lanes<T>;
  constexpr int width = piece_lanes<T>;
  return (position % lanes / width * 2 + position / lanes) * width + position % width;
}

/// Two registers, rearranged in place.
template <auto Origin, class T>
TENSPAN_INLINE void rearrange_pair(Batch<T>& first, Batch<T>& second) {
  const Register<T> pair[] = {first.parts[0], second.parts[0]};
  first.parts[0] = picked<Origin, 0>(pair, lane_sequence<T>{});
  second.parts[0] = picked<Origin, 1>(pair, lane_sequence<T>{});
}

/// Reads neighbouring complex values into the lanes of a batch, or one into scalars.
template <class V, bool Reversed = false, class T>
TENSPAN_INLINE ComplexLanes<V> load_interleaved(const T* source) {
  ComplexLanes<V> value{load<V>(source), load<V>(source + lanes_of<V>)};
  if constexpr (is_batch<V> && has_two_pieces<T>) {
    const auto* const bytes = reinterpret_cast<const std::byte*>(source) + (Reversed ? 32 : 0);
    value.reals.parts[0] = load_pieces<T>(bytes, Reversed ? -32 : 32);
    value.imaginaries.parts[0] = load_pieces<T>(bytes + 16, Reversed ? -32 : 32);
  }
  if constexpr (is_batch<V>) rearrange_pair<&interleaved_origin<T, Reversed, true>>(value.reals, value.imaginaries);
  return value;
}

/// The same with no move between pieces, which leaves value `shuffled_value(lane)` in each lane.
template <class T>
TENSPAN_INLINE FourierPoint<T> load_shuffled(const T* source) {
  FourierPoint<T> value = load_point(source);
  rearrange_pair<&interleaved_origin<T, false, true, true>>(value.reals, value.imaginaries);
  return value;
}

template <class T>
constexpr int shuffled_value(int lane) {
  return interleaved_origin<T, false, true, true>(lane) / 2;
}

template <bool Reversed = false, class V, class T>
TENSPAN_INLINE void store_interleaved(T* target, ComplexLanes<V> value) {
  constexpr bool moves_pieces = is_batch<V> && has_two_pieces<T>;
  if constexpr (is_batch<V>) rearrange_pair<&interleaved_origin<T, Reversed, false>>(value.reals, value.imaginaries);
  if constexpr (moves_pieces) rearrange_pair<&dealt_origin<T>>(value.reals, value.imaginaries);
  store(target, Reversed && moves_pieces ? value.imaginaries : value.reals);
  store(target + lanes_of<V>, Reversed && moves_pieces ? value.reals : value.imaginaries);
}

/// Where each lane of two registers comes from when, in each piece, their first or second halves stand side by side.
template <class T>
constexpr int halves_origin(int position) {
  constexpr int lanes = register_lanes<T>;
  const int within = position % piece_lanes<T>;
  return position % lanes - within + position / lanes * 2 + within % 2 + within / 2 * lanes;
}

template <int Distance, auto Origin, class T, std::size_t Count>
TENSPAN_INLINE void rearrange_pairs(Batch<T> (&rows)[Count]) {
  TENSPAN_UNROLL(16)
  for (std::size_t row = 0; row < Count; ++row) {
    if ((row & Distance) == 0) rearrange_pair<Origin>(rows[row], rows[row + Distance]);
  }
}

/// A square of as many registers as they have lanes.
template <class T>
struct LaneSquare {
  static constexpr int side = register_lanes<T>;

  TENSPAN_INLINE void transpose() {
    if constexpr (side > 1) rearrange_pairs<1, &zip_origin<T>>(rows);
    if constexpr (piece_lanes<T> == 4) {
      rearrange_pairs<2, &halves_origin<T>>(rows);
      TENSPAN_UNROLL(4)
      for (int row = 0; row < side; row += 4) {
        const Batch<T> second = rows[row + 2];
        rows[row + 2] = rows[row + 1];
        rows[row + 1] = second;
      }
    }
    if constexpr (side > piece_lanes<T>) rearrange_pairs<piece_lanes<T>, &dealt_origin<T>>(rows);
    if constexpr (side > 2 * piece_lanes<T>) rearrange_pairs<side / 2, &dealt_origin<T>>(rows);
  }

  Batch<T> rows[static_cast<std::size_t>(side)];
};

}  // namespace tenspan::detail::TENSPAN_TARGET
