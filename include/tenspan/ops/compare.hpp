#pragma once

// Comparisons of whole tensors.

#include "tenspan/ops/copy.hpp"
#include "tenspan/ops/logic.hpp"
#include "tenspan/ops/reduce.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// The only element of a tensor in any space.
template <DenseOperand A>
element_t<A> read_item(const A& a) {
  if constexpr (HostAccessible<space_t<A>>) {
    return a.item();
  } else {
    return to<Host>(a).item();
  }
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// Whether the shapes and all elements are equal. NaN equals nothing.
template <DenseOperand A, DenseOperand B>
bool array_equal(const A& a, const B& b) {
  return a.shape() == b.shape() && detail::read_item(tenspan::all(tenspan::equal(a, b)));
}

/// Whether `isclose` holds for all elements, broadcast.
template <DenseOperand A, detail::TensorOrScalar B>
bool allclose(const A& a, const B& b, const Tolerance& tolerance = {}) {
  return detail::read_item(tenspan::all(isclose(a, b, tolerance)));
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
