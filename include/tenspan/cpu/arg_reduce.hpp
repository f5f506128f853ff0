#pragma once

#include <algorithm>
#include <cstdint>

#include "tenspan/cpu/reduce.hpp"

namespace tenspan::detail::inline TENSPAN_ISA {

/// The typed loops of argmax or argmin.
template <bool Largest, class T>
struct ArgLoops {
  using Rule = ArgExtreme<Largest, T>;
  using Value = comparable_t<T>;
  using V = Batch<Value>;

  /// The best so far; a negative position means that nothing has been seen.
  struct State {
    Value value;
    std::int64_t position;

    void offer(const State& later) {
      if (position < 0 || Rule::beats(later.value, value)) *this = later;
    }
  };

  static ReductionPass pass() {
    return {nullptr, sizeof(State), sizeof(std::int64_t), &start, &fold_rows, &fold_columns, &merge, &finish};
  }

  static void start(void* states, std::int64_t count) { std::fill_n(static_cast<State*>(states), count, State{0, -1}); }

  /// Tracking positions lane by lane would triple the work. So this finds the best stretch by value alone, and then
  /// searches only that one.
  static State best_in_row(const T* data, std::int64_t count) {
    constexpr std::int64_t stretch = 32 * V::size;
    State best{0, -1};
    for (std::int64_t first = 0; first < count; first += stretch) {
      const Value value =
          FoldLoops<Extreme<Largest, T>, T>::fold_row({}, data + first, std::min(stretch, count - first), 0);
      const bool better = either(first == 0, Rule::beats(value, best.value));
      best.position += (first - best.position) * static_cast<int>(better);
      best.value = Extreme<Largest, T>::combine(first == 0 ? value : best.value, value);
    }
    const auto matches = [&](auto values) {
      return any_lane(either(values == decltype(values)(best.value), is_nan(values)));
    };
    while (best.position + V::size <= count && !matches(load<V>(data + best.position))) best.position += V::size;
    while (best.position + 1 < count && !matches(load<Value>(data + best.position))) ++best.position;
    return best;
  }

  static void fold_rows(const void* /*reducer*/, const ReductionBlock& block) {
    for (std::int64_t row = 0; row < block.rows; ++row) {
      const State best = best_in_row(static_cast<const T*>(block.data) + row * block.row_stride, block.columns);
      static_cast<State*>(block.states)[row].offer({best.value, block.position + best.position});
    }
  }

  /// Row numbers are held as values of the element's own width, in which even the narrowest can count a leaf's rows.
  static void fold_columns(const void* /*reducer*/, const ReductionBlock& given) {
    static_assert(reduction_leaf_rows <= 128);
    constexpr std::size_t widest = reduction_state_bytes / sizeof(State);
    Value best[widest];
    Value best_row[widest];
    const ReductionBlock block = given;
    for (std::int64_t row = 0; row < block.rows; ++row) {
      const T* data = static_cast<const T*>(block.data) + row * block.row_stride;
      for_each_vector<V>(block.columns, [&]<class W>(W, std::int64_t column) {
        const W value = load<W>(data + column);
        const W held = row == 0 ? value : load<W>(best + column);
        const W held_row = row == 0 ? W(0) : load<W>(best_row + column);
        const auto better = Rule::beats(value, held);
        store(best + column, choose(better, value, held));
        store(best_row + column, choose(better, W(static_cast<Value>(row)), held_row));
      });
    }
    for (std::int64_t column = 0; column < block.columns && block.rows > 0; ++column) {
      static_cast<State*>(block.states)[column].offer(
          {best[column], block.position + static_cast<std::int64_t>(best_row[column])});
    }
  }

  static void merge(void* states, const void* later, std::int64_t count) {
    for (std::int64_t index = 0; index < count; ++index) {
      static_cast<State*>(states)[index].offer(static_cast<const State*>(later)[index]);
    }
  }

  static void finish(const void* /*reducer*/, const void* states, const void* /*centers*/, std::int64_t count,
                     std::int64_t /*reduced*/, void* results, std::int64_t stride) {
    for (std::int64_t index = 0; index < count; ++index) {
      static_cast<std::int64_t*>(results)[index * stride] = static_cast<const State*>(states)[index].position;
    }
  }
};

/// Finds positions among `axes`, which are not empty, counted in row-major order.
template <bool Largest, class T, class S>
void reduce_kernel(Cpu /*backend*/, const ArgExtreme<Largest, T>& /*reducer*/, AxisSet axes,
                   const TensorSpan<std::int64_t, S>& target, const TensorSpan<const T, S>& source) {
  const ReductionPass passes[] = {ArgLoops<Largest, T>::pass()};
  run_reduction(passes, ReductionOrder::row_major, axes, raw_operand(source), target.data(), target.layout());
}

}  // namespace tenspan::detail::inline TENSPAN_ISA
