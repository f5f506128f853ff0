#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <utility>
#include <vector>

#include "tenspan/linalg/solvers/iteration.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// The small least-squares problem of GMRES, whose Hessenberg matrix is kept triangular by plane rotations.
template <class Number>
class HessenbergFit {
 public:
  explicit HessenbergFit(double start) : target_{start} {}

  [[nodiscard]] std::int64_t size() const { return std::ssize(columns_); }
  [[nodiscard]] double residual() const { return std::abs(target_.back()); }

  /// Takes a column, and the element below its diagonal. False if `noise` times its length is all that it adds.
  bool add_column(std::vector<Number> column, double below, double noise) {
    double length = below;
    for (const Number element : column) length = std::hypot(length, std::abs(element));
    for (std::int64_t row = 0; row < size(); ++row) rotations_[row].turn(column[row], column[row + 1]);
    const double diagonal = std::hypot(std::abs(column.back()), below);
    if (diagonal <= noise * length) return false;
    rotations_.push_back({column.back() / diagonal, below / diagonal});
    column.back() = diagonal;
    target_.push_back(0);
    rotations_.back().turn(target_[size()], target_.back());
    columns_.push_back(std::move(column));
    return true;
  }

  [[nodiscard]] std::vector<Number> solve() const {
    std::vector<Number> weights(target_.begin(), target_.end() - 1);
    for (std::int64_t column = size() - 1; column >= 0; --column) {
      weights[column] /= std::real(columns_[column].back());
      for (std::int64_t row = 0; row < column; ++row) weights[row] -= weights[column] * columns_[column][row];
    }
    return weights;
  }

 private:
  struct Turn {
    void turn(Number& upper, Number& lower) const {
      const Number old = upper;
      upper = conjugated_number(cosine) * old + sine * lower;
      lower = cosine * lower - sine * old;
    }

    Number cosine;
    double sine;
  };

  std::vector<std::vector<Number>> columns_;
  std::vector<Turn> rotations_;
  std::vector<Number> target_;
};

/// It is preconditioned on the right, so that the residual which it minimises is the true one.
template <class T, class S>
class MinimalResiduals {
  using Number = solver_scalar_t<T>;
  using Vector = DenseIn<T, S>;

 public:
  static constexpr SystemKind kind = SystemKind::square;

  explicit MinimalResiduals(IterativeSolve<T, S>& solve)
      : solve_(solve),
        steps_(std::min({solve.options().restart, solve.rest.size(), solve.steps_left()})),
        basis_(allocate_tensor<T, S>(solve.op(), {steps_ + 1, solve.rest.size()}, solve.rest.device())),
        room_(solve.room_for(solve.rest)) {}

  CycleEnd cycle() {
    tenspan::copy(solve_.rest, into(basis_.slice(0)));
    double length = length_of(solve_.rest);
    HessenbergFit<Number> fit(length);
    const auto pending = [&] { return correction_for(fit); };
    for (std::int64_t step = 0; step < steps_ && solve_.steps_left() > 0; ++step) {
      const Vector last = basis_.slice(step);
      const Vector next = basis_.slice(step + 1);
      divide_vector(last, length);
      solve_.matrix(solve_.precondition(last, room_), next);
      std::vector<Number> column(step + 1);
      length = orthogonalise<T, S>(next, basis_.slice(range(0, step + 1)), column.data());
      if (!std::isfinite(length)) break;
      if (!fit.add_column(std::move(column), length, epsilon<T>) || solve_.ends_step(fit.residual(), pending)) break;
    }
    if (fit.size() > 0) tenspan::copy(pending(), into(solve_.correction));
    return std::isfinite(length) ? CycleEnd() : linalg::StopReason::not_finite;
  }

 private:
  Vector correction_for(const HessenbergFit<Number>& fit) {
    const std::vector<Number> weights = fit.solve();
    Vector total = solve_.new_zeros(solve_.rest.shape());
    for (std::int64_t row = 0; row < fit.size(); ++row) blend_vectors<T, S>(total, 1, weights[row], basis_.slice(row));
    return solve_.precondition(total, room_);
  }

  IterativeSolve<T, S>& solve_;
  std::int64_t steps_;
  /// Orthonormal rows.
  Vector basis_;
  Vector room_;
};

}  // namespace detail::inline TENSPAN_BUILD

namespace linalg::inline TENSPAN_BUILD {

/// The same as `cg` for any square matrix, by restarted GMRES. An iteration takes one product, and the residual never
/// grows.
template <class A, DenseOperand B>
auto gmres(const A& a, const B& b, const detail::options_for<B>& options = {}) {
  return detail::solve_iteratively<detail::MinimalResiduals>("gmres", a, b, options);
}

}  // namespace linalg::inline TENSPAN_BUILD
}  // namespace tenspan
