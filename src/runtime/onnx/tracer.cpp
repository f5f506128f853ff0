#include "tracer.hpp"

#include <algorithm>
#include <cmath>

#include "tenspan/runtime/c_values.hpp"
#include "tenspan/runtime/registry.hpp"
#include "tenspan/runtime/variable.hpp"

namespace tenspan::detail::runner {
namespace {

Layout layout_in_order(const Shape& shape, const Axes& order) {
  const Layout row_major("onnx", shape);
  if (order.size() != shape.size() || row_major.size() == 0) return row_major;
  Strides strides = row_major.strides();
  for (std::int64_t position = order.size() - 1, stride = 1; position >= 0; stride *= shape[order[position--]])
    strides[order[position]] = stride;
  const Layout ordered("onnx", shape, strides);
  return ordered.is_contiguous() ? row_major : ordered;
}

/// A result in the layout that its buffer will have, since later views are worked out from that.
ErasedTensor laid_out(const AnyTensor& result, const Axes& order, bool may_share) {
  ErasedTensor given = ErasedTensor::of<Host>("an output", result);
  const Layout layout = layout_in_order(result.shape(), order);
  if (may_share && layout.is_contiguous() && given.layout.is_contiguous()) {
    given.layout = layout;
    return given;
  }
  ErasedTensor copy = blank_tensor(result.dtype(), layout);
  copy_elements(result, copy.to_any<Host>());
  return copy;
}

Operand operand_of(const Value& value) {
  if (value.is_fixed()) return {value.tensor, value.place};
  return {{Memory(), nullptr, value.tensor.layout, value.dtype()}, value.place};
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

Value Tracer::input(const AnyTensor& tensor) {
  ++input_count_;
  recording_.buffer_bytes.push_back(0);
  return {ErasedTensor::of(tensor), {buffer_count_++, 0}, this};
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
  random::Generator own = kind == StepKind::custom ? state_.generators.shared.split() : random::Generator();
  std::vector<Value> outputs;
  state_.timed(*node, [&] {
    for (const AnyVariable& result : op.record(variables, kind == StepKind::random ? state_.generator_for(*node) : own))
      outputs.push_back(tracked(result, kind != StepKind::custom));
  });
  return outputs;
}

Value Tracer::constant(const AnyTensor& tensor) {
  Value value{ErasedTensor::of(tensor), {}, this};
  if (records_) recording_.model_constants.insert(value.tensor.memory.data());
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

std::vector<AnyTensor> Tracer::execute(const Operator& op, List<Value> inputs, StepKind kind) {
  std::vector<AnyTensor> tensors;
  tensors.reserve(inputs.size());
  for (const Value& value : inputs) tensors.push_back(value.any());
  std::vector<AnyTensor> results;
  // A custom operator gets a generator whether it asks for one or not, so that skipping it changes no later draw.
  random::Generator own = kind == StepKind::custom ? state_.generators.shared.split() : random::Generator();
  if (kind == StepKind::custom && !state_.custom_results.empty()) {
    results = std::move(state_.custom_results.front());
    state_.custom_results.pop_front();
    return results;
  }
  state_.timed(*node, [&] { results = op(tensors, kind == StepKind::random ? state_.generator_for(*node) : own); });
  return results;
}

std::vector<Value> Tracer::run(const Operator& op, List<Value> inputs, StepKind kind, const Axes& order) {
  if (std::ranges::any_of(inputs, [](const Value& value) { return value.base != nullptr; }))
    return run_for_gradient(op, inputs, kind);
  const bool is_fixed = kind == StepKind::plain && std::ranges::all_of(inputs, &Value::is_fixed);
  std::vector<Value> outputs;
  for (const AnyTensor& result : execute(op, inputs, kind)) {
    // A custom operator may go on writing to a tensor that it has handed out.
    outputs.push_back(
        {laid_out(result, order, kind != StepKind::custom), {is_fixed ? Place::fixed : buffer_count_++}, this});
  }
  if (!is_fixed) record(kind, op, inputs, outputs);
  return outputs;
}

void Tracer::record(StepKind kind, std::optional<Operator> op, List<Value> inputs, List<Value> outputs) {
  if (recording_.steps.size() == most_steps) {
    records_ = false;
    recording_ = {};
  }
  if (!records_) return;
  RecordedStep step{kind, node, std::move(op), {}, {}};
  for (const Value& value : inputs) step.inputs.push_back(operand_of(value));
  for (const Value& value : outputs) {
    step.outputs.push_back(operand_of(value));
    recording_.buffer_bytes.push_back(value.size() * size_of(value.dtype()));
  }
  recording_.steps.push_back(std::move(step));
}

Value Tracer::settle(const Value& value) {
  if (value.is_fixed()) return value;
  const Value seen{laid_out(value.any(), {}, false), {}, this};
  if (value.size() > 0)
    record(StepKind::guard, {}, {value.tensor.layout.is_contiguous() ? value : value.apply("Clone"), seen}, {});
  return seen;
}

Value Tracer::result(const Value& value) {
  const Value apart = !value.is_fixed() && value.place.buffer < input_count_ ? value.apply("Clone") : value;
  recording_.results.push_back(operand_of(apart));
  return apart;
}

std::optional<Recording> Tracer::finish() { return records_ ? std::optional(std::move(recording_)) : std::nullopt; }

}  // namespace tenspan::detail::runner
