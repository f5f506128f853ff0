#pragma once

#include <tuple>
#include <utility>

#include "tenspan/autodiff/record.hpp"

namespace tenspan {
namespace detail::autodiff::inline TENSPAN_BUILD {

template <class Backward, std::size_t Count>
struct CustomRule : Reading<everything> {
  void operator()(const auto& call) const { run(call, std::make_index_sequence<Count>{}); }

  Backward backward;

 private:
  template <class T, class S>
  static DenseIn<const T, S> read_only(const DenseIn<T, S>& value) {
    return value;
  }

  template <std::size_t... Input>
  void run(const auto& call, std::index_sequence<Input...> /*inputs*/) const {
    const auto found = backward(read_only(call.gradient()), read_only(call.output()), read_only(call.input(Input))...);
    if constexpr (requires { found.shape(); }) {
      static_assert(Count == 1, "with several inputs, the backward function returns a tuple with a gradient for each");
      give(call, 0, found);
    } else {
      static_assert(std::tuple_size_v<decltype(found)> == Count,
                    "the backward function returns one gradient for each input");
      (give(call, Input, std::get<Input>(found)), ...);
    }
  }

  template <class Gradient>
  static void give(const auto& call, std::size_t input, const Gradient& gradient) {
    if (!call.wants(input) || (is_left_out(gradient.shape()) && call.has(input))) return;
    if (gradient.shape() != call.shape(input)) {
      fail<ShapeError>("backward: input {} of your function has shape {}, but its gradient has shape {}", input,
                       call.shape(input), gradient.shape());
    }
    if constexpr (SparseOperand<Gradient>) {
      const auto rows = to_row_sparse(gradient);
      call.give_rows(input, astype<std::int64_t>(rows.row_indices()), viewed(rows.values(), {rows.values().layout()}));
    } else {
      call.give(input, viewed(gradient, {gradient.layout()}));
    }
  }
};

}  // namespace detail::autodiff::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// Makes a function of variables from your own two on tensors. `forward(inputs...)` returns the result, and
/// `backward(gradient, result, inputs...)` the gradient for the input, or a tuple with one for each. A gradient may be
/// `RowSparse`, and a default tensor stands for none. The inputs share one element type.
template <class Forward, class Backward>
auto differentiable(Forward forward, Backward backward) {
  return [forward, backward]<class... Inputs>(const Inputs&... inputs) {
    namespace autodiff = detail::autodiff;
    if constexpr ((autodiff::IsVariable<Inputs> || ...)) {
      using Model = autodiff::first_variable_t<Inputs...>;
      static_assert((detail::GoesWith<decltype(autodiff::plain(inputs)), element_t<Model>> && ...),
                    "the inputs have different element types: let the two functions capture indices and masks");
      return autodiff::record("your function", autodiff::CustomRule<Backward, sizeof...(Inputs)>{{}, backward},
                              forward(autodiff::plain(inputs)...), inputs...);
    } else {
      return forward(inputs...);
    }
  };
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
