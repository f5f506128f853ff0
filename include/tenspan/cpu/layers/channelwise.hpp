#pragma once

// Windows that keep channels apart, over staged copies of inputs in any layout: pooling, and a depthwise convolution
// of small images or of channels that lie side by side.

#include <algorithm>
#include <cstdint>

#include "tenspan/cpu/layers/boxes.hpp"

namespace tenspan::detail::inline TENSPAN_LAYERS {

/// What a fold is to do: make `count` pixels of `width` channels in `results`.
template <class T>
struct ChannelWork {
  /// The registers that a fold may work on at once, and so pass the end by.
  static constexpr int together = 6;

  const Box& box;
  std::int64_t channel;
  std::int64_t width;
  std::int64_t count;
  const T* staged;
  const std::int64_t* offsets;
  T* results;
};

/// Folds one channel at a time, or where channels lie side by side a panel of them.
template <class T>
class Channelwise {
 public:
  using Work = ChannelWork<T>;

  Channelwise(const Window& window, std::int64_t channels, bool side_by_side)
      : channels_(channels),
        width_(side_by_side ? std::min(panel_columns<T>(), round_up(channels, layer_lanes<T>())) : 1),
        boxes_(Boxes::within(window, (side_by_side ? 96 << 10 : plane_bytes) / width_ / size, INT64_MAX)) {}

  [[nodiscard]] const Boxes& boxes() const { return boxes_; }

  [[gnu::noinline]] void run(const char* op, const Volume<const T>& input, const Volume<T>& output, T padding,
                             FunctionRef<void(const Work&)> fold) const {
    const Window& window = boxes_.window();
    const Workspace<std::int64_t> offsets(op, window.taps());
    for (std::int64_t tap = 0; tap < window.taps(); ++tap) offsets.data()[tap] = boxes_.offset_of(tap) * width_;
    const std::int64_t slack = Work::together * std::max<std::int64_t>(width_, layer_lanes<T>());
    // Small planes are staged several at a time, which costs less than one by one.
    const std::int64_t planes =
        width_ > 1 ? 1 : std::clamp<std::int64_t>(plane_bytes / size / boxes_.pixels(), 1, channels_);
    const std::int64_t staged_size = round_up(boxes_.pixels() * width_ * planes + slack, host_alignment);
    const std::int64_t channel_stride = width_ > 1 ? 1 : boxes_.pixels();
    const auto body = [&](const Box& box, std::int64_t first, std::int64_t end, T* staged) {
      const std::int64_t overwritten =
          width_ == 1 && !boxes_.has_padding(box) ? boxes_.pixels() * std::min(planes, end - first) : 0;
      std::fill(staged + overwritten, staged + staged_size, padding);
      T* const results = staged + staged_size;
      const std::int64_t last = std::min(end * width_, channels_);
      for (std::int64_t start = first * width_; start < last; start += width_ * planes) {
        const std::int64_t stop = std::min(start + width_ * planes, last);
        boxes_.stage(box, input, start, stop - start, staged, channel_stride, width_);
        for (std::int64_t channel = start; channel < stop; channel += width_) {
          fold({box, channel, width_, boxes_.flat_outputs(box), staged + (channel - start) * channel_stride,
                offsets.data(), results});
          copy_planes<T>(planes_of(output, box, channel), {results, channel_stride, boxes_.pitch() * width_, width_},
                         std::min(width_, stop - channel), box.rows, box.columns);
        }
      }
    };
    const bool parallel = window.batch * channels_ * window.places() >= fewest_for_threads;
    each_box<T>(op, boxes_, divide_up(channels_, width_), parallel,
                staged_size + boxes_.flat_outputs() * width_ + slack, body);
  }

 private:
  static constexpr std::int64_t size = sizeof(T);
  static constexpr std::int64_t plane_bytes = 16 << 10;

  std::int64_t channels_;
  std::int64_t width_;
  Boxes boxes_;
};

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
