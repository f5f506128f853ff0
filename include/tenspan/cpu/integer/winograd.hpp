#pragma once

// Winograd's F(4, 3) in integers, where it is exact. The transforms of bytes fit in 16 bits, once their fractions are
// left out, and the sums then come out 576 times too large, modulo 2^32. An odd factor can be taken out of such a
// number, but the factor 64 costs six bits. So it serves weights whose sums are sure to fit in the other 26.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <vector>

#include "tenspan/cpu/integer/stage.hpp"

namespace tenspan::detail {

struct IntegerWinogradLoops {
  static constexpr Builds builds = hot_loops<float>;
  /// From 6 by 6 staged pixels to 36 points that lie `point_stride` apart, in whole registers of channels.
  void (*spread)(std::int16_t* points, std::int64_t point_stride, const std::int16_t* pixels, std::int64_t row_stride,
                 std::int64_t channels);
  /// From 36 points of a tile's sums to the `rows` by `columns` of its 4 by 4 outputs that are wanted.
  void (*gather)(std::int32_t* outputs, std::int64_t row_stride, std::int64_t rows, std::int64_t columns,
                 const std::int32_t* points, std::int64_t point_stride, std::int64_t channels);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/integer/winograd.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

class WinogradIntegerConv {
 public:
  /// Whether a call has the right window, and enough work to repay the transforms and the larger weights.
  static bool suits(const Window& window, const FilterShape& shape) {
    const auto is_plain = [](const WindowAxis& axis) {
      return axis.kernel == 3 && axis.stride == 1 && axis.dilation == 1;
    };
    if (shape.groups > 1 || shape.inputs < 16 || shape.outputs < 16 || window.axes[0].kernel > 1) return false;
    // The wide layers hold most of a model's weights, and would gain the least.
    constexpr std::int64_t most_channel_pairs = std::int64_t{128} * 128;
    if (shape.inputs * shape.outputs > most_channel_pairs) return false;
    const std::int64_t tiles = divide_up(window.axes[1].output, side) * divide_up(window.axes[2].output, side);
    return is_plain(window.axes[1]) && is_plain(window.axes[2]) && tiles >= 9 &&
           window.axes[1].output * window.axes[2].output >= 9 * tiles;
  }

  /// Nothing if the weights are too large for it to be exact.
  static std::optional<WinogradIntegerConv> from(const IntegerJob& job, const ByteFilter& filter) {
    WinogradIntegerConv made(job.op, job.shape);
    std::vector<std::int32_t> weights(static_cast<std::size_t>(9 * job.shape.inputs));
    for (std::int64_t index = 0; index < filter.panel_count(); ++index) {
      const ByteFilter::Panel& panel = filter.panel(index);
      for (std::int64_t column = 0; column < panel.outputs; ++column) {
        const std::int64_t output = panel.first_output + column;
        std::ranges::fill(weights, -job.terms.zero_points[static_cast<std::size_t>(output)]);
        filter.unpack(panel, column, weights.data());
        if (!made.pack(output, weights)) return {};
      }
    }
    return made;
  }

  void run(const IntegerJob& job) const {
    const OutputBoxes boxes(job.window, OutputBoxes::most_pixels, side);
    const Room room(boxes, *this);
    const Workspace<std::int64_t> words(job.op, depth_);
    for (std::int64_t word = 0; word < depth_; ++word) words.data()[word] = word * word_bytes;
    boxes.share(job.op, job.multiply_adds() / 2, divide_up(outputs_, width_), room.end,
                [&](const Box& box, std::int64_t first, std::int64_t end, std::byte* memory) {
                  const BoxWork work{job, box, room, memory, words.data()};
                  boxes.stage(box, job.input, {2, 128, 0, inputs_, inputs_}, memory + room.staged);
                  spread_tiles(work, boxes.row_pixels());
                  std::int64_t places[OutputBoxes::most_pixels];
                  OutputBoxes::list_places(box, job.result.volume, places);
                  for (std::int64_t output = first * width_; output < end * width_; output += width_) {
                    multiply_points(work, output);
                    gather_tiles(work, output, places);
                  }
                });
  }

 private:
  static constexpr std::int64_t side = 4;
  static constexpr std::int64_t points = 36;
  static constexpr std::int64_t most_tiles = OutputBoxes::most_pixels / (side * side);
  static constexpr std::int64_t line = host_alignment;

  /// Where things lie in a thread's memory, in bytes. Points lie an odd number of lines apart, to spare the cache.
  struct Room {
    Room(const OutputBoxes& boxes, const WinogradIntegerConv& conv)
        : tiles(boxes.axis(1).places * boxes.axis(2).places / (side * side)),
          tile_bytes(round_up(2 * conv.inputs_, line)),
          input_point(tiles * tile_bytes | line),
          sum_point(round_up(tiles * conv.width_ * word_bytes, line) | line),
          sums(points * input_point),
          outputs(sums + points * sum_point),
          staged(outputs + side * side * sum_point),
          end(staged + boxes.plane_rows() * boxes.row_pixels() * 2 * conv.inputs_) {}

    std::int64_t tiles, tile_bytes, input_point, sum_point;
    std::int64_t sums, outputs, staged, end;
  };

  struct BoxWork {
    template <class T>
    [[nodiscard]] T* at(std::int64_t offset) const {
      return reinterpret_cast<T*>(memory + offset);
    }

