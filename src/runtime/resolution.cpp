#include "resolution.hpp"

#include <algorithm>
#include <utility>

#include "wording.hpp"

namespace tenspan::detail {
namespace {

void check_known(const OperatorSchema& schema, const Attributes& given) {
  for (const auto& [name, value] : given) {
    const auto declared = std::ranges::find(schema.attributes, name, &AttributeSchema::name);
    if (declared == schema.attributes.end())
      fail<ValueError>("{}: there is no attribute '{}' in {}", schema.name, name, schema.signature);
    if (!value.serves_as(declared->type)) {
      fail<TypeError>("{}: the attribute '{}' is of type {}, not {}", schema.name, name, declared->type, value.type());
    }
  }
}

/// The given attributes and the defaults, in the signature's order.
Attributes completed(const OperatorSchema& schema, const Attributes& given) {
  if (schema.open) return given;
  check_known(schema, given);
  Attributes all;
  for (const AttributeSchema& declared : schema.attributes) {
    if (const Attribute* const value = given.find(declared.name)) {
      all.set(declared.name, *value);
    } else if (declared.fallback) {
      all.set(declared.name, *declared.fallback);
    } else if (declared.required) {
      fail<ValueError>("{}: the attribute '{}' is missing from a call of {}", schema.name, declared.name,
                       schema.signature);
    }
  }
  return all;
}

[[noreturn]] void refuse_engine(const OperatorRecord& record, std::string_view engine) {
  std::vector<std::string> engines;
  for (const OperatorKernel& kernel : record.kernels) {
    const std::string quoted = "'" + kernel.engine + "'";
    if (std::ranges::find(engines, quoted) == engines.end()) engines.push_back(quoted);
  }
  if (engines.empty()) fail<ValueError>("{}: it has no kernels", record.schema.name);
  fail<ValueError>("{}: there is no engine '{}'; choose {}", record.schema.name, engine, alternatives(engines));
}

const Attribute* find_as(const Attributes& attributes, std::string_view name, AttributeType type) {
  const Attribute* const found = attributes.find(name);
  return found != nullptr && found->serves_as(type) ? found : nullptr;
}

void settle_counts(Resolution& resolution) {
  const OperatorSchema& schema = resolution.schema();
  const auto is_bounded = [](const std::vector<TensorSchema>& list) {
    return list.empty() || list.back().arity != Arity::variadic;
  };
  resolution.fewest_inputs =
      schema.inputs.size() - std::ranges::count(schema.inputs, Arity::optional, &TensorSchema::arity);
  if (is_bounded(schema.inputs)) resolution.most_inputs = schema.inputs.size();
  if (is_bounded(schema.outputs)) resolution.output_limit = std::ssize(schema.outputs);
  resolution.states_types =
      std::ranges::any_of(schema.inputs, [](const TensorSchema& input) { return !input.types.empty(); });
}

void settle_place(Resolution& resolution) {
  const Attributes& attributes = resolution.attributes;
  if (const auto* dtype = find_as(attributes, "dtype", AttributeType::text)) resolution.stated_dtype = dtype->dtype();
  if (const auto* space = find_as(attributes, "space", AttributeType::text)) resolution.stated_space = space->text();
  if (const auto* device = find_as(attributes, "device", AttributeType::integer)) {
    if (device->integer() < 0 || device->integer() > INT32_MAX) {
      fail<ValueError>("{}: there is no device {}", resolution.schema().name, device->integer());
    }
    resolution.stated_device = static_cast<int>(device->integer());
  }
}

bool is_dense_on_host(const OperatorKernel& kernel) {
  return kernel.space == Host::name && kernel.layouts.size() == 1 && kernel.layouts[0] == Dense<Host>::name;
}

bool serves(const Resolution& resolution, const OperatorKernel& kernel, const Call& call) {
  if (!kernel.space.empty() && kernel.space != call.space) return false;
  for (std::size_t input = 0; input < call.inputs.size() && !kernel.layouts.empty(); ++input) {
    const AnyTensor& given = call.inputs[input];
    if (given.layout_name() != kernel.layouts[std::min(input, kernel.layouts.size() - 1)] &&
        !resolution.is_absent(input, given.shape()))
      return false;
  }
  return true;
}

[[noreturn, gnu::cold]] void refuse_inputs(const Resolution& resolution, const Call& call) {
  OperatorKernel wanted{.types = {call.dtype}, .layouts = {}, .space = std::string(call.space)};
  for (const AnyTensor& input : call.inputs) wanted.layouts.emplace_back(input.layout_name());
  if (wanted.layouts.empty()) wanted.layouts = {"dense"};
  std::vector<const OperatorKernel*> kernels;
  kernels.reserve(resolution.candidates.size());
  for (const auto& candidate : resolution.candidates) kernels.push_back(candidate.kernel);
  fail<TypeError>("{}: no kernel takes {}. It supports {}", call.name, served_by({&wanted}), served_by(kernels));
}

}  // namespace

Resolution::Resolution(std::weak_ptr<const Catalogue> from, std::shared_ptr<const OperatorRecord> found,
                       const Attributes& given, std::string_view engine)
    : catalogue(std::move(from)), record(std::move(found)), attributes(completed(schema(), given)) {
  for (const OperatorKernel& kernel : record->kernels) {
    if (kernel.engine == engine) candidates.push_back({&kernel, type_set(kernel.types), is_dense_on_host(kernel)});
  }
  if (candidates.empty()) refuse_engine(*record, engine);
  if (schema().open) return;
  settle_counts(*this);
  if (fewest_inputs == 0) settle_place(*this);
}

std::shared_ptr<const OperatorRecord> Resolution::find_callee(std::string_view name) const {
  if (name == schema().name) return record;
  const std::shared_ptr<const Catalogue> registry = catalogue.lock();
  if (auto found = registry != nullptr ? registry->current()->find(name) : nullptr) return found;
  if (auto found = standard_records().find(name)) return found;
  if (registry == nullptr) fail<IndexError>("{}: it calls '{}', but their registry is gone", schema().name, name);
  return registry->current()->at(name);
}

void Resolution::check_arity(std::size_t count) const {
  if (count >= fewest_inputs && count <= most_inputs) return;
  fail<ValueError>("{}: {} {} given to {}", schema().name, count, count == 1 ? "input was" : "inputs were",
                   schema().signature);
}

void Resolution::check_type(std::size_t input, const Shape& shape, DType given, DType common) const {
  if (schema().open) return;
  const std::vector<DType>& types = declared(input).types;
  const bool fits = types.empty() ? given == common : std::ranges::find(types, given) != types.end();
  if (fits || is_absent(input, shape)) return;
  if (types.empty()) {
    fail<TypeError>("{}: input {} ('{}') is {}, but an earlier one is {}; convert one with Cast", schema().name, input,
                    declared(input).name, given, common);
  }
  fail<TypeError>("{}: input {} ('{}') is {}, not {}", schema().name, input, declared(input).name, given,
                  alternatives(types));
}

bool Resolution::has_kernel_in(std::string_view space, TensorList inputs) const {
  const auto shape_of = [&](std::size_t input) -> const Shape& { return inputs[input].shape(); };
  const std::size_t leading = first_given(inputs.size(), true, shape_of);
  const DType dtype = leading < inputs.size() ? inputs[leading].dtype() : stated_dtype;
  return std::ranges::any_of(candidates, [&](const Candidate& candidate) {
    const OperatorKernel& kernel = *candidate.kernel;
    return kernel.space == space && (candidate.types & type_bit(dtype)) != 0 &&
           std::ranges::count(kernel.layouts, Dense<Host>::name) == std::ssize(kernel.layouts);
  });
}

const OperatorKernel& Resolution::choose_kernel(Call& call) const {
  const std::size_t count = call.inputs.size();
  check_arity(count);
  const auto shape_of = [&](std::size_t input) -> const Shape& { return call.inputs[input].shape(); };
  const std::size_t first = first_given(count, false, shape_of);
  const std::size_t leading = states_types ? first_given(count, true, shape_of) : first;
  call.dtype = leading < count ? call.inputs[leading].dtype() : stated_dtype;
  call.space = first < count ? call.inputs[first].space_name() : stated_space;
  call.device = first < count ? call.inputs[first].device() : stated_device;
  bool dense_on_host = call.space == Host::name;
  for (std::size_t input = 0; input < count; ++input) {
    const AnyTensor& given = call.inputs[input];
    if (states_types || given.dtype() != call.dtype) check_type(input, given.shape(), given.dtype(), call.dtype);
    dense_on_host = dense_on_host && given.layout_name() == Dense<Host>::name;
  }
  for (const Candidate& candidate : candidates) {
    if ((candidate.types & type_bit(call.dtype)) == 0) continue;
    if ((dense_on_host && candidate.dense_on_host) || serves(*this, *candidate.kernel, call)) return *candidate.kernel;
  }
  refuse_inputs(*this, call);
}

}  // namespace tenspan::detail
