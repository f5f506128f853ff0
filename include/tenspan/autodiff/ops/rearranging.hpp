#pragma once

// Joining, padding and repeating, for variables. A list is all variables, so a tensor in one goes through `detach`.

#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <vector>

#include "tenspan/autodiff/ops/indexing.hpp"
#include "tenspan/autodiff/rules/elementwise.hpp"

namespace tenspan {
namespace detail::autodiff::inline TENSPAN_BUILD {

template <class Operands>
concept VariableList = std::ranges::forward_range<const Operands> && IsVariable<std::ranges::range_value_t<Operands>>;

/// Each piece is first given at least `rank` axes, by new ones at `added`.
template <VariableList Operands>
auto record_join(const char* op, const Operands& operands, Axis axis, bool stacks, std::int64_t rank = 0,
                 Axis added = 0) {
  using Piece = std::ranges::range_value_t<Operands>;
  std::vector<Piece> pieces;
  std::vector<DenseIn<const element_t<Piece>, space_t<Piece>>> values;
  for (Piece piece : operands) {
    while (piece.rank() < rank) piece = piece.unsqueeze(added.resolve(op, piece.rank() + 1));
    values.push_back(piece.value());
    pieces.push_back(std::move(piece));
  }
  if (rank == 1 && !pieces.empty() && pieces[0].rank() == 1) axis = 0;
  return record_list(op, JoinRule{{}, axis, stacks}, join(op, values, axis, stacks, NewResult{}), List<Piece>(pieces));
}

}  // namespace detail::autodiff::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

#define TENSPAN_RECORD_JOIN(name, stacks)                                \
  template <detail::autodiff::VariableList Operands>                     \
  auto name(const Operands& operands, Axis axis = 0) {                   \
    return detail::autodiff::record_join(#name, operands, axis, stacks); \
  }                                                                      \
  template <detail::autodiff::IsVariable A>                              \
  auto name(std::initializer_list<A> operands, Axis axis = 0) {          \
    return detail::autodiff::record_join(#name, operands, axis, stacks); \
  }

#define TENSPAN_RECORD_STACKING(name, axis, ...)                                     \
  template <detail::autodiff::VariableList Operands>                                 \
  auto name(const Operands& operands) {                                              \
    return detail::autodiff::record_join(#name, operands, axis, false, __VA_ARGS__); \
  }                                                                                  \
  template <detail::autodiff::IsVariable A>                                          \
  auto name(std::initializer_list<A> operands) {                                     \
    return detail::autodiff::record_join(#name, operands, axis, false, __VA_ARGS__); \
  }

TENSPAN_RECORD_JOIN(concatenate, false)
TENSPAN_RECORD_JOIN(stack, true)
TENSPAN_RECORD_STACKING(hstack, 1, 1, 0)
TENSPAN_RECORD_STACKING(vstack, 0, 2, 0)
TENSPAN_RECORD_STACKING(column_stack, 1, 2, -1)

#undef TENSPAN_RECORD_STACKING
#undef TENSPAN_RECORD_JOIN

template <class T, class S, detail::ScalarOperand Number = int>
auto pad(const Variable<T, S>& a, const PadWidths& widths, Number value = 0) {
  return detail::autodiff::record("pad", detail::autodiff::ConstantPadRule{{}, widths}, pad(a.value(), widths, value),
                                  a);
}

template <class T, class S>
auto pad(const Variable<T, S>& a, const PadWidths& widths, PadMode mode) {
  if (mode == PadMode::constant) return pad(a, widths);
  return detail::autodiff::record("pad", detail::autodiff::MirrorPadRule{{}, widths, mode},
                                  pad(a.value(), widths, mode), a);
}

template <class T, class S>
auto tile(const Variable<T, S>& a, const Shape& repeats) {
  return detail::autodiff::record("tile", detail::autodiff::TileRule{}, tile(a.value(), repeats), a);
}

/// The counts are a number or a tensor.
template <class T, class S, class Counts>
auto repeat(const Variable<T, S>& a, const Counts& counts, Axis axis) {
  const auto places = arange<std::int64_t, S>(a.shape()[axis.resolve("repeat", a.rank())], on_device(a.device()));
  const auto result = repeat(a.value(), counts, axis);
  return detail::autodiff::record("repeat", detail::autodiff::TakeRule{{}, axis, false}, result, a,
                                  repeat(places, counts, 0));
}

template <class T, class S, class Counts>
auto repeat(const Variable<T, S>& a, const Counts& counts) {
  return repeat(ravel(a), counts, 0);
}

template <class T, class S>
auto roll(const Variable<T, S>& a, const Shape& shifts, const Axes& axes) {
  return detail::autodiff::record("roll", detail::autodiff::RollRule{{}, shifts, axes}, roll(a.value(), shifts, axes),
                                  a);
}

template <class T, class S>
auto roll(const Variable<T, S>& a, std::int64_t shift) {
  return roll(ravel(a), shift, 0).view(a.shape());
}

template <class T, class S>
auto tril(const Variable<T, S>& a, std::int64_t offset = 0) {
  return detail::autodiff::record("tril", detail::autodiff::TriangleRule{{}, offset, false}, tril(a.value(), offset),
                                  a);
}

template <class T, class S>
auto triu(const Variable<T, S>& a, std::int64_t offset = 0) {
  return detail::autodiff::record("triu", detail::autodiff::TriangleRule{{}, offset, true}, triu(a.value(), offset), a);
}

template <class T, class S>
auto diag(const Variable<T, S>& a, std::int64_t offset = 0) {
  const auto result = diag(a.value(), offset);
  if (a.rank() == 1)
    return detail::autodiff::record("diag", detail::autodiff::DiagonalMatrixRule{{}, offset}, result, a);
  return detail::autodiff::record("diag", detail::autodiff::IdentityRule{}, result, a.diagonal(offset));
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
