#pragma once

// A window's outputs are made box by box. A box's inputs are first staged: copied, with their padding, to a buffer that
// stays in the cache, and sorted so that each tap reads neighbouring outputs' inputs side by side, whatever the stride
// and dilation. A tap is then only an offset.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "tenspan/cpu/layers/planes.hpp"
#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/math/window.hpp"

namespace tenspan::detail::inline TENSPAN_LAYERS {

/// One axis of a staged box: `count` runs of inputs that lie a stride apart, each starting at one of the first taps.
/// Later taps read the same runs further on, unless the dilation would leave gaps.
struct Runs {
  Runs(const WindowAxis& axis, std::int64_t outputs)
      : count(std::min(axis.kernel, axis.stride / common_divisor(axis.stride, axis.dilation))),
        shift(count * axis.dilation / axis.stride),
        length(outputs + (axis.kernel - 1) / count * shift) {
    if (count * length <= axis.kernel * outputs) return;
    count = axis.kernel;
    length = outputs;
  }

  /// The run that a tap reads, and how far along. Divisions are slow enough to count in a small layer.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> place_of(std::int64_t tap) const {
    if (tap < count) return {tap, 0};
    return count == 1 ? std::pair(std::int64_t{0}, tap * shift) : std::pair(tap % count, tap / count * shift);
  }

  std::int64_t count;
  std::int64_t shift;
  std::int64_t length;
};

/// The part of a run that lies inside the input.
struct Inside {
  Inside(const WindowAxis& axis, std::int64_t place, std::int64_t run, std::int64_t length) {
    const std::int64_t start = axis.position(place, run);
    first = divide_up(std::max<std::int64_t>(-start, 0), axis.stride);
    count = std::min(length, divide_up(std::max<std::int64_t>(axis.input - start, 0), axis.stride)) - first;
    position = start + first * axis.stride;
  }

  std::int64_t first;
  std::int64_t count;
  std::int64_t position;
};

/// A window, cut into boxes of one size.
class Boxes {
 public:
  Boxes(const Window& window, std::int64_t rows, std::int64_t columns)
      : window_(window),
        rows_(rows),
        columns_(columns),
        down_(window.axes[1], rows),
        across_(window.axes[2], columns) {}

  /// The largest even cut in which a box stages at most `most_pixels`, unless that would make it too small to be of
  /// use.
  static Boxes within(const Window& window, std::int64_t most_pixels, std::int64_t most_outputs) {
    constexpr std::int64_t fewest_outputs = 128;
    constexpr std::int64_t column_step = 64;
    const std::int64_t height = window.axes[1].output;
    const std::int64_t width = window.axes[2].output;
    for (std::int64_t down = 1, across = 1;;) {
      const Boxes boxes(window, divide_up(height, down),
                        std::min(width, round_up(divide_up(width, across), column_step)));
      if (boxes.rows_ * boxes.columns_ <= fewest_outputs) return boxes;
      if (boxes.pixels() <= most_pixels && boxes.flat_outputs() <= most_outputs) return boxes;
      std::int64_t& cuts = boxes.rows_ > 1 ? down : across;
      cuts += 1 + cuts / 4;
    }
  }

  /// A finer cut, if a few boxes of so many units each would leave some of a team idle.
  [[nodiscard]] Boxes shared_among(std::int64_t members, std::int64_t units) const {
    constexpr std::int64_t fewest_outputs = 48;
    const bool is_even =
        count() % members == 0 || count() >= 4 * members || (count() < members && units >= 2 * members);
    if (is_even || rows_ * columns_ < 2 * fewest_outputs) return *this;
    const Boxes halves(window_, divide_up(rows_, 2),
                       rows_ > 1 ? columns_ : round_up(divide_up(columns_, 2), fewest_outputs));
    return halves.shared_among(members, units);
  }

