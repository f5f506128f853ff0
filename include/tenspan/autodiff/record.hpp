#pragma once

// How a typed op on variables leaves its node. The op runs first, on the plain values, and so makes its own checks.

#include <concepts>
#include <utility>

#include "tenspan/autodiff/variable.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

template <class A>
inline constexpr bool is_variable = false;
template <class T, class S>
inline constexpr bool is_variable<Variable<T, S>> = true;

template <class A>
concept IsVariable = is_variable<std::remove_cvref_t<A>>;

/// What `{}` gives for an optional operand.
struct Absent {};

template <class A>
concept VariableOrTensor = IsVariable<A> || DenseOperand<A>;

/// The operands of an op that is recorded: at least one is a variable.
template <class... Operands>
concept Recorded = (IsVariable<Operands> || ...) &&
                   ((IsVariable<Operands> || TensorOrScalar<Operands> || std::same_as<Operands, Absent>) && ...);

template <class First, class... More>
struct FirstVariable : FirstVariable<More...> {};
template <IsVariable First, class... More>
struct FirstVariable<First, More...> : std::remove_cvref<First> {};

template <class... Operands>
using first_variable_t = typename FirstVariable<Operands...>::type;

template <class A>
const auto& plain(const A& operand) {
  if constexpr (IsVariable<A>) {
    return operand.value();
  } else {
    return operand;
  }
}

/// An operand of a layer whose elements are those of `Model`.
template <class Model, class A>
TensorSpan<const element_t<Model>, space_t<Model>> span_beside(const A& operand) {
  if constexpr (std::same_as<A, Absent>) {
    return {};
  } else {
    return checked_span<element_t<Model>, space_t<Model>>(plain(operand));
  }
}

template <class A>
bool is_tracked([[maybe_unused]] const A& operand) {
  if constexpr (IsVariable<A>) return !operand.is_constant();
  return false;
}

/// Elements that nothing owns may be gone before the backward pass, so those are saved as a copy.
template <class T, class S>
void add_tensor(Recorder& recorder, const Edge& edge, const DenseIn<T, S>& tensor) {
  const bool saves = recorder.saves_next_input();
  if (!saves || tensor.memory() || tensor.empty()) [[likely]]
    return recorder.add_input(edge, tensor, saves);
  const auto distinct = clone(without_repeats(tensor.const_tensor_span(), tensor.rank()));
  recorder.add_input(edge, distinct.broadcast_to(tensor.shape()), true);
}

template <class Model, class A>
void add_operand(Recorder& recorder, const A& operand, int device) {
  if constexpr (IsVariable<A>) {
    add_tensor(recorder, operand.edge(), operand.value());
  } else if constexpr (SparseOperand<A>) {
    const AnyTensor shared = operand;
    recorder.add_input({}, is_borrowed(shared) ? AnyTensor(clone(operand)) : shared, true);
  } else if constexpr (std::same_as<A, Absent>) {
    recorder.add_input({}, Model().value(), false);
  } else if constexpr (!DenseOperand<A>) {
    if (!recorder.saves_next_input()) return recorder.add_input({});
    recorder.add_input({}, full<element_t<Model>, space_t<Model>>({}, operand, on_device(device)), true);
  } else if constexpr (Integer<element_t<A>>) {
    add_tensor(recorder, {}, as_type<std::int64_t>(operand));
  } else {
    add_tensor(recorder, {}, as_tensor(operand));
  }
}

/// Records the inputs of an op that has `outputs` results, like the given one.
template <class Rule, class Result, class... Operands>
Recorder begin_record(const char* op, Rule rule, const Result& result, std::size_t outputs,
                      const Operands&... operands) {
  using Model = first_variable_t<Operands...>;
  using Made = RuleNode<Rule, Typed<element_t<Model>, space_t<Model>>, Typed<element_t<Result>, space_t<Result>>>;
  if (!(is_tracked(operands) || ...)) return {};
  Reads saved = 0;
  std::size_t input = 0;
  ((saved |= is_tracked(operands) ? rule.reads(input) : 0, ++input), ...);
  Recorder recorder(NodeHandle(new Made(std::move(rule))), op, saved, sizeof...(operands) + outputs);
  (add_operand<Model>(recorder, operands, result.device()), ...);
  return recorder;
}

template <class T, class S>
Variable<std::remove_const_t<T>, S> output_of(Recorder& recorder, const DenseIn<T, S>& result) {
  return {result, recorder.add_output(result)};
}

/// The result of an op as a variable.
template <class Rule, class T, class S, class... Operands>
Variable<std::remove_const_t<T>, S> record(const char* op, Rule rule, DenseIn<T, S> result,
                                           const Operands&... operands) {
  Edge edge = begin_record(op, std::move(rule), result, 1, operands...).add_last_output(result);
  return {std::move(result), std::move(edge)};
}

/// The same where the inputs are a list.
template <class Rule, class T, class S>
Variable<T, S> record_list(const char* op, Rule rule, const DenseIn<T, S>& result, List<Variable<T, S>> operands) {
  if (std::ranges::all_of(operands, &Variable<T, S>::is_constant)) return detach(result);
  Reads saved = 0;
  for (std::size_t input = 0; input < operands.size(); ++input)
    saved |= is_tracked(operands[input]) ? rule.reads(input) : 0;
  Recorder recorder(NodeHandle(new RuleNode<Rule, Typed<T, S>>(std::move(rule))), op, saved, operands.size() + 1);
  for (const Variable<T, S>& operand : operands) add_tensor(recorder, operand.edge(), operand.value());
  return output_of(recorder, result);
}

/// A variable as it is, and a tensor as a constant.
template <VariableOrTensor A>
Variable<element_t<A>, space_t<A>> as_variable(const A& operand) {
  if constexpr (IsVariable<A>) {
    return operand;
  } else {
    return detach(as_tensor(operand));
  }
}

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
