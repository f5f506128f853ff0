#include "tenspan/core/any_tensor.hpp"

#include "core/checks.hpp"
#include "tenspan/core/named_tensors.hpp"

namespace core_tests {
namespace {

TEST(AnyTensor, StartsAsAnEmptyFloatTensor) {
  const ts::AnyTensor any;
  EXPECT_EQ(any.as<float>().shape(), ts::Shape(0));
  EXPECT_EQ(any.layout_name(), "dense");
  EXPECT_EQ(any.space_name(), "host");
}

TEST(AnyTensor, KeepsAViewAliveWithItsStrides) {
  const ts::AnyTensor any = numbered({2, 3}).transpose().flip({0});
  EXPECT_TRUE(any.dtype() == ts::DType::int64);
  EXPECT_EQ(any.shape(), ts::Shape(3, 2));
  EXPECT_EQ(any.size(), 6);
  any.as<std::int64_t>()(0, 0) = 9;
  EXPECT_EQ(elements(any.as<const std::int64_t>()), (Integers{9, 5, 1, 4, 0, 3}));
}

TEST(AnyTensor, RefusesAnotherElementType) {
  const ts::AnyTensor any = numbered({2});
  EXPECT_FALSE(any.is<std::uint64_t>());
  EXPECT_TRUE(refuses<ts::TypeError>([&] { return any.as<double>(); }, "int64 in host memory, not dense float64"));
}

TEST(AnyTensor, KeepsReadOnlyElementsReadOnly) {
  const ts::AnyTensor any = numbered({1}).broadcast_to({3});
  EXPECT_TRUE(any.is_read_only() && any.is<const std::int64_t>() && !any.is<std::int64_t>());
  EXPECT_TRUE(refuses<ts::TypeError>([&] { return any.as<std::int64_t>(); }, "read-only"));
}

TEST(AnyTensor, VisitsWithItsOwnType) {
  const auto bytes = [](const auto& tensor) { return tensor.size() * sizeof(*tensor.data()); };
  EXPECT_EQ(ts::AnyTensor(ts::adopt(std::vector<ts::float16>(3))).visit(bytes), 6U);
  EXPECT_EQ(ts::AnyTensor(ts::adopt(std::vector<std::complex<double>>(3))).visit(bytes), 48U);
}

TEST(NamedTensors, FindsByNameAndListsTheNamesOtherwise) {
  ts::NamedTensors tensors{{"weight", numbered({2, 2})}, {"bias", numbered({2})}};
  tensors.at("bias") = numbered({5});
  EXPECT_EQ(std::as_const(tensors).at(std::string_view("bias")).size(), 5);
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return tensors.at("{}"); }, "'{}' among [bias, weight]"));
  for (int layer = 0; layer < 1000; ++layer) tensors[std::to_string(layer)] = {};
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return tensors.at("scale"); }, ", ...]"));
}

}  // namespace
}  // namespace core_tests
