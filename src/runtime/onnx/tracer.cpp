#include "tracer.hpp"

#include <algorithm>
#include <cmath>

#include "../ordered_layout.hpp"
#include "../program_call.hpp"
#include "../standard.hpp"
#include "tenspan/runtime/c_values.hpp"
#include "tenspan/runtime/registry.hpp"
#include "tenspan/runtime/variable.hpp"

namespace tenspan::detail::runner {
namespace {

/// A result in the layout that its buffer will have, since later views are worked out from that.
ErasedTensor laid_out(const AnyTensor& result, const Axes& order, bool may_share) {
  if (!ErasedTensor::storage_of(result).is_dense)
    fail<TypeError>("an output: the tensor is {}, not dense", result.layout_name());
  ErasedTensor given = ErasedTensor::of(result);
  const Layout layout = layout_in_order("an output", result.shape(), order);
  if (may_share && lie_alike(layout, given.layout)) {
    given.layout = layout;
    return given;
  }
  ErasedTensor copy = blank_tensor(result.dtype(), layout, location_of(result));
  copy_elements(result, any_at(location_of(result), copy));
  return copy;
}

/// Whether a call's results follow from the model and the inputs' shapes alone.
bool is_fixed(List<Value> inputs, StepKind kind) {
  return kind == StepKind::plain && std::ranges::all_of(inputs, &Value::is_fixed);
}

template <class Number, class Given>
ErasedTensor tensor_of_numbers(const std::vector<Given>& numbers, const Shape& shape) {
  ErasedTensor tensor = blank_tensor(dtype_of<Number>, Layout("onnx", shape));
  std::ranges::transform(numbers, static_cast<Number*>(tensor.memory.data()),
                         [](Given number) { return static_cast<Number>(number); });
  return tensor;
}

}  // namespace

Operator standard_operator(std::string_view name, const Attributes& attributes) {
  static const Registry* const registry = [] {
    auto made = std::make_unique<Registry>();
    made->add_standard_operators();
    return made.release();
  }();
  return registry->resolve(name, attributes);
}

void rethrow_within(const std::string& context) {
  std::string message = context + ": ";
  const TenspanStatus status = current_status([&](const char* cause) { message += cause; });
  throw_status(status, message.c_str());
}

Value Tracer::input(const AnyTensor& tensor, const Room& room) {
  Value value{ErasedTensor::of(tensor), {buffer_count_++, 0}, this};
  value.location = location_of(tensor);
  inputs_.push_back({room, value.tensor.layout});
  return value;
}

Value Tracer::variable(const AnyVariable& given) { return tracked(given, true); }

Value Tracer::tracked(const AnyVariable& variable, bool may_share) {
  Value value{laid_out(variable.value(), {}, may_share), {buffer_count_++, 0}, this};
  if (!variable.is_constant()) value.base = std::make_shared<const AnyVariable>(value.any(), variable.edge());
  return value;
}

AnyVariable Tracer::variable_of(const Value& value) {
  if (value.base == nullptr) return detach(value.any());
  const OffsetLayout seen{value.tensor.layout, value.place.offset / static_cast<std::int64_t>(size_of(value.dtype()))};
  if (seen.layout.is_contiguous() && value.shape() == value.base->shape()) return *value.base;
  return recorded_view(*value.base, value.any(), seen);
}

std::vector<Value> Tracer::run_for_gradient(const Operator& op, List<Value> inputs, StepKind kind) {
  std::vector<AnyVariable> variables;
  variables.reserve(inputs.size());
  for (const Value& value : inputs) variables.push_back(variable_of(value));
  random::Generator own = kind == StepKind::custom ? state_.generators.shared().split() : random::Generator();
  std::vector<Value> outputs;
  const Ceiling ceiling(state_.memory);
  state_.timed(*node, [&] {
    for (const AnyVariable& result : op.record(variables, kind == StepKind::random ? state_.generators.of(*node) : own))
      outputs.push_back(tracked(result, kind != StepKind::custom));
  });
  return outputs;
}

Value Tracer::constant(const AnyTensor& tensor) {
  Value value{ErasedTensor::of(tensor), {}, this};
  value.is_the_models = true;
  return value;
}

Value Tracer::integers(const std::vector<std::int64_t>& numbers, const Shape& shape) {
  return {tensor_of_numbers<std::int64_t>(numbers, shape), {}, this};
}

Value Tracer::reals(const std::vector<double>& numbers, const Shape& shape, DType dtype) {
  if (dtype == DType::float32) return {tensor_of_numbers<float>(numbers, shape), {}, this};
  if (!is_real_float(dtype) && std::ranges::all_of(numbers, [](double number) { return std::abs(number) < 0x1p62; }))
    return Value{tensor_of_numbers<std::int64_t>(numbers, shape), {}, this}.cast(dtype);
  return Value{tensor_of_numbers<double>(numbers, shape), {}, this}.cast(dtype);
}

Value Tracer::call(std::string_view name, List<Value> inputs, const Attributes& attributes, const Axes& order) {
  return run(standard_operator(name, attributes), inputs, StepKind::plain, order)[0];
}

std::vector<AnyTensor> Tracer::execute(const Operator& op, List<Value> inputs, StepKind kind, const Axes& order) {
  std::vector<AnyTensor> tensors;
  tensors.reserve(inputs.size());
  for (const Value& value : inputs) tensors.push_back(value.any());
  std::vector<AnyTensor> results;
  // A custom operator gets a generator whether it asks for one or not, so that skipping it changes no later draw.
  random::Generator own = kind == StepKind::custom ? state_.generators.shared().split() : random::Generator();
  if (kind == StepKind::custom && !state_.custom_results.empty()) {
    results = std::move(state_.custom_results.front());
    state_.custom_results.pop_front();
    return results;
  }
  const auto split = [&] { return (kind == StepKind::random ? state_.generators.of(*node) : own).split(); };
  ProgramCall call(OperatorAccess::resolution(op), tensors, split);
  const auto allocate = [&](std::size_t bytes) { return is_fixed(inputs, kind) ? Memory() : heap_.take(bytes); };
  const OutputWishes wishes{order, allocate};
  call.output_wishes = &wishes;
  state_.timed(*node, [&] { results = call.forward(); });
  return results;
}

std::vector<Value> Tracer::run_as_placed(const Operator& op, List<Value> inputs, StepKind kind, const Axes& order) {
  const bool is_known = is_fixed(inputs, kind);
  const Ceiling ceiling(state_.memory);
  std::vector<Value> outputs;
  for (const AnyTensor& result : execute(op, inputs, kind, order)) {
    Value& output = outputs.emplace_back();
    // A custom operator may go on writing to a tensor that it has handed out.
    output.tensor = laid_out(result, order, kind != StepKind::custom);
    output.place.buffer = is_known ? Place::fixed : buffer_count_++;
    output.tracer = this;
    output.location = location_of(result);
    output.charge = charge(sizeof(Value) + output.size() * size_of(output.dtype()));
  }
  if (!is_known) record(kind, op, inputs, outputs);
  return outputs;
}

std::vector<Value> Tracer::run(const Operator& op, List<Value> inputs, StepKind kind, const Axes& order) {
  state_.stop_if_cancelled();
  if (std::ranges::any_of(inputs, [](const Value& value) { return value.base != nullptr; }))
    return run_for_gradient(op, inputs, kind);
  if (state_.location == on_host) return run_as_placed(op, inputs, kind, order);
  const Location location = location_for(op, inputs);
  std::vector<Value> together;
  together.reserve(inputs.size());
  for (const Value& value : inputs) together.push_back(moved(value, location));
  return run_as_placed(op, together, kind, order);
}

void Tracer::record(StepKind kind, std::optional<Operator> op, List<Value> inputs, List<Value> outputs) {
  if (recorder_ && recorder_->step_count() == most_steps) recorder_.reset();
  if (recorder_) recorder_->add_step(kind, *node, std::move(op), inputs, outputs);
}

Value Tracer::settle(const Value& given) {
  Value value = moved(given, on_host);
  if (value.is_fixed()) return value;
  const Value seen{laid_out(value.any(), {}, false), {}, this};
  if (value.size() > 0 && recorder_)
    record(StepKind::guard, {}, {value.tensor.layout.is_contiguous() ? value : value.apply("Clone"), seen}, {});
  return seen;
}

Tracer::Input* Tracer::growing_input(const Value& value) {
  if (value.is_fixed() || value.place.buffer >= std::ssize(inputs_) || value.place.offset != 0) return nullptr;
  Input& input = inputs_[value.place.buffer];
  return input.room.capacity > 0 && lie_alike(value.tensor.layout, input.layout) ? &input : nullptr;
}

std::optional<Value> Tracer::grow_in_place(const std::vector<Value>& parts, std::int64_t axis) {
  const Value& past = parts[0];
  Input* const input = growing_input(past);
  if (input == nullptr || input->room.axis != axis) return {};
  std::int64_t length = 0;
  for (const Value& part : parts) {
    if (part.dtype() != past.dtype() || part.rank() != past.rank() ||
        part.shape().with(axis, 0) != past.shape().with(axis, 0) || part.extent(axis) > input->room.capacity - length)
      return {};
    length += part.extent(axis);
  }
  input->layout = Layout("onnx", past.shape().with(axis, length), input->layout.strides());
  Value grown = past.view({input->layout});
  std::int64_t start = past.extent(axis);
  for (auto part = parts.begin() + 1; part != parts.end(); start += part++->extent(axis)) {
    ErasedTensor room = grown.slice(axis, start, start + part->extent(axis)).tensor;
    room.read_only = false;
    state_.timed(*node, [&] { copy_elements(part->any(), any_at(grown.location, room)); });
  }
  if (recorder_) recorder_->note_growth();
  return grown;
}

Value Tracer::result(const Value& value, std::size_t output) {
  check_is_tensor(value);
  if (value.is_fixed() || value.place.buffer >= std::ssize(inputs_)) return value;
  const Input* const input = growing_input(value);
  if (input == nullptr || input->room.output != output) return value.apply("Clone");
  if (recorder_) recorder_->note_growth();
  return value;
}

}  // namespace tenspan::detail::runner
