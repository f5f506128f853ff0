#pragma once

#include <concepts>
#include <limits>

#include "tenspan/math/arithmetic.hpp"

namespace tenspan::detail::inline TENSPAN_ISA {

/// Truncates towards zero. Out of range, where C++ says nothing, it saturates, and NaN gives 0.
template <Integer To, std::floating_point From>
TENSPAN_HOST_DEVICE TENSPAN_INLINE To saturate(From value) {
  using Limits = std::numeric_limits<To>;
  constexpr auto lowest = static_cast<From>(Limits::min());
  constexpr auto past_highest = 2 * static_cast<From>((Limits::max() >> 1) + 1);
  // Masks in place of branches, so that loops over this vectorise.
  using Bits = unsigned_t<sizeof(From)>;
  const Bits in_range = value >= lowest ? ~Bits{0} : Bits{0};
  const Bits too_high = value >= past_highest ? ~Bits{0} : Bits{0};
  const auto whole = static_cast<To>(from_bits(to_bits(value) & in_range & ~too_high));
  const To limit = too_high != 0 ? Limits::max() : To{0};
  return static_cast<To>(whole | limit | (value < lowest ? Limits::min() : To{0}));
}

/// One element as another type. Integers wrap, and a complex number made real loses its imaginary part.
template <class To, class From>
TENSPAN_HOST_DEVICE TENSPAN_INLINE To convert(From value) {
  if constexpr (HalfFloat<From>) {
    return convert<To>(static_cast<float>(value));
  } else if constexpr (std::same_as<To, bool>) {
    return value != From(0);
  } else if constexpr (Complex<To>) {
    return {convert<real_t<To>>(Real{}(value)), convert<real_t<To>>(Imag{}(value))};
  } else if constexpr (Complex<From>) {
    return convert<To>(value.real());
  } else if constexpr (Integer<To> && std::floating_point<From>) {
    return saturate<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

template <class To>
struct Convert : OnAnything {
  TENSPAN_SCALAR_CALL(To, V value) { return convert<To>(value); }

  /// Between float and the 16-bit floats, loading and storing a batch does all the work.
  template <int Parts>
    requires std::same_as<compute_t<To>, float>
  TENSPAN_INLINE Batch<float, Parts> operator()(Batch<float, Parts> values) const {
    return values;
  }
};

}  // namespace tenspan::detail::inline TENSPAN_ISA
