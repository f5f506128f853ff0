#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "buffer_layout.hpp"
#include "recording.hpp"

namespace tenspan::detail::runner {

/// A run's inputs, in the model's order.
using InputList = std::span<const AnyTensor* const>;

using Blocks = ByLocation<Memory>;

/// A recording that is ready to be repeated, with its buffers in one block on the host and one on the device.
class Plan {
 public:
  explicit Plan(Recording recording, std::size_t input_count);
  Plan(const Plan&) = delete;

  /// Whether an input has the shape, strides, type and location of the one that was traced.
  [[nodiscard]] bool suits(std::size_t position, const AnyTensor& input) const;

  [[nodiscard]] const ByLocation<std::size_t>& block_bytes() const { return layout_.block_bytes; }
  /// The size of the constants that it does not share with the model.
  [[nodiscard]] std::size_t constant_bytes() const { return constant_bytes_; }
  /// The size of its steps and its outline.
  [[nodiscard]] std::size_t record_bytes() const { return record_bytes_; }

  /// Puts the buffers in blocks, which it must have before it runs. With none, it lets go of those that it had.
  void place_in(const Blocks& blocks);

  /// Lets the steps see the run's inputs while it lasts, since the caller's memory is held no longer than the run.
  class Loan {
   public:
    Loan(Plan& plan, InputList inputs);
    Loan(const Loan&) = delete;
    ~Loan();

   private:
    Plan& plan_;
  };

  /// Gives `end`, or else the first step at which the run takes another course than the traced one.
  std::size_t run_steps(std::size_t first, std::size_t end, RunState& state) const;
  [[nodiscard]] std::size_t step_count() const { return steps_.size(); }
  /// Whether any of these steps draws random numbers.
  [[nodiscard]] bool draws(std::size_t first, std::size_t end) const;

  [[nodiscard]] const Outline& outline() const { return outline_; }
  [[nodiscard]] std::int64_t buffer_count() const { return std::ssize(layout_.offsets); }
  /// An operand with its memory.
  [[nodiscard]] ErasedTensor tensor_for(const Operand& operand, InputList inputs) const;

  /// The model's outputs once all the steps have run, until the next run.
  [[nodiscard]] const std::vector<AnyTensor>& results() const { return results_; }

 private:
  struct Step {
    StepKind kind;
    const Node* node;
    std::optional<Operator> op;
    std::vector<AnyTensor> inputs = {};
    std::vector<AnyTensor> outputs = {};
  };

  /// A step's tensor that lies in one of the run's inputs, or in a block.
  struct Binding {
    AnyTensor* target;
    /// The input's position, or the block's location.
    std::int64_t source;
    std::int64_t offset;
  };

  void bind(const Operand& operand, AnyTensor& target, bool read_only);
  void count_bytes(const Recording& recording);
  bool run_step(const Step& step, RunState& state) const;
  bool run_custom(const Step& step, RunState& state) const;

  std::int64_t input_count_;
  BufferLayout layout_;
  Outline outline_;
  std::vector<Step> steps_;
  std::vector<Binding> borrowed_;
  std::vector<Binding> placed_;
  std::vector<AnyTensor> results_;
  Blocks blocks_;
  std::size_t constant_bytes_ = 0;
  std::size_t record_bytes_ = 0;
};

}  // namespace tenspan::detail::runner
