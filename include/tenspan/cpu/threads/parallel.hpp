#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <utility>

#include "tenspan/core/error.hpp"
#include "tenspan/core/platform.hpp"
#include "tenspan/core/shape.hpp"
#include "tenspan/cpu/threads/executor.hpp"

#if TENSPAN_NEEDS_BODIES
#include "tenspan/cpu/threads/default_executor.hpp"
#else
namespace tenspan::detail {
std::int64_t available_cores();
std::shared_ptr<Executor> make_thread_pool(std::int64_t threads);
std::shared_ptr<Executor> make_default_executor();
}  // namespace tenspan::detail
#endif

namespace tenspan {
namespace detail {

struct ExecutorSlot {
  std::mutex mutex;
  std::shared_ptr<Executor> executor;
};

TENSPAN_OUTLINED std::shared_ptr<Executor> current_executor() {
  auto& slot = process_wide<ExecutorSlot>();
  const std::lock_guard lock(slot.mutex);
  if (slot.executor == nullptr) slot.executor = make_default_executor();
  return slot.executor;
}

}  // namespace detail

/// Runs later parallel work on `executor`, or on the default pool if it is null, and returns the one before (null if
/// the default was never used). Work that has begun finishes where it is.
inline std::shared_ptr<Executor> set_executor(std::shared_ptr<Executor> executor) {
  auto& slot = detail::process_wide<detail::ExecutorSlot>();
  const std::lock_guard lock(slot.mutex);
  return std::exchange(slot.executor, std::move(executor));
}

/// Runs later parallel work on a pool of `count` threads, the caller's among them. Results do not depend on it.
inline void set_num_threads(std::int64_t count) {
  if (count < 1 || count > detail::most_threads) {
    detail::fail<ValueError>("set_num_threads: {} is not between 1 and {}", count, detail::most_threads);
  }
  set_executor(detail::make_thread_pool(count));
}

/// The number of threads that an op may use. It starts as `TENSPAN_NUM_THREADS` if that is a positive number, else as
/// the cores that the affinity mask and the cgroup's quota allow.
inline std::int64_t num_threads() { return detail::current_executor()->concurrency(); }

namespace detail {

/// About how many cheap element operations are worth a task of their own.
inline constexpr std::int64_t task_elements = std::int64_t{1} << 15;

/// The fewest cheap element operations that repay waking other threads.
inline constexpr std::int64_t fewest_for_threads = 4 * task_elements;

/// The threads that will share some tasks. Their number is known first, so that each member's scratch memory can be
/// allocated before anything is written. Inside another team's task, a team is the calling thread alone.
class Team {
 public:
  explicit Team(bool parallel) {
    if (parallel) enlist();
  }
  Team(const Team&) = delete;
  [[gnu::noinline]] ~Team() {}  // NOLINT(modernize-use-equals-default): one copy of the shared pointer's release

  [[nodiscard]] std::int64_t size() const { return size_; }

  /// Calls `task(index, member)` for each index in `[0, count)`, where `member < min(size(), count)` and no two
  /// tasks with one member run at once. The first exception stops further tasks and is thrown here.
  [[gnu::noinline]] void run(std::int64_t count, FunctionRef<void(std::int64_t, std::int64_t)> task) const {
    if (size_ > 1 && count > 1) return run_shared(count, task);
    for (std::int64_t index = 0; index < count; ++index) task(index, 0);
  }

 private:
  [[gnu::noinline]] void enlist() {
    if (inside_task) return;
    executor_ = current_executor();
    size_ = std::max<std::int64_t>(executor_->concurrency(), 1);
  }

  [[gnu::noinline]] void run_shared(std::int64_t count, FunctionRef<void(std::int64_t, std::int64_t)> task) const {
    std::atomic<std::int64_t> next{0};
    std::atomic<bool> failed{false};
    std::exception_ptr failure;
    executor_->run(std::min(size_, count), [&](std::int64_t member) {
      const bool was_inside = std::exchange(inside_task, true);
      try {
        for (std::int64_t index = next++; index < count && !failed; index = next++) task(index, member);
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
      }
      inside_task = was_inside;
    });
    if (failure) std::rethrow_exception(failure);
  }

  static inline thread_local bool inside_task = false;
  std::shared_ptr<Executor> executor_;
  std::int64_t size_ = 1;
};

/// Some items, cut into tasks by their cost alone, so that the cuts do not depend on the number of threads.
class Partition {
 public:
  /// `cost` is each item's, in cheap element operations.
  [[gnu::noinline]] Partition(std::int64_t count, std::int64_t cost)
      : count_(count),
        grain_(divide_up(task_elements, std::max<std::int64_t>(cost, 1))),
        tasks_(divide_up(count, grain_)),
        team_(tasks_ > 1 && count >= divide_up(fewest_for_threads, std::max<std::int64_t>(cost, 1))) {}

  /// The number of members that will need scratch memory.
  [[nodiscard]] std::int64_t members() const { return std::min(team_.size(), tasks_); }

  /// Calls `body(begin, end, member)` on ranges that cover the items.
  [[gnu::noinline]] void run(FunctionRef<void(std::int64_t, std::int64_t, std::int64_t)> body) const {
    team_.run(tasks_, [&](std::int64_t task, std::int64_t member) {
      body(task * grain_, std::min((task + 1) * grain_, count_), member);
    });
  }

 private:
  std::int64_t count_;
  std::int64_t grain_;
  std::int64_t tasks_;
  Team team_;
};

}  // namespace detail

/// Calls `body(begin, end)` on the library's threads, for ranges of `grain` indices that cover `[0, count)`. The
/// ranges do not depend on the number of threads. A call from inside one that is shared among threads runs serially,
/// and the first exception that `body` throws reaches the caller.
inline void parallel_for(std::int64_t count, std::int64_t grain, FunctionRef<void(std::int64_t, std::int64_t)> body) {
  if (count < 0 || grain < 1) detail::fail<ValueError>("parallel_for: bad count {} or grain {}", count, grain);
  detail::Team(count > grain).run(detail::divide_up(count, grain), [&](std::int64_t task, std::int64_t /*member*/) {
    body(task * grain, task * grain + std::min(grain, count - task * grain));
  });
}

}  // namespace tenspan
