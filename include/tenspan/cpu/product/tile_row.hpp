#pragma once

// What the microkernel is given.

#include <cstdint>

namespace tenspan::detail {

/// A tile has so many rows of an eighth of the registers each. The rest hold one row of the right operand and one left
/// element.
inline constexpr int tile_rows = 6;

/// A tile of few rows waits on its own sums, so the last two share their rows evenly.
constexpr std::int64_t next_tile_height(std::int64_t rows) {
  return rows <= tile_rows ? rows : (rows < tile_rows + 4 ? (rows + 1) / 2 : tile_rows);
}

/// Part of an operand that will be wanted next, which tiles ask for a little at each step of their depth. Spread so
/// evenly, it arrives from memory without holding up their own loads. It counts elements from the operand's start.
struct Lookahead {
  /// Where the next tile starts asking.
  [[nodiscard]] std::int64_t offset() const { return start + done / width * stride + done % width; }

  /// Zero if nothing is wanted.
  std::int64_t step = 0;
  std::int64_t start = 0;
  /// The part has rows of `width`, which lie `stride` apart.
  std::int64_t width = 1;
  std::int64_t stride = 1;
  std::int64_t done = 0;
};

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
  /// Whether the operands are too large to be in the cache already.
  bool prefetches;
  Lookahead ahead;
};

}  // namespace tenspan::detail
