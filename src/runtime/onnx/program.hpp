#pragma once

// A loaded model: its checked graph, and what its sessions work out once and share.

#include <map>
#include <mutex>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "device_weights.hpp"
#include "graph.hpp"
#include "run_state.hpp"
#include "tenspan/core/function_ref.hpp"
#include "tenspan/runtime/registry.hpp"

namespace tenspan::detail::runner {

class Program {
 public:
  /// With no folders, the model cannot have external data.
  Program(std::string_view bytes, const Folders& folders, const onnx::LoadOptions& options);

  /// The same graph with other weights for some of the main graph's slots. Nothing is folded or packed yet.
  Program(const Program& other, const std::unordered_map<Slot, AnyTensor>& weights);

  /// Its twin for the sessions on a device, which share the weights that they put there.
  [[nodiscard]] std::shared_ptr<const Program> twin_on(Location device) const;
  [[nodiscard]] const DeviceWeights& device_weights() const { return device_weights_; }

  /// The main graph's initializers, with the values that it has for them.
  [[nodiscard]] NamedTensors weights() const;

  [[nodiscard]] const Graph& graph() const { return *graph_; }
  [[nodiscard]] bool optimizes() const { return optimizes_; }
  [[nodiscard]] bool has_custom_nodes() const { return has_custom_nodes_; }

  /// Runs a graph's constant nodes, unless that has been done. Those of the graphs round it must have run. Their
  /// results are held to a run's limit on memory, and it may be cancelled.
  void fold(const Graph& graph, const RunState& run = {}) const;
  /// Null unless the value is the same in every run. Its graph must have been folded.
  [[nodiscard]] const AnyTensor* constant(Slot slot) const {
    return slot != left_out ? constants_[slot].get() : nullptr;
  }

  /// A number for a value that fusion brings in, while the model is loaded.
  Slot add_slot() {
    constants_.emplace_back();
    return std::ssize(constants_) - 1;
  }

  /// The operator that holds the packed weights for the nodes from `first` to `last`, from `make` when first asked for.
  /// It holds its settings too, which may depend on the input's shape; only the latest few of those are kept.
  Operator packed(const Node& first, const Node& last, const Attributes& settings, FunctionRef<Operator()> make) const;

  std::map<std::string, std::string, std::less<>> metadata;
  std::map<std::string, std::int64_t> operator_counts;
  std::int64_t opset = 0;

 private:
  struct Packing {
    std::vector<std::int64_t> geometry;
    Operator op;
  };

  /// As many paddings as a stride of 2 on two axes can ask for.
  static constexpr std::size_t most_packings = 4;

  void mark_constants(Graph& graph, std::vector<bool>& is_constant);
  void optimize(const Registry& registry);

  /// Lets the system have the pages of a node's weights, as far as they are mapped.
  void release_weights_of(const Node& node) const;

  bool optimizes_;
  bool has_custom_nodes_ = false;
  ExternalData external_;
  std::shared_ptr<Graph> graph_;
  mutable std::vector<std::unique_ptr<const AnyTensor>> constants_;
  /// A graph's constant nodes run when it is first entered.
  mutable std::mutex folding_;
  mutable std::unordered_set<const Graph*> folded_;
  mutable std::mutex packing_;
  mutable std::map<std::pair<const Node*, const Node*>, std::vector<Packing>> packed_;
  DeviceWeights device_weights_;
  mutable std::mutex twinning_;
  mutable std::map<Location, std::weak_ptr<const Program>> twins_;
};

/// Gives each node its rule or its custom operator and the defaults of its attributes, or notes why it cannot.
void check_nodes(Graph& graph, const Registry& registry, Problems& problems);

/// How often each value is read. Being an output counts as a read.
std::unordered_map<Slot, std::int64_t> read_counts(const Graph& graph);

/// Makes one integer node of each operator that stands between DequantizeLinear and QuantizeLinear.
void fuse_quantised_groups(Program& program, Graph& graph);

/// Makes one node of each attention, norm, rotation, GELU and hard swish that an exporter has spelled out.
void fuse_exported_patterns(Program& program, Graph& graph);

/// Makes one Swish node of each `x * Sigmoid(x)`.
void join_swishes(Graph& graph);

/// Offers the main graph's nodes to the registry's group operators, and replaces the groups that they accept.
void offer_groups(const Program& program, Graph& graph, const Registry& registry);

/// Fills in a graph's `sole_readers` and its nodes' `last_reads`. Nodes must not move after this.
void note_readers(Graph& graph);

}  // namespace tenspan::detail::runner
