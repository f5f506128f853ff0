#include "support/check.hpp"
#include "tenspan/tenspan.hpp"

namespace tenspan_test {
namespace {

TEST(Partition, PutsOneElementInItsPlace) {
  Values values;
  for (int index = 0; index < 101; ++index) values.emplace_back(index * 37 % 101);
  const auto a = make<float>({101}, values);
  const auto parted = ts::partition(a, 3);
  EXPECT_TRUE(holds(parted.slice(3), {}, {3}));
  EXPECT_TRUE(holds(ts::sort(parted.slice(ts::range(0, 3))), {3}, {0, 1, 2}));
  EXPECT_TRUE(holds(ts::argpartition(a, -1).slice(-1), {}, {30}));
  EXPECT_ERROR(IndexError, ts::partition(a, 101), "partition", "101");
}

TEST(Lexsort, TheLastKeyDecidesFirst) {
  const auto scores = make<float>({4}, {3, 1, 2, 0});
  EXPECT_TRUE(holds(ts::lexsort({scores, make<float>({4}, {0, 1, 0, 1})}), {4}, {2, 0, 3, 1}));
  EXPECT_TRUE(holds(ts::lexsort(scores, make<int64_t>({4}, {1, 0, 1, 0})), {4}, {3, 1, 2, 0}));
  EXPECT_ERROR(ShapeError, ts::lexsort(scores, make<float>({1}, {0})), "lexsort", "differ");
}

TEST(Isin, FindsFewMembersCloseOnesAndFarOnes) {
  const auto a = make<int64_t>({4}, {-1, 0, 7, 1000});
  EXPECT_TRUE(holds(ts::isin(a, {7, -1}), {4}, {1, 0, 1, 0}));
  EXPECT_TRUE(holds(ts::isin(a, ts::arange<int64_t, Space>(20)), {4}, {0, 1, 1, 0}));
  EXPECT_TRUE(holds(ts::isin(a, ts::arange<int64_t, Space>(0, 20'000, 1000)), {4}, {0, 1, 0, 1}));
}

}  // namespace
}  // namespace tenspan_test
