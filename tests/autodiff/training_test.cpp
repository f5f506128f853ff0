#include "differences.hpp"

namespace tenspan_test {
namespace {

namespace nn = ts::nn;
namespace optim = ts::optim;

struct Model {
  explicit Model(uint64_t seed) : parameters(ts::random::Generator(seed)) {}

  [[nodiscard]] ts::Gradients gradients() const {
    const auto rows = ts::gather_rows(table, indices({3}, {4, 1, 4}));
    return ts::backward(ts::mean(ts::square(nn::linear(rows, head.weight, head.bias) - 1)));
  }

  nn::Parameters<double, Space> parameters;
  Variable<> table = parameters.add("table", {6, 3}, nn::Initializer::normal());
  nn::WeightAndBias<double, Space> head = parameters.add_layer("head", {2, 3});
  Tensor<double> count = parameters.add_buffer("count", make<double>({}, {0}));
};

TEST(Parameters, RefuseANameTwiceOrUnknown) {
  Model model(1);
  EXPECT_ERROR(ValueError, model.parameters.add_norm("head", {2}), "'head.bias' is taken");
  EXPECT_ERROR(ValueError, model.parameters.add("again", model.count), "'again' is the tensor of 'count'");
  EXPECT_ERROR(IndexError, model.parameters["tail"], "tail", "head.weight");
  EXPECT_ERROR(ShapeError, model.parameters.add("line", {3}, nn::Initializer::xavier_normal()), "(3,)");
  EXPECT_EQ(model.parameters.add_lstm("lstm", 3, 2).recurrent.shape(), (ts::Shape{8, 2}));
  EXPECT_EQ(model.parameters["lstm.weight_ih_l0"].shape(), (ts::Shape{8, 3}));
}

TEST(Initializers, HaveTheirVariances) {
  ts::random::Generator generator;
  const std::pair<nn::Initializer, double> cases[] = {{nn::Initializer::xavier_uniform(), 2.0 / (200 + 400)},
                                                      {nn::Initializer::xavier_normal(2), 8.0 / (200 + 400)},
                                                      {nn::Initializer::kaiming_uniform(), 2.0 / 200},
                                                      {nn::Initializer::kaiming_normal(1), 1.0 / 200},
                                                      {nn::Initializer::uniform(-3, 3), 3}};
  for (const auto& [initializer, variance] : cases)
    EXPECT_NEAR(ts::mean(ts::square(initializer.make<double>(generator, {40, 20, 10}))).item() / variance, 1, 0.06);
}

TEST(Optimizer, StepsEachParameterAsItsOwnWould) {
  const Model model(1);
  const Model twin(1);
  optim::Optimizer optimizer(model.parameters, optim::AdamOptions{.rate = 0.1});
  std::map<std::string, optim::Adam<double, Space>> each;
  for (const auto& [name, parameter] : twin.parameters)
    each.try_emplace(name, parameter.tensor, optim::AdamOptions{.rate = 0.1});
  for (int step = 0; step < 3; ++step) {
    optimizer.step(model.gradients());
    const ts::Gradients gradients = twin.gradients();
    each.at("table").step(gradients.sparse(twin.table));
    for (const char* name : {"head.weight", "head.bias"}) each.at(name).step(gradients[twin.parameters[name]]);
  }
  for (const auto& [name, parameter] : twin.parameters)
    EXPECT_EQ(ts::to_vector(model.parameters[name]), ts::to_vector(parameter.tensor)) << name;
  EXPECT_ERROR(ValueError, optimizer.step(twin.gradients()), "none of these gradients");
  EXPECT_ERROR(ValueError, optimizer.set_options({.rate = -1}), "rate");
  optimizer.set_options(optim::AdamOptions{.beta1 = 0.5});
  EXPECT_EQ(optimizer.options().rate, 0.001);
}

TEST(Optimizer, ResumesFromItsCheckpointOrChangesNothing) {
  const Model model(1);
  const Model resumed(2);
  optim::Optimizer optimizer(model.parameters, optim::AdamOptions{});
  optim::Optimizer other(resumed.parameters, optim::AdamOptions{});
  optimizer.set_options({.rate = 0.1});
  optimizer.step(model.gradients());
  model.count += 5;
  const ts::NamedTensors checkpoint = optimizer.state();
  EXPECT_FALSE(checkpoint.contains("optimizer.table.adam.weights"));

  ts::NamedTensors damaged = checkpoint;
  damaged.erase("optimizer.table.adam.mean");
  const std::vector<double> before = ts::to_vector(resumed.head.bias);
  EXPECT_ERROR(IndexError, other.load_state(damaged), "optimizer.table.adam.mean");
  damaged["table"] = ts::zeros<double>({2});
  EXPECT_ERROR(ShapeError, resumed.parameters.load_state(damaged), "table", "(2,)");
  EXPECT_EQ(ts::to_vector(resumed.head.bias), before);

  other.load_state(checkpoint);
  EXPECT_EQ(other.options().rate, 0.1);
  optimizer.step(model.gradients());
  other.step(resumed.gradients());
  for (const auto& [name, parameter] : model.parameters)
    EXPECT_EQ(ts::to_vector(resumed.parameters[name]), ts::to_vector(parameter.tensor)) << name;
}

TEST(ClipByNorm, CountsARepeatedRowOnce) {
  nn::Parameters<double, Space> parameters;
  const Variable<> table = parameters.add("table", make<double>({3}, {0, 0, 0}));
  const Variable<> bias = parameters.add("bias", make<double>({}, {0}));
  ts::Gradients gradients = ts::backward(ts::sum(ts::take(table, indices({3}, {1, 1, 1}))) + bias * 4);
  EXPECT_DOUBLE_EQ(optim::clip_by_norm(gradients, parameters, 10), 5);
  EXPECT_DOUBLE_EQ(optim::clip_by_norm(gradients, parameters, 2.5), 5);
  EXPECT_TRUE(gradients.is_sparse(table));
  EXPECT_TRUE(holds(gradients[table], {3}, {0, 1.5, 0}, {.ulps = 2}));
  EXPECT_TRUE(holds(gradients[bias], {}, {2}, {.ulps = 2}));
  EXPECT_ERROR(ValueError, optim::clip_by_norm(gradients, parameters, 0), "positive");
}

}  // namespace
}  // namespace tenspan_test
