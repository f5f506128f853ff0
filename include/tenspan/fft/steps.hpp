#pragma once

// From an op's operand and options to a backend's jobs, one for each axis.

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <type_traits>

#include "tenspan/cpu/fft/kernel.hpp"
#include "tenspan/fft/options.hpp"
#include "tenspan/ops/composed.hpp"
#include "tenspan/ops/create.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// The real type in which an operand is transformed: double for integers, and float for the 16-bit floats.
template <class A>
using fourier_t = real_t<statistic_t<A>>;

/// What a transform does to an operand of a given shape.
class FourierSteps {
 public:
  /// With neither axes nor a shape, it takes the last `usual_count` axes.
  [[gnu::noinline]] FourierSteps(const char* name, FourierKind what, const Shape& given,
                                 const fft::AxesOptions& options, std::int64_t usual_count)
      : op(name), kind(what), axes(options.axes), signal(given) {
    if (axes.empty()) choose_last_axes(options.shape.empty() ? usual_count : options.shape.size());
    if (!options.shape.empty() && options.shape.size() != axes.size())
      fail<ShapeError>("{}: shape {} does not have one length for each of the axes {}", op, options.shape, axes);
    static_cast<void>(AxisSet(op, axes, given.size()));
    for (std::int64_t index = 0; index < axes.size(); ++index)
      axes[index] = Axis(axes[index]).resolve(op, given.size());
    if (kind == FourierKind::to_real) signal[axes[-1]] = 2 * std::max<std::int64_t>(given[axes[-1]] - 1, 0);
    for (std::int64_t index = 0; index < options.shape.size(); ++index) signal[axes[index]] = options.shape[index];
    checked_size(op, signal);
    find_scale(options.norm);
  }

  FourierSteps(const char* name, FourierKind what, const Shape& given, const fft::Options& options)
      : FourierSteps(name, what, given,
                     {options.length ? Shape{*options.length} : Shape{},
                      {options.axis.resolve(name, given.size())},
                      options.norm},
                     1) {}

  [[nodiscard]] Shape source_shape() const { return kind == FourierKind::to_real ? half_spectrum() : signal; }
  [[nodiscard]] Shape result_shape() const { return kind == FourierKind::from_real ? half_spectrum() : signal; }

  const char* op;
  FourierKind kind;
  /// The last is the one along which a signal is real.
  Axes axes;
  Shape signal;
  double scale = 1;

 private:
  [[nodiscard]] Shape half_spectrum() const { return signal.with(axes[-1], signal[axes[-1]] / 2 + 1); }

  void choose_last_axes(std::int64_t count) {
    if (count > signal.size() || count == 0) fail<ShapeError>("{}: shape {} has too few axes", op, signal);
    for (; count > 0; --count) axes.push_back(-count);
  }

  void find_scale(fft::Norm norm) {
    double size = 1;
    for (const std::int64_t axis : axes) {
      if (signal[axis] < 1) fail<ShapeError>("{}: the length along axis {} is 0; give a length of 1 or more", op, axis);
      size *= static_cast<double>(signal[axis]);
    }
    const bool is_inverse = kind == FourierKind::inverse || kind == FourierKind::to_real;
    if (norm == fft::Norm::ortho) scale = 1 / std::sqrt(size);
    if (norm == (is_inverse ? fft::Norm::backward : fft::Norm::forward)) scale = 1 / size;
  }
};

/// An operand as `T`, cut or padded with zeros to a shape of its rank.
template <class T, DenseOperand A>
TensorLike<A, const T> fitted(const char* op, const A& a, const Shape& shape) {
  if (a.shape() == shape) return as_type<T>(a);
  auto kept = as_tensor(a);
  for (std::int64_t axis = 0; axis < shape.size(); ++axis) kept = kept.slice_axis(axis, range(0, shape[axis]));
  if (kept.shape() == shape) return as_type<T>(kept);
  const auto padded = allocate_tensor<T, space_t<A>>(op, shape, a.device());
  copy(0, into(padded));
  auto corner = padded;
  for (std::int64_t axis = 0; axis < shape.size(); ++axis)
    corner = corner.slice_axis(axis, range(0, kept.shape()[axis]));
  astype<T>(kept, into(corner));
  return padded;
}

template <class To, class From, class S>
void transform_axis(const char* op, FourierKind kind, std::int64_t axis, double scale, const TensorSpan<To, S>& target,
                    const TensorSpan<From, S>& source) {
  using T = real_t<To>;
  fourier_kernel(typename S::backend{},
                 FourierJob<T>{op, kind, axis, static_cast<T>(scale), reinterpret_cast<const T*>(source.data()),
                               source.layout(), reinterpret_cast<T*>(target.data()), target.layout(), target.device()});
}

/// The last axis goes first, and the others follow in place.
template <class T, class From, class S>
void write_transform(const FourierSteps& steps, const TensorSpan<std::complex<T>, S>& target,
                     const TensorSpan<const From, S>& source) {
  transform_axis(steps.op, steps.kind, steps.axes[-1], steps.scale, target, source);
  const FourierKind kind = steps.kind == FourierKind::inverse ? FourierKind::inverse : FourierKind::forward;
  for (std::int64_t index = steps.axes.size() - 2; index >= 0; --index)
    transform_axis(steps.op, kind, steps.axes[index], 1, target, target);
}

/// The real axis goes last.
template <std::floating_point T, class S>
void write_transform(const FourierSteps& steps, const TensorSpan<T, S>& target,
                     TensorSpan<const std::complex<T>, S> source) {
  Tensor<std::complex<T>, Dense<S>> between;
  if (steps.axes.size() > 1) between = allocate_tensor<std::complex<T>, S>(steps.op, source.shape(), source.device());
  for (std::int64_t index = 0; index + 1 < steps.axes.size(); ++index) {
    transform_axis(steps.op, FourierKind::inverse, steps.axes[index], 1, between.tensor_span(), source);
    source = between.const_tensor_span();
  }
  transform_axis(steps.op, FourierKind::to_real, steps.axes[-1], steps.scale, target, source);
}

template <FourierKind Kind, DenseOperand A, Destination Out, class... Options>
auto fourier_transform(const char* op, const A& a, const Out& out, const Options&... options) {
  using T = fourier_t<A>;
  using From = std::conditional_t<Kind == FourierKind::from_real, T, std::complex<T>>;
  using To = std::conditional_t<Kind == FourierKind::to_real, T, std::complex<T>>;
  static_assert(Kind != FourierKind::from_real || !Complex<element_t<A>>,
                "this transform is for real signals: use fft, or take the real part");
  const FourierSteps steps(op, Kind, a.shape(), options...);
  const auto source = fitted<From>(op, a, steps.source_shape());
  const auto kernel = [&](const TensorSpan<To, space_t<A>>& target) {
    const auto write = [&](const auto& span) { write_transform(steps, span, source.const_tensor_span()); };
    if (target.empty()) return;
    // On a device each axis takes scratch memory, and running out must not leave a given output half done.
    if constexpr (is_into<Out> && Complex<To> && !HostAccessible<space_t<A>>) {
      if (steps.axes.size() > 1) return produce_apart<To, space_t<A>>(op, target, write);
    }
    write(target);
  };
  return produce<To, space_t<A>>(op, out, steps.result_shape(),
                                 std::same_as<From, To> ? InPlace::allowed : InPlace::never, kernel,
                                 source.const_tensor_span());
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
