#include <algorithm>

#include "collections.hpp"

namespace tenspan::detail::runner {
namespace {

Value shape_of_input(Lowering& node) {
  const Value all = node.tracer().integers({node[0].shape().begin(), node[0].shape().end()});
  return all.slice(0, node.integer("start"), node.has("end") ? node.integer("end") : max_rank);
}

Value reshaped(Lowering& node) {
  Shape shape = node[1].integers();
  for (std::int64_t axis = 0; axis < shape.size() && !node.flag("allowzero"); ++axis) {
    if (shape[axis] == 0) shape[axis] = node[0].extent(axis);
  }
  return node[0].reshape(shape);
}

Value flattened(Lowering& node) {
  const Value& x = node[0];
  const std::int64_t axis = node.integer("axis") == x.rank() ? x.rank() : x.axis(node.integer("axis"));
  return x.reshape({product(x.shape(), 0, axis), product(x.shape(), axis, x.rank())});
}

Value squeezed(Lowering& node) {
  const Axes axes = node.list("axes", 1).value_or(std::vector<std::int64_t>());
  return node[0].squeeze(axes.empty() ? unit_axes(node[0].tensor.layout) : axes);
}

Value transposed(Lowering& node) {
  if (!node.has("perm")) return node[0].view({node[0].tensor.layout.reversed()});
  return node[0].permute(node.attribute("perm").integers());
}

Value expanded(Lowering& node) {
  return node[0].expand(broadcast_shapes("expand", node[0].shape(), node[1].integers()));
}

/// The given axes, each once, or else the first `count`.
Axes chosen_axes(const Value& x, const std::optional<std::vector<std::int64_t>>& given, std::int64_t count) {
  Axes axes;
  for (const std::int64_t axis : given ? Axes(*given) : all_axes(count)) axes.push_back(x.axis(axis));
  if (AxisSet("axes", axes, x.rank()).size() != count)
    fail<ShapeError>("there are {} axes, but {} are needed", axes.size(), count);
  return axes;
}

Value sliced(Lowering& node) {
  const Shape starts = node.required_list("starts", 1);
  const Shape ends = node.required_list("ends", 2);
  const Shape steps = node.has(4) ? node[4].integers() : std::vector<std::int64_t>(starts.size(), 1);
  if (ends.size() != starts.size() || steps.size() != starts.size())
    fail<ShapeError>("the starts {}, ends {} and steps {} differ in number", starts, ends, steps);
  const Axes axes = chosen_axes(node[0], node.list("axes", 3), starts.size());
  Value result = node[0];
  for (std::int64_t entry = 0; entry < axes.size(); ++entry) {
    // Unlike NumPy, ONNX starts at the first element when it is asked to go backwards from before it.
    const std::int64_t start = std::max(starts[entry], -result.extent(axes[entry]));
    result = result.slice(axes[entry], start, ends[entry], steps[entry]);
  }
  return result;
}

Value split_up(Lowering& node) {
  const std::int64_t axis = node.integer("axis");
  const std::int64_t extent = node[0].extent(axis);
  const auto count = std::ssize(node.node().outputs);
  const std::optional<std::vector<std::int64_t>> lengths = node.list("split", 1);
  if ((lengths && std::ssize(*lengths) != count) || (node.has("num_outputs") && node.integer("num_outputs") != count))
    fail<ValueError>("the number of parts is not that of the outputs, {}", count);
  if (!lengths && node.opset() < 18 && extent % count != 0)
    fail<ShapeError>("the extent {} has no {} equal parts", extent, count);
  Value first;
  for (std::int64_t part = 0, start = 0; part < count; ++part) {
    const std::int64_t left = extent - start;
    const std::int64_t length = lengths ? (*lengths)[part] : std::min(left, divide_up(extent, count));
    if (length < 0 || length > left || (part + 1 == count && length < left))
      fail<ShapeError>("the lengths do not add up to the extent {}", extent);
    const Value piece = node[0].slice(axis, start, start + length);
    if (part == 0) first = piece;
    if (part > 0) node.set(part, piece);
    start += length;
  }
  return first;
}

Value tiled(Lowering& node) {
  const Shape repeats = node[1].integers();
  Value result = node[0];
  if (repeats.size() != result.rank())
    fail<ShapeError>("the repeats {} do not fit the shape {}", repeats, result.shape());
  for (std::int64_t axis = 0; axis < repeats.size(); ++axis) {
    const Shape shape = result.shape().with(axis, checked_multiply("tile", result.extent(axis), repeats[axis]));
    const Value spread = result.unsqueeze(axis);
    result = spread.expand(spread.shape().with(axis, repeats[axis])).reshape(shape);
  }
  return result;
}

/// A negative width crops.
Value padded_or_cropped(Value x, std::vector<std::int64_t> widths, const Value& filler, std::string_view mode) {
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    std::int64_t& before = widths[axis];
    std::int64_t& after = widths[x.rank() + axis];
    const std::int64_t extent = x.extent(axis);
    if (before < -extent || after < -extent - std::min<std::int64_t>(before, 0))
      fail<ShapeError>("the pads {} and {} take more than the extent {}", before, after, extent);
    x = x.slice(axis, -std::min<std::int64_t>(before, 0), extent + std::min<std::int64_t>(after, 0));
    before = std::max<std::int64_t>(before, 0);
    after = std::max<std::int64_t>(after, 0);
  }
  if (std::ranges::count(widths, 0) == std::ssize(widths)) return x;
  return x.tracer->call("Pad", {x, filler}, {{"pads", widths}, {"mode", mode}});
}

Value bordered(Lowering& node) {
  const Value& x = node[0];
  const std::vector<std::int64_t> given = node.required_list("pads", 1);
  const std::int64_t count = std::ssize(given) / 2;
  if (given.size() % 2 != 0 || (!node.has(3) && count != x.rank()))
    fail<ShapeError>("{} pads do not fit the shape {}", given.size(), x.shape());
  const Axes axes = chosen_axes(x, node.list("axes", 3), count);
  std::vector<std::int64_t> widths(2 * x.rank());
  for (std::int64_t entry = 0; entry < count; ++entry) {
    widths[axes[entry]] = given[entry];
    widths[x.rank() + axes[entry]] = given[count + entry];
  }
  return padded_or_cropped(x, widths, node.has("value") ? x.scalar(node.real("value")) : node[2], node.text("mode"));
}

Value centred(Lowering& node) {
  const Value& x = node[0];
  const Shape wanted = node[1].integers();
  checked_size("shape", wanted);
  const Axes axes = chosen_axes(x, node.list("axes", 2), wanted.size());
  std::vector<std::int64_t> widths(2 * x.rank());
  for (std::int64_t entry = 0; entry < axes.size(); ++entry) {
    const std::int64_t more = wanted[entry] - x.extent(axes[entry]);
    widths[axes[entry]] = more / 2;
    widths[x.rank() + axes[entry]] = more - more / 2;
  }
  return padded_or_cropped(x, widths, {}, "constant");
}

Value between_depth_and_space(Lowering& node) {
  const Value& x = node[0];
  const std::int64_t block = node.per_axis("blocksize", 1, 1)[0];
  if (x.rank() != 4 || block < 1) fail<ShapeError>("blocks of {} do not fit the shape {}", block, x.shape());
  const std::int64_t batch = x.extent(0), depth = x.extent(1), height = x.extent(2), width = x.extent(3);
  if (node.type() == "SpaceToDepth") {
    const Value blocks = x.reshape({batch, depth, height / block, block, width / block, block});
    return blocks.permute({0, 3, 5, 1, 2, 4}).reshape({batch, depth * block * block, height / block, width / block});
  }
  const std::int64_t channels = depth / block / block;
  const Value blocks = node.text("mode") == "DCR"
                           ? x.reshape({batch, block, block, channels, height, width}).permute({0, 3, 4, 1, 5, 2})
                           : x.reshape({batch, channels, block, block, height, width}).permute({0, 1, 4, 2, 5, 3});
  return blocks.reshape({batch, channels, height * block, width * block});
}

Value triangular(Lowering& node) {
  return node[0].apply("Trilu", {{"k", node.has(1) ? node[1].integer() : 0}, {"upper", node.integer("upper")}});
}

Value without_record(Lowering& node) {
  Value value = node[0];
  value.base = nullptr;
  return value;
}

}  // namespace

