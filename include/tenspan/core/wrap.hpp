#pragma once

#include "tenspan/core/hide_macros.inl"

#include <algorithm>  // The range concepts come with it, and far more cheaply than with <ranges>.
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "tenspan/core/overlap.hpp"
#include "tenspan/core/tensor.hpp"

namespace tenspan {
namespace detail {

/// The bytes from a view's lowest element to the end of its highest.
inline std::span<const std::byte> bytes_covered(const void* data, const Layout& layout, std::size_t element_size) {
  const auto* first = static_cast<const std::byte*>(data);
  if (layout.size() == 0) return {first, 0};
  const AddressRange range = address_range({nullptr, &layout, static_cast<std::int64_t>(element_size)});
  return {first + range.lowest, static_cast<std::size_t>(range.highest - range.lowest) + element_size};
}

/// The device that holds foreign elements: the one that the space finds, else the given one, else `fallback`.
template <class S>
int foreign_device(const char* op, [[maybe_unused]] const void* data, [[maybe_unused]] const Layout& layout,
                   std::optional<int> given, std::optional<int> fallback = {}) {
  if (given && *given < 0) fail<ValueError>("{}: there is no device {}", op, *given);
  if constexpr (requires { S::device_of(data); }) {
    if (layout.size() > 0 || (!given && !fallback)) {
      const int found = S::device_of(layout.size() > 0 ? data : nullptr);
      if (given && *given != found) fail<ValueError>("{}: the data is on device {}, not {}", op, found, *given);
      return found;
    }
  }
  return given.value_or(fallback.value_or(0));
}

/// A shape or strides as the argument of a call that takes memory over. It is made from whatever a `List` is, but holds
/// the refusal of too many axes back: thrown among the arguments, that would come before the memory had an owner.
template <class List>
class UncheckedAxes {
 public:
  UncheckedAxes() = default;
  UncheckedAxes(const List& list) noexcept : list_(list) {}

  template <Count... Values>
    requires(sizeof...(Values) > 0)
  UncheckedAxes(Values... values) noexcept : is_too_long_(sizeof...(Values) > max_rank) {
    if constexpr (sizeof...(Values) <= max_rank) list_ = List(values...);
  }

  template <std::convertible_to<List> Container>
    requires(!Count<Container>)
  UncheckedAxes(const Container& values) {
    try {
      list_ = values;
    } catch (const ShapeError&) {
      is_too_long_ = true;
    }
  }

  /// Throws ShapeError if there were more than `max_rank`.
  [[nodiscard]] const List& checked() const {
    if (is_too_long_) fail<ShapeError>("wrap: the shape or strides have too many axes: the most is {}", max_rank);
    return list_;
  }

