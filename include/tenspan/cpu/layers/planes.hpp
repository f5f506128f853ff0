#pragma once

// The sizes that a layer's loops work in, and copies to and from their buffers.

#include <algorithm>
#include <cstdint>

#include "tenspan/cpu/copy/block_copy.hpp"

namespace tenspan::detail {

template <class T>
struct PlaneLoops {
  static constexpr Builds builds = hot_loops<T>;
  std::int64_t lanes;
  std::int64_t panel_columns;
  void (*copy)(Strided<T> target, Strided<const T> source, std::int64_t rows, std::int64_t columns);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/layers/planes.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_LAYERS {

template <class T>
TENSPAN_INLINE std::int64_t layer_lanes() {
  return chosen<PlaneLoops<T>>().lanes;
}

/// The columns of a whole tile, and the most that those can be.
template <class T>
TENSPAN_INLINE std::int64_t panel_columns() {
  return chosen<PlaneLoops<T>>().panel_columns;
}

template <class T>
inline constexpr std::int64_t most_panel_columns = 4 * host_alignment / sizeof(T);

/// Room for so many elements in an odd number of cache lines, so that rows this far apart do not compete for one set.
template <class T>
constexpr std::int64_t odd_lines(std::int64_t count) {
  constexpr std::int64_t line = host_alignment / sizeof(T);
  return (divide_up(count, line) | 1) * line;
}

/// `copy_matrix`, with a loop of its own for the short rows that layers meet.
template <class T>
TENSPAN_INLINE void copy_plane(Strided<T> target, Strided<const T> source, std::int64_t rows, std::int64_t columns) {
  chosen<PlaneLoops<T>>().copy(target, source, rows, columns);
}

/// Elements by channel, row and column.
template <class T>
struct Planes {
  T* data;
  std::int64_t channel_stride;
  std::int64_t row_stride;
  std::int64_t column_stride;

  [[nodiscard]] Strided<T> plane(std::int64_t channel) const {
    return {data + channel * channel_stride, row_stride, column_stride};
  }
  [[nodiscard]] Strided<T> pixels(std::int64_t row) const {
    return {data + row * row_stride, column_stride, channel_stride};
  }
};

template <class T>
[[gnu::noinline]] void copy_planes(Planes<T> target, Planes<const T> source, std::int64_t channels, std::int64_t rows,
                                   std::int64_t columns) {
  if (target.row_stride == columns * target.column_stride && source.row_stride == columns * source.column_stride)
    columns *= std::exchange(rows, 1);
  const bool by_pixel = channels > 1 && (target.channel_stride == 1 || source.channel_stride == 1);
  if (by_pixel || rows == 1) {
    for (std::int64_t row = 0; row < rows && target.channel_stride == 1; ++row)
      copy_plane(target.pixels(row), source.pixels(row), columns, channels);
    for (std::int64_t row = 0; row < rows && target.channel_stride != 1; ++row)
      copy_plane(target.pixels(row).transposed(), source.pixels(row).transposed(), channels, columns);
  } else {
    for (std::int64_t channel = 0; channel < channels; ++channel)
      copy_plane(target.plane(channel), source.plane(channel), rows, columns);
  }
}

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
