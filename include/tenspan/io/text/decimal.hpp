#pragma once

// The spellings of numbers that `std::from_chars` does not take as they stand.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "tenspan/core/scan_number.hpp"
#include "tenspan/io/text/whole_number.hpp"

namespace tenspan::detail {

template <class Real>
struct ParsedReal {
  Real nearest = 0;
  bool overflows = false;
};

/// The word with no plus sign, and with an E for Fortran's D.
inline std::string plain_spelling(std::string_view word) {
  std::string text(word.substr(word.starts_with('+') && !word.starts_with("+-") ? 1 : 0));
  std::replace_if(text.begin(), text.end(), [](char letter) { return letter == 'd' || letter == 'D'; }, 'e');
  return text;
}

/// A number as digits with no zero at either end, times a power of ten.
struct SignificantDigits {
  explicit SignificantDigits(std::string_view plain) : negative(plain.starts_with('-')) {
    const DecimalText text = split_decimal(plain.data() + (negative ? 1 : 0), plain.data() + plain.size());
    digits.append(text.whole).append(text.fraction);
    is_number = !digits.empty() && text.end == plain.data() + plain.size();
    digits.erase(0, digits.find_first_not_of('0'));
    if (digits.empty()) return;
    for (exponent = text.exponent; digits.back() == '0'; ++exponent) digits.pop_back();
  }

  /// How many digits the number has before its point.
  [[nodiscard]] std::int64_t places() const { return static_cast<std::int64_t>(digits.size()) + exponent; }

  bool negative;
  bool is_number = false;
  std::string digits;
  std::int64_t exponent = 0;
};

/// Nothing, unless all of the word is a number.
template <class Real>
std::optional<ParsedReal<Real>> parse_real(std::string_view word) {
  const std::string text = plain_spelling(word);
  ParsedReal<Real> number;
  const auto [end, error] = scan_number(text.data(), text.data() + text.size(), number.nearest);
  if (error == std::errc::invalid_argument || end != text.data() + text.size() || text.ends_with(')')) return {};
  if (error == std::errc::result_out_of_range) {
    const SignificantDigits written(text);
    number.overflows = written.places() > 0;
    const Real size = number.overflows ? std::numeric_limits<Real>::max() : 0;
    number.nearest = written.negative ? -size : size;
  }
  return number;
}

/// The whole number that a word spells exactly, if it does and its magnitude fits in 64 bits.
inline std::optional<WholeNumber> whole_number_in(std::string_view word) {
  const SignificantDigits written(plain_spelling(word));
  if (!written.is_number || written.exponent < 0 || written.places() > 20) return {};
  WholeNumber number{.negative = written.negative};
  if (written.digits.empty()) return number;
  const std::string digits = written.digits + std::string(static_cast<std::size_t>(written.exponent), '0');
  if (std::from_chars(digits.data(), digits.data() + digits.size(), number.magnitude).ec != std::errc()) return {};
  return number;
}

/// How an error ends that says that `T` cannot hold a word's number: with the type that can, if `T` is a floating one.
template <class T>
const char* wider_type_hint(std::string_view word) {
  const std::optional<ParsedReal<double>> real = parse_real<double>(word);
  if (!Inexact<T> || !real || real->overflows || !std::isfinite(real->nearest)) return "";
  const std::optional<WholeNumber> whole = whole_number_in(word);
  if (whole && !exactly<double>(*whole))
    return exactly<std::int64_t>(*whole) ? "; not even double can, so ask for int64" : "; not even double can";
  return std::same_as<real_t<T>, double> ? "" : "; ask for double";
}

}  // namespace tenspan::detail
