#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "tenspan/core/config.hpp"
#include "tenspan/cpu/threads/cgroup.hpp"
#include "tenspan/cpu/threads/thread_pool.hpp"

namespace tenspan::detail {

/// The cores that this process may use, by its affinity mask and its cgroup's quota.
[[gnu::cold]] TENSPAN_SHARED std::int64_t available_cores() {
  return TENSPAN_LINUX != 0 ? apply_own_cgroup_quota(allowed_cores()) : allowed_cores();
}

[[gnu::cold]] TENSPAN_SHARED std::shared_ptr<Executor> make_thread_pool(std::int64_t threads) {
  return std::shared_ptr<Executor>(
      static_cast<Executor*>(new ThreadPool(threads)));  // make_shared compiles more slowly.
}

[[gnu::cold]] TENSPAN_SHARED std::shared_ptr<Executor> make_default_executor() {
  const char* setting = std::getenv("TENSPAN_NUM_THREADS");  // NOLINT(concurrency-mt-unsafe)
  const std::int64_t wanted = setting != nullptr ? std::strtoll(setting, nullptr, 10) : 0;
  return make_thread_pool(wanted > 0 ? std::min(wanted, most_threads) : available_cores());
}

}  // namespace tenspan::detail
