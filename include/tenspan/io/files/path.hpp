#pragma once

// Paths as text, which is UTF-8 on every system. `std::filesystem` may take a string to be in Windows's code page.

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "tenspan/core/platform.hpp"

namespace tenspan::detail {

inline std::string path_text(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

inline std::filesystem::path path_from_text(std::string_view text) { return std::u8string(text.begin(), text.end()); }

/// How an op's messages about a file begin.
inline std::string file_context(const char* op, const std::filesystem::path& path) {
  return std::string(op) + ": " + path_text(path);
}

/// Empty if it cannot be found out.
inline std::filesystem::path absolute_path(const std::filesystem::path& path) {
#if TENSPAN_WINDOWS
  return full_path(path.c_str());
#else
  std::error_code ignored;
  return std::filesystem::absolute(path, ignored);
#endif
}

/// The same, with every link followed as far as the path exists.
inline std::filesystem::path resolved_path(const std::filesystem::path& path) {
  const std::filesystem::path whole = absolute_path(path);
#if TENSPAN_WINDOWS
  const std::filesystem::path existing = final_path(whole.c_str());
  if (!existing.empty()) return existing;
  return whole.has_relative_path() ? resolved_path(whole.parent_path()) / whole.filename() : whole;
#else
  std::error_code ignored;
  return std::filesystem::weakly_canonical(whole, ignored);
#endif
}

}  // namespace tenspan::detail
