#pragma once

// Windows that keep channels apart, where a pixel's channels lie side by side. Only the pixels' addresses are staged,
// so inputs are read where they lie, and results are written where they belong.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tenspan/cpu/layers/boxes.hpp"
#include "tenspan/cpu/layers/clipping.hpp"

namespace tenspan::detail {

/// A tap's number in its window, and how far its staged pixel lies from an output's.
struct PixelTap {
  std::int64_t number;
  std::int64_t offset;
};

/// What a fold is to do: make `count` pixels, which follow one another in `results`.
template <class T>
struct PixelWork {
  /// The pixels that a fold works on at once, and those of a row that share their loads where taps come in lines.
  static constexpr int together = 6;
  static constexpr int sliding = 7;

  /// The same work for some of the pixels.
  [[nodiscard]] PixelWork part(std::int64_t first, std::int64_t length) const {
    PixelWork some = *this;
    some.addresses += (first_column + first) / columns * pitch;
    some.first_column = (first_column + first) % columns;
    some.count = length;
    some.results += first * channels;
    return some;
  }

  /// The staged addresses, from the row of the first output.
  const T* const* addresses;
  std::int64_t pitch;
  /// The outputs in a row, and the first one's place among them.
  std::int64_t columns;
  std::int64_t first_column;
  std::int64_t count;
  const PixelTap* taps;
  std::int64_t tap_count;
  /// The taps come in lines of this many, which read neighbouring addresses.
  std::int64_t line_taps;
  std::int64_t channels;
  T* results;
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/layers/pixelwise.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_LAYERS {

/// A pixel must fill a register, and the output's must follow one another.
template <class T>
bool suits_pixelwise(const Window& window, std::int64_t channels, const Volume<const T>& input,
                     const Volume<T>& output) {
  const auto& [deep, down, across] = window.axes;
  return channels >= layer_lanes<T>() && input.channel_stride == 1 && output.channel_stride == 1 &&
         (across.output == 1 || output.strides[2] == channels) &&
         (down.output == 1 || output.strides[1] == across.output * channels);
}

/// Calls `fold` for all outputs, a few at a time, so that their results stay in the level 1 cache.
template <class T>
[[gnu::noinline]] void run_pixelwise(const char* op, const Window& window, std::int64_t channels,
                                     const Volume<const T>& input, const Volume<T>& output, T padding,
                                     FunctionRef<void(const PixelWork<T>&)> fold) {
  constexpr std::int64_t most_addresses = 2048;
  constexpr std::int64_t result_room = (8 << 10) / sizeof(T);
  const Boxes boxes = Boxes::within(window, most_addresses, INT64_MAX);
  const Workspace<T> padding_pixel(op, channels);
  std::fill_n(padding_pixel.data(), channels, padding);
  const Workspace<PixelTap> taps(op, window.taps());
  std::int64_t tap_count = 0;
  each_live_tap(
      window, [&](int axis, std::int64_t tap) { return boxes.offset_along(axis, tap); },
      [&](std::int64_t tap, std::int64_t offset) { taps.data()[tap_count++] = {tap, offset}; });
  const WindowAxis& across = window.axes[2];
  const bool has_lines = across.stride == 1 && across.dilation == 1 && tap_count == window.taps();
  const std::int64_t line_taps = has_lines ? across.kernel : 1;
  const std::int64_t unit =
      round_up(divide_up(result_room, channels),
               has_lines && boxes.rows() > 1 ? boxes.columns()
                                             : PixelWork<T>::together * (has_lines ? PixelWork<T>::sliding : 1));
  const auto body = [&](const Box& box, std::int64_t first, std::int64_t end, const T** addresses) {
    if (boxes.has_padding(box)) std::fill_n(addresses, boxes.pixels(), padding_pixel.data());
    boxes.locate(box, input, addresses);
    const std::int64_t last = std::min(end * unit, box.rows * box.columns);
    const PixelWork<T> all{addresses,   boxes.pitch(), box.columns, 0,        last,
                           taps.data(), tap_count,     line_taps,   channels, planes_of(output, box, 0).data};
    for (std::int64_t pixel = first * unit; pixel < last; pixel += unit)
      fold(all.part(pixel, std::min(unit, last - pixel)));
  };
  const double terms = static_cast<double>(window.batch * channels * window.places()) * static_cast<double>(tap_count);
  each_box<const T*>(op, boxes, divide_up(boxes.rows() * boxes.columns(), unit), terms >= 4.0 * fewest_for_threads,
                     boxes.pixels(), body);
}

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
