#pragma once

// The CPU quota that a container sets. Where the files do not exist, there is none.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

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
  std::string_view markers[3];
  std::string_view folder;
  /// Together they read "QUOTA PERIOD", with "max" or -1 for no quota.
  std::string_view names[2];
};

/// `cores`, or fewer if the group or one above it has a quota, which is rounded up.
[[gnu::cold]] inline std::int64_t apply_quota_files(std::int64_t cores, std::string_view root,
                                                    std::string_view membership, const QuotaFiles& files) {
  std::string_view group;
  for (const std::string_view marker : files.markers) {
    const std::size_t entry = marker.empty() ? std::string_view::npos : membership.find(marker);
    if (entry != std::string_view::npos) group = membership.substr(entry + marker.size() - 1);
  }
  for (group = group.substr(0, group.find('\n'));; group = group.substr(0, group.rfind('/'))) {
    Message text;
    for (const std::string_view name : files.names) {
      Message path;
      path.add_filled("{}{}{}/{}", root, files.folder, group, name);
      if (!name.empty()) add_file_text(text, path.text());
    }
    char* rest = nullptr;
    const std::int64_t quota = std::strtoll(text.text(), &rest, 10);
    const std::int64_t period = std::strtoll(rest, nullptr, 10);
    if (quota > 0 && period > 0) cores = std::min((quota - 1) / period + 1, cores);
    if (group.empty()) return cores;
  }
}

/// `cores`, or fewer if a CPU quota applies. `root` is the cgroup mount, `membership` the text of /proc/self/cgroup.
[[gnu::cold]] inline std::int64_t apply_cgroup_quota(std::int64_t cores, std::string_view root,
                                                     std::string_view membership) {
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
