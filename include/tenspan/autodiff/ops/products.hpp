#pragma once

// Products, for variables. Either operand may be a plain tensor.

#include <string_view>
#include <vector>

#include "tenspan/autodiff/ops/rearranging.hpp"
#include "tenspan/autodiff/ops/reductions.hpp"
#include "tenspan/autodiff/rules/products.hpp"

namespace tenspan {
namespace detail::autodiff::inline TENSPAN_BUILD {

template <class A, class B>
concept Factors = Recorded<A, B> && VariableOrTensor<A> && VariableOrTensor<B>;

template <class Sparse>
SparseProductRule<Sparse> sparse_product_rule(bool is_sparse_first) {
  static_assert(std::floating_point<element_t<Sparse>>, "a sparse product has a gradient in float and double");
  return {{}, is_sparse_first};
}

}  // namespace detail::autodiff::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

template <class A, class B>
  requires detail::autodiff::Factors<A, B>
auto matmul(const A& a, const B& b) {
  using detail::autodiff::plain;
  return detail::autodiff::record("matmul", detail::autodiff::MatmulRule{}, matmul(plain(a), plain(b)), a, b);
}

/// If you made the variable from a tensor, it is a table of which the matrix reads rows, and its gradient is sparse.
template <SparseOperand A, class T, class S>
auto matmul(const A& a, const Variable<T, S>& b) {
  return detail::autodiff::record("matmul", detail::autodiff::sparse_product_rule<A>(true), matmul(a, b.value()), a, b);
}

template <class T, class S, SparseOperand B>
auto matmul(const Variable<T, S>& a, const B& b) {
  return detail::autodiff::record("matmul", detail::autodiff::sparse_product_rule<B>(false), matmul(a.value(), b), a,
                                  b);
}

template <detail::ScalarOperand Alpha, class A, class B, detail::ScalarOperand Beta, class C>
  requires detail::autodiff::Recorded<A, B, C>
auto gemm(Alpha alpha, const A& a, const B& b, Beta beta, const C& c) {
  const auto scaled = matmul(detail::autodiff::as_variable(a), b) * alpha;
  detail::check_broadcasts_to("gemm", c.shape(), scaled.shape());
  return beta == Beta(0) ? scaled : scaled + c * beta;
}

template <class A, class B>
  requires detail::autodiff::Factors<A, B>
auto dot(const A& a, const B& b) {
  using detail::autodiff::plain;
  const auto result = dot(plain(a), plain(b));
  if (detail::autodiff::dot_is_matmul(a.shape(), b.shape()))
    return detail::autodiff::record("dot", detail::autodiff::MatmulRule{}, result, a, b);
  return detail::autodiff::record("dot", detail::autodiff::EinsumRule::of_dot(a.shape(), b.shape()), result, a, b);
}

template <class A, class B>
  requires detail::autodiff::Factors<A, B>
auto outer(const A& a, const B& b) {
  using detail::autodiff::plain;
  return detail::autodiff::record("outer", detail::autodiff::OuterRule{}, outer(plain(a), plain(b)), a, b);
}

template <detail::autodiff::VariableOrTensor... Operands>
  requires detail::autodiff::Recorded<Operands...>
auto einsum(std::string_view equation, const Operands&... operands) {
  const auto result = einsum(equation, detail::autodiff::plain(operands)...);
  return detail::autodiff::record("einsum", detail::autodiff::EinsumRule(equation, {Shape(operands.shape())...}),
                                  result, operands...);
}

template <class T, class S>
auto trace(const Variable<T, S>& a, std::int64_t offset = 0, Axis rows = 0, Axis columns = 1) {
  return sum(a.diagonal(offset, rows, columns), {-1});
}

template <class A, class B>
  requires detail::autodiff::Factors<A, B>
auto cross(const A& a, const B& b) {
  using detail::autodiff::plain;
  return detail::autodiff::record("cross", detail::autodiff::CrossRule{}, cross(plain(a), plain(b)), a, b);
}

template <class A, class B>
  requires detail::autodiff::Factors<A, B>
auto kron(const A& a, const B& b) {
  const std::int64_t rank = std::max(a.rank(), b.rank());
  auto left = detail::autodiff::as_variable(a).unsqueeze(detail::all_axes(rank - a.rank()));
  auto right = detail::autodiff::as_variable(b).unsqueeze(detail::all_axes(rank - b.rank()));
  Shape shape;
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    shape.push_back(detail::checked_multiply("kron", left.extent(2 * axis), right.extent(2 * axis)));
    left = left.unsqueeze(2 * axis + 1);
    right = right.unsqueeze(2 * axis);
  }
  return (left * right).view(shape);
}

template <class A, class B>
  requires detail::autodiff::Factors<A, B>
auto tensordot(const A& a, const B& b, const Axes& axes_of_a, const Axes& axes_of_b) {
  using detail::autodiff::plain;
  const auto result = tensordot(plain(a), plain(b), axes_of_a, axes_of_b);
  return detail::autodiff::record(
      "tensordot", detail::autodiff::EinsumRule::of_paired_axes(a.shape(), b.shape(), axes_of_a, axes_of_b), result, a,
      b);
}

template <class A, class B, detail::Count Shared = int>
  requires detail::autodiff::Factors<A, B>
auto tensordot(const A& a, const B& b, const Shared& shared = 2) {
  const std::int64_t count = detail::to_int64(shared);
  if (count < 0 || count > std::min(a.rank(), b.rank()))
    detail::fail<ShapeError>("tensordot: shapes {} and {} cannot share {} axes", a.shape(), b.shape(), count);
  return tensordot(a, b, detail::all_axes(a.rank()).part(a.rank() - count, a.rank()), detail::all_axes(count));
}

template <class A, class B>
  requires detail::autodiff::Factors<A, B>
auto vecdot(const A& a, const B& b, Axis axis = -1) {
  auto left = detail::autodiff::as_variable(a).moveaxis(axis.resolve("vecdot", a.rank()), -1);
  const auto right = detail::autodiff::as_variable(b).moveaxis(axis.resolve("vecdot", b.rank()), -1);
  if (left.extent(-1) != right.extent(-1))
    detail::fail<ShapeError>("vecdot: the vectors of shapes {} and {} differ in length", a.shape(), b.shape());
  if constexpr (detail::Complex<element_t<A>>) left = tenspan::conj(left);
  return einsum("...i,...i->...", left, right);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
