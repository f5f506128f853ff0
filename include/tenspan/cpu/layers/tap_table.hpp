#pragma once

#include <cstdint>

#include "tenspan/cpu/layers/tile.hpp"
#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/math/window.hpp"

namespace tenspan::detail::inline TENSPAN_LAYERS {

/// The terms of a convolution's sums, for tiles to follow. A loop over very few channels would cost more than its
/// terms, so each of those is then listed as a tap of its own.
class TapTable {
 public:
  /// `step` leads from one input channel's term to the next's.
  TapTable(const char* op, const FilterShape& shape, Tap step)
      : entries_each_(shape.inputs <= most_listed_channels ? shape.inputs : 1),
        depth_(shape.inputs <= most_listed_channels ? 1 : shape.inputs),
        step_(step),
        entries_(op, shape.taps() * entries_each_) {}

  /// Takes the next tap's term for the first channel.
  void add(Tap first) {
    for (std::int64_t channel = 0; channel < entries_each_; ++channel)
      entries_.data()[count_++] = {first.scalars + channel * step_.scalars, first.vectors + channel * step_.vectors};
  }

  template <class T>
  void guide(TileWork<T>& work) const {
    work.taps = entries_.data();
    work.tap_count = count_;
    work.depth = depth_;
    work.scalar_step = step_.scalars;
    work.vector_step = step_.vectors;
  }

 private:
  static constexpr std::int64_t most_listed_channels = 8;

  std::int64_t entries_each_;
  std::int64_t depth_;
  Tap step_;
  Workspace<Tap> entries_;
  std::int64_t count_ = 0;
};

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
