// What the tests of .npz and safetensors files share.
#pragma once

#include <cstdlib>
#include <cstring>
#include <functional>

#include "io/npy_files.hpp"

namespace core_tests {

/// A tensor's elements in row-major order, as bytes.
inline std::string bytes_of(const ts::AnyTensor& any) {
  return any.visit([](const auto& tensor) {
    std::string bytes;
    for (const auto& element : tensor) bytes.append(reinterpret_cast<const char*>(&element), sizeof(element));
    return bytes;
  });
}

inline testing::AssertionResult are_same(const ts::NamedTensors& actual, const ts::NamedTensors& expected) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "there are " << actual.size();
  for (const auto& [name, wanted] : expected) {
    const ts::AnyTensor& found = actual.at(name);
    if (found.dtype() != wanted.dtype() || found.shape() != wanted.shape() || bytes_of(found) != bytes_of(wanted)) {
      return testing::AssertionFailure() << name << " differs";
    }
  }
  return testing::AssertionSuccess();
}

/// Random bits under a random shape, with its axes permuted, reversed and stepped through at random.
inline ts::AnyTensor random_view(std::mt19937& random, ts::DType dtype) {
  return ts::visit_dtype(dtype, [&]<class T>(std::type_identity<T>) -> ts::AnyTensor {
    ts::Shape shape;
    for (auto rank = random() % 4; rank > 0; --rank) shape.push_back(static_cast<std::int64_t>(random() % 7));
    auto tensor = ts::detail::allocate_tensor<T, ts::Host>("test", shape, 0);
    for (std::byte& byte : std::as_writable_bytes(tensor.span())) {
      byte = static_cast<std::byte>(random() % (std::same_as<T, bool> ? 2 : 256));
    }
    for (std::int64_t axis = 0; axis < tensor.rank(); ++axis) {
      constexpr std::int64_t steps[] = {1, 1, -1, 2};
      tensor = tensor.slice_axis(axis, ts::range({}, {}, steps[random() % 4])).transpose(0, axis);
    }
    return tensor;
  });
}

/// One view of each type but the one that a format lacks, under names of many lengths.
inline ts::NamedTensors random_views(std::mt19937& random, ts::DType lacking) {
  ts::NamedTensors tensors;
  for (int index = 0; index <= static_cast<int>(ts::DType::complex128); ++index) {
    const auto dtype = static_cast<ts::DType>(index);
    const std::string name = std::string(to_string(dtype)) + "/é\"." + std::string(random() % 70, 'x');
    if (dtype != lacking) tensors.emplace(name, random_view(random, dtype));
  }
  return tensors;
}

inline std::string from_hex(std::string_view digits) {
  std::string bytes;
  for (std::size_t index = 0; index < digits.size(); index += 2) {
    bytes.push_back(static_cast<char>(std::stoi(std::string(digits.substr(index, 2)), nullptr, 16)));
  }
  return bytes;
}

/// Windows tells only by refusing to shorten the file, which this otherwise does.
inline bool is_mapped(const std::string& path) {
  if (TENSPAN_WINDOWS) {
    std::error_code error;
    std::filesystem::resize_file(path, 0, error);
    return static_cast<bool>(error);
  }
  std::ifstream maps("/proc/self/maps");
  return std::string(std::istreambuf_iterator<char>(maps), {}).find(path) != std::string::npos;
}

class RealFiles : public testing::Test {
 protected:
  void SetUp() override {
    const char* data = std::getenv("TENSPAN_TEST_DATA");
    if (data == nullptr || *data == '\0') GTEST_SKIP() << "TENSPAN_TEST_DATA is not set";
    folder = data;
  }

  std::filesystem::path folder;
};

}  // namespace core_tests
