#pragma once

// What a traced run did, as far as it depended on the elements of its inputs.

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "graph.hpp"
#include "run_state.hpp"
#include "value.hpp"

namespace tenspan::detail::runner {

/// A tensor of a step. Only a fixed one has its elements.
struct Operand {
  [[nodiscard]] bool is_fixed() const { return place.buffer == Place::fixed; }

  ErasedTensor tensor;
  Place place;
  Location location = on_host;
  bool is_the_models = false;
};

enum class StepKind : std::uint8_t {
  /// The shapes of its outputs follow from those of its inputs.
  plain,
  /// The same, but it must run even if its inputs are fixed.
  random,
  /// Nothing is known of it, so it makes its own outputs, which are then checked.
  custom,
  /// It has no operator, and checks that its first input has the elements of its second.
  guard,
};

struct RecordedStep {
  StepKind kind;
  const Node* node;
  std::optional<Operator> op;
  std::vector<Operand> inputs;
  /// Each is a whole buffer.
  std::vector<Operand> outputs;
};

/// The least part of a run that can be traced again: a node of the main graph with those that it absorbs, or the
/// handing over of an input or an output.
struct Stage {
  enum class Kind : std::uint8_t { input, node, output };

  Kind kind;
  const Node* node;
  std::size_t port = 0;
};

/// What the steps of an input or an output count as.
const Node& handover_node();

using Results = std::vector<std::pair<Slot, Value>>;

/// A value that passes between stages.
struct RecordedValue {
  Slot slot;
  /// Nothing for a collection, a large constant of the run, or a state that has grown.
  std::optional<Operand> operand;
  /// The last stage that reads it, or else the one that makes it.
  std::size_t last_stage;
};

/// Its steps, its results and the buffers that it makes start where those of the stage before end.
struct RecordedStage {
  Stage stage;
  std::size_t end_step;
  std::size_t end_value;
  std::size_t end_read;
  std::int64_t end_buffer;
  /// Whether a repair traces it even if its inputs are as recorded: a result has no operand, or an open shape.
  bool is_always_redone;
};

/// How the stages of a run hang together.
struct Outline {
  std::vector<RecordedStage> stages;
  /// The run's inputs come first, and its outputs last.
  std::vector<RecordedValue> values;
  /// The numbers of the values that each stage reads, one stage after another.
  std::vector<std::size_t> reads;
  /// Whether a state grew in place, which no step repeats.
  bool grows_a_state = false;
  /// Whether a rule has called an operator whose result's shape depends on the elements.
  bool has_open_shapes = false;
};

struct RecordedBuffer {
  /// 0 for the run's inputs.
  std::size_t bytes;
  Location location;
};

struct Recording {
  std::vector<RecordedStep> steps;
  std::vector<RecordedBuffer> buffers;
  Outline outline;
};

/// Writes a recording while a run is traced.
class Recorder {
 public:
  /// Inputs come before all else.
  void add_input(Slot slot, const Value& input);
  void add_step(StepKind kind, const Node& node, std::optional<Operator> op, List<Value> inputs, List<Value> outputs);
  /// The stage that is under way has read a value, which may be one of its own subgraphs'.
  void note_read(Slot slot);
  /// The stage that is under way has written to the room after an input.
  void note_growth() { has_grown_ = recording_.outline.grows_a_state = true; }
  void end_stage(const Stage& stage, const Results& results);

  [[nodiscard]] std::size_t step_count() const { return recording_.steps.size(); }
  Recording finish() { return std::move(recording_); }

 private:
  Operand operand_of(const Value& value);
  void add_value(Slot slot, std::optional<Operand> operand);

  Recording recording_;
  std::unordered_map<Slot, std::size_t> value_numbers_;
  /// Those of the constants that the recording keeps alive.
  std::vector<std::shared_ptr<const Charge>> charges_;
  /// These tell of the stage that is under way.
  bool has_grown_ = false;
  bool has_open_shape_ = false;
};

}  // namespace tenspan::detail::runner
