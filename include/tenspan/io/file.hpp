#pragma once

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

#include "tenspan/core/error.hpp"
#include "tenspan/core/platform.hpp"

namespace tenspan::detail {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

using FileHandle = std::unique_ptr<std::FILE, CloseFile>;

inline std::string last_system_error() { return std::generic_category().message(errno); }

/// A file that is read from start to end. Every error names the op and the file.
class InputFile {
 public:
  InputFile(const char* op, const std::filesystem::path& path) : context_(std::string(op) + ": " + path.string()) {
    std::error_code error;
    remaining_ = std::filesystem::file_size(path, error);
    if (error) refuse(error.message());
    file_.reset(std::fopen(path.string().c_str(), "rb"));
    if (file_ == nullptr) refuse(last_system_error());
  }

  /// The op and the file, as messages begin.
  [[nodiscard]] const std::string& context() const { return context_; }

  /// Throws FileError unless the file still holds `bytes` for its `part`. Call it before allocating for them.
  void require(std::uint64_t bytes, const char* part) const {
    if (bytes > remaining_) {
      fail<FileError>("{}: the file is truncated: its {} needs {} bytes, but {} remain", context_, part, bytes,
                      remaining_);
    }
  }

  void read(void* target, std::size_t bytes, const char* part) {
    require(bytes, part);
    if (bytes > 0 && std::fread(target, 1, bytes, file_.get()) != bytes) {
      refuse(std::ferror(file_.get()) != 0 ? last_system_error() : "the file shrank while it was read");
    }
    remaining_ -= bytes;
  }

  [[noreturn]] void refuse(const std::string& cause) const { fail<FileError>("{}: {}", context_, cause); }

 private:
  std::string context_;
  FileHandle file_;
  std::uint64_t remaining_ = 0;
};

/// A file that is written beside its target, and replaces that only when it is complete.
class ReplacementFile {
 public:
  ReplacementFile(const char* op, const std::filesystem::path& path)
      : context_(std::string(op) + ": " + path.string()) {
    std::error_code error;
    // Following links replaces the file that they name, and leaves them as they are.
    target_ = std::filesystem::weakly_canonical(path, error);
    if (error) refuse(error.message());
    const std::filesystem::file_status existing = std::filesystem::status(target_, error);
    if (exists(existing) && !is_regular_file(existing)) refuse("it is not a regular file");
    create_temporary();
    if (exists(existing)) std::filesystem::permissions(temporary_, existing.permissions(), error);
  }

  ReplacementFile(const ReplacementFile&) = delete;
  ReplacementFile& operator=(const ReplacementFile&) = delete;

  ~ReplacementFile() {
    file_.reset();
    std::error_code ignored;
    if (!committed_) std::filesystem::remove(temporary_, ignored);
  }

  void write(const void* source, std::size_t bytes) {
    if (bytes > 0 && std::fwrite(source, 1, bytes, file_.get()) != bytes) refuse(last_system_error());
  }

  void commit() {
    if (!flush_to_disk(file_.get()) || std::fclose(file_.release()) != 0) refuse(last_system_error());
    std::error_code error;
    std::filesystem::rename(temporary_, target_, error);
    if (error) refuse(error.message());
    committed_ = true;
  }

 private:
  void create_temporary() {
    static std::atomic<std::int64_t> serial{std::chrono::steady_clock::now().time_since_epoch().count()};
    while (file_ == nullptr) {
      temporary_ = target_.parent_path() / fill_in(".tenspan-{}.tmp", serial++);
      file_.reset(std::fopen(temporary_.string().c_str(), "wbx"));
      if (file_ == nullptr && errno != EEXIST) refuse(last_system_error());
    }
  }

  [[noreturn]] void refuse(const std::string& cause) const { fail<FileError>("{}: {}", context_, cause); }

  std::string context_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  FileHandle file_;
  bool committed_ = false;
};

}  // namespace tenspan::detail
