// Attention over a cache with grouped heads, and rotary embeddings.

#include <cmath>

#include "nn/windows.hpp"
#include "tenspan/nn/attention.hpp"
#include "tenspan/nn/rotary.hpp"

namespace tenspan_test {
namespace {

constexpr Fill within_one{.low = -1, .high = 1};

/// The queries are `(groups, heads, queries, width)`, and the keys and values `(groups, 1, keys, width)`.
Array attended_in_groups(const Array& query, const Array& key, const Array& value, int64_t past) {
  const int64_t keys = key.shape[2];
  const Array scores = generate(with(query.shape, 3, keys), [&](const Integers& index) -> Value {
    if (index[3] > past + index[2]) return -infinite;
    Value sum = 0;
    for (int64_t at = 0; at < query.shape[3]; ++at)
      sum += query.at({index[0], index[1], index[2], at}) * key.at({index[0], 0, index[3], at});
    return sum;
  });
  const Array chances = along(scores, 3, keys, [](const Values& line) { return softmax_of(line, false); });
  return matrix_product(chances, value, DType::float64);
}

TEST(Attention, TakesGroupsOfHeadsAndACache) {
  for_trials("attention", is_device ? 4 : 24, [](Random& random) {
    const int64_t heads = !is_device && random.one_in(8) ? 98 : random.between(1, 4);
    const int64_t queries = random.between(1, !is_device && heads < 98 && random.one_in(3) ? 30 : 2);
    const int64_t past = random.between(0, is_device || heads * queries > 8 ? 9 : 140);
    const int64_t width = random.one_in(3) ? random.between(1, 20) : 16;
    const Array query = random.array(DType::float32, {2, heads, queries, width}, within_one);
    const Array key = random.array(DType::float32, {2, 1, past + queries, width}, within_one);
    const Array value = random.array(DType::float32, {2, 1, past + queries, random.one_in(4) ? 5 : 48}, within_one);
    const auto cached = [](const Array& array) {
      const auto longer = ts::full<float, Space>(with(array.shape, 2, array.shape[2] + 3), NAN);
      ts::copy(make<float>(array.shape, array.values), ts::into(longer.slice_axis(2, ts::range(0, -3))));
      return longer;
    };
    const nn::AttentionOptions options{.causal = true, .scale = 1, .past = past};
    EXPECT_TRUE(matches(nn::attention(placed(random, query), cached(key), cached(value), options),
                        attended_in_groups(query, key, value, past), {.ulps = 200, .scale = 1}));
  });
  const auto matrix = ts::zeros<float, Space>({2, 3});
  EXPECT_ERROR(ValueError, nn::attention(matrix, matrix, matrix, {.past = -1}), "attention", "past is -1");
}

TEST(Attention, TellsTheLowestTermFromAHiddenKey) {
  const Real least = std::numeric_limits<float>::lowest();
  const auto blank = ts::zeros<float, Space>({3, 1});
  const auto values = make<float>({3, 1}, {1, 2, 6});
  const auto terms = make<float>({3, 3}, {0, 0, least, least, least, least, -infinite, -infinite, -infinite});
  EXPECT_TRUE(holds(nn::attention(blank, blank, values, terms), {3, 1}, {1.5, 3, 0}, {.ulps = 2}));
  EXPECT_TRUE(holds(nn::attention(blank, blank, values, terms, {.nan_if_blind = true}), {3, 1}, {1.5, 3, not_a_number},
                    {.ulps = 2}));
}

TEST(Rotary, MatchesItsDefinition) {
  for_trials("rotary", is_device ? 6 : 30, [](Random& random) {
    const int64_t pairs = random.between(0, 19);
    const int64_t angles = random.one_in(2) ? pairs : 2 * pairs;
    const int64_t places = random.between(0, 4);
    const bool interleaved = random.one_in(3);
    const Array input = random.array(DType::float32, {2, 3, places, 2 * pairs + random.between(0, 2)}, within_one);
    const Array cosines = random.array(DType::float32, {2, 1, places, angles}, within_one);
    const Array sines = random.array(DType::float32, cosines.shape, within_one);
    const Array expected = generate(input.shape, [&](const Integers& index) {
      const int64_t own = index[3];
      if (own >= 2 * pairs) return input.at(index);
      const int64_t other = interleaved ? own ^ 1 : (own + pairs) % (2 * pairs);
      const Integers angle{index[0], 0, index[2], angles > pairs ? own : interleaved ? own / 2 : own % pairs};
      const Value across = input.at(with(index, 3, other)) * sines.at(angle);
      return input.at(index) * cosines.at(angle) + (own < other ? -across : across);
    });
    const Op op = make_op<float, float, float, float>("rotary", [=](const auto& out, const auto&... inputs) {
      return nn::rotary(inputs..., {interleaved, 2 * pairs}, out);
    });
    check(random, op.allocating_nothing_apart(), {input, cosines, sines}, expected, {.ulps = 4, .scale = 1});
  });
  const auto row = make<float>({5}, {1, 2, 3, 4, 5});
  const auto angles = make<float>({2}, {0, 1});
  const auto turned = ts::empty<float, Space>({5});
  ts::detail::rotate_portably<float, Space>("rotary", row, angles, angles.flip(), turned, {{}, 2});
  EXPECT_TRUE(holds(turned, {5}, {-3, 2, 1, 4, 5}));
  EXPECT_TRUE(holds(nn::rotary(row, angles, angles.flip()), {5}, {-3, 2, 1, 4, 5}));
  EXPECT_ERROR(ShapeError, nn::rotary(row, row, row), "rotary", "10 of a row's 5");
  EXPECT_ERROR(ShapeError, nn::rotary(row, angles, row), "sines", "(5,)");
  EXPECT_ERROR(ShapeError, nn::rotary(row, angles, angles, {.width = 3}), "3 of a row's 5");
}

}  // namespace
}  // namespace tenspan_test
