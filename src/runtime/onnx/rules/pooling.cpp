#include <limits>

#include "quantisation.hpp"
#include "window.hpp"

namespace tenspan::detail::runner {
namespace {

NodeWindow pooling_window(const Lowering& node) {
  NodeWindow window(node, node.per_axis("kernel_shape", std::ssize(node.attribute("kernel_shape").integers()), 1));
  window.pad_if_asked(node);
  return window;
}

Value pool_with(const Lowering& node, const Value& x, std::string_view name, Attributes attributes = {}) {
  const NodeWindow window = pooling_window(node);
  for (const auto& [key, value] : window.attributes()) attributes.set(key, value);
  attributes.set("kernel", window.kernel);
  attributes.set("ceil_mode", node.flag("ceil_mode") && node.text("auto_pad") == "NOTSET");
  return node.tracer().call(name, {x}, attributes, order_like(x));
}

/// The taps of each of a result's windows, along a last axis. Those outside the input are `filler`.
Value taps_of(const Value& x, const NodeWindow& window, const Shape& result, double filler) {
  const std::int64_t rank = x.rank();
  std::vector<std::int64_t> widths(2 * rank);
  Shape spans;
  for (std::int64_t axis = 0; axis < rank - 2; ++axis) {
    spans.push_back(window.span(axis));
    widths[2 + axis] = window.before[axis];
    widths[rank + 2 + axis] =
        (result[2 + axis] - 1) * window.stride[axis] + spans[axis] - window.before[axis] - x.extent(2 + axis);
  }
  const Value padded = with_border(x, widths, x.scalar(filler));
  Value taps = padded.view({sliding_window_layout(padded.tensor.layout, spans, axes_between(2, rank))});
  for (std::int64_t axis = 0; axis < rank - 2; ++axis)
    taps =
        taps.slice(2 + axis, 0, INT64_MAX, window.stride[axis]).slice(rank + axis, 0, INT64_MAX, window.dilation[axis]);
  return taps.reshape(result.joined(product(window.kernel, 0, rank - 2)));
}

/// Each element's position among all, where `storage_order` 1 has an image's first axis run fastest.
Value element_positions(const Lowering& node) {
  const Shape& shape = node[0].shape();
  Axes order = all_axes(shape.size());
  if (node.flag("storage_order")) std::reverse(&order[2], &order[0] + order.size());
  return node.tracer().counting(node[0].size()).reshape(node[0].permute(order).shape()).permute(order);
}

Value largest_in_windows(Lowering& node) {
  constexpr std::int64_t fewest_channels = 8;
  if (is_byte(node[0].dtype()) && !node.wants(1) && node[0].extent(1) >= fewest_channels &&
      !order_like(node[0]).empty())
    return pool_with(node, node[0], "QuantizedMaxPool");
  const Value x = size_of(node[0].dtype()) == 1 ? node[0].cast(DType::float32) : node[0];
  const Value largest = pool_with(node, x, "MaxPool");
  if (node.wants(1)) {
    const NodeWindow window = pooling_window(node);
    const Value taps = taps_of(x, window, largest.shape(), std::numeric_limits<double>::quiet_NaN());
    const Value first = taps.with("Equal", largest.unsqueeze(-1)).cast(DType::uint8).apply("ArgMax", {{"axis", -1}});
    const Value positions = taps_of(element_positions(node), window, largest.shape(), -1);
    node.set(1, node.tracer().call("GatherElements", {positions, first}, {{"axis", -1}}).squeeze(-1));
  }
  return largest.cast(node[0].dtype());
}

Value mean_in_windows(const Lowering& node, const Value& x) {
  return pool_with(node, x, "AveragePool", {{"count_padding", node.flag("count_include_pad")}});
}

Value norm_along(const Lowering& node, const Value& x, const Axes& axes) {
  return x.apply("ReduceNorm", {{"axes", listed(axes)}, {"ord", node.integer("p")}, {"keepdims", 0}});
}

Value norm_in_windows(Lowering& node) {
  const Value sample = node[0].scalar(0).expand(node[0].shape().with(0, 0));
  const Shape result = pool_with(node, sample, "MaxPool").shape().with(0, node[0].extent(0));
  return norm_along(node, taps_of(node[0], pooling_window(node), result, 0), {-1});
}

Axes axes_after_channels(const Value& x) {
  if (x.rank() < 3) fail<ShapeError>("the input has shape {}, with no axes after its channels", x.shape());
  return axes_between(2, x.rank());
}

Value mean_of_bytes(Lowering& node) {
  const Value x = Scaling(node, 1, node[0].dtype()).dequantise(node[0]);
  const Value mean =
      node.has("kernel_shape") ? mean_in_windows(node, x) : x.reduce("ReduceMean", axes_after_channels(x));
  return Scaling(node, 3, node[0].dtype()).quantise(mean);
}

Value global_pooling(Lowering& node) {
  const Value& x = node[0];
  const Axes axes = axes_after_channels(x);
  if (node.type() == "GlobalLpPool") return norm_along(node, x, axes).unsqueeze(axes);
  return x.reduce(node.type() == "GlobalMaxPool" ? "ReduceMax" : "ReduceMean", axes);
}

const char* unless_order_is_positive(const Node& node) {
  const Attribute* const order = node.attributes.find("p");
  return order != nullptr && order->integer() < 1 ? "a 'p' under 1" : nullptr;
}

const char* unless_pooling_is_possible(const Node& node) {
  if (const char* const objection = unless_window_is_possible(node)) return objection;
  const std::vector<std::int64_t> kernel = integers_of(node, "kernel_shape");
  const std::vector<std::int64_t> dilations = integers_of(node, "dilations");
  const std::vector<std::int64_t> pads = integers_of(node, "pads");
  for (std::size_t entry = 0; entry < pads.size() && !kernel.empty(); ++entry) {
    const std::size_t axis = entry % kernel.size();
    if (divide_up(pads[entry], axis < dilations.size() ? dilations[axis] : 1) >= kernel[axis])
      return "a padding that fills a whole window";
  }
  return unless_order_is_positive(node);
}

}  // namespace

#define TENSPAN_POOLS(name, more) name "(x; " TENSPAN_WINDOWED ", kernel_shape: ints, ceil_mode: int = 0, " more

Rules pooling_rules() {
  return {
      {1, TENSPAN_POOLS("MaxPool", "storage_order: int = 0) -> y, indices"), largest_in_windows, padding_choices,
       unless_pooling_is_possible},
      {1, TENSPAN_POOLS("AveragePool", "count_include_pad: int = 0) -> y"),
       [](Lowering& node) { return mean_in_windows(node, node[0]); }, padding_choices, unless_pooling_is_possible},
      {2, TENSPAN_POOLS("LpPool", "p: int = 2) -> y"), norm_in_windows, padding_choices, unless_pooling_is_possible},
      {1, "GlobalMaxPool(x) -> y", global_pooling},
      {1, "GlobalAveragePool(x) -> y", global_pooling},
      {2, "GlobalLpPool(x; p: int = 2) -> y", global_pooling, {}, unless_order_is_positive},
      {1,
       "com.microsoft.QLinearAveragePool(x, x_scale, x_zero_point?, y_scale?, y_zero_point?; " TENSPAN_WINDOWED
       ", kernel_shape: ints, ceil_mode: int = 0, count_include_pad: int = 0, channels_last?: int) -> y",
       mean_of_bytes, "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER channels_last=0", unless_pooling_is_possible},
      {1,
       "com.microsoft.QLinearGlobalAveragePool(x, x_scale, x_zero_point, y_scale, y_zero_point; channels_last?: int) "
       "-> y",
       mean_of_bytes, "channels_last=0"},
  };
}

#undef TENSPAN_POOLS

}  // namespace tenspan::detail::runner
