#pragma once

#include <cstdint>
#include <type_traits>

#include "tenspan/cpu/sort/select.hpp"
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

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
