// Sizes that finite differences cannot reach, against the same sums from simpler ops.

#include <thread>

#include "autodiff/differences.hpp"

namespace tenspan_test {
namespace {

namespace nn = ts::nn;

/// Compares the gradients of two ways to one result, and checks that the first's do not depend on the threads.
void expect_same_gradients(const Shapes& shapes, const std::function<Variable<>(const Variables&)>& layer,
                           const std::function<Variable<>(const Variables&)>& plain) {
  Random random(3);
  Variables x;
  for (const Integers& shape : shapes) x.emplace_back(random_view(random, shape));
  const auto gradients_of = [&](const auto& function) { return ts::backward(ts::sum(ts::tanh(function(x) * 0.05))); };
  const ts::Gradients expected = gradients_of(plain);
  const auto earlier = ts::set_executor(nullptr);
  ts::set_num_threads(1);
  const ts::Gradients alone = gradients_of(layer);
  ts::set_num_threads(3);
  const ts::Gradients shared = gradients_of(layer);
  ts::set_executor(earlier);
  for (const Variable<>& input : x) {
    EXPECT_TRUE(ts::allclose(alone[input], expected[input], {.rtol = 1e-9, .atol = 1e-9})) << input.shape();
    EXPECT_TRUE(ts::array_equal(alone[input], shared[input])) << input.shape();
  }
}

TEST(LargeGradients, OfConvolutions) {
  for (const Shapes& shapes : {Shapes{{5, 17, 13, 21}, {19, 17, 3, 3}}, Shapes{{2, 3, 4, 150}, {290, 3, 2, 3}}}) {
    expect_same_gradients(
        shapes, [](const Variables& x) { return nn::conv(x[0], x[1], {}, {.padding = {1}}); },
        [](const Variables& x) {
          const auto padded = ts::pad(x[0], {{0, 0}, {0, 0}, {1, 1}, {1, 1}});
          return ts::einsum("ncyxij,ocij->noyx", padded.sliding_window_view(x[1].shape().part(2, 4), {2, 3}), x[1]);
        });
  }
}

TEST(LargeGradients, OfAttentionAndNorms) {
  for (const Shapes& shapes :
       {Shapes{{2, 2, 130, 8}, {2, 1, 110, 8}, {110, 5}}, Shapes{{3, 70, 4}, {3, 90, 4}, {3, 90, 4}}}) {
    expect_same_gradients(
        shapes, [](const Variables& x) { return nn::attention(x[0], x[1], x[2], {.causal = true, .scale = 0.5}); },
        [](const Variables& x) {
          const auto seen = ts::tril(ts::ones<bool>({x[0].extent(-2), x[1].extent(-2)}));
          return ts::matmul(ts::softmax(ts::where(seen, ts::matmul(x[0], x[1].transpose(-1, -2)) * 0.5, -HUGE_VAL), -1),
                            x[2]);
        });
  }
  const auto standardised = [](const Variable<>& x, const ts::Axes& axes) {
    return (x - ts::mean(x, axes, ts::keepdims)) / ts::sqrt(ts::var(x, axes, ts::keepdims) + 1e-5);
  };
  expect_same_gradients(
      {{700, 203}, {203}, {203}}, [](const Variables& x) { return nn::layer_norm(x[0], x[1], x[2]); },
      [&](const Variables& x) { return standardised(x[0], {1}) * x[1] + x[2]; });
  expect_same_gradients(
      {{40, 6, 99}, {6}}, [](const Variables& x) { return nn::group_norm(x[0], 2, x[1]); },
      [&](const Variables& x) {
        return ts::reshape(standardised(ts::reshape(x[0], {40, 2, -1}), {2}), x[0].shape()) * x[1].unsqueeze(1);
      });
}

TEST(LargeGradients, OfAttentionTakeMemoryLinearInTheLength) {
  const auto largest_block = [](int64_t length) {
    struct Largest : ts::HostAllocator {
      ts::Memory allocate(std::size_t bytes) override {
        most = std::max(most, bytes);
        return ts::detail::allocate_pooled(bytes);
      }
      std::size_t most = 0;
    };
    const Variable<> x(ts::ones<double>({length, 2}));
    const auto watch = std::make_shared<Largest>();
    const auto earlier = ts::set_host_allocator(watch);
    ts::backward(ts::sum(nn::attention(x, x, x, {.causal = true})));
    ts::set_host_allocator(earlier);
    return watch->most;
  };
  EXPECT_LE(largest_block(1200), 5 * largest_block(300));
}

TEST(LargeGraphs, NeedNoDeepStack) {
  const Variable<> x(ts::tensor<double>({1}, {3}));
  const auto chain = [&](int turns) {
    Variable<> y = x;
    for (int turn = 0; turn < turns; ++turn) y = (y + y) / 2;
    return y;
  };
  const int turns = is_emulated() || TENSPAN_ADDRESS_SANITIZER ? 20'000 : 500'000;
  EXPECT_TRUE(holds(ts::backward(chain(turns)) [x], { 1 }, {1}));
  EXPECT_EQ(chain(turns / 5).item(), 3);
}

TEST(LargeGraphs, OfSlicesOrLookupsCostWhatTheyRead) {
  const Variable<> sequence(ts::zeros<double>({500, 100}));
  Variable<> total = ts::sum(sequence.slice(0));
  for (int step = 1; step < 500; ++step) total = total + ts::sum(sequence.slice(step));
  const ts::Tensor<double> rows = ts::zeros<double>({1, 4});
  const Variable<> table(rows.broadcast_to({10'000'000, 4}));
  total = total + ts::sum(ts::gather_rows(table, indices({2}, {9'999'999, 7})));
  const AllocationWatch watch;
  const ts::Gradients gradients = ts::backward(total);
  EXPECT_LT(watch.block_bytes(), 3 * 500 * 100 * 8);
  EXPECT_TRUE(holds(gradients.sparse(table).row_indices(), {2}, {9'999'999, 7}));
  EXPECT_TRUE(ts::array_equal(gradients[sequence], ts::ones_like(sequence)));
}

TEST(HalfPrecision, AddsUpInFloat) {
  const ts::Variable<ts::bfloat16> w(ts::ones<ts::bfloat16>({2}));
  ts::Variable<ts::bfloat16> total = w * w;
  for (int turn = 0; turn < 510; ++turn) total = total + w;
  EXPECT_TRUE(holds(ts::backward(ts::sum(total)) [w], { 2 }, {512, 512}));
}

TEST(HalfVariables, AreWidenedWhereSixteenBitsWouldOverflowOrVanish) {
  using Half = ts::Variable<ts::float16>;
  EXPECT_EQ(static_cast<float>(ts::nanmean(Half(ts::full<ts::float16>({70'000}, 100))).item()), 100);
  const Half logits(make<ts::float16>({1, 2}, {0, -18}));
  const Half loss = ts::sum(ts::optim::softmax_cross_entropy(logits, indices({1}, {0}))) * 32768;
  EXPECT_NEAR(static_cast<float>(ts::backward(loss)[logits].at(0, 1)), 32768 * std::exp(-18), 1e-6);
}

TEST(Lookups, AddUpInOneGradient) {
  const Variable<> table(ts::zeros<double>({100'000, 8}));
  Variable<> total = ts::sum(ts::take(table, indices({1}, {7}), 1));
  for (int turn = 0; turn < 5000; ++turn) total = total + ts::take_at(table, {indices({}, {-1}), indices({}, {3})});
  EXPECT_EQ(ts::backward(total)[table].at(99'999, 3), 5000);
}

TEST(BorrowedOperands, AreSavedAsCopiesWhenSparseToo) {
  std::vector<int32_t> offsets{0, 2};
  std::vector<int32_t> columns{0, 2};
  std::vector<double> values{1, 2};
  const Variable<> weights(ts::ones<double>({3}));
  const auto features = ts::wrap_csr({1, 3}, ts::wrap(offsets, {2}), ts::wrap(columns, {2}), ts::wrap(values, {2}));
  const Variable<> loss = ts::sum(ts::matmul(features, weights));
  columns[1] = 1;
  values[0] = 100;
  EXPECT_TRUE(holds(ts::backward(loss)[weights], {3}, {1, 0, 2}));
}

}  // namespace
}  // namespace tenspan_test
