#pragma once

#include <algorithm>
#include <cstdint>

#include "tenspan/cpu/layers/resample.hpp"
#include "tenspan/cpu/threads/each.hpp"
#include "tenspan/cpu/vision/pixels.hpp"
#include "tenspan/nn/operands.hpp"
#include "tenspan/nn/window_options.hpp"

namespace tenspan {
namespace nn {

/// The settings of `resize`.
struct ResizeOptions {
  /// How values between samples are made. None of them smooths a shrinking image first.
  Interpolation interpolation = Interpolation::linear;
  /// How the result lies over the input.
  Alignment alignment = Alignment::edges;
};

}  // namespace nn

namespace detail::inline TENSPAN_BUILD {

template <class T>
struct ResampleOne {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t index) const {
    const Sampling& sampling = job.sampling;
    const Sample<T> sample = sampling.template at<T>(index / job.inner % sampling.output);
    const T* const line =
        job.input + index / job.inner / sampling.output * sampling.input * job.inner + index % job.inner;
    const auto term = [&](int tap, T weight) {
      return tap < sampling.taps() ? weight * line[sampling.clamped(sample.first + tap) * job.inner] : T(0);
    };
    job.output[index] = term(0, sample.weights[0]) + term(1, sample.weights[1]) + term(2, sample.weights[2]) +
                        term(3, sample.weights[3]);
  }

  Resampling<T> job;
};

/// The axis to resize next. Lines along the last are made one element at a time, so that goes when they are fewest.
inline std::int64_t next_resized_axis(const Shape& from, const Shape& to) {
  std::int64_t chosen = -1;
  for (std::int64_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] > to[axis]) return axis;
    if (from[axis] < to[axis]) chosen = axis;
  }
  return chosen;
}

/// Both are contiguous.
template <class T, class S>
void resize_axes(const char* op, const TensorSpan<const T, S>& input, const TensorSpan<T, S>& output,
                 const nn::ResizeOptions& options) {
  const std::int64_t axis = next_resized_axis(input.shape(), output.shape());
  if (axis < 0) return copy(input, into(output));
  const Shape shape = input.shape().with(axis, output.extent(axis));
  const bool is_last = shape == output.shape();
  const Temporary<T, S> between(op, is_last ? Shape{0} : shape, output.device());
  const TensorSpan<T, S>& target = is_last ? output : between.span();
  const Resampling<T> job{input.data(),
                          target.data(),
                          product(shape, 0, axis),
                          product(shape, axis + 1, shape.size()),
                          {input.extent(axis), shape[axis], options.interpolation, options.alignment}};
  if constexpr (HostAccessible<S>) {
    resample_on_cpu(op, job);
  } else {
    each_index_kernel(typename S::backend{}, output.device(), target.size(), ResampleOne<T>{job});
  }
  if (!is_last) resize_axes<T, S>(op, target, output, options);
}

template <class T, class S>
void run_resize(const char* op, const TensorSpan<const T, S>& source, const TensorSpan<T, S>& result,
                const nn::ResizeOptions& options) {
  const Axis channels = !source.is_contiguous() && source.stride(1) == 1 ? -1 : 1;
  const TensorSpan<const T, S> stored = source.moveaxis(1, channels);
  const Readable<T, S> input(op, stored, true);
  write_through(op, result.moveaxis(1, channels), true,
                [&](const TensorSpan<compute_t<T>, S>& output) { resize_axes(op, input.span(), output, options); });
}

/// What `resize_axes` leaves of bytes, rounded and held within their range.
struct RoundToByte {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t index) const {
    bytes[index] = static_cast<std::uint8_t>(nearest_whole(smaller(255.0F, larger(0.0F, values[index]))));
  }

  const float* values;
  std::uint8_t* bytes;
};

template <class S>
void run_resize(const char* op, const TensorSpan<const std::uint8_t, S>& source,
                const TensorSpan<std::uint8_t, S>& result, const nn::ResizeOptions& options) {
  if (result.empty()) return;
  if constexpr (HostAccessible<S>) {
    if (source.rank() == 4)
      return resize_pixels<float>(op, on_host(source), on_host(result), options.interpolation, options.alignment);
  }
  const Temporary<float, S> input(op, source.shape(), result.device());
  const Temporary<float, S> output(op, result.shape(), result.device());
  const Temporary<std::uint8_t, S> bytes(op, result.shape(), result.device());
  astype<float>(source, into(input.span()));
  resize_axes<float, S>(op, input.span(), output.span(), options);
  each_index_kernel(typename S::backend{}, result.device(), result.size(),
                    RoundToByte{output.span().data(), bytes.span().data()});
  copy(bytes.span(), into(result));
}

/// Checks a new size for the axes after the channels', and gives the result's shape.
inline Shape resized_shape(const char* op, const Shape& input, const nn::PerAxis& size) {
  const Shape extents = input.part(2, 2 + spatial_rank(op, "the input", input));
  for_each_axis(op, "input's size", extents, extents, 1);
  return input.part(0, 2).joined(for_each_axis(op, "size", size, extents, 1));
}

}  // namespace detail::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

/// Gives `(batch, channels, ...)` a new size on each of its one to three further axes. The elements may be bytes,
/// whose results are rounded.
template <DenseOperand A, Destination Out = NewResult>
auto resize(const A& input, const PerAxis& size, const ResizeOptions& options = {}, const Out& out = {}) {
  if constexpr (!std::same_as<element_t<A>, std::uint8_t>) static_assert(detail::layers_take<element_t<A>>());
  constexpr const char* op = "resize";
  const auto& source = detail::const_span(input);
  const Shape shape = detail::resized_shape(op, source.shape(), size);
  const auto kernel = [&](const TensorSpan<element_t<A>, space_t<A>>& result) {
    detail::run_resize(op, source, result, options);
  };
  return detail::produce_images(op, out, shape, detail::InPlace::never, kernel, source,
                                {detail::checked_input(source)});
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
