#pragma once

// What ops take as inputs. Each check here gives one compile error and then carries on with a value of the right type,
// so that no second error follows it.

#include <concepts>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include "tenspan/core/tensor.hpp"

namespace tenspan {

/// A dense `Tensor`, a `TensorSpan` or an `Array`.
template <class A>
concept DenseOperand = requires(const A& operand) {
  typename std::remove_cvref_t<A>::space;
  { operand.layout() } -> std::same_as<const detail::Layout&>;
};

/// An operand's element type, without const.
template <class A>
using element_t = typename std::remove_cvref_t<A>::value_type;

/// The space that holds an operand's elements.
template <class A>
using space_t = typename std::remove_cvref_t<A>::space;

/// The tag by which an operand's kernels are found.
template <class A>
using backend_t = typename space_t<A>::backend;

namespace detail::inline TENSPAN_BUILD {

template <class A>
concept ScalarOperand = std::is_arithmetic_v<std::remove_cvref_t<A>> || Inexact<std::remove_cvref_t<A>>;

template <class A>
concept TensorOrScalar = DenseOperand<A> || ScalarOperand<A>;

/// A `Variable`, which is known here only so that an error can name the remedy.
template <class A>
concept LooksLikeVariable = requires(const A& variable) { variable.value().layout(); };

/// A new dense tensor in the same space as `A`, and by default of the same element type.
template <class A, class T = element_t<A>>
using TensorLike = Tensor<T, Dense<space_t<A>>>;

/// An operand as a read-only span: a reference to the one that it holds, but for an `Array` a new one.
template <DenseOperand A>
decltype(auto) const_span(const A& operand) {
  return operand.const_tensor_span();
}

/// An operand that must have the element type `T` and lie in the space `S`, as a read-only span.
template <class T, class S, DenseOperand A>
decltype(auto) checked_span(const A& operand) {
  constexpr bool same_space = std::same_as<space_t<A>, S>;
  constexpr bool same_type = std::same_as<element_t<A>, T>;
  static_assert(same_space, "the operands are in different spaces: copy one with to<Space>");
  static_assert(same_type || !same_space, "the operands have different element types: convert one with astype");
  if constexpr (same_space && same_type) {
    return const_span(operand);
  } else {
    return TensorSpan<const T, S>();
  }
}

/// An operand that must be of bool: a read-only span, or a scalar.
template <TensorOrScalar A>
decltype(auto) checked_mask(const A& mask) {
  if constexpr (ScalarOperand<A>) {
    return static_cast<bool>(mask);
  } else if constexpr (std::same_as<element_t<A>, bool>) {
    return const_span(mask);
  } else {
    static_assert(never<A>, "a condition or mask must have bool elements: compare it with zero, or use astype<bool>");
    return TensorSpan<const bool, space_t<A>>();
  }
}

/// A scalar as the element type `T`. Throws ValueError if it is an integer that `T` cannot hold.
template <class T, ScalarOperand Number>
TENSPAN_HOST_DEVICE constexpr T checked_scalar([[maybe_unused]] const char* op, Number number) {
  constexpr bool loses_fraction = Exact<T> && !std::integral<Number>;
  constexpr bool loses_imaginary = Complex<Number> && !Complex<T>;
  static_assert(!loses_fraction,
                "a floating-point scalar does not mix with integer elements: convert the tensor with astype");
  static_assert(!loses_imaginary || loses_fraction,
                "a complex scalar does not mix with real elements: convert the tensor with astype");
  if constexpr (loses_fraction || loses_imaginary) {
    return T{};
  } else if constexpr (Exact<T>) {
    if constexpr (TENSPAN_HOST_PASS) {
      if (std::cmp_not_equal(+static_cast<T>(number), +number))
        fail<ValueError>("{}: the scalar {} does not fit in {}", op, +number, dtype_of<T>);
    }
    return static_cast<T>(number);
  } else if constexpr (Complex<T> && !TENSPAN_HOST_PASS) {
    never_reached();
  } else if constexpr (Complex<Number>) {
    return static_cast<T>(number);
  } else {
    return static_cast<T>(static_cast<real_t<T>>(static_cast<compute_t<Number>>(number)));
  }
}

/// A tensor or a scalar as a kernel takes it: a read-only span, or a constant.
template <class T, class S, TensorOrScalar A>
decltype(auto) kernel_operand(const char* op, const A& operand) {
  if constexpr (DenseOperand<A>) {
    return checked_span<T, S>(operand);
  } else {
    return Constant<T>{checked_scalar<T>(op, operand)};
  }
}

template <class First, class... More>
struct FirstTensor : FirstTensor<More...> {};
template <DenseOperand First, class... More>
struct FirstTensor<First, More...> {
  using type = std::remove_cvref_t<First>;
};

/// The type of the first of the operands that is not a scalar.
template <class... Operands>
using first_tensor_t = typename FirstTensor<Operands...>::type;

}  // namespace detail::inline TENSPAN_BUILD
}  // namespace tenspan
