#pragma once

// Products of a compressed matrix and a dense one, for dense operands of two axes and any strides.

#include <concepts>
#include <cstdint>

#include "tenspan/cpu/copy/copy.hpp"
#include "tenspan/cpu/elementwise/elementwise.hpp"
#include "tenspan/cpu/sparse/gather_sum.hpp"

namespace tenspan::detail {

template <class T, class Index>
struct ScatterSumLoop {
  static constexpr Builds builds = simd_loops<T>.only_if(is_usual_sparse<T, Index>);
  void (*run)(const CompressedSpan<T, Index>& left, Strided<const T> right, std::int64_t columns, compute_t<T>* result,
              std::int64_t stride);
};

}  // namespace tenspan::detail

#define TENSPAN_LOOPS "tenspan/cpu/sparse/scatter_sum.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class T, class S>
bool has_contiguous_rows(const TensorSpan<T, S>& matrix) {
  return matrix.shape()[1] == 1 || matrix.strides()[1] == 1;
}

/// A matrix in scratch memory.
template <class T, class S>
class ScratchMatrix {
 public:
  ScratchMatrix(const char* op, const Shape& shape) : layout_(op, shape), room_(op, layout_.size()) {}

  [[nodiscard]] TensorSpan<T, S> span() const { return {room_.data(), layout_, 0}; }

 private:
  Layout layout_;
  Scratch<T> room_;
};

/// Calls `use(matrix)` with the source, which is first copied if it `may_pack` and its rows are not contiguous.
template <class T, class S>
void with_rows_of(const char* op, const TensorSpan<const T, S>& source, bool may_pack,
                  FunctionRef<void(Strided<const T>)> use) {
  if (has_contiguous_rows(source) || !may_pack) return use({source.data(), source.strides()[0], source.strides()[1]});
  const ScratchMatrix<T, S> packed(op, source.shape());
  copy_kernel(Cpu{}, packed.span(), source);
  use({packed.span().data(), source.shape()[1], 1});
}

/// Calls `fill(data, row stride)` to write a target as contiguous rows of `Filled`.
template <class Filled, class T, class S>
void fill_rows_of(const char* op, const TensorSpan<T, S>& target, FunctionRef<void(Filled*, std::int64_t)> fill) {
  if constexpr (std::same_as<Filled, T>) {
    if (has_contiguous_rows(target)) return fill(target.data(), target.strides()[0]);
  }
  const ScratchMatrix<Filled, S> packed(op, target.shape());
  fill(packed.span().data(), target.shape()[1]);
  if constexpr (std::same_as<Filled, T>) {
    copy_kernel(Cpu{}, target, packed.span().const_tensor_span());
  } else {
    elementwise_kernel(Cpu{}, Convert<T>{}, target, packed.span().const_tensor_span());
  }
}

/// `result = left * right`, where null values stand for ones, and a line's indices may be unsorted or repeated.
template <class T, class Index, class S>
void gather_sum_kernel(Cpu /*backend*/, const char* op, const CompressedSpan<T, Index>& left,
                       const TensorSpan<const T, S>& right, const TensorSpan<T, S>& result) {
  if constexpr (TENSPAN_HOST_PASS) {
    if (result.empty()) return;
    const bool reads_much = 4 * left.lines.entries >= left.width;
    with_rows_of<T>(op, right, reads_much, [&](Strided<const T> rows) {
      fill_rows_of<T>(op, result, [&](T* data, std::int64_t stride) {
        chosen<GatherSumDriver<T, Index>>().run(op, left, rows, result.shape()[1], data, stride);
      });
    });
  }
}

/// `result = left * right`, or the same with the transpose of `left`.
template <class T, class Index, class S>
void sparse_matmul_kernel(Cpu backend, const char* op, const CompressedSpan<T, Index>& left, bool transposed,
                          const TensorSpan<const T, S>& right, const TensorSpan<T, S>& result) {
  if constexpr (TENSPAN_HOST_PASS) {
    if (!transposed || result.empty()) return gather_sum_kernel(backend, op, left, right, result);
    with_rows_of<T>(op, right, true, [&](Strided<const T> rows) {
      fill_rows_of<compute_t<T>>(op, result, [&](compute_t<T>* data, std::int64_t stride) {
        chosen<ScatterSumLoop<T, Index>>().run(left, rows, result.shape()[1], data, stride);
      });
    });
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
