#pragma once

// Work that no elementwise function can express. Each functor fills the results in `[begin, end)` from contiguous
// operands: a long run on the host, and a single one in each thread of a device.

#include <cmath>
#include <cstdint>
#include <limits>

#include "tenspan/core/config.hpp"

namespace tenspan::detail {

/// The last of `count` rising points that is not above a value, or the first if all are.
template <class T>
TENSPAN_ANYWHERE std::int64_t last_not_above(const T* points, std::int64_t count, T value) {
  std::int64_t found = 0;
  for (; count > 1; count -= count / 2) found += count / 2 * static_cast<int>(points[found + count / 2] <= value);
  return found;
}

/// Calls `user.write(index, place)` with `last_not_above` of each value in `[begin, end)`. On the host a block of
/// values is searched in step, so that no load waits for the one before, and only among the points that the block
/// spans.
template <class T, class User>
TENSPAN_ANYWHERE void search_each(const T* points, std::int64_t count, const T* values, std::int64_t begin,
                                  std::int64_t end, const User& user) {
  if constexpr (TENSPAN_HOST_PASS) {
    constexpr int block = 64;
    for (; begin + block <= end; begin += block) {
      const T* const sought = values + begin;
      T low = std::numeric_limits<T>::infinity();
      T high = -low;
      for (int lane = 0; lane < block; ++lane) {
        low = sought[lane] < low ? sought[lane] : low;
        high = sought[lane] > high ? sought[lane] : high;
      }
      const std::int64_t first = last_not_above(points, count, low);
      std::int64_t places[block];
      for (std::int64_t& place : places) place = first;
      for (std::int64_t open = last_not_above(points, count, high) - first + 1; open > 1; open -= open / 2) {
        for (int lane = 0; lane < block; ++lane)
          places[lane] += open / 2 * static_cast<int>(points[places[lane] + open / 2] <= sought[lane]);
      }
      for (int lane = 0; lane < block; ++lane) user.write(begin + lane, places[lane]);
    }
  }
  for (; begin < end; ++begin) user.write(begin, last_not_above(points, count, values[begin]));
}

/// Linear interpolation among `count` known points.
template <class T>
struct Interpolation {
  using Element = T;

  TENSPAN_ANYWHERE void operator()(std::int64_t begin, std::int64_t end) const {
    search_each(points, count, wanted, begin, end, *this);
  }

  TENSPAN_ANYWHERE void write(std::int64_t index, std::int64_t piece) const {
    const T x = wanted[index];
    results[index] = x >= points[0] && x < points[count - 1] ? on_piece(piece, x) : outside(x);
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
    if (bins_per_unit == 0) return search_each(edges, count, values, begin, end, *this);
    for (; begin < end; ++begin) bins[begin] = among_even_bins(values[begin]);
  }

  TENSPAN_ANYWHERE void write(std::int64_t index, std::int64_t bin) const {
    bins[index] = ((values[index] >= edges[0]) & (values[index] <= edges[count])) ? bin : count;
  }

  /// The edges decide, since rounding may put the estimate on the wrong side of one.
  [[nodiscard]] TENSPAN_ANYWHERE std::int64_t among_even_bins(T value) const {
    if (!(value >= edges[0] && value <= edges[count])) return count;
    const double place = (static_cast<double>(value) - edges[0]) * bins_per_unit;
    const std::int64_t estimate = place < static_cast<double>(count) ? static_cast<std::int64_t>(place) : count - 1;
    return edges[estimate] <= value && value < edges[estimate + 1] ? estimate : last_not_above(edges, count, value);
  }

  const T* values;
  const T* edges;
  std::int64_t count;
  /// Zero if the bins differ in width.
  double bins_per_unit;
  std::int64_t* bins;
};

}  // namespace tenspan::detail
