#include <algorithm>
#include <set>
#include <tuple>

#include "graph.hpp"
#include "tenspan/io/files/byte_source.hpp"

namespace tenspan::detail::runner {
namespace {

/// The names and versions that some nodes see.
struct Scope {
  const Scope* outer;
  const Opsets* opsets;
  /// In a function, the attributes of its call.
  const std::map<std::string_view, const StoredAttribute*>* arguments;
  int depth;
  std::unordered_map<std::string_view, Slot> names = {};

  void define(std::string_view name, Slot slot) {
    if (!names.emplace(name, slot).second) fail<FileError>("the value {} is defined twice", quoted_name(name));
  }

  [[nodiscard]] std::optional<Slot> find(std::string_view name) const {
    const auto found = names.find(name);
    if (found != names.end()) return found->second;
    return outer != nullptr ? outer->find(name) : std::nullopt;
  }

  /// Null for a reference to an attribute that the call leaves out.
  [[nodiscard]] const StoredAttribute* resolve(const StoredAttribute& attribute) const {
    if (attribute.reference.empty()) return &attribute;
    if (arguments == nullptr || !arguments->contains(attribute.reference))
      fail<FileError>("an attribute refers to {}, which its function lacks", quoted_name(attribute.reference));
    return arguments->at(attribute.reference);
  }
};

std::size_t length_of(const Attribute& value) {
  return value.type() == AttributeType::text ? value.text().size() : value.reals().size();
}

class Linker {
 public:
  Linker(const StoredModel& model, Problems& problems) : problems_(problems) {
    for (const StoredFunction& function : model.functions) functions_[key_of(function.heading)] = &function;
  }

  Linked link_all(const StoredModel& model) {
    std::shared_ptr<Graph> graph = link_graph(*model.graph, {nullptr, &model.opsets, nullptr, 0});
    follow_narrow_types(*graph, narrow_types_, problems_);
    return {std::move(graph), slot_count_};
  }

 private:
  using FunctionKey = std::tuple<std::string_view, std::string_view, std::string_view>;
  /// Expanding a function copies its nodes' names and lists, so these count too, by the hundred.
  static constexpr std::int64_t items_per_record = 100;
  static constexpr std::size_t most_attributes = 256;

  static FunctionKey key_of(const StoredNode& node) { return {node.domain, node.type, node.overload}; }

  void spend(std::size_t records, std::size_t items) {
    spent_ += static_cast<std::int64_t>(records * items_per_record + items);
    if (spent_ > most_records * items_per_record)
      fail<FileError>("with its functions expanded, it has more than {} nodes, attributes and values", most_records);
  }

  static int deeper(const Scope& scope) {
    if (scope.depth == most_nesting)
      fail<FileError>("its subgraphs and functions nest more than {} deep", most_nesting);
    return scope.depth + 1;
  }

  Slot define(Scope& scope, std::string_view name) {
    spend(1, name.size());
    if (!name.empty()) scope.define(name, slot_count_);
    return slot_count_++;
  }

  std::shared_ptr<Graph> link_graph(const StoredGraph& stored, Scope scope) {
    const Slot first_own = slot_count_;
    auto graph = std::make_shared<Graph>();
    for (const StoredTensor& tensor : stored.initializers) {
      graph->initializers.push_back({define(scope, tensor.name), tensor.value, std::string(tensor.name)});
      if (tensor.narrow_type != 0) narrow_types_[graph->initializers.back().slot] = tensor.narrow_type;
    }
    const Slot first_input = slot_count_;
    for (const onnx::Port& port : stored.inputs) {
      const auto weight = scope.names.find(port.name);
      if (weight != scope.names.end() && weight->second < first_input) continue;
      graph->inputs.push_back(define(scope, port.name));
      graph->input_ports.push_back(port);
    }
    link_nodes(stored.nodes, scope, graph->nodes);
    for (const onnx::Port& port : stored.outputs) graph->outputs.push_back(find_output(scope, port.name));
    graph->output_ports = stored.outputs;
    sort_nodes(graph->nodes);
    graph->captures = captures_of(*graph, first_own);
    return graph;
  }

  /// Outer values were all numbered before the graph's own.
  static std::vector<Slot> captures_of(const Graph& graph, Slot first_own) {
    std::set<Slot> used(graph.outputs.begin(), graph.outputs.end());
    for (const Node& node : graph.nodes) {
      for (const Slot slot : node.reads()) {
        if (slot < first_own) used.insert(slot);
      }
    }
    return {used.begin(), used.lower_bound(first_own)};
  }

  Slot find_output(const Scope& scope, std::string_view name) {
    spend(1, name.size());
    const Slot slot = scope.find(name).value_or(left_out);
    if (slot == left_out) fail<FileError>("it declares the output {}, which no node produces", quoted_name(name));
    return slot;
  }

