#include "tenspan/core/shape.hpp"

#include <array>
#include <list>
#include <sstream>

#include "core/checks.hpp"
#include "tenspan/core/axes.hpp"

namespace core_tests {
namespace {

static_assert(std::is_trivially_copyable_v<ts::Shape> && std::ranges::contiguous_range<ts::Shape>);
static_assert(!std::convertible_to<ts::Shape, ts::Strides> && !std::convertible_to<ts::Axes, ts::Shape>);
static_assert(!std::constructible_from<ts::Shape, double> && !std::constructible_from<ts::Shape, bool>);
static_assert(!std::constructible_from<ts::Shape, ts::Tensor<std::int64_t>>);
static_assert(!std::default_initializable<ts::Axis> && ts::Axes{}.empty() && ts::Axes{0}.size() == 1);

TEST(Shape, IsMadeFromIntegersOfAnyTypeAndFromContainers) {
  const ts::Shape shape{std::size_t{2}, short{3}, 4};
  EXPECT_EQ(Integers(shape.begin(), shape.end()), (Integers{2, 3, 4}));
  EXPECT_EQ(shape, ts::Shape(std::array<unsigned, 3>{2, 3, 4}));
  EXPECT_EQ(shape, ts::Shape(std::list<int>{2, 3, 4}));
  EXPECT_NE(shape, ts::Shape(2, 3));
  EXPECT_NE(shape, ts::Shape(2, 3, 5));
  EXPECT_NE(ts::Shape(), ts::Shape(0));
}

TEST(Shape, HoldsTwelveAxesAndNoMore) {
  ts::Shape full(Integers(12, 1));
  EXPECT_THROW(full.push_back(1), ts::ShapeError);
  EXPECT_EQ(full.size(), ts::max_rank);
  EXPECT_THROW(ts::Shape(Integers(13, 1)), ts::ShapeError);
}

TEST(Shape, MakesEditedCopies) {
  const ts::Shape shape{2, 3, 4};
  EXPECT_EQ(shape.part(1, 3), ts::Shape(3, 4));
  EXPECT_EQ(shape.with(1, 7), ts::Shape(2, 7, 4));
  EXPECT_EQ(shape.without(0), ts::Shape(3, 4));
  EXPECT_EQ(shape.joined({5}), ts::Shape(2, 3, 4, 5));
}

TEST(Shape, PrintsAsATuple) {
  std::ostringstream stream;
  stream << ts::Shape{} << ts::Shape{5} << ts::Strides{2, -3};
  EXPECT_EQ(stream.str(), "()(5,)(2, -3)");
}

TEST(Shape, BroadcastsByNumPysRule) {
  using ts::detail::broadcast_shapes;
  EXPECT_EQ(broadcast_shapes("add", {8, 1, 6, 1}, {7, 1, 5}), ts::Shape(8, 7, 6, 5));
  EXPECT_EQ(broadcast_shapes("add", {}, {2}), ts::Shape(2));
  EXPECT_EQ(broadcast_shapes("add", {1, 0}, {0, 1}), ts::Shape(0, 0));
  EXPECT_TRUE(refuses<ts::ShapeError>([] { return broadcast_shapes("add", {0}, {2}); }));
  EXPECT_TRUE(refuses<ts::ShapeError>([] { return broadcast_shapes("add", {4}, {2, 3}); },
                                      "add: cannot broadcast (4,) with (2, 3): extents 4 and 3 differ"));
}

TEST(Axis, CountsFromEitherEnd) {
  EXPECT_EQ(ts::Axis(2).resolve("sum", 3), 2);
  EXPECT_EQ(ts::Axis(-3).resolve("sum", 3), 0);
  for (const ts::Axis axis : {ts::Axis(3), ts::Axis(-4), ts::Axis(INT64_MIN), ts::Axis(SIZE_MAX)}) {
    EXPECT_TRUE(refuses<ts::IndexError>([&] { return axis.resolve("sum", 3); }, "sum: axis "));
  }
  EXPECT_TRUE(refuses<ts::IndexError>([] { return ts::Axis(0).resolve("sum", 0); }));
}

TEST(Axis, CannotBeNamedTwice) {
  const ts::detail::AxisSet axes("sum", {0, -1}, 3);
  EXPECT_TRUE(axes.contains(0) && !axes.contains(1) && axes.contains(2));
  EXPECT_TRUE(refuses<ts::IndexError>([] { return ts::detail::AxisSet("sum", {2, -1}, 3); }, "twice"));
}

}  // namespace
}  // namespace core_tests
