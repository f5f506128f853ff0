// The quantised ops and layers against plain loops. tests/onnx has their operators against ONNX's reference.

#include <cmath>
#include <random>
#include <vector>

#include "support/check.hpp"
#include "tenspan/nn/quantized_layers.hpp"
#include "tenspan/nn/quantized_ops.hpp"
#include "tenspan/ops/create.hpp"

namespace tenspan_test {
namespace {

namespace nn = ts::nn;
using std::int8_t;
using std::uint8_t;

class Draws {
 public:
  int64_t between(int64_t low, int64_t high) { return low + static_cast<int64_t>(engine_() % (high - low + 1)); }

  /// Spread like trained weights, evenly, or at the two ends, since each of those is packed in its own way.
  template <class Q>
  ts::Tensor<Q> bytes(const ts::Shape& shape, int64_t kind = 1) {
    auto tensor = ts::empty<Q>(shape);
    for (Q& value : tensor) {
      const int64_t bell = between(-28, 28) + between(-28, 28) + between(-28, 28) + between(-20, 20);
      const int64_t centred = kind == 0 ? bell : kind == 1 ? between(-128, 127) : between(0, 1) * 255 - 128;
      value = static_cast<Q>(std::is_signed_v<Q> ? centred : centred + 128);
    }
    return tensor;
  }

