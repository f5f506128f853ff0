#pragma once

// The scores are not saved. They are made again for a few queries at a time, so memory is linear in the length.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "tenspan/autodiff/rules/call.hpp"
#include "tenspan/nn/attention.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

/// The backward pass of some heads. All the tensors have the result's leading axes, but for `of_terms`.
template <class T, class S>
struct AttentionHeads {
  using Value = DenseIn<T, S>;

  /// One of them, by its row-major number.
  [[nodiscard]] AttentionHeads head(std::int64_t number) const {
    AttentionHeads one = *this;
    const auto narrow = [&](auto&... tensors) { ((tensors = matrix_of(tensors, number)), ...); };
    narrow(one.query, one.key, one.finite_key, one.value, one.output, one.gradient, one.terms, one.seen, one.of_query,
           one.of_key, one.of_value);
    return one;
  }

  void run(std::int64_t block) const {
    const auto future = causal
                            ? triu(ones<bool, S>({block, std::min(block, key.extent(-2))}, on_device(key.device())), 1)
                            : DenseIn<bool, S>();
    for (std::int64_t first = 0; first < query.extent(-2); first += block)
      run_block(first, std::min(first + block, query.extent(-2)), future);
  }

  Value query;
  Value key;
  /// With zeros in place of NaN and infinity, since zero times a hidden NaN would be NaN.
  Value finite_key;
  Value value;
  Value output;
  Value gradient;
  /// The two kinds of mask. One of rank 1 stands for none.
  Value terms;
  DenseIn<bool, S> seen;
  Value of_query;
  Value of_key;
  Value of_value;
  /// In the mask's own shape, with at least two axes; or none.
  Value of_terms;
  T scale;
  bool causal;
  std::int64_t past;

 private:
  template <class Matrices>
  static Matrices matrix_of(Matrices matrices, std::int64_t number) {
    for (std::int64_t axis = matrices.rank() - 3; axis >= 0; --axis) {
      const std::int64_t extent = matrices.extent(axis);
      matrices = matrices.moveaxis(axis, 0).slice(number % extent);
      number /= extent;
    }
    return matrices;
  }

  void run_block(std::int64_t first, std::int64_t end, const DenseIn<bool, S>& future) const {
    const Range rows = range(first, end);
    const Range keys = range(0, causal ? past + end : key.extent(-2));
    const Value queries = query.slice_axis(-2, rows) * scale;
    const Value slopes = gradient.slice_axis(-2, rows);
    const Value chances = chances_of(matmul(queries, key.slice_axis(-2, keys).transpose(-1, -2)), first, future);
    gemm(1, chances.transpose(-1, -2), slopes, 1, into(of_value.slice_axis(-2, keys)));
    const Value expected = sum(slopes * output.slice_axis(-2, rows), {-1}, keepdims);
    const Value of_scores = apply("backward", Weigh{}, NewResult{}, chances,
                                  matmul(slopes, value.slice_axis(-2, keys).transpose(-1, -2)) - expected);
    gemm(scale, of_scores, finite_key.slice_axis(-2, keys), 0, into(of_query.slice_axis(-2, rows)));
    gemm(1, of_scores.transpose(-1, -2), queries, 1, into(of_key.slice_axis(-2, keys)));
    if (of_terms.rank() < 2) return;
    const Value part = of_terms.slice(ellipsis, of_terms.extent(-2) > 1 ? rows : whole, keys);
    add_to(part, summed_to(of_scores, part.shape()));
  }

  [[nodiscard]] Value chances_of(Value scores, std::int64_t first, const DenseIn<bool, S>& future) const {
    const auto own = [&](const auto& mask) {
      return mask.slice(ellipsis, range(first, first + scores.extent(-2)), range(0, scores.extent(-1)));
    };
    if (terms.rank() > 1) where(own(terms) == -infinity<T>, -infinity<T>, scores + own(terms), into(scores));
    if (seen.rank() > 1) where(own(seen), scores, -infinity<T>, into(scores));
    if (causal) {
      const Value recent = scores.slice_axis(-1, range(past + first, {}));
      where(future.slice(range(0, recent.extent(-2)), range(0, recent.extent(-1))), -infinity<T>, recent, into(recent));
    }
    if (terms.rank() > 1 || seen.rank() > 1)
      return where(max(scores, {-1}, keepdims) == -infinity<T>, 0, softmax(scores, -1));
    softmax(scores, -1, into(scores));
    return scores;
  }
};

