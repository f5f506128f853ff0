// Operators that read an image, or write one, at places of their own.

#include <algorithm>

#include "window.hpp"

namespace tenspan::detail::runner {
namespace {

/// An image of integers is sampled in double, and truncated.
Value sampled_on_grid(Lowering& node) {
  const DType dtype = node[0].dtype();
  if (node[1].rank() != node[0].rank() || node[0].rank() < 3)
    fail<ShapeError>("a grid of shape {} does not fit an input of shape {}", node[1].shape(), node[0].shape());
  const Value x = node[0].cast(is_real_float(dtype) ? working_type(dtype) : DType::float64);
  const std::string& mode = node.text("mode");
  const Attributes settings{{"interpolation", mode.substr(mode.starts_with("bi") ? 2 : 0)},
                            {"outside", node.text("padding_mode")},
                            {"align_corners", node.flag("align_corners")}};
  return node.tracer().call("GridSample", {x, node[1].cast(x.dtype())}, settings, order_like(x)).cast(dtype);
}

Value grid_of_matrices(Lowering& node) {
  const Value& matrices = node[0];
  const Shape size = node[1].integers();
  if (matrices.rank() != 3 || size.size() != matrices.extent(1) + 2 || size[0] != matrices.extent(0))
    fail<ShapeError>("matrices of shape {} do not fit the size {}", matrices.shape(), size);
  const Attributes settings{{"size", size.part(2, size.size())}, {"align_corners", node.flag("align_corners")}};
  Value maps = matrices.cast(working_type(matrices.dtype()));
  const std::int64_t rank = matrices.extent(1);
  // With aligned corners, ONNX puts an axis's only place at -1, and the operator at 0.
  for (std::int64_t column = 0; column < rank && node.flag("align_corners"); ++column) {
    if (size[-1 - column] == 1)
      maps =
          concatenate({maps.slice(2, 0, rank), maps.slice(2, rank, INT64_MAX) - maps.slice(2, column, column + 1)}, 2);
  }
  return maps.apply("AffineGrid", settings).cast(matrices.dtype());
}

/// A window with the node's strides, dilations and pads, over an image of the given size.
class SlidingTaps {
 public:
  SlidingTaps(const Lowering& node, const Shape& image, const Shape& taps)
      : kernel(taps),
        pads(node.per_axis("pads", 2 * taps.size(), 0)),
        tracer_(node.tracer()),
        stride_(node.per_axis("strides", taps.size(), 1)),
        dilation_(node.per_axis("dilations", taps.size(), 1)) {
    const auto is_possible = [](std::int64_t extent) { return extent >= 1 && extent <= INT32_MAX; };
    if (taps.empty() || image.size() != taps.size() || !std::ranges::all_of(taps, is_possible) ||
        !std::ranges::all_of(image, is_possible))
      fail<ShapeError>("a kernel of {} does not fit an image of {}", taps, image);
    for (std::int64_t axis = 0; axis < taps.size(); ++axis) {
      const std::int64_t padded = image[axis] + pads[axis] + pads[taps.size() + axis];
      const std::int64_t room = padded - (taps[axis] - 1) * dilation_[axis] - 1;
      if (room < 0) fail<ShapeError>("a kernel of {} spans more than the padded image of {}", taps, image);
      places.push_back(room / stride_[axis] + 1);
    }
    tap_count = checked_size("kernel", kernel);
    place_count = checked_size("output", places);
  }

  /// `(tap_count, place_count)`: where each tap of each place lies along an axis of the padded image.
  [[nodiscard]] Value positions(std::int64_t axis) const {
    return steps(kernel, axis, dilation_[axis]).unsqueeze(1) + steps(places, axis, stride_[axis]);
  }

  Shape kernel;
  Shape pads;
  Shape places;
  std::int64_t tap_count = 0;
  std::int64_t place_count = 0;

