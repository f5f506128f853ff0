#pragma once

#include "tenspan/core/hide_macros.inl"

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tenspan/io/arrays/archive.hpp"
#include "tenspan/io/arrays/write_elements.hpp"
#include "tenspan/io/files/replacement_file.hpp"
#include "tenspan/io/safetensors/header.hpp"

namespace tenspan::io {

/// The text that a safetensors file carries beside its tensors.
using Metadata = std::map<std::string, std::string, std::less<>>;

/// An open safetensors file.
class SafetensorsFile final : public Archive {
 public:
  /// Reads only the header. Throws FileError if that is unreadable, malformed, or does not fit the file.
  explicit SafetensorsFile(const std::filesystem::path& path)
      : Archive("safetensors", path), header_(detail::safetensors::HeaderReader(file()).read()) {
    for (std::size_t index = 0; index < header_.entries.size(); ++index) add_member(header_.entries[index].name, index);
  }

  /// The file's metadata, which may be empty.
  [[nodiscard]] Metadata metadata() const { return header_.metadata; }

 private:
  [[nodiscard]] detail::FileSection section(std::size_t index, const std::string& context) const {
    const detail::safetensors::Entry& entry = header_.entries[index];
    return {file(), context, header_.data_offset + entry.begin, entry.end - entry.begin};
  }

  [[nodiscard]] detail::StoredArray describe(std::size_t index, const std::string& context) const override {
    const detail::safetensors::Entry& entry = header_.entries[index];
    const std::optional<DType> dtype = detail::safetensors::type_named(entry.type);
    if (!dtype)
      detail::fail<TypeError>("{}: the element type '{}' is not supported", context, detail::excerpt(entry.type));
    const detail::FileSection source = section(index, context);
    if (std::ssize(entry.shape) > max_rank) source.refuse("it has more than {} axes", max_rank);
    const detail::StoredArray array{*dtype, entry.shape, std::endian::native != std::endian::little};
    if (const std::size_t bytes = detail::stored_bytes(source, array); bytes != source.remaining()) {
      source.refuse("{} of shape {} needs {} bytes, but its data_offsets give {}", *dtype, array.shape, bytes,
                    source.remaining());
    }
    return array;
  }

  [[nodiscard]] AnyTensor read(std::size_t index, const std::string& context,
                               std::optional<DType> wanted) const override {
    detail::FileSection source = section(index, context);
    return detail::read_array(source, describe(index, context), wanted);
  }

  [[nodiscard]] AnyTensor view(std::size_t index, const std::string& context,
                               std::optional<DType> wanted) const override {
    return detail::map_array(section(index, context), describe(index, context), wanted);
  }

  detail::safetensors::Header header_;
};

/// Reads every tensor of a safetensors file. Those of types that the library lacks are listed in the result's
/// `skipped`.
inline NamedTensors load_safetensors(const std::filesystem::path& path) { return SafetensorsFile(path).load_all(); }

/// Maps every tensor of a safetensors file, read-only. Throws FileError if one is not aligned.
inline NamedTensors map_safetensors(const std::filesystem::path& path) { return SafetensorsFile(path).map_all(); }

}  // namespace tenspan::io

namespace tenspan::detail::inline TENSPAN_BUILD {

struct SavedMember {
  safetensors::Entry entry;
  ErasedTensor tensor;
};

/// The members with their places. The widest types come first, which aligns them all with no gaps.
inline std::vector<SavedMember> place_members(const std::string& context, const NamedTensors& tensors) {
  std::vector<SavedMember> members;
  for (const auto& [name, any] : tensors) {
    const std::string member = member_context(context, name);
    if (!is_utf8(name) || name == safetensors::metadata_key)
      fail<ValueError>("{}: a name must be UTF-8, and not {}", member, safetensors::metadata_key);
    const std::string type(safetensors::type_code(any.dtype()));
    if (type.empty()) fail<TypeError>("{}: the format has no {}; convert with astype", member, any.dtype());
    members.push_back({{name, type, {any.shape().begin(), any.shape().end()}}, savable(member, any)});
  }
  std::sort(members.begin(), members.end(), [](const SavedMember& one, const SavedMember& other) {
    const std::size_t width = size_of(one.tensor.dtype);
    const std::size_t other_width = size_of(other.tensor.dtype);
    return width != other_width ? width > other_width : one.entry.name < other.entry.name;
  });
  std::int64_t offset = 0;
  for (auto& [entry, tensor] : members) {
    entry.begin = static_cast<std::uint64_t>(offset);
    offset =
        checked_add(context.c_str(), offset, tensor.layout.size() * static_cast<std::int64_t>(size_of(tensor.dtype)));
    entry.end = static_cast<std::uint64_t>(offset);
  }
  return members;
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD

namespace tenspan::io::inline TENSPAN_BUILD {

/// Writes dense host tensors, of any strides, as a safetensors file, which replaces `path` only once it is complete.
/// Throws TypeError for complex128, ValueError for text that the format cannot hold, and FileError if writing fails.
template <std::same_as<NamedTensors> Tensors = NamedTensors>
void save_safetensors(const std::filesystem::path& path, const Tensors& tensors, const Metadata& metadata = {}) {
  static_assert(std::endian::native == std::endian::little || detail::never<Tensors>,
                "safetensors files are little-endian");
  const std::string context = detail::file_context("save_safetensors", path);
  detail::check_nothing_skipped(context, tensors);
  for (const auto& [key, value] : metadata) {
    if (!detail::is_utf8(key) || !detail::is_utf8(value)) {
      detail::fail<ValueError>("{}: the metadata '{}' is not UTF-8", context, detail::excerpt(key));
    }
  }
  const std::vector<detail::SavedMember> members = detail::place_members(context, tensors);
  std::vector<detail::safetensors::Entry> entries;
  entries.reserve(members.size());
  for (const detail::SavedMember& member : members) entries.push_back(member.entry);
  const std::string header = detail::safetensors::format_header(entries, metadata);
  if (header.size() - 8 > detail::safetensors::longest_header) {
    detail::fail<ValueError>("{}: a header of {} bytes is past the format's limit", context, header.size() - 8);
  }
  detail::ReplacementFile file("save_safetensors", path);
  file.write(header);
  for (const detail::SavedMember& member : members) {
    detail::write_elements([&](const void* bytes, std::size_t count) { file.write(bytes, count); }, member.tensor);
  }
  file.commit();
}

}  // namespace tenspan::io::inline TENSPAN_BUILD

#include "tenspan/core/restore_macros.inl"
