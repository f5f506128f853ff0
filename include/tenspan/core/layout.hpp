#pragma once

#include <cstddef>
#include <cstdint>

#include "tenspan/core/config.hpp"
#include "tenspan/core/error.hpp"
#include "tenspan/core/shape.hpp"

namespace tenspan::detail {

/// Where a dense tensor's elements lie relative to its first. Its size never overflows.
class Layout {
 public:
  /// No elements, on one axis.
  constexpr Layout() = default;

  /// Row-major. Throws ShapeError, naming `op`, for a negative extent or an overflowing size.
  Layout(const char* op, const Shape& shape) : shape_(), strides_(), size_(checked_size(op, shape)) {
    // Axis by axis, since a copy of the whole would wait for the writes that have just made the shape. Without
    // the comparison, compilers turn this into such a copy.
    shape_.size_ = strides_.size_ = shape.size();
    for (std::int64_t axis = shape.size() - 1, stride = 1; axis >= 0; --axis) {
      const std::int64_t extent = shape_.values_[axis] = shape.values_[axis] > 0 ? shape.values_[axis] : 0;
      strides_.values_[axis] = stride;
      stride *= extent > 0 ? extent : 1;
    }
  }

  /// With the given strides. Also throws ShapeError if there is not one for each axis.
  [[gnu::noinline]] Layout(const char* op, const Shape& shape, const Strides& strides)
      : shape_(shape), strides_(strides), size_(checked_size(op, shape)) {
    if (strides.size() != shape.size()) fail<ShapeError>("{}: strides {} do not fit shape {}", op, strides, shape);
    contiguous_ = finds_no_gap();
  }

  /// Row-major, for a shape that is known to be good and to have elements.
  static constexpr Layout of_constant(const Shape& shape) {
    Strides strides;
    strides.size_ = shape.size();
    std::int64_t size = 1;
    for (std::int64_t axis = shape.size() - 1; axis >= 0; size *= shape[axis--]) strides[axis] = size;
    return {shape, strides, size, true};
  }

  [[nodiscard]] TENSPAN_HOST_DEVICE constexpr const Shape& shape() const { return shape_; }
  [[nodiscard]] TENSPAN_HOST_DEVICE constexpr const Strides& strides() const { return strides_; }
  [[nodiscard]] TENSPAN_HOST_DEVICE constexpr std::int64_t rank() const { return shape_.size(); }
  [[nodiscard]] TENSPAN_HOST_DEVICE constexpr std::int64_t size() const { return size_; }
  [[nodiscard]] TENSPAN_HOST_DEVICE constexpr bool is_contiguous() const { return contiguous_; }

  /// A copy made member by member, which compilers inline where for the whole they would call `memcpy`.
  [[nodiscard]] TENSPAN_HOST_DEVICE constexpr Layout copy() const { return {shape_, strides_, size_, contiguous_}; }

  /// The stride along `axis` of a shape of `result_rank` axes that this layout is broadcast to.
  [[nodiscard]] constexpr std::int64_t broadcast_stride(std::int64_t axis, std::int64_t result_rank) const {
    const std::int64_t own = axis - (result_rank - rank());
    return own < 0 || shape_[own] == 1 ? 0 : strides_[own];
  }

  /// The offset of the element at a row-major position in `[0, size())`.
  [[nodiscard]] TENSPAN_HOST_DEVICE constexpr std::int64_t offset_at(std::int64_t position) const {
    if (contiguous_) return position;
    std::int64_t offset = 0;
    for (std::int64_t axis = rank() - 1; axis >= 0; --axis) {
      offset += position % shape_[axis] * strides_[axis];
      position /= shape_[axis];
    }
    return offset;
  }

  /// With the axes in reverse order.
  [[nodiscard]] Layout reversed() const {
    Layout result;
    for (std::int64_t axis = 0; axis < rank(); ++axis) {
      result.shape_.values_[axis] = shape_.values_[rank() - 1 - axis];
      result.strides_.values_[axis] = strides_.values_[rank() - 1 - axis];
    }
    result.shape_.size_ = result.strides_.size_ = rank();
    result.size_ = size_;
    result.contiguous_ = result.finds_no_gap();
    return result;
  }

