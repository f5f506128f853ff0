#pragma once

#include <cstdint>
#include <limits>

namespace tenspan {
namespace detail {

enum class ActivationKind : std::uint8_t {
  none,
  clip,
  leaky_relu,
  elu,
  sigmoid,
  tanh,
  silu,
  gelu,
  gelu_tanh,
  hard_sigmoid,
  hard_swish,
  softplus,
};

struct ActivationSetting {
  ActivationKind kind = ActivationKind::none;
  double first = 0;
  double second = 0;
};

}  // namespace detail

namespace nn {

/// A function of each element, for a layer to apply to its result. The default is none. Each is as the op of its name.
class Activation {
  using Kind = detail::ActivationKind;

 public:
  constexpr Activation() = default;

  /// `max(x, 0)`.
  static constexpr Activation relu() { return clip(0, std::numeric_limits<double>::infinity()); }
  /// `min(max(x, low), high)`; ReLU6 is `clip(0, 6)`.
  static constexpr Activation clip(double low, double high) { return {Kind::clip, low, high}; }
  /// `x`, or `slope * x` below zero.
  static constexpr Activation leaky_relu(double slope = 0.01) { return {Kind::leaky_relu, slope}; }
  /// `x`, or `alpha * (exp(x) - 1)` below zero.
  static constexpr Activation elu(double alpha = 1) { return {Kind::elu, alpha}; }
  /// `1 / (1 + exp(-x))`.
  static constexpr Activation sigmoid() { return {Kind::sigmoid}; }
  /// The hyperbolic tangent.
  static constexpr Activation tanh() { return {Kind::tanh}; }
  /// `x * sigmoid(x)`.
  static constexpr Activation silu() { return {Kind::silu}; }
  /// `x` times the chance that a normal variable is below it.
  static constexpr Activation gelu() { return {Kind::gelu}; }
  /// The approximation of that by `tanh`.
  static constexpr Activation gelu_tanh() { return {Kind::gelu_tanh}; }
  /// `clip(slope * x + offset, 0, 1)`.
  static constexpr Activation hard_sigmoid(double slope = 1.0 / 6, double offset = 0.5) {
    return {Kind::hard_sigmoid, slope, offset};
  }
  /// `x * hard_sigmoid(x)`.
  static constexpr Activation hard_swish() { return {Kind::hard_swish}; }
  /// `log(1 + exp(x))`.
  static constexpr Activation softplus() { return {Kind::softplus}; }

  /// The form that kernels take.
  constexpr operator detail::ActivationSetting() const { return setting_; }

 private:
  constexpr Activation(Kind kind, double first = 0, double second = 0) : setting_{kind, first, second} {}

  detail::ActivationSetting setting_;
};

}  // namespace nn

}  // namespace tenspan
