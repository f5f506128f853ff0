#pragma once

#include <cstdint>

#include "tenspan/sparse/entries.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <class Seen, class Index>
struct AddEntry {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t line, std::int64_t position) const {
    const std::int64_t place = line * line_stride + indices[position] * index_stride;
    target.set(place, plus(target.get(place), values.get(position)));
  }

  const Index* indices;
  Elements<Seen> values;
  Elements<Seen> target;
  std::int64_t line_stride;
  std::int64_t index_stride;
};

/// Adds distinct rows to a target, once `start()` has given it its first values.
template <class T, class S, class Index>
void add_rows(const char* op, const TensorSpan<T, S>& target, const DenseIn<const Index, S>& rows,
              const TensorSpan<const T, S>& values, FunctionRef<void()> start) {
  auto places = rows.const_tensor_span();
  while (places.rank() < target.rank()) places = places.unsqueeze(-1);
  scatter_kernel(typename S::backend{}, op, start, Add{}, indexed_axis(target.layout(), 0),
                 standing_still(op, target, 0, rows.shape()), places, values);
}

/// A dense result of a sparse tensor's shape: `start(target)` fills it from the inputs, and the entries are then added.
template <SparseOperand A, Destination Out, class Start, class... Inputs>
auto produce_with_entries(const char* op, const A& a, const Out& out, const Start& start, const Inputs&... inputs) {
  using T = element_t<A>;
  using S = space_t<A>;
  const auto run = [&](const auto& add, const auto& indices, const auto& more_indices, const auto& values) {
    InPlace in_place = InPlace::allowed;
    if constexpr (is_into<Out>) {
      if (may_overlap(checked_input(out.span).view, checked_input(values).view)) in_place = InPlace::never;
    }
    return produce<T, S>(op, out, a.shape(), in_place, add, values, const_span(indices), const_span(more_indices),
                         inputs...);
  };
  if constexpr (format_of<A> == Format::row_sparse) {
    const auto rows = merged_rows(op, a);
    const auto add = [&](const TensorSpan<T, S>& target) {
      add_rows(op, target, rows.major, const_span(rows.values), [&] { start(target); });
    };
    return run(add, rows.major, rows.major, const_span(rows.values));
  } else {
    constexpr std::int64_t inner = natural_format<A> == Format::csr ? 1 : 0;
    const auto matrix = lines_of<natural_format<A>>(op, a);
    const auto add = [&](const TensorSpan<T, S>& target) {
      start(target);
      each_entry_kernel(
          backend_t<A>{}, matrix.lines(),
          AddEntry<seen_t<A>, index_t<A>>{matrix.indices.data(), elements_of(matrix.values), elements_of(target),
                                          target.strides()[1 - inner], target.strides()[inner]});
    };
    return run(add, matrix.offsets, matrix.indices, const_span(matrix.values));
  }
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// All the elements of a sparse tensor.
template <SparseOperand A, Destination Out = NewResult>
auto to_dense(const A& a, const Out& out = {}) {
  return detail::produce_with_entries("to_dense", a, out, [](const auto& target) { copy(0, into(target)); });
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
