#pragma once

// Winograd's transforms for a kernel of 3 and 4 outputs. They evaluate at 0, plus and minus `near` and `far`, and
// infinity, which loses fewer digits than the usual 1 and 2.

#include <algorithm>
#include <cstdint>

#include "tenspan/cpu/layers/boxes.hpp"

namespace tenspan::detail::inline TENSPAN_LAYERS {

struct WinogradPoints {
  static constexpr int side = 6;
  static constexpr int outputs = 4;
  static constexpr int points = side * side;
  /// The margins follow the points.
  static constexpr int parts = points + 1;
  static constexpr double near = 0.625;
  static constexpr double far = 1.5;

  /// What a weight counts for at one of the points.
  static double weight_factor(int point, int tap) {
    if (point == side - 1) return tap == 2 ? 1 : 0;
    constexpr double nodes[] = {0, near, -near, far, -far};
    double factor = tap == 0 ? 1 : (tap == 1 ? nodes[point] : nodes[point] * nodes[point]);
    for (int other = 0; other < side - 1; ++other) factor /= other != point ? nodes[point] - nodes[other] : 1;
    return factor;
  }
};

/// A tile's staged inputs. One at an edge has only so many `rows` and `columns` of outputs.
template <class T>
struct WinogradInputs {
  const T* corner;
  std::int64_t row_stride;
  std::int64_t column_stride;
  std::int64_t rows;
  std::int64_t columns;
};

/// The tiles of one box, row by row.
struct WinogradTiles : WinogradPoints {
  explicit WinogradTiles(const Box& box)
      : rows(box.rows),
        columns(box.columns),
        across(divide_up(columns, outputs)),
        count(divide_up(rows, outputs) * across) {}

  [[nodiscard]] std::int64_t row(std::int64_t tile) const { return tile / across * outputs; }
  [[nodiscard]] std::int64_t column(std::int64_t tile) const { return tile % across * outputs; }
  /// A tile's first pixel, among rows of that many.
  [[nodiscard]] std::int64_t corner(std::int64_t tile, std::int64_t pixels) const {
    return row(tile) * pixels + column(tile);
  }
  /// The pixels in a row of results.
  [[nodiscard]] std::int64_t pitch() const { return across * outputs; }

  std::int64_t rows;
  std::int64_t columns;
  std::int64_t across;
  std::int64_t count;
};

template <class T>
struct WinogradPlan : WinogradPoints {
  WinogradPlan(const Window& window, std::int64_t padded_channels, std::int64_t width)
      : boxes(cut(window)),
        channels(padded_channels),
        staged_size(boxes.pixels() * std::max(channels, width)),
        value_stride(odd_lines<T>(tiles() * channels)),
        product_stride(odd_lines<T>(tiles() * width)) {}

  static Boxes cut(const Window& window) {
    constexpr std::int64_t most_tiles = 24;
    const auto even = [](std::int64_t count, std::int64_t most) { return divide_up(count, divide_up(count, most)); };
    const std::int64_t across = even(divide_up(window.axes[2].output, outputs), most_tiles);
    const std::int64_t down = even(divide_up(window.axes[1].output, outputs), most_tiles / across);
    return {window, down * outputs, across * outputs};
  }

  [[nodiscard]] std::int64_t tiles() const { return boxes.rows() * boxes.columns() / outputs / outputs; }

  [[nodiscard]] WinogradInputs<T> inputs_of(const T* staged, const WinogradTiles& all, std::int64_t tile) const {
    return {staged + all.corner(tile, boxes.pitch()) * channels, boxes.pitch() * channels, channels,
            all.rows - all.row(tile), all.columns - all.column(tile)};
  }

  Boxes boxes;
  std::int64_t channels;
  std::int64_t staged_size;
  std::int64_t value_stride;
  std::int64_t product_stride;
};

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
