#pragma once

// Rules for reductions, and for the ops that run along an axis.

#include <cmath>
#include <cstdint>

#include "tenspan/autodiff/rules/elementwise.hpp"
#include "tenspan/autodiff/rules/rearranging.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

/// The axes of a shape that were reduced.
class Reduced {
 public:
  Reduced(const Shape& shape, const Axes& axes) : shape_(shape), set_("backward", axes, shape.size()) {
    for (std::int64_t axis = 0; axis < shape.size(); ++axis) {
      (set_.contains(axis) ? axes_ : others_).push_back(axis);
      count_ *= set_.contains(axis) ? shape[axis] : 1;
    }
  }

  [[nodiscard]] const Axes& axes() const { return axes_; }

  /// The elements that went into each result.
  [[nodiscard]] std::int64_t count() const { return count_; }

  /// A result or its gradient, with those axes, of extent 1.
  template <class Value>
  [[nodiscard]] Value kept(const Value& result) const {
    return reshape(result, reduced_shape(shape_, set_, true));
  }

  /// A matrix with a row for each result.
  template <class Value>
  [[nodiscard]] Value as_rows(const Value& input) const {
    return reshape(input.permute(others_.joined(axes_)), {input.size() / count_, count_});
  }

  template <class Value>
  [[nodiscard]] Value from_rows(const Value& rows) const {
    const Axes order = others_.joined(axes_);
    Axes inverse = order;
    Shape permuted;
    for (std::int64_t place = 0; place < order.size(); ++place) {
      inverse[order[place]] = place;
      permuted.push_back(shape_[order[place]]);
    }
    return reshape(rows, permuted).permute(inverse);
  }

 private:
  Shape shape_;
  AxisSet set_;
  Axes axes_;
  Axes others_;
  std::int64_t count_ = 1;
};

/// The rule of a reduction, from a `Slope` whose call operator gives the gradient for an input that has elements.
template <class Slope>
struct ReductionRule {
  static constexpr Reads reads(std::size_t input) { return Slope::reads(input); }

  void operator()(const auto& call) const {
    const Shape shape = call.shape(0);
    if (product(shape, 0, shape.size()) == 0) return call.give(0, zeros_beside(call.gradient(), shape));
    const Reduced reduced(shape, axes);
    call.give(0, slope(call, reduced, reduced.kept(call.gradient())));
  }

  Axes axes;
  Slope slope = {};
};

/// The gradient for the elements that are the extreme, which they share.
template <class Value>
Value shared_among_ties(const Value& values, const Value& extreme, const Reduced& reduced, const Value& gradient) {
  const auto wins = values == extreme || isnan(values);
  return where(wins, gradient / as_type_of(sum(wins, reduced.axes(), keepdims), gradient), 0);
}

/// For each element, the product of the others along the last axis.
template <class Value>
Value products_of_others(const Value& values) {
  const Value ones = zeros_beside(values, values.shape().with(-1, 1)) + 1;
  const auto before = [&](const Value& line) {
    return cumprod(concatenate(std::vector{ones, line.slice_axis(-1, range(0, -1))}, -1), -1);
  };
  return before(values) * before(values.flip(-1)).flip(-1);
}

struct SumSlope : Reading<0> {
  auto operator()(const auto& call, const Reduced& /*reduced*/, const auto& gradient) const {
    return stretched(gradient, call.shape(0));
  }
};

struct MeanSlope : Reading<0> {
  auto operator()(const auto& call, const Reduced& reduced, const auto& gradient) const {
    return stretched(gradient / reduced.count(), call.shape(0));
  }
};

struct ProductSlope : Reading<input_bit(0)> {
  auto operator()(const auto& call, const Reduced& reduced, const auto& gradient) const {
    return reduced.from_rows(products_of_others(reduced.as_rows(conjugate(call.input(0))))) * gradient;
  }
};

struct ExtremeSlope : Reading<input_bit(0) | output_bit(0)> {
  auto operator()(const auto& call, const Reduced& reduced, const auto& gradient) const {
    return shared_among_ties(call.input(0), reduced.kept(call.output()), reduced, gradient);
  }
};

struct VarianceSlope : Reading<input_bit(0)> {
  auto operator()(const auto& call, const Reduced& reduced, const auto& gradient) const {
    const auto x = call.input(0);
    const double degrees = std::max(static_cast<double>(reduced.count()) - lost, 0.0);
    return (x - mean(x, reduced.axes(), keepdims)) * as_type_of(gradient * 2 / degrees, x);
  }

  double lost = 0;
};

struct DeviationSlope : Reading<input_bit(0) | output_bit(0)> {
  auto operator()(const auto& call, const Reduced& reduced, const auto& gradient) const {
    const auto x = call.input(0);
    const double degrees = std::max(static_cast<double>(reduced.count()) - lost, 0.0);
    const auto scores =
        ratio_or_zero(x - mean(x, reduced.axes(), keepdims), as_type_of(reduced.kept(call.output()), x));
    return scores * as_type_of(gradient / degrees, x);
  }

