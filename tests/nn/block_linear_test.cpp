#include "nn/windows.hpp"

#if !TENSPAN_TEST_CUDA

#include "tenspan/nn/block_linear.hpp"
#include "tenspan/ops/create.hpp"

namespace tenspan_test {
namespace {

enum class Zeros : uint8_t { none, whole, real };

Array bytes_of(Random& random, const Integers& shape) {
  return generate(shape, [&](const Integers&) { return random.between(0, 255); });
}

/// Random weights whose plain products with whole numbers are exact, and the plain matrix that they stand for.
template <class T>
struct Example {
  Example(Random& random, int64_t outputs, int64_t inputs) : matrix(zeros({outputs, inputs})) {
    const int64_t bits = random.one_in(2) ? 4 : 8;
    const int64_t block = 16 * random.between(1, 6);
    const int64_t blocks = (inputs + block - 1) / block;
    const auto kind = static_cast<Zeros>(random.between(0, 2));
    const Array levels = bytes_of(random, {outputs, blocks, block * bits / 8});
    const Array scales = random.array(dtype_of<T>, {outputs, blocks}, {.low = -1, .high = 1, .step = 1});
    const Array whole = bytes_of(random, {outputs, (blocks * bits + 7) / 8});
    const Array real = random.array(dtype_of<T>, {outputs, blocks}, {.low = 0, .high = 16, .step = 0.5});
    weights = {inputs, bits, placed<uint8_t>(random, levels), placed<T>(random, scales)};
    if (kind == Zeros::whole) weights.zero_points = placed<uint8_t>(random, whole);
    if (kind == Zeros::real) weights.real_zero_points = placed<T>(random, real);
    const auto number = [&](const Array& bytes, int64_t output, int64_t place) {
      const auto byte = static_cast<int>(bytes.values[output * bytes.size() / outputs + place * bits / 8].real());
      return Value(bits == 8 ? byte : (place % 2 == 0 ? byte % 16 : byte / 16));
    };
    matrix = generate(matrix.shape, [&](const Integers& index) {
      const Integers place{index[0], index[1] / block};
      const Value choices[] = {bits == 8 ? 128 : 8, number(whole, place[0], place[1]), real.at(place)};
      return (number(levels, index[0], index[1]) - choices[static_cast<int>(kind)]) * scales.at(place);
    });
  }

