#pragma once

// What a rule sees of its op. A rule is a struct that holds the op's settings. Its `reads(input)` says what to save,
// and its call operator takes a `Call`, and gives a gradient to each input that wants one.

#include <cstdint>
#include <utility>
#include <vector>

#include "tenspan/autodiff/graph/pass.hpp"
#include "tenspan/autodiff/rules/typed.hpp"
#include "tenspan/nn/window_options.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

/// The base of a rule that reads the same for every input.
template <Reads Saved>
struct Reading {
  static constexpr Reads reads(std::size_t /*input*/) { return Saved; }
};

/// Adds up over the axes along which a shape was broadcast.
template <class Value>
Value summed_to(Value value, const Shape& shape) {
  if (value.shape() == shape) return value;
  Axes axes;
  const std::int64_t added = value.rank() - shape.size();
  for (std::int64_t axis = 0; axis < value.rank(); ++axis) {
    if (value.shape()[axis] != 1 && (axis < added || shape[axis - added] == 1)) axes.push_back(axis);
  }
  return axes.empty() ? value.view(shape) : sum(value, axes, keepdims).view(shape);
}

/// All the elements along one axis of a tensor of the given rank.
template <class Value>
Value along_axis(const Value& line, std::int64_t axis, std::int64_t rank) {
  return reshape(line, repeated(1, rank).with(axis, line.size()));
}

/// The arithmetic of a `Total`.
template <class Kind>
struct Sums {
  using Value = typename Kind::Value;

  [[gnu::noinline]] static void add(Total& total, Value term, DType dtype) {
    if (!total.sum) return start(total, term, dtype, Kind::is_spare(term));
    if (total.is_owned) return add_to(Kind::load(*total.sum), term);
    start(total, std::move(term) + Kind::load(*total.sum), dtype, true);
  }

  /// The sum so far, to add to in place. `make_zeros` starts one.
  static Value owned(Total& total, DType dtype, const auto& make_zeros) {
    if (!total.is_owned) start(total, total.sum ? clone(Kind::load(*total.sum)) : make_zeros(), dtype, true);
    return Kind::load(*total.sum);
  }

  static void merge_rows(Total& total, bool may_stay_sparse) {
    std::vector<decltype(Kind::load_indices({}))> indices;
    std::vector<Value> values;
    for (const Total::Rows& rows : std::exchange(total.rows, {})) {
      indices.push_back(Kind::load_indices(rows.indices));
      values.push_back(Kind::load(rows.values));
    }
    if (may_stay_sparse && !total.sum) {
      total.sum = Kind::as_row_sparse(total.table, concatenate(indices, 0), concatenate(values, 0), total.dtype);
      return;
    }
    const Value table = owned(total, total.dtype, [&] { return zeros_beside(values[0], total.table); });
    scatter_add_to(table, along_axis(concatenate(indices, 0), 0, table.rank()),
                   values.size() == 1 ? values[0] : concatenate(values, 0), 0);
  }

 private:
  static void start(Total& total, const Value& sum, DType dtype, bool is_owned) {
    total.sum = AnyTensor(sum);
    total.is_owned = is_owned;
    total.dtype = dtype;
    total.hand_over = &hand_over;
  }

  static void hand_over(Total& total) {
    const Value sum = Kind::load(*total.sum);
    total.sum = AnyTensor(Kind::rounded(total.is_owned ? sum : clone(sum), total.dtype));
  }
};

/// The inputs are of one kind of value, and the outputs of that or another.
template <class Kind, class ResultKind = Kind>
class Call : public Step {
 public:
  using Value = typename Kind::Value;
  using Result = typename ResultKind::Value;

  explicit Call(const Step& step) : Step(step) {}

  [[nodiscard]] Value input(std::size_t index) const { return Kind::load(saved(node().input(index))); }
  [[nodiscard]] auto indices(std::size_t index) const { return Kind::load_indices(saved(node().input(index))); }
  [[nodiscard]] auto mask(std::size_t index) const { return Kind::load_mask(saved(node().input(index))); }

  /// Of shape `(0,)` if it was left out.
  [[nodiscard]] Value optional_input(std::size_t index) const { return has(index) ? input(index) : Value(); }

  template <class Sparse>
  [[nodiscard]] auto sparse(std::size_t index) const {
    return Kind::template load_sparse<Sparse>(saved(node().input(index)));
  }

  [[nodiscard]] Result output(std::size_t index = 0) const { return ResultKind::load(saved(node().output(index))); }
  [[nodiscard]] auto output_indices(std::size_t index) const { return Kind::load_indices(saved(node().output(index))); }
  [[nodiscard]] auto output_mask(std::size_t index) const { return Kind::load_mask(saved(node().output(index))); }

  /// That for an output, which is zeros if it led nowhere.
  [[nodiscard]] Result gradient(std::size_t index = 0) const {
    if (has_gradient(index)) return ResultKind::load(*total_of(index).sum);
    return ResultKind::zeros(node().output(index).shape(), node().output(index));
  }

  /// The same for its last use, after which an op may write over it.
  [[nodiscard]] Result last_gradient(std::size_t index = 0) const {
    Result result = gradient(index);
    total_of(index).sum.reset();
    return result;
  }

  /// Adds a term to the gradient for an input, which may have been broadcast to the term's shape.
  template <class Term>
  void give(std::size_t index, Term term) const {
    const Slot& slot = node().input(index);
    Value fitted = summed_to(Kind::converted(std::move(term), slot), slot.shape());
    Sums<Kind>::add(total_for(index), std::move(fitted), slot.dtype());
  }

  /// An input's gradient so far, row-major, to add to in place. A small term then costs no more than its own size.
  [[nodiscard]] Value sum_for(std::size_t index) const {
    const Slot& slot = node().input(index);
    return Sums<Kind>::owned(total_for(index), slot.dtype(), [&] { return Kind::zeros(slot.shape(), slot); });
  }

  /// Adds a term to a view of it, which does not overlap itself. The layout is that over a row-major input.
  void give_part(std::size_t index, const OffsetLayout& part, const Value& term) const {
    add_to(viewed(sum_for(index), part), term);
  }

  /// Adds a row of `rows` to the row that each index names.
  template <class Indices>
  void give_rows(std::size_t index, const Indices& indices, const Value& rows) const {
    Total& total = total_for(index);
    total.table = shape(index);
    total.dtype = node().input(index).dtype();
    total.rows.push_back(
        {AnyTensor(reshape(indices, {indices.size()})), AnyTensor(reshape(rows, total.table.with(0, indices.size())))});
    total.merge_rows = &Sums<Kind>::merge_rows;
  }

 private:
  [[nodiscard]] AnyTensor saved(const Slot& slot) const {
    if (!slot.is_saved()) fail<Error>("backward: the rule of {} reads a tensor that it did not save", node().op());
    return slot.tensor();
  }
};

template <class Rule, class Kind, class ResultKind = Kind>
class RuleNode final : public Node {
 public:
  explicit RuleNode(Rule rule) : rule_(std::move(rule)) {}

  [[nodiscard]] Reads reads(std::size_t input) const override { return rule_.reads(input); }
  void run(Step& step) const override { rule_(Call<Kind, ResultKind>(step)); }

 private:
  Rule rule_;
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
