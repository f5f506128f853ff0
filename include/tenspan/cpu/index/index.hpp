#pragma once

// Kernels that read or write at positions given by a tensor. An op first brings all its operands to one shape, with the
// indexed operand standing still along the indexed axis, so that one loop serves take, gather and scatter alike.

#include <concepts>
#include <cstdint>

#include "tenspan/cpu/index/loops.hpp"

namespace tenspan::detail {

template <class Index>
inline constexpr bool is_usual_index = OneOf<Index, std::int32_t, std::int64_t>;

template <class Index>
struct CheckIndicesLoop {
  static constexpr Builds builds = plain_loops<Index>;
  void (*run)(const char* op, const IndexedAxis& axis, const TensorSpan<const Index>& indices);
};

enum class Indexing : std::uint8_t { gather, overwrite, add };

template <Indexing Kind, class T, class Index>
struct IndexingLoop {
  static constexpr Builds builds = plain_loops<T>.only_if(is_usual_index<Index>);
  void (*run)(const IndexedAxis& axis, const TensorSpan<T>& target, const TensorSpan<const Index>& indices,
              const TensorSpan<const T>& source);
};

template <class T>
struct ExtractLoop {
  static constexpr Builds builds = plain_loops<T>;
  void (*run)(const TensorSpan<T>& target, const TensorSpan<const bool>& mask, const TensorSpan<const T>& source);
};

template <class T>
struct NonzeroLoop {
  static constexpr Builds builds = plain_loops<T>;
  void (*run)(const TensorSpan<std::int64_t>& target, const TensorSpan<const T>& source);
};

inline namespace TENSPAN_BUILD {

template <class Index>
constexpr CheckIndicesLoop<Index> fill(Target /*target*/, CheckIndicesLoop<Index> /*entry*/) {
  return {&check_each_index<Index>};
}

template <Indexing Kind, class T, class Index>
constexpr IndexingLoop<Kind, T, Index> fill(Target /*target*/, IndexingLoop<Kind, T, Index> /*entry*/) {
  if constexpr (Kind == Indexing::gather) {
    return {&gather_elements<T, Index>};
  } else {
    return {&scatter_elements<std::conditional_t<Kind == Indexing::add, Add, Overwrite>, T, Index>};
  }
}

template <class T>
constexpr ExtractLoop<T> fill(Target /*target*/, ExtractLoop<T> /*entry*/) {
  return {&extract_elements<T>};
}

template <class T>
constexpr NonzeroLoop<T> fill(Target /*target*/, NonzeroLoop<T> /*entry*/) {
  return {&list_nonzero<T>};
}

/// Throws IndexError unless every index names a place on the axis, from its start or from its end.
template <class Index, class S>
void check_indices_kernel(Cpu /*backend*/, const char* op, const IndexedAxis& axis,
                          const TensorSpan<const Index, S>& indices) {
  chosen<CheckIndicesLoop<Index>>().run(op, axis, on_host(indices));
}

/// `target = source[index]`, for indices that have been checked.
template <class T, class Index, class S>
void gather_kernel(Cpu /*backend*/, const IndexedAxis& axis, const TensorSpan<T, S>& target,
                   const TensorSpan<const Index, S>& indices, const TensorSpan<const T, S>& source) {
  chosen<IndexingLoop<Indexing::gather, T, Index>>().run(axis, on_host(target), on_host(indices), on_host(source));
}

/// `target[index] = combine(target[index], value)`, for indices that have been checked. It runs in row-major order on
/// one thread, so that repeated indices always give the same result. `start()` gives the target its first values,
/// once nothing more can fail.
template <OneOf<Add, Overwrite> Combine, class T, class Index, class S>
void scatter_kernel(Cpu /*backend*/, const char* /*op*/, FunctionRef<void()> start, Combine /*combine*/,
                    const IndexedAxis& axis, const TensorSpan<T, S>& target, const TensorSpan<const Index, S>& indices,
                    const TensorSpan<const T, S>& values) {
  if constexpr (TENSPAN_HOST_PASS) {
    const auto& loop =
        chosen<IndexingLoop<std::same_as<Combine, Add> ? Indexing::add : Indexing::overwrite, T, Index>>();
    start();
    loop.run(axis, on_host(target), on_host(indices), on_host(values));
  }
}

/// The elements of the source where a mask of its shape is true.
template <class T, class S>
void extract_kernel(Cpu /*backend*/, const TensorSpan<T, S>& target, const TensorSpan<const bool, S>& mask,
                    const TensorSpan<const T, S>& source) {
  chosen<ExtractLoop<T>>().run(on_host(target), on_host(mask), on_host(source));
}

/// The row-major positions of the elements that are not zero.
template <class T, class S>
void nonzero_kernel(Cpu /*backend*/, const TensorSpan<std::int64_t, S>& target, const TensorSpan<const T, S>& source) {
  if constexpr (TENSPAN_HOST_PASS) chosen<NonzeroLoop<T>>().run(on_host(target), on_host(source));
}

}  // namespace TENSPAN_BUILD

}  // namespace tenspan::detail
