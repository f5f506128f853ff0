#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "tenspan/cpu/elementwise/generate.hpp"
#include "tenspan/ops/copy.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <class T, class S, Destination Out, class Number>
auto filled(const char* op, const Shape& shape, Number value, const Out& out) {
  const Constant<T> constant{checked_scalar<T>(op, value)};
  const auto kernel = [&](const TensorSpan<T, S>& target) { copy_kernel(typename S::backend{}, target, constant); };
  return produce<T, S>(op, out, shape, InPlace::never, kernel);
}

/// `start + position * step`, with the last value given exactly.
template <class Number>
struct Progression {
  Number start;
  Number step;
  std::int64_t count;
  Number last;

  TENSPAN_HOST_DEVICE Number operator()(std::int64_t position) const {
    return position + 1 == count ? last : plus(start, times(static_cast<Number>(position), step));
  }
};

template <class T, class S, class Number, Destination Out>
auto generated(const char* op, const Progression<Number>& values, const Out& out) {
  const auto kernel = [&](const TensorSpan<T, S>& target) { generate_kernel(typename S::backend{}, values, target); };
  return produce<T, S>(op, out, {values.count}, InPlace::never, kernel);
}

/// The number of steps from `start` that stay short of `stop`.
template <class Given>
std::int64_t count_steps(std::int64_t start, std::int64_t stop, std::int64_t step) {
  if (step > 0 ? start >= stop : start <= stop) return 0;
  const auto distance = static_cast<std::uint64_t>(step > 0 ? minus(stop, start) : minus(start, stop));
  return to_int64((distance - 1) / static_cast<std::uint64_t>(magnitude(step)) + 1);
}

/// A step given as a float is counted in float, where 0.01f goes into 1 a hundred times and no more.
template <class Given>
std::int64_t count_steps(double start, double stop, double step) {
  const double steps = (stop - start) / step;
  const bool rounds = std::same_as<Given, float> && steps < 0x1p24;
  const double count = std::ceil(rounds ? static_cast<float>(steps) : steps);
  if (!(count < 0x1p62)) fail<ShapeError>("arange: the size from {} to {} in steps of {} overflows", start, stop, step);
  // A step so long that the quotient underflows still leaves the start.
  if (count == 0 && !std::signbit(count) && start != stop) return 1;
  return count > 0 ? static_cast<std::int64_t>(count) : 0;
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// A tensor whose elements are not initialised.
template <Element T, Space S = Host>
Tensor<T, Dense<S>> empty(const Shape& shape, NewResult place = {}) {
  return detail::allocate_tensor<std::remove_const_t<T>, S>("empty", shape, place.device);
}

/// A tensor with one value everywhere.
template <Element T, Space S = Host, detail::ScalarOperand Number, Destination Out = NewResult>
auto full(const Shape& shape, Number value, const Out& out = {}) {
  return detail::filled<T, S>("full", shape, value, out);
}

/// A tensor of zeros.
template <Element T, Space S = Host, Destination Out = NewResult>
auto zeros(const Shape& shape, const Out& out = {}) {
  return detail::filled<T, S>("zeros", shape, 0, out);
}

/// A tensor of ones.
template <Element T, Space S = Host, Destination Out = NewResult>
auto ones(const Shape& shape, const Out& out = {}) {
  return detail::filled<T, S>("ones", shape, 1, out);
}

/// `empty`, with the shape, element type, space and device of `a`.
template <DenseOperand A>
auto empty_like(const A& a) {
  return empty<element_t<A>, space_t<A>>(a.shape(), on_device(a.device()));
}

/// `full`, with the shape, element type, space and device of `a`.
template <DenseOperand A, detail::ScalarOperand Number>
auto full_like(const A& a, Number value) {
  return full<element_t<A>, space_t<A>>(a.shape(), value, on_device(a.device()));
}

/// `zeros`, with the shape, element type, space and device of `a`.
template <DenseOperand A>
auto zeros_like(const A& a) {
  return full_like(a, 0);
}

/// `ones`, with the shape, element type, space and device of `a`.
template <DenseOperand A>
auto ones_like(const A& a) {
  return full_like(a, 1);
}

/// `start`, `start + step` and so on, short of `stop`. Throws ValueError if the step is zero or a value does not fit
/// `T`.
template <Element T, Space S = Host, detail::ScalarOperand Start, detail::ScalarOperand Stop,
          detail::ScalarOperand Step, Destination Out = NewResult>
auto arange(Start start, Stop stop, Step step, const Out& out = {}) {
  using Number = std::conditional_t<detail::Exact<T>, std::int64_t, double>;
  const auto first = detail::checked_scalar<Number>("arange", start);
  const auto stride = detail::checked_scalar<Number>("arange", step);
  if (stride == 0) detail::fail<ValueError>("arange: the step is zero");
  const std::int64_t count = detail::count_steps<Step>(first, detail::checked_scalar<Number>("arange", stop), stride);
  const Number last = count > 1 ? detail::plus(first, detail::times(static_cast<Number>(count - 1), stride)) : first;
  for (const Number end : {first, last}) {
    if (count > 0) detail::checked_scalar<T>("arange", end);
  }
  return detail::generated<T, S>("arange", detail::Progression<Number>{first, stride, count, last}, out);
}

/// `start`, `start + 1` and so on, short of `stop`.
template <Element T, Space S = Host, detail::ScalarOperand Start, detail::ScalarOperand Stop,
          Destination Out = NewResult>
auto arange(Start start, Stop stop, const Out& out = {}) {
  return arange<T, S>(start, stop, 1, out);
}

/// 0, 1 and so on, short of `stop`.
template <Element T, Space S = Host, detail::ScalarOperand Stop, Destination Out = NewResult>
auto arange(Stop stop, const Out& out = {}) {
  return arange<T, S>(0, stop, 1, out);
}

/// `count` evenly spaced values from `start` to `stop`, both included.
template <Element T, Space S = Host, Destination Out = NewResult>
auto linspace(double start, double stop, std::int64_t count, const Out& out = {}) {
  static_cast<void>(detail::OnFloats::admits<T>());
  const double step = count > 1 ? (stop - start) / static_cast<double>(count - 1) : 0;
  return detail::generated<T, S>("linspace", detail::Progression<double>{start, step, count, count > 1 ? stop : start},
                                 out);
}

/// `count` values from `base` to the power `start` to `base` to the power `stop`, evenly spaced in the exponent.
template <Element T, Space S = Host, Destination Out = NewResult>
auto logspace(double start, double stop, std::int64_t count, double base = 10, const Out& out = {}) {
  static_cast<void>(detail::OnFloats::admits<T>());
  auto exponents = linspace<double, S>(start, stop, count, detail::place_of(out));
  return astype<T>(detail::apply("logspace", detail::Power{}, NewResult{}, base, std::move(exponents)), out);
}

/// A matrix with ones on one diagonal and zeros elsewhere. A positive offset is above the main diagonal.
template <Element T, Space S = Host, Destination Out = NewResult>
auto eye(std::int64_t rows, std::int64_t columns, std::int64_t offset = 0, const Out& out = {}) {
  return detail::produce<T, S>("eye", out, {rows, columns}, detail::InPlace::never,
                               [&](const TensorSpan<T, S>& target) {
                                 copy(0, into(target));
                                 copy(1, into(target.diagonal(offset)));
                               });
}

/// The identity matrix.
template <Element T, Space S = Host, Destination Out = NewResult>
auto eye(std::int64_t size, const Out& out = {}) {
  return eye<T, S>(size, size, 0, out);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
