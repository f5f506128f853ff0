#pragma once

// Writing at positions that a tensor gives. The indices are sorted first, so that one thread applies all the updates of
// an element in their order, and the result has the very bits that it has on the CPU. Only integer sums, whose order
// does not matter, are atomic.

#include <concepts>
#include <cstdint>

#include "tenspan/core/function_ref.hpp"
#include "tenspan/core/indexed_axis.hpp"
#include "tenspan/cuda/kernels/sort_lines.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {
namespace gpu {

/// An index as a place counted from the start, or as the extent if it is out of range.
struct ToPlace {
  template <std::integral Index>
  TENSPAN_HOST_DEVICE std::uint64_t operator()(Index index) const {
    return static_cast<std::uint64_t>(axis.contains(index) ? IndexedAxis{0, axis.extent, 1}.offset(index)
                                                           : axis.extent);
  }

  IndexedAxis axis;
};

template <class T>
struct ScatterJob {
  Cell<T>* target;
  /// Sorted along the axis, and beside each, where along the axis its value is.
  const std::uint64_t* places;
  const std::uint64_t* origins;
  const Cell<T>* values;
  /// For the target, the places, the values, which stand still along the axis, and the position on that.
  Indexer<4> updates;
  IndexedAxis axis;
  std::int64_t length;
  std::int64_t place_stride;
  std::int64_t value_stride;
};

/// The thread at the start of a run of equal places applies the run. If it only overwrites, the one at its end does.
template <class Combine, class T>
TENSPAN_KERNEL(scatter_on_device, ScatterJob<T>) {
  constexpr bool overwrites = !std::same_as<Combine, Add>;
  if (thread_in_grid() >= job.updates.size()) return;
  const Offsets<4> offsets = job.updates.locate(thread_in_grid());
  const std::uint64_t place = job.places[offsets[1]];
  const auto is_in_run = [&](std::int64_t ahead) {
    const std::int64_t position = offsets[3] + ahead;
    return position >= 0 && position < job.length && job.places[offsets[1] + ahead * job.place_stride] == place;
  };
  const auto value_at = [&](std::int64_t ahead) {
    const auto origin = static_cast<std::int64_t>(job.origins[offsets[1] + ahead * job.place_stride]);
    return job.values[offsets[2] + origin * job.value_stride];
  };
  if (!job.axis.contains(place) || is_in_run(overwrites ? 1 : -1)) return;
  Cell<T>& element = job.target[offsets[0] + job.axis.offset(place)];
  if constexpr (overwrites) {
    element = value_at(0).copied();
  } else {
    Cell<T> total = element;
    for (std::int64_t ahead = 0; is_in_run(ahead); ++ahead)
      total = Cell<T>::of(Combine{}(total.get(), value_at(ahead).get()));
    element = total;
  }
}

template <class Combine, class T, class Index, class S>
void scatter_in_order(const char* op, FunctionRef<void()> start, const IndexedAxis& axis,
                      const TensorSpan<T, S>& target, const TensorSpan<const Index, S>& indices,
                      const TensorSpan<const T, S>& values) {
  const Scratch<std::uint64_t> places(op, indices.size(), target.device());
  gpu::apply(ToPlace{axis}, places.span(indices.shape()), indices);
  const std::int64_t length = indices.shape()[axis.axis];
  const SortedLines<std::uint64_t> sorted(op, places.span(indices.shape()).const_tensor_span(), axis.axis, length,
                                          Payload::position);
  const Layout order = sorted.keys().layout();
  const Layout spread = broadcast_layout(op, values.layout(), target.shape());
  const Layout still(op, spread.shape(), spread.strides().with(axis.axis, 0));
  const Layout positions = broadcast_layout(op, Layout(op, {length}), target.shape().without(axis.axis).joined(length));
  const Layout numbered = move_axis_layout(positions, -1, axis.axis);
  const LoopPlan plan = plan_ordered_loop(target.shape(), {&target.layout(), &order, &still, &numbered});
  start();
  launch(&scatter_on_device<Combine, device_t<T>>, target.device(), blocks_for(target.size()),
         ScatterJob<device_t<T>>{cells(target.data()), sorted.keys().data(), sorted.payloads().data(),
                                 cells(values.data()), Indexer<4>(plan), axis, length, order.strides()[axis.axis],
                                 spread.strides()[axis.axis]});
}

template <class Word, class Index>
struct AtomicAddJob {
  Word* target;
  const Index* indices;
  const Word* values;
  /// For those three.
  Indexer<3> updates;
  IndexedAxis axis;
};

template <class Word, class Index>
TENSPAN_KERNEL(add_atomically_on_device, AtomicAddJob<Word, Index>) {
  if (thread_in_grid() >= job.updates.size()) return;
  const Offsets<3> offsets = job.updates.locate(thread_in_grid());
  const Index index = job.indices[offsets[1]];
  if (job.axis.contains(index)) atomicAdd(job.target + offsets[0] + job.axis.offset(index), job.values[offsets[2]]);
}

template <class T, class Index, class S>
void add_atomically(const IndexedAxis& axis, const TensorSpan<T, S>& target, const TensorSpan<const Index, S>& indices,
                    const TensorSpan<const T, S>& values) {
  using Word = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  const LoopPlan plan = plan_ordered_loop(target.shape(), {&target.layout(), &indices.layout(), &values.layout()});
  launch(&add_atomically_on_device<Word, Index>, target.device(), blocks_for(target.size()),
         AtomicAddJob<Word, Index>{reinterpret_cast<Word*>(target.data()), indices.data(),
                                   reinterpret_cast<const Word*>(values.data()), Indexer<3>(plan), axis});
}

}  // namespace gpu

/// `target[index] = combine(target[index], value)`, wherever the index is in range. `start()` gives the target its
/// first values, once nothing more can fail.
template <class Combine, class T, class Index, class S>
void scatter_kernel(Gpu /*backend*/, const char* op, FunctionRef<void()> start, Combine /*combine*/,
                    const IndexedAxis& axis, const TensorSpan<T, S>& target, const TensorSpan<const Index, S>& indices,
                    const TensorSpan<const T, S>& values) {
  if (target.empty() || axis.extent == 0) return start();
  if constexpr (!std::same_as<Combine, Add>) {
    const TensorSpan<const Index, Cuda> places(indices.data(), indices.layout(), indices.device());
    gpu::scatter_in_order<Combine>(op, start, axis, gpu::as_bits(target), places, gpu::as_bits(values));
  } else if constexpr (Integer<T> && sizeof(T) >= 4) {
    start();
    gpu::add_atomically(axis, target, indices, values);
  } else {
    gpu::scatter_in_order<Combine>(op, start, axis, target, indices, values);
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
