#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "tenspan/core/axes.hpp"
#include "tenspan/core/layout.hpp"
#include "tenspan/core/list.hpp"

namespace tenspan {

/// Python's `start:stop:step`. Negative bounds count from the end, and bounds past the end are clamped.
struct Range {
  /// The first index; if absent, the end that the step leads away from.
  std::optional<std::int64_t> start;
  /// The index to stop short of; if absent, the range runs to the end.
  std::optional<std::int64_t> stop;
  /// Not zero.
  std::int64_t step = 1;
};

/// The slice `start:stop:step`. `{}` leaves a bound out, so `range({}, {}, -1)` reverses an axis.
constexpr Range range(std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
                      std::optional<std::int64_t> step = {}) {
  return {start, stop, step.value_or(1)};
}

/// Does not compile, and says why.
template <std::integral Bound>
Range range(Bound /*bound*/) {
  static_assert(detail::never<Bound>,
                "range takes two bounds: write range(0, n) for the first n, or range(n, {}) for the rest");
  return {};
}

/// A bound is a whole number, and is never rounded to one.
template <class Start = int, class Stop = int, class Step = int>
  requires std::floating_point<Start> || std::floating_point<Stop> || std::floating_point<Step>
void range(Start, Stop, Step = {}) = delete;

namespace detail {

struct NewAxis {};
struct Ellipsis {};

}  // namespace detail

/// In a slice: all of one axis, Python's `:`.
inline constexpr Range whole{};

/// In a slice: a new axis of extent 1.
inline constexpr detail::NewAxis newaxis{};

/// In a slice: all of as many axes as the other arguments leave, Python's `...`.
inline constexpr detail::Ellipsis ellipsis{};

namespace detail {

/// One argument of `slice`.
struct Subscript {
  enum class Kind : std::uint8_t { index, range, new_axis, ellipsis };

  template <Count Number>
  constexpr Subscript(Number position) : kind(Kind::index), index(to_int64(position)) {}
  constexpr Subscript(const Range& bounds) : kind(Kind::range), range(bounds) {}
  constexpr Subscript(NewAxis /*tag*/) : kind(Kind::new_axis) {}
  constexpr Subscript(Ellipsis /*tag*/) : kind(Kind::ellipsis) {}

  Kind kind;
  std::int64_t index = 0;
  Range range;
};

/// The indices that a range selects. `step` is 1 unless there are at least two, so it cannot overflow a stride.
struct Selection {
  std::int64_t first;
  std::int64_t count;
  std::int64_t step;
};

TENSPAN_SHARED Selection resolve_range(const Range& range, std::int64_t extent) {
  if (range.step == 0) fail<ValueError>("slice: the step is zero");
  const bool forward = range.step > 0;
  const std::int64_t lowest = forward ? 0 : -1;
  const std::int64_t highest = forward ? extent : extent - 1;
  const auto bound = [&](const std::optional<std::int64_t>& given, std::int64_t absent) {
    return given ? std::clamp(*given < 0 ? *given + extent : *given, lowest, highest) : absent;
  };
  const std::int64_t start = bound(range.start, forward ? lowest : highest);
  const std::int64_t stop = bound(range.stop, forward ? highest : lowest);
  if (forward ? start >= stop : start <= stop) return {0, 0, 1};
  const std::int64_t count = (stop - start + (forward ? -1 : 1)) / range.step + 1;
  return {start, count, count > 1 ? range.step : 1};
}

/// How many axes the subscripts leave to the ellipsis, or to the end if there is none.
TENSPAN_SHARED std::int64_t count_unnamed_axes(const Layout& source, List<Subscript> subscripts) {
  std::int64_t named = 0;
  std::int64_t ellipses = 0;
  std::int64_t rank = source.rank();
  for (const Subscript& subscript : subscripts) {
    rank += (subscript.kind == Subscript::Kind::new_axis ? 1 : 0) - (subscript.kind == Subscript::Kind::index ? 1 : 0);
    named += subscript.kind == Subscript::Kind::index || subscript.kind == Subscript::Kind::range ? 1 : 0;
    ellipses += subscript.kind == Subscript::Kind::ellipsis ? 1 : 0;
  }
  if (ellipses > 1) fail<IndexError>("slice: {} ellipses, where one is the most", ellipses);
  if (named > source.rank()) fail<IndexError>("slice: {} indices are too many for shape {}", named, source.shape());
  if (rank > max_rank) fail<ShapeError>("slice: rank {} is more than the most, {}", rank, max_rank);
  return source.rank() - named;
}

TENSPAN_SHARED OffsetLayout slice_layout(const Layout& source, List<Subscript> subscripts) {
  const std::int64_t unnamed = count_unnamed_axes(source, subscripts);
  LayoutBuilder result;
  std::int64_t offset = 0;
  std::int64_t axis = 0;
  for (const Subscript& subscript : subscripts) {
    if (subscript.kind == Subscript::Kind::new_axis) {
      result.add(1, 0);
    } else if (subscript.kind == Subscript::Kind::ellipsis) {
      for (const std::int64_t last = axis + unnamed; axis < last; ++axis) result.add_from(source, axis);
    } else if (subscript.kind == Subscript::Kind::index) {
      offset += resolve_index("slice", subscript.index, axis, source.shape()[axis]) * source.strides()[axis];
      ++axis;
    } else {
      const Selection selection = resolve_range(subscript.range, source.shape()[axis]);
      offset += selection.first * source.strides()[axis];
      result.add(selection.count, selection.step * source.strides()[axis]);
      ++axis;
    }
  }
  for (; axis < source.rank(); ++axis) result.add_from(source, axis);
  return {result.finish("slice"), offset};
}

/// The range along one axis, and all of the others.
TENSPAN_SHARED OffsetLayout slice_axis_layout(const Layout& source, Axis along, const Range& range) {
  const std::int64_t axis = along.resolve("slice_axis", source.rank());
  const Selection selection = resolve_range(range, source.shape()[axis]);
  const std::int64_t stride = source.strides()[axis];
  return {
      {"slice_axis", source.shape().with(axis, selection.count), source.strides().with(axis, stride * selection.step)},
      selection.first * stride};
}

}  // namespace detail
}  // namespace tenspan
