#include "tenspan/math/functions.hpp"

#include "math/sweep.hpp"

namespace math_tests {
namespace {

template <class T>
class SortKey : public testing::Test {
 protected:
  static std::vector<T> values() {
    using Limits = std::numeric_limits<T>;
    std::vector<T> values{Limits::lowest(), Limits::max(), T(0), T(1)};
    if constexpr (!std::same_as<T, bool>) {
      std::mt19937_64 engine(4);
      for (int count = 0; count < 60; ++count) {
        values.push_back(std::bit_cast<T>(static_cast<detail::sort_key_t<T>>(engine())));
      }
    }
    if constexpr (detail::RealFloat<T>) {
      for (const T value : {T(0), Limits::denorm_min(), Limits::infinity(), Limits::quiet_NaN()}) {
        values.insert(values.end(), {value, T(-value)});
      }
    }
    return values;
  }
};

using Ordered = testing::Types<bool, std::int8_t, std::uint16_t, std::int32_t, std::int64_t, std::uint64_t,
                               tenspan::float16, tenspan::bfloat16, float, double>;
TYPED_TEST_SUITE(SortKey, Ordered, );

TYPED_TEST(SortKey, OrdersAsValuesDoWithNanLast) {
  const std::vector<TypeParam> values = this->values();
  for (const TypeParam one : values) {
    const auto back = detail::from_key<TypeParam>(detail::to_key(one));
    ASSERT_TRUE(back == one || (detail::is_nan(back) && detail::is_nan(one)));
    for (const TypeParam other : values) {
      const bool before = one < other || (!detail::is_nan(one) && detail::is_nan(other));
      ASSERT_TRUE(before == (detail::to_tying_key(one) < detail::to_tying_key(other)));
      ASSERT_TRUE(one == other || before == (detail::to_key(one) < detail::to_key(other)));
    }
  }
}

TEST(SortKeys, KeepTheSignOfZero) {
  EXPECT_LT(detail::to_key(-0.0F), detail::to_key(0.0F));
  EXPECT_TRUE(std::signbit(detail::from_key<double>(detail::to_key(-0.0))));
}

}  // namespace
}  // namespace math_tests
