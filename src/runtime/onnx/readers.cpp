// What follows from who reads each value.

#include <algorithm>
#include <unordered_set>

#include "program.hpp"
#include "rules/rule.hpp"

namespace tenspan::detail::runner {

std::unordered_map<Slot, std::int64_t> read_counts(const Graph& graph) {
  std::unordered_map<Slot, std::int64_t> counts;
  for (const Node& node : graph.nodes) {
    for (const Slot slot : node.reads()) ++counts[slot];
  }
  for (const Slot slot : graph.outputs) ++counts[slot];
  return counts;
}

void join_swishes(Graph& graph) {
  std::unordered_map<Slot, std::int64_t> counts = read_counts(graph);
  std::unordered_map<Slot, Slot> sigmoid_inputs;
  std::unordered_set<Slot> unread;
  for (Node& node : graph.nodes) {
    if (node.rule == nullptr || node.is_constant) continue;
    if (node.is("Sigmoid") && counts[node.outputs[0]] == 1) sigmoid_inputs[node.outputs[0]] = node.inputs[0];
    for (std::size_t side = 0; side < 2 && node.is("Mul"); ++side) {
      const auto sigmoid = sigmoid_inputs.find(node.inputs[side]);
      if (sigmoid == sigmoid_inputs.end() || sigmoid->second != node.inputs[1 - side]) continue;
      unread.insert(sigmoid->first);
      node.inputs = {sigmoid->second};
      node.attributes = {};
      give_rule(node, "Swish");
    }
  }
  std::erase_if(graph.nodes, [&](const Node& node) { return node.is("Sigmoid") && unread.contains(node.outputs[0]); });
}

void note_readers(Graph& graph) {
  const std::unordered_map<Slot, std::int64_t> counts = read_counts(graph);
  std::unordered_set<Slot> needed_later(graph.outputs.begin(), graph.outputs.end());
  needed_later.insert(graph.captures.begin(), graph.captures.end());
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    for (const Slot slot : node->reads()) {
      if (counts.at(slot) == 1) graph.sole_readers[slot] = &*node;
      if (needed_later.insert(slot).second) node->last_reads.push_back(slot);
    }
  }
}

}  // namespace tenspan::detail::runner
