#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>

#include "tenspan/core/dtype.hpp"

namespace tenspan::detail {

/// A whole number of any 64-bit type.
struct WholeNumber {
  std::uint64_t magnitude = 0;
  bool negative = false;
};

/// The value, if it is whole and its magnitude fits in 64 bits.
template <class T>
std::optional<WholeNumber> whole_number_of(T value) {
  if constexpr (std::signed_integral<T>) {
    const auto bits = static_cast<std::uint64_t>(value);
    return WholeNumber{value < 0 ? 0 - bits : bits, value < 0};
  } else if constexpr (std::unsigned_integral<T>) {
    return WholeNumber{value, false};
  } else if constexpr (std::floating_point<T>) {
    if (!(std::abs(value) < static_cast<T>(0x1p64)) || std::trunc(value) != value) return std::nullopt;
    return WholeNumber{static_cast<std::uint64_t>(std::abs(value)), std::signbit(value)};
  } else {
    return whole_number_of(static_cast<float>(value));
  }
}

/// The number as a `T`, if that holds it exactly.
template <class T>
TENSPAN_INLINE std::optional<T> exactly(WholeNumber number) {
  if constexpr (RealFloat<T>) {
    const auto magnitude = static_cast<double>(static_cast<T>(number.magnitude));
    if (magnitude >= 0x1p64 || static_cast<std::uint64_t>(magnitude) != number.magnitude) return std::nullopt;
    return static_cast<T>(number.negative ? -magnitude : magnitude);
  } else {
    constexpr auto highest = static_cast<std::uint64_t>(std::numeric_limits<T>::max());
    constexpr std::uint64_t lowest = std::is_signed_v<T> ? highest + 1 : 0;
    if (number.magnitude > (number.negative ? lowest : highest)) return std::nullopt;
    return static_cast<T>(number.negative ? 0 - number.magnitude : number.magnitude);
  }
}

}  // namespace tenspan::detail
