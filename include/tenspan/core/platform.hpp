#pragma once

// Every call to the operating system, each with a portable fallback.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>
#include <thread>

#if defined(__unix__) || defined(__APPLE__)
#define TENSPAN_POSIX 1
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#else
#define TENSPAN_POSIX 0
#endif
#if defined(__linux__)
#include <sched.h>
#endif

namespace tenspan::detail {

/// Asks for huge pages, which take hundreds of times fewer faults. The range must be page-aligned.
inline void advise_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE)
  madvise(data, bytes, MADV_HUGEPAGE);
#endif
}

/// Registers what to run before `fork`, then after it in the parent and in the child.
inline void on_fork([[maybe_unused]] void (*before)(), [[maybe_unused]] void (*in_parent)(),
                    [[maybe_unused]] void (*in_child)()) {
#if TENSPAN_POSIX
  pthread_atfork(before, in_parent, in_child);
#endif
}

/// The process's one `State`, which has a `mutex`. It is never destroyed, so tensors may outlive `main`, and its
/// mutex is held across `fork`, so a child never inherits it locked by a thread that it does not have.
template <class State>
State& process_wide() {
  alignas(State) static std::byte room[sizeof(State)];
  static State* const state = [] {
    constexpr auto unlock = [] { process_wide<State>().mutex.unlock(); };
    on_fork([] { process_wide<State>().mutex.lock(); }, unlock, unlock);
    return new (room) State;
  }();
  return *state;
}

/// The size of one core's level 2 cache.
inline std::int64_t level2_cache_bytes() {
#if defined(_SC_LEVEL2_CACHE_SIZE)
  static const std::int64_t reported = sysconf(_SC_LEVEL2_CACHE_SIZE);
  if (reported > 0) return reported;
#endif
  return std::int64_t{512} * 1024;
}

/// Pushes a file's written bytes to the disk. False, with `errno` set, on failure.
inline bool flush_to_disk(std::FILE* file) {
  if (std::fflush(file) != 0) return false;
#if TENSPAN_POSIX
  return fsync(fileno(file)) == 0;
#else
  return true;
#endif
}

/// Tells the processor that this thread is spinning.
inline void pause_briefly() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// The start of a small text file, or nothing if it cannot be read.
[[gnu::cold]] inline std::string read_small_file(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "r");
  if (file == nullptr) return {};
  char text[4096];
  const std::size_t length = std::fread(text, 1, sizeof(text), file);
  std::fclose(file);
  return {text, length};
}

/// The cores allowed by a cgroup's "QUOTA PERIOD", rounded up; `unlimited` for "max", -1 or no text.
[[gnu::cold]] inline std::int64_t cores_in_quota(const std::string& text, std::int64_t unlimited) {
  char* rest = nullptr;
  const std::int64_t quota = std::strtoll(text.c_str(), &rest, 10);
  const std::int64_t period = std::strtoll(rest, nullptr, 10);
  return quota > 0 && period > 0 ? std::min((quota - 1) / period + 1, unlimited) : unlimited;
}

/// The path of the group on the line of /proc/self/cgroup where one of the `markers` comes before it, or nothing.
[[gnu::cold]] inline std::string cgroup_after(const std::string& membership,
                                              std::initializer_list<const char*> markers) {
  for (const char* marker : markers) {
    const std::size_t entry = membership.find(marker);
    if (entry == std::string::npos) continue;
    const std::size_t start = membership.find('/', entry);
    return membership.substr(start, membership.find('\n', start) - start);
  }
  return {};
}

/// `cores`, or fewer if a CPU quota applies. `root` is the cgroup mount, `membership` the text of /proc/self/cgroup.
[[gnu::cold]] inline std::int64_t apply_cgroup_quota(std::int64_t cores, const std::string& root,
                                                     const std::string& membership) {
  for (std::string group = cgroup_after(membership, {"0::/"});; group.resize(group.rfind('/'))) {
    cores = cores_in_quota(read_small_file(root + group + "/cpu.max"), cores);
    if (group.empty()) break;
  }
  std::string group = cgroup_after(membership, {":cpu:/", ":cpu,cpuacct:/", ",cpu:/"});
  for (;; group.resize(group.rfind('/'))) {
    const std::string version1 = std::string(root).append("/cpu").append(group).append("/cpu.cfs_");
    cores = cores_in_quota(read_small_file(version1 + "quota_us") + read_small_file(version1 + "period_us"), cores);
    if (group.empty()) return cores;
  }
}

/// The cores that this process may use, by its affinity mask and its cgroup's quota.
[[gnu::cold]] inline std::int64_t available_cores() {
  std::int64_t cores = std::max(std::thread::hardware_concurrency(), 1U);
#if defined(__linux__)
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof(mask), &mask) == 0) cores = CPU_COUNT(&mask);
  cores = apply_cgroup_quota(cores, "/sys/fs/cgroup", read_small_file("/proc/self/cgroup"));
#endif
  return cores;
}

}  // namespace tenspan::detail
