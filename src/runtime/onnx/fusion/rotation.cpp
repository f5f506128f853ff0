// Finds `x * cosines + concatenate(-x[..., middle:end], x[..., :middle]) * sines`.

#include "patterns.hpp"

namespace tenspan::detail::runner::patterns {
namespace {

/// It takes the tables as its second and third inputs, which are still left out.
std::optional<Fused> swapped_halves(Matcher& matcher, Slot slot) {
  const Node* const joined = matcher.maker(slot, "Concat");
  const Node* const negated =
      joined != nullptr && joined->inputs.size() == 2 ? matcher.maker(joined->inputs[0], "Neg") : nullptr;
  if (negated == nullptr) return {};
  const std::optional<Sliced> second = matcher.sliced(negated->inputs[0]), first = matcher.sliced(joined->inputs[1]);
  if (!first || !second || first->whole != second->whole || matcher.integers(first->start) != Integers{0}) return {};
  const Formula middle = formula_for(matcher, first->end), end = formula_for(matcher, second->end);
  if (middle != formula_for(matcher, second->start) || end.size() != 1 || end[0].axis == FormulaTerm::elements)
    return {};
  Fused fused{"tenspan.Rotary",
              {first->whole, left_out, left_out},
              {{"axes", Integers{first->axis, second->axis, joined->attributes.at("axis").integer()}}}};
  fused.set_formula("middle", middle);
  fused.set_formula("end", end);
  return fused;
}

std::optional<Fused> rotation_of(Matcher& matcher, const Node& along, const Node& across) {
  for (const auto& [swapped, sines] : either_way(across)) {
    std::optional<Fused> fused = swapped_halves(matcher, swapped);
    for (const auto& [x, cosines] : either_way(along)) {
      if (!fused || fused->inputs[0] != x) continue;
      fused->inputs[1] = cosines;
      fused->inputs[2] = sines;
      return fused;
    }
  }
  return {};
}

}  // namespace

std::optional<Fused> match_rotation(Matcher& matcher, const Node& last) {
  if (!last.is("Add")) return {};
  const Node* const left = matcher.maker(last.inputs[0], "Mul");
  const Node* const right = matcher.maker(last.inputs[1], "Mul");
  if (left == nullptr || right == nullptr) return {};
  std::optional<Fused> fused = rotation_of(matcher, *left, *right);
  return fused ? fused : rotation_of(matcher, *right, *left);
}

}  // namespace tenspan::detail::runner::patterns
