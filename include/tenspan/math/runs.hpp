#pragma once

// Work that no elementwise function can express. Each functor fills the results in `[begin, end)` from contiguous
// operands: a long run on the host, and a single one in each thread of a device.

#include <cmath>
#include <cstdint>

#include "tenspan/core/config.hpp"

namespace tenspan::detail {

/// The last of `count` rising points that is not above a value, or the first if all are.
template <class T>
TENSPAN_ANYWHERE std::int64_t last_not_above(const T* points, std::int64_t count, T value) {
  std::int64_t found = 0;
  for (; count > 1; count -= count / 2) found += points[found + count / 2] <= value ? count / 2 : 0;
  return found;
}

/// Linear interpolation among `count` known points.
template <class T>
struct Interpolation {
  using Element = T;

  TENSPAN_ANYWHERE void operator()(std::int64_t begin, std::int64_t end) const {
    std::int64_t piece = 0;
    for (; begin < end; ++begin) {
      const T x = wanted[begin];
      if (x >= points[0] && x < points[count - 1]) {
        // Sorted input mostly stays on the piece that it was on, or moves to the next.
        const std::int64_t beyond = piece + 2 < count ? piece + 2 : count - 1;
        const bool is_near = (points[piece] <= x) & (x < points[beyond]);
        piece = is_near ? piece + static_cast<int>(points[piece + 1] <= x) : last_not_above(points, count - 1, x);
        results[begin] = on_piece(piece, x);
      } else {
        results[begin] = outside(x);
      }
    }
  }

  [[nodiscard]] TENSPAN_ANYWHERE T on_piece(std::int64_t piece, T x) const {
    const T low = values[piece];
    const T high = values[piece + 1];
    const T share = (x - points[piece]) / (points[piece + 1] - points[piece]);
    if (share == 0 || low == high) return low;
    return std::isfinite(high - low) ? low + (high - low) * share : low * (1 - share) + high * share;
  }

  [[nodiscard]] TENSPAN_ANYWHERE T outside(T x) const {
    if (x < points[0]) return has_left ? left : values[0];
    if (x > points[count - 1] && has_right) return right;
    return std::isnan(x) ? x : values[count - 1];
  }

  const T* wanted;
  const T* points;
  const T* values;
  std::int64_t count;
  T left;
  T right;
  bool has_left;
  bool has_right;
  T* results;
};

/// Each value's bin, or `count` for one that is in none. The last bin holds its upper edge too.
template <class T>
struct Binning {
  using Element = T;

  TENSPAN_ANYWHERE void operator()(std::int64_t begin, std::int64_t end) const {
    const T lowest = edges[0];
    const T highest = edges[count];
    for (; begin < end; ++begin) {
      const T value = values[begin];
      bins[begin] = value >= lowest && value <= highest ? bin_of(value, lowest) : count;
    }
  }

  /// The edges decide, since rounding may put the estimate on the wrong side of one.
  [[nodiscard]] TENSPAN_ANYWHERE std::int64_t bin_of(T value, T lowest) const {
    const double place = (static_cast<double>(value) - lowest) * bins_per_unit;
    if (bins_per_unit > 0 && place < static_cast<double>(count)) {
      const auto estimate = static_cast<std::int64_t>(place);
      if (edges[estimate] <= value && value < edges[estimate + 1]) return estimate;
    }
    return last_not_above(edges, count, value);
  }

  const T* values;
  const T* edges;
  std::int64_t count;
  /// Zero if the bins differ in width.
  double bins_per_unit;
  std::int64_t* bins;
};

/// How the differences of two points' coordinates are gathered.
enum class Gathering : std::uint8_t { squares, magnitudes, largest };

/// The matrix of distances from the rows of `left` to the `columns` columns of `right`.
template <class T, Gathering How>
struct Distances {
  using Element = T;

  TENSPAN_ANYWHERE void operator()(std::int64_t begin, std::int64_t end) const {
    constexpr int wide = 128 / sizeof(T);
    for (std::int64_t row = begin / columns; row * columns < end; ++row) {
      const std::int64_t stop = end - row * columns < columns ? end - row * columns : columns;
      std::int64_t column = begin > row * columns ? begin - row * columns : 0;
      for (; TENSPAN_HOST_PASS && column + wide <= stop; column += wide) fill<wide>(row, column);
      for (; TENSPAN_HOST_PASS && column + 4 <= stop; column += 4) fill<4>(row, column);
      for (; column < stop; ++column) fill<1>(row, column);
    }
  }

  /// Long rows are gathered in stretches, which keeps the rounding error of their sums small.
  template <int Width>
  TENSPAN_ANYWHERE void fill(std::int64_t row, std::int64_t column) const {
    constexpr std::int64_t stretch = 1024;
    T* const target = results + row * columns + column;
    gather<Width>(row, column, 0, depth < stretch ? depth : stretch, target);
    for (std::int64_t start = stretch; start < depth; start += stretch) {
      T later[static_cast<std::size_t>(Width)];
      gather<Width>(row, column, start, depth - start < stretch ? depth : start + stretch, later);
      for (int lane = 0; lane < Width; ++lane) target[lane] = joined(target[lane], later[lane]);
    }
  }

  template <int Width>
  TENSPAN_ANYWHERE void gather(std::int64_t row, std::int64_t column, std::int64_t step, std::int64_t end,
                               T* target) const {
    T totals[static_cast<std::size_t>(Width)]{};
    for (; step < end; ++step) {
      const T own = left[row * depth + step];
      const T* const others = right + step * columns + column;
      TENSPAN_UNROLL(32)
      for (int lane = 0; lane < Width; ++lane) totals[lane] = joined(totals[lane], term(own - others[lane]));
    }
    TENSPAN_UNROLL(32)
    for (int lane = 0; lane < Width; ++lane) target[lane] = totals[lane];
  }

  TENSPAN_ANYWHERE static T term(T difference) {
    return How == Gathering::squares ? difference * difference : std::abs(difference);
  }

  TENSPAN_ANYWHERE static T joined(T total, T size) {
    if constexpr (How != Gathering::largest) return total + size;
    return (size > total) | std::isnan(size) ? size : total;
  }

  const T* left;
  const T* right;
  std::int64_t depth;
  std::int64_t columns;
  T* results;
};

}  // namespace tenspan::detail
