#pragma once

#include <charconv>
#include <concepts>
#include <initializer_list>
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

/// A file could not be read or written, or its contents are malformed.
class FileError : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// A value as it appears in a message, whatever the locale.
template <class Value>
std::string describe(const Value& value) {
  if constexpr (std::convertible_to<const Value&, std::string_view>) {
    return std::string(std::string_view(value));
  } else if constexpr (std::same_as<Value, char>) {
    return {'\'', value, '\''};
  } else if constexpr (std::is_arithmetic_v<Value>) {
    char digits[64];
    return {digits, std::to_chars(digits, digits + sizeof(digits), +value).ptr};
  } else {
    return std::string(to_string(value));
  }
}

/// The pattern with each `{}` replaced by the next part.
[[gnu::cold]] inline std::string fill_in(std::string_view pattern, std::initializer_list<std::string> parts) {
  std::string message;
  for (const std::string& part : parts) {
    const std::size_t gap = pattern.find("{}");
    message.append(pattern.substr(0, gap)).append(part);
    pattern.remove_prefix(gap + 2);
  }
  return message.append(pattern);
}

/// Throws a `Kind` whose message is the pattern with the values filled in. Kept out of line, off the hot paths.
template <std::derived_from<Error> Kind, class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const char* pattern, const Values&... values) {
  throw Kind(fill_in(pattern, {describe(values)...}));
}

/// False, but only once a template is instantiated: for a `static_assert` in a branch that must not be taken.
template <class...>
inline constexpr bool never = false;

}  // namespace detail
}  // namespace tenspan
