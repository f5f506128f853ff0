// How a call of an operator becomes a node.

#include <algorithm>
#include <optional>

#include "../program_call.hpp"
#include "refusal.hpp"
#include "rules.hpp"
#include "tenspan/autodiff/rules/views.hpp"
#include "tenspan/runtime/variable.hpp"
#include "value.hpp"

namespace tenspan {
namespace detail::autodiff::by_name {
namespace {

bool is_dense(const AnyTensor& tensor) { return ErasedTensor::storage_of(tensor).is_dense; }

/// A call of a kernel that has a backward function of its own, which gets the random numbers that it had.
class CustomNode final : public Node {
 public:
  CustomNode(std::shared_ptr<Resolution> resolution, const std::optional<random::Generator>& drawn)
      : resolution_(std::move(resolution)), drawn_(drawn) {}

  [[nodiscard]] Reads reads(std::size_t /*input*/) const override { return everything; }

  void run(Step& step) const override {
    const Call<Kind> call(step);
    std::vector<AnyTensor> inputs;
    std::vector<AnyTensor> outputs;
    inputs.reserve(input_count());
    outputs.reserve(output_count());
    for (std::size_t index = 0; index < input_count(); ++index) inputs.push_back(input(index).tensor());
    for (std::size_t index = 0; index < output_count(); ++index) outputs.push_back(output(index).tensor());
    const auto split = [this] { return drawn_ ? *drawn_ : random::split(); };
    const std::vector<AnyTensor> found = ProgramCall(*resolution_, inputs, split).backward(outputs, gradients(call));
    for (std::size_t index = 0; index < input_count(); ++index) {
      if (call.wants(index) && (!is_left_out(found[index].shape()) || !call.has(index)))
        give(call, index, found[index]);
    }
  }

 private:
  /// For the outputs up to the last that can have one.
  [[nodiscard]] std::vector<AnyTensor> gradients(const Call<Kind>& call) const {
    std::size_t count = output_count();
    while (!has_gradient(output(count - 1).dtype())) --count;
    std::vector<AnyTensor> all;
    all.reserve(count);
    for (std::size_t index = 0; index < count; ++index)
      all.push_back(cast(call.gradient(index), output(index).dtype()));
    return all;
  }

  void give(const Call<Kind>& call, std::size_t index, const AnyTensor& gradient) const {
    if (gradient.shape() != call.shape(index))
      fail<ShapeError>("{}: input {} has shape {}, but its gradient has shape {}", op(), index, call.shape(index),
                       gradient.shape());
    if (!gradient.layout_name().starts_with("row_sparse")) return call.give(index, densified(gradient));
    const auto [indices, rows] = rows_of(gradient);
    call.give_rows(index, Kind::load_indices(indices), Kind::converted(rows, input(index)));
  }

  std::shared_ptr<Resolution> resolution_;
  std::optional<random::Generator> drawn_;
};

AnyTensor fit_to_save(const AnyTensor& tensor) { return is_borrowed(tensor) ? clone(Value(tensor)).any() : tensor; }

/// A write to a result would not be recorded, and the gradient would be that of what was there before.
AnyTensor read_only(const AnyTensor& tensor) {
  if (!is_dense(tensor)) return tensor;
  ErasedTensor view = ErasedTensor::of(tensor);
  view.read_only = true;
  return view.to_any(ErasedTensor::storage_of(tensor));
}

std::vector<AnyVariable> attached(const NodeHandle& node, const char* op, std::span<const AnyVariable> inputs,
                                  TensorList outputs) {
  Reads saved = 0;
  for (std::size_t index = 0; index < inputs.size(); ++index)
    saved |= inputs[index].is_constant() ? 0 : node->reads(index);
  Recorder recorder(node, op, saved, inputs.size() + outputs.size());
  for (const AnyVariable& input : inputs) {
    const bool saves = recorder.saves_next_input();
    recorder.add_input(input.edge(), saves ? fit_to_save(input.value()) : input.value(), saves);
  }
  std::vector<AnyVariable> results;
  results.reserve(outputs.size());
  for (const AnyTensor& output : outputs) {
    const Edge edge = recorder.add_output(output);
    results.push_back(has_gradient(output.dtype()) ? AnyVariable(read_only(output), edge) : detach(output));
  }
  return results;
}

/// Whether an operator's outputs are constants whatever its inputs: those of an optimizer are its weights and state.
bool gives_constants(const Resolution& resolution) {
  const OperatorSchema& schema = resolution.schema();
  if (resolution.record != standard_records().find(schema.name)) return false;
  return schema.name == "StopGradient" || (!schema.outputs.empty() && schema.outputs[0].name == "weights");
}

/// A rule takes the outputs on trust, and those that a caller hands to `Operator::backward` may be of another call. So
/// the operator is run again to compare, without any running statistics, which it would move.
void check_outputs_of(OperatorContext& context) {
  const detail::Call& call = ContextAccess::call(context);
  std::vector<AnyTensor> inputs(call.inputs.begin(), call.inputs.end());
  if (call.name == "BatchNormalizationTraining") inputs.resize(std::min<std::size_t>(inputs.size(), 3));
  Resolution resolution({}, standard_records().at(call.name), context.attributes(), default_engine);
  const auto any_generator = [] { return random::Generator(); };
  const std::vector<AnyTensor> outputs = ProgramCall(resolution, inputs, any_generator).forward();
  if (outputs.size() != call.forward_outputs.size())
    fail<ValueError>("{}: these inputs give {} outputs, not {}", call.name, outputs.size(),
                     call.forward_outputs.size());
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    const AnyTensor& given = call.forward_outputs[index];
    if (given.shape() != outputs[index].shape())
      fail<ShapeError>("{}: these inputs give output {} the shape {}, not {}", call.name, index, outputs[index].shape(),
                       given.shape());
    check_beside(call.name, "the one given", given, outputs[index]);
  }
}

class RecordedCall {
 public:
  RecordedCall(std::shared_ptr<Resolution> resolution, std::span<const AnyVariable> inputs)
      : resolution_(std::move(resolution)), inputs_(inputs) {
    values_.reserve(inputs.size());
    for (const AnyVariable& input : inputs) values_.push_back(input.value());
  }

