// ONNX Runtime's operators on weights of 4 or 8 bits, with a scale for each block.

#include <algorithm>

#include "layer.hpp"

namespace tenspan::detail::runner {
namespace {

/// The first `count` numbers of so many bits along the last axis. A byte's low half comes first.
Value unpacked_levels(const Value& bytes, std::int64_t bits, std::int64_t count) {
  if (bits == 8) return bytes.slice(-1, 0, count);
  const Value shifts = bytes.tracer->reals({0, 4}, {2}, DType::uint8);
  const Value halves = bytes.unsqueeze({-1}).with("BitShift", shifts, {{"direction", "RIGHT"}});
  const Shape joined = bytes.shape().with(-1, checked_multiply("unpack", bytes.extent(-1), 2));
  return halves.with("BitwiseAnd", bytes.scalar(15)).reshape(joined).slice(-1, 0, count);
}

/// `(levels - zeros) * scales`, where those two have an element for each block of the last axis.
Value dequantised_by_block(const Value& levels, const Value& scales, const Value& zeros, std::int64_t block) {
  Tracer& tracer = *levels.tracer;
  const Value blocks = tracer.counting(levels.extent(-1)) / tracer.integers({block});
  const auto spread = [&](const Value& value) {
    return value.cast(DType::float32).expand(scales.shape()).gather(blocks, scales.rank() - 1);
  };
  return (levels.cast(DType::float32) - spread(zeros)) * spread(scales);
}

Value middle_level_like(const Value& levels, std::int64_t bits) { return levels.scalar(1 << (bits - 1)); }

/// The weights of a MatMulNBits node, in the shapes of `nn::BlockWeights`. Older files have some of them flat.
struct BlockOperands {
  explicit BlockOperands(const Lowering& node)
      : inputs(node.integer("K")), bits(node.integer("bits")), block(node.integer("block_size")) {
    const std::int64_t outputs = node.integer("N");
    const std::int64_t blocks = divide_up(inputs, block);
    const auto operand = [&](std::size_t input, const char* name, DType dtype, const Shape& shape) {
      const Value& given = node[input];
      if (!given.is_given()) return given;
      if (given.dtype() != dtype) fail<TypeError>("the input '{}' is {}, not {}", name, given.dtype(), dtype);
      if (given.size() != checked_size(name, shape))
        fail<ShapeError>("the input '{}' has shape {}, not {}", name, given.shape(), shape);
      return given.reshape(shape);
    };
    const DType real = node[0].dtype();
    levels = operand(1, "B", DType::uint8, {outputs, blocks, block / (8 / bits)});
    scales = operand(2, "scales", real, {outputs, blocks});
    zeros = node[3].dtype() == DType::uint8
                ? operand(3, "zero_points", DType::uint8, {outputs, divide_up(blocks, 8 / bits)})
                : operand(3, "zero_points", real, {outputs, blocks});
    bias = operand(5, "bias", real, {outputs});
  }

  /// As `(outputs, inputs)` floats.
  [[nodiscard]] Value dequantised() const {
    Value points = zeros.is_given() ? zeros : middle_level_like(levels, bits);
    if (zeros.is_given() && zeros.dtype() == DType::uint8) points = unpacked_levels(zeros, bits, scales.extent(1));
    const Value rows = unpacked_levels(levels.reshape({levels.extent(0), -1}), bits, inputs);
    return dequantised_by_block(rows, scales, points, block);
  }

