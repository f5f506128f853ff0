#pragma once

// Linear algebra, for variables of float or double. The first four also take complex ones.

#include "tenspan/autodiff/ops/products.hpp"
#include "tenspan/autodiff/rules/linalg.hpp"

namespace tenspan {
namespace linalg {

/// What `slogdet` returns for a variable.
template <class T, Space S = Host>
struct SlogdetVariables {
  /// 1, -1 or 0, which has no gradient.
  Tensor<T, Dense<S>> sign;
  /// The natural logarithm of the determinant's magnitude.
  Variable<T, S> logabsdet;
};

/// What `eigh` returns for a variable.
template <class T, Space S = Host>
struct EigenVariables {
  /// Ascending.
  Variable<T, S> eigenvalues;
  /// A column of unit length for each.
  Variable<T, S> eigenvectors;
};

/// What `svd` returns for a variable.
template <class T, Space S = Host>
struct SvdVariables {
  /// The left singular vectors, as columns.
  Variable<T, S> u;
  /// The singular values, descending.
  Variable<T, S> s;
  /// The right singular vectors, as rows.
  Variable<T, S> vh;
};

}  // namespace linalg

namespace detail::autodiff::inline TENSPAN_BUILD {

template <class T, class S>
const auto& real_matrices(const Variable<T, S>& a) {
  static_assert(std::floating_point<T>, "this op has a gradient for float and double, and not for complex elements");
  return a.value();
}

}  // namespace detail::autodiff::inline TENSPAN_BUILD

namespace linalg::inline TENSPAN_BUILD {

template <class A, class B>
  requires detail::autodiff::Factors<A, B>
auto solve(const A& a, const B& b) {
  using detail::autodiff::plain;
  return detail::autodiff::record("solve", detail::autodiff::SolveRule{}, solve(plain(a), plain(b)), a, b);
}

template <class A, class B>
  requires detail::autodiff::Factors<A, B>
auto solve_triangular(const A& a, const B& b, const TriangularOptions& options = {}) {
  using detail::autodiff::plain;
  return detail::autodiff::record("solve_triangular", detail::autodiff::SolveRule{options},
                                  solve_triangular(plain(a), plain(b), options), a, b);
}

template <class T, class S>
auto inv(const Variable<T, S>& a) {
  return detail::autodiff::record("inv", detail::autodiff::InverseRule{}, inv(a.value()), a);
}

template <class T, class S>
auto cholesky(const Variable<T, S>& a, const HermitianOptions& options = {}) {
  return detail::autodiff::record("cholesky", detail::autodiff::CholeskyRule{{}, options.upper},
                                  cholesky(a.value(), options), a);
}

template <class T, class S>
auto det(const Variable<T, S>& a) {
  return detail::autodiff::record("det", detail::autodiff::DeterminantRule{}, det(detail::autodiff::real_matrices(a)),
                                  a);
}

template <class T, class S>
SlogdetVariables<T, S> slogdet(const Variable<T, S>& a) {
  const auto [signs, logarithm] = slogdet(detail::autodiff::real_matrices(a));
  auto recorder = detail::autodiff::begin_record("slogdet", detail::autodiff::SlogdetRule{}, signs, 2, a);
  recorder.add_output(signs);
  return {signs, detail::autodiff::output_of(recorder, logarithm)};
}

template <class T, class S>
EigenVariables<T, S> eigh(const Variable<T, S>& a, const HermitianOptions& options = {}) {
  using detail::autodiff::output_of;
  const auto [values, vectors] = eigh(detail::autodiff::real_matrices(a), options);
  auto recorder = detail::autodiff::begin_record("eigh", detail::autodiff::EighRule{}, values, 2, a);
  return {output_of(recorder, values), output_of(recorder, vectors)};
}

template <class T, class S>
auto eigvalsh(const Variable<T, S>& a, const HermitianOptions& options = {}) {
  return detail::autodiff::record("eigvalsh", detail::autodiff::EigenvaluesRule{{}, options.upper},
                                  eigvalsh(detail::autodiff::real_matrices(a), options), a);
}

template <class T, class S>
SvdVariables<T, S> svd(const Variable<T, S>& a, const SvdOptions& options = {}) {
  using detail::autodiff::output_of;
  const auto [u, s, vh] = svd(detail::autodiff::real_matrices(a), options);
  auto recorder = detail::autodiff::begin_record("svd", detail::autodiff::SvdRule{}, s, 3, a);
  return {output_of(recorder, u), output_of(recorder, s), output_of(recorder, vh)};
}

template <class T, class S>
auto svdvals(const Variable<T, S>& a) {
  return detail::autodiff::record("svdvals", detail::autodiff::SingularValuesRule{},
                                  svdvals(detail::autodiff::real_matrices(a)), a);
}

}  // namespace linalg::inline TENSPAN_BUILD
}  // namespace tenspan
