// Finds `softmax(queries @ keys.T * scale + mask) @ values`.
//
// The fused node's first five inputs are the queries, the keys, the values, terms that are added to the scores, and a
// condition that replaces some scores. Its attributes hold what the rule must check once shapes are known:
//
//   axis, casts                    of the Softmax, and the types that its operand and its result go through
//   factors, divisors              the inputs that scale the scores
//   filler, condition_hides        the score of a hidden key, and whether the condition says which those are
//   clears_nan                     whether a query that sees nothing gets zeros
//   turned_rank                    set if the node transposes the keys itself, which must have this rank
//   stacked_shape, turned_shape    formulas, if it does so between two Reshapes
//   key_spread, key_shape          formulas for the Expand and the Reshape that repeat heads; the same for the values
//   terms_axis, terms_end          set if the terms are the first part of their input

#include <algorithm>

#include "patterns.hpp"

namespace tenspan::detail::runner::patterns {
namespace {

class AttentionMatch {
 public:
  explicit AttentionMatch(Matcher& matcher) : matcher_(matcher) {}

  std::optional<Fused> from(const Node& last) {
    const Node* const softmax = softmax_of(last.inputs[0]);
    const Node* const product = softmax != nullptr ? product_in(uncast(softmax->inputs[0])) : nullptr;
    if (product == nullptr) return {};
    const Attribute* const axis = softmax->attributes.find("axis");
    fused_.attributes.set("axis", axis != nullptr ? axis->integer() : softmax->opset < 13 ? 1 : -1);
    fused_.attributes.set("casts", casts_);
    fused_.inputs[0] = unscaled(product->inputs[0]);
    fused_.inputs[1] = unscaled(product->inputs[1]);
    fused_.inputs[2] = last.inputs[1];
    if (take_transposition()) take_repeats();
    take_slice_of_terms();
    // Only now are the first five inputs settled.
    for (const auto& [name, list] : lists_) fused_.set_formula(name, formula_for(matcher_, list));
    for (const bool divides : {false, true}) {
      Integers positions = divides ? divisors_ : factors_;
      for (std::int64_t& entry : positions) entry = fused_.input_for(entry);
      fused_.attributes.set(divides ? "divisors" : "factors", std::move(positions));
    }
    return std::move(fused_);
  }

 private:
  static constexpr std::size_t most_steps = 8;

  /// Scores that something else reads have to be made in any case.
  [[nodiscard]] const Node* own(Slot slot, std::string_view type) const {
    return matcher_.is_read_once(slot) ? matcher_.maker(slot, type) : nullptr;
  }

  Slot uncast(Slot slot) {
    for (const Node* cast = own(slot, "Cast"); cast != nullptr && casts_.size() < most_steps;
         cast = own(slot, "Cast")) {
      casts_.push_back(cast->attributes.at("to").integer());
      slot = cast->inputs[0];
    }
    return slot;
  }

  /// The Softmax may be followed by `where(isnan(chances), 0, chances)`.
  const Node* softmax_of(Slot slot) {
    slot = uncast(slot);
    const Node* const where = own(slot, "Where");
    fused_.attributes.set("clears_nan", where != nullptr);
    if (where == nullptr) return own(slot, "Softmax");
    const Node* const test = own(where->inputs[0], "IsNaN");
    const bool clears =
        test != nullptr && test->inputs[0] == where->inputs[2] && matcher_.number(where->inputs[1]) == 0;
    return clears ? matcher_.maker(where->inputs[2], "Softmax") : nullptr;
  }

  /// The value before any multiplications and divisions by numbers that may follow from shapes.
  Slot unscaled(Slot slot) {
    while (factors_.size() + divisors_.size() < most_steps) {
      const Node* const node = matcher_.maker(slot);
      if (node == nullptr || (!node->is("Mul") && !node->is("Div"))) break;
      const std::size_t side = node->is("Mul") && !is_scale(node->inputs[1]) ? 0 : 1;
      if (!is_scale(node->inputs[side])) break;
      (node->is("Mul") ? factors_ : divisors_).push_back(node->inputs[side]);
      slot = node->inputs[1 - side];
    }
    return slot;
  }

  bool is_scale(Slot slot) {
    return matcher_.is_constant(slot) ? matcher_.number(slot).has_value() : matcher_.follows_from_shapes(slot);
  }

  /// The product of queries and keys, behind masks and scales.
  const Node* product_in(Slot scores) {
    const Node* const sum = own(scores, "Add");
    if (sum == nullptr) return product_before_terms(scores);
    for (const auto& [rest, terms] : either_way(*sum)) {
      AttentionMatch trial = *this;
      trial.fused_.inputs[3] = terms;
      if (trial.product_before_terms(rest) == nullptr) continue;
      fused_.inputs[3] = terms;
      return product_before_terms(rest);
    }
    return nullptr;
  }

