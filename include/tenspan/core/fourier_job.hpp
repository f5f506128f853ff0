#pragma once

// What a backend is given for the Fourier transforms along one axis.

#include <algorithm>
#include <cstdint>

#include "tenspan/core/layout.hpp"

namespace tenspan::detail {

/// The first two are of complex lines. The spectrum of a real line of length n is its first n / 2 + 1 values.
enum class FourierKind : std::uint8_t { forward, inverse, from_real, to_real };

/// Both views have elements, and agree in every other extent. For complex lines they may be the same view.
template <class T>
struct FourierJob {
  [[nodiscard]] bool has_real_source() const { return kind == FourierKind::from_real; }
  [[nodiscard]] bool has_real_target() const { return kind == FourierKind::to_real; }
  [[nodiscard]] bool is_real() const { return has_real_source() || has_real_target(); }
  [[nodiscard]] bool is_inverse() const { return kind == FourierKind::inverse || has_real_target(); }
  [[nodiscard]] std::int64_t length() const {
    return (has_real_source() ? source_layout : target_layout).shape()[axis];
  }

  const char* op;
  FourierKind kind;
  std::int64_t axis;
  /// Multiplies the sums.
  T scale;
  /// The first real part. The layout counts in whole elements.
  const T* source;
  const Layout& source_layout;
  T* target;
  const Layout& target_layout;
  int device;
};

/// The least number from `least` on with no prime factor above 5.
inline std::int64_t next_smooth(std::int64_t least) {
  std::int64_t best = INT64_MAX;
  for (std::int64_t fives = 1; fives / 5 < least; fives *= 5) {
    for (std::int64_t odd = fives; odd / 3 < least; odd *= 3) {
      std::int64_t candidate = odd;
      while (candidate < least) candidate *= 2;
      best = std::min(best, candidate);
    }
  }
  return best;
}

}  // namespace tenspan::detail
