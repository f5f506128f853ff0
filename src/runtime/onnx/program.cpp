#include "program.hpp"

#include <algorithm>
#include <set>

#include "lowering.hpp"

namespace tenspan::detail::runner {
namespace {

[[noreturn]] void refuse_all(const Problems& problems) {
  std::string message = "it needs what is not supported:";
  std::set<std::string_view> said;
  for (const std::string& problem : problems) {
    if (said.insert(problem).second) message.append("\n  ").append(problem);
  }
  throw FileError(message);
}

}  // namespace

Program::Program(std::string_view bytes, const Folders& folders, const onnx::LoadOptions& options)
    : optimizes_(options.optimize), external_(folders) {
  Problems problems;
  StoredModel stored = read_model(bytes, external_, problems);
  const Linked linked = link(stored, problems);
  graph_ = linked.graph;
  metadata = std::move(stored.metadata);
  opset = stored.opsets[""];
  const Registry& registry = options.operators != nullptr ? *options.operators : operators();
  for_each_graph(*graph_, [&](Graph& graph) {
    check_nodes(graph, registry, problems);
    for (const Node& node : graph.nodes)
      ++operator_counts[node.domain.empty() ? node.type : node.domain + "." + node.type];
  });
  if (!problems.empty()) refuse_all(problems);
  constants_.resize(linked.slot_count);
  std::vector<bool> is_constant(linked.slot_count);
  for_each_graph(*graph_, [&](Graph& graph) { mark_constants(graph, is_constant); });
  if (optimizes_) optimize(registry);
  for_each_graph(*graph_, [&](Graph& graph) {
    note_readers(graph);
    has_custom_nodes_ |= std::ranges::any_of(graph.nodes, [](const Node& node) { return node.custom.has_value(); });
  });
}

Program::Program(const Program& other, const std::unordered_map<Slot, AnyTensor>& weights)
    : optimizes_(other.optimizes_),
      has_custom_nodes_(other.has_custom_nodes_),
      external_(other.external_),
      graph_(other.graph_),
      constants_(other.constants_.size()) {
  for_each_graph<const Graph>(*graph_, [&](const Graph& graph) {
    for (const Initializer& weight : graph.initializers) {
      const auto given = weights.find(weight.slot);
      constants_[weight.slot] =
          std::make_unique<AnyTensor>(given != weights.end() ? given->second : *other.constant(weight.slot));
    }
  });
}

std::shared_ptr<const Program> Program::twin_on(Location device) const {
  const std::lock_guard lock(twinning_);
  std::shared_ptr<const Program> twin = twins_[device].lock();
  if (twin == nullptr)
    twins_[device] = twin = std::make_shared<const Program>(*this, std::unordered_map<Slot, AnyTensor>());
  return twin;
}

NamedTensors Program::weights() const {
  NamedTensors named;
  for (const Initializer& weight : graph_->initializers) {
    AnyTensor& tensor = named[weight.name] = *constant(weight.slot);
    ErasedTensor::relabel(tensor, tensor.dtype(), true);
  }
  return named;
}

void Program::mark_constants(Graph& graph, std::vector<bool>& is_constant) {
  for (const auto& [slot, tensor, name] : graph.initializers) {
    constants_[slot] = std::make_unique<AnyTensor>(tensor);
    is_constant[slot] = true;
  }
  for (Node& node : graph.nodes) {
    const bool may_fold = optimizes_ || node.is("Constant") || node.is("Identity");
    node.is_constant = may_fold && node.rule != nullptr && !node.rule->never_folds && node.graphs.empty() &&
                       std::ranges::all_of(node.reads(), [&](Slot slot) -> bool { return is_constant[slot]; });
    for (const Slot slot : node.outputs) {
      if (slot != left_out) is_constant[slot] = node.is_constant;
    }
  }
}

void Program::optimize(const Registry& registry) {
  offer_groups(*this, *graph_, registry);
  for_each_graph(*graph_, [&](Graph& graph) {
    fuse_quantised_groups(*this, graph);
    fuse_exported_patterns(*this, graph);
    join_swishes(graph);
  });
}

void Program::fold(const Graph& graph, const RunState& run) const {
  const std::lock_guard lock(folding_);
  if (folded_.contains(&graph)) return;
  RunState state;
  state.memory.limit = run.memory.limit;
  state.cancellation = run.cancellation;
  Tracer tracer(state, false);
  Walk walk(*this, tracer);
  std::vector<std::shared_ptr<const Charge>> charges;
  for (const Node& node : graph.nodes) {
    if (!node.is_constant) continue;
    for (const auto& [slot, value] : walk.evaluate(graph, node)) {
      constants_[slot] = std::make_unique<AnyTensor>(value.any());
      charges.push_back(value.charge);
    }
    release_weights_of(node);
  }
  folded_.insert(&graph);
}

Operator Program::packed(const Node& first, const Node& last, const Attributes& settings,
                         FunctionRef<Operator()> make) const {
  std::vector<std::int64_t> geometry;
  for (const auto& [name, value] : settings) {
    if (value.type() == AttributeType::integers)
      geometry.insert(geometry.end(), value.integers().begin(), value.integers().end());
  }
  const std::lock_guard lock(packing_);
  std::vector<Packing>& known = packed_[{&first, &last}];
  const auto found = std::ranges::find(known, geometry, &Packing::geometry);
  if (found != known.end()) return found->op;
  if (known.size() == most_packings) known.erase(known.begin());
  known.push_back({std::move(geometry), make()});
  release_weights_of(first);
  return known.back().op;
}

void Program::release_weights_of(const Node& node) const {
  for (const Slot slot : node.inputs) {
    if (const AnyTensor* const weight = constant(slot)) external_.release_pages(*weight);
  }
}

}  // namespace tenspan::detail::runner
