#pragma once

#include <bit>
#include <cstdint>

#include "tenspan/core/error.hpp"
#include "tenspan/core/shape.hpp"

namespace tenspan {

/// One axis; a negative one counts from the end. Unlike a plain integer, it cannot be made from `{}`.
class Axis {
 public:
  /// From an integer of any type.
  template <detail::Count Number>
  TENSPAN_HOST_DEVICE constexpr Axis(Number number) : number_(detail::to_int64(number)) {}

  /// The position in `[0, rank)`. Throws IndexError, naming `op`, if a tensor of that rank has no such axis; in a
  /// kernel it is unchecked.
  [[nodiscard]] TENSPAN_HOST_DEVICE constexpr std::int64_t resolve([[maybe_unused]] const char* op,
                                                                   std::int64_t rank) const {
#if !defined(__CUDA_ARCH__)
    if (number_ < -rank || number_ >= rank) {
      detail::fail<IndexError>("{}: axis {} is out of range for rank {}", op, number_, rank);
    }
#endif
    return number_ < 0 ? number_ + rank : number_;
  }

 private:
  std::int64_t number_;
};

/// A list of axes, such as `{0, -1}`. `{}` is no axis at all, like NumPy's `axis=()`.
using Axes = detail::AxisList<Axis>;

namespace detail {

/// A set of resolved axes.
class AxisSet {
 public:
  /// Throws IndexError if an axis is out of range or named twice.
  AxisSet(const char* op, const Axes& axes, std::int64_t rank) {
    for (const Axis axis : axes) {
      const std::int64_t position = axis.resolve(op, rank);
      if (contains(position)) fail<IndexError>("{}: axes {} name axis {} twice", op, axes, position);
      bits_ |= 1U << position;
    }
  }

  [[nodiscard]] bool contains(std::int64_t axis) const { return ((bits_ >> axis) & 1U) != 0; }
  [[nodiscard]] std::int64_t size() const { return std::popcount(bits_); }

 private:
  std::uint32_t bits_ = 0;
};

/// The axes 0 to `rank - 1`.
TENSPAN_SHARED Axes all_axes(std::int64_t rank) {
  Axes axes;
  for (std::int64_t axis = 0; axis < rank; ++axis) axes.push_back(axis);
  return axes;
}

/// The position in `[0, extent)` of an index that may count from the end. Throws IndexError if there is none.
inline std::int64_t resolve_index(const char* op, std::int64_t index, std::int64_t axis, std::int64_t extent) {
  if (index < -extent || index >= extent) {
    fail<IndexError>("{}: index {} is out of range for axis {} of extent {}", op, index, axis, extent);
  }
  return index < 0 ? index + extent : index;
}

}  // namespace detail
}  // namespace tenspan
