#include "onnx/models.hpp"
#include "tenspan/autodiff.hpp"
#include "tenspan/runtime/variable.hpp"

namespace tenspan_test {
namespace {

using namespace encoded;

/// y = relu(x * [[1, 2], [3, -4]] + 2 * [5, -10])
const std::string trained_layer = input("x", {-1, 2}) + weight("w", {2, 2}, {1, 2, 3, -4}) +
                                  weight("b", {2}, {5, -10}) + node("Add", {"b", "b"}, {"bias"}) +
                                  node("MatMul", {"x", "w"}, {"product"}) + node("Add", {"product", "bias"}, {"sum"}) +
                                  node("Relu", {"sum"}, {"y"}) + output("y");

TEST(OnnxSession, GivesGradientsForInputsAndForWeightsThatWereFolded) {
  ts::onnx::Session session(model_of(trained_layer));
  const ts::NamedTensors inputs{{"x", make<float>({1, 2}, {1, 2})}};
  const ts::NamedTensors found = session.gradients(inputs, "y", {"x", "w", "b"}, make<float>({1, 2}, {10, 1}));
  EXPECT_TRUE(holds(view_of(found.at("x")), {1, 2}, {10, 30}));
  EXPECT_TRUE(holds(view_of(found.at("w")), {2, 2}, {10, 0, 20, 0}));
  EXPECT_TRUE(holds(view_of(found.at("b")), {2}, {20, 0}));
  EXPECT_ERROR(IndexError, session.gradients(inputs, "y", {"bias"}), "'bias'");
  EXPECT_ERROR(IndexError, session.gradients(inputs, "z", {"x"}), "'z'");
  EXPECT_ERROR(ShapeError, session.gradients(inputs, "y", {"x"}), "(1, 2)");
}

TEST(OnnxSession, TrainsAndTakesNewWeightsForItselfAlone) {
  const ts::onnx::Model model = model_of(trained_layer);
  ts::onnx::Session session(model);
  const ts::NamedTensors inputs{{"x", make<float>({1, 2}, {1, 2})}};
  EXPECT_TRUE(holds(view_of(session.run(inputs).at("y")), {1, 2}, {17, 0}));

  ts::nn::Parameters<float> parameters;
  const auto bias = parameters.add("b", ts::clone(model.weights().at("b").as<const float>()));
  ts::optim::Optimizer descent(parameters, ts::optim::SgdOptions{.rate = 0.5});
  descent.step(ts::backward(ts::sum(session.record(inputs, {{"b", bias}}).at("y").as<float>())));
  session.set_weights(parameters.state());
  EXPECT_TRUE(holds(view_of(session.run(inputs).at("y")), {1, 2}, {15, 0}));
  EXPECT_TRUE(holds(view_of(session.weights().at("b")), {2}, {4, -10}));
  EXPECT_TRUE(holds(view_of(ts::onnx::Session(model).run(inputs).at("y")), {1, 2}, {17, 0}));

  const AnyTensor pair = make<float>({2}, {0, 0});
  EXPECT_ERROR(ShapeError, session.set_weights({{"b", pair}, {"w", pair}}), "'w'", "(2, 2)");
  EXPECT_ERROR(IndexError, session.set_weights({{"b", pair}, {"x", pair}}), "'x'");
  EXPECT_TRUE(holds(view_of(session.run(inputs).at("y")), {1, 2}, {15, 0}));
}

TEST(OnnxSession, StopsGradientsAtStopGradient) {
  ts::onnx::Session session(model_of(input("x", {1}) + node("StopGradient", {"x"}, {"fixed"}) +
                                     node("Mul", {"x", "fixed"}, {"y"}) + output("y")));
  EXPECT_TRUE(holds(view_of(session.gradients({{"x", make<float>({1}, {3})}}, "y", {"x"}).at("x")), {1}, {3}));
}

}  // namespace
}  // namespace tenspan_test
