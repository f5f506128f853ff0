#pragma once

// Normalisations. Each computes `(x - mean) / sqrt(variance + epsilon) * weight + bias`, and may write
// over its input.

#include <cmath>
#include <cstdint>

#include "tenspan/cpu/layers/normalise.hpp"
#include "tenspan/nn/operands.hpp"
#include "tenspan/nn/window_options.hpp"
#include "tenspan/ops/reduce.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

struct InverseDeviation : OnRealFloats {
  TENSPAN_CALL(V, V variance, V epsilon) { return V(1) / square_root(variance + epsilon); }
};

/// The same from a multiple of the deviation, whose square may be out of range.
template <class T>
struct InverseSpread {
  TENSPAN_HOST_DEVICE T operator()(T spread) const {
    return static_cast<T>(1 / diagonal_of(spread * share, root_of_epsilon));
  }

  double share;
  double root_of_epsilon;
};

/// What is lost in rounding a mean.
template <class T>
struct RoundingError {
  TENSPAN_HOST_DEVICE T operator()(double mean) const { return static_cast<T>(mean - static_cast<T>(mean)); }
};

inline void check_epsilon(const char* op, double epsilon) {
  if (!(epsilon >= 0)) fail<ValueError>("{}: epsilon is {}, but must be at least 0", op, epsilon);
}

/// A weight or a bias under the shape with which it broadcasts, or one value if it is left out.
template <class T, class S>
class Parameter {
 public:
  Parameter(const char* op, const TensorSpan<const T, S>& given, const Shape& shape, int value, int device)
      : values_(op, given.empty() ? Shape{} : shape, device) {
    if (given.empty()) copy(value, into(values_.span()));
    if (!given.empty()) astype<compute_t<T>>(given, into(values_.span().view(given.shape())));
  }

  [[nodiscard]] const TensorSpan<compute_t<T>, S>& span() const { return values_.span(); }

 private:
  Temporary<compute_t<T>, S> values_;
};

/// One normalisation of any layout on any backend, as dense ops.
template <class T, class S>
struct Normalisation {
  using Computed = compute_t<T>;
  using Values = TensorSpan<Computed, S>;

  /// By the statistics over the axes from `first` on.
  void run(const TensorSpan<const Computed, S>& input, const Values& output, std::int64_t first, bool centers) const {
    const Shape kept = input.shape().part(0, first).joined(repeated(1, input.rank() - first));
    const Axes axes = axes_from(first, input.rank());
    const Temporary<Computed, S> spread(op, kept, input.device());
    if (centers) tenspan::std(input, axes, keepdims, into(spread.span()));
    if (!centers) tenspan::norm(input, axes, keepdims, into(spread.span()));
    const auto count = static_cast<double>(centers ? 1 : product(input.shape(), first, input.rank()));
    apply_typed<Computed, S, Computed>(op, InverseSpread<Computed>{1 / std::sqrt(count), std::sqrt(epsilon)},
                                       into(spread.span()), spread.span());
    centers ? finish_about_mean(input, output, axes, spread.span()) : finish(input, output, 0, 0, spread.span());
  }

  void finish_about_mean(const TensorSpan<const Computed, S>& input, const Values& output, const Axes& axes,
                         const Values& scale) const {
    using ExactMean =
        std::conditional_t<std::same_as<Computed, float>, Mean<float, double, double>, RefinedMean<double>>;
    const Temporary<double, S> mean(op, scale.shape(), input.device());
    const Temporary<Computed, S> center(op, scale.shape(), input.device());
    const Temporary<Computed, S> offset(op, scale.shape(), input.device());
    reduce<OnRealFloats>(op, ExactMean{}, input, axes, keepdims, into(mean.span()));
    astype<Computed>(mean.span(), into(center.span()));
    apply_typed<Computed, S, double>(op, RoundingError<Computed>{}, into(offset.span()), mean.span());
    finish(input, output, center.span(), offset.span(), scale);
  }

  /// By a mean of `center + offset`, each a span or a number.
  void finish(const TensorSpan<const Computed, S>& input, const Values& output, const auto& center, const auto& offset,
              const Values& scale) const {
    const Parameter<T, S> factors(op, weight, parameter_shape, 1, output.device());
    const Parameter<T, S> terms(op, bias, parameter_shape, 0, output.device());
    apply(op, Normalised{}, into(output), input, center, offset, scale, factors.span(), terms.span());
  }

