#include "tenspan/core/overlap.hpp"

#include <set>

#include "core/random_layouts.hpp"

namespace core_tests {
namespace {

using Overlap = RandomLayouts;
using ts::detail::Layout;
using ts::detail::RawView;

std::set<std::int64_t> bytes_of(const RawView& view) {
  std::set<std::int64_t> bytes;
  for (const std::int64_t offset : offsets_of(view.layout->shape(), view.layout->strides())) {
    for (std::int64_t byte = 0; byte < view.element_size; ++byte) {
      bytes.insert(reinterpret_cast<std::intptr_t>(view.data) + offset * view.element_size + byte);
    }
  }
  return bytes;
}

TEST_F(Overlap, OfTwoViewsMatchesBruteForce) {
  const std::vector<std::byte> buffer(200);
  int overlapping = 0;
  for (int round = 0; round < 5000; ++round) {
    const Layout one = random_view().layout();
    const Layout other = random_view().layout();
    const RawView first{&buffer[100], &one, 1 << between(0, 3)};
    const RawView second{&buffer[between(60, 140)], &other, 1 << between(0, 3)};
    const std::set<std::int64_t> taken = bytes_of(first);
    const bool expected =
        std::ranges::any_of(bytes_of(second), [&](std::int64_t byte) { return taken.contains(byte); });
    ASSERT_EQ(may_overlap(first, second), expected) << round;
    ASSERT_EQ(may_overlap(second, first), expected) << round;
    overlapping += expected ? 1 : 0;
  }
  EXPECT_GT(overlapping, 500);
  EXPECT_LT(overlapping, 4500);
}

TEST_F(Overlap, OfAViewWithItselfMatchesBruteForce) {
  for (int round = 0; round < 10000; ++round) {
    const ts::Shape shape = random_shape();
    ts::Strides strides = random_strides(shape);
    for (std::int64_t axis = 0; axis < shape.size() && round % 2 == 0; ++axis) strides[axis] = between(-30, 30);
    const Integers offsets = offsets_of(shape, strides);
    const bool repeats = std::set(offsets.begin(), offsets.end()).size() < offsets.size();
    ASSERT_EQ(may_overlap_itself(Layout("test", shape, strides)), repeats) << shape << " by " << strides;
  }
}

TEST_F(Overlap, InterleavedViewsOfALargeMatrixAreApart) {
  const float first[2]{};
  const Layout even_columns("test", {100'000, 50'000}, {100'000, 2});
  EXPECT_FALSE(may_overlap(RawView{first, &even_columns, 4}, RawView{first + 1, &even_columns, 4}));
  const Layout column("test", {1'000'000}, {3});
  EXPECT_FALSE(may_overlap(RawView{first, &column, 4}, RawView{first + 1, &column, 4}));
}

TEST_F(Overlap, NoPermutationOfALargePackedTensorOverlapsItself) {
  const ts::Shape shape{300, 70, 1000, 9, 200, 33};
  const Layout packed("test", shape);
  for (int round = 0; round < 200; ++round) {
    const Layout permuted = permute_layout(packed, random_order(shape.size()));
    ASSERT_FALSE(may_overlap_itself(permuted)) << permuted.strides();
  }
}

TEST_F(Overlap, TheSameElementsMeansTheSameAddressAtEveryIndex) {
  for (int round = 0; round < 3000; ++round) {
    const auto output = random_view();
    if (output.empty()) continue;
    const Layout input("test", output.shape(), random_strides(output.shape()));
    const bool expected = offsets_of(input.shape(), input.strides()) == offsets_of(output.shape(), output.strides());
    const RawView written{output.data(), &output.layout(), 8};
    ASSERT_EQ(same_elements(written, {output.data(), &input, 8}), expected);
    ASSERT_FALSE(same_elements(written, {output.data() + 1, &input, 8}));
    ASSERT_FALSE(same_elements(written, {output.data(), &input, 4}));
  }
}

}  // namespace
}  // namespace core_tests
