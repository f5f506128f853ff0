#include "chain.hpp"

namespace tenspan::detail::runner {
namespace {

Value draw_from(const Lowering& node, std::string_view name, Attributes attributes, const Shape& shape, DType dtype) {
  attributes.set("shape", shape);
  attributes.set("dtype", dtype);
  return node.tracer().run(standard_operator(name, attributes), {}, StepKind::random)[0];
}

Value random_tensor(Lowering& node) {
  const Shape shape = node.has(0) ? node[0].shape() : node.attribute("shape").integers();
  const DType dtype = node.dtype("dtype", node[0].dtype());
  if (node.has("mean"))
    return draw_from(node, "RandomNormal", {{"mean", node.real("mean")}, {"scale", node.real("scale")}}, shape, dtype);
  return draw_from(node, "RandomUniform", {{"low", node.real("low")}, {"high", node.real("high")}}, shape, dtype);
}

Value fractions_like(const Lowering& node, const Value& x) {
  return draw_from(node, "RandomUniform", {}, x.shape(), working_type(x.dtype()));
}

Value coin_tosses(Lowering& node) {
  const Value fractions = fractions_like(node, node[0]);
  return fractions.with("Less", node[0].cast(fractions.dtype())).cast(node.dtype("dtype", node[0].dtype()));
}

/// The largest of the logits with Gumbel noise added has their distribution. No fraction is 0, so the noise is finite.
Value drawn_classes(Lowering& node) {
  const Value logits = node[0].cast(working_type(node[0].dtype()));
  if (logits.rank() != 2) fail<ShapeError>("the input has shape {}, not (batch, classes)", logits.shape());
  const Shape shape{logits.extent(0), node.integer("sample_size"), logits.extent(1)};
  Chain noise(node, draw_from(node, "RandomUniform", {{"low", 1e-30}}, shape, logits.dtype()));
  const Value scores = noise.then("Log").then("Neg").then("Log").then_from("Sub", logits.unsqueeze(1)).result();
  return scores.apply("ArgMax", {{"axis", 2}, {"keepdims", 0}}).cast(node.dtype("dtype"));
}

/// Opsets 7 to 11 have no way to ask for training. Before opset 10, the mask has the data's type.
Value dropped_out(Lowering& node) {
  const Value& x = node[0];
  const bool trains = node.opset() < 7 ? !node.flag("is_test") : node.has(2) && node[2].integer() != 0;
  const double ratio = !trains ? 0 : node.has(1) ? node[1].real() : node.real("ratio");
  if (!(ratio >= 0 && ratio < 1)) fail<ValueError>("the ratio {} is not from 0 to less than 1", ratio);
  const DType mask_type = node.opset() < 10 ? x.dtype() : DType::boolean;
  if (ratio == 0) {
    node.set(1, x.scalar(1).cast(mask_type).expand(x.shape()));
    return x;
  }
  const Value fractions = fractions_like(node, x);
  const Value kept = fractions.with("GreaterOrEqual", fractions.scalar(ratio));
  node.set(1, kept.cast(mask_type));
  return where(kept, x * (1 / (1 - ratio)), x.scalar(0));
}

}  // namespace

Rules random_rules() {
  Rules rules{
      {1, "RandomNormal(; dtype: int = 1, mean: float = 0, scale: float = 1, seed?: float, shape: ints) -> y",
       random_tensor},
      {1, "RandomNormalLike(x; dtype?: int, mean: float = 0, scale: float = 1, seed?: float) -> y", random_tensor},
      {1, "RandomUniform(; dtype: int = 1, low: float = 0, high: float = 1, seed?: float, shape: ints) -> y",
       random_tensor},
      {1, "RandomUniformLike(x; dtype?: int, low: float = 0, high: float = 1, seed?: float) -> y", random_tensor},
      {15, "Bernoulli(x; dtype?: int, seed?: float) -> y", coin_tosses},
      {7, "Multinomial(x; dtype: int = 6, sample_size: int = 1, seed?: float) -> y", drawn_classes, "dtype=6|7"},
      {6, "Dropout(x, ratio?, training_mode?; is_test: int = 0, ratio: float = 0.5, seed?: int) -> y, mask",
       dropped_out, "is_test<7 ratio<12"},
  };
  for (Rule& rule : rules) rule.never_folds = true;
  return rules;
}

}  // namespace tenspan::detail::runner
