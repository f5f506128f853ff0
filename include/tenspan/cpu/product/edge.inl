// The columns of a product that do not fill a tile of the microkernel.

namespace tenspan::detail::TENSPAN_TARGET {

/// Tiles of as many registers as the columns need. Unless the processor has masks, the right operand must be readable
/// to the end of the last one.
template <class T, int Vectors>
class EdgeTiles {
  using V = Batch<T>;

 public:
  [[gnu::noinline, gnu::flatten]] static void run(const MatrixProduct<T>& given) {
    const MatrixProduct<T> product = given;
    const FirstLanes<T> last(product.columns - (Vectors - 1) * V::size);
    Offsets offsets;
    for (std::int64_t row = 0; row < product.rows; row += height) {
      const std::int64_t rows = std::min<std::int64_t>(product.rows - row, height);
      if (row == 0 || rows < height) {
        // The last row stands for those that a tile lacks.
        TENSPAN_UNROLL(8)
        for (std::int64_t line = 0; line < height; ++line)
          offsets[line] = std::min(line, rows - 1) * product.left.row_stride;
      }
      Sums sums;
      add_up(sums, product.left.at(row, 0), offsets, product, last);
      T* const result = product.result.at(row, 0);
      TENSPAN_UNROLL(8)
      for (int line = 0; line < height; ++line) {
        if (line < rows) write(result + line * product.result.row_stride, sums[line], product, last);
      }
    }
  }

 private:
  static constexpr int height = 9 * Vectors < register_count ? 8 : tile_rows;
  using Line = V[static_cast<std::size_t>(Vectors)];
  using Sums = Line[static_cast<std::size_t>(height)];
  using Offsets = std::int64_t[static_cast<std::size_t>(height)];

  TENSPAN_INLINE static void add_up(Sums& sums, const T* left, const Offsets& offsets, const MatrixProduct<T>& product,
                                    FirstLanes<T> last) {
    TENSPAN_UNROLL(32)
    for (int place = 0; place < height * Vectors; ++place) sums[place / Vectors][place % Vectors] = V(0);
    for (std::int64_t step = 0; step < product.depth; ++step) {
      Line factors;
      TENSPAN_UNROLL(4)
      for (int part = 0; part < Vectors; ++part) {
        const T* const source = product.right.data + step * product.right.row_stride + part * V::size;
        factors[part] = part + 1 == Vectors && last.are_masked ? last.read(source) : load<V>(source);
      }
      TENSPAN_UNROLL(32)
      for (int place = 0; place < height * Vectors; ++place) {
        V& sum = sums[place / Vectors][place % Vectors];
        sum = multiply_add(V(left[step * product.left.column_stride + offsets[place / Vectors]]),
                           factors[place % Vectors], sum);
      }
    }
  }

  TENSPAN_INLINE static void write(T* result, const Line& sums, const MatrixProduct<T>& product, FirstLanes<T> last) {
    TENSPAN_UNROLL(4)
    for (int part = 0; part < Vectors; ++part) {
      T* const place = result + part * V::size;
      const bool is_whole = part + 1 < Vectors;
      const V value = product.beta == 0
                          ? sums[part] * V(product.alpha)
                          : multiply_add(sums[part], V(product.alpha),
                                         V(product.beta) * (is_whole ? load<V>(place) : last.read(place)));
      is_whole ? store(place, value) : last.write(place, value);
    }
  }
};

/// The rows of the right operand and of the result are contiguous.
template <class T, int Vectors = 1>
void multiply_edge(const MatrixProduct<T>& product) {
  if constexpr (Vectors < tile_vectors) {
    if (product.columns > Vectors * register_lanes<T>) return multiply_edge<T, Vectors + 1>(product);
  }
  EdgeTiles<T, Vectors>::run(product);
}

/// Writes one element of the result from its sum of products.
template <class T>
TENSPAN_INLINE void finish_element(const MatrixProduct<T>& product, std::int64_t row, std::int64_t column, T sum) {
  T& element = *product.result.at(row, column);
  element =
      product.beta == 0 ? times(product.alpha, sum) : multiply_add(product.alpha, sum, times(product.beta, element));
}

template <int Columns, class T>
[[gnu::noinline, gnu::flatten]] void finish_by_dots(const MatrixProduct<T>& given) {
  const MatrixProduct<T> part = given;
  for (std::int64_t first = 0; first < part.rows; first += tile_rows) {
    const std::int64_t rows = std::min<std::int64_t>(part.rows - first, tile_rows);
    const DotProducts<T, tile_rows, Columns> sums({part.left.at(first, 0), part.left.row_stride, rows},
                                                  {part.right.data, part.right.column_stride, part.columns},
                                                  part.depth);
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t column = 0; column < (Columns > 2 ? part.columns : Columns); ++column)
        finish_element(part, first + row, column, sums.at(row, column));
    }
  }
}

/// Both operands are contiguous along the depth, and the result may have any strides.
template <class T>
void multiply_thin(const MatrixProduct<T>& product) {
  // Rows that several tiles read are taken a few at a time, so that they stay in the level 1 cache.
  const std::int64_t height = product.columns > tile_vectors ? tile_rows : product.rows;
  for (std::int64_t row = 0; row < product.rows; row += height) {
    for (std::int64_t column = 0; column < product.columns; column += tile_vectors) {
      const MatrixProduct<T> part = product.part(row, column, height, tile_vectors);
      (part.columns == 1   ? finish_by_dots<1, T>
       : part.columns == 2 ? finish_by_dots<2, T>
                           : finish_by_dots<tile_vectors, T>)(part);
    }
  }
}

}  // namespace tenspan::detail::TENSPAN_TARGET