  nn::BlockWeights<T> weights;
  Array matrix;
};

/// Whole numbers, with the size 127 once in every 16, so that rounding them to 8 bits changes nothing.
Array byte_inputs(Random& random, const Integers& shape) {
  return generate(shape, [&](const Integers& index) {
    return index.back() % 16 == 0 ? 254 * random.between(0, 1) - 127 : random.between(-20, 20);
  });
}

Array affine(const Array& input, const Array& matrix, const Array& bias) {
  const int64_t outputs = matrix.shape[0];
  const int64_t inputs = matrix.shape[1];
  Array result = zeros(with(input.shape, input.rank() - 1, outputs));
  for (int64_t place = 0; place < result.size(); ++place) {
    Real sum = bias.values[place % outputs].real();
    for (int64_t at = 0; at < inputs; ++at)
      sum += input.values[place / outputs * inputs + at].real() * matrix.values[place % outputs * inputs + at].real();
    result.values[place] = sum;
  }
  return result;
}

/// Products in float may be taken in pairs, which rounds them. That is far less than any one of them.
template <class T>
Accuracy accuracy_for(const Example<T>& example, bool rounds) {
  const Real terms = (example.weights.bits == 4 ? 16 : 256) * 127;
  return {.ulps = rounds ? Real(0) : 4, .scale = terms * epsilon(DType::float32) / epsilon(dtype_of<T>) * 4};
}

template <class T>
void check_block_linear(Random& random) {
  Integers shape = random.one_in(2) ? random.small_shape() : Integers{random.between(1, 9)};
  shape.push_back(random.one_in(20) ? 0 : random.between(1, 130));
  const Example<T> example(random, random.one_in(20) ? 0 : random.between(1, 70), shape.back());
  const Array input = byte_inputs(random, shape);
  const Array bias = random.array(dtype_of<T>, {example.matrix.shape[0]}, whole_numbers);
  const bool rounds = random.one_in(2);
  const nn::BlockLinear<T> layer(example.weights, placed<T>(random, bias), {nn::Activation::relu(), rounds});
  const Op op = make_op<T, T>("block_linear", [&](const auto& out, const auto& x) { return layer(x, out); });
  check(random, op.allocating_nothing_apart(), {input}, rectified(affine(input, example.matrix, bias)),
        accuracy_for(example, rounds));
  EXPECT_TRUE(matches(nn::dequantize_blocks(example.weights), example.matrix));
}

TEST(BlockLinear, MatchesItsDefinition) {
  for_trials("float", 80, check_block_linear<float>);
  for_trials("float16", 5, check_block_linear<float16>);
}

TEST(BlockLinear, CutsLargeProductsIntoPieces) {
  Random random(2);
  for (const Integers& sizes : {Integers{1, 200, 700},
                                {2, 2200, 20},
                                {140, 70, 40},
                                {7, 20, 650},
                                {13, 40, 601},
                                {8, 64, 300},
                                {12, 64, 300}}) {
    const Example<float> example(random, sizes[1], sizes[2]);
    const Array input = byte_inputs(random, {sizes[0], sizes[2]});
    const Array bias = random.array(DType::float32, {sizes[1]}, whole_numbers);
    const Array expected = affine(input, example.matrix, bias);
    for (const bool rounds : {false, true}) {
      const nn::BlockLinear<float> layer(example.weights, placed<float>(random, bias), {.quantize_input = rounds});
      EXPECT_TRUE(matches(layer(placed<float>(random, input)), expected, accuracy_for(example, rounds))) << rounds;
    }
  }
}

TEST(BlockLinear, KeepsOutliersWhereTheyBelong) {
  Random random(3);
  random.vary_every_axis();
  const int64_t inputs = 333;
  Array weight = random.array(DType::float32, {40, inputs}, {.step = 0});
  for (int64_t output = 0; output < 40; ++output)
    weight.values[output * inputs] = weight.values[output * inputs + 1] = 0;
  for (int64_t place = 0; place < 32; ++place) weight.values[20 * inputs + 64 + place] *= 1e6;
  std::fill_n(weight.values.begin() + 39 * inputs, inputs, 0);
  const auto weights = nn::quantize_blocks(make<float>(weight.shape, weight.values));
  const Array matrix = read(nn::dequantize_blocks(weights));
  const auto sizes = [](const Array& array) { return transformed(array, [](Value each) { return std::abs(each); }); };
  for (const Real size : {Real(1), Real(0x1p-90), Real(0x1p40), Real(0x1p80)}) {
    Array input =
        transformed(random.array(DType::float32, {30, inputs}, {.step = 0}), [&](Value x) { return x * size; });
    input.values[0] = 0x1p25 * size;
    input.values[4 * inputs] = input.values[4 * inputs + 1] = 400 * size;
    std::fill_n(input.values.begin() + 8 * inputs, inputs, 0);
    std::fill_n(input.values.begin() + 12 * inputs + 64, 32, 0);
    input.values[16 * inputs + 7] = not_a_number;
    input.values[20 * inputs + 8] = infinite;
    const Array found = read(nn::BlockLinear<float>(weights)(make<float>(input.shape, input.values)));
    const Array expected = affine(input, matrix, zeros({40}));
    const Array terms = affine(sizes(input), sizes(matrix), zeros({40}));
    for (int64_t place = 0; place < found.size(); ++place) {
      const Real wanted = expected.values[place].real();
      const Real result = found.values[place].real();
      if (std::isfinite(wanted)) {
        ASSERT_LE(std::abs(result - wanted), 4 * epsilon(DType::float32) * terms.values[place].real()) << place;
      } else {
        ASSERT_TRUE(std::isnan(wanted) ? std::isnan(result) : result == wanted) << place;
      }
    }
  }
}

TEST(BlockLinear, DoesNotDependOnTheThreads) {
  Random random(4);
  random.vary_every_axis();
  const auto values = make<float>({250, 600}, random.array(DType::float32, {250, 600}, {.step = 0}).values);
  for (const bool rounds : {false, true}) {
    const nn::BlockLinear<float> layer(nn::quantize_blocks(values), {.quantize_input = rounds});
    for (const int64_t rows : {1, 5, 14}) {
      const auto earlier = ts::set_executor(ts::detail::make_thread_pool(1));
      const Array alone = read(layer(values.slice(ts::range(0, rows))));
      ts::set_num_threads(3);
      EXPECT_TRUE(matches(layer(values.slice(ts::range(0, rows))), alone)) << rows;
      ts::set_executor(earlier);
    }
  }
}

TEST(BlockLinear, NeverSaturates) {
  for (const int64_t bits : {4, 8}) {
    const Real middle = bits == 4 ? 8 : 128;
    for (const uint8_t byte : {uint8_t{0}, uint8_t{255}}) {
      const nn::BlockWeights<float> weights{256, bits, ts::full<uint8_t>({1, 1, 32 * bits}, byte),
                                            ts::ones<float>({1, 1})};
      const nn::BlockLinear<float> layer(weights, {.quantize_input = true});
      const Real sum = 256 * 127 * (byte == 0 ? -middle : middle - 1);
      EXPECT_TRUE(holds(layer(make<float>({2, 1}, {127, -127}).broadcast_to({2, 256})), {2, 1}, {sum, -sum}));
    }
  }
}

TEST(BlockLinear, RoundsEachRunOfEachRowByItself) {
  const nn::BlockLinear<float> layer(nn::quantize_blocks(ts::ones<float>({1, 64})), {.quantize_input = true});
  for (const Real flaw : {infinite, -infinite, not_a_number}) {
    Array input = zeros({4, 64});
    const auto set = [&](int64_t row, int64_t first, const Values& values) {
      std::ranges::copy(values, input.values.begin() + 64 * row + first);
    };
    set(0, 0, {254, 3, 1, -0.9});
    set(0, 32, {127.0 / 64, 1.0 / 64});
    set(1, 5, {flaw, 1});
    set(2, 40, {0x1p-100 * 127});
    EXPECT_TRUE(holds(layer(make<float>(input.shape, input.values)), {4, 1}, {260, not_a_number, 0x1p-100 * 127, 0}));
  }
}

TEST(BlockWeights, AreWithinAStepOfTheOriginals) {
  for_trials("float", 20, [](Random& random) {
    const nn::BlockOptions options{random.one_in(2) ? 4 : 8, 16 * random.between(1, 3), random.one_in(2)};
    const Fill fill{.low = Real(random.between(-3, 1)), .high = 2, .step = 0};
    const Array weight = random.array(DType::float32, {random.between(0, 4), random.between(0, 100)}, fill);
    const auto weights = nn::quantize_blocks(placed<float>(random, weight), options);
    const Array found = read(nn::dequantize_blocks(weights));
    ASSERT_EQ(found.shape, weight.shape);
    const Real top = options.bits == 4 ? 15 : 255;
    for (int64_t place = 0; place < weight.size(); ++place) {
      const Real scale = weights.scales(place / weight.shape[1], place % weight.shape[1] / options.block);
      const Real value = weight.values[place].real();
      ASSERT_LE(std::abs(scale), 6 / top);
      // With no zero point, one side of the middle level is a step shorter.
      const bool is_cut = !options.zero_points && value / scale > top / 2;
      ASSERT_LE(std::abs(found.values[place].real() - value), std::abs(scale) * (is_cut ? 1.001 : 0.501));
    }
  });
}

TEST(BlockWeights, LieAsInOnnxRuntime) {
  const auto weight = make<float>({2, 3}, {4, -2, 0.9, 0, 0, 0});
  const auto symmetric = nn::quantize_blocks(weight, {.block = 16});
  EXPECT_TRUE(holds(symmetric.scales, {2, 1}, {-0.5, 0}));
  EXPECT_TRUE(holds(symmetric.levels.slice(0, 0), {8}, {0xc0, 0x06, 0, 0, 0, 0, 0, 0}));
  const auto shifted = nn::quantize_blocks(weight, {.block = 16, .zero_points = true});
  EXPECT_TRUE(holds(shifted.zero_points, {2, 1}, {5, 0}));
  EXPECT_TRUE(holds(nn::dequantize_blocks(shifted), {2, 3}, {4, -2, 0.8, 0, 0, 0}, {.ulps = 2}));
}

TEST(BlockWeights, AreChecked) {
  const auto weight = ts::ones<float>({2, 40});
  EXPECT_ERROR(ShapeError, nn::quantize_blocks(weight.slice(0)), "quantize_blocks", "(40,)");
  EXPECT_ERROR(ValueError, nn::quantize_blocks(weight, {.bits = 3}), "3 bits");
  EXPECT_ERROR(ValueError, nn::quantize_blocks(weight, {.block = 24}), "24 inputs");
  EXPECT_ERROR(ValueError, nn::quantize_blocks(make<float>({1, 2}, {1, infinite})), "a weight is inf");
  const auto good = nn::quantize_blocks(weight, {.zero_points = true});
  const auto layer_with = [&](const std::function<void(nn::BlockWeights<float>&)>& change) {
    auto weights = good;
    change(weights);
    return nn::BlockLinear<float>(weights);
  };
  EXPECT_ERROR(ShapeError, layer_with([](auto& bad) { bad.inputs = 65; }), "block_linear", "65 inputs", "2 blocks");
  EXPECT_ERROR(ShapeError, layer_with([](auto& bad) { bad.inputs = 32; }), "32 inputs");
  EXPECT_ERROR(ShapeError, layer_with([](auto& bad) { bad.levels = bad.levels.slice(0); }), "the levels", "(2, 16)");
  EXPECT_ERROR(ShapeError, layer_with([](auto& bad) { bad.scales = bad.scales.slice(0); }), "scales", "(2, 2)");
  EXPECT_ERROR(ShapeError, layer_with([](auto& bad) { bad.zero_points = bad.levels; }), "zero points", "(2, 1)");
  EXPECT_ERROR(ValueError, layer_with([](auto& bad) { bad.real_zero_points = bad.scales; }), "both");
  EXPECT_ERROR(ShapeError, nn::BlockLinear<float>(good, weight), "the bias");
  EXPECT_ERROR(ShapeError, nn::BlockLinear<float>(good)(weight.transpose()), "(40, 2)", "(2, 40)");
}

}  // namespace
}  // namespace tenspan_test

#endif
