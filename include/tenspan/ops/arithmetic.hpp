#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

#include "tenspan/math/functions.hpp"
#include "tenspan/ops/elementwise.hpp"

namespace tenspan::inline TENSPAN_BUILD {

/// `a + b`. Integers wrap; for bool it is "or".
TENSPAN_BINARY_OP(add, Add)
/// `a - b`. Integers wrap.
TENSPAN_BINARY_OP(subtract, Subtract)
/// `a * b`. Integers wrap; for bool it is "and".
TENSPAN_BINARY_OP(multiply, Multiply)
/// `a / b`. Integers truncate, and their division by zero gives 0.
TENSPAN_BINARY_OP(divide, Divide)
/// The quotient rounded down.
TENSPAN_BINARY_OP(floor_divide, FloorDivide)
/// What `floor_divide` leaves over; it has the sign of `b`.
TENSPAN_BINARY_OP(remainder, Remainder)
/// Another name for `remainder`.
TENSPAN_BINARY_OP(mod, Remainder)
/// What a truncated division leaves over; it has the sign of `a`. This is `a % b`.
TENSPAN_BINARY_OP(fmod, Fmod)
/// `-a`.
TENSPAN_UNARY_OP(negative, Negative)
/// The magnitude, which is real for complex elements.
TENSPAN_UNARY_OP(abs, Absolute)
/// Another name for `abs`.
TENSPAN_UNARY_OP(absolute, Absolute)
/// -1, 0 or 1; `a / abs(a)` for complex elements.
TENSPAN_UNARY_OP(sign, Sign)
/// The magnitude of `a` with the sign of `b`.
TENSPAN_BINARY_OP(copysign, Copysign)
/// Whether the sign bit is set, as it is for -0 too.
TENSPAN_UNARY_OP(signbit, SignBit)
/// The `float` or `double` next to `a` in the direction of `b`.
TENSPAN_BINARY_OP(nextafter, NextAfter)
/// `a * a`.
TENSPAN_UNARY_OP(square, Square)
/// The square root.
TENSPAN_UNARY_OP(sqrt, Sqrt)
/// `1 / a`.
TENSPAN_UNARY_OP(reciprocal, Reciprocal)
/// The smaller of the two; NaN if either is.
TENSPAN_BINARY_OP(minimum, Minimum)
/// The larger of the two; NaN if either is.
TENSPAN_BINARY_OP(maximum, Maximum)
/// Rounds down.
TENSPAN_UNARY_OP(floor, Floor)
/// Rounds up.
TENSPAN_UNARY_OP(ceil, Ceil)
/// Rounds towards zero.
TENSPAN_UNARY_OP(trunc, Trunc)
/// Rounds to the nearest whole number, ties to even.
TENSPAN_UNARY_OP(rint, Rint)
/// Rounds to the nearest whole number, ties to even.
TENSPAN_UNARY_OP(round, Rint)
/// The real part, as a new tensor.
TENSPAN_UNARY_OP(real, Real)
/// The imaginary part, as a new tensor; zeros for real elements.
TENSPAN_UNARY_OP(imag, Imag)
/// The complex conjugate.
TENSPAN_UNARY_OP(conj, Conjugate)
/// The argument of a complex number, in radians.
TENSPAN_UNARY_OP(angle, Angle)

/// Rounds to a number of decimal places, ties to even. A negative number rounds to tens, hundreds and so on.
template <detail::Elementwise A, Destination Out = NewResult>
auto round(A&& a, std::int64_t decimals, const Out& out = {}) {
  return detail::apply("round", detail::rounding_to(decimals), out, std::forward<A>(a));
}

/// `minimum(maximum(a, low), high)` in one pass. Each bound is a scalar or a tensor.
template <detail::Elementwise A, detail::Elementwise Low, detail::Elementwise High, Destination Out = NewResult>
[[nodiscard]] TENSPAN_INLINE auto clip(A&& a, const Low& low, const High& high, const Out& out = {}) {
  return detail::apply("clip", detail::Clip{}, out, std::forward<A>(a), low, high);
}

/// The forms for arrays, and for values in a kernel.
template <detail::Elementwise A, Destination Out = NewResult>
  requires detail::InlineArguments<Out, A>
TENSPAN_ANYWHERE auto round(A&& a, std::int64_t decimals, const Out& /*out*/ = {}) {
  return detail::apply_inline("round", detail::rounding_to(decimals), a);
}

template <detail::Elementwise A, detail::Elementwise Low, detail::Elementwise High, Destination Out = NewResult>
  requires detail::InlineArguments<Out, A, Low, High>
[[nodiscard]] TENSPAN_ANYWHERE constexpr auto clip(A&& a, const Low& low, const High& high, const Out& /*out*/ = {}) {
  return detail::apply_inline("clip", detail::Clip{}, a, low, high);
}

}  // namespace tenspan::inline TENSPAN_BUILD
