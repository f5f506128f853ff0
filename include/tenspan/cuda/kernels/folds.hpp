#pragma once

// The reducers of math/ as a device runs them: on its own complex type, and with each element's position at hand.

#include <cstdint>

#include "tenspan/core/reduction_plan.hpp"
#include "tenspan/cuda/kernels/pack.hpp"
#include "tenspan/math/reducers.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::gpu {

template <class Reducer>
struct Fold {
  using Input = typename Reducer::Input;
  using State = typename Reducer::State;
  using Result = typename Reducer::Result;
  static constexpr bool is_centered = requires { typename Reducer::Center; };
  static constexpr ReductionOrder order = ReductionOrder::any;

  __device__ static State identity() { return Reducer::identity(); }
  __device__ static State combine(State a, State b) { return Reducer::combine(a, b); }

  template <class Value>
  __device__ State prepare(Value value, Input center, std::int64_t /*position*/) const {
    return static_cast<State>(reducer.prepare(convert<Input>(value), center));
  }
  __device__ auto finish(State state, Input center, std::int64_t count) const {
    return reducer.finish(state, center, count);
  }

  Reducer reducer;
};

/// The search for an extreme's position is a fold once ties go to the lower position.
template <bool Largest, class T>
struct Fold<ArgExtreme<Largest, T>> {
  /// A register is a word wide anyway.
  using Input = decltype(+compute_t<T>());
  using Result = std::int64_t;
  static constexpr bool is_centered = false;
  static constexpr ReductionOrder order = ReductionOrder::row_major;

  struct State {
    Input value;
    std::int64_t position;
  };

  __device__ static State identity() { return {Extreme<Largest, Input>::identity(), highest<std::int64_t>}; }

  __device__ static State combine(State a, State b) {
    const bool ordered = a.position < b.position;
    const State earlier = ordered ? a : b;
    const State later = ordered ? b : a;
    return ArgExtreme<Largest, T>::beats(later.value, earlier.value) ? later : earlier;
  }

  __device__ State prepare(Input value, Input /*center*/, std::int64_t position) const { return {value, position}; }
  __device__ Result finish(State state, Input /*center*/, std::int64_t /*count*/) const { return state.position; }

  ArgExtreme<Largest, T> reducer;
};

/// A reducer is a template over element types, whose members are the same on the host and on a device.
template <template <class...> class Reducer, class... Types>
auto fold_of(const Reducer<Types...>& reducer) {
  return __builtin_bit_cast(Fold<Reducer<device_t<Types>...>>, reducer);
}

template <template <bool, class...> class Reducer, bool Flag, class... Types>
auto fold_of(const Reducer<Flag, Types...>& reducer) {
  return __builtin_bit_cast(Fold<Reducer<Flag, device_t<Types>...>>, reducer);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::gpu
