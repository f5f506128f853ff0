#include "patterns.hpp"

#include <algorithm>
#include <cmath>

namespace tenspan::detail::runner::patterns {
namespace {

/// Before opset 7, arithmetic broadcasts in another way.
bool is_matchable(const Node& node) {
  return node.rule != nullptr && node.domain.empty() && node.opset >= 7 && node.graphs.empty() &&
         !node.rule->never_folds && node.outputs.size() == 1 && node.outputs[0] != left_out;
}

double tolerance_of(DType dtype) {
  return dtype == DType::float64 ? 1e-14 : dtype == DType::float32 ? 1e-6 : dtype == DType::float16 ? 2e-3 : 2e-2;
}

}  // namespace

std::int64_t Fused::input_for(Slot slot) {
  const std::int64_t position = std::ranges::find(inputs, slot) - inputs.begin();
  if (position == std::ssize(inputs)) inputs.push_back(slot);
  return position;
}

void Fused::set_formula(std::string_view name, const Formula& formula) {
  Integers stored;
  for (FormulaTerm term : formula) {
    if (term.axis != FormulaTerm::elements && inner_sources.contains(term.source)) {
      term.source = inner_sources.at(term.source);
    } else if (term.source != FormulaTerm::no_source) {
      term.source = input_for(term.source);
    }
    term.write(stored);
  }
  attributes.set(name, std::move(stored));
}

Matcher::Matcher(Program& program, Graph& graph)
    : program_(program), graph_(graph), reads_(read_counts(graph)), spare_copies_(8 * std::ssize(graph.nodes)) {
  for (const Node& node : graph.nodes) {
    for (const Slot slot : node.outputs) makers_[slot] = &node;
    const auto is_known = [&](Slot slot) { return slot == left_out || follows_from_shapes(slot); };
    if (is_matchable(node) && (node.is("Shape") || std::ranges::all_of(node.inputs, is_known)))
      from_shapes_.insert(node.outputs[0]);
  }
  makers_.erase(left_out);
}

void Matcher::rewrite(std::initializer_list<Match> matches) {
  // A node that was never read stays, since it may throw or draw random numbers.
  const auto is_dropped = [&](const Node& node) {
    return is_matchable(node) && reads_.contains(node.outputs[0]) && reads_.at(node.outputs[0]) == 0;
  };
  for (auto node = graph_.nodes.rbegin(); node != graph_.nodes.rend(); ++node) {
    if (is_dropped(*node)) {
      count_reads(*node, -1);
    } else if (is_matchable(*node) && !node->is_constant) {
      offer(*node, matches);
    }
  }
  std::erase_if(graph_.nodes, is_dropped);
}

void Matcher::offer(Node& last, std::initializer_list<Match> matches) {
  tracer_.node = &last;
  for (const Match match : matches) {
    premises_.clear();
    tolerance_ = 0;
    if (std::optional<Fused> fused = match(*this, last)) return replace(last, std::move(*fused));
  }
}

void Matcher::count_reads(const Node& node, std::int64_t change) {
  for (const Slot slot : node.reads()) reads_[slot] += change;
}

const Node* Matcher::maker(Slot slot) const {
  const auto found = makers_.find(slot);
  return found != makers_.end() && is_matchable(*found->second) && !found->second->is_constant ? found->second
                                                                                               : nullptr;
}

const Node* Matcher::maker(Slot slot, std::string_view type) const {
  const Node* const node = maker(slot);
  return node != nullptr && node->type == type ? node : nullptr;
}

std::optional<Slot> Matcher::measured(Slot slot) const {
  const Node* const shape = maker(slot, "Shape");
  if (shape == nullptr || shape->attributes.at("start").integer() != 0 || shape->attributes.find("end") != nullptr)
    return {};
  return shape->inputs[0];
}

bool Matcher::is_read_once(Slot slot) const { return reads_.contains(slot) && reads_.at(slot) == 1; }

bool Matcher::is_constant(Slot slot) const {
  return makers_.contains(slot) ? makers_.at(slot)->is_constant : program_.constant(slot) != nullptr;
}

Value Matcher::literal(Slot slot) {
  const auto made_by = [&](std::string_view type) {
    return makers_.contains(slot) && makers_.at(slot)->is_constant && makers_.at(slot)->is(type);
  };
  // Exporters give equal weights one initializer, and an Identity for each further name.
  if (made_by("Identity")) slot = makers_.at(slot)->inputs[0];
  const AnyTensor* const weight = makers_.contains(slot) ? nullptr : program_.constant(slot);
  Value found;
  if (weight != nullptr) found = tracer_.constant(*weight);
  const auto is_long = [](const NamedAttribute& given) {
    return given.value.serves_as(AttributeType::reals) && std::ssize(given.value.reals()) > max_rank;
  };
  if (made_by("Constant") && std::ranges::none_of(makers_.at(slot)->attributes, is_long))
    found = Walk(program_, tracer_).evaluate(graph_, *makers_.at(slot)).at(0).second;
  if (!found.is_given() || found.rank() > 1 || found.size() > max_rank) return {};
  if (weight != nullptr) premises_.push_back({slot, *weight, ""});
  return found;
}

std::optional<double> Matcher::number(Slot slot) {
  const std::size_t earlier = premises_.size();
  const Value found = literal(slot);
  if (!found.is_given() || found.size() != 1 || !is_real_float(found.dtype())) {
    premises_.resize(earlier);
    return {};
  }
  tolerance_ = std::max(tolerance_, tolerance_of(found.dtype()));
  return found.real();
}

std::optional<Integers> Matcher::integers(Slot slot) {
  const Value found = literal(slot);
  return found.is_given() && found.dtype() == DType::int64 ? std::optional(found.integers()) : std::nullopt;
}

std::optional<Integers> Matcher::axes_of(const Node& node) {
  const bool has_input = has_slot(node.inputs, 1);
  const Attribute* const attribute = node.attributes.find("axes");
  if (has_input == (attribute != nullptr)) return {};
  return has_input ? integers(node.inputs[1]) : attribute->integers();
}

std::optional<Sliced> Matcher::sliced(Slot slot) {
  const Node* const node = maker(slot, "Slice");
  if (node == nullptr || node->attributes.begin() != node->attributes.end()) return {};
  std::vector<Slot> inputs = node->inputs;
  inputs.resize(5, left_out);
  const std::optional<Integers> axes = inputs[3] != left_out ? integers(inputs[3]) : Integers{0};
  if (inputs[1] == left_out || inputs[2] == left_out || !axes || axes->size() != 1) return {};
  if (inputs[4] != left_out && integers(inputs[4]) != Integers{1}) return {};
  return Sliced{inputs[0], axes->front(), inputs[1], inputs[2]};
}

bool Matcher::is_about(double found, double wanted) const {
  return std::abs(found - wanted) <= tolerance_ * std::abs(wanted);
}

std::vector<const Node*> Matcher::nodes_between(const std::vector<Slot>& inputs, const Node& last) const {
  constexpr std::size_t most_nodes = 256;
  std::vector<const Node*> nodes{&last};
  std::unordered_set<Slot> reached(inputs.begin(), inputs.end());
  for (std::size_t next = 0; next < nodes.size(); ++next) {
    if (nodes.size() > most_nodes || !is_matchable(*nodes[next])) return {};
    for (const Slot slot : nodes[next]->inputs) {
      const bool is_inner = makers_.contains(slot) && (!is_constant(slot) || makers_.at(slot)->is("Constant"));
      if (is_inner && reached.insert(slot).second) nodes.push_back(makers_.at(slot));
    }
  }
  std::ranges::sort(nodes);
  return nodes;
}

Graph Matcher::as_graph(const std::vector<const Node*>& nodes, const std::vector<Slot>& inputs) {
  Graph copy;
  std::unordered_map<Slot, Slot> numbers{{left_out, left_out}};
  for (const Slot slot : inputs) {
    copy.inputs.push_back(program_.add_slot());
    numbers.emplace(slot, copy.inputs.back());
  }
  for (const Node* const original : nodes) {
    Node& node = copy.nodes.emplace_back(*original);
    for (Slot& slot : node.inputs) {
      if (numbers.emplace(slot, slot).second) copy.captures.push_back(slot);
      slot = numbers.at(slot);
    }
    node.outputs[0] = numbers[original->outputs[0]] = program_.add_slot();
  }
  copy.outputs = copy.nodes.back().outputs;
  copy.premises = premises_;
  return copy;
}

void Matcher::replace(Node& last, Fused fused) {
  if (spare_copies_ <= 0) return;
  const std::vector<const Node*> nodes = nodes_between(fused.inputs, last);
  if (nodes.empty()) return;
  spare_copies_ -= std::ssize(nodes);
  auto written = std::make_shared<Graph>(as_graph(nodes, fused.inputs));
  count_reads(last, -1);
  last.inputs = std::move(fused.inputs);
  last.attributes = std::move(fused.attributes);
  last.graphs = {{"as_written", std::move(written)}};
  give_rule(last, fused.rule);
  count_reads(last, 1);
}

}  // namespace tenspan::detail::runner::patterns
