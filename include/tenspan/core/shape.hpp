#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <iterator>
#include <string>
#include <type_traits>

#include "tenspan/core/compiler.hpp"
#include "tenspan/core/config.hpp"
#include "tenspan/core/error.hpp"

namespace tenspan {

/// The most axes that a tensor can have.
inline constexpr std::int64_t max_rank = 12;

namespace detail {

/// An integer of any width that is meant as a number, which a bool is not.
template <class T>
concept Count = std::integral<T> && !std::same_as<T, bool>;

/// Saturates, so that a huge unsigned value stays out of range and does not turn into "from the end".
template <Count T>
TENSPAN_HOST_DEVICE constexpr std::int64_t to_int64(T value) {
  if constexpr (std::is_unsigned_v<T> && sizeof(T) >= sizeof(std::int64_t)) {
    if (value > static_cast<T>(INT64_MAX)) return INT64_MAX;
  }
  return static_cast<std::int64_t>(value);
}

[[gnu::cold]] TENSPAN_OUTLINED void describe_tuple(Message& message, const std::int64_t* values, std::int64_t count) {
  message.add("(");
  for (std::int64_t index = 0; index < count; ++index) message.add_filled(index > 0 ? ", {}" : "{}", values[index]);
  message.add(count == 1 ? ",)" : ")");
}

[[noreturn, gnu::cold]] TENSPAN_OUTLINED void refuse_another_axis(const std::int64_t* values) {
  Message message;
  message.add("shape: cannot add an axis to ");
  describe_tuple(message, values, max_rank);
  message.add_filled(": the most is {}", max_rank);
  throw_message<ShapeError>(message);
}

class Layout;

namespace exposed {

struct ShapeTag;
struct StridesTag;

/// Up to `max_rank` integers held inline, one for each axis. `Tag` keeps shapes, strides and axes apart.
template <class Tag>
class AxisList {
 public:
  using tag = Tag;
  using value_type = std::int64_t;
  using iterator = const std::int64_t*;
  using const_iterator = iterator;

  // The unused entries are left as they are: compilers clear them with an instruction that costs as much as a small op.
  TENSPAN_HOST_DEVICE constexpr AxisList() {
    if (!__builtin_is_constant_evaluated()) return;
    for (std::int64_t& value : values_) value = 0;
  }

  /// From integers of any type: `{rows, 3}`, or a bare `5`.
  template <Count... Values>
    requires(sizeof...(Values) > 0 && sizeof...(Values) <= max_rank)
  TENSPAN_HOST_DEVICE constexpr AxisList(Values... values) : AxisList() {
    ((values_[size_++] = to_int64(values)), ...);
  }

  /// From a container of integers, but not from a tensor. Throws ShapeError if it has more than `max_rank`.
  template <class Range>
    requires Count<typename Range::value_type> && std::forward_iterator<typename Range::iterator> &&
             (!requires(const Range& range) { range.shape(); }) && (!requires { typename Range::tag; })
  constexpr AxisList(const Range& values) : AxisList() {
    for (const auto value : values) push_back(to_int64(value));
  }

  /// The number of entries.
  [[nodiscard]] TENSPAN_HOST_DEVICE constexpr std::int64_t size() const { return size_; }
  /// Whether there are no entries.
  [[nodiscard]] TENSPAN_HOST_DEVICE constexpr bool empty() const { return size_ == 0; }

  /// The entry for an axis, which is not checked. A negative one counts from the end.
  TENSPAN_HOST_DEVICE constexpr std::int64_t operator[](std::int64_t axis) const {
    return values_[axis < 0 ? axis + size_ : axis];
  }
  TENSPAN_HOST_DEVICE constexpr std::int64_t& operator[](std::int64_t axis) {
    return values_[axis < 0 ? axis + size_ : axis];
  }

  [[nodiscard]] TENSPAN_HOST_DEVICE constexpr const std::int64_t* data() const { return values_; }
  [[nodiscard]] TENSPAN_HOST_DEVICE constexpr const std::int64_t* begin() const { return values_; }
  [[nodiscard]] TENSPAN_HOST_DEVICE constexpr const std::int64_t* end() const { return values_ + size_; }

  /// Appends an entry. Throws ShapeError past `max_rank`.
  constexpr void push_back(std::int64_t value) {
    if (size_ == max_rank) refuse_another_axis(values_);
    values_[size_++] = value;
  }

  /// The entries of the axes in `[first, last)`.
  [[nodiscard]] constexpr AxisList part(std::int64_t first, std::int64_t last) const {
    AxisList result;
    for (std::int64_t axis = first; axis < last; ++axis) result.push_back(values_[axis]);
    return result;
  }

  /// A copy with one entry replaced.
  [[nodiscard]] constexpr AxisList with(std::int64_t axis, std::int64_t value) const {
    AxisList result = *this;
    result[axis] = value;
    return result;
  }

