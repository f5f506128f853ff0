#pragma once

// Winograd's convolution of 3 by 3, which makes 4 by 4 outputs from 36 products in place of 144. A tile in which
// that would let an outlier reach outputs whose windows lack it is made again directly.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "tenspan/cpu/layers/linear.hpp"
#include "tenspan/cpu/layers/winograd/loops.hpp"

namespace tenspan::detail::inline TENSPAN_LAYERS {

template <class T>
class Winograd : WinogradPoints {
  using Margin = WinogradMargin<T>;

 public:
  /// The layer as the direct way reads it.
  struct Direct {
    const Panels<T>& panels;
    const T* weights;
    const T* bias;
  };

  /// With fewer channels the transforms cost what the products save; with more, the weights leave the caches.
  static bool suits(const FilterShape& shape, const T* weights) {
    bool suited = shape.groups == 1 && shape.kernel[0] == 1 && shape.kernel[1] == 3 && shape.kernel[2] == 3 &&
                  std::min(shape.inputs, shape.outputs) >= 16 && shape.inputs * shape.outputs <= 256 * 256;
    for (std::int64_t output = 0; suited && output < shape.outputs; ++output)
      suited = Margin::allows(weights + output * shape.inputs * 9, shape.inputs);
    return suited;
  }

  /// Enough tiles must share the weights, and be mostly full.
  static bool suits(const Window& window) {
    const auto& [deep, down, across] = window.axes;
    return std::min(down.output, across.output) >= 6 && down.output * across.output >= 100;
  }

  /// The weights are row-major.
  Winograd(const char* op, const FilterShape& shape, const T* weights)
      : panels_(shape.inputs, shape.outputs), weights_(packing_room<T>(op, parts * panels_.size())) {
    const auto place = [&](int part, std::int64_t pair) -> T& {
      return weights_.data()[part * panels_.size() + panels_.offset(pair % shape.inputs, pair / shape.inputs)];
    };
    for (int point = 0; point < points; ++point) {
      double factors[9];
      for (int tap = 0; tap < 9; ++tap)
        factors[tap] = weight_factor(point / side, tap / 3) * weight_factor(point % side, tap % 3);
      for (std::int64_t pair = 0; pair < shape.outputs * shape.inputs; ++pair) {
        double sum = 0;
        for (int tap = 0; tap < 9; ++tap) sum += factors[tap] * weights[pair * 9 + tap];
        place(point, pair) = static_cast<T>(sum);
      }
    }
    for (std::int64_t pair = 0; pair < shape.outputs * shape.inputs; ++pair)
      place(points, pair) = Margin::weight_of(weights + pair * 9);
  }

  void run(const char* op, const Window& window, const Volume<const T>& input, const Volume<T>& output,
           const Direct& direct, const ActivationSetting& activation) const {
    const Plan plan(window, round_up(panels_.depth, layer_lanes<T>()), panels_.width);
    const auto body = [&](const Box& box, std::int64_t first, std::int64_t end, T* staged) {
      T* const values = staged + plan.staged_size;
      T* const products = values + parts * plan.value_stride;
      T* const spare = products + parts * plan.product_stride;
      stage(plan, box, input, staged);
      const Tiles tiles(box);
      loops().transform_inputs(plan, staged, tiles, values);
      // The results take the inputs' place, which keeps all in the cache. A tile in doubt has them staged again.
      T* const results = staged;
      bool is_restaged = false;
      for (std::int64_t channel = first * panels_.width; channel < end * panels_.width; channel += panels_.width) {
        const std::int64_t count = std::min(panels_.width, panels_.columns - channel);
        const std::int64_t width = round_up(count, layer_lanes<T>());
        multiply(plan, values, tiles.count, channel, count, products);
        loops().transform_products(plan, products, tiles, direct.bias + channel, width, results);
        for (std::int64_t tile = 0; tile < tiles.count; ++tile) {
          if (loops().suffice(products + points * plan.product_stride + tile * width, width)) continue;
          if (!std::exchange(is_restaged, true)) stage(plan, box, input, spare);
          const WinogradInputs<T> inputs = plan.inputs_of(spare, tiles, tile);
          if (each_block_suffices(plan, inputs, channel, count, spare + plan.staged_size)) continue;
          make_directly(plan, direct, inputs.corner, channel, count,
                        {results + tiles.corner(tile, tiles.pitch()) * width, tiles.pitch() * width, width});
        }
        activate_run(activation, results, box.rows * tiles.pitch() * width);
        copy_planes<T>(planes_of(output, box, channel), {results, 1, tiles.pitch() * width, width}, count, box.rows,
                       box.columns);
      }
    };
    const double work =
        2.25 * static_cast<double>(window.batch * window.places()) * static_cast<double>(panels_.size());
    each_box<T>(op, plan.boxes, divide_up(panels_.columns, panels_.width), repays_threads(work),
                2 * plan.staged_size + parts * (plan.value_stride + plan.product_stride) +
                    Margin::blocks * (plan.channels + panels_.width),
                body);
  }

 private:
  using Plan = WinogradPlan<T>;
  using Tiles = WinogradTiles;

  static const WinogradLoops<T>& loops() { return chosen<WinogradLoops<T>>(); }

  void stage(const Plan& plan, const Box& box, const Volume<const T>& input, T* staged) const {
    if (plan.boxes.has_padding(box) || plan.channels != panels_.depth) std::fill_n(staged, plan.staged_size, T(0));
    plan.boxes.stage(box, input, 0, panels_.depth, staged, 1, plan.channels);
  }

  void multiply(const Plan& plan, const T* values, std::int64_t tiles, std::int64_t channel, std::int64_t count,
                T* products) const {
    for (int part = 0; part < parts; ++part) {
      run_tiles(panels_.product({values + part * plan.value_stride, plan.channels, 1},
                                weights_.data() + part * panels_.size(), channel, products + part * plan.product_stride,
                                round_up(count, layer_lanes<T>())),
                tiles, count);
    }
  }

  /// The closer look at a tile, for one panel's channels.
  [[gnu::noinline]] bool each_block_suffices(const Plan& plan, const WinogradInputs<T>& inputs, std::int64_t channel,
                                             std::int64_t count, T* scratch) const {
    loops().find_margins(inputs, plan.channels, scratch);
    T* const sums = scratch + Margin::blocks * plan.channels;
    const std::int64_t width = round_up(count, layer_lanes<T>());
    run_tiles(
        panels_.product({scratch, plan.channels, 1}, weights_.data() + points * panels_.size(), channel, sums, width),
        Margin::blocks, count);
    return loops().suffice(sums, Margin::blocks * width);
  }

  /// One panel's channels of the tile whose staged inputs start at `corner`.
  [[gnu::noinline]] void make_directly(const Plan& plan, const Direct& direct, const T* corner, std::int64_t channel,
                                       std::int64_t count, Strided<T> pixels) const {
    Tap taps[9];
    for (int tap = 0; tap < 9; ++tap)
      taps[tap] = {plan.boxes.offset_of(tap) * plan.channels, tap * panels_.depth * direct.panels.width};
    TileWork<T> work =
        direct.panels.product({corner, plan.channels, 1}, direct.weights, channel, pixels.data, pixels.column_stride);
    work.taps = taps;
    work.tap_count = 9;
    work.depth = panels_.depth;
    work.start = direct.bias + channel;
    for (int row = 0; row < outputs; ++row) {
      work.scalars = corner + row * plan.boxes.pitch() * plan.channels;
      work.result = pixels.at(row, 0);
      run_tiles(work, outputs, count);
    }
  }

  Panels<T> panels_;
  Tensor<T> weights_;
};

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
