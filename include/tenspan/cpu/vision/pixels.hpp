#pragma once

// Resizes images of bytes, a row of the result at a time. Only the input rows that it needs are read, each resized
// across into a line of floats for each channel, and those lines are then blended.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "tenspan/cpu/copy/block_copy.hpp"
#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/cpu/vision/lanes.hpp"
#include "tenspan/math/sampling.hpp"

namespace tenspan::detail {

/// Where each column of the result reads a row. Each tap has `pitch` entries.
template <class T>
struct ColumnTaps {
  const std::int64_t* offsets;
  const T* weights;
  std::int64_t pitch;
  int taps;
};

/// `shift` plus the weighted sum of some lines.
template <class T>
struct LineBlend {
  const T* lines[4];
  T weights[4];
  int taps;
  T shift;
};

template <class T>
struct PixelLoops {
  static constexpr Builds builds = hot_loops<T>;
  /// Fills whole registers of the columns from `first` to `end`, in a line for each of a pixel's neighbouring bytes.
  using Across = void (*)(const std::uint8_t* row, ColumnTaps<T> columns, std::int64_t first, std::int64_t end,
                          T* lines, std::int64_t line_stride);
  Across one_byte;
  /// It reads a fourth.
  Across three_bytes;
  Across four_bytes;
  void (*blend)(const LineBlend<T>& blend, T* result, std::int64_t count);
  /// Rounds whole registers.
  void (*round)(const T* values, std::uint8_t* bytes, std::int64_t count);
};

/// Each channel's results are multiplied by its scale, and its shift is added. Null leaves them as they are.
template <class T>
struct ChannelScaling {
  const T* scales = nullptr;
  const T* shifts = nullptr;
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/vision/pixels.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Both spans are `(batch, channels, height, width)`, and have elements.
template <class T, class Result>
class PixelResizing {
 public:
  PixelResizing(const char* op, const TensorSpan<const std::uint8_t>& input, const TensorSpan<Result>& output,
                nn::Interpolation interpolation, nn::Alignment alignment, ChannelScaling<T> scaling)
      : op_(op),
        input_(input),
        output_(output),
        rows_{input.extent(2), output.extent(2), interpolation, alignment},
        scaling_(scaling),
        channels_(input.extent(1)),
        pitch_(round_up(output.extent(3), widest_lanes<T>)),
        offsets_(op, rows_.taps() * pitch_),
        weights_(op, rows_.taps() * pitch_) {
    plan_columns({input.extent(3), output.extent(3), interpolation, alignment});
  }

  void run() const {
    const std::int64_t block = checked_multiply(op_, channels_, pitch_);
    const Partition partition(output_.extent(0) * rows_.output, block);
    const Workspace<T> lines(op_, checked_multiply(op_, rows_.taps() + 1, block), partition.members());
    const Workspace<std::uint8_t> bytes(op_, block, partition.members());
    partition.run([&](std::int64_t begin, std::int64_t end, std::int64_t member) {
      Window window{lines.data(member), bytes.data(member), {}};
      for (std::int64_t row = begin; row < end; ++row) make_row(row / rows_.output, row % rows_.output, window);
    });
  }

 private:
  /// The lines of the input rows that were last resized across, and then room for a row of the result.
  struct Window {
    T* lines;
    std::uint8_t* bytes;
    const std::uint8_t* sources[4];
  };

  /// A pixel of three or four bytes is read as one word, wherever that ends inside its row.
  void plan_columns(const Sampling& columns) {
    const std::int64_t stride = input_.stride(3);
    bool fits_words = (channels_ == 3 || channels_ == 4) && std::abs(input_.stride(1)) == 1 && stride > 0;
    for (std::int64_t column = 0; column < pitch_; ++column) {
      const Sample<T> sample = columns.at<T>(std::min(column, columns.output - 1));
      for (int tap = 0; tap < columns.taps(); ++tap) {
        offsets_.data()[tap * pitch_ + column] = columns.clamped(sample.first + tap) * stride;
        weights_.data()[tap * pitch_ + column] = sample.weights[tap];
      }
      fits_words = fits_words && (channels_ == 4 || sample.first + columns.taps() < columns.input);
      if (fits_words && (column + 1) % widest_lanes<T> == 0) word_columns_ = column + 1;
    }
  }

