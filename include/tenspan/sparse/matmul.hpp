#pragma once

// Matrix products with a sparse operand.

#include <cstdint>
#include <utility>

#include "tenspan/cpu/sparse/by_sparse.hpp"
#include "tenspan/sparse/select.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// The shape of a product in which each operand has one axis or two.
inline Shape sparse_product_shape(const char* op, const Shape& left, const Shape& right) {
  if (left.empty() || right.empty() || left.size() > 2 || right.size() > 2) {
    fail<ShapeError>("{}: cannot multiply {} by {}: beside a sparse matrix, an operand has one axis or two", op, left,
                     right);
  }
  if (left[-1] != right[0]) {
    fail<ShapeError>("{}: cannot multiply {} by {}: inner extents {} and {} differ", op, left, right, left[-1],
                     right[0]);
  }
  return left.without(left.size() - 1).joined(right.without(0));
}

template <class T, class S>
TensorSpan<T, S> as_columns(const TensorSpan<T, S>& span) {
  return span.rank() == 1 ? span.unsqueeze(1) : span;
}

/// `result = left * right`, or the same with the transpose of `left`. The dense operands have one axis or two.
template <class T, class S, class Index>
void multiply_lines(const char* op, const Compressed<const T, S, Index>& left, bool transposed,
                    const TensorSpan<const T, S>& right, const TensorSpan<T, S>& result) {
  const typename S::backend backend{};
  if constexpr (requires { sparse_matmul_kernel(backend, op, left.span(), transposed, right, result); }) {
    sparse_matmul_kernel(backend, op, left.span(), transposed, as_columns(right), as_columns(result));
  } else {
    const Compressed<const T, S, Index> rows =
        transposed ? Compressed<const T, S, Index>(recompressed(op, left)) : left;
    gather_sum_kernel(backend, op, rows.span(), as_columns(right), as_columns(result));
  }
}

/// The product with a dense operand. With that on the left, it is the transpose of the product of their transposes.
template <SparseOperand A, DenseOperand B, Destination Out>
auto multiply_by_dense(const A& sparse, const B& dense, bool dense_first, const Out& out) {
  using T = element_t<A>;
  using S = space_t<A>;
  const Shape shape = dense_first ? sparse_product_shape("matmul", dense.shape(), sparse.shape())
                                  : sparse_product_shape("matmul", sparse.shape(), dense.shape());
  const auto& other = checked_span<T, S>(dense);
  const auto matrix = lines_of<natural_format<A>>("matmul", sparse);
  const auto kernel = [&](const TensorSpan<T, S>& target) {
    multiply_lines("matmul", matrix, dense_first != (natural_format<A> == Format::csc),
                   dense_first ? other.transpose() : other, dense_first ? target.transpose() : target);
  };
  return produce<T, S>("matmul", out, shape, InPlace::never, kernel, const_span(matrix.offsets),
                       const_span(matrix.indices), const_span(matrix.values), other);
}

template <class Seen, class Index>
struct ScaleByLine {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t line, std::int64_t position) const {
    values.set(position, times(factors.get(line), values.get(position)));
    rows[position] = line_rows[line];
  }

  Elements<Seen> factors;
  const Index* line_rows;
  Elements<Seen> values;
  Index* rows;
};

/// A sparse product that lists every term and then sorts them. It serves the types that a backend has no kernel for.
template <class T, class S, class Index>
Compressed<T, S, Index> multiply_by_listing(const Compressed<const T, S, Index>& left,
                                            const Compressed<const T, S, Index>& right) {
  const auto terms = take_lines("matmul", right, left.indices);
  const auto left_rows = line_numbers<S>("matmul", left.lines());
  const auto rows = allocate_tensor<Index, S>("matmul", terms.indices.size(), left.device());
  each_entry_kernel(typename S::backend{}, terms.lines(),
                    ScaleByLine<seen_t<decltype(terms)>, Index>{elements_of(left.values), left_rows.data(),
                                                                elements_of(terms.values), rows.data()});
  return compress_entries<T, S, Index>("matmul", left.lines().count, right.width,
                                       {{}, rows, terms.indices, terms.values});
}

/// The same for 16-bit floats, whose terms are kept in `float`, as the kernels keep them.
template <HalfFloat T, class S, class Index>
Compressed<T, S, Index> multiply_by_listing(const Compressed<const T, S, Index>& left,
                                            const Compressed<const T, S, Index>& right) {
  const auto widened = [](const Compressed<const T, S, Index>& matrix) {
    return Compressed<const float, S, Index>{matrix.width, matrix.offsets, matrix.indices,
                                             astype<float>(matrix.values)};
  };
  const auto product = multiply_by_listing(widened(left), widened(right));
  return {product.width, product.offsets, product.indices, astype<T>(product.values)};
}

