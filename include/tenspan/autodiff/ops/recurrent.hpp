#pragma once

// The recurrent layers' functions, for variables. Each runs one direction.

#include <cstdint>
#include <vector>

#include "tenspan/autodiff/ops/indexing.hpp"
#include "tenspan/autodiff/rules/layers/recurrent.hpp"

namespace tenspan {
namespace nn {

/// `RecurrentWeights` as variables. Give one that is not to be trained through `detach`.
template <class T, Space S = Host>
struct RecurrentVariables {
  /// `(gates * units, width)`.
  Variable<T, S> input;
  /// `(gates * units, units)`.
  Variable<T, S> recurrent;
  /// `(gates * units,)`, or none.
  Variable<T, S> bias{};
  /// The same.
  Variable<T, S> recurrent_bias{};
};

/// An `LstmState` as variables. A part that is left out is zeros.
template <class T, Space S = Host>
struct LstmVariables {
  /// The last output.
  Variable<T, S> hidden{};
  /// The memory.
  Variable<T, S> cell{};
};

/// What a recurrent layer returns for variables.
template <class T, Space S, class State>
struct RecurrentVariableResult {
  /// The hidden state after each step.
  Variable<T, S> outputs;
  /// After each sequence's last step.
  State state;
};

/// `PackedSequences` as a variable.
template <class T, Space S = Host>
struct PackedVariable {
  /// `(sum of the lengths, ...)`.
  Variable<T, S> data;
  /// In the batch's own order.
  std::vector<std::int64_t> lengths;
};

}  // namespace nn

namespace detail::autodiff::inline TENSPAN_BUILD {

template <class A>
using VariableLike = Variable<element_t<A>, space_t<A>>;

template <class A>
using VariablesLike = nn::RecurrentVariables<element_t<A>, space_t<A>>;

template <class T, class S>
nn::RecurrentWeights<T, S> values_of(const nn::RecurrentVariables<T, S>& weights) {
  return {weights.input.value(), weights.recurrent.value(), weights.bias.value(), weights.recurrent_bias.value()};
}

/// A part of a state, or zeros if it is left out. A layer only reads it, and refuses an input of another rank.
template <class T, class S>
DenseIn<T, S> state_or_zeros(const Variable<T, S>& part, const Shape& input,
                             const nn::RecurrentVariables<T, S>& weights, const nn::RecurrentOptions& options) {
  if (!is_left_out(part.shape())) return viewed(part.value(), {part.value().layout()});
  const std::int64_t batch = input.size() == 3 ? input[options.batch_first ? 0 : 1] : 0;
  const std::int64_t units = weights.recurrent.rank() == 2 ? weights.recurrent.extent(1) : 0;
  return zeros<T, S>({1, batch, units}, on_device(weights.input.device()));
}

template <CellKind Kind, template <class, class> class Layer, class A, class T, class S>
nn::RecurrentVariableResult<T, S, Variable<T, S>> record_with_hidden_state(const char* op, const A& input,
                                                                           const Variable<T, S>& state,
                                                                           const nn::RecurrentVariables<T, S>& weights,
                                                                           const nn::RecurrentOptions& options,
                                                                           nn::Lengths lengths) {
  const auto [outputs, next] = Layer<T, S>(values_of(weights), options)(
      span_beside<A>(input), state_or_zeros(state, input.shape(), weights, options), lengths);
  Recorder recorder =
      begin_record(op, RecurrentRule{{}, Kind, options, {lengths.begin(), lengths.end()}}, outputs, 2, input, state,
                   Absent{}, weights.input, weights.recurrent, weights.bias, weights.recurrent_bias);
  return {output_of(recorder, outputs), output_of(recorder, next)};
}

}  // namespace detail::autodiff::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

/// The input is a variable or a tensor, and `{}` is a state of zeros.
template <detail::autodiff::VariableOrTensor A>
auto lstm(const A& input, const LstmVariables<element_t<A>, space_t<A>>& state,
          const detail::autodiff::VariablesLike<A>& weights, const RecurrentOptions& options = {},
          Lengths lengths = {}) {
  using namespace detail::autodiff;
  using T = element_t<A>;
  using S = space_t<A>;
  const LstmState<T, S> first{state_or_zeros(state.hidden, input.shape(), weights, options),
                              state_or_zeros(state.cell, input.shape(), weights, options)};
  const auto [outputs, next] = Lstm<T, S>(values_of(weights), options)(span_beside<A>(input), first, lengths);
  Recorder recorder = begin_record(
      "lstm", RecurrentRule{{}, detail::CellKind::lstm, options, {lengths.begin(), lengths.end()}}, outputs, 3, input,
      state.hidden, state.cell, Absent{}, weights.input, weights.recurrent, weights.bias, weights.recurrent_bias);
  return RecurrentVariableResult<T, S, LstmVariables<T, S>>{
      output_of(recorder, outputs), {output_of(recorder, next.hidden), output_of(recorder, next.cell)}};
}

template <detail::autodiff::VariableOrTensor A>
auto gru(const A& input, const detail::autodiff::VariableLike<A>& state,
         const detail::autodiff::VariablesLike<A>& weights, const RecurrentOptions& options = {},
         Lengths lengths = {}) {
  return detail::autodiff::record_with_hidden_state<detail::CellKind::gru, Gru>("gru", input, state, weights, options,
                                                                                lengths);
}

template <detail::autodiff::VariableOrTensor A>
auto rnn(const A& input, const detail::autodiff::VariableLike<A>& state,
         const detail::autodiff::VariablesLike<A>& weights, const RecurrentOptions& options = {},
         Lengths lengths = {}) {
  return detail::autodiff::record_with_hidden_state<detail::CellKind::plain, Rnn>("rnn", input, state, weights, options,
                                                                                  lengths);
}

template <class T, class S>
PackedVariable<T, S> pack_sequences(const Variable<T, S>& padded, Lengths lengths, const PackOptions& options = {}) {
  auto [data, own] = pack_sequences(padded.value(), lengths, options);
  const auto places = detail::packed_places<S>(lengths, padded.extent(options.batch_first ? 1 : 0), options.batch_first,
                                               padded.device());
  const auto rows = reshape(padded, padded.shape().without(0).with(0, padded.extent(0) * padded.extent(1)));
  return {detail::autodiff::record("pack_sequences", detail::autodiff::TakeRule{{}, 0}, data, rows, places),
          std::move(own)};
}

template <class T, class S>
Variable<T, S> unpack_sequences(const PackedVariable<T, S>& packed, const UnpackOptions& options = {}) {
  const auto& data = packed.data.value();
  const auto padded = unpack_sequences<T, S>(
      PackedSequences<T, S>{detail::autodiff::viewed(data, {data.layout()}), packed.lengths}, options);
  const auto places = detail::packed_places<S>(packed.lengths, padded.extent(options.batch_first ? 1 : 0),
                                               options.batch_first, padded.device());
  const auto rows = padded.view(data.shape().with(0, padded.extent(0) * padded.extent(1)));
  return detail::autodiff::record("unpack_sequences", detail::autodiff::SegmentRule{{}, false}, rows, packed.data,
                                  places)
      .view(padded.shape());
}

}  // namespace nn::inline TENSPAN_BUILD

/// Both parts as constants, to carry a state into the next step of training.
template <class T, class S>
nn::LstmVariables<T, S> detach(const nn::LstmVariables<T, S>& state) {
  return {detach(state.hidden), detach(state.cell)};
}

}  // namespace tenspan
