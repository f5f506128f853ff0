#pragma once

// Tensors from values written in the program.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <type_traits>

#include "tenspan/core/wrap.hpp"
#include "tenspan/ops/copy.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

/// A value, or a braced list of these. It refers to the braces' own storage, so it lives only as an argument.
template <class T>
class NestedList {
 public:
  NestedList() = default;
  template <ScalarOperand Number>
  NestedList(Number number) : value_(checked_scalar<T>("tensor", number)), is_value_(true) {}
  NestedList(std::initializer_list<NestedList> items) { items_ = {items.begin(), items.size()}; }

  /// The shape that the first items give.
  [[nodiscard]] Shape shape() const {
    Shape result;
    for (const NestedList* list = this; !list->is_value_; list = list->items_.data()) {
      result.push_back(std::ssize(list->items_));
      if (list->items_.empty()) break;
    }
    return result;
  }

  /// Writes the values in order and returns the place after them. Throws ShapeError if the lists are ragged.
  T* write(T* target, const Shape& full, std::int64_t axis = 0) const {
    if (is_value_ != (axis == full.size()) || (!is_value_ && std::ssize(items_) != full[axis])) {
      fail<ShapeError>("tensor: the lists are ragged at depth {}: the first ones give shape {}", axis, full);
    }
    if (is_value_) *target++ = value_;
    for (const NestedList& item : items_) target = item.write(target, full, axis + 1);
    return target;
  }

 private:
  std::span<const NestedList> items_;
  T value_{};
  bool is_value_ = false;
};

/// Fills a host tensor with `write(data)`, and moves it to the destination if that is elsewhere.
template <class T, class S, Destination Out, class Write>
auto from_host_values(const Shape& shape, const Out& out, Write write) {
  if constexpr (std::same_as<S, Host> && !is_into<Out>) {
    auto values = allocate_tensor<T, Host>("tensor", shape, out.device);
    write(values.data());
    return values;
  } else {
    return to<S>(from_host_values<T, Host>(shape, NewResult{}, write), out);
  }
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// A tensor from nested lists, such as `tensor<float>({{1, 2}, {3, 4}})`; a bare value gives rank 0. Throws ShapeError
/// if the lists are ragged.
template <Element T, Space S = Host, Destination Out = NewResult>
auto tensor(const detail::NestedList<T>& values, const Out& out = {}) {
  const Shape shape = values.shape();
  return detail::from_host_values<T, S>(shape, out, [&](T* data) { values.write(data, shape); });
}

/// A tensor of the given shape, copied from a range of `T` in row-major order. Throws ShapeError unless the sizes
/// agree.
template <Element T, Space S = Host, std::ranges::sized_range Values = std::initializer_list<T>,
          Destination Out = NewResult>
auto tensor(const Shape& shape, const Values& values, const Out& out = {}) {
  static_assert(std::same_as<std::ranges::range_value_t<Values>, T>,
                "the values are of another type: make a tensor of that type and use astype");
  return detail::from_host_values<T, S>(detail::shape_holding("tensor", values, shape), out, [&](T* data) {
    for (const auto& value : values) *data++ = static_cast<T>(value);
  });
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
