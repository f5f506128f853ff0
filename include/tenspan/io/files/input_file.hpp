#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <system_error>

#include "tenspan/core/memory.hpp"
#include "tenspan/core/platform.hpp"
#include "tenspan/io/files/path.hpp"

namespace tenspan::detail {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

using FileHandle = std::unique_ptr<std::FILE, CloseFile>;

inline std::string last_system_error() { return std::generic_category().message(errno); }

/// An open file, which any thread may read at any offset. Every error names the op and the file.
class InputFile {
 public:
  InputFile(const char* op, const std::filesystem::path& path) : context_(file_context(op, path)) {
    std::error_code error;
    // Opening a pipe would wait for a writer.
    if (!std::filesystem::is_regular_file(path, error)) refuse(error ? error.message() : "it is not a regular file");
    file_.reset(open_for_reading(path.c_str()));
    const std::int64_t size = file_ != nullptr ? size_of_file(file_.get()) : -1;
    if (size < 0) refuse(last_system_error());
    size_ = static_cast<std::uint64_t>(size);
  }

  /// The op and the file, as messages begin.
  [[nodiscard]] const std::string& context() const { return context_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// Reads bytes that are known to lie within the file.
  void read(std::uint64_t offset, void* target, std::size_t bytes) const {
    for (std::size_t done = 0; done < bytes;) {
      const std::int64_t count =
          read_from_file(file_.get(), offset + done, static_cast<char*>(target) + done, bytes - done);
      if (count <= 0) refuse(count < 0 ? last_system_error() : "the file shrank while it was read");
      done += static_cast<std::size_t>(count);
    }
  }

  /// All of a file that is not empty, mapped for reading. The mapping outlives this.
  [[nodiscard]] Memory mapping() const {
    const std::lock_guard lock(mutex_);
    if (mapping_) return mapping_;
    void* data = map_file(file_.get(), size_);
    if (data == nullptr) refuse("cannot map it: " + last_system_error());
    return mapping_ = Memory::foreign(data, size_, [data, bytes = size_] { unmap_file(data, bytes); });
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const { fail<FileError>("{}: {}", context_, cause); }

  std::string context_;
  FileHandle file_;
  std::uint64_t size_ = 0;
  mutable std::mutex mutex_;
  mutable Memory mapping_;
};

}  // namespace tenspan::detail
