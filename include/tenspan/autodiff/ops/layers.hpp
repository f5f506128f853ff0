#pragma once

// The layers' functions, for variables. Any operand may be a variable or a plain tensor.

#include <cstdint>

#include "tenspan/autodiff/ops/activations.hpp"
#include "tenspan/autodiff/ops/reductions.hpp"
#include "tenspan/autodiff/rules/layers/attention.hpp"
#include "tenspan/autodiff/rules/layers/conv.hpp"
#include "tenspan/autodiff/rules/layers/norm.hpp"
#include "tenspan/autodiff/rules/layers/pool.hpp"
#include "tenspan/autodiff/rules/layers/resize.hpp"
#include "tenspan/autodiff/rules/layers/rotary.hpp"
#include "tenspan/nn/batch_statistics.hpp"
#include "tenspan/nn/rotary.hpp"

namespace tenspan {
namespace detail::autodiff::inline TENSPAN_BUILD {

/// `layer(options)` records a layer. An activation whose slope needs its input is a step of its own, which saves that.
template <class Options>
auto with_final_activation(const Options& options, const auto& layer) {
  if (!FinalActivation{options.activation}.needs_input()) return layer(options);
  return nn::activate(layer(without_activation(options)), options.activation);
}

inline LinearRule linear_rule(const nn::LinearOptions& options) { return {{{options.activation}}}; }

}  // namespace detail::autodiff::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

#define TENSPAN_RECORD_WEIGHTED(name, Options, make_rule)                                                         \
  template <class A, class Weight, class Bias = detail::autodiff::Absent>                                         \
    requires detail::autodiff::Recorded<A, Weight, Bias>                                                          \
  auto name(const A& input, const Weight& weight, const Bias& bias = {}, const Options& options = {}) {           \
    using namespace detail::autodiff;                                                                             \
    return with_final_activation(options, [&](const Options& own) {                                               \
      return record(#name, make_rule(own), name(plain(input), span_beside<A>(weight), span_beside<A>(bias), own), \
                    input, weight, bias);                                                                         \
    });                                                                                                           \
  }

TENSPAN_RECORD_WEIGHTED(linear, LinearOptions, linear_rule)
TENSPAN_RECORD_WEIGHTED(conv, ConvOptions, ConvRule)
TENSPAN_RECORD_WEIGHTED(conv_transpose, ConvTransposeOptions, ConvTransposeRule)

#undef TENSPAN_RECORD_WEIGHTED

template <class T, class S>
auto max_pool(const Variable<T, S>& input, const PoolOptions& options) {
  return detail::autodiff::record("max_pool", detail::autodiff::MaxPoolRule{{}, options},
                                  max_pool(input.value(), options), input);
}

template <class T, class S>
auto average_pool(const Variable<T, S>& input, const PoolOptions& options) {
  return detail::autodiff::record("average_pool", detail::autodiff::AveragePoolRule{{}, options},
                                  average_pool(input.value(), options), input);
}

template <class T, class S>
auto global_max_pool(const Variable<T, S>& input) {
  return tenspan::max(input, detail::spatial_axes("global_max_pool", input.shape()), keepdims);
}

template <class T, class S>
auto global_average_pool(const Variable<T, S>& input) {
  return tenspan::mean(input, detail::spatial_axes("global_average_pool", input.shape()), keepdims);
}

template <class T, class S>
auto resize(const Variable<T, S>& input, const PerAxis& size, const ResizeOptions& options = {}) {
  return detail::autodiff::record("resize", detail::autodiff::ResizeRule{{}, options},
                                  resize(input.value(), size, options), input);
}

template <class A, class Weight, class Bias = detail::autodiff::Absent>
  requires detail::autodiff::Recorded<A, Weight, Bias>
auto layer_norm(const A& input, const Weight& weight, const Bias& bias = {}, double epsilon = 1e-5) {
  using namespace detail::autodiff;
  const auto result = layer_norm(plain(input), span_beside<A>(weight), span_beside<A>(bias), epsilon);
  return record("layer_norm", NormRule{{}, NormScope::last_axes, epsilon}, result, input, weight, bias);
}

template <class A, class Weight>
  requires detail::autodiff::Recorded<A, Weight>
auto rms_norm(const A& input, const Weight& weight, double epsilon = 1e-5) {
  using namespace detail::autodiff;
  const auto result = rms_norm(plain(input), span_beside<A>(weight), epsilon);
  return record("rms_norm", NormRule{{}, NormScope::last_axes, epsilon, 0, false}, result, input, weight);
}

template <class A, class Weight = detail::autodiff::Absent, class Bias = detail::autodiff::Absent>
  requires detail::autodiff::Recorded<A, Weight, Bias>
auto group_norm(const A& input, std::int64_t groups, const Weight& weight = {}, const Bias& bias = {},
                double epsilon = 1e-5) {
  using namespace detail::autodiff;
  const auto result = group_norm(plain(input), groups, span_beside<A>(weight), span_beside<A>(bias), epsilon);
  return record("group_norm", NormRule{{}, NormScope::groups, epsilon, groups}, result, input, weight, bias);
}

template <class A, class Weight = detail::autodiff::Absent, class Bias = detail::autodiff::Absent>
  requires detail::autodiff::Recorded<A, Weight, Bias>
auto instance_norm(const A& input, const Weight& weight = {}, const Bias& bias = {}, double epsilon = 1e-5) {
  using namespace detail::autodiff;
  const auto result = instance_norm(plain(input), span_beside<A>(weight), span_beside<A>(bias), epsilon);
  return record("instance_norm", NormRule{{}, NormScope::groups, epsilon}, result, input, weight, bias);
}

template <class A, class Mean, class Variance, class Weight = detail::autodiff::Absent,
          class Bias = detail::autodiff::Absent>
  requires detail::autodiff::Recorded<A, Mean, Variance, Weight, Bias>
auto batch_norm(const A& input, const Mean& mean, const Variance& variance, const Weight& weight = {},
                const Bias& bias = {}, double epsilon = 1e-5) {
  using namespace detail::autodiff;
  const auto result = batch_norm(plain(input), span_beside<A>(mean), span_beside<A>(variance), span_beside<A>(weight),
                                 span_beside<A>(bias), epsilon);
  return record("batch_norm", GivenStatisticsRule{epsilon}, result, input, mean, variance, weight, bias);
}

/// The running statistics are plain tensors, or `{}`.
template <class A, class Weight = detail::autodiff::Absent, class Bias = detail::autodiff::Absent>
  requires detail::autodiff::Recorded<A, Weight, Bias>
auto batch_norm_training(const A& input, const detail::RunningSpan<A>& running_mean,
                         const detail::RunningSpan<A>& running_variance, const Weight& weight = {},
                         const Bias& bias = {}, const BatchNormOptions& options = {}) {
  using namespace detail::autodiff;
  const auto result = batch_norm_training(plain(input), running_mean, running_variance, span_beside<A>(weight),
                                          span_beside<A>(bias), options);
  return record("batch_norm_training", NormRule{{}, NormScope::batch, options.epsilon}, result, input, weight, bias);
}

template <class Query, class Key, class Value>
  requires detail::autodiff::Recorded<Query, Key, Value>
auto attention(const Query& query, const Key& key, const Value& value, const AttentionOptions& options = {}) {
  using namespace detail::autodiff;
  const auto result = attention(plain(query), span_beside<Query>(key), span_beside<Query>(value), options);
  return record("attention", AttentionRule{{}, options}, result, query, key, value);
}

/// A mask of numbers may be a variable too.
template <class Query, class Key, class Value, class Mask>
  requires detail::autodiff::Recorded<Query, Key, Value, Mask>
auto attention(const Query& query, const Key& key, const Value& value, const Mask& mask,
               const AttentionOptions& options = {}) {
  using namespace detail::autodiff;
  const auto result = attention(plain(query), span_beside<Query>(key), span_beside<Query>(value), plain(mask), options);
  return record("attention", AttentionRule{{}, options}, result, query, key, value, mask);
}

template <class A, class Cosines, class Sines>
  requires detail::autodiff::Recorded<A, Cosines, Sines>
auto rotary(const A& input, const Cosines& cosines, const Sines& sines, const RotaryOptions& options = {}) {
  using namespace detail::autodiff;
  const auto result = rotary(plain(input), span_beside<A>(cosines), span_beside<A>(sines), options);
  return record("rotary", RotaryRule{options}, result, input, cosines, sines);
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
