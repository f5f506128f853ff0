#include <atomic>
#include <set>
#include <thread>

#include "onnx/models.hpp"
#include "support/allocations.hpp"

namespace tenspan_test {
namespace {

using namespace encoded;
using ts::onnx::Model;
using ts::onnx::Session;
using Types = std::vector<std::string>;

/// next = relu(x * [[1, 2], [3, -4]] + [10, 20]) + state
const std::string accumulator = input("x", {-1, 2}) + input("state", {-1, 2}) + weight("w", {2, 2}, {1, 2, 3, -4}) +
                                weight("b", {2}, {5, 10}) + node("Add", {"b", "b"}, {"bias"}) +
                                node("MatMul", {"x", "w"}, {"product"}) + node("Add", {"product", "bias"}, {"sum"}) +
                                node("Relu", {"sum"}, {"y"}) + node("Sum", {"y", "state"}, {"next"}) + output("y") +
                                output("next") + output("bias");

Tensor<float> row(float first, float second) { return make<float>({1, 2}, {first, second}); }

TEST(OnnxModel, DescribesItself) {
  const Model model = model_of(accumulator);
  ASSERT_EQ(model.inputs().size(), 2);
  EXPECT_EQ(model.inputs()[1].name, "state");
  EXPECT_EQ(to_string(model.inputs()[1]), "float32 (batch, 2)");
  EXPECT_EQ(model.opset(), 21);
  EXPECT_EQ(model.operator_counts().at("Add"), 2);
  EXPECT_TRUE(holds(view_of(model.constant_output("bias").value()), {2}, {10, 20}));
  EXPECT_TRUE(model.constant_output("bias")->is_read_only());
  EXPECT_FALSE(model.constant_output("y"));
  EXPECT_ERROR(IndexError, model.constant_output("z"), "'z'");
}

TEST(OnnxModel, RefusesWhatIsCutShortOrNestsTooDeep) {
  const std::string bytes = encoded::model(accumulator);
  for (std::size_t length = 0; length < bytes.size(); ++length)
    EXPECT_THROW(Model::from_bytes(std::as_bytes(std::span(bytes)).first(length)), ts::FileError) << length;
  std::string nested;
  for (int depth = 0; depth < 1000; ++depth) nested = node("If", {}, {}, graph_attribute("then_branch", nested));
  EXPECT_ERROR(FileError, model_of(nested), "more than 32 deep");
  EXPECT_ERROR(FileError, Model::load("no/such.onnx"), "no/such.onnx");
  EXPECT_ERROR(FileError, Model::load(__FILE__), "no ONNX model");
}

TEST(OnnxSession, FoldsAndFusesUnlessToldNotTo) {
  for (const bool optimize : {true, false}) {
    Session session(model_of(accumulator, {.optimize = optimize}), {.profile = true});
    const ts::NamedTensors first = session.run({{"x", row(1, 7)}, {"state", row(1, 1)}});
    const ts::NamedTensors second = session.run({{"x", row(0, 1)}, {"state", first.at("next")}});
    EXPECT_TRUE(holds(view_of(first.at("next")), {1, 2}, {33, 1}));
    EXPECT_TRUE(holds(view_of(second.at("next")), {1, 2}, {46, 17}));
    EXPECT_EQ(types_that_ran(session),
              (optimize ? Types{"MatMul", "Sum"} : Types{"Add", "Add", "MatMul", "Relu", "Sum"}));
    EXPECT_TRUE(session.take_profile().empty());
  }
}

TEST(OnnxSession, NamesWhatIsWrongAndWritesNothing) {
  Session session(model_of(accumulator));
  const Tensor<float> x = row(1, 2);
  const Tensor<float> wide = make<float>({1, 3}, {0, 0, 0});
  const Tensor<float> kept = row(-1, -1);
  const ts::NamedTensors inputs{{"x", x}, {"state", x}};
  EXPECT_ERROR(ShapeError, session.run({{"x", wide}, {"state", x}}), "'x' is float32 (1, 3)", "float32 (batch, 2)");
  EXPECT_ERROR(TypeError, session.run({{"x", x}, {"state", make<std::int32_t>({1, 2}, {1, 2})}}), "'state' is int32");
  EXPECT_ERROR(ValueError, session.run({{"x", x}}), "'state'", "missing");
  EXPECT_ERROR(IndexError, session.run({{"x", x}, {"state", x}, {"w", x}}), "no input 'w'", "'x' or 'state'");
  EXPECT_ERROR(IndexError, session.run(inputs, {{"z", kept}}), "no output 'z'");
  EXPECT_ERROR(ShapeError, session.run(inputs, {{"next", kept}, {"y", wide}}), "'y' has shape (1, 2)", "(1, 3)");
  EXPECT_ERROR(TypeError, session.run(inputs, {{"next", kept}, {"y", Tensor<const float>(x)}}), "read-only");
  EXPECT_TRUE(holds(kept, {1, 2}, {-1, -1}));
}

TEST(OnnxSession, MayWriteOverItsInputsAndKeepsNone) {
  Session session(
      model_of(input("a", {1, 2}) + input("b", {1, 2}) + node("Identity", {"a"}, {"c"}) + output("c") + output("b")));
  const Tensor<float> a = row(1, 2), b = row(3, 4);
  for (int run = 0; run < 3; ++run) session.run({{"a", a}, {"b", b}}, {{"b", a}, {"c", b}});
  EXPECT_TRUE(holds(a, {1, 2}, {3, 4}));
  EXPECT_TRUE(holds(b, {1, 2}, {1, 2}));
  EXPECT_EQ(a.memory().use_count(), 1);
}

TEST(OnnxSession, SharesItsModelWithOtherThreads) {
  const Model model = model_of(accumulator);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&model] {
      Session session(model);
      ts::onnx::CarriedState state(model, {{"state", "next"}}, 1);
      for (int step = 0; step < 100; ++step) state.step(session, {{"x", row(0, 1)}});
      EXPECT_TRUE(holds(view_of(state.tensors().at("state")), {1, 2}, {1300, 1600}));
    });
  }
}

