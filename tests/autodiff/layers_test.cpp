#include "differences.hpp"

namespace tenspan_test {
namespace {

namespace nn = ts::nn;
using nn::Activation;

TEST(LayerGradients, OfActivations) {
  const Shapes line{{37}};
  for (const Activation activation :
       {Activation(), Activation::relu(), Activation::clip(-1, 0.5), Activation::leaky_relu(-0.3), Activation::elu(0.7),
        Activation::sigmoid(), Activation::tanh(), Activation::silu(), Activation::gelu(), Activation::gelu_tanh(),
        Activation::hard_sigmoid(0.4, 0.3), Activation::hard_swish(), Activation::softplus()})
    EXPECT_GRADIENTS(line, nn::activate(x[0] * 2, activation));
  EXPECT_GRADIENTS(line, nn::relu(x[0]) + nn::leaky_relu(x[0], 0.2));
  EXPECT_GRADIENTS((Shapes{{3, 4}, {4}}), nn::prelu(x[0], x[1]));
  ts::random::Generator generator;
  EXPECT_GRADIENTS(line, nn::dropout(x[0], 0.4, generator = ts::random::Generator(1)));
}

TEST(LayerGradients, OfLinear) {
  EXPECT_GRADIENTS((Shapes{{2, 3, 4}, {5, 4}, {5}}), nn::linear(x[0], x[1], x[2], {Activation::relu()}));
  EXPECT_GRADIENTS((Shapes{{4}, {5, 4}}), nn::linear(x[0], x[1], {}, {Activation::gelu()}));
  EXPECT_GRADIENTS((Shapes{{0, 4}, {5, 4}, {5}}), nn::linear(x[0], x[1], x[2]));
}

TEST(LayerGradients, OfConvolutions) {
  for_trials("windows", is_device ? 4 : 40, [](Random& random) {
    const int64_t groups = random.between(1, 2);
    const int64_t inputs = random.between(1, 2);
    const int64_t outputs = random.between(1, 2);
    Shapes shapes{{random.between(1, 2), groups * inputs}, {groups * outputs, inputs}, {groups * outputs}};
    nn::ConvOptions options{.groups = groups, .activation = random.one_in(2) ? Activation::relu() : Activation()};
    nn::PerAxis extra;
    for (int64_t axes = random.between(1, is_device ? 2 : 3), axis = 0; axis < axes; ++axis) {
      options.stride.push_back(random.one_in(2) ? 1 : random.between(1, 3));
      options.dilation.push_back(random.between(1, 2));
      options.padding.push_back(random.between(0, 2));
      options.padding_end.push_back(random.between(0, 2));
      extra.push_back(options.padding[-1] + options.padding_end[-1]);
      shapes[1].push_back(random.between(1, axes == 3 ? 2 : 3));
      shapes[0].push_back(std::max<int64_t>((shapes[1].back() - 1) * options.dilation[-1] + 1 - extra[-1], 1) +
                          random.between(0, 2));
    }
    EXPECT_GRADIENTS(shapes, nn::conv(x[0], x[1], x[2], options));
    shapes[1][0] = groups * inputs;
    shapes[1][1] = outputs;
    EXPECT_GRADIENTS(shapes, nn::conv_transpose(x[0], x[1], x[2],
                                                {options.stride, options.padding, options.padding_end, extra,
                                                 options.dilation, groups, options.activation}));
  });
  EXPECT_GRADIENTS((Shapes{{0, 2, 4}, {3, 2, 2}, {3}}), nn::conv(x[0], x[1], x[2]));
}

TEST(LayerGradients, OfPoolingAndResizing) {
  const Shapes images{{1, 2, 5, 4}};
  const nn::PoolOptions overlapping{
      .kernel = {3, 2}, .stride = {2, 1}, .padding = {1, 0}, .dilation = {1, 2}, .ceil_mode = true};
  EXPECT_GRADIENTS(images, together({nn::max_pool(x[0], {.kernel = {2}}), nn::max_pool(x[0], overlapping)}));
  EXPECT_GRADIENTS(images, together({nn::average_pool(x[0], overlapping),
                                     nn::average_pool(x[0], {.kernel = {2}, .padding = {1}, .count_padding = false})}));
  EXPECT_GRADIENTS((Shapes{{1, 1, 3, 3, 4}}),
                   together({nn::max_pool(x[0], {.kernel = {2}, .stride = {1}, .padding = {1}}),
                             nn::global_max_pool(x[0]), nn::global_average_pool(x[0])}));
  for (const auto interpolation : {nn::Interpolation::nearest, nn::Interpolation::linear, nn::Interpolation::cubic}) {
    const auto alignment = static_cast<nn::Alignment>(2 - static_cast<int>(interpolation));
    EXPECT_GRADIENTS(images, nn::resize(x[0], {3, 7}, {interpolation, alignment}));
  }
}

TEST(LayerGradients, OfNorms) {
  EXPECT_GRADIENTS((Shapes{{2, 3, 7}, {3, 7}, {3, 7}}), nn::layer_norm(x[0], x[1], x[2]));
  EXPECT_GRADIENTS((Shapes{{3, 11}, {11}}), nn::rms_norm(x[0], x[1], 0.1));
  const Shapes images{{2, 4, 3, 3}, {4}, {4}};
  EXPECT_GRADIENTS(images, together({nn::group_norm(x[0], 2, x[1], x[2]), nn::instance_norm(x[0], {}, x[2])}));
  EXPECT_GRADIENTS(images, nn::batch_norm_training(x[0], {}, {}, x[1], x[2]));
  EXPECT_GRADIENTS((Shapes{{3, 4}, {4}}),
                   together({nn::group_norm(x[0], 1, x[1]), nn::batch_norm_training(x[0], {}, {})}));
  EXPECT_GRADIENTS_IN(double, (Shapes{{2, 3, 2}, {3}, {3}, {3}, {3}}), positive,
                      nn::batch_norm(x[0], x[1], x[2], x[3], x[4]));
}

TEST(BatchNormTraining, MovesTheRunningStatistics) {
  const Tensor<double> input = make<double>({2, 2}, {1, 10, 3, 10});
  const Tensor<double> mean = make<double>({2}, {0, 0});
  const Tensor<double> variance = make<double>({2}, {1, 1});
  const auto result = nn::batch_norm_training(input, mean, variance, {}, {}, {.momentum = 0.5, .epsilon = 3});
  EXPECT_TRUE(holds(result, {2, 2}, {-0.5, 0, 0.5, 0}, {.ulps = 4}));
  EXPECT_TRUE(holds(mean, {2}, {1, 5}));
  EXPECT_TRUE(holds(variance, {2}, {1.5, 0.5}));
  EXPECT_ERROR(ShapeError, nn::batch_norm_training(input, mean, variance.slice(ts::range(0, 1))), "(1,)", "(2,)");
  EXPECT_ERROR(ShapeError, nn::batch_norm_training(input.slice(ts::range(0, 1)), mean, variance), "too few");
  EXPECT_TRUE(holds(mean, {2}, {1, 5}));
}

TEST(LayerGradients, OfAttention) {
  const Shapes shapes{{2, 3, 2}, {1, 4, 2}, {4, 3}, {3, 4}};
  const auto seen = make<bool>({3, 4}, {1, 0, 1, 1, 0, 0, 0, 0, 0, 1, 1, 0});
  EXPECT_GRADIENTS(shapes, together({nn::attention(x[0], x[1], x[2], {.causal = true}),
                                     nn::attention(x[0], x[1], x[2], seen, {.scale = 0.3}),
                                     nn::attention(x[0], x[1], x[2], x[3], {.causal = true}),
                                     nn::attention(x[0], x[1], x[2], {.causal = true, .past = 2}),
                                     nn::attention(x[0], x[1], x[2], x[3].slice(0))}));
}

TEST(LayerGradients, OfRotary) {
  const Shapes shapes{{2, 2, 5}, {2, 2}, {2, 2}};
  EXPECT_GRADIENTS(shapes, together({nn::rotary(x[0], x[1], x[2]), nn::rotary(x[0], x[1], x[2], {.interleaved = true}),
                                     nn::rotary(x[0], x[1], x[2], {.width = 2})}));
}

TEST(LayerGradients, OfAttentionPassOverHiddenNaN) {
  const Real nan = std::numeric_limits<Real>::quiet_NaN();
  const Variable<> query(make<double>({1, 1}, {1}));
  const Variable<> key(make<double>({3, 1}, {0, 0, nan}));
  const Variable<> value(make<double>({3, 1}, {1, 3, nan}));
  const ts::Gradients gradients = ts::backward(nn::attention(query, key, value, make<bool>({3}, {1, 1, 0})));
  EXPECT_TRUE(holds(gradients[query], {1, 1}, {0}));
  EXPECT_TRUE(holds(gradients[key], {3, 1}, {-0.5, 0.5, 0}));
  EXPECT_TRUE(holds(gradients[value], {3, 1}, {0.5, 0.5, 0}));
}

TEST(LayerGradients, OfRecurrentLayers) {
  const auto shapes = [](int64_t gates) {
    return Shapes{{3, 3, 1}, {1, 3, 2}, {gates * 2, 1}, {gates * 2, 2}, {gates * 2}, {gates * 2}, {1, 3, 2}};
  };
  for (const bool is_padded : {false, true}) {
    const std::vector<int64_t> lengths = is_padded ? std::vector<int64_t>{2, 3, 0} : std::vector<int64_t>{};
    for (const bool reverse : {false, true}) {
      if (is_device && reverse != is_padded) continue;
      const nn::RecurrentOptions options{.batch_first = reverse, .reverse = reverse};
      expect_gradients("lstm", shapes(4), either_sign, [&](const Variables& x) {
        const auto [outputs, state] = nn::lstm(x[0], {x[1], x[6]}, {x[2], x[3], x[4], x[5]}, options, lengths);
        return together({outputs, state.hidden, state.cell});
      });
      expect_gradients("gru", shapes(3), either_sign, [&](const Variables& x) {
        const auto [outputs, state] = nn::gru(x[0], x[1], {x[2], x[3], x[4], x[5]}, options, lengths);
        return together({outputs, state});
      });
      EXPECT_GRADIENTS(shapes(3),
                       nn::gru(x[0], x[1], {x[2], x[3], x[4], x[5]}, {reverse, reverse, false, true}, lengths).outputs);
      EXPECT_GRADIENTS(shapes(1), nn::rnn(x[0], {}, {x[2], x[3]}, {reverse, reverse, is_padded}, lengths).outputs);
    }
  }
  const std::vector<int64_t> lengths{1, 3};
  EXPECT_GRADIENTS((Shapes{{3, 2, 2}}), nn::unpack_sequences(nn::pack_sequences(x[0], lengths), {.batch_first = true}));
}

TEST(LayerGradients, OfLosses) {
  const Shapes pair{{3, 4}, {3, 4}};
  EXPECT_GRADIENTS_IN(double, pair, positive,
                      together({ts::optim::logistic_loss(x[0], x[1]), ts::optim::softmax_cross_entropy(x[0], x[1]),
                                ts::optim::softmax_cross_entropy(x[0], indices({3}, {0, 3, 3})),
                                ts::optim::squared_distance(x[0], x[1])}));
}

}  // namespace
}  // namespace tenspan_test
