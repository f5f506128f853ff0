#include "tenspan/math/functions.hpp"

#include "math/sweep.hpp"

namespace math_tests {
namespace {

TEST(Accuracy, Sin) { check_unary<detail::Sin>(TENSPAN_TEST_EXACT(sin)); }

TEST(Accuracy, Cos) { check_unary<detail::Cos>(TENSPAN_TEST_EXACT(cos)); }

TEST(Accuracy, Tan) { check_unary<detail::Tan>(TENSPAN_TEST_EXACT(tan)); }

TEST(Accuracy, OfComplexFunctionsAtALargeAngle) {
  constexpr double angle = 1e22, sine = -0.8522008497671888, cosine = 0.5232147853951389;
  const std::complex<double> turn(0, angle);
  EXPECT_LT(std::abs(detail::Exp{}(turn)-std::complex(cosine, sine)), 1e-15);
  EXPECT_LT(std::abs(detail::Cosh{}(turn)-cosine), 1e-15);
  EXPECT_LT(std::abs(detail::Sin{}(std::complex(angle, 0.0)) - sine), 1e-15);
}

TEST(Accuracy, Arcsin) {
  check_unary<detail::Arcsin>([](auto x) { return std::asin(x); });
}

TEST(Accuracy, Arccos) { check_unary<detail::Arccos>(TENSPAN_TEST_EXACT(acos)); }

TEST(Accuracy, Arctan) {
  check_unary<detail::Arctan>([](auto x) { return std::atan(x); });
}

TEST(Accuracy, Sinh) {
  check_unary<detail::Sinh>([](auto x) { return std::sinh(x); });
}

TEST(Accuracy, Cosh) {
  check_unary<detail::Cosh>([](auto x) { return std::cosh(x); });
}

TEST(Accuracy, Arcsinh) {
  check_unary<detail::Arcsinh>([](auto x) { return std::asinh(x); });
}

TEST(Accuracy, Arccosh) { check_unary<detail::Arccosh>(TENSPAN_TEST_EXACT(acosh)); }

TEST(Accuracy, Arctanh) {
  check_unary<detail::Arctanh>([](auto x) { return std::atanh(x); });
}

TEST(Accuracy, Exp2) {
  check_unary<detail::Exp2>([](auto x) { return std::exp2(x); });
}

TEST(Accuracy, Expm1) {
  check_unary<detail::Expm1>([](auto x) { return std::expm1(x); });
}

TEST(Accuracy, Cbrt) {
  check_unary<detail::Cbrt>([](auto x) { return std::cbrt(x); });
}

TEST(Accuracy, Arctan2) {
  check_binary<detail::Arctan2>([](auto y, auto x) { return std::atan2(y, x); });
}

TEST(Accuracy, Hypot) {
  check_binary<detail::Hypot>([](auto x, auto y) { return std::hypot(x, y); });
}

}  // namespace
}  // namespace math_tests
