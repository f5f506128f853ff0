#include "attention.hpp"

#include <algorithm>
#include <cmath>

namespace tenspan::detail::runner {
namespace {

/// The axes as they lie in memory, but with the last one last. A result in that order needs no copy to join its heads.
Axes order_of_rows(const Value& x) {
  Axes order = all_axes(x.rank());
  const Strides& strides = x.tensor.layout.strides();
  if (x.rank() > 2) {
    std::ranges::sort(&order[0], &order[-1], {},
                      [&](std::int64_t axis) { return std::pair(-std::abs(strides[axis]), axis); });
  }
  return order;
}

/// Whether the heads of keys or values are too few to broadcast to those of the queries.
bool are_shared(const Value& queries, const Value& shared) {
  if (queries.rank() != 4 || shared.extent(1) == 1 || shared.extent(1) == queries.extent(1)) return false;
  if (shared.extent(1) == 0 || queries.extent(1) % shared.extent(1) != 0)
    fail<ShapeError>("{} heads of queries cannot share {} of keys", queries.extent(1), shared.extent(1));
  return true;
}

/// From `(batch, heads, rows, columns)`, or what broadcasts to it, to `(batch, groups, heads / groups, rows, columns)`.
Value in_groups(const Value& x, std::int64_t heads, std::int64_t groups) {
  if (!x.is_given() || x.rank() < 3) return x;
  if (x.rank() > 4) fail<ShapeError>("the shape {} has more than four axes", x.shape());
  if (x.extent(-3) == 1) return x.unsqueeze(-3);
  return x.reshape(x.shape().part(0, x.rank() - 3).joined({groups, heads / groups, x.extent(-2), x.extent(-1)}));
}

Value out_of_groups(const Value& x) {
  return x.reshape({x.extent(0), x.extent(1) * x.extent(2), x.extent(3), x.extent(4)});
}

Value by_head(const Lowering& node, const Value& x, std::string_view count) {
  if (x.rank() == 4) return x;
  if (!node.has(count)) fail<ShapeError>("an input of shape {} needs four axes, or three and '{}'", x.shape(), count);
  return split_heads(x, node.integer(count));
}

Value with_heads_as_in(const Value& model, const Value& x) { return model.rank() == 4 ? x : join_heads(x); }

/// Keys or values, after the past ones.
Value remembered(Lowering& node, std::size_t input) {
  Value x = by_head(node, node[input], "kv_num_heads");
  if (node.has(input + 3)) x = concatenate({node[input + 3], x}, 2);
  node.set(input, x);
  return x;
}

/// Bools that say which keys are seen, or terms to add to the scores, or nothing. It stays bool while it can.
Value score_mask(const Lowering& node, const Value& query, std::int64_t keys, bool is_causal) {
  Tracer& tracer = node.tracer();
  Value mask;
  const auto hidden = [&] { return mask.scalar(mask.dtype() == DType::boolean ? 0 : hidden_score); };
  const auto hide_unless = [&](const Value& seen) { mask = mask.is_given() ? where(seen, mask, hidden()) : seen; };
  if (node.has(3)) {
    mask = node[3].without_repeats();
    if (mask.dtype() != DType::boolean) mask = mask.cast(query.dtype());
    mask = mask.expand(mask.shape().with(-1, node[3].extent(-1)));
    std::vector<std::int64_t> widths(2 * mask.rank());
    widths.back() = keys - mask.extent(-1);
    if (node.opset() >= 24 && widths.back() > 0) mask = with_border(mask, widths, hidden());
  }
  if (is_causal) {
    const Value reach =
        tracer.counting(query.extent(2)).unsqueeze(1) + static_cast<double>(node.has(4) ? node[4].extent(2) : 0);
    hide_unless(tracer.counting(keys).with("LessOrEqual", reach));
  }
  if (node.has(6)) hide_unless(tracer.counting(keys).with("Less", node[6].with_trailing_axes(4)));
  return mask;
}

/// Step by step, for a node that caps its scores or gives them out.
Value attention_in_stages(Lowering& node, const Attending& given) {
  const Value& mask = given.mask;
  const auto stage = [&](std::int64_t mode, const Value& scores) {
    if (node.wants(3) && node.integer("qk_matmul_output_mode") == mode) node.set(3, scores.cast(node[0].dtype()));
    return scores;
  };
  const bool adds = mask.is_given() && mask.dtype() != DType::boolean;
  const Value seen = adds ? mask.with("NotEqual", mask.scalar(hidden_score)) : mask;
  const auto hide = [&](const Value& scores) {
    return seen.is_given() ? where(seen, scores, scores.scalar(hidden_score)) : scores;
  };
  Value scores = stage(0, product_by_heads(given.query, given.key.swap(2, 3)) * given.scale);
  scores = stage(1, hide(adds ? scores + mask : scores));
  const double cap = node.real("softcap");
  scores = stage(2, cap != 0 ? hide((scores * (1 / cap)).map("Tanh") * cap) : scores);
  if (node.wants(3) && node.integer("qk_matmul_output_mode") == 3) stage(3, scores.apply("Softmax"));
  return attend_by_scores(scores, given.value);
}

Value attended(Lowering& node) {
  const DType dtype = node[0].dtype();
  const bool asks_for_double =
      node.has("softmax_precision") && dtype_for(node.integer("softmax_precision")) == DType::float64;
  const DType working = asks_for_double ? DType::float64 : working_type(dtype);
  const Value query = by_head(node, node[0], "q_num_heads").cast(working);
  const Value key = remembered(node, 1).cast(working);
  const bool has_stages = node.wants(3) || node.real("softcap") != 0;
  const bool is_causal = node.flag("is_causal");
  Attending given{query, key, remembered(node, 2).cast(working),
                  score_mask(node, query, key.extent(2), is_causal && has_stages),
                  node.has("scale") ? node.real("scale") : usual_scale(query)};
  if (is_causal) given.past = node.has(4) ? node[4].extent(2) : 0;
  return with_heads_as_in(node[0], (has_stages ? attention_in_stages(node, given) : attend(given)).cast(dtype));
}

Value rotated(Lowering& node) {
  const Value x = by_head(node, node[0], "num_heads");
  const std::int64_t width = node.flag("rotary_embedding_dim") ? node.integer("rotary_embedding_dim") : x.extent(3);
  if (width < 0 || width % 2 != 0 || width > x.extent(3))
    fail<ShapeError>("{} of a head's {} elements cannot be rotated", width, x.extent(3));
  const auto table = [&](std::size_t input) {
    return (node.has(3) ? node[input].gather(node[3], 0) : node[input]).slice(-1, 0, width / 2).unsqueeze(1);
  };
  return with_heads_as_in(node[0], rotate(x, table(1), table(2), width, node.flag("interleaved")));
}

}  // namespace

Value split_heads(const Value& x, std::int64_t heads) {
  if (x.rank() != 3 || heads < 1)
    fail<ShapeError>("an input of shape {} cannot be cut into {} heads", x.shape(), heads);
  return x.reshape({x.extent(0), x.extent(1), heads, x.extent(2) / heads}).swap(1, 2);
}

Value join_heads(const Value& x) { return x.swap(1, 2).reshape({x.extent(0), x.extent(2), x.extent(1) * x.extent(3)}); }

double usual_scale(const Value& query) { return 1 / std::sqrt(static_cast<double>(query.extent(-1))); }

Value attend(const Attending& given) {
  const Attributes settings{{"scale", given.scale},
                            {"causal", given.past.has_value()},
                            {"past", given.past.value_or(0)},
                            {"nan_if_blind", given.nan_if_blind}};
  const auto call = [&](const Value& query, const Value& key, const Value& value, const Value& mask) {
    return query.tracer->call("Attention", {query, key, value, mask}, settings, order_of_rows(query));
  };
  if (!are_shared(given.query, given.key)) return call(given.query, given.key, given.value, given.mask);
  const auto grouped = [&](const Value& x) { return in_groups(x, given.query.extent(1), given.key.extent(1)); };
  return out_of_groups(
      call(grouped(given.query), given.key.unsqueeze(2), given.value.unsqueeze(2), grouped(given.mask)));
}

Value product_by_heads(const Value& left, const Value& right) {
  if (!are_shared(left, right)) return left.tracer->call("MatMul", {left, right});
  return out_of_groups(
      left.tracer->call("MatMul", {in_groups(left, left.extent(1), right.extent(1)), right.unsqueeze(2)}));
}

Value attend_by_scores(const Value& scores, const Value& value) {
  // With the scores as its mask, the operator leaves out the hidden values.
  const auto blank = [](const Value& x) { return x.scalar(0).expand(x.shape().with(3, 1)); };
  return attend({blank(scores), blank(value), value, scores, 1});
}

Value rotate(const Value& x, const Value& cosines, const Value& sines, std::int64_t width, bool interleaved) {
  return x.tracer->call("Rotary", {x, cosines, sines}, {{"interleaved", interleaved}, {"width", width}},
                        order_of_rows(x));
}

Rules attention_rules() {
  return {
      {23,
       "Attention(Q, K, V, mask?, past_key?, past_value?, lengths?; is_causal: int = 0, kv_num_heads?: int, "
       "q_num_heads?: int, qk_matmul_output_mode: int = 0, scale?: float, softcap: float = 0, softmax_precision?: int) "
       "-> y, present_key, present_value, scores",
       attended, "qk_matmul_output_mode=0|1|2|3 softmax_precision=1|10|11|16"},
      {23,
       "RotaryEmbedding(x, cos, sin, positions?; interleaved: int = 0, num_heads?: int, rotary_embedding_dim: int = 0) "
       "-> y",
       rotated},
  };
}

}  // namespace tenspan::detail::runner
