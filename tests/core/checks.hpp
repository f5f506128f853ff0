#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "tenspan/core/wrap.hpp"

namespace ts = tenspan;

namespace core_tests {

using Integers = std::vector<std::int64_t>;

/// Whether the call throws a `Kind` whose message holds the text.
template <class Kind, class Call>
testing::AssertionResult refuses(Call call, std::string_view text = "") {
  try {
    static_cast<void>(call());
  } catch (const Kind& error) {
    if (std::string_view(error.what()).find(text) != std::string_view::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

template <class View>
auto elements(const View& view) {
  return std::vector<typename View::value_type>(view.begin(), view.end());
}

/// 0, 1, 2 and so on in row-major order.
inline ts::Tensor<std::int64_t> numbered(const ts::Shape& shape) {
  Integers values(std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies()));
  std::iota(values.begin(), values.end(), 0);
  return ts::adopt(std::move(values), shape);
}

/// A new empty folder, removed with its contents at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::random_device entropy;
    do {
      path_ = std::filesystem::path(testing::TempDir()) / ("tenspan-test-" + std::to_string(entropy()));
    } while (!std::filesystem::create_directory(path_));
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string path() const { return path_.string(); }
  [[nodiscard]] std::string path(const std::string& name) const { return (path_ / name).string(); }

  /// Makes a file and any folders above it, and returns its path.
  std::string write(const std::string& name, const std::string& contents) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << contents;
    return path(name);
  }

 private:
  std::filesystem::path path_;
};

}  // namespace core_tests
