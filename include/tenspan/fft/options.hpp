#pragma once

#include <cstdint>
#include <optional>

#include "tenspan/core/axes.hpp"

namespace tenspan::fft {

/// Which direction divides by the length.
enum class Norm : std::uint8_t {
  /// The inverse does.
  backward,
  /// Both divide by its square root, so that a transform keeps the sum of squares.
  ortho,
  /// The forward transform does.
  forward,
};

/// The options of a transform along one axis.
struct Options {
  /// The signal's length, to which the input is cut or padded with zeros. By default it follows from the input.
  std::optional<std::int64_t> length = {};
  /// The axis to transform. The others are a batch.
  Axis axis = -1;
  /// Which direction divides by the length.
  Norm norm = Norm::backward;
};

/// The options of a transform along several axes.
struct AxesOptions {
  /// The signal's length along each of the axes. By default they follow from the input.
  Shape shape = {};
  /// The axes to transform. By default they are the last ones: two for `fft2`, and all for `fftn` unless `shape` has
  /// fewer.
  Axes axes = {};
  /// Which direction divides by the size.
  Norm norm = Norm::backward;
};

}  // namespace tenspan::fft
