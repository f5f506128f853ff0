#pragma once

// Activations and dropout, for variables.

#include "tenspan/autodiff/record.hpp"
#include "tenspan/autodiff/rules/elementwise.hpp"
#include "tenspan/autodiff/rules/layers/activation.hpp"
#include "tenspan/nn/activations.hpp"
#include "tenspan/random/sampling.hpp"

namespace tenspan {
namespace nn::inline TENSPAN_BUILD {

template <class T, class S>
auto activate(const Variable<T, S>& x, const Activation& activation) {
  return detail::autodiff::record("activate", detail::autodiff::ActivationRule{{activation}},
                                  activate(x.value(), activation), x);
}

#define TENSPAN_RECORD_ACTIVATION(name)                                                                       \
  template <class T, class S, std::convertible_to<double>... Settings>                                        \
  auto name(const Variable<T, S>& x, Settings... settings) {                                                  \
    return detail::autodiff::record(#name, detail::autodiff::ActivationRule{{Activation::name(settings...)}}, \
                                    name(x.value(), settings...), x);                                         \
  }

TENSPAN_RECORD_ACTIVATION(relu)
TENSPAN_RECORD_ACTIVATION(silu)
TENSPAN_RECORD_ACTIVATION(gelu)
TENSPAN_RECORD_ACTIVATION(gelu_tanh)
TENSPAN_RECORD_ACTIVATION(hard_swish)
TENSPAN_RECORD_ACTIVATION(softplus)
TENSPAN_RECORD_ACTIVATION(leaky_relu)
TENSPAN_RECORD_ACTIVATION(elu)
TENSPAN_RECORD_ACTIVATION(hard_sigmoid)

#undef TENSPAN_RECORD_ACTIVATION

template <detail::autodiff::VariableOrTensor A, detail::autodiff::VariableOrTensor Slopes>
  requires detail::autodiff::Recorded<A, Slopes>
auto prelu(const A& x, const Slopes& slopes) {
  using detail::autodiff::plain;
  return detail::autodiff::record("prelu", detail::autodiff::PreluRule{}, prelu(plain(x), plain(slopes)), x, slopes);
}

/// Sets each element of a variable or a tensor to zero with the chance `ratio`, and divides the others by
/// `1 - ratio`. It is for training: leave it out to predict.
template <detail::autodiff::VariableOrTensor A>
auto dropout(const A& x, double ratio, random::Generator& generator) {
  const auto [output, mask] = random::dropout(generator, detail::autodiff::plain(x), ratio);
  if constexpr (detail::autodiff::IsVariable<A>) {
    auto recorder = detail::autodiff::begin_record("dropout", detail::autodiff::DropoutRule{{}, ratio}, output, 2, x);
    auto result = detail::autodiff::output_of(recorder, output);
    recorder.add_output(mask);
    return result;
  } else {
    return output;
  }
}

/// The same, from a generator that it splits from the default.
template <detail::autodiff::VariableOrTensor A>
auto dropout(const A& x, double ratio) {
  random::Generator generator = random::split();
  return dropout(x, ratio, generator);
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
