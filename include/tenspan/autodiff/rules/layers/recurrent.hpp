#pragma once

// The outputs are each step's hidden state, so two large products give every gate again. Each step is then linear in
// its gradients, with factors that are found for all the steps at once.

#include <cstdint>
#include <vector>

#include "tenspan/autodiff/rules/products.hpp"
#include "tenspan/nn/linear.hpp"
#include "tenspan/nn/recurrent.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

/// One direction's backward pass. Sequences are `(steps, batch, ...)`, in the order in which they ran.
template <class T, class S>
struct Unrolling {
  using Value = DenseIn<T, S>;

  /// Turns `of_hidden` and `of_cell` into the gradients for the first state, and fills in those for the gates.
  void run(CellKind kind, const nn::RecurrentOptions& options) {
    previous = concatenate(std::vector{hidden.unsqueeze(0), outputs.slice(range(0, -1))}, 0);
    if (is_padded()) {
      const Value later = previous.slice(range(1, {}));
      where(is_active.slice(range(0, -1)), later, hidden, into(later));
      input = when_active(input, 0);
      of_outputs = when_active(of_outputs, 0);
      kept = where(is_active, T(0), T(1));
    }
    if (options.reset_first) return run_with_reset_first();
    if (kind == CellKind::lstm) prepare_lstm();
    if (kind == CellKind::gru) prepare_gru();
    if (kind == CellKind::plain) {
      const Value slopes = options.relu ? as_type_of(outputs > 0, outputs) : 1 - square(outputs);
      of_input_gates = of_hidden_gates = when_active(slopes, 0).unsqueeze(2);
    }
    const nn::Linear<T, S> to_hidden(recurrent.transpose());
    for (std::int64_t step = outputs.extent(0) - 1; step >= 0; --step) go_back(kind, step, to_hidden);
  }

  /// From the gradients for all the steps' gates, as rows.
  [[nodiscard]] Value of_recurrent(const Value& gates) const {
    if (recalled.empty()) return matmul(gates.transpose(), as_rows(outputs.empty() ? outputs : previous));
    const Value by_gate = gates.transpose();
    return concatenate(std::vector{matmul(rows_for(by_gate, 0, 2), as_rows(previous)),
                                   matmul(rows_for(by_gate, 2, 3), as_rows(recalled))},
                       0);
  }

  Value input;
  Value outputs;
  Value of_outputs;
  Value hidden;
  Value cell;
  Value of_hidden;
  Value of_cell;
  Value weight;
  Value recurrent;
  Value bias;
  Value recurrent_bias;
  /// `(steps, batch, 1)`, or none.
  DenseIn<bool, S> is_active;

  /// The hidden state before each step.
  Value previous;
  /// `(steps, batch, gates, units)`. They start as the factors, and only a GRU's two differ.
  Value of_input_gates;
  Value of_hidden_gates;
  /// The share of the hidden state's gradient that passes straight to the step before, or none.
  Value kept;
  /// For an LSTM: the same for the cell's, and the share of the hidden state's that goes to the cell.
  Value remembered;
  Value revealed;
  /// For a GRU that resets first: the state times its reset gate.
  Value recalled;

 private:
  [[nodiscard]] bool is_padded() const { return is_active.rank() > 1; }

  [[nodiscard]] Value when_active(const Value& values, int otherwise) const {
    return is_padded() ? where(is_active, values, otherwise) : values;
  }

  [[nodiscard]] Value gates_of(const Value& sequence, const Value& factors, const Value& terms) const {
    Value gates = matmul(as_rows(sequence), factors.transpose());
    if (!terms.empty()) gates += terms;
    return gates.view({outputs.extent(0), outputs.extent(1), -1, outputs.extent(2)});
  }

  static Value gate(const Value& gates, int number) { return gates.slice(ellipsis, number, whole); }

  /// The rows of a weight or a bias for the gates from `first` up to `end`.
  [[nodiscard]] Value rows_for(const Value& all, int first, int end) const {
    return all.slice(range(first * outputs.extent(2), end * outputs.extent(2)));
  }

