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

}  // namespace
}  // namespace tenspan_test
