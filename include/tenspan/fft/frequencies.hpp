#pragma once

// Which frequency stands where in a spectrum.

#include <cmath>
#include <cstdint>

#include "tenspan/ops/literal.hpp"
#include "tenspan/ops/rearrange.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// The first `count` frequencies. Those from `first_negative` on are negative.
template <class T, class S, Destination Out>
auto sample_frequencies(const char* op, std::int64_t length, double spacing, std::int64_t count,
                        std::int64_t first_negative, const Out& out) {
  static_assert(RealFloat<T>, "frequencies need a real floating-point type");
  if (length < 1 || spacing == 0 || !std::isfinite(spacing))
    fail<ValueError>("{}: {} samples at a spacing of {} have no frequencies", op, length, spacing);
  const double duration = static_cast<double>(length) * spacing;
  return from_host_values<T, S>({count}, out, [&](T* values) {
    for (std::int64_t index = 0; index < count; ++index)
      values[index] = static_cast<T>(static_cast<double>(index < first_negative ? index : index - length) / duration);
  });
}

template <DenseOperand A, Destination Out>
auto rolled_by_half(const char* op, const A& a, const Axes& axes, std::int64_t direction, const Out& out) {
  Shape shifts;
  for (const Axis axis : axes) shifts.push_back(direction * (a.shape()[axis.resolve(op, a.rank())] / 2));
  return roll(a, shifts, axes, out);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD

namespace tenspan::fft::inline TENSPAN_BUILD {

/// The frequency of each value of `fft`, in cycles per unit of the samples' spacing: zero, the positive ones, and then
/// the negative ones.
template <Element T = double, Space S = Host, Destination Out = NewResult>
auto fftfreq(std::int64_t length, double spacing = 1, const Out& out = {}) {
  return detail::sample_frequencies<T, S>("fftfreq", length, spacing, length, length - length / 2, out);
}

/// The frequency of each value of `rfft`, for a signal of this length.
template <Element T = double, Space S = Host, Destination Out = NewResult>
auto rfftfreq(std::int64_t length, double spacing = 1, const Out& out = {}) {
  return detail::sample_frequencies<T, S>("rfftfreq", length, spacing, length / 2 + 1, length, out);
}

/// A spectrum with the zero frequency moved to the middle of the given axes.
template <DenseOperand A, Destination Out = NewResult>
auto fftshift(const A& a, const Axes& axes, const Out& out = {}) {
  return detail::rolled_by_half("fftshift", a, axes, 1, out);
}

/// The same along every axis.
template <DenseOperand A, Destination Out = NewResult>
auto fftshift(const A& a, const Out& out = {}) {
  return fftshift(a, detail::all_axes(a.rank()), out);
}

/// The inverse of `fftshift`, which differs from it where an extent is odd.
template <DenseOperand A, Destination Out = NewResult>
auto ifftshift(const A& a, const Axes& axes, const Out& out = {}) {
  return detail::rolled_by_half("ifftshift", a, axes, -1, out);
}

/// The same along every axis.
template <DenseOperand A, Destination Out = NewResult>
auto ifftshift(const A& a, const Out& out = {}) {
  return ifftshift(a, detail::all_axes(a.rank()), out);
}

}  // namespace tenspan::fft::inline TENSPAN_BUILD
