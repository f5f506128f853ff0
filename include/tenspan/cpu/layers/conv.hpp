#pragma once

// Convolution on the CPU. A register holds either neighbouring outputs of one channel ("direct"), or neighbouring
// channels of one output (an implicit matrix product). The two read the same packed weights, and add in the same order.

#include <algorithm>
#include <cstdint>
#include <optional>

#include "tenspan/cpu/layers/depthwise.hpp"
#include "tenspan/cpu/layers/tap_table.hpp"
#include "tenspan/cpu/layers/winograd/winograd.hpp"

namespace tenspan::detail::inline TENSPAN_LAYERS {

/// One call's arguments.
template <class T>
struct ConvCall {
  /// Makes one long row of rows that follow on, where the window only ever reads its own place.
  void join_plain_axes() {
    const auto is_plain = [](const WindowAxis& axis) {
      return axis.kernel == 1 && axis.stride == 1 && axis.padding == 0 && axis.input == axis.output;
    };
    WindowAxis& across = window.axes[2];
    for (int outer = 1; outer >= 0 && is_plain(across) && is_plain(window.axes[outer]); --outer) {
      if (input.strides[outer] != across.input * input.strides[2]) return;
      if (output.strides[outer] != across.input * output.strides[2]) return;
      across.input = across.output *= std::exchange(window.axes[outer], {}).input;
    }
  }

  const char* op;
  Window window;
  Volume<const T> input;
  Volume<T> output;
  ActivationSetting activation;
};

template <class T, class S>
class CpuConv {
 public:
  /// The weight is row-major. `may_transform` allows Winograd's method, which needs strides and dilations of 1.
  [[gnu::noinline]] CpuConv(const char* op, const FilterShape& shape, const TensorSpan<const T, S>& weight,
                            const TensorSpan<const T, S>& bias, bool may_transform)
      : shape_(shape),
        panels_(shape.taps() * shape.inputs, shape.outputs),
        weights_(packing_room<T>(op, shape.groups * panels_.size())),
        bias_(packed_bias(op, bias, shape.groups * shape.outputs)),
        outgrows_cache_(2 * panels_.size() * std::int64_t{sizeof(T)} > level2_cache_bytes()) {
    const std::int64_t taps = shape.taps();
    for (std::int64_t part = 0; part < shape.groups * taps; ++part) {
      const T* const first = weight.data() + part / taps * shape.outputs * panels_.depth + part % taps;
      panels_.pack(weights_.data() + part / taps * panels_.size(), part % taps * shape.inputs, 0,
                   {first, taps, panels_.depth}, shape.inputs, shape.outputs);
    }
    if (is_depthwise()) {
      depthwise_weights_ = packing_room<T>(op, taps * odd_lines<T>(shape.groups));
      copy_matrix<T>({depthwise_weights_.data(), odd_lines<T>(shape.groups), 1}, {weight.data(), 1, taps}, taps,
                     shape.groups);
    }
    if (may_transform && Winograd<T>::suits(shape, weight.data())) winograd_.emplace(op, shape, weight.data());
  }

  /// The output has elements.
  [[gnu::noinline]] void run(const char* op, const Window& window, const TensorSpan<const T, S>& input,
                             const TensorSpan<T, S>& output, const ActivationSetting& activation) const {
    ConvCall<T> call{op, window, volume_of(input), volume_of(output), activation};
    if (winograd_ && Winograd<T>::suits(window))
      return winograd_->run(op, window, call.input, call.output, {panels_, weights_.data(), bias_.data()}, activation);
    call.join_plain_axes();
    if (is_depthwise() && (is_channels_last(call.input, shape_.groups) || window.places() < 4 * lanes()))
      return run_depthwise(call);
    const std::int64_t room = (shape_.inputs == 1 ? 16 << 10 : 128 << 10) / static_cast<std::int64_t>(sizeof(T));
    const Boxes boxes = Boxes::within(call.window, room / std::max<std::int64_t>(shape_.inputs, 1), 4096);
    if (prefers_direct(call, boxes)) return run_direct(call, boxes);
    run_implicit(call, is_large(call.window) ? boxes.shared_among(Team(true).size(), units()) : boxes);
  }

 private:
  /// Some of one group's output channels, from the start of a panel.
  struct Channels {
    std::int64_t group;
    std::int64_t first;
    std::int64_t end;
  };

