#pragma once

#include <cstdint>
#include <optional>

#include "tenspan/core/layout.hpp"

namespace tenspan::detail {

/// The wanted shape with its -1, if any, filled in. Throws ShapeError unless it holds all of the source's elements.
TENSPAN_SHARED Shape infer_shape(const char* op, const Layout& source, const Shape& wanted) {
  Shape shape = wanted;
  std::int64_t unknown = -1;
  for (std::int64_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != -1) continue;
    if (unknown >= 0) fail<ShapeError>("{}: shape {} has more than one -1", op, wanted);
    unknown = axis;
    shape[axis] = 1;
  }
  const std::int64_t known = checked_size(op, shape);
  if (unknown >= 0 ? known == 0 || source.size() % known != 0 : known != source.size()) {
    fail<ShapeError>("{}: cannot make shape {} from {}, which has {} elements", op, wanted, source.shape(),
                     source.size());
  }
  if (unknown >= 0) shape[unknown] = source.size() / known;
  return shape;
}

/// The layout that shows the same elements in the same order under a shape of the same size, if strides can.
TENSPAN_SHARED std::optional<Layout> reshape_layout(const char* op, const Layout& source, const Shape& shape) {
  const Layout packed(op, shape);
  if (source.is_contiguous()) return packed;

  // Working from the last axis, each new axis takes its elements from an evenly spaced run of old ones.
  Strides strides = packed.strides();
  std::int64_t old_axis = source.rank();
  std::int64_t run_length = 1;
  std::int64_t run_stride = 1;
  for (std::int64_t axis = shape.size() - 1; axis >= 0; --axis) {
    while (run_length % shape[axis] != 0) {
      const std::int64_t extent = source.shape()[--old_axis];
      if (extent == 1) continue;
      if (run_length == 1) run_stride = source.strides()[old_axis];
      if (source.strides()[old_axis] != run_stride * run_length) return std::nullopt;
      run_length *= extent;
    }
    strides[axis] = run_stride;
    run_stride *= shape[axis];
    run_length /= shape[axis];
  }
  return Layout(op, shape, strides);
}

TENSPAN_SHARED Layout view_layout(const Layout& source, const Shape& wanted) {
  const std::optional<Layout> layout = reshape_layout("view", source, infer_shape("view", source, wanted));
  if (!layout) {
    fail<ShapeError>("view: shape {} with strides {} cannot be seen as {} without a copy; use reshape", source.shape(),
                     source.strides(), wanted);
  }
  return *layout;
}

}  // namespace tenspan::detail