  /// Becomes a copy, or a layout of no elements, with less work than an assignment.
  void assign(const Layout& other) {
    // A loop over just the axes in use would become two calls of `memmove`.
    if (other.rank() > 2) return void(*this = other);
    for (std::int64_t axis = 0; axis < 2; ++axis) {
      shape_.values_[axis] = axis < other.rank() ? other.shape_.values_[axis] : 0;
      strides_.values_[axis] = axis < other.rank() ? other.strides_.values_[axis] : 0;
    }
    shape_.size_ = strides_.size_ = other.rank();
    size_ = other.size_;
    contiguous_ = other.contiguous_;
  }
  void clear() {
    shape_.size_ = strides_.size_ = strides_.values_[0] = 1;
    size_ = shape_.values_[0] = 0;
    contiguous_ = true;
  }

 private:
  [[nodiscard]] bool finds_no_gap() const {
    std::int64_t expected = 1;
    for (std::int64_t axis = rank() - 1; axis >= 0 && size_ > 0; expected *= shape_.values_[axis--]) {
      if (shape_.values_[axis] != 1 && strides_.values_[axis] != expected) return false;
    }
    return true;
  }

  TENSPAN_HOST_DEVICE constexpr Layout(const Shape& shape, const Strides& strides, std::int64_t size, bool contiguous)
      : shape_(shape), strides_(strides), size_(size), contiguous_(contiguous) {}

  Shape shape_{0};
  Strides strides_{1};
  std::int64_t size_ = 0;
  bool contiguous_ = true;
};

/// A layout, and how many elements its first lies after the first of the tensor that it views.
struct OffsetLayout {
  Layout layout;
  std::int64_t offset = 0;
};

/// Collects a layout axis by axis.
struct LayoutBuilder {
  Shape shape;
  Strides strides;

  void add(std::int64_t extent, std::int64_t stride) {
    shape.push_back(extent);
    strides.push_back(stride);
  }
  void add_from(const Layout& source, std::int64_t axis) { add(source.shape()[axis], source.strides()[axis]); }
  [[nodiscard]] Layout finish(const char* op) const { return {op, shape, strides}; }
};

/// The bytes that the elements take when packed. Throws ShapeError if that overflows.
inline std::size_t checked_bytes(const char* op, const Layout& layout, std::size_t element_size) {
  std::int64_t bytes = 0;
  if (multiply_overflows(layout.size(), element_size, bytes)) {
    fail<ShapeError>("{}: the size of shape {} overflows at {} bytes an element", op, layout.shape(), element_size);
  }
  return static_cast<std::size_t>(bytes);
}

/// Refuses foreign memory that cannot be addressed: null or misaligned data, or strides whose reach overflows.
TENSPAN_SHARED void check_addressable(const char* op, const void* data, const Layout& layout, std::size_t element_size,
                                      std::size_t alignment) {
  if (layout.size() > 0 && data == nullptr) fail<ValueError>("{}: null data for shape {}", op, layout.shape());
  if (reinterpret_cast<std::uintptr_t>(data) % alignment != 0) {
    fail<ValueError>("{}: the data is not aligned to the {} bytes that its type needs", op, alignment);
  }
  // The margin lets views and loops add two reaches, or step once past the end, without another check.
  std::int64_t room = INT64_MAX / 4 / static_cast<std::int64_t>(element_size);
  for (std::int64_t axis = 0; axis < layout.rank(); ++axis) {
    const std::int64_t steps = layout.shape()[axis] - 1;
    if (steps <= 0) continue;
    const std::int64_t stride = layout.strides()[axis];
    if (stride > room / steps || stride < -(room / steps)) {
      fail<ShapeError>("{}: the reach of shape {} with strides {} overflows", op, layout.shape(), layout.strides());
    }
    room -= (stride < 0 ? -stride : stride) * steps;
  }
}

}  // namespace tenspan::detail
