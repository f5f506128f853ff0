namespace tenspan::detail::TENSPAN_TARGET {
namespace eight_bit {

template <int Terms>
void interleave(std::int8_t* target, const std::uint8_t* lines, std::int64_t words, std::int64_t columns,
                std::uint8_t flip, std::int32_t* totals) {
  const Words to_unsigned = flip ^ 0x80;
  for (std::int64_t column = 0; column < columns; column += Words::size) {
    auto total = load<Words>(totals + column);
    for (std::int64_t step = 0; step < words; ++step) {
      Words word = 0;
      TENSPAN_UNROLL(4)
      for (int index = Terms - 1; index >= 0; --index) {
        const Words term =
            (load_integers<Words>(lines + (step * Terms + index) * columns + column) ^ to_unsigned) - 128;
        total += term;
        word = index == Terms - 1 ? term : word * Words(256) | (term & Words(255));
      }
      std::int8_t* const place = target + (step * columns + column) * Terms;
      Terms == 4 ? store_words(place, word) : store_integers(reinterpret_cast<std::int16_t*>(place), word);
    }
    store(totals + column, total);
  }
}

}  // namespace eight_bit

constexpr FilterLoops fill(Target /*target*/, FilterLoops /*entry*/) {
  return {&eight_bit::interleave<2>, &eight_bit::interleave<4>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
