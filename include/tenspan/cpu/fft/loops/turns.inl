// The products with roots of unity that stand between transforms: across the halves of a long line, between a real line
// and its pairs, and in Bluestein's method.

namespace tenspan::detail::TENSPAN_TARGET {

template <bool Shuffled = false, class T>
TENSPAN_INLINE void store_transposed(T* target, LaneSquare<T>& square) {
  square.transpose();
  TENSPAN_UNROLL(16)
  for (int row = 0; row < square.side; ++row)
    store(target + (Shuffled ? shuffled_value<T>(row) : row) * point_size<T>, square.rows[row]);
}

template <bool Factored, class T>
void cross_with(const FourierGroups<T>& target, const FourierGroups<T>& groups, const CrossTables<T>& tables) {
  constexpr int side = register_lanes<T>;
  const auto [squares, square_count, pitch] = target;
  const T* coarse = tables.coarse;
  const T* fine = tables.fine;
  for (std::int64_t group = 0; group < groups.count; ++group) {
    const T* const points = groups.data + group * groups.pitch * point_size<T>;
    const std::uint32_t* places = tables.places;
    if constexpr (Factored) fine = tables.fine;
    for (std::int64_t square = 0; square < square_count; ++square) {
      LaneSquare<T> reals;
      LaneSquare<T> imaginaries;
      TENSPAN_UNROLL(16)
      for (int row = 0; row < side; ++row, fine += point_size<T>) {
        FourierPoint<T> twiddle = load_point(fine);
        if constexpr (Factored) twiddle = product_of(twiddle, repeated_point(std::exchange(coarse, coarse + 2)));
        const auto point = product_of(load_point(points + *places++ * point_size<T>), twiddle);
        reals.rows[row] = point.reals;
        imaginaries.rows[row] = point.imaginaries;
      }
      T* const first = squares + (square * pitch + group * side) * point_size<T>;
      store_transposed(first, reals);
      store_transposed(first + side, imaginaries);
    }
  }
}

template <class T>
void cross_points(const FourierGroups<T>& target, const FourierGroups<T>& groups, const CrossTables<T>& tables) {
  (tables.coarse != nullptr ? cross_with<true, T> : cross_with<false, T>)(target, groups, tables);
}

/// Takes a butterfly's results into squares, twiddled.
template <class T>
struct ButterflySquares {
  static constexpr int side = register_lanes<T>;
  static constexpr std::size_t count = short_column(side) / side;

  TENSPAN_INLINE void put(std::int64_t index, FourierPoint<T> value) const {
    if (index > 0) value = product_of(value, load_point(twiddles + index * point_size<T>));
    reals[index / side].rows[index % side] = value.reals;
    imaginaries[index / side].rows[index % side] = value.imaginaries;
  }

