// Products and convolutions of 8-bit operands, and the layers that ONNX Runtime's quantiser builds on them.

#include <algorithm>
#include <tuple>

#include "layer.hpp"
#include "quantisation.hpp"
#include "window.hpp"

namespace tenspan::detail::runner {
namespace {

/// Which of a node's inputs each operand is.
struct Wiring {
  static constexpr std::size_t none = 99;

  std::size_t x = 0, x_scale = none, x_zero = none;
  std::size_t w = none, w_scale = none, w_zero = none;
  std::size_t bias = none;
  /// Its zero point is the next.
  std::size_t y_scale = none;
};

constexpr Wiring bare_integers{.x_zero = 2, .w = 1, .w_zero = 3};
constexpr Wiring bias_last{0, 1, 2, 3, 4, 5, 8, 6};
constexpr Wiring bias_first{0, 1, 2, 3, 4, 5, 6, 7};

/// The result is int32 without `x_scale`, float without an output's scale, and else quantised. A bias of integers is
/// added to the sums, and one of floats to what they stand for.
class IntegerLayer {
 public:
  IntegerLayer(Lowering& node, const Wiring& wiring)
      : x(node[wiring.x]),
        x_scale(node[wiring.x_scale]),
        x_zero(node[wiring.x_zero]),
        w(needed_input(node, wiring.w)),
        w_scale(wiring.w_scale != Wiring::none ? needed_input(node, wiring.w_scale) : Value()),
        node_(node),
        w_zero_(node[wiring.w_zero]),
        bias_(node[wiring.bias]),
        packs_(node.is_weight(wiring.w) && node.is_weight(wiring.w_scale) && node.is_weight(wiring.w_zero) &&
               node.is_weight(wiring.bias) && (!has_integer_bias() || node.is_weight(wiring.x_scale))) {
    if (wiring.x_scale != Wiring::none) needed_input(node, wiring.x_scale);
    if (node.has(wiring.y_scale)) output_.emplace(node, wiring.y_scale, x.dtype());
  }

  Value convolve() {
    if (w.rank() < 3) fail<ShapeError>("the weight has shape {}, with no axes for a kernel", w.shape());
    NodeWindow window(node_, w.shape().part(2, w.rank()));
    if (node_.has("kernel_shape") && node_.per_axis("kernel_shape", window.kernel.size(), 1) != window.kernel)
      fail<ShapeError>("'kernel_shape' is not that of a weight of shape {}", w.shape());
    window.pad_if_asked(node_);
    attributes_ = window.attributes();
    attributes_.set("groups", node_.integer("group"));
    name_ = "QuantizedConv";
    channels_ = w.extent(0);
    trailing_axes_ = x.rank() - 2;
    order_ = channels_last(x.rank());
    return run(w);
  }

  /// As `MatMul` does.
  Value multiply() {
    if (x.rank() == 0 || w.rank() == 0) fail<ShapeError>("cannot multiply {} by {}", x.shape(), w.shape());
    const bool is_row = x.rank() == 1 && w.rank() != 2;
    const bool is_column = w.rank() == 1;
    may_absorb = may_absorb && !is_row && !is_column;
    if (is_row) x = x.unsqueeze(0);
    if (is_column) w = w.unsqueeze(1);
    const bool is_one_matrix = product(w.shape(), 0, w.rank() - 2) == 1 && w.rank() <= x.rank();
    if (is_one_matrix) w = w.squeeze(axes_between(0, w.rank() - 2));
    channels_ = w.extent(-1);
    const bool is_linear = w.rank() == 2 && (packs_ || bias_.is_given() || x.rank() != 2);
    name_ = is_linear ? "QuantizedLinear" : "QuantizedMatMul";
    packs_ = packs_ && is_linear;
    const Value result = run(is_linear ? w.swap(0, 1) : w);
    const Value rows = is_row ? result.squeeze(-2) : result;
    return is_column ? rows.squeeze(-1) : rows;
  }

  Value x, x_scale, x_zero, w, w_scale;
  /// Whether the result is the node's, so that the work of the nodes after it may be done too.
  bool may_absorb = true;

 private:
  [[nodiscard]] bool has_integer_bias() const { return bias_.is_given() && bias_.dtype() == DType::int32; }
  [[nodiscard]] bool is_convolution() const { return trailing_axes_ > 0; }

