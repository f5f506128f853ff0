#pragma once

// The views that are not members, for variables.

#include <cstdint>
#include <initializer_list>
#include <tuple>
#include <vector>

#include "tenspan/autodiff/record.hpp"

namespace tenspan {
namespace detail::autodiff::inline TENSPAN_BUILD {

/// The variable's own slices, in the places of the consecutive pieces that its value was cut into.
template <class T, class S, class Piece>
std::vector<Variable<T, S>> cut_like(const Variable<T, S>& a, const std::vector<Piece>& pieces, Axis axis) {
  std::vector<Variable<T, S>> parts;
  parts.reserve(pieces.size());
  for (std::int64_t start = 0; const Piece& piece : pieces) {
    parts.push_back(a.slice_axis(axis, range(start, start + piece.extent(axis))));
    start += piece.extent(axis);
  }
  return parts;
}

}  // namespace detail::autodiff::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

template <class T, class S>
Variable<T, S> reshape(const Variable<T, S>& a, const Shape& shape) {
  return detail::autodiff::record("reshape", detail::autodiff::ReshapeRule{}, reshape(a.value(), shape), a);
}

template <class T, class S>
Variable<T, S> ravel(const Variable<T, S>& a) {
  return reshape(a, {a.size()});
}

template <class T, class S>
Variable<T, S> transpose(const Variable<T, S>& a) {
  return a.transpose();
}

template <class T, class S>
std::vector<Variable<T, S>> unstack(const Variable<T, S>& a, Axis axis = 0) {
  const Variable<T, S> moved = a.moveaxis(axis.resolve("unstack", a.rank()), 0);
  auto slices = detail::make_vector<Variable<T, S>>("unstack", moved.extent(0));
  for (std::int64_t index = 0; auto& slice : slices) slice = moved.slice(index++);
  return slices;
}

template <detail::autodiff::VariableOrTensor... Operands>
  requires detail::autodiff::Recorded<Operands...>
auto broadcast_arrays(const Operands&... operands) {
  Shape shape;
  ((shape = detail::broadcast_shapes("broadcast_arrays", shape, operands.shape())), ...);
  return std::tuple(operands.broadcast_to(shape)...);
}

template <class T, class S>
std::vector<Variable<T, S>> split(const Variable<T, S>& a, std::span<const std::int64_t> indices, Axis axis = 0) {
  std::vector<Variable<T, S>> pieces;
  Range bounds;
  for (std::size_t piece = 0; piece <= indices.size(); ++piece) {
    bounds = {bounds.stop, piece < indices.size() ? std::optional(indices[piece]) : std::nullopt};
    pieces.push_back(a.slice_axis(axis.resolve("split", a.rank()), bounds));
  }
  return pieces;
}

template <class T, class S>
std::vector<Variable<T, S>> split(const Variable<T, S>& a, std::initializer_list<std::int64_t> indices, Axis axis = 0) {
  return split(a, std::span(indices), axis);
}

template <class T, class S, detail::Count Sections>
std::vector<Variable<T, S>> split(const Variable<T, S>& a, Sections sections, Axis axis = 0) {
  return detail::autodiff::cut_like(a, split(a.value(), sections, axis), axis);
}

template <class T, class S, detail::Count Sections>
std::vector<Variable<T, S>> array_split(const Variable<T, S>& a, Sections sections, Axis axis = 0) {
  return detail::autodiff::cut_like(a, array_split(a.value(), sections, axis), axis);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
