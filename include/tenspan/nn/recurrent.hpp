#pragma once

// Recurrent layers. A sequence is `(steps, batch, width)`, and a state `(directions, batch, units)`. The outputs are
// `(steps, batch, directions * units)`, forward ones first. With lengths, a sequence's outputs are zero past its end,
// and its padding has no effect.

#include <cstdint>
#include <utility>

#include "tenspan/nn/recurrence.hpp"

namespace tenspan {
namespace nn {

/// What an `Lstm` carries from one call to the next. The two may be views of one tensor.
template <class T, Space S = Host>
struct LstmState {
  /// The last output.
  Tensor<T, Dense<S>> hidden;
  /// The memory.
  Tensor<T, Dense<S>> cell;
};

/// What a recurrent layer returns.
template <class T, Space S, class State>
struct RecurrentResult {
  /// The hidden state after each step.
  Tensor<T, Dense<S>> outputs;
  /// After each sequence's last step.
  State state;
};

}  // namespace nn

namespace detail::exposed::inline TENSPAN_BUILD {

/// A recurrent layer whose state is one tensor.
template <class Cell, class T, class S>
class HiddenStateLayer {
  using Span = TensorSpan<const T, S>;
  using Weights = nn::RecurrentWeights<T, S>;
  static constexpr const char* op = Cell::gates == 1 ? "rnn" : "gru";

 public:
  /// A layer of one direction.
  explicit HiddenStateLayer(const Weights& weights, const nn::RecurrentOptions& options = {})
      : core_(op, weights, nullptr, options) {}
  /// A bidirectional one.
  HiddenStateLayer(const Weights& forward, const Weights& backward, const nn::RecurrentOptions& options = {})
      : core_(op, forward, &backward, options) {}

  /// The state to start from.
  [[nodiscard]] Tensor<T, Dense<S>> zero_state(std::int64_t batch) const { return core_.zero_state(batch); }

  /// Runs over a batch of sequences. The given state stays as it is.
  nn::RecurrentResult<T, S, Tensor<T, Dense<S>>> operator()(const Span& input, const Span& state,
                                                            nn::Lengths lengths = {}) const {
    const RecurrentCall<T, S> call{input, state, state, lengths};
    auto outputs = core_.allocate(core_.check(call));
    auto next = core_.allocate(state.shape());
    core_.run(call, outputs, next, next);
    return {std::move(outputs), std::move(next)};
  }

  /// The same into given tensors. The new state may lie over the old.
  void operator()(const Span& input, const Span& state, nn::Lengths lengths, const Into<T, S>& outputs,
                  const Into<T, S>& next) const {
    core_.run_into({input, state, state, lengths}, outputs, next.span, next.span);
  }

  /// The same for sequences with no padding.
  void operator()(const Span& input, const Span& state, const Into<T, S>& outputs, const Into<T, S>& next) const {
    (*this)(input, state, {}, outputs, next);
  }

  /// Refuses a variable.
  template <LooksLikeVariable A, class State = Span>
  nn::RecurrentResult<T, S, Tensor<T, Dense<S>>> operator()(const A& /*input*/, const State& /*state*/,
                                                            nn::Lengths /*lengths*/ = {}) const {
    static_assert(never<A>, "a layer object has no gradient: call nn::gru or nn::rnn with the weights");
    return {};
  }

 private:
  RecurrentCore<Cell, T, S> core_;
};

}  // namespace detail::exposed::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

/// A long short-term memory, whose gates are in the order input, forget, cell, output.
template <class T, Space S = Host>
class Lstm {
  using Span = TensorSpan<const T, S>;
  using State = LstmState<T, S>;

 public:
  /// A layer of one direction.
  explicit Lstm(const RecurrentWeights<T, S>& weights, const RecurrentOptions& options = {})
      : core_("lstm", weights, nullptr, options) {}
  /// A bidirectional one.
  Lstm(const RecurrentWeights<T, S>& forward, const RecurrentWeights<T, S>& backward,
       const RecurrentOptions& options = {})
      : core_("lstm", forward, &backward, options) {}