  TENSPAN_INLINE static std::int64_t lanes() { return layer_lanes<T>(); }

  /// The outputs of a row that the implicit product finishes at once.
  static constexpr std::int64_t stretch = 16 * tile_rows;

  [[nodiscard]] bool is_depthwise() const {
    return shape_.inputs == 1 && shape_.outputs == 1 && 2 * shape_.groups >= lanes();
  }

  /// A unit is a panel's output channels of a group.
  [[nodiscard]] std::int64_t units() const { return shape_.groups * divide_up(shape_.outputs, panels_.width); }

  /// Reading weights that outgrow the cache takes as long as using them for a dozen outputs.
  [[nodiscard]] bool is_large(const Window& window) const {
    return repays_threads(
        static_cast<double>(std::max<std::int64_t>(window.batch * window.places(), outgrows_cache_ ? 12 : 1)) *
        static_cast<double>(shape_.groups * panels_.depth * std::max<std::int64_t>(shape_.outputs, 4)));
  }

  /// Compares the registers that each way works on, where transposing a result costs as much as a few more terms.
  [[nodiscard]] bool prefers_direct(const ConvCall<T>& call, const Boxes& boxes) const {
    constexpr std::int64_t transposing = 12;
    const bool by_pixel = is_channels_last(call.output, shape_.outputs);
    const std::int64_t direct = shape_.outputs * divide_up(boxes.flat_outputs(), lanes());
    const std::int64_t implicit =
        boxes.rows() * std::max<std::int64_t>(boxes.columns(), 2) * divide_up(shape_.outputs, lanes());
    // With a single register of channels, each product waits for a load of its own.
    const std::int64_t quarters = shape_.outputs <= lanes() && call.window.axes[2].stride == 1 ? 5 : 4;
    return 4 * (direct * (panels_.depth + (by_pixel ? transposing : 0)) + sorting_cost(call, boxes)) <
           quarters * implicit * (panels_.depth + (by_pixel ? 0 : transposing));
  }

  /// What the direct way alone spends on putting a box's inputs in order, in terms.
  [[nodiscard]] std::int64_t sorting_cost(const ConvCall<T>& call, const Boxes& boxes) const {
    constexpr std::int64_t transposing = 6;
    constexpr std::int64_t picking = 48;
    const std::int64_t registers = shape_.inputs * divide_up(boxes.pixels(), lanes());
    if (is_channels_last(call.input, shape_.inputs)) return registers * transposing;
    return call.window.axes[2].stride > 2 && reads_in_place(call) ? registers * picking : 0;
  }

  static std::int64_t channel_room(const Boxes& boxes) { return odd_lines<T>(boxes.pixels()); }

  /// The columns are whole registers.
  static void run_activated(TileWork<T>& work, std::int64_t rows, std::int64_t columns, ActivationSetting activation) {
    work.clipping = Clipping<T>::take(activation);
    run_tiles(work, rows, columns);
    if (columns == work.result_stride) columns *= std::exchange(rows, 1);
    activate_run(activation, work.result, columns, rows, work.result_stride);
  }

  void run_depthwise(const ConvCall<T>& call) const {
    const auto& loops = chosen<DepthwiseLoops<T>>();
    const std::int64_t channels = shape_.groups;
    ChannelFilters<T> filters{depthwise_weights_.data(), shape_.taps(), odd_lines<T>(channels), bias_.data(), channels};
    if (suits_pixelwise(call.window, channels, call.input, call.output)) {
      ActivationSetting activation = call.activation;
      filters.clipping = Clipping<T>::take(activation);
      return run_pixelwise<T>(call.op, call.window, channels, call.input, call.output, T(0),
                              [&](const PixelWork<T>& work) {
                                loops.weigh_pixels(work, filters);
                                activate_exactly(activation, work.results, work.count * channels);
                              });
    }
    Channelwise<T>(call.window, channels, true)
        .run(call.op, call.input, call.output, T(0), [&](const ChannelWork<T>& work) {
          loops.weigh_channels(work, filters);
          activate_run(call.activation, work.results, work.count * work.width);
        });
  }

