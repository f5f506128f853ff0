#include "tenspan/math/functions.hpp"

#include "math/sweep.hpp"

namespace math_tests {
namespace {

TEST(Accuracy, Log) {
  check_unary<detail::Log>([](auto x) { return std::log(x); }, 4, 400'000);
}

TEST(Accuracy, Log2) {
  check_unary<detail::Log2>([](auto x) { return std::log2(x); });
}

TEST(Accuracy, Log10) {
  check_unary<detail::Log10>([](auto x) { return std::log10(x); });
}

TEST(Accuracy, Log1p) {
  check_unary<detail::Log1p>([](auto x) { return std::log1p(x); });
}

TEST(Accuracy, Power) { check_binary<detail::Power>(TENSPAN_TEST_EXACT(pow)); }

TEST(Logarithm, OfAPowerOfTwoIsWhole) {
  for (int power = -149; power < 128; ++power) ASSERT_EQ(detail::Log2{}(std::ldexp(1.0F, power)), power);
  for (int power = -1074; power < 1024; ++power) ASSERT_EQ(detail::Log2{}(std::ldexp(1.0, power)), power);
}

// Digits are often counted with floor(log10(x)), which an error of one unit would spoil.
TEST(Logarithm, OfAPowerOfTenIsWhole) {
  for (int power = 0; power <= 10; ++power) EXPECT_EQ(detail::Log10{}(static_cast<float>(std::pow(10, power))), power);
  for (int power = 0; power <= 22; ++power) EXPECT_EQ(detail::Log10{}(std::pow(10, power)), power);
}

TEST(Power, OfSmallWholeFloatsIsExact) {
  Arguments<float> arguments;
  std::vector<float> expected;
  for (int base = -12; base <= 12; ++base) {
    for (int exponent = 0; exponent <= 6; ++exponent) {
      arguments.add(static_cast<float>(base), static_cast<float>(exponent));
      expected.push_back(static_cast<float>(std::pow(base, exponent)));
    }
  }
  EXPECT_EQ((evaluate<detail::Batch<float>, float>(detail::Power{}, arguments)), expected);
}

TEST(Power, OfIntegersWrapsAndTruncates) {
  const detail::Power power;
  EXPECT_EQ(power(0, 0), 1);
  EXPECT_EQ(power(3, 21), 1870418611);
  EXPECT_EQ(power(std::uint16_t{65535}, std::uint16_t{65535}), 65535);
  EXPECT_EQ(power(2, -1), 0);
  EXPECT_EQ(power(-1, -3), -1);
  EXPECT_EQ(power(-1, INT32_MIN), 1);
}

}  // namespace
}  // namespace math_tests
