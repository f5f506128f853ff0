// Resize and Upsample. What the registry's Resize cannot do is a weighted sum of gathered elements, axis by axis.

#include <algorithm>
#include <cmath>

#include "window.hpp"

namespace tenspan::detail::runner {
namespace {

struct ResizedAxis {
  std::int64_t axis;
  std::int64_t input;
  std::int64_t output = 0;
  double scale = 1;
  /// The output's extent before it was rounded.
  double length = 0;
  /// The region of interest.
  double start = 0;
  double end = 1;
};

/// A scale is a float, and one such as 0.2 must not move a whole or a half number by the digits that it lacks.
double snapped(double number) {
  const double half = std::round(2 * number) / 2;
  return std::abs(number - half) <= std::min(0x1p-24 * number, 0.01) ? half : number;
}

class Resizing {
 public:
  /// Before opset 11, places are mapped by the scale alone, and rounded down.
  explicit Resizing(const Lowering& node)
      : node_(node),
        is_old_(node.opset() < 11),
        mode_(node.text("mode") == "bilinear" ? "linear" : node.text("mode")),
        mapping_(is_old_ ? "asymmetric" : node.text("coordinate_transformation_mode")),
        rounding_(is_old_ ? "floor" : node.text("nearest_mode")) {}

  [[nodiscard]] Value run() const {
    std::vector<ResizedAxis> axes = planned_axes();
    std::erase_if(axes, [&](const ResizedAxis& axis) {
      return axis.scale == 1 && axis.output == axis.input && keeps_places(axis);
    });
    if (const std::optional<Attributes> settings = as_registry_call(axes))
      return node_.tracer().call("Resize", {node_[0]}, *settings, order_like(node_[0]));
    const DType dtype = node_[0].dtype();
    Value x =
        mode_ == "nearest" ? node_[0] : node_[0].cast(is_real_float(dtype) ? working_type(dtype) : DType::float64);
    for (const ResizedAxis& axis : axes) x = mode_ == "nearest" ? nearest(x, axis) : interpolated(x, axis);
    if (mapping_ == "tf_crop_and_resize") {
      for (const ResizedAxis& axis : axes) x = with_outside_filled(x, axis);
    }
    return (x.dtype() != dtype && !is_real_float(dtype) ? x.map("Round") : x).cast(dtype);
  }

 private:
  [[nodiscard]] bool is_set(std::string_view flag) const { return !is_old_ && node_.flag(flag); }
  [[nodiscard]] bool keeps_places(const ResizedAxis& axis) const {
    return axis.start == 0 && axis.end == 1 && mapping_ != "tf_half_pixel_for_nn";
  }

  [[nodiscard]] std::vector<double> scales() const {
    if (node_.has("height_scale")) return {1, 1, node_.real("height_scale"), node_.real("width_scale")};
    if (node_.has("scales")) return node_.attribute("scales").reals();
    const std::size_t input = is_old_ ? 1 : 2;
    return node_.has(input) ? node_[input].reals() : std::vector<double>();
  }

  [[nodiscard]] std::vector<ResizedAxis> planned_axes() const {
    const Value& x = node_[0];
    const Axes listed_axes = node_.has("axes") ? Axes(node_.attribute("axes").integers()) : all_axes(x.rank());
    const auto count = static_cast<std::size_t>(AxisSet("axes", listed_axes, x.rank()).size());
    const std::vector<double> factors = scales();
    const std::vector<std::int64_t> sizes = node_.has(3) ? node_[3].integers() : std::vector<std::int64_t>();
    const bool crops = mapping_ == "tf_crop_and_resize";
    const std::vector<double> region = crops && node_.has(1) ? node_[1].reals() : std::vector<double>();
    if (factors.size() + sizes.size() != count || (!factors.empty() && !sizes.empty()) ||
        (crops && region.size() != 2 * count))
      fail<ShapeError>("{} scales, {} sizes and {} bounds do not fit {} axes", factors.size(), sizes.size(),
                       region.size(), count);
    std::vector<ResizedAxis> axes;
    for (std::size_t entry = 0; entry < count; ++entry) {
      ResizedAxis axis{x.axis(listed_axes[entry]), x.extent(listed_axes[entry])};
      axis.length =
          sizes.empty() ? factors[entry] * static_cast<double>(axis.input) : static_cast<double>(sizes[entry]);
      axis.scale =
          !sizes.empty() ? (axis.input > 0 ? axis.length / static_cast<double>(axis.input) : 1) : factors[entry];
      if (crops) axis.start = region[entry], axis.end = region[count + entry];
      axes.push_back(axis);
    }
    settle_extents(axes, !sizes.empty() && node_.text("keep_aspect_ratio_policy") != "stretch");
    return axes;
  }

