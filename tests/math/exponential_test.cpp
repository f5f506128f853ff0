#include "tenspan/math/functions.hpp"

#include "math/sweep.hpp"

namespace math_tests {
namespace {

TEST(Accuracy, Exp) {
  check_unary<detail::Exp>([](auto x) { return std::exp(x); }, 4, 400'000);
}

TEST(Accuracy, Tanh) {
  check_unary<detail::Tanh>([](auto x) { return std::tanh(x); }, 4, 400'000);
}

#if TENSPAN_SIMD && TENSPAN_FLAGS_RANK >= 5
// Builds for some processors do not reach it through `Tanh`.
TEST(Accuracy, TanhFromItsTable) {
  const Arguments<float> arguments = whole_range<float>(40'000);
  const auto results = evaluate<detail::Batch<float>, float>(detail::TabulatedOdd<detail::TanhPieces>{}, arguments);
  for (std::size_t index = 0; index < results.size(); ++index)
    ASSERT_LE(ulp_error(results[index], std::tanh(double{arguments.first[index]})), 2) << arguments.first[index];
}
#endif

TEST(Accuracy, Sigmoid) {
  check_unary<detail::Sigmoid>([](auto x) { return (x < 0 ? std::exp(x) : 1) / (1 + std::exp(-std::abs(x))); }, 4,
                               400'000);
}

TEST(Accuracy, Erf) {
  check_unary<detail::Erf>([](auto x) { return std::erf(x); }, 4, 400'000);
}

TEST(Exponential, IsExactWhereUsersRelyOnIt) {
  EXPECT_EQ(detail::Exp{}(0.0F), 1);
  EXPECT_EQ(detail::Sigmoid{}(0.0F), 0.5F);
  for (const float large : {30.0F, 1e30F, std::numeric_limits<float>::infinity()}) {
    EXPECT_EQ(detail::Tanh{}(large), 1);
    EXPECT_EQ(detail::Erf{}(-large), -1);
    EXPECT_EQ(detail::Sigmoid{}(large), 1);
  }
}

TEST(Exponential, BoundedFunctionsStayWithinOne) {
  const Arguments<float> arguments = whole_range<float>(40'000);
  using Batch = detail::Batch<float, 2>;
  for (const auto& results :
       {evaluate<Batch, float>(detail::Tanh{}, arguments), evaluate<Batch, float>(detail::Erf{}, arguments),
        evaluate<Batch, float>(detail::Sigmoid{}, arguments), evaluate_by_kernel(detail::Tanh{}, arguments),
        evaluate_by_kernel(detail::Erf{}, arguments), evaluate_by_kernel(detail::Sigmoid{}, arguments)}) {
    EXPECT_TRUE(std::ranges::none_of(results, [](float result) { return std::abs(result) > 1; }));
  }
}

}  // namespace
}  // namespace math_tests
