// What the fuzz targets share. A reader may refuse its input with a library error, and must do nothing else wrong.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>

#include "tenspan/io/arrays/archive.hpp"

namespace fuzz {

namespace ts = tenspan;

/// The path of a file in memory that holds the bytes.
inline std::string file_with(const std::uint8_t* bytes, std::size_t count) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes, count, 0) != static_cast<ssize_t>(count)) std::abort();
  return "/proc/self/fd/" + std::to_string(file);
}

/// Reads every byte of a tensor that `get()` gives, so that the sanitizers see each. A mapped bool may hold any byte.
inline std::optional<std::string> contents(auto get) {
  try {
    const auto tensor = ts::detail::ErasedTensor::of<ts::Host>("fuzz", get());
    std::string bytes(static_cast<const char*>(tensor.data),
                      static_cast<std::size_t>(tensor.layout.size()) * size_of(tensor.dtype));
    for (char& byte : bytes) byte = tensor.dtype == ts::DType::boolean ? char{byte != 0} : byte;
    return bytes + to_string(tensor.layout.shape()) + to_string(tensor.layout.strides());
  } catch (const ts::Error&) {
    return std::nullopt;
  }
}

/// Where both work, loading and mapping must agree.
inline void compare(auto load, auto map) {
  const auto loaded = contents(load);
  const auto mapped = contents(map);
  if (loaded && mapped && *loaded != *mapped) std::abort();
}

inline void read_members(auto open) {
  try {
    const auto archive = open();
    for (const std::string& name : archive.names()) {
      compare([&] { return archive.load(name); }, [&] { return archive.map(name); });
    }
    for (const std::string& name : archive.names()) static_cast<void>(archive.info(name));
  } catch (const ts::Error&) {
    return;
  }
}

}  // namespace fuzz
