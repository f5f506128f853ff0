#pragma once

#include <cstdint>
#include <initializer_list>

#include "tenspan/ops/join.hpp"
#include "tenspan/ops/sort.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// The order that sorts by a key, and follows the given order where the key's elements are equal.
template <DenseOperand Key>
auto refined_order(const TensorLike<Key, std::int64_t>& order, const Key& key, std::int64_t axis) {
  if (key.shape() != order.shape()) fail<ShapeError>("lexsort: shapes {} and {} differ", order.shape(), key.shape());
  return gather(order, argsort(gather(key, order, axis), axis), axis);
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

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

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
