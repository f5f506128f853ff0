#include "tenspan/onnx/session.hpp"

#include <algorithm>

#include "../wording.hpp"
#include "lowering.hpp"
#include "plan_cache.hpp"
#include "tenspan/runtime/variable.hpp"

namespace tenspan {
namespace detail::runner {
namespace {

[[noreturn]] void refuse_name(const char* role, std::string_view name, const std::vector<onnx::Port>& ports) {
  std::vector<std::string> names;
  names.reserve(ports.size());
  for (const onnx::Port& port : ports) names.push_back(fill_in("'{}'", port.name));
  fail<IndexError>("run: the model has no {} '{}'; it has {}", role, name,
                   names.empty() ? "none" : alternatives(names));
}

void check_is_dense_on_host(const char* role, std::string_view name, const AnyTensor& tensor) {
  const StorageInfo& storage = ErasedTensor::storage_of(tensor);
  if (storage.is_dense && storage.on_host) return;
  fail<TypeError>("run: the {} '{}' is {} in {} memory, but sessions take dense tensors in host memory", role, name,
                  storage.layout, storage.space);
}

void check_input(const onnx::Port& port, const AnyTensor& tensor) {
  check_is_dense_on_host("input", port.name, tensor);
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

void check_output(std::string_view name, const AnyTensor& result, const AnyTensor& target) {
  check_is_dense_on_host("output", name, target);
  if (target.is_read_only()) fail<TypeError>("run: the tensor for the output '{}' is read-only", name);
  if (target.dtype() != result.dtype())
    fail<TypeError>("run: the output '{}' is {}, but its tensor is {}", name, result.dtype(), target.dtype());
  if (target.shape() != result.shape())
    fail<ShapeError>("run: the output '{}' has shape {}, but its tensor has shape {}", name, result.shape(),
                     target.shape());
  if (may_overlap_itself(*ErasedTensor::raw_view(target).layout))
    fail<ShapeError>("run: the tensor for the output '{}' overlaps itself", name);
}

}  // namespace

class Runner {
 public:
  Runner(std::shared_ptr<const Program> program, const onnx::SessionOptions& options) : program_(std::move(program)) {
    state.generators.shared = options.seed ? random::Generator(*options.seed) : random::split();
    state.profiles = options.profile;
    handover_.name = "outputs";
    handover_.type = "Identity";
  }

  /// The outputs, in the model's order, until the next run.
  const std::vector<AnyTensor>& run(const NamedTensors& named) {
    find_inputs(named);
    traced_results_.clear();
    state.custom_results.clear();
    try {
      const std::vector<AnyTensor>* const replayed = plans_.replay(inputs_, state);
      return replayed != nullptr ? *replayed : trace();
    } catch (const Error&) {
      rethrow_within("run");
    }
  }

  NamedVariables record(NamedTensors inputs, const NamedVariables& variables) {
    const Graph& graph = program_->graph();
    state.custom_results.clear();
    Tracer tracer(state, false);
    std::unordered_map<Slot, Value> weights;
    for (const auto& [name, variable] : variables) {
      if (std::ranges::find(graph.input_ports, name, &onnx::Port::name) == graph.input_ports.end()) {
        const Slot slot = slot_of_weight("record", name, variable.value());
        weights[slot] = tracer.variable(variable);
      } else if (!inputs.emplace(name, variable.value()).second) {
        fail<ValueError>("record: the input '{}' is given as both a tensor and a variable", name);
      }
    }
    find_inputs(inputs);
    std::vector<Value> values;
    for (const onnx::Port& port : graph.input_ports) {
      const auto variable = variables.find(port.name);
      values.push_back(tracer.variable(variable != variables.end() ? variable->second : detach(inputs.at(port.name))));
    }
    try {
      Walk walk(*program_, tracer);
      walk.differentiate(weights);
      values = walk.run(graph, values);
    } catch (const Error&) {
      rethrow_within("record");
    }
    tracer.node = &handover_;
    NamedVariables results;
    for (std::size_t index = 0; index < values.size(); ++index)
      results.emplace(outputs()[index].name, Tracer::variable_of(values[index].apply("Clone")));
    return results;
  }

  [[nodiscard]] NamedTensors weights() const { return program_->weights(); }

  void set_weights(const NamedTensors& named) {
    std::unordered_map<Slot, AnyTensor> weights;
    for (const auto& [name, tensor] : named) {
      const Slot slot = slot_of_weight("set_weights", name, tensor);
      weights[slot] = clone_of(tensor);
    }
    program_ = std::make_shared<const Program>(*program_, weights);
    plans_ = {};
    state.custom_operators.clear();
  }

  [[nodiscard]] const std::vector<onnx::Port>& outputs() const { return program_->graph().output_ports; }

  [[nodiscard]] std::size_t output_position(std::string_view name) const {
    const auto port = std::ranges::find(outputs(), name, &onnx::Port::name);
    if (port == outputs().end()) refuse_name("output", name, outputs());
    return port - outputs().begin();
  }

  RunState state;

