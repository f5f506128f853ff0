#pragma once

#include <cstdint>

#include "tenspan/cpu/layers/pool.hpp"
#include "tenspan/cpu/threads/each.hpp"
#include "tenspan/nn/operands.hpp"
#include "tenspan/nn/portable/window.hpp"
#include "tenspan/nn/window_options.hpp"
#include "tenspan/ops/reduce.hpp"

namespace tenspan {
namespace nn {

/// The settings of `max_pool` and `average_pool`.
struct PoolOptions {
  /// The window's extents. It must be given.
  PerAxis kernel{};
  /// From one output's place to the next; by default the kernel's extent.
  PerAxis stride{};
  /// Places before each axis, and after it too unless `padding_end` is given. It must be less than the window's span.
  PerAxis padding{};
  /// Places after each axis.
  PerAxis padding_end{};
  /// From one tap to the next; by default 1.
  PerAxis dilation{};
  /// Whether a last window may hang over the end.
  bool ceil_mode = false;
  /// Whether an average counts the padding, as zeros.
  bool count_padding = true;
};

}  // namespace nn

namespace detail::inline TENSPAN_BUILD {

inline WindowPattern pool_pattern(const char* op, const Shape& input, const nn::PoolOptions& options) {
  const std::int64_t rank = spatial_rank(op, "the input", input);
  if (options.kernel.empty()) fail<ValueError>("{}: the kernel is not given", op);
  const Shape kernel = for_each_axis(op, "kernel", options.kernel, repeated(1, rank), 1);
  const WindowPattern pattern(op, kernel, options, kernel);
  for (const WindowAxis& axis : pattern.window().axes) {
    const std::int64_t padding = std::max(axis.padding, axis.padding_end);
    if (padding > (axis.kernel - 1) * axis.dilation)
      fail<ValueError>("{}: a padding of {} would fill a whole window of the kernel {}", op, padding, kernel);
  }
  return pattern;
}

template <class T, class S>
void run_pool(const char* op, const Window& window, Pooling pooling, const TensorSpan<const T, S>& source,
              const TensorSpan<T, S>& result) {
  using Computed = compute_t<T>;
  const Readable<T, S> input(op, source);
  write_through(op, result, false, [&](const TensorSpan<Computed, S>& output) {
    if constexpr (HostAccessible<S>) {
      pool_on_cpu(op, window, output.extent(1), pooling, volume_of(input.span()), volume_of(output));
    } else {
      const OutputOrder order{output.extent(1), window.batch * window.places(), output.stride(1) == 1};
      each_index_kernel(typename S::backend{}, output.device(), output.size(),
                        PoolOne<Computed>{window, order, pooling, volume_of(input.span()), volume_of(output)});
    }
  });
}

template <class T, class S, Destination Out>
auto pool(const char* op, Pooling pooling, const TensorSpan<const T, S>& input, const nn::PoolOptions& options,
          const Out& out) {
  static_assert(layers_take<T>());
  const WindowPattern pattern = pool_pattern(op, input.shape(), options);
  const Window window = pattern.over(op, input.shape(), options.ceil_mode);
  const auto kernel = [&](const TensorSpan<T, S>& result) { run_pool(op, window, pooling, input, result); };
  return produce_images(op, out, pattern.result_shape(window, input.extent(1)), InPlace::never, kernel, input,
                        {checked_input(input)});
}

inline Axes spatial_axes(const char* op, const Shape& shape) {
  return axes_from(2, 2 + spatial_rank(op, "the input", shape));
}

}  // namespace detail::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

/// The largest element of each window over `(batch, channels, ...)`; NaN if any is.
template <DenseOperand A, Destination Out = NewResult>
auto max_pool(const A& input, const PoolOptions& options, const Out& out = {}) {
  return detail::pool("max_pool", detail::Pooling::largest, detail::const_span(input), options, out);
}

/// The mean of each window over `(batch, channels, ...)`.
template <DenseOperand A, Destination Out = NewResult>
auto average_pool(const A& input, const PoolOptions& options, const Out& out = {}) {
  const auto pooling = options.count_padding ? detail::Pooling::mean_with_padding : detail::Pooling::mean;
  return detail::pool("average_pool", pooling, detail::const_span(input), options, out);
}

/// The largest element of each channel of each image. The other axes stay, with extent 1.
template <DenseOperand A, Destination Out = NewResult>
auto global_max_pool(const A& input, const Out& out = {}) {
  constexpr const char* op = "global_max_pool";
  const Axes axes = detail::spatial_axes(op, input.shape());
  detail::check_not_empty(op, input.shape(), axes);
  return detail::reduce<detail::OnRealFloats>(op, detail::Extreme<true, element_t<A>>{}, input, axes, keepdims, out);
}

/// The mean of each channel of each image. The other axes stay, with extent 1.
template <DenseOperand A, Destination Out = NewResult>
auto global_average_pool(const A& input, const Out& out = {}) {
  constexpr const char* op = "global_average_pool";
  return detail::reduce<detail::OnRealFloats>(op, detail::Mean<element_t<A>>{}, input,
                                              detail::spatial_axes(op, input.shape()), keepdims, out);
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
