// The LSTM that ONNX Runtime's quantiser writes.

#include <algorithm>

#include "layer.hpp"
#include "quantisation.hpp"

namespace tenspan::detail::runner {
namespace {

/// The weights of a DynamicQuantizeLSTM as floats, and its biases, with the gates in the registry's order.
std::vector<Value> recurrent_weights(const Lowering& node, std::int64_t units) {
  const auto reals = [&](std::size_t weight, std::size_t scale) {
    const auto by_gate = [&](std::size_t input) {
      return needed_input(node, input).with_trailing_axes(3).cast(DType::float32);
    };
    return (node[weight].swap(1, 2).cast(DType::float32) - by_gate(scale + 1)) * by_gate(scale);
  };
  std::vector<Value> weights{reals(1, 8), reals(2, 10)};
  if (node.has(3))
    weights.insert(weights.end(), {node[3].slice(1, 0, 4 * units), node[3].slice(1, 4 * units, INT64_MAX)});
  for (Value& weight : weights) {
    if (weight.extent(1) != 4 * units)
      fail<ShapeError>("a weight or a bias has {} gates, not {}", weight.extent(1), 4 * units);
    weight = in_registry_order(weight, 4, units);
  }
  return weights;
}

/// It runs the float layer, whose one kernel for all steps outruns a quantisation and a product for each.
Value integer_lstm(Lowering& node) {
  const std::int64_t directions = node.text("direction") == "bidirectional" ? 2 : 1;
  if (node[0].rank() != 3 || node[1].rank() != 3 || node[2].rank() != 3 || node[2].extent(0) != directions)
    fail<ShapeError>("X, W and R have the shapes {}, {} and {}", node[0].shape(), node[1].shape(), node[2].shape());
  const std::int64_t units = node[2].extent(2) / 4;
  const auto state = [&](std::size_t input) {
    return node.has(input) ? node[input] : node[0].scalar(0).expand({directions, node[0].extent(1), units});
  };
  std::vector<Value> inputs{node[0], state(5), state(6), node.has(4) ? node[4].cast(DType::int64) : Value()};
  const Attributes settings{{"reverse", node.text("direction") == "reverse"}};
  const bool packs =
      std::ranges::all_of(Shape{1, 2, 3, 8, 9, 10, 11}, [&](std::size_t input) { return node.is_weight(input); });
  const std::vector<Value> results = run_with_weights(node, "LSTM", settings, std::move(inputs), packs,
                                                      [&] { return recurrent_weights(node, units); });
  node.set(1, results[1]);
  node.set(2, results[2]);
  return results[0].reshape({node[0].extent(0), node[0].extent(1), directions, units}).swap(1, 2);
}

const char* unless_lstm_is_usual(const Node& node) {
  const Attribute* const activations = node.attributes.find("activations");
  if (activations != nullptr && *activations != "Sigmoid,Tanh,Tanh" &&
      *activations != "Sigmoid,Tanh,Tanh,Sigmoid,Tanh,Tanh")
    return "other activations than the default ones";
  return has_slot(node.inputs, 7) ? "peepholes" : nullptr;
}

}  // namespace

Rules integer_lstm_rules() {
  return {
      {1,
       "com.microsoft.DynamicQuantizeLSTM(X, W, R, B?, lengths?, h?, c?, P?, W_scale?, W_zero_point?, R_scale?, "
       "R_zero_point?; activations?: string, activation_alpha?: floats, activation_beta?: floats, hidden_size?: int, "
       "direction: string = 'forward', input_forget?: int) -> Y, Y_h, Y_c",
       integer_lstm, "direction=forward|reverse|bidirectional input_forget=0", unless_lstm_is_usual},
  };
}

}  // namespace tenspan::detail::runner