 private:
  [[nodiscard]] Value steps(const Shape& shape, std::int64_t axis, std::int64_t step) const {
    const Value along = tracer_.counting(shape[axis]) * tracer_.integers({step}, {});
    return along.with_trailing_axes(shape.size() - axis).expand(shape).reshape({-1});
  }

  Tracer& tracer_;
  Shape stride_;
  Shape dilation_;
};

void expect_operand_shape(const char* name, const Value& value, const Shape& shape) {
  if (value.is_given() && value.shape() != shape)
    fail<ShapeError>("{} has shape {}, not {}", name, value.shape(), shape);
}

/// `(images, taps, places, coordinates)`, where each group of offsets counts as an image.
Value deformed_points(const Value& offsets, const SlidingTaps& window, std::int64_t images) {
  const std::int64_t rank = window.kernel.size();
  std::vector<Value> regular;
  for (std::int64_t axis = rank - 1; axis >= 0; --axis)
    regular.push_back((window.positions(axis) + static_cast<double>(-window.pads[axis])).unsqueeze(1));
  const Value shifts = offsets.reshape({images, window.tap_count, rank, window.place_count}).flip(2);
  return (shifts + concatenate(regular, 1).cast(offsets.dtype())).swap(2, 3);
}

/// The input is sampled at every tap of every place, and the weights multiply those columns.
Value deformed_convolution(Lowering& node) {
  const DType dtype = working_type(node[0].dtype());
  const Shape& input = node[0].shape();
  const Shape& weight = node[1].shape();
  const std::int64_t groups = node.per_axis("group", 1, 1)[0];
  const std::int64_t offset_groups = node.per_axis("offset_group", 1, 1)[0];
  if (input.size() < 3 || weight.size() != input.size() || groups < 1 || offset_groups < 1 || weight[0] % groups != 0 ||
      input[1] % groups != 0 || input[1] / groups != weight[1] || input[1] % offset_groups != 0)
    fail<ShapeError>("the input {} and the weight {} do not fit {} groups and {} groups of offsets", input, weight,
                     groups, offset_groups);
  const Shape image = input.part(2, input.size());
  const SlidingTaps window(node, image, weight.part(2, weight.size()));
  if (node.has("kernel_shape") && node.per_axis("kernel_shape", image.size(), 1) != window.kernel)
    fail<ShapeError>("'kernel_shape' is not that of the weight, {}", weight);
  const std::int64_t all_taps = checked_multiply("offset_group", offset_groups, window.tap_count);
  expect_operand_shape("the offset", node[2],
                       Shape{input[0], checked_multiply("offset", all_taps, image.size())}.joined(window.places));
  expect_operand_shape("the bias", node[3], {weight[0]});
  expect_operand_shape("the mask", node[4], Shape{input[0], all_taps}.joined(window.places));
  const std::int64_t images = checked_multiply("offset_group", input[0], offset_groups);
  Value columns =
      node.tracer().call("GridSample",
                         {node[0].cast(dtype).reshape(Shape{images, input[1] / offset_groups}.joined(image)),
                          deformed_points(node[2].cast(dtype), window, images)},
                         {{"in_pixels", true}});
  if (node.has(4)) columns = columns * node[4].cast(dtype).reshape({images, 1, window.tap_count, window.place_count});
  const std::int64_t depth = checked_multiply("weight", weight[1], window.tap_count);
  const Value sums = node.tracer()
                         .call("MatMul", {node[1].cast(dtype).reshape({groups, weight[0] / groups, depth}),
                                          columns.reshape({input[0], groups, depth, window.place_count})})
                         .reshape(Shape{input[0], weight[0]}.joined(window.places));
  return (node.has(3) ? sums + node[3].cast(dtype).with_trailing_axes(sums.rank() - 1) : sums).cast(node[0].dtype());
}

/// Each column is added into the image. What falls in the padding goes to one more element, which is then left out.
Value image_of_columns(Lowering& node) {
  const Value& x = node[0];
  const Shape image = node[1].integers();
  const SlidingTaps window(node, image, node[2].integers());
  if (x.rank() != 3 || x.extent(1) % window.tap_count != 0 || x.extent(2) != window.place_count)
    fail<ShapeError>("the input has shape {}, not (batch, channels * {}, {})", x.shape(), window.tap_count,
                     window.place_count);
  Tracer& tracer = node.tracer();
  const Shape planes{x.extent(0), x.extent(1) / window.tap_count};
  const auto number = [&](std::int64_t value) { return tracer.integers({value}, {}); };
  const std::int64_t pixels = checked_size("image", image);
  Value positions = number(0);
  Value is_inside = number(1).cast(DType::boolean);
  for (std::int64_t axis = 0; axis < image.size(); ++axis) {
    const Value along = window.positions(axis) - number(window.pads[axis]);
    is_inside = is_inside.with(
        "And", along.with("GreaterOrEqual", number(0)).with("And", along.with("Less", number(image[axis]))));
    positions = positions * number(image[axis]) + along;
  }
  positions = where(is_inside, positions, number(pixels));
  const Value blank = x.scalar(0).expand(planes.joined({checked_add("image", pixels, 1)}));
  const Value terms = x.reshape(planes.joined({positions.size()}));
  return tracer
      .call("ScatterElements", {blank, positions.reshape({-1}).expand(terms.shape()), terms},
            {{"axis", 2}, {"reduction", "add"}})
      .slice(2, 0, pixels)
      .reshape(planes.joined(image));
}

/// The indices count within the stated shape, as a MaxPool's of that shape do, or else within what the window implies.
Value unpooled(Lowering& node) {
  const Value& x = node[0];
  if (x.rank() < 3) fail<ShapeError>("the input has shape {}, with no axes after its channels", x.shape());
  expect_operand_shape("the list of indices", node[1], x.shape());
  const NodeWindow window(node, node.per_axis("kernel_shape", x.rank() - 2, 1));
  Shape shape = x.shape();
  for (std::int64_t axis = 0; axis < x.rank() - 2; ++axis) {
    shape[2 + axis] =
        checked_add("stride", checked_multiply("stride", shape[2 + axis], window.stride[axis]), window.kernel[axis]) -
        window.stride[axis] - window.before[axis] - window.after[axis];
  }
  if (node.has(2)) {
    const Shape stated = node[2].integers();
    if (stated.size() != x.rank() || stated.part(0, 2) != x.shape().part(0, 2))
      fail<ShapeError>("the output's shape {} does not suit an input of shape {}", stated, x.shape());
    shape = stated;
  }
  const Value blank = x.scalar(0).expand({checked_size("output", shape)});
  return node.tracer()
      .call("ScatterElements", {blank, node[1].as_indices().reshape({x.size()}), x.reshape({x.size()})})
      .reshape(shape);
}

}  // namespace

#define TENSPAN_SLIDES "dilations?: ints, pads?: ints, strides?: ints"

Rules sampling_rules() {
  return {
      {16, "GridSample(x, grid; align_corners: int = 0, mode: string = 'linear', padding_mode: string = 'zeros') -> y",
       sampled_on_grid, "mode=nearest|linear|cubic|bilinear|bicubic padding_mode=zeros|border|reflection"},
      {20, "AffineGrid(matrices, size; align_corners: int = 0) -> grid", grid_of_matrices},
      {19,
       "DeformConv(x, weight, offset, bias?, mask?; " TENSPAN_SLIDES
       ", group: int = 1, offset_group: int = 1, kernel_shape?: ints) -> y",
       deformed_convolution,
       {},
       unless_taps_are_possible},
      {18,
       "Col2Im(x, image_shape, block_shape; " TENSPAN_SLIDES ") -> y",
       image_of_columns,
       {},
       unless_taps_are_possible},
      {9,
       "MaxUnpool(x, indices, output_shape?; kernel_shape: ints, pads?: ints, strides?: ints) -> y",
       unpooled,
       {},
       unless_taps_are_possible},
  };
}

#undef TENSPAN_SLIDES

}  // namespace tenspan::detail::runner
