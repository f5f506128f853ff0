// A branch is taken, and a loop unrolled, while the run is traced. A plan holds for as long as they go the same way.

#include <algorithm>

#include "collections.hpp"

namespace tenspan::detail::runner {
namespace {

const Graph* graph_named(const Node& node, std::string_view name) {
  const auto found = std::ranges::find_if(node.graphs, [&](const auto& entry) { return entry.first == name; });
  return found != node.graphs.end() ? found->second.get() : nullptr;
}

Value handed_over(Lowering& node, const std::vector<Value>& outputs) {
  for (std::size_t output = 1; output < outputs.size(); ++output) node.set(output, outputs[output]);
  return outputs[0];
}

Value branch(Lowering& node) {
  return handed_over(node, node.walk().run(node.subgraph(node[0].integer() != 0 ? "then_branch" : "else_branch"), {}));
}

const char* unless_branches_fit(const Node& node) {
  for (const char* const name : {"then_branch", "else_branch"}) {
    const Graph* const graph = graph_named(node, name);
    if (graph == nullptr || !graph->inputs.empty() || graph->outputs.size() != node.outputs.size())
      return "a branch that is no graph, has inputs, or lacks the node's outputs";
  }
  return nullptr;
}

/// What a loop has stacked so far. The list itself takes memory, even where the tensors are views.
class Turns {
 public:
  void add(const Value& turn) {
    // Joining them copies each value a few times.
    charges_.push_back(turn.tracer->charge(4 * sizeof(Value)));
    values.push_back(turn);
  }

  std::vector<Value> values;

