namespace tenspan::detail::TENSPAN_TARGET {

/// One byte of each word. Below the exponent of 2^23, its bits count in ones.
template <int Byte, class Words>
TENSPAN_INLINE auto byte_as_float(Words words) {
  using V = decltype(from_bits(words));
  const V whole(0x1p23F);
  return from_bits((bits_right<8 * Byte>(words) & Words(255U)) | to_bits(whole)) - whole;
}

template <class T, int... Byte>
void resize_bytes_across(const std::uint8_t* row, ColumnTaps<T> columns, std::int64_t first, std::int64_t end, T* lines,
                         std::int64_t line_stride) {
  using V = Batch<T>;
  using Words = Batch<unsigned_t<sizeof(T)>>;
  using Read = std::conditional_t<sizeof...(Byte) == 1, std::uint8_t, std::uint32_t>;
  for (std::int64_t column = first; column < end; column += V::size) {
    V sums[] = {V(0 * Byte)...};
    for (std::int64_t at = column; at < columns.taps * columns.pitch; at += columns.pitch) {
      const auto words = load_at<Words, Read>(row, columns.offsets + at);
      const V weights = load<V>(columns.weights + at);
      ((sums[Byte] = multiply_add(byte_as_float<Byte>(words), weights, sums[Byte])), ...);
    }
    (store(lines + Byte * line_stride + column, sums[Byte]), ...);
  }
}

template <int Taps, class T>
void blend_lines_with(LineBlend<T> blend, T* result, std::int64_t count) {
  for_each_vector<Batch<T>>(count, [blend, result]<class V>(V, std::int64_t at) {
    V sum(blend.shift);
    TENSPAN_UNROLL(4)
    for (int tap = 0; tap < Taps; ++tap) sum = multiply_add(load<V>(blend.lines[tap] + at), V(blend.weights[tap]), sum);
    store(result + at, sum);
  });
}

template <class T>
void blend_lines(const LineBlend<T>& blend, T* result, std::int64_t count) {
  const int taps = blend.taps;
  (taps == 1 ? blend_lines_with<1, T> : (taps == 2 ? blend_lines_with<2, T> : blend_lines_with<4, T>))(blend, result,
                                                                                                       count);
}

template <class T>
void round_to_bytes(const T* values, std::uint8_t* bytes, std::int64_t count) {
  using V = Batch<T, widest_lanes<T> / register_lanes<T>>;
  for (std::int64_t at = 0; at < count; at += V::size) {
    const Lanes rounded(nearest_whole(smaller(V(255), larger(V(0), load<V>(values + at)))));
    for (int lane = 0; lane < V::size; ++lane) bytes[at + lane] = static_cast<std::uint8_t>(rounded.values[lane]);
  }
}

template <class T>
constexpr PixelLoops<T> fill(Target /*target*/, PixelLoops<T> /*entry*/) {
  return {&resize_bytes_across<T, 0>, &resize_bytes_across<T, 0, 1, 2>, &resize_bytes_across<T, 0, 1, 2, 3>,
          &blend_lines<T>, &round_to_bytes<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
