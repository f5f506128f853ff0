#pragma once

// A function of two sparse tensors of one shape, element by element.

#include <cstdint>

#include "tenspan/ops/join.hpp"
#include "tenspan/sparse/convert.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Which entries a result has: those of either operand, or of both.
enum class Pattern : std::uint8_t { either, both };

/// The structure of two compressed matrices.
template <class Index>
struct LinePair {
  const Index* left_offsets;
  const Index* left_indices;
  const Index* right_offsets;
  const Index* right_indices;
  Pattern pattern;
};

template <class Index>
struct MeasureMerged : LinePair<Index> {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t line) const {
    std::int64_t left = this->left_offsets[line];
    std::int64_t right = this->right_offsets[line];
    const std::int64_t left_end = this->left_offsets[line + 1];
    const std::int64_t right_end = this->right_offsets[line + 1];
    const std::int64_t total = left_end - left + right_end - right;
    std::int64_t shared = 0;
    while (left < left_end && right < right_end) {
      const Index first = this->left_indices[left];
      const Index second = this->right_indices[right];
      shared += first == second;
      left += first <= second;
      right += second <= first;
    }
    lengths[line + 1] = this->pattern == Pattern::both ? shared : total - shared;
  }

  std::int64_t* lengths;
};

template <class Function, class Seen, class Index>
struct MergeLine : LinePair<Index> {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t line) const {
    using Value = compute_t<Seen>;
    std::int64_t left = this->left_offsets[line];
    std::int64_t right = this->right_offsets[line];
    const std::int64_t left_end = this->left_offsets[line + 1];
    const std::int64_t right_end = this->right_offsets[line + 1];
    for (std::int64_t place = offsets[line], end = offsets[line + 1]; place < end;) {
      const Index first = left < left_end ? this->left_indices[left] : highest<Index>;
      const Index second = right < right_end ? this->right_indices[right] : highest<Index>;
      indices[place] = smaller(first, second);
      values.set(place, Function{}(first <= second ? left_values.get(left) : Value(0),
                                   second <= first ? right_values.get(right) : Value(0)));
      place += this->pattern == Pattern::either || first == second;
      left += first <= second;
      right += second <= first;
    }
  }

  Elements<Seen> left_values;
  Elements<Seen> right_values;
  const Index* offsets;
  Index* indices;
  Elements<Seen> values;
};

template <class Function, class T, class S, class Index>
Compressed<T, S, Index> merge_lines(const char* op, Pattern pattern, const Compressed<const T, S, Index>& left,
                                    const Compressed<const T, S, Index>& right) {
  const typename S::backend backend{};
  const LinePair<Index> pair{left.offsets.data(), left.indices.data(), right.offsets.data(), right.indices.data(),
                             pattern};
  const Lines<Index> larger_one = (left.indices.size() >= right.indices.size() ? left : right).lines();
  const auto lengths = filled<std::int64_t, S>(op, left.offsets.size(), 0, on_device(left.device()));
  each_line_kernel(backend, larger_one, MeasureMerged<Index>{pair, lengths.data()});
  const NewLines<T, S, Index> made(op, lengths);
  each_line_kernel(backend, larger_one,
                   MergeLine<Function, kernel_element_t<typename S::backend, T>, Index>{
                       pair, elements_of(left.values), elements_of(right.values), made.offsets.data(),
                       made.indices.data(), elements_of(made.values)});
  return made.finish(left.width);
}

/// Lays both operands' rows out over the rows of either, and applies the dense op.
template <class Function, SparseOperand A, SparseOperand B>
auto merge_rows(const char* op, Pattern pattern, const A& a, const B& b) {
  using T = element_t<A>;
  using S = space_t<A>;
  using Index = index_t<A>;
  const auto left = merged_rows(op, a);
  const auto right = merged_rows(op, b);
  auto [rows, groups] = group_by<Index, S>(op, concatenate({left.major, right.major}));
  const auto spread = [&, &all = rows](const auto& parts) {
    auto result = filled<T, S>(op, parts.shape.with(0, all.size()), 0, on_device(a.device()));
    add_rows<T, S, std::int64_t>(op, result, searchsorted(all, parts.major), const_span(parts.values), [] {});
    return result;
  };
  auto values = apply(op, Function{}, NewResult{}, spread(left), spread(right));
  if (pattern == Pattern::both) {
    const auto shared = flatnonzero(greater(diff(groups.offsets), 1));
    rows = take(rows, shared, 0);
    values = take(values, shared, 0);
  }
  return assemble<Format::row_sparse, T, S, Index>({left.shape, rows, {}, values});
}

template <class Function, SparseOperand A, SparseOperand B>
auto merge(const char* op, Pattern pattern, const A& a, const B& b) {
  if (a.shape() != b.shape())
    fail<ShapeError>("{}: shapes {} and {} differ, and sparse tensors do not broadcast", op, a.shape(), b.shape());
  check_same_device(op, a.device(), b.device());
  if constexpr (!go_together<A, B>()) {
    return a;
  } else if constexpr (!Function::template admits<element_t<A>>()) {
    return a;
  } else if constexpr (format_of<A> == Format::row_sparse && format_of<B> == Format::row_sparse) {
    return merge_rows<Function>(op, pattern, a, b);
  } else {
    constexpr Format kind = natural_format<A>;
    return from_lines<kind>(op, merge_lines<Function>(op, pattern, lines_of<kind>(op, a), lines_of<kind>(op, b)));
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
