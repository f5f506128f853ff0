#pragma once

// Wu and Simon's thick-restart Lanczos method. A *run* starts from a random vector, and finds the best eigenpairs that
// are orthogonal to those which earlier runs have *locked*.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "tenspan/linalg/decompose.hpp"
#include "tenspan/linalg/solvers/convergence.hpp"
#include "tenspan/linalg/solvers/vectors.hpp"

namespace tenspan {
namespace linalg {

/// The eigenvalues that `eigsh` looks for.
enum class Which : std::uint8_t {
  /// The farthest from zero.
  largest_magnitude,
  /// The most positive.
  largest,
  /// The most negative.
  smallest,
};

}  // namespace linalg

namespace detail::inline TENSPAN_BUILD {

/// How an operator comes from the user's matrix, which tells how large its rounding errors are. Those of an inverse and
/// of `A^H A` shrink once their largest eigenvalues are locked.
enum class SpectralForm : std::uint8_t { plain, inverse, squared };

template <class T>
struct SpectralProblem {
  using Product = FunctionRef<void(const Tensor<T>&, const Tensor<T>&)>;

  /// The higher, the more an eigenvalue is wanted.
  [[nodiscard]] double score(double value) const {
    return which == linalg::Which::largest ? value : (which == linalg::Which::smallest ? -value : std::abs(value));
  }

  const char* op;
  Product product;
  SpectralForm form;
  linalg::Which which;
  std::int64_t size;
  std::int64_t count;
  std::int64_t basis_size;
  double rtol;
  std::int64_t max_iterations;
};

template <class T>
class Lanczos {
 public:
  explicit Lanczos(const SpectralProblem<T>& problem)
      : problem_(problem),
        basis_(allocate_tensor<T, Host>(problem.op,
                                        {std::min(problem.count + problem.basis_size, problem.size) + 1, problem.size},
                                        default_device)) {}

  /// Returns up to `count` eigenvalues, the best first, whose vectors follow the locked rows. Given a score to `beat`,
  /// it returns none as soon as it is plain that none does.
  std::vector<double> run(std::int64_t locked, std::int64_t count, std::optional<double> beat = {}) {
    locked_ = locked;
    width_ = std::min(problem_.basis_size, problem_.size - locked);
    projection_ = filled<double, Host>(problem_.op, {width_, width_}, 0, NewResult{});
    start_afresh(locked);
    for (std::int64_t kept = 0;; restart(kept)) {
      for (std::int64_t step = kept; step < width_; ++step) extend(step);
      find_ritz_pairs();
      if (beat && cannot_beat(*beat)) return {};
      const std::int64_t wanted = resolvable(count);
      std::int64_t done = 0;
      while (done < wanted && residuals_[done] <= tolerance(values_[done])) ++done;
      kept = done == wanted ? wanted : std::min(wanted + (width_ - wanted) / 2, width_ - 1);
      rotate(kept);
      if (done == wanted) return {values_.begin(), values_.begin() + wanted};
      if (iterations_ >= problem_.max_iterations)
        give_up(linalg::StopReason::iteration_limit, residuals_[done], tolerance(values_[done]), locked + wanted);
    }
  }

  [[nodiscard]] Tensor<T> row(std::int64_t index) const { return basis_.slice(index); }
  [[nodiscard]] Tensor<T> rows_before(std::int64_t end) const { return basis_.slice(range(0, end)); }

  /// The operator's norm, from below.
  [[nodiscard]] double norm_seen() const { return norm_; }

  /// The residual at which an eigenvalue of the latest run has converged.
  [[nodiscard]] double tolerance(double value) const {
    const double noise = problem_.form == SpectralForm::plain     ? norm_
                         : problem_.form == SpectralForm::inverse ? run_norm_
                                                                  : std::sqrt(norm_) * std::sqrt(run_norm_);
    return std::max(problem_.rtol * std::abs(value), epsilon<T> * noise);
  }

  [[noreturn]] void give_up(linalg::StopReason reason, double residual, double goal, std::int64_t rows) const {
    const char* const advice =
        reason == linalg::StopReason::stalled && problem_.form != SpectralForm::squared
            ? "; check that the matrix is symmetric, and give a sigma near the values that you want"
            : "";
    refuse_to_converge(problem_.op, reason, iterations_, residual, goal,
                       cloned(problem_.op, rows_before(rows).transpose()), advice);
  }