  static bool is_single_or_absent(const Value& value) { return !value.is_given() || value.size() == 1; }
  [[nodiscard]] bool is_per_channel(const Value& value) const {
    return is_single_or_absent(value) || (value.size() == channels_ && value.extent(-1) == channels_);
  }
  static Value flat(const Value& value) { return value.is_given() ? value.reshape({value.size()}) : value; }
  static Value flat_reals(const Value& value) { return value.is_given() ? flat(value).cast(DType::float32) : value; }

  /// These two line an operand up with the result.
  [[nodiscard]] Value by_channel(const Value& value) const {
    return value.rank() == 1 ? value.with_trailing_axes(1 + trailing_axes_) : value;
  }
  static Value by_row(const Value& value) {
    return value.size() == 1 ? value.reshape({}) : value.rank() == 1 ? value.unsqueeze(1) : value;
  }

  Value run(const Value& weight) {
    if (!is_byte(x.dtype()) || !is_byte(w.dtype()))
      fail<TypeError>("the operands are {} and {}, not int8 or uint8", x.dtype(), w.dtype());
    const bool has_usual_zeros = is_single_or_absent(x_zero) && is_per_channel(w_zero_);
    const bool has_usual_scales = is_single_or_absent(x_scale) && is_per_channel(w_scale) && is_per_channel(bias_) &&
                                  (name_ != "QuantizedMatMul" || !bias_.is_given());
    if (is_convolution() && !(has_usual_zeros && has_usual_scales))
      fail<ShapeError>("the input needs one scale and zero point, and the weight one or {}, as does a bias", channels_);
    // A gradient reaches the scales and the bias only through steps of their own.
    if (has_usual_zeros && has_usual_scales && x_scale.is_given() && (output_ || node_.walk().optimizes()))
      return fused(weight);
    const Value sums = has_usual_zeros ? call({}, {}, {}, [&] { return std::vector{weight, {}, flat(w_zero_)}; })
                                       : sums_of_wide_integers();
    return x_scale.is_given() ? scaled_in_steps(sums) : sums;
  }

  Value call(const Value& scale, const Value& y_scale, const Value& y_zero, FunctionRef<std::vector<Value>()> weights) {
    std::vector<Value> inputs{x, scale, flat(x_zero), y_scale, y_zero};
    if (!packs_) {
      for (const Value& weight : weights()) inputs.push_back(weight);
      return node_.tracer().call(name_, inputs, attributes_, order_);
    }
    // Whether the scales are packed too depends on the shapes of the input's own.
    Attributes variant = attributes_;
    variant.set("scaled", Shape{scale.is_given() ? 1 : 0});
    const Operator packed = node_.walk().program.packed(node_.node(), node_.last(), variant, [&] {
      return holding_weights(name_, attributes_, inputs.size(), weights());
    });
    return node_.tracer().run(packed, inputs, StepKind::plain, order_)[0];
  }

  Value fused(const Value& weight) {
    const bool gives_floats = !output_ && x_scale.dtype() == DType::float32;
    const Value added = gives_floats && may_absorb && packs_ ? absorb_sum_and_activation() : Value();
    if (gives_floats && may_absorb) absorb_quantisation();
    const auto weights = [&] {
      Value bias = flat_reals(bias_);
      if (has_integer_bias()) bias = bias * (flat_reals(x_scale) * flat_reals(w_scale));
      if (added.is_given()) bias = bias.is_given() ? bias + flat(added) : flat(added);
      std::vector<Value> all{weight, flat_reals(w_scale), flat(w_zero_)};
      if (bias.is_given()) all.push_back(bias.expand({channels_}));
      return all;
    };
    if (output_) return call(flat_reals(x_scale), output_->scale, output_->zero_point, weights);
    return call(flat_reals(x_scale), {}, {}, weights).cast(x_scale.dtype());
  }

  /// The constant that a node adds to each channel, if it does that.
  [[nodiscard]] Value added_to_channels(const Node& next) const {
    if (!next.is("Add") || next.opset < 7) return {};
    const Value terms = node_.constant(next.inputs[next.inputs[0] == node_.last().outputs[0] ? 1 : 0]);
    const bool fits = terms.is_given() && terms.dtype() == DType::float32 && terms.rank() <= x.rank() &&
                      terms.rank() > trailing_axes_ && terms.size() == channels_ &&
                      terms.extent(-1 - trailing_axes_) == channels_;
    return fits ? terms : Value();
  }

