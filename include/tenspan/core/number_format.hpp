#pragma once

// NumPy's way of writing a column of numbers: each with the fewest digits that identify it, all to one width.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "tenspan/core/dtype.hpp"
#include "tenspan/core/list.hpp"
#include "tenspan/core/scan_number.hpp"

namespace tenspan::detail {

void pad_left(auto& text, std::size_t width, char fill = ' ') {
  if (text.size() < width) text.insert(0, width - text.size(), fill);
}

void pad_right(auto& text, std::size_t width, char fill = ' ') {
  if (text.size() < width) text.append(width - text.size(), fill);
}

/// What a stream's flags ask of real numbers.
struct NumberStyle {
  enum class Kind : std::uint8_t { shortest, significant, fixed, scientific };

  /// Whether the precision counts decimals, all of which are shown.
  [[nodiscard]] bool has_decimals() const { return kind == Kind::fixed || kind == Kind::scientific; }

  Kind kind = Kind::shortest;
  int precision = 0;
};

/// Writes real numbers so that their points line up.
template <class Real>
class FloatColumn {
 public:
  /// `signed_always` puts a plus before numbers that are not negative.
  [[gnu::cold]] FloatColumn(List<double> values, bool signed_always, NumberStyle style)
      : style_(style), signed_always_(signed_always) {
    double smallest = std::numeric_limits<double>::infinity();
    double largest = 0;
    for (const double value : values) {
      if (!std::isfinite(value) || value == 0) continue;
      smallest = std::min(smallest, std::abs(value));
      largest = std::max(largest, std::abs(value));
    }
    scientific_ = needs_exponent(smallest, largest);
    for (const double value : values) {
      if (std::isfinite(value)) widen_for(split(value, decimals_of(value)));
    }
    for (const double value : values) {
      if (!std::isfinite(value) && name(value).size() > width()) whole_width_ += name(value).size() - width();
    }
  }

  [[nodiscard, gnu::cold]] std::string format(double value) const {
    if (!std::isfinite(value)) {
      std::string text = name(value);
      pad_left(text, width());
      return text;
    }
    Parts parts = split(value, scientific_ ? static_cast<int>(fraction_width_) : decimals_of(value));
    pad_left(parts.whole, whole_width_);
    pad_right(parts.fraction, fraction_width_, scientific_ ? '0' : ' ');
    if (scientific_) parts.exponent.insert(2, exponent_width_ - std::min(exponent_width_, parts.exponent.size()), '0');
    return parts.whole.append(".").append(parts.fraction).append(parts.exponent);
  }

 private:
  static constexpr int most_decimals = 8;
  /// From this magnitude on, numbers get an exponent.
  static constexpr double largest_plain = sizeof(Real) == 2 ? 1e3 : (sizeof(Real) == 4 ? 1e6 : 1e8);

  static double narrow(double value) { return static_cast<double>(static_cast<Real>(value)); }

  struct Parts {
    std::string whole;
    std::string fraction;
    /// Such as "e+05", or nothing.
    std::string exponent;
  };

  [[nodiscard]] std::size_t width() const { return whole_width_ + 1 + fraction_width_ + exponent_width_; }

  [[nodiscard]] std::string name(double value) const {
    return std::string(value < 0 ? "-" : (signed_always_ ? "+" : "")).append(std::isnan(value) ? "nan" : "inf");
  }

  [[nodiscard]] std::string digits(double value, int precision) const {
    return digits(value, precision, scientific_ ? std::chars_format::scientific : std::chars_format::fixed);
  }

  static std::string digits(double value, int precision, std::chars_format format) {
    constexpr std::size_t longest_whole = std::numeric_limits<double>::max_exponent10 + 8;
    std::string text(longest_whole + static_cast<std::size_t>(precision), ' ');
    const char* const end = std::to_chars(text.data(), text.data() + text.size(), value, format, precision).ptr;
    return text.erase(static_cast<std::size_t>(end - text.data()));
  }

  /// The power of ten of a value's first digit, once it is rounded to the significant digits.
  [[nodiscard]] int first_place(double value) const {
    const std::string text = digits(value, style_.precision - 1, std::chars_format::scientific);
    return std::stoi(text.substr(text.find('e') + 1));
  }

  [[nodiscard]] bool needs_exponent(double smallest, double largest) const {
    if (style_.has_decimals()) return style_.kind == NumberStyle::Kind::scientific;
    const bool is_large = style_.kind == NumberStyle::Kind::significant ? first_place(largest) >= style_.precision
                                                                        : largest >= largest_plain;
    return is_large || smallest < narrow(1e-4) || narrow(largest / smallest) > 1000;
  }

  [[nodiscard]] int decimals_of(double value) const {
    if (style_.kind == NumberStyle::Kind::shortest) return shortest_precision(value);
    if (style_.has_decimals()) return style_.precision;
    return style_.precision - 1 - (scientific_ ? 0 : first_place(value));
  }

