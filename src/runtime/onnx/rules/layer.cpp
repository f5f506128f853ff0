#include "layer.hpp"

#include <algorithm>

namespace tenspan::detail::runner {
namespace {

/// The constant that a node adds to each channel, or nothing if it does anything else.
Value added_to_channels(const Lowering& node, const Node& next, const ChannelAxis& result, DType dtype) {
  if (!next.is("Add") || next.opset < 7) return {};
  const Value second = node.constant(next.inputs[1]);
  const Value terms = second.is_given() ? second : node.constant(next.inputs[0]);
  const std::int64_t axis = result.axis - result.rank + terms.rank();
  const bool fits = terms.is_given() && terms.dtype() == dtype && terms.rank() <= result.rank && axis >= 0 &&
                    terms.size() == result.channels && terms.extent(axis) == result.channels;
  return fits ? terms.reshape({result.channels}) : Value();
}

/// Whether a node only scales and shifts each of the layer's channels, by constants.
bool is_affine(const Lowering& node, const Node& next, const Layer& layer) {
  if (added_to_channels(node, next, layer.result, node[0].dtype()).is_given()) return true;
  const auto fits = [&](Slot slot) {
    const Value given = node.constant(slot);
    return given.is_given() && given.shape() == Shape{layer.result.channels} && given.dtype() == node[0].dtype();
  };
  return next.is("BatchNormalization") && !is_training(next) && layer.result.axis == 1 &&
         layer.name != "ConvTranspose" && working_type(node[0].dtype()) == node[0].dtype() &&
         std::all_of(next.inputs.begin() + 1, next.inputs.end(), fits);
}

void fold_into(Value& weight, Value& bias, const Lowering& node, const Node& next, const Layer& layer) {
  if (next.is("Add")) {
    const Value terms = added_to_channels(node, next, layer.result, node[0].dtype());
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
  while (node.follower() != nullptr && layer.result.channels > 0 && is_affine(node, *node.follower(), layer)) {
    affine.push_back(node.follower());
    node.absorb_follower();
  }
  absorb_activation(node, layer.attributes);
  return affine;
}

}  // namespace

Value absorb_bias(Lowering& node, const ChannelAxis& result, DType dtype) {
  Value terms = node.follower() != nullptr ? added_to_channels(node, *node.follower(), result, dtype) : Value();
  if (terms.is_given()) node.absorb_follower();
  return terms;
}

void absorb_activation(Lowering& node, Attributes& settings) {
  const auto activation = node.follower() != nullptr ? as_activation(*node.follower(), node) : std::nullopt;
  if (!activation) return;
  for (const auto& [name, value] : *activation) settings.set(name, value);
  node.absorb_follower();
}

Operator holding_weights(std::string_view name, Attributes attributes, std::size_t first,
                         const std::vector<Value>& weights) {
  attributes.set("keep_weights", true);
  return weights[0].tracer->hand_over(standard_operator(name, attributes), first, weights);
}

std::vector<Value> run_with_weights(const Lowering& node, std::string_view name, const Attributes& attributes,
                                    std::vector<Value> inputs, bool packs, FunctionRef<std::vector<Value>()> weights) {
  if (packs) {
    const auto make = [&] { return holding_weights(name, attributes, inputs.size(), weights()); };
    return node.tracer().run(node.walk().program.packed(node.node(), node.node(), attributes, make), inputs);
  }
  for (const Value& weight : weights()) inputs.push_back(weight);
  return node.tracer().run(standard_operator(name, attributes), inputs);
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
    for (const Node* next : affine) fold_into(weight, bias, node, *next, layer);
    return holding_weights(layer.name, layer.attributes, 1, {weight, bias});
  });
  return tracer.run(packed, {node[0]}, StepKind::plain, layer.order)[0];
}

}  // namespace tenspan::detail::runner
