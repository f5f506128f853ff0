#pragma once

// A transform is linear, so its gradient is its adjoint: the transform in the other direction, with the same scale.

#include <cmath>
#include <cstdint>

#include "tenspan/autodiff/rules/rearranging.hpp"
#include "tenspan/fft/cosine.hpp"
#include "tenspan/fft/transform.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

template <class T, class S>
DenseIn<std::complex<real_t<T>>, S> fourier_of(const DenseIn<T, S>& value, bool inverse,
                                               const fft::AxesOptions& options) {
  if constexpr (Complex<T>) {
    return inverse ? fft::ifftn(value, options) : fft::fftn(value, options);
  } else {
    return fft::rfftn(value, options);
  }
}

template <class T, class S>
DenseIn<T, S> cosines_of(const DenseIn<T, S>& value, const fft::CosineOptions& options) {
  return fft::dct(value, options);
}

/// The gradient for the first input, which was cut or padded with zeros to the term's shape.
template <class Value>
void give_fitted(const auto& call, Value term) {
  const Shape shape = call.shape(0);
  for (std::int64_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t missing = shape[axis] - term.extent(axis);
    if (missing < 0) term = term.slice_axis(axis, range(0, shape[axis]));
    if (missing > 0) term = concatenate(std::vector{term, zeros_beside(term, term.shape().with(axis, missing))}, axis);
  }
  call.give(0, std::move(term));
}

/// A copy with the slices in a range of an axis multiplied by a number.
template <class Value>
Value with_scaled_part(const Value& value, std::int64_t axis, const Range& part, double factor) {
  const Value scaled = clone(value);
  const Value slices = scaled.slice_axis(axis, part);
  add_to(slices, slices * (factor - 1));
  return scaled;
}

class FourierRule : public Reading<0> {
 public:
  FourierRule(const FourierSteps& steps, fft::Norm norm)
      : kind_(steps.kind), options_{{}, steps.axes, in_other_direction({.norm = norm}).norm} {
    for (const std::int64_t axis : steps.axes) options_.shape.push_back(steps.signal[axis]);
  }

  void operator()(const auto& call) const {
    const bool was_forward = kind_ == FourierKind::forward || kind_ == FourierKind::from_real;
    auto term = fourier_of(call.gradient(), was_forward, options_);
    // Each value of a half spectrum stands for its conjugate too, but for those that are their own.
    if (kind_ == FourierKind::to_real)
      term = with_scaled_part(term, options_.axes[-1], range(1, (options_.shape[-1] + 1) / 2), 2);
    give_fitted(call, std::move(term));
  }

 private:
  FourierKind kind_;
  fft::AxesOptions options_;
};

/// For `fftshift`, or its inverse.
inline RollRule centering_rule(const Shape& shape, const Axes& axes, bool inverse) {
  Shape shifts;
  for (const Axis axis : axes) shifts.push_back(shape[axis.resolve("fftshift", shape.size())] / (inverse ? -2 : 2));
  return {{}, shifts, axes};
}

/// The two types are each other's adjoints, but that the third counts its first input once, and the others twice.
struct CosineRule : Reading<0> {
  void operator()(const auto& call) const {
    const auto gradient = call.gradient();
    const std::int64_t axis = options.axis.resolve("dct", gradient.rank());
    const bool ran_second = (options.type == 2) != inverse;
    const fft::Norm norm = inverse ? in_other_direction({.norm = options.norm}).norm : options.norm;
    const fft::CosineOptions other{.type = ran_second ? 3 : 2, .axis = axis, .norm = norm};
    if (norm == fft::Norm::ortho) return give_fitted(call, cosines_of(gradient, other));
    if (ran_second) return give_fitted(call, cosines_of(with_scaled_part(gradient, axis, range(0, 1), 2), other));
    give_fitted(call, with_scaled_part(cosines_of(gradient, other), axis, range(0, 1), 0.5));
  }

  fft::CosineOptions options;
  bool inverse;
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