TEST(OnnxSession, StopsWhereverItIsCancelledAndWritesNothing) {
  Session session(model_of(accumulator));
  const Tensor<float> next = row(-1, -1);
  const ts::NamedTensors inputs{{"x", row(1, 7)}, {"state", row(1, 1)}};
  for (const char* const kind : {"traced", "repeated"}) {
    for (int allowed = 0; allowed < 3; ++allowed) {
      int asked = 0;
      EXPECT_ERROR(CancelledError, session.run(inputs, {{"next", next}}, [&] { return asked++ == allowed; }),
                   "cancelled");
      EXPECT_TRUE(holds(next, {1, 2}, {-1, -1})) << kind;
    }
    EXPECT_TRUE(holds(view_of(session.run(inputs, [] { return false; }).at("next")), {1, 2}, {33, 1}));
  }
}

TEST(OnnxSession, NamesADeviceThatTheBuildLacks) {
  EXPECT_ERROR(TypeError, Session(model_of(accumulator), {.device = 0}), "no space named 'cuda'");
  EXPECT_ERROR(ValueError, Session(model_of(accumulator), {.outputs_on_device = true}), "needs a device");
}

TEST(OnnxSession, SurvivesTheRefusalOfEachAllocation) {
  Session(model_of(accumulator)).run({{"x", row(0, 0)}, {"state", row(0, 0)}});  // Makes the static tables.
  const Tensor<float> y = row(-1, -1), next = row(-1, -1);
  const ts::NamedTensors inputs{{"x", row(1, 7)}, {"state", row(1, 1)}};
  const ts::NamedTensors outputs{{"y", y}, {"next", next}};
  const auto expect_untouched = [&] { EXPECT_TRUE(holds(y, {1, 2}, {-1, -1}) && holds(next, {1, 2}, {-1, -1})); };
  EXPECT_GT(refuse_each_allocation([&] { Session(model_of(accumulator)).run(inputs, outputs); }, expect_untouched), 0);
  for (std::int64_t granted = 0; granted < 8; ++granted) {
    Session session(model_of(accumulator));
    try {
      const AllocationWatch watch(granted);
      session.run(inputs);
      session.run(inputs);
    } catch (const ts::AllocationError& error) {
      EXPECT_NE(std::string(error.what()).find("allocate"), std::string::npos);
    }
    EXPECT_TRUE(holds(view_of(session.run(inputs).at("next")), {1, 2}, {33, 1})) << granted;
  }
}

