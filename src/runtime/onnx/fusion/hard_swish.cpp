// Before opset 14 there was no HardSwish, so exporters spelled it out: as `x * HardSigmoid(x)`, or as
// `x * Clip(x + 3, 0, 6)` with a division by 6 of either the clip or the product.

#include <algorithm>

#include "patterns.hpp"

namespace tenspan::detail::runner::patterns {
namespace {

bool has_setting(const Node& node, std::string_view name, float number) {
  const Attribute* const given = node.attributes.find(name);
  return given != nullptr && static_cast<float>(given->real()) == number;
}

bool is_sixth(Matcher& matcher, const Node* node) {
  return node != nullptr && node->is("Div") && matcher.number(node->inputs[1]) == 6;
}

/// Whether a value is `Clip(x + 3, 0, 6)`.
bool is_ramp(Matcher& matcher, Slot value, Slot x) {
  const Node* const clip = matcher.maker(value, "Clip");
  const Node* const sum = clip != nullptr ? matcher.maker(clip->inputs[0], "Add") : nullptr;
  if (sum == nullptr) return false;
  const bool clips = clip->inputs.size() == 3
                         ? matcher.number(clip->inputs[1]) == 0 && matcher.number(clip->inputs[2]) == 6
                         : clip->inputs.size() == 1 && has_setting(*clip, "min", 0) && has_setting(*clip, "max", 6);
  const auto shifts = [&](const auto& terms) { return terms.first == x && matcher.number(terms.second) == 3; };
  return clips && std::ranges::any_of(either_way(*sum), shifts);
}

/// Whether it is a sixth of that.
bool is_share(Matcher& matcher, Slot value, Slot x) {
  if (const Node* const gate = matcher.maker(value, "HardSigmoid"))
    return gate->inputs[0] == x && has_setting(*gate, "alpha", 1.0F / 6) && has_setting(*gate, "beta", 0.5F);
  const Node* const sixth = matcher.maker(value);
  return is_sixth(matcher, sixth) && is_ramp(matcher, sixth->inputs[0], x);
}

}  // namespace

std::optional<Fused> match_hard_swish(Matcher& matcher, const Node& last) {
  const Node* const product = is_sixth(matcher, &last) ? matcher.maker(last.inputs[0]) : &last;
  if (product == nullptr || !product->is("Mul")) return {};
  for (const auto& [x, gate] : either_way(*product)) {
    if (product == &last ? is_share(matcher, gate, x) : is_ramp(matcher, gate, x))
      return Fused{"tenspan.HardSwish", {x}};
  }
  return {};
}

}  // namespace tenspan::detail::runner::patterns
