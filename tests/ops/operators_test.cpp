#include "support/check.hpp"
#include "tenspan/tenspan.hpp"

namespace tenspan_test {
namespace {

Tensor<int32_t> left() { return make<int32_t>({3}, {-7, 6, 0}); }
Tensor<int32_t> right() { return make<int32_t>({3}, {2, 6, 3}); }

TEST(Operators, Arithmetic) {
  EXPECT_TRUE(holds(left() + right(), {3}, {-5, 12, 3}));
  EXPECT_TRUE(holds(left() - right(), {3}, {-9, 0, -3}));
  EXPECT_TRUE(holds(left() * right(), {3}, {-14, 36, 0}));
  EXPECT_TRUE(holds(left() / right(), {3}, {-3, 1, 0}));
  EXPECT_TRUE(holds(left() % right(), {3}, {-1, 0, 0}));
  EXPECT_TRUE(holds(-left(), {3}, {7, -6, 0}));
  EXPECT_TRUE(holds(12 / left(), {3}, {-1, 2, 0}));
  EXPECT_TRUE(holds(left() - 1, {3}, {-8, 5, -1}));
}

TEST(Operators, Bits) {
  EXPECT_TRUE(holds(left() & right(), {3}, {0, 6, 0}));
  EXPECT_TRUE(holds(left() | right(), {3}, {-5, 6, 3}));
  EXPECT_TRUE(holds(left() ^ right(), {3}, {-5, 0, 3}));
  EXPECT_TRUE(holds(left() << right(), {3}, {-28, 384, 0}));
  EXPECT_TRUE(holds(left() >> right(), {3}, {-2, 0, 0}));
  EXPECT_TRUE(holds(~left(), {3}, {6, -7, -1}));
}

TEST(Operators, ComparisonsAndLogic) {
  EXPECT_TRUE(holds(left() == right(), {3}, {0, 1, 0}));
  EXPECT_TRUE(holds(left() != right(), {3}, {1, 0, 1}));
  EXPECT_TRUE(holds(left() < right(), {3}, {1, 0, 1}));
  EXPECT_TRUE(holds(left() <= right(), {3}, {1, 1, 1}));
  EXPECT_TRUE(holds(left() > 0, {3}, {0, 1, 0}));
  EXPECT_TRUE(holds(left() >= 0, {3}, {0, 1, 1}));
  EXPECT_TRUE(holds(left() && right(), {3}, {1, 1, 0}));
  EXPECT_TRUE(holds(left() || right(), {3}, {1, 1, 1}));
  EXPECT_TRUE(holds(!left(), {3}, {0, 0, 1}));
}

TEST(Operators, CompoundAssignmentsWriteElements) {
  auto a = left();
  const auto shared = a;
  EXPECT_TRUE(holds(a += right(), {3}, {-5, 12, 3}));
  EXPECT_TRUE(holds(a *= right(), {3}, {-10, 72, 9}));
  EXPECT_TRUE(holds(a -= 1, {3}, {-11, 71, 8}));
  EXPECT_TRUE(holds(a /= right(), {3}, {-5, 11, 2}));
  EXPECT_TRUE(holds(a %= right(), {3}, {-1, 5, 2}));
  EXPECT_TRUE(holds(a <<= right(), {3}, {-4, 320, 16}));
  EXPECT_TRUE(holds(a |= right(), {3}, {-2, 326, 19}));
  EXPECT_TRUE(holds(a ^= right(), {3}, {-4, 320, 16}));
  EXPECT_TRUE(holds(a >>= right(), {3}, {-1, 5, 2}));
  EXPECT_TRUE(holds(a &= right(), {3}, {2, 4, 2}));
  a.slice(ts::range(1, {})) += 10;
  EXPECT_TRUE(holds(shared, {3}, {2, 14, 12}));
}

TEST(Operators, ACompoundAssignmentDoesNotGrowItsTarget) {
  auto a = left();
  EXPECT_ERROR(ShapeError, a += right().broadcast_to({2, 3}), "add: ", "(2, 3)", "(3,)");
  EXPECT_TRUE(holds(a, {3}, {-7, 6, 0}));
}

}  // namespace
}  // namespace tenspan_test
