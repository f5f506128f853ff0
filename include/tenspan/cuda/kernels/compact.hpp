#pragma once

// Selection by a mask, in order: each block counts what it keeps, the counts are summed, and each block then writes.

#include <cstdint>

#include "tenspan/cuda/kernels/scan.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {
namespace gpu {

/// The neighbouring positions that one thread looks at.
inline constexpr int compaction_run = 8;

template <class T, class M>
struct CompactJob {
  Cell<T>* target;
  std::int64_t target_stride;
  std::int64_t target_size;
  const Cell<M>* mask;
  /// Null where the positions themselves are wanted.
  const Cell<T>* source;
  /// In row-major order, for the mask and the source.
  Indexer<2> elements;
  /// For each block: first what it keeps, and then what it and those before it keep.
  std::int64_t* counts;
  bool only_counts;
};

template <class T, class M>
TENSPAN_KERNEL(compact_on_device, CompactJob<T, M>) {
  const std::int64_t first = thread_in_grid() * compaction_run;
  unsigned flags = 0;
  int count = 0;
  for (int index = 0; index < compaction_run && first + index < job.elements.size(); ++index) {
    const bool kept = truth(job.mask[job.elements.locate(first + index)[0]].get());
    flags |= unsigned{kept} << index;
    count += int{kept};
  }
  const Teams block = Teams::whole_block();
  const TeamScan<int> counted = block.scan(count, Add{});
  if (job.only_counts) {
    if (block.member() == 0) job.counts[blockIdx.x] = counted.total;
    return;
  }
  std::int64_t place = job.counts[blockIdx.x] - counted.total + (block.member() > 0 ? counted.before : 0);
  for (int index = 0; index < compaction_run && place < job.target_size; ++index) {
    if (((flags >> index) & 1U) == 0) continue;
    Cell<T>& cell = job.target[place++ * job.target_stride];
    if (job.source != nullptr) {
      cell = job.source[job.elements.locate(first + index)[1]].copied();
    } else if constexpr (std::same_as<T, std::uint64_t>) {
      cell = Cell<T>::of(first + index);
    }
  }
}

/// The target has one axis, and just as many elements as the mask keeps.
template <class T, class M, class S>
void compact(const char* op, const TensorSpan<T, Cuda>& target, const TensorSpan<const M, S>& mask, const T* source,
             const Layout* source_layout) {
  if (target.empty()) return;
  const std::int64_t blocks = blocks_for(divide_up(mask.size(), compaction_run));
  const Scratch<std::int64_t> counts(op, blocks, target.device());
  CompactJob<device_t<T>, device_t<M>> job{
      cells(target.data()), target.strides()[0],
      target.size(),        cells(mask.data()),
      cells(source),        Indexer<2>(plan_ordered_loop(mask.shape(), {&mask.layout(), source_layout})),
      counts.data(),        true};
  launch(&compact_on_device<device_t<T>, device_t<M>>, target.device(), blocks, job);
  scan_kernel(Gpu{}, op, Sum<std::int64_t>{}, 0, counts.span(blocks), counts.span(blocks).const_tensor_span());
  job.only_counts = false;
  launch(&compact_on_device<device_t<T>, device_t<M>>, target.device(), blocks, job);
}

}  // namespace gpu

/// The elements of the source where a mask of its shape is true.
template <class T, class S>
void extract_kernel(Gpu /*backend*/, const TensorSpan<T, S>& target, const TensorSpan<const bool, S>& mask,
                    const TensorSpan<const T, S>& source) {
  gpu::compact("extract", gpu::as_bits(target), mask, gpu::as_bits(source).data(), &source.layout());
}

/// The row-major positions of the elements that are not zero.
template <class T, class S>
void nonzero_kernel(Gpu /*backend*/, const TensorSpan<std::int64_t, S>& target, const TensorSpan<const T, S>& source) {
  gpu::compact<std::uint64_t>("nonzero", gpu::as_bits(target), source, nullptr, nullptr);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
