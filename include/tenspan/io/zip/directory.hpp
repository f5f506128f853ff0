#pragma once

// The list of members at the end of a ZIP archive, by PKWARE's APPNOTE, sections 4.3 and 4.5.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tenspan/io/files/byte_source.hpp"

namespace tenspan::detail::zip {

inline constexpr std::string_view member_signature = "PK\3\4";
inline constexpr std::string_view entry_signature = "PK\1\2";
inline constexpr std::string_view end_signature = "PK\5\6";
inline constexpr std::string_view wide_end_signature = "PK\6\6";
inline constexpr std::string_view locator_signature = "PK\6\7";

inline constexpr std::size_t member_header_bytes = 30;
inline constexpr std::size_t entry_bytes = 46;
inline constexpr std::size_t end_bytes = 22;
inline constexpr std::size_t wide_end_bytes = 56;
inline constexpr std::size_t locator_bytes = 20;

/// The extra field that holds the numbers for which a record has only this marker.
inline constexpr std::uint16_t wide_field = 1;
inline constexpr std::uint32_t wide_marker = 0xffffffff;

inline constexpr std::uint16_t stored = 0;
inline constexpr std::uint16_t deflated = 8;

/// Enough for a million members.
inline constexpr std::uint64_t longest_directory = std::uint64_t{128} << 20;

struct Entry {
  std::string name;
  std::uint16_t flags = 0;
  std::uint16_t method = stored;
  std::uint32_t checksum = 0;
  std::uint64_t packed_size = 0;
  std::uint64_t size = 0;
  /// Of the member's own header.
  std::uint64_t offset = 0;
};

class DirectoryReader {
 public:
  explicit DirectoryReader(const InputFile& file) : file_(file), whole_(file, file.context()) {}

  std::vector<Entry> read() {
    const Extent extent = find_directory();
    if (extent.bytes > longest_directory) {
      whole_.refuse("a directory of {} bytes is longer than the limit of {}", extent.bytes, longest_directory);
    }
    const std::string text = read_at(extent.offset, extent.bytes, "directory");
    std::vector<Entry> entries;
    std::uint64_t room = extent.offset;
    for (std::string_view rest = text; !rest.empty();) {
      const Entry& entry = entries.emplace_back(take_entry(rest));
      // Members that shared their bytes could make a small file into any amount of data.
      if (entry.packed_size > room) whole_.refuse("its members claim more bytes than it has");
      room -= entry.packed_size;
    }
    // Old writers let a 16-bit count wrap.
    if (entries.size() != extent.count && entries.size() % 0x10000 != extent.count) {
      whole_.refuse("its directory has {} entries, not {}", entries.size(), extent.count);
    }
    return entries;
  }

 private:
  struct Extent {
    std::uint64_t count;
    std::uint64_t bytes;
    std::uint64_t offset;
  };

  [[nodiscard]] std::string read_at(std::uint64_t offset, std::uint64_t bytes, const char* part) const {
    return FileSection(file_, file_.context(), offset).read_text(bytes, part);
  }

  /// The last record is followed by a comment, which may hold anything, so its length is what proves the record.
  /// Zeros may follow that, since some tools pad what they write to a pipe.
  [[nodiscard]] Extent find_directory() const {
    const std::uint64_t length = std::min<std::uint64_t>(file_.size(), locator_bytes + end_bytes + 0xffff);
    const std::string tail = read_at(file_.size() - length, length, "end");
    const std::size_t unpadded = tail.find_last_not_of('\0') + 1;
    for (std::size_t after = tail.size(); after >= end_bytes; --after) {
      const std::string_view before = std::string_view(tail).substr(0, after - end_bytes);
      const std::string_view end = std::string_view(tail).substr(before.size());
      const std::size_t after_comment = after + little_endian<std::uint16_t>(end, 20);
      if (end.starts_with(end_signature) && after_comment >= unpadded && after_comment <= tail.size()) {
        return read_end(before, end);
      }
    }
    const std::string start = read_at(0, std::min<std::uint64_t>(file_.size(), 6), "start");
    if (start.starts_with(member_signature)) whole_.refuse("the file is truncated: it does not end in a ZIP directory");
    whole_.refuse(start.ends_with("NUMPY") ? "it is a .npy file, not a ZIP archive; use load_npy"
                                           : "it is not a ZIP archive");
  }

  [[nodiscard]] Extent read_end(std::string_view before, std::string_view end) const {
    const std::string_view locator = before.substr(before.size() - std::min(before.size(), locator_bytes));
    if (locator.size() == locator_bytes && locator.starts_with(locator_signature))
      return read_wide_end(little_endian<std::uint64_t>(locator, 8));
    if (little_endian<std::uint32_t>(end, 4) != 0) whole_.refuse("it is one part of an archive in several");
    return {little_endian<std::uint16_t>(end, 10), little_endian<std::uint32_t>(end, 12),
            little_endian<std::uint32_t>(end, 16)};
  }

  [[nodiscard]] Extent read_wide_end(std::uint64_t offset) const {
    const std::string end = read_at(offset, wide_end_bytes, "ZIP64 record");
    if (!end.starts_with(wide_end_signature)) whole_.refuse("its ZIP64 record is not where it is said to be");
    if (little_endian<std::uint64_t>(end, 16) != 0) whole_.refuse("it is one part of an archive in several");
    return {little_endian<std::uint64_t>(end, 32), little_endian<std::uint64_t>(end, 40),
            little_endian<std::uint64_t>(end, 48)};
  }

  std::string_view take(std::string_view& rest, std::size_t bytes) const {
    if (bytes > rest.size()) whole_.refuse("its directory is malformed: a record is cut short");
    const std::string_view taken = rest.substr(0, bytes);
    rest.remove_prefix(bytes);
    return taken;
  }

  Entry take_entry(std::string_view& rest) const {
    const std::string_view record = take(rest, entry_bytes);
    if (!record.starts_with(entry_signature)) whole_.refuse("its directory is malformed: an entry lacks its signature");
    const auto small = [&](std::size_t offset) { return little_endian<std::uint16_t>(record, offset); };
    const auto large = [&](std::size_t offset) { return little_endian<std::uint32_t>(record, offset); };
    Entry entry{std::string(take(rest, small(28))), small(8), small(10), large(16), large(20), large(24), large(42)};
    widen(entry, take(rest, small(30)));
    take(rest, small(32));
    return entry;
  }

  void widen(Entry& entry, std::string_view extras) const {
    while (extras.size() >= 4) {
      const std::string_view head = take(extras, 4);
      std::string_view field = take(extras, little_endian<std::uint16_t>(head, 2));
      if (little_endian<std::uint16_t>(head) != wide_field) continue;
      for (std::uint64_t* number : {&entry.size, &entry.packed_size, &entry.offset}) {
        if (*number == wide_marker) *number = little_endian<std::uint64_t>(take(field, 8));
      }
    }
  }

  const InputFile& file_;
  FileSection whole_;
};

}  // namespace tenspan::detail::zip
