#pragma once

// Outputs that lie a stride apart get their terms from the same few taps. So a transposed convolution is run as an
// ordinary one for each such phase, and no zero is ever multiplied.

#include <cstdint>
#include <vector>

#include "tenspan/nn/conv.hpp"

namespace tenspan {
namespace nn {

/// The settings of a `ConvTranspose`, which are those of the convolution whose gradient it is.
struct ConvTransposeOptions {
  /// From one input's place in the result to the next; by default 1.
  PerAxis stride{};
  /// Cut from the start of each axis of the result, and from its end too unless `padding_end` is given.
  PerAxis padding{};
  /// Cut from the end of each axis.
  PerAxis padding_end{};
  /// Added to the end of each axis.
  PerAxis output_padding{};
  /// From one tap to the next; by default 1.
  PerAxis dilation{};
  /// The channels are cut into so many groups, which do not mix.
  std::int64_t groups = 1;
  /// Applied to the result.
  Activation activation{};
};

}  // namespace nn

namespace detail::inline TENSPAN_BUILD {

/// The taps of one axis, from `first` on, that reach the same outputs.
struct PhaseAxis {
  static std::int64_t period_of(const WindowAxis& axis) {
    return axis.stride / common_divisor(axis.stride, axis.dilation);
  }

  PhaseAxis() = default;
  PhaseAxis(const WindowAxis& axis, std::int64_t first_tap)
      : period(period_of(axis)),
        taps(divide_up(axis.kernel - first_tap, period)),
        last(first_tap + (taps - 1) * period),
        start(((first_tap * axis.dilation - axis.padding) % axis.stride + axis.stride) % axis.stride) {}

  /// The ordinary convolution, whose taps are these in reverse.
  [[nodiscard]] WindowAxis window(const WindowAxis& axis, std::int64_t input, std::int64_t output) const {
    return {.input = input,
            .output = divide_up(std::max<std::int64_t>(output - start, 0), axis.stride),
            .kernel = taps,
            .dilation = period * axis.dilation / axis.stride,
            .padding = (last * axis.dilation - axis.padding - start) / axis.stride};
  }

  std::int64_t period = 1;
  std::int64_t taps = 1;
  std::int64_t last = 0;
  /// The first of the outputs.
  std::int64_t start = 0;
};

}  // namespace detail::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

/// A transposed convolution over one, two or three axes. It keeps its own packed copy of the weights.
template <class T, Space S = Host>
class ConvTranspose {
  static_assert(detail::layers_take<T>());
  using Span = TensorSpan<const T, S>;

 public:
  /// The weight is `(inputs, outputs / groups, kernel...)`, and the bias `(outputs,)`, or `{}` for none.
  explicit ConvTranspose(const Span& weight, const Span& bias = {}, const ConvTransposeOptions& options = {})
      : shape_(weight.shape()),
        groups_(options.groups),
        device_(weight.device()),
        pattern_(detail::conv_pattern(op, shape_, options)),
        output_padding_(detail::for_each_axis(op, "output_padding", options.output_padding,
                                              detail::repeated(0, pattern_.rank()), 0)),
        activation_(options.activation) {
    detail::check_optional(op, "the bias", bias, {outputs()}, device_);
    const detail::Readable<T, S> factors(op, weight);
    const detail::Readable<T, S> terms(op, bias);
    add_phases(factors.span(), terms.span());
  }

  /// The same with no bias. It is a template so that a bare `{}` means the bias.
  template <class = void>
  ConvTranspose(const Span& weight, const ConvTransposeOptions& options) : ConvTranspose(weight, {}, options) {}

  /// From `(batch, inputs, ...)` to `(batch, outputs, ...)`. If the input's channels are last in memory, so are those
  /// of a new result.
  template <DenseOperand A, Destination Out = NewResult>
  auto operator()(const A& input, const Out& out = {}) const {
    const auto& source = detail::checked_span<T, S>(input);
    detail::check_channels(op, source.shape(), shape_, groups_, shape_[0]);
    detail::common_device(op, device_, {detail::checked_input(source)});
    const auto kernel = [&](const TensorSpan<T, S>& result) { run(source, result); };
    return detail::produce_images(op, out, result_shape(source.shape()), detail::InPlace::never, kernel, source,
                                  {detail::checked_input(source)});
  }

  /// Refuses a variable.
  template <detail::LooksLikeVariable A>
  A operator()(const A& input) const {
    static_assert(detail::never<A>, "a layer object has no gradient: call nn::conv_transpose with the weights");
    return input;
  }

 private:
  using Computed = detail::compute_t<T>;
  using Values = TensorSpan<const Computed, S>;
  static constexpr const char* op = "conv_transpose";

  struct Phase {
    detail::PhaseAxis axes[detail::window_rank];
    detail::ConvKernel<Computed, S> kernel;
  };