  /// The node that has the result so far as its first input, and is its only reader.
  [[nodiscard]] const Node* next_in_line() const {
    const Node* const next = node_.follower();
    return next != nullptr && next->inputs[0] == node_.last().outputs[0] ? next : nullptr;
  }

  Value absorb_sum_and_activation() {
    const Value added = node_.follower() != nullptr ? added_to_channels(*node_.follower()) : Value();
    if (added.is_given()) node_.absorb_follower();
    if (const auto activation = next_in_line() != nullptr ? as_activation(*next_in_line(), node_) : std::nullopt) {
      for (const auto& [name, value] : *activation) attributes_.set(name, value);
      node_.absorb_follower();
    }
    return added;
  }

  void absorb_quantisation() {
    const Node* const next = next_in_line();
    if (next == nullptr || next->type != "QuantizeLinear" || next->inputs.size() < 3 || next->narrow_type != 0) return;
    const Value scale = node_.constant(next->inputs[1]);
    const Value zero = node_.constant(next->inputs[2]);
    if (!scale.is_given() || !zero.is_given() || scale.size() != 1 || zero.size() != 1 ||
        scale.dtype() != DType::float32 || !is_byte(zero.dtype()) || next->attributes.find("precision") != nullptr)
      return;
    output_.emplace(scale, zero);
    node_.absorb_follower();
  }

  /// For zero points that differ from row to row, or from matrix to matrix.
  [[nodiscard]] Value sums_of_wide_integers() const {
    const Value left =
        x_zero.is_given() ? x.cast(DType::int32) - by_row(x_zero).cast(DType::int32) : x.cast(DType::int32);
    const Value right = w_zero_.is_given() ? w.cast(DType::int32) - w_zero_.cast(DType::int32) : w.cast(DType::int32);
    return node_.tracer().call("MatMul", {left, right});
  }

  [[nodiscard]] Value scaled_in_steps(const Value& sums) const {
    const Value whole = has_integer_bias() ? sums + by_channel(bias_) : sums;
    const Value scales = w_scale.size() == 1 ? w_scale.reshape({}) : by_channel(w_scale);
    Value reals = whole.cast(DType::float32) * (by_row(x_scale).cast(DType::float32) * scales.cast(DType::float32));
    if (bias_.is_given() && !has_integer_bias()) reals = reals + by_channel(bias_).cast(DType::float32);
    return output_ ? output_->quantise(reals) : reals.cast(x_scale.dtype());
  }

