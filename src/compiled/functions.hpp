#pragma once

#include <concepts>
#include <type_traits>

#include "rows.hpp"
#include "tenspan/cpu/elementwise/elementwise.hpp"

namespace tenspan::detail {

template <class Function, class Out, class... In>
using RowLoopOf = ListedRowLoop<position_in<Function, ListedFunctions<last_t<In...>>>, Out, In...>;

/// The loop over as many operands as the function takes.
template <class Function, class T, class... More>
void provide_with_operands() {
  if constexpr (std::is_invocable_v<const Function&, compute_t<T>, compute_t<More>...>) {
    provide<RowLoopOf<Function, elementwise_result_t<Function, T, More...>, T, More...>>();
  } else {
    provide_with_operands<Function, T, T, More...>();
  }
}

template <class T, class Function>
void provide_function(std::type_identity<Function> /*function*/) {
  if constexpr (Function::template includes<T>) provide_with_operands<Function, T>();
}

template <class T>
void provide_function(std::type_identity<Where> /*function*/) {
  provide<RowLoopOf<Where, T, bool, T, T>>();
}

template <class T, class To>
void provide_function(std::type_identity<Convert<To>> /*function*/) {
  if constexpr (!std::same_as<To, T>) provide<RowLoopOf<Convert<To>, To, T>>();
}

template <class T, class Functions>
void provide_functions() {
  each_type(Functions{}, []<class Function> { provide_function<T>(std::type_identity<Function>{}); });
}

}  // namespace tenspan::detail