/// The product by the backend's kernel, where it has one for these types.
template <class T, class S, class Index>
Compressed<T, S, Index> multiply_as_given(const Compressed<const T, S, Index>& left,
                                          const Compressed<const T, S, Index>& right) {
  using Allocate = FunctionRef<EntrySpace<T, Index>(std::int64_t)>;
  const typename S::backend backend{};
  if constexpr (requires(Index* offsets, Allocate allocate) {
                  sparse_product_kernel(backend, "", left.span(), right.span(), offsets, allocate);
                }) {
    NewLines<T, S, Index> result("matmul", left.lines().count, left.device());
    const auto allocate = [&](std::int64_t entries) { return result.allocate(entries); };
    sparse_product_kernel(backend, "matmul", left.span(), right.span(), result.offsets.data(), Allocate(allocate));
    return result.finish(right.width);
  } else {
    return multiply_by_listing(left, right);
  }
}

/// The product over only the lines of `right` that `left` names, and only the indices at which those have entries.
template <class T, class S, class Index>
Compressed<T, S, Index> multiply_narrowed(Compressed<const T, S, Index> left,
                                          const Compressed<const T, S, Index>& right) {
  Compressed<const T, S, Index> needed = take_lines("matmul", right, drop_unused_indices("matmul", left));
  const auto used = drop_unused_indices("matmul", needed);
  const auto product = multiply_as_given(left, needed);
  return {right.width, product.offsets, take_along("matmul", used, product.indices, 0, NewResult{}), product.values};
}

/// The host's kernel keeps a running sum for each index of `right`, which may be far more than there are entries.
template <class T, class S, class Index>
Compressed<T, S, Index> multiply_sparse(const Compressed<const T, S, Index>& left,
                                        const Compressed<const T, S, Index>& right) {
  if constexpr (HostAccessible<S>) {
    if (is_mostly_empty(right.width, left.indices.size() + right.indices.size())) return multiply_narrowed(left, right);
  }
  return multiply_as_given(left, right);
}

/// The product by rows. Where `b` would need an offset for each of very many rows, the inner axis is first cut down to
/// the columns in which `left` has entries.
template <SparseOperand B>
auto multiply_rows(ReadLines<B> left, const B& b) {
  if constexpr (format_of<B> != Format::csr) {
    if (is_mostly_empty(left.width, left.indices.size() + b.nnz())) {
      const auto used = drop_unused_indices("matmul", left);
      return multiply_sparse(left, ReadLines<B>(chosen_lines<Format::csr>("matmul", b, astype<std::int64_t>(used))));
    }
  }
  return multiply_sparse(left, lines_of<Format::csr>("matmul", b));
}

template <class T, class S, class Index>
Tensor<T, RowSparse<S, std::int64_t>> multiply_occupied_rows(const char* op, const Shape& shape,
                                                             const SparseParts<const T, S, Index>& entries,
                                                             const TensorSpan<const T, S>& right) {
  auto [rows, groups] = group_by(op, entries.major);
  const auto weights = take(entries.values, groups.items, 0);
  groups.items = astype<std::int64_t>(take(entries.minor, groups.items, 0));
  return assemble<Format::row_sparse, T, S, std::int64_t>(
      {shape, astype<std::int64_t>(rows), {}, groups.sums(op, right, weights.data())});
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// A sparse matrix times a dense vector or matrix. `matmul(a.transpose(), b)` builds no transpose.
template <SparseOperand A, DenseOperand B, Destination Out = NewResult>
auto matmul(const A& a, const B& b, const Out& out = {}) {
  return detail::multiply_by_dense(a, b, false, out);
}

/// A dense vector or matrix times a sparse matrix.
template <DenseOperand A, SparseOperand B, Destination Out = NewResult>
auto matmul(const A& a, const B& b, const Out& out = {}) {
  return detail::multiply_by_dense(b, a, true, out);
}

/// The product of two sparse matrices, which is `Csc` if `a` is, and otherwise `Csr`. Terms that cancel leave a stored
/// zero.
template <SparseOperand A, SparseOperand B>
auto matmul(const A& a, const B& b) {
  constexpr auto kind = detail::natural_format<A>;
  if constexpr (detail::go_together<A, B>()) {
    detail::sparse_product_shape("matmul", a.shape(), b.shape());
    detail::check_same_device("matmul", a.device(), b.device());
    const auto lines = detail::lines_of<kind>("matmul", a);
    if constexpr (kind == detail::Format::csr) {
      return detail::from_lines<kind>("matmul", detail::multiply_rows(lines, b));
    } else {
      return detail::from_lines<kind>("matmul", detail::multiply_sparse(detail::lines_of<kind>("matmul", b), lines));
    }
  } else {
    return a;
  }
}

/// A sparse matrix times a dense vector or matrix, as a `RowSparse` tensor of the rows in which `a` has entries. For
/// the transpose of a `Csr` batch, as in a linear model's gradient, the cost does not grow with the number of features.
template <SparseOperand A, DenseOperand B>
auto row_sparse_matmul(const A& a, const B& b) {
  constexpr const char* op = "row_sparse_matmul";
  const Shape shape = detail::sparse_product_shape(op, a.shape(), b.shape());
  detail::check_same_device(op, a.device(), b.device());
  return detail::multiply_occupied_rows(op, shape, detail::coordinates_of(op, a),
                                        detail::checked_span<element_t<A>, space_t<A>>(b));
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
