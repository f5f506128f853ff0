#pragma once

// Any type with the interface of `std::mdspan`, over host memory. None is included: bring your own.

#include "tenspan/core/hide_macros.inl"

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "tenspan/interop/owning.hpp"

namespace tenspan {
namespace detail {

/// Its elements are plain objects at a pointer, and strides can describe their places.
template <class View>
concept PlainMdspan = std::same_as<typename View::data_handle_type, typename View::element_type*> &&
                      std::same_as<typename View::reference, typename View::element_type&> && View::is_always_strided();

struct DescribeMdspan {
  template <class View>
  auto operator()(const View& view) const {
    LayoutBuilder layout;
    if constexpr (View::rank() > 0) {
      for (std::size_t axis = 0; axis < View::rank(); ++axis)
        layout.add(to_int64(view.extent(axis)), to_int64(view.stride(axis)));
    }
    // A layout may put its first element anywhere.
    const auto offset = [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
      return view.empty() ? 0 : view.mapping()(static_cast<typename View::index_type>(0 * Axis)...);
    }(std::make_index_sequence<View::rank()>{});
    return TensorSpan<typename View::element_type>(view.data_handle() + offset, layout.shape, layout.strides);
  }
};

/// Whether a mapping of the type could have the layout's extents, and hold all of its offsets.
template <class Extents>
bool fits_extents(const Layout& layout) {
  using Index = typename Extents::index_type;
  if (std::cmp_not_equal(layout.rank(), Extents::rank())) return false;
  const AddressRange reach = address_range({nullptr, &layout, 1});
  if (!std::in_range<Index>(layout.size()) || !std::in_range<Index>(reach.highest - reach.lowest + 1)) return false;
  for (std::size_t axis = 0; axis != Extents::rank(); ++axis) {
    const std::int64_t extent = layout.shape()[static_cast<std::int64_t>(axis)];
    const std::size_t fixed = Extents::static_extent(axis);
    if (!std::in_range<Index>(extent) || (fixed != std::dynamic_extent && std::cmp_not_equal(fixed, extent)))
      return false;
  }
  return true;
}

template <class Mapping>
Mapping mdspan_mapping(const Layout& layout) {
  using Extents = typename Mapping::extents_type;
  using Indices = std::array<typename Extents::index_type, Extents::rank()>;
  if (!fits_extents<Extents>(layout))
    fail<ShapeError>("to_mdspan: shape {} does not fit the type's extents", layout.shape());
  const auto matters = [&](std::size_t axis) {
    return layout.size() > 0 && layout.shape()[static_cast<std::int64_t>(axis)] > 1;
  };
  Indices extents{};
  Indices strides{};
  bool fits = !may_overlap_itself(layout);
  for (std::size_t axis = 0; axis != Extents::rank(); ++axis) {
    const std::int64_t stride = matters(axis) ? layout.strides()[static_cast<std::int64_t>(axis)] : 1;
    extents[axis] = static_cast<typename Extents::index_type>(layout.shape()[static_cast<std::int64_t>(axis)]);
    strides[axis] = static_cast<typename Extents::index_type>(stride);
    fits = fits && stride > 0;
  }
  if constexpr (std::constructible_from<Mapping, Extents, Indices>) {
    if (fits) return Mapping(Extents(extents), strides);
  } else {
    const Mapping mapping{Extents(extents)};
    if constexpr (Extents::rank() > 0) {
      for (std::size_t axis = 0; axis < Extents::rank(); ++axis)
        fits = fits && (!matters(axis) || mapping.stride(axis) == strides[axis]);
    }
    if (fits) return mapping;
  }
  fail<ShapeError>("to_mdspan: the type's layout cannot have shape {} with strides {}; use ascontiguousarray",
                   layout.shape(), layout.strides());
}

/// An accessor such as `std::aligned_accessor` lets the compiler assume more than a tensor promises.
template <class Accessor>
void check_accessor_alignment([[maybe_unused]] const void* data) {
  if constexpr (requires { Accessor::byte_alignment; }) {
    if (reinterpret_cast<std::uintptr_t>(data) % Accessor::byte_alignment == 0) return;
    fail<ValueError>("to_mdspan: the data is not aligned to the {} bytes that the accessor needs",
                     std::size_t{Accessor::byte_alignment});
  }
}

}  // namespace detail

/// A tensor over an mdspan's elements, which must outlive it unless the mdspan came from `to_mdspan`.
template <detail::PlainMdspan View>
auto from_mdspan(const View& view) {
  return detail::share<false>(view, detail::DescribeMdspan{});
}

/// A tensor that owns an mdspan's elements: `release()` runs exactly once, as for `wrap`.
template <detail::PlainMdspan View, std::invocable Release>
auto from_mdspan(const View& view, Release release) {
  return detail::share_until("from_mdspan", view, detail::DescribeMdspan{}, std::move(release));
}

/// A tensor's elements as an mdspan of the given type, which keeps them alive. Throws ShapeError if the type cannot
/// have the tensor's extents and strides; none can have a negative stride or repeat an element. Throws ValueError if
/// its accessor needs an alignment that the data lacks.
template <detail::PlainMdspan View, class T, detail::HostAccessible S>
Owning<View> to_mdspan(const Tensor<T, Dense<S>>& tensor) {
  static_assert(detail::OneOf<typename View::element_type, T, const T>,
                "the mdspan's element type must be the tensor's, and const if that is");
  if constexpr (requires { typename View::accessor_type; })
    detail::check_accessor_alignment<typename View::accessor_type>(tensor.data());
  return {View(tensor.data(), detail::mdspan_mapping<typename View::mapping_type>(tensor.layout())), tensor.memory()};
}

}  // namespace tenspan

#include "tenspan/core/restore_macros.inl"
