#pragma once

// What iterative solvers do with contiguous vectors, in any space.

#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <utility>

#include "tenspan/cpu/solvers/krylov.hpp"
#include "tenspan/ops/arithmetic.hpp"
#include "tenspan/ops/compare.hpp"
#include "tenspan/ops/matmul.hpp"
#include "tenspan/ops/reduce.hpp"
#include "tenspan/sparse/compressed.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Whether the processor's own loops serve a space, in this pass of the compiler.
template <class S>
inline constexpr bool has_krylov_loops = HostAccessible<S> && TENSPAN_HOST_PASS;

/// The tensor itself where it is real.
template <class A>
auto conjugated(const A& a) {
  if constexpr (Complex<element_t<A>>) {
    return tenspan::conj(a);
  } else {
    return a;
  }
}

/// The same for a number. This file's code is read for the device too, which must not meet `std::complex` in the
/// library's own scalar functions.
template <Factorable T>
T conjugated_number(T value) {
  if constexpr (Complex<T>) return std::conj(value);
  return value;
}

/// The sum of `conj(a) * b`.
template <class T, class S>
solver_scalar_t<T> inner_product_of(const DenseIn<T, S>& a, const DenseIn<T, S>& b) {
  if constexpr (has_krylov_loops<S>) {
    return sum_over_pieces<solver_scalar_t<T>>(a.size(), [&](std::int64_t first, std::int64_t count) {
      return widened(chosen<KrylovLoops<T>>().inner(a.data() + first, b.data() + first, count));
    });
  } else {
    return read_item(tenspan::sum(tenspan::multiply(conjugated(a), b)));
  }
}

/// The length of a vector, from the sum of its squares unless those may have overflowed or vanished.
template <class T, class S>
double length_from(const DenseIn<T, S>& x, double squares) {
  constexpr double safe = sizeof(real_t<T>) == 4 ? 0x1p80 : 0x1p900;
  return squares < safe && squares > 1 / safe ? std::sqrt(squares) : read_item(tenspan::norm(x));
}

template <class T, class S>
double length_of(const DenseIn<T, S>& x) {
  if constexpr (has_krylov_loops<S>) {
    return length_from(x, std::real(inner_product_of(x, x)));
  } else {
    return read_item(tenspan::norm(x));
  }
}

template <class Seen>
struct BlendElement {
  using Part = real_t<Seen>;

  TENSPAN_HOST_DEVICE void operator()(std::int64_t position) const {
    y.set(position, plus(times(factor(keep), y.get(position)), times(factor(weight), x.get(position))));
  }

  TENSPAN_HOST_DEVICE static Seen factor(const Part* parts) {
    if constexpr (Complex<Seen>) {
      return {parts[0], parts[1]};
    } else {
      return parts[0];
    }
  }

  Elements<Seen> y;
  Elements<Seen> x;
  Part keep[2];
  Part weight[2];
};

/// `y = keep * y + weight * x`. Returns the new sum of squares where that comes free, and else zero.
template <class T, class S>
double blend_vectors(const DenseIn<T, S>& y, solver_scalar_t<T> keep, solver_scalar_t<T> weight,
                     const DenseIn<T, S>& x) {
  const auto kept = static_cast<T>(keep);
  const auto added = static_cast<T>(weight);
  if constexpr (has_krylov_loops<S>) {
    return sum_over_pieces<double>(y.size(), [&](std::int64_t first, std::int64_t count) {
      return chosen<KrylovLoops<T>>().blend(y.data() + first, kept, added, x.data() + first, count);
    });
  } else {
    each_index_kernel(
        typename S::backend{}, y.device(), y.size(),
        BlendElement<seen_t<DenseIn<T, S>>>{
            elements_of(y), elements_of(x), {std::real(kept), std::imag(kept)}, {std::real(added), std::imag(added)}});
    return 0;
  }
}

/// `y += weight * x`. Returns the new length.
template <class T, class S>
double add_and_measure(const DenseIn<T, S>& y, solver_scalar_t<T> weight, const DenseIn<T, S>& x) {
  return length_from(y, blend_vectors(y, 1, weight, x));
}

/// Leaves the vector as it is for a divisor of zero.
template <class T, class S>
void divide_vector(const DenseIn<T, S>& x, double divisor) {
  if (divisor == 0) return;
  const bool is_tiny = divisor < std::numeric_limits<real_t<T>>::min();
  if (is_tiny) blend_vectors(x, 0x1p64, 0, x);
  blend_vectors(x, 1 / (is_tiny ? divisor * 0x1p64 : divisor), 0, x);
}

/// Takes from a vector its parts along some orthonormal rows, and adds those parts to `parts` unless that is null.
/// Returns the length of the rest, or zero if that is only rounding error.
template <class T, class S>
double orthogonalise(const DenseIn<T, S>& x, const DenseIn<T, S>& rows, solver_scalar_t<T>* parts = nullptr) {
  double length = length_of(x);
  if (rows.extent(0) == 0 || !std::isfinite(length)) return length;
  // A pass that takes most of the vector leaves errors that are large beside the rest.
  for (int pass = 0; pass < 3; ++pass) {
    const DenseIn<T, S> along = conjugated(tenspan::matmul(rows, conjugated(x)));
    tenspan::gemm(-1, along, rows, 1, into(x));
    if (parts != nullptr) {
      const Tensor<T> found = to<Host>(along);
      for (std::int64_t row = 0; row < found.size(); ++row) parts[row] += found.data()[row];
    }
    const double before = std::exchange(length, length_of(x));
    if (length > before / 2) return length;
  }
  return 0;
}

/// Vectors with no pattern. They are the same in every run, and leave the user's generators alone.
class ProbeSource {
 public:
  template <class T>
  void fill(const Tensor<T>& x) {
    T* const elements = x.data();
    for (std::int64_t place = 0, size = x.size(); place < size; ++place) {
      state_ = state_ * 6364136223846793005U + 1442695040888963407U;
      elements[place] = static_cast<real_t<T>>(static_cast<double>(static_cast<std::int64_t>(state_)) * 0x1p-63);
    }
  }

  /// One of unit length.
  template <class T>
  Tensor<T> next(const char* op, std::int64_t size) {
    auto x = allocate_tensor<T, Host>(op, size, default_device);
    fill(x);
    divide_vector(x, length_of(x));
    return x;
  }

 private:
  std::uint64_t state_ = 1;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
