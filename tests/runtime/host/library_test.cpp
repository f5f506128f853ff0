#if defined(_WIN32)
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include <optional>

#include "../any.hpp"
#include "../libraries.hpp"
#include "tenspan/core/wrap.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/random/generator.hpp"
#include "tenspan/sparse/layouts.hpp"

namespace tenspan_test {
namespace {

bool is_loaded(const std::string& name) {
#if defined(_WIN32)
  return GetModuleHandleA((name + TENSPAN_TEST_SUFFIX).c_str()) != nullptr;
#else
  void* const handle = dlopen(library_path(name).c_str(), RTLD_NOW | RTLD_NOLOAD);
  if (handle != nullptr) dlclose(handle);
  return handle != nullptr;
#endif
}

struct Loaded : ts::Registry {
  explicit Loaded(const std::string& name) {
    add_standard_operators();
    load_library(library_path(name));
  }
};

std::vector<std::string> example_libraries() {
  if (has_library("example_by_clang")) return {"example", "example_by_clang"};
  return {"example"};
}

TEST(LoadLibrary, RefusesAndLeavesTheRegistryAsItWas) {
  ts::Registry registry;
  registry.add("Last", [](ts::OperatorContext& /*context*/) {});
  const auto load = [&](const char* name) { return registry.load_library(library_path(name)); };
  EXPECT_ERROR(FileError, registry.load_library("no/such/library.so"), "'no/such/library.so'", "No such file");
  EXPECT_ERROR(FileError, registry.load_library("libm.so.6"), "No such file");
  EXPECT_ERROR(FileError, registry.load_library(""), "cannot load");
  EXPECT_ERROR(FileError, registry.load_library(__FILE__), "cannot load");
  std::filesystem::remove(library_path("cut"));
  std::filesystem::copy_file(library_path("probes"), library_path("cut"));
  std::filesystem::resize_file(library_path("cut"), 5000);
  EXPECT_ERROR(FileError, load("cut"), TENSPAN_WINDOWS ? "cannot load" : "cut short");
  EXPECT_ERROR(FileError, load("foreign"), "foreign" TENSPAN_TEST_SUFFIX "' is not an operator library");
  EXPECT_ERROR(FileError, load("next_major"), "needs version 2.0", "has version 1.0");
  EXPECT_ERROR(FileError, load("next_minor"), "needs version 1.1", "has version 1.0");
  EXPECT_ERROR(ValueError, load("duplicate"), "duplicate" TENSPAN_TEST_SUFFIX, "already an operator named 'Last'");
  EXPECT_ERROR(ValueError, load("malformed"), "malformed" TENSPAN_TEST_SUFFIX, "the signature 'Last('");
  EXPECT_ERROR(IndexError, load("conveniences"), "no operator is named 'Relu'");
  EXPECT_EQ(registry.names(), std::vector<std::string>{"Last"});
  for (const char* name : {"foreign", "next_major", "duplicate", "conveniences"}) EXPECT_FALSE(is_loaded(name)) << name;
}

TEST(LoadLibrary, NamesWhatItAddsAndRefusesASecondTime) {
  ts::Registry registry;
  EXPECT_EQ(registry.load_library(library_path("example")),
            (std::vector<std::string>{"example.Dropout", "example.Transpose"}));
  EXPECT_ERROR(ValueError, registry.load_library(library_path("example")), "already an operator");
  EXPECT_EQ(registry.call("example.Dropout", {any_of(Array({1, 2}))}).size(), 2U);
}

TEST(LoadLibrary, TakesAPathInAnyScript) {
  const std::filesystem::path folder = std::filesystem::path(TENSPAN_TEST_LIBRARIES) / u8"é 日本";
  std::filesystem::create_directories(folder);
  std::filesystem::remove(folder / u8"𝛑" TENSPAN_TEST_SUFFIX);
  std::filesystem::copy_file(library_path("example"), folder / u8"𝛑" TENSPAN_TEST_SUFFIX);
  ts::Registry registry;
  EXPECT_EQ(registry.load_library(folder / u8"𝛑" TENSPAN_TEST_SUFFIX).size(), 2U);
  EXPECT_ERROR(FileError, registry.load_library(folder / "absent"), "é 日本");
}

TEST(LoadLibrary, KeepsItLoadedWhileAnOperatorOrATensorLives) {
  std::optional<ts::Operator> lend = Loaded("probes").resolve("LendConstant");
  EXPECT_TRUE(is_loaded("probes"));
  const auto releases = make<int32_t>({1}, {0});
  AnyTensor constant = (*lend)({releases})[0];
  EXPECT_ERROR(ValueError, Loaded("probes").call("LendConstant", {releases}, {{"rank", 13}}), "rank is 13");
  EXPECT_EQ(releases(0), 1);
  lend.reset();
  EXPECT_TRUE(is_loaded("probes"));
  EXPECT_TRUE(constant.is_read_only());
  EXPECT_TRUE(holds(view_of(constant), {2}, {7, 8}));
  constant = {};
  EXPECT_EQ(releases(0), 2);
  EXPECT_FALSE(is_loaded("probes"));
}

TEST(CInterface, TurnsAStatusIntoAnException) {
  const Loaded registry("probes");
  EXPECT_ERROR(ShapeError, registry.call("Refuse", {}, {{"status", 2}, {"message", "too {} wide"}}),
               "Refuse: too {} wide");
  EXPECT_ERROR(Error, registry.call("Refuse", {}, {{"status", -5}}), "gave no reason");
  EXPECT_ERROR(Error, registry.call("Refuse", {}, {{"status", 0}}), "did not set output 0");
  EXPECT_ERROR(ValueError, registry.call("AddLate", {}), "only while the library loads");
  EXPECT_ERROR(ValueError, registry.call("Overreach", {any_of(Array({1}))}), "outside its memory");
  EXPECT_ERROR(ValueError, registry.call("Overreach", {any_of(Array({1, 2}))}, {{"stride", -1}}), "outside its memory");
  const Tensor<const float> constant = make<float>({1}, {1});
  EXPECT_TRUE(registry.call("Overreach", {constant}, {{"stride", 0}})[0].is_read_only());
}

TEST(CInterface, ChecksASparseOutputThatWasSizedAsItRan) {
  const Loaded registry("probes");
  const auto matrix = registry.call("MakeCsr", {}, {{"columns", {0, 2}}})[0].as<float, ts::Csr<ts::Host, int64_t>>();
  EXPECT_TRUE(holds(matrix.values(), {2}, {5, 6}));
  EXPECT_TRUE(holds(matrix.column_indices(), {2}, {0, 2}));
  EXPECT_ERROR(IndexError, registry.call("MakeCsr", {}, {{"columns", {0, 3}}}), "MakeCsr", "index 3");
  EXPECT_ERROR(ValueError, registry.call("MakeCsr", {}, {{"columns", {1, 1}}}), "unsorted or repeated");
}

TEST(CInterface, CallsOtherOperators) {
  const Loaded registry("probes");
  const AnyTensor x = any_of(Array{{1, 2}, {-1, 2}});
  EXPECT_TRUE(
      holds(view_of(registry.call("Delegate", {x, x}, {{"to", "Concat"}, {"axis", 1}})[0]), {1, 4}, {-1, 2, -1, 2}));
  for (const char* layout : {"csr", "csc<int64>", "coo", "row_sparse", "row_sparse<int32>"}) {
    const AnyTensor result = registry.call("Delegate", {in_layout(x, layout)}, {{"to", "Relu"}})[0];
    EXPECT_EQ(result.layout_name(), layout);
    EXPECT_TRUE(holds(view_of(result), {1, 2}, {0, 2}));
  }
  EXPECT_ERROR(IndexError, registry.call("Delegate", {x}, {{"to", "Rely"}}), "Delegate: ", "Relu");
}

TEST(CInterface, HandsSeededStateToAParallelLoop) {
  const Loaded registry("probes");
  for (const int threads : {1, 2, 7}) {
    ts::set_num_threads(threads);
    ts::random::seed(128);
    const ts::random::Generator expected = ts::random::Generator(128).split();
    const auto words = registry.call("Draw", {})[0].as<uint32_t>();
    for (int64_t place = 0; place < words.size(); ++place)
      ASSERT_EQ(words(place), expected.block(place / 4).words[place % 4]);
    EXPECT_NE(registry.call("Draw", {})[0].as<uint32_t>()(0), words(0));
  }
  ts::set_executor(nullptr);
}

TEST(CppLibrary, LetsNoExceptionCrossAndKeepsItsKind) {
  const Loaded registry("conveniences");
  EXPECT_ERROR(ShapeError, registry.call("Raise", {}, {{"kind", "shape"}}), "Raise: too wide");
  EXPECT_ERROR(Error, registry.call("Raise", {}, {{"kind", "standard"}}), "no sense");
  EXPECT_ERROR(Error, registry.call("Raise", {}, {{"kind", "integer"}}), "unknown type");
}

TEST(CppLibrary, KeepsTensorsAliveOnBothSidesAndThenUnloads) {
  Tensors results;
  {
    const Loaded registry("conveniences");
    const ts::Operator remember = registry.resolve("Remember");
    EXPECT_EQ(remember({any_of(Array({4, 5}))})[0].size(), 0);
    results = {remember({any_of(Array({6}))})[0], registry.call("FlipOwn", {})[0]};
    ts::set_num_threads(3);
    results.push_back(registry.call("CountThreads", {})[0]);
    ts::set_executor(nullptr);
    EXPECT_TRUE(holds(view_of(registry.call("Relu", {any_of(Array({-1}))}, {}, "lazy")[0]), {1}, {-1}));
  }
  EXPECT_TRUE(holds(view_of(results[0]), {2}, {4, 5}));
  EXPECT_TRUE(holds(view_of(results[1]), {3}, {3, 2, 1}));
  EXPECT_TRUE(holds(view_of(results[2]), {64}, Values(64, 3)));
  results.clear();
  EXPECT_FALSE(is_loaded("conveniences"));
}

TEST(CppLibrary, LendsItsOwnTensorsForAsLongAsTheyAreKept) {
  AnyTensor kept;
  {
    Loaded registry("conveniences");
    registry.add("Keep(x) -> ()", [&](ts::OperatorContext& context) { kept = context.input(0); });
    registry.call("GiveAway", {});
  }
  EXPECT_TRUE(holds(view_of(kept), {2}, {7, 8}));
}

TEST(CppLibrary, FreesIntermediateResultsAsItGoes) {
  Loaded registry("conveniences");
  int alive = 0;
  int most_alive = 0;
  registry.add("Next(x) -> y", [&](ts::OperatorContext& context) {
    most_alive = std::max(most_alive, ++alive);
    auto* const element = new float(context.input(0).as<const float>().item() + 1);
    context.set_output(0, ts::wrap(element, {1}, [&alive, element] { --alive, delete element; }));
  });
  EXPECT_TRUE(holds(view_of(registry.call("Repeat", {any_of(Array({0}))})[0]), {1}, {50}));
  EXPECT_EQ(most_alive, 2);
}

TEST(LoadLibrary, KeepsTheStatesOfTwoLibrariesApart) {
  Loaded registry("moving_average");
  registry.load_library(library_path("conveniences"));
  registry.add_kernel("example.MovingAverage",
                      {.types = {DType::int32}, .forward = registry.kernels("Remember")[0].forward});
  const ts::Operator average = registry.resolve("example.MovingAverage");
  average({any_of(Array({1}))});
  EXPECT_ERROR(Error, average({any_of(Array({1}), DType::int32)}), "the state has another type");
}

TEST(ExampleLibrary, TransposesSparseMatrices) {
  for (const std::string& name : example_libraries()) {
    const ts::Operator transpose = Loaded(name).resolve("example.Transpose");
    for_trials("transposes", 20, [&](Random& random) {
      const Integers shape{random.between(0, 6), random.between(0, 6)};
      const Array matrix =
          generate(shape, [&](const Integers&) { return random.one_in(4) ? random.between(1, 9) : 0; });
      const Array expected =
          generate({shape[1], shape[0]}, [&](const Integers& index) { return matrix.at({index[1], index[0]}); });
      for (const char* layout : {"csr", "row_sparse"}) {
        const AnyTensor input = in_layout(any_of(matrix), layout);
        const AnyTensor result = transpose({input})[0];
        EXPECT_TRUE(matches(view_of(result), expected));
        EXPECT_TRUE(transpose.infer({ts::spec_of(input)}) == std::vector{ts::spec_of(result)});
      }
    });
    const AnyTensor one_column = in_layout(any_of(Array{{2, 3}, {0, 1, 0, 0, 2, 0}}), "row_sparse");
    EXPECT_TRUE(holds(transpose({one_column})[0].as<float, ts::RowSparse<>>().row_indices(), {1}, {1}));
    EXPECT_ERROR(ShapeError, transpose.infer({{{2, 3, 4}, DType::float32, "row_sparse"}}),
                 "example.Transpose: the input is not a matrix");
    EXPECT_ERROR(TypeError, transpose({any_of(Array({1}))}), "(csr) or (row_sparse)");
  }
}

TEST(ExampleLibrary, InCKeepsStateForEachResolvedOperator) {
  const Loaded registry("moving_average");
  const ts::Operator average = registry.resolve("example.MovingAverage", {{"weight", 0.5}});
  const auto series = make<float>({2}, {4, 8});
  EXPECT_TRUE(holds(view_of(average({series})[0]), {2}, {2, 5}));
  EXPECT_TRUE(holds(view_of(average({series.flip()})[0]), {2}, {6.5, 5.25}));
  EXPECT_TRUE(holds(view_of(registry.call("example.MovingAverage", {series}, {{"weight", 1}})[0]), {2}, {4, 8}));
  EXPECT_EQ(average.infer({{{9}}})[0].shape, ts::Shape(9));
  EXPECT_ERROR(ShapeError, average({series.unsqueeze(0)}), "one axis");
}

}  // namespace
}  // namespace tenspan_test
