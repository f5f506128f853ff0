#include "onnx/models.hpp"
#include "runtime/libraries.hpp"

namespace tenspan_test {
namespace {

using namespace encoded;
using ts::onnx::Session;
using Types = std::vector<std::string>;

TEST(OnnxCustomOperators, SeeTheCallersMemoryAndKeepAStateForEachSession) {
  const Tensor<float> x = make<float>({2}, {1, 2});
  std::optional<ts::onnx::Model> model;
  {
    ts::Registry registry;
    registry.add("my.Count(x; step: int) -> count", [&](ts::OperatorContext& context) {
      EXPECT_EQ(context.input(0).as<const float>().data(), x.data());
      const std::int64_t count = context.state<std::int64_t>() += context.attribute("step").integer();
      context.set_output(0, make<float>({count / 4 + 1}, Values(count / 4 + 1, static_cast<Real>(count))));
    });
    const std::string rest = node("Neg", {"count"}, {"y"}) + input("x", {2}) + output("y");
    model = model_of(node("my.Count", {"x"}, {"count"}, integer_attribute("step", 1)) + rest, {.operators = &registry});
    EXPECT_ERROR(FileError, model_of(node("my.Count", {"x"}, {"count"}) + rest, {.operators = &registry}),
                 "'step' is missing");
  }
  Session session(*model), other(*model);
  // At the fourth run the shape changes, which the plan finds out only by calling the operator.
  for (std::int64_t run = 1; run < 7; ++run)
    EXPECT_TRUE(
        holds(view_of(session.run({{"x", x}}).at("y")), {run / 4 + 1}, Values(run / 4 + 1, static_cast<Real>(-run))));
  EXPECT_TRUE(holds(view_of(other.run({{"x", x}}).at("y")), {1}, {-1}));
}

TEST(OnnxCustomOperators, MayKeepAnInput) {
  ts::Registry registry;
  registry.add("my.Delay(x) -> earlier", [](ts::OperatorContext& context) {
    const ts::AnyTensor& now = context.input(0);
    context.set_output(0, std::exchange(context.state<std::optional<ts::AnyTensor>>(), now).value_or(now));
  });
  Session session(model_of(input("x", {1}) + node("Neg", {"x"}, {"a"}) + node("my.Delay", {"a"}, {"b"}) +
                               node("Neg", {"b"}, {"y"}) + output("y"),
                           {.operators = &registry}));
  for (int run = 0; run < 6; ++run) {
    const ts::NamedTensors outputs = session.run({{"x", make<float>({1}, {static_cast<Real>(run)})}});
    EXPECT_TRUE(holds(view_of(outputs.at("y")), {1}, {static_cast<Real>(std::max(run - 1, 0))}));
  }
}

TEST(OnnxGroups, AreTakenOverOrDeclinedByALoadedLibrary) {
  ts::Registry registry;
  registry.load_library(library_path("affine"));
  const std::string graph = input("x", {2}) + weight("two", {}, {2}) + weight("pair", {2}, {1, 10}) +
                            node("Mul", {"two", "two"}, {"four"}) + node("Add", {"x", "two"}, {"a"}) +
                            node("Mul", {"a", "four"}, {"b"}) + node("Neg", {"b"}, {"c"}) +
                            node("Add", {"c", "two"}, {"d"}) + node("Mul", {"d", "pair"}, {"y"}) + output("y");
  Session session(model_of(graph, {.operators = &registry}), {.profile = true});
  EXPECT_TRUE(holds(view_of(session.run({{"x", make<float>({2}, {0, 1})}}).at("y")), {2}, {-6, -100}));
  EXPECT_TRUE(holds(view_of(session.run({{"x", make<float>({2}, {1, -2})}}).at("y")), {2}, {-10, 20}));
  // The nodes that were declined run in one call with the Neg before them.
  EXPECT_EQ(types_that_ran(session), (Types{"Neg", "example.Affine"}));
}

TEST(OnnxGroups, NeverHaveAPathOutAndBackIn) {
  ts::Registry registry;
  std::vector<ts::onnx::Group> offered;
  const auto takes = [](const ts::onnx::GroupNode& member) { return member.type != "Neg"; };
  const auto accepts = [&](const ts::onnx::Group& group) { return offered.push_back(group), false; };
  ts::onnx::add_group_operator(registry,
                               {"my.Any", takes, accepts, [](ts::OperatorContext& /*context*/) { ADD_FAILURE(); }});
  model_of(input("x", {2}) + node("Softmax", {"x"}, {"a"}, integer_attribute("axis", 0)) + node("Relu", {"a"}, {"b"}) +
               node("Neg", {"b"}, {"c"}) + node("Add", {"a", "c"}, {"y"}) + output("y"),
           {.operators = &registry});
  ASSERT_EQ(offered.size(), 2);
  ASSERT_EQ(offered[0].nodes.size(), 2);
  EXPECT_EQ(offered[0].nodes[0].attributes.at("axis").integer(), 0);
  EXPECT_EQ(offered[0].nodes[1].inputs, Integers{1});
  EXPECT_EQ(offered[0].outputs, (Integers{1, 2}));
  EXPECT_EQ(offered[1].nodes[0].inputs, (Integers{0, 1}));
}

TEST(OnnxGroups, AreNoLongerClaimedByAnOperatorThatWasRemoved) {
  ts::Registry registry;
  const auto always = [](const auto& /*offered*/) { return true; };
  const auto never_runs = [](ts::OperatorContext& /*context*/) { ADD_FAILURE(); };
  EXPECT_ERROR(ValueError, ts::onnx::add_group_operator(registry, {"my.All", always, nullptr, never_runs}), "accepts");
  ts::onnx::add_group_operator(registry, {"my.All", always, always, never_runs});
  registry.remove("my.All");
  EXPECT_TRUE(registry.names().empty());
}

}  // namespace
}  // namespace tenspan_test
