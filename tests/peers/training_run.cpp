// usage: training_run START.safetensors END.safetensors
// Trains the model of training_test.py from the weights and on the batches of one file. The other gets a checkpoint and
// the losses.

#include <cstdint>
#include <iostream>
#include <tenspan/autodiff.hpp>
#include <tenspan/io/safetensors.hpp>

namespace {

namespace ts = tenspan;
namespace nn = tenspan::nn;

template <class T>
struct Model {
  [[nodiscard]] ts::Variable<T> logits(const auto& images, const auto& words) const {
    const auto normal = nn::batch_norm_training(nn::conv(images, conv.weight, conv.bias, {.padding = {1, 1}}), mean,
                                                variance, norm.weight, norm.bias);
    const auto seen = ts::reshape(nn::max_pool(nn::relu(normal), {.kernel = {2, 2}}), {images.extent(0), -1});
    const auto steps = nn::lstm(ts::take(table, words, 0), {}, lstm, {.batch_first = true}).outputs;
    const auto read = ts::mean(nn::attention(steps, steps, steps, {.causal = true}), {1});
    return nn::linear(nn::layer_norm(ts::concatenate({seen, read}, 1), rows.weight, rows.bias), last.weight, last.bias);
  }

  nn::Parameters<T> parameters;
  nn::WeightAndBias<T> conv = parameters.add_layer("conv", {4, 2, 3, 3});
  nn::WeightAndBias<T> norm = parameters.add_norm("norm", {4});
  ts::Tensor<T> mean = parameters.add_buffer("norm.running_mean", ts::zeros<T>({4}));
  ts::Tensor<T> variance = parameters.add_buffer("norm.running_var", ts::ones<T>({4}));
  ts::Variable<T> table = parameters.add("table.weight", {20, 5}, nn::Initializer::normal());
  nn::RecurrentVariables<T> lstm = parameters.add_lstm("lstm", 5, 6);
  nn::WeightAndBias<T> rows = parameters.add_norm("rows", {42});
  nn::WeightAndBias<T> last = parameters.add_layer("last", {3, 42});
};

template <class T>
ts::NamedTensors train(const ts::NamedTensors& start) {
  const Model<T> model;
  model.parameters.load_state(start);
  ts::optim::Optimizer optimizer(model.parameters, ts::optim::AdagradOptions{.rate = 0.05, .epsilon = 1e-3});
  const auto images = start.at("images").as<T>();
  const auto words = start.at("words").as<std::int64_t>();
  const auto labels = start.at("labels").as<std::int64_t>();
  const auto losses = ts::empty<T>({labels.extent(0)});
  for (std::int64_t step = 0; step < losses.size(); ++step) {
    const auto logits = model.logits(images.slice(step), words.slice(step));
    const auto loss = ts::mean(ts::optim::softmax_cross_entropy(logits, labels.slice(step)));
    ts::Gradients gradients = ts::backward(loss);
    ts::optim::clip_by_norm(gradients, model.parameters, 1);
    optimizer.step(gradients);
    losses(step) = loss.item();
  }
  ts::NamedTensors end = optimizer.state();
  end["losses"] = losses;
  return end;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) return 2;
  const ts::NamedTensors start = ts::io::load_safetensors(arguments[1]);
  ts::io::save_safetensors(arguments[2], start.at("images").is<float>() ? train<float>(start) : train<double>(start));
  return 0;
} catch (const ts::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
