// Weights in blocks, with inputs that are rounded to bytes.

namespace tenspan::detail::TENSPAN_TARGET::blockwise {

/// A run with an infinity or a NaN gets a scale of NaN.
template <std::int64_t Length, class T>
TENSPAN_INLINE void round_run(const T* inputs, RoundedRun& run) {
  using V = Batch<T>;
  // Sizes are compared as integers, by which a NaN is the largest.
  auto sizes = to_bits(V(0));
  TENSPAN_UNROLL(8)
  for (std::int64_t at = 0; at < Length; at += lanes) sizes = larger(sizes, to_bits(magnitude(load<V>(inputs + at))));
  const T largest = from_bits(fold_lanes(sizes, [](auto a, auto b) { return larger(a, b); }));
  const bool is_finite = largest <= std::numeric_limits<T>::max();
  const V inverse = largest >= 127 * std::numeric_limits<T>::min() ? 127 / largest : 0;
  Words sums = 0;
  TENSPAN_UNROLL(8)
  for (std::int64_t at = 0; at < Length; at += lanes) {
    const Words terms = eight_bit::nearest_words(load<V>(inputs + at) * inverse);
    eight_bit::store_integers(run.terms + at, terms);
    sums += terms;
  }
  run.scale = is_finite ? largest / 127 : std::numeric_limits<T>::quiet_NaN();
  run.sum_of_terms = static_cast<T>(lane_sum(sums));
}

template <class T>
[[gnu::flatten]] void round_row(const T* row, std::int64_t count, std::int64_t run, RoundedRun* runs) {
  T padded[RoundedRun::longest]{};
  for (; count > 0; count -= run, ++runs) {
    const T* inputs = padded;
    if (count < run) {
      std::copy_n(row, count, padded);
    } else {
      inputs = std::exchange(row, row + run);
    }
    run == RoundedRun::longest ? round_run<RoundedRun::longest>(inputs, *runs) : round_run<16>(inputs, *runs);
  }
}

/// Whole sums over a run stay in registers. They are then scaled, and added to the result.
template <class Dot, int Rows>
class RoundedTile {
 public:
  TENSPAN_INLINE RoundedTile(const RoundedRun* runs, std::int64_t run_stride) : runs_(runs), run_stride_(run_stride) {
    each([&](Words& sum, int, int) { sum = 0; });
  }

  /// Takes a row of the panel's words, whose first input is `at` within the run.
  TENSPAN_INLINE void add(const std::uint32_t* words, std::int64_t at) {
    TENSPAN_UNROLL(2)
    for (int bit = 0; bit < 8; bit += Dot::bits) {
      Words levels[tile_vectors];
      TENSPAN_UNROLL(4)
      for (int part = 0; part < tile_vectors; ++part) levels[part] = levels_of(words + part * lanes, bit);
      each([&](Words& sum, int row, int part) {
        sum = Dot::add(sum, levels[part], eight_bit::bytes_as<std::int32_t>(run_of(row).terms + at + bit));
        settle(sum);
      });
    }
  }

  TENSPAN_INLINE void finish(const BlockCursor& block, Reals (&totals)[static_cast<std::size_t>(Rows)][tile_vectors]) {
    Reals zeros[tile_vectors];
    TENSPAN_UNROLL(4)
    for (int part = 0; part < tile_vectors; ++part) zeros[part] = block.zeros<Dot::bits>(part, Dot::centre);
    each([&](Words& sum, int row, int part) {
      const RoundedRun& run = run_of(row);
      const Reals whole = subtract_product(zeros[part], Reals(run.sum_of_terms), eight_bit::reals_of(Dot::total(sum)));
      totals[row][part] = multiply_add(whole, block.scales(part) * run.scale, totals[row][part]);
    });
  }

 private:
  TENSPAN_INLINE static Words levels_of(const std::uint32_t* source, int bit) {
    const Words words = eight_bit::load_words(source);
    if constexpr (Dot::bits == 4) return (bit == 0 ? words : eight_bit::shifted_down<4>(words)) & Words(0x0f0f0f0f);
    return Dot::centre == 0 ? words : words ^ Words(static_cast<std::int32_t>(0x80808080U));
  }

  [[nodiscard]] TENSPAN_INLINE const RoundedRun& run_of(int row) const { return runs_[row * run_stride_]; }

  TENSPAN_INLINE void each(const auto& step) {
    TENSPAN_UNROLL(6)
    for (int row = 0; row < Rows; ++row) {
      TENSPAN_UNROLL(4)
      for (int part = 0; part < tile_vectors; ++part) step(sums_[row][part], row, part);
    }
  }

  const RoundedRun* runs_;
  std::int64_t run_stride_;
  Words sums_[static_cast<std::size_t>(Rows)][tile_vectors];
};

template <class Dot, int Rows>
[[gnu::flatten, gnu::noinline]] void multiply_rounded_tile(const BlockPanel& panel, const RoundedRun* runs,
                                                           std::int64_t run_count, float* result,
                                                           std::int64_t result_stride) {
  Reals totals[static_cast<std::size_t>(Rows)][tile_vectors];
  for (auto& row : totals) {
    TENSPAN_UNROLL(4)
    for (int part = 0; part < tile_vectors; ++part) row[part] = load<Reals>(panel.bias + part * lanes);
  }
  const std::uint32_t* words = panel.words;
  BlockCursor block(panel);
  std::int64_t left_in_block = panel.block;
  for (const RoundedRun* const last = runs + run_count; runs != last; ++runs) {
    RoundedTile<Dot, Rows> tile(runs, run_count);
    for (std::int64_t at = 0; at != panel.run; at += levels_in_word<Dot::bits>, words += panel_width) {
      prefetch_words<Dot::bits>(words);
      tile.add(words, at);
    }
    tile.finish(block, totals);
    left_in_block -= panel.run;
    if (left_in_block == 0) {
      block.next();
      left_in_block = panel.block;
    }
  }
  TENSPAN_UNROLL(6)
  for (int row = 0; row < Rows; ++row) {
    TENSPAN_UNROLL(4)
    for (int part = 0; part < tile_vectors; ++part)
      store(result + row * result_stride + part * lanes, totals[row][part]);
  }
}

/// Covers the rows with tiles of so many, and the rest with lower ones.
template <class Dot, int Rows = 4>
void multiply_rounded(const BlockPanel& panel, const RoundedRun* runs, std::int64_t rows, float* result,
                      std::int64_t result_stride) {
  const std::int64_t run_count = panel.depth / panel.run;
  for (; rows >= Rows; rows -= Rows, runs += Rows * run_count, result += Rows * result_stride)
    multiply_rounded_tile<Dot, Rows>(panel, runs, run_count, result, result_stride);
  if constexpr (Rows > 1) {
    if (rows > 0) multiply_rounded<Dot, Rows / 2>(panel, runs, rows, result, result_stride);
  }
}

}  // namespace tenspan::detail::TENSPAN_TARGET::blockwise
