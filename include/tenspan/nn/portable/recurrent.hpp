#pragma once

#include <cstdint>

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

template <class Cell, class T, class S>
class PortableRecurrent {
 public:
  PortableRecurrent(const char* op, const CellWeights<T, S>& weights, bool rectifies)
      : input_(op, weights.input, weights.bias),
        recurrent_(op, weights.recurrent, weights.recurrent_bias),
        cell_(make_cell<Cell>(rectifies)) {}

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
      recurrent_.run(op, pass.hidden, of_hidden.span(), {});
      each_index_kernel(
          typename S::backend{}, device, batch * units,
          UpdateUnit<Cell, T>{cell_, step, units, pass.lengths != nullptr ? lengths.span().data() : nullptr,
                              of_input.span().data() + step * of_hidden.span().size(), of_hidden.span().data(),
                              pass.hidden.data(), pass.memory.data(), pass.output.data() + step * pass.output.stride(0),
                              pass.output.stride(1), pass.output.stride(2)});
    }
  }

 private:
  PortableLinear<T, S> input_;
  PortableLinear<T, S> recurrent_;
  Cell cell_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
