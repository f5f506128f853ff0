#pragma once

// The plans that were used last, which all threads share.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "tenspan/core/lack_of_memory.hpp"
#include "tenspan/core/platform.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Plans are on the system's heap: a user's allocator might be gone before they are.
class PlanCache {
 public:
  static constexpr std::int64_t most_bytes = std::int64_t{128} << 20;
  static constexpr std::size_t most_plans = 64;

  /// `kind` is any address that stands for the plan's type.
  struct Entry {
    const void* kind;
    std::int64_t length;
    std::int64_t bytes;
    std::shared_ptr<const void> plan;
  };

  std::shared_ptr<const void> find(const void* kind, std::int64_t length) {
    const std::lock_guard lock(mutex);
    for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
      if (entry->kind != kind || entry->length != length) continue;
      std::rotate(entries_.begin(), entry, entry + 1);
      return entries_.front().plan;
    }
    return nullptr;
  }

  void keep(Entry entry) {
    if (entry.bytes > most_bytes) return;
    const std::lock_guard lock(mutex);
    entries_.insert(entries_.begin(), std::move(entry));
    bytes_ += entries_.front().bytes;
    for (; bytes_ > most_bytes || entries_.size() > most_plans; entries_.pop_back()) bytes_ -= entries_.back().bytes;
  }

  [[nodiscard]] std::int64_t bytes() {
    const std::lock_guard lock(mutex);
    return bytes_;
  }

  std::mutex mutex;

 private:
  std::vector<Entry> entries_;
  std::int64_t bytes_ = 0;
};

/// The `Plan` for a length, which is made outside the lock if it is not there. Throws AllocationError, naming `op`.
template <class Plan>
std::shared_ptr<const Plan> cached_plan(const char* op, std::int64_t length) {
  static char kind = 0;
  auto& cache = process_wide<PlanCache>();
  if (auto found = cache.find(&kind, length)) return std::static_pointer_cast<const Plan>(std::move(found));
  return naming_lack_of_memory(op, "the tables of this length", [&] {
    auto plan = std::make_shared<const Plan>(op, length);
    cache.keep({&kind, length, plan->bytes(), plan});
    return plan;
  });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
