#pragma once

// What an op takes last, to say where its result goes.

#include <concepts>
#include <type_traits>

#include "tenspan/ops/operand.hpp"

namespace tenspan {

/// An op's default last argument: return a new tensor. It lands on the operands' device, or else on `device`.
struct NewResult {
  /// The device's index; by default, the space's current one.
  int device = detail::default_device;
};

/// As the last argument of an op that creates a tensor: put it on this device of its space.
inline NewResult on_device(int device) {
  if (device < 0) detail::fail<ValueError>("on_device: there is no device {}", device);
  return {device};
}

/// A given output; see `into`.
template <class T, Space S>
struct Into {
  using value_type = T;
  using space = S;

  /// Where the result goes.
  TensorSpan<T, S> span;
  /// Keeps alive the elements of a temporary tensor, or of one that an asynchronous copy may write.
  Memory memory;
};

/// As an op's last argument: write the result into this tensor or view, and return nothing. It must have the result's
/// shape and type. It may overlap the inputs, but not itself.
template <DenseOperand A>
Into<element_t<A>, space_t<A>> into(A&& output) {
  static_assert(
      !std::is_const_v<typename std::remove_cvref_t<A>::element_type>,
      "this tensor is read-only, as a broadcast or a mapped file is: clone it to get one that can be written");
  Into<element_t<A>, space_t<A>> result{{const_cast<element_t<A>*>(output.data()), output.layout(), output.device()},
                                        {}};
  constexpr bool may_outlive = !std::is_lvalue_reference_v<A> || !std::same_as<space_t<A>, Host>;
  if constexpr (may_outlive && requires { output.memory(); }) result.memory = output.memory();
  return result;
}

/// The same for an `Array`.
template <class T, std::int64_t... Extents>
Into<T, Host> into(Array<T, Extents...>& output) {
  return {output.tensor_span(), {}};
}

namespace detail {

template <class Out>
inline constexpr bool is_into = false;
template <class T, class S>
inline constexpr bool is_into<Into<T, S>> = true;

/// The base of a destination that chooses at run time what to fill: its `obtain` gives the tensor, which the op then
/// returns as if it were new.
struct LateDestination : NewResult {};

}  // namespace detail

/// What an op takes last: `into(output)`, or nothing.
template <class Out>
concept Destination =
    std::derived_from<std::remove_cvref_t<Out>, NewResult> || detail::is_into<std::remove_cvref_t<Out>>;

namespace detail {

/// Where to make the values on the way to a destination.
template <Destination Out>
NewResult place_of(const Out& out) {
  if constexpr (is_into<Out>) {
    return {out.span.device()};
  } else {
    return {out.device};
  }
}

}  // namespace detail

}  // namespace tenspan
