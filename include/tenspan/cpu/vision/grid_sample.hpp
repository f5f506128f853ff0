#pragma once

// Samples images at given points. A tile of points is first turned into offsets and weights, which then serve every
// channel.

#include <algorithm>
#include <cstdint>

#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/cpu/vision/lanes.hpp"
#include "tenspan/math/sampling.hpp"

namespace tenspan {
namespace nn {

/// What `grid_sample` finds outside an image: PyTorch's `padding_mode`.
enum class Outside : std::uint8_t { zeros, border, reflection };

/// The settings of `grid_sample`.
struct GridOptions {
  /// How values between samples are made. `nearest` rounds a tie to even.
  Interpolation interpolation = Interpolation::linear;
  /// What lies outside the image.
  Outside outside = Outside::zeros;
  /// Whether -1 and 1 are the centres of the first and last samples, and not their outer edges.
  bool align_corners = false;
  /// Whether coordinates count samples from the first one's centre, in place of running from -1 to 1.
  bool in_pixels = false;
};

}  // namespace nn

namespace detail {

struct GridAxis {
  std::int64_t extent;
  std::int64_t stride;
};

/// One image, and some of its points.
template <class T>
struct GridJob {
  const T* image = nullptr;
  GridAxis channels;
  /// In the order of a point's coordinates.
  GridAxis axes[3] = {};
  int rank;
  nn::GridOptions options;
  /// `(count, rank)`.
  const T* points = nullptr;
  std::int64_t count = 0;
  /// Its channels are neighbours if the image's are, and else its points.
  T* result = nullptr;
  std::int64_t result_stride;
};

/// For each of `count` taps, a row of `pitch` entries, one for each point. The offsets are in bytes.
template <class T>
struct GridTaps {
  std::int64_t* offsets;
  T* weights;
  std::int64_t pitch;
  int count;
};

template <class T>
struct GridLoop {
  static constexpr Builds builds = hot_loops<T>;
  /// The first has room for all the taps, and the second for those along one axis.
  void (*run)(const GridJob<T>& job, GridTaps<T> all, GridTaps<T> along);
};

}  // namespace detail
}  // namespace tenspan

#define TENSPAN_HOT_LOOPS "tenspan/cpu/vision/grid_sample.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Whether `grid_sample_on_cpu` gives its result with the channels last.
template <class T>
bool samples_by_channel(const TensorSpan<const T>& images) {
  return images.stride(1) == 1 && images.extent(1) > 1;
}

/// The points are row-major `(batch, count, rank)`, and the result is row-major too.
template <class T>
void grid_sample_on_cpu(const char* op, const TensorSpan<const T>& images, const T* points, std::int64_t count,
                        T* result, const nn::GridOptions& options) {
  constexpr std::int64_t tile_taps = 1024;
  const auto rank = static_cast<int>(images.rank() - 2);
  const std::int64_t channels = images.extent(1);
  const bool by_channel = samples_by_channel(images);
  GridJob<T> shared{.channels = {channels, channels > 1 ? images.stride(1) : 0},
                    .rank = rank,
                    .options = options,
                    .result_stride = by_channel ? channels : count};
  for (int axis = 0; axis < rank; ++axis) shared.axes[axis] = {images.extent(-1 - axis), images.stride(-1 - axis)};
  const int taps_along = 1 << static_cast<int>(options.interpolation);
  const int taps = 1 << (static_cast<int>(options.interpolation) * rank);
  const std::int64_t pitch = tile_taps / std::max(taps, 4);
  const std::int64_t tiles = divide_up(count, pitch);
  const Partition partition(images.extent(0) * tiles, std::min(pitch, count) * taps * (channels + 1));
  const Workspace<std::int64_t> offsets(op, 2 * tile_taps, partition.members());
  const Workspace<T> weights(op, 2 * tile_taps, partition.members());
  partition.run([&](std::int64_t begin, std::int64_t end, std::int64_t member) {
    for (GridJob<T> job = shared; begin < end; ++begin) {
      const std::int64_t image = begin / tiles;
      const std::int64_t first = begin % tiles * pitch;
      job.image = images.data() + image * images.stride(0);
      job.points = points + (image * count + first) * rank;
      job.count = std::min(pitch, count - first);
      job.result = result + image * channels * count + first * (by_channel ? channels : 1);
      chosen<GridLoop<T>>().run(
          job, {offsets.data(member), weights.data(member), pitch, 1},
          {offsets.data(member) + tile_taps, weights.data(member) + tile_taps, pitch, taps_along});
    }
  });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
