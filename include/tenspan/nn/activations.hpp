#pragma once

// Activations as ops. `sigmoid`, `tanh`, `clip` and `softmax` are among the dense ops.

#include <utility>

#include "tenspan/cpu/layers/activate.hpp"
#include "tenspan/nn/operands.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <ActivationKind Kind, class A, class Out>
auto apply_activation(const char* op, const nn::Activation& activation, A&& a, const Out& out) {
  using Lane = std::conditional_t<std::same_as<element_t<A>, double>, double, float>;
  return apply(op, Activate<Kind, Lane>(activation), out, std::forward<A>(a));
}

template <class T>
struct ActivateAny {
  TENSPAN_HOST_DEVICE T operator()(T x) const { return activated(activation, x); }

  ActivationSetting activation;
};

/// The CPU shares the layers' loops, through a buffer, since a dozen elementwise ops would take long to compile.
template <class T, class S>
void run_activation(const ActivationSetting& activation, const TensorSpan<const T, S>& source,
                    const TensorSpan<T, S>& result) {
  if constexpr (HostAccessible<S>) {
    const Readable<T, S> input("activate", source, true);
    write_through("activate", result, true, [&](const TensorSpan<compute_t<T>, S>& output) {
      activate_all(activation, input.span().data(), output.data(), output.size());
    });
  } else {
    elementwise_kernel(typename S::backend{}, ActivateAny<compute_t<T>>{activation}, result, source);
  }
}

}  // namespace detail::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

#define TENSPAN_ACTIVATION(name, kind)                                                                                 \
  template <DenseOperand A, Destination Out = NewResult>                                                               \
  auto name(A&& x, const Out& out = {}) {                                                                              \
    return detail::apply_activation<detail::ActivationKind::kind>(#name, Activation::name(), std::forward<A>(x), out); \
  }

/// `max(x, 0)`.
TENSPAN_ACTIVATION(relu, clip)
/// `x * sigmoid(x)`.
TENSPAN_ACTIVATION(silu, silu)
/// `x` times the chance that a normal variable is below it.
TENSPAN_ACTIVATION(gelu, gelu)
/// The approximation of that by `tanh`.
TENSPAN_ACTIVATION(gelu_tanh, gelu_tanh)
/// `x * clip(x / 6 + 0.5, 0, 1)`.
TENSPAN_ACTIVATION(hard_swish, hard_swish)
/// `log(1 + exp(x))`.
TENSPAN_ACTIVATION(softplus, softplus)

#undef TENSPAN_ACTIVATION

/// One that is chosen at run time. It compiles all of them.
template <DenseOperand A, Destination Out = NewResult>
auto activate(const A& x, const Activation& activation, const Out& out = {}) {
  using T = element_t<A>;
  static_assert(detail::layers_take<T>());
  const auto& source = detail::const_span(x);
  const auto kernel = [&](const TensorSpan<T, space_t<A>>& result) {
    detail::run_activation(activation, source, result);
  };
  return detail::produce<T, space_t<A>>("activate", out, x.shape(), detail::InPlace::allowed, kernel, source);
}

/// `x`, or `slope * x` below zero.
template <DenseOperand A, Destination Out = NewResult>
auto leaky_relu(A&& x, double slope = 0.01, const Out& out = {}) {
  return detail::apply_activation<detail::ActivationKind::leaky_relu>("leaky_relu", Activation::leaky_relu(slope),
                                                                      std::forward<A>(x), out);
}

/// The same with a tensor of slopes, which broadcasts.
template <DenseOperand A, DenseOperand Slopes, Destination Out = NewResult>
auto prelu(A&& x, const Slopes& slopes, const Out& out = {}) {
  return detail::apply("prelu", detail::ParametricRelu{}, out, std::forward<A>(x), slopes);
}

/// `x`, or `alpha * (exp(x) - 1)` below zero.
template <DenseOperand A, Destination Out = NewResult>
auto elu(A&& x, double alpha = 1, const Out& out = {}) {
  return detail::apply_activation<detail::ActivationKind::elu>("elu", Activation::elu(alpha), std::forward<A>(x), out);
}

/// `clip(slope * x + offset, 0, 1)`.
template <DenseOperand A, Destination Out = NewResult>
auto hard_sigmoid(A&& x, double slope = 1.0 / 6, double offset = 0.5, const Out& out = {}) {
  return detail::apply_activation<detail::ActivationKind::hard_sigmoid>(
      "hard_sigmoid", Activation::hard_sigmoid(slope, offset), std::forward<A>(x), out);
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
