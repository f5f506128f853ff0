#pragma once

#include <cstdint>

#include "tenspan/autodiff/rules/call.hpp"
#include "tenspan/autodiff/rules/layers/taps.hpp"
#include "tenspan/cpu/layers/gradients/max_pool.hpp"
#include "tenspan/nn/pool.hpp"

namespace tenspan::detail::autodiff::inline TENSPAN_BUILD {

inline Window pool_window(const Shape& input, const nn::PoolOptions& options) {
  return pool_pattern("backward", input, options).over("backward", input, options.ceil_mode);
}

/// A window's gradient goes to the first of its elements that is its largest.
template <class T, class S>
DenseIn<T, S> max_pool_gradient(const Window& window, const DenseIn<T, S>& input, const DenseIn<T, S>& output,
                                const DenseIn<T, S>& gradient) {
  if (input.empty()) return zeros_like(input);
  if constexpr (HostAccessible<S>) {
    const auto result = empty_like(input);
    CpuMaxPoolGradient<T>{window, input.extent(1), volume_of(input.const_tensor_span()),
                          volume_of(output.const_tensor_span()), volume_of(gradient.const_tensor_span())}
        .run("backward", result.data());
    return result;
  } else {
    const auto result = zeros_like(input);
    const auto unclaimed = clone(gradient);
    for (std::int64_t number = 0; number < window.taps(); ++number) {
      const WindowTap tap(window, number);
      if (!tap.is_inside()) continue;
      const auto wins = tap.inputs_of(input) == tap.outputs_of(output) || isnan(tap.inputs_of(input));
      add_to(tap.inputs_of(result), where(wins, tap.outputs_of(unclaimed), 0));
      where(wins, 0, tap.outputs_of(unclaimed), into(tap.outputs_of(unclaimed)));
    }
    return result;
  }
}

struct MaxPoolRule : Reading<input_bit(0) | output_bit(0)> {
  void operator()(const auto& call) const {
    call.give(0, max_pool_gradient(pool_window(call.shape(0), options), call.input(0), call.output(), call.gradient()));
  }

  nn::PoolOptions options;
};

struct AveragePoolRule : Reading<0> {
  void operator()(const auto& call) const {
    const Window window = pool_window(call.shape(0), options);
    auto shares = call.last_gradient();
    const auto counts = counts_beside(shares, window);
    shares = std::move(shares) / counts;
    auto result = zeros_beside(shares, call.shape(0));
    for (std::int64_t number = 0; number < window.taps(); ++number) {
      const WindowTap tap(window, number);
      if (tap.is_inside()) add_to(tap.inputs_of(result), tap.outputs_of(shares));
    }
    call.give(0, std::move(result));
  }

  nn::PoolOptions options;

 private:
  /// What the average at each place was divided by.
  template <class T, class S>
  DenseIn<T, S> counts_beside(const DenseIn<T, S>& outputs, const Window& window) const {
    const auto counts = empty<T>(outputs.shape().part(2, outputs.rank()));
    const auto& [deep, down, across] = window.axes;
    for (std::int64_t place = 0; place < counts.size(); ++place) {
      counts.data()[place] =
          static_cast<T>(deep.counted_taps(place / across.output / down.output, options.count_padding) *
                         down.counted_taps(place / across.output % down.output, options.count_padding) *
                         across.counted_taps(place % across.output, options.count_padding));
    }
    return to<S>(counts, on_device(outputs.device()));
  }
};

}  // namespace tenspan::detail::autodiff::inline TENSPAN_BUILD