  std::vector<AnyVariable> run(FunctionRef<random::Generator()> split) {
    const auto remembered = [&] { return *(drawn_ = split()); };
    ProgramCall call(*resolution_, values_, remembered);
    const std::vector<AnyTensor> outputs = call.forward();
    const bool is_constant = std::ranges::all_of(inputs_, &AnyVariable::is_constant) ||
                             std::ranges::none_of(outputs, has_gradient, &AnyTensor::dtype);
    if (const NodeHandle node = is_constant ? NodeHandle() : node_for(call, outputs))
      return attached(node, lasting_name(node), inputs_, outputs);
    std::vector<AnyVariable> constants;
    constants.reserve(outputs.size());
    for (const AnyTensor& output : outputs) constants.push_back(detach(output));
    return constants;
  }

 private:
  NodeHandle node_for(ProgramCall& call, const std::vector<AnyTensor>& outputs) const {
    const OperatorKernel& kernel = resolution_->choose_kernel(call);
    const auto refusal = [&](const char* reason) {
      return NodeHandle(new Refusal(fill_in("{} has no gradient{}", call.name, reason)));
    };
    if (!kernel.backward) return gives_constants(*resolution_) ? NodeHandle() : refusal("");
    const auto is_tracked_sparse = [](const AnyVariable& input) {
      return !input.is_constant() && !is_dense(input.value());
    };
    if (std::ranges::any_of(inputs_, is_tracked_sparse) || !std::ranges::all_of(outputs, is_dense))
      return refusal(" for a sparse tensor");
    const auto* const standard = kernel.backward.target<StandardBackward>();
    if (standard == nullptr) return NodeHandle(new CustomNode(resolution_, drawn_));
    const RuleMaker make = standard->rules[static_cast<int>(call.dtype)];
    OperatorContext context(call);
    return make != nullptr ? make(context) : refusal(" for this element type");
  }

  /// A custom node keeps its operator, and the library's own last for ever.
  [[nodiscard]] const char* lasting_name(const NodeHandle& node) const {
    const std::string& name = resolution_->schema().name;
    if (dynamic_cast<const CustomNode*>(node.get()) != nullptr) return name.c_str();
    const auto standard = standard_records().find(name);
    return standard != nullptr ? standard->schema.name.c_str() : "a custom operator";
  }

  std::shared_ptr<Resolution> resolution_;
  std::span<const AnyVariable> inputs_;
  std::vector<AnyTensor> values_;
  std::optional<random::Generator> drawn_;
};

}  // namespace
}  // namespace detail::autodiff::by_name

namespace detail {

void StandardBackward::operator()(OperatorContext& context) const {
  using namespace autodiff::by_name;
  const RuleMaker make = rules[static_cast<int>(context.dtype())];
  const Call& call = ContextAccess::call(context);
  if (make == nullptr) fail<TypeError>("{}: the kernel for {} has no backward function", call.name, context.dtype());
  std::vector<AnyVariable> inputs;
  for (const AnyTensor& input : call.inputs) {
    const bool is_wanted = is_dense(input) && has_gradient(input.dtype()) && !is_left_out(input.shape());
    inputs.push_back(is_wanted ? AnyVariable(input) : detach(input));
  }
  if (std::ranges::all_of(inputs, &AnyVariable::is_constant)) return;
  check_outputs_of(context);
  const std::string name(call.name);
  const std::vector<AnyVariable> outputs = attached(make(context), name.c_str(), inputs, call.forward_outputs);
  autodiff::Pass pass;
  for (std::size_t index = 0; index < call.output_gradients.size(); ++index) {
    const AnyTensor& gradient = call.output_gradients[index];
    if (outputs[index].is_constant()) continue;
    check_beside(call.name, "the gradient", gradient, outputs[index].value());
    autodiff::Sums<Kind>::add(pass.total_for(outputs[index].edge()), Kind::load(gradient), gradient.dtype());
  }
  const Gradients gradients(pass.run(false));
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (!inputs[index].is_constant()) context.set_output(static_cast<std::int64_t>(index), gradients[inputs[index]]);
  }
}

AnyVariable recorded_view(const AnyVariable& variable, const AnyTensor& view, const OffsetLayout& seen) {
  using namespace autodiff;
  if (variable.is_constant()) return detach(view);
  const NodeHandle node(new RuleNode<ViewRule, by_name::Kind>({{}, seen}));
  return by_name::attached(node, "a view", {&variable, 1}, {&view, 1})[0];
}

}  // namespace detail

std::vector<AnyVariable> Operator::record(const detail::VariableList& inputs) const {
  return detail::autodiff::by_name::RecordedCall(resolution_, inputs.items()).run([] { return random::split(); });
}

std::vector<AnyVariable> Operator::record(const detail::VariableList& inputs, random::Generator& generator) const {
  random::Generator advanced = generator;
  auto outputs =
      detail::autodiff::by_name::RecordedCall(resolution_, inputs.items()).run([&] { return advanced.split(); });
  generator = advanced;
  return outputs;
}

}  // namespace tenspan
