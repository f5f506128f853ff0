// Holds each node against its rule, so that whatever a run would not honour is known when the model is loaded.

#include <algorithm>
#include <unordered_map>

#include "../signature.hpp"
#include "program.hpp"
#include "rules/rule.hpp"
#include "tenspan/io/files/byte_source.hpp"

namespace tenspan::detail::runner {
namespace {

struct KnownRule {
  Rule rule;
  OperatorSchema schema;
};

const std::map<std::string, KnownRule, std::less<>>& known_rules() {
  static const auto* const known = [] {
    auto all = std::make_unique<std::map<std::string, KnownRule, std::less<>>>();
    for (const auto list :
         {activation_rules, arithmetic_rules,  attention_rules,     block_weight_rules, collection_rules,
          control_rules,    convolution_rules, creation_rules,      detection_rules,    embedding_rules,
          fused_rules,      indexing_rules,    integer_layer_rules, integer_lstm_rules, integer_op_rules,
          loss_rules,       matrix_rules,      normalisation_rules, pooling_rules,      quantisation_rules,
          random_rules,     recurrent_rules,   reduction_rules,     resize_rules,       sampling_rules,
          shape_rules,      signal_rules}) {
      for (const Rule& rule : list())
        all->insert({std::string(name_in(rule.signature)), {rule, parse_signature(rule.signature)}});
    }
    return all.release();
  }();
  return *known;
}

/// Null if there is none. A file cannot name the rules that only fused nodes have.
const KnownRule* rule_for(const Node& node) {
  const bool is_standard = node.domain.empty() && node.type.find('.') == std::string::npos;
  if (!is_standard && node.domain != "com.microsoft") return nullptr;
  const auto known = known_rules().find(is_standard ? node.type : node.domain + "." + node.type);
  return known != known_rules().end() ? &known->second : nullptr;
}

std::string custom_name(const Node& node) { return (node.domain.empty() ? "ai.onnx" : node.domain) + "." + node.type; }

std::string shown(const Attribute& value) {
  if (value.type() == AttributeType::text) return excerpt(value.text(), 100);
  return value.type() == AttributeType::integer ? describe(value.integer()) : "";
}

/// Whether each of the words between the value's commas is among the choices, if there are any for the attribute.
bool is_among(std::string_view choices, std::string_view name, const Attribute& value) {
  const std::size_t start = fill_in(" {}", choices).find(fill_in(" {}=", name));
  if (start == std::string::npos) return true;
  std::string_view allowed = choices.substr(start + name.size() + 1);
  allowed = allowed.substr(0, allowed.find(' '));
  const std::string all = fill_in("|{}|", allowed);
  const std::string given = value.type() == AttributeType::text ? value.text() : shown(value);
  for (std::size_t first = 0, end = 0; end != std::string::npos; first = end + 1) {
    end = name == "activations" ? given.find(',', first) : std::string::npos;
    const std::string word = given.substr(first, end - first);
    if (word.find('|') != std::string::npos || all.find(std::string("|").append(word).append("|")) == std::string::npos)
      return false;
  }
  return true;
}

bool exists_in(std::string_view choices, std::string_view name, std::int64_t opset) {
  const std::string all = fill_in(" {}", choices);
  const auto bound = [&](const char* sign, std::int64_t absent) -> std::int64_t {
    const std::size_t start = all.find(fill_in(" {}{}", name, sign));
    return start != std::string::npos ? std::stoi(all.substr(start + name.size() + 2)) : absent;
  };
  return opset > bound(">", 0) && opset < bound("<", INT64_MAX);
}

class NodeCheck {
 public:
  NodeCheck(Node& node, Problems& problems) : node_(node), problems_(problems) {}

