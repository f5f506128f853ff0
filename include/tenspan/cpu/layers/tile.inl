// The layers' microkernel. It is the matrix product's, but follows a table of taps, so that a convolution needs no
// unfolded input. Each sum runs from its start through the taps and the depth in order, whatever the tile's shape.

namespace tenspan::detail::TENSPAN_TARGET {

template <class T, int Rows, int Vectors>
class TileSums {
  using V = Batch<T>;

 public:
  /// The tile starts at the row `first` of the work.
  TENSPAN_INLINE TileSums(const TileWork<T>& work, std::int64_t first) : panel_stride_(work.panel_stride) {
    TENSPAN_UNROLL(10)
    for (int row = 0; row < Rows; ++row)
      offsets_[row] = work.row_offsets != nullptr ? work.row_offsets[first + row] : (first + row) * work.row_stride;
    if (work.start == nullptr) {
      each([&](V& sum, int, int) { sum = V(0); });
    } else if (work.starts_by_row) {
      each([&](V& sum, int row, int) { sum = V(work.start[first + row]); });
    } else {
      const T* const start = work.start + first * work.start_stride;
      each([&](V& sum, int row, int part) { sum = load<V>(start + row * work.start_stride + part * V::size); });
    }
  }

  TENSPAN_INLINE void add(const T* scalars, const T* vectors) {
    V factors[static_cast<std::size_t>(Vectors)];
    TENSPAN_UNROLL(8)
    for (int part = 0; part < Vectors; ++part)
      factors[part] = load<V>(vectors + part / tile_vectors * panel_stride_ + part % tile_vectors * V::size);
    each([&](V& sum, int row, int part) { sum = multiply_add(V(scalars[offsets_[row]]), factors[part], sum); });
  }

  TENSPAN_INLINE void write(T* result, std::int64_t stride, const Clipping<T>& clipping) {
    clip_each(clipping, [&](const auto& step) { each(step); });
    each([&](V& sum, int row, int part) { store(result + row * stride + part * V::size, sum); });
  }

 private:
  TENSPAN_INLINE void each(const auto& step) {
    TENSPAN_UNROLL(10)
    for (int row = 0; row < Rows; ++row) {
      TENSPAN_UNROLL(8)
      for (int part = 0; part < Vectors; ++part) step(sums_[row][part], row, part);
    }
  }

