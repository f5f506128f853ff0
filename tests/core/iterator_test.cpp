#include <algorithm>
#include <ranges>

#include "core/random_layouts.hpp"

namespace core_tests {
namespace {

using Iterators = RandomLayouts;

template <class Range>
constexpr bool is_ordinary_range = std::ranges::random_access_range<Range> && std::ranges::sized_range<Range> &&
                                   std::ranges::common_range<Range> && !std::ranges::contiguous_range<Range>;

static_assert(is_ordinary_range<ts::Tensor<float>> && is_ordinary_range<const ts::Tensor<const bool>>);
static_assert(is_ordinary_range<ts::TensorSpan<float>> && std::ranges::borrowed_range<ts::TensorSpan<float>>);
static_assert(!std::ranges::borrowed_range<ts::Tensor<float>> && std::ranges::viewable_range<ts::Tensor<float>>);
static_assert(std::ranges::output_range<const ts::Tensor<float>, float>);
static_assert(!std::ranges::output_range<ts::Tensor<const float>, float>);
static_assert(std::sortable<ts::Tensor<float>::iterator>);

TEST_F(Iterators, WalkAnyViewInRowMajorOrderBothWays) {
  for (int round = 0; round < 2000; ++round) {
    const auto view = random_view();
    const Integers offsets = offsets_of(view.shape(), view.strides());
    auto iterator = view.begin();
    for (const std::int64_t offset : offsets) ASSERT_EQ(&*iterator++, view.data() + offset);
    ASSERT_TRUE(iterator == view.end());
    for (const std::int64_t offset : offsets | std::views::reverse) ASSERT_EQ(&*--iterator, view.data() + offset);
    ASSERT_TRUE(iterator == view.begin());
  }
}

TEST_F(Iterators, JumpAndCompare) {
  for (int round = 0; round < 2000; ++round) {
    const auto view = random_view();
    if (view.empty()) continue;
    const Integers offsets = offsets_of(view.shape(), view.strides());
    const std::int64_t from = between(0, view.size());
    const std::int64_t to = between(0, view.size() - 1);
    const auto start = from + view.begin();
    auto target = view.end() - (view.size() - to);
    ASSERT_EQ(&start[to - from], view.data() + offsets[to]);
    ASSERT_EQ(target - start, to - from);
    ASSERT_EQ(target < start, to < from);
    for (std::int64_t next = to; next < view.size(); ++next, ++target) ASSERT_EQ(&*target, view.data() + offsets[next]);
  }
}

TEST_F(Iterators, LetAlgorithmsWriteThroughAView) {
  const auto matrix = numbered({3, 3});
  std::ranges::sort(matrix.slice(ts::whole, 1), std::greater());
  std::ranges::fill(matrix.slice(ts::range({}, {}, -2), 0), -1);
  EXPECT_EQ(elements(matrix), (Integers{-1, 7, 2, 3, 4, 5, -1, 1, 8}));
}

TEST_F(Iterators, OutliveATemporaryView) {
  const auto matrix = numbered({2, 3});
  auto iterator = matrix.transpose().begin();
  EXPECT_EQ(*++iterator, 3);
  EXPECT_TRUE(std::ranges::equal(numbered({2, 3}).transpose() | std::views::drop(3), Integers{4, 2, 5}));
}

}  // namespace
}  // namespace core_tests
