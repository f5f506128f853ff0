#include <bit>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>

#include "io/text_files.hpp"
#include "support/random.hpp"
#include "tenspan/io/text/read_number.hpp"

namespace core_tests {
namespace {

using tenspan_test::Random;
using ts::detail::TextReader;

class Text : public TextFiles {
 protected:
  TextReader open(const std::string& text, std::size_t longest_line = 1 << 20) const {
    return {{"test", file_with(text)}, '#', longest_line};
  }

  template <class T>
  std::vector<T> numbers(const std::string& lines) const {
    std::vector<T> values;
    for (TextReader text = open(lines); text.next_data_line(); text.end_line()) {
      values.push_back(ts::detail::read_real<T>(text, "a number"));
    }
    return values;
  }

  template <class T>
  testing::AssertionResult cannot_hold(const std::string& word) const {
    return refuses<ts::TypeError>([&] { return numbers<T>(word); }, "cannot hold " + word);
  }

  /// Compares bits with what the C library reads.
  void expect_nearest(const std::vector<std::string>& words) const {
    std::string doubles;
    std::string floats;
    std::vector<std::uint64_t> double_bits;
    std::vector<std::uint32_t> float_bits;
    for (const std::string& word : words) {
      if (const double value = std::strtod(word.c_str(), nullptr); !std::isinf(value)) {
        doubles += word + "\n";
        double_bits.push_back(std::bit_cast<std::uint64_t>(value));
      }
      if (const float value = std::strtof(word.c_str(), nullptr); !std::isinf(value)) {
        floats += word + "\n";
        float_bits.push_back(std::bit_cast<std::uint32_t>(value));
      }
    }
    expect_bits(numbers<double>(doubles), double_bits);
    expect_bits(numbers<float>(floats), float_bits);
  }