TEST(OnnxCarriedState, ResetsChosenRowsAndSurvivesABadStep) {
  const Model model = model_of(accumulator);
  Session session(model);
  ts::onnx::CarriedState state(model, {{"state", "next"}}, 2);
  const ts::NamedTensors inputs{{"x", make<float>({2, 2}, {0, 0, 1, 0})}};
  const ts::NamedTensors first = state.step(session, inputs);
  state.reset_rows({0});
  state.step(session, inputs, {});
  EXPECT_ERROR(ShapeError, state.step(session, {{"x", make<float>({3, 2}, {0, 0, 0, 0, 0, 0})}}), "node 'next' (Sum");
  EXPECT_ERROR(IndexError, state.reset_rows({0, 2}), "no row 2");
  EXPECT_ERROR(ValueError, state.step(session, {{"state", row(0, 0)}}), "is carried");
  EXPECT_TRUE(holds(view_of(state.tensors().at("state")), {2, 2}, {10, 20, 22, 44}));
  EXPECT_TRUE(holds(view_of(first.at("next")), {2, 2}, {10, 20, 11, 22}));
  EXPECT_ERROR(IndexError, ts::onnx::CarriedState(model, {{"state", "later"}}, 1), "no output 'later'");
  EXPECT_ERROR(ShapeError, ts::onnx::CarriedState(model, {{"state", "next", 1}}, 2), "(batch, 2)");
}

TEST(OnnxCarriedState, GrowsInPlace) {
  const Model model = model_of(appending);
  Session session(model);
  ts::onnx::CarriedState state(model, {{"past", "present", 0, 1}}, 2);
  std::set<const float*> addresses;
  for (int step = 1; step <= 300; ++step) {
    const auto number = static_cast<Real>(step);
    const ts::NamedTensors outputs = state.step(session, {{"x", make<float>({2, 1}, {number, -1})}});
    ASSERT_EQ(outputs.size(), 1);
    ASSERT_TRUE(holds(view_of(outputs.at("sums")), {2, 1}, {number * (number + 1) / 2, -number}));
    addresses.insert(state.tensors().at("past").as<float>().data());
  }
  EXPECT_LE(addresses.size(), 4);
  state.reset();
  EXPECT_TRUE(holds(view_of(state.step(session, {{"x", make<float>({2, 1}, {5, 6})}}).at("sums")), {2, 1}, {5, 6}));
  EXPECT_ERROR(ShapeError, ts::onnx::CarriedState(model, {{"past", "present", 0, 0}}, 2), "cannot grow");
  EXPECT_ERROR(ValueError, ts::onnx::key_value_links(model), "'past...'");
}

struct CountingAllocator : ts::HostAllocator {
  ts::Memory allocate(std::size_t bytes) override {
    ++count;
    return ts::detail::allocate_pooled(bytes);
  }

  std::atomic<int> count = 0;
};

ts::NamedTensors sample_inputs(const Model& model) {
  ts::NamedTensors inputs;
  for (const ts::onnx::Port& port : model.inputs()) {
    ts::Shape shape;
    for (const ts::onnx::Dimension& axis : *port.shape) shape.push_back(std::abs(axis.extent));
    if (port.name == "input" && shape.size() == 2) shape[1] = 576;
    const ts::Attributes settings{{"shape", shape}, {"dtype", port.dtype}, {"value", port.name == "sr" ? 16000 : 1}};
    inputs[port.name] = ts::operators().call("ConstantOfShape", {}, settings)[0];
  }
  return inputs;
}

TEST(OnnxSession, AllocatesNoTensorWhenItRepeatsARun) {
  std::vector<Model> models{model_of(accumulator)};
  const char* const data = std::getenv("TENSPAN_TEST_DATA");
  for (const char* name : {"mla_3DBall", "mla_Hallway", "mla_Sorter", "mla_Visual3DBall", "mnist_cntk", "silero_vad",
                           "ultraface_RFB_320", "basic_pitch_nmp"}) {
    if (data != nullptr)
      models.push_back(Model::load(std::filesystem::path(data) / "onnx" / (name + std::string(".onnx"))));
  }
  for (const Model& model : models) {
    Session session(model);
    const ts::NamedTensors inputs = sample_inputs(model);
    const ts::NamedTensors outputs = session.run(inputs);
    const auto counter = std::make_shared<CountingAllocator>();
    ts::set_host_allocator(counter);
    session.run(inputs, outputs);
    const int when_bound = counter->count;
    session.run(inputs);
    ts::set_host_allocator(nullptr);
    EXPECT_EQ(when_bound, 0) << &model - models.data();
    EXPECT_EQ(counter->count - when_bound, outputs.size());
  }
  if (data == nullptr) GTEST_SKIP() << "the real models, since TENSPAN_TEST_DATA is not set";
}

}  // namespace
}  // namespace tenspan_test
