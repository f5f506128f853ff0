#pragma once

// Orders that are partial, or follow several keys, and the questions that a sorted tensor answers.

#include <cstdint>
#include <initializer_list>

#include "tenspan/cpu/sort/select.hpp"
#include "tenspan/ops/compare.hpp"
#include "tenspan/ops/composed.hpp"
#include "tenspan/ops/join.hpp"
#include "tenspan/ops/literal.hpp"
#include "tenspan/ops/sort.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// A sorted line is partitioned about every rank, and sorting is quicker for short ones and on a device.
template <bool Positions, DenseOperand A, Destination Out>
auto partitioned(const char* op, const A& a, std::int64_t rank, Axis along, const Out& out) {
  using T = element_t<A>;
  using Result = std::conditional_t<Positions, std::int64_t, T>;
  constexpr std::int64_t longest_sorted = 32;
  const std::int64_t axis = along.resolve(op, a.rank());
  const std::int64_t length = a.shape()[axis];
  rank = resolve_index(op, rank, axis, length);
  if constexpr (HostAccessible<space_t<A>> && (Integer<T> || RealFloat<T>)) {
    if (length > longest_sorted) {
      const auto lines = ascontiguousarray(const_span(a).moveaxis(axis, -1));
      const auto result = allocate_tensor<Result, space_t<A>>(op, lines.shape(), a.device());
      const PackedLines<T> job{lines.data(), a.size() / length, length};
      if constexpr (Positions) chosen<SelectionLoops<T>>().positions(job, rank, result.data());
      if constexpr (!Positions) chosen<SelectionLoops<T>>().values(job, rank, result.data());
      return deliver(op, ascontiguousarray(result.moveaxis(-1, axis)), out);
    }
  }
  if constexpr (Positions) {
    return argsort(a, axis, out);
  } else {
    return tenspan::sort(a, axis, out);
  }
}

/// Looks integers up in a table with a flag for each value from `least` to `most`, and one for all others.
template <class T, class S>
Tensor<bool, Dense<S>> found_in_table(const TensorSpan<const T, S>& values, const TensorSpan<const T, S>& members,
                                      T least, T most) {
  const std::int64_t spread = to_int64(most) - to_int64(least);
  const auto flags = zeros<bool, S>({spread + 2}, on_device(values.device()));
  const auto entry_of = [&](const auto& numbers) {
    return apply("isin", Subtract{}, NewResult{}, astype<std::int64_t>(numbers), least);
  };
  put_along_axis(flags, entry_of(members), true, 0);
  return take(flags, apply("isin", Clip{}, NewResult{}, entry_of(values), -1, spread + 1), 0);
}

template <class T, class S>
Tensor<bool, Dense<S>> found_among(const TensorSpan<const T, S>& values, const TensorSpan<const T, S>& members) {
  constexpr std::int64_t most_compared = 12;
  if (members.size() <= most_compared) {
    auto found = zeros<bool, S>(values.shape(), on_device(values.device()));
    for (std::int64_t index = 0; index < members.size(); ++index)
      logical_or(found, tenspan::equal(values, members.slice(index)), into(found));
    return found;
  }
  if constexpr (Integer<T>) {
    const T least = read_item(tenspan::min(members));
    const T most = read_item(tenspan::max(members));
    const double spread = static_cast<double>(most) - static_cast<double>(least);
    if (magnitude(static_cast<double>(most)) < 0x1p52 &&
        spread < 8 * static_cast<double>(values.size() + members.size()))
      return found_in_table(values, members, least, most);
  }
  const auto sorted = tenspan::sort(members);
  return tenspan::equal(take(sorted, searchsorted(sorted.slice(range({}, -1)), values), 0), values);
}

