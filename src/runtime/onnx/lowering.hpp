#pragma once

// Goes through a graph, and has each node's rule turn it into calls of the registry's operators.

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "program.hpp"
#include "rules/rule.hpp"
#include "tracer.hpp"

namespace tenspan::detail::runner {

class Walk {
 public:
  Walk(const Program& model, Tracer& recorder) : program(model), tracer(recorder) {}

  /// Runs the main graph stage by stage, and gives its outputs.
  std::vector<Value> run_model(const std::vector<Value>& inputs);
  /// Runs one stage of the main graph again, on these values alone.
  Results redo(const Stage& stage, Results given);

  /// Gives the graph's outputs.
  std::vector<Value> run(const Graph& graph, const std::vector<Value>& inputs);
  /// Makes this a walk for a gradient, in which these values stand for some of the main graph's weights. Nothing that
  /// follows from them is a constant, and nothing is packed or fused.
  void differentiate(const std::unordered_map<Slot, Value>& weights);

  [[nodiscard]] bool optimizes() const { return program.optimizes() && !differentiates_; }

  /// Null unless the value is the same in every run.
  [[nodiscard]] const AnyTensor* constant(Slot slot) const {
    return varying_.contains(slot) ? nullptr : program.constant(slot);
  }

  /// Runs one node. Its errors get its name.
  Results evaluate(const Graph& graph, const Node& node);
  [[nodiscard]] Value value_of(Slot slot) const;
  /// Whether `value_of` can give it yet.
  [[nodiscard]] bool has_value(Slot slot) const { return constant(slot) != nullptr || values_.contains(slot); }

  const Program& program;
  Tracer& tracer;
  /// Later nodes whose work an earlier one has done.
  std::unordered_set<const Node*> absorbed;

 private:
  [[nodiscard]] bool is_folded(const Node& node) const;
  /// Has `work` run each node that is neither folded nor absorbed, and keeps its results for as long as they are
  /// needed.
  void go_through(const Graph& graph, FunctionRef<Results(const Node&)> work);
  Results perform(const Stage& stage);
  Results perform_and_record(const Stage& stage);

  std::unordered_map<Slot, Value> values_;
  std::unordered_set<Slot> varying_;
  bool differentiates_ = false;
};

/// A node as its rule sees it.
class Lowering {
 public:
  Lowering(Walk& walk, const Graph& graph, const Node& node);

  [[nodiscard]] const Node& node() const { return node_; }
  [[nodiscard]] Walk& walk() const { return walk_; }
  [[nodiscard]] Tracer& tracer() const { return walk_.tracer; }
  [[nodiscard]] const std::string& type() const { return node_.type; }
  [[nodiscard]] std::int64_t opset() const { return node_.opset; }

  /// Throws ValueError if any is left out.
  [[nodiscard]] const std::vector<Value>& all() const;
  [[nodiscard]] bool has(std::size_t input) const { return (*this)[input].is_given(); }
  const Value& operator[](std::size_t input) const { return input < inputs_.size() ? inputs_[input] : nothing_; }
  /// Whether an input is left out or is one of the model's constants, and the model is optimised.
  [[nodiscard]] bool is_weight(std::size_t input) const;

  [[nodiscard]] bool has(std::string_view name) const { return node_.attributes.find(name) != nullptr; }
  [[nodiscard]] const Attribute& attribute(std::string_view name) const { return node_.attributes.at(name); }
  [[nodiscard]] std::int64_t integer(std::string_view name) const { return attribute(name).integer(); }
  [[nodiscard]] bool flag(std::string_view name) const { return integer(name) != 0; }
  [[nodiscard]] double real(std::string_view name) const { return attribute(name).real(); }
  [[nodiscard]] const std::string& text(std::string_view name) const { return attribute(name).text(); }
  /// The element type that an attribute names, or else `absent`.
  [[nodiscard]] DType dtype(std::string_view name, DType absent = DType::float32) const;
  /// Integers that older opsets have as an attribute, and newer ones as an input.
  [[nodiscard]] std::optional<std::vector<std::int64_t>> list(std::string_view name, std::size_t input) const;
  /// The same where they must be given.
  [[nodiscard]] std::vector<std::int64_t> required_list(std::string_view name, std::size_t input) const;
  /// An attribute with `count` entries, each of which is `absent` if it is left out.
  [[nodiscard]] Shape per_axis(std::string_view name, std::int64_t count, std::int64_t absent) const;
  [[nodiscard]] const Graph& subgraph(std::string_view name) const;

  [[nodiscard]] bool wants(std::size_t output) const;
  /// Sets an output after the first, which the rule returns.
  void set(std::size_t output, const Value& value);

  /// The one node that reads the first output, if nothing else does and the model is optimised.
  [[nodiscard]] const Node* follower() const;
  /// The rule has done that node's work too, so its first output is that node's.
  void absorb_follower();
  /// The last node whose work this one does.
  [[nodiscard]] const Node& last() const { return *last_; }
  /// A constant of the model, or nothing.
  [[nodiscard]] Value constant(Slot slot) const;

  /// Runs the rule or the custom operator.
  Results results();

 private:
  Value run_custom();

  Walk& walk_;
  const Graph& graph_;
  const Node& node_;
  const Node* last_;
  std::vector<Value> inputs_;
  Value nothing_;
  Results results_;
};

}  // namespace tenspan::detail::runner
