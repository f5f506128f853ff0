#pragma once

#include <algorithm>

#include "../lowering.hpp"

/// The attributes that convolutions and poolings share.
#define TENSPAN_WINDOWED "auto_pad: string = 'NOTSET', dilations?: ints, pads?: ints, strides?: ints"

namespace tenspan::detail::runner {

inline constexpr std::string_view padding_choices = "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER";

/// An attribute's integers, or none.
inline std::vector<std::int64_t> integers_of(const Node& node, std::string_view name) {
  return node.attributes.find(name) != nullptr ? node.attributes.at(name).integers() : std::vector<std::int64_t>();
}

inline const char* unless_taps_are_possible(const Node& node) {
  const auto has_under = [&](std::string_view name, std::int64_t least) {
    return std::ranges::any_of(integers_of(node, name), [&](std::int64_t number) { return number < least; });
  };
  if (has_under("kernel_shape", 1) || has_under("strides", 1) || has_under("dilations", 1))
    return "a kernel, stride or dilation under 1";
  return has_under("pads", 0) ? "a negative padding" : nullptr;
}

inline const char* unless_window_is_possible(const Node& node) {
  const std::vector<std::int64_t> pads = integers_of(node, "pads");
  if (integers_of(node, "kernel_shape").size() > 3) return "a kernel of more than three axes";
  if (const char* const objection = unless_taps_are_possible(node)) return objection;
  const bool has_both = node.attributes.at("auto_pad") != "NOTSET" && std::ranges::count(pads, 0) < std::ssize(pads);
  return has_both ? "both 'auto_pad' and 'pads'" : nullptr;
}

/// A node's window over the axes after the channels.
struct NodeWindow {
  NodeWindow(const Lowering& node, const Shape& taps)
      : kernel(taps),
        stride(node.per_axis("strides", taps.size(), 1)),
        dilation(node.per_axis("dilations", taps.size(), 1)) {
    if (node[0].rank() != taps.size() + 2 || taps.empty())
      fail<ShapeError>("the input has shape {}, but the kernel {} needs a batch and channels before its axes",
                       node[0].shape(), taps);
    if (std::ranges::min(taps) < 1) fail<ShapeError>("the kernel {} is empty", taps);
    const Shape pads = node.per_axis("pads", 2 * taps.size(), 0);
    before = pads.part(0, taps.size());
    after = pads.part(taps.size(), pads.size());
  }

  [[nodiscard]] std::int64_t span(std::int64_t axis) const { return (kernel[axis] - 1) * dilation[axis] + 1; }

  /// An odd one out goes after for SAME_UPPER, and else before.
  void share_padding(const Lowering& node, std::int64_t axis, std::int64_t total) {
    before[axis] = node.text("auto_pad") == "SAME_UPPER" ? total / 2 : total - total / 2;
    after[axis] = total - before[axis];
  }

  /// For SAME_UPPER and SAME_LOWER, pads so that there is an output for every stride of the input.
  void pad_if_asked(const Lowering& node) {
    for (std::int64_t axis = 0; axis < kernel.size() && node.text("auto_pad").starts_with("SAME"); ++axis) {
      const std::int64_t extent = node[0].extent(2 + axis);
      share_padding(
          node, axis,
          std::max<std::int64_t>((divide_up(extent, stride[axis]) - 1) * stride[axis] + span(axis) - extent, 0));
    }
  }

  [[nodiscard]] Attributes attributes() const {
    return {{"stride", stride}, {"padding", before}, {"padding_end", after}, {"dilation", dilation}};
  }

  Shape kernel;
  Shape stride;
  Shape dilation;
  Shape before;
  Shape after;
};

inline Axes channels_last(std::int64_t rank) { return all_axes(rank).without(1).joined({1}); }

/// For a result that keeps its channels where its input has them.
inline Axes order_like(const Value& input) {
  return input.extent(1) > 1 && input.tensor.layout.strides()[1] == 1 ? channels_last(input.rank()) : Axes();
}

}  // namespace tenspan::detail::runner
