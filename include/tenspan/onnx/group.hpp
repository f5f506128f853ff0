#pragma once

// How an operator of a program or a library takes over a group of a model's nodes. It is headers only: a group travels
// as the inputs and attributes of an ordinary call.

#include "tenspan/core/hide_macros.inl"

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tenspan/runtime/definition.hpp"

namespace tenspan::onnx {

/// A node of a group. Values are numbered: first the group's inputs, and then its nodes' outputs. One left out is -1.
struct GroupNode {
  /// Its operator, such as "Gemm".
  std::string type;
  /// The version of that operator's domain.
  std::int64_t opset = 0;
  /// The values that it reads.
  std::vector<std::int64_t> inputs = {};
  /// The values that it makes.
  std::vector<std::int64_t> outputs = {};
  /// As in ONNX, with the defaults filled in.
  Attributes attributes = {};
};

/// Connected nodes, which can run in one go.
struct Group {
  /// Each comes after those whose outputs it reads.
  std::vector<GroupNode> nodes;
  /// The values that come from outside. While a group is offered, all but its weights are `AnyTensor()`.
  std::vector<AnyTensor> inputs;
  /// The inputs that are the same in every run.
  std::vector<std::int64_t> weights;
  /// The values that the rest of the model needs: the operator's outputs.
  std::vector<std::int64_t> outputs;
};

/// The group that a call stands for. Reading it takes some microseconds, so keep what you need in the call's `state`.
inline Group group_of(const OperatorContext& context) {
  Group group{{}, {}, context.attribute("weights").integers(), context.attribute("outputs").integers()};
  for (std::int64_t input = 0; input < context.input_count(); ++input) group.inputs.push_back(context.input(input));
  for (std::int64_t index = 0; index < context.attribute("nodes").integer(); ++index) {
    const auto part = [&](const char* name) { return detail::fill_in("{}.{}", index, name); };
    GroupNode node{context.attribute(part("type")).text(), context.attribute(part("opset")).integer(),
                   context.attribute(part("inputs")).integers(), context.attribute(part("outputs")).integers()};
    const std::string prefix = part("attribute.");
    for (const auto& [name, value] : context.attributes()) {
      if (name.starts_with(prefix)) node.attributes.set(name.substr(prefix.size()), value);
    }
    group.nodes.push_back(std::move(node));
  }
  return group;
}

/// An operator that stands in for groups of nodes.
struct GroupOperator {
  /// Such as "my.Perceptron".
  std::string name;
  /// Whether a node may be part of a group.
  std::function<bool(const GroupNode&)> takes;
  /// Whether to take over a group of such nodes. One that is declined runs as it would have.
  std::function<bool(const Group&)> accepts;
  /// Gets the group's inputs, and sets its outputs.
  OperatorFunction forward;
};

/// Adds one to a `Registry` or an `OperatorLibrary`. Models that are loaded afterwards offer it their nodes.
template <class Target>
void add_group_operator(Target& target, GroupOperator added) {
  if (!added.takes || !added.accepts)
    detail::fail<ValueError>("add_group_operator: {} needs both `takes` and `accepts`", added.name);
  target.add(added.name, std::move(added.forward));
  target.add(std::string(detail::claim_prefix) + added.name,
             [takes = std::move(added.takes), accepts = std::move(added.accepts)](OperatorContext& context) {
               const Group group = group_of(context);
               Tensor<bool> answer = context.empty<bool>({});
               answer() = context.attribute("offer").text() == "node" ? takes(group.nodes[0]) : accepts(group);
               context.set_output(0, answer);
             });
}

}  // namespace tenspan::onnx

#include "tenspan/core/restore_macros.inl"
