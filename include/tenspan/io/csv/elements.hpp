#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "tenspan/io/csv/decimal_mark.hpp"
#include "tenspan/io/csv/options.hpp"
#include "tenspan/io/text/read_number.hpp"

namespace tenspan::detail {

/// Why a cell gives no element.
enum class CellFault : std::uint8_t { none, text, missing, too_large, wrong_mark, unknown_mark };

/// Turns cells into elements, and learns the decimal mark from them.
template <class T>
class CsvElements {
 public:
  explicit CsvElements(const io::CsvLoadOptions& options)
      : missing_(options.missing),
        decimal_(options.decimal.value_or(unknown)),
        may_scan_(std::ranges::none_of(
            missing_, [](const std::string& word) { return is_number(word, '.') || is_number(word, ','); })) {}

  [[nodiscard]] char decimal() const { return decimal_; }
  void set_decimal(char decimal) { decimal_ = decimal; }

  /// Reads a number in its plainest spelling, and gives its end, or null. It reads no further than the letter `stop`,
  /// or than the end of the line, which is at or before `limit`.
  TENSPAN_INLINE const char* scan(const char* first, const char* limit, char stop, T& element) const {
    if (!may_scan_) return nullptr;
    if (first[0] == '+' && first[1] != '-') ++first;
    if constexpr (!Exact<T>) {
      if (decimal_ == '.') return scan_real(first, limit, element);
      if (decimal_ == ',' && stop != ',') return scan_with_comma(first, limit, element);
    }
    return scan_whole(first, limit, element);
  }

  /// Reads a whole cell in any spelling.
  CellFault convert(std::string_view cell, T& element) {
    if (cell.empty() || is_missing_word(cell, missing_)) {
      if constexpr (!Exact<T>) element = std::numeric_limits<T>::quiet_NaN();
      return Exact<T> ? CellFault::missing : CellFault::none;
    }
    if (is_truth_value(cell)) {
      element = static_cast<T>(is_spelled(cell, "true") ? 1 : 0);
      return CellFault::none;
    }
    if (decimal_ == unknown && has_two_readings(cell)) return CellFault::unknown_mark;
    if (decimal_ == unknown) decimal_ = mark_shown_by(cell).value_or(unknown);
    const char mark = decimal_ == unknown ? '.' : decimal_;
    if (!is_number(cell, mark)) return is_number(cell, other_mark(mark)) ? CellFault::wrong_mark : CellFault::text;
    respell_number(cell, mark, plain_);
    return convert_plain(element) ? CellFault::none : CellFault::too_large;
  }

  /// How the error for the last cell that was too large ends.
  [[nodiscard]] const char* wider_type() const { return Exact<T> ? "; ask for double" : wider_type_hint<T>(plain_); }

 private:
  static constexpr char unknown = '\0';

  TENSPAN_INLINE static const char* scan_whole(const char* first, const char* limit, T& element) {
    WholeNumber number{.negative = *first == '-'};
    const auto [end, error] = std::from_chars(first + (number.negative ? 1 : 0), limit, number.magnitude);
    if (error != std::errc()) return nullptr;
    if constexpr (Exact<T>) {
      const std::optional<T> value = exactly<T>(number);
      element = value.value_or(T{});
      return value ? end : nullptr;
    } else {
      const auto magnitude = static_cast<scanned_t<T>>(number.magnitude);
      return store(number.negative ? -magnitude : magnitude, element) ? end : nullptr;
    }
  }

  TENSPAN_INLINE static const char* scan_real(const char* first, const char* limit, T& element) {
    scanned_t<T> value = 0;
    const auto [end, error] = scan_number(first, limit, value);
    return error == std::errc() && store(value, element) ? end : nullptr;
  }

  /// It swaps the two marks in a copy, whose fixed length lets compilers use SIMD.
  TENSPAN_INLINE static const char* scan_with_comma(const char* first, const char* limit, T& element) {
    constexpr std::ptrdiff_t length = 32;
    constexpr char swap = '.' ^ ',';
    if (limit - first < length) return nullptr;
    char letters[length];
    std::memcpy(letters, first, length);
    for (char& letter : letters) letter = static_cast<char>(letter ^ ((letter | swap) == '.' ? swap : 0));
    const char* end = scan_real(letters, letters + length, element);
    return end != nullptr && end[-1] != '.' ? first + (end - letters) : nullptr;
  }

  /// False unless the value is finite as a `T`.
  TENSPAN_INLINE static bool store(scanned_t<T> value, T& element) {
    element = static_cast<T>(value);
    return std::abs(value) <= static_cast<scanned_t<T>>(std::numeric_limits<T>::max());
  }

  bool convert_plain(T& element) const {
    const char* end = plain_.data() + plain_.size();
    if constexpr (Exact<T>) {
      const std::optional<WholeNumber> number = whole_number_in(plain_);
      const std::optional<T> value = number ? exactly<T>(*number) : std::nullopt;
      element = value.value_or(T{});
      return value.has_value();
    } else {
      if (scan_real(plain_.data(), end, element) == end) return true;
      const auto [nearest, overflows] = *parse_real<scanned_t<T>>(plain_);
      element = static_cast<T>(nearest);
      return !overflows && std::isinf(static_cast<double>(element)) == std::isinf(nearest);
    }
  }

  std::vector<std::string> missing_;
  char decimal_;
  /// False if a number may stand for a missing value.
  bool may_scan_;
  std::string plain_;
};

}  // namespace tenspan::detail
