#include <simulation.hpp>

#include "onnx/models.hpp"

namespace tenspan_test {
namespace {

using namespace encoded;
using ts::onnx::Session;

constexpr std::int64_t width = 64;
constexpr std::int64_t row_bytes = width * sizeof(float);

/// y = reshape(x @ threes, shape(x)) + ones, where the product is packed and the sum's weight is not.
ts::onnx::Model layer() {
  return model_of(input("x", {-1, width}) + weight("w", {width, width}, std::vector<float>(width * width, 3)) +
                  weight("ones", {width}, std::vector<float>(width, 1)) + node("MatMul", {"x", "w"}, {"product"}) +
                  node("Shape", {"x"}, {"shape"}) + node("Abs", {"shape"}, {"same"}) +
                  node("Reshape", {"product", "same"}, {"kept"}) + node("Add", {"kept", "ones"}, {"y"}) + output("y"));
}

bool is_right(const AnyTensor& y, std::int64_t rows) {
  return holds(view_of(y), {rows, width}, Values(rows * width, 3 * width + 1));
}

TEST(OnnxOnADevice, MovesWeightsOnceAndShapesNever) {
  const ts::onnx::Model model = layer();
  Session first(model, {.device = 0});
  first.run({{"x", ts::ones<float>({1, width})}});
  Session second(model, {.device = 0});
  for (const std::int64_t rows : {1, 3, 3, 1}) {
    const ts::NamedTensors inputs{{"x", ts::ones<float>({rows, width})}};
    const simulation::Counts before = simulation::counts();
    const AnyTensor y = second.run(inputs).at("y");
    const simulation::Counts after = simulation::counts();
    EXPECT_EQ(y.space_name(), "host");
    EXPECT_TRUE(is_right(y, rows));
    EXPECT_GT(after.launches, before.launches);
    EXPECT_EQ(after.bytes_from_host - before.bytes_from_host, rows * row_bytes);
    EXPECT_EQ(after.bytes_to_host - before.bytes_to_host, rows * row_bytes);
  }
}

TEST(OnnxOnADevice, TakesAndGivesTensorsThere) {
  const ts::cuda::DeviceScope scope(1);
  Session session(layer(), {.device = 1, .outputs_on_device = true});
  const ts::NamedTensors inputs{{"x", any_of(Array({2, width}, Values(2 * width, 1)))}};
  const ts::NamedTensors outputs = session.run(inputs);
  const ts::cuda::DeviceScope elsewhere(0);
  const simulation::Counts before = simulation::counts();
  session.run(inputs, outputs);
  const simulation::Counts after = simulation::counts();
  EXPECT_EQ(after.bytes_from_host + after.bytes_to_host, before.bytes_from_host + before.bytes_to_host);
  EXPECT_EQ(outputs.at("y").space_name(), "cuda");
  EXPECT_EQ(outputs.at("y").device(), 1);
  EXPECT_TRUE(is_right(outputs.at("y"), 2));
  const AnyTensor on_host = ts::zeros<float>({width, 2}).transpose();
  session.run(inputs, {{"y", on_host}});
  EXPECT_TRUE(is_right(on_host, 2));
  EXPECT_ERROR(TypeError, Session(layer(), {.device = 0}).run(inputs), "device 1", "device 0");
  EXPECT_ERROR(TypeError, Session(layer()).run(inputs), "cuda memory");
  EXPECT_THROW(Session(layer(), {.device = 2}), ts::Error);
}

TEST(OnnxOnADevice, KeepsACarriedStateThere) {
  const ts::onnx::Model model = model_of(appending);
  Session session(model, {.device = 0});
  ts::onnx::CarriedState state(model, {{"past", "present", 0, 1}}, 2);
  const ts::NamedTensors inputs{{"x", ts::ones<float>({2, 1})}};
  const std::int64_t before = simulation::counts().bytes_to_host;
  for (int step = 1; step <= 70; ++step)
    ASSERT_TRUE(holds(view_of(state.step(session, inputs).at("sums")), {2, 1}, Values(2, static_cast<Real>(step))));
  EXPECT_EQ(simulation::counts().bytes_to_host - before, 70 * 2 * sizeof(float));
  state.reset_rows({1});
  Session on_host(model);
  EXPECT_TRUE(holds(view_of(state.step(on_host, inputs).at("sums")), {2, 1}, {71, 1}));
}

}  // namespace
}  // namespace tenspan_test
