#pragma once

// A stable merge sort of the lines along an axis. Blocks sort tiles, which hold several short lines or part of a long
// one, and passes of merging follow. Where only the first entries are wanted, each run keeps no more than those.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "tenspan/cuda/kernels/elementwise.hpp"
#include "tenspan/cuda/kernels/merge.hpp"
#include "tenspan/cuda/kernels/teams.hpp"
#include "tenspan/math/functions.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::gpu {

/// What goes with each key. Positions may also be wanted in falling order of their keys.
enum class Payload : std::uint8_t { value, position, position_of_largest };

template <class T>
using sort_word_t = unsigned_t<(sizeof(T) > 4 ? 8 : 4)>;

template <class T>
struct SortJob {
  using Word = sort_word_t<T>;

  /// The line and the position in it of a slot of this block's tile.
  [[nodiscard]] __device__ Offsets<2> locate(int slot) const {
    const std::int64_t line =
        std::int64_t{blockIdx.x / runs_per_line} * (sort_tile >> width_bits) + (slot >> width_bits);
    return {line, std::int64_t{blockIdx.x % runs_per_line} * sort_tile + (slot & ((1 << width_bits) - 1))};
  }

  /// Where there is no element, an entry that stays behind all that come before it.
  [[nodiscard]] __device__ Entry<Word> entry_at(int slot) const {
    const Offsets<2> place = locate(slot);
    if (place[0] >= lines.size() || place[1] >= length) return {highest<Word>, 0};
    const T value = value_of(source + lines.locate(place[0])[0] + place[1] * stride);
    const Word key = to_tying_key(value);
    return {payload == Payload::position_of_largest ? ~key : key,
            payload == Payload::value ? Word{bit_cast<sort_key_t<T>>(value)} : static_cast<Word>(place[1])};
  }

  Entries<Word> target;
  const T* source;
  Indexer<1> lines;
  std::int64_t length;
  std::int64_t stride;
  Payload payload;
  /// A tile holds runs of this power of two.
  int width_bits;
  unsigned runs_per_line;
  Runs runs;
};

/// Odd-even transposition, which is stable, within each piece of `width` entries.
template <class Word>
__device__ __forceinline__ void sort_in_registers(EntryRun<Word>& run, int width) {
  TENSPAN_DEVICE_NO_UNROLL
  for (int round = 0; round < smaller(width, sort_run); round += 2) {
    TENSPAN_DEVICE_UNROLL
    for (int step = 1; step < sort_run; ++step) {
      const int later = step <= sort_run / 2 ? 2 * step - 1 : 2 * step - sort_run;
      const Entry<Word> one = run[later - 1];
      const Entry<Word> other = run[later];
      const bool swaps = (later & (width - 1)) != 0 && other.key < one.key;
      run[later - 1] = swaps ? other : one;
      run[later] = swaps ? one : other;
    }
  }
}

template <class T>
TENSPAN_KERNEL(sort_tiles_on_device, SortJob<T>) {
  using Word = sort_word_t<T>;
  __shared__ SortTile<Word> tile;
  const int width = 1 << job.width_bits;
  const int own = thread_in_block() * sort_run;
  for (int slot = thread_in_block(); slot < sort_tile; slot += block_size) tile[slot] = job.entry_at(slot);
  __syncthreads();
  EntryRun<Word> run;
  TENSPAN_DEVICE_UNROLL
  for (int index = 0; index < sort_run; ++index) run[index] = tile[own + index];
  sort_in_registers(run, width);
  tile.replace(run);
  for (int half = sort_run; half < width; half *= 2) {
    const int begin = own & ~(2 * half - 1);
    tile.replace(tile.merged(begin, begin + half, begin + 2 * half, own - begin));
  }
  for (int slot = thread_in_block(); slot < sort_tile; slot += block_size) {
    const Offsets<2> place = job.locate(slot);
    const int rank = slot & (width - 1);
    if (place[0] >= job.lines.size() || place[1] >= job.length || rank >= job.runs.run_length) continue;
    job.target.set(place[0] * job.runs.line_length + blockIdx.x % job.runs_per_line * job.runs.run_length + rank,
                   tile[slot]);
  }
}

/// The first `wanted` entries of each line of a source that is not empty, in scratch memory.
template <class Word>
class SortedLines {
 public:
  template <class T, class S>
  SortedLines(const char* op, const TensorSpan<const T, S>& source, std::int64_t axis, std::int64_t wanted,
              Payload payload)
      : axis_(axis), shape_(source.shape().without(axis).joined(wanted)), device_(source.device()) {
    const std::int64_t length = source.shape()[axis];
    if (sizeof(Word) == 4 && payload != Payload::value && length > std::int64_t{1} << 32) {
      fail<ShapeError>("{}: on CUDA, the axis of shape {} may have at most 2^32 elements", op, source.shape());
    }
    const std::int64_t lines = source.size() / length;
    const std::int64_t width = std::min<std::int64_t>(power_above(length), sort_tile);
    Runs runs = Runs{length, width}.cut_to(wanted);
    const std::int64_t room = lines * runs.line_length;
    scratch_ = Scratch<Word>(op, checked_multiply(op, room, runs.count() > 1 ? 4 : 2), device_);
    sorted_ = {scratch_.data(), scratch_.data() + room};
    const Layout* const layouts[] = {&source.layout()};
    const Indexer<1> starts(plan_ordered_loop(source.shape().with(axis, 1), layouts));
    launch(&sort_tiles_on_device<T>, device_, divide_up(lines, sort_tile / width) * runs.count(),
           SortJob<T>{sorted_, source.data(), starts, length, source.strides()[axis], payload,
                      std::countr_zero(static_cast<std::uint64_t>(width)), static_cast<unsigned>(runs.count()), runs});
    if (runs.count() == 1) return;
    for (Entries<Word> spare{sorted_.payloads + room, sorted_.payloads + 2 * room}; runs.count() > 1;
         std::swap(sorted_, spare)) {
      runs = merge_pairs(device_, spare, sorted_, lines, runs, wanted);
    }
  }

  /// Each has the source's shape, but for the extent of the axis.
  [[nodiscard]] TensorSpan<const Word, Cuda> keys() const { return view(sorted_.keys); }
  [[nodiscard]] TensorSpan<const Word, Cuda> payloads() const { return view(sorted_.payloads); }

 private:
  [[nodiscard]] TensorSpan<const Word, Cuda> view(const Word* words) const {
    return TensorSpan<const Word, Cuda>(words, Layout("sort", shape_), device_).moveaxis(-1, axis_);
  }

  std::int64_t axis_;
  Shape shape_;
  int device_;
  Scratch<Word> scratch_;
  Entries<Word> sorted_{};
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD::gpu
