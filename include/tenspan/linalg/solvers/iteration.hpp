#pragma once

// What the iterative solvers share. A method works in *cycles*. Each starts from the true residual, scaled to about
// unit length, and finds a correction to the solution. Only the true residual can end the solve with success.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>

#include "tenspan/linalg/solvers/convergence.hpp"
#include "tenspan/linalg/solvers/operator.hpp"

namespace tenspan {
namespace linalg::inline TENSPAN_BUILD {

/// What a callback is told after each iteration. It is valid only during that call.
template <class T, Space S = Host>
struct SolverProgress {
  /// The iterations so far, from 1.
  std::int64_t iteration;
  /// The method's own estimate of the residual's length.
  double residual;
  /// Call it for a copy of the present iterate.
  FunctionRef<Tensor<T, Dense<S>>()> solution;
};

/// The options of `cg`, `bicgstab`, `gmres` and `lsqr`.
template <class T, Space S = Host>
struct IterativeOptions {
  /// It has converged once `norm(b - A x)` is at most `rtol * norm(b)`, or at most `atol`.
  double rtol = 1e-5;
  /// See `rtol`.
  double atol = 0;
  /// By default ten times the number of unknowns, and at least 100.
  std::optional<std::int64_t> max_iterations{};
  /// For `gmres`: the iterations between restarts. It keeps a vector for each.
  std::int64_t restart = 30;
  /// For `lsqr`: it minimises `norm(b - A x)^2 + (damp * norm(x))^2`.
  double damp = 0;
  /// Where to start, if not at zero.
  std::optional<Tensor<const T, Dense<S>>> guess{};
  /// Something near the inverse of `A`, or for `lsqr` that of `A^H A`.
  LinearOperator<T, S> preconditioner{};
  /// Called after each iteration.
  std::function<void(const SolverProgress<T, S>&)> callback{};
  /// Whether a failure to converge throws ConvergenceError.
  bool throws = true;
};

/// What an iterative solver returns.
template <class T, Space S = Host>
struct IterativeResult {
  /// The last iterate.
  Tensor<T, Dense<S>> solution;
  /// The iterations that it made.
  std::int64_t iterations = 0;
  /// `norm(b - A x)`, computed from the solution.
  double residual = 0;
  /// Whether the solution meets the tolerance.
  bool converged = false;
  /// Why it stopped.
  StopReason reason = StopReason::converged;
};

}  // namespace linalg::inline TENSPAN_BUILD

namespace detail::inline TENSPAN_BUILD {

/// A reason to stop for good, or none if the true residual is to decide.
using CycleEnd = std::optional<linalg::StopReason>;

enum class SystemKind : std::uint8_t { square, least_squares };

/// The reason that fits a number which should have been positive.
inline linalg::StopReason reason_for_bad(double number) {
  return std::isfinite(number) ? linalg::StopReason::not_positive_definite : linalg::StopReason::not_finite;
}

template <class T, class S>
class IterativeSolve {
 public:
  using Vector = DenseIn<T, S>;
  using Options = linalg::IterativeOptions<T, S>;

  IterativeSolve(const char* op, SystemKind kind, const linalg::LinearOperator<T, S>& a,
                 const TensorSpan<const T, S>& b, const Options& options)
      : matrix(a), op_(op), options_(options), preconditioner_(options.preconditioner), b_(b) {
    if (b.rank() != 1) fail<ShapeError>("{}: the right-hand side must be a vector, but its shape is {}", op, b.shape());
    const Shape shape = a.shape().value_or(Shape{b.size(), b.size()});
    kind == SystemKind::square ? require_square_matrix(op, shape) : matrix.require_adjoint(op);
    if (shape[0] != b.size())
      fail<ShapeError>("{}: a matrix of shape {} does not fit a right-hand side of shape {}", op, shape, b.shape());
    matrix.require_device(op, b.device());
    check_options(kind, shape[1]);
    limit_ = options.max_iterations.value_or(std::max<std::int64_t>(10 * shape[1], 100));
    x_ = new_zeros(shape[1]);
    rest = cloned(op, b);
    correction = new_zeros(shape[1]);
  }

  /// Runs cycles until there is a reason to stop.
  linalg::IterativeResult<T, S> run(FunctionRef<CycleEnd()> cycle) {
    given_ = residual_ = length_of(rest);
    goal_ = std::max(options_.rtol * residual_, options_.atol);
    if (options_.guess && residual_ > 0 && std::isfinite(residual_)) {
      tenspan::copy(*options_.guess, into(x_));
      find_residual();
    }
    CycleEnd end = judge(std::nullopt);
    while (!end) end = run_cycle(cycle);
    const bool converged = end == linalg::StopReason::converged;
    if (!converged && options_.throws) refuse_to_converge(op_, *end, iterations_, residual_, goal_, x_);
    return {x_, iterations_, residual_, converged, *end};
  }

  [[nodiscard]] const char* op() const { return op_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] std::int64_t steps_left() const { return limit_ - iterations_; }

  [[nodiscard]] Vector new_zeros(const Shape& shape) const {
    return filled<T, S>(op_, shape, 0, on_device(b_.device()));
  }

  /// The solution so far, at the cycle's scale.
  [[nodiscard]] Vector scaled_solution() const {
    Vector scaled = cloned(op_, x_);
    blend_vectors(scaled, 1 / scale_, 0, scaled);
    return scaled;
  }

