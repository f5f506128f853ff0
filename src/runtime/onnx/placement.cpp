// Which of a run's calls go to the session's device, and how their operands get there.

#include <algorithm>

#include "../resolution.hpp"
#include "tracer.hpp"

namespace tenspan::detail::runner {
namespace {

/// Shapes, flags and counts are cheaper on the host, where rules read them.
bool belongs_on_host(const Value& value) {
  constexpr std::int64_t most_elements = 16;
  if (!value.is_given()) return true;
  return value.location == on_host &&
         (value.is_fixed() || (value.dtype() <= DType::uint64 && value.size() <= most_elements));
}

bool has_device_kernel(const Operator& op, List<Value> inputs) {
  std::vector<AnyTensor> tensors;
  tensors.reserve(inputs.size());
  for (const Value& value : inputs) tensors.push_back(value.any());
  return OperatorAccess::resolution(op).has_kernel_in(device_space, tensors);
}

bool keeps_weights(const Operator& op) {
  const Attribute* const flag = OperatorAccess::resolution(op).attributes.find("keep_weights");
  return flag != nullptr && flag->serves_as(AttributeType::integer) && flag->integer() != 0;
}

}  // namespace

Location Tracer::location_for(const Operator& op, List<Value> inputs) const {
  const bool is_light = std::ranges::all_of(inputs, belongs_on_host) && !keeps_weights(op);
  return is_light || !has_device_kernel(op, inputs) ? on_host : state_.location;
}

Value Tracer::moved(const Value& value, Location location) {
  if (value.location == location) return value;
  if (!value.is_given()) {
    Value absent = value;
    absent.location = location;
    absent.tensor.device = std::max(location, 0);
    return absent;
  }
  if (value.is_the_models && value.location == on_host && value.size() > 0) {
    Value weight = value;
    weight.tensor = state_.device_weights->view_of(value.tensor, location);
    weight.location = location;
    return weight;
  }
  const Value distinct = value.without_repeats();
  const Attributes target = location == on_host ? Attributes{{"space", Host::name}}
                                                : Attributes{{"space", device_space}, {"device", location}};
  return run_as_placed(standard_operator("To", target), {&distinct, 1}, StepKind::plain)[0].expand(value.shape());
}

Value Tracer::arrived(const Value& input) { return belongs_on_host(input) ? input : moved(input, state_.location); }

Operator Tracer::hand_over(const Operator& op, std::size_t first, const std::vector<Value>& weights) {
  std::vector<Value> inputs(first);
  inputs[0].tensor.dtype = weights[0].dtype();
  inputs.insert(inputs.end(), weights.begin(), weights.end());
  const Location location = state_.location == on_host ? on_host : location_for(op, inputs);
  std::vector<AnyTensor> tensors;
  for (Value& value : inputs) {
    // The operator keeps what it needs, so the device is not to keep the original too.
    value.is_the_models = false;
    tensors.push_back(moved(value, location).any());
  }
  // Weights do not count towards the limit.
  const Ceiling lifted(SIZE_MAX);
  op(tensors);
  return op;
}

}  // namespace tenspan::detail::runner
