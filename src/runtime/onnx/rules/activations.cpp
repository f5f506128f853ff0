#include <map>

#include "fused.hpp"

namespace tenspan::detail::runner {
namespace {

std::optional<Attributes> as_clip(const Node& node, const Lowering& context) {
  Attributes settings{{"activation", "clip"}};
  for (const std::size_t input : {1, 2}) {
    const char* const name = input == 1 ? "alpha" : "beta";
    if (const Attribute* const given = node.attributes.find(input == 1 ? "min" : "max")) settings.set(name, *given);
    if (input >= node.inputs.size() || node.inputs[input] == left_out) continue;
    const Value bound = context.constant(node.inputs[input]);
    if (!bound.is_given() || bound.rank() != 0 || settings.find(name) != nullptr) return {};
    settings.set(name, bound.real());
  }
  const Attribute* const low = settings.find("alpha");
  const Attribute* const high = settings.find("beta");
  return low != nullptr && high != nullptr && low->real() <= high->real() ? std::optional(settings) : std::nullopt;
}

Value activated(Lowering& node) { return node[0].map("Activate", *as_activation(node.node(), node)); }

Value clipped(Lowering& node) {
  const Value& x = node[0];
  if (const auto settings = as_clip(node.node(), node); settings && is_real_float(x.dtype()))
    return x.map("Activate", *settings);
  Value result = x;
  for (const std::size_t input : {1, 2}) {
    const char* const name = input == 1 ? "min" : "max";
    const char* const limit = input == 1 ? "Max" : "Min";
    if (node.has(name)) result = result.with(limit, x.scalar(node.real(name)));
    if (node.has(input)) result = result.with(limit, node[input].reshape({}));
  }
  return result;
}

Value elu_of(const Value& x, double alpha) { return x.map("Activate", {{"activation", "elu"}, {"alpha", alpha}}); }

/// `x * share`, for a share that is 0 at an infinity, where the plain product would be NaN.
Value gated(const Value& x, const Value& share) { return where(share.with("Equal", x.scalar(0)), share, x * share); }

Value sigmoid_gated(Lowering& node) { return gated(node[0], (node[0] * node.real("alpha")).map("Sigmoid")); }

Value swish(Lowering& node) { return node.real("alpha") == 1 ? activated(node) : sigmoid_gated(node); }

Value biased_gelu(Lowering& node) {
  const Value sum = node.has(1) ? node[0] + node[1] : node[0];
  return sum.map("Activate", {{"activation", node.type() == "FastGelu" ? "gelu_tanh" : "gelu"}});
}

Value celu(Lowering& node) {
  const Value& x = node[0];
  return x.map("Relu") +
         ((x / x.scalar(node.real("alpha"))).map("Expm1") * node.real("alpha")).with("Min", x.scalar(0));
}

Value selu(Lowering& node) { return elu_of(node[0], node.real("alpha")) * node.real("gamma"); }

Value mish(Lowering& node) { return gated(node[0], node[0].map("Activate", {{"activation", "softplus"}}).map("Tanh")); }

Value thresholded(Lowering& node) {
  const Value& x = node[0];
  return where(x.with("Greater", x.scalar(node.real("alpha"))), x, x.scalar(0));
}

Value shrunk(Lowering& node) {
  const Value x = is_real_float(node[0].dtype()) ? node[0] : node[0].cast(DType::float64);
  const Value above = where(x.with("Greater", x.scalar(node.real("lambd"))), x + -node.real("bias"), x.scalar(0));
  return where(x.with("Less", x.scalar(-node.real("lambd"))), x + node.real("bias"), above).cast(node[0].dtype());
}

/// Before opset 7, a list of slopes is for the channels.
Value parametric_relu(Lowering& node) {
  const Value& x = node[0];
  const bool by_channel = node.opset() < 7 && node[1].rank() == 1 && x.rank() > 2;
  const Value slopes = by_channel ? node[1].with_trailing_axes(x.rank() - 1) : node[1];
  return is_real_float(x.dtype()) ? x.with("PRelu", slopes) : where(x.with("Less", x.scalar(0)), x * slopes, x);
}

}  // namespace

Value softsign(const Value& x) {
  // Beyond this the result rounds to 1 in any case, and infinity would give NaN.
  const double far = x.dtype() == DType::float16 ? 0x1p15 : 0x1p60;
  const Value near = x.map("Activate", {{"activation", "clip"}, {"alpha", -far}, {"beta", far}});
  return near / (near.map("Abs") + 1);
}

std::optional<Attributes> as_activation(const Node& node, const Lowering& context) {
  static const std::map<std::string_view, std::string_view> names{{"Relu", "relu"},
                                                                  {"LeakyRelu", "leaky_relu"},
                                                                  {"Elu", "elu"},
                                                                  {"Sigmoid", "sigmoid"},
                                                                  {"Tanh", "tanh"},
                                                                  {"Swish", "silu"},
                                                                  {"Gelu", "gelu"},
                                                                  {"HardSigmoid", "hard_sigmoid"},
                                                                  {"HardSwish", "hard_swish"},
                                                                  {"Softplus", "softplus"}};
  if (node.is("Clip")) return as_clip(node, context);
  const auto name = names.find(node.type);
  if (name == names.end() || (node.is("Swish") && node.attributes.at("alpha").real() != 1)) return {};
  if (node.domain == "tenspan" && !premises_hold(node, context)) return {};
  if (node.type == "Gelu" && node.domain != "com.microsoft")
    return Attributes{{"activation", node.attributes.at("approximate").text() == "tanh" ? "gelu_tanh" : "gelu"}};
  Attributes settings = node.attributes;
  settings.set("activation", name->second);
  return settings;
}

Rules activation_rules() {
  return {
      {6, "LeakyRelu(x; alpha: float = 0.01) -> y", activated},
      {6, "Elu(x; alpha: float = 1) -> y", activated},
      {20, "Gelu(x; approximate: string = 'none') -> y", activated, "approximate=none|tanh"},
      {6, "HardSigmoid(x; alpha: float = 0.2, beta: float = 0.5) -> y", activated},
      {14, "HardSwish(x) -> y", activated},
      {1, "Softplus(x) -> y", activated},
      {24, "Swish(x; alpha: float = 1) -> y", swish},
      {6, "Clip(x, min?, max?; min?: float, max?: float) -> y", clipped, "min<11 max<11"},
      {12, "Celu(x; alpha: float = 1) -> y", celu},
      {6, "Selu(x; alpha: float = 1.6732631921768188, gamma: float = 1.0507010221481323) -> y", selu},
      {18, "Mish(x) -> y", mish},
      {1, "Softsign(x) -> y", [](Lowering& node) { return softsign(node[0]); }},
      {10, "ThresholdedRelu(x; alpha: float = 1) -> y", thresholded},
      {9, "Shrink(x; bias: float = 0, lambd: float = 0.5) -> y", shrunk},
      {6, "PRelu(x, slope) -> y", parametric_relu},
      {1, "com.microsoft.Gelu(x) -> y", biased_gelu},
      {1, "com.microsoft.BiasGelu(x, bias) -> y", biased_gelu},
      {1, "com.microsoft.FastGelu(x, bias?) -> y", biased_gelu},
      {1, "com.microsoft.QuickGelu(x; alpha: float = 1.702) -> y", sigmoid_gated},
  };
}

}  // namespace tenspan::detail::runner
