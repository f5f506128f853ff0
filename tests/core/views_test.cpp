#include <functional>

#include "core/random_layouts.hpp"
#include "tenspan/ops/views.hpp"

namespace core_tests {
namespace {

using Views = RandomLayouts;
using View = ts::Tensor<const std::int64_t>;
constexpr int rounds = 1000;

static_assert(std::same_as<decltype(numbered({}).broadcast_to({})), View>);
static_assert(std::same_as<decltype(numbered({}).sliding_window_view({})), View>);
static_assert(std::same_as<decltype(numbered({}).flip()), ts::Tensor<std::int64_t>>);

/// `origin` turns an index of the view into the index of the source that it must show.
testing::AssertionResult shows(const View& view, const ts::Shape& shape, const View& source,
                               const std::function<Integers(Integers)>& origin) {
  Integers expected;
  for (const Integers& index : indices_of(shape)) {
    expected.push_back(source.data()[offset_of(origin(index), source.strides())]);
  }
  const bool shares = view.memory().data() == source.memory().data();
  if (shares && view.shape() == shape && elements(view) == expected) return testing::AssertionSuccess();
  return testing::AssertionFailure() << source.shape() << " by " << source.strides() << " gave " << view.shape()
                                     << " by " << view.strides() << ", for the shape " << shape;
}

testing::AssertionResult shows_in_order(const View& view, const View& source, const Integers& order) {
  ts::Shape shape;
  for (const std::int64_t axis : order) shape.push_back(source.extent(axis));
  return shows(view, shape, source, [&](const Integers& index) {
    Integers origin(order.size());
    for (std::size_t axis = 0; axis < order.size(); ++axis) origin[order[axis]] = index[axis];
    return origin;
  });
}

TEST_F(Views, ReorderAxes) {
  for (int round = 0; round < rounds; ++round) {
    const View source = random_view(1);
    Integers order = random_order(source.rank());
    ASSERT_TRUE(shows_in_order(source.permute(order), source, order));
    std::sort(order.rbegin(), order.rend());
    ASSERT_TRUE(shows_in_order(source.transpose(), source, order));

    const std::int64_t from = between(0, source.rank() - 1);
    const std::int64_t to = between(0, source.rank() - 1);
    std::ranges::sort(order);
    std::swap(order[from], order[to]);
    ASSERT_TRUE(shows_in_order(source.transpose(from, to - source.rank()), source, order));
    std::ranges::sort(order);
    std::erase(order, from);
    order.insert(order.begin() + to, from);
    ASSERT_TRUE(shows_in_order(source.moveaxis(from - source.rank(), to), source, order));
  }
}

TEST_F(Views, Flip) {
  for (int round = 0; round < rounds; ++round) {
    const View source = random_view();
    Integers axes = random_order(source.rank());
    axes.resize(between(0, source.rank()));
    const View flipped = std::ssize(axes) == source.rank() ? source.flip() : source.flip(axes);
    ASSERT_TRUE(shows(flipped, source.shape(), source, [&](Integers index) {
      for (const std::int64_t axis : axes) index[axis] = source.extent(axis) - 1 - index[axis];
      return index;
    }));
  }
}

TEST_F(Views, FlipIgnoresTheStrideOfAUnitAxis) {
  std::int64_t values[] = {4, 5, 6, 7};
  for (const std::int64_t stride : Integers{0, 4, -1000, INT64_MAX, INT64_MIN}) {
    EXPECT_EQ(elements(ts::wrap(values, {1, 4}, {stride, 1}).flip()), (Integers{7, 6, 5, 4}));
  }
}

TEST_F(Views, SqueezeAndUnsqueeze) {
  for (int round = 0; round < rounds; ++round) {
    const View source = random_view();
    Integers axes = random_order(source.rank() + 2);
    axes.resize(2);
    Integers shape(source.shape().begin(), source.shape().end());
    for (const std::int64_t axis : {std::ranges::min(axes), std::ranges::max(axes)})
      shape.insert(shape.begin() + axis, 1);
    const View padded = source.unsqueeze({axes[0], axes[1] - std::ssize(shape)});
    ASSERT_EQ(padded.shape(), ts::Shape(shape));
    ASSERT_EQ(elements(padded), elements(source));
    ASSERT_TRUE(shows(padded.squeeze(axes), source.shape(), source, std::identity()));
    std::erase(shape, 1);
    ASSERT_EQ(padded.squeeze().shape(), ts::Shape(shape));
    ASSERT_EQ(elements(padded.squeeze()), elements(source));
  }
}

TEST_F(Views, Diagonal) {
  for (int round = 0; round < rounds; ++round) {
    const View source = random_view(2);
    Integers axes = random_order(source.rank());
    std::sort(axes.begin() + 2, axes.end());
    const std::int64_t offset = between(-5, 5);
    const std::int64_t row = std::max<std::int64_t>(-offset, 0);
    std::int64_t length = 0;
    while (row + length < source.extent(axes[0]) && row + offset + length < source.extent(axes[1])) ++length;
    const View rows_first = source.permute(axes);
    const ts::Shape shape = rows_first.shape().part(2, source.rank()).joined({length});
    ASSERT_TRUE(shows(source.diagonal(offset, axes[0], axes[1]), shape, rows_first, [&](Integers index) {
      const std::int64_t along = index.back();
      index.pop_back();
      index.insert(index.begin(), {row + along, row + offset + along});
      return index;
    }));
  }
  EXPECT_TRUE(numbered({2, 2}).diagonal(INT64_MIN).empty());
  EXPECT_TRUE(numbered({2, 2}).diagonal(INT64_MAX).empty());
}

TEST_F(Views, Broadcast) {
  for (int round = 0; round < rounds; ++round) {
    const View source = random_view();
    ts::Shape shape{between(1, 2)};
    for (const std::int64_t extent : source.shape()) shape.push_back(extent == 1 ? between(0, 3) : extent);
    ASSERT_TRUE(shows(source.broadcast_to(shape), shape, source, [&](Integers index) {
      index.erase(index.begin());
      for (std::int64_t axis = 0; axis < source.rank(); ++axis) index[axis] %= source.extent(axis);
      return index;
    }));
  }
}

TEST_F(Views, SlidingWindows) {
  for (int round = 0; round < rounds; ++round) {
    const View source = random_view(1);
    if (source.empty()) continue;
    const Integers axes{between(0, source.rank() - 1), between(0, source.rank() - 1)};
    ts::Shape shape = source.shape();
    ts::Shape window;
    for (const std::int64_t axis : axes) {
      window.push_back(between(1, shape[axis]));
      shape[axis] -= window[window.size() - 1] - 1;
    }
    ASSERT_TRUE(shows(source.sliding_window_view(window, axes), shape.joined(window), source, [&](Integers index) {
      for (const int item : {0, 1}) index[axes[item]] += index[source.rank() + item];
      index.resize(source.rank());
      return index;
    }));
  }
  EXPECT_EQ(numbered({4, 5}).sliding_window_view({2, 3}).shape(), ts::Shape(3, 3, 2, 3));
}

TEST_F(Views, Split) {
  const auto contents = [](const auto& pieces) {
    std::vector<Integers> result;
    result.reserve(pieces.size());
    for (const auto& piece : pieces) result.push_back(elements(piece));
    return result;
  };
  using Pieces = std::vector<Integers>;
  EXPECT_EQ(contents(ts::split(numbered({2, 2}), 2, -1)), (Pieces{{0, 2}, {1, 3}}));
  EXPECT_EQ(contents(ts::split(numbered({5}), {3, 1, -1, 9})), (Pieces{{0, 1, 2}, {}, {1, 2, 3}, {4}, {}}));
  EXPECT_EQ(contents(ts::split(numbered({3}), {2})), (Pieces{{0, 1}, {2}}));
  EXPECT_EQ(contents(ts::array_split(numbered({5}), 3)), (Pieces{{0, 1}, {2, 3}, {4}}));
  EXPECT_EQ(contents(ts::array_split(numbered({1}), 3)), (Pieces{{0}, {}, {}}));
  EXPECT_TRUE(refuses<ts::ShapeError>([] { return ts::split(numbered({5}), 2); }, "split: "));
  EXPECT_TRUE(refuses<ts::ValueError>([] { return ts::split(numbered({5}), 0); }, "split: "));
  EXPECT_TRUE(refuses<ts::Error>([] { return ts::array_split(numbered({5}), INT64_MAX); }, "split: "));
}

TEST_F(Views, RefuseBadArgumentsByName) {
  const View matrix = numbered({2, 3});
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix.permute({0}); }, "permute: "));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix.permute({1, -1}); }, "permute: "));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix.transpose(0, 2); }, "transpose: "));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix.moveaxis(-3, 0); }, "moveaxis: "));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix.flip({0, 0}); }, "flip: "));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix.unsqueeze({3}); }, "unsqueeze: "));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix.diagonal(0, 1, -1); }, "diagonal: "));
  EXPECT_TRUE(refuses<ts::ShapeError>([&] { return matrix.squeeze({0}); }, "squeeze: "));
  EXPECT_TRUE(refuses<ts::ShapeError>([&] { return matrix.broadcast_to({3}); }, "broadcast_to: "));
  EXPECT_TRUE(refuses<ts::ShapeError>([&] { return matrix.broadcast_to({-1, 2, 3}); }, "broadcast_to: "));
  EXPECT_TRUE(refuses<ts::ShapeError>([&] { return matrix.broadcast_to({INT64_MAX, 2, 3}); }, "overflows"));
  EXPECT_TRUE(refuses<ts::ShapeError>([&] { return matrix.sliding_window_view({3, 3}); }, "sliding_window_view: "));
  EXPECT_TRUE(refuses<ts::ShapeError>([&] { return matrix.sliding_window_view({2}); }, "sliding_window_view: "));
}

TEST_F(Views, RefuseAThirteenthAxisByName) {
  const View deep = numbered(Integers(12, 1));
  EXPECT_TRUE(refuses<ts::ShapeError>([&] { return deep.unsqueeze({0}); }, "unsqueeze: "));
  EXPECT_TRUE(refuses<ts::ShapeError>([&] { return deep.sliding_window_view({1}, {0}); }, "sliding_window_view: "));
}

}  // namespace
}  // namespace core_tests
