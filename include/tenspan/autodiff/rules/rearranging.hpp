#pragma once

// Rules for the ops that choose, order, join and repeat elements.

#include <cstdint>

#include "tenspan/autodiff/rules/call.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

/// Zeros of the given extent along an axis, with the terms added where the indices say.
template <class Value, class Indices>
Value scattered(const Value& terms, const Indices& indices, std::int64_t axis, std::int64_t extent) {
  Value total = zeros_beside(terms, terms.shape().with(axis, extent));
  scatter_add_to(total, indices, terms, axis);
  return total;
}

/// The gradient for the first input, of which the indices took slices along an axis.
template <class Indices>
void give_taken(const auto& call, const Indices& indices, std::int64_t axis, bool is_lookup) {
  if (axis == 0 && is_lookup) return call.give_rows(0, indices, call.last_gradient());
  const Shape shape = call.shape(0);
  const auto terms = reshape(call.last_gradient(), shape.with(axis, indices.size()));
  scatter_add_to(call.sum_for(0), along_axis(indices, axis, shape.size()), terms, axis);
}

/// The gradient for the first input, of which each element of the result is the one at a row-major position.
template <class Indices>
void give_moved(const auto& call, const Indices& positions) {
  const Shape shape = call.shape(0);
  const auto terms = reshape(call.last_gradient(), {positions.size()});
  scatter_add_to(call.sum_for(0).view({product(shape, 0, shape.size())}), reshape(positions, terms.shape()), terms, 0);
}

/// The second input is the indices.
struct TakeRule : Reading<input_bit(1)> {
  void operator()(const auto& call) const {
    give_taken(call, call.indices(1), axis.resolve("take", call.shape(0).size()), is_lookup);
  }

  Axis axis;
  /// Whether the rows of a table are to get a sparse gradient.
  bool is_lookup = true;
};

/// The second input is row-major positions among some leading axes.
struct TakeAtRule : Reading<input_bit(1)> {
  void operator()(const auto& call) const {
    const Shape shape = call.shape(0);
    const auto rows = call.indices(1);
    const std::int64_t width = product(shape, leading_axes, shape.size());
    scatter_add_to(call.sum_for(0).view({product(shape, 0, leading_axes), width}), along_axis(rows, 0, 2),
                   reshape(call.last_gradient(), {rows.size(), width}), 0);
  }

  std::int64_t leading_axes;
};

struct GatherRule : Reading<input_bit(1)> {
  void operator()(const auto& call) const {
    const std::int64_t along = axis.resolve("gather", call.shape(0).size());
    call.give(0, scattered(call.gradient(), call.indices(1), along, call.shape(0)[along]));
  }

  Axis axis;
};

/// For any op that only moves elements. The second input is the position that each came from.
struct FromPositionsRule : Reading<input_bit(1)> {
  void operator()(const auto& call) const { give_moved(call, call.indices(1)); }
};

/// The inputs are the bins and their weights.
struct BinSumRule : Reading<input_bit(0)> {
  void operator()(const auto& call) const { call.give(1, take(call.gradient(), call.indices(0), 0)); }
};

/// For a matrix that was made from its diagonal.
struct DiagonalMatrixRule : Reading<0> {
  void operator()(const auto& call) const { call.give(0, call.gradient().diagonal(offset)); }

  std::int64_t offset;
};

/// The inputs are the base, the indices and the values. A value that a later one wrote over gets nothing.
struct ScatterRule : Reading<input_bit(1)> {
  void operator()(const auto& call) const {
    const auto gradient = call.gradient();
    const auto indices = call.indices(1);
    if (call.wants(0)) call.give(0, adds ? gradient : scatter(gradient, indices, 0, axis));
    if (!call.wants(2)) return;
    auto taken = gather(gradient, indices, axis);
    if (!adds) {
      const std::int64_t along = axis.resolve("scatter", gradient.rank());
      const auto turns = along_axis(positions_beside(gradient, {indices.extent(axis)}), along, gradient.rank());
      const auto last =
          scatter(zeros_beside(indices, indices.shape().with(along, gradient.extent(axis))), indices, turns, axis);
      taken = where(gather(last, indices, axis) == turns, std::move(taken), 0);
    }
    call.give(2, std::move(taken));
  }

  Axis axis;
  bool adds;
};

/// The inputs are the table, the indices, the rows and perhaps their weights.
struct ScatterRowsRule {
  static constexpr Reads reads(std::size_t input) {
    return input == 0 ? 0 : input_bit(1) | input_bit(input == 2 ? 3 : 2);
  }

  void operator()(const auto& call) const {
    if (call.wants(0)) call.give(0, call.gradient());
    if (!call.wants(2) && !call.wants(3)) return;
    const auto indices = call.indices(1);
    const auto taken = take(call.gradient(), indices, 0);
    const Axes within_rows = all_axes(taken.rank()).part(indices.rank(), taken.rank());
    if (call.wants(3)) call.give(3, sum(taken * conjugate(call.input(2)), within_rows, keepdims).view(indices.shape()));
    if (!call.wants(2)) return;
    call.give(
        2, call.has(3) ? taken * stretched(conjugate(call.input(3)), indices.shape()).unsqueeze(within_rows) : taken);
  }
};

