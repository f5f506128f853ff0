// LSTM, GRU and RNN. The usual ones are the registry's layers. Those with peepholes, a clip, other activations or
// coupled gates are unrolled.

#include <algorithm>

#include "layer.hpp"

namespace tenspan::detail::runner {
namespace {

/// A recurrent node's operands, with the steps before the batch whatever its `layout`.
struct Recurrent {
  explicit Recurrent(const Lowering& lowering)
      : node(lowering),
        gates(node.type() == "LSTM"  ? 4
              : node.type() == "GRU" ? 3
                                     : 1),
        directions(node.text("direction") == "bidirectional" ? 2 : 1),
        units(node.has("hidden_size") ? node.per_axis("hidden_size", 1, 0)[0] : node[2].extent(-1)),
        input(in_order(node[0])) {
    expect("X", input, {input.extent(0), input.extent(1), input.extent(-1)});
    expect("W", node[1], {directions, gates * units, input.extent(2)});
    expect("R", node[2], {directions, gates * units, units});
    expect("B", node[3], {directions, 2 * gates * units});
    expect("sequence_lens", node[4], {input.extent(1)});
    expect("P", node[7], {directions, 3 * units});
    hidden = first_state("initial_h", node[5]);
    cell = first_state("initial_c", node[6]);
  }

  [[nodiscard]] Value in_order(const Value& value) const { return node.flag("layout") ? value.swap(0, 1) : value; }

  [[nodiscard]] Value first_state(const char* name, const Value& given) const {
    const Shape shape{directions, input.extent(1), units};
    const Value state = given.is_given() ? in_order(given) : input.scalar(0).expand(shape);
    expect(name, state, shape);
    return state;
  }

  static void expect(const char* name, const Value& value, const Shape& shape) {
    if (value.is_given() && value.shape() != shape)
      fail<ShapeError>("{} has shape {}, not {}", name, value.shape(), shape);
  }

  /// One gate's part of the last axis.
  [[nodiscard]] Value gate(const Value& all, std::int64_t index, std::int64_t axis = -1) const {
    return all.slice(axis, index * units, (index + 1) * units);
  }

  /// The input's bias, or the hidden state's, or nothing.
  [[nodiscard]] Value bias(std::int64_t half) const {
    return node.has(3) ? node[3].slice(1, half * gates * units, (half + 1) * gates * units) : Value();
  }

  const Lowering& node;
  std::int64_t gates;
  std::int64_t directions;
  std::int64_t units;
  Value input;
  Value hidden;
  Value cell;
};

std::string_view usual_activations(const Node& node) {
  return node.type == "LSTM" ? "Sigmoid,Tanh,Tanh" : node.type == "GRU" ? "Sigmoid,Tanh" : "Tanh";
}

/// The activations of all directions, one after another.
std::vector<std::string> activation_names(const Node& node) {
  const Attribute* const given = node.attributes.find("activations");
  const std::string usual(usual_activations(node));
  const std::string all = given != nullptr ? given->text() : usual + "," + usual;
  std::vector<std::string> names;
  for (std::size_t first = 0, end = 0; end != std::string::npos; first = end + 1) {
    end = all.find(',', first);
    names.push_back(all.substr(first, end - first));
  }
  return names;
}

std::int64_t activations_per_direction(const Node& node) {
  return 1 + std::ranges::count(usual_activations(node), ',');
}

const char* unless_activations_suffice(const Node& node) {
  const Attribute& direction = node.attributes.at("direction");
  const Attribute* const given = node.attributes.find("activations");
  if (given == nullptr || given->type() != AttributeType::text) return nullptr;
  const std::int64_t needed = activations_per_direction(node) * (direction == "bidirectional" ? 2 : 1);
  return std::ssize(activation_names(node)) < needed ? "too few activations" : nullptr;
}

/// Whether every direction has these activations.
bool has_activations(const Recurrent& layer, std::string_view wanted) {
  const std::vector<std::string> names = activation_names(layer.node.node());
  std::string given;
  for (std::int64_t index = 0; index < layer.directions * activations_per_direction(layer.node.node()); ++index)
    given.append(index > 0 ? "," : "").append(names[index]);
  return given == (layer.directions == 1 ? std::string(wanted) : fill_in("{},{}", wanted, wanted));
}

bool suits_registry(const Recurrent& layer) {
  const Lowering& node = layer.node;
  const bool has_extras = node.has("clip") || node.has(7) || (layer.gates == 4 && node.flag("input_forget"));
  return !has_extras && (has_activations(layer, usual_activations(node.node())) ||
                         (layer.gates == 1 && has_activations(layer, "Relu")));
}

std::vector<Value> weights_in_registry_order(const Recurrent& layer) {
  std::vector<Value> weights{layer.node[1], layer.node[2], layer.bias(0), layer.bias(1)};
  for (Value& weight : weights) weight = in_registry_order(weight, layer.gates, layer.units);
  return weights;
}

/// These give the outputs as `(steps, batch, directions * units)`, and then the last states.
std::vector<Value> by_registry(const Recurrent& layer) {
  const Lowering& node = layer.node;
  Attributes settings{{"reverse", node.text("direction") == "reverse"}};
  if (layer.gates == 1) settings.set("relu", has_activations(layer, "Relu"));
  if (layer.gates == 3) settings.set("reset_first", !node.flag("linear_before_reset"));
  std::vector<Value> inputs{layer.input, layer.hidden};
  if (layer.gates == 4) inputs.push_back(layer.cell);
  inputs.push_back(node.has(4) ? node[4].cast(DType::int64) : Value());
  const bool packs = node.is_weight(1) && node.is_weight(2) && node.is_weight(3);
  return run_with_weights(node, node.type(), settings, std::move(inputs), packs,
                          [&] { return weights_in_registry_order(layer); });
}

/// One direction of an unrolled layer.
class Unrolled {
 public:
  Unrolled(const Recurrent& layer, std::int64_t direction)
      : hidden(layer.hidden.at(0, direction)),
        cell(layer.cell.at(0, direction)),
        layer_(layer),
        direction_(direction),
        names_(activation_names(layer.node.node())) {}

