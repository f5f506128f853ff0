#pragma once

// An integer convolution makes its outputs box by box. A box's inputs are first staged as terms, with their padding
// and with the channels last, so that a tap is only an offset.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tenspan/core/function_ref.hpp"
#include "tenspan/cpu/integer/finish.hpp"
#include "tenspan/cpu/layers/linear.hpp"
#include "tenspan/cpu/memory/workspace.hpp"

namespace tenspan::detail {

/// Copies `pixels` times `channels` bytes, with the bits of `flip` inverted. The strides are in elements.
using StagePixels = void (*)(std::byte* target, std::int64_t target_stride, const std::uint8_t* source,
                             std::int64_t source_stride, std::int64_t pixels, std::int64_t channels, std::uint8_t flip);

struct StageLoops {
  static constexpr Builds builds = hot_loops<float>;
  StagePixels as_bytes;
  /// The same, and widens them as signed.
  StagePixels as_halves;
  /// Makes a word of each unsigned byte and the one that lies `distance` further on, in whole registers.
  void (*pair_up)(std::byte* target, const std::uint8_t* source, std::int64_t distance, std::int64_t count);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/integer/stage.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Images whose channels lie side by side.
struct ByteImages {
  /// The zero point, as it would be for unsigned bytes.
  [[nodiscard]] std::int32_t unsigned_zero() const { return zero_point + (values.is_signed ? 128 : 0); }

  ByteVolume values;
  std::int32_t zero_point;
};

/// Which channels are staged, and as what.
struct StagedTerms {
  /// 1 or 2. Terms of 2 bytes have the centre 128.
  std::int64_t bytes;
  std::int32_t centre;
  std::int64_t first_channel;
  std::int64_t channels;
  /// From one staged pixel to the next, in terms.
  std::int64_t pitch;
};

/// One axis of the staged inputs. It has all that lie under the box, or if that is less each output's taps in turn.
struct StagedAxis {
  StagedAxis() = default;
  StagedAxis(const WindowAxis& axis, std::int64_t box_places)
      : window(axis), places(box_places), place_step(axis.stride), tap_step(axis.dilation) {
    unfolds = places * axis.kernel < extent(places);
    if (unfolds) place_step = axis.kernel, tap_step = 1;
  }

  [[nodiscard]] std::int64_t extent(std::int64_t outputs) const {
    return (outputs - 1) * place_step + (window.kernel - 1) * tap_step + 1;
  }

  /// Where a staged index lies in the input, for a box that starts at the output `first`.
  [[nodiscard]] std::int64_t position(std::int64_t first, std::int64_t index) const {
    return unfolds ? window.position(first + index / window.kernel, index % window.kernel)
                   : window.position(first, 0) + index;
  }

  WindowAxis window;
  std::int64_t places = 1;
  std::int64_t place_step = 1;
  std::int64_t tap_step = 1;
  bool unfolds = false;
};

class OutputBoxes {
 public:
  static constexpr std::int64_t most_pixels = 512;
  /// The loops may read this far past what is staged.
  static constexpr std::int64_t spare_bytes = 256;

  /// A box has at most `pixels` outputs, and is staged as if its extents were multiples of `granule`.
  OutputBoxes(const Window& window, std::int64_t pixels, std::int64_t granule = 1)
      : batch_(window.batch), granule_(granule) {
    constexpr std::int64_t widest_of_several_rows = 64;
    const auto even_share = [&](const WindowAxis& axis, std::int64_t most) {
      const std::int64_t granules = divide_up(axis.output, granule);
      return granule * divide_up(granules, divide_up(granules, std::max<std::int64_t>(most / granule, 1)));
    };
    const std::int64_t widest = std::max(widest_of_several_rows, pixels / round_up(window.axes[1].output, granule));
    const std::int64_t columns = even_share(window.axes[2], std::min(widest, pixels / granule));
    axes_[0] = {window.axes[0], 1};
    axes_[1] = {window.axes[1], even_share(window.axes[1], pixels / columns)};
    axes_[2] = {window.axes[2], columns};
  }

  [[nodiscard]] const StagedAxis& axis(int index) const { return axes_[index]; }
  [[nodiscard]] std::int64_t row_pixels() const { return axes_[2].extent(axes_[2].places); }
  [[nodiscard]] std::int64_t plane_rows() const { return axes_[1].extent(axes_[1].places); }
  [[nodiscard]] std::int64_t staged_pixels(const char* op) const {
    return checked_size(op, {axes_[0].extent(1), plane_rows(), row_pixels()});
  }

  /// From a window's first staged pixel to that of one of its taps, which count in row-major order.
  [[nodiscard]] std::int64_t tap_offset(std::int64_t tap) const {
    const std::int64_t line = tap / axes_[2].window.kernel;
    const std::int64_t row = line / axes_[1].window.kernel * axes_[0].tap_step * plane_rows() +
                             line % axes_[1].window.kernel * axes_[1].tap_step;
    return row * row_pixels() + tap % axes_[2].window.kernel * axes_[2].tap_step;
  }

  /// For each output of a box, where its window starts among staged pixels of that many bytes.
  void list_windows(const Box& box, std::int64_t pixel_bytes, std::int64_t* offsets) const {
    list(box, 0, axes_[1].place_step * row_pixels() * pixel_bytes, axes_[2].place_step * pixel_bytes, offsets);
  }

  /// For each, where it lies in the result.
  static void list_places(const Box& box, const Volume<std::byte>& result, std::int64_t* offsets) {
    const std::int64_t first = box.image * result.image_stride + box.depth * result.strides[0] +
                               box.row * result.strides[1] + box.column * result.strides[2];
    list(box, first, result.strides[1], result.strides[2], offsets);
  }

