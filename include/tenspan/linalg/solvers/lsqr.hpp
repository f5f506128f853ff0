#pragma once

#include <algorithm>
#include <cmath>

#include "tenspan/linalg/solvers/iteration.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// Paige and Saunders's method, which makes the matrix bidiagonal. Damping puts `damp` times the identity under the
/// matrix, and a preconditioner sets the inner product of the right vectors.
template <class T, class S>
class BidiagonalLeastSquares {
  using Vector = DenseIn<T, S>;

 public:
  static constexpr SystemKind kind = SystemKind::least_squares;

  explicit BidiagonalLeastSquares(IterativeSolve<T, S>& solve)
      : solve_(solve),
        damp_(solve.options().damp),
        left_image_(solve.new_zeros(solve.rest.shape())),
        right_image_(solve.new_zeros(solve.correction.shape())),
        gradient_(solve.new_zeros(solve.correction.shape())),
        right_(solve.room_for(gradient_)),
        direction_(solve.new_zeros(solve.correction.shape())) {}

  CycleEnd cycle() {
    double residual = start_left();
    double diagonal = next_right(0);
    if (!is_length(diagonal)) return reason_for_bad(diagonal);
    // Here it is `norm(A^H r) / norm(r)`, for the true residual.
    if (diagonal <= (solve_.options().rtol + rounding_allowance()) * norm_) return linalg::StopReason::converged;
    tenspan::copy(right_, into(direction_));
    for (double open = diagonal; solve_.steps_left() > 0;) {
      const double below = next_left(diagonal);
      norm_ = std::max(norm_, std::hypot(diagonal, below));
      diagonal = next_right(below);
      if (!is_length(diagonal)) return reason_for_bad(diagonal);
      const double pivot = std::hypot(open, below);
      const double cosine = open / pivot;
      const double sine = below / pivot;
      blend_vectors(solve_.correction, 1, cosine * residual / pivot, direction_);
      blend_vectors(direction_, -sine * diagonal / pivot, 1, right_);
      open = -cosine * diagonal;
      residual *= sine;
      seems_fitted_ = std::abs(open) <= std::max<double>(solve_.options().rtol, epsilon<T>) * norm_;
      if (solve_.ends_step(residual) || seems_fitted_) break;
    }
    return std::nullopt;
  }

 private:
  static bool is_length(double number) { return number >= 0 && number < infinity<double>; }

  /// Rounding the solution alone turns a small residual so far. That excuses only a fit which the recurrence has found.
  [[nodiscard]] double rounding_allowance() const {
    return seems_fitted_ ? 8 * epsilon<T> * solve_.cancellation(gain_) : 0;
  }

  double start_left() {
    if (damp_ > 0) {
      lower_left_ = solve_.scaled_solution();
      blend_vectors(lower_left_, -damp_, 0, lower_left_);
    }
    return normalise_left(length_of(solve_.rest));
  }

  /// Each of these makes the next vector of its side, and returns the length that it had.
  double next_left(double diagonal) {
    solve_.matrix(right_, left_image_);
    if (gain_ == 0) gain_ = length_of(left_image_) / length_of(right_);
    if (damp_ > 0) blend_vectors(lower_left_, -diagonal, damp_, right_);
    return normalise_left(length_from(solve_.rest, blend_vectors(solve_.rest, -diagonal, 1, left_image_)));
  }

  double normalise_left(double upper_length) {
    const double length = damp_ > 0 ? std::hypot(upper_length, length_of(lower_left_)) : upper_length;
    divide_vector(solve_.rest, length);
    if (damp_ > 0) divide_vector(lower_left_, length);
    return length;
  }

  /// The length is negative if the preconditioner is not positive definite.
  double next_right(double below) {
    solve_.matrix.adjoint(solve_.rest, right_image_);
    if (damp_ > 0) blend_vectors(right_image_, 1, damp_, lower_left_);
    const double length = length_from(gradient_, blend_vectors(gradient_, -below, 1, right_image_));
    divide_vector(gradient_, length);
    if (!solve_.is_preconditioned()) return length;
    const double energy = std::real(inner_product_of(gradient_, solve_.precondition(gradient_, right_)));
    if (length > 0 && energy <= 0) return -1;
    divide_vector(gradient_, std::sqrt(energy));
    divide_vector(right_, std::sqrt(energy));
    return length * std::sqrt(energy);
  }

  IterativeSolve<T, S>& solve_;
  double damp_;
  /// The left vector is the solve's `rest`, and under it this part for the damping.
  Vector lower_left_;
  Vector left_image_;
  Vector right_image_;
  /// The right vector before and after the preconditioner.
  Vector gradient_;
  Vector right_;
  Vector direction_;
  /// The matrix's norm from below, with the preconditioner and without it.
  double norm_ = 0;
  double gain_ = 0;
  bool seems_fitted_ = false;
};

}  // namespace detail::inline TENSPAN_BUILD

namespace linalg::inline TENSPAN_BUILD {

/// The `x` that minimises `norm(b - A x)`, for a matrix of any shape, by LSQR. It stops as `cg` does, and also once
/// `norm(A^H r)` is at most `rtol * norm(A) * norm(r)` for the residual `r`. With no guess and no preconditioner, it
/// gives the shortest such `x`.
template <class A, DenseOperand B>
auto lsqr(const A& a, const B& b, const detail::options_for<B>& options = {}) {
  return detail::solve_iteratively<detail::BidiagonalLeastSquares>("lsqr", a, b, options);
}

}  // namespace linalg::inline TENSPAN_BUILD
}  // namespace tenspan
