// Integers of 2 and 4 bits are held one to a byte, as int8 or uint8. So only nodes whose results do not depend on the
// width may read them, and those that make them must know it.

#include <algorithm>

#include "graph.hpp"

namespace tenspan::detail::runner {
namespace {

class NarrowTypes {
 public:
  NarrowTypes(std::unordered_map<Slot, std::int64_t> types, Problems& problems)
      : problems_(problems), types_(std::move(types)) {}

  void follow(Graph& graph) {
    for (Node& node : graph.nodes) follow(node);
    for (std::size_t output = 0; output < graph.outputs.size(); ++output) {
      if (const std::int64_t type = type_of(graph.outputs[output]); type != 0)
        problems_.push_back(
            fill_in("the output '{}' has the element type {}", graph.output_ports[output].name, type_name(type)));
    }
  }

 private:
  static bool is_among(const Node& node, std::initializer_list<std::string_view> types) {
    return (node.domain.empty() || node.domain == "com.microsoft") &&
           std::ranges::find(types, node.type) != types.end();
  }

  void note(Slot slot, std::int64_t type) {
    if (type != 0 && slot != left_out) types_[slot] = type;
  }

  [[nodiscard]] std::int64_t type_of(Slot slot) const { return types_.contains(slot) ? types_.at(slot) : 0; }

  [[nodiscard]] std::int64_t quantised_type(const Node& node) const {
    if (has_slot(node.inputs, 2)) return type_of(node.inputs[2]);
    const Attribute* const stated = node.attributes.find("output_dtype");
    const bool is_narrow =
        stated != nullptr && stated->type() == AttributeType::integer && narrow_type_for(stated->integer());
    return is_narrow ? stated->integer() : 0;
  }

  void follow(Node& node) {
    const bool quantises = is_among(node, {"QuantizeLinear"});
    const bool moves =
        is_among(node, {"Constant", "Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose"});
    if (quantises) {
      node.narrow_type = quantised_type(node);
    } else if (!node.inputs.empty()) {
      node.narrow_type = type_of(node.inputs[0]);
    }
    if ((quantises || moves) && !node.outputs.empty()) note(node.outputs[0], node.narrow_type);
    if (quantises || moves || is_among(node, {"DequantizeLinear", "GatherBlockQuantized", "Cast", "Shape", "Size"}))
      return;
    for (const Slot slot : node.inputs) {
      if (type_of(slot) != 0)
        problems_.push_back(fill_in("{}: an input of the element type {}", node.label(), type_name(type_of(slot))));
    }
  }

  Problems& problems_;
  std::unordered_map<Slot, std::int64_t> types_;
};

}  // namespace

void follow_narrow_types(Graph& graph, std::unordered_map<Slot, std::int64_t> types, Problems& problems) {
  NarrowTypes known(std::move(types), problems);
  for_each_graph(graph, [&](Graph& each) { known.follow(each); });
}

}  // namespace tenspan::detail::runner
