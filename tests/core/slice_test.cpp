#include <optional>

#include "core/random_layouts.hpp"

namespace core_tests {
namespace {

using Bound = std::optional<std::int64_t>;
using Slice = RandomLayouts;

/// Walks the axis as Python's `slice.indices` describes.
Integers selected_by(Bound start, Bound stop, std::int64_t step, std::int64_t extent) {
  for (Bound* bound : {&start, &stop}) {
    if (*bound && **bound < 0) **bound += extent;
  }
  Integers between_bounds;
  for (std::int64_t walked = 0; walked < extent; ++walked) {
    const std::int64_t index = step > 0 ? walked : extent - 1 - walked;
    const bool started = !start || (step > 0 ? index >= *start : index <= *start);
    const bool stopped = stop && (step > 0 ? index >= *stop : index <= *stop);
    if (started && !stopped) between_bounds.push_back(index);
  }
  Integers selected;
  for (std::int64_t place = 0; place < std::ssize(between_bounds); ++place) {
    if (place % step == 0) selected.push_back(between_bounds[place]);
  }
  return selected;
}

TEST_F(Slice, EveryRangeFollowsPython) {
  std::vector<Bound> bounds{std::nullopt, INT64_MIN, INT64_MAX};
  for (int bound = -7; bound <= 7; ++bound) bounds.emplace_back(bound);
  for (std::int64_t extent = 0; extent <= 5; ++extent) {
    const auto line = numbered({extent, 1}).slice(ts::whole, 0);
    for (const std::int64_t step : Integers{1, 2, 3, 7, -1, -2, -3, -7, INT64_MAX, INT64_MIN}) {
      for (const Bound start : bounds) {
        for (const Bound stop : bounds) {
          ASSERT_EQ(elements(line.slice(ts::range(start, stop, step))), selected_by(start, stop, step, extent))
              << testing::PrintToString(std::tuple(start, stop, step, extent));
        }
      }
    }
  }
}

TEST_F(Slice, RangesOfAnyViewSelectTheRightElements) {
  for (int round = 0; round < 2000; ++round) {
    const auto source = random_view(2);
    const std::int64_t last = source.rank() - 1;
    if (source.extent(0) == 0) continue;
    const std::int64_t row = between(0, source.extent(0) - 1);
    const ts::Range range{between(-5, 5), one_in(2) ? Bound() : between(-5, 5), between(1, 2) * (one_in(2) ? 1 : -1)};
    const Integers columns = selected_by(range.start, range.stop, range.step, source.extent(last));
    const auto view = source.slice(one_in(2) ? row : row - source.extent(0), ts::newaxis, ts::ellipsis, range);
    ASSERT_EQ(view.shape(), source.shape().with(0, 1).with(last, std::ssize(columns)));
    Integers expected;
    for (Integers index : indices_of(view.shape())) {
      index.front() = row;
      index.back() = columns[index.back()];
      expected.push_back(source.data()[offset_of(index, source.strides())]);
    }
    ASSERT_EQ(elements(view), expected);
    ASSERT_EQ(elements(source.slice_axis(-1, range).slice(row)), expected);
  }
}

TEST_F(Slice, EmptyBracesLeaveABoundOut) {
  EXPECT_EQ(elements(numbered({4}).slice(ts::range({}, {}, -1))), (Integers{3, 2, 1, 0}));
  EXPECT_EQ(elements(numbered({4}).slice(ts::range(2, {}, {}))), (Integers{2, 3}));
}

TEST_F(Slice, PlacesNewAxesAndTheEllipsisAsNumPyDoes) {
  const auto cube = numbered({2, 3, 4});
  EXPECT_EQ(cube.slice().shape(), cube.shape());
  EXPECT_EQ(cube.slice(ts::ellipsis, ts::newaxis).shape(), ts::Shape(2, 3, 4, 1));
  EXPECT_EQ(cube.slice(ts::whole, ts::newaxis, 1).shape(), ts::Shape(2, 1, 4));
  EXPECT_EQ(cube.slice(1, ts::ellipsis, 2, 3).shape(), ts::Shape());
  EXPECT_EQ(cube.slice(1, 2, 3).slice(ts::newaxis).item(), 23);
}

TEST_F(Slice, RefusesBadSubscripts) {
  const auto matrix = numbered({2, 3});
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix.slice(0, 3); }, "index 3 is out of range for axis 1"));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix.slice(-3); }));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix.slice(SIZE_MAX); }));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix.slice(0, 0, ts::whole); }));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix.slice(ts::ellipsis, ts::ellipsis); }));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix.slice_axis(2, ts::whole); }));
  EXPECT_TRUE(refuses<ts::ValueError>([&] { return matrix.slice(ts::range(0, 1, 0)); }));
  EXPECT_TRUE(refuses<ts::ShapeError>([&] { return numbered(Integers(12, 1)).slice(ts::newaxis); }, "slice: "));
}

TEST_F(Slice, ReachesPastTwoToThe31) {
  const auto line = numbered({2}).broadcast_to({std::int64_t{5} << 30, 2});
  EXPECT_EQ(line.slice(ts::range(1, {}, 2)).size(), std::int64_t{5} << 30);
  EXPECT_EQ(line.at(-1, -1), 1);
  EXPECT_EQ(line.end() - line.begin(), std::int64_t{10} << 30);
  EXPECT_EQ(line.begin()[(std::int64_t{1} << 33) + 1], 1);
}

}  // namespace
}  // namespace core_tests
