#pragma once

// Products and convolutions of 8-bit inputs and weights, with exact 32-bit sums.

#include <cstdint>
#include <memory>

#include "tenspan/cpu/integer/conv.hpp"
#include "tenspan/nn/byte_operands.hpp"
#include "tenspan/nn/conv.hpp"
#include "tenspan/nn/linear.hpp"

namespace tenspan {
namespace detail {
inline namespace TENSPAN_BUILD {

/// What a call wants of its sums, beside their type.
struct ByteOutput {
  float scale = 1;
  std::int32_t zero_point = 0;
};

/// Both have the shape `(batch, channels, ...)`.
template <class R>
[[gnu::noinline]] void run_integer_conv(const char* op, const IntegerConv& conv, const Window& window,
                                        const ByteInput& input, const TensorSpan<R>& result, const ByteOutput& to,
                                        const ActivationSetting& activation) {
  with_channels_last(op, input.values.bits, result, [&](const Volume<const std::uint8_t>& from, const Volume<R>& into) {
    const Volume<std::byte> target{reinterpret_cast<std::byte*>(into.data),
                                   into.image_stride,
                                   1,
                                   {into.strides[0], into.strides[1], into.strides[2]}};
    conv.run(op, window, {{from, input.values.is_signed}, input.zero_point},
             {dtype_of<R>, target, input.scale, to.scale, to.zero_point, activation});
  });
}

/// The same for matrices, whose rows are the pixels of one image.
template <class R>
void run_integer_product(const char* op, const IntegerConv& conv, ByteInput input, const TensorSpan<R>& result,
                         const ByteOutput& to, const ActivationSetting& activation) {
  Window window;
  window.axes[2] = {result.extent(0), result.extent(0)};
  input.values.bits = input.values.bits.transpose().unsqueeze(0);
  run_integer_conv(op, conv, window, input, result.transpose().unsqueeze(0), to, activation);
}

}  // namespace TENSPAN_BUILD

namespace exposed::inline TENSPAN_BUILD {

/// The three calls of a quantised layer. Their input is int8 or uint8, whichever the weights are.
template <class Layer>
class QuantizedCalls {
 public:
  /// The sums of `(input - zero_point) * (values - zero_points)`, as int32, with no scales, bias or activation.
  template <DenseOperand A, Destination Out = NewResult>
  [[nodiscard]] auto sums(const A& input, element_t<A> zero_point = 0, const Out& out = {}) const {
    return layer().template run<std::int32_t>({input, {1, zero_point}}, {}, out);
  }

  /// The layer's result as floats.
  template <DenseOperand A, Destination Out = NewResult>
  auto operator()(const A& input, const Quantization<element_t<A>>& from, const Out& out = {}) const {
    return layer().template run<float>({input, from}, {}, out);
  }

  /// The same, quantised to int8 or uint8.
  template <DenseOperand A, class Q, Destination Out = NewResult>
  auto operator()(const A& input, const Quantization<element_t<A>>& from, const Quantization<Q>& to,
                  const Out& out = {}) const {
    static_assert(sizeof(Q) == 1, "a quantised layer gives int8 or uint8: for more bits, quantize its floats");
    return layer().template run<Q>({input, from}, {to.scale, +to.zero_point}, out);
  }

 private:
  friend Layer;
  QuantizedCalls() = default;

  [[nodiscard]] const Layer& layer() const { return static_cast<const Layer&>(*this); }
};

}  // namespace exposed::inline TENSPAN_BUILD
}  // namespace detail

namespace nn::inline TENSPAN_BUILD {

/// A `Linear` of 8-bit inputs and weights, from `(..., inputs)` to `(..., outputs)`. It keeps its own packed weights.
class QuantizedLinear : public detail::exposed::QuantizedCalls<QuantizedLinear> {
 public:
  /// The weight is `(outputs, inputs)`, and the bias `(outputs,)`, or `{}` for none. `reuse` is for the registry, whose
  /// layers may serve only one call.
  explicit QuantizedLinear(const QuantizedWeight& weight, const TensorSpan<const float>& bias = {},
                           const LinearOptions& options = {}, detail::Reuse reuse = detail::Reuse::often)
      : shape_(weight.values.bits.shape()), activation_(options.activation) {
    if (shape_.size() != 2) detail::fail<ShapeError>("{}: the weight has shape {}, not (outputs, inputs)", op, shape_);
    kernel_ =
        std::make_shared<detail::IntegerConv>(op, detail::byte_weights(op, {1, shape_[1], shape_[0]}, weight, bias),
                                              detail::IntegerConv::Settings{.reuse = reuse});
  }