Value with_border(const Value& value, const std::vector<std::int64_t>& widths, const Value& filler) {
  return padded_or_cropped(value, widths, filler, "constant");
}

Rules shape_rules() {
  return {
      taking_collections({1, "Identity(x) -> y", [](Lowering& node) { return node[0]; }}),
      {1, "StopGradient(x) -> y", without_record},
      {1, "Shape(x; start: int = 0, end?: int) -> y", shape_of_input},
      {1, "Size(x) -> y", [](Lowering& node) { return node.tracer().integers({node[0].size()}, {}); }},
      {5, "Reshape(x, shape; allowzero: int = 0) -> y", reshaped},
      {1, "Flatten(x; axis: int = 1) -> y", flattened},
      {1, "Squeeze(x, axes?; axes?: ints) -> y", squeezed},
      {1, "Unsqueeze(x, axes?; axes?: ints) -> y",
       [](Lowering& node) { return node[0].unsqueeze(node.required_list("axes", 1)); }},
      {1, "Transpose(x; perm?: ints) -> y", transposed},
      {8, "Expand(x, shape) -> y", expanded},
      {1, "Slice(x, starts?, ends?, axes?, steps?; starts?: ints, ends?: ints, axes?: ints) -> y", sliced},
      {2, "Split(x, split?; axis: int = 0, split?: ints, num_outputs?: int) -> parts...", split_up},
      {4, "Concat(inputs...; axis: int) -> y",
       [](Lowering& node) { return concatenate(node.all(), node.integer("axis")); }},
      {6, "Tile(x, repeats) -> y", tiled},
      {2, "Pad(x, pads?, value?, axes?; mode: string = 'constant', pads?: ints, value?: float) -> y", bordered,
       "mode=constant|reflect|edge|wrap pads<11 value<11"},
      {18, "CenterCropPad(x, shape; axes?: ints) -> y", centred},
      {1, "DepthToSpace(x; blocksize: int, mode: string = 'DCR') -> y", between_depth_and_space, "mode=DCR|CRD"},
      {1, "SpaceToDepth(x; blocksize: int) -> y", between_depth_and_space},
      {14, "Trilu(x, k?; upper: int = 1) -> y", triangular},
  };
}

}  // namespace tenspan::detail::runner
