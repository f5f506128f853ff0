#pragma once

// An integer convolution as a product of staged windows and panels.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tenspan/cpu/integer/stage.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

class DirectIntegerConv {
 public:
  DirectIntegerConv(const IntegerJob& job, const ByteFilter& filter)
      : job_(job),
        filter_(filter),
        term_bytes_(word_bytes / filter.products().terms),
        pixel_bytes_(job.shape.inputs * term_bytes_),
        boxes_(job.window, box_pixels()),
        words_(job.op, filter.depth()) {
    for (std::int64_t tap = 0, *next = words_.data(); tap < job.shape.taps(); tap += filter.run_taps()) {
      const std::int64_t run = boxes_.tap_offset(tap) * pixel_bytes_;
      for (std::int64_t word = 0; word < filter.run_words(); ++word) *next++ = run + word * word_bytes;
    }
  }

  void run() const {
    boxes_.share(
        job_.op, job_.multiply_adds(), filter_.panel_count(),
        checked_multiply(job_.op, boxes_.staged_pixels(job_.op), pixel_bytes_),
        [&](const Box& box, std::int64_t first, std::int64_t end, std::byte* room) { run_box(box, first, end, room); });
  }

 private:
  /// A box's inputs stay in the level 2 cache while the panels pass.
  [[nodiscard]] std::int64_t box_pixels() const {
    constexpr std::int64_t staged_bytes = 160 << 10;
    std::int64_t pixels = staged_bytes / std::max<std::int64_t>(pixel_bytes_, 1);
    for (const WindowAxis& axis : job_.window.axes) pixels /= std::min(axis.stride, axis.kernel);
    return std::clamp(pixels, strip_rows + strip_rows / 2, OutputBoxes::most_pixels / 2);
  }

  struct BoxLists {
    std::int64_t windows[OutputBoxes::most_pixels];
    std::int64_t places[OutputBoxes::most_pixels];
    std::int32_t input_sums[OutputBoxes::most_pixels];
    alignas(host_alignment) std::int32_t sums[strip_rows * strip_columns];
  };

  void run_box(const Box& box, std::int64_t first, std::int64_t end, std::byte* staged) const {
    BoxLists lists;
    boxes_.list_windows(box, pixel_bytes_, lists.windows);
    OutputBoxes::list_places(box, job_.result.volume, lists.places);
    const WordProduct work{staged, lists.windows, words_.data(), 0, nullptr, 0, lists.sums};
    const std::int64_t inputs = job_.shape.inputs;
    for (std::int64_t index = first; index < end; ++index) {
      const std::int64_t group = filter_.panel(index).group;
      if (index == first || group != filter_.panel(index - 1).group) {
        boxes_.stage(box, job_.input, {term_bytes_, filter_.products().centre, group * inputs, inputs, inputs}, staged);
        if (job_.terms.has_zero_points) add_up_inputs(work, box.pixels(), lists);
      }
      run_panel(work, box.pixels(), index, index + 1 < end, lists);
    }
  }

  void add_up_inputs(WordProduct work, std::int64_t pixels, BoxLists& lists) const {
    filter_.choose(filter_.panel(filter_.panel_count()), work);
    for (std::int64_t row = 0; row < pixels; row += strip_rows) {
      const std::int64_t rows = std::min(strip_rows, pixels - row);
      work.rows = lists.windows + row;
      filter_.products().multiply(work, rows);
      for (std::int64_t line = 0; line < rows; ++line) lists.input_sums[row + line] = lists.sums[line * work.columns];
    }
  }

  void run_panel(WordProduct work, std::int64_t pixels, std::int64_t index, bool looks_ahead, BoxLists& lists) const {
    const ByteFilter::Panel& panel = filter_.panel(index);
    filter_.choose(panel, work);
    const std::int64_t next_bytes = looks_ahead ? filter_.bytes_of(filter_.panel(index + 1)) : 0;
    const std::int32_t zero_term = job_.input.unsigned_zero() - filter_.products().centre;
    work.ahead = work.weights + filter_.bytes_of(panel);
    for (std::int64_t row = 0; row < pixels; row += strip_rows, work.ahead += work.ahead_bytes) {
      const std::int64_t rows = std::min(strip_rows, pixels - row);
      work.rows = lists.windows + row;
      work.ahead_bytes = next_bytes * rows / pixels;
      filter_.products().multiply(work, rows);
      const Strip strip{lists.sums,    panel.columns,      rows,     panel.first_output,
                        panel.outputs, lists.places + row, zero_term};
      if (job_.terms.has_zero_points)
        chosen<FinishLoops>().remove_zero_points(strip, job_.terms, lists.input_sums + row);
      finish_strip(strip, job_.terms, job_.result);
    }
  }

  const IntegerJob& job_;
  const ByteFilter& filter_;
  std::int64_t term_bytes_;
  std::int64_t pixel_bytes_;
  OutputBoxes boxes_;
  Workspace<std::int64_t> words_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
