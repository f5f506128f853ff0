#pragma once

#include <cstdint>
#include <optional>

#include "tenspan/core/slice.hpp"
#include "tenspan/core/view_layouts.hpp"

namespace tenspan {
namespace nn {

/// The settings of `rotary`.
struct RotaryOptions {
  /// Whether neighbouring elements make a pair, and not one from each half.
  bool interleaved = false;
  /// How many elements of each row are turned; by default, two for each angle. The others stay as they are.
  std::optional<std::int64_t> width{};
};

}  // namespace nn

namespace detail {

/// Where the first (0) and the second (1) elements of the pairs lie in a row, and where their angles do.
struct RotaryPairs {
  RotaryPairs(const nn::RotaryOptions& options, std::int64_t angles)
      : width(options.width.value_or(2 * angles)), interleaved(options.interleaved), shares_angles(angles != width) {}

  [[nodiscard]] Range elements(std::int64_t side) const {
    return interleaved ? range(side, width, 2) : range(side * (width / 2), (side + 1) * (width / 2));
  }
  [[nodiscard]] Range angles(std::int64_t side) const { return shares_angles ? range(0, width / 2) : elements(side); }
  [[nodiscard]] Range unturned() const { return range(width, {}); }

  std::int64_t width;
  bool interleaved;
  bool shares_angles;
};

}  // namespace detail
}  // namespace tenspan
