#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "tenspan/io/arrays/names.hpp"
#include "tenspan/io/files/input_file.hpp"

namespace tenspan::detail {

/// The little-endian number at an offset in some bytes.
template <std::unsigned_integral Number>
Number little_endian(std::string_view bytes, std::size_t offset = 0) {
  std::uint64_t number = 0;
  for (std::size_t index = sizeof(Number); index > 0; --index)
    number = number << 8 | static_cast<unsigned char>(bytes[offset + index - 1]);
  return static_cast<Number>(number);
}

/// Appends numbers, each little-endian and in its own width.
template <std::unsigned_integral... Numbers>
void append_little_endian(std::string& bytes, Numbers... numbers) {
  const auto append = [&](std::uint64_t number, std::size_t width) {
    for (std::size_t index = 0; index < width; ++index) bytes.push_back(static_cast<char>(number >> (8 * index)));
  };
  (append(numbers, sizeof(numbers)), ...);
}

/// A known number of bytes that are read in order. Every error begins with its context.
class ByteSource {
 public:
  ByteSource(std::string context, std::uint64_t size) : context_(std::move(context)), remaining_(size) {}
  ByteSource(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  [[nodiscard]] const std::string& context() const { return context_; }
  [[nodiscard]] std::uint64_t remaining() const { return remaining_; }

  /// Throws FileError unless `bytes` remain for a `part`. Call it before allocating for them.
  void require(std::uint64_t bytes, const char* part) const {
    if (bytes > remaining_)
      refuse("the file is truncated: its {} needs {} bytes, but {} remain", part, bytes, remaining_);
  }

  void read(void* target, std::size_t bytes, const char* part) {
    require(bytes, part);
    if (bytes > 0) fetch(static_cast<char*>(target), bytes);
    remaining_ -= bytes;
  }

  std::string read_text(std::uint64_t bytes, const char* part) {
    require(bytes, part);
    std::string text(bytes, '\0');
    read(text.data(), text.size(), part);
    return text;
  }

  template <std::unsigned_integral Number>
  Number read_number(const char* part) {
    return little_endian<Number>(read_text(sizeof(Number), part));
  }

  template <class... Values>
  [[noreturn]] void refuse(const char* pattern, const Values&... values) const {
    fail<FileError>("{}: {}", context_, fill_in(pattern, values...));
  }

 private:
  virtual void fetch(char* target, std::size_t bytes) = 0;

  std::string context_;
  std::uint64_t remaining_;
};

/// A part of a file, cut short where the file ends.
class FileSection final : public ByteSource {
 public:
  FileSection(const InputFile& file, std::string context, std::uint64_t offset = 0, std::uint64_t size = UINT64_MAX)
      : ByteSource(std::move(context), std::min(size, file.size() - std::min(offset, file.size()))),
        file_(file),
        offset_(offset) {}

  /// Where in the file the next byte lies.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] const InputFile& file() const { return file_; }

 private:
  void fetch(char* target, std::size_t bytes) override {
    file_.read(offset_, target, bytes);
    offset_ += bytes;
  }

  const InputFile& file_;
  std::uint64_t offset_;
};

}  // namespace tenspan::detail
