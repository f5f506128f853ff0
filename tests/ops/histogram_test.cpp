#include <cmath>

#include "support/check.hpp"
#include "tenspan/tenspan.hpp"

namespace tenspan_test {
namespace {

TEST(Histogram, TheLastBinHoldsItsUpperEdge) {
  const auto a = make<float>({5}, {1, 2, NAN, 4, 9});
  const auto found = ts::histogram(a, 2);
  EXPECT_TRUE(holds(found.counts, {2}, {3, 1}));
  EXPECT_TRUE(holds(found.edges, {3}, {1, 5, 9}));
  EXPECT_TRUE(holds(ts::density(found), {2}, {0.1875, 0.0625}));
  EXPECT_TRUE(holds(ts::histogram(a, make<float>({3}, {2, 3, 4}), a).counts, {2}, {2, 4}));
  EXPECT_TRUE(holds(ts::histogram2d(a, a.flip(), {2, 0, 10}).counts, {2, 2}, {2, 1, 1, 0}));
  EXPECT_ERROR(ValueError, ts::histogram(a, a), "histogram", "rise");
  EXPECT_ERROR(ShapeError, ts::histogram(a, 2, found.edges), "histogram", "weights");
}

TEST(Histogram, DigitizeTakesEdgesInEitherOrder) {
  const auto a = make<float>({4}, {0, 1, 3, NAN});
  const auto edges = make<float>({3}, {1, 2, 4});
  EXPECT_TRUE(holds(ts::digitize(a, edges), {4}, {0, 1, 2, 3}));
  EXPECT_TRUE(holds(ts::digitize(a, edges.flip(), true), {4}, {3, 3, 1, 0}));
  EXPECT_ERROR(ValueError, ts::digitize(a, make<float>({3}, {1, 3, 2})), "digitize");
}

}  // namespace
}  // namespace tenspan_test