  double lost = 0;
};

struct NormSlope : Reading<input_bit(0) | output_bit(0)> {
  auto operator()(const auto& call, const Reduced& reduced, const auto& gradient) const {
    const auto x = call.input(0);
    const auto norm = reduced.kept(call.output());
    if (order == 0) return zeros_beside(x, x.shape());
    if (order == 2) return ratio_or_zero(x, as_type_of(norm, x)) * as_type_of(gradient, x);
    if (order == 1) return sign(x) * as_type_of(gradient, x);
    const auto sizes = abs(x);
    if (std::isinf(order)) {
      const auto extreme = order > 0 ? max(sizes, reduced.axes(), keepdims) : min(sizes, reduced.axes(), keepdims);
      return sign(x) * as_type_of(shared_among_ties(sizes, extreme, reduced, gradient), x);
    }
    return sign(x) * as_type_of(where(sizes == 0 || norm == 0, 0, pow(sizes / norm, order - 1) * gradient), x);
  }

  double order = 2;
};

struct LogSumExpSlope : Reading<input_bit(0) | output_bit(0)> {
  auto operator()(const auto& call, const Reduced& reduced, const auto& gradient) const {
    const auto total = reduced.kept(call.output());
    return exp(call.input(0) - where(total == -infinity<double>, 0, total)) * gradient;
  }
};

struct QuantileSlope : Reading<input_bit(0)> {
  auto operator()(const auto& call, const Reduced& reduced, const auto& gradient) const {
    const auto order = argsort(reduced.as_rows(call.input(0)), -1);
    const double place = fraction * static_cast<double>(reduced.count() - 1);
    const auto below = static_cast<std::int64_t>(place);
    const double past = place - static_cast<double>(below);
    const auto column = reshape(gradient, {gradient.size(), 1});
    const auto shares = past > 0 ? concatenate(std::vector{column * (1 - past), column * past}, 1) : column;
    const auto neighbours = order.slice_axis(1, range(below, below + shares.extent(1)));
    return reduced.from_rows(scattered(shares, neighbours, 1, reduced.count()));
  }

  double fraction = 0.5;
};

/// The running sums from the end of an axis.
template <class Value>
Value sums_from_end(const Value& values, Axis axis) {
  const std::int64_t along = axis.resolve("backward", values.rank());
  return cumsum(values.flip(along), along).flip(along);
}

struct CumulativeSumRule : Reading<0> {
  void operator()(const auto& call) const { call.give(0, sums_from_end(call.gradient(), axis)); }

  Axis axis;
};

/// Up to a line's first zero a division serves. That zero gets what a one would, and what follows it gets nothing.
struct CumulativeProductRule : Reading<input_bit(0) | output_bit(0)> {
  void operator()(const auto& call) const {
    const auto x = conjugate(call.input(0));
    const auto gradient = call.gradient();
    const auto zeros_so_far = cumsum(x == 0, axis);
    const auto is_first_zero = x == 0 && zeros_so_far == 1;
    const auto at_zero = sums_from_end(gradient * cumprod(where(is_first_zero, 1, x), axis), axis);
    const auto before_zero = sums_from_end(gradient * conjugate(call.output()), axis) / x;
    call.give(0, where(zeros_so_far == 0, before_zero, where(is_first_zero, at_zero, 0)));
  }

  Axis axis;
};

struct DifferenceRule : Reading<0> {
  void operator()(const auto& call) const {
    auto gradient = call.last_gradient();
    if (gradient.size() == 0) return call.give(0, zeros_beside(gradient, call.shape(0)));
    const std::int64_t along = axis.resolve("diff", gradient.rank());
    const auto edge = zeros_beside(gradient, gradient.shape().with(along, 1));
    for (std::int64_t step = 0; step < order; ++step) {
      const auto padded = concatenate(std::vector{edge, gradient, edge}, along);
      gradient = padded.slice_axis(along, range(0, -1)) - padded.slice_axis(along, range(1, {}));
    }
    call.give(0, std::move(gradient));
  }

  std::int64_t order;
  Axis axis;
};

struct SoftmaxRule : Reading<output_bit(0)> {
  void operator()(const auto& call) const {
    const auto chances = call.output();
    const auto expected = sum(call.gradient() * chances, {axis.resolve("softmax", chances.rank())}, keepdims);
    call.give(0, (call.last_gradient() - expected) * chances);
  }

  Axis axis;
};

struct LogSoftmaxRule : Reading<output_bit(0)> {
  void operator()(const auto& call) const {
    const auto gradient = call.gradient();
    const auto total = sum(gradient, {axis.resolve("log_softmax", gradient.rank())}, keepdims);
    call.give(0, gradient - exp(call.output()) * total);
  }

  Axis axis;
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
