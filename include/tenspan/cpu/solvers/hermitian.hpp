#pragma once

// From one triangle of a Hermitian matrix, or from both, to the whole of it.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "tenspan/cpu/solvers/factors.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Calls `visit(row, column, value, mirrored value)` for the lower triangle. It stops, and returns false, at an entry
/// that has no mirror image.
template <class T>
bool for_each_mirrored_pair(const ValuedLines<T>& a, const auto& visit) {
  IndexList next = a.offsets;
  for (std::int64_t row = 0; row < a.size(); ++row) {
    // The earlier rows have taken all that lies left of the diagonal, unless some of it has no image.
    for (std::int64_t entry = next[row]; entry < a.offsets[row + 1]; ++entry) {
      const std::int64_t column = a.indices[entry];
      const std::int64_t image = next[column]++;
      if (image >= a.offsets[column + 1] || a.indices[image] != row) return false;
      visit(column, row, a.values[image], a.values[entry]);
    }
  }
  return true;
}

/// Whether each entry has a mirror image. Throws ValueError if the two differ by more than rounding explains.
template <class T>
bool check_mirror_images(const char* op, const ValuedLines<T>& a) {
  return for_each_mirrored_pair(a, [&](std::int64_t row, std::int64_t column, T value, T image) {
    if (value == conjugate_of(image)) return;
    const auto root = [&](std::int64_t line) { return std::sqrt(rough_size(diagonal_element(a, line))); };
    const real_t<T> size = std::max(rough_size(value), root(row) * root(column));
    if (rough_size(value - conjugate_of(image)) <= 128 * epsilon<T> * size) return;
    fail<ValueError>("{}: the matrix is not {}, as its elements ({}, {}) and ({}, {}) show", op,
                     Complex<T> ? "Hermitian" : "symmetric", row, column, column, row);
  });
}

/// Whether all that is not zero lies in one triangle.
template <class T>
bool is_one_triangle(const ValuedLines<T>& a) {
  bool has_lower = false;
  bool has_upper = false;
  for (std::int64_t row = 0; row < a.size() && !(has_lower && has_upper); ++row) {
    a.for_each(row, [&](std::int64_t column, T value) {
      if (column != row && value != T(0)) (column < row ? has_lower : has_upper) = true;
    });
  }
  return !(has_lower && has_upper);
}

/// Gives each entry a mirror image. Throws for a matrix that is not finite, or whose two triangles disagree.
template <class T>
void complete_hermitian(const char* op, ValuedLines<T>& a) {
  require_finite_entries(op, a);
  const bool is_half = is_one_triangle(a);
  if (!is_half && check_mirror_images(op, a)) return;
  ValuedLines<T> images = transposed_lines(a);
  for (T& value : images.values) value = is_half ? conjugate_of(value) : T(0);
  a = overlaid_lines(a, images);
  for (std::int64_t row = 0; row < a.size() && is_half; ++row) {
    // A zero that was stored in the empty triangle has hidden an image.
    images.for_each(row, [&](std::int64_t column, T value) {
      if (column != row && value != T(0)) a.values[find_entry(a, row, column)] = value;
    });
  }
  check_mirror_images(op, a);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
