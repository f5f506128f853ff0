#include "core/checks.hpp"
#include "tenspan/core/any_tensor.hpp"
#include "tenspan/ops/arithmetic.hpp"
#include "tenspan/ops/create.hpp"

namespace core_tests {
namespace {

/// Two pretend devices, both in ordinary memory.
struct Banks {
  using backend = ts::Cpu;
  static constexpr std::string_view name = "banks";
  static inline int live = 0;

  static ts::Memory allocate(std::size_t bytes, int device = 0) {
    if (device > 1) throw std::bad_alloc();
    const ts::Memory host = ts::Host::allocate(bytes);
    ++live;
    return ts::Memory::foreign(host.data(), bytes, [host] { --live; }, device);
  }
};

/// A square matrix of which only the diagonal is stored.
struct Diagonal {
  using space = ts::Host;

  template <class T>
  class Members {
   public:
    Members() = default;
    explicit Members(ts::Tensor<T> values) : values_(std::move(values)) {}
    template <class U>
    explicit Members(const Members<U>& other) : values_(other.values()) {}

    [[nodiscard]] ts::Shape shape() const { return {values_.size(), values_.size()}; }
    [[nodiscard]] int device() const { return values_.device(); }
    [[nodiscard]] const ts::Tensor<T>& values() const { return values_; }

   private:
    ts::Tensor<T> values_;
  };
};

static_assert(ts::Space<Banks> && ts::Storage<ts::Dense<Banks>> && ts::Storage<Diagonal>);
static_assert(!ts::Space<int> && !ts::Space<Diagonal> && !ts::Storage<Banks>);
static_assert(!ts::DenseOperand<ts::Tensor<float, Diagonal>>);

TEST(UserSpace, HoldsResultsOnTheirOperandsDevice) {
  {
    const auto ones = ts::ones<float, Banks>({3}, ts::on_device(1));
    const ts::Tensor<float, ts::Dense<Banks>> twos = ts::add(ones, ones);
    EXPECT_EQ(twos.device(), 1);
    EXPECT_EQ(Banks::live, 2);
    EXPECT_EQ(elements(ts::to<ts::Host>(twos)), std::vector<float>(3, 2));
    EXPECT_TRUE(refuses<ts::ValueError>([&] { return ts::add(ones, ts::ones<float, Banks>({3})); }, "devices 1 and 0"));
  }
  EXPECT_EQ(Banks::live, 0);
}

TEST(UserSpace, AMissingDeviceIsRefused) {
  EXPECT_TRUE(refuses<ts::AllocationError>([] { return ts::empty<float, Banks>({1}, ts::on_device(2)); }, "banks"));
  EXPECT_TRUE(refuses<ts::ValueError>([] { return ts::empty<float>({1}, ts::on_device(1)); }, "no device 1"));
}

TEST(UserSpace, PassesThroughAnyTensor) {
  const ts::AnyTensor any = ts::ones<float, Banks>({2}, ts::on_device(1));
  EXPECT_EQ(any.space_name(), "banks");
  EXPECT_EQ((any.as<float, ts::Dense<Banks>>().device()), 1);
  EXPECT_TRUE(refuses<ts::TypeError>([&] { return any.as<float>(); }, "banks memory"));
}

TEST(UserLayout, GivesTheTensorItsMembers) {
  const ts::Tensor<std::int64_t, Diagonal> matrix(numbered({3}));
  const ts::Tensor<const std::int64_t, Diagonal> read_only = matrix;
  EXPECT_EQ(read_only.shape(), ts::Shape(3, 3));
  EXPECT_EQ(read_only.values().data(), matrix.values().data());
}

TEST(UserLayout, PassesThroughAnyTensor) {
  const ts::AnyTensor any = ts::Tensor<std::int64_t, Diagonal>(numbered({3}));
  EXPECT_EQ(any.shape(), ts::Shape(3, 3));
  EXPECT_EQ(any.layout_name(), "custom");
  EXPECT_EQ(elements(any.as<std::int64_t, Diagonal>().values()), (Integers{0, 1, 2}));
  EXPECT_EQ(any.visit<Diagonal>([](const auto& matrix) { return matrix.values().size(); }), 3);
  EXPECT_TRUE(refuses<ts::TypeError>([&] { return any.as<std::int64_t>(); }, "custom int64"));
  const ts::AnyTensor read_only = any.as<const std::int64_t, Diagonal>();
  EXPECT_TRUE(refuses<ts::TypeError>([&] { return read_only.as<std::int64_t, Diagonal>(); }, "read-only"));
  EXPECT_FALSE((ts::AnyTensor(numbered({3})).is<std::int64_t, Diagonal>()));
}

TEST(UserLayout, MayHaveMoreElementsThanADenseTensorCould) {
  constexpr std::int64_t extent = std::int64_t{1} << 32;
  const ts::Tensor<const std::int64_t, Diagonal> matrix(numbered({1}).broadcast_to({extent}));
  EXPECT_EQ(ts::AnyTensor(matrix).shape(), ts::Shape(extent, extent));
}

}  // namespace
}  // namespace core_tests
