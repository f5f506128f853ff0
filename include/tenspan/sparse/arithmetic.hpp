#pragma once

// Arithmetic with sparse operands. What is not stored is an exact zero: NaN or infinity times it is not stored either.

#include <cstdint>
#include <utility>

#include "tenspan/ops/operators.hpp"
#include "tenspan/sparse/copy.hpp"
#include "tenspan/sparse/merge.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <class Seen, class Index>
struct ReadAtEntry {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t line, std::int64_t position) const {
    values.set(position, source.get(line * line_stride + indices[position] * index_stride));
  }

  const Index* indices;
  Elements<Seen> source;
  std::int64_t line_stride;
  std::int64_t index_stride;
  Elements<Seen> values;
};

/// A dense operand that must go with a sparse one, broadcast to its shape.
template <SparseOperand A, DenseOperand B>
TensorSpan<const element_t<A>, space_t<A>> spread_over(const char* op, const A& a, const B& b) {
  const auto& dense = checked_span<element_t<A>, space_t<A>>(b);
  check_same_device(op, a.device(), b.device());
  check_broadcasts_to(op, b.shape(), a.shape());
  return dense.broadcast_to(a.shape());
}

/// `function(entry, b)` for the stored entries alone.
template <class Function, SparseOperand A, TensorOrScalar B>
auto scale(const char* op, const A& a, const B& b) {
  if constexpr (ScalarOperand<B>) {
    const A merged = canonical(op, a);
    return with_values(op, merged, apply(op, Function{}, NewResult{}, merged.values(), b));
  } else if constexpr (format_of<A> == Format::row_sparse) {
    const A merged = canonical(op, a);
    auto factors = take_along(op, spread_over(op, a, b), merged.row_indices(), 0, NewResult{});
    return with_values(op, merged, apply(op, Function{}, NewResult{}, merged.values(), std::move(factors)));
  } else {
    constexpr std::int64_t inner = natural_format<A> == Format::csr ? 1 : 0;
    const auto dense = spread_over(op, a, b);
    const auto matrix = lines_of<natural_format<A>>(op, a);
    auto factors = empty_like(matrix.values);
    each_entry_kernel(
        backend_t<A>{}, matrix.lines(),
        ReadAtEntry<seen_t<A>, index_t<A>>{matrix.indices.data(), elements_of(dense), dense.strides()[1 - inner],
                                           dense.strides()[inner], elements_of(factors)});
    return from_lines<natural_format<A>>(op,
                                         Compressed<element_t<A>, space_t<A>, index_t<A>>{
                                             matrix.width, matrix.offsets, matrix.indices,
                                             apply(op, Function{}, NewResult{}, matrix.values, std::move(factors))});
  }
}

template <SparseOperand A, DenseOperand B, Destination Out>
auto add_to_dense(const char* op, const A& a, const B& b, const Out& out) {
  const auto dense = spread_over(op, a, b);
  return produce_with_entries(
      op, a, out, [&](const auto& target) { copy_kernel(backend_t<A>{}, target, dense); }, dense);
}

template <class A, class B>
concept EitherSparse =
    (SparseOperand<A> && (SparseOperand<B> || TensorOrScalar<B>)) || (TensorOrScalar<A> && SparseOperand<B>);

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// `-a`.
template <SparseOperand A>
auto negative(const A& a) {
  return detail::with_values("negative", a, negative(a.values()));
}

/// The sum of two sparse tensors of one shape. Entries that cancel stay as stored zeros; see `eliminate_zeros`.
template <SparseOperand A, SparseOperand B>
auto add(const A& a, const B& b) {
  return detail::merge<detail::Add>("add", detail::Pattern::either, a, b);
}

/// The dense sum. The dense operand broadcasts to the sparse one; with `into` that operand, only the entries are
/// touched.
template <DenseOperand A, SparseOperand B, Destination Out = NewResult>
auto add(const A& a, const B& b, const Out& out = {}) {
  return detail::add_to_dense("add", b, a, out);
}

/// The same with the operands the other way round.
template <SparseOperand A, DenseOperand B, Destination Out = NewResult>
auto add(const A& a, const B& b, const Out& out = {}) {
  return detail::add_to_dense("add", a, b, out);
}

/// `a - b`, as `add` is `a + b`.
template <SparseOperand A, SparseOperand B>
auto subtract(const A& a, const B& b) {
  return detail::merge<detail::Subtract>("subtract", detail::Pattern::either, a, b);
}

