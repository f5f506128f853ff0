#pragma once

// How an iteration ends.

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <utility>

#include "tenspan/core/any_tensor.hpp"

namespace tenspan {

/// An iterative solver gave up before it had converged.
class ConvergenceError : public LinalgError {
 public:
  /// With how far the solver had come.
  ConvergenceError(const std::string& message, std::int64_t iterations, double residual, AnyTensor iterate)
      : LinalgError(message),
        iterations_(iterations),
        residual_(residual),
        iterate_(std::make_shared<const AnyTensor>(std::move(iterate))) {}

  /// The iterations that it made.
  [[nodiscard]] std::int64_t iterations() const { return iterations_; }
  /// The length of the last iterate's residual.
  [[nodiscard]] double residual() const { return residual_; }
  /// The last iterate, in the solver's type and space. For `eigsh` and `svds` it is a matrix of vectors, as columns.
  [[nodiscard]] const AnyTensor& iterate() const { return *iterate_; }

 private:
  std::int64_t iterations_;
  double residual_;
  /// Shared, since copying an exception must not throw.
  std::shared_ptr<const AnyTensor> iterate_;
};

namespace linalg {

/// Why an iterative solver stopped.
enum class StopReason : std::uint8_t {
  /// The solution meets the tolerance.
  converged,
  /// It made `max_iterations`.
  iteration_limit,
  /// The residual no longer falls: the tolerance is finer than rounding allows, or the method does not suit the matrix.
  stalled,
  /// The matrix or the preconditioner is not positive definite, and must be.
  not_positive_definite,
  /// It met a NaN or an infinity.
  not_finite,
};

}  // namespace linalg

namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_to_converge(const char* op, linalg::StopReason reason,
                                                                      std::int64_t iterations, double residual,
                                                                      double goal, AnyTensor iterate,
                                                                      const char* advice = "") {
  constexpr const char* causes[] = {"", "it reached max_iterations", "the residual stopped falling",
                                    "the matrix or the preconditioner is not positive definite",
                                    "it met a NaN or an infinity"};
  throw ConvergenceError(
      fill_in("{}: did not converge, since {}; after {} iterations the residual is {}, and the goal {}{}", op,
              causes[static_cast<int>(reason)], iterations, residual, goal, advice),
      iterations, residual, std::move(iterate));
}

inline void require_tolerance(const char* op, const char* name, double value) {
  if (!(value >= 0 && value <= std::numeric_limits<double>::max()))
    fail<ValueError>("{}: {} is {}, but must be finite and not negative", op, name, value);
}

inline void require_at_least(const char* op, const char* name, std::int64_t value, std::int64_t least) {
  if (value < least) fail<ValueError>("{}: {} is {}, but must be at least {}", op, name, value, least);
}

}  // namespace detail
}  // namespace tenspan
