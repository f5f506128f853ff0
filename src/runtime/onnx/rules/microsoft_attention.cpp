// The attention and the rotation that ONNX Runtime's optimisers and model builders write.

#include <algorithm>
#include <array>

#include "attention.hpp"
#include "fused.hpp"
#include "layer.hpp"
#include "quantisation.hpp"

namespace tenspan::detail::runner {
namespace {

double scale_or_usual(const Lowering& node, const Value& query) {
  return node.real("scale") != 0 ? node.real("scale") : usual_scale(query);
}

/// Which keys are no padding. The mask has flags, or each sequence's end, or all the ends and then all the starts.
Value unpadded_keys(const Value& mask, std::int64_t batch, std::int64_t keys) {
  if (mask.rank() == 2) return mask.with("Greater", mask.scalar(0)).unsqueeze({1, 2});
  if (mask.rank() == 3) return mask.with("Greater", mask.scalar(0)).unsqueeze(1);
  if (mask.shape() != Shape{batch} && mask.shape() != Shape{2 * batch})
    fail<ShapeError>("a mask of shape {} is not supported for a batch of {}", mask.shape(), batch);
  const Value bounds = mask.as_indices().with_trailing_axes(4);
  const Value places = mask.tracer->counting(keys);
  Value before_end = places.with("Less", bounds.slice(0, 0, batch));
  if (mask.size() == batch) return before_end;
  return before_end.with("And", places.with("GreaterOrEqual", bounds.slice(0, batch, 2 * batch)));
}

/// What Attention and MultiHeadAttention do once they have their heads. Padding only lowers a score.
Value attend_with_padding(const Lowering& node, const std::array<Value, 3>& heads, const Value& padding,
                          const Value& bias, std::int64_t past) {
  const auto& [query, key, value] = heads;
  Attending given{query, key, value, bias, scale_or_usual(node, query)};
  if (padding.is_given()) {
    const Value terms = where(unpadded_keys(padding, query.extent(0), key.extent(2)), query.scalar(0),
                              query.scalar(node.real("mask_filter_value")));
    given.mask = bias.is_given() ? terms + bias : terms;
  }
  if (node.flag("unidirectional") && query.extent(2) > 1) given.past = past;
  return join_heads(attend(given));
}

/// The queries, keys and values side by side.
Value projections(const Lowering& node) {
  if (node[1].rank() != 2) fail<ShapeError>("the weights have shape {}, not two axes", node[1].shape());
  const auto weights = [&] { return std::vector{node[1].swap(0, 1), node[2]}; };
  return run_with_weights(node, "Linear", {}, {node[0]}, node.is_weight(1) && node.is_weight(2), weights)[0];
}

/// Three parts of the last axis, which they must fill.
std::array<Value, 3> side_by_side(const Value& all, const Shape& widths) {
  const std::int64_t total = all.extent(-1);
  const auto is_part = [&](std::int64_t width) { return width >= 0 && width <= total; };
  if (!std::ranges::all_of(widths, is_part) || total - widths[0] - widths[1] != widths[2])
    fail<ShapeError>("the widths {} of queries, keys and values do not add up to {}", widths, total);
  return {all.slice(-1, 0, widths[0]), all.slice(-1, widths[0], total - widths[2]),
          all.slice(-1, total - widths[2], total)};
}

/// `past` has the earlier keys and then their values.
Value attend_to_projections(Lowering& node, const Value& all, const Value& padding, const Value& past,
                            const Value& bias) {
  const Shape widths = node.per_axis("qkv_hidden_sizes", 3, all.extent(-1) / 3);
  std::array<Value, 3> heads = side_by_side(all, widths);
  for (Value& part : heads) part = split_heads(part, node.integer("num_heads"));
  if (past.is_given() || node.wants(1)) {
    const Value fresh = concatenate({heads[1].unsqueeze(0), heads[2].unsqueeze(0)}, 0);
    const Value present = past.is_given() ? concatenate({past, fresh}, 3) : fresh;
    node.set(1, present);
    heads = {heads[0], present.at(0, 0), present.at(0, 1)};
  }
  return attend_with_padding(node, heads, padding, bias, past.is_given() ? past.extent(3) : 0);
}

Value self_attention(Lowering& node) {
  return attend_to_projections(node, projections(node), node[3], node[4], node[5]);
}

Value integer_attention(Lowering& node) {
  const Wiring wiring{.x_scale = 3, .x_zero = 6, .w = 1, .w_scale = 4, .w_zero = 7, .bias = 2};
  return attend_to_projections(node, integer_product(node, wiring), node[5], node[8], {});
}

/// One of the queries, keys or values by head, however it is packed with the others.
Value multi_head_operand(const Lowering& node, std::int64_t part) {
  if (node[0].rank() == 5) return node[0].at(3, part).swap(1, 2);
  if (part > 0 && node.has(1) && node[1].rank() == 5) return node[1].at(3, part - 1).swap(1, 2);
  if (!node.has(part)) fail<ValueError>("the keys or the values are left out");
  return part > 0 && node[part].rank() == 4 ? node[part] : split_heads(node[part], node.integer("num_heads"));
}

Value multi_head_attention(Lowering& node) {
  std::array<Value, 3> heads{multi_head_operand(node, 0), multi_head_operand(node, 1), multi_head_operand(node, 2)};
  if (node.has(3)) {
    const auto width = [&](std::size_t part) { return heads[part].extent(1) * heads[part].extent(3); };
    const std::array<Value, 3> biases = side_by_side(node[3], {width(0), width(1), width(2)});
    // Keys and values that come by head are a cache, and have had their biases.
    for (std::size_t part = 0; part < (node[1].rank() == 4 ? 1 : 3); ++part)
      heads[part] = heads[part] + biases[part].reshape({heads[part].extent(1), 1, heads[part].extent(3)});
  }
  for (const std::size_t part : {1, 2}) {
    if (node.has(part + 5)) heads[part] = concatenate({node[part + 5], heads[part]}, 2);
    node.set(part, heads[part]);
  }
  return attend_with_padding(node, heads, node[4], node[5], node.has(6) ? node[6].extent(2) : 0);
}

/// The rows of a table of cosines or sines for `(batch, places)` positions, with an axis for the heads.
Value angles_at(const Value& table, const Value& positions) {
  if (table.rank() != 2 || positions.rank() != 2)
    fail<ShapeError>("a table of shape {} cannot be read at positions of shape {}", table.shape(), positions.shape());
  return table.gather(positions, 0).unsqueeze(1);
}

Value embedded_positions(Lowering& node) {
  const std::int64_t given = node.integer("rotary_embedding_dim");
  const std::int64_t width = given != 0 ? given : checked_multiply("rotary", 2, node[2].extent(-1));
  if (width <= 0) fail<ShapeError>("{} of a head's elements cannot be rotated", width);
  const std::int64_t heads = node.flag("num_heads") ? node.integer("num_heads") : node[0].extent(-1) / width;
  const Value x = node[0].rank() == 4 ? node[0] : split_heads(node[0], heads);
  // A lone position is the first of a run.
  const Value positions = node[1].size() == 1 && node[1].rank() < 2
                              ? node[1].as_indices().reshape({1, 1}) + node.tracer().counting(x.extent(2))
                              : node[1];
  const auto table = [&](std::size_t input) { return angles_at(node[input], positions).slice(-1, 0, width / 2); };
  const Value turned = rotate(x, table(2), table(3), width, node.flag("interleaved"));
  return node[0].rank() == 4 ? turned : join_heads(turned);
}

/// GroupQueryAttention. Its sequences may differ in length, and its cache may be longer than any of them.
class GroupQuery {
 public:
  explicit GroupQuery(Lowering& node) : node_(node), heads_(operands()), length_(heads_[0].extent(2)) {
    read_lengths();
  }

