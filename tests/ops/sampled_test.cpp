#include <cmath>

#include "support/check.hpp"
#include "tenspan/tenspan.hpp"

namespace tenspan_test {
namespace {

TEST(Sampled, InterpJoinsThePoints) {
  const auto points = make<float>({3}, {0, 1, 3});
  const auto values = make<float>({3}, {4, 2, 8});
  const auto x = make<float>({5}, {-1, 0.5, 2, 5, NAN});
  EXPECT_TRUE(holds(ts::interp(x, points, values, {.left = 0}), {5}, {0, 3, 5, 8, NAN}));
  EXPECT_TRUE(holds(ts::interp(0.25, points, values), {}, {3.5}));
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

}  // namespace
}  // namespace tenspan_test
