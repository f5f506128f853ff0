#include "tenspan/runtime/operator.hpp"

#include <algorithm>

#include "program_call.hpp"
#include "tenspan/core/erased_tensor.hpp"
#include "tenspan/runtime/registry.hpp"

namespace tenspan {
namespace detail {
namespace {

void check_can_be_written(std::string_view name, const AnyTensor& output) {
  if (output.layout_name() != Dense<Host>::name)
    fail<TypeError>("{}: the output is {}, not dense", name, output.layout_name());
  if (output.is_read_only()) fail<TypeError>("{}: the output is read-only", name);
}

void check_fits(std::string_view name, const AnyTensor& result, const AnyTensor& output) {
  if (result.shape() != output.shape())
    fail<ShapeError>("{}: the output has shape {}, but the result has shape {}", name, output.shape(), result.shape());
  if (result.dtype() != output.dtype() || result.layout_name() != output.layout_name()) {
    fail<TypeError>("{}: the output is dense {}, but the result is {} {}", name, output.dtype(), result.layout_name(),
                    result.dtype());
  }
  if (result.space_name() != output.space_name() || result.device() != output.device()) {
    fail<TypeError>("{}: the output is in {} memory of device {}, but the result is in {} memory of device {}", name,
                    output.space_name(), output.device(), result.space_name(), result.device());
  }
}

void run_into(ProgramCall call, TensorList outputs);

void deliver(const AnyTensor& result, const AnyTensor& output) {
  if (same_elements(ErasedTensor::raw_view(result), ErasedTensor::raw_view(output)) || output.size() == 0) return;
  // A result that overlaps the output comes back here once more, as a copy that does not.
  static auto* const clone = new Resolution({}, standard_records().at("Clone"), {}, default_engine);
  run_into({*clone, {&result, 1}}, {&output, 1});
}

void run_into(ProgramCall call, TensorList outputs) {
  for (const AnyTensor& output : outputs) check_can_be_written(call.name, output);
  call.given_outputs = outputs;
  const std::vector<AnyTensor> results = call.forward();
  if (results.size() < outputs.size()) fail<ValueError>("{}: it has no output {}", call.name, results.size());
  for (std::size_t index = 0; index < outputs.size(); ++index) check_fits(call.name, results[index], outputs[index]);
  for (std::size_t index = 0; index < outputs.size(); ++index) deliver(results[index], outputs[index]);
}

}  // namespace
}  // namespace detail

std::vector<AnyTensor> Operator::operator()(TensorList inputs) const {
  return detail::ProgramCall(*resolution_, inputs).forward();
}

std::vector<AnyTensor> Operator::operator()(TensorList inputs, random::Generator& generator) const {
  random::Generator advanced = generator;
  const auto split = [&advanced] { return advanced.split(); };
  std::vector<AnyTensor> outputs = detail::ProgramCall(*resolution_, inputs, split).forward();
  generator = advanced;
  return outputs;
}

void Operator::call_into(TensorList inputs, const AnyTensor& output) const {
  detail::run_into({*resolution_, inputs}, {&output, 1});
}

void Operator::call_into(TensorList inputs, TensorList outputs, random::Generator& generator) const {
  random::Generator advanced = generator;
  const auto split = [&advanced] { return advanced.split(); };
  detail::run_into({*resolution_, inputs, split}, outputs);
  generator = advanced;
}

std::vector<AnyTensor> Operator::backward(TensorList inputs, TensorList outputs, TensorList gradients) const {
  return detail::ProgramCall(*resolution_, inputs).backward(outputs, gradients);
}

std::vector<AnyTensor> Operator::backward(TensorList inputs, TensorList outputs, TensorList gradients,
                                          random::Generator generator) const {
  const auto split = [&generator] { return generator.split(); };
  return detail::ProgramCall(*resolution_, inputs, split).backward(outputs, gradients);
}

bool Operator::can_infer() const { return static_cast<bool>(resolution_->record->infer); }

std::vector<TensorSpec> Operator::infer(const std::vector<TensorSpec>& inputs) const {
  const detail::Resolution& resolved = *resolution_;
  if (!can_infer()) detail::fail<TypeError>("{}: it cannot infer its outputs", resolved.schema().name);
  resolved.check_arity(inputs.size());
  const std::size_t leading =
      resolved.first_given(inputs.size(), true, [&](std::size_t input) -> const Shape& { return inputs[input].shape; });
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    resolved.check_type(index, inputs[index].shape, inputs[index].dtype,
                        leading < inputs.size() ? inputs[leading].dtype : resolved.stated_dtype);
  }
  std::vector<TensorSpec> outputs = resolved.record->infer(inputs, resolved.attributes);
  if (outputs.size() < resolved.schema().outputs.size() || std::ssize(outputs) > resolved.output_limit) {
    detail::fail<Error>("{}: {} outputs were inferred for {}", resolved.schema().name, outputs.size(),
                        resolved.schema().signature);
  }
  return outputs;
}

Operator Operator::with_new_state() const {
  const detail::Resolution& known = *resolution_;
  return Operator(std::make_shared<detail::Resolution>(known.catalogue, known.record, known.attributes,
                                                       known.candidates[0].kernel->engine));
}

OperatorSchema Operator::schema() const { return resolution_->schema(); }

}  // namespace tenspan
