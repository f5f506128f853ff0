#include "layer.hpp"
#include "tenspan/runtime/registry.hpp"
#include "window.hpp"

namespace tenspan::detail::runner {
namespace {

NodeWindow window_of_weight(const Lowering& node) {
  const Shape& shape = node[1].shape();
  if (shape.size() < 3) fail<ShapeError>("the weight has shape {}, with no axes for a kernel", shape);
  const Shape kernel = shape.part(2, shape.size());
  if (node.has("kernel_shape") && node.per_axis("kernel_shape", kernel.size(), 1) != kernel)
    fail<ShapeError>("'kernel_shape' is {}, but the weight has shape {}",
                     node.per_axis("kernel_shape", kernel.size(), 1), shape);
  return {node, kernel};
}

/// The kernels work on whole registers of channels if those are last, and else on registers of neighbouring places.
/// A single register of channels makes long sums more slowly, but saves the next layer more than short ones lose.
Axes result_order(const Lowering& node, std::int64_t channels) {
  constexpr std::int64_t most_terms = 256;
  static const bool has_wide_registers = operator_instruction_set() == "AVX-512";
  const std::int64_t fewest_channels = !has_wide_registers && node[1].size() / most_terms <= channels ? 8 : 16;
  return channels >= fewest_channels ? channels_last(node[0].rank()) : Axes();
}

Value convolve(Lowering& node, std::string_view name, Attributes attributes, std::int64_t channels) {
  if (node.has(2) && node[2].shape() != Shape{channels})
    fail<ShapeError>("the bias has shape {}, not ({},)", node[2].shape(), channels);
  attributes.set("groups", node.integer("group"));
  const auto weights = [&] { return std::pair(node[1], node[2]); };
  return run_layer(node, {name, attributes, 1, weights, {node[0].rank(), 1, channels}, result_order(node, channels)});
}

Value convolution(Lowering& node) {
  NodeWindow window = window_of_weight(node);
  window.pad_if_asked(node);
  return convolve(node, "Conv", window.attributes(), node[1].extent(0));
}

Value transposed_convolution(Lowering& node) {
  NodeWindow window = window_of_weight(node);
  const std::int64_t rank = window.kernel.size();
  Shape extra = node.per_axis("output_padding", rank, 0);
  const bool is_stated = node.has("output_shape");
  const Shape stated =
      is_stated ? node.per_axis("output_shape",
                                std::max<std::int64_t>(rank, std::ssize(node.attribute("output_shape").integers())), 0)
                : Shape();
  for (std::int64_t axis = 0; axis < rank && (is_stated || node.text("auto_pad").starts_with("SAME")); ++axis) {
    const std::int64_t reach = checked_multiply("stride", node[0].extent(2 + axis), window.stride[axis]);
    const std::int64_t total =
        reach - window.stride[axis] + extra[axis] + window.span(axis) - (is_stated ? stated[axis - rank] : reach);
    window.share_padding(node, axis, std::max<std::int64_t>(total, 0));
    extra[axis] -= std::min<std::int64_t>(total, 0);
  }
  Attributes attributes = window.attributes();
  attributes.set("output_padding", extra);
  return convolve(node, "ConvTranspose", attributes,
                  checked_multiply("group", node[1].extent(1), node.integer("group")));
}

}  // namespace

Rules convolution_rules() {
  return {
      {1, "Conv(x, weight, bias?; " TENSPAN_WINDOWED ", group: int = 1, kernel_shape?: ints) -> y", convolution,
       padding_choices, unless_window_is_possible},
      {1,
       "ConvTranspose(x, weight, bias?; " TENSPAN_WINDOWED
       ", group: int = 1, kernel_shape?: ints, output_padding?: ints, output_shape?: ints) -> y",
       transposed_convolution, padding_choices, unless_window_is_possible},
  };
}

}  // namespace tenspan::detail::runner
