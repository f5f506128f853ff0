#pragma once

// What each symmetry of a Matrix Market file means, for the reader and the writer alike.

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>

#include "tenspan/io/matrix_market/header.hpp"

namespace tenspan::detail {

/// Minus a value, if its type holds that. A zero stays positive, as it mostly is on both sides of a diagonal.
template <class T>
std::optional<T> checked_negative(T value) {
  if constexpr (Exact<T>) {
    if (value == T{0}) return value;
    if (!std::is_signed_v<T> || value == std::numeric_limits<T>::min()) return std::nullopt;
  }
  return static_cast<T>(T{0} - value);
}

/// The value that faces the given one across the diagonal, if its type holds that.
template <class T>
std::optional<T> mirror_image(T value, io::MatrixSymmetry symmetry) {
  if (symmetry == io::MatrixSymmetry::skew_symmetric) return checked_negative(value);
  if constexpr (Complex<T>) {
    if (symmetry == io::MatrixSymmetry::hermitian) return T(value.real(), 0 - value.imag());
  }
  return value;
}

template <class T>
bool may_lie_on_diagonal(T value, io::MatrixSymmetry symmetry) {
  if constexpr (Complex<T>) {
    if (symmetry == io::MatrixSymmetry::hermitian) return value.imag() == 0;
  }
  return symmetry != io::MatrixSymmetry::skew_symmetric || value == T{0};
}

/// The first row of a column that a file lists.
inline std::int64_t first_listed_row(std::int64_t column, io::MatrixSymmetry symmetry) {
  if (symmetry == io::MatrixSymmetry::general) return 0;
  return symmetry == io::MatrixSymmetry::skew_symmetric ? column + 1 : column;
}

/// Whether two values are equal or both NaN. If `exact`, zeros must have the same sign.
template <class T>
bool is_same_value(T left, T right, bool exact) {
  if constexpr (Complex<T>) {
    return is_same_value(left.real(), right.real(), exact) && is_same_value(left.imag(), right.imag(), exact);
  } else if constexpr (RealFloat<T>) {
    const compute_t<T> first = left;
    const compute_t<T> second = right;
    if (std::isnan(first)) return std::isnan(second);
    return first == second && (!exact || std::signbit(first) == std::signbit(second));
  } else {
    return left == right;
  }
}

}  // namespace tenspan::detail
