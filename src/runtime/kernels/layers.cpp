#include "layer_inputs.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

namespace {

#define TENSPAN_FUSED "activation: string = 'none', alpha?: float, beta?: float, keep_weights: int = 0) -> output"
#define TENSPAN_WINDOW "stride: ints = [], padding: ints = [], padding_end: ints = [], dilation: ints = [], "

template <template <class, class> class Layer, class T, class Options>
Array<T> through(const Inputs<T>& in, Options (*options)(const Arguments&)) {
  const auto layer = layer_for(in, 1, [&] { return Layer<T, Here>(in.span(1), optional_span(in, 2), options(in)); });
  return only_packs(in, 1) ? Array<T>() : (*layer)(in.span(0), in.out());
}

void add_weighted(const Table& table) {
  table.add<real_floats>("Linear(input, weight?, bias?; " TENSPAN_FUSED, "`nn::Linear`",
                         [](const auto& in) { return through<nn::Linear>(in, &linear_options); });
  table.add<real_floats>("Conv(input, weight?, bias?; " TENSPAN_WINDOW
                         "groups: int = 1, winograd: int = 1, " TENSPAN_FUSED,
                         "`nn::Conv`", [](const auto& in) { return through<nn::Conv>(in, &conv_options); });
  table.add<real_floats>("ConvTranspose(input, weight?, bias?; " TENSPAN_WINDOW
                         "output_padding: ints = [], groups: int = 1, " TENSPAN_FUSED,
                         "`nn::ConvTranspose`",
                         [](const auto& in) { return through<nn::ConvTranspose>(in, &transposed_options); });
}

void add_windows(const Table& table) {
  table.add<real_floats>("MaxPool(input; kernel: ints, " TENSPAN_WINDOW "ceil_mode: int = 0) -> output",
                         "`nn::max_pool`",
                         [](const auto& in) { return nn::max_pool(in.span(0), pool_options(in), in.out()); });
  table.add<real_floats>(
      "AveragePool(input; kernel: ints, " TENSPAN_WINDOW "ceil_mode: int = 0, count_padding: int = 1) -> output",
      "`nn::average_pool`", [](const auto& in) { return nn::average_pool(in.span(0), pool_options(in), in.out()); });
  table.add<real_floats>("GlobalMaxPool(input) -> output", "`nn::global_max_pool`", TENSPAN_UNARY(nn::global_max_pool));
  table.add<real_floats>("GlobalAveragePool(input) -> output", "`nn::global_average_pool`",
                         TENSPAN_UNARY(nn::global_average_pool));
  table.add<real_floats | set_of<std::uint8_t>>(
      "Resize(input; size: ints, interpolation: string = 'linear', alignment: string = 'edges') -> output",
      "`nn::resize`",
      [](const auto& in) { return nn::resize(in.span(0), in.extents("size"), resize_options(in), in.out()); });
}

#define TENSPAN_EPSILON "epsilon: float = 1e-5) -> output"

template <class T>
Array<T> normalised_by_batch(const Inputs<T>& in) {
  const auto running = [&](std::int64_t input) {
    if (!in.has(input)) return Array<T>();
    if (in.context().input(input).is_read_only())
      fail<TypeError>("{}: input {} is updated in place, but is read-only", in.name(), input);
    return in.viewed(input);
  };
  return nn::batch_norm_training(in.span(0), running(3), running(4), optional_span(in, 1), optional_span(in, 2),
                                 {in.real("momentum"), in.real("epsilon")});
}

void add_norms(const Table& table) {
  table.add<real_floats>(
      "BatchNormalizationTraining(input, weight?, bias?, running_mean?, running_variance?; momentum: float = "
      "0.1, " TENSPAN_EPSILON,
      "`nn::batch_norm_training`", [](const auto& in) { return normalised_by_batch(in); });
  table.add<real_floats>(
      "LayerNormalization(input, weight, bias?; " TENSPAN_EPSILON, "`nn::layer_norm`", [](const auto& in) {
        return nn::layer_norm(in.span(0), in.span(1), optional_span(in, 2), in.real("epsilon"), in.out());
      });
  table.add<real_floats>("RMSNormalization(input, weight; " TENSPAN_EPSILON, "`nn::rms_norm`", [](const auto& in) {
    return nn::rms_norm(in.span(0), in.span(1), in.real("epsilon"), in.out());
  });
  table.add<real_floats>("GroupNormalization(input, weight?, bias?; groups: int, " TENSPAN_EPSILON, "`nn::group_norm`",
                         [](const auto& in) {
                           return nn::group_norm(in.span(0), in.integer("groups"), optional_span(in, 1),
                                                 optional_span(in, 2), in.real("epsilon"), in.out());
                         });
  table.add<real_floats>(
      "InstanceNormalization(input, weight?, bias?; " TENSPAN_EPSILON, "`nn::instance_norm`", [](const auto& in) {
        return nn::instance_norm(in.span(0), optional_span(in, 1), optional_span(in, 2), in.real("epsilon"), in.out());
      });
  table.add<real_floats>("BatchNormalization(input, mean, variance, weight?, bias?; " TENSPAN_EPSILON,
                         "`nn::batch_norm`", [](const auto& in) {
                           return nn::batch_norm(in.span(0), in.span(1), in.span(2), optional_span(in, 3),
                                                 optional_span(in, 4), in.real("epsilon"), in.out());
                         });
}

#undef TENSPAN_EPSILON
#undef TENSPAN_WINDOW
#undef TENSPAN_FUSED

template <class T>
Array<T> attended(const Inputs<T>& in) {
  const nn::AttentionOptions options = attention_options(in);
  if (!in.has(3)) return nn::attention(in.span(0), in.span(1), in.span(2), options, in.out());
  if (in.context().input(3).dtype() == DType::boolean)
    return nn::attention(in.span(0), in.span(1), in.span(2), in.template as<bool>(3), options, in.out());
  return nn::attention(in.span(0), in.span(1), in.span(2), in.template as<T>(3), options, in.out());
}

}  // namespace

void add_layers(const Table& table) {
  add_weighted(table);
  add_windows(table);
  add_norms(table);
  table.add<real_floats>("Activate(x; activation: string, alpha?: float, beta?: float) -> y", "`nn::activate`",
                         [](const auto& in) { return nn::activate(in.span(0), activation_of(in), in.out()); });
  table.add<real_floats>("PRelu(x, slope) -> y", "`nn::prelu`", TENSPAN_BINARY(nn::prelu));
  table.add<real_floats>(
      "Attention(query, key, value, mask?: any; causal: int = 0, scale?: float, past: int = 0, "
      "nan_if_blind: int = 0) -> output",
      "`nn::attention`", [](const auto& in) { return attended(in); });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
