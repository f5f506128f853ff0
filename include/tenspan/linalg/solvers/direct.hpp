#pragma once

// Factorisations of sparse matrices, on the host.

#include <cstdint>
#include <memory>
#include <utility>

#include "tenspan/linalg/solvers/factored.hpp"

namespace tenspan::linalg::inline TENSPAN_BUILD {

template <class T>
class SparseCholesky;

/// The part of a `SparseCholesky` that depends only on where the matrix has entries: the order of the unknowns, and the
/// pattern of the factor. Copies share it, and threads may too.
class CholeskyAnalysis {
 public:
  /// Analyses the stored entries of a square matrix, and their mirror images. The values do not matter.
  template <SparseOperand A>
  explicit CholeskyAnalysis(const A& a) {
    using T = detail::factored_t<A>;
    constexpr const char* op = "CholeskyAnalysis";
    nodes_ = detail::naming_lack_of_memory(op, "the factors", [&] {
      auto rows = detail::square_rows<T, Host>(op, a);
      return detail::analyse_cholesky(rows);
    });
  }

  /// The number of entries that the factor will have, so that its memory is known before it is made.
  [[nodiscard]] std::int64_t nnz() const { return nodes()->entries; }

 private:
  template <class T>
  friend class SparseCholesky;

  explicit CholeskyAnalysis(std::shared_ptr<const detail::Supernodes> nodes) : nodes_(std::move(nodes)) {}

  [[nodiscard]] const std::shared_ptr<const detail::Supernodes>& nodes() const {
    if (nodes_ == nullptr) detail::fail<ValueError>("this analysis has been moved from");
    return nodes_;
  }

  std::shared_ptr<const detail::Supernodes> nodes_;
};

/// The Cholesky factorisation of a sparse positive definite matrix, in an order that keeps the factor sparse.
template <class T>
class SparseCholesky : public detail::SparseFactorisation<T, Host> {
 public:
  /// The matrix holds either one triangle or both. Throws ValueError if they disagree, and LinalgError if it is not
  /// positive definite, is singular to working precision, or is not finite.
  template <detail::MatrixOfAnyLayout A>
  explicit SparseCholesky(const A& a) {
    factor(a);
  }

  /// The same with an earlier analysis. Throws ValueError if the matrix has an entry for which that left no room.
  template <detail::MatrixOfAnyLayout A>
  SparseCholesky(const A& a, const CholeskyAnalysis& earlier) : nodes_(earlier.nodes()) {
    const std::int64_t size = std::ssize(nodes_->order);
    if (a.shape() != Shape{size, size})
      detail::fail<ShapeError>("SparseCholesky: the analysis is for {} rows, but the shape is {}", size, a.shape());
    factor(a);
  }

  /// The analysis, to factor other matrices of the same pattern with.
  [[nodiscard]] CholeskyAnalysis analysis() const { return CholeskyAnalysis(nodes_); }

 private:
  template <class A>
  void factor(const A& a) {
    this->factor_by("SparseCholesky", a, [&](const char* op, detail::ValuedLines<T>& rows) {
      return detail::factor_sparse_cholesky(op, rows, nodes_);
    });
  }

  std::shared_ptr<const detail::Supernodes> nodes_;
};

/// The LU factorisation of any square sparse matrix, with pivoting. `solve` refines its solutions.
template <class T>
class SparseLu : public detail::SparseFactorisation<T, Host> {
 public:
  /// Throws LinalgError if the matrix is singular to working precision, or not finite.
  template <detail::MatrixOfAnyLayout A>
  explicit SparseLu(const A& a) {
    this->factor_by("SparseLu", a,
                    [](const char* op, detail::ValuedLines<T>& rows) { return detail::factor_sparse_lu(op, rows); });
  }
};

template <detail::MatrixOfAnyLayout A>
SparseCholesky(const A&) -> SparseCholesky<element_t<A>>;
template <detail::MatrixOfAnyLayout A>
SparseCholesky(const A&, const CholeskyAnalysis&) -> SparseCholesky<element_t<A>>;
template <detail::MatrixOfAnyLayout A>
SparseLu(const A&) -> SparseLu<element_t<A>>;

}  // namespace tenspan::linalg::inline TENSPAN_BUILD
