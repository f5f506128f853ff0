#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "tenspan/nn/resize.hpp"

namespace tenspan {
namespace nn {

/// The settings of `prepare_image`, whose results are `(pixel * scale - mean) / deviation`.
struct ImageOptions {
  /// For each channel; or one for all; or none, for 0.
  std::vector<double> mean = {};
  /// The same, where none is 1.
  std::vector<double> deviation = {};
  /// By default, a byte's range becomes 0 to 1.
  double scale = 1.0 / 255;
  /// As in `resize`.
  Interpolation interpolation = Interpolation::linear;
  /// The same.
  Alignment alignment = Alignment::edges;
};

}  // namespace nn

namespace detail::inline TENSPAN_BUILD {

inline double channel_setting(const std::vector<double>& given, std::int64_t channel, double absent) {
  return given.empty() ? absent : given[given.size() > 1 ? static_cast<std::size_t>(channel) : 0];
}

inline void check_image_options(const char* op, const nn::ImageOptions& options, std::int64_t channels) {
  for (const std::vector<double>* const given : {&options.mean, &options.deviation}) {
    if (given->size() > 1 && std::ssize(*given) != channels) {
      fail<ShapeError>("{}: the {} has {} entries, but the last axis has {} channels", op,
                       given == &options.mean ? "mean" : "deviation", given->size(), channels);
    }
  }
  for (const double deviation : options.deviation) {
    if (deviation == 0 || std::isnan(deviation)) fail<ValueError>("{}: a deviation is {}", op, deviation);
  }
}

/// Both are `(batch, channels, height, width)`.
template <class T>
void run_prepare_image(const char* op, const TensorSpan<const std::uint8_t>& images, const TensorSpan<T>& result,
                       const nn::ImageOptions& options) {
  if (result.empty()) return;
  const Workspace<T> scales(op, images.extent(1));
  const Workspace<T> shifts(op, images.extent(1));
  for (std::int64_t channel = 0; channel < images.extent(1); ++channel) {
    const double deviation = channel_setting(options.deviation, channel, 1);
    scales.data()[channel] = static_cast<T>(options.scale / deviation);
    shifts.data()[channel] = static_cast<T>(-channel_setting(options.mean, channel, 0) / deviation);
  }
  resize_pixels<T>(op, images, result, options.interpolation, options.alignment, {scales.data(), shifts.data()});
}

}  // namespace detail::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

/// Resizes and normalises bytes of shape `(height, width, channels)` into floats of shape `(channels, size...)`, in one
/// pass. Both may have a batch before those axes.
template <DenseOperand A, Destination Out = NewResult>
auto prepare_image(const A& pixels, const PerAxis& size, const ImageOptions& options = {}, const Out& out = {}) {
  static_assert(std::same_as<element_t<A>, std::uint8_t>, "prepare_image takes bytes: for floats, call resize");
  static_assert(detail::HostAccessible<space_t<A>>, "prepare_image runs on the host: copy with to<Host>");
  constexpr const char* op = "prepare_image";
  const auto& source = detail::const_span(pixels);
  const bool has_batch = source.rank() == 4;
  if (!has_batch && source.rank() != 3)
    detail::fail<ShapeError>("{}: the pixels have shape {}, not (height, width, channels)", op, source.shape());
  const auto images = (has_batch ? source : source.unsqueeze(0)).moveaxis(-1, 1);
  const Shape shape = detail::resized_shape(op, images.shape(), size);
  detail::check_image_options(op, options, shape[1]);
  const auto kernel = [&](const TensorSpan<float, space_t<A>>& result) {
    detail::run_prepare_image(op, detail::on_host(images), detail::on_host(has_batch ? result : result.unsqueeze(0)),
                              options);
  };
  return detail::produce<float, space_t<A>>(op, out, has_batch ? shape : shape.without(0), detail::InPlace::never,
                                            kernel, source);
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
