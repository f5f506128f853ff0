// The reader of floats for a standard library that has none, against strtod.

#include "tenspan/core/scan_number.hpp"

#include <bit>
#include <cmath>

#include "core/checks.hpp"

namespace core_tests {
namespace {

using ts::detail::scan_float_unaided;

template <class Real>
void expect_nearest(const std::string& text, Real nearest) {
  Real value = 0;
  const auto [end, error] = scan_float_unaided(text.data(), text.data() + text.size(), value);
  EXPECT_TRUE(error == std::errc() && end == text.data() + text.size()) << text;
  EXPECT_TRUE(value == nearest && std::signbit(value) == std::signbit(nearest)) << text << " gave " << value;
}

template <class Real>
void expect_round_trip(Real value) {
  if (!std::isfinite(value)) return;
  char letters[400];
  expect_nearest({letters, std::to_chars(letters, std::end(letters), value).ptr}, value);
  expect_nearest({letters, std::to_chars(letters, std::end(letters), value, std::chars_format::fixed).ptr}, value);
}

TEST(ScanFloat, ReadsBackWhatIsWritten) {
  std::mt19937_64 engine(1);
  for (int round = 0; round < 5000 && !HasFailure(); ++round) {
    expect_round_trip(std::bit_cast<double>(engine()));
    expect_round_trip(std::bit_cast<float>(static_cast<std::uint32_t>(engine())));
  }
}

TEST(ScanFloat, RoundsShortNumbersAsTheCLibraryDoes) {
  std::mt19937_64 engine(2);
  for (int round = 0; round < 20'000 && !HasFailure(); ++round) {
    const std::uint64_t digits = engine();
    std::string text = std::to_string(digits >> engine() % 64);
    text.insert(engine() % (text.size() + 1), 1, '.');
    if (round % 2 == 0) text.append("e").append(std::to_string(static_cast<int>(engine() % 34) - 17));
    expect_nearest(text, std::strtod(text.c_str(), nullptr));
    expect_nearest(text, std::strtof(text.c_str(), nullptr));
  }
}

TEST(ScanFloat, BreaksATieByTheMostDistantDigit) {
  expect_nearest("9007199254740993", 0x1p53);
  expect_nearest("9007199254740993." + std::string(2000, '0') + "1", 0x1p53 + 2);
  expect_nearest("16777217", 0x1p24F);
  expect_nearest("0." + std::string(20'000, '0') + "15e20001", 1.5);
  // The nearest double to this is halfway between two floats.
  expect_nearest("7.038531e-26", 7.038531e-26F);
  expect_nearest("1.000001847743988", 1.000001847743988F);
  expect_nearest("-0e999999999999999999999", -0.0);
  expect_nearest("5e-324", std::numeric_limits<double>::denorm_min());
  expect_nearest("-INFinity", -std::numeric_limits<float>::infinity());
}

TEST(ScanFloat, StopsWhereTheNumberDoes) {
  const auto scan = [](std::string_view text) {
    double value = 7;
    const auto [end, error] = scan_float_unaided(text.data(), text.data() + text.size(), value);
    return std::tuple(end - text.data(), error, value);
  };
  for (const char* none : {"", "-", ".", "-.e1", "+1", " 1", "e5", "in"})
    EXPECT_EQ(scan(none), std::tuple(0, std::errc::invalid_argument, 7)) << none;
  for (const char* two : {"2.e", "2.e+", "2..", "2.x5", "2.,5"}) EXPECT_EQ(scan(two), std::tuple(2, std::errc(), 2));
  EXPECT_EQ(scan("0x10"), std::tuple(1, std::errc(), 0));
  EXPECT_EQ(scan("1e400,"), std::tuple(5, std::errc::result_out_of_range, 7));
  EXPECT_EQ(scan("1e-400"), std::tuple(6, std::errc::result_out_of_range, 7));
  EXPECT_TRUE(std::isnan(std::get<double>(scan("NaN"))));
}

}  // namespace
}  // namespace core_tests
