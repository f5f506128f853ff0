#include <limits>

#include "chain.hpp"

namespace tenspan::detail::runner {
namespace {

Value same_unary(Lowering& node) { return node[0].map(node.type()); }

/// For the operators that are steps of a chain.
Value chained_unary(Lowering& node) { return Chain(node, node[0]).then(node.type()).then_followers(node).result(); }

/// Before opset 7, the second operand broadcasts only on request, and may start at any axis of the first.
Value second_operand(const Lowering& node) {
  if (node.opset() >= 7) return node[1];
  const bool broadcasts = node.has("broadcast") && node.flag("broadcast");
  if (!broadcasts && node[0].shape() != node[1].shape())
    fail<ShapeError>("the shapes {} and {} differ, and 'broadcast' is not set", node[0].shape(), node[1].shape());
  if (!broadcasts || !node.has("axis")) return node[1];
  return node[1].with_trailing_axes(std::max(node[1].rank(), node[0].rank() - node[0].axis(node.integer("axis"))));
}

Value old_binary(Lowering& node) { return node[0].with(node.type(), second_operand(node)); }

/// The chain starts from the operand that is likelier to have the result's shape and to vary.
Value chained_binary(Lowering& node) {
  const Value& left = node[0];
  const Value right = second_operand(node);
  const bool turns = is_real_float(left.dtype()) && left.dtype() == right.dtype() && !right.is_fixed() &&
                     (left.is_fixed() || left.size() == 1) && left.size() <= right.size();
  Chain chain(node, turns ? right : left);
  turns ? chain.then_from(node.type(), left) : chain.then(node.type(), right);
  return chain.then_followers(node).result();
}

Value same_binary(Lowering& node) { return node[0].with(node.type(), node[1], node.node().attributes); }

Value raised(Lowering& node) {
  const Value& base = node[0];
  const Value exponent = second_operand(node);
  if (exponent.is_fixed() && exponent.size() == 1 && exponent.rank() <= base.rank() && exponent.real() == 2)
    return Chain(node, base).then("Square").then_followers(node).result();
  const bool widens =
      base.dtype() != exponent.dtype() && (is_real_float(base.dtype()) || is_real_float(exponent.dtype()));
  const DType common = widens ? DType::float64 : base.dtype();
  return base.cast(common).with("Pow", exponent.cast(common)).cast(base.dtype());
}

Value extreme_of_all(Lowering& node) {
  Value total = node[0];
  for (std::size_t input = 1; input < node.all().size(); ++input) total = total.with(node.type(), node[input]);
  return total;
}

Value sum_or_mean(Lowering& node) {
  const auto widened = [&](std::size_t input) { return node[input].cast(working_type(node[input].dtype())); };
  Value total = widened(0);
  for (std::size_t input = 1; input < node.all().size(); ++input) total = total + widened(input);
  if (node.type() == "Mean") total = total / total.scalar(static_cast<double>(node.all().size()));
  return total.cast(node[0].dtype());
}

Value infinite(Lowering& node) {
  const bool above = node.flag("detect_positive");
  if (above && node.flag("detect_negative")) return node[0].map("IsInf");
  const double endless = std::numeric_limits<double>::infinity();
  if (!above && !node.flag("detect_negative")) return node[0].with("Greater", node[0].scalar(endless));
  return node[0].with("Equal", node[0].scalar(above ? endless : -endless));
}

Value reinterpreted(Lowering& node) {
  const DType to = node.dtype("to");
  if (size_of(to) != size_of(node[0].dtype())) fail<TypeError>("{} and {} differ in size", node[0].dtype(), to);
  const bool needs_care = to == DType::boolean || node[0].dtype() == DType::complex64;
  Value result = needs_care ? node[0].apply("Clone") : node[0];
  result.tensor.dtype = to == DType::boolean ? DType::uint8 : to;
  return result.cast(to);
}

}  // namespace

// `saturate` and `round_mode` bear only on 8-bit floats, which are refused.
Rules arithmetic_rules() {
  constexpr std::string_view old_flags = "axis<7 broadcast<7";
  return {
      {6, "Abs(x) -> y", same_unary},
      {7, "Acos(x) -> y", same_unary},
      {9, "Acosh(x) -> y", same_unary},
      {7, "Asin(x) -> y", same_unary},
      {9, "Asinh(x) -> y", same_unary},
      {7, "Atan(x) -> y", same_unary},
      {9, "Atanh(x) -> y", same_unary},
      {18, "BitwiseNot(x) -> y", same_unary},
      {6, "Ceil(x) -> y", same_unary},
      {7, "Cos(x) -> y", same_unary},
      {9, "Cosh(x) -> y", same_unary},
      {9, "Erf(x) -> y", same_unary},
      {6, "Exp(x) -> y", chained_unary},
      {6, "Floor(x) -> y", same_unary},
      {9, "IsNaN(x) -> y", same_unary},
      {6, "Log(x) -> y", chained_unary},
      {6, "Neg(x) -> y", chained_unary},
      {1, "Not(x) -> y", same_unary},
      {6, "Reciprocal(x) -> y", same_unary},
      {6, "Relu(x) -> y", same_unary},
      {11, "Round(x) -> y", same_unary},
      {6, "Sigmoid(x) -> y", same_unary},
      {9, "Sign(x) -> y", same_unary},
      {7, "Sin(x) -> y", same_unary},
      {9, "Sinh(x) -> y", same_unary},
      {6, "Sqrt(x) -> y", chained_unary},
      {7, "Tan(x) -> y", same_unary},
      {6, "Tanh(x) -> y", same_unary},
      {6, "Add(a, b; axis?: int, broadcast?: int) -> y", chained_binary, old_flags},
      {6, "Sub(a, b; axis?: int, broadcast?: int) -> y", chained_binary, old_flags},
      {6, "Mul(a, b; axis?: int, broadcast?: int) -> y", chained_binary, old_flags},
      {6, "Div(a, b; axis?: int, broadcast?: int) -> y", chained_binary, old_flags},
      {1, "And(a, b; axis?: int, broadcast?: int) -> y", old_binary, old_flags},
      {1, "Or(a, b; axis?: int, broadcast?: int) -> y", old_binary, old_flags},
      {1, "Xor(a, b; axis?: int, broadcast?: int) -> y", old_binary, old_flags},
      {1, "Equal(a, b; axis?: int, broadcast?: int) -> y", old_binary, old_flags},
      {1, "Greater(a, b; axis?: int, broadcast?: int) -> y", old_binary, old_flags},
      {1, "Less(a, b; axis?: int, broadcast?: int) -> y", old_binary, old_flags},
      {1, "Pow(a, b; axis?: int, broadcast?: int) -> y", raised, old_flags},
      {12, "GreaterOrEqual(a, b) -> y", same_binary},
      {12, "LessOrEqual(a, b) -> y", same_binary},
      {18, "BitwiseAnd(a, b) -> y", same_binary},
      {18, "BitwiseOr(a, b) -> y", same_binary},
      {18, "BitwiseXor(a, b) -> y", same_binary},
      {11, "BitShift(a, b; direction: string) -> y", same_binary, "direction=LEFT|RIGHT"},
      {10, "Mod(a, b; fmod: int = 0) -> y", same_binary},
      {6, "Min(inputs...) -> y", extreme_of_all},
      {6, "Max(inputs...) -> y", extreme_of_all},
      {6, "Sum(inputs...) -> y", sum_or_mean},
      {6, "Mean(inputs...) -> y", sum_or_mean},
      {9, "Where(condition, a, b) -> y", [](Lowering& node) { return where(node[0], node[1], node[2]); }},
      {10, "IsInf(x; detect_negative: int = 1, detect_positive: int = 1) -> y", infinite},
      {6, "Cast(x; to: int, saturate?: int, round_mode?: string) -> y",
       [](Lowering& node) { return node[0].cast(node.dtype("to")); }},
      {15, "CastLike(x, like; saturate?: int, round_mode?: string) -> y",
       [](Lowering& node) { return node[0].cast(node[1].dtype()); }},
      {26, "BitCast(x; to: int) -> y", reinterpreted},
  };
}

}  // namespace tenspan::detail::runner