  [[nodiscard]] const Window& window() const { return window_; }
  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::int64_t columns() const { return columns_; }
  /// From one staged row to the next, in pixels.
  [[nodiscard]] std::int64_t pitch() const { return across_.length; }
  /// All that a box stages.
  [[nodiscard]] std::int64_t pixels() const { return window_.axes[0].kernel * down_.count * across_.count * plane(); }
  /// The pixels from a box's first output to its last, with the rest of each staged row between them.
  [[nodiscard]] std::int64_t flat_outputs(const Box& box) const { return (box.rows - 1) * pitch() + box.columns; }
  [[nodiscard]] std::int64_t flat_outputs() const { return (rows_ - 1) * pitch() + columns_; }

  [[nodiscard]] std::int64_t count() const {
    return window_.batch * window_.axes[0].output * divide_up(window_.axes[1].output, rows_) *
           divide_up(window_.axes[2].output, columns_);
  }

  [[nodiscard]] Box operator[](std::int64_t index) const {
    const auto& [deep, down, across] = window_.axes;
    const std::int64_t column = index % divide_up(across.output, columns_) * columns_;
    index /= divide_up(across.output, columns_);
    const std::int64_t row = index % divide_up(down.output, rows_) * rows_;
    index /= divide_up(down.output, rows_);
    return {index / deep.output,
            index % deep.output,
            row,
            column,
            std::min(rows_, down.output - row),
            std::min(columns_, across.output - column)};
  }

  /// What a tap's number along one axis adds to the staged pixel that it reads.
  [[nodiscard]] std::int64_t offset_along(int axis, std::int64_t tap) const {
    if (axis == 0) return run_start(tap, 0, 0);
    const auto [run, further] = (axis == 1 ? down_ : across_).place_of(tap);
    return axis == 1 ? run_start(0, run, 0) + further * pitch() : run_start(0, 0, run) + further;
  }

  /// The staged pixel that a tap reads for a box's first output.
  [[nodiscard]] std::int64_t offset_of(std::int64_t tap) const {
    const std::int64_t line = tap / window_.axes[2].kernel;
    return offset_along(0, line / window_.axes[1].kernel) + offset_along(1, line % window_.axes[1].kernel) +
           offset_along(2, tap % window_.axes[2].kernel);
  }

  /// Whether staging leaves any pixel as it was.
  [[nodiscard]] bool has_padding(const Box& box) const {
    const auto passes_an_end = [](const WindowAxis& axis, std::int64_t place, std::int64_t runs, std::int64_t length) {
      return axis.position(place, 0) < 0 || axis.position(place + length - 1, runs - 1) >= axis.input;
    };
    return passes_an_end(window_.axes[0], box.depth, window_.axes[0].kernel, 1) ||
           passes_an_end(window_.axes[1], box.row, down_.count, down_.length) ||
           passes_an_end(window_.axes[2], box.column, across_.count, across_.length);
  }

  /// Copies some channels' inputs, but not the padding, which is in the same places for all channels.
  template <class T>
  void stage(const Box& box, const Volume<const T>& input, std::int64_t channel, std::int64_t channels, T* staged,
             std::int64_t channel_stride, std::int64_t pixel_stride) const {
    if (channels == 0) return;
    each_run(box, input, channel,
             [&](std::int64_t first, Planes<const T> source, std::int64_t rows, std::int64_t columns) {
               copy_planes<T>({staged + first * pixel_stride, channel_stride, pitch() * pixel_stride, pixel_stride},
                              source, channels, rows, columns);
             });
  }

  /// The same, but stages only each pixel's address.
  template <class T>
  void locate(const Box& box, const Volume<const T>& input, const T** addresses) const {
    each_run(box, input, 0, [&](std::int64_t first, Planes<const T> source, std::int64_t rows, std::int64_t columns) {
      for (std::int64_t row = 0; row < rows; ++row, first += pitch()) {
        const Strided<const T> line = source.pixels(row);
        TENSPAN_UNROLL(4)
        for (std::int64_t column = 0; column < columns; ++column) addresses[first + column] = line.at(column, 0);
      }
    });
  }

