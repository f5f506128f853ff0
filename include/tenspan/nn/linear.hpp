#pragma once

#include <cstdint>
#include <type_traits>

#include "tenspan/cpu/layers/linear.hpp"
#include "tenspan/nn/portable/linear.hpp"

namespace tenspan::nn {

/// The settings of a `Linear`.
struct LinearOptions {
  /// Applied to the result.
  Activation activation{};
};

inline namespace TENSPAN_BUILD {

/// `activation(matmul(input, weight.transpose()) + bias)`. It keeps its own copy of the weights, packed for its kernel.
/// Like every layer it never changes, so threads may share it, and a copy shares its weights.
template <class T, Space S = Host>
class Linear {
  static_assert(detail::layers_take<T>());
  using Span = TensorSpan<const T, S>;

 public:
  /// The weight is `(outputs, inputs)`, and the bias `(outputs,)`, or `{}` for none.
  explicit Linear(const Span& weight, const Span& bias = {}, const LinearOptions& options = {})
      : shape_(checked(weight, bias)),
        device_(weight.device()),
        activation_(options.activation),
        kernel_(packed(weight, bias)) {}

  /// The same with no bias. It is a template so that a bare `{}` means the bias.
  template <class = void>
  Linear(const Span& weight, const LinearOptions& options) : Linear(weight, {}, options) {}

  /// From `(..., inputs)` to `(..., outputs)`.
  template <DenseOperand A, Destination Out = NewResult>
  auto operator()(const A& input, const Out& out = {}) const {
    const auto& source = detail::checked_span<T, S>(input);
    if (source.rank() == 0 || source.extent(-1) != shape_[1]) {
      detail::fail<ShapeError>("{}: the input has shape {}, but a weight of shape {} needs {} on its last axis", op,
                               source.shape(), shape_, shape_[1]);
    }
    detail::common_device(op, device_, {detail::checked_input(source)});
    const auto kernel = [&](const TensorSpan<T, S>& result) { run(source, result); };
    return detail::produce<T, S>(op, out, source.shape().with(-1, shape_[0]), detail::InPlace::never, kernel, source);
  }

  /// Refuses a variable.
  template <detail::LooksLikeVariable A>
  A operator()(const A& input) const {
    static_assert(detail::never<A>, "a layer object has no gradient: call nn::linear with the weights");
    return input;
  }

 private:
  using Computed = detail::compute_t<T>;
  using Kernel = std::conditional_t<detail::HostAccessible<S>, detail::CpuLinear<Computed, S>,
                                    detail::PortableLinear<Computed, S>>;
  static constexpr const char* op = "linear";

  static Shape checked(const Span& weight, const Span& bias) {
    if (weight.rank() != 2)
      detail::fail<ShapeError>("{}: the weight has shape {}, not (outputs, inputs)", op, weight.shape());
    detail::check_optional(op, "the bias", bias, {weight.extent(0)}, weight.device());
    return weight.shape();
  }

  static Kernel packed(const Span& weight, const Span& bias) {
    const detail::Readable<T, S> factors(op, weight);
    const detail::Readable<T, S> terms(op, bias);
    return {op, factors.span(), terms.span()};
  }

  void run(const Span& source, const TensorSpan<T, S>& result) const {
    const bool is_matrix = source.rank() == 2;
    const detail::Readable<T, S> input(op, source, source.rank() > 2);
    detail::write_through(op, result, source.rank() > 2, [&](const TensorSpan<Computed, S>& output) {
      if (is_matrix) return kernel_.run(op, input.span(), output, activation_);
      const std::int64_t rows = output.size() / shape_[0];
      kernel_.run(op, input.span().view({rows, shape_[1]}), output.view({rows, shape_[0]}), activation_);
    });
  }

  Shape shape_;
  int device_;
  detail::ActivationSetting activation_;
  Kernel kernel_;
};

/// A `Linear` for one call.
template <DenseOperand A, Destination Out = NewResult>
auto linear(const A& input, const detail::SpanLike<A>& weight, const detail::SpanLike<A>& bias = {},
            const LinearOptions& options = {}, const Out& out = {}) {
  return Linear<element_t<A>, space_t<A>>(weight, bias, options)(input, out);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan::nn
