// The layers' microkernel. It is the matrix product's, but follows a table of taps, so that a convolution needs no
// unfolded input. Each sum runs from its start through the taps and the depth in order, whatever the tile's shape.

namespace tenspan::detail::TENSPAN_TARGET {

template <class T, int Rows, int Vectors>
class TileSums {
  using V = Batch<T>;

 public:
  TENSPAN_INLINE explicit TileSums(const TileWork<T>& work) {
    if (work.start == nullptr) {
      each([&](V& sum, int, int) { sum = V(0); });
    } else if (work.starts_by_row) {
      each([&](V& sum, int row, int) { sum = V(work.start[row]); });
    } else {
      each([&](V& sum, int row, int part) { sum = load<V>(work.start + row * work.start_stride + part * V::size); });
    }
  }

  TENSPAN_INLINE void add(const T* scalars, std::int64_t row_stride, const T* vectors, std::int64_t panel_stride) {
    V factors[static_cast<std::size_t>(Vectors)];
    TENSPAN_UNROLL(8)
    for (int part = 0; part < Vectors; ++part)
      factors[part] = load<V>(vectors + part / tile_vectors * panel_stride + part % tile_vectors * V::size);
    each([&](V& sum, int row, int part) { sum = multiply_add(V(scalars[row * row_stride]), factors[part], sum); });
  }

  TENSPAN_INLINE void write(T* result, std::int64_t stride) {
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
};

template <class T, int Rows, int Vectors>
[[gnu::flatten]] void run_tile(const TileWork<T>& work) {
  if (Rows >= 4 && work.prefetches) prefetch_tile<Rows, Batch<T, Vectors>::size>(work.result, work.result_stride);
  TileSums<T, Rows, Vectors> sums(work);
  const std::int64_t row_stride = work.row_stride;
  const std::int64_t panel_stride = work.panel_stride;
  const std::int64_t scalar_step = work.scalar_step;
  const std::int64_t vector_step = work.vector_step;
  for (const Tap* tap = work.taps; tap != work.taps + work.tap_count; ++tap) {
    const T* scalars = work.scalars + tap->scalars;
    const T* vectors = work.vectors + tap->vectors;
    std::int64_t left = work.depth;
    if (Vectors == tile_vectors && Rows >= 4 && work.ahead_step != 0) {
      const T* const first = work.vectors;
      const std::int64_t step = work.ahead_step;
      TENSPAN_UNROLL(2)
      for (std::int64_t ahead = work.ahead; left > 0; --left, scalars += scalar_step, vectors += vector_step) {
        prefetch(first, std::exchange(ahead, ahead + step));
        sums.add(scalars, row_stride, vectors, panel_stride);
      }
    }
    TENSPAN_UNROLL(2)
    for (; left > 0; --left, scalars += scalar_step, vectors += vector_step)
      sums.add(scalars, row_stride, vectors, panel_stride);
  }
  sums.write(work.result, work.result_stride);
}

template <class T>
using TileFunction = void (*)(const TileWork<T>&);

template <class T, int... Index>
TileFunction<T> tile_function(std::int64_t rows, std::int64_t vectors, std::integer_sequence<int, Index...> /*all*/) {
  static constexpr TileFunction<T> table[] = {&run_tile<T, Index / tile_vectors + 1, Index % tile_vectors + 1>...};
  return table[(rows - 1) * tile_vectors + vectors - 1];
}

/// Runs the tiles that lie under one another, of so many registers each.
template <class T>
TENSPAN_INLINE void run_tile_column(TileWork<T> work, std::int64_t rows, std::int64_t vectors) {
  // A tile of one register needs this height to have enough sums under way.
  constexpr int tall_rows = 10;
  constexpr std::make_integer_sequence<int, tile_rows * tile_vectors> every_shape;
  while (true) {
    const bool is_tall = vectors == 1 && (rows == tall_rows || rows >= tall_rows + 4);
    const std::int64_t height = is_tall ? tall_rows : next_tile_height(rows);
    (is_tall ? &run_tile<T, tall_rows, 1> : tile_function<T>(height, vectors, every_shape))(work);
    rows -= height;
    if (rows == 0) return;
    work.ahead += work.depth * work.ahead_step;
    work.scalars += height * work.row_stride;
    work.result += height * work.result_stride;
    if (work.start != nullptr) work.start += height * (work.starts_by_row ? 1 : work.start_stride);
  }
}

/// Runs the tiles that cover some rows and columns.
template <class T>
void cover_with_tiles(TileWork<T> work, std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t lanes = register_lanes<T>;
  for (std::int64_t left = divide_up(columns, lanes); left > 0;) {
    std::int64_t vectors = std::min<std::int64_t>(left, tile_vectors);
    // One or two rows take several panels, to have enough sums under way.
    if (rows == 1 && left >= 8) {
      run_tile<T, 1, 8>(work);
      vectors = 8;
    } else if (rows == 2 && left >= 2 * tile_vectors) {
      run_tile<T, 2, 2 * tile_vectors>(work);
      vectors *= 2;
    } else {
      run_tile_column(work, rows, vectors);
    }
    left -= vectors;
    if (left == 0) return;
    work.vectors += vectors / tile_vectors * work.panel_stride;
    work.result += vectors * lanes;
    if (work.start != nullptr && !work.starts_by_row) work.start += vectors * lanes;
  }
}

template <class T>
constexpr TileLoop<T> fill(Target /*target*/, TileLoop<T> /*entry*/) {
  return {&cover_with_tiles<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
