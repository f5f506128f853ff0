// Operators that are called by name, in one graph with typed ops.

#include "runtime/any.hpp"
#include "tenspan/autodiff.hpp"
#include "tenspan/runtime/variable.hpp"

namespace tenspan_test {
namespace {

using ts::AnyVariable;

TEST(RecordedOperators, MixWithTypedOpsAndKeepLookupsSparse) {
  const ts::Variable<float> table(make<float>({3, 2}, {1, 2, 3, 4, 5, 6}));
  const AnyVariable rows = ts::operators().resolve("Gather").record({table * 1, make<std::int64_t>({2}, {2, 0})})[0];
  const auto loss = ts::sum(ts::square(rows.as<float>()));
  EXPECT_TRUE(holds(ts::backward(loss)[table], {3, 2}, {2, 4, 0, 0, 10, 12}));

  const AnyVariable one = ts::operators().resolve("Gather").record({table, make<std::int64_t>({1}, {1})})[0];
  const ts::Gradients gradients = ts::backward(one, make<float>({1, 2}, {7, 8}));
  EXPECT_TRUE(holds(gradients.sparse(table).values(), {1, 2}, {7, 8}));
  EXPECT_TRUE(ts::operators().resolve("StopGradient").record({table})[0].is_constant());
}

TEST(RecordedOperators, CopyBorrowedSparseOperandsAndGiveReadOnlyResults) {
  std::vector<float> values{1, 2};
  const AnyTensor features =
      ts::csr({1, 2}, make<std::int32_t>({2}, {0, 2}), make<std::int32_t>({2}, {0, 1}), ts::wrap(values, {2}));
  const ts::Variable<float> weights(make<float>({2}, {1, 1}));
  const AnyVariable product = ts::operators().resolve("MatMul").record({features, weights})[0];
  values[0] = 100;
  EXPECT_TRUE(product.value().is_read_only());
  EXPECT_TRUE(holds(ts::backward(product)[weights], {2}, {1, 2}));
}

/// Multiplies by noise that it does not keep, so its backward function must draw the same again.
ts::Operator noisy_operator() {
  static constexpr auto times_noise = [](ts::OperatorContext& context, const AnyTensor& x) {
    const auto noise = ts::random::normal<float>(context.generator(), x.shape());
    context.set_output(0, x.as<const float>() * noise);
  };
  ts::Registry registry;
  registry.add(
      {.signature = "Noisy(x) -> y",
       .kernels = {
           {.forward = [](ts::OperatorContext& context) { times_noise(context, context.input(0)); },
            .backward = [](ts::OperatorContext& context) { times_noise(context, context.output_gradient(0)); }}}});
  return registry.resolve("Noisy");
}

TEST(CustomOperator, HasItsForwardPassesRandomStateInItsBackwardFunction) {
  const ts::Operator noisy = noisy_operator();
  const Tensor<float> ones = make<float>({4}, {1, 1, 1, 1});
  const ts::Variable<float> x(ones);
  const auto first = noisy.record({x})[0].as<float>();
  const auto second = noisy.record({x})[0].as<float>();
  EXPECT_FALSE(ts::array_equal(first.value(), second.value()));
  EXPECT_TRUE(ts::array_equal(ts::backward(ts::sum(first + second))[x], first.value() + second.value()));

  ts::random::Generator generator(5);
  const Tensors outputs = noisy({ones}, generator);
  const AnyTensor gradient = noisy.backward({ones}, outputs, {ones}, ts::random::Generator(5))[0];
  EXPECT_TRUE(ts::array_equal(gradient.as<float>(), outputs[0].as<float>()));
}

}  // namespace
}  // namespace tenspan_test
