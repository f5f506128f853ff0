#pragma once

// The inner loops of iterative solvers.

#include <algorithm>
#include <bit>
#include <complex>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "tenspan/cpu/linalg/loops.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace tenspan::detail {

/// The type of a solver's scalars, whose range the products of floats do not leave.
template <class T>
using solver_scalar_t = std::conditional_t<Complex<T>, std::complex<double>, double>;

/// The rows in a slice, whose values fill a cache line.
template <class T>
inline constexpr std::int64_t slice_height = 64 / sizeof(T);

/// A matrix in slices of rows. A slice holds the first entry of each row, then the second of each, and so on.
template <class T>
struct RowSlices {
  /// Where each slice's entries start.
  const std::int64_t* offsets;
  /// The rows of each slice.
  const std::int32_t* rows;
  const std::int32_t* columns;
  const T* values;
};

template <class T>
struct KrylovLoops {
  static constexpr Builds builds = hot_loops<T>;

  /// The sum of `conj(a) * b`.
  T (*inner)(const T* a, const T* b, std::int64_t count);
  /// `y = keep * y + weight * x`. Returns the new sum of squares.
  real_t<T> (*blend)(T* y, T keep, T weight, const T* x, std::int64_t count);
  /// Writes the rows of a product that lie in some slices. It is null for complex types.
  void (*multiply)(const RowSlices<T>& a, std::int64_t first, std::int64_t end, const T* x, T* y);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/solvers/krylov.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Adds up `part(first, count)` over pieces of a vector, in an order that does not depend on the threads.
template <class Total>
Total sum_over_pieces(std::int64_t size, FunctionRef<Total(std::int64_t, std::int64_t)> part) {
  constexpr std::int64_t most_pieces = 128;
  const std::int64_t length = std::max<std::int64_t>(task_elements / 4, round_up(divide_up(size, most_pieces), 64));
  const std::int64_t pieces = divide_up(size, length);
  if (pieces <= 1) return part(0, size);
  Total totals[most_pieces];
  Team(size >= fewest_for_threads).run(pieces, [&](std::int64_t piece, std::int64_t /*member*/) {
    totals[piece] = part(piece * length, std::min(length, size - piece * length));
  });
  for (std::int64_t piece = 1; piece < pieces; ++piece) totals[0] += totals[piece];
  return totals[0];
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
