#include "tenspan/core/dtype.hpp"

#include "core/checks.hpp"

namespace core_tests {
namespace {

static_assert(ts::Element<const float> && ts::Element<long long> && ts::Element<std::complex<double>>);
static_assert(!ts::Element<char> && !ts::Element<long double> && !ts::Element<std::complex<int>>);
static_assert(!ts::Element<float&> && !ts::Element<float*> && !ts::Element<volatile float> && !ts::Element<void>);
static_assert(ts::dtype_of<long long> == ts::DType::int64 && ts::dtype_of<const bool> == ts::DType::boolean);

template <class T>
void check_dtype(std::string_view name) {
  constexpr ts::DType dtype = ts::dtype_of<T>;
  EXPECT_EQ(to_string(dtype), name);
  EXPECT_EQ(ts::size_of(dtype), sizeof(T)) << name;
  EXPECT_TRUE(ts::visit_dtype(dtype, []<class U>(std::type_identity<U>) { return std::same_as<T, U>; })) << name;
}

TEST(DType, EveryTypeHasItsNameAndSize) {
  check_dtype<bool>("bool");
  check_dtype<std::int8_t>("int8");
  check_dtype<std::int16_t>("int16");
  check_dtype<std::int32_t>("int32");
  check_dtype<std::int64_t>("int64");
  check_dtype<std::uint8_t>("uint8");
  check_dtype<std::uint16_t>("uint16");
  check_dtype<std::uint32_t>("uint32");
  check_dtype<std::uint64_t>("uint64");
  check_dtype<ts::float16>("float16");
  check_dtype<ts::bfloat16>("bfloat16");
  check_dtype<float>("float32");
  check_dtype<double>("float64");
  check_dtype<std::complex<float>>("complex64");
  check_dtype<std::complex<double>>("complex128");
}

TEST(DType, AValueThatNamesNoTypeIsRefused) {
  const auto bad = static_cast<ts::DType>(200);
  EXPECT_TRUE(refuses<ts::TypeError>([&] { return ts::size_of(bad); }, "200"));
  EXPECT_EQ(to_string(bad), "unknown");
}

}  // namespace
}  // namespace core_tests
