#include "tenspan/onnx/carried_state.hpp"

#include <algorithm>

#include "session_call.hpp"

namespace tenspan::onnx {
namespace {

using detail::ErasedTensor;
using detail::runner::Location;
using detail::runner::location_of;

const Port& port_named(const std::vector<Port>& ports, const char* role, const std::string& name) {
  const auto port = std::ranges::find(ports, name, &Port::name);
  if (port == ports.end()) detail::fail<IndexError>("CarriedState: the model has no {} '{}'", role, name);
  return *port;
}

/// Makes the link's axes count from the start.
Shape starting_shape(const Port& port, StateLink& link, std::int64_t batch) {
  Shape shape;
  for (const Dimension& axis : port.shape.value_or(std::vector<Dimension>())) shape.push_back(axis.extent);
  const std::int64_t batch_axis = link.batch_axis;
  link.batch_axis = Axis(batch_axis).resolve("CarriedState", shape.size());
  if (link.growing_axis) {
    link.growing_axis = Axis(*link.growing_axis).resolve("CarriedState", shape.size());
    if (link.growing_axis == link.batch_axis || shape[*link.growing_axis] >= 0) {
      detail::fail<ShapeError>("CarriedState: '{}' is {}, which cannot grow along axis {}", port.name, to_string(port),
                               *link.growing_axis);
    }
    shape[*link.growing_axis] = 0;
  }
  std::int64_t& rows = shape[link.batch_axis];
  const bool takes_batch = rows < 0 || rows == batch;
  rows = batch;
  if (!takes_batch || std::ranges::min(shape) < 0) {
    detail::fail<ShapeError>("CarriedState: '{}' is {}, which gives no shape for a batch of {} on axis {}", port.name,
                             to_string(port), batch, batch_axis);
  }
  return shape;
}

AnyTensor blank_state(DType dtype, const Shape& shape, Location location) {
  return detail::runner::any_at(location, detail::runner::blank_tensor(dtype, {"CarriedState", shape}, location));
}

/// A view that keeps the buffer's address and strides, even if it is empty.
AnyTensor start_of(const AnyTensor& buffer, const Shape& shape) {
  ErasedTensor view = ErasedTensor::of(buffer);
  view.layout = detail::Layout("CarriedState", shape, view.layout.strides());
  return view.to_any(ErasedTensor::storage_of(buffer));
}

void fill_with_zeros(const AnyTensor& target) {
  const Attributes settings{{"shape", target.shape()},
                            {"dtype", target.dtype()},
                            {"space", target.space_name()},
                            {"device", target.device()}};
  detail::runner::standard_operator("ConstantOfShape", settings).call_into({}, target);
}

void check_follows(const StateLink& link, const AnyTensor& kept, const AnyTensor& next) {
  const bool may_grow = link.growing_axis && next.rank() == kept.rank();
  const Shape expected =
      may_grow ? kept.shape().with(*link.growing_axis, next.shape()[*link.growing_axis]) : kept.shape();
  if (next.dtype() == kept.dtype() && next.shape() == expected) return;
  detail::fail<ShapeError>("step: the output '{}' is {} {}, but the input '{}' is {} {}", link.output, next.dtype(),
                           next.shape(), link.input, kept.dtype(), kept.shape());
}

/// A growing link's buffer, or a longer one if the next state does not fit. Doubling keeps the copies to a constant
/// share.
AnyTensor buffer_for(const StateLink& link, const AnyTensor& buffer, const AnyTensor& next) {
  constexpr std::int64_t least_capacity = 64;
  if (next.shape()[*link.growing_axis] <= buffer.shape()[*link.growing_axis]) return buffer;
  // The state is an input, which does not count towards the limit.
  const detail::runner::Ceiling lifted(SIZE_MAX);
  const std::int64_t capacity = std::max(2 * next.shape()[*link.growing_axis], least_capacity);
  return blank_state(next.dtype(), next.shape().with(*link.growing_axis, capacity), location_of(buffer));
}

}  // namespace

std::vector<StateLink> key_value_links(const Model& model) {
  std::vector<StateLink> links;
  for (const Port& port : model.inputs()) {
    const std::string_view name = port.name;
    if (!name.starts_with("past") || !port.shape || port.shape->size() < 4) continue;
    const auto renamed = [&](std::string_view from, const char* to) {
      return name.starts_with(from) ? to + std::string(name.substr(from.size())) : "";
    };
    for (const std::string& output : {renamed("past_key_values", "present"), renamed("past", "present")}) {
      if (std::ranges::find(model.outputs(), output, &Port::name) == model.outputs().end()) continue;
      links.push_back({port.name, output, -4, -2});
      break;
    }
  }
  if (links.empty())
    detail::fail<ValueError>("key_value_links: the model has no input 'past...' with an output 'present...' to match");
  return links;
}

CarriedState::CarriedState(const Model& model, std::vector<StateLink> links, std::int64_t batch)
    : links_(std::move(links)), batch_(batch) {
  for (StateLink& link : links_) {
    const Port& port = port_named(model.inputs(), "input", link.input);
    port_named(model.outputs(), "output", link.output);
    if (std::ranges::count(links_, link.input, &StateLink::input) +
            std::ranges::count(links_, link.output, &StateLink::output) >
        2)
      detail::fail<ValueError>("CarriedState: '{}' or '{}' is in two links", link.input, link.output);
    buffers_.push_back(blank_state(port.dtype, starting_shape(port, link, batch), detail::runner::on_host));
    state_.emplace(link.input, buffers_.back());
  }
  reset();
}

void CarriedState::refuse_carried(const NamedTensors& given, std::string StateLink::* name) const {
  for (const StateLink& link : links_) {
    if (given.contains(link.*name))
      detail::fail<ValueError>("step: '{}' is carried, so it must not be given", link.*name);
  }
}

void CarriedState::move_to(Location location) {
  for (std::size_t index = 0; index < links_.size(); ++index) {
    if (location_of(buffers_[index]) == location) continue;
    AnyTensor& kept = state_.at(links_[index].input);
    kept = buffers_[index] = detail::runner::clone_of(kept, location);
  }
}

void CarriedState::run(detail::runner::SessionCall& call, const detail::runner::Runner& runner) {
  move_to(runner.location());
  std::vector<detail::runner::Room> rooms;
  for (std::size_t index = 0; index < links_.size(); ++index) {
    const StateLink& link = links_[index];
    const std::size_t input = runner.ports().input_position(link.input);
    call.inputs()[input] = &state_.at(link.input);
    if (!link.growing_axis) continue;
    rooms.resize(call.inputs().size());
    rooms[input] = {*link.growing_axis, buffers_[index].shape()[*link.growing_axis],
                    runner.ports().output_position(link.output)};
  }
  call.run(rooms);
  for (const StateLink& link : links_)
    check_follows(link, state_.at(link.input), call.result(runner.ports().output_position(link.output)));
}

void CarriedState::make_room(const detail::runner::SessionCall& call, const detail::runner::Runner& runner) {
  for (std::size_t index = 0; index < links_.size(); ++index) {
    const StateLink& link = links_[index];
    if (!link.growing_axis) continue;
    const AnyTensor longer =
        buffer_for(link, buffers_[index], call.result(runner.ports().output_position(link.output)));
    if (longer.shape() == buffers_[index].shape()) continue;
    AnyTensor& kept = state_.at(link.input);
    detail::runner::copy_elements(kept, start_of(longer, kept.shape()));
    kept = start_of(longer, kept.shape());
    buffers_[index] = longer;
  }
}

void CarriedState::advance(const detail::runner::SessionCall& call, const detail::runner::Runner& runner) {
  for (std::size_t index = 0; index < links_.size(); ++index) {
    const AnyTensor& next = call.result(runner.ports().output_position(links_[index].output));
    AnyTensor& kept = state_.at(links_[index].input);
    if (links_[index].growing_axis) kept = start_of(buffers_[index], next.shape());
    if (ErasedTensor::raw_view(next).data != ErasedTensor::raw_view(kept).data)
      detail::runner::copy_elements(next, kept);
  }
}

NamedTensors CarriedState::step(Session& session, const NamedTensors& inputs, Cancellation cancellation) {
  refuse_carried(inputs, &StateLink::input);
  detail::runner::Runner& runner = session.runner();
  detail::runner::SessionCall call(runner, inputs, cancellation);
  run(call, runner);
  make_room(call, runner);
  const std::vector<Port>& ports = runner.ports().outputs();
  std::vector<bool> grows(ports.size());
  for (const StateLink& link : links_)
    grows[runner.ports().output_position(link.output)] = link.growing_axis.has_value();
  NamedTensors outputs;
  for (std::size_t position = 0; position < ports.size(); ++position) {
    if (!grows[position]) outputs.emplace(ports[position].name, call.take(position));
  }
  advance(call, runner);
  return outputs;
}

void CarriedState::step(Session& session, const NamedTensors& inputs, const NamedTensors& outputs,
                        Cancellation cancellation) {
  refuse_carried(inputs, &StateLink::input);
  refuse_carried(outputs, &StateLink::output);
  detail::runner::Runner& runner = session.runner();
  runner.check_output_names(outputs);
  detail::runner::SessionCall call(runner, inputs, cancellation);
  run(call, runner);
  call.check_targets(outputs);
  make_room(call, runner);
  call.write(outputs);
  advance(call, runner);
}

void CarriedState::reset() {
  for (std::size_t index = 0; index < links_.size(); ++index) {
    const StateLink& link = links_[index];
    AnyTensor& kept = state_.at(link.input);
    if (link.growing_axis) {
      kept = start_of(buffers_[index], kept.shape().with(*link.growing_axis, 0));
    } else {
      fill_with_zeros(kept);
    }
  }
}

void CarriedState::reset_rows(const std::vector<std::int64_t>& rows) {
  for (const std::int64_t row : rows) {
    if (row < 0 || row >= batch_) detail::fail<IndexError>("reset_rows: a batch of {} has no row {}", batch_, row);
  }
  for (const StateLink& link : links_) {
    const AnyTensor& kept = state_.at(link.input);
    const detail::runner::Value all{ErasedTensor::of(kept)};
    for (const std::int64_t row : rows)
      fill_with_zeros(all.at(link.batch_axis, row).tensor.to_any(ErasedTensor::storage_of(kept)));
  }
}

}  // namespace tenspan::onnx
