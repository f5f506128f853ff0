#pragma once

// What the passes over a quantised graph share. They go by the types and shapes of constants, whose elements a session
// may replace.

#include <algorithm>
#include <deque>

#include "../program.hpp"
#include "../rules/quantisation.hpp"

namespace tenspan::detail::runner {

inline bool is_one_of(const Node& node, std::initializer_list<std::string_view> types) {
  return node.rule != nullptr && std::ranges::find(types, node.type) != types.end();
}

inline Slot input_of(const Node& node, std::size_t input) {
  return input < node.inputs.size() ? node.inputs[input] : left_out;
}

inline std::int64_t integer_or_zero(const Node& node, std::string_view name) {
  return node.attributes.find(name) != nullptr ? node.attributes.at(name).integer() : 0;
}

/// A graph whose nodes are put back one by one, so that each can look at those before it.
class QuantisedGraph {
 public:
  QuantisedGraph(Program& program, Graph& graph) : program_(program), graph_(graph), reads_(read_counts(graph)) {
    for (const Node& node : graph.nodes) {
      std::ranges::copy_if(node.outputs, std::back_inserter(never_read_),
                           [&](Slot slot) { return !reads_.contains(slot); });
    }
  }

  /// `rewrite` takes each node, and adds it or others in its place.
  void pass(FunctionRef<void(Node&)> rewrite) {
    for (Node& node : graph_.nodes) rewrite(node);
    graph_.nodes.assign(std::make_move_iterator(added_.begin()), std::make_move_iterator(added_.end()));
    added_.clear();
    makers_.clear();
    drop_unread_nodes();
  }

  void add(Node node) {
    const Node& added = added_.emplace_back(std::move(node));
    for (const Slot slot : added.outputs) {
      if (slot != left_out) makers_[slot] = &added;
    }
  }

  /// Adds a copy of a node that has another first input, and gives its one output.
  Slot add_copy(Node node, Slot input, Slot output) {
    node.inputs[0] = input;
    node.outputs = {output};
    add(std::move(node));
    return output;
  }

  Slot new_slot() { return program_.add_slot(); }
  [[nodiscard]] bool is_read_once(Slot slot) const { return reads_.contains(slot) && reads_.at(slot) == 1; }

  /// Null unless a node of one of these types makes the value.
  [[nodiscard]] const Node* maker(Slot slot, std::initializer_list<std::string_view> types) const {
    const auto found = makers_.find(slot);
    return found != makers_.end() && is_one_of(*found->second, types) ? found->second : nullptr;
  }

  /// Null unless the file spells the value out.
  [[nodiscard]] const AnyTensor* stored(Slot slot) const {
    if (const Node* const same = maker(slot, {"Identity"})) slot = same->inputs[0];
    const Node* const constant = maker(slot, {"Constant"});
    return constant != nullptr ? constant->tensor.get() : program_.constant(slot);
  }

  [[nodiscard]] bool is_single_float(Slot slot) const {
    const AnyTensor* const value = stored(slot);
    return value != nullptr && value->size() == 1 && value->shape().size() <= 1 && value->dtype() == DType::float32;
  }

  /// The type of some integers, if it is known to be int8 or uint8.
  [[nodiscard]] std::optional<DType> byte_type(Slot integers, Slot zero_point) const {
    const AnyTensor* const known = stored(zero_point != left_out ? zero_point : integers);
    if (known != nullptr) return is_byte(known->dtype()) ? std::optional(known->dtype()) : std::nullopt;
    const Node* const source = maker(integers, {"QuantizeLinear"});
    return source != nullptr ? quantised_type(*source) : std::nullopt;
  }

  /// The same for what a QuantizeLinear gives.
  [[nodiscard]] std::optional<DType> quantised_type(const Node& node) const {
    if (input_of(node, 2) != left_out) return byte_type(left_out, node.inputs[2]);
    const DType stated = dtype_for(integer_or_zero(node, "output_dtype")).value_or(DType::uint8);
    return is_byte(stated) && node.narrow_type == 0 ? std::optional(stated) : std::nullopt;
  }

  /// The same for what a DequantizeLinear takes.
  [[nodiscard]] std::optional<DType> dequantised_type(const Node& node) const {
    return byte_type(node.inputs[0], input_of(node, 2));
  }

  /// Whether a QuantizeLinear or a DequantizeLinear has one scale, and works in float32.
  [[nodiscard]] bool has_one_scale(const Node& node) const {
    return is_single_float(node.inputs[1]) && integer_or_zero(node, "block_size") == 0 &&
           integer_or_zero(node, node.type == "QuantizeLinear" ? "precision" : "output_dtype") <= 1;
  }

  /// The DequantizeLinear that makes a value from bytes with one scale, or null.
  [[nodiscard]] const Node* dequantiser(Slot slot) const {
    const Node* const node = maker(slot, {"DequantizeLinear"});
    return node != nullptr && has_one_scale(*node) && dequantised_type(*node) ? node : nullptr;
  }

 private:
  void drop_unread_nodes() {
    reads_ = read_counts(graph_);
    for (const Slot slot : never_read_) ++reads_[slot];
    const auto is_unread = [&](const Node& node) {
      return node.rule != nullptr &&
             std::ranges::all_of(node.outputs, [&](Slot slot) { return slot == left_out || reads_[slot] == 0; }) &&
             node.outputs[0] != left_out;
    };
    for (auto node = graph_.nodes.rbegin(); node != graph_.nodes.rend(); ++node) {
      if (!is_unread(*node)) continue;
      for (const Slot slot : node->reads()) --reads_[slot];
    }
    std::erase_if(graph_.nodes, is_unread);
  }

  Program& program_;
  Graph& graph_;
  std::unordered_map<Slot, std::int64_t> reads_;
  /// What the file itself leaves unread, whose nodes stay.
  std::vector<Slot> never_read_;
  std::deque<Node> added_;
  std::unordered_map<Slot, const Node*> makers_;
};

/// Has bytes that follow from one tensor of bytes, element by element, looked up in a table.
void tabulate_functions(QuantisedGraph& graph);

}  // namespace tenspan::detail::runner