  void stage(const Box& box, const ByteImages& input, const StagedTerms& terms, std::byte* target) const {
    const std::int64_t row_bytes = row_pixels() * terms.pitch * terms.bytes;
    for (std::int64_t plane = 0; plane < axes_[0].extent(1); ++plane) {
      const std::int64_t depth = axes_[0].position(box.depth, plane);
      for (std::int64_t index = 0; index < axes_[1].extent(round_up(box.rows, granule_)); ++index) {
        const std::int64_t row = axes_[1].position(box.row, index);
        const bool is_inside = depth >= 0 && depth < axes_[0].window.input && row >= 0 && row < axes_[1].window.input;
        const Line line{is_inside ? input.values.bits.at(box.image, terms.first_channel, depth, row, 0) : nullptr,
                        is_inside ? axes_[2].window.input : 0, input, terms};
        stage_row(box, line, target + (plane * plane_rows() + index) * row_bytes);
      }
    }
  }

  using Task = FunctionRef<void(const Box& box, std::int64_t first, std::int64_t end, std::byte* room)>;

  /// Runs a task for each box and each range of some `parts` of its channels. Sums of integers are exact, so the
  /// cuts may depend on the number of threads.
  void share(const char* op, double multiply_adds, std::int64_t parts, std::int64_t room_bytes, Task task) const {
    const std::int64_t count = batch_ * along(0) * along(1) * along(2);
    const Team team(repays_threads(multiply_adds));
    const std::int64_t cuts =
        count >= 6 * team.size() ? 1 : std::min(parts, team.size() / common_divisor(team.size(), count));
    const Workspace<std::byte> rooms(op, checked_add(op, room_bytes, spare_bytes), std::min(team.size(), count * cuts));
    team.run(count * cuts, [&](std::int64_t index, std::int64_t member) {
      const std::int64_t cut = index % cuts;
      task(box_at(index / cuts), parts * cut / cuts, parts * (cut + 1) / cuts, rooms.data(member));
    });
  }

 private:
  /// A row of the input, or with no pixels one of padding.
  struct Line {
    /// Stages `count` pixels, which start at the column `first` and lie `step` apart.
    void stage(std::byte* target, std::int64_t first, std::int64_t step, std::int64_t count) const {
      const auto short_of = [&](std::int64_t limit) {
        return limit <= first ? 0 : std::min(step == 1 ? limit - first : divide_up(limit - first, step), count);
      };
      const std::int64_t begin = short_of(0);
      const std::int64_t end = short_of(pixels);
      const std::int64_t pixel_bytes = terms.pitch * terms.bytes;
      pad(target, begin);
      pad(target + end * pixel_bytes, count - end);
      if (begin == end) return;
      const std::int64_t stride = input.values.bits.strides[2];
      const auto flip = static_cast<std::uint8_t>(input.values.flip() ^ (128 - terms.centre));
      (terms.bytes == 1 ? chosen<StageLoops>().as_bytes : chosen<StageLoops>().as_halves)(
          target + begin * pixel_bytes, terms.pitch, data + (first + begin * step) * stride, step * stride, end - begin,
          terms.channels, flip);
    }

    void pad(std::byte* target, std::int64_t count) const {
      if (count == 0) return;
      const auto zero = static_cast<std::int16_t>(input.unsigned_zero() - terms.centre);
      if (terms.bytes == 1) std::fill_n(target, count * terms.pitch, static_cast<std::byte>(zero));
      if (terms.bytes == 2) std::fill_n(reinterpret_cast<std::int16_t*>(target), count * terms.pitch, zero);
    }

    const std::uint8_t* data;
    std::int64_t pixels;
    const ByteImages& input;
    const StagedTerms& terms;
  };

  void stage_row(const Box& box, const Line& line, std::byte* target) const {
    const WindowAxis& window = axes_[2].window;
    const std::int64_t first = window.position(box.column, 0);
    if (!axes_[2].unfolds) return line.stage(target, first, 1, axes_[2].extent(round_up(box.columns, granule_)));
    if (window.kernel == 1) return line.stage(target, first, window.stride, box.columns);
    for (std::int64_t place = 0; place < box.columns; ++place) {
      line.stage(target + place * window.kernel * line.terms.pitch * line.terms.bytes, first + place * window.stride,
                 window.dilation, window.kernel);
    }
  }

  static void list(const Box& box, std::int64_t first, std::int64_t row_step, std::int64_t column_step,
                   std::int64_t* offsets) {
    for (std::int64_t row = 0, rows = box.rows, columns = box.columns; row < rows; ++row) {
      for (std::int64_t column = 0; column < columns; ++column)
        *offsets++ = first + row * row_step + column * column_step;
    }
  }

  [[nodiscard]] std::int64_t along(int index) const {
    return divide_up(axes_[index].window.output, axes_[index].places);
  }

  [[nodiscard]] Box box_at(std::int64_t index) const {
    const std::int64_t column = index % along(2) * axes_[2].places;
    const std::int64_t row = index / along(2) % along(1) * axes_[1].places;
    const std::int64_t plane = index / along(2) / along(1);
    return {plane / along(0),
            plane % along(0),
            row,
            column,
            std::min(axes_[1].places, axes_[1].window.output - row),
            std::min(axes_[2].places, axes_[2].window.output - column)};
  }

  std::int64_t batch_;
  std::int64_t granule_;
  StagedAxis axes_[window_rank];
};

/// One call of an integer convolution.
struct IntegerJob {
  [[nodiscard]] double multiply_adds() const {
    return static_cast<double>(window.batch * window.places() * shape.groups * shape.outputs) *
           static_cast<double>(shape.taps() * shape.inputs);
  }

  const char* op;
  const Window& window;
  const FilterShape& shape;
  const ByteImages& input;
  const ColumnTerms& terms;
  const IntegerResult& result;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
