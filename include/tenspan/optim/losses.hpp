#pragma once

// Losses, one for each example, with their gradients. Sum them, or divide both by the number of examples for a mean.

#include <cstdint>
#include <utility>

#include "tenspan/ops/arithmetic.hpp"
#include "tenspan/ops/reduce.hpp"
#include "tenspan/ops/transcendental.hpp"
#include "tenspan/sparse/check.hpp"

namespace tenspan {
namespace optim {

/// What a loss function returns.
template <class T, Space S = Host>
struct Loss {
  /// Each example's loss.
  Tensor<T, Dense<S>> loss;
  /// The gradient of their sum with respect to the first argument, in its shape.
  Tensor<T, Dense<S>> gradient;
};

}  // namespace optim

namespace detail::inline TENSPAN_BUILD {

template <class A>
using LossOf = optim::Loss<element_t<A>, space_t<A>>;

inline void check_targets(const char* op, const Shape& given, const Shape& wanted, const Shape& scores) {
  if (given != wanted)
    fail<ShapeError>("{}: beside shape {}, the second argument has shape {}, not {}", op, scores, given, wanted);
}

template <DenseOperand Logits, DenseOperand Labels>
LossOf<Logits> cross_entropy_of_classes(const char* op, const Logits& logits, const Labels& labels) {
  const std::int64_t axis = Axis(-1).resolve(op, logits.rank());
  check_targets(op, labels.shape(), logits.shape().without(axis), logits.shape());
  const auto classes = counted_from_start<space_t<Logits>>(op, labels, 0);
  check_rows(op, classes, logits.extent(axis), axis);
  const auto places = classes.view(logits.shape().with(axis, 1));
  auto log_chances = normalise<true>(op, logits, axis, NewResult{});
  auto loss = negative(gather(log_chances, places, axis)).view(labels.shape());
  auto gradient = tenspan::exp(std::move(log_chances));
  scatter_add(gradient, places, -1, axis, into(gradient));
  return {std::move(loss), std::move(gradient)};
}

template <DenseOperand Logits, DenseOperand Targets>
LossOf<Logits> cross_entropy_of_chances(const char* op, const Logits& logits, const Targets& targets) {
  check_targets(op, targets.shape(), logits.shape(), logits.shape());
  auto log_chances = normalise<true>(op, logits, -1, NewResult{});
  auto loss = negative(tenspan::sum(apply(op, Weigh{}, NewResult{}, targets, log_chances), {-1}));
  return {std::move(loss),
          subtract(multiply(tenspan::exp(std::move(log_chances)), tenspan::sum(targets, {-1}, keepdims)), targets)};
}

}  // namespace detail::inline TENSPAN_BUILD

namespace optim::inline TENSPAN_BUILD {

/// The cross-entropy of `sigmoid(logits)`, for each element, with no overflow. A label has the logits' shape and type,
/// and is 1, 0 or a chance between them; a negative one counts as 0, so that -1 does.
template <DenseOperand Logits, DenseOperand Labels>
detail::LossOf<Logits> logistic_loss(const Logits& logits, const Labels& labels) {
  detail::check_targets("logistic_loss", labels.shape(), logits.shape(), logits.shape());
  return {detail::apply("logistic_loss", detail::LogisticLoss{}, NewResult{}, logits, labels),
          detail::apply("logistic_loss", detail::LogisticGradient{}, NewResult{}, logits, labels)};
}

/// The cross-entropy of `softmax(logits, -1)`, for each line along the last axis. The labels are either integers, one
/// class for each line, or chances in the logits' shape and type. Throws IndexError for a class that is out of range.
template <DenseOperand Logits, DenseOperand Labels>
detail::LossOf<Logits> softmax_cross_entropy(const Logits& logits, const Labels& labels) {
  if constexpr (detail::Integer<element_t<Labels>>) {
    return detail::cross_entropy_of_classes("softmax_cross_entropy", logits, labels);
  } else {
    return detail::cross_entropy_of_chances("softmax_cross_entropy", logits, labels);
  }
}

/// The sum of `(a - b)^2` along the last axis, for two tensors of one shape. The gradient for `b` is the negative.
template <DenseOperand A, DenseOperand B>
detail::LossOf<A> squared_distance(const A& a, const B& b) {
  static_cast<void>(detail::OnRealFloats::admits<element_t<A>>());
  detail::check_targets("squared_distance", b.shape(), a.shape(), a.shape());
  const std::int64_t axis = Axis(-1).resolve("squared_distance", a.rank());
  auto difference = detail::apply("squared_distance", detail::Subtract{}, NewResult{}, a, b);
  auto loss = tenspan::sum(square(difference), {axis});
  return {std::move(loss), multiply(std::move(difference), 2)};
}

}  // namespace optim::inline TENSPAN_BUILD
}  // namespace tenspan
