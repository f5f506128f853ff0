#pragma once

// Pools boxes of an image into bins. What a bin reads is a list of weighted rows by a list of weighted columns, and a
// register holds neighbouring channels.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "tenspan/cpu/layers/planes.hpp"
#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace tenspan {
namespace nn {

/// The settings of `roi_align`.
struct RegionOptions {
  /// What the boxes' coordinates are multiplied by, such as 1 / 16 for features at that stride.
  double scale = 1;
  /// The samples along each axis of a bin, up to 1,024. With 0, there is about one for each pixel.
  std::int64_t samples = 0;
  /// Whether pixels' centres lie at halves: torchvision's `aligned`. If not, a box is at least one pixel wide.
  bool half_pixel = true;
  /// Whether a bin has the largest of its samples' weighted corners, as in ONNX's mode `max`, and not their mean.
  bool largest = false;
};

}  // namespace nn

namespace detail {

template <class T>
struct RegionTap {
  std::int64_t offset;
  T weight;
};

/// What one bin reads along one axis.
template <class T>
struct BinTaps {
  const RegionTap<T>* first;
  const RegionTap<T>* end;
};

template <class T>
struct RegionBin {
  const T* image;
  std::int64_t channels;
  std::int64_t channel_stride;
  BinTaps<T> rows;
  BinTaps<T> columns;
};

template <class T>
struct RegionLoop {
  static constexpr Builds builds = hot_loops<T>;
  /// These give a value for each channel. The bin has taps.
  void (*sum)(const RegionBin<T>& bin, T* result);
  void (*largest)(const RegionBin<T>& bin, T* result);
};

/// Boxes of shape `(count, 4)`, and the number of each one's image, or null for the first.
template <class T>
struct Regions {
  Strided<const T> boxes;
  const std::int64_t* images;
  std::int64_t image_stride;
  nn::RegionOptions options;
  /// Whether a bin reads whole pixels, as `roi_pool` does.
  bool snaps;
};

}  // namespace detail
}  // namespace tenspan

#define TENSPAN_HOT_LOOPS "tenspan/cpu/vision/regions.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// The taps of each bin along one axis of a box.
template <class T>
class AxisBins {
 public:
  AxisBins(const Regions<T>& regions, std::int64_t bins, std::int64_t extent)
      : options_(regions.options), snaps_(regions.snaps), bins_(bins), extent_(extent) {}

  /// A box that is not finite has no taps. Their offsets count pixels, until `lay_out`.
  void cover(T from, T to) {
    first_ = extent_;
    end_ = 0;
    taps_.clear();
    starts_.assign(1, 0);
    const auto scale = static_cast<T>(options_.scale);
    const T shift = options_.half_pixel ? T(0.5) : 0;
    const T start = snaps_ ? std::round(from * scale) : from * scale - shift;
    T size = snaps_ ? std::round(to * scale) - start + 1 : (to * scale - shift) - start;
    const bool is_finite = std::isfinite(size);
    if (snaps_ || !options_.half_pixel) size = std::max(size, T(1));
    const T bin_size = size / static_cast<T>(bins_);
    for (std::int64_t bin = 0; bin < bins_; ++bin) {
      const auto number = static_cast<T>(bin);
      if (is_finite && snaps_)
        add_pixels(start + std::floor(number * bin_size), start + std::ceil((number + 1) * bin_size));
      if (is_finite && !snaps_) add_samples(start + number * bin_size, bin_size);
      starts_.push_back(taps_.size());
    }
  }

  /// The first pixel that a tap reads, and the number from there to the last.
  [[nodiscard]] std::int64_t first() const { return std::min(first_, end_); }
  [[nodiscard]] std::int64_t reach() const { return end_ - first(); }

  /// Makes the offsets count elements from the first pixel.
  void lay_out(std::int64_t stride) {
    for (RegionTap<T>& tap : taps_) tap.offset = (tap.offset - first_) * stride;
  }

  [[nodiscard]] BinTaps<T> of(std::int64_t bin) const {
    const auto index = static_cast<std::size_t>(bin);
    return {taps_.data() + starts_[index], taps_.data() + starts_[index + 1]};
  }

 private:
  [[nodiscard]] std::int64_t within(double place, std::int64_t most) const {
    return static_cast<std::int64_t>(std::clamp(place, 0.0, static_cast<double>(most)));
  }

  void add_pixels(double from, double to) {
    for (std::int64_t pixel = within(from, extent_); pixel < within(to, extent_); ++pixel) add(pixel, 1);
  }

  /// Only the samples near the image are visited, however large the box. The others are zero.
  void add_samples(double origin, T size) {
    const double count = options_.samples > 0 ? static_cast<double>(options_.samples) : std::ceil(size);
    if (count < 1) return;
    const double step = size / count;
    const double first = options_.samples > 0 ? 0 : std::max(std::floor((-1 - origin) / step) - 1, 0.0);
    const std::int64_t visited = options_.samples > 0 ? options_.samples : within(count - first, 2 * extent_ + 8);
    const double share = options_.largest ? 1 : 1 / count;
    double inside = 0;
    for (std::int64_t sample = 0; sample < visited; ++sample) {
      const double place = origin + (first + static_cast<double>(sample) + 0.5) * step;
      if (place < -1 || place > static_cast<double>(extent_)) continue;
      const std::int64_t below = within(place, extent_ - 1);
      const double past = below < extent_ - 1 ? std::max(place, 0.0) - static_cast<double>(below) : 0;
      add(below, (1 - past) * share);
      add(std::min(below + 1, extent_ - 1), past * share);
      ++inside;
    }
    if (inside > 0 && inside < count && options_.largest) add(first_, 0);
  }

