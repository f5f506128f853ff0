#pragma once

#include <cstdint>

#include "tenspan/cpu/blocks/linear.hpp"
#include "tenspan/nn/block_weights.hpp"

namespace tenspan::nn {

/// The settings of a `BlockLinear`.
struct BlockLinearOptions {
  /// Applied to the result.
  Activation activation{};
  /// Whether each 32 inputs of a row are rounded to 8 bits, or each 16 if the blocks ask for that. It is two or three
  /// times as fast. An input then moves by up to 1/254 of the largest of those, and a row that is not finite gives NaN.
  bool quantize_input = false;
};

inline namespace TENSPAN_BUILD {

/// A `Linear` on the host whose weights stay at 4 or 8 bits. Its sums are floats. It keeps its own copy of the weights,
/// packed for its kernel. It never changes, so threads may share it, and a copy shares its weights.
template <class T>
class BlockLinear {
  static_assert(detail::blocks_take<T>());
  using Span = TensorSpan<const T>;

 public:
  /// The bias is `(outputs,)`, or `{}` for none.
  explicit BlockLinear(const BlockWeights<T>& weights, const Span& bias = {}, const BlockLinearOptions& options = {})
      : shape_(checked(weights, bias)), kernel_(packed(weights, bias, options)) {}

  /// The same with no bias. It is a template so that a bare `{}` means the bias.
  template <class = void>
  BlockLinear(const BlockWeights<T>& weights, const BlockLinearOptions& options) : BlockLinear(weights, {}, options) {}

  /// From `(..., inputs)` to `(..., outputs)`.
  template <DenseOperand A, Destination Out = NewResult>
  auto operator()(const A& input, const Out& out = {}) const {
    const auto& source = detail::checked_span<T, Host>(input);
    if (source.rank() == 0 || source.extent(-1) != shape_[1]) {
      detail::fail<ShapeError>("{}: the input has shape {}, but a weight of shape {} needs {} on its last axis", op,
                               source.shape(), shape_, shape_[1]);
    }
    const auto kernel = [&](const TensorSpan<T>& result) { run(source, result); };
    return detail::produce<T, Host>(op, out, source.shape().with(-1, shape_[0]), detail::InPlace::never, kernel,
                                    source);
  }

  /// Refuses a variable.
  template <detail::LooksLikeVariable A>
  A operator()(const A& input) const {
    static_assert(detail::never<A>, "a layer object has no gradient: call nn::linear with dequantize_blocks(weights)");
    return input;
  }

 private:
  using Computed = detail::compute_t<T>;
  using Kernel = detail::CpuBlockLinear<Computed>;
  static constexpr const char* op = "block_linear";

  static Shape checked(const BlockWeights<T>& weights, const Span& bias) {
    detail::checked_block(op, weights);
    detail::check_optional(op, "the bias", bias, {weights.levels.extent(0)}, weights.levels.device());
    return {weights.levels.extent(0), weights.inputs};
  }

  static Kernel packed(const BlockWeights<T>& weights, const Span& bias, const BlockLinearOptions& options) {
    const detail::Readable<std::uint8_t, Host> levels(op, weights.levels.tensor_span(), true);
    const detail::Readable<T, Host> scales(op, weights.scales.tensor_span());
    const detail::Readable<T, Host> real_zeros(op, weights.real_zero_points.tensor_span());
    const detail::Readable<T, Host> terms(op, bias);
    return {op,
            {weights.inputs, weights.bits, levels.span(), scales.span(), weights.zero_points, real_zeros.span()},
            terms.span(),
            options.quantize_input,
            options.activation};
  }

  void run(const Span& source, const TensorSpan<T>& result) const {
    const detail::Readable<T, Host> input(op, source, true);
    detail::write_through(op, result, true, [&](const TensorSpan<Computed>& output) {
      kernel_.run(op, input.span().data(), output.size() / shape_[0], output.data());
    });
  }

  Shape shape_;
  Kernel kernel_;
};

}  // namespace TENSPAN_BUILD
}  // namespace tenspan::nn