  /// The state to start from.
  [[nodiscard]] State zero_state(std::int64_t batch) const {
    return {core_.zero_state(batch), core_.zero_state(batch)};
  }

  /// Runs over a batch of sequences. The given state stays as it is.
  RecurrentResult<T, S, State> operator()(const Span& input, const State& state, Lengths lengths = {}) const {
    const detail::RecurrentCall<T, S> call{input, state.hidden.const_tensor_span(), state.cell.const_tensor_span(),
                                           lengths};
    auto outputs = core_.allocate(core_.check(call));
    State next{core_.allocate(state.hidden.shape()), core_.allocate(state.cell.shape())};
    core_.run(call, outputs, next.hidden, next.cell);
    return {std::move(outputs), std::move(next)};
  }

  /// The same into given tensors. The new state may lie over the old.
  void operator()(const Span& input, const State& state, Lengths lengths, const Into<T, S>& outputs,
                  const Into<T, S>& hidden, const Into<T, S>& cell) const {
    core_.run_into({input, state.hidden.const_tensor_span(), state.cell.const_tensor_span(), lengths}, outputs,
                   hidden.span, cell.span);
  }

  /// The same for sequences with no padding.
  void operator()(const Span& input, const State& state, const Into<T, S>& outputs, const Into<T, S>& hidden,
                  const Into<T, S>& cell) const {
    (*this)(input, state, {}, outputs, hidden, cell);
  }

  /// Refuses a variable.
  template <detail::LooksLikeVariable A, class Given = State>
  RecurrentResult<T, S, State> operator()(const A& /*input*/, const Given& /*state*/, Lengths /*lengths*/ = {}) const {
    static_assert(detail::never<A>, "a layer object has no gradient: call nn::lstm with the weights");
    return {};
  }

 private:
  detail::RecurrentCore<detail::LstmCell, T, S> core_;
};

/// A gated recurrent unit, whose gates are in the order reset, update, new. The reset gate scales the recurrent
/// product, or with `reset_first` the state.
template <class T, Space S = Host>
class Gru : public detail::exposed::HiddenStateLayer<detail::GruCell, T, S> {
 public:
  using detail::exposed::HiddenStateLayer<detail::GruCell, T, S>::HiddenStateLayer;
};

/// A plain recurrent layer.
template <class T, Space S = Host>
class Rnn : public detail::exposed::HiddenStateLayer<detail::PlainCell, T, S> {
 public:
  using detail::exposed::HiddenStateLayer<detail::PlainCell, T, S>::HiddenStateLayer;
};

/// An `Lstm` of one direction, for one call.
template <DenseOperand A>
auto lstm(const A& input, const LstmState<element_t<A>, space_t<A>>& state,
          const RecurrentWeights<element_t<A>, space_t<A>>& weights, const RecurrentOptions& options = {},
          Lengths lengths = {}) {
  return Lstm<element_t<A>, space_t<A>>(weights, options)(input, state, lengths);
}

/// The same for a `Gru`.
template <DenseOperand A>
auto gru(const A& input, const detail::SpanLike<A>& state, const RecurrentWeights<element_t<A>, space_t<A>>& weights,
         const RecurrentOptions& options = {}, Lengths lengths = {}) {
  return Gru<element_t<A>, space_t<A>>(weights, options)(input, state, lengths);
}

/// The same for an `Rnn`.
template <DenseOperand A>
auto rnn(const A& input, const detail::SpanLike<A>& state, const RecurrentWeights<element_t<A>, space_t<A>>& weights,
         const RecurrentOptions& options = {}, Lengths lengths = {}) {
  return Rnn<element_t<A>, space_t<A>>(weights, options)(input, state, lengths);
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