 private:
  /// Calls `visit(first staged pixel, source, rows, columns)` for each block of inputs that is staged as one.
  template <class T>
  void each_run(const Box& box, const Volume<const T>& input, std::int64_t channel, const auto& visit) const {
    const auto& [deep, down, across] = window_.axes;
    for (std::int64_t layer = 0; layer < deep.kernel; ++layer) {
      const std::int64_t depth = deep.position(box.depth, layer);
      for (std::int64_t run = 0; run < down_.count * across_.count && depth >= 0 && depth < deep.input; ++run) {
        const Inside rows(down, box.row, run / across_.count, down_.length);
        const Inside columns(across, box.column, run % across_.count, across_.length);
        if (rows.count <= 0 || columns.count <= 0) continue;
        visit(run_start(layer, 0, run) + rows.first * pitch() + columns.first,
              Planes<const T>{input.at(box.image, channel, depth, rows.position, columns.position),
                              input.channel_stride, input.strides[1] * down.stride, input.strides[2] * across.stride},
              rows.count, columns.count);
      }
    }
  }

  [[nodiscard]] std::int64_t plane() const { return down_.length * pitch(); }
  [[nodiscard]] std::int64_t run_start(std::int64_t layer, std::int64_t row, std::int64_t column) const {
    return ((layer * down_.count + row) * across_.count + column) * plane();
  }

  Window window_;
  std::int64_t rows_;
  std::int64_t columns_;
  Runs down_;
  Runs across_;
};

/// Calls `visit(tap, offset)` in order, where the offset is the sum of `offset_along(axis, number)`. It leaves out
/// the taps that lie before the input for all outputs, or after it.
void each_live_tap(const Window& window, const auto& offset_along, const auto& visit) {
  const auto along = [&](int axis, std::int64_t outer_tap, std::int64_t outer_offset, const auto& next) {
    const WindowAxis& own = window.axes[axis];
    for (std::int64_t tap = 0; tap < own.kernel && own.position(0, tap) < own.input; ++tap) {
      if (own.position(own.output - 1, tap) >= 0)
        next(outer_tap * own.kernel + tap, outer_offset + offset_along(axis, tap));
    }
  };
  along(0, 0, 0, [&](std::int64_t layer, std::int64_t layer_offset) {
    along(1, layer, layer_offset, [&](std::int64_t line, std::int64_t offset) { along(2, line, offset, visit); });
  });
}

/// A box's part of a result, from some channel on.
template <class T>
Planes<T> planes_of(const Volume<T>& volume, const Box& box, std::int64_t channel) {
  return {volume.at(box.image, channel, box.depth, box.row, box.column), volume.channel_stride, volume.strides[1],
          volume.strides[2]};
}

/// Whether channels, and not columns, lie side by side.
template <class T>
bool is_channels_last(const Volume<T>& volume, std::int64_t channels) {
  return channels > 1 && volume.channel_stride == 1;
}

/// Calls `body(box, first, end, scratch)` for each box and all its units, which are its channels or groups of them.
/// Threads share out a box's units only where there are few boxes.
template <class T>
[[gnu::noinline]] void each_box(const char* op, const Boxes& boxes, std::int64_t units, bool parallel,
                                std::int64_t scratch_size,
                                FunctionRef<void(const Box&, std::int64_t, std::int64_t, T*)> body) {
  const Team team(parallel);
  const std::int64_t parts = team.size() > 1 ? std::min(units, divide_up(2 * team.size(), boxes.count())) : 1;
  const std::int64_t tasks = boxes.count() * parts;
  const Workspace<T> scratch(op, scratch_size, std::min(team.size(), tasks));
  team.run(tasks, [&](std::int64_t task, std::int64_t member) {
    const std::int64_t part = task % parts;
    body(boxes[task / parts], part * units / parts, (part + 1) * units / parts, scratch.data(member));
  });
}

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