 private:
  std::mt19937_64 engine_{5};
};

template <class A>
auto listed(const A& tensor) {
  return std::vector<ts::element_t<A>>(tensor.begin(), tensor.end());
}

template <class T>
ts::Tensor<T> line_of(std::initializer_list<T> values) {
  auto tensor = ts::empty<T>({std::ssize(values)});
  std::ranges::copy(values, tensor.data());
  return tensor;
}

template <class Q, class W>
std::vector<std::int32_t> plain_sums(const ts::Tensor<Q>& x, Q zero, const ts::Tensor<W>& w, const ts::Tensor<W>& zeros,
                                     const nn::ConvOptions& options, const ts::Shape& result) {
  std::vector<std::int32_t> sums;
  for (int64_t index = 0; index < result[0] * result[1] * result[2] * result[3]; ++index) {
    const int64_t column = index % result[3], row = index / result[3] % result[2];
    const int64_t output = index / result[3] / result[2] % result[1], image = index / result[3] / result[2] / result[1];
    const int64_t inputs = w.extent(1), first = output / (result[1] / options.groups) * inputs;
    std::int32_t sum = 0;
    for (int64_t tap = 0; tap < w.extent(2) * w.extent(3); ++tap) {
      const int64_t down = tap / w.extent(3), across = tap % w.extent(3);
      const int64_t at_row = row * options.stride[0] + down * options.dilation[0] - options.padding[0];
      const int64_t at_column = column * options.stride[1] + across * options.dilation[1] - options.padding[1];
      if (at_row < 0 || at_row >= x.extent(2) || at_column < 0 || at_column >= x.extent(3) || inputs == 0) continue;
      const Q* const pixel = &x(image, first, at_row, at_column);
      const W* const weights = &w(output, 0, down, across);
      for (int64_t input = 0, step = x.stride(1), taps = w.stride(1), shift = +zeros(output); input < inputs; ++input)
        sum += static_cast<std::int32_t>((pixel[input * step] - zero) * (weights[input * taps] - shift));
    }
    sums.push_back(sum);
  }
  return sums;
}

/// The input has its channels last.
template <class Q, class W>
void expect_exact_conv(Draws& draws, const ts::Shape& input, const ts::Shape& weight, const nn::ConvOptions& options) {
  SCOPED_TRACE(ts::to_string(input) + " by " + ts::to_string(weight));
  const int64_t kind = draws.between(0, 2);
  const ts::Tensor<Q> x = draws.bytes<Q>({input[0], input[2], input[3], input[1]}, draws.between(1, 2)).moveaxis(-1, 1);
  const ts::Tensor<W> w = draws.bytes<W>(weight, kind);
  ts::Tensor<W> zeros = draws.bytes<W>({weight[0]}, kind);
  if (draws.between(0, 1) == 0) std::fill_n(zeros.data(), weight[0], std::is_signed_v<W> ? 0 : 128);
  const Q zero = draws.bytes<Q>({1})(0);
  const nn::QuantizedConv layer({w, {}, zeros}, {}, options);
  const ts::Tensor<std::int32_t> sums = layer.sums(x, zero);
  const std::vector<std::int32_t> expected = plain_sums(x, zero, w, zeros, options, sums.shape());
  EXPECT_TRUE(listed(sums) == expected);
  EXPECT_TRUE(listed(layer.sums(ts::clone(x), zero)) == expected);
}

TEST(QuantizedConv, HasExactSumsForAnyWindow) {
  Draws draws;
  for (int round = 0; round < 150; ++round) {
    const auto two = [&](int64_t low, int64_t high) {
      return ts::Shape{draws.between(low, high), draws.between(low, high)};
    };
    const bool is_depthwise = round % 3 == 0;
    const nn::ConvOptions options{two(1, round % 5 == 0 ? 7 : 2), two(0, 3), two(0, 3), two(1, round % 2 == 0 ? 1 : 4),
                                  is_depthwise ? draws.between(2, 70) : draws.between(1, 2)};
    const ts::Shape kernel = two(1, 4);
    const int64_t inputs = is_depthwise ? 1 : draws.between(0, 20), outputs = is_depthwise ? 1 : draws.between(1, 70);
    const ts::Shape input{draws.between(1, 2), options.groups * inputs,
                          kernel[0] * options.dilation[0] + draws.between(0, 5),
                          kernel[1] * options.dilation[1] + draws.between(0, round % 16 == 0 ? 200 : 9)};
    const auto check = round % 4 < 2 ? &expect_exact_conv<uint8_t, int8_t> : &expect_exact_conv<int8_t, uint8_t>;
    check(draws, input, ts::Shape{options.groups * outputs, inputs}.joined(kernel), options);
  }
}

TEST(QuantizedConv, HasExactSumsByWinogradsMethod) {
  Draws draws;
  for (int round = 0; round < 12; ++round) {
    const int64_t inputs = draws.between(16, 40);
    expect_exact_conv<uint8_t, int8_t>(draws,
                                       {1, inputs, draws.between(13, 30), draws.between(13, round < 2 ? 90 : 20)},
                                       {draws.between(16, round < 2 ? 20 : 70), inputs, 3, 3},
                                       {{1, 1}, {draws.between(0, 2), 1}, {1, draws.between(0, 2)}, {1, 1}});
  }
}

TEST(QuantizedConv, LeavesWinogradsMethodWhereItsSumsWouldWrap) {
  for (const int64_t inputs : {227, 228}) {
    const auto x = ts::full<uint8_t>({1, inputs, 14, 14}, 0);
    const auto sums = nn::QuantizedConv({ts::full<int8_t>({16, inputs, 3, 3}, -128)}).sums(x, 255);
    EXPECT_TRUE(listed(sums) == std::vector<std::int32_t>(16 * 12 * 12, static_cast<int>(255 * 128 * 9 * inputs)));
  }
}

TEST(QuantizedLinear, NeverSaturates) {
  const auto x = ts::full<uint8_t>({4}, 255);
  const auto weight = line_of<int8_t>({127, -128}).unsqueeze(1).broadcast_to({2, 4});
  EXPECT_EQ(listed(nn::QuantizedLinear({weight}).sums(x)), (std::vector{129540, -130560}));
  EXPECT_EQ(listed(nn::QuantizedLinear({weight, {}, line_of<int8_t>({-20})}).sums(x, 5)),
            (std::vector{147000, -108000}));
}

// An input that is 255 just where one output's weights are positive, or negative, is the worst for that output.
TEST(QuantizedLinear, IsExactForTheWorstInputsOfItsWeights) {
  Draws draws;
  for (const int64_t inputs : {7, 384, 1100}) {
    ts::Tensor<int8_t> w = draws.bytes<int8_t>({37, inputs}, 0);
    for (int64_t outlier = 0; outlier < inputs / 8; ++outlier)
      w(draws.between(0, 36), draws.between(0, inputs - 1)) = draws.bytes<int8_t>({1}, 2)(0);
    auto x = ts::empty<uint8_t>({74, inputs});
    for (int64_t index = 0; index < x.size(); ++index)
      x.data()[index] = (w.data()[index % w.size()] > 0) == (index < w.size()) ? 255 : 0;
    std::vector<std::int32_t> expected(74 * 37);
    for (int64_t index = 0; index < 74 * 37 * inputs; ++index)
      expected[index / inputs] += x.data()[index / w.size() * inputs + index % inputs] * w.data()[index % w.size()];
    EXPECT_TRUE(listed(nn::QuantizedLinear({w}).sums(x)) == expected);
    EXPECT_TRUE(listed(nn::QuantizedMatMul({w.transpose()}).sums(x)) == expected);
  }
}

TEST(QuantizedLinear, ScalesAddsActivatesAndRounds) {
  Draws draws;
  const ts::Tensor<int8_t> w = draws.bytes<int8_t>({75, 30}, 0);
  const ts::Tensor<uint8_t> x = draws.bytes<uint8_t>({2, 31, 30});
  auto scales = ts::empty<float>({75}), bias = ts::empty<float>({75});
  for (float& scale : scales) scale = static_cast<float>(draws.between(1, 4)) / 1024;
  for (float& term : bias) term = static_cast<float>(draws.between(-40, 40)) / 8;
  for (const double slope : {1.0, 0.0, 0.25}) {
    const auto activation = slope == 1   ? nn::Activation()
                            : slope == 0 ? nn::Activation::relu()
                                         : nn::Activation::leaky_relu(slope);
    const nn::QuantizedLinear layer({w, scales}, bias, {activation});
    const std::vector<std::int32_t> sums = listed(layer.sums(x, 120));
    std::vector<float> reals;
    std::vector<int8_t> bytes;
    for (int64_t index = 0; index < std::ssize(sums); ++index) {
      const double real = sums[index] * 0.5 * scales(index % 75) + bias(index % 75);
      reals.push_back(static_cast<float>(real < 0 ? real * slope : real));
      bytes.push_back(static_cast<int8_t>(std::clamp(std::nearbyint(reals.back() * 4) + 3, -128.0F, 127.0F)));
    }
    EXPECT_TRUE(listed(layer(x, {0.5, 120})) == reals);
    auto strided = ts::empty<int8_t>({75, 31, 2}).transpose();
    layer(x, {0.5, 120}, ts::Quantization<int8_t>{0.25, 3}, ts::into(strided));
    EXPECT_TRUE(listed(strided) == bytes);
  }
}

TEST(QuantizedLayers, RefuseWhatDoesNotFit) {
  const auto w = ts::full<int8_t>({2, 3}, 1);
  EXPECT_ERROR(ShapeError, nn::QuantizedLinear({w}).sums(w.transpose()), "quantized_linear", "(3, 2)");
  EXPECT_ERROR(ShapeError, nn::QuantizedLinear({w, line_of<float>({1, 2, 3})}), "the scales", "(3,)");
  EXPECT_ERROR(TypeError, nn::QuantizedLinear({w, {}, line_of<uint8_t>({1})}), "int8", "uint8");
  EXPECT_ERROR(ShapeError, nn::QuantizedMatMul({w}).sums(w), "cannot multiply (2, 3) by (2, 3)");
}

TEST(Quantize, RoundsToEvenAndThenAdds) {
  const ts::Tensor<float> x = line_of<float>({1, 3, 5, -1, -3, 400, -400, NAN, INFINITY});
  const std::vector<int8_t> expected{3, 5, 5, 3, 1, 127, -128, -128, 127};
  const auto many = ts::quantize(x.broadcast_to({20, 9}), ts::Quantization<int8_t>{2, 3});
  for (int64_t row = 0; row < 20; ++row) EXPECT_TRUE(listed(many.slice(row)) == expected);
  EXPECT_EQ(listed(ts::dequantize(many.slice(0), {2, 3})), (std::vector<float>{0, 4, 4, 0, -4, 248, -262, -262, 248}));
  EXPECT_ERROR(ShapeError, ts::quantize(x, x, many.slice(0), {.block = 2}), "quantize", "(9,)", "(5,)");
}

TEST(Quantize, UndoesDequantizeAlongAnAxisAndInBlocks) {
  Draws draws;
  for (const int64_t block : {0, 1, 7, 100}) {
    const ts::Tensor<uint8_t> q = draws.bytes<uint8_t>({70, 45, 3}).transpose();
    const ts::Shape shape = block == 0 ? ts::Shape{45} : ts::Shape{3, (44 + block) / block, 70};
    const ts::Tensor<uint8_t> zeros = draws.bytes<uint8_t>(shape);
    auto scales = ts::empty<float>(shape);
    for (float& scale : scales) scale = static_cast<float>(draws.between(1, 99)) / 7;
    std::vector<float> expected;
    for (int64_t index = 0; index < q.size(); ++index) {
      const int64_t plane = index / 70 / 45, row = index / 70 % 45, column = index % 70;
      const int64_t entry = block == 0 ? row : (plane * shape[1] + row / block) * 70 + column;
      expected.push_back(static_cast<float>(q(plane, row, column) - zeros.data()[entry]) * scales.data()[entry]);
    }
    const ts::Tensor<float> reals = ts::dequantize(q, scales, zeros, {1, block});
    EXPECT_TRUE(listed(reals) == expected);
    EXPECT_TRUE(listed(ts::quantize(reals, scales, zeros, {1, block})) == listed(q));
  }
}

TEST(Quantize, SpansZeroAndTheValuesDynamically) {
  auto x = ts::full<float>({5000}, 1);
  x(77) = -5, x(4999) = 46, x(130) = NAN;
  EXPECT_EQ(ts::dynamic_quantization(x).scale, 0.2F);
  EXPECT_EQ(+ts::dynamic_quantization(x).zero_point, 25);
  EXPECT_EQ(ts::dynamic_quantization(x.slice(ts::range(0, 70))).scale, 1.0F / 255);
}

TEST(QuantizedOps, AddMultiplyLookUpAndPool) {
  Draws draws;
  const ts::Tensor<int8_t> a = draws.bytes<int8_t>({1, 4, 6, 70}), b = draws.bytes<int8_t>({70});
  const ts::Tensor<uint8_t> table = draws.bytes<uint8_t>({256});
  const auto sums = nn::quantized_add(a, {0.5, 3}, b, {0.25, -7}, {0.5, 1});
  const auto products = nn::quantized_multiply(a, {0.5, 3}, b, {0.25, -7}, {8, 1});
  const auto found = nn::look_up(a, table);
  const auto rounded = [](double steps) { return std::clamp(std::nearbyint(steps) + 1, -128.0, 127.0); };
  for (int64_t index = 0; index < a.size(); ++index) {
    const double left = a.data()[index] - 3, right = b(index % 70) + 7;
    EXPECT_EQ(sums.data()[index], rounded(left + right / 2));
    EXPECT_EQ(products.data()[index], rounded(left * right / 64));
    EXPECT_EQ(found.data()[index], table(static_cast<uint8_t>(a.data()[index])));
  }
  const auto largest =
      nn::quantized_max_pool(a.moveaxis(-1, 1), {.kernel = {1, 3}, .stride = {1, 2}, .padding = {0, 1}});
  for (int64_t index = 0; index < largest.size(); ++index) {
    const int64_t channel = index % 70, column = index / 70 % 3, row = index / 210;
    const auto at = [&](int64_t place) { return a(0, row, std::max<int64_t>(place, 0), channel); };
    EXPECT_EQ(largest(0, channel, row, column), std::max({at(2 * column - 1), at(2 * column), at(2 * column + 1)}));
  }
}

}  // namespace
}  // namespace tenspan_test
