#include "layer_inputs.hpp"
#include "tenspan/nn/block_linear.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

#if TENSPAN_CUDA_KERNELS

void add_block_weights(const Table& /*table*/) {}

#else

namespace {

template <class T>
nn::BlockLinear<T> block_layer_of(const Inputs<T>& in) {
  if (!in.has(2)) fail<ValueError>("{}: the levels are missing", in.name());
  nn::BlockWeights<T> weights{in.integer("inputs"), in.integer("bits"), in.template as<std::uint8_t>(2), in[1]};
  if (in.has(3) && in.context().input(3).dtype() == DType::uint8) {
    weights.zero_points = in.template as<std::uint8_t>(3);
  } else if (in.has(3)) {
    weights.real_zero_points = in.template as<T>(3);
  }
  return nn::BlockLinear<T>(weights, optional_span(in, 4), {activation_of(in), in.flag("quantize_input")});
}

template <class T>
Array<T> through_block_layer(const Inputs<T>& in) {
  const auto layer = layer_for(in, 1, [&] { return block_layer_of(in); });
  return only_packs(in, 1) ? Array<T>() : (*layer)(in.span(0), in.out());
}

}  // namespace

void add_block_weights(const Table& table) {
  table.add<set_of<float16, bfloat16, float>>(
      "BlockLinear(input, scales?, levels?: uint8, zero_points?: any, bias?; inputs: int, bits: int = 4, "
      "quantize_input: int = 0, activation: string = 'none', alpha?: float, beta?: float, keep_weights: int = 0) -> "
      "output",
      "`nn::BlockLinear`", [](const auto& in) { return through_block_layer(in); });
}

#endif

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
