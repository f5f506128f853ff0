// The microkernel: one tile of the result, held in registers while the depth runs.

namespace tenspan::detail::TENSPAN_TARGET {

inline constexpr int tile_vectors = register_count / 8;

template <class T, int Rows, int Vectors>
class Accumulators {
  using V = Batch<T, Vectors>;

 public:
  TENSPAN_INLINE Accumulators() {
    TENSPAN_UNROLL(6)
    for (int row = 0; row < Rows; ++row) sums_[row] = V(0);
  }

  TENSPAN_INLINE void add_products(const T* left, std::int64_t left_stride, const T* right) {
    const V factors = load<V>(right);
    TENSPAN_UNROLL(6)
    for (int row = 0; row < Rows; ++row) sums_[row] = multiply_add(V(left[row * left_stride]), factors, sums_[row]);
  }

  TENSPAN_INLINE void write(T* result, std::int64_t stride, const T& alpha, const T& beta) const {
    if (beta != 0) {
      write_rows(result, stride, [scale = V(alpha), carry = V(beta)](V sum, const T* row) {
        return multiply_add(sum, scale, carry * load<V>(row));
      });
    } else if (alpha != 1) {
      write_rows(result, stride, [scale = V(alpha)](V sum, const T* /*row*/) { return sum * scale; });
    } else {
      write_rows(result, stride, [](V sum, const T* /*row*/) { return sum; });
    }
  }

 private:
  TENSPAN_INLINE void write_rows(T* result, std::int64_t stride, auto value_of) const {
    TENSPAN_UNROLL(6)
    for (int row = 0; row < Rows; ++row, result += stride) store(result, value_of(sums_[row], result));
  }

  V sums_[static_cast<std::size_t>(Rows)];
};

/// Asks for a tile of the result, which then arrives while the depth runs.
template <int Rows, std::int64_t Width, class T>
TENSPAN_INLINE void prefetch_tile(const T* result, std::int64_t stride) {
  constexpr std::int64_t line = 64 / sizeof(T);
  for (int row = 0; row < Rows; ++row) {
    for (std::int64_t column = Width - 1; column >= 0; column -= line) prefetch(result, row * stride + column);
  }
}

template <class T, int Rows, int Vectors>
void multiply_tiles(const TileRow<T>& work) {
  constexpr std::int64_t width = Batch<T, Vectors>::size;
  for (std::int64_t tile = 0; tile < work.tiles; ++tile) {
    T* const result = work.result + tile * width;
    if (work.prefetches) {
      prefetch_tile<Rows, width>(result, work.result_stride);
      // Each tile asks for some of the next rows of `left`, which the next row of tiles would otherwise wait for.
      for (std::int64_t row = tile; row < Rows; row += work.tiles)
        prefetch_run<CacheLevel::second>(work.left, (Rows + row) * work.left_stride, work.depth);
    }
    Accumulators<T, Rows, Vectors> sums;
    const T* left = work.left;
    const T* right = work.right + tile * work.panel_stride;
    const std::int64_t left_stride = work.left_stride;
    const std::int64_t right_stride = work.right_stride;
    const T* const end = left + work.depth;
    if (Rows >= 4 && work.ahead.step != 0) {
      Lookahead ahead = work.ahead;
      ahead.done += tile * work.depth * ahead.step;
      const T* const first = work.right;
      TENSPAN_UNROLL(2)
      for (std::int64_t offset = ahead.offset(); left != end; ++left, right += right_stride, offset += ahead.step) {
        prefetch(first, offset);
        sums.add_products(left, left_stride, right);
      }
    }
    TENSPAN_UNROLL(4)
    for (; left != end; ++left, right += right_stride) sums.add_products(left, left_stride, right);
    sums.write(result, work.result_stride, work.alpha, work.beta);
  }
}

/// Runs `work` on `rows` rows.
template <class T, int Vectors = tile_vectors>
void multiply_tile_rows(TileRow<T> work, std::int64_t rows) {
  static constexpr void (*by_height[])(const TileRow<T>&) = {
      &multiply_tiles<T, 1, Vectors>, &multiply_tiles<T, 2, Vectors>, &multiply_tiles<T, 3, Vectors>,
      &multiply_tiles<T, 4, Vectors>, &multiply_tiles<T, 5, Vectors>, &multiply_tiles<T, tile_rows, Vectors>};
  while (work.tiles > 0) {
    const std::int64_t height = next_tile_height(rows);
    by_height[height - 1](work);
    rows -= height;
    if (rows == 0) return;
    work.left += height * work.left_stride;
    work.result += height * work.result_stride;
    work.ahead.done += work.tiles * work.depth * work.ahead.step;
  }
}

/// Copies whole panels of a right operand whose rows are contiguous.
template <class T>
void pack_panels(T* packed, Strided<const T> right, std::int64_t depth, std::int64_t panels) {
  using V = Batch<T, tile_vectors>;
  for (std::int64_t step = 0; step < depth; ++step) {
    const T* const row = right.at(step, 0);
    for (std::int64_t panel = 0; panel < panels; ++panel)
      store(packed + (panel * depth + step) * V::size, load<V>(row + panel * V::size));
  }
}

}  // namespace tenspan::detail::TENSPAN_TARGET
