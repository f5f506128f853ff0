#include "fused.hpp"
#include "layer.hpp"
#include "window.hpp"

namespace tenspan::detail::runner {
namespace {

/// A first mean's rounding error may be as large as the spread, so a second pass takes that out.
struct Moments {
  Moments(const Value& x, const Axes& axes) : mean(x.reduce("ReduceMean", axes)), centred(x - mean) {
    const Value error = centred.reduce("ReduceMean", axes);
    mean = mean + error;
    centred = centred - error;
    deviation = centred.reduce("ReduceStd", axes);
  }

  [[nodiscard]] Value variance() const { return deviation.map("Square"); }

  Value mean;
  Value centred;
  Value deviation;
};

Value by_channel(const Lowering& node, std::string_view name, List<Value> inputs, Attributes attributes = {}) {
  for (const Value& weights : std::span(inputs.begin() + 1, inputs.end())) {
    if (weights.shape() != Shape{inputs[0].extent(1)})
      fail<ShapeError>("an input has shape {}, not ({},)", weights.shape(), inputs[0].extent(1));
  }
  attributes.set("epsilon", node.real("epsilon"));
  return node.tracer().call(name, inputs, attributes, order_like(inputs[0]));
}

Value batch_normalised(Lowering& node) {
  const Value x = (node[0].rank() == 1 ? node[0].unsqueeze(1) : node[0]).cast(working_type(node[0].dtype()));
  Value mean = node[3].cast(x.dtype());
  Value variance = node[4].cast(x.dtype());
  if (is_training(node.node())) {
    const Moments own(x, all_axes(x.rank()).without(x.axis(1)));
    const double kept = node.real("momentum");
    node.set(1, (mean * kept + own.mean.reshape(mean.shape()) * (1 - kept)).cast(node[3].dtype()));
    node.set(2, (variance * kept + own.variance().reshape(mean.shape()) * (1 - kept)).cast(node[4].dtype()));
    mean = own.mean.reshape(mean.shape());
    variance = own.variance().reshape(mean.shape());
  }
  return by_channel(node, "BatchNormalization", {x, mean, variance, node[1].cast(x.dtype()), node[2].cast(x.dtype())})
      .cast(node[0].dtype())
      .reshape(node[0].shape());
}

const char* unless_statistics_are_defined(const Node& node) {
  const bool is_defined = node.opset >= 14 ? is_training(node) || node.outputs.size() == 1 : node.outputs.size() == 1;
  return is_defined ? nullptr : "running statistics without 'training_mode'";
}

/// Before opset 21, the weights are for each group, and not for each channel.
Value group_normalised(Lowering& node) {
  const std::int64_t groups = node.integer("num_groups");
  const auto spread = [&](const Value& weights) {
    if (node.opset() >= 21 || groups < 1) return weights;
    return weights.unsqueeze(-1).expand({groups, node[0].extent(1) / groups}).reshape({node[0].extent(1)});
  };
  return by_channel(node, "GroupNormalization", {node[0], spread(node[1]), spread(node[2])}, {{"groups", groups}});
}

Value inverse_deviation(const Value& variance, double epsilon) {
  return (variance + epsilon).map("Sqrt").map("Reciprocal");
}

/// Gives the mean and the inverse of the deviation as the second and the third output.
void set_statistics(Lowering& node, const Value& x, std::int64_t first, DType stashed) {
  if (!node.wants(1) && !node.wants(2)) return;
  const Moments own(x.cast(working_type(x.dtype())), axes_between(first, x.rank()));
  node.set(1, own.mean.cast(stashed));
  node.set(2, inverse_deviation(own.variance(), node.real("epsilon")).cast(stashed));
}

/// The same for the inverse of the root of the mean square, as any output.
void set_inverse_root(Lowering& node, std::size_t output, const Value& x, std::int64_t first) {
  if (!node.wants(output)) return;
  const Value squares = x.cast(working_type(x.dtype())).map("Square");
  const Value mean = squares.reduce("ReduceMean", axes_between(first, x.rank()));
  node.set(output, inverse_deviation(mean, node.real("epsilon")).cast(DType::float32));
}

/// The weights must broadcast to the input's shape.
Value with_weights(const RowNorm& norm, const Value& x, const Value& weight, const Value& bias) {
  if (norm.takes(x, weight, bias)) return norm(x, weight, bias);
  const Value scaled = norm(x).cast(weight.dtype()) * weight.expand(x.shape());
  return bias.is_given() ? scaled + bias.expand(x.shape()) : scaled;
}

Value layer_normalised(Lowering& node) {
  const Value& x = node[0];
  const RowNorm norm{x.axis(node.integer("axis")), node.real("epsilon"), node.type() == "LayerNormalization"};
  if (norm.centres) set_statistics(node, x, norm.first_axis, *dtype_for(node.integer("stash_type")));
  if (!norm.centres) set_inverse_root(node, 1, x, norm.first_axis);
  return with_weights(norm, x, node[1], node[2]);
}

Value skip_normalised(Lowering& node) {
  const bool centres = node.type() == "SkipLayerNormalization";
  const Value& term = node[centres ? 4 : 3];
  Value sum = node[0] + node[1].expand(node[0].shape());
  if (term.is_given()) sum = sum + term.expand(sum.shape());
  node.set(3, sum);
  const RowNorm norm{sum.axis(-1), node.real("epsilon"), centres};
  if (centres) set_statistics(node, sum, norm.first_axis, DType::float32);
  if (!centres) set_inverse_root(node, 2, sum, norm.first_axis);
  return with_weights(norm, sum, node[2], centres ? node[3] : Value());
}

const char* unless_mean_is_unwanted(const Node& node) {
  return has_slot(node.outputs, 1) ? "the output 'mean'" : nullptr;
}

/// A line of zeros stays so.
Value unit_length(Lowering& node) {
  const Value& x = node[0];
  const Value length = node.integer("p") == 1 ? x.map("Abs").reduce("ReduceSum", node.integer("axis"))
                                              : x.reduce("ReduceL2", node.integer("axis"));
  return x / where(length.with("Equal", x.scalar(0)), x.scalar(1), length);
}

Value standardised(Lowering& node) {
  const Moments own(node[0].cast(working_type(node[0].dtype())), node.attribute("axes").integers());
  return (own.centred / (own.deviation + 1e-9)).cast(node[0].dtype());
}

Value locally_normalised(Lowering& node) {
  const Value x = node[0].cast(working_type(node[0].dtype()));
  const std::int64_t size = node.per_axis("size", 1, 1)[0];
  std::vector<std::int64_t> widths(2 * x.rank());
  widths[x.axis(1)] = (size - 1) / 2;
  widths[x.rank() + 1] = size / 2;
  const Value squares = with_border(x.map("Square"), widths, {});
  const Value means =
      squares.view({sliding_window_layout(squares.tensor.layout, {size}, {1})}).reduce("ReduceMean", {-1}).squeeze(-1);
  return (x / (means * node.real("alpha") + node.real("bias")).with("Pow", x.scalar(node.real("beta"))))
      .cast(node[0].dtype());
}

}  // namespace

bool RowNorm::takes(const Value& x, const Value& weight, const Value& bias) const {
  const Shape shape = x.shape().part(first_axis, x.rank());
  const auto fits = [&](const Value& given) { return given.shape() == shape && given.dtype() == x.dtype(); };
  return weight.is_given() && fits(weight) && (!bias.is_given() || (centres && fits(bias)));
}

Value RowNorm::operator()(const Value& x, const Value& weight, const Value& bias) const {
  const Value factors = weight.is_given() ? weight : x.scalar(1).expand(x.shape().part(first_axis, x.rank()));
  const Attributes settings{{"epsilon", epsilon}};
  if (centres) return x.tracer->call("LayerNormalization", {x, factors, bias}, settings);
  return x.tracer->call("RMSNormalization", {x, factors}, settings);
}

bool is_training(const Node& node) {
  return node.opset < 7 ? node.attributes.at("is_test").integer() == 0
                        : node.attributes.at("training_mode").integer() != 0;
}

// Sums are kept in float32 at least, which is as precise as the `stash_type` values that are allowed here.
Rules normalisation_rules() {
  return {
      {6,
       "BatchNormalization(x, scale, bias, mean, variance; epsilon: float = 1e-5, momentum: float = 0.9, "
       "training_mode: int = 0, is_test: int = 0, spatial: int = 1) -> y, running_mean, running_variance",
       batch_normalised, "spatial=1 is_test<7 training_mode>13", unless_statistics_are_defined},
      {6, "InstanceNormalization(x, scale, bias; epsilon: float = 1e-5) -> y",
       [](Lowering& node) { return by_channel(node, node.type(), node.all()); }},
      {18, "GroupNormalization(x, scale, bias; epsilon: float = 1e-5, num_groups: int, stash_type: int = 1) -> y",
       group_normalised, "stash_type=1|10|16"},
      {17,
       "LayerNormalization(x, scale, bias?; axis: int = -1, epsilon: float = 1e-5, stash_type: int = 1) -> y, mean, "
       "inverse",
       layer_normalised, "stash_type=1|10|16"},
      {23, "RMSNormalization(x, scale; axis: int = -1, epsilon: float = 1e-5, stash_type: int = 1) -> y",
       layer_normalised, "stash_type=1|10|16"},
      {1,
       "SimplifiedLayerNormalization(x, scale; axis: int = -1, epsilon: float = 1e-5, stash_type: int = 1) -> y, "
       "inverse",
       layer_normalised, "stash_type=1|10|16"},
      {1,
       "com.microsoft.SkipLayerNormalization(x, skip, gamma, beta?, bias?; epsilon: float = 1e-12) -> y, mean, "
       "inverse, "
       "sum",
       skip_normalised},
      {1,
       "com.microsoft.SkipSimplifiedLayerNormalization(x, skip, gamma, bias?; epsilon: float = 1e-12) -> y, mean, "
       "inverse, sum",
       skip_normalised, "", unless_mean_is_unwanted},
      {1, "LpNormalization(x; axis: int = -1, p: int = 2) -> y", unit_length, "p=1|2"},
      {9, "MeanVarianceNormalization(x; axes: ints = [0, 2, 3]) -> y", standardised},
      {1, "LRN(x; alpha: float = 0.0001, beta: float = 0.75, bias: float = 1, size: int) -> y", locally_normalised},
  };
}

}  // namespace tenspan::detail::runner
