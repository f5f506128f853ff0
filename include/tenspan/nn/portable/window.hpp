#pragma once

#include <cstdint>

#include "tenspan/math/functions.hpp"
#include "tenspan/math/window.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// One place of a window in one image.
struct Place {
  /// From its row-major number among those of all images.
  TENSPAN_HOST_DEVICE Place(const Window& window, std::int64_t number)
      : image(number / window.places()),
        depth(number / window.axes[2].output / window.axes[1].output % window.axes[0].output),
        row(number / window.axes[2].output % window.axes[1].output),
        column(number % window.axes[2].output) {}

  template <class T>
  [[nodiscard]] TENSPAN_HOST_DEVICE T& in(const Volume<T>& output, std::int64_t channel) const {
    return *output.at(image, channel, depth, row, column);
  }

  /// The input under a tap, or `padding`.
  template <class T>
  [[nodiscard]] TENSPAN_HOST_DEVICE T read(const Window& window, const Volume<const T>& input, std::int64_t channel,
                                           std::int64_t layer, std::int64_t down, std::int64_t across,
                                           T padding) const {
    const std::int64_t z = window.axes[0].position(depth, layer);
    const std::int64_t y = window.axes[1].position(row, down);
    const std::int64_t x = window.axes[2].position(column, across);
    const bool inside =
        z >= 0 && y >= 0 && x >= 0 && z < window.axes[0].input && y < window.axes[1].input && x < window.axes[2].input;
    return inside ? *input.at(image, channel, z, y, x) : padding;
  }

  /// Folds the inputs under all taps, in row-major order.
  template <class T, class Fold>
  TENSPAN_ANYWHERE void fold(const Window& window, const Volume<const T>& input, std::int64_t channel, T padding,
                             Fold& total) const {
    for (std::int64_t layer = 0; layer < window.axes[0].kernel; ++layer) {
      for (std::int64_t down = 0; down < window.axes[1].kernel; ++down) {
        for (std::int64_t across = 0; across < window.axes[2].kernel; ++across)
          total.add(read(window, input, channel, layer, down, across, padding));
      }
    }
  }

  std::int64_t image;
  std::int64_t depth;
  std::int64_t row;
  std::int64_t column;
};

/// Numbers the outputs so that neighbouring threads write neighbouring elements.
struct OutputOrder {
  [[nodiscard]] TENSPAN_HOST_DEVICE std::int64_t channel(std::int64_t index) const {
    return channels_last ? index % channels : index / places;
  }
  [[nodiscard]] TENSPAN_HOST_DEVICE std::int64_t place(std::int64_t index) const {
    return channels_last ? index / channels : index % places;
  }

  std::int64_t channels;
  std::int64_t places;
  bool channels_last;
};

template <class T>
struct PoolOne {
  struct Total {
    TENSPAN_HOST_DEVICE void add(T element) { value = largest ? Maximum{}(value, element) : value + element; }

    bool largest;
    T value;
  };

  TENSPAN_HOST_DEVICE void operator()(std::int64_t index) const {
    const Place place(window, order.place(index));
    const T padding = pooling == Pooling::largest ? -infinity<T> : T(0);
    Total total{pooling == Pooling::largest, padding};
    place.fold(window, input, order.channel(index), padding, total);
    if (!total.largest) {
      const bool padded = pooling == Pooling::mean_with_padding;
      total.value /= static_cast<T>(window.axes[0].counted_taps(place.depth, padded) *
                                    window.axes[1].counted_taps(place.row, padded) *
                                    window.axes[2].counted_taps(place.column, padded));
    }
    place.in(output, order.channel(index)) = total.value;
  }

  Window window;
  OutputOrder order;
  Pooling pooling;
  Volume<const T> input;
  Volume<T> output;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
