// Pooling, resizing, normalisation and activations.

#include <cmath>
#include <numbers>

#include "nn/windows.hpp"
#include "tenspan/nn.hpp"

namespace tenspan_test {
namespace {

constexpr Accuracy near_one{.ulps = 32, .scale = 1};

#define LAYER(name, ...)                                                   \
  make_op<float, float>(#name, [=](const auto& out, const auto& operand) { \
    return nn::name(operand, __VA_ARGS__ __VA_OPT__(, ) out);              \
  }).allocating_nothing_apart()

TEST(Pooling, MatchesItsDefinition) {
  for_trials("pool", is_device ? 12 : 50, [](Random& random) {
    const Sliding window(random, random.between(1, 3), is_device ? 6 : 40);
    const Array input = random.array(DType::float32, images(random.between(0, 2), random.between(1, 20), window.input));
    const nn::PoolOptions options{window.kernel,   window.stride, window.before,   window.after,
                                  window.dilation, false,         random.one_in(2)};
    const auto pooled = [&](const std::function<Value(const Values&)>& fold) {
      return generate(images(input.shape[0], input.shape[1], window.outputs()), [&](const Integers& index) {
        Values seen;
        const int64_t first = (index[0] * input.shape[1] + index[1]) * size_of(window.input);
        window.each_tap(&index[2], [&](int64_t /*tap*/, int64_t at) { seen.push_back(input.values[first + at]); });
        return fold(seen);
      });
    };
    const Array largest =
        pooled([](const Values& seen) { return seen.empty() ? -infinite : seen[extreme_position(seen, true)]; });
    const Array means = pooled([&](const Values& seen) {
      return sum_of(seen, DType::float64).real() /
             Real(options.count_padding ? size_of(window.kernel) : std::ssize(seen));
    });
    check(random, LAYER(max_pool, options), {input}, largest);
    check(random, LAYER(average_pool, options), {input}, means, {.ulps = 1});
    EXPECT_TRUE(matches(nn::max_pool(channels_last(input), options), largest));
    EXPECT_TRUE(matches(nn::average_pool(channels_last(input), options), means, {.ulps = 1}));
  });
}

TEST(Pooling, RoundsUpKeepsNanAndRefusesBadWindows) {
  const auto line = make<float>({1, 1, 5}, {1, 2, not_a_number, 4, 5});
  EXPECT_TRUE(holds(nn::max_pool(line, {.kernel = {2}, .ceil_mode = true}), {1, 1, 3}, {2, not_a_number, 5}));
  EXPECT_TRUE(holds(nn::average_pool(line, {.kernel = {2}, .ceil_mode = true}), {1, 1, 3}, {1.5, not_a_number, 5}));
  const auto square = make<float>({1, 2, 1, 2}, {1, 3, -2, -4});
  EXPECT_TRUE(holds(nn::max_pool(square, {.kernel = {2, 3}, .ceil_mode = true}), {1, 2, 1, 1}, {3, -2}));
  EXPECT_TRUE(holds(nn::average_pool(square, {.kernel = {2, 3}, .ceil_mode = true}), {1, 2, 1, 1}, {2, -3}));
  EXPECT_TRUE(holds(nn::global_max_pool(square), {1, 2, 1, 1}, {3, -2}));
  EXPECT_TRUE(holds(nn::global_average_pool(square), {1, 2, 1, 1}, {2, -3}));
  EXPECT_ERROR(ValueError, nn::max_pool(line, {}), "max_pool", "kernel");
  EXPECT_ERROR(ValueError, nn::max_pool(line, {.kernel = {2}, .padding = {2}}), "whole window");
  EXPECT_ERROR(ShapeError, nn::average_pool(line, {.kernel = {6}}), "spans 6", "only 5");
}

Values resized(const Values& line, int64_t count, const nn::ResizeOptions& options) {
  const auto size = static_cast<Real>(line.size());
  const auto weight_at = [&](Real x) {
    if (options.interpolation == nn::Interpolation::linear) return std::max<Real>(1 - x, 0);
    return x <= 1 ? 1.25L * x * x * x - 2.25L * x * x + 1
                  : (x < 2 ? -0.75L * x * x * x + 3.75L * x * x - 6 * x + 3 : 0);
  };
  const auto at = [&](Real index) { return line[static_cast<std::size_t>(std::clamp<Real>(index, 0, size - 1))]; };
  Values result;
  for (int64_t place = 0; place < count; ++place) {
    Real position = place * size / count;
    if (options.alignment == nn::Alignment::edges) position = (place + 0.5L) * size / count - 0.5L;
    if (options.alignment == nn::Alignment::corners) position = count > 1 ? place * (size - 1) / (count - 1) : 0;
    Value sum = 0;
    for (int tap = -1; tap <= 2; ++tap)
      sum += weight_at(std::abs(std::floor(position) + tap - position)) * at(std::floor(position) + tap);
    const Real nearest = std::floor(position + (options.alignment == nn::Alignment::start ? 0 : 0.5L) + 1e-9L);
    result.push_back(options.interpolation == nn::Interpolation::nearest ? at(nearest) : sum);
  }
  return result;
}

TEST(Resize, MatchesItsDefinition) {
  for_trials("resize", is_device ? 15 : 50, [](Random& random) {
    const nn::ResizeOptions options{static_cast<nn::Interpolation>(random.between(0, 2)),
                                    static_cast<nn::Alignment>(random.between(0, 2))};
    Integers from;
    nn::PerAxis to;
    for (int64_t left = random.between(1, 3); left > 0; --left) {
      from.push_back(random.between(1, left == 1 ? 20 : 5));
      to.push_back(random.between(1, left == 1 ? 20 : 5));
    }
    const Array input = random.array(DType::float32, images(random.between(0, 2), random.between(1, 3), from));
    Array expected = input;
    for (int64_t axis = 0; axis < to.size(); ++axis)
      expected =
          along(expected, 2 + axis, to[axis], [&](const Values& line) { return resized(line, to[axis], options); });
    check(random, LAYER(resize, to, options), {input}, expected, {.ulps = 16, .scale = 8});
    EXPECT_TRUE(matches(nn::resize(channels_last(input), to, options), expected, {.ulps = 16, .scale = 8}));
  });
  EXPECT_ERROR(ValueError, nn::resize(make<float>({1, 1, 1}, {0}), {0}), "resize", "size is (0,)");
}

TEST(Resize, RoundsBytesAndHoldsThemInTheirRange) {
  const auto bytes = make<std::uint8_t>({1, 1, 1, 4}, {0, 0, 255, 255});
  EXPECT_TRUE(holds(nn::resize(bytes, {1, 8}), {1, 1, 1, 8}, {0, 0, 0, 64, 191, 255, 255, 255}));
  EXPECT_TRUE(
      holds(nn::resize(bytes.slice(0), {8}, {nn::Interpolation::cubic}), {1, 1, 8}, {0, 0, 0, 58, 197, 255, 255, 255}));
}

/// Each stretch of `length` elements by its own statistics.
Array standardised(Array array, int64_t length, bool centers) {
  for (auto first = array.values.begin(); first != array.values.end(); first += length) {
    const Value mean = centers ? sum_of({first, first + length}, DType::float64) / Real(length) : 0;
    Real variance = 0;
    std::for_each(first, first + length, [&](Value x) { variance += std::norm(x - mean) / length; });
    std::for_each(first, first + length, [&](Value& x) { x = (x - mean) / std::sqrt(variance + 0.25L); });
  }
  return array;
}

Array scaled(const Array& array, const Array& weight, const Array& bias) {
  return combined(combined(array, weight, std::multiplies{}), bias, std::plus{});
}

TEST(Norms, OverTheLastAxesMatchTheirDefinitions) {
  for_trials("layer", is_device ? 8 : 30, [](Random& random) {
    const Integers last = random.one_in(2) ? Integers{random.between(1, 150)} : Integers{3, random.between(1, 9)};
    const Array input = random.array(DType::float32, images(random.between(0, 3), 2, last));
    const Array weight = random.array(DType::float32, last, {.low = -1, .high = 1});
    const Array bias = random.array(DType::float32, last);
    const auto factors = placed(random, weight);
    const auto terms = placed(random, bias);
    check(random, LAYER(layer_norm, factors, terms, 0.25), {input},
          scaled(standardised(input, size_of(last), true), weight, bias), near_one);
    check(random, LAYER(rms_norm, factors, 0.25), {input},
          scaled(standardised(input, size_of(last), false), weight, zeros({})), near_one);
  });
}

TEST(Norms, OfChannelsMatchTheirDefinitions) {
  for_trials("channels", is_device ? 6 : 20, [](Random& random) {
    const int64_t groups = random.between(1, 3);
    const int64_t channels = groups * random.between(1, 3);
    const int64_t width = random.between(1, 20);
    const Array input = random.array(DType::float32, {random.between(0, 2), channels, 2, width});
    const auto draw = [&](Real low) { return random.array(DType::float32, {channels, 1, 1}, {.low = low, .high = 1}); };
    const auto flat = [&](const Array& array) { return placed(random, Array(array.values)); };
    const Array weight = draw(-1), bias = draw(-1), mean = draw(-1), variance = draw(0);
    const auto factors = flat(weight), terms = flat(bias), center = flat(mean), spread = flat(variance);
    const Array grouped = scaled(standardised(input, channels / groups * 2 * width, true), weight, bias);
    check(random, LAYER(group_norm, groups, factors, terms, 0.25), {input}, grouped, near_one);
    EXPECT_TRUE(matches(nn::group_norm(channels_last(input), groups, factors, terms, 0.25), grouped, near_one));
    check(random, LAYER(instance_norm, {}, {}, 0.25), {input}, standardised(input, 2 * width, true), near_one);
    const Array given = combined(combined(input, mean, std::minus{}), variance,
                                 [](Value x, Value squared) { return x / std::sqrt(squared + 0.25L); });
    check(random, LAYER(batch_norm, center, spread, factors, terms, 0.25), {input}, scaled(given, weight, bias),
          near_one);
  });
}

TEST(Norms, KeepTheirDigitsFarFromZeroAndRefuseOtherShapes) {
  const auto pair = make<float>({1, 2}, {100'000, 100'002});
  const auto ones = make<float>({2}, {1, 1});
  EXPECT_TRUE(holds(nn::layer_norm(pair, ones, {}, 0), {1, 2}, {-1, 1}));
  EXPECT_ERROR(ShapeError, nn::layer_norm(pair.transpose(), ones), "(2, 1)", "(2,)");
  EXPECT_ERROR(ValueError, nn::rms_norm(pair, ones, -1), "epsilon");
  EXPECT_ERROR(ShapeError, nn::group_norm(pair, 3), "3 groups", "(1, 2)");
  EXPECT_ERROR(ShapeError, nn::batch_norm(pair, ones, pair), "the variance has shape (1, 2), not (2,)");
}

TEST(Activations, MatchTheirDefinitionsAloneAndFused) {
  Random random(1);
  const Array input = generate({81, 1}, [](const Integers& index) { return std::sinh(Real(index[0] - 40) / 8); });
  const auto one = make<float>({1, 1}, {1});
  const auto expect = [&](nn::Activation fused, const Op* op, const std::function<Real(Real)>& function) {
    const Array expected = transformed(input, [&](Value x) { return function(cast(x, DType::float32).real()); });
    EXPECT_TRUE(matches(nn::linear(placed(random, input), one, {}, {fused}), expected, {.ulps = 8, .scale = 1}));
    check(random, LAYER(activate, fused), {input}, expected, {.ulps = 8, .scale = 1});
    if (op != nullptr) check(random, *op, {input}, expected, {.ulps = 8, .scale = 1});
  };
  const auto both = [&](nn::Activation fused, const Op& op, const std::function<Real(Real)>& function) {
    expect(fused, &op, function);
  };
  using A = nn::Activation;
  both(A::relu(), LAYER(relu), [](Real x) { return std::max<Real>(x, 0); });
  both(A::leaky_relu(0.25), LAYER(leaky_relu, 0.25), [](Real x) { return x < 0 ? x / 4 : x; });
  both(A::elu(2), LAYER(elu, 2), [](Real x) { return x < 0 ? 2 * std::expm1(x) : x; });
  both(A::silu(), LAYER(silu), [](Real x) { return x / (1 + std::exp(-x)); });
  both(A::gelu(), LAYER(gelu), [](Real x) { return x * std::erfc(-x / std::sqrt(2.0L)) / 2; });
  both(A::gelu_tanh(), LAYER(gelu_tanh),
       [](Real x) { return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715L * x * x * x))); });
  both(A::hard_sigmoid(0.25, 0.5), LAYER(hard_sigmoid, 0.25, 0.5),
       [](Real x) { return std::clamp<Real>(x / 4 + 0.5, 0, 1); });
  both(A::hard_swish(), LAYER(hard_swish), [](Real x) { return x * std::clamp<Real>(x + 3, 0, 6) / 6; });
  both(A::softplus(), LAYER(softplus), [](Real x) { return std::log1p(std::exp(x)); });
  expect(A::clip(-1, 6), nullptr, [](Real x) { return std::clamp<Real>(x, -1, 6); });
  expect(A::sigmoid(), nullptr, [](Real x) { return 1 / (1 + std::exp(-x)); });
  expect(A::tanh(), nullptr, [](Real x) { return std::tanh(x); });
  const auto odd = make<float>({3}, {not_a_number, -2, infinite});
  EXPECT_TRUE(holds(nn::relu(odd), {3}, {not_a_number, 0, infinite}));
  EXPECT_TRUE(holds(nn::prelu(odd, make<float>({1}, {3})), {3}, {not_a_number, -6, infinite}));
}

#undef LAYER

}  // namespace
}  // namespace tenspan_test