/// The order that sorts by a key, and follows the given order where the key's elements are equal.
template <DenseOperand Key>
auto refined_order(const TensorLike<Key, std::int64_t>& order, const Key& key, std::int64_t axis) {
  if (key.shape() != order.shape()) fail<ShapeError>("lexsort: shapes {} and {} differ", order.shape(), key.shape());
  return gather(order, argsort(gather(key, order, axis), axis), axis);
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The elements with the one of the given rank where `sort` would put it, none that is larger before it, and none that
/// is smaller after it. A negative rank counts from the end.
template <DenseOperand A, Destination Out = NewResult>
[[nodiscard]] auto partition(const A& a, std::int64_t rank, Axis axis = -1, const Out& out = {}) {
  return detail::partitioned<false>("partition", a, rank, axis, out);
}

/// The indices that partition along an axis.
template <DenseOperand A, Destination Out = NewResult>
auto argpartition(const A& a, std::int64_t rank, Axis axis = -1, const Out& out = {}) {
  return detail::partitioned<true>("argpartition", a, rank, axis, out);
}

/// The indices that sort by several keys, which lie along the first axis. The last key decides first, as in NumPy.
template <DenseOperand Keys, Destination Out = NewResult>
auto lexsort(const Keys& keys, Axis axis = -1, const Out& out = {}) {
  if (keys.rank() < 2 || keys.extent(0) == 0)
    detail::fail<ShapeError>("lexsort: shape {} does not hold one key or more along its first axis", keys.shape());
  const auto all = detail::const_span(keys);
  const std::int64_t along = axis.resolve("lexsort", keys.rank() - 1);
  auto order = argsort(all.slice(0), along);
  for (std::int64_t key = 1; key < keys.extent(0); ++key) order = detail::refined_order(order, all.slice(key), along);
  return detail::deliver("lexsort", std::move(order), out);
}

/// The same for listed keys: `lexsort({first_names, surnames})`.
template <DenseOperand Key, Destination Out = NewResult>
auto lexsort(std::initializer_list<Key> keys, Axis axis = -1, const Out& out = {}) {
  return lexsort(detail::join("lexsort", keys, 0, true, NewResult{}), axis, out);
}

/// The same along the last axis, for keys that may differ in type: `lexsort(scores, teams)`.
template <DenseOperand First, DenseOperand Second, DenseOperand... More>
auto lexsort(const First& first, const Second& second, const More&... more) {
  const std::int64_t axis = Axis(-1).resolve("lexsort", first.rank());
  auto order = detail::refined_order(argsort(first), second, axis);
  ((order = detail::refined_order(order, more, axis)), ...);
  return order;
}

/// Whether each element equals any of the members. NaN equals nothing.
template <DenseOperand A, DenseOperand Members, Destination Out = NewResult>
auto isin(const A& a, const Members& members, const Out& out = {}) {
  const auto listed = detail::flattened("isin", detail::checked_span<element_t<A>, space_t<A>>(members));
  return detail::deliver("isin", detail::found_among(detail::const_span(a), listed.const_tensor_span()), out);
}

/// The same for listed members: `isin(labels, {3, 7})`.
template <DenseOperand A, Destination Out = NewResult>
auto isin(const A& a, std::initializer_list<element_t<A>> members, const Out& out = {}) {
  return isin(a, tensor<element_t<A>, space_t<A>>({members.size()}, members, on_device(a.device())), out);
}

/// The number of each element's bin, for edges that rise or fall. A bin holds its smaller edge, or with `right` its
/// larger one. Throws ValueError if the edges are in neither order.
template <DenseOperand A, DenseOperand Edges, Destination Out = NewResult>
auto digitize(const A& a, const Edges& edges, bool right = false, const Out& out = {}) {
  const auto given = detail::checked_span<element_t<A>, space_t<A>>(edges);
  detail::check_is_line("digitize", "the edges", given.shape());
  const Side side = right ? Side::left : Side::right;
  if (detail::is_rising(given)) return searchsorted(given, a, side, out);
  if (!detail::is_rising(given.flip()))
    detail::fail<ValueError>("digitize: the edges neither rise nor fall throughout");
  auto bins = searchsorted(given.flip(), a, side);
  return detail::deliver(
      "digitize", detail::apply("digitize", detail::Subtract{}, NewResult{}, given.size(), std::move(bins)), out);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