  [[nodiscard]] std::int64_t outputs() const { return detail::checked_multiply(op, groups_, shape_[1]); }
  [[nodiscard]] const detail::WindowAxis& axis_at(std::int64_t index) const {
    return pattern_.window().axes[pattern_.first_axis() + index];
  }

  void add_phases(const Values& weight, const Values& bias) {
    const Shape grouped = Shape{groups_, shape_[0] / groups_}.joined(shape_.part(1, shape_.size()));
    std::int64_t count = 1;
    bool leaves_gaps = false;
    for (const detail::WindowAxis& axis : pattern_.window().axes) {
      count *= phases_along(axis);
      leaves_gaps = leaves_gaps || phases_along(axis) < axis.stride;
    }
    for (std::int64_t number = 0; number < count; ++number)
      add_phase(weight.view(grouped).transpose(1, 2), bias, number);
    if (leaves_gaps) add_filler(bias);
  }

  static std::int64_t phases_along(const detail::WindowAxis& axis) {
    return std::min(axis.kernel, detail::PhaseAxis::period_of(axis));
  }

  /// The weight is `(groups, outputs, inputs, kernel...)`.
  void add_phase(Values weight, const Values& bias, std::int64_t number) {
    detail::PhaseAxis axes[detail::window_rank];
    detail::FilterShape shape{groups_, weight.extent(2), weight.extent(1)};
    for (std::int64_t index = 0; index < pattern_.rank(); number /= phases_along(axis_at(index++))) {
      const detail::PhaseAxis phase(axis_at(index), number % phases_along(axis_at(index)));
      weight = weight.slice_axis(3 + index, range(phase.last, std::nullopt, -phase.period));
      axes[pattern_.first_axis() + index] = phase;
      shape.kernel[pattern_.first_axis() + index] = phase.taps;
    }
    const detail::Readable<Computed, S> own(op, weight, true);
    phases_.push_back({{axes[0], axes[1], axes[2]}, {op, shape, own.span(), bias, false}});
  }

  /// The outputs that no tap reaches hold the bias alone, which a convolution of no channels gives.
  void add_filler(const Values& bias) {
    const Values none(static_cast<const Computed*>(nullptr), detail::Layout(op, {outputs(), 0}), device_);
    filler_.emplace(op, detail::FilterShape{1, 0, outputs()}, none, bias, false);
  }

  [[nodiscard]] Shape result_shape(const Shape& input) const {
    Shape shape{input[0], outputs()};
    for (std::int64_t index = 0; index < pattern_.rank(); ++index) {
      const detail::WindowAxis& axis = axis_at(index);
      const std::int64_t rest =
          (axis.kernel - 1) * axis.dilation + 1 + output_padding_[index] - axis.padding - axis.padding_end;
      shape.push_back(detail::checked_add(op, detail::checked_multiply(op, input[2 + index] - 1, axis.stride), rest));
      if (shape[-1] < 1 || input[2 + index] < 1)
        detail::fail<ShapeError>("{}: on axis {} of shape {}, nothing is left of the result", op, 2 + index, input);
    }
    return shape;
  }

  void run(const Span& source, const TensorSpan<T, S>& result) const {
    const detail::Readable<T, S> input(op, source);
    detail::write_through(op, result, false, [&](const TensorSpan<Computed, S>& output) {
      if (filler_) fill(input.span(), output);
      for (const Phase& phase : phases_) run_phase(phase, input.span(), output);
    });
  }

  void fill(const Values& input, const TensorSpan<Computed, S>& output) const {
    detail::Window window{output.extent(0), {}};
    for (std::int64_t index = 0; index < pattern_.rank(); ++index)
      window.axes[pattern_.first_axis() + index] = {.input = 0, .output = output.extent(2 + index)};
    filler_->run(op, window, input, output, activation_);
  }

  void run_phase(const Phase& phase, const Values& input, TensorSpan<Computed, S> output) const {
    detail::Window window{output.extent(0), {}};
    for (std::int64_t index = 0; index < pattern_.rank(); ++index) {
      const std::int64_t own = pattern_.first_axis() + index;
      window.axes[own] = phase.axes[own].window(axis_at(index), input.extent(2 + index), output.extent(2 + index));
      output = output.slice_axis(2 + index, range(phase.axes[own].start, std::nullopt, axis_at(index).stride));
    }
    if (!output.empty()) phase.kernel.run(op, window, input, output, activation_);
  }

  Shape shape_;
  std::int64_t groups_;
  int device_;
  detail::WindowPattern pattern_;
  Shape output_padding_;
  detail::ActivationSetting activation_;
  std::vector<Phase> phases_;
  std::optional<detail::ConvKernel<Computed, S>> filler_;
};

/// A `ConvTranspose` for one call.
template <DenseOperand A, Destination Out = NewResult>
auto conv_transpose(const A& input, const detail::SpanLike<A>& weight, const detail::SpanLike<A>& bias = {},
                    const ConvTransposeOptions& options = {}, const Out& out = {}) {
  return ConvTranspose<element_t<A>, space_t<A>>(weight, bias, options)(input, out);
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
