#if !defined(_WIN32)
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <optional>
#include <thread>

#include "../any.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/random/generator.hpp"

namespace tenspan_test {
namespace {

AnyTensor pair(DType type = DType::float32) { return any_of(Array({1, 2}), type); }

ts::OperatorFunction giving(Real value) {
  return [value](ts::OperatorContext& context) { context.set_output(0, any_of(Array({value}))); };
}

Real only_value(const Tensors& outputs) { return read(view_of(outputs.at(0))).values.at(0).real(); }

TEST(Registry, ListsAndDescribesItsOperators) {
  const ts::Registry& operators = ts::operators();
  const std::vector<std::string> names = operators.names();
  EXPECT_TRUE(std::ranges::is_sorted(names));
  for (const std::string& name : names) EXPECT_FALSE(operators.schema(name).documentation.empty()) << name;
  EXPECT_TRUE(operators.contains("Ftrl", "simd") && operators.contains("SparseFtrl", "simd"));
  EXPECT_FALSE(operators.contains("Relu", "other") || operators.contains("relu"));
  EXPECT_EQ(operators.schema("Softmax").attributes[0].fallback, ts::Attribute(-1));
  EXPECT_TRUE(ts::Registry().names().empty());
}

TEST(Registry, SuggestsTheNearestNames) {
  EXPECT_ERROR(IndexError, ts::operators().resolve("Sofmax"), "'Sofmax'", "did you mean Softmax");
  EXPECT_ERROR(IndexError, ts::operators().schema("log_softmax"), "did you mean LogSoftmax");
  EXPECT_ERROR(IndexError, ts::operators().resolve("concatenate"), "Concat");
  EXPECT_ERROR(IndexError, ts::operators().resolve("mean"), "ReduceMean");
  EXPECT_ERROR(IndexError, ts::operators().resolve(std::string(100'000, 'q')), "no operator");
  EXPECT_ERROR(IndexError, ts::operators().resolve("Quux.Zyzzy"), "nor anything like it");
}

TEST(Registry, RefusesAWrongCallWithWhatIsSupported) {
  const ts::Registry& operators = ts::operators();
  EXPECT_ERROR(ValueError, operators.call("Add", {pair()}), "1 input was given to Add(a, b)");
  EXPECT_ERROR(ValueError, operators.call("Concat", {}, {{"axis", 0}}), "0 inputs");
  EXPECT_ERROR(ValueError, operators.resolve("Softmax", {{"axes", 1}}), "no attribute 'axes'", "axis: int = -1");
  EXPECT_ERROR(TypeError, operators.resolve("Softmax", {{"axis", 1.5}}), "'axis' is of type int, not float");
  EXPECT_ERROR(ValueError, operators.resolve("Concat"), "'axis' is missing");
  EXPECT_ERROR(ValueError, operators.resolve("Relu", {}, "mkl"), "no engine 'mkl'", "choose 'simd'");
  EXPECT_ERROR(TypeError, operators.call("Softmax", {pair(DType::int32)}), "no kernel takes int32", "float32",
               "(dense) in host memory");
  EXPECT_ERROR(TypeError, operators.call("Exp", {in_layout(any_of(Array{{1, 1}, {1}}), "csr")}),
               "takes float32 as (csr)");
  EXPECT_ERROR(TypeError, operators.call("Add", {pair(), pair(DType::int32)}),
               "input 1 ('b') is int32, but an earlier one is float32");
  EXPECT_ERROR(TypeError, operators.call("Gather", {pair(), pair()}), "('indices') is float32, not int32 or int64");
  EXPECT_ERROR(TypeError, operators.call("Eye", {}, {{"rows", 1}, {"space", "moon"}}), "in moon memory");
  EXPECT_ERROR(ValueError, operators.call("Eye", {}, {{"rows", 1}, {"device", 1}}), "no device 1");
  EXPECT_ERROR(TypeError, operators.resolve("IsNaN").backward({pair()}, {pair()}, {pair()}), "no backward function");
  EXPECT_ERROR(TypeError, operators.resolve("Relu").infer({{}}), "cannot infer");
}

TEST(Registry, ChoosesAKernelByTypeLayoutAndEngine) {
  ts::Registry registry;
  registry.add({.signature = "Pick(x) -> y",
                .kernels = {{.types = {DType::float32}, .forward = giving(1)},
                            {.types = {DType::int32}, .forward = giving(2)}}});
  const ts::Operator earlier = registry.resolve("Pick");
  registry.add_kernel("Pick", {.layouts = {"coo"}, .forward = giving(3)});
  registry.add_kernel("Pick", {.engine = "mine", .forward = giving(4)});
  const AnyTensor sparse = in_layout(any_of(Array{{1, 1}, {1}}), "coo");
  EXPECT_EQ(only_value(registry.call("Pick", {pair()})), 1);
  EXPECT_EQ(only_value(registry.call("Pick", {pair(DType::int32)})), 2);
  EXPECT_EQ(only_value(registry.call("Pick", {sparse})), 3);
  EXPECT_EQ(only_value(registry.call("Pick", {pair()}, {}, "mine")), 4);
  EXPECT_THROW(earlier({sparse}), ts::TypeError);
  registry.remove("Pick");
  EXPECT_FALSE(registry.contains("Pick"));
  EXPECT_EQ(only_value(earlier({pair()})), 1);
}

TEST(Registry, StaysAsItWasAfterARefusedChange) {
  ts::Registry registry;
  registry.add("Relu", giving(1));
  EXPECT_ERROR(ValueError, registry.add("Relu(x) -> y", giving(2)), "already an operator named 'Relu'");
  EXPECT_ERROR(ValueError, registry.add_kernel("Relu", {.forward = giving(2)}), "already has a kernel for any type");
  EXPECT_ERROR(ValueError, registry.add("Empty", nullptr), "no forward function");
  EXPECT_ERROR(ValueError, registry.add_standard_operators(), "'Relu'");
  EXPECT_EQ(registry.names(), std::vector<std::string>{"Relu"});
  EXPECT_EQ(only_value(registry.call("Relu", {}, {{"device", -1}})), 1);
}

TEST(Registry, IsNotKeptAliveByItsOperatorsNorNeededByThem) {
  const auto token = std::make_shared<int>();
  std::optional<ts::Operator> negate;
  std::optional<ts::Operator> caller;
  {
    ts::Registry registry;
    registry.add_standard_operators();
    negate = registry.resolve("Neg");
    registry.add("Holder", [token, held = *negate](ts::OperatorContext& /*context*/) {});
    registry.add("Caller", [](ts::OperatorContext& context) { context.call("Holder", {}); });
    caller = registry.resolve("Caller");
  }
  EXPECT_EQ(token.use_count(), 1);
  const AnyTensor place = any_of(Array({0, 0}), DType::int32);
  EXPECT_EQ(only_value((*negate)(ts::operators().call("Coo", {place, place, pair()}, {{"shape", {1, 1}}}))), -3);
  EXPECT_ERROR(IndexError, (*caller)({}), "calls 'Holder', but their registry is gone");
}

TEST(CustomOperator, TakesItsTypeFromAnInputThatWasGiven) {
  ts::Registry registry;
  registry.add({.signature = "Either(a?, b?) -> y",
                .kernels = {{.types = {DType::int32}, .forward = giving(1)}},
                .infer = [](const auto& inputs, const auto& /*attributes*/) { return inputs; }});
  EXPECT_EQ(only_value(registry.call("Either", {AnyTensor(), pair(DType::int32)})), 1);
  EXPECT_ERROR(Error, registry.resolve("Either").infer({{}, {}}), "2 outputs were inferred");
  EXPECT_ERROR(ValueError, registry.add_kernel("Either", {.layouts = {"dense", "dense", "csr"}, .forward = giving(2)}),
               "already");
}

TEST(CustomOperator, GetsOtherNumbersFromEachOperatorThatItCalls) {
  ts::Registry registry;
  registry.add("Twice() -> a, b", [](ts::OperatorContext& context) {
    for (const int index : {0, 1}) context.set_output(index, context.call("RandomUniform", {}, {{"shape", 1}})[0]);
  });
  const auto draw = [twice = registry.resolve("Twice")](ts::random::Generator generator) {
    return twice({}, generator);
  };
  const Tensors first = draw(ts::random::Generator(1));
  EXPECT_NE(only_value(first), only_value({first[1]}));
  EXPECT_EQ(only_value(first), only_value(draw(ts::random::Generator(1))));
  EXPECT_NE(only_value(first), only_value(draw(ts::random::Generator(2))));
}

TEST(CustomOperator, MustSetJustItsOutputs) {
  ts::Registry registry;
  registry.add("Set(; which: ints) -> a, b", [](ts::OperatorContext& context) {
    for (const int64_t index : context.attribute("which").integers())
      context.set_output(index, any_of(Array({Real(index)})));
  });
  EXPECT_EQ(only_value({registry.call("Set", {}, {{"which", {1, 0, 1}}})[1]}), 1);
  EXPECT_ERROR(Error, registry.call("Set", {}, {{"which", {1}}}), "did not set output 0");
  EXPECT_ERROR(Error, registry.call("Set", {}, {{"which", {0}}}), "did not set output 1");
  EXPECT_ERROR(IndexError, registry.call("Set", {}, {{"which", {2}}}), "no output 2");
}

TEST(CustomOperator, HasItsBackwardCallChecked) {
  ts::Registry registry;
  const auto pass = [](ts::OperatorContext& context) { context.set_output(0, context.output_gradient(0)); };
  registry.add({.signature = "First(a, b) -> y", .kernels = {{.forward = giving(0), .backward = pass}}});
  const ts::Operator first = registry.resolve("First");
  const Tensors gradients = first.backward({pair(), pair()}, {pair()}, {pair()});
  ASSERT_EQ(gradients.size(), 2U);
  EXPECT_EQ(gradients[0].size(), 2);
  EXPECT_EQ(gradients[1].size(), 0);
  EXPECT_ERROR(ValueError, first.backward({pair(), pair()}, {}, {pair()}), "0 outputs");
  EXPECT_ERROR(ValueError, first.backward({pair(), pair()}, {pair()}, {}), "0 gradients");
  EXPECT_ERROR(ShapeError, first.backward({pair(), pair()}, {pair()}, {AnyTensor()}), "its gradient has shape (0,)");
  EXPECT_ERROR(TypeError, first.backward({pair(), pair()}, {pair()}, {pair(DType::int32)}), "its gradient is int32");
}

TEST(Registry, IsSafeFromManyThreads) {
  ts::Registry registry;
  registry.add("Count", [](ts::OperatorContext& context) { giving(++context.state<int>())(context); });
  const ts::Operator count = registry.resolve("Count");
  std::vector<std::jthread> threads(6);
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    threads[thread] = std::jthread([&, thread] {
      for (int round = 0; round < 50; ++round) {
        const std::string name = "Op" + std::to_string(thread * 100 + round);
        registry.add(name, giving(round));
        EXPECT_EQ(only_value(registry.call(name, {})), round);
        count({});
      }
    });
  }
  threads.clear();
  EXPECT_EQ(registry.names().size(), 301U);
  EXPECT_EQ(only_value(count({})), 301);
  EXPECT_EQ(only_value(registry.call("Count", {})), 1);
}

TEST(CustomOperator, CanCallTheLibraryWithOneWorkerAndAfterAFork) {
  ts::Registry registry;
  registry.add_standard_operators();
  registry.add("Double(x) -> y", [](ts::OperatorContext& context) {
    context.set_output(0, context.call("Add", {context.input(0), context.input(0)})[0]);
  });
  const Array large{{300'000}, Values(300'000, 1)};
  const auto doubles = [&] {
    return holds(view_of(registry.call("Double", {pair()})[0]), {2}, {2, 4}) &&
           holds(view_of(registry.call("Double", {any_of(large)})[0]), large.shape, Values(large.size(), 2));
  };
  for (const int threads : {1, 2}) {
    ts::set_num_threads(threads);
    EXPECT_TRUE(doubles());
  }
#if !defined(_WIN32)
  if (is_emulated()) return;
  const pid_t child = fork();
  if (child == 0) _exit(doubles() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
#endif
  ts::set_executor(nullptr);
}

// The kernels are built apart from this file, and must still use its singletons.
TEST(StandardOperators, UseTheProgramsExecutorAndAllocator) {
  struct Counting final : ts::Executor {
    [[nodiscard]] int64_t concurrency() const override { return 2; }
    void run(int64_t count, ts::FunctionRef<void(int64_t)> task) override {
      ++runs;
      ts::SerialExecutor().run(count, task);
    }
    int runs = 0;
  };
  struct Refusing final : ts::HostAllocator {
    ts::Memory allocate(std::size_t /*bytes*/) override { return {}; }
  };
  const AnyTensor large = any_of(Array{{300'000}, Values(300'000, 1)});
  const auto executor = std::make_shared<Counting>();
  ts::set_executor(executor);
  ts::operators().call("Relu", {large});
  ts::set_executor(nullptr);
  EXPECT_EQ(executor->runs, 1);
  const auto earlier = ts::set_host_allocator(std::make_shared<Refusing>());
  EXPECT_THROW(ts::operators().call("Relu", {large}), ts::AllocationError);
  ts::set_host_allocator(earlier);
}

TEST(StandardOperators, RunOnTheExpectedInstructionSet) {
  const char* const expected = std::getenv("TENSPAN_TEST_INSTRUCTION_SET");
  if (expected == nullptr) GTEST_SKIP() << "only an emulated processor is known beforehand";
  EXPECT_EQ(ts::operator_instruction_set(), expected);
}

}  // namespace
}  // namespace tenspan_test