    /// Calls `visit(tile, row, column)`.
    void each_tile(const auto& visit) const {
      for (std::int64_t row = 0, tile = 0; row < box.rows; row += side) {
        for (std::int64_t column = 0; column < box.columns; column += side) visit(tile++, row, column);
      }
    }

    const IntegerJob& job;
    const Box& box;
    const Room& room;
    std::byte* memory;
    const std::int64_t* words;
  };

  WinogradIntegerConv(const char* op, const FilterShape& shape)
      : inputs_(shape.inputs),
        outputs_(shape.outputs),
        width_(chosen<WordLoops>().pairs.panel_columns),
        depth_(divide_up(inputs_, 2)),
        weights_(op, 2 * points * depth_ * round_up(outputs_, width_)) {
    std::fill_n(weights_.data(), 2 * points * depth_ * round_up(outputs_, width_), 0);
  }

  [[nodiscard]] std::int64_t columns_from(std::int64_t output) const {
    return std::min(width_, round_up(outputs_ - output, chosen<WordLoops>().lanes));
  }

  /// 24 times the usual transform, but for a factor 4 of the last point, which `gather` makes up for.
  static void transform(const std::int32_t* taps, std::int64_t stride, std::int32_t* result, std::int64_t step) {
    const std::int32_t a = taps[0], b = taps[stride], c = taps[2 * stride];
    const std::int32_t all[] = {6 * a, -4 * (a + b + c), -4 * (a - b + c), a + 2 * b + 4 * c, a - 2 * b + 4 * c, 6 * c};
    for (std::int64_t point = 0; point < 6; ++point) result[point * step] = all[point];
  }

  /// Takes one output's weights, by tap and then by input, and says whether they are small enough.
  [[nodiscard]] bool pack(std::int64_t output, const std::vector<std::int32_t>& weights) const {
    std::int64_t bound = 0;
    for (const std::int32_t weight : weights) bound += std::int64_t{128} * std::abs(weight);
    const std::int64_t first = output / width_ * width_;
    const std::int64_t columns = columns_from(first);
    bool fits = bound < 1 << 25;
    for (std::int64_t input = 0; input < inputs_ && fits; ++input) {
      std::int32_t half[18], whole[points];
      for (std::int64_t tap = 0; tap < 3; ++tap)
        transform(weights.data() + tap * inputs_ + input, 3 * inputs_, half + tap, 3);
      for (std::int64_t row = 0; row < 6; ++row) transform(half + 3 * row, 1, whole + 6 * row, 1);
      for (std::int64_t point = 0; point < points; ++point) {
        const std::int64_t word = first * points * depth_ + (point * depth_ + input / 2) * columns + output - first;
        weights_.data()[2 * word + input % 2] = static_cast<std::int16_t>(whole[point]);
        fits = fits && std::abs(whole[point]) <= INT16_MAX;
      }
    }
    return fits;
  }

  void spread_tiles(const BoxWork& work, std::int64_t row_pixels) const {
    const Room& room = work.room;
    work.each_tile([&](std::int64_t tile, std::int64_t row, std::int64_t column) {
      chosen<IntegerWinogradLoops>().spread(work.at<std::int16_t>(tile * room.tile_bytes), room.input_point / 2,
                                            work.at<std::int16_t>(room.staged) + (row * row_pixels + column) * inputs_,
                                            row_pixels * inputs_, inputs_);
    });
  }

  void multiply_points(const BoxWork& work, std::int64_t output) const {
    const Room& room = work.room;
    const std::int64_t tiles = divide_up(work.box.rows, side) * divide_up(work.box.columns, side);
    std::int64_t rows[most_tiles];
    for (std::int64_t tile = 0; tile < tiles; ++tile) rows[tile] = tile * room.tile_bytes;
    const auto* const weights = reinterpret_cast<const std::byte*>(weights_.data() + 2 * output * points * depth_);
    WordProduct product{nullptr, rows, work.words, depth_, weights, columns_from(output), nullptr};
    const std::int64_t point_bytes = depth_ * product.columns * word_bytes;
    for (std::int64_t point = 0; point < points; ++point, product.weights = product.ahead) {
      product.inputs = work.memory + point * room.input_point;
      product.sums = work.at<std::int32_t>(room.sums + point * room.sum_point);
      product.ahead = product.weights + point_bytes;
      product.ahead_bytes = point + 1 < points || output + width_ < outputs_ ? point_bytes : 0;
      chosen<WordLoops>().wide(product, tiles);
    }
  }

  void gather_tiles(const BoxWork& work, std::int64_t output, const std::int64_t* places) const {
    const Box& box = work.box;
    const std::int64_t columns = columns_from(output);
    auto* const sums = work.at<std::int32_t>(work.room.outputs);
    work.each_tile([&](std::int64_t tile, std::int64_t row, std::int64_t column) {
      chosen<IntegerWinogradLoops>().gather(
          sums + (row * box.columns + column) * columns, box.columns * columns, box.rows - row, box.columns - column,
          work.at<std::int32_t>(work.room.sums) + tile * columns, work.room.sum_point / word_bytes, columns);
    });
    for (std::int64_t row = 0; row < box.pixels(); row += strip_rows) {
      finish_strip({sums + row * columns, columns, std::min(strip_rows, box.pixels() - row), output,
                    std::min(width_, outputs_ - output), places + row, work.job.input.unsigned_zero() - 128},
                   work.job.terms, work.job.result);
    }
  }

  std::int64_t inputs_;
  std::int64_t outputs_;
  std::int64_t width_;
  std::int64_t depth_;
  Scratch<std::int16_t> weights_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
