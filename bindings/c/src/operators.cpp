#include <string>

#include "handles.hpp"
#include "tenspan/runtime/registry.hpp"

using namespace tenspan;
using namespace tenspan::detail;
using namespace tenspan::detail::c;

struct TenspanOperator : Counted {
  explicit TenspanOperator(const Operator& given) : resolved(given) {}

  const Operator resolved;
};

namespace {

using Handles = std::span<TenspanTensorHandle* const>;

std::vector<AnyTensor> tensors_in(TenspanTensorHandle* const* handles, std::int64_t count, const char* name) {
  std::vector<AnyTensor> tensors;
  for (const TenspanTensorHandle* handle : items_of(handles, count, name)) tensors.push_back(tensor_of(handle, name));
  return tensors;
}

/// What stands for a null input. Throws ValueError unless that is optional.
AnyTensor left_out(const Operator& op, std::size_t input) {
  const OperatorSchema schema = op.schema();
  if (!schema.open && (input >= schema.inputs.size() || schema.inputs[input].arity != Arity::optional))
    fail<ValueError>("{}: input {} is null, but is not optional in {}", schema.name, input, schema.signature);
  return {};
}

std::vector<AnyTensor> inputs_for(const Operator& op, TenspanTensorHandle* const* inputs, std::int64_t count) {
  const Handles handles = items_of(inputs, count, "inputs");
  std::vector<AnyTensor> tensors;
  tensors.reserve(handles.size());
  for (const TenspanTensorHandle* handle : handles)
    tensors.push_back(handle != nullptr ? handle->tensor : left_out(op, tensors.size()));
  return tensors;
}

bool has_variable(TenspanTensorHandle* const* inputs, std::int64_t count) {
  return std::ranges::any_of(items_of(inputs, count, "inputs"), is_variable);
}

std::vector<AnyVariable> variables_for(const Operator& op, TenspanTensorHandle* const* inputs, std::int64_t count) {
  std::vector<AnyVariable> variables;
  for (const TenspanTensorHandle* handle : items_of(inputs, count, "inputs"))
    variables.push_back(handle != nullptr ? variable_of(handle) : detach(left_out(op, variables.size())));
  return variables;
}

/// `generator` is one, or nothing for the default.
TenspanTensorList all_outputs(const Operator& op, TenspanTensorHandle* const* inputs, std::int64_t count,
                              auto&... generator) {
  if (has_variable(inputs, count)) return list_of(op.record(variables_for(op, inputs, count), generator...));
  return list_of(op(inputs_for(op, inputs, count), generator...));
}

/// Calls `use(tensors)`. The usual one or two inputs need no allocation.
template <class Use>
auto with_inputs(const Operator& op, TenspanTensorHandle* const* inputs, std::int64_t count, const Use& use) {
  const Handles handles = items_of(inputs, count, "inputs");
  if (count == 1 && handles[0] != nullptr) return use(TensorList(&handles[0]->tensor, 1));
  if (count == 2 && handles[0] != nullptr && handles[1] != nullptr)
    return use(TensorList({handles[0]->tensor, handles[1]->tensor}));
  return use(TensorList(inputs_for(op, inputs, count)));
}

Operator resolved(const char* name, const TenspanAttribute* attributes, std::int64_t count, const char* engine) {
  items_of(attributes, count, "attributes");
  return operators().resolve(required_text(name, "name"), from_c(attributes, count),
                             engine != nullptr ? engine : default_engine);
}

TenspanTensorHandle* first_output(const Operator& op, TenspanTensorHandle* const* inputs, std::int64_t count) {
  const auto first_of = [&](const auto& outputs) {
    if (outputs.empty()) fail<ValueError>("{}: it has no output", op.schema().name);
    return new TenspanTensorHandle(outputs[0]);
  };
  if (has_variable(inputs, count)) return first_of(op.record(variables_for(op, inputs, count)));
  return first_of(with_inputs(op, inputs, count, op));
}

void visit_operators(const std::vector<std::string>& names, TenspanOperatorVisitor visit, void* user) {
  for (const std::string& name : names) {
    const OperatorSchema schema = operators().schema(name);
    visit(user, name.c_str(), schema.signature.c_str(), schema.documentation.c_str());
  }
}

}  // namespace

