#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tenspan/cpu/table/table.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/math/random.hpp"

namespace tenspan::detail {

/// The words that a tile has, and those that are made or converted at a time.
inline constexpr std::int64_t random_tile_words = 1024;
inline constexpr std::int64_t random_step_words = 128;

/// The loop of one of the `ListedDistributions`. It takes any target's, since those have the same members.
template <int Number, class T>
struct RandomLoop {
  static constexpr Builds builds = hot_loops<T>;
  void (*write)(const void* distribution, BlockRun run, T* values, std::int64_t count);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/random/tiles.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Writes `count` contiguous values, from the start of a run of blocks.
template <class Distribution, class T>
void random_kernel(Cpu /*backend*/, const Distribution& distribution, BlockRun run, T* values, std::int64_t count) {
  if constexpr (TENSPAN_HOST_PASS) {
    constexpr std::int64_t size = random_tile_words / Distribution::words;
    const auto write = chosen<RandomLoop<position_in<Distribution, ListedDistributions<T>>, T>>().write;
    Partition(divide_up(count, size), 4 * random_tile_words)
        .run([&](std::int64_t tile, std::int64_t end, std::int64_t /*member*/) {
          const BlockRun own{run.seed, run.stream,
                             run.position + static_cast<std::uint64_t>(tile) * (random_tile_words / 4)};
          write(&distribution, own, values + tile * size, std::min(end * size, count) - tile * size);
        });
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
