#include "tenspan/vision.hpp"
#include "table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

#if TENSPAN_CUDA_KERNELS

void add_vision(const Table& /*table*/) {}

#else

namespace {

constexpr TypeSet coordinates = set_of<float, double>;

nn::Interpolation interpolation_of(const Arguments& in) {
  return static_cast<nn::Interpolation>(in.choice("interpolation", {"nearest", "linear", "cubic"}));
}

nn::ImageOptions image_options(const Arguments& in) {
  return {in.attribute("mean").reals(), in.attribute("deviation").reals(),
          in.optional_real("scale").value_or(nn::ImageOptions().scale), interpolation_of(in),
          static_cast<nn::Alignment>(in.choice("alignment", {"edges", "corners", "start"}))};
}

nn::GridOptions grid_options(const Arguments& in) {
  return {interpolation_of(in), static_cast<nn::Outside>(in.choice("outside", {"zeros", "border", "reflection"})),
          in.flag("align_corners"), in.flag("in_pixels")};
}

nn::RegionOptions region_options(const Arguments& in) {
  return {in.real("scale"), in.integer("samples"), in.flag("half_pixel"), in.flag("largest")};
}

nn::SuppressionOptions suppression_options(const Arguments& in) {
  return {in.real("iou_threshold"), in.optional_real("score_threshold"),
          in.optional_integer("limit").value_or(INT64_MAX), in.flag("centered")};
}

Array<const std::int64_t> images_of_boxes(const Arguments& in) {
  return in.has(2) ? in.indices(2) : Array<const std::int64_t>();
}

}  // namespace

void add_vision(const Table& table) {
  table.add<set_of<std::uint8_t>>(
      "PrepareImage(pixels; size: ints, mean: floats = [], deviation: floats = [], scale?: float, "
      "interpolation: string = 'linear', alignment: string = 'edges') -> image",
      "`nn::prepare_image`",
      [](const auto& in) { return nn::prepare_image(in.span(0), in.extents("size"), image_options(in), in.out()); });
  table.add<coordinates>(
      "GridSample(input, grid; interpolation: string = 'linear', outside: string = 'zeros', align_corners: int = 0, "
      "in_pixels: int = 0) -> output",
      "`nn::grid_sample`",
      [](const auto& in) { return nn::grid_sample(in.span(0), in.span(1), grid_options(in), in.out()); });
  table.add<coordinates>("AffineGrid(matrices; size: ints, align_corners: int = 0) -> grid", "`nn::affine_grid`",
                         [](const auto& in) {
                           return nn::affine_grid(in.span(0), in.extents("size"), in.flag("align_corners"), in.out());
                         });
  table.add<coordinates>(
      "RoiAlign(input, boxes, images?: index; size: ints, scale: float = 1, samples: int = 0, half_pixel: int = 1, "
      "largest: int = 0) -> output",
      "`nn::roi_align`", [](const auto& in) {
        return nn::roi_align(in.span(0), in.span(1), images_of_boxes(in), in.extents("size"), region_options(in),
                             in.out());
      });
  table.add<coordinates>("RoiPool(input, boxes, images?: index; size: ints, scale: float = 1) -> output",
                         "`nn::roi_pool`", [](const auto& in) {
                           return nn::roi_pool(in.span(0), in.span(1), images_of_boxes(in), in.extents("size"),
                                               in.real("scale"), in.out());
                         });
  table.add<coordinates>(
      "NonMaxSuppression(boxes, scores; iou_threshold: float = 0.5, score_threshold?: float, limit?: int, "
      "centered: int = 0) -> kept",
      "`nn::non_max_suppression`",
      [](const auto& in) { return nn::non_max_suppression(in.span(0), in.span(1), suppression_options(in)); });
}

#endif

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
