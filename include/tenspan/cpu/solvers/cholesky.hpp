#pragma once

// A sparse Cholesky factor: the scaling before it, the judgement of whether the matrix is singular, and solving.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "tenspan/cpu/solvers/fronts.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class T>
class SupernodalFactor final : public SparseFactors<T> {
 public:
  /// It scales `a`, which has both triangles.
  SupernodalFactor(const char* op, ValuedLines<T>& a, std::shared_ptr<const Supernodes> nodes)
      : nodes_(std::move(nodes)), scales_(a.size()), starts_(block_starts(*nodes_)), values_(op, starts_.back()) {
    scale(op, a);
    factor(op, a);
    if (has_small_pivot(op) && !(inverse_norm_of_scaled() * largest_line_sum(a) * epsilon<T> < 1))
      refuse_as_singular(op);
  }

  void solve(T* b) const override {
    const IndexList& order = nodes_->order;
    const WorkVector<T> x(size());
    for (std::int64_t row = 0; row < size(); ++row) x[row] = times_real(b[order[row]], scales_[order[row]]);
    solve_scaled(x.data());
    for (std::int64_t row = 0; row < size(); ++row) b[order[row]] = times_real(x[row], scales_[order[row]]);
  }

  [[nodiscard]] std::int64_t entries() const override { return nodes_->entries; }

 private:
  static IndexList block_starts(const Supernodes& nodes) {
    IndexList starts{0};
    for (std::int64_t node = 0; node < nodes.count(); ++node)
      starts.push_back(starts.back() + nodes.height(node) * (nodes.height(node) + nodes.beyond.length(node)));
    return starts;
  }

  [[nodiscard]] std::int64_t size() const { return std::ssize(scales_); }

  /// A supernode's rows, from its first column. They have no padding, and nothing left of the diagonal is set.
  [[nodiscard]] Matrix<T> block(std::int64_t node) const {
    const std::int64_t width = nodes_->height(node) + nodes_->beyond.length(node);
    return {values_.data() + starts_[node], nodes_->height(node), width, width};
  }

  /// Brings the diagonal near 1, by powers of two.
  void scale(const char* op, ValuedLines<T>& a) {
    for (std::int64_t row = 0; row < size(); ++row) {
      const real_t<T> diagonal = real_part(diagonal_element(a, row));
      if (!(diagonal > 0)) refuse_as_indefinite(op);
      scales_[row] = std::ldexp(real_t<T>(1), -(std::ilogb(diagonal) >> 1));
    }
    for (std::int64_t row = 0; row < size(); ++row) {
      for (std::int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry)
        a.values[entry] = times_real(times_real(a.values[entry], scales_[row]), scales_[a.indices[entry]]);
    }
  }

  void factor(const char* op, const ValuedLines<T>& a) const {
    Multifrontal<T> fronts(op, a, *nodes_);
    for (std::int64_t node = 0; node < nodes_->count(); ++node) fronts.factor(node, block(node));
  }

  /// Throws for a pivot that is only rounding error.
  [[nodiscard]] bool has_small_pivot(const char* op) const {
    real_t<T> least = 1;
    for (std::int64_t node = 0; node < nodes_->count(); ++node) {
      const Matrix<T> rows = block(node);
      for (std::int64_t row = 0; row < rows.rows; ++row) least = std::min(least, squared_size(rows(row, row)));
    }
    if (least <= least_pivot_share<T>) refuse_as_indefinite(op);
    // Rounding leaves the last pivot of a singular matrix larger, the larger the matrix is.
    const std::int64_t allowance = 4 + size() / 64;
    return least < half_precision<T> * static_cast<real_t<T>>(allowance);
  }

  [[nodiscard]] double inverse_norm_of_scaled() const {
    return inverse_norm<T>(size(), [&](const Matrix<T>& b, bool /*adjoint*/) { solve_scaled(b.data); });
  }

  void solve_scaled(T* x) const {
    const WorkVector<T> gathered(size());
    // The loops do not conjugate, so `U^H y = x` is solved as `U^T conj(y) = conj(x)`.
    conjugate_elements(as_row(x, size()));
    for (std::int64_t node = 0; node < nodes_->count(); ++node) substitute_forward(node, x, gathered.data());
    conjugate_elements(as_row(x, size()));
    for (std::int64_t node = nodes_->count() - 1; node >= 0; --node) substitute_back(node, x, gathered.data());
  }

  void substitute_forward(std::int64_t node, T* x, T* gathered) const {
    const Matrix<T> rows = block(node);
    const auto columns = nodes_->beyond[node];
    T* const own = x + nodes_->starts[node];
    chosen<BlockLoops<T>>().solve_vector({as_left(rows).transposed(), rows.rows, true, false}, own);
    std::fill_n(gathered, columns.size(), T(0));
    chosen<VectorLoops<T>>().subtract_rows(gathered, own, 1, rows.from(0, rows.rows));
    for (std::size_t place = 0; place < columns.size(); ++place) x[columns[place]] += gathered[place];
  }

  void substitute_back(std::int64_t node, T* x, T* gathered) const {
    const Matrix<T> rows = block(node);
    const auto columns = nodes_->beyond[node];
    T* const own = x + nodes_->starts[node];
    T* const known = gathered + columns.size();
    for (std::size_t place = 0; place < columns.size(); ++place) gathered[place] = x[columns[place]];
    chosen<VectorLoops<T>>().multiply(known, rows.from(0, rows.rows), gathered);
    for (std::int64_t row = 0; row < rows.rows; ++row) own[row] -= known[row];
    chosen<BlockLoops<T>>().solve_vector({as_left(rows), rows.rows, false, false}, own);
  }

  std::shared_ptr<const Supernodes> nodes_;
  std::vector<real_t<T>> scales_;
  IndexList starts_;
  Scratch<T> values_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
