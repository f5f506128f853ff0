// Variables and backward functions of operators that are called by name. tests/stress holds their values against
// PyTorch's.

#include "all_cases.hpp"
#include "tenspan/runtime/variable.hpp"

namespace tenspan_test {
namespace {

using ts::AnyVariable;

AnyTensor call(const char* name, const Tensors& inputs) { return ts::operators().call(name, inputs)[0]; }

void expect_one_gradient_both_ways(Random& random, const Case& example) {
  SCOPED_TRACE(example.name);
  const ts::Operator op = ts::operators().resolve(example.name, example.attributes);
  Tensors inputs;
  std::vector<AnyVariable> variables;
  for (const Operand& operand : example.inputs) {
    inputs.push_back(any_of(place_input(random, operand, operand.type.value_or(DType::float32), Arrangement::spread)));
    variables.push_back(operand.type || operand.values.empty() ? ts::detach(inputs.back())
                                                               : AnyVariable(inputs.back()));
  }
  const Tensors outputs = op(inputs);
  if (outputs[0].dtype() != DType::float32) return;
  const AnyTensor seed = call("Cos", {outputs[0]});
  const Tensors expected = op.backward(inputs, outputs, {seed});
  const ts::Gradients found = ts::backward(op.record(variables)[0], seed);
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (variables[index].is_constant() || !found.contains(variables[index])) continue;
    ASSERT_EQ(expected[index].shape(), inputs[index].shape());
    const AnyTensor close =
        ts::operators().call("IsClose", {found[variables[index]], expected[index]}, {{"equal_nan", true}})[0];
    EXPECT_TRUE(holds(view_of(ts::operators().call("ReduceAll", {close}, {{"keepdims", 0}})[0]), {}, {1}));
  }
}

TEST(RecordedOperators, GiveWhatTheirBackwardFunctionsGive) {
  Random random(8);
  int tried = 0;
  for (const Case& example : all_cases()) {
    const std::vector<ts::OperatorKernel> kernels = kernels_here(example.name);
    const bool is_served = std::ranges::any_of(kernels, [](const ts::OperatorKernel& kernel) {
      return kernel.backward && kernel.layouts == std::vector<std::string>{"dense"} &&
             std::ranges::count(kernel.types, DType::float32) > 0;
    });
    if (!is_served || !example.suits(DType::float32)) continue;
    expect_one_gradient_both_ways(random, example);
    ++tried;
  }
  EXPECT_GT(tried, 130);
}

TEST(RecordedOperators, RefuseAPassThroughOneWithNoGradientOrAWrittenInput) {
  const AnyTensor values = any_of(line({2, 1}));
  const AnyVariable x(values);
  const AnyVariable distinct = ts::operators().resolve("Unique").record({x})[0];
  EXPECT_ERROR(TypeError, ts::backward(distinct, values), "Unique");
  const AnyVariable sines = ts::operators().resolve("Sin").record({x})[0];
  ts::operators().resolve("Neg").call_into({values}, values);
  EXPECT_ERROR(ValueError, ts::backward(sines, values), "Sin", "written");
  EXPECT_ERROR(TypeError, AnyVariable(any_of(line({1}), DType::int32)), "int32");
}

}  // namespace
}  // namespace tenspan_test
