#pragma once

// Where an op's result goes: a new tensor, or a given output. Every op ends in `produce`, which holds the rules.

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "tenspan/core/function_ref.hpp"
#include "tenspan/core/list.hpp"
#include "tenspan/cpu/copy/copy.hpp"
#include "tenspan/ops/destination.hpp"
#include "tenspan/ops/output_checks.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Refuses a given output as `produce` would, for an op that has several and must check them all first.
template <class T, class S>
void check_one_of_several(const char* op, const Into<T, S>& out, const Shape& shape, int device) {
  const CheckedInput place{{nullptr, nullptr, 0}, device};
  check_output(op, checked_input(out.span), shape, InPlace::never, {&place, 1});
}

/// Whether a destination takes results of type `T` in the space `S`; one compile error if not.
template <class T, class S, class Out>
consteval bool accepts() {
  if constexpr (is_into<Out>) {
    constexpr bool same_space = std::same_as<typename Out::space, S>;
    constexpr bool same_type = std::same_as<typename Out::value_type, T>;
    static_assert(same_space, "the output is in another space than the inputs: copy between spaces with to<Space>");
    static_assert(same_type || !same_space, "the output's element type is not the result's: convert with astype");
    return same_space && same_type;
  }
  return true;
}

/// Fills a target that overlaps an input by way of separate memory.
template <class T, class S>
[[gnu::noinline]] void produce_apart(const char* op, const TensorSpan<T, S>& target,
                                     FunctionRef<void(const TensorSpan<T, S>&)> kernel) {
  const auto apart = allocate_tensor<T, S>(op, target.shape(), target.device());
  kernel(apart.tensor_span());
  copy_kernel(typename S::backend{}, target, apart.const_tensor_span());
}

/// A function of its own, since GCC moves a result that is declared in a branch, which doubles the time of a small op.
template <class Make, class Kernel>
TENSPAN_INLINE auto filled(const Make& make, const Kernel& kernel) {
  auto result = make();
  kernel(result.tensor_span());
  return result;
}

/// Calls `kernel(span)` to fill a result of the given shape, and returns that if it is new. The span never overlaps
/// an input, unless it is that very view and `in_place` allows it.
template <class T, class S, Destination Out, class Kernel>
auto produce_from(const char* op, const Out& out, const Shape& shape, InPlace in_place, const Kernel& kernel,
                  List<CheckedInput> inputs) {
  if constexpr (std::derived_from<Out, LateDestination>) {
    return filled([&] { return out.template obtain<T, S>(op, shape, in_place, inputs); }, kernel);
  } else if constexpr (!is_into<Out>) {
    return filled([&] { return allocate_tensor<T, S>(op, shape, common_device(op, out.device, inputs)); }, kernel);
  } else if constexpr (accepts<T, S, Out>()) {
    if (check_output(op, checked_input(out.span), shape, in_place, inputs)) return kernel(out.span);
    produce_apart<T, S>(op, out.span, kernel);
  }
}

/// `produce_from` for a fixed number of spans and constants.
template <class T, class S, Destination Out, class Kernel, class... Inputs>
auto produce(const char* op, const Out& out, const Shape& shape, InPlace in_place, const Kernel& kernel,
             const Inputs&... inputs) {
  if constexpr (sizeof...(Inputs) == 0) {
    return produce_from<T, S>(op, out, shape, in_place, kernel, {});
  } else {
    const CheckedInput checked[] = {checked_input(inputs)...};
    return produce_from<T, S>(op, out, shape, in_place, kernel, checked);
  }
}

/// `produce` for a kernel that updates `base`: the output may be that very view, but none of the other inputs.
template <class T, class S, Destination Out, class Kernel, class... Inputs>
auto produce_updating(const char* op, const Out& out, const Kernel& kernel, const TensorSpan<const T, S>& base,
                      const Inputs&... inputs) {
  InPlace in_place = InPlace::allowed;
  if constexpr (is_into<Out>) {
    if ((same_elements(checked_input(out.span).view, checked_input(inputs).view) || ...)) in_place = InPlace::never;
  }
  return produce<T, S>(op, out, base.shape(), in_place, kernel, base, inputs...);
}

/// Returns a finished new result, or copies it to a given output.
template <class T, class S, Destination Out>
auto deliver(const char* op, Tensor<T, Dense<S>> result, const Out& out) {
  if constexpr (is_into<Out>) {
    const auto kernel = [&](const TensorSpan<T, S>& target) {
      copy_kernel(typename S::backend{}, target, result.const_tensor_span());
    };
    produce<T, S>(op, out, result.shape(), InPlace::never, kernel, result.const_tensor_span());
  } else {
    return result;
  }
}

/// The shape that operands broadcast to: the given output's, which they must fit, or else the smallest. Where they all
/// agree, as they mostly do, it only refers to theirs.
class BroadcastShape {
 public:
  template <Destination Out, class... Operands>
  TENSPAN_INLINE BroadcastShape(const char* op, const Out& out, const Operands&... operands) {
    (add(op, operands), ...);
    if constexpr (is_into<Out>) {
      if (shape_ != nullptr && *shape_ != out.span.shape()) check_broadcasts_to(op, *shape_, out.span.shape());
      shape_ = &out.span.shape();
    }
  }
  BroadcastShape(const BroadcastShape&) = delete;

  operator const Shape&() const { return *shape_; }

 private:
  template <class Operand>
  TENSPAN_INLINE void add(const char* op, const Operand& operand) {
    if constexpr (DenseOperand<Operand>) {
      if (shape_ == nullptr) {
        shape_ = &operand.shape();
      } else if (*shape_ != operand.shape()) {
        widened_ = broadcast_shapes(op, *shape_, operand.shape());
        shape_ = &widened_;
      }
    }
  }

  const Shape* shape_ = nullptr;
  Shape widened_;
};

/// What an op returns after a compile error, so that the code round it still compiles and adds no second error.
template <class A, class Out>
auto placeholder() {
  if constexpr (!is_into<Out>) return TensorLike<A>();
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
