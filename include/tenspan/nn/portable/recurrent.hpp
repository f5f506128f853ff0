#pragma once

#include <cstdint>
#include <optional>

#include "tenspan/math/recurrence.hpp"
#include "tenspan/nn/portable/linear.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class Cell, class T>
struct UpdateUnit {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t index) const {
    const std::int64_t row = index / units;
    T& result = output[row * row_stride + index % units * unit_stride];
    result = 0;
    if (lengths != nullptr && step >= lengths[row]) return;
    const std::int64_t first = row * Cell::gates * units + index % units;
    T new_hidden = hidden[index];
    T new_memory = memory[index];
    cell(Gates<T>{of_input + first, of_hidden + first, units}, new_hidden, new_memory);
    if constexpr (Cell::has_memory) memory[index] = new_memory;
    result = hidden[index] = new_hidden;
  }

  Cell cell;
  std::int64_t step;
  std::int64_t units;
  const std::int64_t* lengths;
  const T* of_input;
  const T* of_hidden;
  T* hidden;
  T* memory;
  T* output;
  std::int64_t row_stride;
  std::int64_t unit_stride;
};

/// The state times a GRU's reset gate.
template <class T>
struct ResetUnit {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t index) const {
    const std::int64_t first = index / units * GruCell::gates * units + index % units;
    scaled[index] = gate_of(of_input[first] + of_hidden[first]) * hidden[index];
  }

  std::int64_t units;
  const T* of_input;
  const T* of_hidden;
  const T* hidden;
  T* scaled;
};

template <class Cell, class T, class S>
class PortableRecurrent {
 public:
  PortableRecurrent(const char* op, const CellWeights<T, S>& weights, CellOptions options)
      : input_(op, weights.input, weights.bias),
        recurrent_(recurrent_gates(op, weights, 0, options.resets_first ? 2 : Cell::gates)),
        cell_(make_cell<Cell>(options)) {
    if (options.resets_first) after_reset_.emplace(recurrent_gates(op, weights, 2, 3));
  }

  void run(const char* op, const Recurrence<T, S>& pass) const {
    const std::int64_t steps = pass.input.extent(0);
    const std::int64_t batch = pass.input.extent(1);
    const std::int64_t units = pass.hidden.extent(1);
    const int device = pass.output.device();
    const Temporary<std::int64_t, S> lengths(op, {pass.lengths != nullptr ? batch : 0}, device);
    if (pass.lengths != nullptr) to<S>(TensorSpan<const std::int64_t>(pass.lengths, {batch}), into(lengths.span()));
    const Readable<T, S> input(op, pass.input, true);
    const Temporary<T, S> of_input(op, {steps * batch, Cell::gates * units}, device);
    const Temporary<T, S> of_hidden(op, {batch, Cell::gates * units}, device);
    input_.run(op, input.span().view({steps * batch, pass.input.extent(2)}), of_input.span(), {});
    for (std::int64_t done = 0; done < steps; ++done) {
      const std::int64_t step = pass.backwards ? steps - 1 - done : done;
      const T* const of_step = of_input.span().data() + step * of_hidden.span().size();
      multiply_state(op, pass.hidden, of_step, of_hidden.span());
      each_index_kernel(
          typename S::backend{}, device, batch * units,
          UpdateUnit<Cell, T>{cell_, step, units, pass.lengths != nullptr ? lengths.span().data() : nullptr, of_step,
                              of_hidden.span().data(), pass.hidden.data(), pass.memory.data(),
                              pass.output.data() + step * pass.output.stride(0), pass.output.stride(1),
                              pass.output.stride(2)});
    }
  }

 private:
  static PortableLinear<T, S> recurrent_gates(const char* op, const CellWeights<T, S>& weights, int first, int end) {
    return {op, weights.of_gates(weights.recurrent, first, end), weights.of_gates(weights.recurrent_bias, first, end)};
  }

  void multiply_state(const char* op, const TensorSpan<T, S>& hidden, const T* of_input,
                      const TensorSpan<T, S>& of_hidden) const {
    if (!after_reset_) return recurrent_.run(op, hidden, of_hidden, {});
    const std::int64_t units = hidden.extent(1);
    const Temporary<T, S> scaled(op, hidden.shape(), hidden.device());
    recurrent_.run(op, hidden, of_hidden.slice_axis(1, range(0, 2 * units)), {});
    each_index_kernel(typename S::backend{}, hidden.device(), hidden.size(),
                      ResetUnit<T>{units, of_input, of_hidden.data(), hidden.data(), scaled.span().data()});
    after_reset_->run(op, scaled.span(), of_hidden.slice_axis(1, range(2 * units, 3 * units)), {});
  }

  PortableLinear<T, S> input_;
  PortableLinear<T, S> recurrent_;
  /// The last gate of a GRU that resets first. `recurrent_` then has only the other two.
  std::optional<PortableLinear<T, S>> after_reset_;
  Cell cell_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
