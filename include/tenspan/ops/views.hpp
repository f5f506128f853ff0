#pragma once

// The views that are not members: those that may have to copy, and those that give several.

#include <cstdint>
#include <initializer_list>
#include <span>
#include <tuple>
#include <vector>

#include "tenspan/ops/copy.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <DenseOperand A>
auto reshaped(const char* op, const A& a, const Shape& shape) {
  using Result = decltype(as_tensor(a));
  const Shape full = infer_shape(op, a.layout(), shape);
  return (reshape_layout(op, a.layout(), full) ? as_tensor(a) : Result(cloned(op, a))).view(full);
}

template <DenseOperand A>
auto flattened(const char* op, const A& a) {
  return reshaped(op, a, {a.size()});
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD

namespace tenspan::inline TENSPAN_BUILD {

/// The same elements under another shape, of which one extent may be -1: a view if strides allow, else a copy.
template <DenseOperand A>
auto reshape(const A& a, const Shape& shape) {
  return detail::reshaped("reshape", a, shape);
}

/// The elements on one axis, in row-major order: a view if strides allow, else a copy.
template <DenseOperand A>
auto ravel(const A& a) {
  return detail::flattened("ravel", a);
}

/// A view with the axes in reverse order.
template <DenseOperand A>
auto transpose(const A& a) {
  return a.transpose();
}

/// A view of each slice along an axis, which the views do not have.
template <DenseOperand A>
auto unstack(const A& a, Axis axis = 0) {
  const auto moved = detail::as_tensor(a).moveaxis(axis.resolve("unstack", a.rank()), 0);
  auto slices = detail::make_vector<decltype(moved.slice())>("unstack", moved.extent(0));
  for (std::int64_t index = 0; auto& slice : slices) slice = moved.slice(index++);
  return slices;
}

/// A tuple of read-only views, one of each operand, with the shape to which they all broadcast.
template <DenseOperand... Operands>
auto broadcast_arrays(const Operands&... operands) {
  Shape shape;
  ((shape = detail::broadcast_shapes("broadcast_arrays", shape, operands.shape())), ...);
  return std::tuple(detail::as_tensor(operands).broadcast_to(shape)...);
}

/// Views of the pieces between the given indices along an axis, as Python's `[:i]`, `[i:j]`, `[j:]`.
template <DenseOperand A>
auto split(const A& a, std::span<const std::int64_t> indices, Axis axis = 0) {
  const std::int64_t position = axis.resolve("split", a.rank());
  auto pieces = detail::make_vector<decltype(a.slice())>("split", std::ssize(indices) + 1);
  Range bounds;
  for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
    bounds = {bounds.stop, piece < indices.size() ? std::optional(indices[piece]) : std::nullopt};
    pieces[piece] = a.slice_axis(position, bounds);
  }
  return pieces;
}

/// Views of the pieces between the listed indices: `split(a, {2, 5})`.
template <DenseOperand A>
auto split(const A& a, std::initializer_list<std::int64_t> indices, Axis axis = 0) {
  return split(a, std::span(indices), axis);
}

/// Views of `sections` pieces along an axis; the first ones are longer by one if they cannot all be equal.
template <DenseOperand A, detail::Count Sections>
auto array_split(const A& a, Sections sections, Axis axis = 0) {
  const std::int64_t extent = a.shape()[axis.resolve("split", a.rank())];
  const std::int64_t count = detail::to_int64(sections);
  if (count < 1) detail::fail<ValueError>("split: cannot make {} sections", count);
  auto indices = detail::make_vector<std::int64_t>("split", count - 1);
  std::int64_t piece = 0;
  for (std::int64_t& index : indices) {
    ++piece;
    index = piece * (extent / count) + std::min(piece, extent % count);
  }
  return split(a, std::span<const std::int64_t>(indices), axis);
}

/// Views of `sections` equal pieces along an axis. Throws ShapeError if they cannot be equal.
template <DenseOperand A, detail::Count Sections>
auto split(const A& a, Sections sections, Axis axis = 0) {
  const std::int64_t position = axis.resolve("split", a.rank());
  if (sections > 0 && a.shape()[position] % detail::to_int64(sections) != 0) {
    detail::fail<ShapeError>("split: axis {} of shape {} does not divide into {} equal sections", position, a.shape(),
                             sections);
  }
  return array_split(a, sections, axis);
}

}  // namespace tenspan::inline TENSPAN_BUILD
