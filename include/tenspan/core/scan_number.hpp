#pragma once

// `std::from_chars` for `float` and `double`, which libc++ lacks before version 20.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string_view>
#include <system_error>

#include "tenspan/core/config.hpp"

namespace tenspan::detail {

/// A decimal number with no sign, as it is written.
struct DecimalText {
  /// The digits before the point and after it. Both are empty if there is no number.
  std::string_view whole;
  std::string_view fraction;
  /// The number is all the digits, taken as an integer, times ten to this.
  std::int64_t exponent = 0;
  /// That integer, if there are at most 19 digits.
  std::uint64_t digits = 0;
  const char* end = nullptr;
};

/// Moves past the digits at `next`, and appends them to `number`, which may wrap.
TENSPAN_INLINE std::string_view take_digits(const char*& next, const char* limit, std::uint64_t& number) {
  const char* const first = next;
  for (; next != limit && *next >= '0' && *next <= '9'; ++next)
    number = number * 10 + static_cast<unsigned>(*next - '0');
  return {first, static_cast<std::size_t>(next - first)};
}

/// Moves past an exponent such as "e-5", if there is one. One that no text could make up for is cut down.
inline std::int64_t take_exponent(const char*& next, const char* limit) {
  if (limit - next < 2 || (*next != 'e' && *next != 'E')) return 0;
  const bool negative = next[1] == '-';
  const char* const first = next + (negative || next[1] == '+' ? 2 : 1);
  std::int64_t size = 0;
  for (const char* digit = first; digit != limit && *digit >= '0' && *digit <= '9'; next = ++digit)
    size = std::min(size * 10 + (*digit - '0'), std::int64_t{1} << 50);
  return negative ? -size : size;
}

TENSPAN_INLINE DecimalText split_decimal(const char* next, const char* limit) {
  DecimalText text;
  text.whole = take_digits(next, limit, text.digits);
  if (next != limit && *next == '.') text.fraction = take_digits(++next, limit, text.digits);
  text.exponent = take_exponent(next, limit) - static_cast<std::int64_t>(text.fraction.size());
  text.end = next;
  return text;
}

/// `strtod` is given no point, so that the locale cannot matter. Digits beyond the 768th can only break a tie.
template <std::floating_point Real>
[[gnu::noinline]] Real nearest_by_c_library(const DecimalText& text) {
  constexpr int most_digits = 768;
  char letters[most_digits + 32];
  int count = 0;
  std::int64_t dropped = 0;
  bool drops_more_than_zeros = false;
  for (const std::string_view part : {text.whole, text.fraction}) {
    for (const char digit : part) {
      if (count == most_digits) {
        ++dropped;
        drops_more_than_zeros = drops_more_than_zeros || digit != '0';
      } else if (count > 0 || digit != '0') {
        letters[count++] = digit;
      }
    }
  }
  letters[count++] = drops_more_than_zeros ? '1' : '0';
  letters[count++] = 'e';
  const auto exponent = std::clamp<std::int64_t>(text.exponent + dropped - 1, -9999, 9999);
  *std::to_chars(letters + count, letters + count + 8, exponent).ptr = '\0';
  if constexpr (std::same_as<Real, float>) return std::strtof(letters, nullptr);
  return static_cast<Real>(std::strtod(letters, nullptr));
}

/// Most numbers are one product or quotient of exact doubles, which rounds rightly.
template <std::floating_point Real>
TENSPAN_INLINE Real nearest_to(const DecimalText& text) {
  constexpr double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                               1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  if (text.whole.size() + text.fraction.size() > 19 || text.digits >> 53 != 0 || std::abs(text.exponent) > 22)
    return nearest_by_c_library<Real>(text);
  const auto digits = static_cast<double>(text.digits);
  const double value = text.exponent < 0 ? digits / powers[-text.exponent] : digits * powers[text.exponent];
  // A double that lies halfway between two floats may have been rounded to there.
  const bool is_tie = (__builtin_bit_cast(std::uint64_t, value) & 0x1fffffff) == 0x10000000;
  return std::same_as<Real, float> && is_tie ? nearest_by_c_library<Real>(text) : static_cast<Real>(value);
}

/// The end of an infinity or a NaN at `first`, or null.
template <std::floating_point Real>
const char* scan_named_float(const char* first, const char* limit, Real& value) {
  for (const std::string_view name : {"infinity", "inf", "nan"}) {
    if (static_cast<std::size_t>(limit - first) < name.size()) continue;
    if (!std::equal(name.begin(), name.end(), first, [](char lower, char any) { return lower == (any | ' '); }))
      continue;
    value = name == "nan" ? std::numeric_limits<Real>::quiet_NaN() : std::numeric_limits<Real>::infinity();
    return first + name.size();
  }
  return nullptr;
}

/// Does as `std::from_chars` does, but takes no parentheses after a NaN.
template <std::floating_point Real>
std::from_chars_result scan_float_unaided(const char* first, const char* limit, Real& value) {
  const bool negative = first != limit && *first == '-';
  const char* const start = first + (negative ? 1 : 0);
  DecimalText text = split_decimal(start, limit);
  Real size = 0;
  if (text.whole.empty() && text.fraction.empty()) {
    text.end = scan_named_float(start, limit, size);
    if (text.end == nullptr) return {first, std::errc::invalid_argument};
  } else {
    size = nearest_to<Real>(text);
    const auto is_zero = [](std::string_view digits) { return digits.find_first_not_of('0') == digits.npos; };
    if (std::isinf(size) || (size == 0 && !(is_zero(text.whole) && is_zero(text.fraction))))
      return {text.end, std::errc::result_out_of_range};
  }
  value = negative ? -size : size;
  return {text.end, std::errc()};
}

/// `std::from_chars`, for any number and any standard library.
template <class Number>
TENSPAN_INLINE std::from_chars_result scan_number(const char* first, const char* limit, Number& value) {
  if constexpr (requires { std::from_chars(first, limit, value); }) {
    return std::from_chars(first, limit, value);
  } else {
    return scan_float_unaided(first, limit, value);
  }
}

}  // namespace tenspan::detail
