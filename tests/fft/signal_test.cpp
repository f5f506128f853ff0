// Short-time spectra and convolutions, in any space.

#include <cmath>
#include <numbers>

#include "support/check.hpp"
#include "tenspan/fft.hpp"

namespace tenspan_test {
namespace {

namespace fft = tenspan::fft;

TEST(ShortTime, FindsAToneAndGivesItBack) {
  const auto tone = ts::cos(ts::arange<double, Space>(100) * (std::numbers::pi / 4)) * 3;
  const fft::ShortTimeOptions options{.rate = 800, .segment = 16, .overlap = 12};
  const auto [frequencies, times, spectrum] = fft::stft(tone, options);
  ASSERT_EQ(spectrum.shape(), (ts::Shape{9, 26}));
  EXPECT_TRUE(holds(ts::abs(spectrum.slice(ts::whole, 10)), {9}, {0, 0.75, 1.5, 0.75, 0, 0, 0, 0, 0}, {64, 3}));
  EXPECT_TRUE(holds(frequencies.slice(2), {}, {100}, {2}));
  EXPECT_TRUE(holds(times.slice(10), {}, {0.05}, {2}));
  EXPECT_TRUE(matches(fft::istft(spectrum, options), read(tone), {16, 3}));
}

TEST(ShortTime, PadsASignalThatIsShorterThanASegment) {
  const fft::ShortTimeOptions options{.segment = 8};
  const auto signal = make<double>({2}, {1, 2});
  EXPECT_TRUE(holds(fft::istft(fft::stft(signal, options).spectrum, options), {4}, {1, 2, 0, 0}, {16, 2}));
  EXPECT_ERROR(ShapeError, fft::stft(signal, signal, options), "stft", "window of 2", "segments of 8");
  EXPECT_ERROR(ValueError, fft::stft(signal, signal * 0), "stft", "sum is 0");
  EXPECT_ERROR(ValueError, fft::stft(signal, {.rate = 0}), "stft", "rate");
}

TEST(Windows, StayFiniteForAnyBeta) {
  EXPECT_TRUE(holds(fft::kaiser<double, Space>(3, 1e6), {3}, {0, 1, 0}));
  EXPECT_ERROR(ValueError, fft::kaiser(3, NAN), "kaiser", "beta");
  EXPECT_ERROR(ShapeError, fft::hann(-1), "hann");
  EXPECT_ERROR(ValueError, fft::fftfreq(4, 0), "fftfreq", "spacing of 0");
}

Array plain_convolution(const Array& a, const Array& b) {
  Values sums(a.values.size() + b.values.size() - 1);
  for (std::size_t first = 0; first < a.values.size(); ++first) {
    for (std::size_t second = 0; second < b.values.size(); ++second)
      sums[first + second] += a.values[first] * b.values[second];
  }
  return Array(sums);
}

template <class T>
void check_convolution(Random& random, int64_t first, int64_t second) {
  const Array a = random.array(dtype_of<T>, {first}, whole_numbers);
  const Array b = random.array(dtype_of<T>, {second}, whole_numbers);
  check(random, make_op<T, T, T>(CALL(convolve, ts::ConvolveMode::full, ts::ConvolveMethod::quickest)), {a, b},
        plain_convolution(a, b), {16, 16 * static_cast<Real>(std::min(first, second))});
}

TEST(Convolve, AgreesWithAPlainLoop) {
  for_trials("short", 6, [](Random& random) {
    check_convolution<double>(random, random.between(1, 90), random.between(1, 20));
    check_convolution<int32_t>(random, random.between(1, 20), random.between(1, 90));
  });
  Random random(3);
  check_convolution<double>(random, 400, 300);
}

TEST(Convolve, KeepsIntegersExactAtAnyLength) {
  const auto sums = ts::convolve(ts::full<int32_t, Space>({400}, 2'001), ts::full<int32_t, Space>({300}, 1'001),
                                 ts::ConvolveMode::valid);
  EXPECT_EQ(ts::to_vector(sums), std::vector<int32_t>(101, 300 * 2'001 * 1'001));
}

TEST(Correlate, TakesItsMiddleAsNumPyDoes) {
  const auto longer = make<double>({3}, {1, 2, 4});
  const auto shorter = make<double>({2}, {1, 10});
  EXPECT_TRUE(holds(ts::correlate(longer, shorter, ts::ConvolveMode::same), {3}, {10, 21, 42}));
  EXPECT_TRUE(holds(ts::correlate(shorter, longer, ts::ConvolveMode::same), {3}, {42, 21, 10}));
  EXPECT_ERROR(ShapeError, ts::correlate(longer, shorter.slice(ts::range(0, 0))), "correlate", "(0,)");
}

}  // namespace
}  // namespace tenspan_test
