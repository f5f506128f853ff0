#include "tenspan/math/functions.hpp"

#include "math/sweep.hpp"

namespace math_tests {
namespace {

using detail::convert;

/// Bochs's vcvttsd2usi is wrong from 2^63 up, and its vcvtps2ph does not send ties to even.
bool runs_on_bochs() { return emulated && tenspan::instruction_set() == "AVX-512"; }

bool is_next_to_a_float16_tie(float value) {
  return tenspan::float16(std::nextafter(value, 0.0F)) != tenspan::float16(std::nextafter(value, 2 * value));
}

template <class To, class From>
void check_saturation() {
  using Limits = std::numeric_limits<To>;
  std::vector<From> values = special_values<From>();
  for (int power = 0; power <= 65; ++power) {
    const From edge = std::ldexp(From(1), power);
    for (const From value : {std::nextafter(edge, From(0)), edge - 1, edge, edge + 1, std::nextafter(edge, 2 * edge)}) {
      values.insert(values.end(), {value, -value});
    }
  }
  for (const From value : values) {
    if (runs_on_bochs() && std::same_as<To, std::uint64_t> && value >= From(0x1p63)) continue;
    const long double clamped = std::clamp<long double>(value, Limits::min(), Limits::max());
    ASSERT_EQ(convert<To>(value), std::isnan(value) ? To{0} : static_cast<To>(clamped)) << value;
  }
}

template <class... To>
void check_saturation_to() {
  (check_saturation<To, float>(), ...);
  (check_saturation<To, double>(), ...);
}

TEST(Convert, FloatsSaturateAndNanGivesZero) {
  check_saturation_to<std::int8_t, std::int16_t, std::int32_t, std::int64_t>();
  check_saturation_to<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>();
}

TEST(Convert, OtherPairsFollowNumPy) {
  EXPECT_EQ(convert<std::int8_t>(300), 44);
  EXPECT_EQ(convert<std::uint64_t>(std::int8_t{-1}), UINT64_MAX);
  EXPECT_EQ(convert<std::int8_t>(tenspan::float16(-1000)), -128);
  EXPECT_EQ(convert<int>(std::complex<float>(-2.5F, 7)), -2);
  EXPECT_EQ(convert<std::complex<double>>(true), std::complex<double>(1, 0));
  EXPECT_TRUE(convert<bool>(256) && convert<bool>(std::nan("")) && convert<bool>(std::complex<float>(0, 1)));
  EXPECT_FALSE(convert<bool>(-0.0));
}

template <class T>
class HalfBatch : public testing::Test {};

using Halves = testing::Types<tenspan::float16, tenspan::bfloat16>;
TYPED_TEST_SUITE(HalfBatch, Halves, );

TYPED_TEST(HalfBatch, LoadsEveryEncoding) {
  Arguments<TypeParam> halves;
  for (int bits = 0; bits < 1 << 16; ++bits) halves.add(TypeParam::from_bits(static_cast<std::uint16_t>(bits)));
  const auto floats = evaluate<detail::Batch<float, 2>, float>(detail::Convert<float>{}, halves);
  for (std::size_t bits = 0; bits < floats.size(); ++bits) {
    ASSERT_EQ(ulp_error(floats[bits], static_cast<float>(halves.first[bits])), 0) << bits;
  }
}

TYPED_TEST(HalfBatch, StoresRoundAsScalarsDo) {
  Arguments<float> floats = whole_range<float>(10'000);
  for (std::uint16_t bits = 0; bits < 0x7c00; bits += 3) {
    const float next = TypeParam::from_bits(static_cast<std::uint16_t>(bits + 1));
    floats.add(TypeParam::from_bits(bits) / 2 + next / 2);
  }
  const auto halves = evaluate<detail::Batch<float, 2>, TypeParam>(detail::Convert<float>{}, floats);
  for (std::size_t index = 0; index < halves.size(); ++index) {
    if (runs_on_bochs() && is_next_to_a_float16_tie(floats.first[index])) continue;
    const float expected = TypeParam(floats.first[index]);
    ASSERT_EQ(ulp_error<float>(halves[index], expected), 0) << floats.first[index];
  }
}

TYPED_TEST(HalfBatch, TouchesOnlyItsOwnElementsAtAnyAddress) {
  using Batch = detail::Batch<float>;
  std::vector<TypeParam> halves(Batch::size + 2, 3);
  store(&halves[1], detail::load<Batch>(&halves[2]) * 2);
  EXPECT_EQ(std::ranges::count_if(halves, [](float value) { return value == 6; }), Batch::size);
  EXPECT_TRUE(halves.front() == 3 && halves.back() == 3);
}

}  // namespace
}  // namespace math_tests
