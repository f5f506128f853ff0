// Before opset 14 there was no HardSwish, so exporters spelled it out, and no layer could take it over.

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "../program.hpp"
#include "../rules/rule.hpp"

namespace tenspan::detail::runner {
namespace {

class HardSwishFinder {
 public:
  HardSwishFinder(const Program& program, const Graph& graph) : program_(program), reads_(read_counts(graph)) {
    for (const Node& node : graph.nodes) {
      if (node.rule != nullptr && node.outputs.size() == 1) makers_[node.outputs[0]] = &node;
    }
  }

  /// If a node ends the pattern, gives its input and notes its other nodes. The forms are `x * HardSigmoid(x)`, and
  /// `x * Clip(x + 3, 0, 6)` with a division by 6 of either the clip or the product.
  Slot input_of(const Node& last) {
    const Node* const product = is_sixth(&last) ? inner(last.inputs[0], "Mul") : &last;
    if (product == nullptr || !product->is("Mul") || product->opset < 7) return left_out;
    for (const std::size_t side : {0, 1}) {
      const Slot x = product->inputs[side];
      const Slot gate = product->inputs[1 - side];
      std::vector<Slot> steps = product == &last ? steps_of_share(gate, x) : steps_of_ramp(gate, x);
      if (steps.empty()) continue;
      if (product != &last) steps.push_back(last.inputs[0]);
      replaced.insert(steps.begin(), steps.end());
      return x;
    }
    return left_out;
  }

  /// The values that nothing reads any more.
  std::unordered_set<Slot> replaced;

 private:
  /// The node of that type that makes a value which is read just once, or null.
  [[nodiscard]] const Node* inner(Slot slot, std::string_view type) const {
    const auto maker = makers_.find(slot);
    return maker != makers_.end() && maker->second->is(type) && reads_.at(slot) == 1 ? maker->second : nullptr;
  }

  [[nodiscard]] bool is_number(Slot slot, float number) const {
    const auto maker = makers_.find(slot);
    const bool is_spelled_out = maker != makers_.end() && maker->second->is("Constant");
    const AnyTensor* const tensor = is_spelled_out ? maker->second->tensor.get() : program_.constant(slot);
    return tensor != nullptr && tensor->dtype() == DType::float32 && tensor->shape().empty() &&
           *static_cast<const float*>(ErasedTensor::raw_view(*tensor).data) == number;
  }

  [[nodiscard]] bool is_sixth(const Node* node) const {
    return node != nullptr && node->is("Div") && is_number(node->inputs[1], 6);
  }

  static bool has_setting(const Node& node, std::string_view name, float number) {
    const Attribute* const given = node.attributes.find(name);
    return given != nullptr && static_cast<float>(given->real()) == number;
  }

  /// The values on the way from `x` to `Clip(x + 3, 0, 6)`, or none if the result is not that.
  [[nodiscard]] std::vector<Slot> steps_of_ramp(Slot result, Slot x) const {
    const Node* const clip = inner(result, "Clip");
    const Node* const sum = clip != nullptr ? inner(clip->inputs[0], "Add") : nullptr;
    if (sum == nullptr) return {};
    const bool clips = clip->inputs.size() == 3 ? is_number(clip->inputs[1], 0) && is_number(clip->inputs[2], 6)
                                                : has_setting(*clip, "min", 0) && has_setting(*clip, "max", 6);
    const auto shifts = [&](std::size_t side) { return sum->inputs[side] == x && is_number(sum->inputs[1 - side], 3); };
    return clips && (shifts(0) || shifts(1)) ? std::vector{result, clip->inputs[0]} : std::vector<Slot>();
  }

  /// The same for a sixth of that.
  [[nodiscard]] std::vector<Slot> steps_of_share(Slot result, Slot x) const {
    const Node* const gate = inner(result, "HardSigmoid");
    if (gate != nullptr && gate->inputs[0] == x && has_setting(*gate, "alpha", 1.0F / 6) &&
        has_setting(*gate, "beta", 0.5F))
      return {result};
    const Node* const sixth = inner(result, "Div");
    std::vector<Slot> steps = is_sixth(sixth) ? steps_of_ramp(sixth->inputs[0], x) : std::vector<Slot>();
    if (!steps.empty()) steps.push_back(result);
    return steps;
  }

  const Program& program_;
  std::unordered_map<Slot, std::int64_t> reads_;
  std::unordered_map<Slot, const Node*> makers_;
};

}  // namespace

void join_hard_swishes(const Program& program, Graph& graph) {
  HardSwishFinder finder(program, graph);
  for (Node& node : graph.nodes) {
    const Slot input = node.rule != nullptr && !node.is_constant ? finder.input_of(node) : left_out;
    if (input == left_out) continue;
    node.inputs = {input};
    node.attributes = {};
    give_rule(node, "HardSwish");
  }
  std::erase_if(graph.nodes, [&](const Node& node) {
    return node.outputs.size() == 1 && finder.replaced.contains(node.outputs[0]);
  });
}

}  // namespace tenspan::detail::runner
