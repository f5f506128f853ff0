#pragma once

// The losses, for variables. Each gives just the loss for each example, since `backward` finds the gradient.

#include "tenspan/autodiff/ops/elementwise.hpp"
#include "tenspan/autodiff/record.hpp"
#include "tenspan/autodiff/rules/losses.hpp"
#include "tenspan/optim/losses.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

/// A variable or a tensor of 16-bit floats as `float`, and any other as it is.
template <class A>
auto widened(const A& operand) {
  if constexpr (HalfFloat<element_t<A>>) {
    return astype<float>(operand);
  } else {
    return operand;
  }
}

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD

namespace tenspan::optim::inline TENSPAN_BUILD {

// In 16 bits, the gradient that a loss saves would vanish before any factor of the loss could scale it.
#define TENSPAN_RECORD_LOSS(name, Rule)                                                 \
  template <detail::autodiff::VariableOrTensor A, detail::autodiff::VariableOrTensor B> \
    requires detail::autodiff::Recorded<A, B>                                           \
  auto name(const A& a, const B& b) {                                                   \
    using namespace detail::autodiff;                                                   \
    if constexpr (detail::HalfFloat<element_t<A>>) {                                    \
      return astype<element_t<A>>(name(widened(a), widened(b)));                        \
    } else {                                                                            \
      const auto [loss, gradient] = name(plain(a), plain(b));                           \
      Recorder recorder = begin_record(#name, detail::autodiff::Rule{}, loss, 2, a, b); \
      auto result = output_of(recorder, loss);                                          \
      recorder.add_output(gradient);                                                    \
      return result;                                                                    \
    }                                                                                   \
  }

TENSPAN_RECORD_LOSS(logistic_loss, LogisticLossRule)
TENSPAN_RECORD_LOSS(softmax_cross_entropy, CrossEntropyRule)
TENSPAN_RECORD_LOSS(squared_distance, SquaredDistanceRule)

#undef TENSPAN_RECORD_LOSS

}  // namespace tenspan::optim::inline TENSPAN_BUILD