  LaneSquare<T>* reals;
  LaneSquare<T>* imaginaries;
  const T* twiddles;
};

template <class T>
void cross_short(const FourierGroups<T>& target, const FourierLines<const T>& lines, T sign, const T* twiddles) {
  using Squares = ButterflySquares<T>;
  constexpr int height = short_column(Squares::side);
  const auto [squares, square_count, pitch] = target;
  ColumnSource<T> in{lines.data, lines.step, sign};
  for (std::int64_t first = 0, count = lines.count; first < count; first += Squares::side, in.first += point_size<T>) {
    // In a batch, the next line follows. The processor does not see it coming from these eight short runs.
    // Twice as many requests at once cost more than they save.
    if constexpr (height == 8)
      prefetch_run<CacheLevel::second>(lines.data, height * (lines.step + 2 * first), height * point_size<T>);
    LaneSquare<T> reals[Squares::count]{};
    LaneSquare<T> imaginaries[Squares::count]{};
    run_power_of_two<height>(in, Squares{reals, imaginaries, twiddles + 2 * first * height});
    TENSPAN_UNROLL(8)
    for (std::size_t square = 0; square < Squares::count; ++square) {
      T* const points = squares + (static_cast<std::int64_t>(square) * pitch + first) * point_size<T>;
      store_transposed<true>(points, reals[square]);
      store_transposed<true>(points + Squares::side, imaginaries[square]);
    }
  }
}

/// Values k and `pairs - k` of one side give those of the other. The turn is -i times root k of the real length.
template <class V>
TENSPAN_INLINE void unpair(ComplexLanes<V>& low, ComplexLanes<V>& high, ComplexLanes<V> turn) {
  const ComplexLanes<V> even{low.reals + high.reals, low.imaginaries - high.imaginaries};
  const auto odd = product_of(ComplexLanes<V>{low.reals - high.reals, low.imaginaries + high.imaginaries}, turn);
  low = even + odd;
  high = {even.reals - odd.reals, odd.imaginaries - even.imaginaries};
}

template <class T>
TENSPAN_INLINE void unpair_ends(T* first, T* last, bool gives_spectrum) {
  const FourierPoint<T> low = load_point(first);
  if (gives_spectrum) {
    store_point<T>(first, {(low.reals + low.imaginaries) * Batch<T>(2), Batch<T>(0)});
    store_point<T>(last, {(low.reals - low.imaginaries) * Batch<T>(2), Batch<T>(0)});
  } else {
    store_point<T>(first, {low.reals + load<Batch<T>>(last), load<Batch<T>>(last) - low.reals});
  }
}

template <class T>
void unpair_groups(const FourierGroups<T>& groups, const std::uint32_t* places, std::int64_t pairs, const T* turns) {
  for (std::int64_t group = 0; group < groups.count; ++group) {
    T* const points = groups.data + group * groups.pitch * point_size<T>;
    unpair_ends(points, points + pairs * point_size<T>, places != nullptr);
    for (std::int64_t index = 1; 2 * index <= pairs; ++index) {
      T* const first = points + (places != nullptr ? places[index] : index) * point_size<T>;
      T* const second = points + (places != nullptr ? places[pairs - index] : pairs - index) * point_size<T>;
      FourierPoint<T> low = load_point(first);
      FourierPoint<T> high = load_point(second);
      unpair(low, high, repeated_point(turns + 2 * index));
      store_point(first, low);
      store_point(second, high);
    }
  }
}

template <class V, class T>
TENSPAN_INLINE void unpair_at(T* target, const T* source, std::int64_t index, std::int64_t pairs, const T* turns,
                              T sign) {
  const std::int64_t mirror = pairs - index - (lanes_of<V> - 1);
  auto low = with_sign(load_interleaved<V>(source + 2 * index), sign);
  auto high = with_sign(load_interleaved<V, true>(source + 2 * mirror), sign);
  unpair(low, high, load_interleaved<V>(turns + 2 * index));
  store_interleaved(target + 2 * index, low);
  store_interleaved<true>(target + 2 * mirror, high);
}

template <class T>
void unpair_line(T* target, const T* source, std::int64_t pairs, const T* turns, T sign) {
  constexpr int lanes = register_lanes<T>;
  std::int64_t index = 1;
  for (; 2 * (index + lanes - 1) <= pairs; index += lanes)
    unpair_at<Batch<T>>(target, source, index, pairs, turns, sign);
  for (; 2 * index <= pairs; ++index) unpair_at<T>(target, source, index, pairs, turns, sign);
}

template <class T>
void multiply_complex(T* target, const T* source, const T* by, std::int64_t count, T sign, PartFactors<T> factors) {
  for_each_vector<Batch<T>>(count, [=]<class V>(V /*lanes*/, std::int64_t index) {
    const auto value = with_sign(load_interleaved<V>(source + 2 * index), sign);
    store_interleaved(target + 2 * index,
                      with_factors(product_of(value, load_interleaved<V>(by + 2 * index)), factors));
  });
}

template <class T>
void filter_points(const FourierGroups<T>& target, const FourierGroups<T>& groups, const FourierPasses<T>& passes,
                   const T* by) {
  const auto [length, begin, end, places] = passes;
  for (std::int64_t group = 0; group < groups.count; ++group) {
    const T* const points = groups.data + group * groups.pitch * point_size<T>;
    T* const ordered = target.data + group * target.pitch * point_size<T>;
    for (std::int64_t index = 0; index < length; ++index, by += point_size<T>) {
      const auto product = product_of(load_point(points + places[index] * point_size<T>), load_point(by));
      store_point(ordered + index * point_size<T>, conjugate_of(product));
    }
  }
}

}  // namespace tenspan::detail::TENSPAN_TARGET
