// Worked examples, in every space. tests/peers/everyday_test.py holds the same functions to NumPy over many inputs.

#include "support/check.hpp"
#include "tenspan/tenspan.hpp"

namespace tenspan_test {
namespace {

Tensor<float> two_by_three() { return make<float>({2, 3}, {1, 2, 3, 4, 5, 6}); }

Tensor<int64_t> line_of_indices(const Values& values) { return make<int64_t>({std::ssize(values)}, values); }

TEST(Repeat, TakesOneCountOrOneForEachSlice) {
  const auto a = make<float>({2, 1}, {1, 2});
  EXPECT_TRUE(holds(ts::repeat(a, 2), {4}, {1, 1, 2, 2}));
  EXPECT_TRUE(holds(ts::repeat(a, 5, 1), {2, 5}, {1, 1, 1, 1, 1, 2, 2, 2, 2, 2}));
  EXPECT_TRUE(holds(ts::repeat(two_by_three(), line_of_indices({0, 2, 1}), 1), {2, 3}, {2, 2, 3, 5, 5, 6}));
  EXPECT_TRUE(holds(ts::repeat(a, line_of_indices({0, 0})), {0}, {}));
  EXPECT_ERROR(ValueError, ts::repeat(a, line_of_indices({1, -1})), "repeat", "-1");
  EXPECT_ERROR(ShapeError, ts::repeat(a, line_of_indices({1, 1, 1})), "repeat", "(3");
}

TEST(Grids, MeshgridFollowsEitherOrder) {
  const auto x = make<float>({3}, {1, 2, 3});
  const auto y = make<float>({2}, {7, 8});
  const auto [xs, ys] = ts::meshgrid(x, y);
  EXPECT_TRUE(holds(xs, {2, 3}, {1, 2, 3, 1, 2, 3}));
  EXPECT_TRUE(holds(ys, {2, 3}, {7, 7, 7, 8, 8, 8}));
  EXPECT_TRUE(holds(ts::meshgrid(ts::GridOrder::ij, x, y)[0], {3, 2}, {1, 1, 2, 2, 3, 3}));
  const auto [across, down] = ts::broadcast_arrays(x, y.unsqueeze(1));
  EXPECT_TRUE(matches(across, read(xs)));
  EXPECT_TRUE(matches(down, read(ys)));
}

TEST(Grids, LinesStackAsRowsOrColumns) {
  const auto rows = ts::unstack(two_by_three());
  EXPECT_TRUE(holds(ts::hstack(rows), {6}, {1, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(holds(ts::vstack({rows[1], rows[0]}), {2, 3}, {4, 5, 6, 1, 2, 3}));
  EXPECT_TRUE(holds(ts::column_stack(rows), {3, 2}, {1, 4, 2, 5, 3, 6}));
  EXPECT_ERROR(ShapeError, ts::hstack({rows[0], two_by_three()}), "hstack");
}

TEST(Grids, DiagonalsLabelsAndPowers) {
  const auto a = two_by_three();
  EXPECT_TRUE(holds(ts::diag(a, 1), {2}, {2, 6}));
  EXPECT_TRUE(holds(ts::diag(ts::diag(a), -1), {3, 3}, {0, 0, 0, 1, 0, 0, 0, 5, 0}));
  EXPECT_TRUE(holds(ts::one_hot(line_of_indices({2, 0}), 3), {2, 3}, {0, 0, 1, 1, 0, 0}));
  EXPECT_ERROR(IndexError, ts::one_hot(line_of_indices({-1}), 3), "one_hot", "-1");
  EXPECT_TRUE(holds(ts::logspace<float, Space>(-1, 2, 4, 2), {4}, {0.5, 1, 2, 4}));
}

TEST(Grids, AColumnMajorTensorIsNotCopiedAgain) {
  const auto columns = ts::asfortranarray(two_by_three());
  EXPECT_TRUE(holds(columns, {2, 3}, {1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(columns.strides(), (ts::Strides{1, 2}));
  EXPECT_EQ(ts::asfortranarray(columns).data(), columns.data());
}

TEST(Products, OfVectorsBlocksAndAxes) {
  const auto a = two_by_three();
  EXPECT_TRUE(holds(ts::trace(a), {}, {6}));
  EXPECT_TRUE(holds(ts::cross(a, a.slice(0)), {2, 3}, {0, 0, 0, 3, -6, 3}));
  EXPECT_TRUE(holds(ts::kron(make<float>({2}, {1, -1}), a), {2, 6}, {1, 2, 3, -1, -2, -3, 4, 5, 6, -4, -5, -6}));
  EXPECT_TRUE(holds(ts::vecdot(a, a.slice(0)), {2}, {14, 32}));
  EXPECT_TRUE(holds(ts::tensordot(a, a), {}, {91}));
  EXPECT_TRUE(holds(ts::tensordot(a, a, {1}, {1}), {2, 2}, {14, 32, 32, 77}));
  EXPECT_ERROR(ShapeError, ts::tensordot(a, a, 1), "tensordot", "do not match");
  EXPECT_ERROR(ShapeError, ts::cross(a, a.transpose()), "cross", "must be 3");
}

TEST(MultiIndex, ReadsAndWritesThroughAnIndexForEachAxis) {
  const auto a = two_by_three();
  const auto rows = line_of_indices({0, -1, 0});
  const auto columns = line_of_indices({2, 0, 2});
  EXPECT_TRUE(holds(ts::take_at(a.flip(), {rows, columns}), {3}, {4, 3, 4}));
  ts::add_at(a, {rows, columns}, 10);
  EXPECT_TRUE(holds(a, {2, 3}, {1, 2, 23, 14, 5, 6}));
  ts::put_at(a, {rows, columns}, a.slice(1));
  EXPECT_TRUE(holds(a, {2, 3}, {1, 2, 6, 5, 5, 6}));
  EXPECT_BAD_INDEX(ts::take_at(a, {columns, rows}), "take_at", "index 2");
  EXPECT_BAD_INDEX(ts::put_at(a, {columns.slice(0), rows.slice(0)}, 0), "put_at", "index 2");
  EXPECT_TRUE(holds(a, {2, 3}, {1, 2, 6, 5, 5, 6}));
}

TEST(MultiIndex, WritesThroughAMask) {
  const auto a = two_by_three();
  ts::put_where(a.transpose(), make<bool>({3, 2}, {0, 1, 0, 0, 1, 0}), make<float>({2}, {-1, -2}));
  EXPECT_TRUE(holds(a, {2, 3}, {1, 2, -2, -1, 5, 6}));
  ts::put_where(a, make<bool>({2}, {0, 1}), a.slice(0).flip());
  EXPECT_TRUE(holds(a, {2, 3}, {1, 2, -2, -2, 2, 1}));
  ts::put_where(a, a < 0, 0);
  EXPECT_TRUE(holds(a, {2, 3}, {1, 2, 0, 0, 2, 1}));
  EXPECT_ERROR(ShapeError, ts::put_where(a, make<bool>({3}, {0, 1, 0}), 0), "put_where", "mask");
}

TEST(MultiIndex, PositionsUnravelAndRavelAgain) {
  const auto indices = ts::unravel_index(line_of_indices({7, 23}), {2, 3, 4});
  EXPECT_TRUE(holds(indices, {3, 2}, {0, 1, 1, 2, 3, 3}));
  EXPECT_TRUE(holds(ts::ravel_multi_index(indices, {2, 3, 4}), {2}, {7, 23}));
  EXPECT_TRUE(holds(ts::ravel_multi_index({indices.slice(0), indices.slice(1)}, {2, 5}), {2}, {1, 7}));
  EXPECT_ERROR(IndexError, ts::ravel_multi_index(indices, {2, 3, 3}), "ravel_multi_index", "extent is 3");
}

}  // namespace
}  // namespace tenspan_test
