// The expected strings are what NumPy 2.5 prints.

#include <gtest/gtest.h>

#include <cmath>
#include <iomanip>
#include <locale>
#include <sstream>

#include "support/view.hpp"
#include "tenspan/tenspan.hpp"

namespace tenspan_test {
namespace {

template <class T>
std::string printed(std::initializer_list<T> values, const ts::Shape& shape = {-1}) {
  return ts::to_string(ts::tensor<T, Space>({values.size()}, values).view(shape));
}

template <class T>
std::string alone(T value) {
  return printed({value}, {});
}

/// 0, 1, 2 and so on in row-major order.
Tensor<int64_t> numbered(const Integers& shape) { return ts::arange<int64_t, Space>(size_of(shape)).view(shape); }

TEST(Print, IntegersAndBools) {
  EXPECT_EQ(printed<bool>({true, false}), "[ True False]");
  EXPECT_EQ(printed<bool>({true, true}), "[ True  True]");
  EXPECT_EQ(printed<std::int8_t>({-128, 5, 65}), "[-128    5   65]");
  EXPECT_EQ(printed<std::uint8_t>({0, 255}), "[  0 255]");
  EXPECT_EQ(printed<std::int64_t>({INT64_MIN, 1}), "[-9223372036854775808                    1]");
  EXPECT_EQ(printed<std::uint64_t>({UINT64_MAX, 0}), "[18446744073709551615                    0]");
}

TEST(Print, FloatsLineUpTheirPoints) {
  EXPECT_EQ(printed<double>({1, 2.5, -30.125}), "[  1.      2.5   -30.125]");
  EXPECT_EQ(printed<double>({0, -0.0}), "[ 0. -0.]");
  EXPECT_EQ(printed<double>({0.123456789012, 1}), "[0.12345679 1.        ]");
  EXPECT_EQ(printed<float>({0.1F, 0.25F, 100}), "[  0.1    0.25 100.  ]");
  EXPECT_EQ(printed<ts::float16>({0.1, 3.14}), "[0.1  3.14]");
  EXPECT_EQ(printed<double>({1, 1000}), "[   1. 1000.]");
  EXPECT_EQ(printed<double>({1.5, 2, 3, -4.25}, {2, 2}),
            "[[ 1.5   2.  ]\n"
            " [ 3.   -4.25]]");
}

TEST(Print, WideRangesGetExponents) {
  EXPECT_EQ(printed<double>({1, 1001}), "[1.000e+00 1.001e+03]");
  EXPECT_EQ(printed<double>({1e-05, 2.5e-05}), "[1.0e-05 2.5e-05]");
  EXPECT_EQ(printed<double>({100000000.0, 0}), "[1.e+08 0.e+00]");
  EXPECT_EQ(printed<double>({1e-300, -15000000000.0}), "[ 1.0e-300 -1.5e+010]");
  EXPECT_EQ(printed<float>({1000000.0F, 2000000.0F}), "[1.e+06 2.e+06]");
  EXPECT_EQ(printed<float>({0.0001F, 0.001F}), "[0.0001 0.001 ]");
  EXPECT_EQ(printed<float>({0.1F, 12345678000.0F}), "[1.0000000e-01 1.2345678e+10]");
  EXPECT_EQ(printed<ts::float16>({1000, 2000}), "[1.e+03 2.e+03]");
}

TEST(Print, NanAndInfinity) {
  EXPECT_EQ(printed<double>({NAN, 1}), "[nan  1.]");
  EXPECT_EQ(printed<float>({-INFINITY, INFINITY, 0.5F}), "[-inf  inf  0.5]");
  EXPECT_EQ(printed<double>({NAN}), "[nan]");
  EXPECT_EQ(printed<double>({INFINITY, 1e+20}), "[   inf 1.e+20]");
}

TEST(Print, Complex) {
  EXPECT_EQ(printed<std::complex<float>>({{1.0F, 2.0F}, {-0.5F, -0.25F}}), "[ 1. +2.j   -0.5-0.25j]");
  EXPECT_EQ(printed<std::complex<double>>({{NAN, INFINITY}, {1e-09, 1.0}}), "[   nan+infj 1.e-09 +1.j]");
}

TEST(Print, ScalarsShowAllTheirDigits) {
  EXPECT_EQ(alone<bool>(true), "True");
  EXPECT_EQ(alone<std::int8_t>(-3), "-3");
  EXPECT_EQ(alone<double>(2), "2.0");
  EXPECT_EQ(alone<double>(0.30000000000000004), "0.30000000000000004");
  EXPECT_EQ(alone<double>(1e+16), "1e+16");
  EXPECT_EQ(alone<float>(0.1F), "0.1");
  EXPECT_EQ(alone<float>(1e-05F), "1e-05");
  EXPECT_EQ(alone<float>(-INFINITY), "-inf");
  EXPECT_EQ(alone<ts::float16>(0.1), "0.1");
  EXPECT_EQ(alone<ts::float16>(1000), "1e+03");
  EXPECT_EQ(alone<ts::float16>(6e-05), "6e-05");
  EXPECT_EQ(alone<std::complex<double>>({1.5, -2.0}), "(1.5-2j)");
  EXPECT_EQ(alone<std::complex<double>>({0.0, 2.0}), "2j");
  EXPECT_EQ(alone<std::complex<double>>({100000.0, 1.0}), "(100000+1j)");
  EXPECT_EQ(alone<std::complex<float>>({NAN, 0.0001F}), "(nan+1e-04j)");
}

TEST(Print, NestsAxes) {
  EXPECT_EQ(ts::to_string(numbered({2, 0})), "[]");
  EXPECT_EQ(ts::to_string(numbered({1, 1, 1})), "[[[0]]]");
  EXPECT_EQ(ts::to_string(numbered({2, 2, 3})),
            "[[[ 0  1  2]\n"
            "  [ 3  4  5]]\n"
            "\n"
            " [[ 6  7  8]\n"
            "  [ 9 10 11]]]");
  EXPECT_EQ(ts::to_string(numbered({2, 1, 1, 2})),
            "[[[[0 1]]]\n"
            "\n"
            "\n"
            " [[[2 3]]]]");
  EXPECT_EQ(ts::to_string(numbered({2, 3}).transpose().flip({0})),
            "[[2 5]\n"
            " [1 4]\n"
            " [0 3]]");
}

TEST(Print, WrapsLongRows) {
  EXPECT_EQ(ts::to_string(numbered({30})),
            "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n"
            " 24 25 26 27 28 29]");
  EXPECT_EQ(ts::to_string(numbered({2, 26})),
            "[[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n"
            "  24 25]\n"
            " [26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49\n"
            "  50 51]]");
}

TEST(Print, ShowsOnlyTheEdgesOfALargeTensor) {
  EXPECT_EQ(ts::to_string(numbered({1001})), "[   0    1    2 ...  998  999 1000]");
  EXPECT_EQ(ts::to_string(numbered({40, 30})),
            "[[   0    1    2 ...   27   28   29]\n"
            " [  30   31   32 ...   57   58   59]\n"
            " [  60   61   62 ...   87   88   89]\n"
            " ...\n"
            " [1110 1111 1112 ... 1137 1138 1139]\n"
            " [1140 1141 1142 ... 1167 1168 1169]\n"
            " [1170 1171 1172 ... 1197 1198 1199]]");
  EXPECT_EQ(ts::to_string(numbered({7, 1, 200})),
            "[[[   0    1    2 ...  197  198  199]]\n"
            "\n"
            " [[ 200  201  202 ...  397  398  399]]\n"
            "\n"
            " [[ 400  401  402 ...  597  598  599]]\n"
            "\n"
            " ...\n"
            "\n"
            " [[ 800  801  802 ...  997  998  999]]\n"
            "\n"
            " [[1000 1001 1002 ... 1197 1198 1199]]\n"
            "\n"
            " [[1200 1201 1202 ... 1397 1398 1399]]]");
  EXPECT_EQ(ts::to_string(numbered({2}).broadcast_to({1LL << 40, 2})),
            "[[0 1]\n"
            " [0 1]\n"
            " [0 1]\n"
            " ...\n"
            " [0 1]\n"
            " [0 1]\n"
            " [0 1]]");
}

template <class... Manipulators>
std::string streamed(const auto& tensor, Manipulators... manipulators) {
  std::ostringstream stream;
  (stream << ... << manipulators) << tensor;
  return stream.str();
}

// The expected digits are printf's, with %g, %f and %e.
TEST(Print, HonoursTheStreamsPrecisionAndNotation) {
  const auto values = make<double>({3}, {3.14159265358979, -12.5, 0.1});
  EXPECT_EQ(streamed(values, std::setprecision(3)), "[  3.14 -12.5    0.1 ]");
  EXPECT_EQ(streamed(values, std::setprecision(12)), "[  3.14159265359 -12.5             0.1          ]");
  EXPECT_EQ(streamed(values, std::fixed, std::setprecision(2)), "[  3.14 -12.50   0.10]");
  EXPECT_EQ(streamed(values, std::fixed), "[  3.141593 -12.500000   0.100000]");
  EXPECT_EQ(streamed(values, std::scientific, std::setprecision(1)), "[ 3.1e+00 -1.2e+01  1.0e-01]");
  EXPECT_EQ(streamed(values.slice(0), std::fixed, std::setprecision(1)), "3.1");
  EXPECT_EQ(streamed(make<double>({2}, {1e20, NAN}), std::fixed, std::setprecision(1)),
            "[100000000000000000000.0                     nan]");
  EXPECT_EQ(streamed(numbered({2}), std::fixed, std::setprecision(2)), "[0 1]");
  EXPECT_EQ(streamed(values, std::defaultfloat), ts::to_string(values));
}

TEST(Print, IgnoresTheStreamsLocale) {
  struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    std::string do_grouping() const override { return "\1"; }
  };
  std::ostringstream stream;
  stream.imbue(std::locale(stream.getloc(), new DecimalComma));
  stream << make<double>({1}, {123.25}) << ' ' << ts::DType::float64;
  EXPECT_EQ(stream.str(), "[123.25] float64");
}

}  // namespace
}  // namespace tenspan_test
