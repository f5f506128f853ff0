#include "tenspan/core/tensor.hpp"

#include <array>
#include <bit>

#include "core/checks.hpp"

namespace core_tests {
namespace {

using Writable = ts::Tensor<std::int64_t>;
using ReadOnly = ts::Tensor<const std::int64_t>;
using Span = ts::TensorSpan<std::int64_t>;
using ReadOnlySpan = ts::TensorSpan<const std::int64_t>;

template <class Pin>
concept GivesPointer = requires { std::declval<Pin>().data(); };

static_assert(std::convertible_to<Writable, ReadOnly> && !std::constructible_from<Writable, ReadOnly>);
static_assert(std::convertible_to<Writable, Span> && std::convertible_to<Writable, ReadOnlySpan>);
static_assert(!std::constructible_from<Span, ReadOnly> && !std::constructible_from<Span, ReadOnlySpan>);
static_assert(!std::constructible_from<ts::Tensor<float>, Writable> && !std::constructible_from<Writable, Span>);
static_assert(!std::is_assignable_v<Writable, Writable> && !std::is_assignable_v<Span, Span>);
static_assert(std::is_nothrow_move_constructible_v<Writable> && std::is_nothrow_move_assignable_v<Writable>);
static_assert(std::is_trivially_copyable_v<Span> && std::is_trivially_copyable_v<ts::FixedSpan<float, 3>>);
static_assert(std::same_as<decltype(Span().transpose()), Span> && std::same_as<decltype(ReadOnly().flip()), ReadOnly>);
static_assert(GivesPointer<ts::Pin<float>&> && !GivesPointer<ts::Pin<float>>);

TEST(Tensor, DescribesItself) {
  const Writable tensor = numbered({2, 3, 4});
  EXPECT_EQ(tensor.strides(), ts::Strides(12, 4, 1));
  EXPECT_EQ(tensor.rank(), 3);
  EXPECT_EQ(tensor.size(), 24);
  EXPECT_EQ(tensor.extent(-1), 4);
  EXPECT_EQ(tensor.stride(-3), 12);
  EXPECT_TRUE(tensor.dtype() == ts::DType::int64);
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return tensor.extent(3); }));
}

TEST(Tensor, IsEmptyByDefaultAndAfterAMove) {
  Writable source = numbered({2, 3});
  Writable target = std::move(source);
  for (const Writable& tensor : {Writable(), source}) {  // NOLINT(bugprone-use-after-move): its state is documented
    EXPECT_EQ(tensor.shape(), ts::Shape(0));
    EXPECT_FALSE(tensor.memory());
    EXPECT_TRUE(elements(tensor.flip()).empty());
  }
  Writable& same = target;
  target = std::move(same);
  EXPECT_EQ(target.at(1, 2), 5);
}

TEST(Tensor, CopiesShareAndAssignmentRebinds) {
  const Writable first = numbered({3});
  Writable second = first;
  const ReadOnly watcher = first;
  second(1) = 9;
  second = numbered({2});
  EXPECT_EQ(elements(watcher), (Integers{0, 9, 2}));
  EXPECT_EQ(first.memory().use_count(), 2);
}

TEST(Tensor, CanBeReboundToAViewOfItself) {
  Writable tensor = numbered({2, 3});
  tensor = tensor.slice(1);
  EXPECT_EQ(elements(tensor), (Integers{3, 4, 5}));
}

TEST(Tensor, ChecksIndicesInAtAndItem) {
  const Writable matrix = numbered({2, 3}).transpose();
  EXPECT_EQ(matrix(2, 0), 2);
  EXPECT_EQ(matrix.at(-2, -1), 4);
  EXPECT_EQ(numbered({}).at(), 0);
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix.at(0, 2); }, "at: index 2"));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix.at(SIZE_MAX, 0); }));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix.at(0); }));
  EXPECT_TRUE(refuses<ts::ShapeError>([&] { return matrix.item(); }, "item: "));
  EXPECT_TRUE(refuses<ts::ShapeError>([] { return Writable().item(); }, "item: "));
}

TEST(Tensor, GivesAStandardSpanOnlyWhenContiguous) {
  const Writable matrix = numbered({2, 3});
  EXPECT_EQ(matrix.slice(1).span().data(), matrix.data() + 3);
  EXPECT_EQ(matrix.span().size(), 6U);
  EXPECT_TRUE(refuses<ts::ShapeError>([&] { return matrix.flip().span(); }, "not contiguous"));
}

TEST(TensorSpan, SurvivesACopyOfItsBytesAndOwnsNothing) {
  const Writable matrix = numbered({2, 3});
  const Span span = matrix.transpose();
  const auto copy = std::bit_cast<Span>(std::bit_cast<std::array<std::byte, sizeof(Span)>>(span));
  EXPECT_EQ(elements(ReadOnlySpan(copy).flip({0})), (Integers{2, 5, 1, 4, 0, 3}));
  EXPECT_EQ(matrix.memory().use_count(), 1);
}

TEST(TensorSpan, KeepsItsDeviceAndChecksItsArguments) {
  std::int64_t values[4]{};
  EXPECT_EQ(Span(values, {2, 2}, {1, 2}, 3).slice(1).broadcast_to({2, 2}).device(), 3);
  EXPECT_THROW(Span(nullptr, {1}), ts::ValueError);
  EXPECT_THROW(Span(values, {-1}), ts::ShapeError);
  EXPECT_THROW(Span(values, {2, 2}, {1}), ts::ShapeError);
}

#if !defined(NDEBUG)
TEST(Elements, AreCheckedForRankAndBoundsWithoutNdebug) {
  const Writable matrix = numbered({2, 3});
  EXPECT_EQ(matrix(1, 2), 5);
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix(1, 0, 7); }, "index (1, 0, 7) does not fit shape (2, 3)"));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix(1); }));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix(); }));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix(2, 0); }));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return Span(matrix)(0, -1); }));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return matrix(std::size_t{0}, SIZE_MAX); }));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return numbered({0})(0); }));
}
#endif

TEST(FixedSpan, AddressesTheSameElements) {
  const Writable view = numbered({2, 3, 4}).permute({2, 0, 1}).flip({0});
  const auto fixed = view.fixed_span<3>();
  for (int axis = 0; axis < fixed.rank(); ++axis) {
    EXPECT_EQ(fixed.extent(axis), view.extent(axis));
    EXPECT_EQ(fixed.stride(axis), view.stride(axis));
  }
  EXPECT_EQ(fixed(0, 0, 0), 3);
  EXPECT_EQ(&fixed(std::size_t{3}, 1U, 2), &view.at(3, 1, 2));
  EXPECT_TRUE(refuses<ts::ShapeError>([&] { return view.fixed_span<2>(); }, "rank 2"));
}

TEST(Pin, KeepsTheElementsAfterEveryTensorHasGone) {
  float values[] = {1, 2, 3, 4};
  int released = 0;
  {
    const auto pin = ts::wrap(values, {2, 2}, [&] { ++released; }).slice(ts::whole, 1).pin();
    EXPECT_EQ(released, 0);
    EXPECT_EQ(pin.data(), values + 1);
    EXPECT_EQ(elements(pin.tensor_span()), (std::vector<float>{2, 4}));
    EXPECT_TRUE(refuses<ts::ShapeError>([&] { return pin.span(); }));
  }
  EXPECT_EQ(released, 1);
}

}  // namespace
}  // namespace core_tests
