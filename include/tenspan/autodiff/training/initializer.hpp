#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "tenspan/random/distributions.hpp"

namespace tenspan::nn {

/// How a new parameter gets its first values. Fans are counted as PyTorch counts them, from a weight of shape
/// `(outputs, inputs, kernel...)`.
class Initializer {
 public:
  /// One value everywhere.
  static Initializer constant(double value) { return {Draw::none, Fans::none, value, 0}; }
  /// Zeros, as for a bias.
  static Initializer zeros() { return constant(0); }
  /// Ones, as for the weight of a normalisation.
  static Initializer ones() { return constant(1); }
  /// Uniform in `[low, high)`.
  static Initializer uniform(double low, double high) { return {Draw::uniform, Fans::none, low, high}; }
  /// Normal, as for a table of embeddings.
  static Initializer normal(double mean = 0, double deviation = 1) {
    return {Draw::normal, Fans::none, mean, deviation};
  }
  /// Glorot's, with a variance of the gain squared over the mean of the two fans.
  static Initializer xavier_uniform(double gain = 1) { return centered_uniform(Fans::both, gain); }
  static Initializer xavier_normal(double gain = 1) { return {Draw::normal, Fans::both, 0, gain}; }
  /// He's, with a variance of the gain squared over the inputs' fan. The default suits `relu`.
  static Initializer kaiming_uniform(double gain = std::numbers::sqrt2) { return centered_uniform(Fans::inputs, gain); }
  static Initializer kaiming_normal(double gain = std::numbers::sqrt2) { return {Draw::normal, Fans::inputs, 0, gain}; }

  /// A new tensor. Throws ShapeError if it counts fans, and the shape has fewer than two axes.
  template <class T = float, Space S = Host>
  [[nodiscard]] Tensor<T, Dense<S>> make(random::Generator& generator, const Shape& shape, NewResult place = {}) const {
    const double scale = 1 / std::sqrt(std::max(fan_of(shape), 1.0));
    if (draw_ == Draw::uniform) return random::uniform<T, S>(generator, shape, first_ * scale, second_ * scale, place);
    if (draw_ == Draw::normal) return random::normal<T, S>(generator, shape, first_, second_ * scale, place);
    return full<T, S>(shape, first_, place);
  }

 private:
  enum class Draw : std::uint8_t { none, uniform, normal };
  enum class Fans : std::uint8_t { none, inputs, both };

  Initializer(Draw draw, Fans fans, double first, double second)
      : draw_(draw), fans_(fans), first_(first), second_(second) {}

  static Initializer centered_uniform(Fans fans, double gain) {
    return {Draw::uniform, fans, -std::numbers::sqrt3 * gain, std::numbers::sqrt3 * gain};
  }

  [[nodiscard]] double fan_of(const Shape& shape) const {
    if (fans_ == Fans::none) return 1;
    if (shape.size() < 2) detail::fail<ShapeError>("Initializer: shape {} has no axes of outputs and inputs", shape);
    const auto taps = static_cast<double>(detail::checked_size("Initializer", shape.part(2, shape.size())));
    const auto inputs = static_cast<double>(shape[1]);
    return taps * (fans_ == Fans::inputs ? inputs : (inputs + static_cast<double>(shape[0])) / 2);
  }

  Draw draw_;
  Fans fans_;
  double first_;
  double second_;
};

}  // namespace tenspan::nn
