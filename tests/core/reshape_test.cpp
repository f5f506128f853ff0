#include "core/random_layouts.hpp"
#include "tenspan/ops/views.hpp"

namespace core_tests {
namespace {

class Reshape : public RandomLayouts {
 protected:
  ts::Shape random_factors(std::int64_t size) {
    ts::Shape shape;
    for (std::int64_t axes = between(0, 4); axes > 0; --axes) {
      std::int64_t extent = between(1, 12);
      while (size % extent != 0) --extent;
      shape.push_back(extent);
      size /= extent;
    }
    return size == 1 ? shape : shape.joined({size});
  }
};

/// The only strides that could serve are the steps to the first element's neighbours.
bool strides_can_express(const Integers& addresses, const ts::Shape& shape) {
  if (addresses.empty()) return true;
  Integers strides(shape.size());
  for (std::int64_t axis = shape.size() - 1, position = 1; axis >= 0; position *= shape[axis--]) {
    if (shape[axis] > 1) strides[axis] = addresses[position] - addresses[0];
  }
  return std::ranges::equal(offsets_of(shape, strides), addresses, {},
                            [&](std::int64_t offset) { return addresses[0] + offset; });
}

TEST_F(Reshape, SharesExactlyWhenStridesCanExpressTheShape) {
  int copies = 0;
  int strided_views = 0;
  for (int round = 0; round < 5000; ++round) {
    const auto source = random_view();
    const ts::Shape shape = random_factors(source.size());
    SCOPED_TRACE(to_string(source.shape()) + " by " + to_string(source.strides()) + " as " + to_string(shape));
    const auto reshaped = ts::reshape(source, shape);
    const bool expressible = strides_can_express(elements(source), shape);
    ASSERT_EQ(reshaped.shape(), shape);
    ASSERT_EQ(elements(reshaped), elements(source));
    ASSERT_EQ(reshaped.memory().data() == source.memory().data(), expressible);
    if (expressible) {
      ASSERT_EQ(elements(source.view(shape)), elements(source));
      strided_views += source.is_contiguous() ? 0 : 1;
    } else {
      ASSERT_TRUE(refuses<ts::ShapeError>([&] { return source.view(shape); }, "use reshape"));
      ++copies;
    }
  }
  EXPECT_GT(copies, 500);
  EXPECT_GT(strided_views, 500);
}

TEST_F(Reshape, ContiguousMeansConsecutiveAddresses) {
  for (int round = 0; round < 2000; ++round) {
    const auto source = random_view();
    const Integers addresses = elements(source);
    const auto jumps = [](std::int64_t one, std::int64_t next) { return next != one + 1; };
    ASSERT_EQ(source.is_contiguous(), std::ranges::adjacent_find(addresses, jumps) == addresses.end());
  }
}

TEST_F(Reshape, NeverShowsAColumnThatWasSlicedAway) {
  const auto columns = ts::adopt(Integers{10, 11, 12, 13, 14, 15}, {2, 3}).slice(ts::whole, ts::range(0, 2));
  EXPECT_EQ(elements(ts::reshape(columns, {4})), (Integers{10, 11, 13, 14}));
  EXPECT_EQ(elements(ts::ravel(columns)), (Integers{10, 11, 13, 14}));
  EXPECT_TRUE(refuses<ts::ShapeError>([&] { return columns.view({4}); }));
}

TEST_F(Reshape, InfersOneExtent) {
  EXPECT_EQ(numbered({2, 6}).view({3, -1, 2}).shape(), ts::Shape(3, 2, 2));
  EXPECT_EQ(numbered({}).view({-1}).shape(), ts::Shape(1));
  EXPECT_EQ(numbered({0, 4}).view({2, -1}).shape(), ts::Shape(2, 0));
  EXPECT_TRUE(refuses<ts::ShapeError>([] { return numbered({0, 4}).view({0, -1}); }));
  for (const ts::Shape& shape : {ts::Shape{5}, ts::Shape{-1, 5}, ts::Shape{-1, -1}, ts::Shape{-2, -6}, ts::Shape{},
                                 ts::Shape{(std::int64_t{1} << 62) + 3, 4}}) {
    EXPECT_TRUE(refuses<ts::ShapeError>([&] { return numbered({2, 6}).view(shape); }, to_string(shape)));
  }
}

}  // namespace
}  // namespace core_tests
