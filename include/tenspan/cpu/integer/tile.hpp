#pragma once

// Exact products of rows of words and a panel of weights.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "tenspan/core/platform.hpp"
#include "tenspan/cpu/integer/lanes.hpp"

namespace tenspan::detail {

inline constexpr std::int64_t word_bytes = 4;

/// `sums[row][column]` is a sum over `depth` words. It wraps, and never saturates.
struct WordProduct {
  const std::byte* inputs;
  /// Where each row starts, and each word within a row, in bytes.
  const std::int64_t* rows;
  const std::int64_t* words;
  std::int64_t depth;
  /// For each step of the depth, a word for each column.
  const std::byte* weights;
  /// A multiple of the lanes.
  std::int64_t columns;
  std::int32_t* sums;
  /// For couples, the word that each step takes.
  const std::int32_t* order = nullptr;
  /// The weights that will be needed next, which are fetched on the way.
  const std::byte* ahead = nullptr;
  std::int64_t ahead_bytes = 0;
};

using MultiplyWords = void (*)(const WordProduct& work, std::int64_t rows);

/// A way to multiply by weights that are packed as bytes.
struct ByteProducts {
  /// How many values make a word: 2 or 4.
  std::int64_t terms;
  /// What is taken from an unsigned input to make it a term: 0 or 128.
  std::int32_t centre;
  std::int64_t panel_columns;
  /// Null if the target has no such instructions.
  MultiplyWords multiply;
};

struct WordLoops {
  static constexpr Builds builds = hot_loops<float>;
  std::int64_t lanes;
  ByteProducts pairs;
  /// For weights whose words have been put in couples that cannot saturate: see couples.hpp.
  ByteProducts couples;
  /// For VNNI or NEON's dot products, which only a processor that `has_quads` may run.
  ByteProducts quads;
  bool (*has_quads)();
  /// For weights that are 16-bit pairs already.
  MultiplyWords wide;
  /// The same, where each column has inputs of its own, which lie side by side.
  MultiplyWords channelwise;
};

/// Whether the processor multiplies four bytes in a word, in registers of that many bytes.
inline bool has_byte_dot_products([[maybe_unused]] std::size_t register_bytes) {
#if TENSPAN_X86 && !defined(__CUDACC__)
  return register_bytes == 64 ? has_avx512_vnni() : register_bytes == 32 && has_avx_vnni();
#elif defined(__ARM_FEATURE_DOTPROD)
  return true;
#else
  return reports_neon_dot_products();
#endif
}

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/integer/tile.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Null unless the processor has them.
inline const ByteProducts* quad_products() {
  static const bool has_quads = chosen<WordLoops>().has_quads();
  return has_quads ? &chosen<WordLoops>().quads : nullptr;
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
