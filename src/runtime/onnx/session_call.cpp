#include "session_call.hpp"

#include <algorithm>

namespace tenspan::detail::runner {

SessionCall::SessionCall(Runner& runner, const NamedTensors& inputs, onnx::Cancellation cancellation)
    : runner_(runner), worker_(&runner.borrow_worker(), {&runner}), ceiling_(worker_->state.memory) {
  worker_->state.cancellation = cancellation;
  worker_->inputs.assign(runner.ports().input_count(), nullptr);
  runner.ports().put_in_order(inputs, worker_->inputs);
}

void SessionCall::run(std::span<const Room> rooms) {
  runner_.ports().check_inputs(worker_->inputs, runner_.location());
  const Run run{*worker_->program, worker_->state, worker_->inputs, rooms};
  try {
    run.state.stop_if_cancelled();
    results_ = worker_->plans.replay(run, worker_->fresh_results);
    if (results_ == nullptr) trace(run);
  } catch (const Error&) {
    rethrow_within("run");
  }
}

void SessionCall::trace(const Run& run) {
  Tracer tracer(run.state, run.program.optimizes(), worker_->plans.make_way_for_trace(run));
  for (const Value& value : Walk(run.program, tracer).run_model(run.input_values(tracer)))
    worker_->fresh_results.push_back(value.any());
  if (Recorder* const recorder = tracer.recorder()) worker_->plans.add(recorder->finish(), run);
  results_ = &worker_->fresh_results;
}

AnyTensor SessionCall::take(std::size_t position) {
  const AnyTensor& found = result(position);
  const Location location = runner_.output_location();
  ErasedTensor tensor = ErasedTensor::of(found);
  const bool is_unshared =
      results_ == &worker_->fresh_results && tensor.memory.use_count() == 2 && !worker_->plans.holds(found);
  const bool is_whole =
      tensor.layout.is_contiguous() && tensor.layout.size() * size_of(tensor.dtype) == tensor.memory.size();
  if (!is_unshared || !is_whole || location_of(found) != location) return clone_of(found, location);
  tensor.layout = Layout("onnx", found.shape());
  tensor.read_only = false;
  return any_at(location, tensor);
}

void SessionCall::check_targets(const NamedTensors& outputs) const {
  for (const auto& [name, target] : outputs)
    check_output(name, result(runner_.ports().output_position(name)), target, runner_.location());
}

void SessionCall::write(const NamedTensors& outputs) const {
  for (const auto& [name, target] : outputs) copy_elements(result(runner_.ports().output_position(name)), target);
}

NamedVariables SessionCall::record(const NamedVariables& variables) {
  const Graph& graph = worker_->program->graph();
  worker_->state.location = on_host;
  Tracer tracer(worker_->state, false);
  std::unordered_map<Slot, Value> weights;
  for (const auto& [name, variable] : variables) {
    if (runner_.ports().has_input(name)) continue;
    const Slot slot = slot_of_weight("record", graph, name, variable.value());
    weights[slot] = tracer.variable(variable);
  }
  runner_.ports().check_inputs(inputs(), on_host);
  std::vector<Value> values;
  for (std::size_t position = 0; position < inputs().size(); ++position) {
    const auto variable = variables.find(graph.input_ports[position].name);
    values.push_back(tracer.variable(variable != variables.end() ? variable->second : detach(*inputs()[position])));
  }
  try {
    Walk walk(*worker_->program, tracer);
    walk.differentiate(weights);
    values = walk.run(graph, values);
    std::ranges::for_each(values, check_is_tensor);
  } catch (const Error&) {
    rethrow_within("record");
  }
  tracer.node = &handover_node();
  NamedVariables results;
  for (std::size_t position = 0; position < values.size(); ++position)
    results.emplace(graph.output_ports[position].name, Tracer::variable_of(values[position].apply("Clone")));
  return results;
}

}  // namespace tenspan::detail::runner
