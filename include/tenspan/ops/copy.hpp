#pragma once

// Copies: within a space, to another element type, to another space, and to a `std::vector`.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <type_traits>
#include <vector>

#include "tenspan/math/functions.hpp"
#include "tenspan/ops/elementwise.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <class T, class S, Destination Out, class Source>
auto copy_operand(const char* op, const Source& source, const Out& out) {
  const auto kernel = [&](const TensorSpan<T, S>& target) { copy_kernel(typename S::backend{}, target, source); };
  return produce<T, S>(op, out, BroadcastShape(op, out, source), InPlace::allowed, kernel, source);
}

template <DenseOperand A>
auto cloned(const char* op, const A& a) {
  return copy_operand<element_t<A>, space_t<A>>(op, const_span(a), NewResult{});
}

/// A vector of `count` values. Throws AllocationError, naming `op`, if it cannot be had.
template <class T>
std::vector<T> make_vector(const char* op, std::int64_t count) {
  try {
    return std::vector<T>(static_cast<std::size_t>(count));
  } catch (const std::exception&) {
    fail<AllocationError>("{}: cannot allocate a list of {} items", op, count);
  }
}

/// The same elements with the tensor's ownership, if it has any; a span's are borrowed, and an `Array`'s copied.
template <DenseOperand A>
auto as_tensor(const A& a) {
  using Result = TensorLike<A, typename A::element_type>;
  if constexpr (requires { a.memory(); }) {
    return Result(a);
  } else if constexpr (is_array<A>) {
    return a.slice();
  } else {
    return Result(Memory(), a.data(), a.layout(), a.device());
  }
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// A contiguous copy. With `into`, writes the elements of `from`, broadcast, over those of the output.
template <DenseOperand A, Destination Out = NewResult>
auto copy(const A& from, const Out& out = {}) {
  return detail::copy_operand<element_t<A>, space_t<A>>("copy", detail::const_span(from), out);
}

/// Writes one value over every element of the output.
template <detail::ScalarOperand Number, class T, class S>
void copy(Number value, const Into<T, S>& out) {
  detail::copy_operand<T, S>("copy", detail::kernel_operand<T, S>("copy", value), out);
}

/// A contiguous copy that can be written.
template <DenseOperand A>
auto clone(const A& a) {
  return detail::cloned("clone", a);
}

/// A copy with elements of type `To`. Integers wrap; floats truncate and saturate, and NaN gives 0; a complex number
/// made real loses its imaginary part.
template <Element To, DenseOperand A, Destination Out = NewResult>
auto astype(const A& a, const Out& out = {}) {
  using T = std::remove_const_t<To>;
  if constexpr (std::same_as<T, element_t<A>>) {
    return detail::copy_operand<T, space_t<A>>("astype", detail::const_span(a), out);
  } else {
    return detail::apply_typed<T, space_t<A>, element_t<A>>("astype", detail::Convert<T>{}, out, a);
  }
}

/// A contiguous copy in the space `To`, which may be the one that it is in already.
template <Space To, DenseOperand A, Destination Out = NewResult>
auto to(const A& a, const Out& out = {}) {
  using T = element_t<A>;
  const auto& source = detail::const_span(a);
  detail::CheckedInput input = detail::checked_input(source);
  input.device = detail::default_device;
  const auto kernel = [&](const TensorSpan<T, To>& target) {
    transfer_kernel(typename To::backend{}, backend_t<A>{}, target, source);
  };
  return detail::produce_from<T, To>("to", out, a.shape(), detail::InPlace::allowed, kernel, {&input, 1});
}

/// The tensor itself if it is contiguous, else a copy that is.
template <DenseOperand A>
auto ascontiguousarray(const A& a) {
  using Result = decltype(detail::as_tensor(a));
  return a.is_contiguous() ? detail::as_tensor(a) : Result(detail::cloned("ascontiguousarray", a));
}

/// The tensor itself if it is column-major with no gaps, else a copy that is. Eigen and LAPACK want that order.
template <DenseOperand A>
auto asfortranarray(const A& a) {
  return ascontiguousarray(detail::as_tensor(a).transpose()).transpose();
}

/// The elements in row-major order, from any space.
template <DenseOperand A>
std::vector<element_t<A>> to_vector(const A& a) {
  using T = element_t<A>;
  if constexpr (std::same_as<T, bool>) {
    const auto flags = to<Host>(a);
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(flags.data());
    return std::vector<bool>(bytes, bytes + flags.size());
  } else {
    std::vector<T> values = detail::make_vector<T>("to_vector", a.size());
    to<Host>(a, into(TensorSpan<T>(values.data(), a.shape())));
    return values;
  }
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
