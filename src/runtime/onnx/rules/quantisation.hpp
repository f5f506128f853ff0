#pragma once

// What the rules for quantised operators share.

#include "../lowering.hpp"

namespace tenspan::detail::runner {

constexpr bool is_byte(DType dtype) { return dtype == DType::int8 || dtype == DType::uint8; }

/// An input that a signature has to call optional, since it follows one that is. Throws ValueError if it is left out.
const Value& needed_input(const Lowering& node, std::size_t input);

/// One scale and one zero point for a whole tensor.
struct Scaling {
  Scaling(const Value& given_scale, const Value& given_zero_point)
      : scale(given_scale.reshape({}).cast(DType::float32)), zero_point(given_zero_point.reshape({})) {}
  /// From a node's input and the one after it. A zero point that is left out is a zero of this type.
  Scaling(const Lowering& node, std::size_t scale_input, DType integers);

  [[nodiscard]] Value quantise(const Value& reals) const;
  [[nodiscard]] Value dequantise(const Value& integers) const;

  Value scale;
  Value zero_point;
};

/// Bytes for the reals, and then their scale and their zero point.
std::vector<Value> quantised_by_range(const Value& reals);

/// Which of a node's inputs each operand of an integer layer is.
struct Wiring {
  static constexpr std::size_t none = 99;

  std::size_t x = 0, x_scale = none, x_zero = none;
  std::size_t w = none, w_scale = none, w_zero = none;
  std::size_t bias = none;
  /// Its zero point is the next.
  std::size_t y_scale = none;
};

/// Multiplies those operands as a part of a node's work, and so takes over none of the nodes after it.
Value integer_product(Lowering& node, const Wiring& wiring);

}  // namespace tenspan::detail::runner
