#include "tenspan/core/loop_plan.hpp"

#include "core/random_layouts.hpp"
#include "tenspan/core/reduction_plan.hpp"

namespace core_tests {
namespace {

using LoopPlans = RandomLayouts;
using ts::detail::Layout;
using ts::detail::LoopKind;
using ts::detail::LoopPlan;

/// The operands' offsets at each iteration.
std::vector<Integers> visits_of(const LoopPlan& plan) {
  std::vector<Integers> visits(plan.count_from(0), Integers(plan.operands));
  for (std::int64_t iteration = 0; iteration < std::ssize(visits); ++iteration) {
    plan.locate(0, iteration, visits[iteration].data());
  }
  return visits;
}

std::vector<Integers> sorted(std::vector<Integers> visits) {
  std::sort(visits.begin(), visits.end());
  return visits;
}

LoopPlan plan_for(const Layout& output, const Layout& input) {
  const Layout* layouts[] = {&output, &input};
  return plan_loop(output.shape(), layouts);
}

TEST_F(LoopPlans, VisitEveryIndexOnce) {
  for (int round = 0; round < 3000; ++round) {
    const Layout output = random_view().layout();
    const ts::Shape& shape = output.shape();
    const std::int64_t lead = between(0, shape.size());
    ts::Shape smaller;
    for (const std::int64_t extent : shape.part(lead, shape.size())) smaller.push_back(one_in(4) ? 1 : extent);
    const Layout input("test", smaller, random_strides(smaller));
    std::vector<Integers> expected;
    for (const Integers& index : indices_of(shape)) {
      Integers own(index.begin() + lead, index.end());
      for (std::int64_t axis = 0; axis < smaller.size(); ++axis) own[axis] %= smaller[axis];
      expected.push_back({offset_of(index, output.strides()), 0, offset_of(own, input.strides())});
    }
    const Layout* layouts[] = {&output, nullptr, &input};
    ASSERT_EQ(visits_of(plan_ordered_loop(shape, layouts)), expected);
    const LoopPlan plan = plan_loop(shape, layouts);
    ASSERT_EQ(sorted(visits_of(plan)), sorted(expected));
    for (int unused = plan.rank; unused < 2; ++unused) ASSERT_EQ(plan.axes[unused].extent, 1);
    const auto unit_or_still = [](std::int64_t stride) { return stride == 0 || stride == 1; };
    ASSERT_EQ(plan.kind == LoopKind::rows, std::ranges::all_of(plan.axes[0].strides, unit_or_still));
  }
}

TEST_F(LoopPlans, MergeOperandsThatAreLaidOutAlike) {
  for (const Layout& layout :
       {numbered({2, 3, 4}).layout(), numbered({2, 3, 4}).permute({2, 0, 1}).flip({0}).layout()}) {
    const LoopPlan plan = plan_for(layout, layout);
    EXPECT_EQ(plan.rank, 1);
    EXPECT_EQ(plan.axes[0].extent, 24);
    EXPECT_EQ(plan.kind, LoopKind::rows);
  }
}

TEST_F(LoopPlans, BringATransposedOperandsRowsToTheSecondAxis) {
  const Layout output("test", {4, 3, 2});
  const LoopPlan plan = plan_for(output, numbered({2, 3, 4}).transpose().layout());
  EXPECT_EQ(plan.kind, LoopKind::transposed);
  EXPECT_EQ(plan.axes[0].strides[0], 1);
  EXPECT_EQ(plan.axes[1].strides[1], 1);
  EXPECT_EQ(plan_for(output, Layout("test", {4, 3, 2}, {12, 4, 2})).kind, LoopKind::strided);
}

TEST_F(LoopPlans, OfAReductionSendEachElementToItsResult) {
  for (int round = 0; round < 3000; ++round) {
    const Layout input = random_view().layout();
    Integers axes = random_order(input.rank());
    axes.resize(between(0, input.rank()));
    const ts::detail::AxisSet set("test", axes, input.rank());
    const bool keep = one_in(2);
    const ts::Shape shape = reduced_shape(input.shape(), set, keep);
    const Layout output("test", shape, random_strides(shape));
    std::vector<Integers> expected;
    for (const Integers& index : indices_of(input.shape())) {
      Integers result;
      for (std::int64_t axis = 0; axis < input.rank(); ++axis) {
        if (keep || !set.contains(axis)) result.push_back(set.contains(axis) ? 0 : index[axis]);
      }
      expected.push_back({offset_of(index, input.strides()), offset_of(result, output.strides())});
    }
    const auto plan = plan_reduction(input, set, output, ts::detail::ReductionOrder::any);
    std::vector<Integers> visits;
    for (const Integers& kept : visits_of(plan.kept)) {
      for (const Integers& reduced : visits_of(plan.reduced)) visits.push_back({kept[0] + reduced[0], kept[1]});
    }
    ASSERT_EQ(plan.kept.count_from(0), output.size());
    ASSERT_EQ(sorted(visits), sorted(expected));
  }
}

}  // namespace
}  // namespace core_tests
