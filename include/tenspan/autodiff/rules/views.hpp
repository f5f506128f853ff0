#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "tenspan/autodiff/rules/call.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

/// For every view, by its layout over a row-major input. A part costs its own size, so a loop over the slices of a
/// long tensor takes linear time.
struct ViewRule : Reading<0> {
  void operator()(const auto& call) const { give_view(call, 0, view, call.last_gradient()); }

  /// The same for any input.
  template <class Value>
  static void give_view(const auto& call, std::size_t input, OffsetLayout part, Value gradient) {
    const Shape whole = call.shape(input);
    if (part.layout.size() == 0) return call.give(input, zeros_beside(gradient, whole));
    part.layout = without_repeated_axes(part.layout);
    gradient = summed_to(std::move(gradient), part.layout.shape());
    if (part.layout.size() == product(whole, 0, whole.size()) && !may_overlap_itself(part.layout)) {
      gradient = reshape(in_memory_order(std::exchange(gradient, {}), part.layout), whole);
      return call.give(input, std::move(gradient));
    }
    give_windows(call, input, part, gradient);
  }

  OffsetLayout view;

 private:
  static Layout without_repeated_axes(const Layout& layout) {
    Shape shape = layout.shape();
    for (std::int64_t axis = 0; axis < shape.size(); ++axis) {
      if (layout.strides()[axis] == 0) shape[axis] = 1;
    }
    return {"backward", shape, layout.strides()};
  }

  template <class Value>
  static Value in_memory_order(Value gradient, const Layout& layout) {
    if (layout.is_contiguous()) return gradient;
    const Strides& strides = layout.strides();
    Axes reversed;
    Axes order;
    for (std::int64_t axis = 0; axis < layout.rank(); ++axis) {
      if (strides[axis] < 0) reversed.push_back(axis);
      order.push_back(axis);
      for (std::int64_t place = axis; place > 0 && std::abs(strides[order[place - 1]]) < std::abs(strides[axis]);
           --place)
        std::swap(order[place - 1], order[place]);
    }
    return gradient.flip(reversed).permute(order);
  }

  /// Windows that overlap are added one place at a time. Their own axes are the last.
  template <class Value>
  static void give_windows(const auto& call, std::size_t input, const OffsetLayout& part, const Value& gradient) {
    if (!may_overlap_itself(part.layout)) return call.give_part(input, part, gradient);
    const std::int64_t axis = cheapest_to_walk(part.layout);
    for (std::int64_t place = 0; place < gradient.shape()[axis]; ++place) {
      OffsetLayout slice = slice_axis_layout(part.layout, axis, range(place, place + 1));
      slice.offset += part.offset;
      give_windows(call, input, slice, gradient.slice_axis(axis, range(place, place + 1)));
    }
  }

  /// The shortest axis without which nothing overlaps, or else the last that has several places.
  static std::int64_t cheapest_to_walk(const Layout& layout) {
    std::int64_t last = 0;
    std::int64_t best = -1;
    for (std::int64_t axis = 0; axis < layout.rank(); ++axis) {
      if (layout.shape()[axis] == 1) continue;
      last = axis;
      if (may_overlap_itself(slice_axis_layout(layout, axis, range(0, 1)).layout)) continue;
      if (best < 0 || layout.shape()[axis] < layout.shape()[best]) best = axis;
    }
    return best < 0 ? last : best;
  }
};

/// For any op that keeps the elements in row-major order.
struct ReshapeRule : Reading<0> {
  void operator()(const auto& call) const {
    auto gradient = reshape(call.last_gradient(), call.shape(0));
    call.give(0, std::move(gradient));
  }
};

/// The outputs are consecutive parts of the input.
struct SplitRule : Reading<0> {
  void operator()(const auto& call) const {
    std::vector<decltype(call.gradient())> parts;
    parts.reserve(call.node().output_count());
    for (std::size_t output = 0; output < call.node().output_count(); ++output) parts.push_back(call.gradient(output));
    call.give(0, concatenate(parts, axis));
  }

  Axis axis;
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
