#pragma once

// Ops that spread elements over a larger tensor.

#include <array>
#include <cstdint>
#include <utility>

#include "tenspan/cpu/index/repeat.hpp"
#include "tenspan/ops/along_axis.hpp"
#include "tenspan/ops/compare.hpp"
#include "tenspan/ops/composed.hpp"
#include "tenspan/ops/index.hpp"

namespace tenspan {

/// Whether the first two axes of a `meshgrid` are swapped, as for a plot (`xy`), or follow its operands (`ij`).
enum class GridOrder : std::uint8_t { xy, ij };

namespace detail::inline TENSPAN_BUILD {

/// Each of 0, 1, 2 and so on as many times as its count says.
template <class S>
Tensor<std::int64_t, Dense<S>> repeated_positions(const Tensor<const std::int64_t, Dense<S>>& counts) {
  if (counts.empty()) return cloned("repeat", counts);
  if (const std::int64_t least = read_item(tenspan::min(counts)); least < 0)
    fail<ValueError>("repeat: the count {} is negative", least);
  checked_multiply("repeat", read_item(tenspan::max(counts)), counts.size() + 1);
  const NewResult place = on_device(counts.device());
  const std::int64_t total = read_item(sum(counts));
  if constexpr (HostAccessible<S>) {
    const auto positions =
        empty<std::int64_t, S>({checked_add("repeat", total, RepeatLoop<std::int64_t>::excess)}, place);
    chosen<RepeatLoop<std::int64_t>>().run(ascontiguousarray(counts).span(), positions.data());
    return positions.slice(range(0, total));
  } else {
    // A mark where each run ends adds up to the positions.
    const auto marks = zeros<std::int64_t, S>({total + 1}, place);
    scatter_with<Add>("repeat", marks, cumsum(counts, 0), 1, 0, into(marks));
    return cumsum(marks.slice(range(0, total)), 0);
  }
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// Each slice along an axis, so many times in a row.
template <DenseOperand A, detail::Count Times, Destination Out = NewResult>
auto repeat(const A& a, Times times, Axis axis, const Out& out = {}) {
  const std::int64_t count = detail::to_int64(times);
  const std::int64_t along = axis.resolve("repeat", a.rank());
  if (count < 0) detail::fail<ValueError>("repeat: the count {} is negative", count);
  const auto& source = detail::const_span(a);
  const auto kernel = [&](const TensorSpan<element_t<A>, space_t<A>>& target) {
    if (target.empty()) return;
    // A few long strided copies are quicker than very many short ones.
    if (count > 4 && a.rank() < max_rank) {
      const Shape split = a.shape().part(0, along + 1).joined(count).joined(a.shape().part(along + 1, a.rank()));
      return copy_kernel(backend_t<A>{}, target.view(split), source.unsqueeze(along + 1));
    }
    for (std::int64_t first = 0; first < count; ++first)
      copy_kernel(backend_t<A>{}, target.slice_axis(along, range(first, {}, count)), source);
  };
  const Shape shape = a.shape().with(along, detail::checked_multiply("repeat", a.shape()[along], count));
  return detail::produce<element_t<A>, space_t<A>>("repeat", out, shape, detail::InPlace::never, kernel, source);
}

/// Each slice along an axis as many times as its element of `counts` says.
template <DenseOperand A, DenseOperand Counts, Destination Out = NewResult>
auto repeat(const A& a, const Counts& counts, Axis axis, const Out& out = {}) {
  const std::int64_t along = axis.resolve("repeat", a.rank());
  const auto each = detail::as_type<std::int64_t>(detail::checked_indices<space_t<A>>(counts));
  if (each.size() == 1 && each.rank() <= 1) return repeat(a, detail::read_item(each), along, out);
  if (each.shape() != Shape{a.shape()[along]})
    detail::fail<ShapeError>("repeat: counts of shape {} do not fit axis {} of shape {}", each.shape(), along,
                             a.shape());
  return detail::take_along("repeat", a, detail::repeated_positions(each), along, out);
}

/// Each element in row-major order, on one axis, as often as a number or a tensor says.
template <DenseOperand A, class Counts, Destination Out = NewResult>
  requires(DenseOperand<Counts> || detail::Count<Counts>)
auto repeat(const A& a, const Counts& counts, const Out& out = {}) {
  return repeat(detail::flattened("repeat", a), counts, 0, out);
}

/// For each line of coordinates, its value at every point of the grid that they span.
template <DenseOperand A, DenseOperand... More>
auto meshgrid(GridOrder order, const A& first, const More&... more) {
  constexpr std::int64_t rank = 1 + sizeof...(More);
  const std::array lines{detail::flattened("meshgrid", detail::beside<element_t<A>, A>(first)),
                         detail::flattened("meshgrid", detail::beside<element_t<A>, A>(more))...};
  const auto axis_of = [&](std::int64_t line) {
    return order == GridOrder::xy && rank > 1 && line < 2 ? 1 - line : line;
  };
  Shape shape;
  for (std::int64_t axis = 0; axis < rank; ++axis) shape.push_back(lines.data()[axis_of(axis)].size());
  std::array<detail::TensorLike<A>, 1 + sizeof...(More)> grids;
  for (std::int64_t line = 0; line < rank; ++line)
    grids.data()[line] =
        detail::cloned("meshgrid", detail::laid_along(lines.data()[line], axis_of(line), rank).broadcast_to(shape));
  return grids;
}

/// The same in NumPy's default order: `auto [xs, ys] = meshgrid(x, y)` have a row for each `y`.
template <DenseOperand A, DenseOperand... More>
auto meshgrid(const A& first, const More&... more) {
  return meshgrid(GridOrder::xy, first, more...);
}

/// A matrix with a line on one diagonal, or a copy of a matrix's diagonal. A positive offset is above the main one.
template <DenseOperand A, Destination Out = NewResult>
auto diag(const A& a, std::int64_t offset = 0, const Out& out = {}) {
  using T = element_t<A>;
  const auto& source = detail::const_span(a);
  if (a.rank() == 2) return detail::deliver("diag", detail::cloned("diag", source.diagonal(offset)), out);
  if (a.rank() != 1) detail::fail<ShapeError>("diag: shape {} has neither one axis nor two", a.shape());
  const auto kernel = [&](const TensorSpan<T, space_t<A>>& target) {
    copy(0, into(target));
    copy(source, into(target.diagonal(offset)));
  };
  const std::int64_t side =
      detail::checked_add("diag", a.size(), detail::checked_multiply("diag", offset, offset < 0 ? -1 : 1));
  return detail::produce<T, space_t<A>>("diag", out, {side, side}, detail::InPlace::never, kernel, source);
}

/// For each label, a line of `classes` zeros with a one in its place, along a new last axis. Throws IndexError for a
/// label that is negative, or not below `classes`.
template <Element T = float, DenseOperand Labels, Destination Out = NewResult>
auto one_hot(const Labels& labels, std::int64_t classes, const Out& out = {}) {
  const auto places = detail::checked_indices<space_t<Labels>>(labels);
  detail::check_below("one_hot", places, classes);
  auto result =
      detail::filled<T, space_t<Labels>>("one_hot", labels.shape().joined(classes), 0, on_device(labels.device()));
  detail::scatter_with<detail::Overwrite>("one_hot", result, places.unsqueeze(-1), 1, -1, into(result));
  return detail::deliver("one_hot", std::move(result), out);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
