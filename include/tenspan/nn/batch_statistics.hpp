#pragma once

// Batch normalisation as it is while a model trains.

#include <cstdint>

#include "tenspan/nn/norm.hpp"
#include "tenspan/ops/composed.hpp"
#include "tenspan/ops/operators.hpp"

namespace tenspan {
namespace nn {

/// The settings of `batch_norm_training`.
struct BatchNormOptions {
  /// How far a call moves the running statistics towards those of its batch.
  double momentum = 0.1;
  /// Added to the variance.
  double epsilon = 1e-5;
};

}  // namespace nn

namespace detail::inline TENSPAN_BUILD {

/// A running statistic of an input's channels, or `{}`.
template <class A>
using RunningSpan = TensorSpan<element_t<A>, space_t<A>>;

template <class T, class S, class Batch>
void move_running_statistic(const TensorSpan<T, S>& running, const Batch& batch, double momentum) {
  if (running.empty()) return;
  astype<T>(as_type<compute_t<T>>(running) * (1 - momentum) + batch * momentum, into(running));
}

}  // namespace detail::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

/// Normalises each channel of `(batch, channels, ...)` by the batch's own statistics. It also moves the running mean
/// and variance, in place, for `batch_norm` to use later. Any of the four may be `{}`. Throws ShapeError unless each
/// channel has two elements or more.
template <DenseOperand A>
auto batch_norm_training(const A& input, const detail::RunningSpan<A>& running_mean,
                         const detail::RunningSpan<A>& running_variance, const detail::SpanLike<A>& weight = {},
                         const detail::SpanLike<A>& bias = {}, const BatchNormOptions& options = {}) {
  using T = element_t<A>;
  using Computed = detail::compute_t<T>;
  constexpr const char* op = "batch_norm_training";
  detail::check_channel_norm<T, space_t<A>>({op, weight, bias, {}, options.epsilon}, detail::const_span(input));
  if (!(options.momentum >= 0 && options.momentum <= 1))
    detail::fail<ValueError>("{}: the momentum {} is not between 0 and 1", op, options.momentum);
  const Axes axes = detail::all_axes(input.rank()).without(1);
  const auto count = static_cast<double>(detail::checked_size(op, input.shape().without(1)));
  if (count < 2)
    detail::fail<ShapeError>("{}: shape {} has too few elements in a channel for a variance", op, input.shape());
  for (const auto* running : {&running_mean, &running_variance}) {
    if (!detail::is_left_out(running->shape()))
      detail::check_one_of_several(op, into(*running), {input.extent(1)}, input.device());
  }
  const auto values = detail::as_type<Computed>(input);
  const auto center = tenspan::mean(values, axes);
  const auto spread = tenspan::var(values, axes);
  auto result = detail::deliver_as<T>(op,
                                      batch_norm(values, center, spread, detail::as_type<Computed>(weight),
                                                 detail::as_type<Computed>(bias), options.epsilon),
                                      NewResult{});
  detail::move_running_statistic(running_mean, center, options.momentum);
  detail::move_running_statistic(running_variance, spread * (count / (count - 1)), options.momentum);
  return result;
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
