#pragma once

// The losses, for variables. Each gives just the loss for each example, since `backward` finds the gradient.

#include "tenspan/autodiff/record.hpp"
#include "tenspan/autodiff/rules/losses.hpp"
#include "tenspan/optim/losses.hpp"

namespace tenspan::optim::inline TENSPAN_BUILD {

#define TENSPAN_RECORD_LOSS(name, Rule)                                                             \
  template <detail::autodiff::VariableOrTensor A, detail::autodiff::VariableOrTensor B>             \
    requires detail::autodiff::Recorded<A, B>                                                       \
  auto name(const A& a, const B& b) {                                                               \
    const auto [loss, gradient] = name(detail::autodiff::plain(a), detail::autodiff::plain(b));     \
    auto recorder = detail::autodiff::begin_record(#name, detail::autodiff::Rule{}, loss, 2, a, b); \
    auto result = detail::autodiff::output_of(recorder, loss);                                      \
    recorder.add_output(gradient);                                                                  \
    return result;                                                                                  \
  }

TENSPAN_RECORD_LOSS(logistic_loss, LogisticLossRule)
TENSPAN_RECORD_LOSS(softmax_cross_entropy, CrossEntropyRule)
TENSPAN_RECORD_LOSS(squared_distance, SquaredDistanceRule)

#undef TENSPAN_RECORD_LOSS

}  // namespace tenspan::optim::inline TENSPAN_BUILD
