#pragma once

// Products of integer and bool matrices, which cuBLAS lacks. A block makes one square tile of a result.

#include <cstdint>

#include "tenspan/core/matmul_plan.hpp"
#include "tenspan/cuda/kernels/elementwise.hpp"
#include "tenspan/cuda/kernels/reduce.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {
namespace gpu {

inline constexpr int product_tile = 1 << (block_bits / 2);

template <class T>
struct ProductJob {
  T* result;
  const T* left;
  const T* right;
  T alpha;
  T beta;
  /// Over the tiles, for those three operands and then for the first row and the first column.
  Indexer<5> tiles;
  LoopAxis rows;
  LoopAxis columns;
  LoopAxis depth;
};

template <class T>
TENSPAN_KERNEL(multiply_integers_on_device, ProductJob<T>) {
  __shared__ T left[product_tile][product_tile];
  __shared__ T right[product_tile][product_tile];
  const Offsets<5> first = job.tiles.locate(blockIdx.x);
  const int row = thread_in_block() / product_tile;
  const int column = thread_in_block() % product_tile;
  const bool has_row = first[3] + row < job.rows.extent;
  const bool has_column = first[4] + column < job.columns.extent;
  T sum = 0;
  for (std::int64_t start = 0; start < job.depth.extent; start += product_tile) {
    left[row][column] =
        has_row && start + column < job.depth.extent
            ? value_of(job.left + first[1] + row * job.rows.strides[1] + (start + column) * job.depth.strides[1])
            : T(0);
    right[row][column] =
        has_column && start + row < job.depth.extent
            ? value_of(job.right + first[2] + (start + row) * job.depth.strides[2] + column * job.columns.strides[2])
            : T(0);
    __syncthreads();
    for (int step = 0; step < product_tile; ++step) sum = plus(sum, times(left[row][step], right[step][column]));
    __syncthreads();
  }
  if (!has_row || !has_column) return;
  T& element = job.result[first[0] + row * job.rows.strides[0] + column * job.columns.strides[0]];
  element = plus(times(job.alpha, sum), job.beta != 0 ? times(job.beta, value_of(&element)) : T(0));
}

/// `alpha * sum + beta * before`, in the elements' own type.
template <class T>
struct ScaleAndAdd : OnAnything {
  TENSPAN_HOST_DEVICE T operator()(sum_t<T> sum, T before) const {
    return plus(times(alpha, static_cast<T>(sum)), times(beta, before));
  }

  T alpha;
  T beta;
};

/// Products of a row by a column would use one thread of each tile, so they run as a reduction.
template <class T>
void multiply_vectors(const char* op, int device, const MatmulLoop& loop, const ProductJob<T>& job) {
  const auto span_of = [&]<class U>(U* data, int operand) {
    LayoutBuilder layout;
    for (int axis = loop.batch.rank - 1; axis >= 0; --axis)
      layout.add(loop.batch.axes[axis].extent, loop.batch.axes[axis].strides[operand]);
    layout.add(operand == MatmulLoop::result ? 1 : loop.depth.extent, loop.depth.strides[operand]);
    return TensorSpan<U, Cuda>(data, layout.finish(op), device);
  };
  const auto result = span_of(job.result, MatmulLoop::result);
  const auto left = span_of(job.left, MatmulLoop::left);
  const Scratch<T> products(op, left.size(), device);
  const Scratch<sum_t<T>> sums(op, result.size(), device);
  gpu::apply(Multiply{}, products.span(left.shape()), left, span_of(job.right, MatmulLoop::right));
  reduce_kernel(Gpu{}, Sum<T>{}, AxisSet(op, -1, left.rank()), sums.span(result.shape()),
                products.span(left.shape()).const_tensor_span());
  if (job.beta != 0)
    return gpu::apply(ScaleAndAdd<T>{{}, job.alpha, job.beta}, result, sums.span(result.shape()), result);
  gpu::apply(ScaleAndAdd<T>{{}, job.alpha, job.beta}, result, sums.span(result.shape()), Constant<T>{});
}

}  // namespace gpu

/// `result = alpha * left * right + beta * result`, wrapping. A zero beta leaves the result unread.
template <Exact T, class S>
void matmul_kernel(Gpu /*backend*/, const char* op, const MatmulPlan& plan, compute_t<T> alpha,
                   const TensorSpan<const T, S>& left, const TensorSpan<const T, S>& right, compute_t<T> beta,
                   const TensorSpan<T, S>& result) {
  if (result.empty()) return;
  const MatmulLoop loop = plan_matmul_loop(plan, result.layout(), left.layout(), right.layout());
  gpu::ProductJob<T> job{result.data(), left.data(),  right.data(), alpha, beta, {},
                         loop.rows,     loop.columns, loop.depth};
  if (loop.rows.extent == 1 && loop.columns.extent == 1 && plan.depth > 0)
    return gpu::multiply_vectors(op, result.device(), loop, job);
  const auto add_tiles = [&](const LoopAxis& axis, int counter) {
    gpu::Offsets<5> strides = gpu::strides_of<5>(axis);
    strides[counter] = 1;
    for (std::int64_t& stride : strides.items) stride *= gpu::product_tile;
    job.tiles.add_outer(divide_up(axis.extent, gpu::product_tile), strides);
  };
  add_tiles(loop.columns, 4);
  add_tiles(loop.rows, 3);
  for (int axis = 0; axis < loop.batch.rank; ++axis) {
    job.tiles.add_outer(loop.batch.axes[axis].extent, gpu::strides_of<5>(loop.batch.axes[axis]));
  }
  gpu::launch(&gpu::multiply_integers_on_device<T>, result.device(), job.tiles.size(), job);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
