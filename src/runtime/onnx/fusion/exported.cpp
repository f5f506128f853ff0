// A fused node keeps the nodes that it stands for as a subgraph. They run in its place for a gradient, and for shapes
// or types that its rule does not take.

#include "patterns.hpp"

namespace tenspan::detail::runner {
namespace patterns {
namespace {

/// Makes an Add and a Gelu of each BiasGelu or FastGelu, so that the product before them can take over both.
void split_biased_gelus(Program& program, Graph& graph) {
  std::vector<Node> nodes;
  nodes.reserve(graph.nodes.size());
  for (Node& node : graph.nodes) {
    if (node.rule != nullptr && !node.is_constant && (node.type == "BiasGelu" || node.type == "FastGelu")) {
      node.opset = last_opset;
      if (has_slot(node.inputs, 1)) {
        Node& sum = nodes.emplace_back(node);
        sum.outputs = {program.add_slot()};
        give_rule(sum, "Add");
        node.inputs = sum.outputs;
      }
      node.attributes.set("approximate", node.type == "FastGelu" ? "tanh" : "none");
      give_rule(node, "Gelu");
    }
    nodes.push_back(std::move(node));
  }
  graph.nodes = std::move(nodes);
}

}  // namespace
}  // namespace patterns

void fuse_exported_patterns(Program& program, Graph& graph) {
  if (graph.premises) return;
  patterns::split_biased_gelus(program, graph);
  patterns::Matcher(program, graph)
      .rewrite({patterns::match_attention, patterns::match_norm, patterns::match_rotation, patterns::match_gelu,
                patterns::match_hard_swish, patterns::match_extents});
}

}  // namespace tenspan::detail::runner
