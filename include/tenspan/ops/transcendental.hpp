#pragma once

#include <utility>

#include "tenspan/math/functions.hpp"
#include "tenspan/ops/elementwise.hpp"

namespace tenspan::inline TENSPAN_BUILD {

/// e to the power `a`.
TENSPAN_UNARY_OP(exp, Exp)
/// 2 to the power `a`.
TENSPAN_UNARY_OP(exp2, Exp2)
/// `exp(a) - 1`, accurate near zero.
TENSPAN_UNARY_OP(expm1, Expm1)
/// The natural logarithm.
TENSPAN_UNARY_OP(log, Log)
/// The logarithm to base 2.
TENSPAN_UNARY_OP(log2, Log2)
/// The logarithm to base 10.
TENSPAN_UNARY_OP(log10, Log10)
/// `log(1 + a)`, accurate near zero.
TENSPAN_UNARY_OP(log1p, Log1p)
/// The cube root.
TENSPAN_UNARY_OP(cbrt, Cbrt)
/// `sqrt(a * a + b * b)`, with no needless overflow.
TENSPAN_BINARY_OP(hypot, Hypot)
/// The sine of radians.
TENSPAN_UNARY_OP(sin, Sin)
/// The cosine of radians.
TENSPAN_UNARY_OP(cos, Cos)
/// The tangent of radians.
TENSPAN_UNARY_OP(tan, Tan)
/// The inverse sine.
TENSPAN_UNARY_OP(arcsin, Arcsin)
/// The inverse cosine.
TENSPAN_UNARY_OP(arccos, Arccos)
/// The inverse tangent.
TENSPAN_UNARY_OP(arctan, Arctan)
/// The angle of the point whose y is `a` and whose x is `b`.
TENSPAN_BINARY_OP(arctan2, Arctan2)
/// The hyperbolic sine.
TENSPAN_UNARY_OP(sinh, Sinh)
/// The hyperbolic cosine.
TENSPAN_UNARY_OP(cosh, Cosh)
/// The hyperbolic tangent.
TENSPAN_UNARY_OP(tanh, Tanh)
/// The inverse hyperbolic sine.
TENSPAN_UNARY_OP(arcsinh, Arcsinh)
/// The inverse hyperbolic cosine.
TENSPAN_UNARY_OP(arccosh, Arccosh)
/// The inverse hyperbolic tangent.
TENSPAN_UNARY_OP(arctanh, Arctanh)
/// Another name for `arcsin`.
TENSPAN_UNARY_OP(asin, Arcsin)
/// Another name for `arccos`.
TENSPAN_UNARY_OP(acos, Arccos)
/// Another name for `arctan`.
TENSPAN_UNARY_OP(atan, Arctan)
/// Another name for `arctan2`.
TENSPAN_BINARY_OP(atan2, Arctan2)
/// Another name for `arcsinh`.
TENSPAN_UNARY_OP(asinh, Arcsinh)
/// Another name for `arccosh`.
TENSPAN_UNARY_OP(acosh, Arccosh)
/// Another name for `arctanh`.
TENSPAN_UNARY_OP(atanh, Arctanh)
/// The error function.
TENSPAN_UNARY_OP(erf, Erf)
/// `1 - erf(a)`, accurate where that is small.
TENSPAN_UNARY_OP(erfc, Erfc)
/// The inverse of the error function.
TENSPAN_UNARY_OP(erfinv, InverseErf)
/// The logarithm of the gamma function's magnitude.
TENSPAN_UNARY_OP(lgamma, LogGamma)
/// `log(exp(a) + exp(b))`, with no overflow.
TENSPAN_BINARY_OP(logaddexp, LogAddExp)
/// `1 / (1 + exp(-a))`.
TENSPAN_UNARY_OP(sigmoid, Sigmoid)

/// `a` to the power `b`. Integers wrap, and their negative powers truncate, as their division does.
template <detail::Elementwise A, detail::Elementwise B, Destination Out = NewResult>
auto pow(A&& a, B&& b, const Out& out = {}) {
  if constexpr (DenseOperand<A> && std::is_arithmetic_v<std::remove_cvref_t<B>>) {
    if (static_cast<double>(b) == 2) return detail::apply("pow", detail::Square{}, out, std::forward<A>(a));
  }
  return detail::apply("pow", detail::Power{}, out, std::forward<A>(a), std::forward<B>(b));
}

/// Another name for `pow`.
template <detail::Elementwise A, detail::Elementwise B, Destination Out = NewResult>
auto power(A&& a, B&& b, const Out& out = {}) {
  return tenspan::pow(std::forward<A>(a), std::forward<B>(b), out);
}

TENSPAN_BINARY_INLINE_FORM(pow, Power)
TENSPAN_BINARY_INLINE_FORM(power, Power)

}  // namespace tenspan::inline TENSPAN_BUILD
