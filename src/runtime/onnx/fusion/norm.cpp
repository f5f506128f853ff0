// Finds `x / sqrt(mean(x * x) + epsilon) * weight + bias`, where `x` may have had its mean taken away.

#include "patterns.hpp"

namespace tenspan::detail::runner::patterns {
namespace {

/// The operand and the axes of a ReduceMean that keeps them.
std::optional<std::pair<Slot, Integers>> mean_of(Matcher& matcher, Slot slot) {
  const Node* const node = matcher.maker(slot, "ReduceMean");
  if (node == nullptr || node->attributes.at("keepdims").integer() == 0) return {};
  const std::optional<Integers> axes = matcher.axes_of(*node);
  return axes && !axes->empty() ? std::optional(std::pair(node->inputs[0], *axes)) : std::nullopt;
}

Slot root_of_square(Matcher& matcher, Slot square) {
  if (const Node* const product = matcher.maker(square, "Mul"))
    return product->inputs[0] == product->inputs[1] ? product->inputs[0] : left_out;
  const Node* const power = matcher.maker(square, "Pow");
  if (power == nullptr) return left_out;
  const bool squares = matcher.number(power->inputs[1]) == 2 || matcher.integers(power->inputs[1]) == Integers{2};
  return squares ? power->inputs[0] : left_out;
}

/// What a value is one over.
Slot inverted(Matcher& matcher, Slot slot) {
  if (const Node* const reciprocal = matcher.maker(slot, "Reciprocal")) return reciprocal->inputs[0];
  const Node* const quotient = matcher.maker(slot, "Div");
  return quotient != nullptr && matcher.number(quotient->inputs[0]) == 1 ? quotient->inputs[1] : left_out;
}

/// What a value is the rest of, once the mean over these axes is taken away.
Slot uncentred(Matcher& matcher, Slot slot, const Integers& axes) {
  const Node* const difference = matcher.maker(slot, "Sub");
  const bool centres =
      difference != nullptr && mean_of(matcher, difference->inputs[1]) == std::pair(difference->inputs[0], axes);
  return centres ? difference->inputs[0] : left_out;
}

std::optional<Fused> norm_by(Matcher& matcher, Slot x, Slot divisor) {
  const Node* const root = matcher.maker(divisor, "Sqrt");
  const Node* const sum = root != nullptr ? matcher.maker(root->inputs[0], "Add") : nullptr;
  if (sum == nullptr) return {};
  const std::size_t side = matcher.is_constant(sum->inputs[0]) ? 1 : 0;
  const auto mean = mean_of(matcher, sum->inputs[side]);
  const std::optional<double> epsilon = matcher.number(sum->inputs[1 - side]);
  if (!mean || !epsilon || !(*epsilon >= 0)) return {};
  const auto& [square, axes] = *mean;
  // A model may take the mean away twice, once for each use.
  const Slot squared = root_of_square(matcher, square), whole = uncentred(matcher, x, axes);
  const bool centres = whole != left_out && whole == uncentred(matcher, squared, axes);
  if (!centres && squared != x) return {};
  return Fused{"tenspan.Norm",
               {centres ? whole : x, left_out, left_out},
               {{"axes", axes}, {"epsilon", *epsilon}, {"centres", centres}}};
}

std::optional<Fused> bare_norm(Matcher& matcher, const Node& last) {
  if (last.is("Div")) return norm_by(matcher, last.inputs[0], last.inputs[1]);
  if (!last.is("Mul")) return {};
  for (const auto& [x, factor] : either_way(last)) {
    if (std::optional<Fused> fused = norm_by(matcher, x, inverted(matcher, factor))) return fused;
  }
  return {};
}

/// Hugging Face normalises in float32, and casts back before it applies the weight.
std::optional<Fused> cast_norm(Matcher& matcher, const Node& last) {
  if (!last.is("Cast")) return bare_norm(matcher, last);
  const Node* const before = matcher.is_read_once(last.inputs[0]) ? matcher.maker(last.inputs[0]) : nullptr;
  std::optional<Fused> fused = before != nullptr ? bare_norm(matcher, *before) : std::nullopt;
  if (fused) fused->attributes.set("to", last.attributes.at("to"));
  return fused;
}

/// What `inner` finds, perhaps followed by a node of some type, whose constant operand then becomes an input.
std::optional<Fused> with_constant(Matcher& matcher, const Node& last, std::string_view type, std::size_t input,
                                   Match inner) {
  for (std::size_t side = 0; side < 2 && last.is(type); ++side) {
    const Node* const before = matcher.maker(last.inputs[side]);
    if (before == nullptr || !matcher.is_read_once(last.inputs[side]) || !matcher.is_constant(last.inputs[1 - side]))
      continue;
    std::optional<Fused> fused = inner(matcher, *before);
    if (fused) fused->inputs[input] = last.inputs[1 - side];
    return fused;
  }
  return inner(matcher, last);
}

std::optional<Fused> weighted_norm(Matcher& matcher, const Node& last) {
  return with_constant(matcher, last, "Mul", 1, cast_norm);
}

}  // namespace

std::optional<Fused> match_norm(Matcher& matcher, const Node& last) {
  return with_constant(matcher, last, "Add", 2, weighted_norm);
}

}  // namespace tenspan::detail::runner::patterns
