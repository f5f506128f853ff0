// The operator libraries that CMakeLists.txt builds for these tests.
#pragma once

#include <filesystem>
#include <string>

namespace tenspan_test {

inline std::string library_path(const std::string& name) {
  return TENSPAN_TEST_LIBRARIES "/" + name + TENSPAN_TEST_SUFFIX;
}

inline bool has_library(const std::string& name) { return std::filesystem::exists(library_path(name)); }

}  // namespace tenspan_test
