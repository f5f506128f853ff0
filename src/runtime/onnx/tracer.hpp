#pragma once

// A run is traced by running it. Each call of an operator happens at once, and is recorded unless all that it reads is
// fixed. So shapes, views and the arithmetic on them are worked out once, and a repeated run has only kernels left.

#include <cstdint>
#include <string_view>
#include <vector>

#include "recording.hpp"

namespace tenspan::detail::runner {

/// One of the library's own operators, whatever has been done to the process's registry.
Operator standard_operator(std::string_view name, const Attributes& attributes);

class Tracer {
 public:
  Tracer(RunState& state, bool records) : state_(state), records_(records) {}
  Tracer(const Tracer&) = delete;

  /// The next of the run's inputs. They come before any call.
  Value input(const AnyTensor& tensor);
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

  /// A fixed copy. The recording then holds only for runs in which the value has the same elements.
  Value settle(const Value& value);

  /// What a run's output is made from: the value, or a copy if it lies in one of the inputs.
  Value result(const Value& value);

  /// Nothing, if it did not record, or if the run was too long to be worth it.
  std::optional<Recording> finish();

  [[nodiscard]] RunState& state() const { return state_; }

  /// The node that calls belong to.
  const Node* node = nullptr;

 private:
  static constexpr std::size_t most_steps = 10'000;

  std::vector<AnyTensor> execute(const Operator& op, List<Value> inputs, StepKind kind);
  std::vector<Value> run_for_gradient(const Operator& op, List<Value> inputs, StepKind kind);
  Value tracked(const AnyVariable& variable, bool may_share);
  void record(StepKind kind, std::optional<Operator> op, List<Value> inputs, List<Value> outputs);

  RunState& state_;
  bool records_;
  std::int64_t input_count_ = 0;
  std::int64_t buffer_count_ = 0;
  Recording recording_;
};

}  // namespace tenspan::detail::runner
