#pragma once

#include "table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

/// A reduction's result with the reduced axes put back, if the attribute `keepdims` asks for that.
template <class T>
[[gnu::noinline]] Array<T> with_kept_axes(const Arguments& in, const Axes& axes, Array<T> result) {
  if (!in.flag("keepdims")) return result;
  return result.view(reduced_shape(in.shape(0), AxisSet("keepdims", axes, in.shape(0).size()), true));
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard

/// The function for a reduction of the first input over the attribute `axes`, with any further arguments.
#define TENSPAN_REDUCTION(op, ...)                                                                                 \
  [](const auto& in) {                                                                                             \
    const Axes axes = in.axes();                                                                                   \
    return with_kept_axes(in, axes,                                                                                \
                          tenspan::op(in.span(0), axes, __VA_ARGS__ __VA_OPT__(, ) in.out(!in.flag("keepdims")))); \
  }

/// The signature of one, with any further attributes.
#define TENSPAN_REDUCES(name, more) name "(data; axes: ints = [], keepdims: int = 1" more ") -> reduced"
