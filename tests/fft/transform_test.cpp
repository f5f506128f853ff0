// The transforms' options, outputs and refusals, in any space.

#include "support/plain_fourier.hpp"
#include "tenspan/fft.hpp"

namespace tenspan_test {
namespace {

namespace fft = tenspan::fft;
using Pair = std::complex<double>;
constexpr Accuracy rounded{.ulps = 16, .scale = 8};

template <class T>
void check_on_any_views(Random& random) {
  const Integers batch = random.one_in(2) ? random.small_shape() : Integers{random.between(1, 20)};
  FourierOps<T>(random.between(1, 40))
      .for_each(random, batch, [&](const Op& op, const Array& input, const Array& expected, const Accuracy& accuracy) {
        check(random, op, {input}, expected, accuracy);
      });
}

TEST(Fourier, AgreesWithTheDefinitionOnAnyViews) {
  for_trials("float", 12, check_on_any_views<float>);
  for_trials("double", 12, check_on_any_views<double>);
}

TEST(Fourier, PadsAndScalesAsTold) {
  const fft::Options options{.length = 4, .norm = fft::Norm::ortho};
  const auto spectrum = fft::rfft(make<double>({2}, {2, 4}), options);
  EXPECT_TRUE(holds(spectrum, {3}, {3, {1, -2}, -1}, rounded));
  EXPECT_TRUE(holds(fft::irfft(spectrum, options), {4}, {2, 4, 0, 0}, rounded));
  EXPECT_TRUE(holds(fft::fft(spectrum, {.length = 1, .norm = fft::Norm::forward}), {1}, {3}, rounded));
}

TEST(Fourier, TakesSeveralAxes) {
  const auto a = make<double>({2, 1, 2}, {1, 2, 4, 8});
  EXPECT_TRUE(holds(fft::fftn(a), {2, 1, 2}, {15, -5, -9, 3}, rounded));
  EXPECT_TRUE(holds(fft::fft2(a), {2, 1, 2}, {3, -1, 12, -4}, rounded));
  EXPECT_TRUE(holds(fft::ifft2(a, {.axes = {0, 1}}), {2, 1, 2}, {2.5, 5, -1.5, -3}, rounded));
  EXPECT_TRUE(holds(fft::ifftn(a, {.shape = {1}}), {2, 1, 1}, {1, 4}, rounded));
  EXPECT_TRUE(holds(fft::irfftn(fft::rfftn(a)), {2, 1, 2}, {1, 2, 4, 8}, rounded));
  EXPECT_TRUE(
      holds(fft::irfft2(fft::rfft2(a, {.shape = {1, 3}}), {.shape = {1, 3}}), {2, 1, 3}, {1, 2, 0, 4, 8, 0}, rounded));
}

TEST(Fourier, WritesSeveralAxesIntoAnyOutput) {
  Random random(4);
  check(random, make_op<Pair, Pair>("fft2", [](const auto& out, const auto& a) { return fft::fft2(a, {}, out); }),
        {{{2, 2}, {1, 2, 4, 8}}}, {{2, 2}, {15, -5, -9, 3}}, rounded);
}

TEST(Fourier, GivesTheRealSpectrumOfAHermitianSignal) {
  const auto half = make<Pair>({3}, {1, {2, 1}, 3});
  EXPECT_TRUE(holds(fft::hfft(half), {4}, {8, 0, 0, -4}, rounded));
  EXPECT_TRUE(holds(fft::ihfft(fft::hfft(half)), {3}, {1, {2, 1}, 3}, rounded));
}

TEST(Fourier, TakesIntegersAsDoubles) {
  const Tensor<Pair> spectrum = fft::rfft(make<int32_t>({3}, {1, 1, 1}), {.length = 4});
  EXPECT_TRUE(holds(spectrum, {3}, {3, {0, -1}, 1}, rounded));
}

TEST(Fourier, RefusesWhatHasNoTransform) {
  const auto a = make<double>({2, 0}, {});
  EXPECT_EQ(fft::fft(a, {.axis = 0}).shape(), a.shape());
  EXPECT_TRUE(holds(fft::fft(a, {.length = 1}), {2, 1}, {0, 0}));
  EXPECT_ERROR(ShapeError, fft::fft(a), "fft", "along axis 1 is 0");
  EXPECT_ERROR(ShapeError, fft::rfft(a, {.length = -3}), "rfft", "-3");
  EXPECT_ERROR(ShapeError, fft::irfft(make<Pair>({1}, {1})), "irfft", "give a length");
  EXPECT_ERROR(ShapeError, fft::fft2(make<double>({1}, {1})), "fft2", "too few axes");
  EXPECT_ERROR(ShapeError, fft::fftn(a, {.shape = {2}, .axes = {0, 1}}), "one length for each");
  EXPECT_ERROR(IndexError, fft::ifft(a, {.axis = 2}), "ifft", "axis 2");
}

TEST(Cosines, AgreeWithTheDefinitionAndInvertEachOther) {
  for_trials("dct", 8, [](Random& random) {
    const int64_t length = random.between(1, 20);
    const Array signal = random.array(DType::float64, {length, 3});
    Values sums(signal.values.size());
    for (int64_t at = 0; at < 3 * length; ++at) {
      for (int64_t index = 0; index < length; ++index) {
        const int64_t frequency = at / 3;
        const Real angle =
            std::numbers::pi_v<Real> * static_cast<Real>(frequency * (2 * index + 1)) / static_cast<Real>(2 * length);
        sums.data()[at] += 2 * std::cos(angle) * signal.values.data()[3 * index + at % 3];
      }
    }
    const Array cosines{signal.shape, sums};
    check(random,
          make_op<double, double>("dct", [](const auto& out, const auto& a) { return fft::dct(a, {.axis = 0}, out); }),
          {signal}, cosines, {16, 320});
    check(
        random,
        make_op<double, double>("idct", [](const auto& out, const auto& a) { return fft::idct(a, {.axis = 0}, out); }),
        {cosines}, signal, rounded);
  });
}

}  // namespace
}  // namespace tenspan_test
