#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "tenspan/runtime/definition.hpp"
#include "tenspan/runtime/schema.hpp"

namespace tenspan {
class AnyVariable;

namespace detail {
struct OperatorAccess;
struct Resolution;
class VariableList;
}  // namespace detail

/// An operator with its attributes and engine settled, ready to be called cheaply and from any threads. Copies share
/// its state. It outlasts the registry and its changes, and keeps its library loaded.
class Operator {
 public:
  /// `Registry::resolve` makes one.
  explicit Operator(std::shared_ptr<detail::Resolution> resolution) : resolution_(std::move(resolution)) {}

  // With no move, there is no empty state.
  Operator(const Operator&) = default;
  Operator& operator=(const Operator&) = default;

  /// Runs it, and returns its outputs. Throws ValueError for a wrong number of inputs, and TypeError, which lists what
  /// is supported, if no kernel takes them.
  std::vector<AnyTensor> operator()(TensorList inputs) const;

  /// The same, with random numbers from a generator that is split from the given one, and not from the default.
  std::vector<AnyTensor> operator()(TensorList inputs, random::Generator& generator) const;

  /// Runs it, and writes its first output over the elements of a dense tensor, which must have that one's shape, type
  /// and place. It may overlap the inputs, but not itself.
  void call_into(TensorList inputs, const AnyTensor& output) const;

  /// The same for its first outputs, which must not overlap one another, with random numbers as from `operator()`.
  void call_into(TensorList inputs, TensorList outputs, random::Generator& generator) const;

  /// A gradient for each input, from a call's inputs and outputs and the gradients for its first outputs. An input that
  /// has none gets `AnyTensor()`. Throws TypeError if the kernel has no backward function.
  [[nodiscard]] std::vector<AnyTensor> backward(TensorList inputs, TensorList outputs, TensorList gradients) const;

  /// The same for a call that was given a generator. Give it as it was before that, and the backward function draws
  /// what the forward one drew.
  [[nodiscard]] std::vector<AnyTensor> backward(TensorList inputs, TensorList outputs, TensorList gradients,
                                                random::Generator generator) const;

  /// Runs it on variables and tensors, and records it for `tenspan::backward`. Include `runtime/variable.hpp` for this.
  /// If the kernel has no backward function, a backward pass that reaches it throws TypeError.
  [[nodiscard]] std::vector<AnyVariable> record(const detail::VariableList& inputs) const;

  /// The same, with random numbers as from `operator()`.
  [[nodiscard]] std::vector<AnyVariable> record(const detail::VariableList& inputs, random::Generator& generator) const;

  /// Whether `infer` works.
  [[nodiscard]] bool can_infer() const;

  /// What the outputs would be, without running it. Throws TypeError if the operator cannot tell.
  [[nodiscard]] std::vector<TensorSpec> infer(const std::vector<TensorSpec>& inputs) const;

  /// The same operator with a state of its own, which starts anew.
  [[nodiscard]] Operator with_new_state() const;

  /// What it takes and gives.
  [[nodiscard]] OperatorSchema schema() const;

 private:
  friend detail::OperatorAccess;

  std::shared_ptr<detail::Resolution> resolution_;
};

}  // namespace tenspan
