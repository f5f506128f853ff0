#pragma once

// What an elementwise function accepts and how it likes to be run. A function derives from one domain, whose `admits`
// gives the single compile error for any other element type, and from any hints.

#include <concepts>

#include "tenspan/core/dtype.hpp"

namespace tenspan::detail {

/// The base of every domain, which tells the library's functions from a user's.
struct BuiltIn {};

#define TENSPAN_DOMAIN(Name, condition, message) \
  struct Name : BuiltIn {                        \
    template <class T>                           \
    static constexpr bool includes = condition;  \
                                                 \
    template <class T>                           \
    static consteval bool admits() {             \
      static_assert(condition, message);         \
      return condition;                          \
    }                                            \
  }

TENSPAN_DOMAIN(OnAnything, Element<T>, "this op needs one of the element types");
TENSPAN_DOMAIN(OnNumbers, (!std::same_as<T, bool>), "this op is not defined for bool: convert with astype<int>");
TENSPAN_DOMAIN(OnOrdered, !Complex<T>, "complex numbers have no order: take abs or real first");
TENSPAN_DOMAIN(OnReals, Integer<T> || RealFloat<T>, "this op needs integer or real elements: convert with astype");
TENSPAN_DOMAIN(OnFloats, Inexact<T>, "this op needs floating-point elements: convert with astype<float>");
TENSPAN_DOMAIN(OnRealFloats, RealFloat<T>, "this op needs real floating-point elements: convert with astype<float>");
TENSPAN_DOMAIN(OnWideFloats, std::floating_point<T>, "this op needs float or double elements: convert with astype");
TENSPAN_DOMAIN(OnBits, Exact<T>, "bitwise ops need integer or bool elements: convert with astype");
TENSPAN_DOMAIN(OnIntegers, Integer<T>, "this op needs integer elements: convert with astype<std::int64_t>");

#undef TENSPAN_DOMAIN

/// Hint: the formula is long, so run it on several registers at once.
struct Interleaved {};

/// Hint: the formula of one argument comes in two halves, `finish(start(x))`. Starting the next batch before finishing
/// this one gives the processor work that does not wait.
struct Staged : Interleaved {};

/// Hint: give it scalars, in a loop that the compiler vectorises. That packs narrow results better than batches do.
struct PerElement {};

}  // namespace tenspan::detail

/// Declares a functor's call operator for scalars and batches, of the type `V`.
#define TENSPAN_CALL(Result, ...) \
  template <class V>              \
  TENSPAN_ANYWHERE constexpr Result operator()(__VA_ARGS__) const

/// Declares a functor's call operator for scalars alone, of the type `V`.
#define TENSPAN_SCALAR_CALL(Result, ...) \
  template <Scalar V>                    \
  TENSPAN_ANYWHERE constexpr Result operator()(__VA_ARGS__) const