 private:
  std::vector<std::shared_ptr<const Charge>> charges_;
};

/// With no turn to go by, the shape comes from what the body declares.
Value stacked_turns(Tracer& tracer, std::vector<Value> turns, const onnx::Port& declared) {
  for (Value& turn : turns) turn = as_tensor(turn).unsqueeze(0);
  if (!turns.empty()) return concatenate(turns, 0);
  Shape shape{0};
  for (const onnx::Dimension& axis : declared.shape.value_or(std::vector<onnx::Dimension>()))
    shape.push_back(std::max<std::int64_t>(axis.extent, 0));
  return tracer.reals({}, shape, declared.dtype);
}

/// The body takes the turn, the condition and the carried values, and gives the last two and then what is stacked.
Value loop(Lowering& node) {
  const Graph& body = node.subgraph("body");
  Tracer& tracer = node.tracer();
  const std::size_t carried = body.inputs.size() - 2;
  std::vector<Value> state{{}, node.has(1) ? node[1] : tracer.integers({1}, {}).cast(DType::boolean)};
  for (std::size_t input = 0; input < carried; ++input) state.push_back(node[2 + input]);
  std::vector<Turns> stacks(body.outputs.size() - 1 - carried);
  const std::int64_t most_turns = node.has(0) ? as_tensor(node[0]).integer() : INT64_MAX;
  const bool has_condition = node.has(1) || !node.has(0);
  for (std::int64_t turn = 0; turn < most_turns && (!has_condition || as_tensor(state[1]).integer() != 0); ++turn) {
    state[0] = tracer.integers({turn}, {});
    const std::vector<Value> given = node.walk().run(body, state);
    std::copy_n(given.begin(), 1 + carried, state.begin() + 1);
    for (std::size_t stack = 0; stack < stacks.size(); ++stack) stacks[stack].add(given[1 + carried + stack]);
  }
  std::vector<Value> outputs(state.begin() + 2, state.end());
  for (std::size_t stack = 0; stack < stacks.size(); ++stack)
    outputs.push_back(stacked_turns(tracer, std::move(stacks[stack].values), body.output_ports[1 + carried + stack]));
  return handed_over(node, outputs);
}

const char* unless_body_fits(const Node& node) {
  const Graph* const body = graph_named(node, "body");
  const std::size_t inputs = std::max<std::size_t>(node.inputs.size(), 2);
  const bool fits = body != nullptr && body->inputs.size() == inputs &&
                    body->outputs.size() == 1 + node.outputs.size() && node.outputs.size() + 2 >= inputs &&
                    (inputs == 2 || std::count(node.inputs.begin() + 2, node.inputs.end(), left_out) == 0);
  return fits ? nullptr : "a body that is no graph, or does not have the node's inputs and outputs";
}

/// An attribute that has an entry for each of some inputs or outputs, or else zeros.
std::vector<std::int64_t> entries_of(const Node& node, std::string_view name, std::size_t count) {
  const Attribute* const given = node.attributes.find(name);
  return given != nullptr ? given->integers() : std::vector<std::int64_t>(count);
}

/// Runs a Scan's body along the first axis of the `scanned`. It gives the last state, and then what it has stacked.
std::vector<Value> scan_along(Lowering& node, std::vector<Value> state, const std::vector<Value>& scanned) {
  const Graph& body = node.subgraph("body");
  const std::size_t carried = state.size();
  const std::int64_t turns = scanned[0].extent(0);
  for (const Value& input : scanned) {
    if (input.extent(0) != turns) fail<ShapeError>("the scanned inputs have {} and {} steps", turns, input.extent(0));
  }
  std::vector<Turns> stacks(body.outputs.size() - carried);
  for (std::int64_t turn = 0; turn < turns; ++turn) {
    for (const Value& input : scanned) state.push_back(input.at(0, turn));
    state = node.walk().run(body, state);
    for (std::size_t stack = 0; stack < stacks.size(); ++stack) stacks[stack].add(state[carried + stack]);
    state.resize(carried);
  }
  for (std::size_t stack = 0; stack < stacks.size(); ++stack)
    state.push_back(stacked_turns(node.tracer(), std::move(stacks[stack].values), body.output_ports[carried + stack]));
  return state;
}

/// In opset 8, each row of a batch is scanned by itself, as far as its length. Zeros follow in the outputs.
Value scan_of_batch(Lowering& node) {
  const std::size_t inputs = node.node().inputs.size();
  const auto count = static_cast<std::size_t>(node.integer("num_scan_inputs"));
  const std::size_t carried = inputs - 1 - count;
  const std::int64_t batch = node[inputs - 1].extent(0);
  const std::int64_t steps = node[inputs - 1].extent(1);
  for (std::size_t input = 1; input < inputs; ++input) {
    if (node[input].extent(0) != batch || (input > carried && node[input].extent(1) != steps))
      fail<ShapeError>("input {} has shape {}, in a batch of {} with {} steps", input, node[input].shape(), batch,
                       steps);
  }
  const Value lengths = node.has(0) ? checked_lengths(node[0], steps).reshape({batch}) : Value();
  const std::vector<std::int64_t> directions = entries_of(node.node(), "directions", count);
  std::vector<std::vector<Value>> rows(node.node().outputs.size());
  for (std::int64_t row = 0; row < batch; ++row) {
    const std::int64_t length = node.has(0) ? lengths.at(0, row).integer() : steps;
    std::vector<Value> state, scanned;
    for (std::size_t input = 0; input < carried; ++input) state.push_back(node[1 + input].at(0, row));
    for (std::size_t input = 0; input < count; ++input) {
      const Value own = node[1 + carried + input].at(0, row).slice(0, 0, length);
      scanned.push_back(directions[input] != 0 ? own.flip(0) : own);
    }
    const std::vector<Value> results = scan_along(node, state, scanned);
    for (std::size_t output = 0; output < rows.size(); ++output) {
      std::vector<std::int64_t> widths(2 * as_tensor(results[output]).rank());
      if (output >= carried) widths[results[output].rank()] = steps - length;
      rows[output].push_back(with_border(results[output], widths, {}));
    }
  }
  std::vector<Value> outputs;
  for (std::size_t output = 0; output < rows.size(); ++output) {
    const Value stack =
        stacked_turns(node.tracer(), std::move(rows[output]), node.subgraph("body").output_ports[output]);
    outputs.push_back(batch > 0          ? stack
                      : output < carried ? node[1 + output]
                                         : stack.unsqueeze(1).expand(stack.unsqueeze(1).shape().with(1, steps)));
  }
  return handed_over(node, outputs);
}

Value scan(Lowering& node) {
  if (node.opset() < 9) return scan_of_batch(node);
  const auto count = static_cast<std::size_t>(node.integer("num_scan_inputs"));
  const std::size_t carried = node.all().size() - count;
  const auto entry = [&](std::string_view name, std::size_t index) {
    return node.has(name) ? node.attribute(name).integers()[index] : 0;
  };
  std::vector<Value> scanned;
  for (std::size_t input = 0; input < count; ++input) {
    const Value by_step = node[carried + input].move(entry("scan_input_axes", input), 0);
    scanned.push_back(entry("scan_input_directions", input) != 0 ? by_step.flip(0) : by_step);
  }
  std::vector<Value> outputs = scan_along(node, {node.all().begin(), node.all().begin() + to_int64(carried)}, scanned);
  for (std::size_t stack = 0; carried + stack < outputs.size(); ++stack) {
    Value& output = outputs[carried + stack];
    if (entry("scan_output_directions", stack) != 0) output = output.flip(0);
    output = output.move(0, entry("scan_output_axes", stack));
  }
  return handed_over(node, outputs);
}

const char* unless_scan_fits(const Node& node) {
  const Graph* const body = graph_named(node, "body");
  const std::int64_t first = node.opset < 9 ? 1 : 0;
  const std::int64_t inputs = std::ssize(node.inputs) - first;
  const std::int64_t count = node.attributes.at("num_scan_inputs").integer();
  if (count < 1 || count > inputs) return "a number of scanned inputs that it does not have";
  const std::int64_t stacks = std::ssize(node.outputs) - (inputs - count);
  if (body == nullptr || std::ssize(body->inputs) != inputs || body->outputs.size() != node.outputs.size() ||
      stacks < 0 || std::count(node.inputs.begin() + first, node.inputs.end(), left_out) > 0)
    return "a body that is no graph, or does not have the node's inputs and outputs";
  const auto has_entries = [&](std::string_view name, std::int64_t wanted) {
    return std::ssize(entries_of(node, name, wanted)) == wanted;
  };
  const bool fits = has_entries("directions", count) && has_entries("scan_input_axes", count) &&
                    has_entries("scan_input_directions", count) && has_entries("scan_output_axes", stacks) &&
                    has_entries("scan_output_directions", stacks);
  return fits ? nullptr : "axes or directions that are not one for each input or output that is scanned";
}

/// The body gets an item of each input that is a sequence, and the others whole.
Value mapped_sequences(Lowering& node) {
  const std::size_t length = items_of(node[0]).size();
  std::vector<std::vector<Value>> items;
  for (const Value& input : node.all()) {
    items.push_back(input.collection != nullptr ? items_of(input) : std::vector<Value>());
    if (input.collection != nullptr && items.back().size() != length)
      fail<ShapeError>("the sequences have {} and {} items", length, items.back().size());
  }
  std::vector<Value> inputs = node.all();
  std::vector<std::vector<Value>> results(node.node().outputs.size());
  for (std::size_t turn = 0; turn < length; ++turn) {
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      if (!items[input].empty()) inputs[input] = items[input][turn];
    }
    const std::vector<Value> given = node.walk().run(node.subgraph("body"), inputs);
    for (std::size_t output = 0; output < results.size(); ++output) results[output].push_back(given[output]);
  }
  std::vector<Value> outputs;
  outputs.reserve(results.size());
  for (const std::vector<Value>& result : results) outputs.push_back(sequence_of(node.tracer(), result));
  return handed_over(node, outputs);
}

const char* unless_mapping_fits(const Node& node) {
  const Graph* const body = graph_named(node, "body");
  const bool fits =
      body != nullptr && body->inputs.size() == node.inputs.size() && body->outputs.size() == node.outputs.size();
  return fits ? nullptr : "a body that is no graph, or does not have the node's inputs and outputs";
}

}  // namespace

Rules control_rules() {
  return {
      {1, "If(condition; then_branch: string, else_branch: string) -> outputs...", branch, {}, unless_branches_fit},
      taking_collections({1, "Loop(inputs...; body: string) -> outputs...", loop, {}, unless_body_fits}),
      {8,
       "Scan(inputs...; body: string, num_scan_inputs: int, directions?: ints, scan_input_axes?: ints, "
       "scan_input_directions?: ints, scan_output_axes?: ints, scan_output_directions?: ints) -> outputs...",
       scan, "directions<9 scan_input_axes>8 scan_input_directions>8 scan_output_axes>8 scan_output_directions>8",
       unless_scan_fits},
      taking_collections(
          {17, "SequenceMap(inputs...; body: string) -> outputs...", mapped_sequences, {}, unless_mapping_fits}),
  };
}

}  // namespace tenspan::detail::runner
