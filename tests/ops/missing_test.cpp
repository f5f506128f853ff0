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

}  // namespace
}  // namespace tenspan_test
