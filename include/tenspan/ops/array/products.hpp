#pragma once

// Products of arrays, which give arrays.

#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "tenspan/ops/array/elementwise.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// Makes each row of the result in registers, as a sum of the right operand's rows.
template <std::int64_t Rows, std::int64_t Depth, std::int64_t Columns, class T>
TENSPAN_INLINE void multiply_in_registers(T* result, const T* left, const T* right) {
  constexpr int lanes = static_cast<int>(common_divisor(Columns, register_lanes<T>));
  using Row = typename BuiltinVector<T, lanes>::type;
  const auto read = [&](std::int64_t step, std::int64_t column) {
    Row row;
    std::memcpy(&row, right + step * Columns + column, sizeof(row));
    return row;
  };
#if TENSPAN_X86 && !defined(__CUDACC__)
  // Hides where the weights came from. Spreading one over a register is cheaper from memory than from another register.
  if constexpr (Depth > 2) asm("" : "+r"(left) : "m"(*reinterpret_cast<const T(*)[Rows * Depth]>(left)));
#endif
  TENSPAN_UNROLL(16)
  for (std::int64_t place = 0; place < Rows * Columns; place += lanes) {
    const T* const weights = left + place / Columns * Depth;
    // Two chains, since a small product waits on its own sums.
    constexpr std::int64_t chains = Depth >= 4 ? 2 : 1;
    Row sums[chains];
    TENSPAN_UNROLL(16)
    for (std::int64_t step = 0; step < Depth; ++step) {
      const Row term = weights[step] * read(step, place % Columns);
      sums[step % chains] = step < chains ? term : sums[step % chains] + term;
    }
    const Row sum = chains == 1 ? sums[0] : sums[0] + sums[chains - 1];
    std::memcpy(result + place, &sum, sizeof(sum));
  }
}

template <class Result, std::int64_t Depth, std::int64_t Columns, class T>
TENSPAN_ANYWHERE constexpr Result multiply_arrays(const T* left, const T* right) {
  if constexpr (TENSPAN_SIMD && std::floating_point<T> && Columns % 2 == 0) {
    if (!__builtin_is_constant_evaluated()) {
      Result result;
      multiply_in_registers<Result::size() / Columns, Depth, Columns>(result.data(), left, right);
      return result;
    }
  }
  return tabulate_array<Result>([&](std::int64_t position) {
    const T* const row = left + position / Columns * Depth;
    const T* const column = right + position % Columns;
    auto sum = times(compute_t<T>(row[0]), compute_t<T>(column[0]));
    TENSPAN_UNROLL(16)
    for (std::int64_t step = 1; step < Depth; ++step)
      sum = multiply_add(compute_t<T>(row[step]), compute_t<T>(column[step * Columns]), sum);
    return sum;
  });
}

/// A vector or a matrix.
template <class A>
concept FlatArray = is_array<A> && (A::rank() == 1 || A::rank() == 2);

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The product of two matrices or vectors, as for tensors.
template <class T, std::int64_t... Left, class U, std::int64_t... Right>
  requires detail::FlatArray<Array<T, Left...>> && detail::FlatArray<Array<U, Right...>>
TENSPAN_ANYWHERE constexpr auto matmul(const Array<T, Left...>& a, const Array<U, Right...>& b) {
  using A = Array<T, Left...>;
  using B = Array<U, Right...>;
  constexpr std::int64_t rows = A::extent(0);
  constexpr std::int64_t columns = B::rank() == 2 ? B::extent(-1) : 1;
  using Result =
      std::conditional_t<B::rank() == 2, std::conditional_t<A::rank() == 2, Array<T, rows, columns>, Array<T, columns>>,
                         std::conditional_t<A::rank() == 2, Array<T, rows>, Array<T>>>;
  constexpr bool fits = A::extent(-1) == B::extent(0);
  static_assert(fits, "cannot multiply these arrays: their inner extents differ");
  if constexpr (!fits || !std::same_as<T, U>) {
    [[maybe_unused]] constexpr bool same_type = !fits || detail::arrays_hold<T, B>();
    return Result();
  } else if constexpr (columns == 1 && A::rank() == 2 && rows % 2 == 0) {
    // As a row, the result fills registers.
    return detail::multiply_arrays<Result, B::extent(0), rows>(b.data(), a.transpose().data());
  } else {
    return detail::multiply_arrays<Result, B::extent(0), columns>(a.data(), b.data());
  }
}

/// The same.
template <class T, std::int64_t... Left, class U, std::int64_t... Right>
  requires detail::FlatArray<Array<T, Left...>> && detail::FlatArray<Array<U, Right...>>
TENSPAN_ANYWHERE constexpr auto dot(const Array<T, Left...>& a, const Array<U, Right...>& b) {
  return tenspan::matmul(a, b);
}

/// Every product of an element of `a` with one of `b`, as a matrix.
template <class T, std::int64_t... Left, class U, std::int64_t... Right>
TENSPAN_ANYWHERE constexpr auto outer(const Array<T, Left...>& a, const Array<U, Right...>& b) {
  return tenspan::matmul(tenspan::reshape<(1 * ... * Left), 1>(a), tenspan::reshape<1, (1 * ... * Right)>(b));
}

/// The cross product of the vectors along the last axis, which has three elements. Leading axes broadcast.
template <class T, std::int64_t... Left, class U, std::int64_t... Right>
TENSPAN_ANYWHERE constexpr auto cross(const Array<T, Left...>& a, const Array<U, Right...>& b) {
  using A = Array<T, Left...>;
  using B = Array<U, Right...>;
  constexpr bool are_triples = detail::extent_from_end<A>(0) == 3 && detail::extent_from_end<B>(0) == 3;
  static_assert(are_triples, "cross needs arrays whose last extent is 3");
  static_assert(!are_triples || detail::ArrayBroadcast<A, B>::fits(), "the shapes of these arrays do not broadcast");
  using Result = detail::broadcast_array_t<T, A, B>;
  if constexpr (are_triples && detail::arrays_hold<T, B>()) {
    return detail::tabulate_array<Result>([&](std::int64_t position) {
      const auto term = [&](int from_a, int from_b) {
        const std::int64_t start = position - position % 3;
        return detail::times(detail::broadcast_element<T, Result>("cross", a, start + (position + from_a) % 3),
                             detail::broadcast_element<T, Result>("cross", b, start + (position + from_b) % 3));
      };
      return detail::minus(term(1, 2), term(2, 1));
    });
  } else {
    return Result();
  }
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
