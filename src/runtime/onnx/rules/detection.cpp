#include <algorithm>

#include "../lowering.hpp"

namespace tenspan::detail::runner {
namespace {

/// The number of its rows depends on the elements, so the operator makes its own output, as a custom one does.
Value kept_boxes(Lowering& node) {
  if (node[1].rank() != 3) fail<ShapeError>("the scores have shape {}, not (batch, classes, boxes)", node[1].shape());
  Attributes settings{{"limit", node.has(2) ? std::max<std::int64_t>(node[2].integer(), 0) : 0},
                      {"iou_threshold", node.has(3) ? node[3].real() : 0.0},
                      {"centered", node.integer("center_point_box")}};
  if (node.has(4)) settings.set("score_threshold", node[4].real());
  // The kernel's own memory grows with its operands, so a broadcast one is spelled out, under the run's limit.
  const auto operand = [](Value value) {
    value.base = nullptr;
    if (may_overlap_itself(value.tensor.layout)) value = value.apply("Clone");
    return value.cast(working_type(value.dtype()));
  };
  return node.tracer().run(standard_operator("NonMaxSuppression", settings), {operand(node[0]), operand(node[1])},
                           StepKind::custom)[0];
}

Value pooled_regions(const Lowering& node, std::string_view name, const Value& boxes, const Value& images,
                     Attributes settings) {
  const Value x = node[0].cast(working_type(node[0].dtype()));
  settings.set("scale", node.real("spatial_scale"));
  return node.tracer().call(name, {x, boxes.cast(x.dtype()), images}, settings).cast(node[0].dtype());
}

/// Before opset 16 there is no half pixel.
Value aligned_regions(Lowering& node) {
  const bool is_half_pixel = node.has("coordinate_transformation_mode")
                                 ? node.text("coordinate_transformation_mode") == "half_pixel"
                                 : node.opset() >= 16;
  return pooled_regions(node, "RoiAlign", node[1], node[2].as_indices(),
                        {{"size", Shape{node.integer("output_height"), node.integer("output_width")}},
                         {"samples", node.integer("sampling_ratio")},
                         {"half_pixel", is_half_pixel},
                         {"largest", node.text("mode") == "max"}});
}

Value largest_in_regions(Lowering& node) {
  const Value& rows = node[1];
  if (rows.rank() != 2 || rows.extent(1) != 5)
    fail<ShapeError>("the boxes have shape {}, not (count, 5)", rows.shape());
  return pooled_regions(node, "RoiPool", rows.slice(1, 1, 5), rows.at(1, 0).cast(DType::int64),
                        {{"size", node.per_axis("pooled_shape", 2, 1)}});
}

}  // namespace

Rules detection_rules() {
  return {
      {10,
       "NonMaxSuppression(boxes, scores, limit?, iou_threshold?, score_threshold?; center_point_box: int = 0) -> kept",
       kept_boxes, "center_point_box=0|1"},
      {10,
       "RoiAlign(x, boxes, images; coordinate_transformation_mode?: string, mode: string = 'avg', "
       "output_height: int = 1, output_width: int = 1, sampling_ratio: int = 0, spatial_scale: float = 1) -> y",
       aligned_regions,
       "mode=avg|max coordinate_transformation_mode=half_pixel|output_half_pixel coordinate_transformation_mode>15"},
      {1, "MaxRoiPool(x, boxes; pooled_shape: ints, spatial_scale: float = 1) -> y", largest_in_regions},
  };
}

}  // namespace tenspan::detail::runner