/// The dense difference.
template <DenseOperand A, SparseOperand B, Destination Out = NewResult>
auto subtract(const A& a, const B& b, const Out& out = {}) {
  return detail::add_to_dense("subtract", negative(b), a, out);
}

/// The dense difference.
template <SparseOperand A, DenseOperand B, Destination Out = NewResult>
auto subtract(const A& a, const B& b, const Out& out = {}) {
  return detail::add_to_dense("subtract", a, negative(b), out);
}

/// The product of the entries that two sparse tensors of one shape both have.
template <SparseOperand A, SparseOperand B>
auto multiply(const A& a, const B& b) {
  return detail::merge<detail::Multiply>("multiply", detail::Pattern::both, a, b);
}

/// Each entry times a scalar, or times its element of a dense tensor that broadcasts to `a`.
template <SparseOperand A, detail::TensorOrScalar B>
auto multiply(const A& a, const B& b) {
  return detail::scale<detail::Multiply>("multiply", a, b);
}

/// The same with the operands the other way round.
template <detail::TensorOrScalar A, SparseOperand B>
auto multiply(const A& a, const B& b) {
  return multiply(b, a);
}

/// Each entry divided by a scalar, or by its element of a dense tensor that broadcasts to `a`.
template <SparseOperand A, detail::TensorOrScalar B>
auto divide(const A& a, const B& b) {
  return detail::scale<detail::Divide>("divide", a, b);
}

/// The smaller of each two elements of sparse tensors of one shape.
template <SparseOperand A, SparseOperand B>
auto minimum(const A& a, const B& b) {
  return detail::merge<detail::Minimum>("minimum", detail::Pattern::either, a, b);
}

/// The larger of each two elements of sparse tensors of one shape.
template <SparseOperand A, SparseOperand B>
auto maximum(const A& a, const B& b) {
  return detail::merge<detail::Maximum>("maximum", detail::Pattern::either, a, b);
}

#define TENSPAN_SPARSE_OPERATOR(symbol, name)                                                                       \
  template <class A, class B>                                                                                       \
    requires detail::EitherSparse<A, B>                                                                             \
  auto operator symbol(const A& a, const B& b) {                                                                    \
    constexpr bool exists = requires { tenspan::name(a, b); };                                                      \
    static_assert(exists, "this would give a value to every element of a sparse tensor: convert it with to_dense"); \
    if constexpr (exists) {                                                                                         \
      return tenspan::name(a, b);                                                                                   \
    } else {                                                                                                        \
      return a;                                                                                                     \
    }                                                                                                               \
  }

/// Each operator is the op named beside it.
TENSPAN_SPARSE_OPERATOR(+, add)
TENSPAN_SPARSE_OPERATOR(-, subtract)
TENSPAN_SPARSE_OPERATOR(*, multiply)
TENSPAN_SPARSE_OPERATOR(/, divide)

#undef TENSPAN_SPARSE_OPERATOR

/// `negative(a)`.
template <SparseOperand A>
auto operator-(const A& a) {
  return negative(a);
}

/// Adds the entries to a dense tensor, and touches no other element.
template <DenseOperand A, SparseOperand B>
A operator+=(A&& a, const B& b) {
  add(a, b, into(a));
  return std::forward<A>(a);
}

/// Subtracts the entries from a dense tensor, and touches no other element.
template <DenseOperand A, SparseOperand B>
A operator-=(A&& a, const B& b) {
  subtract(a, b, into(a));
  return std::forward<A>(a);
}

/// Multiplies the stored values where they lie.
template <SparseOperand A, detail::ScalarOperand Number>
A operator*=(A&& a, Number factor) {
  a.values() *= factor;
  return std::forward<A>(a);
}

/// Divides the stored values where they lie. Throws ValueError for integer entries that are repeated, since each
/// would be rounded on its own.
template <SparseOperand A, detail::ScalarOperand Number>
A operator/=(A&& a, Number divisor) {
  if constexpr (detail::Exact<element_t<A>>) {
    if (detail::canonical("divide", a).nnz() < a.nnz())
      detail::fail<ValueError>("divide: repeated integer entries cannot be divided in place; write a = a / divisor");
  }
  a.values() /= divisor;
  return std::forward<A>(a);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