  /// How many times as large as the residual its terms are, for a matrix of this norm.
  [[nodiscard]] double cancellation(double matrix_norm) const {
    return (given_ + matrix_norm * length_of(x_)) / error_;
  }

  [[nodiscard]] bool is_preconditioned() const { return static_cast<bool>(options_.preconditioner); }

  /// Room for `precondition` to write for `x`, which is `x` itself if there is nothing to do.
  [[nodiscard]] Vector room_for(const Vector& x) const { return is_preconditioned() ? new_zeros(x.shape()) : x; }

  /// Returns `room`, or `x` if there is no preconditioner.
  Vector precondition(const Vector& x, const Vector& room) {
    if (!is_preconditioned()) return x;
    preconditioner_(x, room);
    return room;
  }

  /// Whether a residual of this length ends the cycle. Below epsilon, an estimate has parted from the truth.
  [[nodiscard]] bool is_small(double estimate) const {
    return !(estimate > std::max<double>(goal_ / scale_, epsilon<T>));
  }

  /// Counts an iteration, and says whether the cycle is over. `pending` gives its correction so far.
  bool ends_step(double estimate, FunctionRef<Vector()> pending) {
    ++iterations_;
    if (options_.callback) {
      const auto solution = [&] {
        Vector present = cloned(op_, x_);
        blend_vectors(present, 1, scale_, pending());
        return present;
      };
      options_.callback({iterations_, estimate * scale_, solution});
    }
    return is_small(estimate) || steps_left() == 0;
  }

  bool ends_step(double estimate) {
    return ends_step(estimate, [&] { return correction; });
  }

  RepeatedProduct<T, S> matrix;
  /// A cycle starts with the scaled residual here, which it may change, and with a correction of zero.
  Vector rest;
  Vector correction;

 private:
  void check_options(SystemKind kind, std::int64_t unknowns) const {
    require_tolerance(op_, "rtol", options_.rtol);
    require_tolerance(op_, "atol", options_.atol);
    require_tolerance(op_, "damp", options_.damp);
    require_at_least(op_, "max_iterations", options_.max_iterations.value_or(0), 0);
    require_at_least(op_, "restart", options_.restart, 1);
    if (kind == SystemKind::square && options_.damp != 0) fail<ValueError>("{}: only lsqr takes damp", op_);
    if (options_.guess && options_.guess->shape() != Shape{unknowns})
      fail<ShapeError>("{}: the guess has shape {}, but there are {} unknowns", op_, options_.guess->shape(), unknowns);
    const auto& shape = options_.preconditioner.shape();
    if (shape && *shape != Shape{unknowns, unknowns})
      fail<ShapeError>("{}: the preconditioner has shape {}, but there are {} unknowns", op_, *shape, unknowns);
    preconditioner_.require_device(op_, b_.device());
  }

  void find_residual() {
    matrix(x_, rest);
    tenspan::subtract(b_, rest, into(rest));
    residual_ = length_of(rest);
  }

  CycleEnd run_cycle(FunctionRef<CycleEnd()> cycle) {
    constexpr int widest = std::numeric_limits<real_t<T>>::max_exponent - 2;
    scale_ = std::ldexp(1.0, std::clamp(std::ilogb(error_), -widest, widest));
    blend_vectors(rest, 1 / scale_, 0, rest);
    tenspan::copy(0, into(correction));
    const bool has_steps = steps_left() > 0;
    const CycleEnd end = cycle();
    blend_vectors(x_, 1, scale_, correction);
    find_residual();
    return judge(end || has_steps ? end : linalg::StopReason::iteration_limit);
  }

  CycleEnd judge(CycleEnd of_cycle) {
    using enum linalg::StopReason;
    error_ = options_.damp > 0 ? std::hypot(residual_, options_.damp * length_of(x_)) : residual_;
    if (!std::isfinite(error_)) return not_finite;
    if (error_ <= goal_) return converged;
    idle_cycles_ = error_ < least_error_ ? 0 : idle_cycles_ + 1;
    least_error_ = std::min(least_error_, error_);
    return of_cycle || idle_cycles_ < most_idle_cycles ? of_cycle : stalled;
  }

  static constexpr int most_idle_cycles = 4;

  const char* op_;
  const Options& options_;
  RepeatedProduct<T, S> preconditioner_;
  TensorSpan<const T, S> b_;
  Vector x_;
  std::int64_t limit_ = 0;
  std::int64_t iterations_ = 0;
  /// The length of `b`.
  double given_ = 0;
  double goal_ = 0;
  double residual_ = 0;
  /// The residual with the damping's part.
  double error_ = 0;
  double least_error_ = infinity<double>;
  int idle_cycles_ = 0;
  /// A power of two.
  double scale_ = 1;
};

template <class B>
using options_for = linalg::IterativeOptions<factored_t<B>, space_t<B>>;

/// `Method` is made from an `IterativeSolve`, and has its `kind` and a `cycle()`.
template <template <class, class> class Method, class A, DenseOperand B>
auto solve_iteratively(const char* op, const A& a, const B& b, const options_for<B>& options) {
  using T = factored_t<B>;
  using S = space_t<B>;
  if constexpr (require_factorable<element_t<B>>()) {
    IterativeSolve<T, S> solve(op, Method<T, S>::kind, as_operator<T, S>(op, a), const_span(b), options);
    Method<T, S> method(solve);
    return solve.run([&] { return method.cycle(); });
  } else {
    return linalg::IterativeResult<T, S>{};
  }
}

}  // namespace detail::inline TENSPAN_BUILD
}  // namespace tenspan
