#pragma once

#include "tenspan/core/hide_macros.inl"

#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace tenspan {

/// The base of every exception that the library throws. An op throws before it writes anything.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Shapes or strides that do not fit the op or each other, or a size that overflows.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// An index, axis or name that does not exist.
class IndexError : public Error {
 public:
  using Error::Error;
};

/// An element type, layout or space, known only at run time, that is not the one asked for.
class TypeError : public Error {
 public:
  using Error::Error;
};

/// Any other bad argument.
class ValueError : public Error {
 public:
  using Error::Error;
};

/// Memory could not be had.
class AllocationError : public Error {
 public:
  using Error::Error;
};

/// A device, its driver or one of its libraries is missing or has failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// A file could not be read or written, or its contents are malformed.
class FileError : public Error {
 public:
  using Error::Error;
};

/// Work that was stopped because its caller asked for that.
class CancelledError : public Error {
 public:
  using Error::Error;
};

/// A matrix that linear algebra cannot work with, such as a singular one.
class LinalgError : public Error {
 public:
  /// For the matrix at the given position of its batch.
  explicit LinalgError(const std::string& message, std::int64_t position = 0) : Error(message), position_(position) {}

  /// The matrix's position in its batch, counted in row-major order.
  [[nodiscard]] std::int64_t position() const { return position_; }

 private:
  std::int64_t position_;
};

namespace detail {

/// Text that is built in place and cut short if it is too long. Every op compiles its error paths, and building them
/// with `std::string` shows in a user's compile time.
class Message {
 public:
  Message() { text_[0] = '\0'; }

  [[gnu::cold, gnu::noinline]] void add(std::string_view part) {
    length_ += part.copy(text_ + length_, capacity - length_);
    text_[length_] = '\0';
  }

  /// Adds a value, whatever the locale. A class of the library's own provides `describe_to(message, value)`.
  template <class Value>
  void add_value(const Value& value) {
    if constexpr (std::convertible_to<const Value&, std::string_view>) {
      add(value);
    } else if constexpr (std::same_as<Value, char>) {
      const char quoted[] = {'\'', value, '\''};
      add({quoted, sizeof(quoted)});
    } else if constexpr (std::floating_point<Value>) {
      char digits[64];
      add(std::string_view(digits, std::to_chars(digits, digits + sizeof(digits), value).ptr));
    } else if constexpr (std::integral<Value>) {
      add_integer(static_cast<unsigned long long>(value), std::is_signed_v<Value>);
    } else if constexpr (std::is_enum_v<Value>) {
      add(to_string(value));
    } else {
      describe_to(*this, value);
    }
  }

  /// Adds the pattern with each `{}` replaced by the next value.
  template <class... Values>
  void add_filled(const char* pattern, const Values&... values) {
    ((pattern = add_until_gap(pattern), add_value(values)), ...);
    add(pattern);
  }

  [[nodiscard]] const char* text() const { return text_; }

 private:
  /// Room for the longest path, and what is said of it.
  static constexpr std::size_t capacity = 5000;

  [[gnu::cold, gnu::noinline]] void add_integer(unsigned long long bits, bool is_signed) {
    char digits[24];
    std::snprintf(digits, sizeof(digits), is_signed ? "%lld" : "%llu", bits);
    add(digits);
  }

  [[gnu::cold, gnu::noinline]] const char* add_until_gap(const char* pattern) {
    const char* gap = std::strstr(pattern, "{}");
    add({pattern, gap});
    return gap + 2;
  }

  char text_[capacity + 1];
  std::size_t length_ = 0;
};

/// The pattern with each `{}` replaced by the next value.
template <class... Values>
std::string fill_in(const char* pattern, const Values&... values) {
  Message message;
  message.add_filled(pattern, values...);
  return message.text();
}

/// A value as it appears in a message.
template <class Value>
std::string describe(const Value& value) {
  return fill_in("{}", value);
}

template <class Kind>
[[noreturn, gnu::cold, gnu::noinline]] void throw_message(const Message& message) {
  throw Kind(message.text());
}

/// Throws a `Kind` whose message is the pattern with the values filled in. Kept out of line, off the hot paths.
template <std::derived_from<Error> Kind, class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const char* pattern, const Values&... values) {
  Message message;
  message.add_filled(pattern, values...);
  throw_message<Kind>(message);
}

/// False, but only once a template is instantiated: for a `static_assert` in a branch that must not be taken.
template <class...>
inline constexpr bool never = false;

}  // namespace detail
}  // namespace tenspan

#include "tenspan/core/restore_macros.inl"
