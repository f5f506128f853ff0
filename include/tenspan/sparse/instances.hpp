#pragma once

// The steps of the sparse ops that `tenspan::compiled` holds, for the usual types.

#include <cstdint>

#include "tenspan/sparse/check.hpp"
#include "tenspan/sparse/entries.hpp"
#include "tenspan/sparse/matmul.hpp"
#include "tenspan/sparse/select.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

#define TENSPAN_INDEX_INSTANCES(Index)                       \
  TENSPAN_FUNCTION_INSTANCE(group_by<Index, Host>);          \
  TENSPAN_FUNCTION_INSTANCE(line_numbers<Host, Index>);      \
  TENSPAN_FUNCTION_INSTANCE(check_coordinates<Index, Host>); \
  TENSPAN_FUNCTION_INSTANCE(check_rows<Index, Host>)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TENSPAN_SPARSE_INSTANCES(T, Index)                                   \
  TENSPAN_FUNCTION_INSTANCE(empty_lines<T, Host, Index>);                    \
  TENSPAN_FUNCTION_INSTANCE(compress_entries<T, Host, Index>);               \
  TENSPAN_FUNCTION_INSTANCE(check_lines<T, Host, Index>);                    \
  TENSPAN_FUNCTION_INSTANCE(take_lines<T, Host, Index, Index>);              \
  TENSPAN_FUNCTION_INSTANCE(merged_rows<Tensor<T, RowSparse<Host, Index>>>); \
  TENSPAN_FUNCTION_INSTANCE(multiply_lines<T, Host, Index>);                 \
  TENSPAN_FUNCTION_INSTANCE(multiply_sparse<T, Host, Index>);                \
  TENSPAN_FUNCTION_INSTANCE(multiply_occupied_rows<T, Host, Index>);         \
  TENSPAN_INSTANCE(Tensor<T, Csr<Host, Index>> slice_rows(Backend, const Tensor<T, Csr<Host, Index>>&, const Range&))
// NOLINTEND(bugprone-macro-parentheses)

TENSPAN_INDEX_INSTANCES(std::int32_t);
TENSPAN_INDEX_INSTANCES(std::int64_t);
TENSPAN_SPARSE_INSTANCES(float, std::int32_t);
TENSPAN_SPARSE_INSTANCES(float, std::int64_t);
TENSPAN_SPARSE_INSTANCES(double, std::int32_t);
TENSPAN_SPARSE_INSTANCES(double, std::int64_t);

#undef TENSPAN_SPARSE_INSTANCES
#undef TENSPAN_INDEX_INSTANCES

}  // namespace tenspan::detail::inline TENSPAN_BUILD
