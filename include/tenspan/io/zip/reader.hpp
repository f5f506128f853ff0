#pragma once

// The bytes of one member of a ZIP archive.

#include <zlib.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "tenspan/io/zip/directory.hpp"

namespace tenspan::detail::zip {

/// zlib counts in 32 bits, and a piece of this size is still in the cache when its checksum is taken.
inline constexpr std::size_t piece_bytes = std::size_t{256} << 10;

/// No deflated stream grows by more than this.
inline constexpr std::uint64_t greatest_growth = 1032;

inline std::uint32_t add_to_checksum(std::uint32_t checksum, const char* bytes, std::size_t count) {
  return static_cast<std::uint32_t>(crc32(checksum, reinterpret_cast<const Bytef*>(bytes), static_cast<uInt>(count)));
}

/// Where a member's packed bytes start. Throws FileError unless they are in the file and can be unpacked.
inline std::uint64_t find_member(const InputFile& file, const Entry& entry, const std::string& context) {
  FileSection source(file, context, entry.offset);
  if ((entry.flags & 1U) != 0) source.refuse("it is encrypted");
  if (entry.method != stored && entry.method != deflated) {
    source.refuse("its compression method, {}, is neither stored nor deflated", entry.method);
  }
  const bool fits =
      entry.method == stored ? entry.size == entry.packed_size : entry.size / greatest_growth <= entry.packed_size;
  if (!fits) source.refuse("its {} packed bytes cannot hold {}", entry.packed_size, entry.size);
  const std::string header = source.read_text(member_header_bytes, "ZIP header");
  if (!header.starts_with(member_signature) ||
      source.read_text(little_endian<std::uint16_t>(header, 26), "name") != entry.name) {
    source.refuse("it is not where the directory says");
  }
  const std::uint64_t extra_bytes = little_endian<std::uint16_t>(header, 28);
  source.require(extra_bytes + entry.packed_size, "data");
  return source.offset() + extra_bytes;
}

class MemberReader final : public ByteSource {
 public:
  MemberReader(const InputFile& file, const Entry& entry, const std::string& member_context)
      : ByteSource(member_context, entry.size),
        entry_(entry),
        packed_(file, member_context, find_member(file, entry, member_context), entry.packed_size) {
    if (entry.method == deflated && inflateInit2(&stream_, -MAX_WBITS) != Z_OK) run_out_of_memory();
  }

  ~MemberReader() override {
    if (entry_.method == deflated) inflateEnd(&stream_);
  }

  /// Reads what is left, and throws FileError unless all was as it had been written.
  void finish() {
    while (remaining() > 0) read_text(std::min<std::uint64_t>(remaining(), piece_bytes), "data");
    if (checksum_ != entry_.checksum) refuse("it is damaged: its checksum is wrong");
  }

 private:
  [[noreturn]] void run_out_of_memory() const { fail<AllocationError>("{}: no memory to inflate it", context()); }

  void fetch(char* target, std::size_t bytes) override {
    for (std::size_t done = 0; done < bytes; done += piece_bytes) {
      const std::size_t count = std::min(bytes - done, piece_bytes);
      entry_.method == stored ? packed_.read(target + done, count, "data") : unpack(target + done, count);
      checksum_ = add_to_checksum(checksum_, target + done, count);
    }
  }

  void unpack(char* target, std::size_t bytes) {
    stream_.next_out = reinterpret_cast<Bytef*>(target);
    stream_.avail_out = static_cast<uInt>(bytes);
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0) refill();
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_MEM_ERROR) run_out_of_memory();
      if (status == Z_OK || (status == Z_STREAM_END && stream_.avail_out == 0)) continue;
      refuse("it is damaged: {}", stream_.msg != nullptr ? stream_.msg : "its deflated data ends early");
    }
  }

  void refill() {
    buffer_.resize(std::min<std::uint64_t>(packed_.remaining(), piece_bytes));
    packed_.read(buffer_.data(), buffer_.size(), "data");
    stream_.next_in = reinterpret_cast<Bytef*>(buffer_.data());
    stream_.avail_in = static_cast<uInt>(buffer_.size());
  }

  const Entry& entry_;
  FileSection packed_;
  z_stream stream_{};
  std::string buffer_;
  std::uint32_t checksum_ = 0;
};

}  // namespace tenspan::detail::zip