  void link_nodes(const std::vector<StoredNode>& stored, Scope& scope, std::vector<Node>& nodes) {
    for (const StoredNode& node : stored) {
      for (const std::string_view name : node.outputs) {
        if (!name.empty()) define(scope, name);
      }
    }
    for (const StoredNode& source : stored) {
      Node node = link_values(source, scope);
      if (const auto function = functions_.find(key_of(source)); function != functions_.end()) {
        expand(*function->second, source, node, scope, nodes);
      } else {
        link_attributes(source, scope, node);
        nodes.push_back(std::move(node));
      }
    }
  }

  Node link_values(const StoredNode& source, const Scope& scope) {
    Node node;
    node.name = source.name.empty() && !source.outputs.empty() ? source.outputs[0] : source.name;
    node.type = source.type;
    node.domain = source.domain;
    spend(1 + source.attributes.size(),
          node.name.size() + node.type.size() + node.domain.size() + source.outputs.size());
    if (const auto opset = scope.opsets->find(source.domain); opset != scope.opsets->end()) node.opset = opset->second;
    for (const std::string_view name : source.inputs) {
      spend(0, 1 + name.size());
      const std::optional<Slot> slot = name.empty() ? left_out : scope.find(name);
      if (!slot) fail<FileError>("{} reads {}, which nothing produces", node.label(), quoted_name(name));
      node.inputs.push_back(*slot);
    }
    for (const std::string_view name : source.outputs)
      node.outputs.push_back(name.empty() ? left_out : scope.names.at(name));
    return node;
  }

  void link_attributes(const StoredNode& source, const Scope& scope, Node& node) {
    if (source.attributes.size() > most_attributes)
      fail<FileError>("{} has more than {} attributes", node.label(), most_attributes);
    for (const StoredAttribute& named : source.attributes) {
      const StoredAttribute* const given = scope.resolve(named);
      if (given == nullptr) continue;
      if (node.attributes.find(named.name) != nullptr)
        fail<FileError>("{} has the attribute {} twice", node.label(), quoted_name(named.name));
      spend(0, named.name.size() + (given->value ? length_of(*given->value) : 0));
      const bool is_foreign_graph = given->graph != nullptr && given != &named;
      if (!given->value || is_foreign_graph || (given->tensor != nullptr && named.name != "value")) {
        problems_.push_back(fill_in("{}: an attribute of the kind of {}", node.label(), quoted_name(named.name)));
        continue;
      }
      node.attributes.set(named.name, *given->value);
      if (given->tensor != nullptr) {
        node.tensor = {given->tensor, &given->tensor->value};
        node.narrow_type = given->tensor->narrow_type;
      }
      if (given->graph != nullptr)
        node.graphs.emplace_back(named.name,
                                 link_graph(*given->graph, {&scope, scope.opsets, scope.arguments, deeper(scope)}));
    }
  }

  std::map<std::string_view, const StoredAttribute*> arguments_of(const StoredFunction& function,
                                                                  const StoredNode& source, const Node& call,
                                                                  const Scope& scope) {
    std::map<std::string_view, const StoredAttribute*> arguments;
    for (const StoredAttribute& declared : function.heading.attributes) {
      spend(1, declared.name.size());
      arguments[declared.name] = declared.value ? &declared : nullptr;
    }
    for (const StoredAttribute& named : source.attributes) {
      if (!arguments.contains(named.name))
        problems_.push_back(fill_in("{}: the attribute {}", call.label(), quoted_name(named.name)));
      if (const StoredAttribute* const given = scope.resolve(named)) arguments[named.name] = given;
    }
    return arguments;
  }

  void expand(const StoredFunction& function, const StoredNode& source, const Node& call, const Scope& caller,
              std::vector<Node>& nodes) {
    const StoredNode& heading = function.heading;
    if (call.inputs.size() > heading.inputs.size() || call.outputs.size() > heading.outputs.size())
      fail<FileError>("{} has more inputs or outputs than its function", call.label());
    const auto arguments = arguments_of(function, source, call, caller);
    Scope scope{nullptr, &function.opsets, &arguments, deeper(caller)};
    for (std::size_t input = 0; input < heading.inputs.size(); ++input) {
      spend(1, heading.inputs[input].size());
      scope.define(heading.inputs[input], input < call.inputs.size() ? call.inputs[input] : left_out);
    }
    link_nodes(function.nodes, scope, nodes);
    for (std::size_t output = 0; output < call.outputs.size(); ++output) {
      if (call.outputs[output] == left_out) continue;
      Node& handover = nodes.emplace_back();
      handover.name = heading.outputs[output];
      handover.type = "Identity";
      handover.opset = 1;
      handover.inputs = {find_output(scope, heading.outputs[output])};
      handover.outputs = {call.outputs[output]};
    }
  }

  Problems& problems_;
  std::map<FunctionKey, const StoredFunction*> functions_;
  std::unordered_map<Slot, std::int64_t> narrow_types_;
  Slot slot_count_ = 0;
  std::int64_t spent_ = 0;
};

}  // namespace

Linked link(const StoredModel& model, Problems& problems) { return Linker(model, problems).link_all(model); }

}  // namespace tenspan::detail::runner