  template <class R, Destination Out>
  [[nodiscard]] auto run(const detail::ByteInput& input, const detail::ByteOutput& to, const Out& out) const {
    const TensorSpan<const std::uint8_t>& source = input.values.bits;
    if (source.rank() == 0 || source.extent(-1) != shape_[1]) {
      detail::fail<ShapeError>("{}: the input has shape {}, but a weight of shape {} needs {} on its last axis", op,
                               source.shape(), shape_, shape_[1]);
    }
    const auto kernel = [&](const TensorSpan<R>& result) { run_rows(input, to, result); };
    return detail::produce<R, Host>(op, out, source.shape().with(-1, shape_[0]), detail::InPlace::never, kernel,
                                    source);
  }

 private:
  static constexpr const char* op = "quantized_linear";

  template <class R>
  void run_rows(const detail::ByteInput& input, const detail::ByteOutput& to, const TensorSpan<R>& result) const {
    const detail::Readable<std::uint8_t, Host> source(op, input.values.bits, result.rank() != 2);
    detail::write_through(op, result, result.rank() != 2, [&](const TensorSpan<R>& target) {
      const std::int64_t rows = target.size() / shape_[0];
      detail::ByteInput matrix = input;
      matrix.values.bits = source.span().view({rows, shape_[1]});
      detail::run_integer_product(op, *kernel_, matrix, target.view({rows, shape_[0]}), to, activation_);
    });
  }

  Shape shape_;
  detail::ActivationSetting activation_;
  std::shared_ptr<const detail::IntegerConv> kernel_;
};

/// A `Conv` of 8-bit inputs and weights. Its padding is the input's zero point. It is fastest with the channels last in
/// memory, and if the input's are, so are those of a new result.
class QuantizedConv : public detail::exposed::QuantizedCalls<QuantizedConv> {
 public:
  /// The weight is `(outputs, inputs / groups, kernel...)`, and the bias `(outputs,)`, or `{}` for none. Winograd's
  /// method is exact here, so turning it off only saves memory. `reuse` is as for `QuantizedLinear`.
  explicit QuantizedConv(const QuantizedWeight& weight, const TensorSpan<const float>& bias = {},
                         const ConvOptions& options = {}, detail::Reuse reuse = detail::Reuse::often)
      : shape_(weight.values.bits.shape()),
        groups_(options.groups),
        pattern_(detail::conv_pattern(op, shape_, options)),
        activation_(options.activation),
        kernel_(std::make_shared<detail::IntegerConv>(
            op,
            detail::byte_weights(op, detail::filter_shape(pattern_.window(), groups_, shape_[1], shape_[0] / groups_),
                                 weight, bias),
            detail::IntegerConv::Settings{.is_dilated = pattern_.window().axes[2].dilation > 1,
                                          .reuse = reuse,
                                          .may_transform = options.winograd})) {}

  template <class R, Destination Out>
  [[nodiscard]] auto run(const detail::ByteInput& input, const detail::ByteOutput& to, const Out& out) const {
    const TensorSpan<const std::uint8_t>& source = input.values.bits;
    detail::check_channels(op, source.shape(), shape_, groups_, detail::checked_multiply(op, groups_, shape_[1]));
    const detail::Window window = pattern_.over(op, source.shape());
    const auto kernel = [&](const TensorSpan<R>& result) {
      detail::run_integer_conv(op, *kernel_, window, input, result, to, activation_);
    };
    return detail::produce_like_images<R>(op, out, pattern_.result_shape(window, shape_[0]), kernel, source);
  }

