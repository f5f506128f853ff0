#pragma once

#include <concepts>
#include <ranges>
#include <type_traits>

#include "tenspan/core/dense_view.hpp"
#include "tenspan/core/host.hpp"

namespace tenspan {

/// A dense view that owns nothing: a pointer, a shape, strides and a device. It is trivially copyable, has every
/// view of `Tensor`, and is an operand of every op. As with `std::span`, the elements must outlive it.
template <class T, Space S = Host>
class TensorSpan : public detail::DenseView<TensorSpan<T, S>, T, S> {
 public:
  /// No elements: shape `(0,)`.
  TensorSpan() = default;

  /// Row-major elements at `data`. Throws for a bad shape, or data that is null or misaligned.
  TensorSpan(T* data, const Shape& shape) : TensorSpan(data, detail::Layout("TensorSpan", shape), 0) { check(); }

  /// Elements at `data` with the given strides, counted in elements.
  TensorSpan(T* data, const Shape& shape, const Strides& strides, int device = 0)
      : TensorSpan(data, detail::Layout("TensorSpan", shape, strides), device) {
    check();
  }

  /// From a layout that is known to be good.
  TENSPAN_HOST_DEVICE TensorSpan(T* data, const detail::Layout& layout, int device)
      : data_(data), layout_(layout), device_(device) {}

  /// A read-only span of a writable one.
  template <class U>
    requires(std::same_as<const U, T> && !std::same_as<U, T>)
  TENSPAN_HOST_DEVICE TensorSpan(const TensorSpan<U, S>& other)
      : TensorSpan(other.data(), other.layout(), other.device()) {}

  TensorSpan(const TensorSpan&) = default;
  /// Rebinds the span. Assigning to a temporary would do nothing, so it does not compile.
  TensorSpan& operator=(const TensorSpan&) & = default;
  ~TensorSpan() = default;

  /// The element whose indices are all zero.
  [[nodiscard]] TENSPAN_HOST_DEVICE T* data() const { return data_; }
  /// The index of the device that holds the elements.
  [[nodiscard]] TENSPAN_HOST_DEVICE int device() const { return device_; }
  /// The shape and strides, in the form that kernels use.
  [[nodiscard]] TENSPAN_HOST_DEVICE const detail::Layout& layout() const { return layout_; }

 private:
  friend detail::DenseView<TensorSpan, T, S>;

  template <class U>
  TensorSpan<U, S> rebind(U* data, const detail::Layout& layout) const {
    return {data, layout, device_};
  }

  void check() const { detail::check_addressable("TensorSpan", data_, layout_, sizeof(T), alignof(T)); }

  T* data_ = nullptr;
  detail::Layout layout_;
  int device_ = 0;
};

namespace detail {

/// A kernel's operand that has one value everywhere.
template <class T>
struct Constant {
  using value_type = T;
  T value;
};

}  // namespace detail
}  // namespace tenspan

/// A span's iterators outlive it.
template <class T, class S>
inline constexpr bool std::ranges::enable_borrowed_range<tenspan::TensorSpan<T, S>> = true;