 private:
  void start_afresh(std::int64_t index) {
    double length = 0;
    while (length == 0) {
      probes_.fill(row(index));
      length = orthogonalise(row(index), rows_before(index));
    }
    divide_vector(row(index), length);
  }

  void extend(std::int64_t step) {
    const std::int64_t index = locked_ + step;
    const Tensor<T> next = row(index + 1);
    problem_.product(row(index), next);
    ++iterations_;
    // Taking the two large parts first mostly spares a second pass over the whole basis.
    if (step > 0) blend_vectors(next, 1, -projection_(step, step - 1), row(index - 1));
    const double diagonal = projection_(step, step) = std::real(inner_product_of(row(index), next));
    blend_vectors(next, 1, -diagonal, row(index));
    coupling_ = orthogonalise(next, rows_before(index + 1));
    if (!std::isfinite(coupling_)) give_up(linalg::StopReason::not_finite, coupling_, 0, locked_);
    if (index + 1 == problem_.size) {
      coupling_ = 0;
    } else if (coupling_ == 0) {
      start_afresh(index + 1);
    }
    divide_vector(next, coupling_);
    if (step + 1 < width_) projection_(step + 1, step) = coupling_;
  }

  void find_ritz_pairs() {
    const auto pairs = linalg::eigh(projection_);
    const double* const found = pairs.eigenvalues.data();
    mixtures_ = pairs.eigenvectors;
    ranking_.resize(width_);
    values_.clear();
    residuals_.clear();
    // They ascend, so the best that is left is always at one end.
    for (std::int64_t low = 0, high = width_ - 1; low <= high;) {
      const std::int64_t best = problem_.score(found[low]) > problem_.score(found[high]) ? low++ : high--;
      ranking_[values_.size()] = best;
      values_.push_back(found[best]);
      residuals_.push_back(std::abs(coupling_ * mixtures_(width_ - 1, best)));
    }
    run_norm_ = std::max(std::abs(found[0]), std::abs(found[width_ - 1]));
    norm_ = std::max(norm_, run_norm_);
  }

  /// A better eigenvector would have at least about `1 / sqrt(size)` of the best Ritz vector, and show in its residual.
  [[nodiscard]] bool cannot_beat(double score) const {
    const double gap = score - problem_.score(values_[0]);
    return residuals_[0] * 1000 * std::sqrt(static_cast<double>(problem_.size)) < gap;
  }

  /// How many of the best to find in this run. Far smaller ones come out more accurately in a later one.
  [[nodiscard]] std::int64_t resolvable(std::int64_t count) const {
    while (problem_.form != SpectralForm::plain && count > 1 && 256 * std::abs(values_[count - 1]) < run_norm_) --count;
    return count;
  }

  /// Replaces the run's first rows with the best Ritz vectors.
  void rotate(std::int64_t count) {
    const auto weights = allocate_tensor<T, Host>(problem_.op, {count, width_}, default_device);
    for (std::int64_t pair = 0; pair < count; ++pair) {
      for (std::int64_t step = 0; step < width_; ++step)
        weights(pair, step) = static_cast<real_t<T>>(mixtures_(step, ranking_[pair]));
    }
    tenspan::matmul(weights, basis_.slice(range(locked_, locked_ + width_)),
                    into(basis_.slice(range(locked_, locked_ + count))));
  }

  void restart(std::int64_t kept) {
    tenspan::copy(row(locked_ + width_), into(row(locked_ + kept)));
    tenspan::copy(0, into(projection_));
    for (std::int64_t pair = 0; pair < kept; ++pair) {
      projection_(pair, pair) = values_[pair];
      projection_(kept, pair) = coupling_ * mixtures_(width_ - 1, ranking_[pair]);
    }
  }

  const SpectralProblem<T>& problem_;
  /// Orthonormal rows: the locked ones, then the run's `width_`, and then the next.
  Tensor<T> basis_;
  ProbeSource probes_;
  std::int64_t locked_ = 0;
  std::int64_t width_ = 0;
  std::int64_t iterations_ = 0;
  /// The lower triangle of the operator in the run's rows, and what joins the last of those to the next.
  Tensor<double> projection_;
  double coupling_ = 0;
  /// The projection's eigenvectors as columns, and those columns from the best to the worst.
  Tensor<double> mixtures_;
  std::vector<std::int64_t> ranking_;
  /// In the order of the ranking.
  std::vector<double> values_;
  std::vector<double> residuals_;
  double run_norm_ = 0;
  double norm_ = 0;
};

}  // namespace detail::inline TENSPAN_BUILD
}  // namespace tenspan