 private:
  List list_;
  bool is_too_long_ = false;
};

using UncheckedShape = UncheckedAxes<Shape>;
using UncheckedStrides = UncheckedAxes<Strides>;

/// `make_layout` may throw, and is called here so that `release` runs on that path too.
template <class S, class T, class MakeLayout, class Release>
Tensor<T, Dense<S>> wrap_owned(const char* op, T* data, MakeLayout make_layout, Release release,
                               std::optional<int> given_device) {
  Layout layout;
  int device = 0;
  try {
    layout = make_layout();
    check_addressable(op, data, layout, sizeof(T), alignof(T));
    device = foreign_device<S>(op, data, layout, given_device);
  } catch (...) {
    release();
    throw;
  }
  auto finish = [=, release = std::move(release)]() mutable {
    if constexpr (requires { S::before_release(0); }) S::before_release(device);
    release();
  };
  const std::span<const std::byte> bytes = bytes_covered(data, layout, sizeof(T));
  return {Memory::foreign(bytes.data(), bytes.size(), std::move(finish), device), data, layout, device};
}

/// The shape with its -1, if any, filled in. Throws ShapeError unless it holds the container's elements.
template <class Container>
Shape shape_holding(const char* op, const Container& container, const Shape& shape) {
  const Layout line(op, {std::ranges::size(container)});
  if (std::find(shape.begin(), shape.end(), -1) != shape.end()) return infer_shape(op, line, shape);
  if (checked_size(op, shape) != line.size())
    fail<ShapeError>("{}: shape {} does not hold {} elements", op, shape, line.size());
  return shape;
}

template <class Container>
concept ElementContainer = std::ranges::contiguous_range<Container> && std::ranges::sized_range<Container> &&
                           Element<std::ranges::range_value_t<Container>>;

}  // namespace detail

/// A tensor over the elements that a span views, with no copy and no ownership: they must outlive it and its views.
template <class T, Space S>
Tensor<T, Dense<S>> wrap(const TensorSpan<T, S>& span) {
  return {Memory(), span.data(), span.layout(), span.device()};
}

/// A tensor over elements at `data` with strides counted in elements; no copy, no ownership. Throws for a bad shape,
/// or data that is null or not aligned to its type.
template <Space S = Host, Element T>
Tensor<T, Dense<S>> wrap(T* data, const Shape& shape, const Strides& strides) {
  const detail::Layout layout("wrap", shape, strides);
  detail::check_addressable("wrap", data, layout, sizeof(T), alignof(T));
  return {Memory(), data, layout, detail::foreign_device<S>("wrap", data, layout, {})};
}

/// A tensor over row-major elements at a pointer or in an array; no copy, no ownership. Throws ShapeError if an array
/// is too short for the shape.
template <Space S = Host, class Data>
  requires std::is_pointer_v<std::decay_t<Data>> && Element<std::remove_pointer_t<std::decay_t<Data>>>
auto wrap(Data&& data, const Shape& shape) {
  const detail::Layout layout("wrap", shape);
  constexpr std::size_t known_length = std::extent_v<std::remove_reference_t<Data>>;
  if (known_length > 0 && std::cmp_greater(layout.size(), known_length)) {
    detail::fail<ShapeError>("wrap: shape {} needs more than the array's {} elements", shape, known_length);
  }
  return wrap<S>(data, shape, layout.strides());
}

/// A tensor that owns strided foreign elements. `release()` runs exactly once: when the last view or pin goes, or at
/// once if this call throws.
template <Space S = Host, Element T, std::invocable Release>
Tensor<T, Dense<S>> wrap(T* data, const detail::UncheckedShape& shape, const detail::UncheckedStrides& strides,
                         Release release, std::optional<int> device = {}) {
  const auto make_layout = [&] { return detail::Layout("wrap", shape.checked(), strides.checked()); };
  return detail::wrap_owned<S>("wrap", data, make_layout, std::move(release), device);
}

/// A tensor that owns row-major foreign elements; `release()` runs exactly once.
template <Space S = Host, Element T, std::invocable Release>
Tensor<T, Dense<S>> wrap(T* data, const detail::UncheckedShape& shape, Release release,
                         std::optional<int> device = {}) {
  const auto make_layout = [&] { return detail::Layout("wrap", shape.checked()); };
  return detail::wrap_owned<S>("wrap", data, make_layout, std::move(release), device);
}

/// A tensor over part of a `Memory`, which it keeps alive. Throws ValueError if an element lies outside it.
template <Space S = Host, Element T>
Tensor<T, Dense<S>> wrap(T* data, const detail::UncheckedShape& shape, const detail::UncheckedStrides& strides,
                         Memory owner) {
  const detail::Layout layout("wrap", shape.checked(), strides.checked());
  detail::check_addressable("wrap", data, layout, sizeof(T), alignof(T));
  const detail::AddressRange range = detail::address_range({data, &layout, sizeof(T)});
  const auto start = reinterpret_cast<std::intptr_t>(owner.data());
  const auto last_start = start + static_cast<std::int64_t>(owner.size()) - static_cast<std::int64_t>(sizeof(T));
  if (layout.size() > 0 && (range.lowest < start || range.highest > last_start)) {
    detail::fail<ValueError>("wrap: shape {} with strides {} reaches outside its {} bytes of memory", shape.checked(),
                             strides.checked(), owner.size());
  }
  const int device = detail::foreign_device<S>("wrap", data, layout, {}, owner.device());
  return {std::move(owner), data, layout, device};
}

/// A tensor over a contiguous container, such as a `std::vector` or `std::span`; no copy, no ownership. Throws
/// ShapeError unless the shape, of which one extent may be -1, has the container's size.
template <detail::ElementContainer Container>
  requires(std::ranges::borrowed_range<Container> && !std::is_array_v<std::remove_reference_t<Container>>)
auto wrap(Container&& container, const Shape& shape) {
  return wrap(std::ranges::data(container), detail::shape_holding("wrap", container, shape));
}

/// Refuses a temporary container. Compilers quote the last line, which is why the remedy stands there.
template <detail::ElementContainer Container>
  requires(!std::ranges::borrowed_range<Container>)
void wrap(Container&& container, const Shape& shape) = delete;  // A temporary would dangle: use adopt.

/// Takes over a contiguous container, such as a `std::vector`, without copying its elements. Throws ShapeError,
/// leaving the container as it was, unless the shape has its size. One extent may be -1.
template <detail::ElementContainer Container>
auto adopt(Container&& container, const Shape& shape) {
  static_assert(!std::is_lvalue_reference_v<Container> && !std::ranges::borrowed_range<Container>,
                "adopt takes a container over: std::move it in, or use wrap to borrow its elements");
  const Shape full = detail::shape_holding("adopt", container, shape);
  auto owner = std::make_unique<std::remove_cvref_t<Container>>(std::forward<Container>(container));
  auto* data = std::ranges::data(*owner);
  return wrap(data, full, [kept = std::move(owner)] {});
}

/// Takes over a contiguous container as a tensor of one axis.
template <detail::ElementContainer Container>
auto adopt(Container&& container) {
  const Shape shape{std::ranges::size(container)};
  return adopt(std::forward<Container>(container), shape);
}

}  // namespace tenspan

#include "tenspan/core/restore_macros.inl"
