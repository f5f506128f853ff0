#include <memory>

#include "support/formula.hpp"
#include "tenspan/tenspan.hpp"

namespace tenspan_test {
namespace {

class Determinism : public testing::Test {
 protected:
  void SetUp() override { previous_ = ts::set_executor(nullptr); }
  void TearDown() override { ts::set_executor(previous_); }

 private:
  std::shared_ptr<ts::Executor> previous_;
};

/// Floats that use all their bits, so that any change in the order of additions shows.
View noise(Random& random, const Integers& shape) {
  const auto tensor = ts::empty<float>(shape);
  for (float& element : tensor.span()) element = static_cast<float>(random.bits() >> 40) * 0x1p-23F - 1;
  return tensor;
}

void expect_same_bits(const Op& op, const Views& inputs) {
  ts::set_num_threads(1);
  const Bytes serial = snapshot(*op.run(inputs, nullptr));
  for (const int64_t threads : {2, 3, 7}) {
    if (is_emulated() && threads != 3) continue;
    ts::set_num_threads(threads);
    EXPECT_TRUE(snapshot(*op.run(inputs, nullptr)) == serial)
        << op.name << " of " << to_text(inputs[0]) << " on " << threads;
  }
}

TEST_F(Determinism, OfElementwiseOpsReductionsAndScans) {
  for_sizes({{3, 77, 701, 90'001}}, [](Random& random, const Integers& sizes) {
    const View a = noise(random, {sizes[0], 400'000 / sizes[0]});
    const View transposed = a.as<float>().transpose();
    for (const Op& op : {UNARY(exp, float, float), UNARY(copy, float, float), UNARY(sum, float, float),
                         UNARY(argmax, int64_t, float), UNARY(median, float, float)}) {
      expect_same_bits(op, {a});
      expect_same_bits(op, {transposed});
    }
    for (const int64_t axis : {0, 1}) {
      for (const Op& op : {make_op<float, float>(CALL(sum, axis)), make_op<float, float>(CALL(var, axis)),
                           make_op<int64_t, float>(CALL(argmax, axis)), make_op<float, float>(CALL(softmax, axis)),
                           make_op<float, float>(CALL(cumsum, axis)), make_op<int64_t, float>(CALL(argsort, axis))}) {
        expect_same_bits(op, {a});
      }
    }
  });
}

TEST_F(Determinism, OfMatrixProducts) {
  const std::vector<Integers> cases{{1, 130, 400, 150}, {1, 7, 500, 1100},  {1, 2000, 90, 9}, {1, 900, 700, 1},
                                    {1, 1, 700, 900},   {1, 1, 600'000, 1}, {40, 30, 50, 33}, {2, 70, 400, 70}};
  for_sizes({{0, 1, 2, 3, 4, 5, 6, 7}}, [&](Random& random, const Integers& chosen) {
    const Integers& sizes = cases[chosen[0]];
    const View b = noise(random, {sizes[0], sizes[2], sizes[3]});
    expect_same_bits(BINARY(matmul, float, float), {noise(random, {sizes[0], sizes[1], sizes[2]}), b});
    expect_same_bits(BINARY(matmul, float, float), {noise(random, {sizes[2], sizes[1]}).as<float>().transpose(), b});
  });
}

TEST_F(Determinism, OfScatteredSumsAndSelections) {
  Random random(1);
  const auto indices = ts::empty<int64_t>({is_emulated() ? 2200 : 6000, 1});
  for (int64_t& index : indices.span()) index = random.between(0, 9);
  const View values = noise(random, {indices.size(), 64});
  expect_same_bits(make_op<float, float, int64_t, float>(CALL(scatter_add, 0)),
                   {noise(random, {10, 64}), indices, values});
  expect_same_bits(make_op<float, bool, float>(CALL(extract)), {values.as<float>() > 0, values});
}

TEST_F(Determinism, SharedWorkGivesTheReferenceResult) {
  ts::set_num_threads(3);
  for_trials("shared", is_emulated() ? 1 : 12, [](Random& random) {
    const int64_t rows = random.between(2, random.one_in(2) ? 9 : 500);
    const Array a = random.array(DType::float32, {rows, 140'000 / rows}, whole_numbers);
    const int64_t axis = random.between(0, 1);
    const std::vector any(2, Arrangement::any);
    check_arranged(random, UNARY(copy, float, float), {a}, any, a);
    check_arranged(random, UNARY(negative, float, float), {a}, any, transformed(a, std::negate<>()));
    check_arranged(random, make_op<float, float>(CALL(sum, axis)), {a}, any,
                   reduced(a, {axis}, false, [](const Values& values) { return sum_of(values, DType::float32); }));
  });
}

}  // namespace
}  // namespace tenspan_test