 private:
  static constexpr const char* op = "quantized_conv";

  Shape shape_;
  std::int64_t groups_;
  detail::WindowPattern pattern_;
  detail::ActivationSetting activation_;
  std::shared_ptr<const detail::IntegerConv> kernel_;
};

/// `matmul` by 8-bit matrices that change from call to call, and so are packed in each. Both operands have two axes or
/// more, and those before the last two broadcast.
class QuantizedMatMul : public detail::exposed::QuantizedCalls<QuantizedMatMul> {
 public:
  /// The right operand is `(..., inputs, outputs)`. It is only viewed, and must outlive the calls.
  explicit QuantizedMatMul(const QuantizedWeight& right) : right_(right) {}

  template <class R, Destination Out>
  [[nodiscard]] auto run(const detail::ByteInput& input, const detail::ByteOutput& to, const Out& out) const {
    const Shape shape = result_shape(input.values.bits.shape(), right_.values.bits.shape());
    const detail::ByteWeights weights =
        detail::byte_weights(op, {1, right_.values.bits.extent(-2), shape[-1]}, right_, {});
    const auto kernel = [&](const TensorSpan<R>& result) {
      if (result.empty()) return;
      each_product(input, weights, result.layout(),
                   [&](const detail::IntegerConv& conv, const detail::ByteInput& matrix, std::int64_t offset) {
                     detail::run_integer_product(op, conv, matrix, matrix_at(result, offset), to, {});
                   });
    };
    return detail::produce<R, Host>(op, out, shape, detail::InPlace::never, kernel, input.values.bits,
                                    right_.values.bits, right_.scales, right_.zero_points.bits);
  }

 private:
  static constexpr const char* op = "quantized_matmul";
  using Product = FunctionRef<void(const detail::IntegerConv&, const detail::ByteInput&, std::int64_t)>;

  static Shape result_shape(const Shape& left, const Shape& right) {
    if (left.size() < 2 || right.size() < 2 || left[-1] != right[-2])
      detail::fail<ShapeError>("{}: cannot multiply {} by {}", op, left, right);
    return detail::broadcast_shapes(op, left.part(0, left.size() - 2), right.part(0, right.size() - 2))
        .joined({left[-2], right[-1]});
  }

  template <class T>
  static TensorSpan<T> matrix_at(const TensorSpan<T>& all, std::int64_t offset) {
    return {all.data() + offset, {all.extent(-2), all.extent(-1)}, {all.stride(-2), all.stride(-1)}};
  }

  static detail::Layout batch_of(const detail::Layout& layout) {
    return {op, layout.shape().part(0, layout.rank() - 2), layout.strides().part(0, layout.rank() - 2)};
  }

  void each_product(const detail::ByteInput& input, const detail::ByteWeights& weights, const detail::Layout& result,
                    Product product) const {
    const TensorSpan<const std::uint8_t>& right = right_.values.bits;
    const detail::Layout batches[] = {batch_of(result), batch_of(input.values.bits.layout()), batch_of(right.layout())};
    const detail::LoopPlan plan = detail::plan_ordered_loop(batches[0].shape(), {batches, batches + 1, batches + 2});
    const std::int64_t count = batches[0].size();
    const double multiply_adds = static_cast<double>(result.size()) * static_cast<double>(weights.shape.inputs);
    const bool has_inputs = weights.shape.inputs > 0;
    detail::Team(count > 1 && detail::repays_threads(multiply_adds)).run(count, [&](std::int64_t index, std::int64_t) {
      std::int64_t offsets[detail::max_operands];
      plan.locate(0, index, offsets);
      detail::ByteInput matrix = input;
      matrix.values.bits = matrix_at(input.values.bits, has_inputs ? offsets[1] : 0);
      detail::ByteWeights own = weights;
      own.values.bits = detail::volume_of(matrix_at(right, has_inputs ? offsets[2] : 0).transpose());
      product({op, own, {.reuse = detail::Reuse::never}}, matrix, offsets[0]);
    });
  }

  QuantizedWeight right_;
};

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
