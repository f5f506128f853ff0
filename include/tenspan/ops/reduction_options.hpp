#pragma once

// The optional arguments of reductions, and the one function that all reductions go through.

#include <concepts>
#include <type_traits>

#include "tenspan/core/reduction_plan.hpp"
#include "tenspan/ops/result.hpp"

namespace tenspan {
namespace detail {

struct KeepDims {};

struct DegreesLost {
  double value;
};

struct NormOrder {
  double value;
};

}  // namespace detail

/// Makes a reduction keep the reduced axes, with extent 1.
inline constexpr detail::KeepDims keepdims{};

/// Makes `var` and `std` divide by the count less this; `ddof(1)` gives the sample variance.
constexpr detail::DegreesLost ddof(double lost) { return {lost}; }

/// Makes `norm` use this order in place of 2. It may be 0, negative or infinite.
constexpr detail::NormOrder ord(double order) { return {order}; }

namespace detail::inline TENSPAN_BUILD {

/// `keepdims`, a destination, or one of the `Extra` options.
template <class Option, class... Extra>
concept ReductionOption = Destination<Option> || OneOf<Option, KeepDims, Extra...>;

/// The option of the same type as `absent`, or that if there is none.
template <class Wanted, class... Options>
Wanted option_or(Wanted absent, const Options&... options) {
  [[maybe_unused]] const auto take = [&]<class Option>(const Option& option) {
    if constexpr (std::same_as<Option, Wanted>) absent = option;
  };
  (take(options), ...);
  return absent;
}

inline NewResult destination_among() { return {}; }

template <class First, class... More>
decltype(auto) destination_among(const First& first, const More&... more) {
  if constexpr (Destination<First>) {
    return first;
  } else {
    return destination_among(more...);
  }
}

template <class... Options>
using destination_t = std::remove_cvref_t<decltype(destination_among(std::declval<const Options&>()...))>;

/// Calls `kernel(axes, target, source)` to reduce `axes` into results of type `Result`.
template <class Result, DenseOperand A, class Kernel, class... Options>
auto reduce_with(const char* op, const A& a, const Axes& axes, const Kernel& kernel, const Options&... options) {
  const AxisSet reduced(op, axes, a.rank());
  const auto& source = const_span(a);
  const Shape shape = reduced_shape(a.shape(), reduced, OneOf<KeepDims, Options...>);
  const auto run = [&](const TensorSpan<Result, space_t<A>>& target) { kernel(reduced, target, source); };
  const InPlace in_place = shape == a.shape() ? InPlace::allowed : InPlace::never;
  return produce<Result, space_t<A>>(op, destination_among(options...), shape, in_place, run, source);
}

/// Runs a reducer, if the element type is in its `Domain`.
template <class Domain, class Reducer, DenseOperand A, class... Options>
auto reduce(const char* op, const Reducer& reducer, const A& a, const Axes& axes, const Options&... options) {
  if constexpr (Domain::template admits<element_t<A>>()) {
    const auto kernel = [&](AxisSet reduced, const auto& target, const auto& source) {
      reduce_kernel(backend_t<A>{}, reducer, reduced, target, source);
    };
    return reduce_with<typename Reducer::Result>(op, a, axes, kernel, options...);
  } else {
    return placeholder<A, destination_t<Options...>>();
  }
}

/// Refuses to choose among no elements.
inline void check_not_empty(const char* op, const Shape& shape, const Axes& axes) {
  for (const Axis axis : axes) {
    const std::int64_t position = axis.resolve(op, shape.size());
    if (shape[position] == 0) fail<ShapeError>("{}: axis {} of shape {} is empty", op, position, shape);
  }
}

}  // namespace detail::inline TENSPAN_BUILD
}  // namespace tenspan

/// Defines the form of a reduction that takes no axes, and reduces them all.
#define TENSPAN_OVER_ALL_AXES(name, ...)                                     \
  template <DenseOperand A, detail::ReductionOption<__VA_ARGS__>... Options> \
  auto name(const A& a, const Options&... options) {                         \
    return tenspan::name(a, detail::all_axes(a.rank()), options...);         \
  }
