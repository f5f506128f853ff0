#include "../lowering.hpp"

namespace tenspan::detail::runner {
namespace {

/// The node's loss for `(batch, classes, ...)` logarithms of probabilities.
Value loss_of_logarithms(const Lowering& node, const Value& logarithms) {
  const Shape& shape = logarithms.shape();
  if (node[1].shape() != shape.without(1))
    fail<ShapeError>("the targets have shape {}, but the input {} needs {}", node[1].shape(), shape, shape.without(1));
  if (node.has(2) && node[2].shape() != Shape{shape[1]})
    fail<ShapeError>("the weights have shape {}, not ({},)", node[2].shape(), shape[1]);
  Tracer& tracer = node.tracer();
  const Value given = node[1].as_indices();
  const Value counts =
      node.has("ignore_index") ? given.with("NotEqual", tracer.integers({node.integer("ignore_index")}, {})) : Value();
  const auto unless_ignored = [&](const Value& values) {
    return counts.is_given() ? where(counts, values, values.scalar(0)) : values;
  };
  const Value targets = checked_lengths(unless_ignored(given), shape[1] - 1);
  Value losses = tracer.call("GatherElements", {logarithms, targets.unsqueeze(1)}, {{"axis", 1}}).squeeze(1).map("Neg");
  const Value weights =
      node.has(2) ? node[2].cast(losses.dtype()).gather(targets, 0) : losses.scalar(1).expand(losses.shape());
  losses = unless_ignored(node.has(2) ? losses * weights : losses);
  if (node.text("reduction") == "none") return losses;
  const auto total = [](const Value& values) {
    return values.reduce("ReduceSum", all_axes(values.rank())).reshape({});
  };
  return node.text("reduction") == "sum" ? total(losses) : total(losses) / total(unless_ignored(weights));
}

Value classification_loss(Lowering& node) {
  const DType dtype = node[0].dtype();
  if (!is_real_float(dtype)) fail<TypeError>("the input is {}, not of floats", dtype);
  if (node[0].rank() < 2) fail<ShapeError>("the input has shape {}, not (batch, classes, ...)", node[0].shape());
  Value logarithms = node[0].cast(working_type(dtype));
  if (node.type() == "SoftmaxCrossEntropyLoss") logarithms = logarithms.apply("LogSoftmax", {{"axis", 1}});
  if (node.wants(1)) node.set(1, logarithms.cast(dtype));
  return loss_of_logarithms(node, logarithms).cast(dtype);
}

}  // namespace

Rules loss_rules() {
  constexpr std::string_view choices = "reduction=none|sum|mean";
  return {
      {12, "NegativeLogLikelihoodLoss(x, targets, weights?; ignore_index?: int, reduction: string = 'mean') -> loss",
       classification_loss, choices},
      {12,
       "SoftmaxCrossEntropyLoss(x, targets, weights?; ignore_index?: int, reduction: string = 'mean') -> loss, "
       "logarithms",
       classification_loss, choices},
  };
}

}  // namespace tenspan::detail::runner
