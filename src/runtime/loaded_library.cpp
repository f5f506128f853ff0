#include "loaded_library.hpp"

#include <bit>
#include <cstdio>
#include <cstring>

#include "spaces.hpp"
#include "tenspan/io/files/input_file.hpp"
#include "tenspan/runtime/c_values.hpp"

namespace tenspan::detail {
namespace {

/// Whether it is a 64-bit ELF file that ends before its table of sections, which linkers write last. The system's
/// loader would map the missing part, and the first touch would end the process.
bool is_cut_short(std::FILE* file) {
  unsigned char header[64];
  if (std::fread(header, sizeof(header), 1, file) != 1 || std::memcmp(header, "\177ELF\2", 5) != 0) return false;
  constexpr std::size_t sections_offset_at = 40;
  std::int64_t sections_offset = 0;
  std::memcpy(&sections_offset, header + sections_offset_at, sizeof(sections_offset));
  return sections_offset > size_of_file(file);
}

[[noreturn]] void refuse_library(const std::filesystem::path& path, const std::string& cause) {
  fail<FileError>("load_library: cannot load '{}': {}", path_text(path), cause);
}

void* open(const std::filesystem::path& path) {
  [[maybe_unused]] static const bool marked = (is_the_programs_copy = true);
  const FileHandle file(open_for_reading(path.c_str()));
  if (file == nullptr) refuse_library(path, last_system_error());
  if (is_cut_short(file.get())) refuse_library(path, "the file is cut short");
  // The system would look for a relative name in folders of its own.
  void* const handle = open_library(absolute_path(path).c_str());
  if (handle == nullptr) refuse_library(path, library_error());
  return handle;
}

}  // namespace

LoadedLibrary::LoadedLibrary(const std::filesystem::path& path) : handle_(open(path)) {}

LoadedLibrary::~LoadedLibrary() {
  for (std::uint64_t devices = cuda_devices_; devices != 0; devices &= devices - 1) {
    space_support("cuda").before_release(std::countr_zero(devices));
  }
  close_library(handle_);
}

void* LoadedLibrary::find(const char* name) const { return find_in_library(handle_, name); }

}  // namespace tenspan::detail
