// Each is the forward and the backward pass of the mean square of a model's output. The first operand is its input, and
// the others are its weights and biases. Gradients are found for those, and the first weight's is the result. Attention
// has no weights, and finds the gradients of all three operands.

#include <cmath>
#include <span>
#include <string>

#include "support/problem.hpp"

namespace bench {
namespace {

/// Rounding may tip a `relu` or a largest element the other way.
constexpr double across_kinks = 2e-2;

void scale_weights(const Problem& problem) {
  for (const Buffer& weights : std::span(problem.inputs).subspan(1)) {
    const float scale = std::sqrt(static_cast<float>(weights.extent(0)) / static_cast<float>(weights.size()));
    for (float& value : std::span(weights.data(), static_cast<std::size_t>(weights.size()))) value *= scale;
  }
}

Work of_model(const std::string& operation, const std::string& title, const std::vector<Operand>& operands) {
  return {operation, title, operands, operands[1], across_kinks, 0, 1, scale_weights, false};
}

Work perceptron(std::int64_t batch, std::int64_t width) {
  const Operand weight{{width, width}}, bias{Extents{width}};
  return of_model("perceptron_gradient", "three linear layers, batch x width " + text({batch, width}),
                  {{{batch, width}}, weight, bias, weight, bias, weight, bias});
}

Work convolutions(const Extents& images, std::int64_t channels) {
  const Operand bias{Extents{channels}};
  return of_model("conv_gradient", "conv, max pool, conv, " + text(images) + " to " + text({channels}) + " channels",
                  {{images}, {{channels, images[1], 3, 3}}, bias, {{channels, channels, 3, 3}}, bias});
}

Work attention(const Extents& shape) {
  return {"attention_gradient",
          "causal attention, " + text(shape),
          {{shape}, {shape}, {shape}},
          {shape},
          1e-3,
          0,
          1,
          {},
          false};
}

Work lstm(std::int64_t steps, std::int64_t batch, std::int64_t width) {
  const Operand weight{{4 * width, width}}, bias{Extents{4 * width}};
  return of_model("lstm_gradient", "gradient of an LSTM, " + text({steps, batch, width}),
                  {{{steps, batch, width}}, weight, weight, bias, bias});
}

Work norm(const std::string& kind, const Extents& shape) {
  const Operand line{Extents{shape[1]}};
  return of_model(kind + "_norm_gradient", "gradient of a " + kind + " norm, " + text(shape), {{shape}, line, line});
}

/// The difference between the two is the cost of recording.
Work small_product(const std::string& kind, std::int64_t size) {
  const Operand line{Extents{size}};
  return {"product_of_" + kind,
          "product of two " + kind + " of " + text({size}),
          {line, line},
          line,
          1e-6,
          0,
          1,
          {},
          false};
}

const std::vector<Case> gradients{
    {"small_layers", perceptron(32, 64), perceptron(31, 67)},
    {"layers", perceptron(128, 512), perceptron(127, 509)},
    {"conv", convolutions({16, 16, 32, 32}, 32), convolutions({15, 17, 31, 33}, 35)},
    {"attention", attention({4, 4, 256, 64}), attention({3, 5, 251, 61})},
};

const std::vector<Case> extra{
    {"autodiff_lstm", lstm(64, 16, 128), lstm(61, 17, 127)},
    {"autodiff_layer_norm", norm("layer", {256, 1024}), norm("layer", {251, 1021})},
    {"autodiff_batch_norm", norm("batch", {16, 32, 32, 32}), norm("batch", {15, 35, 31, 33})},
    {"autodiff_plain_product", small_product("tensors", 16), small_product("tensors", 13)},
    {"autodiff_recorded_product", small_product("variables", 16), small_product("variables", 13)},
};

const Group groups[] = {{"autodiff", gradients}, {"extra", extra}};

}  // namespace
}  // namespace bench