  Value operator()() {
    if (node_.flag("do_rotary")) rotate_heads();
    Attending given{heads_[0], remember(1), remember(2), {}, scale_or_usual(node_, heads_[0])};
    if (node_.has(10)) given.mask = node_[10].slice(-1, 0, used_);
    const bool has_sinks = node_.has(11) || node_.integer("smooth_softmax") == 1;
    if (has_sinks || node_.real("softcap") > 0) return join_heads(in_stages(given, has_sinks));
    const std::int64_t window = node_.integer("local_window_size");
    if (is_even_ && (window < 0 || window >= used_)) {
      given.past = pasts_[0];
    } else {
      given.mask = given.mask.is_given() ? hiding(given.mask) : seen();
    }
    return join_heads(attend(given));
  }

 private:
  [[nodiscard]] std::array<Value, 3> operands() const {
    const std::int64_t heads = node_.per_axis("num_heads", 1, 0)[0];
    const std::int64_t shared = node_.per_axis("kv_num_heads", 1, 0)[0];
    if (heads < 1 || shared < 1) fail<ValueError>("{} heads of queries cannot share {} of keys", heads, shared);
    if (node_.has(1))
      return {split_heads(node_[0], heads), split_heads(node_[1], shared), split_heads(node_[2], shared)};
    const Value all = split_heads(node_[0], heads + 2 * shared);
    return {all.slice(1, 0, heads), all.slice(1, heads, heads + shared), all.slice(1, heads + shared, INT64_MAX)};
  }

