#pragma once

// The calls to Linux, macOS and their kin. What only Linux has is under TENSPAN_LINUX. windows.hpp has the same names.

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "tenspan/core/config.hpp"
#include "tenspan/core/processor.hpp"

#if TENSPAN_LINUX && TENSPAN_ARM
#include <sys/auxv.h>
#endif

namespace tenspan::detail {

/// Exactly that many bytes, so that a sanitizer sees the smallest overrun. Null on failure.
inline void* allocate_aligned(std::size_t alignment, std::size_t bytes) noexcept {
  void* data = nullptr;
  return posix_memalign(&data, alignment, bytes) == 0 ? data : nullptr;
}

inline void free_aligned(void* data) noexcept { std::free(data); }

inline constexpr bool has_huge_pages = TENSPAN_LINUX != 0;

/// Asks for huge pages, which take hundreds of times fewer faults. The range must be page-aligned.
inline void advise_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#if TENSPAN_LINUX
  madvise(data, bytes, MADV_HUGEPAGE);
#endif
}

/// Gives the system the whole pages of a range whose contents are no longer needed.
inline void discard_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#if TENSPAN_LINUX
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t lead = (page - reinterpret_cast<std::uintptr_t>(data) % page) % page;
  if (bytes <= lead) return;
  void* const first = static_cast<std::byte*>(data) + lead;
  // Or the next few bytes that malloc puts there would bring a whole huge page back.
  madvise(first, (bytes - lead) / page * page, MADV_NOHUGEPAGE);
  madvise(first, (bytes - lead) / page * page, MADV_DONTNEED);
#endif
}

/// Registers what to run before `fork`, then after it in the parent and in the child.
inline void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

/// Keeps the library that holds this code from being unloaded under its threads. Here that is left to `-z nodelete`.
inline void keep_code_loaded() {}

/// The size of one core's level 2 cache, or nothing above 0.
inline std::int64_t reported_level2_bytes() {
#if TENSPAN_LINUX && defined(_SC_LEVEL2_CACHE_SIZE)
  return sysconf(_SC_LEVEL2_CACHE_SIZE);
#else
  return level2_bytes_by_cpuid();
#endif
}

/// The cores in this process's affinity mask.
[[gnu::cold]] inline std::int64_t allowed_cores() {
#if TENSPAN_LINUX
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof(mask), &mask) == 0) return CPU_COUNT(&mask);
#endif
  return std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L);
}

/// Whether the system says that the processor has NEON's dot products.
inline bool reports_neon_dot_products() {
#if TENSPAN_LINUX && TENSPAN_ARM
  constexpr unsigned long dot_products = 1 << 20;
  return (getauxval(AT_HWCAP) & dot_products) != 0;
#else
  return false;
#endif
}

// The functions on files set `errno` when they fail. The programs that this one starts inherit no file.

/// Null on failure.
inline std::FILE* open_for_reading(const char* path) { return std::fopen(path, "rbe"); }

/// Makes a file that does not exist yet, for writing. Null on failure.
inline std::FILE* create_file(const char* path) { return std::fopen(path, "wbxe"); }

/// Pushes a file's written bytes to the disk.
inline bool flush_to_disk(std::FILE* file) { return std::fflush(file) == 0 && fsync(fileno(file)) == 0; }

/// The size of an open file, or -1.
inline std::int64_t size_of_file(std::FILE* file) {
  struct stat status{};
  return fstat(fileno(file), &status) == 0 ? status.st_size : -1;
}

/// Moves the place at which a file is written.
inline bool seek_in_file(std::FILE* file, std::uint64_t offset) {
  return fseeko(file, static_cast<off_t>(offset), SEEK_SET) == 0;
}

/// Reads some bytes at an offset, from any thread, and returns how many: 0 at the end, or -1.
inline std::int64_t read_from_file(std::FILE* file, std::uint64_t offset, void* target, std::size_t bytes) {
  std::int64_t count = 0;
  do {
    count = pread(fileno(file), target, std::min(bytes, std::size_t{1} << 30), static_cast<off_t>(offset));
  } while (count < 0 && errno == EINTR);
  return count;
}

/// Maps the start of a file for reading. Null on failure.
inline void* map_file(std::FILE* file, std::size_t bytes) {
  void* data = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, fileno(file), 0);
  return data != MAP_FAILED ? data : nullptr;
}

inline void unmap_file(void* data, std::size_t bytes) { munmap(data, bytes); }

/// Who may use a file, where the system keeps such a list in the place of permissions.
inline std::string access_list_of(const char* /*path*/) { return {}; }

inline void set_access_list(const char* /*path*/, const std::string& /*list*/) {}

/// Gives `source` the name `target`. Whoever has the earlier file of that name open or mapped keeps its bytes.
inline bool replace_file(const char* source, const char* target) { return std::rename(source, target) == 0; }

/// Loads a shared library by its absolute path. No other then sees its symbols. Null on failure.
inline void* open_library(const char* path) { return dlopen(path, RTLD_NOW | RTLD_LOCAL); }

/// Why this thread's last library did not load.
inline std::string library_error() { return dlerror(); }

inline void* find_in_library(void* library, const char* name) { return dlsym(library, name); }

inline void close_library(void* library) { dlclose(library); }

}  // namespace tenspan::detail
