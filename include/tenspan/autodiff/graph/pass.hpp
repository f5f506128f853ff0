#pragma once

// A backward pass. It takes the nodes in the reverse of the order in which they were made, so each has all its
// gradients when its turn comes.

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tenspan/autodiff/graph/node.hpp"

namespace tenspan::detail::autodiff {

/// The gradient for one output, while it is being added up. The pass does no arithmetic: whoever adds a term leaves
/// the functions that finish the sum.
struct Total {
  struct Rows {
    AnyTensor indices;
    AnyTensor values;
  };

  std::optional<AnyTensor> sum;
  /// Whether the sum is row-major, and nothing else can see it.
  bool is_owned = false;
  DType dtype = DType::float32;
  /// The terms that are rows of a table of this shape.
  std::vector<Rows> rows;
  Shape table;
  void (*merge_rows)(Total& total, bool may_stay_sparse) = nullptr;
  /// Makes a dense sum fit to give to the user.
  void (*hand_over)(Total& total) = nullptr;
};

/// The gradient for a leaf. It holds the leaf, so that no other can come to have the same address.
struct LeafGradient {
  NodeHandle leaf;
  AnyTensor gradient;
};

using LeafGradients = std::unordered_map<const Node*, LeafGradient>;

class Pass {
 public:
  Total& total_for(const Edge& edge) {
    Pending& pending = pending_[{edge.node->order(), edge.node.get()}];
    if (!pending.node) pending = {edge.node, std::vector<Total>(edge.node->output_count())};
    return pending.totals[edge.output];
  }

  LeafGradients run(bool keeps_graph);

 private:
  struct Pending {
    NodeHandle node;
    std::vector<Total> totals;
  };

  std::map<std::pair<std::uint64_t, const Node*>, Pending> pending_;
};

/// One node's turn.
class Step {
 public:
  Step(Pass& pass, const Node& node, std::vector<Total>& totals) : pass_(pass), node_(node), totals_(totals) {}

  [[nodiscard]] const Node& node() const { return node_; }
  [[nodiscard]] std::size_t input_count() const { return node_.input_count(); }
  [[nodiscard]] Shape shape(std::size_t input) const { return node_.input(input).shape(); }

  /// Whether an optional input was given.
  [[nodiscard]] bool has(std::size_t input) const { return input < input_count() && !is_left_out(shape(input)); }

  /// Whether an input needs a gradient.
  [[nodiscard]] bool wants(std::size_t input) const { return input < input_count() && node_.source(input); }

  [[nodiscard]] bool is_leaf(std::size_t input) const { return node_.source(input).node->is_leaf(); }

  /// Whether the output led to what is being differentiated.
  [[nodiscard]] bool has_gradient(std::size_t output) const { return totals_[output].sum.has_value(); }

 protected:
  [[nodiscard]] Total& total_for(std::size_t input) const { return pass_.total_for(node_.source(input)); }
  [[nodiscard]] Total& total_of(std::size_t output) const { return totals_[output]; }

 private:
  Pass& pass_;
  const Node& node_;
  std::vector<Total>& totals_;
};

[[gnu::noinline]] inline LeafGradients Pass::run(bool keeps_graph) {
  LeafGradients found;
  while (!pending_.empty()) {
    auto [node, totals] = std::move(pending_.extract(std::prev(pending_.end())).mapped());
    for (Total& total : totals) {
      if (total.merge_rows != nullptr) total.merge_rows(total, node->is_leaf());
    }
    if (node->is_leaf()) {
      if (totals[0].hand_over != nullptr) totals[0].hand_over(totals[0]);
      found.emplace(node.get(), LeafGradient{node, std::move(*totals[0].sum)});
      continue;
    }
    const Node::Use use(*node.get(), keeps_graph);
    node->check_unchanged();
    Step step(*this, *node.get(), totals);
    node->run(step);
  }
  return found;
}

}  // namespace tenspan::detail::autodiff