  const Node* product_before_terms(Slot scores) {
    const Node* const where = own(scores, "Where");
    if (where == nullptr) return own(unscaled(scores), "MatMul");
    const bool hides = matcher_.is_constant(where->inputs[1]);
    // Adding so large a number leaves nothing of a score. It can stand for a lesser filler that no terms are added to.
    constexpr double absorbing = -1e38;
    const std::optional<double> filler = matcher_.number(where->inputs[hides ? 1 : 2]);
    if (!filler || !(*filler <= (fused_.inputs[3] == left_out ? -1e9 : absorbing))) return nullptr;
    scores = where->inputs[hides ? 2 : 1];
    fused_.inputs[4] = unexpanded(where->inputs[0], scores);
    fused_.attributes.set("condition_hides", hides);
    fused_.attributes.set("filler", std::min(*filler, absorbing));
    return matcher_.maker(unscaled(uncast(scores)), "MatMul");
  }

  /// A condition before `expand_as(scores)`, for which the scores would have to be made.
  [[nodiscard]] Slot unexpanded(Slot condition, Slot scores) const {
    const Node* const cast = matcher_.maker(condition, "Cast");
    const bool is_cast = cast != nullptr && dtype_for(cast->attributes.at("to").integer()) == DType::boolean;
    const Node* const expand = matcher_.maker(is_cast ? cast->inputs[0] : condition, "Expand");
    return expand != nullptr && matcher_.measured(expand->inputs[1]) == scores ? expand->inputs[0] : condition;
  }

  /// The rank that a node needs, if it swaps the last two axes.
  static std::optional<std::int64_t> rank_for_swap(const Node* transpose) {
    const Attribute* const given = transpose != nullptr ? transpose->attributes.find("perm") : nullptr;
    if (given == nullptr || given->integers().size() < 2 || given->integers().size() > max_rank) return {};
    const std::int64_t rank = std::ssize(given->integers());
    const Axes swapped = all_axes(rank).with(-2, rank - 1).with(-1, rank - 2);
    return std::ranges::equal(given->integers(), swapped) ? std::optional(rank) : std::nullopt;
  }

  /// Dynamo stacks the keys as three axes, transposes those, and reshapes them back.
  bool take_transposition() {
    const Node* const back = matcher_.maker(fused_.inputs[1], "Reshape");
    const Node* const transpose = matcher_.maker(back != nullptr ? back->inputs[0] : fused_.inputs[1], "Transpose");
    const std::optional<std::int64_t> rank = rank_for_swap(transpose);
    if (!rank) return false;
    const Node* const stack = back != nullptr ? matcher_.maker(transpose->inputs[0], "Reshape") : nullptr;
    if (back != nullptr && (stack == nullptr || rank != 3)) return false;
    if (stack != nullptr) lists_ = {{"stacked_shape", stack->inputs[1]}, {"turned_shape", back->inputs[1]}};
    fused_.attributes.set("turned_rank", stack != nullptr ? 4 : *rank);
    fused_.inputs[1] = unscaled((stack != nullptr ? stack : transpose)->inputs[0]);
    return true;
  }

  /// `x[:, :, None].expand(spread).reshape(shape)`.
  struct Repeat {
    Slot x;
    Slot spread;
    Slot shape;
  };

  std::optional<Repeat> repeat_of(Slot slot) {
    const Node* const reshape = matcher_.maker(slot, "Reshape");
    const Node* const expand = reshape != nullptr ? matcher_.maker(reshape->inputs[0], "Expand") : nullptr;
    const Node* const unsqueeze = expand != nullptr ? matcher_.maker(expand->inputs[0], "Unsqueeze") : nullptr;
    if (unsqueeze == nullptr || matcher_.axes_of(*unsqueeze) != Integers{2}) return {};
    return Repeat{unsqueeze->inputs[0], expand->inputs[1], reshape->inputs[1]};
  }

  void take_repeats() {
    const std::optional<Repeat> key = repeat_of(fused_.inputs[1]), value = repeat_of(fused_.inputs[2]);
    if (!key || !value) return;
    fused_.inner_sources = {{fused_.inputs[1], FormulaTerm::repeated_keys},
                            {fused_.inputs[2], FormulaTerm::repeated_values}};
    fused_.inputs[1] = key->x;
    fused_.inputs[2] = value->x;
    lists_.insert(lists_.end(), {{"key_spread", key->spread},
                                 {"key_shape", key->shape},
                                 {"value_spread", value->spread},
                                 {"value_shape", value->shape}});
  }

  /// Hugging Face cuts its mask to the length of the repeated keys, which would then have to be made.
  void take_slice_of_terms() {
    const std::optional<Sliced> slice = matcher_.sliced(fused_.inputs[3]);
    if (!slice || matcher_.integers(slice->start) != Integers{0}) return;
    fused_.inputs[3] = slice->whole;
    fused_.attributes.set("terms_axis", slice->axis);
    lists_.emplace_back("terms_end", slice->end);
  }

  Matcher& matcher_;
  Fused fused_{"tenspan.Attention", std::vector(5, left_out)};
  Integers casts_;
  std::vector<Slot> factors_;
  std::vector<Slot> divisors_;
  /// The values that are to become formulas, by name.
  std::vector<std::pair<std::string_view, Slot>> lists_;
};

}  // namespace

std::optional<Fused> match_attention(Matcher& matcher, const Node& last) {
  return last.is("MatMul") ? AttentionMatch(matcher).from(last) : std::nullopt;
}

}  // namespace tenspan::detail::runner::patterns