  /// Past a sequence's end, the gates are set so that the state stays as it is.
  void prepare_lstm() {
    const Value sums = gates_of(input, weight, bias) + gates_of(previous, recurrent, recurrent_bias);
    const Value admitted = when_active(sigmoid(gate(sums, 0)), 0);
    remembered = when_active(sigmoid(gate(sums, 1)), 1);
    const Value proposed = tanh(gate(sums, 2));
    const Value shown = when_active(sigmoid(gate(sums, 3)), 0);
    const Value cells = concatenate(std::vector{cell.unsqueeze(0), admitted * proposed}, 0);
    for (std::int64_t step = 0; step < outputs.extent(0); ++step)
      add_to(cells.slice(step + 1), remembered.slice(step) * cells.slice(step));
    const Value squashed = tanh(cells.slice(range(1, {})));
    revealed = (1 - square(squashed)) * shown;
    multiply((1 - admitted) * admitted, proposed, into(gate(sums, 0)));
    multiply((1 - remembered) * remembered, cells.slice(range(0, -1)), into(gate(sums, 1)));
    multiply(1 - square(proposed), admitted, into(gate(sums, 2)));
    multiply((1 - shown) * shown, squashed, into(gate(sums, 3)));
    of_input_gates = of_hidden_gates = sums;
  }

  void prepare_gru() {
    const Value of_input = gates_of(input, weight, bias);
    const Value of_state = gates_of(previous, recurrent, recurrent_bias);
    const Value reset = sigmoid(gate(of_input, 0) + gate(of_state, 0));
    kept = when_active(sigmoid(gate(of_input, 1) + gate(of_state, 1)), 1);
    const Value proposed = tanh(reset * gate(of_state, 2) + gate(of_input, 2));
    const Value of_proposal = (1 - square(proposed)) * (1 - kept);
    const Value of_reset = (1 - reset) * reset * gate(of_state, 2) * of_proposal;
    const Value of_update = (previous - proposed) * (1 - kept) * kept;
    of_input_gates = stack(std::vector{of_reset, of_update, of_proposal}, 2);
    of_hidden_gates = stack(std::vector{of_reset, of_update, of_proposal * reset}, 2);
  }

  /// The reset gate's gradient comes by way of the last gate's product, so each step takes two products.
  void run_with_reset_first() {
    const Value sums = gates_of(input, weight, bias);
    const Value of_state = gates_of(previous, rows_for(recurrent, 0, 2), rows_for(recurrent_bias, 0, 2));
    const Value reset = sigmoid(gate(sums, 0) + gate(of_state, 0));
    kept = when_active(sigmoid(gate(sums, 1) + gate(of_state, 1)), 1);
    recalled = reset * previous;
    const Value of_recalled = gates_of(recalled, rows_for(recurrent, 2, 3), rows_for(recurrent_bias, 2, 3));
    const Value proposed = tanh(gate(sums, 2) + gate(of_recalled, 0));
    multiply(1 - reset, recalled, into(gate(sums, 0)));
    multiply((previous - proposed) * (1 - kept), kept, into(gate(sums, 1)));
    multiply(1 - square(proposed), 1 - kept, into(gate(sums, 2)));
    of_input_gates = of_hidden_gates = sums;
    const nn::Linear<T, S> to_hidden(rows_for(recurrent, 0, 2).transpose());
    const nn::Linear<T, S> to_recalled(rows_for(recurrent, 2, 3).transpose());
    for (std::int64_t step = outputs.extent(0) - 1; step >= 0; --step) {
      of_hidden = std::move(of_hidden) + of_outputs.slice(step);
      const Value gates = sums.slice(step);
      gates.slice(whole, range(1, 3)) *= of_hidden.unsqueeze(1);
      const Value through_reset = to_recalled(gate(gates, 2));
      gate(gates, 0) *= through_reset;
      of_hidden = std::move(of_hidden) * kept.slice(step) + through_reset * reset.slice(step) +
                  to_hidden(gates.slice(whole, range(0, 2)).view({gates.extent(0), -1}));
    }
  }

  void go_back(CellKind kind, std::int64_t step, const nn::Linear<T, S>& to_hidden) {
    of_hidden = std::move(of_hidden) + of_outputs.slice(step);
    const Value gates = of_hidden_gates.slice(step);
    if (kind == CellKind::lstm) {
      of_cell = of_hidden * revealed.slice(step) + of_cell;
      gates.slice(whole, range(0, 3)) *= of_cell.unsqueeze(1);
      gate(gates, 3) *= of_hidden;
      of_cell = std::move(of_cell) * remembered.slice(step);
    } else {
      gates *= of_hidden.unsqueeze(1);
      if (kind == CellKind::gru) of_input_gates.slice(step) *= of_hidden.unsqueeze(1);
    }
    Value through_gates = to_hidden(gates.view({gates.extent(0), -1}));
    of_hidden = kept.empty() ? std::move(through_gates) : std::move(of_hidden) * kept.slice(step) + through_gates;
  }
};

