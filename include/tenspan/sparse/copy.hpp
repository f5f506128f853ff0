#pragma once

// Copies of a sparse tensor that keep its layout.

#include <type_traits>
#include <utility>

#include "tenspan/sparse/convert.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// A tensor with the entries of `a`, and other values.
template <SparseOperand A, class T, class S>
auto with_values(const char* op, const A& a, DenseIn<T, S> values) {
  const auto& parts = parts_of(a);
  return assemble<format_of<A>, T, S, index_t<A>>(
      {parts.shape, kept_alive(op, parts.major), kept_alive(op, parts.minor), std::move(values), parts.canonical});
}

/// A tensor with these values, and with `copy_indices` applied to each array of indices.
template <SparseOperand A, class T, class S, class CopyIndices>
auto with_copied_indices(const A& a, DenseIn<T, S> values, const CopyIndices& copy_indices) {
  const auto& parts = parts_of(a);
  auto major = copy_indices(parts.major);
  return assemble<format_of<A>, T, S, element_t<decltype(major)>>(
      {parts.shape, std::move(major), copy_indices(parts.minor), std::move(values), parts.canonical});
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// A copy whose values can be written, and which shares nothing.
template <SparseOperand A>
auto clone(const A& a) {
  return detail::with_copied_indices(a, clone(a.values()), [](const auto& indices) { return clone(indices); });
}

/// The same as `clone`.
template <SparseOperand A>
auto copy(const A& a) {
  return clone(a);
}

/// A copy with elements of type `To`. Repeated entries are added first.
template <Element To, SparseOperand A>
auto astype(const A& a) {
  const A merged = detail::canonical("astype", a);
  return detail::with_values("astype", merged, astype<To>(merged.values()));
}

/// A copy with indices of another type. Throws ShapeError if an extent or the number of entries does not fit.
template <SparseIndex Index, SparseOperand A>
auto astype_indices(const A& a) {
  detail::check_sparse_shape<detail::format_of<A>, Index>("astype_indices", a.shape());
  detail::check_fits<Index>("astype_indices", "the number of entries", a.values().shape()[0]);
  return detail::with_copied_indices(a, clone(a.values()), [](const auto& indices) { return astype<Index>(indices); });
}

/// A copy in the space `To`.
template <Space To, SparseOperand A>
auto to(const A& a, NewResult place = {}) {
  return detail::with_copied_indices(a, to<To>(a.values(), place),
                                     [place](const auto& indices) { return to<To>(indices, place); });
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
