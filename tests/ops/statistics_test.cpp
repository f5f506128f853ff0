// Worked examples, in every space. tests/peers/everyday_test.py holds the same functions to NumPy over many inputs.

#include <cmath>

#include "support/check.hpp"
#include "tenspan/tenspan.hpp"

namespace tenspan_test {
namespace {

Tensor<float> readings() { return make<float>({3, 3}, {1, NAN, 4, NAN, NAN, NAN, 2, 6, 10}); }

TEST(Missing, ReductionsPassOverNan) {
  const auto a = readings();
  EXPECT_TRUE(holds(ts::nansum(a, {1}), {3}, {5, 0, 18}));
  EXPECT_TRUE(holds(ts::nanmean(a, {1}, ts::keepdims), {3, 1}, {2.5, NAN, 6}));
  EXPECT_TRUE(holds(ts::nanvar(a, {0}), {3}, {0.25, 0, 9}));
  EXPECT_TRUE(holds(ts::nanstd(a, {1}, ts::ddof(2)), {3}, {NAN, NAN, std::sqrt(32.0)}, {2}));
  EXPECT_TRUE(holds(ts::nanmin(a, {1}), {3}, {1, NAN, 2}));
  EXPECT_TRUE(holds(ts::nanmax(a), {}, {10}));
  EXPECT_ERROR(ShapeError, ts::nanmax(a.slice(ts::range(0, 0))), "nanmax", "empty");
}

TEST(Missing, QuantilesPassOverNan) {
  const auto a = readings();
  EXPECT_TRUE(holds(ts::nanmedian(a, {1}), {3}, {2.5, NAN, 6}));
  EXPECT_TRUE(holds(ts::nanquantile(a, {0.25, 1}), {2}, {2, 10}));
  EXPECT_TRUE(holds(ts::nanmedian(a.slice(ts::range(0, 0)), {0}), {3}, {NAN, NAN, NAN}));
  ts::nanquantile(a, 0.75, {0}, ts::into(a.slice(1)));
  EXPECT_TRUE(holds(a.slice(1), {3}, {1.75, 6, 8.5}));
  EXPECT_ERROR(ValueError, ts::nanquantile(a, -1), "nanquantile", "-1");
}

TEST(Missing, NanToNumReplacesWhatIsNotFinite) {
  const auto a = make<float>({4}, {NAN, INFINITY, -INFINITY, 2});
  EXPECT_TRUE(holds(ts::nan_to_num(a, {.nan = -1, .neginf = -9}), {4}, {-1, std::numeric_limits<float>::max(), -9, 2}));
}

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

TEST(Sampled, InterpJoinsThePoints) {
  const auto points = make<float>({3}, {0, 1, 3});
  const auto values = make<float>({3}, {4, 2, 8});
  const auto x = make<float>({5}, {-1, 0.5, 2, 5, NAN});
  EXPECT_TRUE(holds(ts::interp(x, points, values, {.left = 0}), {5}, {0, 3, 5, 8, NAN}));
  EXPECT_ERROR(ValueError, ts::interp(x, values, points), "interp", "rise");
}

TEST(Sampled, SlopesIntegralsAndPolynomials) {
  const auto x = make<float>({3}, {0, 1, 4});
  const auto y = ts::polyval(make<float>({3}, {1, 0, 2}), x);
  EXPECT_TRUE(holds(y, {3}, {2, 3, 18}));
  EXPECT_TRUE(holds(ts::gradient(y), {3}, {1, 8, 15}));
  EXPECT_TRUE(holds(ts::gradient(y, x), {3}, {1, 2, 5}));
  EXPECT_TRUE(holds(ts::trapezoid(y), {}, {13}));
  EXPECT_TRUE(holds(ts::trapezoid(y, x), {}, {34}));
  EXPECT_ERROR(ShapeError, ts::gradient(y.unsqueeze(0)), "gradient", "needs an axis");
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

TEST(SpecialFunctions, GiveKnownValues) {
  const auto a = make<float>({3}, {-0.0, 0.5, 1});
  EXPECT_TRUE(holds(ts::erfc(a), {3}, {1, 0.4795001221869535, 0.1572992070502851}, {4}));
  EXPECT_TRUE(holds(ts::erfinv(a), {3}, {0, 0.4769362762044699, INFINITY}, {4}));
  EXPECT_TRUE(holds(ts::lgamma(a), {3}, {INFINITY, 0.5723649429247001, 0}, {6}));
  EXPECT_TRUE(holds(ts::logaddexp(make<float>({2}, {1000, -INFINITY}), 1000), {2}, {1000.69314718, 1000}, {4}));
  EXPECT_TRUE(holds(ts::signbit(a), {3}, {1, 0, 0}));
  EXPECT_TRUE(holds(ts::nextafter(a, 0.5), {3}, {0x1p-149, 0.5, 1 - 0x1p-24}));
}

}  // namespace
}  // namespace tenspan_test
