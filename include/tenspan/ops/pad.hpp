#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <utility>

#include "tenspan/ops/copy.hpp"

namespace tenspan {

/// What `pad` fills the border with, shown for a row `a b c`.
enum class PadMode : std::uint8_t {
  /// `0 0 | a b c | 0 0`
  constant,
  /// `a a | a b c | c c`
  edge,
  /// `c b | a b c | b a`
  reflect,
  /// `b a | a b c | c b`
  symmetric,
  /// `b c | a b c | a b`
  wrap,
};

/// How much `pad` adds: one number for every side, one `{before, after}` for every axis, or such a pair for each axis.
class PadWidths {
 public:
  /// The widths before and after one axis.
  using Pair = std::pair<std::int64_t, std::int64_t>;

  /// The same width on every side.
  PadWidths(std::int64_t width) : PadWidths(width, width) {}
  /// The same two widths on every axis.
  PadWidths(std::int64_t before, std::int64_t after) : before_(before), after_(after) {}
  /// A pair for each axis, in a list or a container.
  PadWidths(std::initializer_list<Pair> pairs) { add(pairs); }
  template <class Pairs>
    requires std::same_as<typename Pairs::value_type, Pair>
  PadWidths(const Pairs& pairs) {
    add(pairs);
  }

  /// The widths on one axis of a tensor of the given shape. Throws if they are negative or do not suit its rank.
  [[nodiscard]] Pair on_axis(std::int64_t axis, const Shape& shape) const {
    if (before_.size() != 1 && before_.size() != shape.size()) {
      detail::fail<ShapeError>("pad: {} pairs of widths do not fit shape {}", before_.size(), shape);
    }
    const std::int64_t entry = before_.size() == 1 ? 0 : axis;
    if (before_[entry] < 0 || after_[entry] < 0) {
      detail::fail<ValueError>("pad: the widths {} and {} must not be negative", before_[entry], after_[entry]);
    }
    return {before_[entry], after_[entry]};
  }

 private:
  void add(const auto& pairs) {
    for (const auto& [before, after] : pairs) {
      before_.push_back(before);
      after_.push_back(after);
    }
  }

  Shape before_;
  Shape after_;
};

namespace detail::inline TENSPAN_BUILD {

/// Fills the part of `line` that follows its first `extent` places along the axis.
template <class T, class S>
void extend(const TensorSpan<T, S>& line, std::int64_t axis, std::int64_t extent, PadMode mode, Constant<T> value) {
  const typename S::backend backend;
  const auto part = [&](std::int64_t start, std::int64_t count) {
    return line.slice_axis(axis, range(start, start + count));
  };
  const std::int64_t total = line.shape()[axis];
  if (total == extent) return;
  if (mode == PadMode::constant) return copy_kernel(backend, part(extent, total - extent), value);
  if (mode == PadMode::edge || extent == 1) {
    return copy_kernel(backend, part(extent, total - extent), const_span(part(extent - 1, 1)));
  }
  const std::int64_t skipped = mode == PadMode::reflect ? 1 : 0;
  for (std::int64_t filled = extent, count = 0; filled < total; filled += count) {
    // What is filled holds whole periods, so it can be repeated or mirrored as one piece.
    count = std::min(filled - skipped, total - filled);
    const auto source = mode == PadMode::wrap ? part(0, count) : part(filled - skipped - count, count).flip(axis);
    copy_kernel(backend, part(filled, count), const_span(source));
  }
}

inline Shape padded_shape(const Shape& shape, const PadWidths& widths, PadMode mode) {
  Shape result = shape;
  for (std::int64_t axis = 0; axis < shape.size(); ++axis) {
    const auto [before, after] = widths.on_axis(axis, shape);
    result[axis] = checked_add("pad", checked_add("pad", before, after), shape[axis]);
    if (shape[axis] == 0 && result[axis] > 0 && mode != PadMode::constant) {
      fail<ShapeError>("pad: axis {} of shape {} is empty, so only a constant can extend it", axis, shape);
    }
  }
  return result;
}

template <class T, class S, Destination Out>
auto padded(const TensorSpan<const T, S>& source, const PadWidths& widths, PadMode mode, Constant<T> value,
            const Out& out) {
  // The view of the target that has its borders on the axes before `axis` but not on the later ones.
  const auto grown = [&](TensorSpan<T, S> view, std::int64_t axis) {
    for (; axis < source.rank(); ++axis) {
      const std::int64_t before = widths.on_axis(axis, source.shape()).first;
      view = view.slice_axis(axis, range(before, before + source.shape()[axis]));
    }
    return view;
  };
  const auto kernel = [&](const TensorSpan<T, S>& target) {
    copy_kernel(typename S::backend{}, grown(target, 0), source);
    for (std::int64_t axis = 0; axis < source.rank(); ++axis) {
      const auto [before, after] = widths.on_axis(axis, source.shape());
      const TensorSpan<T, S> line = grown(target, axis + 1);
      extend(line.slice_axis(axis, range(before, {})), axis, source.shape()[axis], mode, value);
      extend(line.flip(axis).slice_axis(axis, range(after, {})), axis, source.shape()[axis], mode, value);
    }
  };
  return produce<T, S>("pad", out, padded_shape(source.shape(), widths, mode), InPlace::never, kernel, source);
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// Adds a border that is filled as the mode says.
template <DenseOperand A, Destination Out = NewResult>
auto pad(const A& a, const PadWidths& widths, PadMode mode, const Out& out = {}) {
  return detail::padded(detail::const_span(a), widths, mode, {}, out);
}

/// Adds a border of one value.
template <DenseOperand A, detail::ScalarOperand Number, Destination Out = NewResult>
auto pad(const A& a, const PadWidths& widths, Number value, const Out& out = {}) {
  return detail::padded(detail::const_span(a), widths, PadMode::constant,
                        {detail::checked_scalar<element_t<A>>("pad", value)}, out);
}

/// Adds a border of zeros.
template <DenseOperand A, Destination Out = NewResult>
auto pad(const A& a, const PadWidths& widths, const Out& out = {}) {
  return pad(a, widths, PadMode::constant, out);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
