#include <cmath>

#include "support/formula.hpp"
#include "tenspan/tenspan.hpp"

namespace tenspan_test {
namespace {

// The tests of the functions themselves measure their errors; these check that each op applies the right one.
constexpr Accuracy accuracy{.ulps = 8};
constexpr Fill wide{.low = -6, .high = 6, .step = 0, .extremes = true};
constexpr Fill narrow{.low = -1.125, .high = 1.125, .step = 0, .extremes = true};

void check_function(std::initializer_list<Op> ops, Real (*function)(Real), const Fill& fill = wide) {
  for (const Op& op : ops) check_real(op, [&](Real a, Real) { return function(a); }, fill, accuracy);
}

void check_complex(const Op& op, Value (*function)(Value)) {
  check_elementwise(op, [&](Value a, Value) { return function(a); }, {.low = -2, .high = 2, .step = 0}, {16, 1});
}

TEST(Transcendental, Exponentials) {
  check_function({UNARY(exp, float, float), UNARY(exp, double, double), UNARY(exp, float16, float16)},
                 [](Real a) { return std::exp(a); });
  check_function({UNARY(exp2, float, float)}, [](Real a) { return std::exp2(a); });
  check_function({UNARY(expm1, float, float)}, [](Real a) { return std::expm1(a); });
  check_function({UNARY(sigmoid, float, float), UNARY(sigmoid, double, double)},
                 [](Real a) { return 1 / (1 + std::exp(-a)); });
  check_function({UNARY(erf, float, float), UNARY(erf, double, double)}, [](Real a) { return std::erf(a); });
  check_complex(UNARY(exp, Complex64, Complex64), [](Value a) { return std::exp(a); });
}

TEST(Transcendental, Logarithms) {
  check_function({UNARY(log, float, float), UNARY(log, bfloat16, bfloat16)}, [](Real a) { return std::log(a); });
  check_function({UNARY(log2, float, float)}, [](Real a) { return std::log2(a); });
  check_function({UNARY(log10, float, float), UNARY(log10, double, double)}, [](Real a) { return std::log10(a); });
  check_function({UNARY(log1p, float, float)}, [](Real a) { return std::log1p(a); });
  check_complex(UNARY(log2, Complex128, Complex128), [](Value a) { return std::log(a) / std::log(2.0L); });
}

TEST(Transcendental, Trigonometric) {
  check_function({UNARY(sin, float, float), UNARY(sin, double, double)}, [](Real a) { return std::sin(a); });
  check_function({UNARY(cos, float, float)}, [](Real a) { return std::cos(a); });
  check_function({UNARY(tan, float, float)}, [](Real a) { return std::tan(a); });
  check_function({UNARY(arcsin, float, float), UNARY(asin, float, float)}, [](Real a) { return std::asin(a); }, narrow);
  check_function({UNARY(arccos, float, float), UNARY(acos, float, float)}, [](Real a) { return std::acos(a); }, narrow);
  check_function({UNARY(arctan, float, float), UNARY(atan, float, float)}, [](Real a) { return std::atan(a); });
  for (const Op& op : {BINARY(arctan2, float, float), BINARY(atan2, float, float), BINARY(arctan2, double, double)})
    check_real(op, [](Real a, Real b) { return std::atan2(a, b); }, wide, accuracy);
  check_complex(UNARY(cos, Complex64, Complex64), [](Value a) { return std::cos(a); });
}

TEST(Transcendental, Hyperbolic) {
  check_function({UNARY(sinh, float, float)}, [](Real a) { return std::sinh(a); });
  check_function({UNARY(cosh, float, float)}, [](Real a) { return std::cosh(a); });
  check_function({UNARY(tanh, float, float), UNARY(tanh, double, double)}, [](Real a) { return std::tanh(a); });
  check_function({UNARY(arcsinh, float, float), UNARY(asinh, float, float)}, [](Real a) { return std::asinh(a); });
  check_function({UNARY(arccosh, float, float), UNARY(acosh, float, float)}, [](Real a) { return std::acosh(a); });
  check_function(
      {UNARY(arctanh, float, float), UNARY(atanh, float, float)}, [](Real a) { return std::atanh(a); }, narrow);
  check_complex(UNARY(tanh, Complex128, Complex128), [](Value a) { return std::tanh(a); });
}

TEST(Transcendental, Roots) {
  check_function({UNARY(cbrt, float, float)}, [](Real a) { return std::cbrt(a); });
  for (const Op& op : {BINARY(hypot, float, float), BINARY(hypot, float16, float16)})
    check_real(op, [](Real a, Real b) { return std::hypot(a, b); }, wide, accuracy);
  EXPECT_TRUE(holds(ts::hypot(make<float>({1}, {3e30L}), make<float>({1}, {4e30L})), {1}, {5e30L}, accuracy));
}

TEST(Transcendental, PowersOfFloats) {
  for (const Op& op : {BINARY(pow, float, float), BINARY(power, double, double).reported_as("pow")})
    check_real(op, [](Real a, Real b) { return std::pow(a, b); }, {-4, 4, 0.5, true}, accuracy);
  for (const double exponent : {2.0, 3.0, 0.0, -1.0}) {
    check_real(
        make_op<float, float>(CALL(pow, exponent)), [&](Real a, Real) { return std::pow(a, Real{exponent}); }, wide,
        accuracy);
  }
  check_elementwise(BINARY(pow, Complex128, Complex128), [](Value a, Value b) { return std::pow(a, b); }, {0.5, 2},
                    {32, 1});
}

TEST(Transcendental, PowersOfZeroAreThoseOfNumPy) {
  EXPECT_TRUE(holds(ts::pow(make<Complex128>({3}, {0, 0, 0}), make<Complex128>({3}, {0, 1, 3})), {3}, {1, 0, 0}));
}

TEST(Transcendental, PowersOfIntegers) {
  for (const Op& op : {BINARY(pow, int64_t, int64_t), BINARY(pow, uint16_t, uint16_t), BINARY(pow, int8_t, int8_t)}) {
    const auto formula = [&](Value base, Value exponent) {
      if (exponent.real() < 0 && std::abs(base) != 1) return Value(0);
      Value result = 1;
      for (uint64_t step = 0; step < bits_of(std::abs(exponent)); ++step) result = times(result, base, op.result_type);
      return result;
    };
    check_elementwise(op, formula, {.low = -5, .high = 25});
  }
}

}  // namespace
}  // namespace tenspan_test