  template <class Real, class Bits>
  static void expect_bits(const std::vector<Real>& values, const std::vector<Bits>& bits) {
    ASSERT_EQ(values.size(), bits.size());
    for (std::size_t index = 0; index < bits.size(); ++index) {
      ASSERT_EQ(std::bit_cast<Bits>(values[index]), bits[index]) << "near " << values[index];
    }
  }
};

std::string random_digits(Random& random, std::int64_t most) {
  std::string digits(static_cast<std::size_t>(random.between(1, most)), '0');
  for (char& digit : digits) digit = static_cast<char>('0' + (random.one_in(4) ? 0 : random.between(0, 9)));
  return digits;
}

TEST_F(Text, ReadsEverySpellingOfANumber) {
  EXPECT_EQ(numbers<double>("+1\n.5\n-.25\n5.\n1D3\n1d-2\n2E+1\n007\n1e0000000000002\n0e99999999999999999999\n"),
            (Reals{1, 0.5, -0.25, 5, 1000, 0.01, 20, 7, 100, 0}));
  constexpr double infinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(numbers<double>("inf\n-INFINITY\n+Inf\n1D300"), (Reals{infinity, -infinity, infinity, 1e300}));
  EXPECT_TRUE(std::isnan(numbers<float>("NaN").at(0)));
}

TEST_F(Text, RefusesWhatIsNotANumber) {
  for (const std::string word :
       {".",     "-",  "+-1", "1e",  "1e+",   "e5",     ".e5",    "1,5",     "++1", "1.2.3", "0x10",
        "1_000", "1f", "50%", "1-2", "1e1.5", "1.#INF", "nan(1)", "infinit", "NA",  "\"1\""}) {
    const std::string message = path + ", line 2: expected a number, but found '" + word + "'";
    EXPECT_TRUE(refuses<ts::FileError>([&] { return numbers<double>("1\n" + word); }, message));
    EXPECT_TRUE(refuses<ts::FileError>([&] { return numbers<int>("1\n" + word); }, message));
  }
  EXPECT_TRUE(refuses<ts::FileError>([&] { return numbers<double>({'1', '\0'}); }, "not printable"));
}

TEST_F(Text, RoundsRandomDigitsToNearest) {
  Random random(1);
  std::vector<std::string> words(100'000);
  for (std::string& word : words) {
    word = random.one_in(2) ? "-" : "";
    word += random.one_in(3) ? "0" : random_digits(random, 21);
    if (!random.one_in(4)) word.append(".").append(random.one_in(4) ? "0000" : "").append(random_digits(random, 20));
    const std::int64_t power = random.one_in(8) ? 340 : 70;
    if (random.one_in(2)) word.append("e").append(std::to_string(random.between(-power, power)));
  }
  expect_nearest(words);
}

TEST_F(Text, RoundsNumbersNextToATie) {
  Random random(2);
  std::vector<std::string> words{"9007199254740993",
                                 "9007199254740995",
                                 "16777217",
                                 "4.9406564584124654e-324",
                                 "2.4703282292062328e-324",
                                 "1e-400",
                                 "3.4028235e38",
                                 "1.1754943e-38",
                                 "1.7976931348623157e308",
                                 "1e-45",
                                 "7e-46",
                                 "-0"};
  for (int trial = 0; trial < 50'000; ++trial) {
    const int bits = random.one_in(2) ? 54 : 25;
    const auto odd = static_cast<long double>((random.bits() | std::uint64_t{1} << 63) >> (64 - bits) | 1);
    char digits[64];
    std::snprintf(digits, sizeof(digits), "%.*Le", static_cast<int>(random.between(15, 20)),
                  std::ldexp(odd, static_cast<int>(random.between(-180, 120))));
    words.emplace_back(digits);
  }
  expect_nearest(words);
}

TEST_F(Text, ReadsIntegersExactlyOrNotAtAll) {
  using Limits = std::numeric_limits<std::int64_t>;
  EXPECT_EQ(numbers<std::int64_t>("-9223372036854775808\n9223372036854775807\n9.007199254740993e15\n1200e-2\n-0.0"),
            (Integers{Limits::min(), Limits::max(), 9007199254740993, 12, 0}));
  EXPECT_EQ(numbers<std::uint64_t>("18446744073709551615").at(0), UINT64_MAX);
  for (const char* word :
       {"9223372036854775808", "-9223372036854775809", "2.5", "1.00000000000000000001", "nan", "1e99"})
    EXPECT_TRUE(cannot_hold<std::int64_t>(word));
  for (const char* word : {"18446744073709551616", "-1"}) EXPECT_TRUE(cannot_hold<std::uint64_t>(word));
  EXPECT_TRUE(cannot_hold<std::int8_t>("128"));
  EXPECT_TRUE(cannot_hold<bool>("2"));
}

TEST_F(Text, RefusesARealThatOverflows) {
  EXPECT_TRUE(cannot_hold<double>("-1.8e308"));
  EXPECT_TRUE(cannot_hold<float>("3.5e38"));
  EXPECT_TRUE(cannot_hold<ts::float16>("65520"));
  EXPECT_EQ(numbers<ts::float16>("65519").at(0), 65504);
}

TEST_F(Text, CountsLinesWhereverTheBufferEnds) {
  for (const char* ending : {"\n", "\r\n", "\r"}) {
    for (std::size_t buffer = 8; buffer < 24; ++buffer) {
      TextReader text = open(replaced("1\n\n22\n# 333\n4444\n\n\n55555\nx", "\n", ending), buffer);
      for (const std::int64_t expected : {1, 22, 4444, 55555}) {
        ASSERT_TRUE(text.next_data_line());
        EXPECT_EQ(ts::detail::read_integer(text, "a number"), expected);
        text.end_line();
      }
      ASSERT_TRUE(text.next_data_line());
      EXPECT_TRUE(refuses<ts::FileError>([&] { text.end_line(); }, "line 9: "));
    }
  }
}

TEST_F(Text, ReadsLongLinesUpToTheLimit) {
  EXPECT_EQ(numbers<double>("1\n2." + std::string(900'000, '0') + "1\n3"), (Reals{1, 2, 3}));
  EXPECT_TRUE(refuses<ts::FileError>([&] { return numbers<double>("1\n" + std::string(1 << 20, ' ') + "2\n"); },
                                     "line 2: the line is longer than the limit of 1048576"));
}

TEST_F(Text, SaysWhenAFileIsNotText) {
  EXPECT_TRUE(refuses<ts::FileError>([&] { return open("\x1f\x8b\x08"); }, "gzip needs zlib"));
  EXPECT_TRUE(refuses<ts::FileError>([&] { return open("BZh91AY"); }, "bzip2 needs libbz2"));
  EXPECT_TRUE(refuses<ts::FileError>([&] { return open("\xfd\x37zXZ"); }, "xz needs liblzma"));
  EXPECT_TRUE(refuses<ts::FileError>([&] { return open("\x28\xb5\x2f\xfd"); }, "Zstandard is not supported"));
  const std::string tar = std::string("a.mtx").append(252, '\0').append("ustar");
  EXPECT_TRUE(refuses<ts::FileError>([&] { return numbers<double>(tar); }, "tar archive"));
  EXPECT_TRUE(refuses<ts::FileError>([&] { return numbers<double>(as_utf16("1", false) + "2"); }, "UTF-16"));
  EXPECT_TRUE(refuses<ts::FileError>([&] { return numbers<double>(as_utf16("", false) + "11"); }, "found '?"));
}

TEST_F(Text, DecodesUtf16WhereverAPieceEnds) {
  std::string faces;
  for (int count = 0; count < 50'000; ++count) faces.append("\x3d\xd8\x01\xde");
  for (const char* comment : {"1 #", "1 # "}) {
    const std::string text = as_utf16(comment, false) + faces + as_utf16("\n2", false).substr(2);
    EXPECT_EQ(numbers<double>(text), (Reals{1, 2}));
  }
}

TEST(Utf8, IsCheckedStrictly) {
  using ts::detail::is_utf8;
  for (const char* good : {"", "a", "\xc3\xa9", "\xef\xbf\xbf", "\xf4\x8f\xbf\xbf"}) EXPECT_TRUE(is_utf8(good));
  for (const char* bad :
       {"\x80", "a\xc3", "\xc0\x80", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80"}) {
    EXPECT_FALSE(is_utf8(bad));
    EXPECT_FALSE(is_utf8(std::string(4095, 'a') + bad));
  }
  EXPECT_TRUE(is_utf8(std::string(4095, 'a') + "\xe2\x82\xac"));
}

}  // namespace
}  // namespace core_tests