/// The inputs are the sequences, the state's parts, a place for the lengths, and the four weights. Those may have an
/// axis of directions before their own.
struct RecurrentRule : Reading<all_inputs | output_bit(0)> {
  template <class T, class S>
  void operator()(const Call<Typed<T, S>>& call) const {
    using Value = typename Typed<T, S>::Value;
    const std::int64_t directions = call.node().output(1).shape()[0];
    std::vector<std::vector<Value>> found(call.input_count());
    for (std::int64_t direction = 0; direction < directions; ++direction) {
      auto pass = unrolling_of<compute_t<T>, S>(call, direction);
      if (!pass.outputs.empty()) pass.run(kind, options);
      for (std::size_t input = 0; input < call.input_count(); ++input) {
        if (call.wants(input)) found[input].push_back(gradient_for(input, pass, direction));
      }
    }
    for (std::size_t input = 0; input < call.input_count(); ++input) {
      if (!call.wants(input)) continue;
      if (input > 0 && directions > 1) found[input] = {stack(found[input], 0)};
      for (Value& term : found[input]) call.give(input, reshape(term, call.shape(input)));
    }
  }

  CellKind kind;
  nn::RecurrentOptions options;
  std::vector<std::int64_t> lengths;

 private:
  [[nodiscard]] std::size_t first_weight() const { return kind == CellKind::lstm ? 4 : 3; }
  [[nodiscard]] bool runs_backwards(std::int64_t direction) const { return direction == 1 || options.reverse; }

  template <class Sequences>
  [[nodiscard]] Sequences as_they_ran(const Sequences& given, std::int64_t direction) const {
    const Sequences by_step = options.batch_first ? given.transpose(0, 1) : given;
    return runs_backwards(direction) ? by_step.flip(0) : by_step;
  }

  template <class T, class S>
  Unrolling<T, S> unrolling_of(const auto& call, std::int64_t direction) const {
    const auto of_hidden = call.gradient(1);
    const std::int64_t units = of_hidden.extent(2);
    const auto own_units = [&](const auto& all) {
      return as_they_ran(all.slice_axis(2, range(direction * units, (direction + 1) * units)), direction);
    };
    const auto state = [&](std::size_t input) {
      return (call.has(input) ? call.input(input) : zeros_like(of_hidden)).slice(direction);
    };
    const auto weight = [&](std::size_t number) {
      const auto all = call.optional_input(first_weight() + number);
      return all.rank() > (number < 2 ? 2 : 1) ? all.slice(direction) : all;
    };
    Unrolling<T, S> pass;
    pass.input = as_they_ran(call.input(0), direction);
    pass.outputs = own_units(call.output(0));
    pass.of_outputs = own_units(call.gradient(0));
    pass.hidden = state(1);
    pass.of_hidden = of_hidden.slice(direction);
    if (kind == CellKind::lstm) pass.cell = state(2);
    if (kind == CellKind::lstm) pass.of_cell = call.gradient(2).slice(direction);
    pass.weight = weight(0);
    pass.recurrent = weight(1);
    pass.bias = weight(2);
    pass.recurrent_bias = weight(3);
    if (lengths.empty()) return pass;
    const TensorSpan<const std::int64_t> ends(lengths.data(), {lengths.size(), 1});
    const auto is_active =
        positions_beside(of_hidden, {pass.input.extent(0), 1, 1}) < to<S>(ends, on_device(of_hidden.device()));
    pass.is_active = runs_backwards(direction) ? is_active.flip(0) : is_active;
    return pass;
  }

  template <class T, class S>
  DenseIn<T, S> gradient_for(std::size_t input, const Unrolling<T, S>& pass, std::int64_t direction) const {
    if (input == 1) return pass.of_hidden;
    if (input == 2) return pass.of_cell;
    const bool is_recurrent = input > 0 && (input - first_weight()) % 2 == 1;
    const Shape flat{pass.input.extent(0) * pass.input.extent(1), pass.weight.extent(0)};
    const auto gates = pass.outputs.empty() ? zeros_beside(pass.input, flat)
                                            : reshape(is_recurrent ? pass.of_hidden_gates : pass.of_input_gates, flat);
    if (input >= first_weight() + 2) return sum(gates, {0});
    if (input > 0) return is_recurrent ? pass.of_recurrent(gates) : matmul(gates.transpose(), as_rows(pass.input));
    const auto ran = matmul(gates, pass.weight).view(pass.input.shape());
    const auto by_step = runs_backwards(direction) ? ran.flip(0) : ran;
    return options.batch_first ? by_step.transpose(0, 1) : by_step;
  }
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
