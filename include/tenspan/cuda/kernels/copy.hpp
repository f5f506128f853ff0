#pragma once

// Copies within a device. Only an element's size matters to them, and whether it is a bool.

#include <cstdint>
#include <cstdlib>

#include "tenspan/cuda/kernels/elementwise.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::gpu {

/// A value as it is. Storing it converts it as `static_cast` does.
struct Identity : OnAnything {
  TENSPAN_SCALAR_CALL(V, V value) { return value; }
};

/// The target is contiguous along `across`, and the source along `down`. Operand 0 is the target and 1 the source.
template <class T>
struct TransposeJob {
  static constexpr int tile = sizeof(T) <= 4 ? 64 : 32;
  /// Narrower tiles would be mostly empty.
  static constexpr int narrowest = 16;

  Cell<T>* target;
  const Cell<T>* source;
  /// Over the tiles, for the two operands and then for the first column and the first row.
  Indexer<4> tiles;
  std::int64_t columns;
  std::int64_t rows;
  Offsets<2> across;
  Offsets<2> down;
};

/// A block reads a tile along the source's lines and writes it along the target's.
template <class T>
TENSPAN_KERNEL(transpose_on_device, TransposeJob<T>) {
  constexpr int tile = TransposeJob<T>::tile;
  constexpr int lines_at_once = block_size / tile;
  // The odd number of words in a line spreads a column over all the banks.
  __shared__ Cell<T> staged[tile][tile + (sizeof(T) < 4 ? 4 / sizeof(T) : 1)];
  const Offsets<4> first = job.tiles.locate(blockIdx.x);
  const auto columns = static_cast<int>(smaller<std::int64_t>(job.columns - first[2], tile));
  const auto rows = static_cast<int>(smaller<std::int64_t>(job.rows - first[3], tile));
  const int along = thread_in_block() % tile;
  const int first_line = thread_in_block() / tile;

  TENSPAN_DEVICE_UNROLL
  for (int step = 0; step < tile; step += lines_at_once) {
    const int column = first_line + step;
    if (along < rows && column < columns) {
      staged[column][along] = job.source[first[1] + column * job.across[1] + along * job.down[1]];
    }
  }
  __syncthreads();
  TENSPAN_DEVICE_UNROLL
  for (int step = 0; step < tile; step += lines_at_once) {
    const int row = first_line + step;
    if (along < columns && row < rows)
      job.target[first[0] + row * job.down[0] + along * job.across[0]] = staged[along][row].copied();
  }
}

template <class T>
void transpose(int device, const LoopPlan& plan, Cell<T>* target, const Cell<T>* source) {
  constexpr int tile = TransposeJob<T>::tile;
  const LoopAxis& across = plan.axes[0];
  const LoopAxis& down = plan.axes[1];
  TransposeJob<T> job{target + plan.offsets[0], source + plan.offsets[1], {}, across.extent, down.extent,
                      strides_of<2>(across),    strides_of<2>(down)};
  job.tiles.add_outer(divide_up(across.extent, tile), {tile * across.strides[0], tile * across.strides[1], tile, 0});
  job.tiles.add_outer(divide_up(down.extent, tile), {tile * down.strides[0], tile * down.strides[1], 0, tile});
  for (int axis = 2; axis < plan.rank; ++axis)
    job.tiles.add_outer(plan.axes[axis].extent, strides_of<4>(plan.axes[axis]));
  launch(&transpose_on_device<T>, device, job.tiles.size(), job);
}

template <class T, class To, class From>
void copy(const TensorSpan<T, To>& target, const TensorSpan<const T, From>& source) {
  if (target.data() == source.data()) return;
  using Bits = bits_t<T>;
  const LoopPlan plan = plan_loop(target.shape(), {&target.layout(), &source.layout()});
  constexpr int narrowest = TransposeJob<Bits>::narrowest;
  if (plan.kind == LoopKind::transposed && plan.axes[0].extent >= narrowest && plan.axes[1].extent >= narrowest) {
    return transpose(target.device(), plan, cells(as_bits(target).data()), cells(as_bits(source).data()));
  }
  gpu::apply(Identity{}, as_bits(target), as_bits(source));
}

template <class T, class S>
void copy(const TensorSpan<T, S>& target, const Constant<T>& constant) {
  gpu::apply(Identity{}, as_bits(target), __builtin_bit_cast(Constant<bits_t<T>>, constant));
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::gpu
