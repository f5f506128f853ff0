// Products and convolutions of 8-bit operands.

#include <tuple>

#include "layer.hpp"
#include "quantisation.hpp"
#include "window.hpp"

namespace tenspan::detail::runner {
namespace {

constexpr Wiring bare_integers{.x_zero = 2, .w = 1, .w_zero = 3};
constexpr Wiring bias_last{.x_scale = 1, .x_zero = 2, .w = 3, .w_scale = 4, .w_zero = 5, .bias = 8, .y_scale = 6};
constexpr Wiring bias_first{.x_scale = 1, .x_zero = 2, .w = 3, .w_scale = 4, .w_zero = 5, .bias = 6, .y_scale = 7};
constexpr Wiring integers_first{.x_scale = 2, .x_zero = 4, .w = 1, .w_scale = 3, .w_zero = 5, .bias = 6};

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
    Value added;
    if (gives_floats && may_absorb && packs_) {
      added = absorb_bias(node_, {x.rank(), x.rank() - 1 - trailing_axes_, channels_}, DType::float32);
      absorb_activation(node_, attributes_);
    }
    if (gives_floats && may_absorb) absorb_quantisation();
    const auto weights = [&] {
      Value bias = flat_reals(bias_);
      if (has_integer_bias()) bias = bias * (flat_reals(x_scale) * flat_reals(w_scale));
      if (added.is_given()) bias = bias.is_given() ? bias + added : added;
      std::vector<Value> all{weight, flat_reals(w_scale), flat(w_zero_)};
      if (bias.is_given()) all.push_back(bias.expand({channels_}));
      return all;
    };
    if (output_) return call(flat_reals(x_scale), output_->scale, output_->zero_point, weights);
    return call(flat_reals(x_scale), {}, {}, weights).cast(x_scale.dtype());
  }

  void absorb_quantisation() {
    const Node* const next = node_.follower();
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

}  // namespace

Value integer_product(Lowering& node, const Wiring& wiring) {
  IntegerLayer layer(node, wiring);
  layer.may_absorb = false;
  return layer.multiply();
}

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
       [](Lowering& node) { return IntegerLayer(node, integers_first).multiply(); }},
      {1, "com.microsoft.DynamicQuantizeMatMul(a, b, b_scale, b_zero_point?, bias?) -> y", product_by_range},
  };
}

#undef TENSPAN_SCALED
#undef TENSPAN_CONVOLVES

}  // namespace tenspan::detail::runner
