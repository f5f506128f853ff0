#include "plan.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_set>

#include "../ordered_layout.hpp"

namespace tenspan::detail::runner {
namespace {

const void* offset_from(const void* data, std::int64_t bytes) {
  return data != nullptr ? static_cast<const std::byte*>(data) + bytes : nullptr;
}

void point_at(AnyTensor& target, const Memory& memory, const void* data) {
  ErasedTensor moved = ErasedTensor::of(target);
  moved.memory = memory;
  moved.data = data;
  target = moved.to_any(ErasedTensor::storage_of(target));
}

}  // namespace

Plan::Plan(Recording recording, std::size_t input_count)
    : input_count_(to_int64(input_count)), layout_(lay_out_buffers(recording)) {
  count_bytes(recording);
  const auto bind_all = [&](const std::vector<Operand>& operands, std::vector<AnyTensor>& tensors, bool read_only) {
    tensors.resize(operands.size());
    for (std::size_t index = 0; index < operands.size(); ++index) bind(operands[index], tensors[index], read_only);
  };
  steps_.reserve(recording.steps.size());
  for (RecordedStep& recorded : recording.steps) {
    steps_.push_back({recorded.kind, recorded.node, std::move(recorded.op)});
    bind_all(recorded.inputs, steps_.back().inputs, true);
    bind_all(recorded.outputs, steps_.back().outputs, false);
  }
  outline_ = std::move(recording.outline);
  std::vector<Operand> outputs;
  for (const RecordedValue& value : outline_.values) {
    if (value.slot == left_out && value.operand) outputs.push_back(*value.operand);
  }
  bind_all(outputs, results_, true);
}

void Plan::bind(const Operand& operand, AnyTensor& target, bool read_only) {
  target = any_at(operand.location, operand.tensor);
  ErasedTensor::relabel(target, target.dtype(), read_only);
  if (operand.is_fixed()) return;
  const auto [buffer, offset] = operand.place;
  if (buffer < input_count_) return borrowed_.push_back({&target, buffer, offset});
  placed_.push_back({&target, operand.location, to_int64(layout_.offsets[buffer]) + offset});
}

void Plan::count_bytes(const Recording& recording) {
  std::unordered_set<const void*> counted;
  const auto count = [&](const Operand& operand) {
    const Memory& memory = operand.tensor.memory;
    record_bytes_ += sizeof(AnyTensor);
    if (memory && !operand.is_the_models && counted.insert(memory.data()).second) constant_bytes_ += memory.size();
  };
  for (const RecordedStep& step : recording.steps) {
    std::ranges::for_each(step.inputs, count);
    std::ranges::for_each(step.outputs, count);
  }
  for (const RecordedValue& value : recording.outline.values) {
    if (value.operand) count(*value.operand);
  }
}

bool Plan::suits(std::size_t position, const AnyTensor& input) const {
  const Operand& traced = *outline_.values[position].operand;
  return input.dtype() == traced.tensor.dtype && location_of(input) == traced.location &&
         lie_alike(*ErasedTensor::raw_view(input).layout, traced.tensor.layout);
}

void Plan::place_in(const Blocks& blocks) {
  if (std::ranges::equal(blocks.items, blocks_.items, {}, &Memory::data, &Memory::data)) return;
  blocks_ = blocks;
  for (const auto& [target, location, offset] : placed_) {
    const Memory& block = blocks[static_cast<Location>(location)];
    point_at(*target, block, offset_from(block.data(), offset));
  }
}

ErasedTensor Plan::tensor_for(const Operand& operand, InputList inputs) const {
  ErasedTensor tensor = operand.tensor;
  if (operand.is_fixed()) return tensor;
  const auto [buffer, offset] = operand.place;
  if (buffer < input_count_) {
    tensor.memory = ErasedTensor::of(*inputs[buffer]).memory;
    tensor.data = offset_from(ErasedTensor::raw_view(*inputs[buffer]).data, offset);
  } else {
    tensor.memory = blocks_[operand.location];
    tensor.data = offset_from(tensor.memory.data(), to_int64(layout_.offsets[buffer]) + offset);
  }
  return tensor;
}

Plan::Loan::Loan(Plan& plan, InputList inputs) : plan_(plan) {
  for (const auto& [target, position, offset] : plan.borrowed_) {
    const ErasedTensor input = ErasedTensor::of(*inputs[position]);
    point_at(*target, input.memory, offset_from(input.data, offset));
  }
}

Plan::Loan::~Loan() {
  for (const Binding& borrowed : plan_.borrowed_) point_at(*borrowed.target, Memory(), nullptr);
}

bool Plan::run_custom(const Step& step, RunState& state) const {
  const auto handles = [&] { return blocks_.items[0].use_count() + blocks_.items[1].use_count(); };
  const std::int64_t earlier_handles = handles();
  random::Generator own = state.generators.shared().split();
  std::vector<AnyTensor>& results = state.custom_results.emplace_back((*step.op)(step.inputs, own));
  const auto fits = [](const AnyTensor& result, const AnyTensor& room) {
    return spec_of(result) == spec_of(room) && result.space_name() == room.space_name();
  };
  const bool holds = std::ranges::equal(results, step.outputs, fits);
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (!ErasedTensor::storage_of(results[index]).is_dense) return false;
    // One that is shared may be a view of a buffer, which later steps write over.
    const bool is_shared = ErasedTensor::of(results[index]).memory.use_count() != 2;
    if (is_shared) results[index] = clone_of(results[index], location_of(results[index]));
    if (holds) copy_elements(results[index], step.outputs[index]);
  }
  // If the operator has kept an input, nothing may write to the block again. The trace that follows leaves it behind.
  return holds && handles() == earlier_handles;
}

bool Plan::run_step(const Step& step, RunState& state) const {
  if (step.kind == StepKind::custom) return run_custom(step, state);
  if (step.kind == StepKind::guard) {
    const RawView seen = ErasedTensor::raw_view(step.inputs[1]);
    const std::size_t bytes = seen.layout->size() * size_of(step.inputs[1].dtype());
    return std::memcmp(ErasedTensor::raw_view(step.inputs[0]).data, seen.data, bytes) == 0;
  }
  step.op->call_into(step.inputs, step.outputs,
                     step.kind == StepKind::random ? state.generators.of(*step.node) : state.generators.shared());
  return true;
}

std::size_t Plan::run_steps(std::size_t first, std::size_t end, RunState& state) const {
  for (std::size_t index = first; index < end; ++index) {
    const Step& step = steps_[index];
    bool holds = true;
    state.stop_if_cancelled();
    try {
      state.timed(*step.node, [&] { holds = run_step(step, state); });
    } catch (const Error&) {
      rethrow_within(step.node->label());
    }
    if (!holds) return index;
  }
  return end;
}

bool Plan::draws(std::size_t first, std::size_t end) const {
  return std::ranges::count(std::span(steps_).subspan(first, end - first), StepKind::random, &Step::kind) > 0;
}

}  // namespace tenspan::detail::runner
