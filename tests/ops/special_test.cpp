#include <cmath>

#include "support/check.hpp"
#include "tenspan/tenspan.hpp"

namespace tenspan_test {
namespace {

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
