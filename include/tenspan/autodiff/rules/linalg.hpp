#pragma once

// As in PyTorch, the gradient for a symmetric matrix is symmetric, though the op reads only one triangle.

#include <cstdint>

#include "tenspan/autodiff/rules/products.hpp"
#include "tenspan/autodiff/rules/reductions.hpp"
#include "tenspan/linalg/decompose.hpp"
#include "tenspan/linalg/solve.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

// These let a rule find linear algebra by its arguments. A matrix that passed the forward pass's test of its condition
// may just fail that of its transpose, and then gives NaN.
template <class T, class S>
DenseIn<T, S> solution_of(const DenseIn<T, S>& matrices, const DenseIn<T, S>& sides) {
  return linalg::try_solve(matrices, sides).result;
}

template <class T, class S>
DenseIn<T, S> solution_of(const DenseIn<T, S>& matrices, const DenseIn<T, S>& sides,
                          const linalg::TriangularOptions& options) {
  if constexpr (HostAccessible<S>) {
    return linalg::try_solve_triangular(matrices, sides, options).result;
  } else {
    return solution_of(matrices, sides);
  }
}

template <class T, class S>
DenseIn<T, S> inverse_of(const DenseIn<T, S>& matrices) {
  return linalg::try_inv(matrices).result;
}

template <class T, class S>
auto singular_parts(const DenseIn<T, S>& matrices) {
  return linalg::svd(matrices);
}

template <class T, class S>
DenseIn<T, S> eigenvectors_of(const DenseIn<T, S>& matrices, bool upper) {
  return linalg::eigh(matrices, {upper}).eigenvectors;
}

template <class T, class S>
DenseIn<T, S> determinant_of(const DenseIn<T, S>& matrices) {
  return linalg::det(matrices);
}

/// `left` times the diagonal matrix of `values` times `right`.
template <class Value>
Value recomposed(const Value& left, const Value& values, const Value& right) {
  return matmul(left * as_type_of(values, left).unsqueeze(-2), right);
}

/// Divides off the diagonal, and has zeros on it. A dividend of zero stays zero, so equal eigenvalues do no harm to a
/// result that does not depend on their vectors.
template <class Value>
Value divided_off_diagonal(const Value& dividend, const Value& divisor) {
  const Value quotient = where(dividend == 0, 0, dividend / divisor);
  return tril(quotient, -1) + triu(quotient, 1);
}

struct SolveRule {
  static constexpr Reads reads(std::size_t input) { return input_bit(0) | (input == 0 ? output_bit(0) : 0); }

  void operator()(const auto& call) const {
    const bool is_vector = call.shape(1).size() == 1;
    const auto as_columns = [&](const auto& value) { return is_vector ? value.unsqueeze(-1) : value; };
    const auto matrices = adjoint(call.input(0));
    const auto sides = as_columns(call.gradient());
    const auto back = triangle ? solution_of(matrices, sides, {!triangle->lower, triangle->unit_diagonal})
                               : solution_of(matrices, sides);
    if (call.wants(1)) call.give(1, is_vector ? back.squeeze(-1) : back);
    if (!call.wants(0)) return;
    auto term = -matmul(back, adjoint(as_columns(call.output())));
    const std::int64_t offset = triangle && triangle->unit_diagonal ? 1 : 0;
    if (triangle) term = triangle->lower ? tril(term, -offset) : triu(term, offset);
    call.give(0, std::move(term));
  }

  std::optional<linalg::TriangularOptions> triangle = {};
};

struct InverseRule : Reading<output_bit(0)> {
  void operator()(const auto& call) const {
    const auto inverse = adjoint(call.output());
    call.give(0, -matmul(matmul(inverse, call.gradient()), inverse));
  }
};

