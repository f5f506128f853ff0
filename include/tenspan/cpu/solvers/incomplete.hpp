#pragma once

// LU that drops whatever falls outside the matrix's own pattern. For a Hermitian matrix that is `L D L^H`, so it serves
// as the incomplete Cholesky factorisation too.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tenspan/cpu/solvers/factors.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class T>
class IncompleteFactors final : public SparseFactors<T> {
 public:
  /// Dropping entries can spoil a pivot even of a good matrix. It then starts again with a heavier diagonal.
  IncompleteFactors(const char* op, const ValuedLines<T>& a, bool is_definite)
      : is_definite_(is_definite), lu_(with_shifted_diagonal(a, T(0))), diagonals_(a.size()) {
    for (std::int64_t row = 0; row < a.size(); ++row) {
      diagonals_[row] = find_entry(lu_, row, row);
      if (is_definite && !(real_part(lu_.values[diagonals_[row]]) > 0)) refuse_as_indefinite(op);
      if (largest_in(row) == 0) refuse_as_singular(op);
    }
    const std::vector<T> given = lu_.values;
    for (real_t<T> shift = 0x1p-10F; !eliminate(); shift *= 4) {
      // No row of a definite matrix outweighs a diagonal that is so much heavier.
      if (shift > 4 * static_cast<real_t<T>>(a.size())) is_definite ? refuse_as_indefinite(op) : refuse_as_singular(op);
      lu_.values = given;
      for (std::int64_t row = 0; row < a.size(); ++row) strengthen_diagonal(row, shift);
    }
  }

  void solve(T* b) const override {
    for (std::int64_t row = 0; row < lu_.size(); ++row) {
      T rest = b[row];
      for (std::int64_t entry = lu_.offsets[row]; entry < diagonals_[row]; ++entry) rest = less_entry(rest, entry, b);
      b[row] = rest;
    }
    for (std::int64_t row = lu_.size() - 1; row >= 0; --row) {
      T rest = b[row];
      // The nearest unknown was found last, so it is used last.
      for (std::int64_t entry = lu_.offsets[row + 1] - 1; entry > diagonals_[row]; --entry)
        rest = less_entry(rest, entry, b);
      b[row] = product_of(rest, lu_.values[diagonals_[row]]);
    }
  }

  [[nodiscard]] std::int64_t entries() const override {
    return is_definite_ ? (lu_.entries() + lu_.size()) / 2 : lu_.entries();
  }

 private:
  [[nodiscard]] T less_entry(T from, std::int64_t entry, const T* x) const {
    return less_product(from, lu_.values[entry], x[lu_.indices[entry]]);
  }

  [[nodiscard]] real_t<T> largest_in(std::int64_t row) const {
    real_t<T> largest = 0;
    lu_.for_each(row, [&](std::int64_t /*column*/, T value) { largest = std::max(largest, rough_size(value)); });
    return largest;
  }

  void strengthen_diagonal(std::int64_t row, real_t<T> shift) {
    T& diagonal = lu_.values[diagonals_[row]];
    const T direction = diagonal == T(0) ? T(1) : over_real(diagonal, rough_size(diagonal));
    diagonal += times_real(direction, shift * (is_definite_ ? rough_size(diagonal) : largest_in(row)));
  }

  /// False at a bad pivot.
  bool eliminate() {
    IndexList places(lu_.size(), no_index);
    for (std::int64_t row = 0; row < lu_.size(); ++row) {
      T& pivot = lu_.values[diagonals_[row]];
      const real_t<T> floor = half_precision<T> * rough_size(pivot);
      for (std::int64_t entry = lu_.offsets[row]; entry < lu_.offsets[row + 1]; ++entry)
        places[lu_.indices[entry]] = entry;
      for (std::int64_t entry = lu_.offsets[row]; entry < diagonals_[row]; ++entry) subtract_row(row, entry, places);
      if (!is_finite_number(pivot) || !((is_definite_ ? real_part(pivot) : rough_size(pivot)) > floor)) return false;
      pivot = reciprocal_of(is_definite_ ? T(real_part(pivot)) : pivot);
    }
    return std::all_of(lu_.values.begin(), lu_.values.end(), &is_finite_number<T>);
  }

  /// Eliminates an entry with the earlier row that it names. A far longer row is searched and not read through.
  void subtract_row(std::int64_t row, std::int64_t entry, const IndexList& places) {
    const std::int64_t earlier = lu_.indices[entry];
    const T multiplier = lu_.values[entry] = product_of(lu_.values[entry], lu_.values[diagonals_[earlier]]);
    const auto subtract_entry = [&](std::int64_t target, std::int64_t source) {
      if (target > entry && source != no_index)
        lu_.values[target] = less_product(lu_.values[target], multiplier, lu_.values[source]);
    };
    if (lu_.length(earlier) > 16 * lu_.length(row)) {
      for (std::int64_t target = entry + 1; target < lu_.offsets[row + 1]; ++target)
        subtract_entry(target, find_entry(lu_, earlier, lu_.indices[target]));
    } else {
      for (std::int64_t source = diagonals_[earlier] + 1; source < lu_.offsets[earlier + 1]; ++source)
        subtract_entry(places[lu_.indices[source]], source);
    }
  }

  bool is_definite_;
  /// Both factors, with the pivots' reciprocals on the diagonal.
  ValuedLines<T> lu_;
  IndexList diagonals_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
