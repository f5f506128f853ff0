namespace tenspan::detail::TENSPAN_TARGET {
namespace eight_bit {

using Halves = Batch<std::int16_t>;

TENSPAN_INLINE void spread_line(std::int16_t* target, std::int64_t step, const std::int16_t* source,
                                std::int64_t stride) {
  Halves at[6];
  TENSPAN_UNROLL(6)
  for (int place = 0; place < 6; ++place) at[place] = load<Halves>(source + place * stride);
  const Halves four(4);
  const Halves even = at[4] - at[2];
  const Halves odd = at[3] - at[1];
  const Halves steep_even = at[4] - four * at[2];
  const Halves steep_odd = at[3] - four * at[1];
  store(target, four * (at[0] - at[2]) + even);
  store(target + step, steep_even + steep_odd);
  store(target + 2 * step, steep_even - steep_odd);
  store(target + 3 * step, even + (odd + odd));
  store(target + 4 * step, even - (odd + odd));
  store(target + 5 * step, at[5] - at[3] - four * odd);
}

inline void spread_tile(std::int16_t* points, std::int64_t point_stride, const std::int16_t* pixels,
                        std::int64_t row_stride, std::int64_t channels) {
  constexpr std::int64_t lanes = Halves::size;
  for (std::int64_t first = 0; first < channels; first += lanes) {
    alignas(host_alignment) std::int16_t half[36 * lanes];
    for (std::int64_t row = 0; row < 6; ++row)
      spread_line(half + row * lanes, 6 * lanes, pixels + row * row_stride + first, channels);
    for (std::int64_t column = 0; column < 6; ++column)
      spread_line(points + column * point_stride + first, 6 * point_stride, half + column * 6 * lanes, lanes);
  }
}

TENSPAN_INLINE void gather_line(Words (&target)[4], const std::int32_t* source, std::int64_t stride) {
  Words at[6];
  TENSPAN_UNROLL(6)
  for (int point = 0; point < 6; ++point) at[point] = load<Words>(source + point * stride);
  const Words near_sum = at[1] + at[2];
  const Words near_difference = at[1] - at[2];
  const Words far_sum = at[3] + at[4];
  const Words far_difference = (at[3] - at[4]) * Words(2);
  target[0] = at[0] + near_sum + far_sum;
  target[1] = near_difference + far_difference;
  target[2] = near_sum + far_sum * Words(4);
  target[3] = near_difference + (far_difference + at[5]) * Words(4);
}

inline void gather_tile(std::int32_t* outputs, std::int64_t row_stride, std::int64_t rows, std::int64_t columns,
                        const std::int32_t* points, std::int64_t point_stride, std::int64_t channels) {
  constexpr std::int64_t lanes = Words::size;
  // Nine times this is 1, modulo 2^32.
  const Words ninth(954'437'177);
  for (std::int64_t first = 0; first < channels; first += lanes) {
    alignas(host_alignment) std::int32_t half[24 * lanes];
    Words line[4];
    for (std::int64_t column = 0; column < 6; ++column) {
      gather_line(line, points + column * point_stride + first, 6 * point_stride);
      TENSPAN_UNROLL(4)
      for (std::int64_t row = 0; row < 4; ++row) store(half + (6 * row + column) * lanes, line[row]);
    }
    for (std::int64_t row = 0; row < 4 && row < rows; ++row) {
      gather_line(line, half + 6 * row * lanes, lanes);
      TENSPAN_UNROLL(4)
      for (std::int64_t column = 0; column < 4; ++column) {
        if (column < columns)
          store(outputs + row * row_stride + column * channels + first, shifted_down<6>(line[column] * ninth));
      }
    }
  }
}

}  // namespace eight_bit

constexpr IntegerWinogradLoops fill(Target /*target*/, IntegerWinogradLoops /*entry*/) {
  return {&eight_bit::spread_tile, &eight_bit::gather_tile};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
