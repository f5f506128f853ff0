#include "lowering.hpp"

#include <algorithm>

namespace tenspan::detail::runner {

Value Walk::value_of(Slot slot) const {
  if (slot == left_out) return {};
  const AnyTensor* const known = constant(slot);
  if (known != nullptr) return tracer.constant(*known);
  if (Recorder* const recorder = tracer.recorder()) recorder->note_read(slot);
  return values_.at(slot);
}

bool Walk::is_folded(const Node& node) const {
  return node.is_constant && std::ranges::none_of(node.inputs, [&](Slot slot) { return varying_.contains(slot); });
}

void Walk::differentiate(const std::unordered_map<Slot, Value>& weights) {
  differentiates_ = true;
  values_ = weights;
  for (const auto& entry : weights) varying_.insert(entry.first);
  for_each_graph<const Graph>(program.graph(), [&](const Graph& graph) {
    for (const Node& node : graph.nodes) {
      if (node.is_constant && !is_folded(node)) varying_.insert(node.outputs.begin(), node.outputs.end());
      varying_.erase(left_out);
    }
  });
}

Results Walk::evaluate(const Graph& graph, const Node& node) {
  const Node* const outer = std::exchange(tracer.node, &node);
  tracer.state().stop_if_cancelled();
  try {
    Results results = Lowering(*this, graph, node).results();
    tracer.node = outer != nullptr ? outer : &node;
    return results;
  } catch (const Error&) {
    rethrow_within(node.label());
  }
}

void Walk::go_through(const Graph& graph, FunctionRef<Results(const Node&)> work) {
  for (const Node& node : graph.nodes) {
    if (!is_folded(node) && absorbed.erase(&node) == 0) {
      for (auto& [slot, value] : work(node)) values_.insert_or_assign(slot, std::move(value));
    }
    for (const Slot slot : node.last_reads) values_.erase(slot);
  }
}

std::vector<Value> Walk::run(const Graph& graph, const std::vector<Value>& inputs) {
  tracer.state().stop_if_cancelled();
  program.fold(graph, tracer.state());
  for (std::size_t input = 0; input < inputs.size(); ++input) values_[graph.inputs[input]] = inputs[input];
  go_through(graph, [&](const Node& node) { return evaluate(graph, node); });
  std::vector<Value> outputs;
  outputs.reserve(graph.outputs.size());
  for (const Slot slot : graph.outputs) outputs.push_back(value_of(slot));
  for (const Slot slot : graph.outputs) {
    if (!std::ranges::binary_search(graph.captures, slot)) values_.erase(slot);
  }
  return outputs;
}

Results Walk::perform(const Stage& stage) {
  const Graph& graph = program.graph();
  if (stage.kind == Stage::Kind::node) return evaluate(graph, *stage.node);
  tracer.node = stage.node;
  if (stage.kind == Stage::Kind::output)
    return {{left_out, tracer.result(value_of(graph.outputs[stage.port]), stage.port)}};
  const Slot slot = graph.inputs[stage.port];
  return {{slot, tracer.arrived(value_of(slot))}};
}

Results Walk::perform_and_record(const Stage& stage) {
  Results results = perform(stage);
  if (Recorder* const recorder = tracer.recorder()) recorder->end_stage(stage, results);
  return results;
}

std::vector<Value> Walk::run_model(const std::vector<Value>& inputs) {
  const Graph& graph = program.graph();
  program.fold(graph, tracer.state());
  for (std::size_t port = 0; port < inputs.size(); ++port) {
    values_[graph.inputs[port]] = inputs[port];
    if (Recorder* const recorder = tracer.recorder()) recorder->add_input(graph.inputs[port], inputs[port]);
  }
  for (std::size_t port = 0; port < inputs.size() && tracer.state().location != on_host; ++port)
    values_[graph.inputs[port]] = perform_and_record({Stage::Kind::input, &handover_node(), port})[0].second;
  go_through(graph, [&](const Node& node) { return perform_and_record({Stage::Kind::node, &node}); });
  std::vector<Value> outputs;
  outputs.reserve(graph.outputs.size());
  for (std::size_t port = 0; port < graph.outputs.size(); ++port)
    outputs.push_back(perform_and_record({Stage::Kind::output, &handover_node(), port})[0].second);
  return outputs;
}

Results Walk::redo(const Stage& stage, Results given) {
  for (auto& [slot, value] : given) values_.emplace(slot, std::move(value));
  Results results = perform(stage);
  values_.clear();
  absorbed.clear();
  return results;
}

Lowering::Lowering(Walk& walk, const Graph& graph, const Node& node)
    : walk_(walk), graph_(graph), node_(node), last_(&node) {
  inputs_.reserve(node.inputs.size());
  for (const Slot slot : node.inputs) inputs_.push_back(walk.value_of(slot));
  const bool takes_collections = node.rule != nullptr && node.rule->takes_collections;
  if (!takes_collections &&
      std::ranges::any_of(inputs_, [](const Value& input) { return input.collection != nullptr; }))
    fail<TypeError>("an input is a sequence or an optional, where a tensor is needed");
}

const std::vector<Value>& Lowering::all() const {
  if (!std::ranges::all_of(inputs_, &Value::is_given)) fail<ValueError>("an input is left out");
  return inputs_;
}

bool Lowering::is_weight(std::size_t input) const {
  return walk_.optimizes() && !node_.is_constant && (!has(input) || constant(node_.inputs[input]).is_given());
}

DType Lowering::dtype(std::string_view name, DType absent) const {
  return has(name) ? *dtype_for(integer(name)) : absent;
}

std::optional<std::vector<std::int64_t>> Lowering::list(std::string_view name, std::size_t input) const {
  if (has(name) && has(input)) fail<ValueError>("'{}' is given as both an attribute and an input", name);
  if (has(input)) return inputs_[input].integers();
  return has(name) ? std::optional(attribute(name).integers()) : std::nullopt;
}

std::vector<std::int64_t> Lowering::required_list(std::string_view name, std::size_t input) const {
  std::optional<std::vector<std::int64_t>> given = list(name, input);
  if (!given) fail<ValueError>("'{}' is not given", name);
  return std::move(*given);
}

Shape Lowering::per_axis(std::string_view name, std::int64_t count, std::int64_t absent) const {
  const Shape given = has(name) ? attribute(name).integers() : std::vector(count, absent);
  if (given.size() != count) fail<ShapeError>("'{}' is {}, but {} entries are needed", name, given, count);
  const auto is_huge = [](std::int64_t number) { return number > INT32_MAX || number < INT32_MIN; };
  if (std::ranges::any_of(given, is_huge)) fail<ValueError>("'{}' is {}, which is too large", name, given);
  return given;
}

const Graph& Lowering::subgraph(std::string_view name) const {
  return *std::ranges::find(node_.graphs, name, [](const auto& entry) -> std::string_view {
            return entry.first;
          })->second;
}

bool Lowering::wants(std::size_t output) const {
  return output < node_.outputs.size() && node_.outputs[output] != left_out;
}

void Lowering::set(std::size_t output, const Value& value) {
  if (wants(output)) results_.emplace_back(node_.outputs[output], value);
}

const Node* Lowering::follower() const {
  const auto reader = graph_.sole_readers.find(last_->outputs[0]);
  if (!walk_.optimizes() || node_.is_constant || reader == graph_.sole_readers.end()) return nullptr;
  const Node* const next = reader->second;
  return next->rule != nullptr && next->outputs.size() == 1 && next->outputs[0] != left_out ? next : nullptr;
}

void Lowering::absorb_follower() {
  last_ = follower();
  walk_.absorbed.insert(last_);
}

Value Lowering::constant(Slot slot) const {
  const AnyTensor* const found = walk_.constant(slot);
  return found != nullptr ? tracer().constant(*found) : Value();
}

Value Lowering::run_custom() {
  const Operator own = tracer().state().custom_operators->of(node_);
  const std::vector<Value> outputs = tracer().run(own, inputs_, StepKind::custom);
  if (outputs.size() < node_.outputs.size())
    fail<ValueError>("the operator gave {} outputs, but the node has {}", outputs.size(), node_.outputs.size());
  for (std::size_t output = 1; output < outputs.size(); ++output) set(output, outputs[output]);
  return outputs.empty() ? Value() : outputs[0];
}

Results Lowering::results() {
  const Value first = node_.rule != nullptr ? node_.rule->lower(*this) : run_custom();
  if (wants(0)) results_.emplace_back(last_->outputs[0], first);
  return std::move(results_);
}

}  // namespace tenspan::detail::runner
