// Seed, call, seed again and call again gives equal results; two calls in a row differ; and threads do not matter.

#include <algorithm>

#include "any.hpp"
#include "libraries.hpp"
#include "support/philox.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/random/generator.hpp"

namespace tenspan_test {
namespace {

constexpr int64_t count = is_simulated ? 3001 : 200'001;

Array ones() { return {{count}, Values(count, 1)}; }

void check_seeding(const std::function<AnyTensor()>& draw) {
  Values first;
  for (const int threads : {1, 2, 7}) {
    ts::set_num_threads(threads);
    ts::random::seed(128);
    const Values once = read(view_of(draw())).values;
    EXPECT_FALSE(once == read(view_of(draw())).values);
    ts::random::seed(128);
    EXPECT_TRUE(once == read(view_of(draw())).values);
    if (first.empty()) first = once;
    EXPECT_TRUE(once == first) << "on " << threads << " threads";
  }
  ts::set_executor(nullptr);
}

/// The words of the first call after `seed(128)`, from the reference: the seed's first block is its key and stream.
std::vector<uint32_t> words_of_first_call(int64_t wanted) {
  const std::vector<uint32_t> key = philox_words(128, 0, 0, 4);
  return philox_words(key[0] | uint64_t{key[1]} << 32, key[2] | uint64_t{key[3]} << 32, 0, wanted);
}

ts::Attributes here(ts::Attributes attributes) {
  attributes.set("space", Space::name);
  return attributes;
}

TEST(Seeding, HoldsForTheLibrarysOwnOperators) {
  const ts::Attributes shape = here({{"shape", count}});
  for (const char* name : {"RandomUniform", "RandomNormal", "RandomBernoulli"}) {
    check_seeding([&] { return ts::operators().call(name, {}, shape)[0]; });
  }
  check_seeding([&] { return ts::operators().call("RandomIntegers", {}, here({{"shape", count}, {"high", 100}}))[0]; });
  check_seeding([&] { return ts::operators().call("RandomPermutation", {}, here({{"count", 300}}))[0]; });
  const AnyTensor numbered = ts::operators().call("Range", {}, here({{"limit", 300}, {"dtype", "float32"}}))[0];
  check_seeding([&] { return ts::operators().call("Shuffle", {numbered})[0]; });
  check_seeding([&] { return ts::operators().call("Categorical", {numbered}, {{"count", 50}})[0]; });
  const AnyTensor input = any_of(ones());
  check_seeding([&] { return ts::operators().call("Dropout", {input})[0]; });
}

TEST(RandomOperators, DrawWithTheirAttributes) {
  const std::vector<uint32_t> words = words_of_first_call(8);
  const auto draws = [&](const char* name, const ts::Attributes& attributes, int step,
                         const std::function<Real(const uint32_t*)>& value) {
    ts::random::seed(128);
    const Array expected = generate({4}, [&](const Integers& index) { return value(&words[index[0] * step]); });
    return matches(view_of(ts::operators().call(name, {}, here(attributes))[0]), expected, {.ulps = 2});
  };
  EXPECT_TRUE(draws("RandomUniform", {{"shape", 4}, {"low", 2}, {"high", 6}}, 1,
                    [](auto own) { return 2 + 4 * fraction_of(own, 24); }));
  EXPECT_TRUE(draws("RandomBernoulli", {{"shape", 4}, {"chance", 0.25}}, 1,
                    [](auto own) { return fraction_of(own, 32) < 0.25; }));
  EXPECT_TRUE(draws("RandomIntegers", {{"shape", 4}, {"low", 5}, {"high", 21}}, 2,
                    [](auto own) { return 5 + std::floor(16 * fraction_of(own, 53)); }));
  EXPECT_TRUE(draws("RandomNormal", {{"shape", 4}, {"mean", 3}, {"scale", 0}}, 1, [](auto /*own*/) { return 3; }));
  EXPECT_TRUE(kernels_here("RandomBits").empty() ||
              draws("RandomBits", {{"shape", 4}}, 1, [](auto own) { return *own; }));
}

TEST(Seeding, ComesFromAGivenGeneratorAndLeavesTheDefaultAlone) {
  const ts::Operator uniform = ts::operators().resolve("RandomUniform", here({{"shape", 9}}));
  ts::random::seed(128);
  const Array expected = read(view_of(uniform({})[0]));
  const ts::random::Generator before = ts::random::default_generator();
  ts::random::Generator own(128);
  EXPECT_TRUE(matches(view_of(uniform({}, own)[0]), expected));
  EXPECT_FALSE(matches(view_of(uniform({}, own)[0]), expected));
  ts::operators().call("Relu", {any_of(expected)});
  const ts::random::Generator kept = own;
  EXPECT_THROW(ts::operators().resolve("Dropout", {{"ratio", 2}})({any_of(expected)}, own), ts::ValueError);
  EXPECT_EQ(own, kept);
  EXPECT_EQ(ts::random::default_generator(), before);
}

void check_dropout(const ts::Operator& dropout, const std::function<bool(int64_t)>& is_kept) {
  const Array data = generate({count}, [](const Integers& index) { return index[0] % 7 * 3; });
  const AnyTensor input = any_of(data);
  ts::random::seed(128);
  const Tensors outputs = dropout({input});
  const Array kept = generate({count}, [&](const Integers& index) { return is_kept(index[0]); });
  const Array expected = combined(data, kept, [](Value value, Value keep) { return value * keep / Real(0.75); });
  EXPECT_TRUE(matches(view_of(outputs[0]), expected, {.ulps = 2}));
  EXPECT_TRUE(matches(view_of(outputs[1]), kept));
  EXPECT_TRUE(matches(view_of(dropout.backward({input}, outputs, {input})[0]), expected, {.ulps = 2}));
}

TEST(RandomOperators, DropOutAndCarryTheGradientBack) {
  const std::vector<uint32_t> words = words_of_first_call(count);
  check_dropout(ts::operators().resolve("Dropout", {{"ratio", 0.25}}),
                [&](int64_t place) { return fraction_of(&words[place], 32) < 0.75; });
}

void check_example_library(const char* path) {
  ts::Registry registry;
  registry.load_library(path);
  const ts::Operator dropout = registry.resolve("example.Dropout", {{"ratio", 0.25}});
  const AnyTensor input = any_of(ones());
  check_seeding([&] { return dropout({input})[0]; });
  const std::vector<uint32_t> words = words_of_first_call(count);
  check_dropout(dropout, [&](int64_t place) { return fraction_of(&words[place], 24) >= 0.25; });
}

TEST(Seeding, HoldsInALoadedLibrary) { check_example_library(library_path("example").c_str()); }

TEST(Seeding, HoldsInALibraryFromAnotherCompiler) {
  if (is_device) GTEST_SKIP() << "that library has no CUDA kernels";
  if (!has_library("example_by_clang")) GTEST_SKIP() << "Clang is not installed";
  check_example_library(library_path("example_by_clang").c_str());
}

}  // namespace
}  // namespace tenspan_test
