#include "repair.hpp"

#include <algorithm>
#include <cstring>

#include "../ordered_layout.hpp"

namespace tenspan::detail::runner {
namespace {

bool is_same_constant(const Value& value, const Operand& recorded) {
  const ErasedTensor& known = recorded.tensor;
  if (!value.is_fixed() || !lie_alike(value.tensor.layout, known.layout)) return false;
  if (value.tensor.data == known.data || value.size() == 0) return true;
  return value.location == on_host && recorded.location == on_host && known.layout.is_contiguous() &&
         std::memcmp(value.tensor.data, known.data, value.size() * size_of(known.dtype)) == 0;
}

}  // namespace

std::vector<Value> Run::input_values(Tracer& tracer) const {
  std::vector<Value> values;
  values.reserve(inputs.size());
  for (std::size_t input = 0; input < inputs.size(); ++input)
    values.push_back(tracer.input(*inputs[input], rooms.empty() ? Room() : rooms[input]));
  return values;
}

Repair::Repair(const Plan& plan, const Run& run)
    : plan_(plan),
      outline_(plan.outline()),
      run_(run),
      tracer_(run.state, false),
      walk_(run.program, tracer_),
      changed_(outline_.values.size()) {
  std::vector<Value> inputs = run.input_values(tracer_);
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    if (!plan.suits(input, *run.inputs[input])) changed_[input] = std::make_unique<Value>(std::move(inputs[input]));
  }
  tracer_.skip_buffers(plan.buffer_count());
}

std::optional<std::vector<AnyTensor>> Repair::run() { return run_from(0); }

std::optional<std::vector<AnyTensor>> Repair::resume_at_guard(std::size_t step) {
  const auto holder = std::ranges::upper_bound(outline_.stages, step, {}, &RecordedStage::end_step);
  const auto stage = static_cast<std::size_t>(holder - outline_.stages.begin());
  return redo_after_guard(stage, step) ? run_from(stage + 1) : std::nullopt;
}

std::optional<std::vector<AnyTensor>> Repair::run_from(std::size_t first_stage) {
  for (std::size_t stage = first_stage; stage < outline_.stages.size(); ++stage) {
    if (!run_stage(stage)) return {};
  }
  const std::size_t count = run_.program.graph().outputs.size();
  std::vector<AnyTensor> outputs;
  outputs.reserve(count);
  for (std::size_t number = changed_.size() - count; number < changed_.size(); ++number)
    outputs.push_back(current(number)->any());
  return outputs;
}

RecordedStage Repair::before(std::size_t stage) const {
  return stage > 0 ? outline_.stages[stage - 1]
                   : RecordedStage{{}, 0, run_.inputs.size(), 0, std::ssize(run_.inputs), false};
}

std::span<const std::size_t> Repair::reads_of(std::size_t stage) const {
  return std::span(outline_.reads).first(outline_.stages[stage].end_read).subspan(before(stage).end_read);
}

bool Repair::run_stage(std::size_t stage) {
  const RecordedStage& recorded = outline_.stages[stage];
  const auto has_changed = [&](std::size_t number) { return changed_[number] != nullptr; };
  if (recorded.is_always_redone || std::ranges::any_of(reads_of(stage), has_changed)) return redo(stage);
  const std::size_t stop = plan_.run_steps(before(stage).end_step, recorded.end_step, run_.state);
  return stop == recorded.end_step || redo_after_guard(stage, stop);
}

/// Numbers that have been drawn would be drawn again, and a seed would no longer settle the results.
bool Repair::redo_after_guard(std::size_t stage, std::size_t step) {
  return !plan_.draws(before(stage).end_step, step) && redo(stage);
}

bool Repair::redo(std::size_t stage) {
  const RecordedStage& recorded = outline_.stages[stage];
  Results given;
  given.reserve(reads_of(stage).size());
  for (const std::size_t number : reads_of(stage)) {
    std::optional<Value> value = current(number);
    if (!value) return false;
    given.emplace_back(outline_.values[number].slot, std::move(*value));
  }
  for (const std::size_t number : reads_of(stage)) {
    if (outline_.values[number].last_stage == stage) changed_[number].reset();
  }
  Results results = walk_.redo(recorded.stage, std::move(given));
  const std::size_t first = before(stage).end_value;
  const auto expected = std::span(outline_.values).first(recorded.end_value).subspan(first);
  if (!std::ranges::equal(results, expected, {}, &Results::value_type::first, &RecordedValue::slot)) return false;
  for (std::size_t index = 0; index < results.size(); ++index) {
    Value& result = results[index].second;
    if (!restore(stage, first + index, result))
      changed_[first + index] = std::make_unique<Value>(detached(std::move(result), expected[index].operand));
  }
  replaced_steps_ += recorded.end_step - before(stage).end_step;
  return true;
}

std::optional<Value> Repair::current(std::size_t number) {
  if (changed_[number] != nullptr) return *changed_[number];
  const std::optional<Operand>& operand = outline_.values[number].operand;
  if (!operand) return {};
  Value value{plan_.tensor_for(*operand, run_.inputs), operand->place, &tracer_};
  value.location = operand->location;
  value.is_the_models = operand->is_the_models;
  return value;
}

bool Repair::restore(std::size_t stage, std::size_t number, const Value& result) const {
  const std::optional<Operand>& recorded = outline_.values[number].operand;
  if (!recorded || result.collection != nullptr || result.dtype() != recorded->tensor.dtype ||
      result.shape() != recorded->tensor.layout.shape())
    return false;
  if (recorded->is_fixed()) return is_same_constant(result, *recorded);
  const auto [buffer, offset] = recorded->place;
  const RecordedStage start = before(stage);
  if (buffer < start.end_buffer) {
    return result.place.buffer == buffer && result.place.offset == offset && result.location == recorded->location &&
           lie_alike(result.tensor.layout, recorded->tensor.layout);
  }
  const auto siblings = std::span(outline_.values).first(outline_.stages[stage].end_value).subspan(start.end_value);
  const auto shares_buffer = [&](const RecordedValue& other) {
    return other.operand && other.operand->place.buffer == recorded->place.buffer;
  };
  if (std::ranges::count_if(siblings, shares_buffer) > 1 || may_overlap_itself(recorded->tensor.layout)) return false;
  copy_elements(result.any(), any_at(recorded->location, plan_.tensor_for(*recorded, run_.inputs)));
  return true;
}

Value Repair::detached(Value value, const std::optional<Operand>& recorded) {
  if (value.collection != nullptr) {
    if (detached_.contains(value.collection)) return value;
    Collection copy = *value.collection;
    for (Value& item : copy.items) item = detached(std::move(item), {});
    value.collection = std::make_shared<const Collection>(std::move(copy));
    detached_.insert(value.collection);
    return value;
  }
  const std::int64_t buffer = value.place.buffer;
  const bool lies_in_block = buffer >= std::ssize(run_.inputs) && buffer < plan_.buffer_count();
  return lies_in_block && (!recorded || recorded->place.buffer != buffer) ? value.apply("Clone") : value;
}

}  // namespace tenspan::detail::runner
