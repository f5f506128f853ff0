#pragma once

// An integer convolution in which each channel is a group. A word holds two taps that are neighbours in a row.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tenspan/cpu/integer/stage.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

class DepthwiseIntegerConv {
 public:
  DepthwiseIntegerConv(const char* op, const ByteWeights& weights, ColumnTerms& terms)
      : shape_(weights.shape),
        width_(std::min(chosen<WordLoops>().pairs.panel_columns, round_up(shape_.groups, chosen<WordLoops>().lanes))),
        row_words_(divide_up(shape_.kernel[2], 2)),
        depth_(shape_.kernel[0] * shape_.kernel[1] * row_words_),
        weights_(op, checked_multiply(op, 2 * depth_, round_up(shape_.groups, width_))) {
    std::fill_n(weights_.data(), 2 * depth_ * round_up(shape_.groups, width_), 0);
    for (std::int64_t channel = 0; channel < shape_.groups; ++channel) pack(channel, weights, terms);
  }

  void run(const IntegerJob& job) const {
    const std::int64_t strides = std::min<std::int64_t>(job.window.axes[1].stride * job.window.axes[2].stride, 4);
    const OutputBoxes boxes(job.window, OutputBoxes::most_pixels / strides);
    const Workspace<std::int64_t> words(job.op, depth_);
    for (std::int64_t word = 0; word < depth_; ++word) {
      const std::int64_t tap = word / row_words_ * shape_.kernel[2] + word % row_words_ * 2;
      words.data()[word] = boxes.tap_offset(tap) * width_ * word_bytes;
    }
    // The words come first in a room, and then the bytes that they are made from, with a row to spare.
    const std::int64_t terms = checked_multiply(job.op, boxes.staged_pixels(job.op), width_);
    const std::int64_t room_bytes = checked_multiply(job.op, terms, word_bytes + 2);
    // The cost of an output is that of some dozens of multiply-adds in a product.
    boxes.share(job.op, 8 * job.multiply_adds(), divide_up(shape_.groups, width_), room_bytes,
                [&](const Box& box, std::int64_t first, std::int64_t end, std::byte* room) {
                  run_box({job, boxes, box, words.data(), room, terms}, first, end);
                });
  }

 private:
  struct BoxWork {
    const IntegerJob& job;
    const OutputBoxes& boxes;
    const Box& box;
    const std::int64_t* words;
    std::byte* room;
    std::int64_t terms;
  };

  [[nodiscard]] std::int64_t columns_from(std::int64_t channel) const {
    return std::min(width_, round_up(shape_.groups - channel, chosen<WordLoops>().lanes));
  }

  void pack(std::int64_t channel, const ByteWeights& weights, ColumnTerms& terms) const {
    const std::int64_t first = channel / width_ * width_;
    std::int64_t total = 0;
    for (std::int64_t tap = 0; tap < shape_.taps(); ++tap) {
      const std::int64_t line = tap / shape_.kernel[2];
      const std::int64_t column = tap % shape_.kernel[2];
      const std::uint8_t bits =
          *weights.values.bits.at(channel, 0, line / shape_.kernel[1], line % shape_.kernel[1], column);
      const std::int32_t weight = weights.values.as_signed(bits) - weights.zero_point(channel);
      const std::int64_t word =
          first * depth_ + (line * row_words_ + column / 2) * columns_from(first) + channel - first;
      weights_.data()[2 * word + column % 2] = static_cast<std::int16_t>(weight);
      total += weight;
    }
    terms.totals[static_cast<std::size_t>(channel)] = static_cast<std::int32_t>(total);
  }

  void run_box(const BoxWork& given, std::int64_t first, std::int64_t end) const {
    const auto& [job, boxes, box, words, room, terms] = given;
    std::int64_t windows[OutputBoxes::most_pixels];
    std::int64_t places[OutputBoxes::most_pixels];
    alignas(host_alignment) std::int32_t sums[strip_rows * strip_columns];
    boxes.list_windows(box, width_ * word_bytes, windows);
    OutputBoxes::list_places(box, job.result.volume, places);
    std::byte* const bytes = room + terms * word_bytes;
    const std::int64_t distance = shape_.kernel[2] > 1 ? boxes.axis(2).tap_step * width_ : 0;
    for (std::int64_t channel = first * width_; channel < end * width_; channel += width_) {
      const std::int64_t channels = std::min(width_, shape_.groups - channel);
      boxes.stage(box, job.input, {1, 0, channel, channels, width_}, bytes);
      chosen<StageLoops>().pair_up(room, reinterpret_cast<const std::uint8_t*>(bytes), distance, terms);
      const auto* const weights = reinterpret_cast<const std::byte*>(weights_.data() + 2 * channel * depth_);
      const std::int64_t columns = columns_from(channel);
      for (std::int64_t row = 0; row < box.pixels(); row += strip_rows) {
        const std::int64_t rows = std::min(strip_rows, box.pixels() - row);
        chosen<WordLoops>().channelwise({room, windows + row, words, depth_, weights, columns, sums}, rows);
        finish_strip({sums, columns, rows, channel, channels, places + row, job.input.unsigned_zero()}, job.terms,
                     job.result);
      }
    }
  }

  FilterShape shape_;
  /// The channels of a panel.
  std::int64_t width_;
  std::int64_t row_words_;
  std::int64_t depth_;
  Scratch<std::int16_t> weights_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
