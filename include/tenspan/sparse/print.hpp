#pragma once

#include <ostream>
#include <string>

#include "tenspan/ops/print.hpp"
#include "tenspan/sparse/layouts.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <SparseOperand A>
std::string printed_sparse(const A& a, NumberStyle style) {
  std::string text = std::string(A::storage::name) + " " + tenspan::to_string(a.shape());
  if constexpr (requires { a.row_offsets(); }) text += "\nrow_offsets " + tenspan::to_string(a.row_offsets());
  if constexpr (requires { a.column_offsets(); }) text += "\ncolumn_offsets " + tenspan::to_string(a.column_offsets());
  if constexpr (requires { a.row_indices(); }) text += "\nrow_indices " + tenspan::to_string(a.row_indices());
  if constexpr (requires { a.column_indices(); }) text += "\ncolumn_indices " + tenspan::to_string(a.column_indices());
  return text + (a.values().rank() > 1 ? "\nvalues\n" : "\nvalues ") + printed(a.values(), style);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD

namespace tenspan::inline TENSPAN_BUILD {

/// The layout and the shape, and then each array on a line of its own.
template <SparseOperand A>
std::string to_string(const A& a) {
  return detail::printed_sparse(a, {});
}

/// Writes `to_string(a)`, with the stream's precision.
template <SparseOperand A>
std::ostream& operator<<(std::ostream& stream, const A& a) {
  return stream << detail::printed_sparse(a, detail::style_of(stream));
}

}  // namespace tenspan::inline TENSPAN_BUILD
