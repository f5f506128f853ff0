#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "tenspan/nn/portable/attention.hpp"

namespace tenspan {
namespace nn {

/// The settings of `attention`.
struct AttentionOptions {
  /// Whether each query sees only the keys up to its own index, plus `past`.
  bool causal = false;
  /// Multiplies the scores; by default, one over the root of the queries' width.
  std::optional<double> scale{};
  /// With `causal`, how many keys come before the first query's own, such as those of a cache.
  std::int64_t past = 0;
  /// Whether a query whose keys are all hidden gives NaN, as `softmax` would, and not zeros.
  bool nan_if_blind = false;
};

}  // namespace nn

namespace detail::inline TENSPAN_BUILD {

inline Shape attention_shape(const char* op, const Shape& query, const Shape& key, const Shape& value,
                             const nn::AttentionOptions& options) {
  if (options.past < 0) fail<ValueError>("{}: past is {}, but must be at least 0", op, options.past);
  const bool are_matrices = query.size() >= 2 && key.size() >= 2 && value.size() >= 2;
  if (!are_matrices || query[-1] != key[-1] || key[-2] != value[-2]) {
    fail<ShapeError>(
        "{}: the shapes {}, {} and {} are not (..., queries, width), (..., keys, width) and (..., keys, outputs)", op,
        query, key, value);
  }
  const auto leading = [](const Shape& shape) { return shape.part(0, shape.size() - 2); };
  return broadcast_shapes(op, broadcast_shapes(op, leading(query), leading(key)), leading(value))
      .joined({query[-2], value[-1]});
}

template <class T, class S>
struct Attention {
  using Computed = compute_t<T>;

  void run(const TensorSpan<const Computed, S>* terms, const TensorSpan<const bool, S>* seen,
           const TensorSpan<T, S>& result) const {
    const Readable<T, S> queries(op, query);
    const Readable<T, S> keys(op, key);
    const Readable<T, S> values(op, value);
    const auto spread = [&](const TensorSpan<const Computed, S>& matrices) {
      return matrices.broadcast_to(result.shape().with(-2, matrices.extent(-2)).with(-1, matrices.extent(-1)));
    };
    const auto over_scores = [&]<class Mask>(const Mask* mask) {
      return mask != nullptr ? mask->broadcast_to(result.shape().with(-1, key.extent(-2))) : Mask();
    };
    const double width = static_cast<double>(std::max<std::int64_t>(query.extent(-1), 1));
    write_through(op, result, false, [&](const TensorSpan<Computed, S>& output) {
      const AttentionCall<Computed, S> call{spread(queries.span()),
                                            spread(keys.span()),
                                            spread(values.span()),
                                            over_scores(terms),
                                            over_scores(seen),
                                            output,
                                            static_cast<Computed>(options.scale.value_or(1 / std::sqrt(width))),
                                            options.causal,
                                            std::min(options.past, key.extent(-2)),
                                            options.nan_if_blind && key.extent(-2) > 0};
      if constexpr (HostAccessible<S>) {
        CpuAttention<Computed, S>(call).run(op);
      } else {
        attend_portably(op, call);
      }
    });
  }

  void run_masked(const TensorSpan<const T, S>& mask, const TensorSpan<T, S>& result) const {
    const Readable<T, S> terms(op, mask);
    run(&terms.span(), nullptr, result);
  }

  void run_masked(const TensorSpan<const bool, S>& mask, const TensorSpan<T, S>& result) const {
    run(nullptr, &mask, result);
  }

  static constexpr const char* op = "attention";
  const TensorSpan<const T, S>& query;
  const TensorSpan<const T, S>& key;
  const TensorSpan<const T, S>& value;
  const nn::AttentionOptions& options;
};

}  // namespace detail::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

/// Scaled dot-product attention: `matmul(softmax(scale * matmul(query, key^T)), value)`. The last two axes are
/// `(queries, width)`, `(keys, width)` and `(keys, outputs)`; the others, such as the heads, broadcast. For grouped
/// heads, give the queries the axes `(groups, heads)` and the keys and values `(groups, 1)`: a group then reads them
/// once.
template <DenseOperand A, Destination Out = NewResult>
auto attention(const A& query, const detail::SpanLike<A>& key, const detail::SpanLike<A>& value,
               const AttentionOptions& options = {}, const Out& out = {}) {
  using T = element_t<A>;
  static_assert(detail::layers_take<T>());
  const detail::Attention<T, space_t<A>> call{detail::const_span(query), key, value, options};
  const auto kernel = [&](const TensorSpan<T, space_t<A>>& result) { call.run(nullptr, nullptr, result); };
  const Shape shape = detail::attention_shape(call.op, query.shape(), key.shape(), value.shape(), options);
  return detail::produce<T, space_t<A>>(call.op, out, shape, detail::InPlace::never, kernel, call.query, key, value);
}

/// The same with a mask that broadcasts to `(..., queries, keys)`: of bool, true where a key is seen, or of numbers to
/// add to the scores, where minus infinity hides a key. Neither a hidden key nor its value counts, even if it is NaN.
/// By default, a query that sees no key gives zeros.
template <DenseOperand A, DenseOperand Mask, Destination Out = NewResult>
auto attention(const A& query, const detail::SpanLike<A>& key, const detail::SpanLike<A>& value, const Mask& mask,
               const AttentionOptions& options = {}, const Out& out = {}) {
  using T = element_t<A>;
  using S = space_t<A>;
  static_assert(detail::layers_take<T>());
  const auto& seen = detail::checked_span<std::conditional_t<std::same_as<element_t<Mask>, bool>, bool, T>, S>(mask);
  const detail::Attention<T, S> call{detail::const_span(query), key, value, options};
  const auto kernel = [&](const TensorSpan<T, S>& result) { call.run_masked(seen, result); };
  const Shape shape = detail::attention_shape(call.op, query.shape(), key.shape(), value.shape(), options);
  detail::check_broadcasts_to(call.op, seen.shape(), shape.with(-1, key.extent(-2)));
  return detail::produce<T, S>(call.op, out, shape, detail::InPlace::never, kernel, call.query, key, value, seen);
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
