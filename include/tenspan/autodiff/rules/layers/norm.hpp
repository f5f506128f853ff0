#pragma once

// A normalisation saves only its input and its weight, and finds its statistics again.

#include <algorithm>
#include <cstdint>

#include "tenspan/autodiff/rules/call.hpp"
#include "tenspan/cpu/layers/gradients/normalise.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

template <class Value>
struct NormGradients {
  Value input;
  Value weight;
  Value bias;
};

/// What the statistics are taken over.
enum class NormScope : std::uint8_t { last_axes, groups, batch };

/// The inputs are the input, the weight and the bias. Each scope sees the input as `(images, groups, channels,
/// places)`, with a weight for each channel of each group.
struct NormRule : Reading<input_bit(0) | input_bit(1)> {
  void operator()(const auto& call) const {
    const Shape shape = call.shape(0);
    const auto gradient = call.last_gradient();
    if (gradient.empty()) {
      for (std::size_t input = 0; input < 3; ++input) {
        if (call.wants(input)) call.give(input, zeros_beside(gradient, call.shape(input)));
      }
      return;
    }
    const Shape seen = seen_as(shape, call.has(1) ? call.shape(1) : Shape{});
    const Shape each{seen[1], seen[2], 1};
    const auto weight = call.has(1) ? reshape(call.input(1), each) : zeros_beside(gradient, each) + 1;
    auto found = gradients(reshape(call.input(0), seen), weight, reshape(gradient, seen));
    if (call.wants(1)) call.give(1, found.weight.view(call.shape(1)));
    if (call.wants(2)) call.give(2, found.bias.view(call.shape(2)));
    found.input = found.input.view(shape);
    if (call.wants(0)) call.give(0, std::move(found.input));
  }

  NormScope scope;
  double epsilon;
  /// Zero stands for one for each channel.
  std::int64_t groups = 0;
  bool centers = true;

 private:
  [[nodiscard]] Shape seen_as(const Shape& input, const Shape& weight) const {
    if (scope == NormScope::last_axes)
      return {product(input, 0, input.size() - weight.size()), 1, product(weight, 0, weight.size()), 1};
    const std::int64_t count = groups > 0 ? groups : input[1];
    return {input[0], count, input[1] / count, product(input, 2, input.size())};
  }

  template <class T, class S, class Value = DenseIn<T, S>>
  NormGradients<Value> gradients(const DenseIn<T, S>& input, const Value& weight, const Value& gradient) const {
    if (scope == NormScope::batch) return over_batch(input, weight, gradient);
    if constexpr (HostAccessible<S>) {
      return by_kernel(ascontiguousarray(input), ascontiguousarray(weight), ascontiguousarray(gradient));
    } else {
      return by_ops(input, weight, gradient);
    }
  }

  template <class T, class S, class Value = DenseIn<T, S>>
  NormGradients<Value> by_kernel(const DenseIn<T, S>& input, const Value& weight, const Value& gradient) const {
    // Each part has sums of its own. Their number follows from the shape, so that the threads' does not matter.
    const std::int64_t rows = input.extent(0) * input.extent(1);
    const std::int64_t parts =
        std::min({divide_up(input.size(), task_elements), divide_up(input.extent(0), 8), std::int64_t{64}});
    const Value result = empty_like(input);
    const Value sums = zeros_beside(input, {parts, 2, weight.size()});
    const RowNormalisation<T> given{
        input.data(), result.data(),           rows,    input.size() / rows, weight.data(),
        nullptr,      static_cast<T>(epsilon), centers, input.extent(1),     input.extent(3)};
    Team(input.size() >= fewest_for_threads).run(parts, [&](std::int64_t part, std::int64_t /*member*/) {
      T* const own = sums.data() + part * 2 * weight.size();
      chosen<NormGradientLoop<T>>().run({given, gradient.data(), own, own + weight.size()}, part * rows / parts,
                                        (part + 1) * rows / parts);
    });
    const Value totals = sum(sums, {0});
    return {result, totals.slice(0), totals.slice(1)};
  }

  template <class Value>
  NormGradients<Value> by_ops(const Value& input, const Value& weight, const Value& gradient) const {
    const Axes within{2, 3};
    const Value centered = centers ? input - mean(input, within, keepdims) : input;
    const double share = 1 / std::sqrt(static_cast<double>(input.extent(2) * input.extent(3)));
    const Value scale = 1 / hypot(norm(centered, within, keepdims) * share, std::sqrt(epsilon));
    const Value normalised = centered * scale;
    Value scaled = gradient * weight;
    const Value tilt = mean(scaled * normalised, within, keepdims);
    if (centers) scaled -= mean(scaled, within, keepdims);
    return {(std::move(scaled) - normalised * tilt) * scale, sum(gradient * normalised, {0, 3}), sum(gradient, {0, 3})};
  }

  template <class Value>
  NormGradients<Value> over_batch(const Value& input, const Value& weight, const Value& gradient) const {
    const Axes within{0, 2, 3};
    const auto count = static_cast<double>(input.extent(0) * input.extent(3));
    Value centered = input - mean(input, within, keepdims);
    const Value scale = 1 / hypot(norm(centered, within, keepdims) / std::sqrt(count), std::sqrt(epsilon));
    const Value of_weight = sum(vecdot(gradient, centered), {0}).view(scale.shape()) * scale;
    const Value of_bias = sum(gradient, within, keepdims);
    return {(std::move(centered) * (of_weight * scale / -count) - of_bias / count + gradient) * (weight * scale),
            of_weight, of_bias};
  }
};

/// For `batch_norm`, whose inputs are the input, the mean, the variance, the weight and the bias.
struct GivenStatisticsRule {
  static constexpr Reads reads(std::size_t input) {
    return input == 4 ? 0 : input_bit(2) | input_bit(3) | (input >= 2 ? input_bit(0) | input_bit(1) : 0);
  }

  void operator()(const auto& call) const {
    const auto gradient = call.gradient();
    const Axes others = all_axes(gradient.rank()).without(1);
    const auto by_channel = [&](const auto& line) { return along_axis(line, 1, gradient.rank()); };
    if (call.wants(4)) call.give(4, sum(gradient, others));
    if (!call.wants(0) && !call.wants(1) && !call.wants(2) && !call.wants(3)) return;
    const auto scale = 1 / sqrt(call.input(2) + epsilon);
    const auto factor = call.has(3) ? scale * call.input(3) : scale;
    if (call.wants(0)) call.give(0, gradient * by_channel(factor));
    if (call.wants(1)) call.give(1, -sum(gradient, others) * factor);
    if (!call.wants(2) && !call.wants(3)) return;
    const auto moment = sum((call.input(0) - by_channel(call.input(1))) * gradient, others);
    if (call.wants(2)) call.give(2, moment * factor * square(scale) * -0.5);
    if (call.wants(3)) call.give(3, moment * scale);
  }

  double epsilon;
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