  /// Calls `make(group, first channel, end channel)` for some units.
  void each_group(std::int64_t first, std::int64_t end, const auto& make) const {
    const std::int64_t panels = divide_up(shape_.outputs, panels_.width);
    for (std::int64_t group = first / panels; group * panels < end; ++group) {
      make(group, std::max<std::int64_t>(first - group * panels, 0) * panels_.width,
           std::min((end - group * panels) * panels_.width, shape_.outputs));
    }
  }

  void run_direct(const ConvCall<T>& call, const Boxes& boxes) const {
    const std::int64_t channel_stride = channel_room(boxes);
    TapTable taps(call.op, shape_, {panels_.width, channel_stride});
    each_live_tap(
        call.window, [&](int axis, std::int64_t tap) { return boxes.offset_along(axis, tap); },
        [&](std::int64_t tap, std::int64_t offset) { taps.add({tap * shape_.inputs * panels_.width, offset}); });
    const std::int64_t staged_size = shape_.inputs * channel_stride + lanes();
    const auto body = [&](const Box& box, std::int64_t first, std::int64_t end, T* staged) {
      std::fill_n(staged, staged_size, T(0));
      TileWork<T> work = panels_.product({nullptr, 1, panels_.width}, staged, 0, staged + staged_size,
                                         round_up(boxes.flat_outputs(box), lanes()));
      work.panel_stride = panel_columns<T>();
      work.starts_by_row = true;
      taps.guide(work);
      each_group(first, end, [&](std::int64_t group, std::int64_t channel, std::int64_t channel_end) {
        if (!spares_staging(call, box))
          boxes.stage(box, call.input, group * shape_.inputs, shape_.inputs, staged, channel_stride, 1);
        if (suits_stencil(call, box)) return make_by_stencil(call, boxes, box, work, group);
        for (; channel < channel_end; channel += panels_.width)
          make_channels(call, boxes, box, work, group, channel, std::min(panels_.width, channel_end - channel));
      });
    };
    each_box<T>(call.op, boxes, units(), is_large(call.window),
                staged_size + tile_rows * round_up(boxes.flat_outputs(), lanes()), body);
  }

  /// Makes one panel's channels of a box, a tile's height of them at a time.
  void make_channels(const ConvCall<T>& call, const Boxes& boxes, const Box& box, TileWork<T>& work, std::int64_t group,
                     std::int64_t first, std::int64_t count) const {
    const T* const panel = weights_.data() + group * panels_.size() + first * panels_.depth;
    const bool is_flat = box.rows == 1 || (boxes.pitch() == box.columns && call.output.strides[1] == box.columns);
    const std::int64_t lines = is_flat ? 1 : box.rows;
    const std::int64_t places = box.rows * box.columns / lines;
    const bool wastes_little =
        count >= 4 && places >= 4 * lanes() && 16 * round_up(places, lanes()) <= 17 * boxes.pitch();
    for (std::int64_t done = 0, rows = 0; done < count; done += rows) {
      rows = next_tile_height(count - done);
      const std::int64_t channel = group * shape_.outputs + first + done;
      work.scalars = panel + done;
      work.start = bias_.data() + channel;
      const Planes<T> target = planes_of(call.output, box, channel);
      if (target.column_stride == 1 && (is_flat ? places >= lanes() : wastes_little)) {
        for (std::int64_t line = 0; line < lines; ++line)
          make_in_place(call, work, line * boxes.pitch(), target.pixels(line).transposed(), rows, places);
        continue;
      }
      run_activated(work, rows, work.result_stride, call.activation);
      copy_planes<T>(target, {work.result, work.result_stride, boxes.pitch(), 1}, rows, box.rows, box.columns);
    }
  }

  /// Straight into the result. Its last register may lie over the one before, which it then makes again.
  static void make_in_place(const ConvCall<T>& call, TileWork<T> work, std::int64_t first_pixel, Strided<T> target,
                            std::int64_t channels, std::int64_t places) {
    work.vectors += first_pixel;
    work.result = target.data;
    work.result_stride = target.row_stride;
    work.prefetches = true;
    run_activated(work, channels, places - places % lanes(), call.activation);
    if (places % lanes() == 0) return;
    work.vectors += places - lanes();
    work.result += places - lanes();
    run_activated(work, channels, lanes(), call.activation);
  }

