#pragma once

// Runs a plan that does not quite fit: some inputs have other shapes, or a guard has failed.
//
// Only the stages that read a changed value are traced again. Where one gives a result of the recorded shape, that is
// copied to its recorded place, and the stages after it are repeated as they stand. So a decoder's step traces little
// but its attention, and a detector only what follows its suppression of boxes.

#include <cstddef>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "lowering.hpp"
#include "plan.hpp"

namespace tenspan::detail::runner {

/// One run of a model.
struct Run {
  /// The inputs, as the first values of a trace.
  [[nodiscard]] std::vector<Value> input_values(Tracer& tracer) const;

  const Program& program;
  RunState& state;
  InputList inputs;
  /// One for each input, or none.
  std::span<const Room> rooms;
};

class Repair {
 public:
  /// The plan must have its blocks and its loan.
  Repair(const Plan& plan, const Run& run);

  /// Runs all the stages, and gives the outputs. Nothing if the run has to be traced from its start.
  std::optional<std::vector<AnyTensor>> run();
  /// The same where the steps up to a guard that has failed have run.
  std::optional<std::vector<AnyTensor>> resume_at_guard(std::size_t step);

  /// How many of the plan's steps were not repeated.
  [[nodiscard]] std::size_t replaced_steps() const { return replaced_steps_; }

 private:
  std::optional<std::vector<AnyTensor>> run_from(std::size_t first_stage);
  /// Where a stage's steps, results, reads and buffers start.
  [[nodiscard]] RecordedStage before(std::size_t stage) const;
  [[nodiscard]] std::span<const std::size_t> reads_of(std::size_t stage) const;
  bool run_stage(std::size_t stage);
  bool redo_after_guard(std::size_t stage, std::size_t step);
  bool redo(std::size_t stage);
  [[nodiscard]] std::optional<Value> current(std::size_t number);
  /// Whether a new result is as the recorded one, or has been put in its place.
  bool restore(std::size_t stage, std::size_t number, const Value& result) const;
  /// The value, or a copy if it lies in a buffer that may not last as long as the recorded one's.
  Value detached(Value value, const std::optional<Operand>& recorded);

  const Plan& plan_;
  const Outline& outline_;
  const Run& run_;
  Tracer tracer_;
  Walk walk_;
  /// Null for each value that is as recorded.
  std::vector<std::unique_ptr<Value>> changed_;
  /// The collections that are known to hold nothing of the blocks, so that a growing one is not gone through again.
  std::set<std::weak_ptr<const Collection>, std::owner_less<>> detached_;
  std::size_t replaced_steps_ = 0;
};

}  // namespace tenspan::detail::runner
