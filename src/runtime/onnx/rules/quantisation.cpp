// QuantizeLinear, DequantizeLinear and DynamicQuantizeLinear.

#include "quantisation.hpp"

#include <algorithm>

namespace tenspan::detail::runner {
namespace {

Attributes grouping_of(const Lowering& node) {
  return {{"axis", node.integer("axis")}, {"block", node.has("block_size") ? node.integer("block_size") : 0}};
}

/// The type that an attribute names, where 0 names none.
std::optional<DType> stated_type(const Lowering& node, std::string_view name) {
  const std::int64_t number = node.has(name) ? node.integer(name) : 0;
  const std::optional<NarrowType> narrow = narrow_type_for(number);
  return narrow ? narrow->holder() : dtype_for(number);
}

Value zero_points_of(const Lowering& node) {
  const std::optional<DType> stated = stated_type(node, "output_dtype");
  if (!node.has(2)) return node.tracer().reals({0}, {}, stated.value_or(DType::uint8)).expand(node[1].shape());
  if (stated && stated != node[2].dtype())
    fail<TypeError>("'output_dtype' is {}, but the zero point is {}", *stated, node[2].dtype());
  return node[2];
}

/// The scale of each of the input's elements.
Value spread_scales(const Lowering& node) {
  if (node[1].size() == 1) return node[1].reshape({});
  const Value ones = node.tracer().reals({1}, {}, DType::uint8).expand(node[0].shape());
  return node.tracer().call("Dequantize", {ones, node[1].cast(DType::float32)}, grouping_of(node));
}

Value quantise_linearly(Lowering& node) {
  const DType precision = stated_type(node, "precision").value_or(node[1].dtype());
  Value x = node[0];
  Value scales = node[1].cast(DType::float32);
  if (working_type(precision) != precision) {
    x = x.cast(precision) / spread_scales(node).cast(precision);
    scales = scales.scalar(1).expand(scales.shape());
  }
  const Value y = node.tracer().call("Quantize", {x.cast(DType::float32), scales, zero_points_of(node)},
                                     grouping_of(node), axes_in_memory(x));
  const std::optional<NarrowType> narrow = narrow_type_for(node.node().narrow_type);
  return narrow ? y.with("Max", y.scalar(narrow->least())).with("Min", y.scalar(narrow->most())) : y;
}

Value dequantise_linearly(Lowering& node) {
  if (!is_real_float(node[1].dtype())) fail<TypeError>("the scale is {}, not of a float type", node[1].dtype());
  return node.tracer()
      .call("Dequantize", {node[0], node[1].cast(DType::float32), node[2]}, grouping_of(node), axes_in_memory(node[0]))
      .cast(stated_type(node, "output_dtype").value_or(node[1].dtype()));
}

Value quantise_dynamically(Lowering& node) {
  const std::vector<Value> results = quantised_by_range(node[0]);
  node.set(1, results[1]);
  node.set(2, results[2]);
  return results[0];
}

/// The levels, scales and zero points of a MatMulNBits, from the `(inputs, outputs)` operands of a DequantizeLinear.
Value weights_in_blocks(Lowering& node) {
  const std::int64_t inputs = node[0].extent(0), outputs = node[0].extent(1);
  const std::int64_t blocks = divide_up(inputs, node.integer("block_size"));
  const double shift = node[0].dtype() == DType::int8 ? 1 << (node.integer("bits") - 1) : 0;
  const auto by_block = [&](const Value& value) { return value.expand({blocks, outputs}).swap(0, 1); };
  node.set(1, by_block(node[1]));
  if (node.wants(2)) node.set(2, by_block((node.has(2) ? node[2].cast(DType::float32) : node[1].scalar(0)) + shift));
  const Value levels = node[0].swap(0, 1).cast(DType::uint8) + shift;
  const Value rows = with_border(levels, {0, 0, 0, blocks * node.integer("block_size") - inputs}, levels.scalar(0));
  return node.integer("bits") == 8 ? rows : rows.slice(1, 0, INT64_MAX, 2) + rows.slice(1, 1, INT64_MAX, 2) * 16;
}

}  // namespace

const Value& needed_input(const Lowering& node, std::size_t input) {
  if (!node.has(input)) fail<ValueError>("input {} is left out", input);
  return node[input];
}

Scaling::Scaling(const Lowering& node, std::size_t scale_input, DType integers)
    : Scaling(needed_input(node, scale_input),
              node.has(scale_input + 1) ? node[scale_input + 1] : node.tracer().reals({0}, {}, integers)) {}

Value Scaling::quantise(const Value& reals) const {
  return scale.tracer->call("Quantize", {reals, scale, zero_point}, {}, axes_in_memory(reals));
}

Value Scaling::dequantise(const Value& integers) const {
  return scale.tracer->call("Dequantize", {integers, scale, zero_point}, {}, axes_in_memory(integers));
}

std::vector<Value> quantised_by_range(const Value& reals) {
  return reals.tracer->run(standard_operator("QuantizeDynamic", {}), {reals}, StepKind::plain, axes_in_memory(reals));
}

// `saturate` bears only on 8-bit floats, which are refused.
Rules quantisation_rules() {
  return {
      {10,
       "QuantizeLinear(x, scale, zero_point?; axis: int = 1, block_size: int = 0, output_dtype?: int, precision?: int, "
       "saturate?: int) -> y",
       quantise_linearly, "output_dtype=0|2|3|4|5|21|22|25|26 precision=0|1|10|16"},
      {10, "DequantizeLinear(x, scale, zero_point?; axis: int = 1, block_size: int = 0, output_dtype?: int) -> y",
       dequantise_linearly, "output_dtype=0|1|10|16"},
      {11, "DynamicQuantizeLinear(x) -> y, scale, zero_point", quantise_dynamically},
      {1, "tenspan.BlockWeights(x, scale, zero_point?; bits: int, block_size: int) -> levels, scales, zero_points",
       weights_in_blocks},
      {1, "com.microsoft.QuantizeLinear(x, scale, zero_point?; axis: int = 1) -> y", quantise_linearly},
      {1, "com.microsoft.DequantizeLinear(x, scale, zero_point?; axis: int = 1) -> y", dequantise_linearly},
  };
}

}  // namespace tenspan::detail::runner