  [[nodiscard]] int shortest_precision(double value) const {
    for (int precision = 0; precision < most_decimals; ++precision) {
      const std::string text = digits(value, precision);
      double read_back = 0;
      scan_number(text.data(), text.data() + text.size(), read_back);
      if (narrow(read_back) == value) return precision;
    }
    return most_decimals;
  }

  [[nodiscard]] Parts split(double value, int precision) const {
    const std::string text =
        std::string(signed_always_ && !std::signbit(value) ? "+" : "").append(digits(value, precision));
    const std::size_t exponent = std::min(text.find('e'), text.size());
    const std::size_t point = std::min(text.find('.'), exponent);
    Parts parts{text.substr(0, point), point < exponent ? text.substr(point + 1, exponent - point - 1) : "",
                text.substr(exponent)};
    if (!style_.has_decimals()) parts.fraction.erase(parts.fraction.find_last_not_of('0') + 1);
    return parts;
  }

  void widen_for(const Parts& parts) {
    whole_width_ = std::max(whole_width_, parts.whole.size());
    fraction_width_ = std::max(fraction_width_, parts.fraction.size());
    exponent_width_ = std::max(exponent_width_, parts.exponent.size());
  }

  NumberStyle style_;
  bool signed_always_;
  bool scientific_ = false;
  std::size_t whole_width_ = 0;
  std::size_t fraction_width_ = 0;
  std::size_t exponent_width_ = 0;
};

/// One part of each value, written as a column.
template <class Real, class T, class Part>
std::vector<std::string> format_part(const std::vector<T>& values, Part part, bool signed_always, NumberStyle style) {
  std::vector<double> parts(values.size());
  std::transform(values.begin(), values.end(), parts.begin(), part);
  const FloatColumn<Real> column(parts, signed_always, style);
  std::vector<std::string> words;
  words.reserve(parts.size());
  for (const double value : parts) words.push_back(column.format(value));
  return words;
}

/// The values as words of one width.
template <class T>
std::vector<std::string> format_column(const std::vector<T>& values, NumberStyle style = {}) {
  std::vector<std::string> words;
  if constexpr (Complex<T>) {
    words = format_part<real_t<T>>(values, [](T value) { return value.real(); }, false, style);
    std::vector<std::string> imaginary =
        format_part<real_t<T>>(values, [](T value) { return value.imag(); }, true, style);
    for (std::size_t index = 0; index < words.size(); ++index) {
      words[index] += imaginary[index].insert(imaginary[index].find_last_not_of(' ') + 1, 1, 'j');
    }
  } else if constexpr (RealFloat<T>) {
    words = format_part<T>(values, [](T value) { return value; }, false, style);
  } else if constexpr (std::same_as<T, bool>) {
    for (const bool value : values) words.emplace_back(value ? " True" : "False");
  } else {
    std::size_t width = 0;
    for (const T value : values) width = std::max(width, words.emplace_back(describe(value)).size());
    for (std::string& word : words) pad_left(word, width);
  }
  return words;
}

/// A real number in the fewest digits that identify it, with a point only if it has a fraction.
template <class T>
std::string format_shortest(T value) {
  if (std::isnan(static_cast<double>(value))) return "nan";
  if constexpr (HalfFloat<T>) {
    std::string text = format_column(std::vector<T>{value}).front();
    const std::size_t last = std::min(text.find('e'), text.size()) - 1;
    return text[last] == '.' ? text.erase(last, 1) : text;
  } else {
    char text[64];
    const double size = std::abs(static_cast<double>(value));
    const bool plain = size == 0 || (size >= 1e-4 && size < (sizeof(T) == 4 ? 1e6 : 1e16));
    const auto style = plain ? std::chars_format::fixed : std::chars_format::scientific;
    return {text, std::to_chars(text, text + sizeof(text), value, style).ptr};
  }
}

/// A value that stands alone, by default with all the digits that it needs.
template <class T>
std::string format_alone(T value, NumberStyle style = {}) {
  if (Inexact<T> && style.kind != NumberStyle::Kind::shortest)
    return format_column(std::vector<T>{value}, style).front();
  if constexpr (Complex<T>) {
    const std::string imaginary = format_shortest(value.imag());
    if (value.real() == 0 && !std::signbit(value.real())) return imaginary + "j";
    return fill_in("({}{}{}j)", format_shortest(value.real()), imaginary.starts_with('-') ? "" : "+", imaginary);
  } else if constexpr (std::same_as<T, bool>) {
    return value ? "True" : "False";
  } else if constexpr (Integer<T>) {
    return describe(value);
  } else {
    const std::string text = format_shortest(value);
    return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
  }
}

}  // namespace tenspan::detail