  [[nodiscard]] bool suits_stencil(const ConvCall<T>& call, const Box& box) const {
    const auto is_dense = [](const WindowAxis& axis) {
      return axis.kernel == 3 && axis.stride == 1 && axis.dilation == 1;
    };
    return panels_.depth == 9 && shape_.outputs == 1 && is_dense(call.window.axes[1]) &&
           is_dense(call.window.axes[2]) && box.columns >= lanes();
  }

  /// Where whole rows have one element of padding at each end, the stencil supplies that itself.
  [[nodiscard]] bool spares_staging(const ConvCall<T>& call, const Box& box) const {
    const auto& [deep, down, across] = call.window.axes;
    return suits_stencil(call, box) && call.input.strides[2] == 1 && across.padding == 1 &&
           across.output == across.input && box.columns == across.input && box.columns > lanes() && down.input > 0 &&
           !deep.reads_padding();
  }

  /// If staging is spared, the cleared buffer stands for the rows above and below the input.
  StencilInput<T> stencil_input(const ConvCall<T>& call, const Boxes& boxes, const Box& box, const T* staged,
                                std::int64_t channel) const {
    if (!spares_staging(call, box)) return {staged + 1, boxes.pitch(), 0, box.rows + 2, nullptr};
    const auto& [deep, down, across] = call.window.axes;
    return {call.input.at(box.image, channel, deep.position(box.depth, 0), 0, 0), call.input.strides[1],
            down.position(box.row, 0), down.input, staged};
  }

  void make_by_stencil(const ConvCall<T>& call, const Boxes& boxes, const Box& box, const TileWork<T>& work,
                       std::int64_t channel) const {
    const Planes<T> target = planes_of(call.output, box, channel);
    const bool in_place = target.column_stride == 1 && call.activation.kind == ActivationKind::none;
    const Strided<T> result = in_place ? target.plane(0) : Strided<T>{work.result, box.columns, 1};
    chosen<DepthwiseLoops<T>>().stencil(stencil_input(call, boxes, box, work.vectors, channel),
                                        weights_.data() + channel * panels_.size(), panels_.width,
                                        bias_.data()[channel], result, box.rows, box.columns);
    if (in_place) return;
    std::fill(work.result + box.rows * box.columns, work.result + round_up(box.rows * box.columns, lanes()), T(0));
    activate_run(call.activation, work.result, box.rows * box.columns);
    copy_plane<T>(target.plane(0), {work.result, box.columns, 1}, box.rows, box.columns);
  }

  /// Tiles read their scalars one by one, so an input that needs no padding may stay where it is. Many separate
  /// channels would crowd the cache, which is worth more risk where staging them has to pick out every few elements.
  [[nodiscard]] bool reads_in_place(const ConvCall<T>& call) const {
    const auto& [deep, down, across] = call.window.axes;
    return shape_.inputs > 0 && !deep.reads_padding() && !down.reads_padding() && !across.reads_padding() &&
           (call.input.channel_stride == 1 || shape_.inputs <= (across.stride > 1 ? 32 : 8));
  }

  static Planes<const T> box_in_place(const ConvCall<T>& call, const Box& box, std::int64_t channel) {
    const auto& [deep, down, across] = call.window.axes;
    return {
        call.input.at(box.image, channel, box.depth * deep.stride, box.row * down.stride, box.column * across.stride),
        call.input.channel_stride, call.input.strides[1] * down.stride, call.input.strides[2] * across.stride};
  }

