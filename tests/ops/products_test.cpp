#include "support/check.hpp"
#include "tenspan/tenspan.hpp"

namespace tenspan_test {
namespace {

TEST(Products, OfVectorsBlocksAndAxes) {
  const auto a = make<float>({2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_TRUE(holds(ts::trace(a), {}, {6}));
  EXPECT_TRUE(holds(ts::cross(a, a.slice(0)), {2, 3}, {0, 0, 0, 3, -6, 3}));
  EXPECT_TRUE(holds(ts::kron(make<float>({2}, {1, -1}), a), {2, 6}, {1, 2, 3, -1, -2, -3, 4, 5, 6, -4, -5, -6}));
  EXPECT_TRUE(holds(ts::vecdot(a, a.slice(0)), {2}, {14, 32}));
  EXPECT_TRUE(holds(ts::tensordot(a, a), {}, {91}));
  EXPECT_TRUE(holds(ts::tensordot(a, a, {1}, {1}), {2, 2}, {14, 32, 32, 77}));
  EXPECT_ERROR(ShapeError, ts::tensordot(a, a, 1), "tensordot", "do not match");
  EXPECT_ERROR(ShapeError, ts::cross(a, a.transpose()), "cross", "must be 3");
}

}  // namespace
}  // namespace tenspan_test
