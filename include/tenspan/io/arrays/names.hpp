#pragma once

// Words and names that come from a file, and how messages show them.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "tenspan/io/text/encoding.hpp"

namespace tenspan::detail {

/// A short, printable part of a file's own text.
inline std::string excerpt(std::string_view text, std::size_t longest = 24) {
  std::string shown(text.substr(0, longest));
  std::replace_if(shown.begin(), shown.end(), [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return shown;
}

/// Whether a word is the given lower-case name, in any letter case.
inline bool is_spelled(std::string_view word, std::string_view name) {
  return std::equal(word.begin(), word.end(), name.begin(), name.end(), [](char letter, char lower) {
    return (letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter) == lower;
  });
}

/// A member's name, as messages show it: cut short if it is long, and with nothing that is not text.
inline std::string quoted_name(std::string_view name) {
  std::size_t length = std::min<std::size_t>(name.size(), 200);
  const char* ending = length < name.size() ? "...'" : "'";
  if (!is_utf8(name)) return std::string("'").append(excerpt(name, length)) + ending;
  while (length < name.size() && !is_utf8(name.substr(0, length))) --length;
  std::string shown(name.substr(0, length));
  std::replace_if(shown.begin(), shown.end(), [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, '?');
  return "'" + shown + ending;
}

/// How the messages about a member of a file begin.
inline std::string member_context(const std::string& context, std::string_view name) {
  return context + ", member " + quoted_name(name);
}

}  // namespace tenspan::detail
