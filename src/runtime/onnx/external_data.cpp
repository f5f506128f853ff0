#include "external_data.hpp"

#include <algorithm>
#include <charconv>

#include "location.hpp"
#include "tenspan/io/files/byte_source.hpp"

namespace tenspan::detail::runner {
namespace {

constexpr std::size_t smallest_mapped_bytes = std::size_t{64} << 10;

std::uint64_t external_number(std::string_view name, const ExternalData::Entries& entries, const char* key,
                              std::uint64_t absent) {
  const auto found = entries.find(key);
  if (found == entries.end()) return absent;
  const std::string_view text = found->second;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    fail<FileError>("the tensor {} has the {} {}", quoted_name(name), key, quoted_name(text));
  return number;
}

bool is_within(const Folders& folders, const std::filesystem::path& path) {
  return std::ranges::any_of(folders, [&](const std::filesystem::path& folder) {
    return std::ranges::mismatch(folder, path).in1 == folder.end();
  });
}

/// Even to look for a location with a drive or a server in it could reach another machine.
bool is_plain(std::string_view location) {
  if (location.find('\0') != std::string_view::npos) return false;
  return TENSPAN_WINDOWS == 0 ||
         (is_utf8(location) && location.find(':') == std::string_view::npos && location.find_first_of("/\\") != 0);
}

/// The location counts from the first folder that has it.
std::filesystem::path find_in(const Folders& folders, const std::filesystem::path& location) {
  std::error_code ignored;
  const auto home = std::ranges::find_if(folders, [&](const std::filesystem::path& folder) {
    return std::filesystem::exists(folder / location, ignored);
  });
  return resolved_path((home != folders.end() ? *home : folders.front()) / location);
}

}  // namespace

/// Links are followed before the place is judged.
std::filesystem::path ExternalData::path_of(std::string_view name, const Entries& entries) const {
  const auto found = entries.find("location");
  const std::string_view location = found != entries.end() ? found->second : "";
  if (folders_.empty())
    fail<FileError>("the tensor {} is external, so the model must be loaded from a file", quoted_name(name));
  const std::filesystem::path path = is_plain(location) ? find_in(folders_, path_from_text(location)) : "";
  if (!is_within(folders_, path)) {
    fail<FileError>("the tensor {} has its data in {}, which is outside the model's folder", quoted_name(name),
                    quoted_name(location));
  }
  return path;
}

ErasedTensor ExternalData::read(std::string_view name, const Entries& entries, std::size_t bytes, DType dtype) const {
  const std::filesystem::path path = path_of(name, entries);
  const InputFile file("external data", path);
  const std::uint64_t offset = external_number(name, entries, "offset", 0);
  const std::uint64_t length = external_number(name, entries, "length", bytes);
  if (offset > file.size() || length > file.size() - offset) {
    fail<FileError>("{}: it has {} bytes, but the tensor {} needs {} from byte {}", file.context(), file.size(),
                    quoted_name(name), length, offset);
  }
  if (length != bytes)
    fail<FileError>("the tensor {} has {} bytes of data, but needs {}", quoted_name(name), length, bytes);
  const Layout line("a tensor", {bytes / size_of(dtype)});
  // Bools are copied, since the reader turns each true byte into 1.
  if (bytes < smallest_mapped_bytes || offset % alignment_of(dtype) != 0 || dtype == DType::boolean) {
    ErasedTensor copy = blank_tensor(dtype, line);
    file.read(offset, copy.memory.data(), bytes);
    return copy;
  }
  Memory& mapping = mappings_[path];
  if (mapping.size() != file.size()) mapping = file.mapping();
  const void* const data = static_cast<const std::byte*>(mapping.data()) + offset;
  return {Memory::foreign(data, bytes, [mapping] {}), data, line, dtype, 0, true};
}

void ExternalData::release_pages(const AnyTensor& tensor) const {
  const Memory memory = ErasedTensor::of(tensor).memory;
  const auto holds_it = [&](const auto& entry) { return lies_in(entry.second, memory.data()); };
  if (std::ranges::any_of(mappings_, holds_it)) discard_pages(memory.data(), memory.size());
}

}  // namespace tenspan::detail::runner