  const char* op;
  const TensorSpan<const T, S>& weight;
  const TensorSpan<const T, S>& bias;
  Shape parameter_shape;
  double epsilon;
};

template <class T, class S>
void run_row_norm(const Normalisation<T, S>& norm, const TensorSpan<const T, S>& source, const TensorSpan<T, S>& result,
                  bool centers) {
  using Computed = compute_t<T>;
  constexpr bool on_host = HostAccessible<S>;
  const Readable<T, S> input(norm.op, source, on_host);
  write_through(norm.op, result, on_host, [&](const TensorSpan<Computed, S>& output) {
    if constexpr (on_host) {
      const Readable<T, S> weight(norm.op, norm.weight, true);
      const Readable<T, S> bias(norm.op, norm.bias, true);
      const std::int64_t length = norm.weight.size();
      normalise_rows<Computed>({input.span().data(), output.data(), output.size() / length, length,
                                weight.span().data(), norm.bias.empty() ? nullptr : bias.span().data(),
                                static_cast<Computed>(norm.epsilon), centers});
    } else {
      norm.run(input.span(), output, output.rank() - norm.weight.rank(), centers);
    }
  });
}

template <class T, class S, Destination Out>
auto row_norm(const Normalisation<T, S>& norm, const TensorSpan<const T, S>& input, bool centers, const Out& out) {
  static_assert(layers_take<T>());
  const std::int64_t first = input.rank() - norm.weight.rank();
  if (first < 0 || input.shape().part(first, input.rank()) != norm.weight.shape()) {
    fail<ShapeError>("{}: the input's shape {} does not end in the weight's, {}", norm.op, input.shape(),
                     norm.weight.shape());
  }
  check_optional(norm.op, "the bias", norm.bias, norm.weight.shape(), input.device());
  check_epsilon(norm.op, norm.epsilon);
  const auto kernel = [&](const TensorSpan<T, S>& result) { run_row_norm(norm, input, result, centers); };
  return produce_from<T, S>(norm.op, out, input.shape(), InPlace::allowed, kernel,
                            {checked_input(input), checked_input(norm.weight), optional_input(norm.bias)});
}

/// Checks a normalisation with a weight and a bias for each channel.
template <class T, class S>
void check_channel_norm(const Normalisation<T, S>& norm, const TensorSpan<const T, S>& input) {
  static_assert(layers_take<T>());
  if (input.rank() < 2)
    fail<ShapeError>("{}: the input has shape {}, not (batch, channels, ...)", norm.op, input.shape());
  check_optional(norm.op, "the weight", norm.weight, {input.extent(1)}, input.device());
  check_optional(norm.op, "the bias", norm.bias, {input.extent(1)}, input.device());
  check_epsilon(norm.op, norm.epsilon);
}

/// Contiguous images on the host, of which each group is a row.
template <class T, class S, class Computed>
void normalise_groups(const Normalisation<T, S>& norm, const TensorSpan<const Computed, S>& input,
                      const TensorSpan<Computed, S>& output, std::int64_t groups) {
  const Temporary<Computed, S> weight(norm.op, {input.extent(1)}, input.device());
  norm.weight.empty() ? copy(1, into(weight.span())) : astype<Computed>(norm.weight, into(weight.span()));
  const Readable<T, S> bias(norm.op, norm.bias, true);
  const std::int64_t rows = input.extent(0) * groups;
  normalise_rows<Computed>({input.data(), output.data(), rows, input.size() / rows, weight.span().data(),
                            norm.bias.empty() ? nullptr : bias.span().data(), static_cast<Computed>(norm.epsilon), true,
                            groups, product(input.shape(), 2, input.rank())});
}

template <class T, class S, Destination Out>
auto norm_in_groups(Normalisation<T, S> norm, const TensorSpan<const T, S>& source, std::int64_t groups,
                    const Out& out) {
  check_channel_norm(norm, source);
  if (groups < 1) fail<ValueError>("{}: there cannot be {} groups", norm.op, groups);
  if (source.extent(1) % groups != 0)
    fail<ShapeError>("{}: {} groups do not divide the channels of shape {}", norm.op, groups, source.shape());
  const Shape channels{groups, source.extent(1) / groups};
  const Shape grouped = Shape{source.extent(0)}.joined(channels).joined(source.shape().part(2, source.rank()));
  norm.parameter_shape = channels.joined(repeated(1, source.rank() - 2));
  const auto kernel = [&](const TensorSpan<T, S>& result) {
    const Readable<T, S> input(norm.op, source);
    write_through(norm.op, result, false, [&](const TensorSpan<compute_t<T>, S>& output) {
      if constexpr (HostAccessible<S>) {
        if (input.span().is_contiguous() && output.is_contiguous())
          return normalise_groups(norm, input.span(), output, groups);
      }
      norm.run(input.span().view(grouped), output.view(grouped), 2, true);
    });
  };
  return produce_images(norm.op, out, source.shape(), InPlace::allowed, kernel, source,
                        {checked_input(source), optional_input(norm.weight), optional_input(norm.bias)});
}

}  // namespace detail::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