TenspanStatus tenspan_list_operators(TenspanOperatorVisitor visit, void* user) {
  return guarded([&] { visit_operators(operators().names(), required(visit, "visit"), user); });
}

TenspanStatus tenspan_load_library(const char* path, TenspanOperatorVisitor visit, void* user) {
  return guarded([&] {
    const std::vector<std::string> names = operators().load_library(required_path(path));
    if (visit != nullptr) visit_operators(names, visit, user);
  });
}

TenspanStatus tenspan_resolve(const char* name, const TenspanAttribute* attributes, int64_t attribute_count,
                              const char* engine, TenspanOperator** result) {
  return give(result, [&] { return new TenspanOperator(resolved(name, attributes, attribute_count, engine)); });
}

void tenspan_retain_operator(TenspanOperator* op) { retain(op); }

void tenspan_release_operator(TenspanOperator* op) { release(op); }

TenspanStatus tenspan_run(const TenspanOperator* op, TenspanTensorHandle* const* inputs, int64_t input_count,
                          TenspanGenerator* generator, TenspanTensorList* outputs) {
  return give(outputs, [&] {
    const Operator& run = required(op, "op").resolved;
    if (generator == nullptr) return all_outputs(run, inputs, input_count);
    random::Generator advanced = from_c(*generator);
    const TenspanTensorList list = all_outputs(run, inputs, input_count, advanced);
    *generator = to_c(advanced);
    return list;
  });
}

TenspanStatus tenspan_apply(const TenspanOperator* op, TenspanTensorHandle* const* inputs, int64_t input_count,
                            TenspanTensorHandle** result) {
  return give(result, [&] { return first_output(required(op, "op").resolved, inputs, input_count); });
}

TenspanStatus tenspan_apply_into(const TenspanOperator* op, TenspanTensorHandle* const* inputs, int64_t input_count,
                                 const TenspanTensorHandle* output) {
  return guarded([&] {
    const Operator& run = required(op, "op").resolved;
    if (has_variable(inputs, input_count))
      fail<TypeError>("{}: a call into a given output is not recorded; leave the output out, or detach the variable",
                      run.schema().name);
    with_inputs(run, inputs, input_count,
                [&](TensorList tensors) { run.call_into(tensors, tensor_of(output, "output")); });
  });
}

TenspanStatus tenspan_call(const char* name, TenspanTensorHandle* const* inputs, int64_t input_count,
                           const TenspanAttribute* attributes, int64_t attribute_count, TenspanTensorHandle** result) {
  return give(result,
              [&] { return first_output(resolved(name, attributes, attribute_count, nullptr), inputs, input_count); });
}

TenspanStatus tenspan_backward(const TenspanOperator* op, TenspanTensorHandle* const* inputs, int64_t input_count,
                               TenspanTensorHandle* const* outputs, int64_t output_count,
                               TenspanTensorHandle* const* gradients, int64_t gradient_count,
                               TenspanTensorList* results) {
  return give(results, [&] {
    const Operator& run = required(op, "op").resolved;
    return list_of(run.backward(inputs_for(run, inputs, input_count), tensors_in(outputs, output_count, "outputs"),
                                tensors_in(gradients, gradient_count, "gradients")));
  });
}

TenspanStatus tenspan_infer(const TenspanOperator* op, const TenspanTensor* inputs, int64_t input_count,
                            TenspanTensor* outputs, int64_t capacity, int64_t* output_count) {
  return give(output_count, [&] {
    const std::span<TenspanTensor> room = items_of(outputs, capacity, "outputs");
    std::vector<TensorSpec> given;
    for (const TenspanTensor& input : items_of(inputs, input_count, "inputs")) given.push_back(spec_from_c(input));
    const std::vector<TensorSpec> found = required(op, "op").resolved.infer(given);
    for (std::size_t index = 0; index < std::min(found.size(), room.size()); ++index) room[index] = to_c(found[index]);
    return std::ssize(found);
  });
}
