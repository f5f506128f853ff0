#pragma once

// The operands of quantised layers, whose sign is a matter of run time.

#include <cstdint>
#include <optional>
#include <type_traits>

#include "tenspan/cpu/integer/stage.hpp"
#include "tenspan/nn/operands.hpp"
#include "tenspan/ops/quantize.hpp"

namespace tenspan {
namespace nn {

/// A view of an int8 or a uint8 tensor on the host, which converts to it. It does not keep the elements alive.
struct ByteSpan {
  /// None.
  ByteSpan() = default;

  /// Of any view.
  template <DenseOperand A>
  ByteSpan(const A& bytes)
      : bits(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.layout(), 0),
        is_signed(std::is_signed_v<element_t<A>>) {
    static_assert(detail::OneOf<element_t<A>, std::int8_t, std::uint8_t> && std::same_as<space_t<A>, Host>,
                  "a quantised layer takes int8 or uint8 elements on the host: make them with quantize");
  }

  /// The elements' bits.
  TensorSpan<const std::uint8_t> bits;
  /// Whether they are int8.
  bool is_signed = false;
};

/// A layer's weights, which stand for `scales * (values - zero_points)`. Those two have one element, or one for each
/// output.
struct QuantizedWeight {
  /// In the shape that the float layer takes.
  ByteSpan values;
  /// By default 1.
  TensorSpan<const float> scales = {};
  /// Of the values' type; by default 0.
  ByteSpan zero_points = {};
};

}  // namespace nn

namespace detail::inline TENSPAN_BUILD {

struct ByteInput {
  template <DenseOperand A>
  ByteInput(const A& bytes, const Quantization<element_t<A>>& from)
      : values(bytes), scale(from.scale), zero_point(+from.zero_point) {}

  nn::ByteSpan values;
  float scale;
  std::int32_t zero_point;
};

template <class T>
ByteWeights::PerOutput<T> per_output(const char* op, const char* name, const TensorSpan<const T>& given,
                                     std::int64_t outputs) {
  if (is_left_out(given.shape())) return {};
  if (is_single(given.shape())) return {given.data(), 0};
  if (given.shape() != Shape{outputs})
    fail<ShapeError>("{}: {} have shape {}, not () or ({},)", op, name, given.shape(), outputs);
  return {given.data(), given.stride(0)};
}

/// Checks all but the shape of the values, which the filter's stands for.
inline ByteWeights byte_weights(const char* op, FilterShape shape, const nn::QuantizedWeight& weight,
                                const TensorSpan<const float>& bias) {
  const std::int64_t outputs = shape.groups * shape.outputs;
  if (!is_left_out(weight.zero_points.bits.shape()) && weight.zero_points.is_signed != weight.values.is_signed)
    fail<TypeError>("{}: one of the weight and its zero points is int8, and the other uint8", op);
  check_optional(op, "the bias", bias, {outputs}, 0);
  if (shape.inputs == 0 || outputs == 0) shape = {1, 0, outputs};
  return {shape,
          {volume_of(weight.values.bits), weight.values.is_signed},
          per_output(op, "the zero points", weight.zero_points.bits, outputs),
          per_output(op, "the scales", weight.scales, outputs),
          per_output(op, "the bias", bias, outputs)};
}

/// Room for images of `(batch, channels, ...)` whose channels lie side by side, if those of the given ones do not.
template <class T>
class ChannelsLast {
  using Plain = std::remove_const_t<T>;

 public:
  /// An input is copied at once.
  ChannelsLast(const char* op, const TensorSpan<T>& given) : span_(given) {
    if (given.stride(1) == 1 || given.extent(1) == 1 || given.empty()) return;
    const TensorSpan<Plain> room =
        room_.emplace(op, given.shape().without(1).joined({given.extent(1)}), 0).span().moveaxis(-1, 1);
    if constexpr (std::is_const_v<T>) copy_kernel(Cpu{}, room, given);
    span_ = room;
  }

  [[nodiscard]] const TensorSpan<T>& span() const { return span_; }

  void copy_back(const TensorSpan<T>& given) const {
    if (room_) copy_kernel(Cpu{}, given, span_.const_tensor_span());
  }

 private:
  std::optional<Temporary<Plain, Host>> room_;
  TensorSpan<T> span_;
};

/// Calls `kernel(input, result)` on images whose channels lie side by side.
template <class R, class Kernel>
void with_channels_last(const char* op, const TensorSpan<const std::uint8_t>& input, const TensorSpan<R>& result,
                        const Kernel& kernel) {
  if (result.empty()) return;
  const ChannelsLast<const std::uint8_t> source(op, input);
  const ChannelsLast<R> target(op, result);
  kernel(volume_of(source.span()), volume_of(target.span()));
  target.copy_back(result);
}

/// `produce_images` for a result of another type than the bytes that it is made from.
template <class R, Destination Out, class Kernel>
auto produce_like_images(const char* op, const Out& out, const Shape& shape, const Kernel& kernel,
                         const TensorSpan<const std::uint8_t>& input) {
  const TensorSpan<const R> pattern(nullptr, input.layout(), 0);
  return produce_images(op, out, shape, InPlace::never, kernel, pattern, {checked_input(input)});
}

}  // namespace detail::inline TENSPAN_BUILD
}  // namespace tenspan
