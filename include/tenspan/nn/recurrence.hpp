#pragma once

// What the recurrent layers share: their directions, their checks and their handling of the state.

#include <cstdint>
#include <optional>
#include <type_traits>

#include "tenspan/cpu/layers/recurrent.hpp"
#include "tenspan/nn/portable/recurrent.hpp"
#include "tenspan/nn/sequences.hpp"

namespace tenspan {
namespace nn {

/// The weights of one direction of a recurrent layer, in PyTorch's shapes and order of gates. The layer copies them.
template <class T, Space S = Host>
struct RecurrentWeights {
  /// `(gates * units, width)`.
  Tensor<const T, Dense<S>> input;
  /// `(gates * units, units)`.
  Tensor<const T, Dense<S>> recurrent;
  /// `(gates * units,)`, or none.
  Tensor<const T, Dense<S>> bias{};
  /// The same. Only in a GRU does it differ from adding it to `bias`.
  Tensor<const T, Dense<S>> recurrent_bias{};
};

/// The settings of a recurrent layer.
struct RecurrentOptions {
  /// Whether sequences are `(batch, steps, width)`. The state's shape stays the same.
  bool batch_first = false;
  /// Whether a layer of one direction runs from the last step to the first.
  bool reverse = false;
  /// Whether an `Rnn` applies `relu` in place of `tanh`.
  bool relu = false;
  /// Whether a `Gru`'s reset gate scales the state before the recurrent product, and not that product. ONNX's does by
  /// default, and PyTorch's does not.
  bool reset_first = false;
};

}  // namespace nn

namespace detail::inline TENSPAN_BUILD {

/// The tensors of one call. A cell with no memory has its hidden state in that place too.
template <class T, class S>
struct RecurrentCall {
  const TensorSpan<const T, S>& input;
  const TensorSpan<const T, S>& hidden;
  const TensorSpan<const T, S>& memory;
  nn::Lengths lengths;
};

template <class Cell, class T, class S>
class RecurrentCore {
  static_assert(layers_take<T>());

 public:
  using Weights = nn::RecurrentWeights<T, S>;

  [[gnu::noinline]] RecurrentCore(const char* op, const Weights& first, const Weights* second,
                                  const nn::RecurrentOptions& options)
      : op_(op),
        options_(options),
        width_(first.input.rank() == 2 ? first.input.extent(1) : 0),
        units_(first.recurrent.rank() == 2 ? first.recurrent.extent(1) : 0),
        device_(first.input.device()),
        first_(packed(first)) {
    if (second != nullptr && options.reverse) fail<ValueError>("{}: a bidirectional layer cannot be reversed", op);
    if (second != nullptr) second_.emplace(packed(*second));
  }

  [[nodiscard]] Shape state_shape(std::int64_t batch) const { return {directions(), batch, units_}; }

  [[nodiscard]] Tensor<T, Dense<S>> zero_state(std::int64_t batch) const {
    return zeros<T, S>(state_shape(batch), on_device(device_));
  }

  [[nodiscard]] Tensor<T, Dense<S>> allocate(const Shape& shape) const {
    return allocate_tensor<T, S>(op_, shape, device_);
  }

  /// Checks a call, and gives the shape of its outputs.
  [[nodiscard]] Shape check(const RecurrentCall<T, S>& call) const {
    const Shape& shape = call.input.shape();
    if (shape.size() != 3 || shape[2] != width_) {
      fail<ShapeError>("{}: the input has shape {}, not ({}, {})", op_, shape,
                       options_.batch_first ? "batch, steps" : "steps, batch", width_);
    }
    const std::int64_t batch = shape[options_.batch_first ? 0 : 1];
    check_shape(op_, "the hidden state", call.hidden.shape(), state_shape(batch));
    check_shape(op_, "the cell state", call.memory.shape(), state_shape(batch));
    if (!call.lengths.empty()) check_lengths(op_, call.lengths, batch, shape[options_.batch_first ? 1 : 0]);
    common_device(op_, device_, {checked_input(call.input), checked_input(call.hidden), checked_input(call.memory)});
    return shape.with(2, directions() * units_);
  }

  /// Checks a call and its given results, and runs it.
  [[gnu::noinline]] void run_into(const RecurrentCall<T, S>& call, const Into<T, S>& outputs,
                                  const TensorSpan<T, S>& hidden, const TensorSpan<T, S>& memory) const {
    const Shape shape = check(call);
    const CheckedInput results[] = {checked_input(outputs.span), checked_input(hidden), checked_input(memory)};
    for (int state = 1; state <= 1 + int{Cell::has_memory}; ++state) {
      common_device(op_, device_, {results[state]});
      if (!check_output(op_, results[state], call.hidden.shape(), InPlace::never,
                        {results, static_cast<std::size_t>(state)}))
        fail<ValueError>("{}: the outputs and the new state overlap one another", op_);
    }
    const auto kernel = [&](const TensorSpan<T, S>& result) { run(call, result, hidden, memory); };
    produce<T, S>(op_, outputs, shape, InPlace::never, kernel, call.input);
  }