/// The inputs are the queries, the keys, the values and perhaps a mask.
struct AttentionRule : Reading<everything> {
  template <class T, class S>
  void operator()(const Call<Typed<T, S>>& call) const {
    AttentionHeads<compute_t<T>, S> all = heads_of<compute_t<T>, S>(call);
    if (!all.output.empty() && all.key.extent(-2) > 0) run(all);
    if (call.wants(0)) call.give(0, std::move(all.of_query));
    if (call.wants(1)) call.give(1, std::move(all.of_key));
    if (call.wants(2)) call.give(2, std::move(all.of_value));
    if (call.wants(3)) call.give(3, all.of_terms.view(call.shape(3)));
  }

  nn::AttentionOptions options;

 private:
  template <class T, class S>
  AttentionHeads<T, S> heads_of(const auto& call) const {
    AttentionHeads<T, S> all;
    all.output = call.output();
    all.gradient = call.gradient();
    const auto spread = [&](const DenseIn<T, S>& matrices) {
      return stretched(matrices, all.output.shape().with(-2, matrices.extent(-2)).with(-1, matrices.extent(-1)));
    };
    const DenseIn<T, S> key = call.input(1);
    all.query = spread(call.input(0));
    all.key = spread(key);
    all.finite_key = options.causal || call.has(3) ? spread(finite_part(key)) : all.key;
    all.value = spread(call.input(2));
    const Shape scores = all.output.shape().with(-1, key.extent(-2));
    if (call.has(3) && call.node().input(3).dtype() == DType::boolean) all.seen = stretched(call.mask(3), scores);
    if (call.has(3) && all.seen.rank() < 2) all.terms = stretched(call.input(3), scores);
    all.of_query = zeros_like(all.query);
    all.of_key = zeros_like(all.key);
    all.of_value = zeros_like(all.value);
    if (call.wants(3)) all.of_terms = zeros_beside(key, broadcast_shapes("backward", call.shape(3), {1, 1}));
    all.scale = static_cast<T>(
        options.scale.value_or(1 / std::sqrt(static_cast<double>(std::max<std::int64_t>(key.extent(-1), 1)))));
    all.causal = options.causal;
    all.past = std::min(options.past, key.extent(-2));
    return all;
  }

  template <class T, class S>
  static DenseIn<T, S> finite_part(const DenseIn<T, S>& values) {
    if constexpr (HostAccessible<S>) {
      if (std::isfinite(sum(values).item())) return values;
    }
    return where(isfinite(values), values, 0);
  }

  /// On the host a large head is done alone, so that its scores stay in the cache. Heads may share a mask's gradient.
  template <class T, class S>
  static void run(const AttentionHeads<T, S>& all) {
    constexpr std::int64_t queries_at_once = 48;
    constexpr std::int64_t least_scores_alone = 1 << 12;
    constexpr std::int64_t most_scores = HostAccessible<S> ? 1 << 17 : 1 << 24;
    const std::int64_t heads = product(all.output.shape(), 0, all.output.rank() - 2);
    const std::int64_t queries = all.query.extent(-2);
    const std::int64_t keys = all.key.extent(-2);
    if (!HostAccessible<S> || all.of_terms.rank() > 1 || queries * keys < least_scores_alone)
      return all.run(std::min(std::max<std::int64_t>(most_scores / heads / keys, 16), queries));
    Team(heads > 1).run(heads, [&](std::int64_t head, std::int64_t /*member*/) {
      all.head(head).run(std::min(queries_at_once, queries));
    });
  }
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
