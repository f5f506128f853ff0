// What an elementwise function is called with, and what it gives.

namespace tenspan::detail::TENSPAN_TARGET {

/// Whether the function takes batches of these element types, which must all compute in one, and returns a batch.
template <class Function, class First, class... More>
consteval bool takes_batches() {
  using T = compute_t<First>;
  if constexpr (Batchable<T> && (std::same_as<compute_t<More>, T> && ...)) {
    if constexpr (std::is_invocable_v<const Function&, Batch<T>, repeat_t<Batch<T>, More>...>) {
      using Result = std::decay_t<std::invoke_result_t<const Function&, Batch<T>, repeat_t<Batch<T>, More>...>>;
      return is_batch<Result> || is_mask<Result>;
    }
  }
  return false;
}

/// The function's result for one element, or void if it cannot be called.
template <class Function, class First, class... More>
consteval auto find_computed_type() {
  if constexpr (takes_batches<Function, First, More...>()) {
    using V = Batch<compute_t<First>>;
    using Result = std::decay_t<std::invoke_result_t<const Function&, V, repeat_t<V, More>...>>;
    return std::type_identity<std::conditional_t<is_mask<Result>, bool, lane_t<Result>>>{};
  } else if constexpr (std::is_invocable_v<const Function&, compute_t<First>, compute_t<More>...>) {
    return std::type_identity<
        std::decay_t<std::invoke_result_t<const Function&, compute_t<First>, compute_t<More>...>>>{};
  } else {
    return std::type_identity<void>{};
  }
}

/// A float computed from 16-bit floats of one kind, and from no wider ones, goes back to that kind.
template <class Computed, class... Inputs>
consteval auto find_stored_type() {
  constexpr bool narrow = std::same_as<Computed, float> && ((HalfFloat<Inputs> || Exact<Inputs>) && ...);
  if constexpr (narrow && OneOf<float16, Inputs...> != OneOf<bfloat16, Inputs...>) {
    return std::type_identity<std::conditional_t<OneOf<float16, Inputs...>, float16, bfloat16>>{};
  } else if constexpr (Complex<Computed>) {
    return std::type_identity<std::complex<real_t<Computed>>>{};
  } else {
    return std::type_identity<Computed>{};
  }
}

/// The element type of the tensor that a function makes from tensors of these element types.
template <class Function, class... Inputs>
using elementwise_result_t =
    typename decltype(find_stored_type<typename decltype(find_computed_type<Function, Inputs...>())::type,
                                       Inputs...>())::type;

}  // namespace tenspan::detail::TENSPAN_TARGET