  std::int64_t inputs;
  std::int64_t bits;
  std::int64_t block;
  Value levels;
  Value scales;
  Value zeros;
  Value bias;
};

/// The kernel has no gradient, so a run that is recorded for one multiplies by the whole matrix.
Value differentiable_block_product(const Value& input, const BlockOperands& weights) {
  const Value product = input.tracer->call("MatMul", {input.cast(DType::float32), weights.dequantised().swap(0, 1)});
  return (weights.bias.is_given() ? product + weights.bias.cast(DType::float32) : product).cast(input.dtype());
}

Value block_product(Lowering& node) {
  const Value& input = node[0];
  if (working_type(input.dtype()) != DType::float32)
    fail<TypeError>("the input is {}, not float32, float16 or bfloat16", input.dtype());
  if (input.rank() == 0 || input.extent(-1) != node.integer("K"))
    fail<ShapeError>("the input has shape {}, but K is {}", input.shape(), node.integer("K"));
  constexpr std::size_t operands[] = {0, 1, 2, 3, 5};
  if (std::ranges::any_of(operands, [&](std::size_t each) { return node[each].base != nullptr; }))
    return differentiable_block_product(input, BlockOperands(node));
  Attributes settings{{"inputs", node.integer("K")},
                      {"bits", node.integer("bits")},
                      {"quantize_input", node.integer("accuracy_level") == 4}};
  if (!std::all_of(operands + 1, std::end(operands), [&](std::size_t each) { return node.is_weight(each); })) {
    const BlockOperands given(node);
    return node.tracer().call("BlockLinear", {input, given.scales, given.levels, given.zeros, given.bias}, settings);
  }
  if (node[2].dtype() != input.dtype())
    fail<TypeError>("the input 'scales' is {}, not {}", node[2].dtype(), input.dtype());
  // The quantiser leaves a bias in a node of its own.
  const ChannelAxis result{input.rank(), input.rank() - 1, node.integer("N")};
  const Value added = node.has(5) ? Value() : absorb_bias(node, result, input.dtype());
  absorb_activation(node, settings);
  const Operator packed = node.walk().program.packed(node.node(), node.last(), settings, [&] {
    const BlockOperands given(node);
    return holding_weights("BlockLinear", settings, 1,
                           {given.scales, given.levels, given.zeros, added.is_given() ? added : given.bias});
  });
  return node.tracer().run(packed, {input})[0];
}

const char* objection_to_block_size(const Node& node) {
  const std::int64_t block = node.attributes.at("block_size").integer();
  return block < 1 || block % 16 != 0 ? "a block_size that is no positive multiple of 16" : nullptr;
}

const char* objection_to_block_product(const Node& node) {
  if (has_slot(node.inputs, 4)) return "the input 'g_idx'";
  if (node.attributes.at("K").integer() < 1 || node.attributes.at("N").integer() < 1) return "a K or an N below 1";
  return objection_to_block_size(node);
}

Value gathered_blocks(Lowering& node) {
  const Value& data = node[0];
  const std::int64_t gathered = data.axis(node.integer("gather_axis"));
  const std::int64_t quantised = data.axis(node.integer("quantize_axis"));
  if (gathered == quantised) fail<ValueError>("gather_axis and quantize_axis are both {}", gathered);
  if (size_of(data.dtype()) != 1 || data.dtype() == DType::boolean || (node.has(3) && node[3].dtype() != data.dtype()))
    fail<TypeError>("the data and any zero points must both be int4, uint4 or uint8, but the data is {}", data.dtype());
  if (working_type(node[2].dtype()) != DType::float32)
    fail<TypeError>("the scales are {}, not float32, float16 or bfloat16", node[2].dtype());
  const bool is_bytes = node.node().narrow_type == 0;
  const std::int64_t bits = is_bytes ? node.integer("bits") : 8;  // 4-bit types are read into a byte each.
  const std::int64_t count = checked_multiply("unpack", data.extent(quantised), 8 / bits);
  const std::int64_t blocks = divide_up(count, node.integer("block_size"));
  const std::int64_t result_axis = quantised < gathered ? quantised : quantised + node[1].rank() - 1;
  // The chosen part of an input, with its blocks on the last axis.
  const auto chosen = [&](std::size_t input, const char* name, std::int64_t extent) {
    const Shape wanted = data.shape().with(quantised, extent);
    if (node[input].shape() != wanted)
      fail<ShapeError>("the input '{}' has shape {}, not {}", name, node[input].shape(), wanted);
    return node[input].gather(node[1], gathered).move(result_axis, -1);
  };
  const Value scales = chosen(2, "scales", blocks);
  const Value levels = unpacked_levels(chosen(0, "data", data.extent(quantised)), bits, count);
  Value zeros = is_bytes ? middle_level_like(data, bits) : data.scalar(0);
  if (node.has(3)) zeros = unpacked_levels(chosen(3, "zero_points", divide_up(blocks, 8 / bits)), bits, blocks);
  const Value reals = dequantised_by_block(levels, scales, zeros, node.integer("block_size"));
  return reals.cast(scales.dtype()).move(-1, result_axis);
}

}  // namespace

Rules block_weight_rules() {
  return {
      {1,
       "com.microsoft.MatMulNBits(A, B, scales, zero_points?, g_idx?, bias?; K: int, N: int, bits: int = 4, "
       "block_size: int, accuracy_level: int = 0) -> Y",
       block_product, "bits=4|8 accuracy_level=0|1|2|3|4", objection_to_block_product},
      {1,
       "com.microsoft.GatherBlockQuantized(data, indices, scales, zero_points?; bits: int = 4, block_size: int = 128, "
       "gather_axis: int = 0, quantize_axis: int = 1) -> output",
       gathered_blocks, "bits=4|8", objection_to_block_size},
  };
}

}  // namespace tenspan::detail::runner