/// Normalises over the last axes, as many as the weight has. The bias has its shape, or is `{}`.
template <DenseOperand A, Destination Out = NewResult>
auto layer_norm(const A& input, const detail::SpanLike<A>& weight, const detail::SpanLike<A>& bias = {},
                double epsilon = 1e-5, const Out& out = {}) {
  return detail::row_norm({"layer_norm", weight, bias, weight.shape(), epsilon}, detail::const_span(input), true, out);
}

/// The same with the mean taken as zero, and no bias.
template <DenseOperand A, Destination Out = NewResult>
auto rms_norm(const A& input, const detail::SpanLike<A>& weight, double epsilon = 1e-5, const Out& out = {}) {
  const detail::SpanLike<A> none;
  return detail::row_norm({"rms_norm", weight, none, weight.shape(), epsilon}, detail::const_span(input), false, out);
}

/// Normalises each group of channels of each image of `(batch, channels, ...)`. The weight and the bias are
/// `(channels,)`, or `{}`.
template <DenseOperand A, Destination Out = NewResult>
auto group_norm(const A& input, std::int64_t groups, const detail::SpanLike<A>& weight = {},
                const detail::SpanLike<A>& bias = {}, double epsilon = 1e-5, const Out& out = {}) {
  return detail::norm_in_groups({"group_norm", weight, bias, {}, epsilon}, detail::const_span(input), groups, out);
}

/// The same with a group for each channel.
template <DenseOperand A, Destination Out = NewResult>
auto instance_norm(const A& input, const detail::SpanLike<A>& weight = {}, const detail::SpanLike<A>& bias = {},
                   double epsilon = 1e-5, const Out& out = {}) {
  const std::int64_t groups = input.rank() > 1 ? std::max<std::int64_t>(input.extent(1), 1) : 1;
  return detail::norm_in_groups({"instance_norm", weight, bias, {}, epsilon}, detail::const_span(input), groups, out);
}

/// Normalises each channel of `(batch, channels, ...)` by statistics that training left. All four are `(channels,)`;
/// the weight and the bias may be `{}`.
template <DenseOperand A, Destination Out = NewResult>
auto batch_norm(const A& input, const detail::SpanLike<A>& mean, const detail::SpanLike<A>& variance,
                const detail::SpanLike<A>& weight = {}, const detail::SpanLike<A>& bias = {}, double epsilon = 1e-5,
                const Out& out = {}) {
  using T = element_t<A>;
  using S = space_t<A>;
  constexpr const char* op = "batch_norm";
  const auto& source = detail::const_span(input);
  detail::Normalisation<T, S> norm{op, weight, bias, {}, epsilon};
  detail::check_channel_norm(norm, source);
  detail::check_shape(op, "the mean", mean.shape(), {source.extent(1)});
  detail::check_shape(op, "the variance", variance.shape(), {source.extent(1)});
  norm.parameter_shape = mean.shape().joined(detail::repeated(1, source.rank() - 2));
  const auto kernel = [&](const TensorSpan<T, S>& result) {
    const detail::Readable<T, S> values(op, source);
    const detail::Parameter<T, S> center(op, mean, norm.parameter_shape, 0, result.device());
    const detail::Parameter<T, S> spread(op, variance, norm.parameter_shape, 1, result.device());
    detail::apply(op, detail::InverseDeviation{}, into(spread.span()), spread.span(), epsilon);
    detail::write_through(op, result, false, [&](const TensorSpan<detail::compute_t<T>, S>& output) {
      norm.finish(values.span(), output, center.span(), 0, spread.span());
    });
  };
  return detail::produce_images(
      op, out, source.shape(), detail::InPlace::allowed, kernel, source,
      {detail::checked_input(source), detail::checked_input(mean), detail::checked_input(variance),
       detail::optional_input(weight), detail::optional_input(bias)});
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
