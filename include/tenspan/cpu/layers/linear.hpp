#pragma once

#include <algorithm>
#include <cstdint>

#include "tenspan/core/platform.hpp"
#include "tenspan/cpu/layers/activate.hpp"
#include "tenspan/cpu/layers/panels.hpp"
#include "tenspan/cpu/memory/scratch.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace tenspan::detail::inline TENSPAN_LAYERS {

/// Whether so many multiply-adds repay waking other threads.
inline bool repays_threads(double multiply_adds) { return multiply_adds >= 16.0 * fewest_for_threads; }

template <class T, class S>
class CpuLinear {
 public:
  /// The weight is `(outputs, inputs)`.
  [[gnu::noinline]] CpuLinear(const char* op, const TensorSpan<const T, S>& weight, const TensorSpan<const T, S>& bias)
      : panels_(weight.extent(1), weight.extent(0)),
        weights_(packing_room<T>(op, panels_.size())),
        bias_(packed_bias(op, bias, panels_.columns)),
        outgrows_cache_(2 * panels_.size() * std::int64_t{sizeof(T)} > level2_cache_bytes()) {
    panels_.pack(weights_.data(), 0, 0, transposed_matrix(weight), panels_.depth, panels_.columns);
  }

  /// Both have two axes, and the output has elements.
  [[gnu::noinline]] void run(const char* /*op*/, const TensorSpan<const T, S>& input, const TensorSpan<T, S>& output,
                             const ActivationSetting& activation) const {
    const Strided<const T> from = transposed_matrix(input).transposed();
    const Strided<T> to = transposed_matrix(output).transposed();
    const std::int64_t rows = output.extent(0);
    const std::int64_t width = rows <= 2 ? 4 * panel_columns<T>() : panel_columns<T>();
    const std::int64_t across = divide_up(panels_.columns, width);
    const Team team(repays_threads(static_cast<double>(output.size()) * static_cast<double>(panels_.depth)));
    team.run(divide_up(rows, block_rows) * across, [&](std::int64_t task, std::int64_t /*member*/) {
      const std::int64_t row = task / across * block_rows;
      const std::int64_t column = task % across * width;
      run_block(from.from(row, 0), to.from(row, column), std::min(block_rows, rows - row), column,
                std::min(width, panels_.columns - column), activation);
    });
  }

 private:
  static constexpr std::int64_t block_rows = 16 * tile_rows;
  /// This much of a panel stays in the level 2 cache while the rows pass, or in the level 1 cache.
  static constexpr std::int64_t deep = 1024;
  static std::int64_t shallow() { return panel_columns<T>() == most_panel_columns<T> ? 128 : 256; }

  void run_block(Strided<const T> input, Strided<T> output, std::int64_t rows, std::int64_t column,
                 std::int64_t columns, const ActivationSetting& activation) const {
    alignas(host_alignment) T sums[block_rows * most_panel_columns<T>];
    const std::int64_t stride = round_up(columns, layer_lanes<T>());
    TileWork<T> work = panels_.product(input, weights_.data(), column, sums, stride);
    work.start = bias_.data() + column;
    // A few rows would wait for the weights, unless each block of those arrives during the one before.
    const bool looks_ahead = outgrows_cache_ && rows > tile_rows;
    const std::int64_t block_depth = looks_ahead && rows <= block_rows / 2 ? shallow() : deep;
    if (looks_ahead) work.ahead_step = divide_up(work.vector_step, divide_up(rows, tile_rows));
    for (std::int64_t left = panels_.depth;; left -= block_depth) {
      work.depth = std::min(left, block_depth);
      work.ahead = work.depth * work.vector_step;
      run_tiles(work, rows, columns);
      if (left <= block_depth) break;
      work.scalars += block_depth * work.scalar_step;
      work.vectors += block_depth * work.vector_step;
      work.start = sums;
      work.start_stride = stride;
    }
    activate_run(activation, sums, rows * stride);
    copy_plane<T>(output, {sums, stride, 1}, rows, columns);
  }

  Panels<T> panels_;
  Tensor<T> weights_;
  Tensor<T> bias_;
  bool outgrows_cache_;
};

TENSPAN_LAYER_INSTANCE(class CpuLinear<float, Host>);
TENSPAN_LAYER_INSTANCE(class CpuLinear<double, Host>);

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
