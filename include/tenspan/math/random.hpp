#pragma once

// The generator of random words, and the distributions.

#include <cstdint>

#include "tenspan/math/functions.hpp"

namespace tenspan::detail {

/// A run of blocks. The key is the seed, and the counter's low half is the position and its high half the stream.
struct BlockRun {
  std::uint64_t seed;
  std::uint64_t stream;
  std::uint64_t position;
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/math/random/all.inl"
#include "tenspan/math/each_target.inl"
