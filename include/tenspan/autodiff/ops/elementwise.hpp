#pragma once

// The elementwise ops and the operators, for variables. Each means what it does for tensors, but takes no output.

#include "tenspan/autodiff/record.hpp"
#include "tenspan/autodiff/rules/elementwise.hpp"

namespace tenspan::inline TENSPAN_BUILD {

#define TENSPAN_RECORD_UNARY(name, Rule)                                                  \
  template <class T, class S>                                                             \
  auto name(const Variable<T, S>& a) {                                                    \
    return detail::autodiff::record(#name, detail::autodiff::Rule{}, name(a.value()), a); \
  }

#define TENSPAN_RECORD_BINARY(name, Rule)                                                             \
  template <class A, class B>                                                                         \
    requires detail::autodiff::Recorded<A, B>                                                         \
  auto name(const A& a, const B& b) {                                                                 \
    using detail::autodiff::plain;                                                                    \
    return detail::autodiff::record(#name, detail::autodiff::Rule{}, name(plain(a), plain(b)), a, b); \
  }

TENSPAN_RECORD_UNARY(negative, NegativeRule)
TENSPAN_RECORD_UNARY(abs, AbsRule)
TENSPAN_RECORD_UNARY(absolute, AbsRule)
TENSPAN_RECORD_UNARY(square, SquareRule)
TENSPAN_RECORD_UNARY(sqrt, SqrtRule)
TENSPAN_RECORD_UNARY(cbrt, CbrtRule)
TENSPAN_RECORD_UNARY(reciprocal, ReciprocalRule)
TENSPAN_RECORD_UNARY(floor, FlatRule)
TENSPAN_RECORD_UNARY(ceil, FlatRule)
TENSPAN_RECORD_UNARY(trunc, FlatRule)
TENSPAN_RECORD_UNARY(rint, FlatRule)
TENSPAN_RECORD_UNARY(round, FlatRule)
TENSPAN_RECORD_UNARY(real, IdentityRule)
TENSPAN_RECORD_UNARY(imag, ImagRule)
TENSPAN_RECORD_UNARY(conj, ConjugateRule)
TENSPAN_RECORD_UNARY(angle, AngleRule)
TENSPAN_RECORD_UNARY(exp, ExpRule)
TENSPAN_RECORD_UNARY(exp2, Exp2Rule)
TENSPAN_RECORD_UNARY(expm1, Expm1Rule)
TENSPAN_RECORD_UNARY(log, LogRule)
TENSPAN_RECORD_UNARY(log2, Log2Rule)
TENSPAN_RECORD_UNARY(log10, Log10Rule)
TENSPAN_RECORD_UNARY(log1p, Log1pRule)
TENSPAN_RECORD_UNARY(sin, SinRule)
TENSPAN_RECORD_UNARY(cos, CosRule)
TENSPAN_RECORD_UNARY(tan, TanRule)
TENSPAN_RECORD_UNARY(arcsin, ArcsinRule)
TENSPAN_RECORD_UNARY(asin, ArcsinRule)
TENSPAN_RECORD_UNARY(arccos, ArccosRule)
TENSPAN_RECORD_UNARY(acos, ArccosRule)
TENSPAN_RECORD_UNARY(arctan, ArctanRule)
TENSPAN_RECORD_UNARY(atan, ArctanRule)
TENSPAN_RECORD_UNARY(sinh, SinhRule)
TENSPAN_RECORD_UNARY(cosh, CoshRule)
TENSPAN_RECORD_UNARY(tanh, TanhRule)
TENSPAN_RECORD_UNARY(arcsinh, ArcsinhRule)
TENSPAN_RECORD_UNARY(asinh, ArcsinhRule)
TENSPAN_RECORD_UNARY(arccosh, ArccoshRule)
TENSPAN_RECORD_UNARY(acosh, ArccoshRule)
TENSPAN_RECORD_UNARY(arctanh, ArctanhRule)
TENSPAN_RECORD_UNARY(atanh, ArctanhRule)
TENSPAN_RECORD_UNARY(erf, ErfRule)
TENSPAN_RECORD_UNARY(erfc, ErfcRule)
TENSPAN_RECORD_UNARY(erfinv, ErfinvRule)
TENSPAN_RECORD_UNARY(lgamma, LgammaRule)
TENSPAN_RECORD_UNARY(sigmoid, SigmoidRule)
TENSPAN_RECORD_UNARY(copy, IdentityRule)
TENSPAN_RECORD_UNARY(clone, IdentityRule)
TENSPAN_RECORD_UNARY(ascontiguousarray, IdentityRule)
TENSPAN_RECORD_UNARY(asfortranarray, IdentityRule)

TENSPAN_RECORD_BINARY(add, AddRule)
TENSPAN_RECORD_BINARY(subtract, SubtractRule)
TENSPAN_RECORD_BINARY(multiply, MultiplyRule)
TENSPAN_RECORD_BINARY(divide, DivideRule)
TENSPAN_RECORD_BINARY(floor_divide, FlatRule)
TENSPAN_RECORD_BINARY(remainder, RemainderRule)
TENSPAN_RECORD_BINARY(mod, RemainderRule)
TENSPAN_RECORD_BINARY(fmod, FmodRule)
TENSPAN_RECORD_BINARY(copysign, CopysignRule)
TENSPAN_RECORD_BINARY(minimum, ExtremeOfInputsRule)
TENSPAN_RECORD_BINARY(maximum, ExtremeOfInputsRule)
TENSPAN_RECORD_BINARY(hypot, HypotRule)
TENSPAN_RECORD_BINARY(arctan2, Arctan2Rule)
TENSPAN_RECORD_BINARY(atan2, Arctan2Rule)
TENSPAN_RECORD_BINARY(logaddexp, LogAddExpRule)

#undef TENSPAN_RECORD_BINARY
#undef TENSPAN_RECORD_UNARY

template <class T, class S>
auto sign(const Variable<T, S>& a) {
  using Rule = std::conditional_t<detail::Complex<T>, detail::autodiff::SignRule, detail::autodiff::FlatRule>;
  return detail::autodiff::record("sign", Rule{}, sign(a.value()), a);
}

template <class T, class S>
auto round(const Variable<T, S>& a, std::int64_t decimals) {
  return detail::autodiff::record("round", detail::autodiff::FlatRule{}, round(a.value(), decimals), a);
}

template <class A, class B>
  requires detail::autodiff::Recorded<A, B>
auto pow(const A& a, const B& b) {
  using detail::autodiff::plain;
  if constexpr (std::is_arithmetic_v<B>) {
    if (static_cast<double>(b) == 2) return square(a);
  }
  return detail::autodiff::record("pow", detail::autodiff::PowerRule{}, pow(plain(a), plain(b)), a, b);
}

template <class A, class B>
  requires detail::autodiff::Recorded<A, B>
auto power(const A& a, const B& b) {
  return tenspan::pow(a, b);
}

template <class A, class Low, class High>
  requires detail::autodiff::Recorded<A, Low, High>
[[nodiscard]] auto clip(const A& a, const Low& low, const High& high) {
  using detail::autodiff::plain;
  return detail::autodiff::record("clip", detail::autodiff::ClipRule{}, clip(plain(a), plain(low), plain(high)), a, low,
                                  high);
}

template <DenseOperand Condition, class A, class B>
  requires detail::autodiff::Recorded<A, B>
auto where(const Condition& condition, const A& a, const B& b) {
  using detail::autodiff::plain;
  return detail::autodiff::record("where", detail::autodiff::WhereRule{}, where(condition, plain(a), plain(b)),
                                  condition, a, b);
}

template <class T, class S>
[[nodiscard]] auto nan_to_num(const Variable<T, S>& a, const Replacements& with = {}) {
  return detail::autodiff::record("nan_to_num", detail::autodiff::NanToNumRule{}, nan_to_num(a.value(), with), a);
}

/// To integers or bool it gives a plain tensor.
template <Element To, class T, class S>
auto astype(const Variable<T, S>& a) {
  if constexpr (detail::Inexact<std::remove_const_t<To>>) {
    return detail::autodiff::record("astype", detail::autodiff::IdentityRule{}, astype<To>(a.value()), a);
  } else {
    return astype<To>(a.value());
  }
}

template <Space To, class T, class S>
auto to(const Variable<T, S>& a, NewResult place = {}) {
  return detail::autodiff::record("to", detail::autodiff::IdentityRule{}, to<To>(a.value(), place), a);
}

// On a tensor a compound assignment writes elements, which every view sees. On a variable it could not, so it is
// refused.
#define TENSPAN_RECORD_OPERATOR(symbol, name)                                                              \
  template <class A, class B>                                                                              \
    requires detail::autodiff::Recorded<A, B>                                                              \
  auto operator symbol(const A& a, const B& b) {                                                           \
    return tenspan::name(a, b);                                                                            \
  }                                                                                                        \
  template <detail::autodiff::VariableOrTensor A, class B>                                                 \
    requires detail::autodiff::Recorded<A, B>                                                              \
  void operator symbol## = (const A&, const B&) {                                                          \
    static_assert(detail::never<A>,                                                                        \
                  "a write in place has no gradient: write a = a " #symbol " b, or use variable.value()"); \
  }

TENSPAN_RECORD_OPERATOR(+, add)
TENSPAN_RECORD_OPERATOR(-, subtract)
TENSPAN_RECORD_OPERATOR(*, multiply)
TENSPAN_RECORD_OPERATOR(/, divide)
TENSPAN_RECORD_OPERATOR(%, fmod)

#undef TENSPAN_RECORD_OPERATOR

template <class T, class S>
auto operator-(const Variable<T, S>& a) {
  return tenspan::negative(a);
}

}  // namespace tenspan::inline TENSPAN_BUILD
