#pragma once

#include <cstdint>
#include <type_traits>

#include "tenspan/core/matmul_plan.hpp"
#include "tenspan/cpu/product/matmul.hpp"
#include "tenspan/ops/arithmetic.hpp"
#include "tenspan/ops/views.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <class Owner, class A, class B, class Out>
concept Multiplies = requires(const A& a, const B& b, const Out& out) { Owner::storage::matmul(a, b, out); };

template <DenseOperand A, DenseOperand B, Destination Out>
auto multiply_matrices(const char* op, const A& a, const B& b, const Out& out) {
  using T = element_t<A>;
  const MatmulPlan plan = plan_matmul(op, a.shape(), b.shape());
  const auto& left = const_span(a);
  const auto& right = checked_span<T, space_t<A>>(b);
  // Unqualified, so that a backend included later is found through its tag.
  const auto kernel = [&](const TensorSpan<T, space_t<A>>& result) {
    matmul_kernel(backend_t<A>{}, op, plan, compute_t<T>(1), left, right, compute_t<T>(0), result);
  };
  return produce<T, space_t<A>>(op, out, plan.result_shape, InPlace::never, kernel, left, right);
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// Matrix product over the last two axes; leading axes broadcast. An operand of one axis is a row on the left and a
/// column on the right, and the result lacks that axis. Throws ShapeError if the inner extents differ.
template <DenseOperand A, DenseOperand B, Destination Out = NewResult>
auto matmul(const A& a, const B& b, const Out& out = {}) {
  return detail::multiply_matrices("matmul", a, b, out);
}

/// The product in which an operand has a layout of your own, whose storage has a static `matmul(a, b, out)`. If both
/// have one, the left's is called.
template <class A, class B, Destination Out = NewResult>
  requires detail::Multiplies<A, A, B, Out> || detail::Multiplies<B, A, B, Out>
auto matmul(const A& a, const B& b, const Out& out = {}) {
  return std::conditional_t<detail::Multiplies<A, A, B, Out>, A, B>::storage::matmul(a, b, out);
}

/// `c = alpha * matmul(a, b) + beta * c`, as BLAS does it. What a zero alpha or beta multiplies is not
/// read, and may hold NaN.
template <detail::ScalarOperand Alpha, DenseOperand A, DenseOperand B, detail::ScalarOperand Beta, class T, class S>
void gemm(Alpha alpha, const A& a, const B& b, Beta beta, const Into<T, S>& c) {
  detail::MatmulPlan plan = detail::plan_matmul("gemm", a.shape(), b.shape());
  const auto& left = detail::checked_span<T, S>(a);
  const auto& right = detail::checked_span<T, S>(b);
  const auto scale = detail::checked_scalar<detail::compute_t<T>>("gemm", alpha);
  const auto carry = detail::checked_scalar<detail::compute_t<T>>("gemm", beta);
  if (scale == decltype(scale)(0)) plan.depth = 0;
  const auto kernel = [&](const TensorSpan<T, S>& result) {
    copy_kernel(typename S::backend{}, result, detail::const_span(c.span));
    matmul_kernel(typename S::backend{}, "gemm", plan, scale, left, right, carry, result);
  };
  detail::produce<T, S>("gemm", c, plan.result_shape, detail::InPlace::never, kernel, left, right);
}

/// `alpha * matmul(a, b) + beta * c`, where `c` broadcasts to the product and stays as it is.
template <detail::ScalarOperand Alpha, DenseOperand A, DenseOperand B, detail::ScalarOperand Beta, DenseOperand C,
          Destination Out = NewResult>
auto gemm(Alpha alpha, const A& a, const B& b, Beta beta, const C& c, const Out& out = {}) {
  const Shape shape = detail::plan_matmul("gemm", a.shape(), b.shape()).result_shape;
  detail::check_broadcasts_to("gemm", c.shape(), shape);
  auto result = detail::cloned("gemm", detail::checked_span<element_t<A>, space_t<A>>(c).broadcast_to(shape));
  gemm(alpha, a, b, beta, into(result));
  return detail::deliver("gemm", std::move(result), out);
}

/// NumPy's `dot`: sums over the last axis of `a` and the last but one of `b` (its only one, if it has one), keeping all
/// the other axes of both. With an operand of rank 0 it multiplies. Nothing is conjugated.
template <DenseOperand A, DenseOperand B, Destination Out = NewResult>
auto dot(const A& a, const B& b, const Out& out = {}) {
  const auto right = detail::checked_span<element_t<A>, space_t<A>>(b);
  if (a.rank() == 0 || b.rank() == 0) return detail::apply("dot", detail::Multiply{}, out, a, right);
  if (b.rank() <= 2) return detail::multiply_matrices("dot", a, right, out);
  if (a.extent(-1) != b.extent(-2)) {
    detail::fail<ShapeError>("dot: cannot multiply {} by {}: inner extents {} and {} differ", a.shape(), b.shape(),
                             a.extent(-1), b.extent(-2));
  }
  const Shape leading = a.shape().without(a.rank() - 1);
  const Shape others = b.shape().without(b.rank() - 2);
  const std::int64_t rows = detail::product(leading, 0, leading.size());
  auto result = detail::allocate_tensor<element_t<A>, space_t<A>>("dot", leading.joined(others), a.device());
  const auto products = result.view(Shape(rows).joined(others)).moveaxis(0, -2);
  detail::multiply_matrices("dot", detail::reshaped("dot", a, {rows, a.extent(-1)}), right, into(products));
  return detail::deliver("dot", std::move(result), out);
}

/// Every product of an element of `a` with one of `b`, as a matrix.
template <DenseOperand A, DenseOperand B, Destination Out = NewResult>
auto outer(const A& a, const B& b, const Out& out = {}) {
  using T = element_t<A>;
  const auto column = detail::flattened("outer", a).unsqueeze(1);
  const auto row = detail::flattened("outer", detail::checked_span<T, space_t<A>>(b));
  return detail::apply_into<T, space_t<A>>("outer", detail::Multiply{}, out, {a.size(), b.size()},
                                           column.const_tensor_span(), row.const_tensor_span());
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
