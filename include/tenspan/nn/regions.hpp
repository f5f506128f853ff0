#pragma once

// Boxes are `(count, 4)`: left, top, right and bottom. `images` has the number of each one's image in the batch, and
// may be `{}` where there is only one.

#include <cstdint>

#include "tenspan/cpu/vision/regions.hpp"
#include "tenspan/nn/operands.hpp"
#include "tenspan/nn/window_options.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <class A>
using ImageNumbers = TensorSpan<const std::int64_t, space_t<A>>;

/// Gives the result's shape.
inline Shape check_regions(const char* op, const Shape& input, const Shape& boxes,
                           const TensorSpan<const std::int64_t>& images, const nn::PerAxis& size,
                           const nn::RegionOptions& options) {
  constexpr std::int64_t most_samples = 1024;
  if (input.size() != 4)
    fail<ShapeError>("{}: the input has shape {}, not (batch, channels, height, width)", op, input);
  if (boxes.size() != 2 || boxes[1] != 4) fail<ShapeError>("{}: the boxes have shape {}, not (count, 4)", op, boxes);
  if (!is_left_out(images.shape()) || input[0] != 1) check_shape(op, "the list of images", images.shape(), {boxes[0]});
  for (const std::int64_t image : images) {
    if (image < 0 || image >= input[0]) fail<IndexError>("{}: a batch of {} has no image {}", op, input[0], image);
  }
  if (options.samples < 0 || options.samples > most_samples)
    fail<ValueError>("{}: the number of samples is {}, not from 0 to {}", op, options.samples, most_samples);
  if (size.empty()) fail<ShapeError>("{}: the size is missing", op);
  const Shape extents = for_each_axis(op, "input's size", input.part(2, 4), input.part(2, 4), 1);
  return Shape{boxes[0], input[1]}.joined(for_each_axis(op, "size", size, extents, 1));
}

/// The loops want the channels last. Where boxes cover the input several times over, one copy of it serves them all.
template <class T, class S>
void run_regions(const char* op, const TensorSpan<const T, S>& input, const Regions<T>& regions,
                 const TensorSpan<T, S>& result) {
  constexpr std::int64_t pixels_per_bin = 2;
  if (!gains_by_channels_last(input) || result.size() < input.size() / pixels_per_bin)
    return pool_regions_on_cpu<T>(op, on_host(input), regions, on_host(result));
  const TensorSpan<const T, S> by_pixel = input.moveaxis(1, -1);
  const Readable<T, S> copy(op, by_pixel, true);
  pool_regions_on_cpu<T>(op, on_host(copy.span()).moveaxis(-1, 1), regions, on_host(result));
}

template <class T, class S, class Out>
auto pool_regions(const char* op, const TensorSpan<const T, S>& source, const TensorSpan<const T, S>& boxes,
                  const TensorSpan<const std::int64_t, S>& images, const nn::PerAxis& size,
                  const nn::RegionOptions& options, bool snaps, const Out& out) {
  static_assert(layers_take<T>());
  static_assert(HostAccessible<S>, "roi_align and roi_pool run on the host: copy with to<Host>");
  const Shape shape = check_regions(op, source.shape(), boxes.shape(), on_host(images), size, options);
  const auto kernel = [&](const TensorSpan<T, S>& result) {
    const Readable<T, S> input(op, source);
    const Readable<T, S> corners(op, boxes);
    const Regions<compute_t<T>> regions{{corners.span().data(), corners.span().stride(0), corners.span().stride(1)},
                                        images.empty() ? nullptr : images.data(),
                                        images.stride(0),
                                        options,
                                        snaps};
    write_through(op, result, false, [&](const auto& output) { run_regions(op, input.span(), regions, output); });
  };
  return produce_images(op, out, shape, InPlace::never, kernel, source,
                        {checked_input(source), checked_input(boxes), optional_input(images)});
}

}  // namespace detail::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

/// Cuts each box of `(batch, channels, height, width)` into bins, and gives the mean of some bilinear samples in each,
/// as `(count, channels, size...)`.
template <DenseOperand A, Destination Out = NewResult>
auto roi_align(const A& input, const detail::SpanLike<A>& boxes, const detail::ImageNumbers<A>& images,
               const PerAxis& size, const RegionOptions& options = {}, const Out& out = {}) {
  return detail::pool_regions("roi_align", detail::const_span(input), boxes, images, size, options, false, out);
}

/// The same with boxes and bins of whole pixels, and the largest of each bin. A box includes its last row and column.
template <DenseOperand A, Destination Out = NewResult>
auto roi_pool(const A& input, const detail::SpanLike<A>& boxes, const detail::ImageNumbers<A>& images,
              const PerAxis& size, double scale = 1, const Out& out = {}) {
  return detail::pool_regions("roi_pool", detail::const_span(input), boxes, images, size,
                              {.scale = scale, .largest = true}, true, out);
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
