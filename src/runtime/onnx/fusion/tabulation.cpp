#include <algorithm>
#include <numeric>

#include "quantised_graph.hpp"

namespace tenspan::detail::runner {
namespace {

/// Constant copies of the nodes on the way make a table, from all the 256 values.
class Tabulation {
 public:
  explicit Tabulation(QuantisedGraph& graph) : graph_(graph) {}

  void rewrite(Node& node) {
    if (is_elementwise(node) && node.is_constant) {
      if (has_scalars_but_for(node, {})) scalars_.insert(node.outputs[0]);
    } else if (is_elementwise(node)) {
      start_from_bytes(node);
      if (const Slot origin = origin_of(node); origin != left_out) tabulate(node, origin);
    }
    graph_.add(std::move(node));
  }

 private:
  struct Function {
    /// The bytes that it is a function of, and its value for each of the 256.
    Slot origin;
    Slot table;
  };

  static bool takes_bytes(const Node& node) {
    return is_one_of(node, {"DequantizeLinear", "QLinearAdd", "QLinearMul", "QLinearSigmoid", "QLinearLeakyRelu"});
  }

  static bool is_arithmetic(const Node& node) {
    return is_one_of(node, {"Add", "Sub", "Mul", "Div", "Pow", "Min", "Max"}) && node.opset >= 7;
  }

  static bool is_elementwise(const Node& node) {
    return (takes_bytes(node) || is_arithmetic(node) ||
            is_one_of(
                node,
                {"QuantizeLinear", "Identity",  "Abs",   "Neg",       "Sqrt",     "Reciprocal", "Exp",  "Log",  "Erf",
                 "Tanh",           "Sigmoid",   "Relu",  "LeakyRelu", "Elu",      "Selu",       "Celu", "Gelu", "Clip",
                 "HardSigmoid",    "HardSwish", "Swish", "Mish",      "Softplus", "Softsign"})) &&
           node.outputs[0] != left_out && integer_or_zero(node, "block_size") == 0;
  }

  /// Whether an input is one whose shape the result takes, and not a setting.
  static bool is_operand(const Node& node, std::size_t input) {
    return input == 0 || is_arithmetic(node) || (input == 3 && is_one_of(node, {"QLinearAdd", "QLinearMul"}));
  }

  [[nodiscard]] bool is_scalar(Slot slot, bool may_have_axis) const {
    const AnyTensor* const value = graph_.stored(slot);
    if (value == nullptr) return slot == left_out || scalars_.contains(slot);
    return value->shape().empty() || (may_have_axis && value->shape() == Shape{1});
  }

  /// Whether each of a node's inputs is a constant scalar, or else an operand that is a function of these bytes.
  [[nodiscard]] bool has_scalars_but_for(const Node& node, std::optional<Slot> origin) const {
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      const auto function = functions_.find(node.inputs[input]);
      const bool follows = is_operand(node, input) && function != functions_.end() && function->second.origin == origin;
      if (!follows && !is_scalar(node.inputs[input], !is_operand(node, input))) return false;
    }
    return true;
  }

  [[nodiscard]] Slot origin_of(const Node& node) const {
    const auto first = std::ranges::find_if(node.inputs, [&](Slot slot) { return functions_.contains(slot); });
    if (first == node.inputs.end()) return left_out;
    const Slot origin = functions_.at(*first).origin;
    return has_scalars_but_for(node, origin) ? origin : left_out;
  }

  void start_from_bytes(const Node& node) {
    for (std::size_t input = 0; input < node.inputs.size() && takes_bytes(node); ++input) {
      const Slot slot = node.inputs[input];
      if (!is_operand(node, input) || functions_.contains(slot) || is_scalar(slot, false)) continue;
      if (const auto dtype = graph_.byte_type(slot, input_of(node, input + 2)))
        functions_[slot] = {slot, add_codes(*dtype, node)};
    }
  }

  Slot add_codes(DType dtype, const Node& reader) {
    const ErasedTensor codes = blank_tensor(dtype, Layout("onnx", {256}));
    std::iota(static_cast<std::uint8_t*>(codes.memory.data()), static_cast<std::uint8_t*>(codes.memory.data()) + 256,
              0);
    Node constant;
    constant.name = reader.name;
    constant.outputs = {graph_.new_slot()};
    constant.attributes = {{"value", "tensor"}};
    constant.tensor = std::make_shared<const AnyTensor>(codes.to_any<Host>());
    constant.is_constant = true;
    give_rule(constant, "Constant");
    graph_.add(constant);
    return constant.outputs[0];
  }

  void tabulate(Node& node, Slot origin) {
    Node copy = node;
    for (Slot& slot : copy.inputs) slot = functions_.contains(slot) ? functions_.at(slot).table : slot;
    const Slot table = copy.outputs[0] = graph_.new_slot();
    copy.is_constant = true;
    graph_.add(std::move(copy));
    functions_[node.outputs[0]] = {origin, table};
    if (!node.type.starts_with("QLinear") && !(node.type == "QuantizeLinear" && graph_.quantised_type(node))) return;
    node.inputs = {origin, functions_.at(origin).table, table};
    node.attributes = {};
    give_rule(node, "tenspan.LookUp");
  }

  QuantisedGraph& graph_;
  std::unordered_map<Slot, Function> functions_;
  std::unordered_set<Slot> scalars_;
};

}  // namespace

void tabulate_functions(QuantisedGraph& graph) {
  Tabulation tabulation(graph);
  graph.pass([&](Node& node) { tabulation.rewrite(node); });
}

}  // namespace tenspan::detail::runner
