#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "tenspan/core/shape.hpp"
#include "tenspan/cpu/layers/clipping.hpp"
#include "tenspan/cpu/product/loops.hpp"

namespace tenspan::detail {

/// Where one tap's terms start in the two operands.
struct Tap {
  std::int64_t scalars;
  std::int64_t vectors;
};

/// `result[row][column] = start + sum of scalars[row] * vectors[column]`, over the taps and the depth. Whole registers
/// are read and written, so each row needs room up to the next multiple of their lanes.
template <class T>
struct TileWork {
  const T* scalars;
  std::int64_t row_stride;
  std::int64_t scalar_step;
  const T* vectors;
  std::int64_t vector_step;
  /// From the columns of one whole tile to the next's.
  std::int64_t panel_stride;
  const Tap* taps;
  std::int64_t tap_count;
  std::int64_t depth;
  /// Rows of values, or with `starts_by_row` one value for each row; null is zero.
  const T* start;
  std::int64_t start_stride;
  bool starts_by_row;
  T* result;
  std::int64_t result_stride;
  /// A contiguous `Lookahead` of `vectors`, which only large tiles follow.
  std::int64_t ahead = 0;
  std::int64_t ahead_step = 0;
  /// Whether the result is too large to be in the cache already.
  bool prefetches = false;
  /// If not null, where each row's scalars start, in place of `row_stride`.
  const std::int64_t* row_offsets = nullptr;
  Clipping<T> clipping = {};
};

inline constexpr Tap single_tap{0, 0};

template <class T>
struct TileLoop {
  static constexpr Builds builds = hot_loops<T>;
  void (*run)(TileWork<T> work, std::int64_t rows, std::int64_t columns);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/layers/tile.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_LAYERS {

/// Runs the tiles that cover some rows and columns.
template <class T>
TENSPAN_INLINE void run_tiles(const TileWork<T>& work, std::int64_t rows, std::int64_t columns) {
  chosen<TileLoop<T>>().run(work, rows, columns);
}

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
