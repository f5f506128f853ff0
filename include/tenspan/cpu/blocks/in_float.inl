// Weights in blocks, with inputs that stay in float.

namespace tenspan::detail::TENSPAN_TARGET::blockwise {

/// Calls `use(input, part, level - middle_level)` for each level of a row of a panel's words.
///
/// Under the right exponent, a level's bits count as units where they lie. So it takes only a mask, which chooses both
/// from a word whose upper half is all ones, and an exact subtraction.
template <int Bits>
TENSPAN_INLINE void each_level(const std::uint32_t* words, const auto& use) {
  using Unsigned = Batch<std::uint32_t>;
  prefetch_words<Bits>(words);
  TENSPAN_UNROLL(2)
  for (int half = 0; half < 2; ++half) {
    Unsigned marked[tile_vectors];
    TENSPAN_UNROLL(4)
    for (int part = 0; part < tile_vectors; ++part) {
      const auto whole = load<Unsigned>(words + part * lanes);
      marked[part] = (half == 0 ? whole : bits_right<16>(whole)) | Unsigned(0xffff0000U);
      settle(marked[part]);  // Or GCC would split each mask in two.
    }
    TENSPAN_UNROLL(4)
    for (int bit = 0; bit < 16; bit += Bits) {
      const Unsigned mask = static_cast<std::uint32_t>(150 - bit) << 23 | ((1U << Bits) - 1) << bit;
      const Reals raised_middle = static_cast<float>(1 << (23 - bit)) + middle_level<Bits>;
      TENSPAN_UNROLL(4)
      for (int part = 0; part < tile_vectors; ++part)
        use(2 * half + bit / 8 + bit % 8, part, from_bits(marked[part] & mask) - raised_middle);
    }
  }
}

template <class T>
void sum_blocks(const T* row, std::int64_t depth, std::int64_t block, T* sums) {
  for (std::int64_t first = 0; first < depth; first += block) {
    Batch<T> sum = 0;
    for (std::int64_t at = first; at < std::min(first + block, depth); at += lanes) sum += load<Batch<T>>(row + at);
    *sums++ = lane_sum(sum);
  }
}

template <int Bits>
[[gnu::flatten]] void multiply_row(const BlockPanel& panel, const float* row, const float* block_sums, float* result) {
  Reals totals[tile_vectors];
  TENSPAN_UNROLL(4)
  for (int part = 0; part < tile_vectors; ++part) totals[part] = load<Reals>(panel.bias + part * lanes);
  const std::uint32_t* words = panel.words;
  const float* const last = row + panel.depth;
  for (BlockCursor block(panel); row != last; block.next(), ++block_sums) {
    Reals sums[tile_vectors][2];  // Two, so that a sum does not wait for the one before.
    TENSPAN_UNROLL(4)
    for (auto& pair : sums) pair[0] = pair[1] = 0;
    for (const float* const end = row + std::min<std::int64_t>(panel.block, last - row); row != end;
         row += levels_in_word<Bits>) {
      each_level<Bits>(words, [&](int input, int part, Reals level) {
        Reals& sum = sums[part][input / (levels_in_word<Bits> / 2)];
        sum = multiply_add(level, Reals(row[input]), sum);
        settle(sum);
      });
      words += panel_width;
    }
    TENSPAN_UNROLL(4)
    for (int part = 0; part < tile_vectors; ++part) {
      Reals sum = sums[part][0] + sums[part][1];
      if (block.has_zeros())
        sum = subtract_product(block.zeros<Bits>(part, middle_level<Bits>), Reals(*block_sums), sum);
      totals[part] = multiply_add(sum, block.scales(part), totals[part]);
    }
  }
  TENSPAN_UNROLL(4)
  for (int part = 0; part < tile_vectors; ++part) store(result + part * lanes, totals[part]);
}

template <int Bits>
[[gnu::flatten]] void dequantise(const BlockPanel& panel, std::int64_t first, std::int64_t count, float* weights) {
  const std::int64_t last = first + count;
  std::int64_t end = first - first % panel.block;
  for (BlockCursor block(panel, first / panel.block); first < last; block.next()) {
    Reals scales[tile_vectors];
    Reals zeros[tile_vectors];
    TENSPAN_UNROLL(4)
    for (int part = 0; part < tile_vectors; ++part) {
      scales[part] = block.scales(part);
      zeros[part] = block.zeros<Bits>(part, middle_level<Bits>);
    }
    for (end = std::min(end + panel.block, last); first < end; first += levels_in_word<Bits>) {
      each_level<Bits>(panel.words + first / levels_in_word<Bits> * panel_width, [&](int input, int part, Reals level) {
        store(weights + input * panel_width + part * lanes, (level - zeros[part]) * scales[part]);
      });
      weights += levels_in_word<Bits> * panel_width;
    }
  }
}

}  // namespace tenspan::detail::TENSPAN_TARGET::blockwise
