#pragma once

// The ops whose results are truths, positions or constants. They read a variable's value, and give a plain tensor.

#include "tenspan/autodiff/record.hpp"

namespace tenspan::inline TENSPAN_BUILD {

#define TENSPAN_COMPARE(name, symbol)                                    \
  template <class A, class B>                                            \
    requires detail::autodiff::Recorded<A, B>                            \
  auto name(const A& a, const B& b) {                                    \
    return name(detail::autodiff::plain(a), detail::autodiff::plain(b)); \
  }                                                                      \
  template <class A, class B>                                            \
    requires detail::autodiff::Recorded<A, B>                            \
  auto operator symbol(const A& a, const B& b) {                         \
    return name(a, b);                                                   \
  }

TENSPAN_COMPARE(equal, ==)
TENSPAN_COMPARE(not_equal, !=)
TENSPAN_COMPARE(less, <)
TENSPAN_COMPARE(less_equal, <=)
TENSPAN_COMPARE(greater, >)
TENSPAN_COMPARE(greater_equal, >=)

#undef TENSPAN_COMPARE

#define TENSPAN_OF_VALUE(name)                                        \
  template <class T, class S, class... Arguments>                     \
  auto name(const Variable<T, S>& a, const Arguments&... arguments) { \
    return name(a.value(), arguments...);                             \
  }

TENSPAN_OF_VALUE(isnan)
TENSPAN_OF_VALUE(isinf)
TENSPAN_OF_VALUE(isfinite)
TENSPAN_OF_VALUE(signbit)
TENSPAN_OF_VALUE(argmin)
TENSPAN_OF_VALUE(argmax)
TENSPAN_OF_VALUE(argsort)
TENSPAN_OF_VALUE(argpartition)
TENSPAN_OF_VALUE(empty_like)
TENSPAN_OF_VALUE(zeros_like)
TENSPAN_OF_VALUE(ones_like)
TENSPAN_OF_VALUE(full_like)
TENSPAN_OF_VALUE(to_vector)

#undef TENSPAN_OF_VALUE

}  // namespace tenspan::inline TENSPAN_BUILD