/// The inputs are the values and the number of each one's segment.
struct SegmentRule : Reading<input_bit(1)> {
  void operator()(const auto& call) const {
    auto gradient = call.last_gradient();
    const auto segments = call.indices(1);
    if (averages) {
      const auto sizes = scattered(zeros_beside(gradient, segments.shape()) + 1, segments, 0, gradient.extent(0));
      gradient = gradient / along_axis(sizes, 0, gradient.rank());
    }
    call.give(0, take(gradient, segments, 0));
  }

  bool averages;
};

struct SortRule : Reading<input_bit(0)> {
  void operator()(const auto& call) const {
    const auto gradient = call.gradient();
    const std::int64_t along = axis.resolve("sort", gradient.rank());
    call.give(0, scattered(gradient, argsort(call.input(0), axis), along, gradient.extent(axis)));
  }

  Axis axis;
};

struct TopKRule : Reading<output_bit(1)> {
  void operator()(const auto& call) const {
    const std::int64_t along = axis.resolve("topk", call.shape(0).size());
    call.give(0, scattered(call.gradient(), call.output_indices(1), along, call.shape(0)[along]));
  }

  Axis axis;
};

/// For `concatenate`, and for `stack`, whose inputs lack the axis.
struct JoinRule : Reading<0> {
  void operator()(const auto& call) const {
    const auto gradient = call.gradient();
    const std::int64_t along = axis.resolve("concatenate", gradient.rank());
    for (std::int64_t start = 0, input = 0; std::cmp_less(input, call.input_count()); ++input) {
      const auto index = static_cast<std::size_t>(input);
      const std::int64_t end = start + (stacks ? 1 : call.shape(index)[along]);
      if (call.wants(index)) call.give(index, gradient.slice_axis(along, range(start, end)).view(call.shape(index)));
      start = end;
    }
  }

  Axis axis;
  bool stacks;
};

/// A border of one value, which is the second input if there is one.
struct ConstantPadRule : Reading<0> {
  void operator()(const auto& call) const {
    const Shape shape = call.shape(0);
    auto inner = call.gradient();
    auto border = zeros_beside(inner, {});
    for (std::int64_t axis = 0; axis < shape.size(); ++axis) {
      const std::int64_t start = widths.on_axis(axis, shape).first;
      const std::int64_t end = start + shape[axis];
      for (const Range& side : {range(0, start), range(end, {})}) {
        if (call.wants(1)) border = std::move(border) + summed_to(inner.slice_axis(axis, side), {});
      }
      inner = inner.slice_axis(axis, range(start, end));
    }
    if (call.wants(0)) call.give(0, inner);
    if (call.wants(1)) call.give(1, border.view(call.shape(1)));
  }

  PadWidths widths;
};

/// A border of the input's own elements. It is folded back axis by axis, so the inside is only copied.
struct MirrorPadRule : Reading<0> {
  void operator()(const auto& call) const {
    const Shape shape = call.shape(0);
    auto gradient = call.last_gradient();
    for (std::int64_t axis = 0; axis < shape.size(); ++axis) {
      const auto [before, after] = widths.on_axis(axis, shape);
      if (before + after == 0) continue;
      const auto sources = pad(positions_beside(gradient, {shape[axis]}), PadWidths(before, after), mode);
      auto inner = clone(gradient.slice_axis(axis, range(before, before + shape[axis])));
      for (const Range& side : {range(0, before), range(before + shape[axis], {})})
        scatter_add_to(inner, along_axis(sources.slice(side), axis, shape.size()), gradient.slice_axis(axis, side),
                       axis);
      gradient = std::move(inner);
    }
    call.give(0, std::move(gradient));
  }

  PadWidths widths;
  PadMode mode;
};

struct TileRule : Reading<0> {
  void operator()(const auto& call) const {
    auto gradient = call.last_gradient();
    const Shape given = call.shape(0);
    const Shape shape = repeated(1, gradient.rank() - given.size()).joined(given);
    if (gradient.size() == 0) return call.give(0, zeros_beside(gradient, given));
    for (std::int64_t axis = 0; axis < shape.size(); ++axis) {
      const Shape now = gradient.shape();
      if (now[axis] == shape[axis]) continue;
      const Shape copies{product(now, 0, axis), now[axis] / shape[axis],
                         shape[axis] * product(now, axis + 1, now.size())};
      gradient = sum(reshape(gradient, copies), {1}, keepdims).view(now.with(axis, shape[axis]));
    }
    call.give(0, reshape(gradient, given));
  }
};

struct RollRule : Reading<0> {
  void operator()(const auto& call) const {
    // Rolling the mirror image moves the other way, with no shift to negate.
    const auto gradient = call.gradient();
    call.give(0, roll(gradient.flip(), shifts, axes).flip());
  }

  Shape shifts;
  Axes axes;
};

struct TriangleRule : Reading<0> {
  void operator()(const auto& call) const {
    call.give(0, upper ? triu(call.gradient(), offset) : tril(call.gradient(), offset));
  }

  std::int64_t offset;
  bool upper;
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
