#pragma once

#include <cstdint>
#include <type_traits>

#include "tenspan/cpu/layers/conv.hpp"
#include "tenspan/nn/portable/conv.hpp"
#include "tenspan/nn/window_options.hpp"

namespace tenspan {
namespace nn {

/// The settings of a `Conv`.
struct ConvOptions {
  /// From one output's place to the next; by default 1.
  PerAxis stride{};
  /// Zeros before each axis, and after it too unless `padding_end` is given.
  PerAxis padding{};
  /// Zeros after each axis.
  PerAxis padding_end{};
  /// From one tap to the next; by default 1.
  PerAxis dilation{};
  /// The channels are cut into so many groups, which do not mix. A depthwise layer has one for each input channel.
  std::int64_t groups = 1;
  /// Applied to the result.
  Activation activation{};
  /// Whether a 3 by 3 kernel may use Winograd's method. That is faster, but rounds several times more.
  bool winograd = true;
};

}  // namespace nn

namespace detail::inline TENSPAN_BUILD {

template <class T, class S>
using ConvKernel = std::conditional_t<HostAccessible<S>, CpuConv<T, S>, PortableConv<T, S>>;

/// Throws unless the groups share out the weight's first axis.
inline void check_groups(const char* op, const Shape& weight, std::int64_t groups) {
  if (groups < 1 || groups > INT32_MAX) fail<ValueError>("{}: there cannot be {} groups", op, groups);
  if (weight[0] % groups != 0)
    fail<ShapeError>("{}: {} groups do not divide the first axis of a weight of shape {}", op, groups, weight);
}

inline void check_channels(const char* op, const Shape& input, const Shape& weight, std::int64_t groups,
                           std::int64_t channels) {
  if (input.size() == weight.size() && input[1] == channels) return;
  fail<ShapeError>(
      "{}: the input has shape {}, but a weight of shape {} in {} groups needs (batch, {}) and {} more axes", op, input,
      weight, groups, channels, weight.size() - 2);
}

template <class Options>
WindowPattern conv_pattern(const char* op, const Shape& weight, const Options& options) {
  const std::int64_t rank = spatial_rank(op, "the weight", weight);
  check_groups(op, weight, options.groups);
  return {op, weight.part(2, weight.size()), options, repeated(1, rank)};
}

inline FilterShape filter_shape(const Window& window, std::int64_t groups, std::int64_t inputs, std::int64_t outputs) {
  return {groups, inputs, outputs, {window.axes[0].kernel, window.axes[1].kernel, window.axes[2].kernel}};
}

}  // namespace detail::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

/// A convolution, as PyTorch means it, over one, two or three axes. It keeps its own packed copy of the weights.
template <class T, Space S = Host>
class Conv {
  static_assert(detail::layers_take<T>());
  using Span = TensorSpan<const T, S>;

 public:
  /// The weight is `(outputs, inputs / groups, kernel...)`, and the bias `(outputs,)`, or `{}` for none.
  explicit Conv(const Span& weight, const Span& bias = {}, const ConvOptions& options = {})
      : shape_(weight.shape()),
        groups_(options.groups),
        device_(weight.device()),
        pattern_(detail::conv_pattern(op, shape_, options)),
        activation_(options.activation),
        kernel_(packed(weight, bias, options.winograd)) {}

  /// The same with no bias. It is a template so that a bare `{}` means the bias.
  template <class = void>
  Conv(const Span& weight, const ConvOptions& options) : Conv(weight, {}, options) {}

  /// From `(batch, inputs, ...)` to `(batch, outputs, ...)`. If the input's channels are last in memory, so are those
  /// of a new result.
  template <DenseOperand A, Destination Out = NewResult>
  auto operator()(const A& input, const Out& out = {}) const {
    const auto& source = detail::checked_span<T, S>(input);
    detail::check_channels(op, source.shape(), shape_, groups_, groups_ * shape_[1]);
    detail::common_device(op, device_, {detail::checked_input(source)});
    const detail::Window window = pattern_.over(op, source.shape());
    const auto kernel = [&](const TensorSpan<T, S>& result) { run(window, source, result); };
    return detail::produce_images(op, out, pattern_.result_shape(window, shape_[0]), detail::InPlace::never, kernel,
                                  source, {detail::checked_input(source)});
  }

  /// Refuses a variable.
  template <detail::LooksLikeVariable A>
  A operator()(const A& input) const {
    static_assert(detail::never<A>, "a layer object has no gradient: call nn::conv with the weights");
    return input;
  }

 private:
  using Computed = detail::compute_t<T>;
  using Kernel = detail::ConvKernel<Computed, S>;
  static constexpr const char* op = "conv";

  Kernel packed(const Span& weight, const Span& bias, bool may_transform) const {
    detail::check_optional(op, "the bias", bias, {shape_[0]}, device_);
    for (const detail::WindowAxis& axis : pattern_.window().axes)
      may_transform = may_transform && axis.stride == 1 && axis.dilation == 1;
    const detail::Readable<T, S> factors(op, weight, true);
    const detail::Readable<T, S> terms(op, bias);
    return {op, detail::filter_shape(pattern_.window(), groups_, shape_[1], shape_[0] / groups_), factors.span(),
            terms.span(), may_transform};
  }

  void run(const detail::Window& window, const Span& source, const TensorSpan<T, S>& result) const {
    const detail::Readable<T, S> input(op, source);
    detail::write_through(op, result, false, [&](const TensorSpan<Computed, S>& output) {
      kernel_.run(op, window, input.span(), output, activation_);
    });
  }

  Shape shape_;
  std::int64_t groups_;
  int device_;
  detail::WindowPattern pattern_;
  detail::ActivationSetting activation_;
  Kernel kernel_;
};

/// A `Conv` for one call.
template <DenseOperand A, Destination Out = NewResult>
auto conv(const A& input, const detail::SpanLike<A>& weight, const detail::SpanLike<A>& bias = {},
          const ConvOptions& options = {}, const Out& out = {}) {
  return Conv<element_t<A>, space_t<A>>(weight, bias, options)(input, out);
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
