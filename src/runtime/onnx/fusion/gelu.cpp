// Finds `x * (1 + erf(p(x))) / 2` and the same with tanh, however the products are ordered.

#include <algorithm>
#include <numbers>

#include "patterns.hpp"

namespace tenspan::detail::runner::patterns {
namespace {

/// The coefficients of the powers from 0 to 3.
using Cubic = std::array<double, 4>;

std::optional<Cubic> product_of(const Cubic& left, const Cubic& right) {
  Cubic product{};
  for (std::size_t first = 0; first < left.size(); ++first) {
    for (std::size_t second = 0; second < right.size(); ++second) {
      if (left[first] == 0 || right[second] == 0) continue;
      if (first + second >= product.size()) return {};
      product[first + second] += left[first] * right[second];
    }
  }
  return product;
}

/// Reads arithmetic on `x` as a polynomial, in which one factor `1 + erf(...)` or `1 + tanh(...)` counts as 1.
struct CubicReader {
  std::optional<Cubic> read(Slot slot, int depth = 0) {
    if (slot == x) return Cubic{0, 1};
    if (const std::optional<double> number = matcher.number(slot)) return Cubic{*number};
    const Node* const node = matcher.maker(slot);
    const bool is_arithmetic =
        node != nullptr && (node->is("Add") || node->is("Mul") || node->is("Div") || node->is("Pow"));
    if (!is_arithmetic || depth > 4) return {};
    if (node->is("Add") && seeks_gate) return gate_in(*node);
    const std::optional<Cubic> left = read(node->inputs[0], depth + 1);
    if (!left) return {};
    if (node->is("Div") || node->is("Pow")) return by_number(*node, *left);
    std::optional<Cubic> right = read(node->inputs[1], depth + 1);
    if (right && node->is("Mul")) return product_of(*left, *right);
    if (right) std::ranges::transform(*left, *right, right->begin(), std::plus());
    return right;
  }

  std::optional<Cubic> by_number(const Node& node, const Cubic& base) {
    const std::optional<double> number = matcher.number(node.inputs[1]);
    if (node.is("Div")) return number ? product_of(base, {1 / *number}) : std::nullopt;
    const std::optional<Cubic> square = seeks_gate ? std::nullopt : product_of(base, base);
    return square && number == 3 ? product_of(*square, base) : number == 2 ? square : std::nullopt;
  }

  std::optional<Cubic> gate_in(const Node& sum) {
    for (const auto& [function, one] : either_way(sum)) {
      const Node* const node = matcher.maker(function);
      if (gate != nullptr || node == nullptr || (!node->is("Erf") && !node->is("Tanh")) || matcher.number(one) != 1)
        continue;
      gate = node;
      return Cubic{1};
    }
    return {};
  }

  Matcher& matcher;
  Slot x;
  bool seeks_gate;
  const Node* gate = nullptr;
};

std::optional<Fused> gelu_of(Matcher& matcher, const Node& last, Slot x) {
  CubicReader outer{matcher, x, true};
  if (outer.read(last.outputs[0]) != Cubic{0, 0.5} || outer.gate == nullptr) return {};
  const double slope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  const bool is_exact = outer.gate->is("Erf");
  const Cubic wanted = is_exact ? Cubic{0, 1 / std::numbers::sqrt2} : Cubic{0, slope, 0, 0.044715 * slope};
  const std::optional<Cubic> inner = CubicReader{matcher, x, false}.read(outer.gate->inputs[0]);
  const auto is_about = [&](double found, double exact) { return matcher.is_about(found, exact); };
  if (!inner || !std::ranges::equal(*inner, wanted, is_about)) return {};
  return Fused{"tenspan.Gelu", {x}, {{"approximate", is_exact ? "none" : "tanh"}}};
}

}  // namespace

std::optional<Fused> match_gelu(Matcher& matcher, const Node& last) {
  const auto is_product = [](const Node* node) { return node != nullptr && (node->is("Mul") || node->is("Div")); };
  if (!is_product(&last)) return {};
  std::vector<Slot> candidates = last.inputs;
  for (const Slot slot : last.inputs) {
    const Node* const inner = matcher.maker(slot);
    if (is_product(inner)) candidates.insert(candidates.end(), inner->inputs.begin(), inner->inputs.end());
  }
  for (const Slot x : candidates) {
    if (std::optional<Fused> fused = gelu_of(matcher, last, x)) return fused;
  }
  return {};
}

}  // namespace tenspan::detail::runner::patterns
