#pragma once

// The CPU quota that a container sets. Where the files do not exist, there is none.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "tenspan/core/error.hpp"

namespace tenspan::detail {

/// Adds the start of a small text file, or nothing if it cannot be read.
[[gnu::cold]] inline void add_file_text(Message& text, const char* path) {
  std::FILE* file = std::fopen(path, "r");
  if (file == nullptr) return;
  char bytes[4096];
  text.add({bytes, std::fread(bytes, 1, sizeof(bytes), file)});
  std::fclose(file);
}

/// Where one version of cgroups keeps a group's quota.
struct QuotaFiles {
  /// What stands before the group's path, on its line of /proc/self/cgroup.
  const char* markers[3];
  const char* folder;
  /// Together they read "QUOTA PERIOD", with "max" or -1 for no quota.
  const char* names[2];
};

/// `cores`, or fewer if the group or one above it has a quota, which is rounded up.
[[gnu::cold]] inline std::int64_t apply_quota_files(std::int64_t cores, const char* root, const char* membership,
                                                    const QuotaFiles& files) {
  const char* group = "";
  for (const char* marker : files.markers) {
    const char* entry = marker != nullptr ? std::strstr(membership, marker) : nullptr;
    if (entry != nullptr) group = entry + std::strlen(marker) - 1;
  }
  for (std::size_t length = std::strcspn(group, "\n");; --length) {
    if (length > 0 && group[length] != '/' && group[length] != '\n' && group[length] != '\0') continue;
    Message text;
    for (const char* name : files.names) {
      if (name == nullptr) continue;
      char path[4096];
      const int written =
          std::snprintf(path, sizeof(path), "%s%s%.*s/%s", root, files.folder, static_cast<int>(length), group, name);
      if (written < static_cast<int>(sizeof(path))) add_file_text(text, path);
    }
    char* rest = nullptr;
    const std::int64_t quota = std::strtoll(text.text(), &rest, 10);
    const std::int64_t period = std::strtoll(rest, nullptr, 10);
    if (quota > 0 && period > 0) cores = std::min((quota - 1) / period + 1, cores);
    if (length == 0) return cores;
  }
}

/// `cores`, or fewer if a CPU quota applies. `root` is the cgroup mount, `membership` the text of /proc/self/cgroup.
[[gnu::cold]] inline std::int64_t apply_cgroup_quota(std::int64_t cores, const char* root, const char* membership) {
  static constexpr QuotaFiles version2{{"0::/"}, "", {"cpu.max"}};
  static constexpr QuotaFiles version1{
      {":cpu:/", ":cpu,cpuacct:/", ",cpu:/"}, "/cpu", {"cpu.cfs_quota_us", "cpu.cfs_period_us"}};
  return apply_quota_files(apply_quota_files(cores, root, membership, version2), root, membership, version1);
}

/// `cores`, or fewer if this process's cgroup has a CPU quota.
[[gnu::cold]] inline std::int64_t apply_own_cgroup_quota(std::int64_t cores) {
  Message membership;
  add_file_text(membership, "/proc/self/cgroup");
  return apply_cgroup_quota(cores, "/sys/fs/cgroup", membership.text());
}

}  // namespace tenspan::detail
