// Recurrent layers and attention.

#include <cmath>

#include "nn/windows.hpp"
#include "tenspan/nn/attention.hpp"
#include "tenspan/nn/recurrent.hpp"

namespace tenspan_test {
namespace {

using Weights = nn::RecurrentWeights<float, Space>;
using Line = std::vector<Real>;

constexpr Fill small{.low = -1, .high = 1};
constexpr Accuracy after_steps{.ulps = 200, .scale = 1};

/// One direction of a layer with one, three or four gates.
struct Direction {
  Direction(Random& random, int64_t gates, int64_t width, int64_t units)
      : input(random.array(DType::float32, {gates * units, width}, small)),
        recurrent(random.array(DType::float32, {gates * units, units}, {.low = -0.25, .high = 0.25})),
        bias(random.array(DType::float32, {gates * units}, small)),
        recurrent_bias(random.array(DType::float32, {gates * units}, small)),
        weights{placed(random, input), placed(random, recurrent), placed(random, bias),
                placed(random, recurrent_bias)} {}

  static Line product(const Array& weight, const Array& added, const Value* values) {
    Line sums;
    for (int64_t row = 0; row < weight.shape[0]; ++row) {
      sums.push_back(added.values[row].real());
      for (int64_t at = 0; at < weight.shape[1]; ++at) sums.back() += (weight.at({row, at}) * values[at]).real();
    }
    return sums;
  }

  void step(const Value* given, Value* hidden, Value* cell, bool reset_first) const {
    const Line a = product(input, bias, given);
    const Line b = product(recurrent, recurrent_bias, hidden);
    const int64_t units = recurrent.shape[1];
    Values scaled;
    for (int64_t unit = 0; unit < units; ++unit) scaled.push_back(hidden[unit] / (1 + std::exp(-a[unit] - b[unit])));
    const Line after_reset = product(recurrent, recurrent_bias, scaled.data());
    for (int64_t unit = 0; unit < units; ++unit) {
      const auto sum = [&](int gate) { return a[gate * units + unit] + b[gate * units + unit]; };
      const auto gate = [&](int number) { return 1 / (1 + std::exp(-sum(number))); };
      if (bias.size() == units) hidden[unit] = std::tanh(sum(0));
      if (bias.size() == 3 * units) {
        const Real recalled = reset_first ? after_reset[2 * units + unit] : gate(0) * b[2 * units + unit];
        hidden[unit] = (1 - gate(1)) * std::tanh(a[2 * units + unit] + recalled) + gate(1) * hidden[unit];
      }
      if (bias.size() == 4 * units) {
        cell[unit] = gate(1) * cell[unit] + gate(0) * std::tanh(sum(2));
        hidden[unit] = gate(3) * std::tanh(cell[unit].real());
      }
    }
  }

  Array input, recurrent, bias, recurrent_bias;
  Weights weights;
};

struct Trial {
  Trial(Random& random, int64_t gates)
      : steps(random.between(0, 6)),
        batch(random.between(0, is_device ? 3 : 14)),
        width(random.between(1, 5)),
        units(random.between(1, 20)),
        directions(random.between(1, 2)),
        options{.batch_first = random.one_in(2),
                .reverse = directions == 1 && random.one_in(3),
                .reset_first = gates == 3 && random.one_in(2)},
        layers{{random, gates, width, units}, {random, gates, width, units}},
        input(random.array(DType::float32, shape_with(width), small)),
        hidden(random.array(DType::float32, {directions, batch, units}, small)),
        cell(random.array(DType::float32, hidden.shape, small)),
        outputs(zeros(shape_with(directions * units))),
        last_hidden(hidden),
        last_cell(cell) {
    const bool has_lengths = random.one_in(2);
    for (int64_t row = 0; row < batch; ++row) {
      const int64_t length = has_lengths ? random.between(0, steps) : steps;
      if (has_lengths) lengths.push_back(length);
      for (int64_t step = length; step < steps; ++step) input.values[place_of(step, row) * width] = not_a_number;
      for (int64_t direction = 0; direction < directions; ++direction) run(direction, row, length);
    }
  }

  [[nodiscard]] Integers shape_with(int64_t last) const {
    return options.batch_first ? Integers{batch, steps, last} : Integers{steps, batch, last};
  }
  [[nodiscard]] int64_t place_of(int64_t step, int64_t row) const {
    return options.batch_first ? row * steps + step : step * batch + row;
  }

  void run(int64_t direction, int64_t row, int64_t length) {
    const int64_t first = (direction * batch + row) * units;
    for (int64_t done = 0; done < length; ++done) {
      const int64_t place = place_of(direction == 1 || options.reverse ? length - 1 - done : done, row);
      layers[direction].step(&input.values[place * width], &last_hidden.values[first], &last_cell.values[first],
                             options.reset_first);
      std::copy_n(&last_hidden.values[first], units, &outputs.values[(place * directions + direction) * units]);
    }
  }

  template <class Layer>
  [[nodiscard]] Layer layer() const {
    return directions == 1 ? Layer(layers[0].weights, options) : Layer(layers[0].weights, layers[1].weights, options);
  }