  /// The state is read before anything is written, and written last, so it may lie anywhere.
  [[gnu::noinline]] void run(const RecurrentCall<T, S>& call, const TensorSpan<T, S>& result,
                             const TensorSpan<T, S>& hidden, const TensorSpan<T, S>& memory) const {
    const Readable<T, S> input(op_, call.input);
    const Temporary<Computed, S> new_hidden(op_, hidden.shape(), device_);
    const Temporary<Computed, S> new_memory(op_, Cell::has_memory ? hidden.shape() : Shape{0}, device_);
    astype<Computed>(call.hidden, into(new_hidden.span()));
    if constexpr (Cell::has_memory) astype<Computed>(call.memory, into(new_memory.span()));
    write_through(op_, result, false, [&](const TensorSpan<Computed, S>& output) {
      const auto& own_memory = Cell::has_memory ? new_memory.span() : new_hidden.span();
      first_.run(op_, pass(0, input.span(), output, new_hidden.span(), own_memory, call.lengths));
      if (second_) second_->run(op_, pass(1, input.span(), output, new_hidden.span(), own_memory, call.lengths));
    });
    astype<T>(new_hidden.span(), into(hidden));
    if constexpr (Cell::has_memory) astype<T>(new_memory.span(), into(memory));
  }

 private:
  using Computed = compute_t<T>;
  using Values = TensorSpan<Computed, S>;
  using Kernel = std::conditional_t<HostAccessible<S>, CpuRecurrent<Cell::kind, Computed, S>,
                                    PortableRecurrent<Cell, Computed, S>>;

  [[nodiscard]] std::int64_t directions() const { return second_ ? 2 : 1; }

  [[nodiscard]] Kernel packed(const Weights& weights) const {
    if (weights.input.rank() != 2 || weights.recurrent.rank() != 2) {
      fail<ShapeError>("{}: the weights have shapes {} and {}, not ({} * units, width) and ({} * units, units)", op_,
                       weights.input.shape(), weights.recurrent.shape(), Cell::gates, Cell::gates);
    }
    const std::int64_t rows = Cell::gates * units_;
    check_shape(op_, "the recurrent weight", weights.recurrent.shape(), {rows, units_});
    check_shape(op_, "the input weight", weights.input.shape(), {rows, width_});
    check_optional(op_, "the bias", weights.bias.tensor_span(), {rows}, device_);
    check_optional(op_, "the recurrent bias", weights.recurrent_bias.tensor_span(), {rows}, device_);
    common_device(op_, device_,
                  {checked_input(weights.input.tensor_span()), checked_input(weights.recurrent.tensor_span())});
    const Readable<T, S> input(op_, weights.input.tensor_span());
    const Readable<T, S> recurrent(op_, weights.recurrent.tensor_span());
    const Readable<T, S> bias(op_, weights.bias.tensor_span());
    const Readable<T, S> recurrent_bias(op_, weights.recurrent_bias.tensor_span());
    if (options_.relu && Cell::kind != CellKind::plain) fail<ValueError>("{}: only an Rnn takes the option relu", op_);
    if (options_.reset_first && Cell::kind != CellKind::gru)
      fail<ValueError>("{}: only a Gru takes the option reset_first", op_);
    return {op_,
            {input.span(), recurrent.span(), bias.span(), recurrent_bias.span()},
            {options_.relu, options_.reset_first}};
  }

  [[nodiscard]] Recurrence<Computed, S> pass(std::int64_t direction, const TensorSpan<const Computed, S>& input,
                                             const Values& output, const Values& hidden, const Values& memory,
                                             nn::Lengths lengths) const {
    const Values own = second_ ? output.slice_axis(2, range(direction * units_, (direction + 1) * units_)) : output;
    return {options_.batch_first ? input.transpose(0, 1) : input,
            options_.batch_first ? own.transpose(0, 1) : own,
            hidden.slice(direction),
            memory.slice(direction),
            lengths.empty() ? nullptr : lengths.data(),
            direction == 1 || options_.reverse};
  }

  const char* op_;
  nn::RecurrentOptions options_;
  std::int64_t width_;
  std::int64_t units_;
  int device_;
  Kernel first_;
  std::optional<Kernel> second_;
};

TENSPAN_INSTANCE(class RecurrentCore<LstmCell, float, Host>);
TENSPAN_INSTANCE(class RecurrentCore<GruCell, float, Host>);
TENSPAN_INSTANCE(class RecurrentCore<PlainCell, float, Host>);

}  // namespace detail::inline TENSPAN_BUILD
}  // namespace tenspan
