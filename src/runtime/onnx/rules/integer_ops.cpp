// ONNX Runtime's operators on quantised tensors, but for its layers and poolings.

#include "quantisation.hpp"

namespace tenspan::detail::runner {
namespace {

/// All the values of a type of bytes, in the order of their bits.
Value every_byte(const Value& like) {
  if (!is_byte(like.dtype())) fail<TypeError>("an input is {}, not int8 or uint8", like.dtype());
  return like.tracer->counting(256).cast(like.dtype());
}

/// `table` has a result for each of `codes`, which are all the bytes.
Value looked_up(const Value& x, const Value& codes, const Value& table) {
  if (x.dtype() != codes.dtype())
    fail<TypeError>("the input is {}, but its zero point is {}", x.dtype(), codes.dtype());
  if (table.is_fixed() && table.dtype() == x.dtype() && table.integers() == codes.integers()) return x;
  return x.tracer->call("LookUp", {x, table}, {}, axes_in_memory(x));
}

/// A function of each of the reals that some bytes stand for, by way of a table.
Value tabulated(const Value& x, const Scaling& from, const Scaling& to, FunctionRef<Value(const Value&)> function) {
  const Value codes = every_byte(x);
  return looked_up(x, codes, to.quantise(function(from.dequantise(codes))));
}

Value activation_of_bytes(Lowering& node) {
  const DType dtype = node[0].dtype();
  Attributes settings = node.node().attributes;
  settings.set("activation", node.type() == "QLinearSigmoid" ? "sigmoid" : "leaky_relu");
  return tabulated(node[0], {node, 1, dtype}, {node, 3, dtype},
                   [&](const Value& x) { return x.map("Activate", settings); });
}

Value arithmetic_of_bytes(Lowering& node) {
  const Value& a = node[0];
  const Value& b = needed_input(node, 3);
  const Scaling of_a(node, 1, a.dtype()), of_b(node, 4, a.dtype()), to(node, 6, a.dtype());
  return node.tracer().call(node.type() == "QLinearAdd" ? "QuantizedAdd" : "QuantizedMul",
                            {a, of_a.scale, of_a.zero_point, b, of_b.scale, of_b.zero_point, to.scale, to.zero_point},
                            {}, axes_in_memory(b.size() > a.size() ? b : a));
}

/// An input, which its scale and its zero point follow, with those of the output instead.
Value requantised(const Lowering& node, std::size_t input, const Scaling& to) {
  const Value& x = needed_input(node, input);
  return tabulated(x, {node, input + 1, x.dtype()}, to, [](const Value& reals) { return reals; });
}

Value concatenated_bytes(Lowering& node) {
  const std::size_t count = node.node().inputs.size();
  if (count % 3 != 2) fail<ValueError>("{} inputs are not two and then three for each part", count);
  const Scaling to(node, 0, node[2].dtype());
  std::vector<Value> parts;
  for (std::size_t input = 2; input < count; input += 3) parts.push_back(requantised(node, input, to));
  return concatenate(parts, node.integer("axis"));
}

Value chosen_bytes(Lowering& node) {
  const Scaling to(node, 7, node[1].dtype());
  return where(node[0], requantised(node, 1, to), requantised(node, 4, to));
}

/// Before opset 13, all the axes from `axis` on count as one.
Value softmax_of_bytes(Lowering& node) {
  const Value x = Scaling(node, 1, node[0].dtype()).dequantise(node[0]);
  const std::int64_t axis = x.axis(node.integer("axis"));
  const Value lines =
      node.integer("opset") < 13 ? x.reshape(x.shape().part(0, axis).joined({product(x.shape(), axis, x.rank())})) : x;
  return Scaling(node, 3, node[0].dtype()).quantise(lines.apply("Softmax", {{"axis", axis}}).reshape(x.shape()));
}

}  // namespace

#define TENSPAN_OF_ONE "(x, x_scale, x_zero_point?, y_scale?, y_zero_point?"
#define TENSPAN_OF_TWO "(a, a_scale, a_zero_point?, b?, b_scale?, b_zero_point?, y_scale?, y_zero_point?) -> y"

Rules integer_op_rules() {
  return {
      {1, "tenspan.LookUp(x, codes, table) -> y", [](Lowering& node) { return looked_up(node[0], node[1], node[2]); }},
      {1, "com.microsoft.QLinearSigmoid" TENSPAN_OF_ONE ") -> y", activation_of_bytes},
      {1, "com.microsoft.QLinearLeakyRelu" TENSPAN_OF_ONE "; alpha: float = 0.01) -> y", activation_of_bytes},
      {1, "com.microsoft.QLinearSoftmax" TENSPAN_OF_ONE "; axis: int = -1, opset: int) -> y", softmax_of_bytes},
      {1, "com.microsoft.QLinearAdd" TENSPAN_OF_TWO, arithmetic_of_bytes},
      {1, "com.microsoft.QLinearMul" TENSPAN_OF_TWO, arithmetic_of_bytes},
      {1, "com.microsoft.QLinearConcat(y_scale, y_zero_point, parts...; axis: int) -> y", concatenated_bytes},
      {1,
       "com.microsoft.QLinearWhere(condition, a, a_scale, a_zero_point, b, b_scale, b_zero_point, y_scale, "
       "y_zero_point) -> y",
       chosen_bytes},
  };
}

#undef TENSPAN_OF_TWO
#undef TENSPAN_OF_ONE

}  // namespace tenspan::detail::runner
