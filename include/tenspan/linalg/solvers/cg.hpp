#pragma once

#include <utility>

#include "tenspan/linalg/solvers/iteration.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <class T, class S>
class ConjugateGradients {
 public:
  static constexpr SystemKind kind = SystemKind::square;

  explicit ConjugateGradients(IterativeSolve<T, S>& solve)
      : solve_(solve), direction_(solve.new_zeros(solve.rest.shape())), image_(solve.new_zeros(solve.rest.shape())) {}

  CycleEnd cycle() {
    const auto& rest = solve_.rest;
    double length = length_of(rest);
    for (double energy = infinity<double>; solve_.steps_left() > 0;) {
      const auto descent = solve_.precondition(rest, image_);
      const double before = std::exchange(
          energy, solve_.is_preconditioned() ? std::real(inner_product_of(rest, descent)) : length * length);
      if (!is_positive(energy)) return reason_for_bad(energy);
      blend_vectors(direction_, energy / before, 1, descent);
      solve_.matrix(direction_, image_);
      const double curvature = std::real(inner_product_of(direction_, image_));
      if (!is_positive(curvature)) return reason_for_bad(curvature);
      length = add_and_measure(rest, -energy / curvature, image_);
      blend_vectors(solve_.correction, 1, energy / curvature, direction_);
      if (solve_.ends_step(length)) break;
    }
    return std::nullopt;
  }

 private:
  static bool is_positive(double number) { return number > 0 && number < infinity<double>; }

  IterativeSolve<T, S>& solve_;
  DenseIn<T, S> direction_;
  /// It also holds the preconditioned residual, between products.
  DenseIn<T, S> image_;
};

}  // namespace detail::inline TENSPAN_BUILD

namespace linalg::inline TENSPAN_BUILD {

/// Solves `A x = b` by conjugate gradients, where `A` is symmetric or Hermitian, and positive definite. It is a sparse
/// or dense matrix, or a callable, and `b` is a vector. Throws ConvergenceError unless the options say otherwise.
template <class A, DenseOperand B>
auto cg(const A& a, const B& b, const detail::options_for<B>& options = {}) {
  return detail::solve_iteratively<detail::ConjugateGradients>("cg", a, b, options);
}

}  // namespace linalg::inline TENSPAN_BUILD
}  // namespace tenspan
