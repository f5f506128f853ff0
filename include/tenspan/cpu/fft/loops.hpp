#pragma once

// The loops of the Fourier transform. They work on *points*: a register of real parts and then one of imaginary parts,
// with a line of its own in each lane. The points of as many lines as there are lanes are a *group*.
//
// Every transform is a forward one. An inverse conjugates what it reads and what it writes.

#include <cstdint>

#include "tenspan/cpu/table/table.hpp"
#include "tenspan/math/small_matrices.hpp"

namespace tenspan::detail {

/// The largest prime that a pass takes. Past it, Bluestein's method is quicker.
inline constexpr std::int64_t largest_radix = 127;

/// The length of the columns that one butterfly transforms. Its results must fill squares of lanes.
constexpr int short_column(std::int64_t lanes) { return lanes > 8 ? 16 : 8; }

/// Cuts each block of `radix * span` points into `radix` transforms of `span` points, in place.
template <class T>
struct FourierPass {
  std::int64_t radix;
  std::int64_t span;
  /// Complex: `radix - 1` for each butterfly but the first.
  const T* twiddles;
  /// Complex: the roots of unity of an odd radix.
  const T* roots;
};

/// A transform of groups.
template <class T>
struct FourierPasses {
  std::int64_t length;
  const FourierPass<T>* begin;
  const FourierPass<T>* end;
  /// The point at which the passes leave each frequency. One more entry follows, which is `length`.
  const std::uint32_t* places;
};

/// Evenly spaced lines in memory. Distances count real numbers.
template <class T>
struct FourierLines {
  [[nodiscard]] FourierLines part(std::int64_t first, std::int64_t lines) const {
    return {data + first * spacing, lines, spacing, step, imaginary, is_complex};
  }

  T* data;
  std::int64_t count;
  /// From a line to the next, and from a value to the next in its line.
  std::int64_t spacing;
  std::int64_t step;
  /// From a real part to its imaginary part. It is 0 for real lines, and may be for a broadcast line's pairs.
  std::int64_t imaginary;
  bool is_complex = true;
};

/// Groups whose first points are `pitch` points apart.
template <class T>
struct FourierGroups {
  T* data;
  std::int64_t count;
  std::int64_t pitch;
};

/// What the two parts of a value are multiplied by as it is written.
template <class T>
struct PartFactors {
  T real;
  T imaginary;
};

/// What stands between the two halves of a long line's transform. The frequencies are padded to fill their groups.
template <class T>
struct CrossTables {
  const std::uint32_t* places;
  /// A point of twiddles for each group and then each frequency. With `coarse` ones, those of the first group alone.
  const T* fine;
  /// Null, or for each group and then each frequency a complex value that turns the first group's twiddles into its
  /// own.
  const T* coarse;
};

template <class T>
struct FourierLoops {
  static constexpr Builds builds = hot_loops<T>;

  std::int64_t lanes;
  /// Reads the first `length` values of the lines, and multiplies their imaginary parts by `sign`.
  void (*gather)(const FourierGroups<T>& groups, const FourierLines<const T>& lines, std::int64_t length, T sign);
  void (*transform)(const FourierGroups<T>& groups, const FourierPasses<T>& passes);
  /// `transform`, and then `scatter` of all the frequencies.
  void (*transform_into)(const FourierLines<T>& lines, const FourierGroups<T>& groups, const FourierPasses<T>& passes,
                         PartFactors<T> factors);
  /// Writes the points that the first `length` places name.
  void (*scatter)(const FourierLines<T>& lines, const FourierGroups<T>& groups, const std::uint32_t* places,
                  std::int64_t length, PartFactors<T> factors);
  /// Twiddles transformed groups, and makes each of their lanes a point of the target's groups.
  void (*cross)(const FourierGroups<T>& target, const FourierGroups<T>& groups, const CrossTables<T>& tables);
  /// `gather`, `transform` and `cross` at once, for whole groups of columns that have `short_column` values, and no
  /// coarse twiddles.
  void (*cross_short)(const FourierGroups<T>& target, const FourierLines<const T>& lines, T sign, const T* twiddles);
  /// The column of its group that `cross_short` has in a lane. Its twiddles are in that order.
  int (*short_column_in)(int lane);
  /// Turns the transform of a real line's pairs into twice its spectrum. With no places, turns the conjugate of a
  /// spectrum into that of its pairs' transform.
  void (*unpair_groups)(const FourierGroups<T>& groups, const std::uint32_t* places, std::int64_t pairs,
                        const T* turns);
  /// The same for one contiguous line, whose imaginary parts it first multiplies by `sign`. It leaves out both ends.
  void (*unpair_line)(T* target, const T* source, std::int64_t pairs, const T* turns, T sign);
  /// Multiplies contiguous complex values, after the sign and before the factors.
  void (*multiply)(T* target, const T* source, const T* by, std::int64_t count, T sign, PartFactors<T> factors);
  /// Puts transformed groups in order, as the conjugates of their products with a point each.
  void (*filter)(const FourierGroups<T>& target, const FourierGroups<T>& groups, const FourierPasses<T>& passes,
                 const T* by);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/fft/loops/all.inl"
#include "tenspan/math/each_target.inl"
