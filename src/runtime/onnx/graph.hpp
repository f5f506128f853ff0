#pragma once

// A model with its values numbered, its functions expanded and its nodes in an order in which they can run.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "stored.hpp"
#include "tenspan/runtime/operator.hpp"

namespace tenspan::detail::runner {

/// A value's number, which is unique in its model.
using Slot = std::int64_t;
inline constexpr Slot left_out = -1;

/// Whether a node's inputs or outputs have one at this position.
inline bool has_slot(const std::vector<Slot>& slots, std::size_t index) {
  return index < slots.size() && slots[index] != left_out;
}

struct Graph;
struct Rule;

struct Node {
  /// As messages name it.
  [[nodiscard]] std::string label() const;
  [[nodiscard]] bool is(std::string_view standard_type) const { return domain.empty() && type == standard_type; }
  /// Its inputs, and the outer values that its subgraphs use.
  [[nodiscard]] std::vector<Slot> reads() const;

  std::string name;
  std::string type;
  std::string domain;
  std::int64_t opset = 0;
  std::vector<Slot> inputs;
  std::vector<Slot> outputs;
  Attributes attributes;
  /// The attribute `value`, where that is a tensor.
  std::shared_ptr<const AnyTensor> tensor;
  std::vector<std::pair<std::string, std::shared_ptr<Graph>>> graphs;
  /// ONNX's number for a `NarrowType`, or 0: that of its first input, or of what a QuantizeLinear or a Constant gives.
  std::int64_t narrow_type = 0;

  /// It has one of these two once it has been checked.
  const Rule* rule = nullptr;
  std::optional<Operator> custom;
  /// Whether its outputs are the same in every run.
  bool is_constant = false;
  /// The values of its graph that no later node needs.
  std::vector<Slot> last_reads;
};

struct Initializer {
  Slot slot;
  AnyTensor tensor;
  std::string name;
};

struct Graph {
  std::vector<Node> nodes;
  std::vector<Initializer> initializers;
  std::vector<Slot> inputs;
  std::vector<Slot> outputs;
  std::vector<onnx::Port> input_ports;
  std::vector<onnx::Port> output_ports;
  /// The values of outer graphs that it uses.
  std::vector<Slot> captures;
  /// Set if it holds the nodes that a fused one stands for: the weights whose elements the fusion relied on.
  std::optional<std::vector<Initializer>> premises;

  /// For each value that just one node reads, and that once, the node.
  std::unordered_map<Slot, const Node*> sole_readers;
};

struct Linked {
  std::shared_ptr<Graph> graph;
  std::int64_t slot_count = 0;
};

/// Throws FileError for a cycle, a value that nothing makes or that two things make, and a model past the limits.
Linked link(const StoredModel& model, Problems& problems);

/// Sets the nodes' `narrow_type`, and notes those that cannot take such a value. It starts from the initializers'.
void follow_narrow_types(Graph& graph, std::unordered_map<Slot, std::int64_t> types, Problems& problems);

/// Puts each node after those whose outputs it reads, and otherwise keeps their order. Throws FileError for a cycle.
void sort_nodes(std::vector<Node>& nodes);

/// Calls `visit(graph)` for a graph, and then for all those inside it.
template <class AnyGraph, class Visit>
void for_each_graph(AnyGraph& graph, const Visit& visit) {
  visit(graph);
  for (const Node& node : graph.nodes) {
    for (const auto& inner : node.graphs) for_each_graph<AnyGraph>(*inner.second, visit);
  }
}

}  // namespace tenspan::detail::runner
