namespace tenspan::detail::TENSPAN_TARGET {

/// Turns the pairs whose elements and angles start at these columns: one pair, or a register's worth.
template <class V, class T>
TENSPAN_INLINE void turn_pairs(const TurnedRows<T>& rows, std::int64_t row, std::int64_t first, std::int64_t second,
                               std::int64_t first_angle, std::int64_t second_angle) {
  const V a = load<V>(rows.input.at(row, first));
  const V b = load<V>(rows.input.at(row, second));
  store(rows.output.at(row, first),
        subtract_product(b, load<V>(rows.sines.at(row, first_angle)), a * load<V>(rows.cosines.at(row, first_angle))));
  store(rows.output.at(row, second),
        multiply_add(a, load<V>(rows.sines.at(row, second_angle)), b * load<V>(rows.cosines.at(row, second_angle))));
}

template <class T>
void turn_rows(const TurnedRows<T>& given, const RowTurning& turning) {
  using V = Batch<T>;
  const TurnedRows<T> rows = given;
  const auto [pairs, length, interleaved, shares_angles] = turning;
  const bool fills_registers = !interleaved && rows.input.column_stride == 1 && rows.output.column_stride == 1 &&
                               rows.cosines.column_stride == 1 && rows.sines.column_stride == 1;
  for (std::int64_t row = 0; row < rows.count; ++row) {
    std::int64_t pair = 0;
    for (; fills_registers && pair + V::size <= pairs; pair += V::size)
      turn_pairs<V>(rows, row, pair, pairs + pair, pair, shares_angles ? pair : pairs + pair);
    for (; pair < pairs; ++pair) {
      const std::int64_t first = interleaved ? 2 * pair : pair;
      const std::int64_t second = first + (interleaved ? 1 : pairs);
      turn_pairs<T>(rows, row, first, second, shares_angles ? pair : first, shares_angles ? pair : second);
    }
    for (std::int64_t column = 2 * pairs; column < length; ++column)
      *rows.output.at(row, column) = *rows.input.at(row, column);
  }
}

template <class T>
constexpr RotaryLoop<T> fill(Target /*target*/, RotaryLoop<T> /*entry*/) {
  return {&turn_rows<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