  void resize_across(const std::uint8_t* row, T* lines) const {
    const PixelLoops<T>& loops = chosen<PixelLoops<T>>();
    const ColumnTaps<T> columns{offsets_.data(), weights_.data(), pitch_, rows_.taps()};
    const std::int64_t step = input_.stride(1);
    if (word_columns_ > 0) {
      const std::int64_t lowest_channel = step < 0 ? channels_ - 1 : 0;
      (channels_ == 3 ? loops.three_bytes : loops.four_bytes)(row - lowest_channel, columns, 0, word_columns_,
                                                              lines + lowest_channel * pitch_, step * pitch_);
    }
    for (std::int64_t channel = 0; channel < channels_ && word_columns_ < pitch_; ++channel)
      loops.one_byte(row + channel * step, columns, word_columns_, pitch_, lines + channel * pitch_, 0);
  }

  /// The lines of an input row, which may lie just outside the image.
  const T* lines_of(std::int64_t image, std::int64_t row, Window& window) const {
    const std::int64_t slot = row & (rows_.taps() - 1);
    const std::uint8_t* const source = input_.data() + image * input_.stride(0) + rows_.clamped(row) * input_.stride(2);
    T* const lines = window.lines + slot * channels_ * pitch_;
    if (std::exchange(window.sources[slot], source) != source) resize_across(source, lines);
    return lines;
  }

  void make_row(std::int64_t image, std::int64_t row, Window& window) const {
    const Sample<T> sample = rows_.at<T>(row);
    const T* lines[4] = {};
    for (int tap = 0; tap < rows_.taps(); ++tap) lines[tap] = lines_of(image, sample.first + tap, window);
    const Strided<Result> target{output_.data() + image * output_.stride(0) + row * output_.stride(2),
                                 output_.stride(1), output_.stride(3)};
    T* const spare = window.lines + rows_.taps() * channels_ * pitch_;
    const std::int64_t width = output_.extent(3);
    if constexpr (std::same_as<Result, T>) {
      if (target.column_stride == 1) return blend(lines, sample, target, width);
      blend(lines, sample, {spare, pitch_, 1}, pitch_);
      copy_matrix<T>(target, {spare, pitch_, 1}, channels_, width);
    } else {
      blend(lines, sample, {spare, pitch_, 1}, pitch_);
      chosen<PixelLoops<T>>().round(spare, window.bytes, channels_ * pitch_);
      const Strided<const std::uint8_t> rounded{window.bytes, pitch_, 1};
      if (target.column_stride == 1) return copy_matrix(target, rounded, channels_, width);
      copy_matrix(target.transposed(), rounded.transposed(), width, channels_);
    }
  }

  void blend(const T* const (&lines)[4], const Sample<T>& sample, Strided<T> target, std::int64_t width) const {
    for (std::int64_t channel = 0; channel < channels_; ++channel) {
      const bool scales = scaling_.scales != nullptr;
      LineBlend<T> sum{{}, {}, rows_.taps(), scales ? scaling_.shifts[channel] : 0};
      for (int tap = 0; tap < sum.taps; ++tap) {
        sum.lines[tap] = lines[tap] + channel * pitch_;
        sum.weights[tap] = sample.weights[tap] * (scales ? scaling_.scales[channel] : 1);
      }
      chosen<PixelLoops<T>>().blend(sum, target.at(channel, 0), width);
    }
  }

  const char* op_;
  const TensorSpan<const std::uint8_t>& input_;
  const TensorSpan<Result>& output_;
  Sampling rows_;
  ChannelScaling<T> scaling_;
  std::int64_t channels_;
  std::int64_t pitch_;
  Workspace<std::int64_t> offsets_;
  Workspace<T> weights_;
  std::int64_t word_columns_ = 0;
};

template <class T, class Result>
void resize_pixels(const char* op, const TensorSpan<const std::uint8_t>& input, const TensorSpan<Result>& output,
                   nn::Interpolation interpolation, nn::Alignment alignment, ChannelScaling<T> scaling = {}) {
  PixelResizing<T, Result>(op, input, output, interpolation, alignment, scaling).run();
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
