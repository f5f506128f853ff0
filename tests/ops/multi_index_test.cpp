#include "support/check.hpp"
#include "tenspan/tenspan.hpp"

namespace tenspan_test {
namespace {

TEST(MultiIndex, ReadsAndWritesThroughAnIndexForEachAxis) {
  const auto a = make<float>({2, 3}, {1, 2, 3, 4, 5, 6});
  const auto rows = make<int64_t>({3}, {0, -1, 0});
  const auto columns = make<int64_t>({3}, {2, 0, 2});
  EXPECT_TRUE(holds(ts::take_at(a.flip(), {rows, columns}), {3}, {4, 3, 4}));
  ts::add_at(a, {rows, columns}, 10);
  EXPECT_TRUE(holds(a, {2, 3}, {1, 2, 23, 14, 5, 6}));
  ts::put_at(a, {rows, columns}, a.slice(1));
  EXPECT_TRUE(holds(a, {2, 3}, {1, 2, 6, 5, 5, 6}));
  EXPECT_BAD_INDEX(ts::take_at(a, {columns, rows}), "take_at", "index 2");
  EXPECT_BAD_INDEX(ts::take_at(make<float>({0}, {}), {rows}), "take_at", "extent 0");
  EXPECT_BAD_INDEX(ts::put_at(a, {columns.slice(0), rows.slice(0)}, 0), "put_at", "index 2");
  EXPECT_TRUE(holds(a, {2, 3}, {1, 2, 6, 5, 5, 6}));
}

TEST(MultiIndex, WritesThroughAMask) {
  const auto a = make<float>({2, 3}, {1, 2, 3, 4, 5, 6});
  ts::put_where(a.transpose(), make<bool>({3, 2}, {0, 1, 0, 0, 1, 0}), make<float>({2}, {-1, -2}));
  EXPECT_TRUE(holds(a, {2, 3}, {1, 2, -2, -1, 5, 6}));
  ts::put_where(a, make<bool>({2}, {0, 1}), a.slice(0).flip());
  EXPECT_TRUE(holds(a, {2, 3}, {1, 2, -2, -2, 2, 1}));
  ts::put_where(a, a < 0, 0);
  EXPECT_TRUE(holds(a, {2, 3}, {1, 2, 0, 0, 2, 1}));
  EXPECT_ERROR(ShapeError, ts::put_where(a, make<bool>({3}, {0, 1, 0}), 0), "put_where", "mask");
}

TEST(MultiIndex, PositionsUnravelAndRavelAgain) {
  const auto indices = ts::unravel_index(make<int64_t>({2}, {7, 23}), {2, 3, 4});
  EXPECT_TRUE(holds(indices, {3, 2}, {0, 1, 1, 2, 3, 3}));
  EXPECT_TRUE(holds(ts::ravel_multi_index(indices, {2, 3, 4}), {2}, {7, 23}));
  EXPECT_TRUE(holds(ts::ravel_multi_index({indices.slice(0), indices.slice(1)}, {2, 5}), {2}, {1, 7}));
  EXPECT_ERROR(IndexError, ts::ravel_multi_index(indices, {2, 3, 3}), "ravel_multi_index", "extent is 3");
}

}  // namespace
}  // namespace tenspan_test