  void run_implicit(const ConvCall<T>& call, const Boxes& boxes) const {
    const bool in_place = reads_in_place(call);
    const bool by_pixel = is_channels_last(call.input, shape_.inputs);
    const std::int64_t pixel_stride = by_pixel ? shape_.inputs : 1;
    const std::int64_t channel_stride = by_pixel ? 1 : channel_room(boxes);
    const std::int64_t staged_size =
        in_place ? 0 : std::max<std::int64_t>(shape_.inputs, 1) * (by_pixel ? boxes.pixels() : channel_stride);
    TapTable taps(call.op, shape_, {in_place ? call.input.channel_stride : channel_stride, panels_.width});
    const auto offset_along = [&](int axis, std::int64_t tap) {
      return in_place ? call.window.axes[axis].position(0, tap) * call.input.strides[axis]
                      : boxes.offset_along(axis, tap) * pixel_stride;
    };
    each_live_tap(call.window, offset_along, [&](std::int64_t tap, std::int64_t offset) {
      taps.add({offset, tap * shape_.inputs * panels_.width});
    });
    const auto body = [&](const Box& box, std::int64_t first, std::int64_t end, T* staged) {
      if (boxes.has_padding(box)) std::fill_n(staged, staged_size, T(0));
      each_group(first, end, [&](std::int64_t group, std::int64_t channel, std::int64_t channel_end) {
        if (!in_place)
          boxes.stage(box, call.input, group * shape_.inputs, shape_.inputs, staged, channel_stride, pixel_stride);
        const Planes<const T> source =
            in_place ? box_in_place(call, box, group * shape_.inputs)
                     : Planes<const T>{staged, channel_stride, boxes.pitch() * pixel_stride, pixel_stride};
        make_pixels(call, box, source, taps, {group, channel, channel_end});
      });
    };
    each_box<T>(call.op, boxes, units(), is_large(call.window), staged_size, body);
  }

  /// Makes some channels of a box, a stretch of a row or a few short rows at a time. Tiles run on from row to row.
  void make_pixels(const ConvCall<T>& call, const Box& box, const Planes<const T>& source, const TapTable& taps,
                   const Channels& channels) const {
    const std::int64_t most_columns = divide_up(box.columns, divide_up(box.columns, stretch));
    const std::int64_t most_rows = divide_up(box.rows, divide_up(box.rows, stretch / most_columns));
    std::int64_t offsets[stretch];
    for (std::int64_t row = 0; row < most_rows; ++row) {
      for (std::int64_t column = 0; column < most_columns; ++column)
        offsets[row * most_columns + column] = row * source.row_stride + column * source.column_stride;
    }
    TileWork<T> work = panels_.product(source.pixels(0), weights_.data(), 0, nullptr, 0);
    work.row_offsets = offsets;
    taps.guide(work);
    for (std::int64_t row = 0; row < box.rows; row += most_rows) {
      for (std::int64_t column = 0; column < box.columns; column += most_columns) {
        work.scalars = source.pixels(row).at(column, 0);
        make_stretch(call,
                     {box.image, box.depth, box.row + row, box.column + column, std::min(most_rows, box.rows - row),
                      std::min(most_columns, box.columns - column)},
                     work, channels);
      }
    }
  }

  /// Goes through the channels in blocks whose sums fit the level 1 cache.
  void make_stretch(const ConvCall<T>& call, const Box& part, TileWork<T>& work, const Channels& channels) const {
    constexpr std::int64_t block = most_panel_columns<T>;
    alignas(host_alignment) T sums[stretch * block];
    const std::int64_t pixels = part.rows * part.columns;
    // The tiles would wait for weights that come from afar, unless each panel arrives during the one before.
    work.ahead = work.panel_stride;
    work.ahead_step =
        outgrows_cache_ && pixels > tile_rows ? divide_up(panels_.width, divide_up(pixels, tile_rows)) : 0;
    for (std::int64_t first = channels.first; first < channels.end; first += block) {
      const std::int64_t count = std::min(block, channels.end - first);
      const std::int64_t width = round_up(count, lanes());
      const std::int64_t channel = channels.group * shape_.outputs + first;
      const Planes<T> target = planes_of(call.output, part, channel);
      const bool in_place = target.channel_stride == 1 && count == width &&
                            (part.rows == 1 || target.row_stride == part.columns * target.column_stride);
      work.vectors = weights_.data() + channels.group * panels_.size() + first * panels_.depth;
      work.start = bias_.data() + channel;
      work.result = in_place ? target.data : sums;
      work.result_stride = in_place ? target.column_stride : width;
      run_activated(work, pixels, width, call.activation);
      if (!in_place) copy_planes<T>(target, {sums, 1, part.columns * width, width}, count, part.rows, part.columns);
    }
  }

  FilterShape shape_;
  Panels<T> panels_;
  Tensor<T> weights_;
  Tensor<T> bias_;
  bool outgrows_cache_;
  Tensor<T> depthwise_weights_;
  std::optional<Winograd<T>> winograd_;
};

TENSPAN_LAYER_INSTANCE(class CpuConv<float, Host>);
TENSPAN_LAYER_INSTANCE(class CpuConv<double, Host>);

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
