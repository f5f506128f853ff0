// The Fourier transform's loops, through every radix, every way of moving lines, and every way of splitting one.

#include "support/plain_fourier.hpp"
#include "tenspan/cpu/fft/sliding.hpp"

namespace tenspan_test {
namespace {

template <class T>
class FourierLoops : public testing::Test {
 protected:
  static void check_lines(Random& random, int64_t lines, int64_t length, Arrangement arrangement) {
    SCOPED_TRACE(std::to_string(lines) + " lines of " + std::to_string(length));
    random.vary_every_axis();
    FourierOps<T>(length).for_each(
        random, {lines}, [&](const Op& op, const Array& input, const Array& expected, const Accuracy& accuracy) {
          check_arranged(random, op, {input}, {arrangement, arrangement}, expected, accuracy);
        });
  }
};
using SignalTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(FourierLoops, SignalTypes, );

TYPED_TEST(FourierLoops, TransformGroupsOfRowsAndOfColumns) {
  Random random(1);
  for (const int64_t length : {1, 2, 15, 22, 28, 48}) {
    for (const auto arrangement : {Arrangement::row_major, Arrangement::column_major, Arrangement::spread})
      this->check_lines(random, length == 48 ? 16 : 19, length, arrangement);
  }
}

TYPED_TEST(FourierLoops, TransformSingleLines) {
  Random random(2);
  for (const int64_t length : {105, 128, 131, 262, 360, 512})
    this->check_lines(random, 1, length, Arrangement::row_major);
  this->check_lines(random, 1, 70, Arrangement::spread);
}

TYPED_TEST(FourierLoops, TransformLinesThatShareTheirRoom) {
  Random random(3);
  this->check_lines(random, 3, 262, Arrangement::row_major);
  this->check_lines(random, 11, 131, Arrangement::column_major);
  this->check_lines(random, 2, 262, Arrangement::spread);
}

TYPED_TEST(FourierLoops, TransformALongLineWithFactoredTwiddles) {
  using Pair = std::complex<TypeParam>;
  constexpr int64_t length = 20'160;
  constexpr int64_t place = 12'347;
  const auto impulse = ts::zeros<Pair>({length});
  impulse(place) = 1;
  const auto spectrum = ts::fft::fft(impulse);
  for (int64_t frequency = 0; frequency < length; frequency += 7 + frequency % 5) {
    const auto expected =
        std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(frequency * place % length) / length);
    ASSERT_LT(std::abs(std::complex<double>(spectrum(frequency)) - expected),
              12 * std::numeric_limits<TypeParam>::epsilon())
        << frequency;
  }
}

TYPED_TEST(FourierLoops, SlideWeightsOverEveryRemainder) {
  const auto samples = ts::square(ts::arange<TypeParam>(300));
  const TypeParam weights[] = {1, -2, 1};
  for (const int64_t count : {1, 17, 128, 157, 298}) {
    const auto sums = ts::zeros<TypeParam>({count});
    ts::detail::slide_weights(sums.data(), count, samples.data(), weights, 3);
    EXPECT_EQ(ts::to_vector(sums), std::vector<TypeParam>(static_cast<std::size_t>(count), 2));
  }
}

}  // namespace
}  // namespace tenspan_test
