#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "tenspan/core/indexed_axis.hpp"
#include "tenspan/cpu/copy/tiles.hpp"
#include "tenspan/math/functions.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class Index>
void check_each_index(const char* op, const IndexedAxis& indexed, const TensorSpan<const Index>& indices) {
  const Layout* const layouts[] = {&indices.layout()};
  const LoopPlan plan = plan_loop(indices.shape(), layouts);
  const std::int64_t stride = plan.axes[0].strides[0];
  for_each_row(plan, [&](const std::int64_t* offsets) {
    const Index* const row = indices.data() + offsets[0];
    const std::int64_t length = stride == 0 ? 1 : plan.axes[0].extent;
    for (std::int64_t column = 0; column < length; ++column) {
      const Index index = row[column * stride];
      if (!indexed.contains(index)) indexed.refuse(op, index);
    }
  });
}

template <class T, class Index>
void gather_elements(const IndexedAxis& axis, const TensorSpan<T>& target, const TensorSpan<const Index>& indices,
                     const TensorSpan<const T>& source) {
  if (target.empty()) return;
  const Layout* const layouts[] = {&target.layout(), &indices.layout(), &source.layout()};
  LoopPlan plan = plan_ordered_loop(target.shape(), layouts);
  plan.order_by(0);
  const Tiling tiling(plan, task_elements, task_elements);
  tiling.partition(2).run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
    const IndexedAxis indexed = axis;
    const LoopAxis across = plan.axes[0];
    const LoopAxis down = plan.axes[1];
    const bool whole_rows = !std::same_as<T, bool> && across.strides[0] == 1 && across.strides[1] == 0 &&
                            across.strides[2] == 1 && across.extent > 8;
    for (; begin < end; ++begin) {
      const Tile tile = tiling[begin];
      const Strided<T> to{target.data() + tile.offsets[0], down.strides[0], across.strides[0]};
      const Strided<const Index> at{indices.data() + tile.offsets[1], down.strides[1], across.strides[1]};
      const Strided<const T> from{source.data() + tile.offsets[2], down.strides[2], across.strides[2]};
      for (std::int64_t row = 0; row < tile.rows; ++row) {
        if (whole_rows) {
          std::copy_n(from.at(row, 0) + indexed.offset(*at.at(row, 0)), tile.columns, to.at(row, 0));
          continue;
        }
        for (std::int64_t column = 0; column < tile.columns; ++column) {
          *to.at(row, column) = value_of(from.at(row, column) + indexed.offset(*at.at(row, column)));
        }
      }
    }
  });
}

template <class Combine, class T, class Index>
void scatter_elements(const IndexedAxis& axis, const TensorSpan<T>& target, const TensorSpan<const Index>& indices,
                      const TensorSpan<const T>& values) {
  const Layout* const layouts[] = {&target.layout(), &indices.layout(), &values.layout()};
  const LoopPlan plan = plan_ordered_loop(target.shape(), layouts);
  const IndexedAxis indexed = axis;
  const LoopAxis across = plan.axes[0];
  const bool whole_rows = across.strides[0] == 1 && across.strides[1] == 0 && across.strides[2] == 1;
  const auto update = []<class V>(V, T* place, const T* value) {
    store(place, Combine{}(load<V>(place), load<V>(value)));
  };
  for_each_row(plan, [&](const std::int64_t* offsets) {
    T* const to = target.data() + offsets[0];
    const Index* const at = indices.data() + offsets[1];
    const T* const from = values.data() + offsets[2];
    if (whole_rows) {
      T* const row = to + indexed.offset(*at);
      return for_each_vector<Vector<compute_t<T>>>(
          across.extent, [&](auto type, std::int64_t column) { update(type, row + column, from + column); });
    }
    for (std::int64_t column = 0; column < across.extent; ++column) {
      T* const place = to + column * across.strides[0] + indexed.offset(at[column * across.strides[1]]);
      update(compute_t<T>{}, place, from + column * across.strides[2]);
    }
  });
}

/// Writes `value_at(position, offset)` for each element of the mask that is not zero, in row-major order, where
/// `offset` is the element's in `companion`. The target has exactly that many elements, on one axis.
template <class T, class M, class ValueAt>
void compact(const TensorSpan<T>& target, const TensorSpan<const M>& mask, const Layout* companion, ValueAt value_at) {
  const Layout* const layouts[] = {&mask.layout(), companion};
  const LoopPlan plan = plan_ordered_loop(mask.shape(), layouts);
  const LoopAxis across = plan.axes[0];
  const Strided<T> to{target.data(), 0, target.strides()[0]};
  const std::int64_t wanted = target.size();
  std::int64_t written = 0;
  std::int64_t position = 0;
  for_each_row(plan, [&](const std::int64_t* offsets) {
    const M* const flags = mask.data() + offsets[0];
    std::int64_t next = written;
    // Every element is written and only the wanted ones are kept, which needs no branch on the mask.
    for (std::int64_t column = 0; column < across.extent && next < wanted; ++column) {
      *to.at(0, next) = value_at(position + column, offsets[1] + column * across.strides[1]);
      next += static_cast<int>(truth(load<compute_t<M>>(flags + column * across.strides[0])));
    }
    written = next;
    position += across.extent;
  });
}

template <class T>
void extract_elements(const TensorSpan<T>& target, const TensorSpan<const bool>& mask,
                      const TensorSpan<const T>& source) {
  compact(target, mask, &source.layout(),
          [data = source.data()](std::int64_t /*position*/, std::int64_t offset) { return value_of(data + offset); });
}

template <class T>
void list_nonzero(const TensorSpan<std::int64_t>& target, const TensorSpan<const T>& source) {
  compact(target, source, nullptr, [](std::int64_t position, std::int64_t /*offset*/) { return position; });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
