// The compiler's extensions, or under TENSPAN_PORTABLE their fallbacks, against arithmetic on digits of 16 bits.

#include "tenspan/core/compiler.hpp"

#include <array>
#include <limits>

#include "core/checks.hpp"
#include "tenspan/core/platform.hpp"

namespace core_tests {
namespace {

std::vector<std::uint64_t> edge_and_random_words() {
  std::vector<std::uint64_t> words{3037000499, 3037000500};
  for (const int bit : {0, 1, 31, 32, 33, 62, 63}) {
    const std::uint64_t power = std::uint64_t{1} << bit;
    words.insert(words.end(), {power - 1, power, power + 1, 0 - power, ~power});
  }
  std::mt19937_64 engine(1);
  for (int shift = 0; shift < 64; ++shift) words.push_back(engine() >> shift);
  return words;
}

/// The lower and the upper word of `left * right + addend`.
std::array<std::uint64_t, 2> long_product(std::uint64_t left, std::uint64_t right, std::uint64_t addend) {
  const auto digit = [](std::uint64_t word, int place) {
    return place >= 0 && place < 4 ? word >> (16 * place) & 0xffff : 0;
  };
  std::array<std::uint64_t, 2> words{};
  std::uint64_t carry = 0;
  for (int place = 0; place < 8; ++place, carry >>= 16) {
    carry += digit(addend, place);
    for (int own = 0; own < 4; ++own) carry += digit(left, own) * digit(right, place - own);
    words[place / 4] |= (carry & 0xffff) << (16 * (place % 4));
  }
  return words;
}

TEST(Compiler, FindsTheUpperHalfOfAProduct) {
  const std::vector<std::uint64_t> words = edge_and_random_words();
  for (const std::uint64_t left : words) {
    for (const std::uint64_t right : words) {
      for (const std::uint64_t addend : {std::uint64_t{0}, ~std::uint64_t{0}, left ^ right})
        ASSERT_EQ(ts::detail::high_product(left, right, addend), long_product(left, right, addend)[1]);
    }
  }
}

TEST(Compiler, SeesAProductOverflow) {
  const auto size_of = [](std::uint64_t word) { return word >> 63 != 0 ? 0 - word : word; };
  const std::vector<std::uint64_t> words = edge_and_random_words();
  for (const std::uint64_t left : words) {
    for (const std::uint64_t right : words) {
      const auto [lower, upper] = long_product(size_of(left), size_of(right), 0);
      const bool overflows = upper != 0 || lower > std::uint64_t{INT64_MAX} + ((left ^ right) >> 63);
      std::int64_t product = 0;
      ASSERT_EQ(
          ts::detail::multiply_overflows(static_cast<std::int64_t>(left), static_cast<std::int64_t>(right), product),
          overflows);
      ASSERT_EQ(static_cast<std::uint64_t>(product), left * right);
    }
  }
}

template <class T>
void check_every_sum() {
  using Limits = std::numeric_limits<T>;
  for (int left = +Limits::min(); left <= Limits::max(); ++left) {
    for (int right = +Limits::min(); right <= Limits::max(); ++right) {
      T sum = 0;
      const bool overflows = ts::detail::add_overflows(static_cast<T>(left), static_cast<T>(right), sum);
      ASSERT_EQ(overflows, left + right < Limits::min() || left + right > Limits::max());
      ASSERT_EQ(sum, static_cast<T>(left + right));
    }
  }
}

TEST(Compiler, SeesASumOverflow) {
  check_every_sum<std::int8_t>();
  check_every_sum<std::uint8_t>();
  std::int64_t sum = 0;
  EXPECT_TRUE(ts::detail::add_overflows(std::int64_t{INT64_MAX}, 1, sum));
  EXPECT_TRUE(ts::detail::add_overflows(std::int64_t{INT64_MIN}, -1, sum));
  EXPECT_FALSE(ts::detail::add_overflows(std::int64_t{INT64_MIN}, INT64_MAX, sum));
}

TEST(Compiler, ReversesBytesAndRaisesFlags) {
  EXPECT_EQ(ts::detail::reversed_bytes(0x01020304f5060708), 0x080706f504030201U);
  int flag = 0;
  EXPECT_FALSE(ts::detail::is_raised(flag));
  ts::detail::raise_flag(flag);
  EXPECT_TRUE(ts::detail::is_raised(flag));
}

TEST(Compiler, ScalesAndAddsLanesThatWrap) {
  using Row = ts::detail::BuiltinVector<std::uint16_t, 4>::type;
  Row sums{1, 2, 3, 4};
  sums += Row{0, 1, 2, 65535} * std::uint16_t{65535};
  EXPECT_EQ((ts::detail::bit_cast<std::array<std::uint16_t, 4>>(sums)), (std::array<std::uint16_t, 4>{1, 1, 1, 5}));
}

#if TENSPAN_X86 && !defined(_MSC_VER)
TEST(Processor, AgreesWithTheCompilersOwnQuestions) {
  EXPECT_EQ(ts::detail::runs_avx2(), __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"));
  EXPECT_EQ(ts::detail::runs_avx512(), __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"));
  EXPECT_EQ(ts::detail::runs_avx512() && ts::detail::has_avx512_vnni(), __builtin_cpu_supports("avx512vnni") != 0);
}
#endif

}  // namespace
}  // namespace core_tests