  /// Where the total is the number of queries, they are a first prompt, whose sequences may end in padding.
  void read_lengths() {
    const std::int64_t total = node_[6].integer();
    const std::int64_t room = node_.has(3) ? node_[3].extent(2) : 0;
    capacity_ = std::max(total, room);
    totals_ = node_[5].integers();
    if (totals_.empty() || std::ssize(totals_) != heads_[0].extent(0))
      fail<ShapeError>("there are {} lengths for a batch of {}", totals_.size(), heads_[0].extent(0));
    for (std::int64_t& own : totals_) {
      const bool fits =
          own >= 0 && own < capacity_ && (total == length_ || (own + 1 >= length_ && own + 1 - length_ <= room));
      if (!fits) {
        fail<ValueError>("seqlens_k has {}, which does not fit {} new keys, {} past ones and a total of {}", own,
                         length_, room, total);
      }
      pasts_.push_back(total == length_ ? 0 : own + 1 - length_);
      own = std::min(own + 1, pasts_.back() + length_);
    }
    used_ = std::ranges::max(totals_);
    is_even_ = std::ranges::min(totals_) == used_;
  }

  [[nodiscard]] Value by_sequence(const std::vector<std::int64_t>& numbers) const {
    return node_.tracer().integers(numbers, {numbers.size(), 1});
  }

  /// `(batch, places)`.
  [[nodiscard]] Value positions() const { return by_sequence(pasts_) + node_.tracer().counting(length_); }

  void rotate_heads() {
    const auto table = [&](std::size_t input) {
      const bool is_a_run =
          !node_.has(9) && is_even_ && node_[input].rank() == 2 && pasts_[0] + length_ <= node_[input].extent(0);
      if (is_a_run) return node_[input].slice(0, pasts_[0], pasts_[0] + length_);
      return angles_at(node_[input], node_.has(9) ? node_[9].slice(-1, 0, length_) : positions());
    };
    const Value cosines = table(7), sines = table(8);
    for (const std::size_t part : {0, 1})
      heads_[part] = rotate(heads_[part], cosines, sines, 2 * cosines.extent(-1), node_.flag("rotary_interleaved"));
  }

  /// The present keys or values of some sequences: their past ones, their new ones, and then zeros.
  [[nodiscard]] Value joined(const Value& past, const Value& fresh, std::int64_t count) const {
    std::vector<Value> parts;
    if (past.is_given()) parts.push_back(count == past.extent(2) ? past : past.slice(2, 0, count));
    parts.push_back(fresh);
    if (const std::int64_t spare = capacity_ - count - length_; spare > 0)
      parts.push_back(fresh.scalar(0).expand(fresh.shape().with(2, spare)));
    return concatenate(parts, 2);
  }

  /// Sets an output, and gives the part of it that is used.
  Value remember(std::size_t part) {
    const Value& past = node_[part + 2];
    std::vector<Value> sequences;
    if (is_even_) sequences.push_back(joined(past, heads_[part], pasts_[0]));
    for (std::int64_t row = 0; !is_even_ && row < std::ssize(pasts_); ++row) {
      const auto own = [&](const Value& x) { return x.is_given() ? x.slice(0, row, row + 1) : x; };
      sequences.push_back(joined(own(past), own(heads_[part]), pasts_[row]));
    }
    const Value present = concatenate(sequences, 0);
    node_.set(part, present);
    return present.slice(2, 0, used_);
  }

  [[nodiscard]] Value seen() const {
    const Value keys = node_.tracer().counting(used_);
    const Value own = positions().unsqueeze({1, 3});
    const Value earlier =
        keys.with("LessOrEqual", own).with("And", keys.with("Less", by_sequence(totals_).with_trailing_axes(4)));
    const std::int64_t window = node_.integer("local_window_size");
    return window < 0 ? earlier : earlier.with("And", keys.with("Greater", own - node_.tracer().integers({window})));
  }

  [[nodiscard]] Value hiding(const Value& scores) const { return where(seen(), scores, scores.scalar(hidden_score)); }

  /// A sink is one more score for each head, which has no value.
  [[nodiscard]] Value in_stages(const Attending& given, bool has_sinks) const {
    Value scores = product_by_heads(given.query, given.key.swap(2, 3)) * given.scale;
    if (const double cap = node_.real("softcap"); cap > 0) scores = (scores * (1 / cap)).map("Tanh") * cap;
    scores = hiding(given.mask.is_given() ? scores + given.mask : scores);
    if (!has_sinks) return attend_by_scores(scores, given.value);
    const Value sinks = node_.has(11) ? node_[11].with_trailing_axes(3) : scores.scalar(0);
    const Value chances = concatenate({scores, sinks.expand(scores.shape().with(3, 1))}, 3).apply("Softmax");
    return product_by_heads(chances.slice(3, 0, used_), given.value);
  }

