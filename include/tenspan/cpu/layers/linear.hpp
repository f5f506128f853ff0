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

/// The same where each element of one operand serves so many rows. Few rows wait for memory, which threads also share.
inline bool repays_threads(double multiply_adds, std::int64_t rows) {
  constexpr double reading_cost = 24;
  return repays_threads(multiply_adds * (1 + reading_cost / static_cast<double>(rows)));
}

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
    const Team team(repays_threads(static_cast<double>(output.size()) * static_cast<double>(panels_.depth), rows));
    const std::int64_t block_rows = round_up(divide_up(rows, divide_up(rows, most_rows)), tile_rows);
    team.run(divide_up(rows, block_rows) * across, [&](std::int64_t task, std::int64_t /*member*/) {
      const std::int64_t row = task / across * block_rows;
      const std::int64_t column = task % across * width;
      run_block(from.from(row, 0), to.from(row, column), std::min(block_rows, rows - row), column,
                std::min(width, panels_.columns - column), activation);
    });
  }

 private:
  static constexpr std::int64_t most_rows = 24 * tile_rows;

  /// How much of a panel stays in the level 2 cache while the rows pass. If the rows are few, the widest panels are
  /// better taken in parts that fit the level 1 cache.
  static std::int64_t depth_at_once(std::int64_t rows, bool looks_ahead) {
    if (panel_columns<T>() < most_panel_columns<T>) return 2048;
    return looks_ahead && rows <= 8 * tile_rows ? 128 : 1024;
  }

  void run_block(Strided<const T> input, Strided<T> output, std::int64_t rows, std::int64_t column,
                 std::int64_t columns, const ActivationSetting& activation) const {
    alignas(host_alignment) T room[most_rows * most_panel_columns<T>];
    const std::int64_t padded = round_up(columns, layer_lanes<T>());
    const bool is_direct = activation.kind == ActivationKind::none && output.column_stride == 1 && padded == columns;
    T* const sums = is_direct ? output.data : room;
    const std::int64_t stride = is_direct ? output.row_stride : padded;
    TileWork<T> work = panels_.product(input, weights_.data(), column, sums, stride);
    work.start = bias_.data() + column;
    work.prefetches = is_direct;
    // A few rows would wait for the weights, unless each block of those arrives during the one before.
    const bool looks_ahead = outgrows_cache_ && rows > tile_rows;
    const std::int64_t block_depth = depth_at_once(rows, looks_ahead);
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
    if (is_direct) return;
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
