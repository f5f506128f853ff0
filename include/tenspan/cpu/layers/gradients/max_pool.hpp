#pragma once

#include <algorithm>
#include <cstdint>

#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/math/window.hpp"

namespace tenspan::detail::inline TENSPAN_LAYERS {

/// Hands each window's gradient to the first of its elements that is its largest, or NaN.
template <class T>
struct CpuMaxPoolGradient {
  /// Fills a row-major result of the input's shape, which has elements.
  [[gnu::noinline]] void run(const char* op, T* result) const {
    const auto& [deep, down, across] = window.axes;
    const std::int64_t plane_size = deep.input * down.input * across.input;
    const Partition planes(window.batch * channels, plane_size + window.places() * window.taps());
    const Workspace<std::int64_t> winners(op, across.output, planes.members());
    planes.run([&](std::int64_t plane, std::int64_t end, std::int64_t member) {
      for (; plane < end; ++plane) {
        std::fill_n(result + plane * plane_size, plane_size, T(0));
        for (std::int64_t line = 0; line < window.axes[0].output * window.axes[1].output; ++line) {
          add_line({plane / channels, plane % channels, line / window.axes[1].output, line % window.axes[1].output},
                   winners.data(member), result + plane * plane_size);
        }
      }
    });
  }

  Window window;
  std::int64_t channels;
  Volume<const T> input;
  Volume<const T> output;
  Volume<const T> gradient;

 private:
  struct Line {
    std::int64_t image;
    std::int64_t channel;
    std::int64_t depth;
    std::int64_t row;
  };

  /// The taps go from the last to the first, so that the first to match is the one that stays.
  void add_line(const Line& line, std::int64_t* winners, T* plane) const {
    const auto& [deep, down, across] = window.axes;
    std::fill_n(winners, across.output, -1);
    for (std::int64_t layer = deep.kernel - 1; layer >= 0; --layer) {
      for (std::int64_t tap = down.kernel - 1; tap >= 0; --tap) {
        const std::int64_t depth = deep.position(line.depth, layer);
        const std::int64_t row = down.position(line.row, tap);
        if (depth >= 0 && depth < deep.input && row >= 0 && row < down.input) match_row(line, depth, row, winners);
      }
    }
    const T* const slopes = gradient.at(line.image, line.channel, line.depth, line.row, 0);
    for (std::int64_t place = 0; place < across.output; ++place) {
      if (winners[place] >= 0) plane[winners[place]] += slopes[place * gradient.strides[2]];
    }
  }

  void match_row(const Line& line, std::int64_t depth, std::int64_t row, std::int64_t* winners) const {
    const WindowAxis across = window.axes[2];
    const T* const values = input.at(line.image, line.channel, depth, row, 0);
    const T* const largest = output.at(line.image, line.channel, line.depth, line.row, 0);
    const std::int64_t start = (depth * window.axes[1].input + row) * across.input;
    const std::int64_t input_step = input.strides[2];
    const std::int64_t output_step = output.strides[2];
    for (std::int64_t tap = across.kernel - 1; tap >= 0; --tap) {
      const auto [first, end] = across.places_inside(tap);
      for (std::int64_t place = first, at = across.position(first, tap); place < end; ++place, at += across.stride) {
        // A branch here would be a guess for every element.
        const T value = values[at * input_step];
        const std::int64_t matches = -std::int64_t{(value >= largest[place * output_step]) | (value != value)};
        winners[place] ^= (winners[place] ^ (start + at)) & matches;
      }
    }
  }
};

TENSPAN_LAYER_INSTANCE(struct CpuMaxPoolGradient<float>);
TENSPAN_LAYER_INSTANCE(struct CpuMaxPoolGradient<double>);

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
