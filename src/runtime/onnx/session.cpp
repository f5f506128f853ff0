#include "tenspan/onnx/session.hpp"

#include "session_call.hpp"
#include "tenspan/runtime/variable.hpp"

namespace tenspan::onnx {

using detail::runner::SessionCall;

Session::Session(const Model& model, const SessionOptions& options)
    : runner_(std::make_unique<detail::runner::Runner>(model.program_, options)) {}

Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

detail::runner::Runner& Session::runner() const {
  if (runner_ == nullptr) detail::fail<ValueError>("the session has been moved from");
  return *runner_;
}

NamedTensors Session::run(const NamedTensors& inputs, Cancellation cancellation) {
  SessionCall call(runner(), inputs, cancellation);
  call.run();
  NamedTensors outputs;
  const std::vector<Port>& ports = runner_->ports().outputs();
  for (std::size_t position = 0; position < ports.size(); ++position)
    outputs.emplace(ports[position].name, call.take(position));
  return outputs;
}

void Session::run(const NamedTensors& inputs, const NamedTensors& outputs, Cancellation cancellation) {
  runner().check_output_names(outputs);
  SessionCall call(runner(), inputs, cancellation);
  call.run();
  call.check_targets(outputs);
  call.write(outputs);
}

NamedVariables Session::record(const NamedTensors& inputs, const NamedVariables& variables) {
  NamedTensors all = inputs;
  for (const auto& [name, variable] : variables) {
    if (runner().ports().has_input(name) && !all.emplace(name, variable.value()).second)
      detail::fail<ValueError>("record: the input '{}' is given as both a tensor and a variable", name);
  }
  return SessionCall(runner(), all, Cancellation::never()).record(variables);
}

NamedTensors Session::gradients(const NamedTensors& inputs, std::string_view output,
                                const std::vector<std::string>& names, const AnyTensor& seed) {
  static_cast<void>(runner().ports().output_position(output));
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

void Session::seed(std::uint64_t number) { runner().seed(number); }

std::vector<NodeProfile> Session::take_profile() { return runner().take_profile(); }

}  // namespace tenspan::onnx