  /// In a sum, neighbouring samples share a pixel's tap.
  void add(std::int64_t pixel, double weight) {
    const RegionTap<T> tap{pixel, static_cast<T>(weight)};
    first_ = std::min(first_, pixel);
    end_ = std::max(end_, pixel + 1);
    if (options_.largest) return taps_.push_back(tap);
    for (std::size_t back = 1; back <= 2 && starts_.back() + back <= taps_.size(); ++back) {
      RegionTap<T>& earlier = taps_[taps_.size() - back];
      if (earlier.offset != tap.offset) continue;
      earlier.weight += tap.weight;
      return;
    }
    if (tap.weight != 0) taps_.push_back(tap);
  }

  nn::RegionOptions options_;
  bool snaps_;
  std::int64_t bins_;
  std::int64_t extent_;
  std::int64_t first_ = 0;
  std::int64_t end_ = 0;
  std::vector<RegionTap<T>> taps_;
  std::vector<std::size_t> starts_;
};

/// Whether the channels are too far apart for registers, and are enough to fill one.
template <class T, class S>
bool gains_by_channels_last(const TensorSpan<const T, S>& images) {
  return images.stride(1) != 1 && images.extent(1) >= 8;
}

/// Fills `(bins, channels)` for one box, whose first pixel is that of `window`.
template <class T>
void pool_box(Planes<const T> window, AxisBins<T>& rows, AxisBins<T>& columns, const Shape& result, bool largest,
              T* pooled) {
  const auto pool = largest ? chosen<RegionLoop<T>>().largest : chosen<RegionLoop<T>>().sum;
  rows.lay_out(window.row_stride);
  columns.lay_out(window.column_stride);
  for (std::int64_t row = 0; row < result[2]; ++row) {
    for (std::int64_t column = 0; column < result[3]; ++column, pooled += result[1]) {
      const RegionBin<T> bin{window.data, result[1], window.channel_stride, rows.of(row), columns.of(column)};
      const bool is_empty = bin.rows.first == bin.rows.end || bin.columns.first == bin.columns.end;
      is_empty ? std::fill(pooled, pooled + result[1], T(0)) : pool(bin, pooled);
    }
  }
}

/// The images are `(batch, channels, height, width)`, and the result, which has elements, `(boxes, channels, ...)`.
/// Unless a box is large for its bins, its pixels are first copied with the channels last.
template <class T>
void pool_regions_on_cpu(const char* op, const TensorSpan<const T>& images, const Regions<T>& regions,
                         const TensorSpan<T>& result) {
  constexpr std::int64_t most_pixels_per_bin = 32;
  const std::int64_t channels = result.extent(1);
  const std::int64_t height = result.extent(2);
  const std::int64_t width = result.extent(3);
  const std::int64_t most_staged = gains_by_channels_last(images) ? std::min(most_pixels_per_bin * height * width,
                                                                             images.extent(2) * images.extent(3))
                                                                  : 0;
  const Partition partition(result.extent(0), 2 * channels * height * width);
  const Workspace<T> pooled(op, channels * height * width, partition.members());
  const Workspace<T> staged(op, channels * most_staged, partition.members());
  partition.run([&](std::int64_t begin, std::int64_t end, std::int64_t member) {
    AxisBins<T> rows(regions, height, images.extent(2));
    AxisBins<T> columns(regions, width, images.extent(3));
    for (std::int64_t box = begin; box < end; ++box) {
      columns.cover(*regions.boxes.at(box, 0), *regions.boxes.at(box, 2));
      rows.cover(*regions.boxes.at(box, 1), *regions.boxes.at(box, 3));
      const std::int64_t image = regions.images != nullptr ? regions.images[box * regions.image_stride] : 0;
      Planes<const T> window{images.data() + image * images.stride(0) + rows.first() * images.stride(2) +
                                 columns.first() * images.stride(3),
                             images.stride(1), images.stride(2), images.stride(3)};
      if (const std::int64_t pixels = rows.reach() * columns.reach(); pixels > 0 && pixels <= most_staged) {
        const std::int64_t row_stride = columns.reach() * channels;
        copy_planes<T>({staged.data(member), 1, row_stride, channels}, window, channels, rows.reach(), columns.reach());
        window = {staged.data(member), 1, row_stride, channels};
      }
      pool_box(window, rows, columns, result.shape(), regions.options.largest, pooled.data(member));
      copy_planes<T>({result.data() + box * result.stride(0), result.stride(1), result.stride(2), result.stride(3)},
                     {pooled.data(member), 1, width * channels, channels}, channels, height, width);
    }
  });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
