#include "layer.hpp"

#include <algorithm>

namespace tenspan::detail::runner {
namespace {

/// For an Add node, its operand that is a constant, or nothing.
Value added_constant(const Lowering& node, const Node& sum) {
  const Value second = node.constant(sum.inputs[1]);
  return second.is_given() ? second : node.constant(sum.inputs[0]);
}

/// Whether a node only scales and shifts each of the layer's channels, by constants.
bool is_affine(const Lowering& node, const Node& next, const Layer& layer) {
  if (next.is("Add") && next.opset >= 7 && next.attributes.begin() == next.attributes.end()) {
    const Value terms = added_constant(node, next);
    const std::int64_t axis = layer.channel_axis - layer.rank + terms.rank();
    return terms.is_given() && terms.dtype() == node[0].dtype() && terms.rank() <= layer.rank && axis >= 0 &&
           terms.size() == layer.channels && terms.extent(axis) == layer.channels;
  }
  const auto fits = [&](Slot slot) {
    const Value given = node.constant(slot);
    return given.is_given() && given.shape() == Shape{layer.channels} && given.dtype() == node[0].dtype();
  };
  return next.is("BatchNormalization") && !is_training(next) && layer.channel_axis == 1 &&
         layer.name != "ConvTranspose" && working_type(node[0].dtype()) == node[0].dtype() &&
         std::all_of(next.inputs.begin() + 1, next.inputs.end(), fits);
}

void fold_into(Value& weight, Value& bias, const Lowering& node, const Node& next) {
  if (next.is("Add")) {
    const Value terms = added_constant(node, next).reshape({-1});
    bias = bias.is_given() ? bias + terms : terms;
    return;
  }
  const auto part = [&](std::size_t input) { return node.constant(next.inputs[input]); };
  const Value factors = part(1) / (part(4) + next.attributes.at("epsilon").real()).map("Sqrt");
  weight = weight * factors.with_trailing_axes(weight.rank());
  bias = (bias.is_given() ? bias - part(3) : part(3).map("Neg")) * factors + part(2);
}

std::vector<const Node*> absorb_followers(Lowering& node, Layer& layer) {
  std::vector<const Node*> affine;
  while (node.follower() != nullptr && layer.channels > 0 && is_affine(node, *node.follower(), layer)) {
    affine.push_back(node.follower());
    node.absorb_follower();
  }
  if (const auto activation = node.follower() != nullptr ? as_activation(*node.follower(), node) : std::nullopt) {
    for (const auto& [name, value] : *activation) layer.attributes.set(name, value);
    node.absorb_follower();
  }
  return affine;
}

}  // namespace

Operator holding_weights(std::string_view name, Attributes attributes, std::size_t first,
                         const std::vector<Value>& weights) {
  attributes.set("keep_weights", true);
  return weights[0].tracer->hand_over(standard_operator(name, attributes), first, weights);
}

Value run_layer(Lowering& node, Layer layer) {
  Tracer& tracer = node.tracer();
  const Value& given = node[layer.weight_input];
  if (given.dtype() != node[0].dtype())
    fail<TypeError>("the input is {}, but the weight is {}", node[0].dtype(), given.dtype());
  if (!node.is_weight(layer.weight_input) || !node.is_weight(layer.weight_input + 1)) {
    const auto [weight, bias] = layer.weights();
    return tracer.call(layer.name, {node[0], weight, bias}, layer.attributes, layer.order);
  }
  const std::vector<const Node*> affine = absorb_followers(node, layer);
  const Operator packed = node.walk().program.packed(node.node(), node.last(), layer.attributes, [&] {
    auto [weight, bias] = layer.weights();
    for (const Node* next : affine) fold_into(weight, bias, node, *next);
    return holding_weights(layer.name, layer.attributes, 1, {weight, bias});
  });
  return tracer.run(packed, {node[0]}, StepKind::plain, layer.order)[0];
}

}  // namespace tenspan::detail::runner
