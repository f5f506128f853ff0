#include "tenspan/core/wrap.hpp"

#include <array>
#include <span>

#include "core/checks.hpp"

namespace core_tests {
namespace {

template <class Container>
concept Wrappable = requires { ts::wrap(std::declval<Container>(), {1}); };

static_assert(Wrappable<Integers&> && Wrappable<std::span<float>> && !Wrappable<Integers>);
static_assert(std::same_as<decltype(ts::wrap(std::declval<const Integers&>(), {1})), ts::Tensor<const std::int64_t>>);

class Wrap : public testing::Test {
 protected:
  auto release() {
    return [this] { ++released; };
  }

  std::int64_t values[6] = {0, 1, 2, 3, 4, 5};
  int released = 0;
};

TEST_F(Wrap, SharesWithoutOwning) {
  const auto tensor = ts::wrap(values + 2, {2, 3}, {3, -1});
  EXPECT_EQ(elements(tensor), (Integers{2, 1, 0, 5, 4, 3}));
  EXPECT_FALSE(tensor.memory());
  EXPECT_EQ(ts::wrap(ts::TensorSpan<std::int64_t>(tensor)).strides(), tensor.strides());
  EXPECT_EQ(ts::wrap(std::span(values), {3, 2}).data(), values);
  EXPECT_TRUE(refuses<ts::ShapeError>([&] { return ts::wrap(std::span(values), {5}); }, "6 elements"));
}

TEST_F(Wrap, ReleasesWithTheLastView) {
  auto view = ts::wrap(values + 4, {2, 2}, {-3, 1}, release(), 2).slice(1).broadcast_to({2, 2});
  EXPECT_EQ(view.device(), 2);
  EXPECT_EQ(view.memory().data(), values + 1);
  EXPECT_EQ(view.memory().size(), 5 * sizeof(std::int64_t));
  EXPECT_EQ(released, 0);
  view = {};
  EXPECT_EQ(released, 1);
}

TEST_F(Wrap, TakesNullDataForNoElements) {
  EXPECT_EQ(ts::wrap(static_cast<float*>(nullptr), {0, 4}, release()).flip().shape(), ts::Shape(0, 4));
  EXPECT_EQ(released, 1);
}

TEST_F(Wrap, ReleasesOnceWhenItRefuses) {
  auto* misaligned = reinterpret_cast<float*>(reinterpret_cast<char*>(values) + 1);
  EXPECT_THROW(ts::wrap(misaligned, {1}, release()), ts::ValueError);
  EXPECT_THROW(ts::wrap(static_cast<float*>(nullptr), {1}, release()), ts::ValueError);
  EXPECT_THROW(ts::wrap(values, {-1}, release()), ts::ShapeError);
  EXPECT_THROW(ts::wrap(values, {2, 3}, {1}, release()), ts::ShapeError);
  EXPECT_THROW(ts::wrap(values, {INT64_MAX, 2}, release()), ts::ShapeError);
  EXPECT_THROW(ts::wrap(values, {2}, {INT64_MIN}, release()), ts::ShapeError);
  EXPECT_THROW(ts::wrap(values, {3}, {INT64_MAX / 8}, release()), ts::ShapeError);
  EXPECT_EQ(released, 7);
}

TEST_F(Wrap, ReleasesOnceWhenThereAreTooManyAxes) {
  const Integers ones(13, 1);
  const auto is_refused = [](auto call) { return refuses<ts::ShapeError>(call, "the most is 12"); };
  EXPECT_TRUE(is_refused([&] { return ts::wrap(values, ones, release()); }));
  EXPECT_TRUE(is_refused([&] { return ts::wrap(values, ones, {1}, release()); }));
  EXPECT_TRUE(is_refused([&] { return ts::wrap(values, {1}, ones, release()); }));
  EXPECT_TRUE(is_refused([&] { return ts::wrap(values, {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, release()); }));
  EXPECT_TRUE(is_refused([&] { return ts::wrap(values, {1}, {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, release()); }));
  EXPECT_TRUE(is_refused([&] { return ts::wrap(values, ones, ones, ts::Memory::foreign(values, 8, release())); }));
  EXPECT_EQ(released, 6);
}

TEST_F(Wrap, TakesAShapeInAnyFormBesideARelease) {
  EXPECT_EQ(ts::wrap(values, Integers(12, 1), release()).rank(), 12);
  EXPECT_EQ(ts::wrap(values, {}, release()).rank(), 0);
  EXPECT_EQ(ts::wrap(values, 6, release()).shape(), ts::Shape(6));
  EXPECT_EQ(ts::wrap(values, {std::size_t{2}, 3}, std::array{1, 2}, release()).strides(), ts::Strides(1, 2));
  EXPECT_EQ(released, 4);
}

TEST_F(Wrap, RefusesANegativeDevice) {
  EXPECT_THROW(ts::wrap(values, {6}, release(), -1), ts::ValueError);
  EXPECT_EQ(released, 1);
}

TEST_F(Wrap, StaysInsideAGivenMemory) {
  const auto owner = ts::Memory::foreign(values + 1, 4 * sizeof(std::int64_t), release());
  const auto reversed = ts::wrap(values + 4, {4}, {-1}, owner);
  EXPECT_EQ(elements(reversed), (Integers{4, 3, 2, 1}));
  EXPECT_THROW(ts::wrap(values + 4, {5}, {-1}, owner), ts::ValueError);
  EXPECT_THROW(ts::wrap(values + 2, {4}, {1}, owner), ts::ValueError);
  EXPECT_THROW(ts::wrap(values, {1}, {1}, ts::Memory()), ts::ValueError);
  EXPECT_EQ(owner.use_count(), 2);
}

TEST_F(Wrap, IgnoresTheStridesOfAxesWithNoSteps) {
  const auto owner = ts::Memory::foreign(values, sizeof(values), release());
  EXPECT_TRUE(ts::wrap(values, {0, 2}, {INT64_MIN, 1}, owner).flip().empty());
  EXPECT_EQ(elements(ts::wrap(values, {2, 1}, {2, INT64_MAX}, owner)), (Integers{0, 2}));
}

TEST(Adopt, KeepsAVectorsBuffer) {
  Integers values{1, 2, 3};
  const std::int64_t* address = values.data();
  const auto tensor = ts::adopt(std::move(values));
  EXPECT_EQ(tensor.data(), address);
  EXPECT_EQ(tensor.shape(), ts::Shape(3));
  EXPECT_TRUE(ts::adopt(Integers()).empty());
}

TEST(Adopt, FollowsElementsThatLiveInsideTheContainer) {
  const auto tensor = ts::adopt(std::array<std::int64_t, 4>{1, 2, 3, 4}, {2, 2});
  EXPECT_EQ(elements(tensor), (Integers{1, 2, 3, 4}));
}

TEST(Adopt, FindsOneExtentAsWrapDoes) {
  Integers values{1, 2, 3, 4, 5, 6};
  EXPECT_EQ(ts::wrap(values, {-1, 2}).shape(), (ts::Shape{3, 2}));
  EXPECT_THROW(ts::wrap(values, {-1, -1}), ts::ShapeError);
  EXPECT_THROW(ts::adopt(Integers(6), {-1, 4}), ts::ShapeError);
  EXPECT_EQ(ts::adopt(Integers(), {-1, 4}).shape(), (ts::Shape{0, 4}));
  EXPECT_EQ(ts::adopt(std::move(values), {2, -1}).shape(), (ts::Shape{2, 3}));
}

TEST(Adopt, LeavesTheContainerWhenItRefuses) {
  Integers values{1, 2, 3};
  EXPECT_THROW(ts::adopt(std::move(values), {2, 2}), ts::ShapeError);
  EXPECT_EQ(values, (Integers{1, 2, 3}));  // NOLINT(bugprone-use-after-move): a refusal moves nothing
}

}  // namespace
}  // namespace core_tests