  /// Gives `(steps, batch, units)`.
  Value run() {
    const Lowering& node = layer_.node;
    const Value of_inputs = product_with(layer_.input, node[1].at(0, direction_), own(layer_.bias(0)));
    const std::int64_t steps = layer_.input.extent(0);
    const Value lengths = node.has(4) ? checked_lengths(node[4], steps) : Value();
    std::vector<Value> outputs(steps);
    for (std::int64_t done = 0; done < steps; ++done) {
      const std::int64_t step = direction_ == 1 || node.text("direction") == "reverse" ? steps - 1 - done : done;
      const Value old_hidden = hidden, old_cell = cell;
      advance(of_inputs.at(0, step));
      outputs[step] = hidden.unsqueeze(0);
      if (!node.has(4)) continue;
      const Value goes_on = lengths.with("Greater", lengths.scalar(static_cast<double>(step))).unsqueeze(1);
      outputs[step] = where(goes_on, outputs[step], hidden.scalar(0));
      hidden = where(goes_on, hidden, old_hidden);
      cell = where(goes_on, cell, old_cell);
    }
    return steps > 0 ? concatenate(outputs, 0) : layer_.gate(of_inputs, 0);
  }

  Value hidden;
  Value cell;

 private:
  [[nodiscard]] Value own(const Value& all) const { return all.is_given() ? all.at(0, direction_) : all; }

  static Value product_with(const Value& rows, const Value& weight, const Value& bias) {
    const Value sums = rows.tracer->call("MatMul", {rows, weight.swap(0, 1)});
    return bias.is_given() ? sums + bias : sums;
  }

  [[nodiscard]] Value activate(std::int64_t which, Value x, bool is_gate = true) const {
    if (is_gate && layer_.node.has("clip"))
      x = x.with("Min", x.scalar(layer_.node.real("clip"))).with("Max", x.scalar(-layer_.node.real("clip")));
    const std::string& name = names_[direction_ * activations_per_direction(layer_.node.node()) + which];
    if (name == "Softsign") return softsign(x);
    return name == "Softplus" ? x.map("Activate", {{"activation", "softplus"}}) : x.map(name);
  }

  void advance(const Value& of_input) {
    const Value of_hidden = product_with(hidden, own(layer_.node[2]), own(layer_.bias(1)));
    if (layer_.gates == 3) return advance_gru(of_input, of_hidden);
    if (layer_.gates == 4) return advance_lstm(of_input + of_hidden);
    hidden = activate(0, of_input + of_hidden);
  }

