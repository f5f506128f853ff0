#include "layer_inputs.hpp"

#if !TENSPAN_CUDA_KERNELS
#include "tenspan/nn/quantized_layers.hpp"
#include "tenspan/nn/quantized_ops.hpp"
#endif

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

#if TENSPAN_CUDA_KERNELS

void add_quantised(const Table& /*table*/) {}

#else

namespace {

constexpr TypeSet byte_types = set_of<std::int8_t, std::uint8_t>;

DType type_of(const Arguments& in, std::int64_t input) { return in.context().input(input).dtype(); }

/// An input of this type, which may be left out.
template <class T>
[[gnu::noinline]] TensorSpan<const T> given_span(const Arguments& in, std::int64_t input) {
  return in.has(input) ? TensorSpan<const T>(in.as<T>(input)) : TensorSpan<const T>();
}

template <class T>
[[gnu::noinline]] T only_element(const Arguments& in, std::int64_t input, T absent) {
  if (!in.has(input)) return absent;
  if (!is_single(in.shape(input)))
    fail<ShapeError>("{}: input {} has shape {}, not () or (1,)", in.name(), input, in.shape(input));
  return *in.as<T>(input).data();
}

/// From a scale and the zero point that follows it.
template <class Q>
Quantization<Q> quantization_at(const Arguments& in, std::int64_t scale) {
  return {only_element<float>(in, scale, 1), only_element<Q>(in, scale + 1, 0)};
}

/// Whether an input is int8. Throws unless it is that or uint8.
bool is_signed_byte(const Arguments& in, std::int64_t input) {
  if ((type_bit(type_of(in, input)) & byte_types) == 0)
    fail<TypeError>("{}: input {} is {}, not int8 or uint8", in.name(), input, type_of(in, input));
  return type_of(in, input) == DType::int8;
}

nn::ByteSpan given_bytes(const Arguments& in, std::int64_t input) {
  if (!in.has(input)) return {};
  return is_signed_byte(in, input) ? nn::ByteSpan(given_span<std::int8_t>(in, input))
                                   : nn::ByteSpan(given_span<std::uint8_t>(in, input));
}

QuantizeOptions quantize_options(const Arguments& in) { return {in.integer("axis"), in.integer("block")}; }

AnyTensor quantized(const Inputs<float>& in) {
  const auto to = [&]<class Q>(Q) -> AnyTensor {
    return quantize(in.span(0), in.span(1), given_span<Q>(in, 2), quantize_options(in), in.out());
  };
  const DType dtype = type_of(in, 2);
  if (dtype == DType::int8) return to(std::int8_t{});
  if (dtype == DType::uint8) return to(std::uint8_t{});
  if (dtype == DType::int16) return to(std::int16_t{});
  if (dtype == DType::uint16) return to(std::uint16_t{});
  fail<TypeError>("{}: the zero point is {}, not an integer of 8 or 16 bits", in.name(), dtype);
}

/// A scalar for an output after the first, in the caller's tensor if that fits.
template <class T>
Tensor<T> later_output(const Inputs<float>& in, std::size_t output) {
  return in.output_at<T>(output).template obtain<T, Host>("QuantizeDynamic", {}, InPlace::never, {});
}

auto quantized_by_range(const Inputs<float>& in) {
  const Quantization<std::uint8_t> found = dynamic_quantization(in.span(0));
  // Whatever may fail to be allocated comes before the first write.
  Tensor<float> scale = later_output<float>(in, 1);
  Tensor<std::uint8_t> zero_point = later_output<std::uint8_t>(in, 2);
  Tensor<std::uint8_t> values = quantize(in.span(0), found, in.out());
  *scale.data() = found.scale;
  *zero_point.data() = found.zero_point;
  return std::tuple(std::move(values), std::move(scale), std::move(zero_point));
}

/// The inputs of the three layers. Without a scale the result is int32, and without an output's scale float32.
#define TENSPAN_INTEGER_LAYER                                                                             \
  "(input, scale?: float32, zero_point?, output_scale?: float32, output_zero_point?: any, weight?: any, " \
  "weight_scale?: float32, weight_zero_point?: any"
#define TENSPAN_FUSED "activation: string = 'none', alpha?: float, beta?: float, keep_weights: int = 0) -> output"

constexpr std::int64_t weight_input = 5;

nn::QuantizedWeight weight_of(const Arguments& in) {
  return {given_bytes(in, weight_input), given_span<float>(in, weight_input + 1), given_bytes(in, weight_input + 2)};
}

template <class Layer>
AnyTensor run_layer(const Layer& layer, const Arguments& in, const ByteInput& input, const OfferedOutput& out) {
  if (!in.has(1)) return layer.template run<std::int32_t>(input, {}, out);
  if (!in.has(3)) return layer.template run<float>(input, {}, out);
  const auto requantized = [&]<class Q>(Q) -> AnyTensor {
    const Quantization<Q> to = quantization_at<Q>(in, 3);
    return layer.template run<Q>(input, {to.scale, +to.zero_point}, out);
  };
  return is_signed_byte(in, in.has(4) ? 4 : 0) ? requantized(std::int8_t{}) : requantized(std::uint8_t{});
}

template <class Q>
ByteInput layer_input(const Inputs<Q>& in) {
  return {in.span(0), quantization_at<Q>(in, 1)};
}

template <class Layer, class Q, class Options>
AnyTensor through_integers(const Inputs<Q>& in, Options (*options)(const Arguments&)) {
  const auto layer = layer_for(in, weight_input, [&] {
    return Layer(weight_of(in), given_span<float>(in, weight_input + 3), options(in),
                 in.flag("keep_weights") ? Reuse::often : Reuse::never);
  });
  return only_packs(in, weight_input) ? AnyTensor() : run_layer(*layer, in, layer_input(in), in.out());
}

void add_integer_layers(const Table& table) {
  table.add<byte_types>("QuantizedLinear" TENSPAN_INTEGER_LAYER ", bias?: float32; " TENSPAN_FUSED,
                        "`nn::QuantizedLinear`",
                        [](const auto& in) { return through_integers<nn::QuantizedLinear>(in, &linear_options); });
  table.add<byte_types>("QuantizedConv" TENSPAN_INTEGER_LAYER
                        ", bias?: float32; stride: ints = [], padding: ints = [], padding_end: ints = [], "
                        "dilation: ints = [], groups: int = 1, winograd: int = 1, " TENSPAN_FUSED,
                        "`nn::QuantizedConv`",
                        [](const auto& in) { return through_integers<nn::QuantizedConv>(in, &conv_options); });
  table.add<byte_types>(
      "QuantizedMatMul" TENSPAN_INTEGER_LAYER ") -> output", "`nn::QuantizedMatMul`",
      [](const auto& in) { return run_layer(nn::QuantizedMatMul(weight_of(in)), in, layer_input(in), in.out()); });
}

#undef TENSPAN_FUSED
#undef TENSPAN_INTEGER_LAYER

template <class Q>
Tensor<Q> combined(const Inputs<Q>& in, bool multiplies) {
  const auto op = multiplies ? &nn::quantized_multiply<TensorSpan<const Q>, TensorSpan<const Q>, OfferedOutput>
                             : &nn::quantized_add<TensorSpan<const Q>, TensorSpan<const Q>, OfferedOutput>;
  return op(in.span(0), quantization_at<Q>(in, 1), in.span(3), quantization_at<Q>(in, 4), quantization_at<Q>(in, 6),
            in.out());
}

#define TENSPAN_TWO_OPERANDS \
  "(a, a_scale: float32, a_zero_point, b, b_scale: float32, b_zero_point, scale: float32, zero_point) -> y"

void add_byte_ops(const Table& table) {
  table.add<byte_types>("QuantizedAdd" TENSPAN_TWO_OPERANDS, "`nn::quantized_add`",
                        [](const auto& in) { return combined(in, false); });
  table.add<byte_types>("QuantizedMul" TENSPAN_TWO_OPERANDS, "`nn::quantized_multiply`",
                        [](const auto& in) { return combined(in, true); });
  table.add<byte_types>("LookUp(input: any, table) -> output", "`nn::look_up`",
                        [](const auto& in) { return nn::look_up(given_bytes(in, 0), in.span(1), in.out()); });
  table.add<byte_types>(
      "QuantizedMaxPool(input; kernel: ints, stride: ints = [], padding: ints = [], padding_end: ints = [], "
      "dilation: ints = [], ceil_mode: int = 0) -> output",
      "`nn::quantized_max_pool`",
      [](const auto& in) { return nn::quantized_max_pool(in.span(0), pool_options(in), in.out()); });
}

#undef TENSPAN_TWO_OPERANDS

template <class Q>
Tensor<float> dequantized(const Inputs<Q>& in) {
  return dequantize(in.span(0), given_span<float>(in, 1), given_span<Q>(in, 2), quantize_options(in), in.out());
}

}  // namespace

void add_quantised(const Table& table) {
  table.add<set_of<float>>("Quantize(x, scale, zero_point: any; axis: int = 0, block: int = 0) -> y", "`quantize`",
                           [](const auto& in) { return quantized(in); });
  table.add<set_of<float>>("QuantizeDynamic(x) -> y, scale, zero_point", "`quantize` by `dynamic_quantization`",
                           [](const auto& in) { return quantized_by_range(in); });
  table.add<byte_types | set_of<std::int16_t, std::uint16_t, std::int32_t>>(
      "Dequantize(x, scale: float32, zero_point?; axis: int = 0, block: int = 0) -> y", "`dequantize`",
      [](const auto& in) { return dequantized(in); });
  add_integer_layers(table);
  add_byte_ops(table);
}

#endif

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
