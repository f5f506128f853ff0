#pragma once

#include <algorithm>
#include <cstdint>

#include "tenspan/core/function_ref.hpp"
#include "tenspan/cpu/blocks/panels.hpp"
#include "tenspan/cpu/layers/linear.hpp"
#include "tenspan/cpu/memory/workspace.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// A product with weights in blocks. `T` is float.
template <class T>
class CpuBlockLinear {
 public:
  CpuBlockLinear(const char* op, const BlockMatrix<T>& matrix, const TensorSpan<const T>& bias, bool rounds_input,
                 const ActivationSetting& activation)
      : panels_(op, matrix, bias), rounds_input_(rounds_input), activation_(activation) {}

  /// Both are row-major, and the output has elements.
  [[gnu::noinline]] void run(const char* op, const T* input, std::int64_t rows, T* output) const {
    if (rounds_input_) return run_rounded(op, input, rows, output);
    if (rows <= most_single_rows || panels_.inputs == 0) return run_row_by_row(op, input, rows, output);
    run_dequantised(input, rows, output);
  }

 private:
  /// For more, it is quicker to turn the weights into floats once.
  static constexpr std::int64_t most_single_rows = 2;
  static constexpr std::int64_t piece_rows = 132;
  static_assert(piece_rows % tile_rows == 0);
  static constexpr std::int64_t piece_size = piece_rows * most_panel_columns<T>;
  /// A step's weights in float stay in the level 1 cache while the rows pass.
  static constexpr std::int64_t deepest_step = 288;
  static constexpr std::int64_t dequantised_size = 128 * most_panel_columns<T>;

  /// A rectangle of the output, in whole panels.
  struct Piece {
    std::int64_t row;
    std::int64_t rows;
    std::int64_t column;
    std::int64_t columns;
    /// Row-major room for unfinished sums.
    T* sums;
    /// That room again, or the output itself if whole panels fit it. Its writes are then spread out in time.
    T* result;
    std::int64_t result_stride;
  };

  [[nodiscard]] const LevelLoops<T>& loops() const {
    return panels_.bits == 4 ? chosen<BlockWeightLoops<T>>().nibbles : chosen<BlockWeightLoops<T>>().bytes;
  }

  /// The inputs are taken in even steps, of whole runs.
  [[nodiscard]] std::int64_t step_depth() const {
    const std::int64_t deepest = std::min(deepest_step, dequantised_size / panels_.width);
    return round_up(divide_up(panels_.depth, divide_up(panels_.depth, deepest)), panels_.run);
  }

  /// Shares the result among threads. No sum depends on how it is cut.
  void each_piece(std::int64_t rows, T* output, FunctionRef<void(const Piece&)> multiply) const {
    // Fetching a weight takes about as long as multiplying several rows by it.
    const double weights = static_cast<double>(panels_.inputs) * static_cast<double>(panels_.outputs);
    const Team team(repays_threads(weights * static_cast<double>(rows + 15)));
    const std::int64_t height = std::min(rows, piece_rows);
    const std::int64_t panels = divide_up(panels_.outputs, panels_.width);
    const std::int64_t fewest = divide_up(panels, piece_size / height / panels_.width);
    const std::int64_t across = std::min(round_up(fewest, team.size()), panels);
    team.run(divide_up(rows, height) * across, [&](std::int64_t task, std::int64_t /*member*/) {
      alignas(host_alignment) T sums[piece_size];
      const std::int64_t row = task / across * height;
      const std::int64_t column = task % across * panels / across * panels_.width;
      const std::int64_t end = (task % across + 1) * panels / across * panels_.width;
      T* const target = output + row * panels_.outputs + column;
      Piece piece{row, std::min(height, rows - row), column, end - column, sums, sums, end - column};
      const bool fits = end <= panels_.outputs;
      if (fits) {
        piece.result = target;
        piece.result_stride = panels_.outputs;
      }
      multiply(piece);
      activate_run(activation_, piece.result, piece.columns, piece.rows, piece.result_stride);
      if (fits) return;
      copy_plane<T>({target, panels_.outputs, 1}, {sums, piece.columns, 1}, piece.rows,
                    std::min(end, panels_.outputs) - column);
    });
  }

