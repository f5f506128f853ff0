#pragma once

// The calls to Windows. posix.hpp has the same names, and says what each does.

#include <fcntl.h>
#include <io.h>
#include <malloc.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>

#include "tenspan/core/processor.hpp"
#include "tenspan/core/system/win32.hpp"

namespace tenspan::detail {

inline void* allocate_aligned(std::size_t alignment, std::size_t bytes) noexcept {
  return _aligned_malloc(bytes, alignment);
}

inline void free_aligned(void* data) noexcept { _aligned_free(data); }

inline constexpr bool has_huge_pages = false;

inline void advise_huge_pages(void* /*data*/, std::size_t /*bytes*/) {}

inline void discard_pages(void* /*data*/, std::size_t /*bytes*/) {}

inline void on_fork(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) {}

inline void keep_code_loaded() {
  static const wchar_t inside_this_module = 0;
  HINSTANCE__* library = nullptr;
  win32::GetModuleHandleExW(win32::pin_module | win32::module_by_address, &inside_this_module, &library);
}

inline std::int64_t reported_level2_bytes() { return level2_bytes_by_cpuid(); }

/// A process that spans groups of 64 cores has no mask.
[[gnu::cold]] inline std::int64_t allowed_cores() {
  unsigned long long own = 0;
  unsigned long long all = 0;
  win32::GetProcessAffinityMask(win32::GetCurrentProcess(), &own, &all);
  return own != all ? std::popcount(own) : std::max<std::int64_t>(std::thread::hardware_concurrency(), 1);
}

inline bool reports_neon_dot_products() { return false; }

/// Sets `errno` for the call that has just failed.
inline void set_errno() {
  const win32::Word code = win32::GetLastError();
  const std::error_condition cause = std::system_category().default_error_condition(static_cast<int>(code));
  errno = cause.category() == std::generic_category() ? cause.value() : EIO;
  if (code == win32::error_file_exists) errno = EEXIST;
  if (code == win32::error_sharing_violation) errno = EBUSY;
}

template <class Result>
Result failed_with(Result result) {
  set_errno();
  return result;
}

/// Windows opens a long path only in the form that starts with a question mark, and the C library only the other form.
inline std::wstring shortest_form(std::wstring path) {
  constexpr std::size_t longest_plain = 240;
  constexpr std::wstring_view on_server = LR"(\\?\UNC\)";
  constexpr std::wstring_view on_drive = LR"(\\?\)";
  if (path.size() > longest_plain) return path;
  if (path.starts_with(on_server)) return path.replace(0, on_server.size(), LR"(\\)");
  return path.starts_with(on_drive) ? path.substr(on_drive.size()) : path;
}

/// The absolute path, or nothing. MinGW's `std::filesystem` would take a server's name for a folder of this drive.
inline std::wstring full_path(const wchar_t* path) {
  std::wstring name(win32::longest_path, L'\0');
  name.resize(win32::GetFullPathNameW(path, win32::longest_path, name.data(), nullptr));
  return name;
}

inline win32::Handle handle_of(std::FILE* file) {
  return reinterpret_cast<win32::Handle>(_get_osfhandle(_fileno(file)));
}

/// `fopen` would keep everyone from replacing the file.
inline std::FILE* stream_over(win32::Handle handle, int flags, const char* mode) {
  if (handle == nullptr) return failed_with(nullptr);
  const int descriptor = _open_osfhandle(reinterpret_cast<std::intptr_t>(handle), flags | _O_NOINHERIT);
  if (descriptor < 0) {
    win32::CloseHandle(handle);
    return nullptr;
  }
  std::FILE* const file = _fdopen(descriptor, mode);
  if (file == nullptr) _close(descriptor);
  return file;
}

inline std::FILE* open_for_reading(const wchar_t* path) {
  return stream_over(win32::open_shared(path, win32::access_read, win32::open_existing), _O_RDONLY, "rb");
}

inline std::FILE* create_file(const wchar_t* path) {
  return stream_over(win32::open_shared(path, win32::access_write, win32::create_new), _O_WRONLY, "wb");
}

inline bool flush_to_disk(std::FILE* file) { return std::fflush(file) == 0 && _commit(_fileno(file)) == 0; }

inline std::int64_t size_of_file(std::FILE* file) { return _filelengthi64(_fileno(file)); }

inline bool seek_in_file(std::FILE* file, std::uint64_t offset) {
  return _fseeki64(file, static_cast<std::int64_t>(offset), SEEK_SET) == 0;
}

inline std::int64_t read_from_file(std::FILE* file, std::uint64_t offset, void* target, std::size_t bytes) {
  win32::FilePlace place{{}, offset, nullptr};
  const auto wanted = static_cast<win32::Word>(std::min(bytes, std::size_t{1} << 26));
  win32::Word count = 0;
  if (win32::ReadFile(handle_of(file), target, wanted, &count, reinterpret_cast<_OVERLAPPED*>(&place)) != 0)
    return count;
  return win32::GetLastError() == win32::error_end_of_file ? 0 : failed_with(-1);
}

inline void* map_file(std::FILE* file, std::size_t bytes) {
  const win32::Handle pages =
      win32::CreateFileMappingW(handle_of(file), nullptr, win32::read_only_pages, 0, 0, nullptr);
  if (pages == nullptr) return failed_with(nullptr);
  void* const data = win32::MapViewOfFile(pages, win32::read_only_view, 0, 0, bytes);
  if (data == nullptr) set_errno();
  win32::CloseHandle(pages);
  return data;
}

inline void unmap_file(void* data, std::size_t /*bytes*/) { win32::UnmapViewOfFile(data); }

inline std::string access_list_of(const wchar_t* path) {
  win32::Word bytes = 0;
  win32::GetFileSecurityW(path, win32::access_list, nullptr, 0, &bytes);
  std::string list(bytes, '\0');
  if (bytes > 0 && win32::GetFileSecurityW(path, win32::access_list, list.data(), bytes, &bytes) == 0) list.clear();
  return list;
}

inline void set_access_list(const wchar_t* path, const std::string& list) {
  if (!list.empty()) win32::SetFileSecurityW(path, win32::access_list, const_cast<char*>(list.data()));
}

/// Replaces a file that is in use in one step, as NTFS can since Windows 10.
inline bool rename_over(const wchar_t* source, const wchar_t* target) {
  const auto name = std::make_unique<win32::NewName>();
  name->flags = win32::rename_replacing | win32::rename_as_posix;
  name->bytes =
      static_cast<win32::Word>(full_path(target).copy(name->letters, win32::longest_path - 1) * sizeof(wchar_t));
  const win32::Handle file = win32::open_shared(source, win32::access_delete, win32::open_existing);
  if (file == nullptr) return false;
  const auto bytes = static_cast<win32::Word>(offsetof(win32::NewName, letters) + name->bytes + 2 * sizeof(wchar_t));
  const bool is_done = win32::set_file_information(file, win32::rename_with_flags, name.get(), bytes);
  win32::CloseHandle(file);
  return is_done;
}

/// Elsewhere it can only be renamed, and then deleted when its users are done. For a moment no file has the name.
inline bool move_aside_and_rename(const wchar_t* source, const wchar_t* target) {
  const std::wstring aside = std::wstring(source) + L".old";
  if (win32::MoveFileExW(target, aside.c_str(), 0) == 0) return failed_with(false);
  if (win32::MoveFileExW(source, target, win32::move_written_through) == 0) {
    set_errno();
    win32::MoveFileExW(aside.c_str(), target, 0);
    return false;
  }
  const win32::Handle earlier =
      win32::open_shared(aside.c_str(), win32::access_delete, win32::open_existing, win32::delete_on_close);
  if (earlier != nullptr) win32::CloseHandle(earlier);
  return true;
}

inline bool replace_file(const wchar_t* source, const wchar_t* target) {
  if (win32::MoveFileExW(source, target, win32::move_replacing | win32::move_written_through) != 0) return true;
  const win32::Word cause = win32::GetLastError();
  const bool is_in_use = cause == win32::error_access_denied || cause == win32::error_sharing_violation ||
                         cause == win32::error_mapped_file;
  if (!is_in_use) return failed_with(false);
  return rename_over(source, target) || move_aside_and_rename(source, target);
}

/// The absolute path of what exists, with its links and junctions followed, or else nothing. MinGW's `std::filesystem`
/// knows of neither.
inline std::wstring final_path(const wchar_t* path) {
  std::wstring name(win32::longest_path, L'\0');
  const win32::Handle file = win32::open_shared(path, 0, win32::open_existing, win32::allow_folder);
  if (file == nullptr) return {};
  name.resize(win32::GetFinalPathNameByHandleW(file, name.data(), win32::longest_path, 0));
  win32::CloseHandle(file);
  return shortest_form(name);
}

inline void* open_library(const wchar_t* path) {
  win32::Word earlier_mode = 0;
  win32::SetThreadErrorMode(win32::no_error_dialogs, &earlier_mode);
  void* const library = win32::LoadLibraryExW(path, nullptr, win32::search_beside_library);
  const win32::Word cause = win32::GetLastError();
  win32::SetThreadErrorMode(earlier_mode, nullptr);
  win32::SetLastError(cause);
  return library;
}

inline std::string library_error() { return std::system_category().message(static_cast<int>(win32::GetLastError())); }

inline void* find_in_library(void* library, const char* name) {
  return reinterpret_cast<void*>(win32::GetProcAddress(static_cast<HINSTANCE__*>(library), name));
}

inline void close_library(void* library) { win32::FreeLibrary(static_cast<HINSTANCE__*>(library)); }

}  // namespace tenspan::detail
