#pragma once

// The functions that give zero for zero, applied to a sparse tensor's entries. Repeated entries are added first.

#include "tenspan/ops/arithmetic.hpp"
#include "tenspan/ops/transcendental.hpp"
#include "tenspan/sparse/copy.hpp"

namespace tenspan::inline TENSPAN_BUILD {

/// `map` over the stored values alone. What is not stored stays zero, whatever the callable makes of zero.
template <class Function, SparseOperand A>
auto map_values(Function function, const A& a) {
  const A merged = detail::canonical("map_values", a);
  return detail::with_values("map_values", merged, map(function, merged.values()));
}

/// Each entry to a power. Throws ValueError unless that is positive.
template <SparseOperand A, detail::ScalarOperand Number>
auto power(const A& a, Number exponent) {
  if (!(exponent > 0)) detail::fail<ValueError>("power: a sparse tensor's exponent must be positive, not {}", exponent);
  const A merged = detail::canonical("power", a);
  return detail::with_values("power", merged, power(merged.values(), exponent));
}

/// Another name for `power`.
template <SparseOperand A, detail::ScalarOperand Number>
auto pow(const A& a, Number exponent) {
  return power(a, exponent);
}

#define TENSPAN_ZERO_PRESERVING(name)                                          \
  template <SparseOperand A>                                                   \
  auto name(const A& a) {                                                      \
    const A merged = detail::canonical(#name, a);                              \
    return detail::with_values(#name, merged, tenspan::name(merged.values())); \
  }

/// Each means what the dense op of its name does.
TENSPAN_ZERO_PRESERVING(abs)
TENSPAN_ZERO_PRESERVING(absolute)
TENSPAN_ZERO_PRESERVING(sign)
TENSPAN_ZERO_PRESERVING(square)
TENSPAN_ZERO_PRESERVING(sqrt)
TENSPAN_ZERO_PRESERVING(cbrt)
TENSPAN_ZERO_PRESERVING(floor)
TENSPAN_ZERO_PRESERVING(ceil)
TENSPAN_ZERO_PRESERVING(trunc)
TENSPAN_ZERO_PRESERVING(rint)
TENSPAN_ZERO_PRESERVING(round)
TENSPAN_ZERO_PRESERVING(real)
TENSPAN_ZERO_PRESERVING(imag)
TENSPAN_ZERO_PRESERVING(conj)
TENSPAN_ZERO_PRESERVING(expm1)
TENSPAN_ZERO_PRESERVING(log1p)
TENSPAN_ZERO_PRESERVING(sin)
TENSPAN_ZERO_PRESERVING(tan)
TENSPAN_ZERO_PRESERVING(arcsin)
TENSPAN_ZERO_PRESERVING(arctan)
TENSPAN_ZERO_PRESERVING(asin)
TENSPAN_ZERO_PRESERVING(atan)
TENSPAN_ZERO_PRESERVING(sinh)
TENSPAN_ZERO_PRESERVING(tanh)
TENSPAN_ZERO_PRESERVING(arcsinh)
TENSPAN_ZERO_PRESERVING(arctanh)
TENSPAN_ZERO_PRESERVING(asinh)
TENSPAN_ZERO_PRESERVING(atanh)
TENSPAN_ZERO_PRESERVING(erf)

#undef TENSPAN_ZERO_PRESERVING

}  // namespace tenspan::inline TENSPAN_BUILD
