#pragma once

// The spellings of numbers that `std::from_chars` does not take as they stand.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>

#include "tenspan/io/text/whole_number.hpp"

namespace tenspan::detail {

template <class Real>
struct ParsedReal {
  Real nearest = 0;
  bool overflows = false;
};

/// Nothing, unless all of the word is a number. It may have a plus sign, and Fortran's D for an exponent.
template <class Real>
std::optional<ParsedReal<Real>> parse_real(std::string_view word) {
  std::string text(word.substr(word.starts_with('+') && !word.starts_with("+-") ? 1 : 0));
  std::replace_if(text.begin(), text.end(), [](char letter) { return letter == 'd' || letter == 'D'; }, 'e');
  ParsedReal<Real> number;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number.nearest);
  if (error == std::errc::invalid_argument || end != text.data() + text.size() || text.ends_with(')')) return {};
  if (error == std::errc::result_out_of_range) {
    // A stream, unlike from_chars, tells a number that is too small from one that is too large.
    std::istringstream stream(text);
    stream.imbue(std::locale::classic());
    number.overflows = !(stream >> number.nearest);
  }
  return number;
}

/// A number's digits before its exponent, with no zero at either end.
inline std::string significant_digits(std::string_view word) {
  std::string digits(word.substr(0, word.find_first_of("eEdD")));
  std::erase_if(digits, [](char letter) { return letter < '0' || letter > '9'; });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

/// The whole number that a word spells exactly, if it does, given the real number nearest to the word.
inline std::optional<WholeNumber> whole_number_of(std::string_view word, long double nearest) {
  const std::optional<WholeNumber> number = whole_number_of(nearest);
  // Rounding may have dropped a distant digit.
  if (number && significant_digits(word) != significant_digits(std::to_string(number->magnitude))) return {};
  return number;
}

}  // namespace tenspan::detail
