#pragma once

#include <cstdint>

#include "tenspan/core/axes.hpp"
#include "tenspan/core/layout.hpp"

namespace tenspan::detail {

/// A layout with no gaps. If `order` has the shape's rank, it lists the axes from the outermost in memory to the
/// innermost; otherwise the layout is row-major.
[[gnu::noinline]] inline Layout layout_in_order(const char* op, const Shape& shape, const Axes& order) {
  const Layout row_major(op, shape);
  if (order.size() != shape.size() || row_major.size() == 0) return row_major;
  Strides strides = row_major.strides();
  for (std::int64_t position = order.size() - 1, stride = 1; position >= 0; stride *= shape[order[position--]])
    strides[order[position]] = stride;
  const Layout ordered(op, shape, strides);
  return ordered.is_contiguous() ? row_major : ordered;
}

/// Whether two layouts put every element in the same place, whatever strides their axes of extent 1 have.
inline bool lie_alike(const Layout& first, const Layout& second) {
  if (first.shape() != second.shape()) return false;
  if (first.is_contiguous() || second.is_contiguous()) return first.is_contiguous() == second.is_contiguous();
  for (std::int64_t axis = 0; axis < first.rank(); ++axis) {
    if (first.shape()[axis] > 1 && first.strides()[axis] != second.strides()[axis]) return false;
  }
  return true;
}

}  // namespace tenspan::detail
