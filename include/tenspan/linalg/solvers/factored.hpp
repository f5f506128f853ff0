#pragma once

// What sparse factorisations share. Each holds its own factors, which its copies share and nothing changes, so threads
// may solve with one at the same time.

#include <cstdint>
#include <utility>

#include "tenspan/core/lack_of_memory.hpp"
#include "tenspan/cpu/solvers/drivers.hpp"
#include "tenspan/linalg/solvers/operator.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// The tensor itself if the processor can read it, and else a copy on the host.
template <class T, class S>
auto within_reach(const DenseIn<T, S>& a) {
  if constexpr (HostAccessible<S>) {
    return a;
  } else {
    return to<Host>(a);
  }
}

template <class T, class S, class Index>
ValuedLines<T> copied_lines(const Compressed<const T, S, Index>& rows) {
  const auto offsets = within_reach(rows.offsets);
  const auto indices = within_reach(rows.indices);
  const auto values = within_reach(rows.values);
  return {{{offsets.data(), offsets.data() + offsets.size()}, {indices.data(), indices.data() + indices.size()}},
          {values.data(), values.data() + values.size()}};
}

/// A square matrix of any layout, as the drivers take it.
template <class T, class S, MatrixOfAnyLayout A>
ValuedLines<T> square_rows(const char* op, const A& a) {
  require_square_matrix(op, a.shape());
  if constexpr (!require_matrix_of<T, S, A>()) {
    return {};
  } else if constexpr (SparseOperand<A>) {
    return copied_lines(lines_of<Format::csr>(op, a));
  } else {
    return copied_lines<T, S, std::int64_t>(compress_dense<std::int64_t>(op, a));
  }
}

inline void require_right_sides(std::int64_t rows, const Shape& shape) {
  if (shape.empty() || shape.size() > 2 || shape[0] != rows)
    fail<ShapeError>("solve: it needs a vector or a matrix of {} rows, but the shape is {}", rows, shape);
}

/// Its public members are those of the factorisations.
template <class T, class S>
class SparseFactorisation {
 public:
  /// The shape of the matrix that was factored.
  [[nodiscard]] Shape shape() const { return {size_, size_}; }

  /// The number of entries in the factors.
  [[nodiscard]] std::int64_t nnz() const { return factors().entries(); }

  /// The solution for a vector `b`, or for each column of a matrix.
  template <DenseOperand B, Destination Out = NewResult>
  auto solve(const B& b, const Out& out = {}) const {
    const TensorSpan<const T, S> sides = checked_span<T, S>(b);
    require_right_sides(size_, sides.shape());
    const Tensor<T> rows = to<Host>(sides.transpose());
    solve_each(rows);
    if constexpr (std::same_as<S, Host>) {
      if (rows.rank() == 1) return deliver("solve", rows, out);
    }
    return deliver("solve", to<S>(rows.transpose(), on_device(sides.device())), out);
  }

 protected:
  SparseFactorisation() = default;

  /// `factor` is given the matrix's rows.
  template <MatrixOfAnyLayout A>
  void factor_by(const char* op, const A& a, FunctionRef<SharedFactors<T>(const char*, ValuedLines<T>&)> factor) {
    factors_ = naming_lack_of_memory(op, "the factors", [&] {
      ValuedLines<T> rows = square_rows<T, S>(op, a);
      return factor(op, rows);
    });
    size_ = a.shape()[0];
  }

 private:
  [[nodiscard]] const SparseFactors<T>& factors() const {
    if (factors_ == nullptr) fail<ValueError>("this factorisation has been moved from");
    return *factors_;
  }

  void solve_each(const Tensor<T>& rows) const {
    if (rows.empty()) return;
    Partition(rows.size() / size_, 2 * nnz()).run([&](std::int64_t row, std::int64_t end, std::int64_t /*member*/) {
      for (; row < end; ++row) factors_->solve(rows.data() + row * size_);
    });
  }

  std::int64_t size_ = 0;
  SharedFactors<T> factors_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
