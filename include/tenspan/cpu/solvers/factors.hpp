#pragma once

// What every sparse factorisation gives, and how one refuses a matrix.

#include <cmath>
#include <complex>
#include <cstdint>
#include <memory>

#include "tenspan/cpu/solvers/lines.hpp"

namespace tenspan::detail {

/// Nothing changes one once it is made, so threads may share it.
template <class T>
class SparseFactors {
 public:
  SparseFactors() = default;
  SparseFactors(const SparseFactors&) = delete;
  virtual ~SparseFactors() = default;

  /// Replaces a contiguous right-hand side with the solution.
  virtual void solve(T* b) const = 0;
  [[nodiscard]] virtual std::int64_t entries() const = 0;
};

template <class T>
using SharedFactors = std::shared_ptr<const SparseFactors<T>>;

[[noreturn]] inline void refuse_as_singular(const char* op) {
  fail<LinalgError>("{}: the matrix is singular to working precision", op);
}

[[noreturn]] inline void refuse_as_indefinite(const char* op) {
  fail<LinalgError>("{}: the matrix is not positive definite", op);
}

inline namespace TENSPAN_BUILD {

template <class T>
bool is_finite_number(T value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

template <class T>
void require_finite_entries(const char* op, const ValuedLines<T>& a) {
  for (const T value : a.values) {
    if (!is_finite_number(value)) fail<LinalgError>("{}: the matrix holds a NaN or an infinity", op);
  }
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan::detail
