#pragma once

// The loops that multiply by weights of 4 or 8 bits, which have a scale for each block of inputs.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include "tenspan/cpu/integer/tile.hpp"
#include "tenspan/cpu/layers/tile.hpp"

namespace tenspan::detail {

/// The weights of as many outputs as a tile has columns. Each array is row-major, with a column for each output.
struct BlockPanel {
  /// A word has the levels of 4 inputs in its bytes, or of 8: the first 4 in the bytes' low halves.
  const std::uint32_t* words;
  /// These have a row for each block. With no zero points of either kind, the middle level is zero.
  const float* scales;
  const std::uint8_t* whole_zeros;
  const float* real_zeros;
  const float* bias;
  /// Both are multiples of the run, which is 16 or 32.
  std::int64_t depth;
  std::int64_t block;
  std::int64_t run;
};

/// A run of inputs, rounded to whole multiples of a scale.
struct RoundedRun {
  static constexpr std::int64_t longest = 32;

  /// From -127 to 127.
  std::int8_t terms[longest];
  float scale;
  float sum_of_terms;
};

/// Multiplies rows of runs, which follow one another, by a panel.
using MultiplyRounded = void (*)(const BlockPanel& panel, const RoundedRun* runs, std::int64_t rows, float* result,
                                 std::int64_t result_stride);

/// The loops for levels of one width.
template <class T>
struct LevelLoops {
  /// Only a panel with zero points needs the sum of each block of the row.
  void (*multiply_row)(const BlockPanel& panel, const T* row, const T* block_sums, T* result);
  /// Gives the weights for some inputs and the rest of their last word.
  void (*dequantise)(const BlockPanel& panel, std::int64_t first, std::int64_t count, T* weights);
  MultiplyRounded multiply_bytes;
  /// Only a processor that `has_quads` may run it.
  MultiplyRounded multiply_quads;
};

/// `T` is float. It is a template so that only the files that use it compile it.
template <class T>
struct BlockWeightLoops {
  static constexpr Builds builds = hot_loops<T>;
  LevelLoops<T> nibbles;
  LevelLoops<T> bytes;
  bool (*has_quads)();
  void (*sum_blocks)(const T* row, std::int64_t depth, std::int64_t block, T* sums);
  /// The last run is filled up with zeros.
  void (*round_row)(const T* row, std::int64_t count, std::int64_t run, RoundedRun* runs);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/blocks/all.inl"
#include "tenspan/math/each_target.inl"