  void against(const KnownRule& known) {
    node_.rule = &known.rule;
    if (node_.opset < known.rule.first_opset || node_.opset > last_opset)
      return note("only opsets {} to {} of it", known.rule.first_opset, last_opset);
    const std::size_t earlier = problems_.size();
    check_counts(known.schema);
    for (const auto& [name, value] : node_.attributes) check_attribute(known, name, value);
    for (const AttributeSchema& declared : known.schema.attributes) {
      if (node_.attributes.find(declared.name) != nullptr) continue;
      if (declared.required) note("it lacks the attribute '{}'", declared.name);
      if (declared.fallback) node_.attributes.set(declared.name, *declared.fallback);
    }
    if (known.rule.objection == nullptr || problems_.size() > earlier) return;
    if (const char* const objection = known.rule.objection(node_)) note("{}", objection);
  }

  void as_custom(const Registry& registry) {
    const std::string name = custom_name(node_);
    if (!registry.contains(name)) return note(node_.domain.empty() ? "the operator" : "no such operator is registered");
    if (node_.tensor != nullptr || !node_.graphs.empty()) return note("a tensor or a graph as a custom attribute");
    try {
      node_.custom = registry.resolve(name, node_.attributes);
    } catch (const Error& error) {
      note("{}", error.what());
    }
  }

 private:
  void note(const char* pattern, const auto&... values) {
    problems_.push_back(node_.label() + ": " + fill_in(pattern, values...));
  }

  void check_counts(const OperatorSchema& schema) {
    const auto most = [](const std::vector<TensorSchema>& list) {
      return !list.empty() && list.back().arity == Arity::variadic ? SIZE_MAX : list.size();
    };
    while (!node_.outputs.empty() && node_.outputs.back() == left_out && most(schema.outputs) != SIZE_MAX)
      node_.outputs.pop_back();
    if (node_.inputs.size() > most(schema.inputs)) note("{} inputs", node_.inputs.size());
    if (node_.outputs.empty() || node_.outputs.size() > most(schema.outputs)) note("{} outputs", node_.outputs.size());
    for (std::size_t input = 0; input < schema.inputs.size(); ++input) {
      const bool is_given = input < node_.inputs.size() && node_.inputs[input] != left_out;
      if (!is_given && schema.inputs[input].arity != Arity::optional && !node_.is("Loop") && !node_.is("Scan"))
        note("it lacks the input '{}'", schema.inputs[input].name);
    }
  }

  void check_attribute(const KnownRule& known, const std::string& name, const Attribute& value) {
    const auto declared = std::ranges::find(known.schema.attributes, name, &AttributeSchema::name);
    if (declared == known.schema.attributes.end() || !exists_in(known.rule.choices, name, node_.opset))
      return note("the attribute {}", quoted_name(name));
    if (!value.serves_as(declared->type))
      return note("the attribute '{}' as {}, not {}", name, value.type(), declared->type);
    if (!is_among(known.rule.choices, name, value)) note("{} = {}", name, shown(value));
    if ((name == "to" || name == "dtype") && !dtype_for(value.integer()))
      note("the element type {}", type_name(value.integer()));
  }

  Node& node_;
  Problems& problems_;
};

}  // namespace

void give_rule(Node& node, std::string_view name) {
  const KnownRule& known = known_rules().find(name)->second;
  const std::size_t dot = name.rfind('.');
  node.domain = dot != std::string_view::npos ? name.substr(0, dot) : "";
  node.type = name.substr(dot + 1);
  node.rule = &known.rule;
  for (const AttributeSchema& declared : known.schema.attributes) {
    if (declared.fallback && node.attributes.find(declared.name) == nullptr)
      node.attributes.set(declared.name, *declared.fallback);
  }
}

void check_nodes(Graph& graph, const Registry& registry, Problems& problems) {
  for (Node& node : graph.nodes) {
    const KnownRule* const known = registry.contains(custom_name(node)) ? nullptr : rule_for(node);
    NodeCheck check(node, problems);
    known != nullptr ? check.against(*known) : check.as_custom(registry);
  }
}

}  // namespace tenspan::detail::runner