  Lowering& node_;
  Value w_zero_, bias_;
  bool packs_;
  std::optional<Scaling> output_;
  std::string_view name_;
  Attributes attributes_;
  std::int64_t channels_ = 0;
  /// How many of the result's axes follow its channels.
  std::int64_t trailing_axes_ = 0;
  Axes order_;
};

Value integer_gemm(Lowering& node) {
  IntegerLayer layer(node, bias_first);
  if (layer.x.rank() != 2 || layer.w.rank() != 2)
    fail<ShapeError>("the shapes {} and {} are not both of matrices", layer.x.shape(), layer.w.shape());
  if (node.flag("transA")) layer.x = layer.x.swap(0, 1);
  if (node.flag("transB")) layer.w = layer.w.swap(0, 1);
  layer.w_scale = layer.w_scale * node.real("alpha");
  return layer.multiply();
}

Value product_by_range(Lowering& node) {
  IntegerLayer layer(node, {.w = 1, .w_scale = 2, .w_zero = 3, .bias = 4});
  const std::vector<Value> input = quantised_by_range(node[0]);
  std::tie(layer.x, layer.x_scale, layer.x_zero) = std::tie(input[0], input[1], input[2]);
  return layer.multiply();
}

/// Which keys each query sees, from lengths or from a mask of two or three axes; or nothing.
Value seen_keys(const Lowering& node, std::int64_t queries, std::int64_t keys) {
  const Value places = node.tracer().counting(keys);
  Value seen;
  if (node.has(5)) {
    const Value mask = node[5].cast(DType::int64);
    if (mask.rank() == 0 || mask.rank() > 3 || mask.extent(0) != node[0].extent(0))
      fail<ShapeError>("the mask has shape {}, not (batch,), (batch, keys) or (batch, queries, keys)", mask.shape());
    seen = mask.rank() == 1 ? places.with("Less", mask.with_trailing_axes(4))
                            : mask.with("Greater", mask.scalar(0)).unsqueeze(axes_between(1, 5 - mask.rank()));
  }
  if (!node.flag("unidirectional")) return seen;
  const Value reach = node.tracer().counting(queries).unsqueeze(1) + static_cast<double>(keys - queries);
  return seen.is_given() ? seen.with("And", places.with("LessOrEqual", reach)) : places.with("LessOrEqual", reach);
}

Value integer_attention(Lowering& node) {
  IntegerLayer layer(node, {0, 3, 6, 1, 4, 7, 2});
  layer.may_absorb = false;
  const Value all = layer.multiply();
  const std::int64_t heads = node.integer("num_heads");
  if (all.rank() != 3 || heads < 1)
    fail<ShapeError>("an input of shape {} cannot have {} heads", node[0].shape(), heads);
  const Value parts =
      all.reshape({all.extent(0), all.extent(1), 3, heads, all.extent(2) / 3 / heads}).permute({2, 0, 3, 1, 4});
  const Value known = node.has(8) ? concatenate({node[8], parts.slice(0, 1, 3)}, 3) : parts.slice(0, 1, 3);
  node.set(1, known);
  const Value seen = seen_keys(node, all.extent(1), known.extent(3));
  const Value mask = seen.is_given() ? where(seen, all.scalar(0), all.scalar(node.real("mask_filter_value"))) : seen;
  const Attributes settings = node.real("scale") != 0 ? Attributes{{"scale", node.real("scale")}} : Attributes();
  const Value result =
      node.tracer().call("Attention", {parts.at(0, 0), known.at(0, 0), known.at(0, 1), mask}, settings);
  return result.swap(1, 2).reshape(all.shape().with(2, all.extent(2) / 3));
}

/// The weights of a DynamicQuantizeLSTM as floats, and its biases, with the gates in the registry's order.
std::vector<Value> recurrent_weights(const Lowering& node, std::int64_t units) {
  const auto reals = [&](std::size_t weight, std::size_t scale) {
    const auto by_gate = [&](std::size_t input) {
      return needed_input(node, input).with_trailing_axes(3).cast(DType::float32);
    };
    return (node[weight].swap(1, 2).cast(DType::float32) - by_gate(scale + 1)) * by_gate(scale);
  };
  std::vector<Value> weights{reals(1, 8), reals(2, 10)};
  if (node.has(3))
    weights.insert(weights.end(), {node[3].slice(1, 0, 4 * units), node[3].slice(1, 4 * units, INT64_MAX)});
  for (Value& weight : weights) {
    if (weight.extent(1) != 4 * units)
      fail<ShapeError>("a weight or a bias has {} gates, not {}", weight.extent(1), 4 * units);
    const auto gates = [&](std::int64_t first, std::int64_t end) {
      return weight.slice(1, first * units, end * units);
    };
    weight = concatenate({gates(0, 1), gates(2, 4), gates(1, 2)}, 1);
  }
  return weights;
}

/// It runs the float layer, whose one kernel for all steps outruns a quantisation and a product for each.
Value integer_lstm(Lowering& node) {
  const std::int64_t directions = node.text("direction") == "bidirectional" ? 2 : 1;
  if (node[0].rank() != 3 || node[1].rank() != 3 || node[2].rank() != 3 || node[2].extent(0) != directions)
    fail<ShapeError>("X, W and R have the shapes {}, {} and {}", node[0].shape(), node[1].shape(), node[2].shape());
  const std::int64_t units = node[2].extent(2) / 4;
  const auto state = [&](std::size_t input) {
    return node.has(input) ? node[input] : node[0].scalar(0).expand({directions, node[0].extent(1), units});
  };
  std::vector<Value> inputs{node[0], state(5), state(6), node.has(4) ? node[4].cast(DType::int64) : Value()};
  const Attributes settings{{"reverse", node.text("direction") == "reverse"}};
  const bool packs =
      std::ranges::all_of(Shape{1, 2, 3, 8, 9, 10, 11}, [&](std::size_t input) { return node.is_weight(input); });
  const auto pack = [&] { return holding_weights("LSTM", settings, inputs.size(), recurrent_weights(node, units)); };
  const Operator op = packs ? node.walk().program.packed(node.node(), node.node(), settings, pack)
                            : standard_operator("LSTM", settings);
  if (!packs) std::ranges::copy(recurrent_weights(node, units), std::back_inserter(inputs));
  const std::vector<Value> results = node.tracer().run(op, inputs);
  node.set(1, results[1]);
  node.set(2, results[2]);
  return results[0].reshape({node[0].extent(0), node[0].extent(1), directions, units}).swap(1, 2);
}

const char* unless_lstm_is_usual(const Node& node) {
  const Attribute* const activations = node.attributes.find("activations");
  if (activations != nullptr && *activations != "Sigmoid,Tanh,Tanh" &&
      *activations != "Sigmoid,Tanh,Tanh,Sigmoid,Tanh,Tanh")
    return "other activations than the default ones";
  return node.inputs.size() > 7 && node.inputs[7] != left_out ? "peepholes" : nullptr;
}

}  // namespace

#define TENSPAN_CONVOLVES "; " TENSPAN_WINDOWED ", group: int = 1, kernel_shape?: ints) -> y"
#define TENSPAN_SCALED "(x, x_scale, x_zero_point, w, w_scale, w_zero_point"

Rules integer_layer_rules() {
  return {
      {10, "MatMulInteger(a, b, a_zero_point?, b_zero_point?) -> y",
       [](Lowering& node) { return IntegerLayer(node, bare_integers).multiply(); }},
      {10, "ConvInteger(x, w, x_zero_point?, w_zero_point?" TENSPAN_CONVOLVES,
       [](Lowering& node) { return IntegerLayer(node, bare_integers).convolve(); }, padding_choices,
       unless_window_is_possible},
      {10, "QLinearMatMul" TENSPAN_SCALED ", y_scale, y_zero_point) -> y",
       [](Lowering& node) { return IntegerLayer(node, bias_last).multiply(); }},
      {10, "QLinearConv" TENSPAN_SCALED ", y_scale, y_zero_point, bias?" TENSPAN_CONVOLVES,
       [](Lowering& node) { return IntegerLayer(node, bias_last).convolve(); }, padding_choices,
       unless_window_is_possible},
      {1, "tenspan.IntegerMatMul" TENSPAN_SCALED ") -> y",
       [](Lowering& node) { return IntegerLayer(node, bias_first).multiply(); }},
      {1, "tenspan.IntegerConv" TENSPAN_SCALED ", bias?" TENSPAN_CONVOLVES,
       [](Lowering& node) { return IntegerLayer(node, bias_first).convolve(); }},
      {1,
       "com.microsoft.QGemm" TENSPAN_SCALED
       ", bias?, y_scale?, y_zero_point?; alpha: float = 1, transA: int = 0, transB: int = 0) -> y",
       integer_gemm},
      {1, "com.microsoft.MatMulIntegerToFloat(a, b, a_scale, b_scale, a_zero_point?, b_zero_point?, bias?) -> y",
       [](Lowering& node) { return IntegerLayer(node, {0, 2, 4, 1, 3, 5, 6}).multiply(); }},
      {1, "com.microsoft.DynamicQuantizeMatMul(a, b, b_scale, b_zero_point?, bias?) -> y", product_by_range},
      {1,
       "com.microsoft.QAttention(x, w, bias, x_scale, w_scale, mask?, x_zero_point?, w_zero_point?, past?; "
       "num_heads: int, unidirectional: int = 0, scale: float = 0, mask_filter_value: float = -10000, do_rotary?: int, "
       "past_present_share_buffer?: int) -> y, present",
       integer_attention, "do_rotary=0 past_present_share_buffer=0"},
      {1,
       "com.microsoft.DynamicQuantizeLSTM(X, W, R, B?, lengths?, h?, c?, P?, W_scale?, W_zero_point?, R_scale?, "
       "R_zero_point?; activations?: string, activation_alpha?: floats, activation_beta?: floats, hidden_size?: int, "
       "direction: string = 'forward', input_forget?: int) -> Y, Y_h, Y_c",
       integer_lstm, "direction=forward|reverse|bidirectional input_forget=0", unless_lstm_is_usual},
  };
}

#undef TENSPAN_SCALED
#undef TENSPAN_CONVOLVES

}  // namespace tenspan::detail::runner
