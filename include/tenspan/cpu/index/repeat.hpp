#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "tenspan/cpu/table/table.hpp"

namespace tenspan::detail {

/// Writes each of 0, 1, 2 and so on as many times as its count says. It needs room for `excess` more.
template <class Index>
struct RepeatLoop {
  static constexpr Builds builds = plain_loops<Index>;
  static constexpr Index excess = 4;
  void (*run)(std::span<const Index> counts, Index* target);
};

inline namespace TENSPAN_BUILD {

/// A short run is written too long and then overwritten, since a branch on its length would often be mispredicted.
template <class Index>
void write_repeated_positions(std::span<const Index> counts, Index* target) {
  constexpr Index excess = RepeatLoop<Index>::excess;
  for (Index position = 0; const Index count : counts) {
    std::fill_n(target, excess, position);
    if (count > excess) std::fill_n(target, count, position);
    target += count;
    ++position;
  }
}

template <class Index>
constexpr RepeatLoop<Index> fill(Target /*target*/, RepeatLoop<Index> /*entry*/) {
  return {&write_repeated_positions<Index>};
}

}  // namespace TENSPAN_BUILD

}  // namespace tenspan::detail
