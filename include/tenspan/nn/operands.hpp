#pragma once

// Layers compute in float or double. These give a kernel its operands in that type, and contiguous where it asks.

#include <optional>
#include <type_traits>

#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/ops/copy.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// A further operand of the type and space of `A`. It takes no part in deduction, so `{}` can stand for none.
template <class A>
using SpanLike = TensorSpan<const element_t<A>, space_t<A>>;

template <class T>
consteval bool layers_take() {
  static_assert(RealFloat<T>, "a layer needs real floating-point elements: convert with astype<float>");
  return RealFloat<T>;
}

/// Uninitialised row-major elements for the length of a call.
template <class T, class S>
class Temporary {
 public:
  Temporary(const char* op, const Shape& shape, int device) : tensor_(allocate_tensor<T, S>(op, shape, device)) {}

  [[nodiscard]] const TensorSpan<T, S>& span() const { return tensor_.tensor_span(); }

 private:
  Tensor<T, Dense<S>> tensor_;
};

template <class T, HostAccessible S>
class Temporary<T, S> {
 public:
  Temporary(const char* op, const Shape& shape, int device)
      : room_(op, checked_size(op, shape)), span_(room_.data(), Layout(op, shape), device) {}

  [[nodiscard]] const TensorSpan<T, S>& span() const { return span_; }

 private:
  Workspace<T> room_;
  TensorSpan<T, S> span_;
};

/// An input as a kernel reads it.
template <class T, class S>
class Readable {
  using Computed = compute_t<T>;

 public:
  Readable(const char* op, const TensorSpan<const T, S>& given, bool contiguous = false) {
    if constexpr (std::same_as<T, Computed>) {
      span_ = &given;
      if (!contiguous || given.is_contiguous()) return;
    }
    const TensorSpan<const T, S> distinct = contiguous ? given : without_repeats(given, given.rank());
    astype<Computed>(distinct, into(copy_.emplace(op, distinct.shape(), given.device()).span()));
    span_ = &converted_.emplace(copy_->span().broadcast_to(given.shape()));
  }
  Readable(const char* op, const TensorSpan<const T, S>&& given, bool contiguous = false) = delete;
  Readable(const Readable&) = delete;

  [[nodiscard]] const TensorSpan<const Computed, S>& span() const { return *span_; }

 private:
  std::optional<Temporary<Computed, S>> copy_;
  std::optional<TensorSpan<const Computed, S>> converted_;
  const TensorSpan<const Computed, S>* span_;
};

/// Calls `kernel(span)` to fill a result, by way of a temporary if its type or its layout will not do.
template <class T, class S, class Kernel>
void write_through(const char* op, const TensorSpan<T, S>& result, bool contiguous, const Kernel& kernel) {
  if (result.empty()) return;
  if constexpr (std::same_as<T, compute_t<T>>) {
    if (!contiguous || result.is_contiguous()) return kernel(result);
  }
  const Temporary<compute_t<T>, S> computed(op, result.shape(), result.device());
  kernel(computed.span());
  astype<T>(computed.span(), into(result));
}

/// The axes from `first` to the last.
inline Axes axes_from(std::int64_t first, std::int64_t rank) {
  Axes axes;
  while (first < rank) axes.push_back(first++);
  return axes;
}

inline void check_shape(const char* op, const char* name, const Shape& given, const Shape& wanted) {
  if (given != wanted) fail<ShapeError>("{}: {} has shape {}, not {}", op, name, given, wanted);
}

/// Checks an operand that may be left out, and that it is on the given device.
template <class T, class S>
void check_optional(const char* op, const char* name, const TensorSpan<T, S>& given, const Shape& wanted, int device) {
  if (is_left_out(given.shape())) return;
  check_shape(op, name, given.shape(), wanted);
  common_device(op, device, {checked_input(given)});
}

/// `checked_input`, except that an operand which is left out has no device.
template <class T, class S>
CheckedInput optional_input(const TensorSpan<T, S>& span) {
  return !is_left_out(span.shape()) ? checked_input(span) : checked_input(Constant<T>{});
}

/// `produce` for shapes of `(batch, channels, ...)`. A new result has its channels last in memory if the input does.
template <class T, class S, Destination Out, class Kernel>
auto produce_images(const char* op, const Out& out, const Shape& shape, InPlace in_place, const Kernel& kernel,
                    const TensorSpan<const T, S>& input, List<CheckedInput> inputs) {
  if constexpr (std::same_as<Out, NewResult>) {
    if (!input.is_contiguous() && input.moveaxis(1, -1).is_contiguous()) {
      const Shape stored = shape.without(1).joined({shape[1]});
      auto result = allocate_tensor<T, S>(op, stored, common_device(op, out.device, inputs)).moveaxis(-1, 1);
      kernel(result.tensor_span());
      return result;
    }
  }
  return produce_from<T, S>(op, out, shape, in_place, kernel, inputs);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
