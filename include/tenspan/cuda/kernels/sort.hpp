#pragma once

// The ops that rest on sorting.

#include <cstdint>

#include "tenspan/core/reduction_plan.hpp"
#include "tenspan/cuda/copy.hpp"
#include "tenspan/cuda/kernels/sort_lines.hpp"
#include "tenspan/math/reducers.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {
namespace gpu {

/// A quantile from the two sorted elements round it and the last one, which is NaN if any is. They come as payloads.
template <class T>
struct Interpolate {
  using Word = sort_word_t<T>;

  TENSPAN_HOST_DEVICE static double value_of(Word bits) {
    return convert<double>(bit_cast<T>(static_cast<sort_key_t<T>>(bits)));
  }

  TENSPAN_HOST_DEVICE double operator()(Word lower, Word upper, Word last) const {
    return is_nan(value_of(last)) ? not_a_number<double> : interpolate(value_of(lower), value_of(upper), share);
  }

  double share;
};

/// An order of axes with the given ones last.
inline Axes with_axes_last(AxisSet axes, std::int64_t rank) {
  Axes order;
  for (const bool last : {false, true}) {
    for (std::int64_t axis = 0; axis < rank; ++axis) {
      if (axes.contains(axis) == last) order.push_back(axis);
    }
  }
  return order;
}

}  // namespace gpu

/// Sorts along one axis, NaN last. The target is apart from the source, or the very same view.
template <class T, class S>
void sort_kernel(Gpu /*backend*/, const char* op, std::int64_t axis, const TensorSpan<T, S>& target,
                 const TensorSpan<const T, S>& source) {
  if (target.empty()) return;
  const gpu::SortedLines<gpu::sort_word_t<T>> sorted(op, source, axis, source.shape()[axis], gpu::Payload::value);
  gpu::apply(gpu::Identity{}, gpu::as_bits(target), sorted.payloads());
}

/// The positions of the smallest or largest elements along one axis, as many as the target has room for, in order.
template <class T, class S>
void argsort_kernel(Gpu /*backend*/, const char* op, std::int64_t axis, bool largest,
                    const TensorSpan<std::int64_t, S>& target, const TensorSpan<const T, S>& source) {
  if (target.empty()) return;
  const gpu::Payload payload = largest ? gpu::Payload::position_of_largest : gpu::Payload::position;
  const gpu::SortedLines<gpu::sort_word_t<T>> sorted(op, source, axis, target.shape()[axis], payload);
  gpu::apply(gpu::Identity{}, gpu::as_bits(target), sorted.payloads());
}

/// For each value, how many elements of the one sorted axis come before it; equal ones count if `after_equal`.
template <class T, class S>
void searchsorted_kernel(Gpu /*backend*/, bool after_equal, const TensorSpan<std::int64_t, S>& target,
                         const TensorSpan<const T, S>& sorted, const TensorSpan<const T, S>& values) {
  gpu::apply(CountBefore<T>{sorted.data(), sorted.strides()[0], sorted.size(), after_equal}, target, values);
}

/// Quantiles over `axes`, by linear interpolation; NaN if any element is, or if there are none.
template <class Result, class T, class S>
void quantile_kernel(Gpu /*backend*/, const char* op, const Quantiles& wanted, AxisSet axes,
                     const TensorSpan<Result, S>& target, const TensorSpan<const T, S>& source) {
  if (target.empty()) return;
  const auto for_each_target = [&](auto fill) {
    std::int64_t index = 0;
    for (const double fraction : wanted.fractions) {
      fill(fraction, TensorSpan<Result, S>(target.data() + wanted.stride * index++, target.layout(), target.device()));
    }
  };
  if (source.empty()) {
    return for_each_target(
        [](double /*fraction*/, const auto& part) { gpu::copy(part, Constant<Result>{not_a_number<Result>}); });
  }
  const std::int64_t count = source.size() / target.size();
  const auto arranged = source.permute(gpu::with_axes_last(axes, source.rank()));
  const gpu::Scratch<T> packed(op, source.size(), target.device());
  gpu::copy(packed.span(arranged.shape()), arranged);
  const gpu::SortedLines<gpu::sort_word_t<T>> sorted(op, packed.span({target.size(), count}).const_tensor_span(), 1,
                                                     count, gpu::Payload::value);
  const auto ranked = [&](std::int64_t rank) {
    return sorted.payloads().slice(whole, std::min(rank, count - 1)).view(target.shape());
  };
  for_each_target([&](double fraction, const auto& part) {
    const QuantilePlace place(fraction, count);
    gpu::apply(gpu::Interpolate<T>{place.share}, part, ranked(place.rank), ranked(place.rank + 1), ranked(count - 1));
  });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
