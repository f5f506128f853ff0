#include <cmath>
#include <stdexcept>

#include "support/formula.hpp"
#include "tenspan/tenspan.hpp"

namespace tenspan_test {
namespace {

template <class Result, class... Inputs, class Function>
Op mapped(Function function) {
  return make_op<Result, Inputs...>(
      "map", [function](const auto& out, const auto&... inputs) { return ts::map(function, inputs..., out); });
}

TEST(Map, RunsAGenericCallable) {
  const auto function = [](auto a, auto b) { return a * b + a; };
  for (const Op& op :
       {mapped<float, float, float>(function), mapped<float16, float16, float16>(function),
        mapped<uint32_t, uint32_t, uint32_t>(function), mapped<Complex64, Complex64, Complex64>(function)}) {
    check_elementwise(op, [](Value a, Value b) { return a * b + a; }, {});
  }
}

TEST(Map, RunsTheLibrarysFunctionsOnBatches) {
  const auto function = [](auto a, auto b) {
    return ts::where(a > b && !(a == 3), ts::exp(a), ts::floor_divide(b, 2));
  };
  check_real(mapped<float, float, float>(function),
             [](Real a, Real b) { return a > b && a != 3 ? std::exp(a) : std::floor(b / 2); }, {}, {.ulps = 4});
  check_real(mapped<bool, double>([](auto a) { return a < 1; }), [](Real a, Real) { return a < 1; });
}

TEST(Map, GivesATypedCallableScalarsOfAnyTypes) {
  check_real(mapped<double, int8_t, float>([](int8_t a, float b) { return a > 0 ? a * double{b} : 0.5; }),
             [](Real a, Real b) { return a > 0 ? a * b : 0.5; });
}

TEST(Map, TakesScalarOperands) {
  const auto call = [](const auto& out, const auto& a) {
    return ts::map([](auto scale, auto x, auto shift) { return scale * x + shift; }, 2, a, 0.5, out);
  };
  check_real(make_op<float, float>("map", call), [](Real a, Real) { return 2 * a + 0.5; });
}

TEST(Map, TakesSevenOperands) {
  const Op op =
      mapped<float, float, float, float, float, float, float, float>([](auto... terms) { return (... - terms); });
  for_trials(op.label(), 60, [&](Random& random) {
    const Integers shape = random.shape();
    Arrays inputs{random.array(DType::float32, shape)};
    Array expected = inputs[0];
    while (inputs.size() < 7) {
      inputs.push_back(random.array(DType::float32, random.shrunk(shape)));
      expected = combined(expected, inputs.back(), std::minus<>());
    }
    check(random, op.allocating_nothing(), inputs, expected);
  });
}

TEST(Map, PassesOnTheCallablesException) {
  const auto refuse_large = [](float a) { return a > 250'000 ? throw std::range_error("too large") : a; };
  EXPECT_THROW(ts::map(refuse_large, ts::arange<float>(300'000)), std::range_error);
}

TEST(Map, RefusesShapesThatDoNotBroadcast) {
  EXPECT_ERROR(ShapeError,
               ts::map([](float a, float b) { return a + b; }, ts::zeros<float>({2}), ts::zeros<float>({3})),
               "map: ", "(2,)", "(3,)");
}

}  // namespace
}  // namespace tenspan_test
