#pragma once

// The microkernel: one tile of the result, held in registers while the depth runs.

#include <cstddef>
#include <cstdint>
#include <utility>

#include "tenspan/math/batch.hpp"

namespace tenspan::detail::inline TENSPAN_ISA {

/// A tile fills three quarters of the registers; the rest hold one row of the right operand and one left element.
inline constexpr int tile_rows = 6;
inline constexpr int tile_vectors = register_count / 8;

/// A row of tiles: `result = alpha * left * right + beta * result`. All three are contiguous along their rows.
template <class T>
struct TileRow {
  const T* left;
  std::int64_t left_stride;
  const T* right;
  std::int64_t right_stride;
  /// From one tile's columns of `right` to the next's.
  std::int64_t panel_stride;
  T* result;
  std::int64_t result_stride;
  std::int64_t depth;
  std::int64_t tiles;
  T alpha;
  /// Zero means that the result is not read, so it may hold anything.
  T beta;
};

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
    if (beta == 0) {
      TENSPAN_UNROLL(6)
      for (int row = 0; row < Rows; ++row) store(result + row * stride, sums_[row] * V(alpha));
    } else {
      TENSPAN_UNROLL(6)
      for (int row = 0; row < Rows; ++row) {
        store(result + row * stride, multiply_add(sums_[row], V(alpha), V(beta) * load<V>(result + row * stride)));
      }
    }
  }

 private:
  V sums_[static_cast<std::size_t>(Rows)];
};

template <class T, int Rows, int Vectors>
void multiply_tiles(const TileRow<T>& work) {
  constexpr std::int64_t width = Batch<T, Vectors>::size;
  for (std::int64_t tile = 0; tile < work.tiles; ++tile) {
    T* const result = work.result + tile * width;
    TENSPAN_UNROLL(6)
    for (int row = 0; row < Rows; ++row) __builtin_prefetch(result + row * work.result_stride + width - 1, 1);
    Accumulators<T, Rows, Vectors> sums;
    const T* right = work.right + tile * work.panel_stride;
    const std::int64_t left_stride = work.left_stride;
    const std::int64_t right_stride = work.right_stride;
    for (const T *left = work.left, *end = left + work.depth; left != end; ++left, right += right_stride) {
      sums.add_products(left, left_stride, right);
    }
    sums.write(result, work.result_stride, work.alpha, work.beta);
  }
}

/// Runs `work` on `rows` rows, of tiles that are `Vectors` wide.
template <int Vectors, class T>
void multiply_tile_rows(TileRow<T> work, std::int64_t rows) {
  static constexpr void (*by_height[])(const TileRow<T>&) = {
      &multiply_tiles<T, 1, Vectors>, &multiply_tiles<T, 2, Vectors>, &multiply_tiles<T, 3, Vectors>,
      &multiply_tiles<T, 4, Vectors>, &multiply_tiles<T, 5, Vectors>, &multiply_tiles<T, tile_rows, Vectors>};
  while (work.tiles > 0) {
    // A tile of few rows waits on its own sums, so the last two share their rows evenly.
    const std::int64_t height = rows <= tile_rows ? rows : (rows < tile_rows + 4 ? (rows + 1) / 2 : tile_rows);
    by_height[height - 1](work);
    if ((rows -= height) == 0) return;
    work.left += height * work.left_stride;
    work.result += height * work.result_stride;
  }
}

}  // namespace tenspan::detail::inline TENSPAN_ISA
