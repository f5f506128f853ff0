#pragma once

// Random choices among a tensor's elements.

#include <cmath>
#include <cstdint>
#include <utility>

#include "tenspan/cpu/threads/each.hpp"
#include "tenspan/ops/along_axis.hpp"
#include "tenspan/ops/compare.hpp"
#include "tenspan/ops/sort.hpp"
#include "tenspan/random/distributions.hpp"

namespace tenspan {
namespace random {

/// What `dropout` returns.
template <class T, Space S = Host>
struct Dropout {
  /// The elements that were kept, scaled, and zeros elsewhere.
  Tensor<T, Dense<S>> output;
  /// Which were kept.
  Tensor<bool, Dense<S>> mask;
};

}  // namespace random

namespace detail::inline TENSPAN_BUILD {

template <class T>
struct KeepScaled {
  TENSPAN_HOST_DEVICE T operator()(T value, bool kept) const { return kept ? value * scale : T(0); }

  T scale;
};

template <DenseOperand A, DenseOperand Mask, Destination Out>
auto keep_scaled(const char* op, const A& a, const Mask& mask, double ratio, const Out& out) {
  using T = element_t<A>;
  if constexpr (OnRealFloats::admits<T>()) {
    const KeepScaled<compute_t<T>> function{static_cast<compute_t<T>>(ratio < 1 ? 1 / (1 - ratio) : 0)};
    return apply_into<T, space_t<A>>(op, function, out, a.shape(), const_span(a), checked_span<bool, space_t<A>>(mask));
  } else {
    return placeholder<A, Out>();
  }
}

/// Finds the first class whose running total passes a fraction of the whole, which one of weight zero never does.
struct ChooseClass {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t place) const {
    const double* const line = totals + place / count * classes;
    const double goal = fractions[place] * line[classes - 1];
    std::int64_t before = 0;
    for (std::int64_t open = classes - 1; open > 0; open /= 2) {
      const double total = line[before + open / 2];
      before += total <= goal && total < line[classes - 1] ? open - open / 2 : 0;
    }
    chosen[place] = before;
  }

  const double* totals;
  std::int64_t classes;
  const double* fractions;
  std::int64_t count;
  std::int64_t* chosen;
};

/// The running totals along the last axis. Throws ValueError unless each line is a distribution, but for its scale.
template <DenseOperand Weights>
TensorLike<Weights, double> running_weights(const Weights& weights) {
  const std::int64_t axis = Axis(-1).resolve("categorical", weights.rank());
  if (weights.shape()[axis] == 0) fail<ShapeError>("categorical: shape {} has no classes", weights.shape());
  auto totals = astype<double>(weights);
  if (totals.empty()) return totals;
  const double least = read_item(tenspan::min(totals));
  if (!(least >= 0))
    fail<ValueError>("categorical: the weight {} is negative or no number; for logits, take softmax first", least);
  cumsum(totals, axis, into(totals));
  const auto sums = totals.slice(ellipsis, -1);
  for (const double sum : {read_item(tenspan::min(sums)), read_item(tenspan::max(sums))}) {
    if (sum == 0 || std::isinf(sum)) fail<ValueError>("categorical: the weights of a line add up to {}", sum);
  }
  return totals;
}

}  // namespace detail::inline TENSPAN_BUILD

namespace random::inline TENSPAN_BUILD {

/// For each line along the last axis, `count` classes, drawn with replacement and with chances in proportion to its
/// weights. Throws ValueError for a weight that is negative or not finite, or a line of zeros.
template <DenseOperand Weights, Destination Out = NewResult>
auto categorical(Generator& generator, const Weights& weights, std::int64_t count, const Out& out = {}) {
  using S = space_t<Weights>;
  static_cast<void>(detail::OnOrdered::admits<element_t<Weights>>());
  if (count < 0) detail::fail<ValueError>("categorical: the count {} is negative", count);
  const auto totals = detail::running_weights(weights);
  const auto kernel = [&](const TensorSpan<std::int64_t, S>& target) {
    const auto chosen = empty_like(target);
    const auto fractions = uniform<double, S>(generator, target.shape(), on_device(target.device()));
    each_index_kernel(typename S::backend{}, target.device(), target.size(),
                      detail::ChooseClass{totals.data(), totals.extent(-1), fractions.data(), count, chosen.data()});
    copy(chosen, into(target));
  };
  return detail::produce<std::int64_t, S>("categorical", out, weights.shape().with(-1, count), detail::InPlace::never,
                                          kernel, totals.const_tensor_span());
}

/// The integers below `count`, in a random order.
template <Space S = Host>
Tensor<std::int64_t, Dense<S>> permutation(Generator& generator, std::int64_t count, NewResult place = {}) {
  if (count < 0) detail::fail<ValueError>("permutation: the count {} is negative", count);
  Generator own = generator;
  auto order = argsort(bits<std::uint64_t, S>(own, {count}, place));
  generator = own;
  return order;
}

/// A copy with the slices along an axis in a random order.
template <DenseOperand A>
auto permutation(Generator& generator, const A& a, Axis axis = 0) {
  const std::int64_t position = axis.resolve("permutation", a.rank());
  return take(a, permutation<space_t<A>>(generator, a.shape()[position], on_device(a.device())), position);
}

/// Sets each element to zero with the chance `ratio`, and divides the others by `1 - ratio`.
template <DenseOperand A>
Dropout<element_t<A>, space_t<A>> dropout(Generator& generator, const A& a, double ratio) {
  detail::check_chance("dropout", ratio);
  auto mask = bernoulli<bool, space_t<A>>(generator, a.shape(), 1 - ratio, on_device(a.device()));
  return {detail::keep_scaled("dropout", a, mask, ratio, NewResult{}), std::move(mask)};
}

/// The gradient for the input of `dropout`, from its mask and ratio and the gradient for its output.
template <DenseOperand Mask, DenseOperand Gradient, Destination Out = NewResult>
auto dropout_gradient(const Mask& mask, double ratio, const Gradient& gradient, const Out& out = {}) {
  detail::check_chance("dropout_gradient", ratio);
  if (mask.shape() != gradient.shape()) {
    detail::fail<ShapeError>("dropout_gradient: the mask has shape {}, but the gradient has shape {}", mask.shape(),
                             gradient.shape());
  }
  return detail::keep_scaled("dropout_gradient", gradient, mask, ratio, out);
}

/// `categorical`, from a generator that it splits from the default.
template <DenseOperand Weights, Destination Out = NewResult>
auto categorical(const Weights& weights, std::int64_t count, const Out& out = {}) {
  Generator generator = random::split();
  return categorical(generator, weights, count, out);
}

/// `permutation`, from a generator that it splits from the default.
template <Space S = Host>
auto permutation(std::int64_t count, NewResult place = {}) {
  Generator generator = random::split();
  return permutation<S>(generator, count, place);
}

/// `permutation`, from a generator that it splits from the default.
template <DenseOperand A>
auto permutation(const A& a, Axis axis = 0) {
  Generator generator = random::split();
  return permutation(generator, a, axis);
}

/// `dropout`, from a generator that it splits from the default.
template <DenseOperand A>
auto dropout(const A& a, double ratio) {
  Generator generator = random::split();
  return dropout(generator, a, ratio);
}

}  // namespace random::inline TENSPAN_BUILD
}  // namespace tenspan
