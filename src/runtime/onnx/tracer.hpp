#pragma once

// A run is traced by running it. Each call of an operator happens at once, and is recorded unless all that it reads is
// fixed. So shapes, views and the arithmetic on them are worked out once, and a repeated run has only kernels left.

#include <cstdint>
#include <string_view>
#include <vector>

#include "block_heap.hpp"
#include "recording.hpp"

namespace tenspan::detail::runner {

/// One of the library's own operators, whatever has been done to the process's registry.
Operator standard_operator(std::string_view name, const Attributes& attributes);

/// For an output of the model, whose port need not declare a type.
inline void check_is_tensor(const Value& output) {
  if (output.collection != nullptr)
    fail<TypeError>("an output of the model is a sequence or an optional, which only its subgraphs may give");
}

class Tracer {
 public:
  /// Results that are not fixed go in the block, as far as they fit.
  Tracer(RunState& state, bool records, Memory block = {}) : state_(state), heap_(std::move(block)) {
    if (records) recorder_.emplace();
  }
  Tracer(const Tracer&) = delete;

  /// The next of the run's inputs. They come before any call.
  Value input(const AnyTensor& tensor, const Room& room = {});
  /// Leaves the numbers below `count` to the buffers of a plan.
  void skip_buffers(std::int64_t count) { buffer_count_ = count; }
  /// An input or a weight of a run that is recorded for a gradient.
  Value variable(const AnyVariable& given);

  /// A value of such a run, with its record.
  static AnyVariable variable_of(const Value& value);

  /// One of the model's constants.
  Value constant(const AnyTensor& tensor);
  Value integers(const std::vector<std::int64_t>& numbers, const Shape& shape);
  Value integers(const std::vector<std::int64_t>& numbers) { return integers(numbers, std::ssize(numbers)); }
  Value reals(const std::vector<double>& numbers, const Shape& shape, DType dtype);
  /// The integers below `count`.
  Value counting(std::int64_t count) { return call("Range", {}, {{"limit", count}}); }

  /// The first output of one of the library's operators. If `order` has the result's rank, it lists its axes from the
  /// outermost in memory to the innermost.
  Value call(std::string_view name, List<Value> inputs, const Attributes& attributes = {}, const Axes& order = {});
  /// All the outputs of any operator.
  std::vector<Value> run(const Operator& op, List<Value> inputs, StepKind kind = StepKind::plain,
                         const Axes& order = {});

  /// Gives an operator with `keep_weights` its weights, which start at the input `first`, where it is going to run.
  Operator hand_over(const Operator& op, std::size_t first, const std::vector<Value>& weights);

  /// The parts joined along an axis, if the first is an input that has room there for the others.
  std::optional<Value> grow_in_place(const std::vector<Value>& parts, std::int64_t axis);

  /// A fixed copy on the host. The recording then holds only for runs in which the value has the same elements.
  Value settle(const Value& given);

  /// One of the run's inputs, where most of its readers will want it.
  Value arrived(const Value& input);
  /// What an output of the run is made from: the value, or a copy if it lies in one of the inputs and may not stay.
  Value result(const Value& value, std::size_t output);

  /// Counts some bytes towards the run's limit on memory, for as long as the result lasts.
  [[nodiscard]] std::shared_ptr<const Charge> charge(std::size_t bytes) const {
    return std::make_shared<const Charge>(state_.memory, bytes);
  }

  /// Null if it does not record, or if the run is too long to be worth it.
  Recorder* recorder() { return recorder_ ? &*recorder_ : nullptr; }

  [[nodiscard]] RunState& state() const { return state_; }

  /// The node that calls belong to.
  const Node* node = nullptr;

 private:
  static constexpr std::size_t most_steps = 10'000;

  struct Input {
    Room room;
    /// As far as it has grown, if it has room.
    Layout layout;
  };

  std::vector<AnyTensor> execute(const Operator& op, List<Value> inputs, StepKind kind, const Axes& order);
  /// `run` for inputs that are all in one place.
  std::vector<Value> run_as_placed(const Operator& op, List<Value> inputs, StepKind kind, const Axes& order = {});
  std::vector<Value> run_for_gradient(const Operator& op, List<Value> inputs, StepKind kind);
  Value tracked(const AnyVariable& variable, bool may_share);
  void record(StepKind kind, std::optional<Operator> op, List<Value> inputs, List<Value> outputs);
  /// The input that a value is the whole of, if that has room.
  Input* growing_input(const Value& value);

  [[nodiscard]] Location location_for(const Operator& op, List<Value> inputs) const;
  Value moved(const Value& value, Location location);

  RunState& state_;
  BlockHeap heap_;
  std::vector<Input> inputs_;
  std::int64_t buffer_count_ = 0;
  std::optional<Recorder> recorder_;
};

}  // namespace tenspan::detail::runner
