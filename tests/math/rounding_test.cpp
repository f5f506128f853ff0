#include "tenspan/math/functions.hpp"

#include "math/sweep.hpp"

namespace math_tests {
namespace {

TEST(Exactness, Floor) {
  check_unary<detail::Floor>([](auto x) { return std::floor(x); }, 0);
}

TEST(Exactness, Ceil) {
  check_unary<detail::Ceil>([](auto x) { return std::ceil(x); }, 0);
}

TEST(Exactness, Trunc) {
  check_unary<detail::Trunc>([](auto x) { return std::trunc(x); }, 0);
}

TEST(Exactness, Rint) {
  check_unary<detail::Rint>([](auto x) { return std::rint(x); }, 0);
}

TEST(Exactness, Absolute) {
  check_unary<detail::Absolute>([](auto x) { return std::abs(x); }, 0);
}

TEST(Exactness, Negative) {
  check_unary<detail::Negative>([](auto x) { return -x; }, 0);
}

TEST(Exactness, Sign) {
  check_unary<detail::Sign>([](auto x) { return std::isnan(x) ? x : (x > 0) - (x < 0); }, 0);
}

TEST(Accuracy, Sqrt) {
  check_unary<detail::Sqrt>([](auto x) { return std::sqrt(x); }, 0.501);
}

TEST(Accuracy, Reciprocal) {
  check_unary<detail::Reciprocal>([](auto x) { return 1 / x; }, 0.501);
}

// Half a unit means correct rounding, which rules out a refined estimate of the reciprocal.
TEST(Accuracy, Divide) {
  check_binary<detail::Divide>([](auto x, auto y) { return x / y; }, 0.501);
}

TEST(Exactness, Copysign) {
  check_binary<detail::Copysign>([](auto x, auto y) { return std::copysign(x, y); }, 0);
}

template <class T>
void check_extremes_pass_nan_on() {
  const Arguments<T> arguments = whole_plane<T>(1000);
  const auto least = evaluate<detail::Batch<T>, T>(detail::Minimum{}, arguments);
  const auto greatest = evaluate<detail::Batch<T>, T>(detail::Maximum{}, arguments);
  const auto least_by_kernel = evaluate_by_kernel(detail::Minimum{}, arguments);
  const auto greatest_by_kernel = evaluate_by_kernel(detail::Maximum{}, arguments);
  for (std::size_t index = 0; index < least.size(); ++index) {
    const T one = arguments.first[index];
    const T other = arguments.second[index];
    for (const T result : {least[index], least_by_kernel[index], detail::Minimum{}(one, other)}) {
      ASSERT_TRUE(std::isunordered(one, other) ? std::isnan(result) : result == std::min(one, other));
    }
    for (const T result : {greatest[index], greatest_by_kernel[index], detail::Maximum{}(one, other)}) {
      ASSERT_TRUE(std::isunordered(one, other) ? std::isnan(result) : result == std::max(one, other));
    }
  }
}

TEST(Exactness, MinimumAndMaximumPassNanOn) {
  check_extremes_pass_nan_on<float>();
  check_extremes_pass_nan_on<double>();
}

TEST(FloatDivision, RoundsDownAsNumPyDoes) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const double cases[][4] = {{7, -2, -4, -1},
                             {-7, 2, -4, 1},
                             {1, 0.1, 9, 0.09999999999999995},
                             {-6, 3, -2, 0},
                             {6, -3, -2, -0.0},
                             {-0.0, 3, -0.0, 0},
                             {1, 0, infinity, nan},
                             {0, 0, nan, nan},
                             {infinity, 2, nan, nan},
                             {1, infinity, 0, 1},
                             {-1, infinity, -1, infinity}};
  for (const auto& [dividend, divisor, quotient, remainder] : cases) {
    EXPECT_EQ(ulp_error(detail::FloorDivide{}(dividend, divisor), quotient), 0) << dividend << " // " << divisor;
    EXPECT_EQ(ulp_error(detail::Remainder{}(dividend, divisor), remainder), 0) << dividend << " % " << divisor;
  }
}

TEST(RoundDecimals, SendsTiesToEvenAndKeepsLargeValues) {
  EXPECT_EQ((detail::RoundDecimals{{}, 100, false}(0.125)), 0.12);
  EXPECT_EQ((detail::RoundDecimals{{}, 100, true}(250.0F)), 200);
  EXPECT_EQ((detail::RoundDecimals{{}, 100, false}(1e308)), 1e308);
}

}  // namespace
}  // namespace math_tests
