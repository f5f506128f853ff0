#pragma once

// The record of a computation. A node is one op, with an edge to whatever made each of its inputs. Nothing in it
// changes during a backward pass, but for the release of what it saved, so threads may share any part of a graph.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>
#include <vector>

#include "tenspan/autodiff/graph/slot.hpp"

namespace tenspan::detail::autodiff {

/// The tensors that a rule reads, with a bit for each. The inputs from the 24th on share one.
using Reads = std::uint32_t;

constexpr Reads input_bit(std::size_t input) { return Reads{1} << std::min<std::size_t>(input, 23); }
constexpr Reads output_bit(std::size_t output) { return Reads{1} << (24 + std::min<std::size_t>(output, 7)); }

inline constexpr Reads all_inputs = output_bit(0) - 1;
inline constexpr Reads everything = ~Reads{0};

class Node;
class Step;

/// A counted handle.
class NodeHandle {
 public:
  NodeHandle() = default;
  /// Takes over a new node.
  explicit NodeHandle(Node* node) : node_(node) {}
  NodeHandle(const NodeHandle& other) noexcept;
  NodeHandle(NodeHandle&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  NodeHandle& operator=(NodeHandle other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~NodeHandle() {
    if (node_ != nullptr) release(node_);
  }

  [[nodiscard]] Node* get() const { return node_; }
  Node* operator->() const { return node_; }
  explicit operator bool() const { return node_ != nullptr; }

 private:
  static void release(Node* node) noexcept;

  Node* node_ = nullptr;
};

/// One output of a node. A constant has none.
struct Edge {
  NodeHandle node;
  std::size_t output = 0;

  explicit operator bool() const { return static_cast<bool>(node); }
};

/// By itself it is a leaf, which stands for a variable that the user made.
class Node {
 public:
  Node() = default;
  Node(const Node&) = delete;
  virtual ~Node() {
    if (users_ > 0) WriteLog::end_watch();
  }

  /// What the gradient for an input needs.
  [[nodiscard]] virtual Reads reads(std::size_t /*input*/) const { return 0; }

  /// Gives the inputs their gradients.
  virtual void run(Step& /*step*/) const {}

  [[nodiscard]] bool is_leaf() const { return operands_.empty(); }
  [[nodiscard]] const char* op() const { return op_; }
  [[nodiscard]] std::size_t input_count() const { return input_count_; }
  [[nodiscard]] std::size_t output_count() const { return is_leaf() ? 1 : operands_.size() - input_count_; }
  [[nodiscard]] const Edge& source(std::size_t input) const { return operands_[input].edge; }
  [[nodiscard]] const Slot& input(std::size_t index) const { return operands_[index].slot; }
  [[nodiscard]] const Slot& output(std::size_t index) const { return operands_[input_count_ + index].slot; }

  /// It is greater than that of any node before it.
  [[nodiscard]] std::uint64_t order() const { return order_; }

  /// Lets a pass read what a node saved. Unless the pass keeps the graph, no later one can.
  class Use {
   public:
    Use(Node& node, bool keeps) : node_(node), keeps_(keeps) { node.enter(); }
    Use(const Use&) = delete;
    ~Use() { node_.leave(keeps_); }

   private:
    Node& node_;
    bool keeps_;
  };

  /// Throws ValueError if any tensor that it saved has been written since.
  void check_unchanged() const {
    if (saved_at_ == 0 || !WriteLog::has_writes_since(saved_at_)) return;
    for (std::size_t index = 0; index < operands_.size(); ++index) {
      if (!operands_[index].slot.was_written_since(saved_at_)) continue;
      fail<ValueError>(
          "backward: the gradient of {} needs its {} {}, of shape {}, which has been written over since; write after "
          "backward, or give the op a clone",
          op_, index < input_count_ ? "input" : "output", index < input_count_ ? index : index - input_count_,
          operands_[index].slot.shape());
    }
  }

 private:
  friend NodeHandle;
  friend class Recorder;

  struct Operand {
    template <class... Description>
    explicit Operand(const Edge& from, const Description&... description) : edge(from), slot(description...) {}

    Edge edge;
    Slot slot;
  };

  void enter() {
    int users = users_;
    while (users > 0 && !users_.compare_exchange_weak(users, users + 1)) {
    }
    if (saved_at_ == 0 || users > 0) return;
    fail<ValueError>(
        "backward: an earlier pass has freed what {} saved; give that pass {.keep_graph = true}, or detach what is "
        "carried from one step to the next",
        op_);
  }

  void leave(bool keeps) noexcept {
    if (saved_at_ == 0) return;
    // The first pass to spend it also takes away the count that stood for later passes.
    const int leaving = keeps || is_spent_.exchange(true) ? 1 : 2;
    if (users_.fetch_sub(leaving) != leaving) return;
    for (Operand& operand : operands_) operand.slot.release();
    WriteLog::end_watch();
  }

  std::atomic<std::int64_t> count_{1};
  /// The inputs, and then the outputs.
  std::vector<Operand> operands_;
  std::size_t input_count_ = 0;
  const char* op_ = "";
  std::uint64_t order_ = 0;
  /// Zero if it saved nothing.
  std::uint64_t saved_at_ = 0;
  /// The passes that are reading what it saved, and one more until a pass has spent it.
  std::atomic<int> users_{0};
  std::atomic<bool> is_spent_{false};
  Node* next_to_delete_ = nullptr;
};

inline NodeHandle::NodeHandle(const NodeHandle& other) noexcept : node_(other.node_) {
  if (node_ != nullptr) node_->count_.fetch_add(1, std::memory_order_relaxed);
}

/// Deleting a node releases those before it. They wait in a list, so that a long chain needs no deep stack.
[[gnu::noinline]] inline void NodeHandle::release(Node* node) noexcept {
  static thread_local Node* waiting = nullptr;
  static thread_local bool is_deleting = false;
  // The only handle cannot be copied meanwhile, so it needs no locked instruction.
  if (node->count_.load(std::memory_order_acquire) != 1 && node->count_.fetch_sub(1, std::memory_order_acq_rel) != 1)
    return;
  node->next_to_delete_ = std::exchange(waiting, node);
  if (std::exchange(is_deleting, true)) return;
  while (waiting != nullptr) delete std::exchange(waiting, waiting->next_to_delete_);
  is_deleting = false;
}

inline Edge new_leaf() { return {NodeHandle(new Node)}; }

/// Fills in the node of an op that has just run: first its inputs, and then its outputs.
class Recorder {
 public:
  /// For an op of constants, which records nothing.
  Recorder() = default;

  /// `saved` is what the rule reads for those inputs that are not constants.
  Recorder(NodeHandle node, const char* op, Reads saved, std::size_t operands) : node_(std::move(node)), saved_(saved) {
    node_->operands_.reserve(operands);
    node_->op_ = op;
    node_->order_ = ++clock;
    if (saved == 0) return;
    node_->saved_at_ = WriteLog::begin_watch();
    node_->users_.store(1, std::memory_order_relaxed);
  }

  explicit operator bool() const { return static_cast<bool>(node_); }

  [[nodiscard]] bool saves_next_input() const { return (saved_ & input_bit(node_->input_count_)) != 0; }

  /// The description is a tensor and whether to save it, or nothing for a scalar.
  template <class... Description>
  void add_input(const Edge& edge, const Description&... description) {
    node_->operands_.emplace_back(edge, description...);
    ++node_->input_count_;
    // Only an input from another thread can be ahead of this one's clock.
    if (edge && edge.node->order_ >= node_->order_) node_->order_ = clock = edge.node->order_ + 1;
  }

  template <class AnyKindOfTensor>
  Edge add_output(const AnyKindOfTensor& tensor) {
    return Recorder(*this).add_last_output(tensor);
  }

  /// The same, but it hands over the node.
  template <class AnyKindOfTensor>
  Edge add_last_output(const AnyKindOfTensor& tensor) {
    if (!node_) return {};
    const std::size_t output = node_->operands_.size() - node_->input_count_;
    node_->operands_.emplace_back(Edge(), tensor, (saved_ & output_bit(output)) != 0);
    return {std::move(node_), output};
  }

 private:
  static inline thread_local std::uint64_t clock = 0;

  NodeHandle node_;
  Reads saved_ = 0;
};

}  // namespace tenspan::detail::autodiff
