// The layers' kernels, whose tiles and switches depend on the registers, and the memory that they keep.

#include "nn/windows.hpp"
#include "tenspan/nn/conv.hpp"
#include "tenspan/nn/linear.hpp"

namespace tenspan_test {
namespace {

void expect_conv(Random& random, const Sliding& window, int64_t groups, int64_t inputs, int64_t outputs,
                 const Accuracy& accuracy = {}, Real low = -infinite, Real high = infinite) {
  const Array input = random.array(DType::float32, images(1, groups * inputs, window.input), whole_numbers);
  const Array weight = random.array(DType::float32, images(groups * outputs, inputs, window.kernel), whole_numbers);
  const Array bias = random.array(DType::float32, {groups * outputs});
  const auto activation = low > -infinite ? nn::Activation::clip(double(low), double(high)) : nn::Activation();
  const nn::Conv<float> layer(placed(random, weight), placed(random, bias),
                              {window.stride, window.before, window.after, window.dilation, groups, activation});
  Array expected = convolved(input, weight, bias, window, groups);
  for (Value& value : expected.values) value = std::clamp(value.real(), low, high);
  for (const auto& given : {make<float>(input.shape, input.values), channels_last(input)}) {
    const auto result = layer(given);
    EXPECT_TRUE(matches(result, expected, accuracy));
    const AllocationWatch watch;
    layer(given, ts::into(result));
    EXPECT_EQ(watch.count(), 0);
  }
}

TEST(LayerKernels, ConvolveFewAndManyChannels) {
  for_trials("conv", 12, [](Random& random) {
    const Sliding window(random, random.between(1, 2), 40);
    expect_conv(random, window, 1, random.between(1, 10), random.between(1, 70));
    expect_conv(random, window, random.between(2, 70), 1, 1);
  });
}

TEST(LayerKernels, ClipWhileNeighboursShareTheirLoads) {
  for_trials("sliding", 12, [](Random& random) {
    Sliding window(random, 2, 0);
    window.kernel = {random.between(1, 3), 2 * random.between(1, 3) + 1};
    window.stride = window.dilation = {1, 1};
    window.before = window.after = {window.kernel[0] / 2, random.between(0, 3)};
    window.input = random.one_in(4) ? Integers{2, 700} : Integers{random.between(3, 9), random.between(7, 30)};
    const Real high = random.one_in(2) ? 6 : infinite;
    expect_conv(random, window, random.between(8, 40), 1, 1, {}, -2, high);
    expect_conv(random, window, 1, random.between(1, 3), random.one_in(2) ? 8 : random.between(1, 20), {}, -2, high);
  });
}

TEST(LayerKernels, ADepthwiseStencilPadsRowsOfAnyWidth) {
  Random random(1);
  Sliding window(random, 2, 0);
  window.kernel = {3, 3};
  window.stride = window.dilation = {1, 1};
  for (const int64_t width : {4, 5, 8, 9, 16, 17, 32, 33, 50, 700}) {
    window.input = {random.between(3, 11), width};
    for (const auto& [before, after] : {std::pair(1, 1), std::pair(0, 2), std::pair(1, 0), std::pair(1, 2)}) {
      window.before = {random.between(0, 3), before};
      window.after = {random.between(0, 3), after};
      expect_conv(random, window, 2, 1, 1);
    }
  }
}

TEST(LayerKernels, ADepthwiseStencilReadsAFlippedViewOfDoubles) {
  Random random(2);
  Sliding window(random, 3, 0);
  window.input = {2, 6, 19};
  window.kernel = {1, 3, 3};
  window.stride = window.dilation = {1, 1, 1};
  window.before = window.after = {0, 1, 1};
  const Array input = random.array(DType::float64, images(1, 2, window.input), whole_numbers);
  const Array weight = random.array(DType::float64, images(2, 1, window.kernel), whole_numbers);
  const Array bias = random.array(DType::float64, {2}, whole_numbers);
  const nn::Conv<double> layer(
      make<double>(weight.shape, weight.values), make<double>(bias.shape, bias.values),
      {window.stride, window.before, window.after, window.dilation, 2, nn::Activation::relu()});
  const auto flipped = ts::empty<double>({1, 2, 2, 6, 19}).flip({3});
  ts::copy(make<double>(input.shape, input.values), ts::into(flipped));
  Array expected = convolved(input, weight, bias, window, 2);
  for (Value& value : expected.values) value = std::max(value.real(), decltype(value.real()){0});
  EXPECT_TRUE(matches(layer(flipped), expected));
}

TEST(LayerKernels, WinogradsMethodKeepsFiveDigits) {
  for_trials("winograd", 2, [](Random& random) {
    Sliding window(random, 2, 0);
    window.kernel = {3, 3};
    window.stride = window.dilation = window.before = window.after = {1, 1};
    window.input = {random.between(10, 13), random.between(10, 13)};
    expect_conv(random, window, 1, random.between(16, 19), random.between(16, 35), {.ulps = 64, .scale = 512});
  });
}

// Each output is held to the size of its own terms, whatever lies beside its window or in channels that it ignores.
TEST(LayerKernels, WinogradsMethodKeepsOutliersInTheirWindows) {
  for_trials("outliers", 8, [](Random& random) {
    Sliding window(random, 2, 0);
    window.kernel = {3, 3};
    window.stride = window.dilation = {1, 1};
    window.before = window.after = {random.between(0, 2), random.between(1, 2)};
    window.input = {random.between(12, 15), random.between(10, 13)};
    const int64_t inputs = random.between(16, 18);
    const int64_t plane = size_of(window.input);
    Array input = random.array(DType::float32, images(1, inputs, window.input), {0.5, 1});
    Array weight = random.array(DType::float32, images(random.one_in(4) ? 70 : 17, inputs, window.kernel), {0.5, 1});
    for (const Real outlier : {Real(0x1p10), Real(0x1p16), Real(0x1p40), infinite})
      input.values[random.between(plane, input.size() - 1)] = outlier;
    for (int64_t at = 0; at < plane; ++at) input.values[at] *= 0x1p30;
    std::fill_n(weight.values.begin(), 9, 0);
    if (random.one_in(4)) weight.values[9] = 0x1p30;
    const nn::Conv<float> layer(placed(random, weight), {window.stride, window.before, window.after});
    const Array expected = convolved(input, weight, zeros({weight.shape[0]}), window, 1);
    EXPECT_TRUE(matches(layer(placed(random, input)), expected, {.ulps = 1024}));
  });
}

TEST(LayerKernels, ALinearLayerOfEachHeightIsAProduct) {
  Random random(1);
  const auto weight = placed(random, random.array(DType::float32, {141, 1030}, whole_numbers));
  const auto input = placed(random, random.array(DType::float32, {8, 1030}, whole_numbers));
  const nn::Linear<float> layer(weight);
  Array expected = zeros({0, 141});
  for (int64_t row = 0; row < 8; ++row) {
    for (int64_t output = 0; output < 141; ++output) {
      float sum = 0;
      for (int64_t at = 0; at < 1030; ++at) sum += input(row, at) * weight(output, at);
      expected.values.emplace_back(sum);
    }
    ++expected.shape[0];
    EXPECT_TRUE(matches(layer(input.slice(ts::range(0, row + 1))), expected));
  }
}

// AllocationWatch does not see these blocks, which come from the system.
TEST(Workspace, KeepsItsBlocksForTheNextCall) {
  if (TENSPAN_ADDRESS_SANITIZER != 0) GTEST_SKIP() << "no block is kept under AddressSanitizer";
  using ts::detail::Workspace;
  {
    const Workspace<int> outer("test", 1000);
    const Workspace<int> inner("test", 1 << 20);
    outer.data()[0] = 3;
    inner.data()[0] = 4;
  }
  const Workspace<int> outer("test", 10);
  const Workspace<int> inner("test", 1 << 20);
  EXPECT_EQ(outer.data()[0], 3);
  EXPECT_EQ(inner.data()[0], 4);
}

}  // namespace
}  // namespace tenspan_test
