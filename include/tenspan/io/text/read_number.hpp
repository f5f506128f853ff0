#pragma once

// Numbers at a text's cursor, as elements. Each function moves past one, and its errors call that `what`. A loop over
// many is marked `flatten`, or else GCC calls a `std::from_chars` that is written for any base.

#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <system_error>
#include <type_traits>

#include "tenspan/core/dtype.hpp"
#include "tenspan/io/text/decimal.hpp"
#include "tenspan/io/text/reader.hpp"

namespace tenspan::detail {

/// Whether a number may end here. Old Windows programs write "1.#INF", which is not 1 and a comment.
TENSPAN_INLINE bool ends_number(const char* place) {
  return is_blank(*place) || is_line_end(*place) || *place == ':' || (*place == '#' && place[-1] != '.');
}

inline std::string_view number_at(const char* first) {
  const char* end = first;
  if (*end == '#') return {};
  while (!ends_number(end)) ++end;
  return {first, end};
}

/// A word at the cursor as a real number. Throws FileError if it is none.
template <class Real>
ParsedReal<Real> real_in(const TextReader& text, std::string_view word, const char* what) {
  const std::optional<ParsedReal<Real>> number = parse_real<Real>(word);
  if (!number) text.refuse_word(what);
  return *number;
}

template <class Kind, class T>
[[noreturn]] void refuse_number(const TextReader& text, std::string_view word, const char* what) {
  if (!parse_real<double>(word)) text.refuse_word(what);
  text.refuse<Kind>("{} cannot hold {}{}", dtype_of<T>, excerpt(word, 40), wider_type_hint<T>(word));
}

/// `read_whole` for a given word at the cursor.
template <class T, class IfNotWhole, class IfTooLarge>
[[gnu::noinline]] T read_whole_word(TextReader& text, std::string_view word, const char* what) {
  const auto [nearest, overflows] = real_in<double>(text, word, what);
  const std::optional<WholeNumber> number = whole_number_in(word);
  if (!number && !overflows && !(std::isfinite(nearest) && std::abs(nearest) >= 0x1p64)) {
    if (std::same_as<IfNotWhole, TypeError>) refuse_number<TypeError, T>(text, word, what);
    text.refuse("{} must be a whole number, not {}", what, excerpt(word));
  }
  const std::optional<T> value = number ? exactly<T>(*number) : std::nullopt;
  if (!value) refuse_number<IfTooLarge, T>(text, word, what);
  text.move_to(word.data() + word.size());
  return *value;
}

/// A whole number in any spelling, such as "1e3", that `T` holds exactly.
template <class T, class IfNotWhole, class IfTooLarge>
TENSPAN_INLINE T read_whole(TextReader& text, const char* what) {
  const char* first = text.cursor();
  WholeNumber number;
  if (*first == '-' || *first == '+') number.negative = *first++ == '-';
  const auto [end, error] = std::from_chars(first, text.limit(), number.magnitude);
  if (error == std::errc() && ends_number(end)) {
    if (const std::optional<T> value = exactly<T>(number)) {
      text.move_to(end);
      return *value;
    }
  }
  return read_whole_word<T, IfNotWhole, IfTooLarge>(text, number_at(text.cursor()), what);
}

/// An index, a count or an id.
TENSPAN_INLINE std::int64_t read_integer(TextReader& text, const char* what) {
  return read_whole<std::int64_t, FileError, FileError>(text, what);
}

/// The type in which a real number is read.
template <class T>
using scanned_t = std::conditional_t<std::same_as<T, float>, float, double>;

template <RealFloat T>
[[gnu::noinline]] T read_real_slowly(TextReader& text, const char* what) {
  const std::string_view word = number_at(text.cursor());
  const auto [nearest, overflows] = real_in<scanned_t<T>>(text, word, what);
  const auto value = static_cast<T>(nearest);
  if (overflows || std::isinf(static_cast<double>(value)) != std::isinf(nearest))
    refuse_number<TypeError, T>(text, word, what);
  text.move_to(word.data() + word.size());
  return value;
}

/// A real number: the nearest one of a floating type, or else exactly. Throws TypeError if `T` cannot hold it.
template <class T>
TENSPAN_INLINE T read_real(TextReader& text, const char* what) {
  if constexpr (Exact<T>) {
    return read_whole<T, TypeError, TypeError>(text, what);
  } else {
    scanned_t<T> value = 0;
    const char* first = text.cursor();
    if (first[0] == '+' && first[1] != '-') ++first;
    const auto [end, error] = scan_number(first, text.limit(), value);
    const bool is_ordinary = std::abs(value) <= static_cast<scanned_t<T>>(std::numeric_limits<T>::max());
    if (error != std::errc() || !ends_number(end) || !is_ordinary) return read_real_slowly<T>(text, what);
    text.move_to(end);
    return static_cast<T>(value);
  }
}

/// The same, except that a whole number of up to 64 bits is never rounded, since it may name a class or a thing.
template <class T>
T read_label_value(TextReader& text, const char* what) {
  const char* first = text.cursor();
  const T value = read_real<T>(text, what);
  if constexpr (RealFloat<T>) {
    constexpr auto first_gap = static_cast<double>(std::uint64_t{1} << std::numeric_limits<T>::digits);
    if (std::abs(static_cast<double>(value)) < first_gap) return value;
    const std::string_view word(first, text.cursor());
    const std::optional<WholeNumber> number = whole_number_in(word);
    if (number && !exactly<T>(*number)) refuse_number<TypeError, T>(text, word, what);
  }
  return value;
}

}  // namespace tenspan::detail