  void advance_gru(const Value& of_input, const Value& of_hidden) {
    const auto gate = [&](std::int64_t index) {
      return activate(0, layer_.gate(of_input, index) + layer_.gate(of_hidden, index));
    };
    const Value bias = layer_.node.has(3) ? layer_.gate(own(layer_.bias(1)), 2) : Value();
    const Value recalled = layer_.node.flag("linear_before_reset")
                               ? gate(1) * layer_.gate(of_hidden, 2)
                               : product_with(gate(1) * hidden, layer_.gate(own(layer_.node[2]), 2, 0), bias);
    const Value proposed = activate(1, layer_.gate(of_input, 2) + recalled);
    hidden = proposed + gate(0) * (hidden - proposed);
  }

  void advance_lstm(const Value& sums) {
    const auto gate = [&](std::int64_t index) {
      const Value sum = layer_.gate(sums, index);
      return activate(0, layer_.node.has(7) ? sum + layer_.gate(own(layer_.node[7]), index) * cell : sum);
    };
    const Value admitted = gate(0);
    const Value kept = layer_.node.flag("input_forget") ? admitted.scalar(1) - admitted : gate(2);
    cell = kept * cell + admitted * activate(1, layer_.gate(sums, 3));
    hidden = gate(1) * activate(2, cell, false);
  }

  const Recurrent& layer_;
  std::int64_t direction_;
  std::vector<std::string> names_;
};

std::vector<Value> by_unrolling(const Recurrent& layer) {
  std::vector<Value> outputs, hidden, cells;
  for (std::int64_t direction = 0; direction < layer.directions; ++direction) {
    Unrolled pass(layer, direction);
    outputs.push_back(pass.run());
    hidden.push_back(pass.hidden.unsqueeze(0));
    cells.push_back(pass.cell.unsqueeze(0));
  }
  return {concatenate(outputs, 2), concatenate(hidden, 0), concatenate(cells, 0)};
}

Value recurrence(Lowering& node) {
  const Recurrent layer(node);
  const std::vector<Value> results = suits_registry(layer) ? by_registry(layer) : by_unrolling(layer);
  for (std::size_t state = 1; state < results.size(); ++state) node.set(state, layer.in_order(results[state]));
  const Value outputs =
      results[0].reshape({layer.input.extent(0), layer.input.extent(1), layer.directions, layer.units});
  return node.flag("layout") ? outputs.swap(0, 1) : outputs.swap(1, 2);
}

}  // namespace

// ONNX's gates are in the orders i, o, f, c and z, r, h; the registry's in PyTorch's.
Value in_registry_order(const Value& weight, std::int64_t gates, std::int64_t units) {
  if (!weight.is_given() || gates == 1) return weight;
  std::vector<Value> parts;
  for (const std::int64_t gate : gates == 4 ? Shape{0, 2, 3, 1} : Shape{1, 0, 2})
    parts.push_back(weight.slice(1, gate * units, (gate + 1) * units));
  return concatenate(parts, 1);
}

// None of the activations that are allowed has an alpha or a beta. `output_sequence` only says that Y may be left out.
#define TENSPAN_RECURS                                                                                             \
  "; activations?: string, activation_alpha?: floats, activation_beta?: floats, clip?: float, hidden_size?: int, " \
  "direction: string = 'forward', layout: int = 0, output_sequence?: int"

Rules recurrent_rules() {
  constexpr std::string_view choices =
      "direction=forward|reverse|bidirectional activations=Sigmoid|Tanh|Relu|Softsign|Softplus";
  return {
      {1, "LSTM(X, W, R, B?, lengths?, h?, c?, P?" TENSPAN_RECURS ", input_forget: int = 0) -> Y, Y_h, Y_c", recurrence,
       choices, unless_activations_suffice},
      {3, "GRU(X, W, R, B?, lengths?, h?" TENSPAN_RECURS ", linear_before_reset: int = 0) -> Y, Y_h", recurrence,
       choices, unless_activations_suffice},
      {1, "RNN(X, W, R, B?, lengths?, h?" TENSPAN_RECURS ") -> Y, Y_h", recurrence, choices,
       unless_activations_suffice},
  };
}

#undef TENSPAN_RECURS

}  // namespace tenspan::detail::runner