  int64_t steps, batch, width, units, directions;
  nn::RecurrentOptions options;
  Direction layers[2];
  Array input, hidden, cell, outputs, last_hidden, last_cell;
  Integers lengths;
};

template <class Layer, int Gates>
void check_hidden_state_layer(Random& random) {
  const Trial trial(random, Gates);
  const auto layer = trial.layer<Layer>();
  const auto [outputs, state] = layer(placed(random, trial.input), placed(random, trial.hidden), trial.lengths);
  EXPECT_TRUE(matches(outputs, trial.outputs, after_steps));
  EXPECT_TRUE(matches(state, trial.last_hidden, after_steps));
  const auto carried = make<float>(trial.hidden.shape, trial.hidden.values);
  const View given = place_output(random, trial.outputs.shape, DType::float32);
  layer(placed(random, trial.input), carried, trial.lengths, ts::into(given.as<float>()), ts::into(carried));
  EXPECT_TRUE(matches(given, trial.outputs, after_steps));
  EXPECT_TRUE(matches(carried, trial.last_hidden, after_steps));
}

TEST(Recurrent, GruAndRnnMatchTheirDefinitions) {
  for_trials("gru", 30, check_hidden_state_layer<nn::Gru<float, Space>, 3>);
  for_trials("rnn", 10, check_hidden_state_layer<nn::Rnn<float, Space>, 1>);
  const Weights doubling{make<float>({1, 1}, {1}), make<float>({1, 1}, {2})};
  const auto result =
      nn::rnn(make<float>({3, 1, 1}, {-1, 3, 1}), make<float>({1, 1, 1}, {0}), doubling, {.relu = true});
  EXPECT_TRUE(holds(result.outputs, {3, 1, 1}, {0, 3, 7}));
}

TEST(Recurrent, LstmMatchesItsDefinitionWithItsStateInOneTensor) {
  for_trials("lstm", 30, [](Random& random) {
    const Trial trial(random, 4);
    const auto layer = trial.layer<nn::Lstm<float, Space>>();
    const auto memory = ts::zeros<float, Space>({trial.directions, trial.batch, 2, trial.units}).moveaxis(2, 0);
    const nn::LstmState<float, Space> state{memory.slice(0), memory.slice(1)};
    ts::copy(placed(random, trial.hidden), ts::into(state.hidden));
    ts::copy(placed(random, trial.cell), ts::into(state.cell));
    const auto input = placed(random, trial.input);
    const auto [outputs, next] = layer(input, state, trial.lengths);
    EXPECT_TRUE(matches(outputs, trial.outputs, after_steps));
    EXPECT_TRUE(matches(next.cell, trial.last_cell, after_steps));
    {
      const AllocationWatch watch;
      layer(input, state, trial.lengths, ts::into(outputs), ts::into(state.hidden), ts::into(state.cell));
      EXPECT_TRUE(is_device || watch.count() == 0);
    }
    EXPECT_TRUE(matches(outputs, trial.outputs, after_steps));
    EXPECT_TRUE(matches(state.hidden, trial.last_hidden, after_steps));
    EXPECT_TRUE(matches(state.cell, trial.last_cell, after_steps));
  });
}

TEST(Recurrent, StepsOneAtATimeEqualTheWhole) {
  Random random(3);
  const nn::Lstm<float, Space> layer(Direction(random, 4, 9, 35).weights);
  const auto sequence = placed(random, random.array(DType::float32, {is_device ? 5 : 110, 1, 9}));
  const auto whole = layer(sequence, layer.zero_state(1));
  auto state = layer.zero_state(1);
  for (int64_t step = 0; step < sequence.extent(0); ++step) {
    const auto result = layer(sequence.slice(ts::range(step, step + 1)), state);
    state = result.state;
    EXPECT_TRUE(matches(result.outputs.slice(0), read(whole.outputs.slice(step)), host_or_device({}, after_steps)));
  }
}

TEST(Recurrent, ABackwardPassStartsAtItsSequencesTrueEnd) {
  const auto bias = ts::full<float, Space>({4}, 0.25);
  const Weights weights{ts::full<float, Space>({4, 1}, 0.5), ts::full<float, Space>({4, 1}, 0.5), bias, bias};
  const nn::Lstm<float, Space> layer(weights, weights);
  EXPECT_TRUE(holds(layer(make<float>({3, 1, 1}, {1, 2, 0}), layer.zero_state(1), Integers{2}).outputs, {3, 1, 2},
                    {0.369606, 0.657807, 0.717227, 0.514386, 0, 0}, {.ulps = 16, .scale = 1}));
}

TEST(Recurrent, RefusesWhatDoesNotFit) {
  const Weights weights{ts::zeros<float, Space>({8, 3}), ts::zeros<float, Space>({8, 2})};
  const nn::Lstm<float, Space> layer(weights);
  const auto input = ts::zeros<float, Space>({1, 4, 3});
  const auto state = layer.zero_state(4);
  EXPECT_ERROR(ShapeError, layer(input, layer.zero_state(1)), "lstm", "(1, 1, 2), not (1, 4, 2)");
  EXPECT_ERROR(ShapeError, layer(input.transpose(1, 2), state), "(1, 3, 4), not (steps, batch, 3)");
  EXPECT_ERROR(ShapeError, layer(input, state, Integers{1}), "1 lengths", "batch of 4");
  EXPECT_ERROR(ValueError, layer(input, state, Integers{1, 1, 2, 1}), "length 2");
  EXPECT_ERROR(ValueError, layer(input, state, ts::into(state.cell), ts::into(state.hidden), ts::into(state.cell)),
               "overlap");
  EXPECT_ERROR(ShapeError, nn::gru(input, state.hidden, weights), "gru", "(8, 2), not (6, 2)");
  EXPECT_ERROR(ValueError, nn::lstm(input, state, weights, {.relu = true}), "only an Rnn");
  EXPECT_ERROR(ShapeError, nn::lstm(input, state, {weights.input.unsqueeze(0), weights.recurrent}),
               "(1, 8, 3) and (8, 2), not (4 * units, width)");
}

TEST(Sequences, ArePackedAsInPyTorchAndPaddedAgain) {
  const auto padded = make<float>({3, 3, 1}, {1, 9, 9, 2, 3, 4, 5, 6, 9});
  const auto packed = nn::pack_sequences(padded, Integers{1, 3, 2}, {.batch_first = true});
  EXPECT_TRUE(holds(packed.data, {6, 1}, {2, 5, 1, 3, 6, 4}));
  EXPECT_TRUE(holds(nn::pack_sequences(padded.transpose(0, 1), packed.lengths).data, {6, 1}, {2, 5, 1, 3, 6, 4}));
  EXPECT_TRUE(holds(nn::unpack_sequences(packed), {3, 3, 1}, {1, 2, 5, 0, 3, 6, 0, 4, 0}));
  EXPECT_TRUE(holds(nn::unpack_sequences(packed, {.batch_first = true, .steps = 4}), {3, 4, 1},
                    {1, 0, 0, 0, 2, 3, 4, 0, 5, 6, 0, 0}));
  EXPECT_ERROR(ShapeError, nn::unpack_sequences(nn::PackedSequences<float, Space>{packed.data, {1, 2}}), "add up to 3");
}

Array attended(const Array& query, const Array& key, const Array& value, const Array& mask, bool causal) {
  const int64_t width = query.shape[2];
  const int64_t keys = key.shape[0];
  const Array scores = generate(with(query.shape, 2, keys), [&](const Integers& index) -> Value {
    if (mask.at({index[1], index[2]}) == Value(0) || (causal && index[2] > index[1])) return -infinite;
    Value sum = 0;
    for (int64_t at = 0; at < width; ++at) sum += query.at({index[0], index[1], at}) * key.at({index[2], at});
    return sum / std::sqrt(Real(width));
  });
  const Array chances = along(scores, 2, keys, [&](const Values& line) {
    return std::ranges::count(line, Value(-infinite)) == keys ? Values(line.size()) : softmax_of(line, false);
  });
  return matrix_product(chances, value, DType::float64);
}

TEST(Attention, MatchesItsDefinition) {
  for_trials("attention", is_device ? 8 : 30, [](Random& random) {
    const int64_t most = is_device ? 8 : 70;
    const int64_t queries = random.between(0, most);
    const int64_t keys = random.between(0, random.one_in(3) ? 2 : most);
    const int64_t width = random.between(1, 9);
    const Array query = random.array(DType::float32, {2, queries, width}, small);
    const Array key = random.array(DType::float32, {keys, width}, small);
    const Array value = random.array(DType::float32, {2, keys, random.between(1, most)}, small);
    const Array mask = random.array(DType::boolean, {queries, keys});
    const nn::AttentionOptions options{.causal = random.one_in(2)};
    const Op plain = make_op<float, float, float, float>(
        "attention", [=](const auto& out, const auto&... inputs) { return nn::attention(inputs..., options, out); });
    const Array everything = transformed(mask, [](Value /*seen*/) { return 1; });
    check(random, plain.allocating_nothing_apart(), {query, key, value},
          attended(query, key, value, everything, options.causal), after_steps);
    const Array terms = transformed(mask, [](Value seen) { return seen == Value(0) ? -infinite : 3; });
    const Array expected = attended(query, key, value, mask, options.causal);
    const auto masked = [&](const auto& given) {
      return nn::attention(placed(random, query), placed(random, key), placed(random, value), given, options);
    };
    EXPECT_TRUE(matches(masked(placed<bool>(random, mask)), expected, after_steps));
    EXPECT_TRUE(matches(masked(placed(random, terms)), expected, after_steps));
  });
  const auto matrix = ts::zeros<float, Space>({2, 3});
  EXPECT_ERROR(ShapeError, nn::attention(matrix, matrix.transpose(), matrix), "attention", "(2, 3), (3, 2) and (2, 3)");
  EXPECT_ERROR(ShapeError, nn::attention(matrix, matrix, matrix, matrix), "(2, 3)", "(2, 2)");
}

}  // namespace
}  // namespace tenspan_test