  void settle_extents(std::vector<ResizedAxis>& axes, bool keeps_ratio) const {
    if (keeps_ratio) {
      const auto [least, most] = std::ranges::minmax(axes, {}, &ResizedAxis::scale);
      for (ResizedAxis& axis : axes) {
        axis.scale = node_.text("keep_aspect_ratio_policy") == "not_larger" ? least.scale : most.scale;
        axis.length = axis.scale * static_cast<double>(axis.input);
      }
    }
    for (ResizedAxis& axis : axes) {
      const bool is_possible = axis.scale > 0 && axis.length <= INT32_MAX && (axis.input > 0 || axis.length == 0) &&
                               std::isfinite(axis.end - axis.start);
      if (!is_possible) fail<ValueError>("an axis of extent {} cannot be resized to {}", axis.input, axis.length);
      axis.length = snapped(axis.length);
      axis.output = static_cast<std::int64_t>(axis.length + (keeps_ratio ? 0.5 : 0));
    }
  }

  [[nodiscard]] std::optional<Attributes> as_registry_call(const std::vector<ResizedAxis>& axes) const {
    const Value& x = node_[0];
    const bool by_edges = mapping_ == "half_pixel" || mapping_ == "pytorch_half_pixel";
    const bool rounds_alike = mapping_ == "asymmetric" ? rounding_ == "floor" : rounding_ == "round_prefer_ceil";
    const bool is_usual_cubic = mode_ == "cubic" && node_.real("cubic_coeff_a") == -0.75 && !is_set("exclude_outside");
    const auto is_plain = [](const ResizedAxis& axis) {
      return axis.axis >= 2 && axis.output > 1 && axis.length == static_cast<double>(axis.output);
    };
    const bool is_served = is_real_float(x.dtype()) || x.dtype() == DType::uint8;
    if (x.rank() < 3 || x.rank() > 5 || x.size() == 0 || !is_served || is_set("antialias") ||
        !std::ranges::all_of(axes, is_plain) ||
        !(by_edges || mapping_ == "asymmetric" || mapping_ == "align_corners") ||
        !(mode_ == "linear" || is_usual_cubic || (mode_ == "nearest" && rounds_alike)))
      return {};
    Shape size = x.shape().part(2, x.rank());
    for (const ResizedAxis& axis : axes) size[axis.axis - 2] = axis.output;
    return Attributes{{"size", size},
                      {"interpolation", mode_},
                      {"alignment", by_edges                   ? "edges"
                                    : mapping_ == "asymmetric" ? "start"
                                                               : "corners"}};
  }

  /// Where an output lies in the input.
  [[nodiscard]] double source_of(const ResizedAxis& axis, std::int64_t output) const {
    const auto place = static_cast<double>(output);
    const auto last = static_cast<double>(axis.input - 1);
    const auto unscaled = [&](double position) {
      return snapped(position * static_cast<double>(axis.input) / axis.length);
    };
    if (mapping_ == "asymmetric") return unscaled(place);
    if (mapping_ == "tf_half_pixel_for_nn") return unscaled(place + 0.5);
    if (mapping_ == "align_corners") return axis.length > 1 ? place * last / (axis.length - 1) : 0;
    if (mapping_ == "tf_crop_and_resize")
      return last * (axis.start + (axis.end - axis.start) * (axis.length > 1 ? place / (axis.length - 1) : 0.5));
    if (mapping_ == "pytorch_half_pixel" && axis.output == 1) return 0;
    const double shift = (last + 1) / 2 * (1 - static_cast<double>(axis.output) / axis.length);
    return (mapping_ == "half_pixel_symmetric" ? shift : 0) + unscaled(place + 0.5) - 0.5;
  }

  static std::int64_t inside(const ResizedAxis& axis, double index) {
    return static_cast<std::int64_t>(std::clamp(index, 0.0, static_cast<double>(axis.input - 1)));
  }

  [[nodiscard]] Value nearest(const Value& x, const ResizedAxis& axis) const {
    std::vector<std::int64_t> indices(axis.output);
    for (std::int64_t output = 0; output < axis.output; ++output) {
      const double source = source_of(axis, output);
      const bool rounds_up = rounding_ == "ceil" || (is_old_ && axis.scale < 1);
      indices[output] = inside(axis, rounds_up                          ? std::ceil(source)
                                     : rounding_ == "floor"             ? std::floor(source)
                                     : rounding_ == "round_prefer_ceil" ? std::floor(source + 0.5)
                                                                        : std::ceil(source - 0.5));
    }
    const Value picks = node_.tracer().integers(indices);
    const bool keeps_channels_last = axis.axis >= 2 && !order_like(x).empty();
    return keeps_channels_last ? x.move(1, -1).gather(picks, axis.axis - 1).move(-1, 1) : x.gather(picks, axis.axis);
  }

