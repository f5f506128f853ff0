#pragma once

#include <cstdint>

#include "tenspan/cpu/layers/channelwise.hpp"
#include "tenspan/cpu/layers/pixelwise.hpp"
#include "tenspan/math/functions.hpp"

namespace tenspan::detail {

template <class T>
struct PoolLoops {
  static constexpr Builds builds = hot_loops<T>;
  void (*find_largest)(const ChannelWork<T>& work, std::int64_t taps);
  void (*find_largest_pixels)(const PixelWork<T>& work);
  void (*add_up)(const ChannelWork<T>& work, std::int64_t taps);
  void (*divide)(const ChannelWork<T>& work, const Boxes& boxes, const T* counts);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/layers/pool.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_LAYERS {

template <class T>
void pool_on_cpu(const char* op, const Window& window, std::int64_t channels, Pooling pooling,
                 const Volume<const T>& input, const Volume<T>& output) {
  using Work = ChannelWork<T>;
  const auto& loops = chosen<PoolLoops<T>>();
  if (pooling == Pooling::largest && suits_pixelwise(window, channels, input, output))
    return run_pixelwise<T>(op, window, channels, input, output, -infinity<T>,
                            [&](const PixelWork<T>& work) { loops.find_largest_pixels(work); });
  const Channelwise<T> driver(window, channels, is_channels_last(input, channels));
  if (pooling == Pooling::largest) {
    return driver.run(op, input, output, -infinity<T>,
                      [&](const Work& work) { loops.find_largest(work, window.taps()); });
  }
  const Workspace<T> counts(op, window.axes[0].output + window.axes[1].output + window.axes[2].output);
  T* next = counts.data();
  for (const WindowAxis& axis : window.axes) {
    for (std::int64_t place = 0; place < axis.output; ++place)
      *next++ = static_cast<T>(axis.counted_taps(place, pooling == Pooling::mean_with_padding));
  }
  driver.run(op, input, output, T(0), [&](const Work& work) {
    loops.add_up(work, window.taps());
    loops.divide(work, driver.boxes(), counts.data());
  });
}

TENSPAN_LAYER_INSTANCE(void pool_on_cpu(const char*, const Window&, std::int64_t, Pooling, const Volume<const float>&,
                                        const Volume<float>&));
TENSPAN_LAYER_INSTANCE(void pool_on_cpu(const char*, const Window&, std::int64_t, Pooling, const Volume<const double>&,
                                        const Volume<double>&));

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
