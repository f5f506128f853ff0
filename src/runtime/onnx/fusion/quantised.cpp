// A quantiser leaves float operators in the graph, between nodes that dequantise and quantise. These passes put
// operators on bytes in their place.

#include <algorithm>

#include "quantised_graph.hpp"

namespace tenspan::detail::runner {
namespace {

/// Whether a node only picks elements of its first input, and would pick the same ones of the bytes behind that.
bool picks_elements(const QuantisedGraph& graph, const Node& node, const Node& source) {
  if (is_one_of(node, {"MaxPool"}))
    return node.outputs.size() == 1 && *graph.stored(source.inputs[1])->as<const float>().data() > 0;
  if (is_one_of(node, {"Resize"})) {
    return node.attributes.at("mode") == "nearest" &&
           node.attributes.at("coordinate_transformation_mode") != "tf_crop_and_resize";
  }
  return is_one_of(node, {"Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Slice", "Split", "Gather",
                          "GatherElements", "DepthToSpace", "SpaceToDepth"});
}

/// Such a node takes the bytes, and its results are dequantised instead.
bool pick_from_bytes(QuantisedGraph& graph, const Node& node) {
  const Node* const source = graph.dequantiser(input_of(node, 0));
  if (source == nullptr || !picks_elements(graph, node, *source)) return false;
  Node picking = node;
  picking.inputs[0] = source->inputs[0];
  for (Slot& slot : picking.outputs) slot = graph.new_slot();
  graph.add(picking);
  Node later = *source;
  later.is_constant = node.is_constant;
  for (std::size_t output = 0; output < node.outputs.size(); ++output) {
    if (node.outputs[output] != left_out) graph.add_copy(later, picking.outputs[output], node.outputs[output]);
  }
  return true;
}

/// The parts of a Concat are quantised, and not its result.
bool join_bytes(QuantisedGraph& graph, const Node& node) {
  if (!is_one_of(node, {"QuantizeLinear"}) || node.is_constant || !graph.has_one_scale(node)) return false;
  const Node* const source = graph.maker(node.inputs[0], {"Concat"});
  if (source == nullptr || !graph.is_read_once(node.inputs[0]) || std::ranges::count(source->inputs, left_out) > 0)
    return false;
  Node joining = *source;
  for (Slot& part : joining.inputs) part = graph.add_copy(node, part, graph.new_slot());
  joining.outputs = node.outputs;
  graph.add(std::move(joining));
  return true;
}

/// Whether a DequantizeLinear has a float32 scale for each of a layer's outputs.
bool scales_each_output(const QuantisedGraph& graph, const Node& layer, const Node& weight) {
  const Node* const quantiser = graph.maker(weight.inputs[0], {"QuantizeLinear"});
  const AnyTensor* const values = graph.stored((quantiser != nullptr ? *quantiser : weight).inputs[0]);
  const AnyTensor* const scales = graph.stored(weight.inputs[1]);
  if (values == nullptr || scales == nullptr || scales->dtype() != DType::float32 || scales->shape().size() != 1 ||
      integer_or_zero(weight, "block_size") != 0 || integer_or_zero(weight, "output_dtype") > 1)
    return false;
  const std::int64_t rank = values->shape().size();
  const std::int64_t axis = layer.is("Conv") || integer_or_zero(layer, "transB") != 0 ? 0 : rank - 1;
  return rank >= 2 && (integer_or_zero(weight, "axis") == axis || integer_or_zero(weight, "axis") == axis - rank);
}

/// Whether a stored weight gives each output so many products that their sum could pass 32 bits.
bool may_wrap(const QuantisedGraph& graph, const Node& layer, const Node& weight) {
  const Node* const quantiser = graph.maker(weight.inputs[0], {"QuantizeLinear"});
  const AnyTensor* const values = graph.stored((quantiser != nullptr ? *quantiser : weight).inputs[0]);
  if (values == nullptr || values->rank() == 0) return false;
  const Shape& shape = values->shape();
  const bool has_outputs_first = layer.is("Conv") || integer_or_zero(layer, "transB") != 0;
  const std::int64_t products =
      has_outputs_first ? product(shape, 1, shape.size()) : shape[std::max<std::int64_t>(shape.size() - 2, 0)];
  return products > INT32_MAX / (255 * 255);
}

/// A Conv, a MatMul or a Gemm of dequantised bytes. Its rule goes on to take in the QuantizeLinear that follows.
void multiply_bytes(const QuantisedGraph& graph, Node& node) {
  if (!is_one_of(node, {"Conv", "MatMul", "Gemm"}) || node.is_constant) return;
  if (node.is("Gemm") && node.attributes.at("beta").real() != 1) return;
  const Node* const input = graph.dequantiser(node.inputs[0]);
  const Node* const weight = graph.maker(node.inputs[1], {"DequantizeLinear"});
  if (input == nullptr || weight == nullptr || !graph.dequantised_type(*weight) || may_wrap(graph, node, *weight) ||
      !(graph.has_one_scale(*weight) || scales_each_output(graph, node, *weight)))
    return;
  node.inputs = {input->inputs[0],  input->inputs[1],     input_of(*input, 2), weight->inputs[0],
                 weight->inputs[1], input_of(*weight, 2), input_of(node, 2)};
  give_rule(node, node.is("Conv")   ? "tenspan.IntegerConv"
                  : node.is("Gemm") ? "com.microsoft.QGemm"
                                    : "tenspan.IntegerMatMul");
}

/// The inputs in each block of a MatMulNBits for a stored matrix of bytes, or 0 if that cannot have its scales.
std::int64_t block_for(const QuantisedGraph& graph, const Node& product, const Node& weight) {
  constexpr std::int64_t granule = 16, longest = 128;
  const AnyTensor* const values = graph.stored(weight.inputs[0]);
  const AnyTensor* const scales = graph.stored(weight.inputs[1]);
  const AnyTensor* const zeros = graph.stored(input_of(weight, 2));
  if (values == nullptr || scales == nullptr || values->shape().size() != 2 || values->size() == 0 ||
      !is_byte(values->dtype()) || scales->dtype() != DType::float32 || integer_or_zero(weight, "output_dtype") > 1)
    return 0;
  if (input_of(weight, 2) != left_out &&
      (zeros == nullptr || zeros->dtype() != values->dtype() || zeros->shape() != scales->shape()))
    return 0;
  const std::int64_t inputs = values->shape()[0], outputs = values->shape()[1];
  if (graph.has_one_scale(weight) || (scales_each_output(graph, product, weight) && scales->size() == outputs))
    return std::min(round_up(inputs, granule), longest);
  const std::int64_t block = integer_or_zero(weight, "block_size"), axis = integer_or_zero(weight, "axis");
  const bool fits = block > 0 && block % granule == 0 && block <= std::max(2 * inputs, longest) &&
                    (axis == 0 || axis == -2) && scales->shape() == Shape{divide_up(inputs, block), outputs};
  return fits ? block : 0;
}

/// A MatMul of floats by dequantised weights, which then stay integers.
void multiply_by_blocks(QuantisedGraph& graph, Node& node) {
  if (!is_one_of(node, {"MatMul"}) || node.is_constant) return;
  const Node* const weight = graph.maker(node.inputs[1], {"DequantizeLinear"});
  const std::int64_t block = weight != nullptr ? block_for(graph, node, *weight) : 0;
  if (block == 0) return;
  const AnyTensor& values = *graph.stored(weight->inputs[0]);
  Node blocks = *weight;
  blocks.attributes = {{"bits", weight->narrow_type != 0 ? 4 : 8}, {"block_size", block}};
  const bool is_centred = values.dtype() == DType::int8 && input_of(*weight, 2) == left_out;
  blocks.outputs = {graph.new_slot(), graph.new_slot(), is_centred ? left_out : graph.new_slot()};
  give_rule(blocks, "tenspan.BlockWeights");
  node.inputs = {node.inputs[0], blocks.outputs[0], blocks.outputs[1], blocks.outputs[2]};
  node.attributes = blocks.attributes;
  node.attributes.set("K", values.shape()[0]);
  node.attributes.set("N", values.shape()[1]);
  give_rule(node, "com.microsoft.MatMulNBits");
  graph.add(std::move(blocks));
}

/// For `Mul(the scale of a DynamicQuantizeLinear, a weight's scales)`, those two.
std::optional<std::pair<Slot, Slot>> two_scales(const QuantisedGraph& graph, const Node& layer, Slot slot) {
  const Node* const product = graph.maker(slot, {"Mul"});
  for (std::size_t side = 0; side < 2 && product != nullptr; ++side) {
    const Slot first = product->inputs[side], second = product->inputs[1 - side];
    const Node* const quantiser = graph.maker(first, {"DynamicQuantizeLinear"});
    if (quantiser == nullptr || quantiser->outputs.size() < 2 || quantiser->outputs[1] != first) continue;
    const AnyTensor* const scales = graph.stored(second);
    const AnyTensor* const weight = graph.stored(layer.inputs[1]);
    const bool is_row = layer.is("MatMulInteger") && scales != nullptr && scales->dtype() == DType::float32 &&
                        scales->shape().size() == 1 && weight != nullptr && weight->shape().size() == 2;
    if (is_row || graph.is_single_float(second)) return std::pair(first, second);
  }
  return {};
}

/// The dynamic mode's `Mul(Cast(MatMulInteger or ConvInteger), scales)`. The rule takes in the bias.
void scale_sums(const QuantisedGraph& graph, Node& node) {
  for (std::size_t side = 0; side < 2 && is_one_of(node, {"Mul"}) && !node.is_constant; ++side) {
    const Node* const cast = graph.maker(node.inputs[side], {"Cast"});
    if (cast == nullptr || dtype_for(integer_or_zero(*cast, "to")) != DType::float32) continue;
    const Node* const layer = graph.maker(cast->inputs[0], {"MatMulInteger", "ConvInteger"});
    if (layer == nullptr || !graph.is_read_once(cast->inputs[0]) || !graph.is_read_once(cast->outputs[0])) continue;
    const auto scales = two_scales(graph, *layer, node.inputs[1 - side]);
    if (!scales) continue;
    node.name = layer->name;
    node.attributes = layer->attributes;
    node.inputs = {layer->inputs[0], scales->first,  input_of(*layer, 2),
                   layer->inputs[1], scales->second, input_of(*layer, 3)};
    give_rule(node, layer->is("ConvInteger") ? "tenspan.IntegerConv" : "tenspan.IntegerMatMul");
  }
}

/// A quantised Add or Mul of dequantised bytes, all of one type.
void combine_bytes(const QuantisedGraph& graph, Node& node) {
  if (!is_one_of(node, {"QuantizeLinear"}) || node.is_constant || !graph.has_one_scale(node) || node.narrow_type != 0)
    return;
  const Node* const source = graph.maker(node.inputs[0], {"Add", "Mul"});
  if (source == nullptr || !graph.is_read_once(node.inputs[0])) return;
  std::vector<Slot> inputs;
  for (const Slot operand : source->inputs) {
    const Node* const part = graph.dequantiser(operand);
    if (part == nullptr || graph.dequantised_type(*part) != graph.quantised_type(node)) return;
    inputs.insert(inputs.end(), {part->inputs[0], part->inputs[1], input_of(*part, 2)});
  }
  inputs.insert(inputs.end(), {node.inputs[1], input_of(node, 2)});
  node.name = source->name;
  node.inputs = std::move(inputs);
  node.attributes = {};
  give_rule(node, source->is("Add") ? "com.microsoft.QLinearAdd" : "com.microsoft.QLinearMul");
}

}  // namespace

void fuse_quantised_groups(Program& program, Graph& graph) {
  const auto is_quantised = [](const Node& node) {
    return is_one_of(node, {"QuantizeLinear", "DequantizeLinear", "DynamicQuantizeLinear"}) ||
           node.type.starts_with("QLinear");
  };
  if (std::ranges::none_of(graph.nodes, is_quantised)) return;
  QuantisedGraph rewritten(program, graph);
  rewritten.pass([&](Node& node) {
    if (pick_from_bytes(rewritten, node) || join_bytes(rewritten, node)) return;
    multiply_bytes(rewritten, node);
    multiply_by_blocks(rewritten, node);
    scale_sums(rewritten, node);
    rewritten.add(std::move(node));
  });
  tabulate_functions(rewritten);
  rewritten.pass([&](Node& node) {
    combine_bytes(rewritten, node);
    rewritten.add(std::move(node));
  });
}

}  // namespace tenspan::detail::runner
