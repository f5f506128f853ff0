#pragma once

// A recurrent layer on the CPU. The input's products are made for many steps at once, and the hidden state's step by
// step. Both add in the same order however many rows they have, so feeding steps one at a time changes no bit.

#include <algorithm>
#include <cstdint>
#include <optional>

#include "tenspan/cpu/layers/linear.hpp"
#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/math/recurrence.hpp"

namespace tenspan::detail {

template <CellKind Kind, class T>
struct CellLoop {
  static constexpr Builds builds = hot_loops<T>;
  /// One step of one sequence, whose units fill whole registers.
  void (*update)(const T* of_input, const T* of_hidden, T* hidden, T* memory, std::int64_t units, CellOptions options);
  /// The state times a GRU's reset gate.
  void (*reset)(const T* of_input, const T* of_hidden, const T* hidden, T* scaled, std::int64_t units);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/layers/recurrent.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_LAYERS {

/// Weights and a bias for all gates, each of which is padded to whole registers.
template <class T>
class GateWeights {
 public:
  template <class S>
  GateWeights(const char* op, const TensorSpan<const T, S>& weight, const TensorSpan<const T, S>& bias, int gates)
      : panels_(weight.extent(1), gates * round_up(weight.extent(0) / gates, layer_lanes<T>())),
        weights_(packing_room<T>(op, panels_.size())),
        bias_(packing_room<T>(op, panels_.columns)) {
    const std::int64_t units = weight.extent(0) / gates;
    for (int gate = 0; gate < gates && units > 0; ++gate) {
      const std::int64_t column = gate * (panels_.columns / gates);
      if (panels_.depth > 0)
        panels_.pack(weights_.data(), 0, column, transposed_matrix(weight).from(0, gate * units), panels_.depth, units);
      for (std::int64_t unit = 0; unit < units && !bias.empty(); ++unit)
        bias_.data()[column + unit] = bias.data()[(gate * units + unit) * bias.stride(0)];
    }
  }

  [[nodiscard]] std::int64_t columns() const { return panels_.columns; }

  void multiply(Strided<const T> input, std::int64_t rows, T* result, std::int64_t stride) const {
    TileWork<T> work = panels_.product(input, weights_.data(), 0, result, stride);
    work.start = bias_.data();
    run_tiles(work, rows, panels_.columns);
  }

 private:
  Panels<T> panels_;
  Tensor<T> weights_;
  Tensor<T> bias_;
};

template <CellKind Kind, class T, class S>
class CpuRecurrent {
  using Cell = cell_t<Kind>;

 public:
  [[gnu::noinline]] CpuRecurrent(const char* op, const CellWeights<T, S>& weights, CellOptions options)
      : input_(op, weights.input, weights.bias, Cell::gates),
        recurrent_(recurrent_gates(op, weights, 0, options.resets_first ? 2 : Cell::gates)),
        padded_units_(input_.columns() / Cell::gates),
        stride_(input_.columns() + layer_lanes<T>()),
        options_(options) {
    if (options.resets_first) after_reset_.emplace(recurrent_gates(op, weights, 2, 3));
  }

  /// Threads share out the batch.
  [[gnu::noinline]] void run(const char* op, const Recurrence<T, S>& pass) const {
    const std::int64_t batch = pass.input.extent(1);
    const Team team(batch >= 2 * tile_rows && repays_threads(static_cast<double>(pass.output.size() * stride_)));
    const std::int64_t share = divide_up(batch, std::max(team.size(), divide_up(batch, most_rows)));
    const std::int64_t rows = std::max<std::int64_t>(share, std::min<std::int64_t>(batch, tile_rows));
    const std::int64_t steps = std::min(most_rows / rows, pass.input.extent(0));
    const std::int64_t tasks = divide_up(batch, rows);
    const Workspace<T> scratch(op, rows * (2 * padded_units_ + (1 + steps) * stride_), std::min(team.size(), tasks));
    team.run(tasks, [&](std::int64_t task, std::int64_t member) {
      T* const hidden = scratch.data(member);
      T* const memory = hidden + rows * padded_units_;
      T* const of_hidden = memory + rows * padded_units_;
      run_block(
          pass,
          {task * rows, std::min(rows, batch - task * rows), hidden, memory, of_hidden, of_hidden + rows * stride_},
          steps);
    });
  }

 private:
  static constexpr std::int64_t most_rows = 16 * tile_rows;

  /// Some sequences of the batch, with room for their state and products.
  struct Block {
    std::int64_t first;
    std::int64_t rows;
    T* hidden;
    T* memory;
    T* of_hidden;
    T* of_input;
  };

  static GateWeights<T> recurrent_gates(const char* op, const CellWeights<T, S>& weights, int first, int end) {
    return {op, weights.of_gates(weights.recurrent, first, end), weights.of_gates(weights.recurrent_bias, first, end),
            end - first};
  }

  void run_block(const Recurrence<T, S>& pass, const Block& block, std::int64_t steps_at_once) const {
    const std::int64_t units = pass.hidden.extent(1);
    const Strided<T> states[] = {{pass.hidden.data() + block.first * units, units, 1},
                                 {pass.memory.data() + block.first * units, units, 1}};
    T* const own[] = {block.hidden, block.memory};
    std::fill(block.hidden, block.of_hidden, T(0));
    for (int state = 0; state <= int{Cell::has_memory}; ++state)
      copy_plane<T>({own[state], padded_units_, 1}, {states[state].data, units, 1}, block.rows, units);
    const std::int64_t steps = pass.input.extent(0);
    for (std::int64_t done = 0; done < steps; done += steps_at_once) {
      const std::int64_t count = std::min(steps_at_once, steps - done);
      const std::int64_t first = pass.backwards ? steps - done - count : done;
      multiply_inputs(pass, block, first, count);
      for (std::int64_t index = 0; index < count; ++index) {
        const std::int64_t within = pass.backwards ? count - 1 - index : index;
        run_step(pass, block, first + within, block.of_input + within * block.rows * stride_);
      }
    }
    for (int state = 0; state <= int{Cell::has_memory}; ++state)
      copy_plane<T>(states[state], {own[state], padded_units_, 1}, block.rows, units);
  }

  /// As one product if the rows of all the steps lie evenly apart, and else along the longer axis.
  void multiply_inputs(const Recurrence<T, S>& pass, const Block& block, std::int64_t first, std::int64_t count) const {
    const Strides& strides = pass.input.layout().strides();
    const T* const start = pass.input.data() + first * strides[0] + block.first * strides[1];
    if (strides[0] == block.rows * strides[1])
      return input_.multiply({start, strides[1], strides[2]}, count * block.rows, block.of_input, stride_);
    const bool by_row = count > block.rows;
    for (std::int64_t row = 0; by_row && row < block.rows; ++row) {
      input_.multiply({start + row * strides[1], strides[0], strides[2]}, count, block.of_input + row * stride_,
                      block.rows * stride_);
    }
    for (std::int64_t step = 0; !by_row && step < count; ++step) {
      input_.multiply({start + step * strides[0], strides[1], strides[2]}, block.rows,
                      block.of_input + step * block.rows * stride_, stride_);
    }
  }

  /// A GRU has no memory, so that room holds the scaled state.
  void multiply_after_reset(const Block& block, const T* of_input) const {
    const auto reset = chosen<CellLoop<Kind, T>>().reset;
    for (std::int64_t row = 0; row < block.rows; ++row) {
      reset(of_input + row * stride_, block.of_hidden + row * stride_, block.hidden + row * padded_units_,
            block.memory + row * padded_units_, padded_units_);
    }
    after_reset_->multiply({block.memory, padded_units_, 1}, block.rows, block.of_hidden + 2 * padded_units_, stride_);
  }

  void run_step(const Recurrence<T, S>& pass, const Block& block, std::int64_t step, const T* of_input) const {
    const Strides& strides = pass.output.layout().strides();
    const Strided<T> output{pass.output.data() + step * strides[0] + block.first * strides[1], strides[1], strides[2]};
    const std::int64_t units = pass.hidden.extent(1);
    const auto has_ended = [&](std::int64_t row) {
      return pass.lengths != nullptr && step >= pass.lengths[block.first + row];
    };
    const auto update = chosen<CellLoop<Kind, T>>().update;
    recurrent_.multiply({block.hidden, padded_units_, 1}, block.rows, block.of_hidden, stride_);
    if (Kind == CellKind::gru && after_reset_) multiply_after_reset(block, of_input);
    for (std::int64_t row = 0; row < block.rows; ++row) {
      if (has_ended(row)) continue;
      update(of_input + row * stride_, block.of_hidden + row * stride_, block.hidden + row * padded_units_,
             block.memory + row * padded_units_, padded_units_, options_);
    }
    copy_plane<T>(output, {block.hidden, padded_units_, 1}, block.rows, units);
    for (std::int64_t row = 0; row < block.rows; ++row) {
      for (std::int64_t unit = 0; has_ended(row) && unit < units; ++unit) *output.at(row, unit) = 0;
    }
  }

  GateWeights<T> input_;
  GateWeights<T> recurrent_;
  /// The last gate of a GRU that resets first. `recurrent_` then has only the other two.
  std::optional<GateWeights<T>> after_reset_;
  std::int64_t padded_units_;
  /// Of the products' rows, which must not compete for one set of the cache.
  std::int64_t stride_;
  CellOptions options_;
};

TENSPAN_LAYER_INSTANCE(class CpuRecurrent<CellKind::lstm, float, Host>);
TENSPAN_LAYER_INSTANCE(class CpuRecurrent<CellKind::lstm, double, Host>);
TENSPAN_LAYER_INSTANCE(class CpuRecurrent<CellKind::gru, float, Host>);
TENSPAN_LAYER_INSTANCE(class CpuRecurrent<CellKind::gru, double, Host>);
TENSPAN_LAYER_INSTANCE(class CpuRecurrent<CellKind::plain, float, Host>);
TENSPAN_LAYER_INSTANCE(class CpuRecurrent<CellKind::plain, double, Host>);

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
