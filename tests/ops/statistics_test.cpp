#include "support/check.hpp"
#include "tenspan/tenspan.hpp"

namespace tenspan_test {
namespace {

TEST(Statistics, AverageAndRange) {
  const auto a = make<float>({2, 2}, {1, 2, 5, 10});
  EXPECT_TRUE(holds(ts::average(a, make<float>({2}, {3, 1}), {0}), {2}, {2, 4}));
  EXPECT_TRUE(holds(ts::ptp(a, {1}), {2}, {1, 5}));
  EXPECT_ERROR(ValueError, ts::average(a, make<float>({2}, {1, -1}), {0}), "average", "zero");
  EXPECT_ERROR(ShapeError, ts::average(a, make<float>({2}, {1, 1})), "average", "(2, 2)");
}

TEST(Statistics, CovarianceAndCorrelation) {
  const auto table = make<float>({3, 2}, {1, 6, 2, 4, 3, 2});
  EXPECT_TRUE(holds(ts::cov(table, {.rowvar = false}), {2, 2}, {1, -2, -2, 4}));
  EXPECT_TRUE(holds(ts::cov(table.slice(ts::whole, 1)), {}, {4}));
  EXPECT_TRUE(holds(ts::corrcoef(table.slice(0), table.slice(2)), {2, 2}, {1, -1, -1, 1}, {4}));
  EXPECT_TRUE(holds(ts::corrcoef(make<float>({3}, {0, 1, 3})), {}, {1}));
}

TEST(Statistics, AreNotMisledByRounding) {
  EXPECT_TRUE(holds(ts::corrcoef(make<float>({2, 3}, {0, 1, 2, 0.7, 0.7, 0.7})).slice(0), {2}, {1, NAN}));
  EXPECT_TRUE(holds(ts::average(make<float>({2}, {4, 8}), make<double>({2}, {1e-50, 3e-50})), {}, {7}));
  for (const Real unit : {0x1p70L, 0x1p-90L})
    EXPECT_TRUE(
        holds(ts::cdist(make<float>({1, 2}, {3 * unit, 0}), make<float>({1, 2}, {0, 4 * unit})), {1, 1}, {5 * unit}));
  EXPECT_ERROR(ValueError, ts::histogram(make<float>({2}, {1e8, 1e8}), 3), "histogram", "cannot tell 3 bins");
}

TEST(Cdist, MeasuresInEachMetric) {
  const auto a = make<float>({2, 2}, {3, 4, 0, 2});
  const auto b = make<float>({3, 2}, {0, 8, 3, 4, -3, -4});
  EXPECT_TRUE(holds(ts::cdist(a, b).slice(0), {3}, {5, 0, 10}));
  EXPECT_TRUE(holds(ts::cdist(a, b, ts::Metric::sqeuclidean), {2, 3}, {25, 0, 100, 36, 13, 45}));
  EXPECT_TRUE(holds(ts::cdist(a, b, ts::Metric::cityblock), {2, 3}, {7, 0, 14, 6, 5, 9}));
  EXPECT_TRUE(holds(ts::cdist(a, b, ts::Metric::chebyshev), {2, 3}, {4, 0, 8, 6, 3, 6}));
  EXPECT_TRUE(holds(ts::cdist(a, b, ts::Metric::cosine), {2, 3}, {0.2, 0, 2, 0, 0.2, 1.8}, {4, 1}));
  EXPECT_ERROR(ShapeError, ts::cdist(a, b.transpose()), "cdist", "(2, 3)");
}

}  // namespace
}  // namespace tenspan_test