  /// A copy with the entries of `more` after its own.
  [[nodiscard]] constexpr AxisList joined(const AxisList& more) const {
    AxisList result = *this;
    for (const std::int64_t value : more) result.push_back(value);
    return result;
  }

  /// A copy with one entry left out.
  [[nodiscard]] constexpr AxisList without(std::int64_t axis) const {
    return part(0, axis).joined(part(axis + 1, size_));
  }

  friend constexpr bool operator==(const AxisList& left, const AxisList& right) {
    if (left.size_ != right.size_) return false;
    for (std::int64_t axis = 0; axis < left.size_; ++axis) {
      if (left[axis] != right[axis]) return false;
    }
    return true;
  }

  /// As Python prints a tuple: `(2, 3)`, `(5,)`, `()`.
  friend std::string to_string(const AxisList& list) { return describe(list); }
  friend void describe_to(Message& message, const AxisList& list) { describe_tuple(message, list.values_, list.size_); }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream, const AxisList& list) {
    return stream << to_string(list);
  }

 private:
  friend Layout;

  std::int64_t values_[max_rank];
  std::int64_t size_ = 0;
};

}  // namespace exposed

using exposed::AxisList;
using exposed::ShapeTag;
using exposed::StridesTag;

}  // namespace detail

/// The extent of each axis. `Shape{}` is the shape of a scalar.
using Shape = detail::AxisList<detail::ShapeTag>;

/// The distance, in elements, between neighbours along each axis. It may be negative or zero.
using Strides = detail::AxisList<detail::StridesTag>;

/// A shape, strides or axes as Python prints a tuple.
template <class Tag>
std::string to_string(const detail::AxisList<Tag>& list) {
  return detail::describe(list);
}

namespace detail {

/// The number of elements. Throws ShapeError if an extent is negative or their product overflows.
TENSPAN_INLINE std::int64_t checked_size(const char* op, const Shape& shape) {
  // Zero extents stay out of the product, so that the strides of an empty tensor cannot overflow either.
  std::int64_t product = 1;
  bool empty = false;
  for (const std::int64_t extent : shape) {
    if (extent < 0) fail<ShapeError>("{}: shape {} has a negative extent", op, shape);
    empty = empty || extent == 0;
    if (extent > 0 && multiply_overflows(product, extent, product)) {
      fail<ShapeError>("{}: the size of shape {} overflows", op, shape);
    }
  }
  return empty ? 0 : product;
}

/// An optional operand of this shape counts as left out: it is that of a default tensor or span.
inline bool is_left_out(const Shape& shape) { return shape.size() == 1 && shape[0] == 0; }

/// The product of the extents of the axes in `[first, last)`, for a shape that has been checked.
inline std::int64_t product(const Shape& shape, std::int64_t first, std::int64_t last) {
  std::int64_t result = 1;
  for (std::int64_t axis = first; axis < last; ++axis) result *= shape[axis];
  return result;
}

/// `left + right`. Throws ShapeError if it overflows.
inline std::int64_t checked_add(const char* op, std::int64_t left, std::int64_t right) {
  std::int64_t sum = 0;
  if (add_overflows(left, right, sum)) fail<ShapeError>("{}: the size {} + {} overflows", op, left, right);
  return sum;
}

/// `left * right`. Throws ShapeError if it overflows.
inline std::int64_t checked_multiply(const char* op, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  if (multiply_overflows(left, right, result)) fail<ShapeError>("{}: the size {} * {} overflows", op, left, right);
  return result;
}

/// The quotient rounded up, for a count that is not negative and a positive divisor.
constexpr std::int64_t divide_up(std::int64_t count, std::int64_t divisor) {
  return count == 0 ? 0 : (count - 1) / divisor + 1;
}

/// The greatest common divisor of two numbers that are not negative.
constexpr std::int64_t common_divisor(std::int64_t first, std::int64_t second) {
  return second == 0 ? first : common_divisor(second, first % second);
}

/// The next multiple of `step` at or above `count`.
constexpr std::int64_t round_up(std::int64_t count, std::int64_t step) { return divide_up(count, step) * step; }

/// The shape that two shapes broadcast to, by NumPy's rule. Throws ShapeError if there is none.
TENSPAN_SHARED Shape broadcast_shapes(const char* op, const Shape& left, const Shape& right) {
  const bool left_is_longer = left.size() >= right.size();
  Shape result = left_is_longer ? left : right;
  const Shape& shorter = left_is_longer ? right : left;
  const std::int64_t lead = result.size() - shorter.size();
  for (std::int64_t axis = 0; axis < shorter.size(); ++axis) {
    std::int64_t& extent = result[lead + axis];
    if (extent == 1) extent = shorter[axis];
    if (shorter[axis] != 1 && shorter[axis] != extent) {
      fail<ShapeError>("{}: cannot broadcast {} with {}: extents {} and {} differ", op, left, right,
                       left_is_longer ? extent : shorter[axis], left_is_longer ? shorter[axis] : extent);
    }
  }
  return result;
}

}  // namespace detail
}  // namespace tenspan