  void run_row_by_row(const char* op, const T* input, std::int64_t rows, T* output) const {
    const std::int64_t stride = panels_.depth + panels_.blocks;
    const Workspace<T> staged(op, rows * stride);
    for (std::int64_t row = 0; row < rows; ++row) {
      T* const padded = staged.data() + row * stride;
      std::fill(std::copy_n(input + row * panels_.inputs, panels_.inputs, padded), padded + panels_.depth, T(0));
      if (panels_.has_zeros())
        chosen<BlockWeightLoops<T>>().sum_blocks(padded, panels_.depth, panels_.block, padded + panels_.depth);
    }
    each_piece(rows, output, [&, multiply_row = loops().multiply_row](const Piece& piece) {
      for (std::int64_t column = 0; column < piece.columns; column += panels_.width) {
        for (std::int64_t row = 0; row < piece.rows; ++row) {
          const T* const padded = staged.data() + (piece.row + row) * stride;
          multiply_row(panels_.at(piece.column + column), padded, padded + panels_.depth,
                       piece.result + row * piece.result_stride + column);
        }
      }
    });
  }

  void run_dequantised(const T* input, std::int64_t rows, T* output) const {
    const std::int64_t depth = step_depth();
    each_piece(rows, output, [&](const Piece& piece) {
      for (std::int64_t first = 0; first < panels_.inputs; first += depth) {
        for (std::int64_t column = 0; column < piece.columns; column += panels_.width)
          add_step(input, piece, column, first, std::min(depth, panels_.inputs - first));
      }
    });
  }

  /// Adds to one panel of a piece the products of `count` inputs, from `first` on.
  void add_step(const T* input, const Piece& piece, std::int64_t column, std::int64_t first, std::int64_t count) const {
    alignas(host_alignment) T weights[dequantised_size];
    const BlockPanel panel = panels_.at(piece.column + column);
    loops().dequantise(panel, first, count, weights);
    const Strided<const T> part{input + piece.row * panels_.inputs + first, panels_.inputs, 1};
    const bool is_last = first + count == panels_.inputs;
    TileWork<T> work = Panels<T>(count, panels_.width)
                           .product(part, weights, 0, (is_last ? piece.result : piece.sums) + column,
                                    is_last ? piece.result_stride : piece.columns);
    work.start = first == 0 ? panel.bias : piece.sums + column;
    work.start_stride = first == 0 ? 0 : piece.columns;
    run_tiles(work, piece.rows, panels_.width);
  }

  void run_rounded(const char* op, const T* input, std::int64_t rows, T* output) const {
    static const bool has_quads = chosen<BlockWeightLoops<T>>().has_quads();
    const MultiplyRounded multiply = has_quads ? loops().multiply_quads : loops().multiply_bytes;
    const std::int64_t run_count = panels_.depth / panels_.run;
    const Workspace<RoundedRun> runs(op, rows * run_count);
    Partition(rows, 2 * panels_.inputs).run([&](std::int64_t row, std::int64_t end, std::int64_t /*member*/) {
      for (; row < end; ++row) {
        chosen<BlockWeightLoops<T>>().round_row(input + row * panels_.inputs, panels_.inputs, panels_.run,
                                                runs.data() + row * run_count);
      }
    });
    each_piece(rows, output, [&](const Piece& piece) {
      for (std::int64_t column = 0; column < piece.columns; column += panels_.width) {
        multiply(panels_.at(piece.column + column), runs.data() + piece.row * run_count, piece.rows,
                 piece.result + column, piece.result_stride);
      }
    });
  }

  BlockPanels<T> panels_;
  bool rounds_input_;
  ActivationSetting activation_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
