#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "tenspan/ops/copy.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <class Operands>
concept OperandList = std::ranges::forward_range<const Operands> && DenseOperand<std::ranges::range_value_t<Operands>>;

/// The extent along `axis` of pieces side by side. Throws ShapeError unless they agree on every other axis.
template <class Span>
std::int64_t joined_extent(const char* op, const std::vector<Span>& pieces, std::int64_t axis) {
  const Shape& first = pieces.front().shape();
  std::int64_t extent = 0;
  for (const Span& piece : pieces) {
    if (piece.rank() != first.size() || piece.shape().with(axis, 0) != first.with(axis, 0)) {
      fail<ShapeError>("{}: cannot join {} and {} along axis {}", op, first, piece.shape(), axis);
    }
    extent = checked_add(op, extent, piece.shape()[axis]);
  }
  return extent;
}

/// Joins along an existing axis, or along a new one if `stacking`.
template <OperandList Operands, Destination Out>
auto join(const char* op, const Operands& operands, Axis along, bool stacking, const Out& out) {
  using A = std::ranges::range_value_t<Operands>;
  using Target = TensorSpan<element_t<A>, space_t<A>>;
  // A range may make its items on demand, so they are held until the copies are done.
  std::vector<A> held;
  std::vector<TensorSpan<const element_t<A>, space_t<A>>> pieces;
  if constexpr (std::ranges::sized_range<const Operands>) held.reserve(std::ranges::size(operands));
  for (const auto& operand : operands) held.emplace_back(operand);
  for (const A& operand : held) {
    const auto span = const_span(operand);
    if (stacking && span.shape() != held.front().shape()) {
      fail<ShapeError>("{}: shapes {} and {} differ", op, held.front().shape(), span.shape());
    }
    pieces.push_back(stacking ? span.unsqueeze(along.resolve(op, span.rank() + 1)) : span);
  }
  if (pieces.empty()) fail<ValueError>("{}: there is nothing to join", op);
  std::vector<CheckedInput> inputs;
  inputs.reserve(pieces.size());
  for (const auto& piece : pieces) inputs.push_back(checked_input(piece));
  const std::int64_t axis = along.resolve(op, pieces.front().rank());
  const auto kernel = [&](const Target& target) {
    std::int64_t start = 0;
    for (const auto& piece : pieces) {
      copy_kernel(backend_t<A>{}, target.slice_axis(axis, range(start, start + piece.shape()[axis])), piece);
      start += piece.shape()[axis];
    }
  };
  const Shape shape = pieces.front().shape().with(axis, joined_extent(op, pieces, axis));
  return produce_from<element_t<A>, space_t<A>>(op, out, shape, InPlace::never, kernel, inputs);
}

/// Joins tensors that are first given at least `rank` axes, by new ones at `added`.
template <OperandList Operands, Destination Out>
auto join_with_rank(const char* op, const Operands& operands, std::int64_t rank, Axis added, std::int64_t axis,
                    const Out& out) {
  std::vector<decltype(as_tensor(*operands.begin()))> pieces;
  for (const auto& operand : operands) {
    auto& piece = pieces.emplace_back(as_tensor(operand));
    while (piece.rank() < rank) piece = piece.unsqueeze(added.resolve(op, piece.rank() + 1));
  }
  return join(op, pieces, pieces.empty() ? 0 : std::min(axis, pieces.front().rank() - 1), false, out);
}

/// An item of a list whose tensors have several types, which is an error.
struct MixedOperand {
  template <class A>
    requires DenseOperand<A> || LooksLikeVariable<A>
  MixedOperand(const A& /*operand*/) {}
};

template <class Out>
auto refuse_mixed_list() {
  static_assert(never<Out>,
                "the listed tensors have different types: convert with astype or to<Space>, or name their common type, "
                "as in concatenate<Tensor<const float>>({a, b}); beside variables, write detach(tensor)");
  return placeholder<Tensor<float>, Out>();
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// Joins a range of tensors along an axis. Throws ShapeError unless they agree on every other axis.
template <detail::OperandList Operands, Destination Out = NewResult>
auto concatenate(const Operands& operands, Axis axis = 0, const Out& out = {}) {
  return detail::join("concatenate", operands, axis, false, out);
}

/// Joins the listed tensors: `concatenate({a, b}, 1)`. If only some are read-only, name their common type, as in
/// `concatenate<Tensor<const float>>({a, b})`.
template <DenseOperand A, Destination Out = NewResult>
auto concatenate(std::initializer_list<A> operands, Axis axis = 0, const Out& out = {}) {
  return detail::join("concatenate", operands, axis, false, out);
}

/// Joins a range of tensors of one shape along a new axis.
template <detail::OperandList Operands, Destination Out = NewResult>
auto stack(const Operands& operands, Axis axis = 0, const Out& out = {}) {
  return detail::join("stack", operands, axis, true, out);
}

/// Joins the listed tensors along a new axis: `stack({a, b})`.
template <DenseOperand A, Destination Out = NewResult>
auto stack(std::initializer_list<A> operands, Axis axis = 0, const Out& out = {}) {
  return detail::join("stack", operands, axis, true, out);
}

#define TENSPAN_STACKING(name, ...)                                    \
  template <detail::OperandList Operands, Destination Out = NewResult> \
  auto name(const Operands& operands, const Out& out = {}) {           \
    return detail::join_with_rank(#name, operands, __VA_ARGS__, out);  \
  }                                                                    \
  template <DenseOperand A, Destination Out = NewResult>               \
  auto name(std::initializer_list<A> operands, const Out& out = {}) {  \
    return detail::join_with_rank(#name, operands, __VA_ARGS__, out);  \
  }

/// Joins a list or a range of tensors side by side: along the second axis, or along the only one.
TENSPAN_STACKING(hstack, 1, 0, 1)
/// Joins them one below another. A tensor of one axis is a row.
TENSPAN_STACKING(vstack, 2, 0, 0)
/// Joins them side by side. A tensor of one axis is a column.
TENSPAN_STACKING(column_stack, 2, -1, 1)

#undef TENSPAN_STACKING

/// Does not compile, and says why.
template <Destination Out = NewResult>
auto concatenate(std::initializer_list<detail::MixedOperand> /*operands*/, Axis /*axis*/ = 0, const Out& /*out*/ = {}) {
  return detail::refuse_mixed_list<Out>();
}

/// Does not compile, and says why.
template <Destination Out = NewResult>
auto stack(std::initializer_list<detail::MixedOperand> /*operands*/, Axis /*axis*/ = 0, const Out& /*out*/ = {}) {
  return detail::refuse_mixed_list<Out>();
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
