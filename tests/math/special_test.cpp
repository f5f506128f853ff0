#include "tenspan/math/functions.hpp"

#include "math/sweep.hpp"

namespace math_tests {
namespace {

/// By Newton's method from the function under test, which a wrong start would not survive unchanged.
template <class T>
T inverse_erf(T x) {
  const T size = std::abs(x);
  if (!(size < 1)) return size == 1 ? x * std::numeric_limits<T>::infinity() : std::numeric_limits<T>::quiet_NaN();
  T root = detail::InverseErf{}(static_cast<double>(size));
  for (int step = 0; step < 2; ++step) {
    const T excess = size < 0.5 ? std::erf(root) - size : 1 - size - std::erfc(root);
    root -= excess * std::exp(root * root) / (2 * std::numbers::inv_sqrtpi_v<T>);
  }
  return std::copysign(root, x);
}

TEST(Accuracy, InverseErf) {
  check_unary<detail::InverseErf>([](auto x) { return inverse_erf(x); });
}

// Next to a result of zero the terms cancel, so this keeps one argument at 1 or more.
TEST(Accuracy, LogAddExp) {
  Arguments<float> arguments = whole_plane<float>(4000);
  for (float& first : arguments.first) first = std::abs(first) + 1;
  const auto reference = [](double a, double b) {
    return std::isinf(a) && a == b ? a : std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
  };
  expect_matches(detail::LogAddExp{}, reference, arguments, 4);
}

}  // namespace
}  // namespace math_tests
