#pragma once

#include <algorithm>
#include <cstdint>

#include "tenspan/cpu/layers/attention.hpp"
#include "tenspan/nn/portable/linear.hpp"
#include "tenspan/ops/reduce.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class T>
struct ScaleScore {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t index) const {
    const bool hidden = causal && index % keys > first_query + index / keys % queries;
    scores[index] = hidden ? -infinity<T> : scores[index] * scale;
  }

  T* scores;
  std::int64_t first_query;
  std::int64_t queries;
  std::int64_t keys;
  T scale;
  bool causal;
};

/// These two turn a line that is all minus infinity into zeros, where `softmax` would give NaN. A hidden key's
/// weight is minus zero, which tells it from one that only underflowed.
struct WeighScore : OnRealFloats {
  TENSPAN_CALL(V, V score, V top) {
    return choose(score == V(-infinity<lane_t<V>>), V(-0.0), exp_decaying(score - top));
  }
};

struct ShareOfWeights : OnRealFloats {
  TENSPAN_CALL(V, V weighted, V sum, V least) { return weighted / larger(least, sum); }
};

/// Adds up again, without the hidden keys, each weighted sum that is not finite: 0 times a hidden NaN is still NaN.
template <class T>
struct LeaveOutHidden {
  template <class S>
  LeaveOutHidden(const TensorSpan<T, S>& weighted, const T* all_weights, const TensorSpan<const T, S>& value)
      : sums(weighted.data()),
        weights(all_weights),
        values(value.data()),
        keys(value.extent(-2)),
        key_stride(value.stride(-2)),
        columns(value.extent(-1)) {
    for (std::int64_t axis = 0; axis < max_rank; ++axis) {
      extents[axis] = axis < value.rank() ? weighted.extent(-1 - axis) : 1;
      strides[axis] = axis < value.rank() && axis != 1 ? value.stride(-1 - axis) : 0;
    }
  }

  TENSPAN_HOST_DEVICE void operator()(std::int64_t index) const {
    if (IsFinite{}(sums[index])) return;
    const T* const line = weights + index / columns * keys;
    const T* column = values;
    for (std::int64_t axis = 0, rest = index; rest > 0; rest /= extents[axis++])
      column += rest % extents[axis] * strides[axis];
    T sum = 0;
    for (std::int64_t key = 0; key < keys; ++key) {
      if (to_bits(line[key]) != to_bits(T(-0.0))) sum += line[key] * column[key * key_stride];
    }
    sums[index] = sum;
  }

  T* sums;
  const T* weights;
  const T* values;
  std::int64_t keys;
  std::int64_t key_stride;
  std::int64_t columns;
  /// The sums' axes from the last, and how far each moves among the values.
  std::int64_t extents[max_rank]{};
  std::int64_t strides[max_rank]{};
};

template <class T, class S>
void attend_to_queries(const char* op, const AttentionCall<T, S>& call, std::int64_t first, std::int64_t end) {
  const auto own = [&](const auto& span) { return span.slice_axis(-2, range(first, end)); };
  const TensorSpan<T, S> output = own(call.output);
  const std::int64_t keys = call.key.extent(-2);
  const int device = output.device();
  const Temporary<T, S> all_scores(op, output.shape().with(-1, keys), device);
  const Temporary<T, S> totals(op, output.shape().with(-1, 1), device);
  const Temporary<T, S> weighted(op, output.shape(), device);
  const TensorSpan<T, S>& scores = all_scores.span();
  multiply_matrices(op, own(call.query), call.key.transpose(-1, -2), into(scores));
  each_index_kernel(typename S::backend{}, device, scores.size(),
                    ScaleScore<T>{scores.data(), call.past + first, end - first, keys, call.scale, call.causal});
  if (call.terms.rank() > 1) apply(op, AddMaskTerm{}, into(scores), scores, own(call.terms));
  if (call.seen.rank() > 1) apply_typed<T, S, T, bool>(op, HideUnseen<T>{}, into(scores), scores, own(call.seen));
  tenspan::max(scores, {-1}, keepdims, into(totals.span()));
  apply(op, WeighScore{}, into(scores), scores, totals.span());
  tenspan::sum(scores, {-1}, keepdims, into(totals.span()));
  multiply_matrices(op, scores, call.value, into(weighted.span()));
  if (call.may_hide())
    each_index_kernel(typename S::backend{}, device, output.size(),
                      LeaveOutHidden<T>(weighted.span(), scores.data(), call.value));
  apply(op, ShareOfWeights{}, into(output), weighted.span(), totals.span(), T(call.nan_if_blind ? 0 : 1));
}

/// A part of the queries at a time, so that the scores take bounded memory.
template <class T, class S>
void attend_portably(const char* op, const AttentionCall<T, S>& call, std::int64_t most_scores = 1 << 25) {
  const std::int64_t keys = call.key.extent(-2);
  if (keys == 0) return copy(0, into(call.output));
  const std::int64_t queries = call.output.extent(-2);
  const std::int64_t heads = call.output.size() / queries / call.output.extent(-1);
  const std::int64_t step = std::max<std::int64_t>(most_scores / heads / keys, 1);
  for (std::int64_t first = 0; first < queries; first += step)
    attend_to_queries(op, call, first, std::min(first + step, queries));
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