  V sums_[static_cast<std::size_t>(Rows)][static_cast<std::size_t>(Vectors)];
  std::int64_t offsets_[static_cast<std::size_t>(Rows)];
  std::int64_t panel_stride_;
};

/// Runs the tile that starts at the row `first`. `ahead` moves on by what it has asked for.
template <class T, int Rows, int Vectors>
TENSPAN_INLINE void run_tile(const TileWork<T>& work, std::int64_t first, std::int64_t& ahead) {
  T* const result = work.result + first * work.result_stride;
  if (Rows >= 4 && work.prefetches) prefetch_tile<Rows, Batch<T, Vectors>::size>(result, work.result_stride);
  TileSums<T, Rows, Vectors> sums(work, first);
  const Tap* const end = work.taps + work.tap_count;
  const auto each_term = [&](const auto& step) {
    const std::int64_t scalar_step = work.scalar_step;
    const std::int64_t vector_step = work.vector_step;
    for (const Tap* tap = work.taps; tap != end; ++tap) {
      const T* scalars = work.scalars + tap->scalars;
      const T* vectors = work.vectors + tap->vectors;
      TENSPAN_UNROLL(2)
      for (std::int64_t left = work.depth; left > 0; --left, scalars += scalar_step, vectors += vector_step) {
        step();
        sums.add(scalars, vectors);
      }
    }
  };
  if (work.depth == 1) {
    for (const Tap* tap = work.taps; tap != end; ++tap)
      sums.add(work.scalars + tap->scalars, work.vectors + tap->vectors);
  } else if (Vectors == tile_vectors && Rows >= 4 && work.ahead_step != 0) {
    each_term([&, step = work.ahead_step] { prefetch(work.vectors, std::exchange(ahead, ahead + step)); });
  } else {
    each_term([] {});
  }
  sums.write(result, work.result_stride, work.clipping);
}

/// Runs the tiles of one shape that lie under one another, from the row `first` to `end`.
template <class T, int Rows, int Vectors>
[[gnu::flatten, gnu::noinline]] void run_stack(TileWork<T>& work, std::int64_t first, std::int64_t end) {
  std::int64_t ahead = work.ahead;
  for (; first < end; first += Rows) run_tile<T, Rows, Vectors>(work, first, ahead);
  work.ahead = ahead;
}

template <class T>
using TileStack = void (*)(TileWork<T>&, std::int64_t, std::int64_t);

template <class T, int... Index>
TileStack<T> tile_stack(std::int64_t rows, std::int64_t vectors, std::integer_sequence<int, Index...> /*all*/) {
  static constexpr TileStack<T> table[] = {&run_stack<T, Index / tile_vectors + 1, Index % tile_vectors + 1>...};
  return table[(rows - 1) * tile_vectors + vectors - 1];
}

/// Runs the tiles that lie under one another, of so many registers each. A tile of few rows waits on its own sums, so
/// their heights differ by one at most.
template <class T>
TENSPAN_INLINE void run_tile_column(TileWork<T>& work, std::int64_t rows, std::int64_t vectors) {
  // A tile of one register needs this height to have enough sums under way.
  constexpr int tall_rows = 10;
  constexpr std::make_integer_sequence<int, tile_rows * tile_vectors> every_shape;
  std::int64_t first = 0;
  if (vectors == 1 && rows >= tall_rows) {
    first = (rows % tall_rows == 0 ? rows : rows - 4) / tall_rows * tall_rows;
    run_stack<T, tall_rows, 1>(work, 0, first);
  }
  if (first == rows) return;
  const std::int64_t tiles = divide_up(rows - first, tile_rows);
  std::int64_t height = tile_rows;
  while (height * tiles > rows - first) --height;
  const std::int64_t middle = first + (rows - first - height * tiles) * (height + 1);
  if (middle > first) tile_stack<T>(height + 1, vectors, every_shape)(work, first, middle);
  tile_stack<T>(height, vectors, every_shape)(work, middle, rows);
}

/// Runs the tiles that cover some rows and columns.
template <class T>
void cover_with_tiles(TileWork<T> work, std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t lanes = register_lanes<T>;
  const std::int64_t ahead = work.ahead;
  for (std::int64_t left = divide_up(columns, lanes); left > 0;) {
    std::int64_t vectors = std::min<std::int64_t>(left, tile_vectors);
    std::int64_t advance = work.panel_stride;
    // A few rows take more than one panel, to have enough sums under way.
    if (rows == 1 && left >= 8) {
      run_stack<T, 1, 8>(work, 0, rows);
      vectors = 8;
      advance *= 8 / tile_vectors;
    } else if (rows == 2 && left >= 2 * tile_vectors) {
      run_stack<T, 2, 2 * tile_vectors>(work, 0, rows);
      vectors *= 2;
      advance *= 2;
    } else if (tile_vectors == 2 && rows == 4 && left >= 3 && left != 4 && work.panel_stride == 2 * lanes) {
      run_stack<T, 4, 3>(work, 0, rows);
      vectors = 3;
      advance = 3 * lanes;
    } else {
      run_tile_column(work, rows, vectors);
    }
    left -= vectors;
    if (left == 0) return;
    work.ahead = ahead;
    work.vectors += advance;
    work.result += vectors * lanes;
    if (work.start != nullptr && !work.starts_by_row) work.start += vectors * lanes;
  }
}

template <class T>
constexpr TileLoop<T> fill(Target /*target*/, TileLoop<T> /*entry*/) {
  return {&cover_with_tiles<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
