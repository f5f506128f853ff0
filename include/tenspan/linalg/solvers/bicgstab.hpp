#pragma once

#include <cmath>
#include <complex>
#include <utility>

#include "tenspan/linalg/solvers/iteration.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// Van der Vorst's method, preconditioned on the right. Where it would divide by zero, the cycle ends.
template <class T, class S>
class StabilisedBiconjugateGradients {
  using Number = solver_scalar_t<T>;

 public:
  static constexpr SystemKind kind = SystemKind::square;

  explicit StabilisedBiconjugateGradients(IterativeSolve<T, S>& solve)
      : solve_(solve),
        shadow_(solve.new_zeros(solve.rest.shape())),
        direction_(solve.new_zeros(solve.rest.shape())),
        image_(solve.new_zeros(solve.rest.shape())),
        second_image_(solve.new_zeros(solve.rest.shape())),
        room_(solve.room_for(solve.rest)) {}

  CycleEnd cycle() {
    const auto& rest = solve_.rest;
    choose_shadow();
    tenspan::copy(rest, into(direction_));
    for (Number overlap = inner_product_of(shadow_, rest); solve_.steps_left() > 0;) {
      const auto step = solve_.precondition(direction_, room_);
      solve_.matrix(step, image_);
      const Number slope = inner_product_of(shadow_, image_);
      if (!std::isfinite(std::abs(slope))) return linalg::StopReason::not_finite;
      if (std::abs(slope) <= negligible * length_of(image_)) break;
      const Number stride = overlap / slope;
      blend_vectors(solve_.correction, 1, stride, step);
      double length = add_and_measure(rest, -stride, image_);
      const Number smoothing = solve_.is_small(length) ? Number(0) : smooth(length);
      if (solve_.ends_step(length) || smoothing == Number(0)) break;
      overlap = inner_product_of(shadow_, rest);
      if (std::abs(overlap) <= negligible * length) break;
      blend_vectors(direction_, 1, -smoothing, image_);
      blend_vectors(direction_, overlap / slope / smoothing, 1, rest);
    }
    return std::nullopt;
  }

 private:
  static constexpr double negligible = double{epsilon<T>} * epsilon<T>;

  /// The residual serves first. If a cycle ended too soon, the same choice might fail in the same way.
  void choose_shadow() {
    if (std::exchange(is_first_cycle_, false)) {
      tenspan::copy(solve_.rest, into(shadow_));
    } else {
      to<S>(probes_.next<T>(solve_.op(), shadow_.size()), into(shadow_));
    }
  }

  /// Steps along the residual as far as shortens it most, and updates its length. Returns the step.
  Number smooth(double& length) {
    const auto step = solve_.precondition(solve_.rest, room_);
    solve_.matrix(step, second_image_);
    const double size = length_of(second_image_);
    if (!(size > 0 && size < infinity<double>)) return 0;
    const Number along = inner_product_of(second_image_, solve_.rest) / size;
    // The next direction divides by the step, which a skew-symmetric matrix would make zero.
    const Number smoothing = (std::abs(along) > half_precision<T> * length ? along : Number(length / 2)) / size;
    blend_vectors(solve_.correction, 1, smoothing, step);
    length = add_and_measure(solve_.rest, -smoothing, second_image_);
    return smoothing;
  }

  IterativeSolve<T, S>& solve_;
  DenseIn<T, S> shadow_;
  DenseIn<T, S> direction_;
  DenseIn<T, S> image_;
  DenseIn<T, S> second_image_;
  DenseIn<T, S> room_;
  ProbeSource probes_;
  bool is_first_cycle_ = true;
};

}  // namespace detail::inline TENSPAN_BUILD

namespace linalg::inline TENSPAN_BUILD {

/// The same as `cg` for any square matrix, by BiCGSTAB. An iteration takes two products, and it keeps few vectors.
template <class A, DenseOperand B>
auto bicgstab(const A& a, const B& b, const detail::options_for<B>& options = {}) {
  return detail::solve_iteratively<detail::StabilisedBiconjugateGradients>("bicgstab", a, b, options);
}

}  // namespace linalg::inline TENSPAN_BUILD
}  // namespace tenspan