 private:
  /// Throws unless there is such a weight, and the tensor can take its place.
  [[nodiscard]] Slot slot_of_weight(const char* op, std::string_view name, const AnyTensor& tensor) const {
    const std::vector<Initializer>& all = program_->graph().initializers;
    const auto weight = std::ranges::find(all, name, &Initializer::name);
    if (weight == all.end()) fail<IndexError>("{}: the model has no weight '{}'; weights() lists them", op, name);
    check_is_dense_on_host("weight", name, tensor);
    if (tensor.dtype() != weight->tensor.dtype())
      fail<TypeError>("{}: the weight '{}' is {}, not {}", op, name, weight->tensor.dtype(), tensor.dtype());
    if (tensor.shape() != weight->tensor.shape())
      fail<ShapeError>("{}: the weight '{}' has shape {}, not {}", op, name, weight->tensor.shape(), tensor.shape());
    return weight->slot;
  }

  void find_inputs(const NamedTensors& named) {
    const std::vector<onnx::Port>& ports = program_->graph().input_ports;
    inputs_.clear();
    for (const auto& entry : named) {
      if (std::ranges::find(ports, entry.first, &onnx::Port::name) == ports.end())
        refuse_name("input", entry.first, ports);
    }
    for (const onnx::Port& port : ports) {
      const auto given = named.find(port.name);
      if (given == named.end())
        fail<ValueError>("run: the input '{}', which is {}, is missing", port.name, to_string(port));
      check_input(port, given->second);
      inputs_.push_back(&given->second);
    }
  }

  const std::vector<AnyTensor>& trace() {
    plans_.make_way_for_trace();
    Tracer tracer(state, program_->optimizes());
    std::vector<Value> values;
    values.reserve(inputs_.size());
    for (const AnyTensor* input : inputs_) values.push_back(tracer.input(*input));
    values = Walk(*program_, tracer).run(program_->graph(), values);
    tracer.node = &handover_;
    for (const Value& value : values) traced_results_.push_back(tracer.result(value).any());
    if (const std::optional<Recording> recording = tracer.finish()) plans_.add(*recording, inputs_);
    return traced_results_;
  }

  std::shared_ptr<const Program> program_;
  /// What the copies of inputs that are also outputs count as.
  Node handover_;
  PlanCache plans_;
  std::vector<const AnyTensor*> inputs_;
  std::vector<AnyTensor> traced_results_;
};

}  // namespace detail::runner

namespace onnx {

Session::Session(const Model& model, const SessionOptions& options)
    : runner_(std::make_unique<detail::runner::Runner>(model.program_, options)) {}

Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

detail::runner::Runner& Session::runner() const {
  if (runner_ == nullptr) detail::fail<ValueError>("the session has been moved from");
  return *runner_;
}

NamedTensors Session::run(const NamedTensors& inputs) {
  const std::vector<AnyTensor>& results = runner().run(inputs);
  NamedTensors outputs;
  for (std::size_t index = 0; index < results.size(); ++index)
    outputs.emplace(runner_->outputs()[index].name, detail::runner::clone_of(results[index]));
  return outputs;
}

void Session::run(const NamedTensors& inputs, const NamedTensors& outputs) {
  for (const auto& entry : outputs) static_cast<void>(runner().output_position(entry.first));
  const std::vector<AnyTensor>& results = runner().run(inputs);
  for (const auto& [name, target] : outputs)
    detail::runner::check_output(name, results[runner_->output_position(name)], target);
  for (const auto& [name, target] : outputs)
    detail::runner::copy_elements(results[runner_->output_position(name)], target);
}

NamedVariables Session::record(const NamedTensors& inputs, const NamedVariables& variables) {
  return runner().record(inputs, variables);
}

NamedTensors Session::gradients(const NamedTensors& inputs, std::string_view output,
                                const std::vector<std::string>& names, const AnyTensor& seed) {
  static_cast<void>(runner().output_position(output));
  NamedTensors known = inputs;
  known.merge(weights());
  NamedTensors plain = inputs;
  NamedVariables variables;
  for (const std::string& name : names) {
    if (!known.contains(name)) detail::fail<IndexError>("gradients: '{}' is neither a given input nor a weight", name);
    variables.emplace(name, AnyVariable(known.at(name)));
    plain.erase(name);
  }
  const AnyVariable result = record(plain, variables).at(output);
  const bool has_seed = !detail::is_left_out(seed.shape()) || detail::is_left_out(result.shape());
  const Gradients found = result.is_constant() ? Gradients() : has_seed ? backward(result, seed) : backward(result);
  NamedTensors gradients;
  for (const auto& [name, variable] : variables) gradients[name] = found[variable];
  return gradients;
}

NamedTensors Session::weights() const { return runner().weights(); }

void Session::set_weights(const NamedTensors& weights) { runner().set_weights(weights); }

void Session::seed(std::uint64_t number) { runner().state.generators = {random::Generator(number)}; }

std::vector<NodeProfile> Session::take_profile() {
  std::vector<NodeProfile> profile;
  for (const auto& [node, seconds] : std::exchange(runner().state.seconds, {}))
    profile.push_back({node->name, node->type, seconds});
  std::ranges::sort(profile, std::greater(), &NodeProfile::seconds);
  return profile;
}

}  // namespace onnx
}  // namespace tenspan
