#pragma once

// The part of the Windows API that windows.hpp calls. <windows.h> would bring its macros into every program. The types
// here are exactly its own, so it may be included before this or after.

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier)
struct _OVERLAPPED;
struct _SECURITY_ATTRIBUTES;
// NOLINTEND(bugprone-reserved-identifier)
struct HINSTANCE__;

#if defined(_MSC_VER)
#pragma comment(lib, "advapi32")
#endif

static_assert(sizeof(void*) == 8, "on Windows, Tenspan needs a 64-bit program");

namespace tenspan::detail::win32 {

using Handle = void*;
using Word = unsigned long;
using Procedure = long long (*)();

inline constexpr Word longest_path = 32768;

/// Laid out as `OVERLAPPED` is.
struct FilePlace {
  std::uintptr_t reserved[2];
  std::uint64_t offset;
  Handle event;
};

/// Laid out as `FILE_RENAME_INFO` is.
struct NewName {
  Word flags;
  Handle folder;
  Word bytes;
  wchar_t letters[longest_path];
};

inline constexpr Word access_read = 0x80000000, access_write = 0x40000000, access_delete = 0x10000;
inline constexpr Word share_all = 7;
inline constexpr Word create_new = 1, open_existing = 3;
inline constexpr Word allow_folder = 0x2000000, delete_on_close = 0x4000000;
inline constexpr Word read_only_pages = 2, read_only_view = 4;
inline constexpr Word move_replacing = 1, move_written_through = 8;
inline constexpr Word rename_with_flags = 22, rename_replacing = 1, rename_as_posix = 2;
inline constexpr Word access_list = 4;
inline constexpr Word pin_module = 1, module_by_address = 4;
inline constexpr Word search_beside_library = 8, no_error_dialogs = 0x8001;
inline constexpr Word error_access_denied = 5, error_sharing_violation = 32, error_end_of_file = 38;
inline constexpr Word error_file_exists = 80, error_mapped_file = 1224;

extern "C" {
__declspec(dllimport) int CloseHandle(Handle);
__declspec(dllimport) Handle CreateFileMappingW(Handle, _SECURITY_ATTRIBUTES*, Word, Word, Word, const wchar_t*);
__declspec(dllimport) Handle CreateFileW(const wchar_t*, Word, Word, _SECURITY_ATTRIBUTES*, Word, Word, Handle);
__declspec(dllimport) int FreeLibrary(HINSTANCE__*);
__declspec(dllimport) Handle GetCurrentProcess();
__declspec(dllimport) int GetFileSecurityW(const wchar_t*, Word, void*, Word, Word*);
__declspec(dllimport) Word GetFullPathNameW(const wchar_t*, Word, wchar_t*, wchar_t**);
__declspec(dllimport) int GetModuleHandleExW(Word, const wchar_t*, HINSTANCE__**);
__declspec(dllimport) Word GetFinalPathNameByHandleW(Handle, wchar_t*, Word, Word);
__declspec(dllimport) Word GetLastError();
__declspec(dllimport) Procedure GetProcAddress(HINSTANCE__*, const char*);
__declspec(dllimport) int GetProcessAffinityMask(Handle, unsigned long long*, unsigned long long*);
__declspec(dllimport) HINSTANCE__* LoadLibraryExW(const wchar_t*, Handle, Word);
__declspec(dllimport) void* MapViewOfFile(Handle, Word, Word, Word, unsigned long long);
__declspec(dllimport) int MoveFileExW(const wchar_t*, const wchar_t*, Word);
__declspec(dllimport) int ReadFile(Handle, void*, Word, Word*, _OVERLAPPED*);
__declspec(dllimport) int SetFileSecurityW(const wchar_t*, Word, void*);
__declspec(dllimport) void SetLastError(Word);
__declspec(dllimport) int SetThreadErrorMode(Word, Word*);
__declspec(dllimport) int UnmapViewOfFile(const void*);
}

/// This one is looked up, since it takes an enumeration that only <windows.h> may declare.
inline bool set_file_information(Handle file, Word kind, void* information, Word bytes) {
  HINSTANCE__* kernel = nullptr;
  GetModuleHandleExW(pin_module, L"kernel32.dll", &kernel);
  void* const function = reinterpret_cast<void*>(GetProcAddress(kernel, "SetFileInformationByHandle"));
  return reinterpret_cast<int (*)(Handle, Word, void*, Word)>(function)(file, kind, information, bytes) != 0;
}

/// Opens a file so that others may still read, write, rename and delete it. Null on failure.
inline Handle open_shared(const wchar_t* path, Word access, Word creation, Word flags = 0) {
  const Handle file = CreateFileW(path, access, share_all, nullptr, creation, flags, nullptr);
  return reinterpret_cast<std::intptr_t>(file) != -1 ? file : nullptr;
}

}  // namespace tenspan::detail::win32
