#include "recording.hpp"

#include <algorithm>

namespace tenspan::detail::runner {
namespace {

/// A constant that no step reads is needed only to repair a plan, which can also work it out again.
bool is_worth_keeping(const Value& value) {
  constexpr std::size_t most_bytes = std::size_t{32} << 10;
  return value.collection == nullptr &&
         (!value.is_fixed() || value.is_the_models || value.tensor.memory.size() <= most_bytes);
}

}  // namespace

const Node& handover_node() {
  static const Node* const node = [] {
    auto made = std::make_unique<Node>();
    made->name = "ports";
    made->type = "Identity";
    return made.release();
  }();
  return *node;
}

Operand Recorder::operand_of(const Value& value) {
  if (!value.is_fixed())
    return {{Memory(), nullptr, value.tensor.layout, value.dtype(), value.tensor.device}, value.place, value.location};
  if (value.charge != nullptr) charges_.push_back(value.charge);
  return {value.tensor, value.place, value.location, value.is_the_models};
}

void Recorder::add_value(Slot slot, std::optional<Operand> operand) {
  Outline& outline = recording_.outline;
  value_numbers_[slot] = outline.values.size();
  outline.values.push_back({slot, std::move(operand), outline.stages.size()});
}

void Recorder::add_input(Slot slot, const Value& input) {
  recording_.buffers.push_back({0, input.location});
  add_value(slot, operand_of(input));
}

void Recorder::add_step(StepKind kind, const Node& node, std::optional<Operator> op, List<Value> inputs,
                        List<Value> outputs) {
  if (kind == StepKind::custom && node.rule != nullptr) has_open_shape_ = recording_.outline.has_open_shapes = true;
  RecordedStep step{kind, &node, std::move(op), {}, {}};
  step.inputs.reserve(inputs.size());
  for (const Value& value : inputs) step.inputs.push_back(operand_of(value));
  for (const Value& value : outputs) {
    step.outputs.push_back(operand_of(value));
    recording_.buffers.push_back({value.size() * size_of(value.dtype()), value.location});
  }
  recording_.steps.push_back(std::move(step));
}

void Recorder::note_read(Slot slot) {
  const auto number = value_numbers_.find(slot);
  if (number == value_numbers_.end()) return;
  Outline& outline = recording_.outline;
  std::size_t& last_stage = outline.values[number->second].last_stage;
  // An input has no stage of its own, so for the first stage this cannot tell whether it has been noted.
  if (last_stage == outline.stages.size() && last_stage > 0) return;
  last_stage = outline.stages.size();
  outline.reads.push_back(number->second);
}

void Recorder::end_stage(const Stage& stage, const Results& results) {
  // The branch that was not taken may be the next time.
  for (const auto& entry : stage.node->graphs) {
    for (const Slot slot : entry.second->captures) note_read(slot);
  }
  bool is_incomplete = false;
  for (const auto& [slot, value] : results) {
    const bool is_kept = !has_grown_ && (stage.kind == Stage::Kind::output || is_worth_keeping(value));
    add_value(slot, is_kept ? std::optional(operand_of(value)) : std::nullopt);
    is_incomplete |= !is_kept;
  }
  Outline& outline = recording_.outline;
  outline.stages.push_back({stage, recording_.steps.size(), outline.values.size(), outline.reads.size(),
                            std::ssize(recording_.buffers), is_incomplete || has_open_shape_});
  has_grown_ = has_open_shape_ = false;
}

}  // namespace tenspan::detail::runner
