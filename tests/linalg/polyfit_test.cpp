#include "support/check.hpp"
#include "tenspan/linalg.hpp"
#include "tenspan/ops/literal.hpp"

namespace tenspan_test {
namespace {

TEST(Polyfit, FindsThePolynomialOfEachColumn) {
  const auto x = ts::tensor<double>({4}, {0, 1, 2, 3});
  const auto y = ts::tensor<double>({{1, 0}, {2, 2}, {5, 4}, {10, 6}});
  EXPECT_TRUE(holds(ts::polyfit(x, y, 2), {3, 2}, {1, 0, 0, 2, 1, 0}, {64, 1}));
  EXPECT_TRUE(holds(ts::polyfit(x, y.slice(ts::whole, 0), 1), {2}, {3, 0}, {64, 1}));
  EXPECT_ERROR(ShapeError, ts::polyfit(x, y.transpose(), 1), "polyfit", "(2, 4)");
}

}  // namespace
}  // namespace tenspan_test