  Lowering& node_;
  std::array<Value, 3> heads_;
  /// The number of queries.
  std::int64_t length_;
  /// For each sequence, the keys that it had, and those that it has now.
  std::vector<std::int64_t> pasts_;
  std::vector<std::int64_t> totals_;
  /// Whether those are the same for all, and the most keys that any has.
  bool is_even_ = true;
  std::int64_t used_ = 0;
  /// The extent of the outputs' axis of keys.
  std::int64_t capacity_ = 0;
};

const char* unless_past_is_apart(const Node& node) {
  return has_slot(node.inputs, 6) ? "the input 'past_sequence_length'" : nullptr;
}

const char* unless_multi_head_is_plain(const Node& node) {
  if (has_slot(node.inputs, 8)) return "the input 'past_sequence_length'";
  if (has_slot(node.inputs, 9)) return "the input 'cache_indirection'";
  if (has_slot(node.inputs, 6) != has_slot(node.inputs, 7)) return "only one of 'past_key' and 'past_value'";
  return has_slot(node.outputs, 3) ? "the output 'qk'" : nullptr;
}

const char* unless_group_query_is_whole(const Node& node) {
  if (!has_slot(node.inputs, 5) || !has_slot(node.inputs, 6)) return "it lacks 'seqlens_k' or 'total_sequence_length'";
  if (has_slot(node.inputs, 1) != has_slot(node.inputs, 2)) return "only one of 'key' and 'value'";
  if (has_slot(node.inputs, 3) != has_slot(node.inputs, 4)) return "only one of 'past_key' and 'past_value'";
  if (node.attributes.at("do_rotary").integer() != 0 && !(has_slot(node.inputs, 7) && has_slot(node.inputs, 8)))
    return "'do_rotary' without 'cos_cache' and 'sin_cache'";
  return has_slot(node.outputs, 3) ? "the output 'output_qk'" : nullptr;
}

const char* unless_unscaled(const Node& node) {
  return node.attributes.at("scale").real() != 1 ? "a 'scale' other than 1" : nullptr;
}

}  // namespace

Rules microsoft_attention_rules() {
  return {
      {1,
       "com.microsoft.Attention(input, weights, bias?, mask_index?, past?, attention_bias?, past_sequence_length?; "
       "num_heads: int, qkv_hidden_sizes?: ints, scale: float = 0, unidirectional: int = 0, mask_filter_value: float = "
       "-10000, do_rotary: int = 0, rotary_embedding_dim: int = 0, past_present_share_buffer: int = 0) -> output, "
       "present",
       self_attention, "unidirectional=0|1 do_rotary=0 past_present_share_buffer=0", unless_past_is_apart},
      {1,
       "com.microsoft.QAttention(x, w, bias, x_scale, w_scale, mask?, x_zero_point?, w_zero_point?, past?; "
       "num_heads: int, unidirectional: int = 0, scale: float = 0, mask_filter_value: float = -10000, do_rotary?: int, "
       "past_present_share_buffer?: int) -> y, present",
       integer_attention, "do_rotary=0 past_present_share_buffer=0"},
      {1,
       "com.microsoft.MultiHeadAttention(query, key?, value?, bias?, key_padding_mask?, attention_bias?, past_key?, "
       "past_value?, past_sequence_length?, cache_indirection?; num_heads: int, scale: float = 0, unidirectional: int "
       "= "
       "0, mask_filter_value: float = -10000) -> output, present_key, present_value, qk",
       multi_head_attention, "unidirectional=0|1", unless_multi_head_is_plain},
      {1,
       "com.microsoft.GroupQueryAttention(query, key?, value?, past_key?, past_value?, seqlens_k?, "
       "total_sequence_length?, "
       "cos_cache?, sin_cache?, position_ids?, attention_bias?, head_sink?; num_heads: int, kv_num_heads: int, scale: "
       "float = 0, softcap: float = 0, local_window_size: int = -1, do_rotary: int = 0, rotary_interleaved: int = 0, "
       "smooth_softmax: int = -1, qk_output: int = 0) -> output, present_key, present_value, output_qk",
       [](Lowering& node) { return GroupQuery(node)(); }, "do_rotary=0|1 rotary_interleaved=0|1 qk_output=0",
       unless_group_query_is_whole},
      {1,
       "com.microsoft.RotaryEmbedding(input, position_ids, cos_cache, sin_cache; interleaved: int = 0, num_heads: int "
       "= "
       "0, rotary_embedding_dim: int = 0, scale: float = 1, is_packed_batching: int = 0) -> output",
       embedded_positions, "interleaved=0|1 is_packed_batching=0", unless_unscaled},
  };
}

}  // namespace tenspan::detail::runner
