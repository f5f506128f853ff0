#include "ports.hpp"

#include <algorithm>

#include "../wording.hpp"

namespace tenspan::detail::runner {
namespace {

[[noreturn]] void refuse_name(const char* role, std::string_view name, const std::vector<onnx::Port>& ports) {
  std::vector<std::string> names;
  names.reserve(ports.size());
  for (const onnx::Port& port : ports) names.push_back(fill_in("'{}'", port.name));
  fail<IndexError>("run: the model has no {} '{}'; it has {}", role, name,
                   names.empty() ? "none" : alternatives(names));
}

void check_input(const onnx::Port& port, const AnyTensor& tensor) {
  const auto fits = [](const onnx::Dimension& axis, std::int64_t extent) {
    return axis.extent < 0 || axis.extent == extent;
  };
  const bool has_shape = !port.shape || std::ranges::equal(*port.shape, tensor.shape(), fits);
  if (has_shape && tensor.dtype() == port.dtype) return;
  const std::string message = fill_in("run: the input '{}' is {} {}, but the model needs {}", port.name, tensor.dtype(),
                                      tensor.shape(), to_string(port));
  if (has_shape) throw TypeError(message);
  throw ShapeError(message);
}

}  // namespace

void check_is_usable(const char* role, std::string_view name, const AnyTensor& tensor, Location location) {
  const StorageInfo& storage = ErasedTensor::storage_of(tensor);
  if (storage.is_dense && (storage.on_host || (storage.space == device_space && tensor.device() == location))) return;
  if (location == on_host) {
    fail<TypeError>("run: the {} '{}' is {} in {} memory, but this session takes dense tensors in host memory", role,
                    name, storage.layout, storage.space);
  }
  fail<TypeError>(
      "run: the {} '{}' is {} in {} memory of device {}, but this session takes dense tensors on the host or on device "
      "{}",
      role, name, storage.layout, storage.space, tensor.device(), location);
}

void check_output(std::string_view name, const AnyTensor& result, const AnyTensor& target, Location location) {
  check_is_usable("output", name, target, location);
  if (target.is_read_only()) fail<TypeError>("run: the tensor for the output '{}' is read-only", name);
  if (target.dtype() != result.dtype())
    fail<TypeError>("run: the output '{}' is {}, but its tensor is {}", name, result.dtype(), target.dtype());
  if (target.shape() != result.shape())
    fail<ShapeError>("run: the output '{}' has shape {}, but its tensor has shape {}", name, result.shape(),
                     target.shape());
  if (may_overlap_itself(*ErasedTensor::raw_view(target).layout))
    fail<ShapeError>("run: the tensor for the output '{}' overlaps itself", name);
}

Ports::Ports(const Graph& graph) : inputs_(graph.input_ports), outputs_(graph.output_ports) {
  for (std::size_t position = 0; position < inputs_.size(); ++position)
    input_positions_.emplace(inputs_[position].name, position);
  for (std::size_t position = 0; position < outputs_.size(); ++position)
    output_positions_.emplace(outputs_[position].name, position);
}

std::size_t Ports::input_position(std::string_view name) const {
  const auto found = input_positions_.find(name);
  if (found == input_positions_.end()) refuse_name("input", name, inputs_);
  return found->second;
}

std::size_t Ports::output_position(std::string_view name) const {
  const auto found = output_positions_.find(name);
  if (found == output_positions_.end()) refuse_name("output", name, outputs_);
  return found->second;
}

void Ports::put_in_order(const NamedTensors& named, std::vector<const AnyTensor*>& inputs) const {
  for (const auto& [name, tensor] : named) inputs[input_position(name)] = &tensor;
}

void Ports::check_inputs(const std::vector<const AnyTensor*>& inputs, Location location) const {
  for (std::size_t position = 0; position < inputs.size(); ++position) {
    const onnx::Port& port = inputs_[position];
    if (inputs[position] == nullptr)
      fail<ValueError>("run: the input '{}', which is {}, is missing", port.name, to_string(port));
    check_is_usable("input", port.name, *inputs[position], location);
    check_input(port, *inputs[position]);
  }
}

}  // namespace tenspan::detail::runner