  [[nodiscard]] double weight_at(double distance) const {
    if (mode_ == "linear") return std::max(1 - distance, 0.0);
    const double a = node_.real("cubic_coeff_a");
    if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
    return distance < 2 ? a * (distance - 1) * (distance - 2) * (distance - 2) : 0;
  }

  [[nodiscard]] Value interpolated(const Value& x, const ResizedAxis& axis) const {
    const double squeeze = is_set("antialias") && axis.output > 0 ? std::min(axis.scale, 1.0) : 1;
    const auto radius = static_cast<std::int64_t>(std::ceil((mode_ == "linear" ? 1 : 2) / squeeze));
    std::vector<std::int64_t> indices;
    std::vector<double> weights;
    for (std::int64_t output = 0; output < axis.output; ++output) {
      const double source = source_of(axis, output);
      double total = 0;
      for (std::int64_t tap = 1 - radius; tap <= radius; ++tap) {
        const double index = std::floor(source) + static_cast<double>(tap);
        indices.push_back(inside(axis, index));
        const bool is_excluded = is_set("exclude_outside") && static_cast<double>(indices.back()) != index;
        total += weights.emplace_back(is_excluded ? 0 : weight_at(std::abs(index - source) * squeeze));
      }
      for (double& weight : std::span(weights).last(2 * radius)) weight /= total != 0 ? total : 1;
    }
    const Shape shape{axis.output, 2 * radius};
    const Value factors = node_.tracer().reals(weights, shape, x.dtype()).with_trailing_axes(x.rank() + 1 - axis.axis);
    const Value terms = x.gather(node_.tracer().integers(indices, shape), axis.axis) * factors;
    return terms.reduce("ReduceSum", axis.axis + 1).squeeze(axis.axis + 1);
  }

  [[nodiscard]] Value with_outside_filled(const Value& x, const ResizedAxis& axis) const {
    std::vector<std::int64_t> is_outside(axis.output);
    for (std::int64_t output = 0; output < axis.output; ++output) {
      const double source = source_of(axis, output);
      is_outside[output] = source < 0 || source > static_cast<double>(axis.input - 1) ? 1 : 0;
    }
    const Value marks =
        node_.tracer().integers(is_outside).cast(DType::boolean).with_trailing_axes(x.rank() - axis.axis);
    return where(marks, x.scalar(node_.real("extrapolation_value")), x);
  }

  const Lowering& node_;
  bool is_old_;
  std::string mode_;
  std::string mapping_;
  std::string rounding_;
};

Value resized(Lowering& node) { return Resizing(node).run(); }

const char* unless_cubic_is_new(const Node& node) {
  return node.opset < 11 && node.attributes.at("mode") == "cubic" ? "mode = cubic before opset 11" : nullptr;
}

const char* unless_upsampling_is_old(const Node& node) { return node.opset > 10 ? "it ended with opset 10" : nullptr; }

}  // namespace

Rules resize_rules() {
  return {
      {10,
       "Resize(x, roi?, scales?, sizes?; mode: string = 'nearest', antialias: int = 0, axes?: ints, "
       "coordinate_transformation_mode: string = 'half_pixel', cubic_coeff_a: float = -0.75, exclude_outside: int = 0, "
       "extrapolation_value: float = 0, keep_aspect_ratio_policy: string = 'stretch', "
       "nearest_mode: string = 'round_prefer_floor') -> y",
       resized,
       "mode=nearest|linear|cubic keep_aspect_ratio_policy=stretch|not_larger|not_smaller "
       "nearest_mode=round_prefer_floor|round_prefer_ceil|floor|ceil coordinate_transformation_mode=half_pixel|"
       "half_pixel_symmetric|pytorch_half_pixel|align_corners|asymmetric|tf_half_pixel_for_nn|tf_crop_and_resize "
       "coordinate_transformation_mode>10 cubic_coeff_a>10 exclude_outside>10 extrapolation_value>10 nearest_mode>10 "
       "antialias>17 axes>17 keep_aspect_ratio_policy>17",
       unless_cubic_is_new},
      {1,
       "Upsample(x, scales?; mode: string = 'nearest', scales?: floats, height_scale?: float, width_scale?: float) -> "
       "y",
       resized, "mode=nearest|linear|bilinear height_scale<7 width_scale<7 scales<9", unless_upsampling_is_old},
  };
}

}  // namespace tenspan::detail::runner
