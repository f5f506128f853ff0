#pragma once

// Writes ZIP archives. Every record has its ZIP64 form, whatever the sizes, so that there is one path to get right.

#include <zlib.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tenspan/io/files/replacement_file.hpp"
#include "tenspan/io/zip/reader.hpp"

namespace tenspan::detail::zip {

/// Deflates what it is given into a file.
class Deflater {
 public:
  explicit Deflater(ReplacementFile& file) : file_(file), buffer_(piece_bytes, '\0') {
    constexpr int usual_memory_level = 8;
    if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, usual_memory_level, Z_DEFAULT_STRATEGY) !=
        Z_OK) {
      file.refuse("no memory to deflate it");
    }
  }
  Deflater(const Deflater&) = delete;
  ~Deflater() { deflateEnd(&stream_); }

  void write(const char* bytes, std::size_t count, int flush = Z_NO_FLUSH) {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes));
    stream_.avail_in = static_cast<uInt>(count);
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(buffer_.data());
      stream_.avail_out = static_cast<uInt>(buffer_.size());
      deflate(&stream_, flush);
      file_.write(buffer_.data(), buffer_.size() - stream_.avail_out);
    } while (stream_.avail_out == 0);
  }

  void finish() { write(nullptr, 0, Z_FINISH); }

 private:
  ReplacementFile& file_;
  z_stream stream_{};
  std::string buffer_;
};

class Writer {
 public:
  explicit Writer(ReplacementFile& file) : file_(file) {}

  /// Adds a member whose bytes `produce(sink)` gives to `sink(bytes, count)`.
  template <class Produce>
  void add(const std::string& name, std::uint16_t method, Produce produce) {
    constexpr std::uint16_t name_is_utf8 = 0x800;
    Entry entry{.name = name, .flags = name_is_utf8, .method = method, .offset = file_.size()};
    file_.write(member_header(entry));
    const std::uint64_t start = file_.size();
    std::optional<Deflater> deflater;
    if (method == deflated) deflater.emplace(file_);
    produce([&](const void* bytes, std::size_t count) {
      for (std::size_t done = 0; done < count; done += piece_bytes) {
        const std::string_view piece(static_cast<const char*>(bytes) + done, std::min(count - done, piece_bytes));
        entry.checksum = add_to_checksum(entry.checksum, piece.data(), piece.size());
        deflater ? deflater->write(piece.data(), piece.size()) : file_.write(piece);
      }
      entry.size += count;
    });
    if (deflater) deflater->finish();
    entry.packed_size = file_.size() - start;
    file_.overwrite(entry.offset, member_header(entry));
    add_to_directory(entry);
  }

  void finish() {
    const std::uint64_t offset = file_.size();
    const std::uint64_t bytes = directory_.size();
    if (bytes > longest_directory) file_.refuse("it has too many members to be read back");
    // Readers know an empty archive by its first bytes, which must be the last record's.
    if (count_ > 0) {
      append_little_endian(directory_.append(wide_end_signature), std::uint64_t{wide_end_bytes - 12}, version, version,
                           std::uint64_t{0}, count_, count_, bytes, offset);
      append_little_endian(directory_.append(locator_signature), std::uint32_t{0}, offset + bytes, std::uint32_t{1});
    }
    const auto count = static_cast<std::uint16_t>(std::min<std::uint64_t>(count_, 0xffff));
    append_little_endian(directory_.append(end_signature), std::uint32_t{0}, count, count,
                         static_cast<std::uint32_t>(bytes),
                         static_cast<std::uint32_t>(std::min<std::uint64_t>(offset, wide_marker)), std::uint16_t{0});
    file_.write(directory_);
  }

 private:
  /// 4.5, which brought ZIP64.
  static constexpr std::uint16_t version = 45;
  /// The first day that the format can give, so that the same tensors always make the same file.
  static constexpr std::uint32_t time_and_date = 0x00210000;
  /// The extra field that Android's tools use to align a member, here so that it can be mapped.
  static constexpr std::uint16_t padding_field = 0xd935;
  static constexpr std::uint16_t alignment = 64;

  static void append_shared_fields(std::string& bytes, const Entry& entry, std::size_t extra_bytes) {
    append_little_endian(bytes, version, entry.flags, entry.method, time_and_date, entry.checksum, wide_marker,
                         wide_marker, static_cast<std::uint16_t>(entry.name.size()),
                         static_cast<std::uint16_t>(extra_bytes));
  }

  static std::string member_header(const Entry& entry) {
    constexpr std::size_t fields_bytes = 20 + 6;
    const std::size_t padding =
        (0 - (entry.offset + member_header_bytes + entry.name.size() + fields_bytes)) % alignment;
    std::string bytes(member_signature);
    append_shared_fields(bytes, entry, fields_bytes + padding);
    append_little_endian(bytes.append(entry.name), wide_field, std::uint16_t{16}, entry.size, entry.packed_size);
    append_little_endian(bytes, padding_field, static_cast<std::uint16_t>(2 + padding), alignment);
    return bytes.append(padding, '\0');
  }

  void add_to_directory(const Entry& entry) {
    append_little_endian(directory_.append(entry_signature), version);
    append_shared_fields(directory_, entry, 28);
    // No comment, the first disk, and no attributes.
    append_little_endian(directory_.append(10, '\0'), wide_marker);
    append_little_endian(directory_.append(entry.name), wide_field, std::uint16_t{24}, entry.size, entry.packed_size,
                         entry.offset);
    ++count_;
  }

  ReplacementFile& file_;
  std::string directory_;
  std::uint64_t count_ = 0;
};

}  // namespace tenspan::detail::zip
