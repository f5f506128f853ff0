#pragma once

// Unicode, through the standard library's facets. iconv would need a library of its own wherever GNU's header is
// found first, as in a conda environment.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <cwchar>
#include <locale>
#include <string>
#include <string_view>

namespace tenspan::detail {

template <class Unit>
const auto& utf8_facet() {
  return std::use_facet<std::codecvt<Unit, char8_t, std::mbstate_t>>(std::locale::classic());
}

/// Replaces `output` with the letters of `input` as UTF-8. `input` keeps only a last one that is incomplete. False if
/// it is malformed.
[[nodiscard]] inline bool decode_utf16(std::string_view& input, std::endian order, std::string& output) {
  std::u16string units(input.size() / 2, u'\0');
  std::memcpy(units.data(), input.data(), 2 * units.size());
  if (order != std::endian::native) {
    for (char16_t& unit : units) unit = static_cast<char16_t>(unit << 8 | unit >> 8);
  }
  std::u8string letters(3 * units.size(), u8'\0');
  std::mbstate_t state{};
  const char16_t* read = nullptr;
  char8_t* written = nullptr;
  const auto result = utf8_facet<char16_t>().out(state, units.data(), units.data() + units.size(), read, letters.data(),
                                                 letters.data() + letters.size(), written);
  input.remove_prefix(2 * static_cast<std::size_t>(read - units.data()));
  output.assign(letters.data(), written);
  return result != std::codecvt_base::error;
}

/// Whether text is well-formed UTF-8, which both kinds of archive ask of names.
inline bool is_utf8(std::string_view text) {
  const std::u8string bytes(text.begin(), text.end());
  std::u32string letters(bytes.size(), U'\0');
  std::mbstate_t state{};
  const char8_t* read = nullptr;
  char32_t* written = nullptr;
  const auto result = utf8_facet<char32_t>().in(state, bytes.data(), bytes.data() + bytes.size(), read, letters.data(),
                                                letters.data() + letters.size(), written);
  // GCC 12's facet lets surrogates through.
  const auto is_surrogate = [](char32_t letter) { return letter >= 0xd800 && letter <= 0xdfff; };
  return result == std::codecvt_base::ok && std::none_of(letters.data(), written, is_surrogate);
}

}  // namespace tenspan::detail