struct CholeskyRule : Reading<output_bit(0)> {
  void operator()(const auto& call) const {
    const auto as_lower = [&](const auto& value) { return upper ? adjoint(value) : value; };
    const auto turned = adjoint(as_lower(call.output()));
    const auto inner = matmul(turned, tril(as_lower(call.gradient()), 0));
    const auto halved = (tril(inner, 0) + tril(inner, -1)) * 0.25;
    const auto half_solved = solution_of(turned, halved + adjoint(halved), {});
    call.give(0, solution_of(turned, adjoint(half_solved), {}));
  }

  bool upper;
};

/// The outputs are the sign and the logarithm.
struct SlogdetRule : Reading<input_bit(0)> {
  void operator()(const auto& call) const {
    call.give(0, adjoint(inverse_of(call.input(0))) * call.gradient(1).unsqueeze({-2, -1}));
  }
};

/// By singular values, so that a singular matrix has its gradient too.
struct DeterminantRule : Reading<input_bit(0)> {
  void operator()(const auto& call) const {
    const auto matrices = call.input(0);
    if (matrices.size() == 0) return call.give(0, matrices);
    const auto [u, s, vh] = singular_parts(matrices);
    const auto scale = call.gradient() * sign(determinant_of(u) * determinant_of(vh));
    call.give(0, recomposed(u, products_of_others(s) * scale.unsqueeze(-1), vh));
  }
};

struct EigenvaluesRule : Reading<input_bit(0)> {
  void operator()(const auto& call) const {
    const auto vectors = eigenvectors_of(call.input(0), upper);
    call.give(0, recomposed(vectors, call.gradient(), adjoint(vectors)));
  }

  bool upper;
};

struct SingularValuesRule : Reading<input_bit(0)> {
  void operator()(const auto& call) const {
    const auto [u, s, vh] = singular_parts(call.input(0));
    call.give(0, recomposed(u, call.gradient(), vh));
  }
};

/// The outputs are the eigenvalues and the eigenvectors.
struct EighRule : Reading<output_bit(0) | output_bit(1)> {
  void operator()(const auto& call) const {
    const auto values = call.output(0);
    const auto vectors = call.output(1);
    auto left = vectors * call.gradient(0).unsqueeze(-2);
    if (call.has_gradient(1)) {
      const auto turns = matmul(adjoint(vectors), call.gradient(1));
      const auto gaps = values.unsqueeze(-2) - values.unsqueeze(-1);
      left = std::move(left) + matmul(vectors, divided_off_diagonal((turns - adjoint(turns)) * 0.5, gaps));
    }
    call.give(0, matmul(left, adjoint(vectors)));
  }
};

/// The outputs are `u`, `s` and `vh`. Vectors beyond the shorter side's count are not unique, and are passed over.
struct SvdRule : Reading<output_bit(0) | output_bit(1) | output_bit(2)> {
  void operator()(const auto& call) const {
    const auto s = call.output(1);
    const auto thin = [&](const auto& columns) { return columns.slice_axis(-1, range(0, s.extent(-1))); };
    const auto u = thin(call.output(0));
    const auto v = thin(adjoint(call.output(2)));
    auto term = recomposed(u, call.gradient(1), adjoint(v));
    if (call.has_gradient(0))
      term = std::move(term) + matmul(through_vectors(u, s, thin(call.gradient(0))), adjoint(v));
    if (call.has_gradient(2))
      term = std::move(term) + matmul(u, adjoint(through_vectors(v, s, thin(adjoint(call.gradient(2))))));
    call.give(0, std::move(term));
  }

 private:
  /// One side's term, but for the other side's vectors.
  template <class Value>
  static Value through_vectors(const Value& vectors, const Value& s, const Value& gradient) {
    const Value row = s.unsqueeze(-2);
    const Value column = s.unsqueeze(-1);
    const Value turns = matmul(adjoint(vectors), gradient);
    Value within = matmul(vectors, divided_off_diagonal(turns - adjoint(turns), (row - column) * (row + column)) * row);
    if (vectors.extent(-2) == vectors.extent(-1)) return within;
    const Value outside = gradient - matmul(vectors, turns);
    return std::move(within) + where(outside == 0, 0, outside / row);
  }
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
