#pragma once

// Cheap stand-ins for a matrix's inverse, which make iterative solvers converge sooner.

#include <cstdint>

#include "tenspan/linalg/solvers/factored.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <class Seen, class Index>
struct PickDiagonal {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t line, std::int64_t position) const {
    if (indices[position] == line) diagonal.set(line, values.get(position));
  }

  const Index* indices;
  Elements<Seen> values;
  Elements<Seen> diagonal;
};

/// A copy of a square matrix's diagonal.
template <MatrixOfAnyLayout A>
DenseIn<element_t<A>, space_t<A>> diagonal_of_matrix(const char* op, const A& a) {
  if constexpr (SparseOperand<A>) {
    const auto lines = lines_of<natural_format<A>>(op, a);
    auto found = filled<element_t<A>, space_t<A>>(op, {a.extent(0)}, 0, on_device(a.device()));
    each_entry_kernel(
        backend_t<A>{}, lines.lines(),
        PickDiagonal<seen_t<A>, index_t<A>>{lines.indices.data(), elements_of(lines.values), elements_of(found)});
    return found;
  } else {
    return cloned(op, const_span(a).diagonal());
  }
}

}  // namespace detail::inline TENSPAN_BUILD

namespace linalg::inline TENSPAN_BUILD {

/// The preconditioner that divides by the matrix's diagonal. It costs almost nothing, and helps where rows differ in
/// size.
template <class T, Space S = Host>
class Jacobi {
 public:
  /// Throws LinalgError if the diagonal holds a zero, or is not finite.
  template <detail::MatrixOfAnyLayout A>
  explicit Jacobi(const A& a) {
    detail::require_square_matrix("Jacobi", a.shape());
    if constexpr (detail::require_matrix_of<T, S, A>()) invert(detail::diagonal_of_matrix("Jacobi", a));
  }

  /// The shape of the matrix.
  [[nodiscard]] Shape shape() const { return {reciprocals_.size(), reciprocals_.size()}; }

  /// Divides a vector, or each column of a matrix, by the diagonal.
  template <DenseOperand B, Destination Out = NewResult>
  auto solve(const B& b, const Out& out = {}) const {
    detail::require_right_sides(reciprocals_.size(), b.shape());
    return tenspan::multiply(b, b.rank() == 1 ? reciprocals_ : reciprocals_.unsqueeze(1), out);
  }

 private:
  void invert(const Tensor<T, Dense<S>>& diagonal) {
    const Tensor<T> elements = to<Host>(diagonal);
    for (std::int64_t row = 0, size = elements.size(); row < size; ++row) {
      T& element = elements.data()[row];
      if (!detail::is_finite_number(element))
        detail::fail<LinalgError>("Jacobi: the diagonal holds a NaN or an infinity in row {}", row);
      element = T(1) / element;
      if (!detail::is_finite_number(element)) detail::fail<LinalgError>("Jacobi: the diagonal is zero in row {}", row);
    }
    reciprocals_ = to<S>(elements, on_device(diagonal.device()));
  }

  Tensor<T, Dense<S>> reciprocals_;
};

/// The preconditioner for `cg` that is a Cholesky factorisation with only the entries that the matrix has. For a matrix
/// on a device it works on the host, and copies each vector there and back.
template <class T, Space S = Host>
class IncompleteCholesky : public detail::SparseFactorisation<T, S> {
 public:
  /// Takes a matrix as `SparseCholesky` does. If a pivot fails, it starts again with a heavier diagonal.
  template <detail::MatrixOfAnyLayout A>
  explicit IncompleteCholesky(const A& a) {
    this->factor_by("IncompleteCholesky", a, [](const char* op, detail::ValuedLines<T>& rows) {
      return detail::factor_incompletely(op, rows, true);
    });
  }
};

/// The same for `bicgstab` and `gmres`, from LU without pivoting.
template <class T, Space S = Host>
class IncompleteLu : public detail::SparseFactorisation<T, S> {
 public:
  /// Throws LinalgError if the matrix has a row of zeros, or is not finite.
  template <detail::MatrixOfAnyLayout A>
  explicit IncompleteLu(const A& a) {
    this->factor_by("IncompleteLu", a, [](const char* op, detail::ValuedLines<T>& rows) {
      return detail::factor_incompletely(op, rows, false);
    });
  }
};

template <detail::MatrixOfAnyLayout A>
Jacobi(const A&) -> Jacobi<element_t<A>, space_t<A>>;
template <detail::MatrixOfAnyLayout A>
IncompleteCholesky(const A&) -> IncompleteCholesky<element_t<A>, space_t<A>>;
template <detail::MatrixOfAnyLayout A>
IncompleteLu(const A&) -> IncompleteLu<element_t<A>, space_t<A>>;

}  // namespace linalg::inline TENSPAN_BUILD
}  // namespace tenspan
