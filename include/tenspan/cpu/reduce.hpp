#pragma once

#include <algorithm>
#include <cstdint>

#include "tenspan/cpu/reduce_driver.hpp"
#include "tenspan/math/reducers.hpp"

namespace tenspan::detail::inline TENSPAN_ISA {

template <class Reducer>
concept Centered = requires { typename Reducer::Center; };

/// The typed loops of a reducer on elements of type `T`.
template <class Reducer, class T>
struct FoldLoops {
  using Input = typename Reducer::Input;
  using State = typename Reducer::State;
  using Result = typename Reducer::Result;
  template <class V>
  using StateOf = std::conditional_t<is_batch<V>, V, State>;

  static ReductionPass pass(const Reducer& reducer) {
    return {&reducer, sizeof(State), sizeof(Result), &start, &fold_rows, &fold_columns, &merge, &finish};
  }

  /// Folds `Count` vectors that lie `stride` apart, pairwise.
  template <int Count, class V>
  TENSPAN_INLINE static StateOf<V> fold_tree(const Reducer& reducer, const T* data, std::int64_t stride, V center) {
    if constexpr (Count == 1) {
      return reducer.prepare(load<V>(data), center);
    } else {
      return Reducer::combine(fold_tree<Count / 2>(reducer, data, stride, center),
                              fold_tree<Count / 2>(reducer, data + Count / 2 * stride, stride, center));
    }
  }

  /// Folds one contiguous row. No running total takes more than a few dozen terms.
  TENSPAN_INLINE static State fold_row(const Reducer& reducer, const T* data, std::int64_t count, Input center) {
    using V = Vector<Input>;
    constexpr std::int64_t lanes = lanes_of<V>;
    constexpr std::int64_t step = 8 * lanes;
    const V centers(center);
    StateOf<V> total(Reducer::identity());
    std::int64_t index = 0;
    while (index + step <= count) {
      StateOf<V> subtotal(Reducer::identity());
      for (const std::int64_t last = std::min(count - step, index + 31 * step); index <= last; index += step) {
        subtotal = Reducer::combine(subtotal, fold_tree<8>(reducer, data + index, lanes, centers));
      }
      total = Reducer::combine(total, subtotal);
    }
    for (; index + lanes <= count; index += lanes)
      total = Reducer::combine(total, fold_tree<1>(reducer, data + index, 0, centers));
    State result = fold_lanes(total, [](auto a, auto b) { return Reducer::combine(a, b); });
    for (; index < count; ++index) result = Reducer::combine(result, fold_tree<1>(reducer, data + index, 0, center));
    return result;
  }

  static void start(void* states, std::int64_t count) {
    for_each_vector<Vector<State>>(count, [&]<class V>(V, std::int64_t index) {
      store(static_cast<State*>(states) + index, V(Reducer::identity()));
    });
  }

  static void fold_rows(const void* erased, const ReductionBlock& block) {
    const auto reducer = *static_cast<const Reducer*>(erased);
    auto* const states = static_cast<State*>(block.states);
    for (std::int64_t row = 0; row < block.rows; ++row) {
      const T* data = static_cast<const T*>(block.data) + row * block.row_stride;
      states[row] =
          Reducer::combine(states[row], fold_row(reducer, data, block.columns, center_at<Input>(block.centers, row)));
    }
  }

  static void fold_columns(const void* erased, const ReductionBlock& block) {
    const auto reducer = *static_cast<const Reducer*>(erased);
    constexpr int together = 4;
    std::int64_t row = 0;
    for (; row + together <= block.rows; row += together) fold_some_rows<together>(reducer, block, row);
    for (; row < block.rows; ++row) fold_some_rows<1>(reducer, block, row);
  }

  static void merge(void* states, const void* later, std::int64_t count) {
    for_each_vector<Vector<State>>(count, [&]<class V>(V, std::int64_t index) {
      State* const state = static_cast<State*>(states) + index;
      store(state, Reducer::combine(load<V>(state), load<V>(static_cast<const State*>(later) + index)));
    });
  }

  static void finish(const void* erased, const void* states, const void* centers, std::int64_t count,
                     std::int64_t reduced, void* results, std::int64_t stride) {
    const auto reducer = *static_cast<const Reducer*>(erased);
    for (std::int64_t index = 0; index < count; ++index) {
      static_cast<Result*>(results)[index * stride] =
          reducer.finish(static_cast<const State*>(states)[index], center_at<Input>(centers, index), reduced);
    }
  }

 private:
  template <class V>
  TENSPAN_INLINE static V center_at(const void* centers, std::int64_t index) {
    if constexpr (Centered<Reducer>) return load<V>(static_cast<const Input*>(centers) + index);
    return V(0);
  }

  template <int Count>
  TENSPAN_INLINE static void fold_some_rows(const Reducer& reducer, const ReductionBlock block, std::int64_t row) {
    const T* const data = static_cast<const T*>(block.data) + row * block.row_stride;
    for_each_vector<Vector<Input>>(block.columns, [&]<class V>(V, std::int64_t column) {
      State* const state = static_cast<State*>(block.states) + column;
      const auto folded =
          fold_tree<Count>(reducer, data + column, block.row_stride, center_at<V>(block.centers, column));
      store(state, Reducer::combine(load<StateOf<V>>(state), folded));
    });
  }
};

/// Reduces `axes` of the source into a target that has them with extent 1, or not at all.
template <class Reducer, class Result, class T, class S>
void reduce_kernel(Cpu /*backend*/, const Reducer& reducer, AxisSet axes, const TensorSpan<Result, S>& target,
                   const TensorSpan<const T, S>& source) {
  const auto run = [&](auto... passes) {
    const ReductionPass list[] = {passes...};
    run_reduction(list, ReductionOrder::any, axes, raw_operand(source), target.data(), target.layout());
  };
  if constexpr (Centered<Reducer>) {
    run(FoldLoops<typename Reducer::Center, T>::pass({}), FoldLoops<Reducer, T>::pass(reducer));
  } else {
    run(FoldLoops<Reducer, T>::pass(reducer));
  }
}

}  // namespace tenspan::detail::inline TENSPAN_ISA
