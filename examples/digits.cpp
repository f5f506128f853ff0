// Trains a small convolutional network on handwritten digits, and scores it on the fifth of them that it has not seen.
// Each row of the table has 8 x 8 pixels from 0 to 16, and then the digit. That is the form of the UCI's optical
// digits, by Alpaydin and Kaynak, which scikit-learn ships as sklearn/datasets/data/digits.csv.gz.
//
//   digits TABLE [CHECKPOINT.safetensors]

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>
#include <tenspan/autodiff.hpp>
#include <tenspan/io/csv.hpp>
#include <tenspan/io/safetensors.hpp>

namespace ts = tenspan;
namespace nn = tenspan::nn;

namespace {

using Variable = ts::Variable<float>;

constexpr std::int64_t pixel_count = 64;
constexpr std::int64_t batch_size = 32;
constexpr int epochs = 40;

struct Examples {
  [[nodiscard]] Examples rows(const ts::Tensor<std::int64_t>& which) const {
    return {ts::gather_rows(images, which), ts::take(digits, which, 0)};
  }

  ts::Tensor<float> images;
  ts::Tensor<std::int64_t> digits;
};

struct Network {
  [[nodiscard]] Variable logits(const ts::Tensor<float>& images, double dropped) const {
    const nn::ConvOptions same{.padding = {1, 1}, .activation = nn::Activation::relu()};
    Variable x = nn::conv(images, first.weight, first.bias, same);
    x = nn::max_pool(nn::conv(x, second.weight, second.bias, same), {.kernel = {2, 2}});
    return nn::linear(nn::dropout(ts::reshape(x, {x.extent(0), -1}), dropped), last.weight, last.bias);
  }

  nn::Parameters<float> parameters;
  nn::WeightAndBias<float> first = parameters.add_layer("first", {16, 1, 3, 3});
  nn::WeightAndBias<float> second = parameters.add_layer("second", {32, 16, 3, 3});
  nn::WeightAndBias<float> last = parameters.add_layer("last", {10, 512});
};

Examples read_examples(const std::string& path) {
  const auto table = ts::io::load_csv<float>(path).values;
  if (table.extent(0) < 5 || table.extent(1) != pixel_count + 1)
    throw ts::FileError(path + " has shape " + to_string(table.shape()) + "; need five rows or more, of 65 numbers");
  if (!ts::all(ts::isfinite(table)).item()) throw ts::FileError(path + " has a cell that is empty or not finite");
  return {ts::reshape(table.slice(ts::whole, ts::range(0, pixel_count)) / 16, {-1, 1, 8, 8}),
          ts::astype<std::int64_t>(table.slice(ts::whole, pixel_count))};
}

/// Returns the mean loss.
double train_one_epoch(const Network& network, auto& optimizer, const Examples& examples) {
  const std::int64_t count = examples.digits.size();
  const auto order = ts::random::permutation(count);
  double total = 0;
  for (std::int64_t start = 0; start < count; start += batch_size) {
    const Examples batch = examples.rows(order.slice(ts::range(start, std::min(start + batch_size, count))));
    const Variable losses = ts::optim::softmax_cross_entropy(network.logits(batch.images, 0.3), batch.digits);
    optimizer.step(ts::backward(ts::mean(losses)));
    total += ts::sum(losses.value()).item();
  }
  return total / static_cast<double>(count);
}

double accuracy(const Network& network, const Examples& examples) {
  return ts::mean(ts::equal(ts::argmax(network.logits(examples.images, 0).value(), 1), examples.digits)).item();
}

}  // namespace

int main(int count, char** arguments) try {
  if (count < 2 || count > 3 || arguments[1][0] == '-') {
    std::fputs("usage: digits TABLE [CHECKPOINT.safetensors]\n", stderr);
    return 2;
  }
  const Examples all = read_examples(arguments[1]);
  const auto is_held_out = ts::equal(ts::arange<std::int64_t>(all.digits.size()) % 5, 4);
  const Examples training = all.rows(ts::flatnonzero(!is_held_out));
  const Examples unseen = all.rows(ts::flatnonzero(is_held_out));

  const Network network;
  ts::optim::Optimizer adam(network.parameters, ts::optim::AdamOptions{.rate = 0.005});
  for (int epoch = 1; epoch <= epochs; ++epoch) {
    if (epoch == 3 * epochs / 4) adam.set_options({.rate = 0.001});
    const double loss = train_one_epoch(network, adam, training);
    if (epoch % 10 == 0) std::printf("epoch %2d: loss %.4f\n", epoch, loss);
  }
  std::printf("%s unseen digits: accuracy %.4f\n", std::to_string(unseen.digits.size()).c_str(),
              accuracy(network, unseen));
  if (count == 3) ts::io::save_safetensors(arguments[2], adam.state());
  return 0;
} catch (const ts::Error& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
