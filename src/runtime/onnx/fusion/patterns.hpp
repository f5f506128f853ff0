#pragma once

// What the matchers of exporters' patterns share. Each starts at a pattern's last node, and goes back to its inputs.

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "../formula.hpp"
#include "../lowering.hpp"

namespace tenspan::detail::runner::patterns {

using Integers = std::vector<std::int64_t>;
using Formula = std::vector<FormulaTerm>;

/// The node that is to take the place of a pattern's last.
struct Fused {
  /// The position of a value among the inputs, which it joins if it is not there yet.
  std::int64_t input_for(Slot slot);
  /// Makes a formula an attribute, and its sources inputs.
  void set_formula(std::string_view name, const Formula& formula);

  std::string_view rule;
  std::vector<Slot> inputs = {};
  Attributes attributes = {};
  /// Values inside the pattern whose shapes the rule knows, with their numbers as sources.
  std::unordered_map<Slot, std::int64_t> inner_sources = {};
};

/// The two inputs of a node, in both orders.
inline std::array<std::pair<Slot, Slot>, 2> either_way(const Node& node) {
  return {{{node.inputs[0], node.inputs[1]}, {node.inputs[1], node.inputs[0]}}};
}

/// A slice of one axis, with a step of 1.
struct Sliced {
  Slot whole;
  std::int64_t axis;
  Slot start;
  Slot end;
};

class Matcher;

/// Gives the fused node, if a pattern ends in the given one.
using Match = std::optional<Fused> (*)(Matcher&, const Node&);

/// A graph as matchers see it.
class Matcher {
 public:
  Matcher(Program& program, Graph& graph);

  /// Offers each node that is still needed to the matches, from the last to the first, and drops those that no longer
  /// are.
  void rewrite(std::initializer_list<Match> matches);

  /// The node that makes a value, if it is a standard one whose outputs vary. Otherwise null.
  [[nodiscard]] const Node* maker(Slot slot) const;
  /// The same for one of this type.
  [[nodiscard]] const Node* maker(Slot slot, std::string_view type) const;
  /// The value whose whole shape this is.
  [[nodiscard]] std::optional<Slot> measured(Slot slot) const;
  [[nodiscard]] bool is_read_once(Slot slot) const;
  [[nodiscard]] bool is_constant(Slot slot) const;
  /// Whether it is made of constants and shapes alone.
  [[nodiscard]] bool follows_from_shapes(Slot slot) const { return is_constant(slot) || from_shapes_.contains(slot); }

  // These give the elements of a small constant, on which the match then relies.
  /// One of at most one axis, or nothing.
  Value literal(Slot slot);
  /// A lone floating-point number.
  std::optional<double> number(Slot slot);
  /// Of int64.
  std::optional<Integers> integers(Slot slot);
  /// A node's attribute `axes`, or its second input.
  std::optional<Integers> axes_of(const Node& node);
  std::optional<Sliced> sliced(Slot slot);

  /// Whether two numbers are equal, to the precision of those that the match has read.
  [[nodiscard]] bool is_about(double found, double wanted) const;

 private:
  /// The nodes that lead from the inputs to the last, in order, or none if they are too many.
  [[nodiscard]] std::vector<const Node*> nodes_between(const std::vector<Slot>& inputs, const Node& last) const;
  /// Copies of them, under new numbers.
  Graph as_graph(const std::vector<const Node*>& nodes, const std::vector<Slot>& inputs);
  void offer(Node& last, std::initializer_list<Match> matches);
  void replace(Node& last, Fused fused);
  void count_reads(const Node& node, std::int64_t change);

  Program& program_;
  Graph& graph_;
  std::unordered_map<Slot, const Node*> makers_;
  std::unordered_map<Slot, std::int64_t> reads_;
  std::unordered_set<Slot> from_shapes_;
  /// How many more nodes may be copied, so that memory stays in proportion to the model.
  std::int64_t spare_copies_;
  RunState state_;
  Tracer tracer_{state_, false};
  /// Those of the match that is under way.
  std::vector<Initializer> premises_;
  double tolerance_ = 0;
};

/// A list of integers in terms of shapes, or else as the elements of that value.
Formula formula_for(Matcher& matcher, Slot list);

std::optional<Fused> match_attention(Matcher& matcher, const Node& last);
std::optional<Fused> match_extents(Matcher& matcher, const Node& last);
std::optional<Fused> match_gelu(Matcher& matcher, const Node& last);
std::optional<Fused> match_hard_swish(Matcher& matcher, const Node& last);
std::optional<Fused> match_norm(Matcher& matcher, const Node& last);
std::optional<Fused> match_rotation(Matcher& matcher, const Node& last);

}  // namespace tenspan::detail::runner::patterns
