#pragma once

// xtensor's containers and strided views, from its version 0.26 on.

#include "tenspan/core/hide_macros.inl"

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <xtensor/containers/xadapt.hpp>
#include <xtensor/views/xstrided_view.hpp>

#include "tenspan/interop/owning.hpp"

namespace tenspan {
namespace detail {

template <class Object, class Plain = std::remove_cvref_t<Object>>
concept XtensorInMemory =
    xt::is_xexpression<Plain>::value && xt::has_data_interface<Plain>::value && xt::has_strides<Plain>::value;

struct DescribeXtensor {
  template <class Object>
  auto operator()(Object& object) const {
    using Span = TensorSpan<std::remove_pointer_t<decltype(object.data())>>;
    return Span(object.data() + object.data_offset(), Shape(object.shape()), Strides(object.strides()));
  }
};

}  // namespace detail

/// A tensor over an xtensor container, adaptor or strided view. A temporary or moved one is taken over, with whatever
/// it owns. Any other elements must outlive the tensor, and not be resized.
template <detail::XtensorInMemory Object>
auto from_xtensor(Object&& object) {
  return detail::share<true>(std::forward<Object>(object), detail::DescribeXtensor{});
}

/// A tensor that owns an xtensor object's elements: `release()` runs exactly once, as for `wrap`.
template <detail::XtensorInMemory Object, std::invocable Release>
auto from_xtensor(Object& object, Release release) {
  return detail::share_until("from_xtensor", object, detail::DescribeXtensor{}, std::move(release));
}

/// A tensor, with any strides, as an xtensor view that keeps its elements alive.
template <class T, detail::HostAccessible S>
auto to_xtensor(const Tensor<T, Dense<S>>& tensor) {
  const detail::AddressRange reach = detail::address_range({nullptr, &tensor.layout(), 1});
  xt::svector<std::size_t> shape(tensor.shape().begin(), tensor.shape().end());
  xt::svector<std::ptrdiff_t> strides(shape.size());
  // xtensor broadcasts an axis of extent 1 by its stride, which must therefore be 0.
  for (std::int64_t axis = 0; axis < tensor.rank(); ++axis) {
    strides[static_cast<std::size_t>(axis)] = tensor.layout().broadcast_stride(axis, tensor.rank());
  }
  const std::size_t count[]{tensor.empty() ? 0 : static_cast<std::size_t>(reach.highest - reach.lowest + 1)};
  auto flat = xt::adapt_smart_ptr(tensor.data() + reach.lowest, count, std::make_shared<Memory>(tensor.memory()));
  return xt::strided_view(std::move(flat), std::move(shape), std::move(strides),
                          static_cast<std::size_t>(-reach.lowest),
                          tensor.is_contiguous() ? xt::layout_type::row_major : xt::layout_type::dynamic);
}

}  // namespace tenspan

#include "tenspan/core/restore_macros.inl"
