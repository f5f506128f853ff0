#pragma once

// What the rules for the several forms of attention share.

#include <cstdint>
#include <limits>
#include <optional>

#include "../lowering.hpp"

namespace tenspan::detail::runner {

inline constexpr double hidden_score = -std::numeric_limits<double>::infinity();

/// From `(batch, places, heads * width)` to `(batch, heads, places, width)`, and back.
Value split_heads(const Value& x, std::int64_t heads);
Value join_heads(const Value& x);

/// One over the root of the width.
double usual_scale(const Value& query);

/// Where there are four axes, several heads of queries may share one of keys and values, which is never copied.
struct Attending {
  Value query;
  Value key;
  Value value;
  /// Bools that say which keys are seen, or terms to add to the scores, or nothing.
  Value mask;
  double scale;
  /// Set if it is causal: the number of keys before the first query's own.
  std::optional<std::int64_t> past = {};
  bool nan_if_blind = false;
};

Value attend(const Attending& given);

/// The products of the matrices of each head. Several of the left's heads may share one of the right's.
Value product_by_heads(const Value& left, const Value& right);

/// The rest of attention, from scores of four axes, in which `hidden_score` hides a key.
Value attend_by_scores(const Value& scores, const Value& value);

/// The registry's `Rotary`.
Value rotate(const Value& x, const Value& cosines, const Value& sines, std::int64_t width, bool interleaved);

/// Those for the attention and the rotation of com.microsoft.
Rules microsoft_attention_rules();

}  // namespace tenspan::detail::runner
