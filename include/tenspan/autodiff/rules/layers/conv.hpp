#pragma once

// The gradient for a convolution's input is a transposed convolution, and the other way round.

#include <cstdint>

#include "tenspan/autodiff/rules/layers/linear.hpp"
#include "tenspan/autodiff/rules/layers/taps.hpp"
#include "tenspan/cpu/layers/gradients/conv_weight.hpp"
#include "tenspan/nn/conv_transpose.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

/// `(groups, channels in each, all the images' places)`.
template <class Value>
Value by_groups(const Value& images, std::int64_t groups) {
  return reshape(images.transpose(0, 1), {groups, images.extent(1) / groups, images.size() / images.extent(1)});
}

/// For any space and any groups: a product for each tap.
template <class Value>
Value weight_gradient_by_taps(const Window& window, const Shape& weight, std::int64_t groups, const Value& input,
                              const Value& gradient) {
  const Value result = zeros_beside(input, {groups, weight[0] / groups, weight[1], window.taps()});
  for (std::int64_t number = 0; number < window.taps(); ++number) {
    const WindowTap tap(window, number);
    if (!tap.is_inside()) continue;
    const Value inputs = tap.inputs_of(input);
    const Value slopes = tap.outputs_of(gradient);
    const Value target = result.slice(ellipsis, number);
    if (weight[0] == groups && weight[1] == 1) {
      sum(inputs * slopes, all_axes(input.rank()).without(1), into(target.view({groups})));
    } else {
      matmul(by_groups(slopes, groups), by_groups(inputs, groups).transpose(1, 2), into(target));
    }
  }
  return result.view(weight);
}

template <class T, class S>
DenseIn<T, S> weight_gradient(const Window& window, const Shape& weight, std::int64_t groups,
                              const DenseIn<T, S>& input, const DenseIn<T, S>& gradient) {
  if (input.empty() || gradient.empty()) return zeros_beside(input, weight);
  if constexpr (HostAccessible<S>) {
    // The kernel has an output channel in each lane, so with one channel to a group it would be nearly idle.
    if (weight[0] > groups || weight[1] > 1) {
      const auto result = empty<T, S>(weight);
      CpuConvWeightGradient<T>(window, filter_shape(window, groups, weight[1], weight[0] / groups),
                               volume_of(input.const_tensor_span()), volume_of(gradient.const_tensor_span()))
          .run("backward", result.data());
      return result;
    }
  }
  return weight_gradient_by_taps(window, weight, groups, input, gradient);
}

template <class Value>
Value bias_gradient(const Value& gradient) {
  return sum(gradient, all_axes(gradient.rank()).without(1));
}

template <class Options>
Options without_activation(Options options) {
  options.activation = {};
  return options;
}

struct ConvRule : WeightedLayer {
  explicit ConvRule(const nn::ConvOptions& given)
      : WeightedLayer{{given.activation}}, options(without_activation(given)) {}

  void operator()(const auto& call) const {
    const auto gradient = activation.gradient(
        call, [&] { return nn::conv(call.input(0), call.input(1), call.optional_input(2), options); });
    const Window window = conv_pattern("conv", call.shape(1), options).over("conv", call.shape(0));
    if (call.wants(2)) call.give(2, bias_gradient(gradient));
    if (call.wants(1)) call.give(1, weight_gradient(window, call.shape(1), options.groups, call.input(0), gradient));
    if (call.wants(0)) call.give(0, input_gradient(window, call.shape(0), call.input(1), gradient));
  }

  nn::ConvOptions options;

 private:
  template <class Value>
  Value input_gradient(const Window& window, const Shape& input, const Value& weight, const Value& gradient) const {
    if (gradient.empty() || product(input, 0, input.size()) == 0) return zeros_beside(gradient, input);
    nn::ConvOptions mirrored{.dilation = options.dilation, .groups = options.groups, .winograd = options.winograd};
    Shape unread;
    bool is_plain = true;
    for (const WindowAxis& axis : std::span(window.axes).last(static_cast<std::size_t>(input.size() - 2))) {
      const std::int64_t reach = (axis.kernel - 1) * axis.dilation;
      mirrored.padding.push_back(reach - axis.padding);
      mirrored.padding_end.push_back(reach - axis.padding_end);
      unread.push_back(axis.input + axis.padding_end - axis.position(axis.output - 1, axis.kernel - 1) - 1);
      is_plain = is_plain && axis.stride == 1 && axis.padding <= reach && axis.padding_end <= reach;
    }
    // With no stride it is an ordinary convolution too, and so may use Winograd's method.
    if (is_plain) return nn::conv(gradient, mirror_of(weight), {}, mirrored);
    return nn::conv_transpose(
        gradient, weight, {},
        {options.stride, options.padding, options.padding_end, unread, options.dilation, options.groups});
  }

  template <class Value>
  Value mirror_of(const Value& weight) const {
    const Shape& shape = weight.shape();
    const Shape grouped{options.groups, shape[0] / options.groups, shape[1], product(shape, 2, shape.size())};
    return reshape(reshape(weight, grouped).transpose(1, 2).flip(3),
                   shape.with(0, options.groups * shape[1]).with(1, grouped[1]));
  }
};

struct ConvTransposeRule : WeightedLayer {
  explicit ConvTransposeRule(const nn::ConvTransposeOptions& given)
      : WeightedLayer{{given.activation}}, options(without_activation(given)) {}

  void operator()(const auto& call) const {
    const auto gradient = activation.gradient(
        call, [&] { return nn::conv_transpose(call.input(0), call.input(1), call.optional_input(2), options); });
    const nn::ConvOptions forward{options.stride, options.padding, options.padding_end, options.dilation,
                                  options.groups};
    const Shape input = call.shape(0);
    if (call.wants(2)) call.give(2, bias_gradient(gradient));
    // An output padding of a stride or more makes room for places that the input does not have.
    if (call.wants(1)) {
      Window window = conv_pattern("conv_transpose", call.shape(1), forward).over("conv_transpose", gradient.shape());
      for (std::int64_t back = 1; back <= input.size() - 2; ++back)
        window.axes[window_rank - back].output = input[-back];
      call.give(1, weight_gradient(window, call.shape(1), options.groups, gradient, call.input(0)));
    }
    if (!call.wants(0)) return;
    auto term = nn::conv(gradient, call.input(1), {}, forward);
    for (std::int64_t axis = 2; axis < input.size(); ++axis) term = term.slice_axis(axis, range(0, input[axis]));
    call.give(0, std::move(term));
  }

  nn::ConvTransposeOptions options;
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
