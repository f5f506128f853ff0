#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <new>
#include <thread>
#include <utility>

#include "tenspan/core/platform.hpp"
#include "tenspan/cpu/threads/executor.hpp"

namespace tenspan::detail {

/// The number of forks that lie between the start of the program and this process.
[[gnu::noinline]] inline std::int64_t fork_depth() {
  static std::atomic<std::int64_t> depth{0};
  [[maybe_unused]] static const bool counting = (on_fork(nullptr, nullptr, [] { ++depth; }), true);
  return depth.load(std::memory_order_relaxed);
}

/// Threads that help one caller at a time with a job. The caller works too, and never waits for a sleeper to wake.
class Workers {
 public:
  /// If not all the threads can start, fewer do the same work.
  [[gnu::cold]] explicit Workers(std::int64_t count)
      : threads_(new (std::nothrow) std::thread[static_cast<std::size_t>(count)]) {
    keep_code_loaded();
    while (threads_ != nullptr && started_ < count && start(threads_[started_])) ++started_;
  }

  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  [[gnu::cold]] ~Workers() {
    publish(nullptr, true);
    while (started_ > 0) threads_[--started_].join();
    delete[] threads_;
  }

  void run(std::int64_t count, FunctionRef<void(std::int64_t)> task) {
    Job job{count, task};
    publish(&job, false);
    job.drain();
    withdraw();
  }

 private:
  struct Job {
    std::int64_t count;
    FunctionRef<void(std::int64_t)> task;
    std::atomic<std::int64_t> next{0};

    void drain() {
      for (std::int64_t index = next++; index < count; index = next++) task(index);
    }
  };

  /// Waking from sleep takes tens of microseconds, so a thread first spins for about as long.
  static constexpr int spins = 2000;

  bool start(std::thread& thread) noexcept {
    try {
      thread = std::thread([this] { serve(); });
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }

  [[gnu::noinline]] std::unique_lock<std::mutex> acquire() {
    for (int spin = 0; spin < spins; ++spin, pause_briefly()) {
      if (mutex_.try_lock()) return {mutex_, std::adopt_lock};
    }
    return std::unique_lock(mutex_);
  }

  [[gnu::noinline]] void publish(Job* job, bool stop) {
    std::unique_lock lock = acquire();
    job_ = job;
    stopping_ = stop;
    ++generation_;
    lock.unlock();
    published_.notify_all();
  }

  void withdraw() {
    std::unique_lock lock = acquire();
    job_ = nullptr;
    lock.unlock();
    for (int spin = 0; spin < spins; ++spin, pause_briefly()) {
      if (helping_ == 0) return;
    }
    lock.lock();
    while (helping_ != 0) finished_.wait(lock);
  }

  void serve() {
    for (std::int64_t seen = 0;;) {
      for (int spin = 0; spin < spins && generation_ == seen; ++spin) pause_briefly();
      std::unique_lock lock = acquire();
      while (generation_ == seen) published_.wait(lock);
      seen = generation_;
      if (stopping_) return;
      if (Job* job = job_) help_with(*job, lock);
    }
  }

  /// The lock is held before and after.
  void help_with(Job& job, std::unique_lock<std::mutex>& lock) {
    ++helping_;
    lock.unlock();
    job.drain();
    lock = acquire();
    if (--helping_ == 0) finished_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable published_;
  std::condition_variable finished_;
  std::atomic<std::int64_t> generation_{0};
  std::atomic<std::int64_t> helping_{0};
  Job* job_ = nullptr;
  bool stopping_ = false;
  std::thread* threads_;
  std::int64_t started_ = 0;
};

/// The default executor. Its threads start with its first job, and start again in a forked child, which inherits
/// none. While it is busy, other callers do their own work.
class ThreadPool final : public Executor {
 public:
  explicit ThreadPool(std::int64_t threads) : threads_(threads) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool() override {
    abandon_if_forked();
    delete workers_;
  }

  [[nodiscard]] std::int64_t concurrency() const override { return threads_; }

  void run(std::int64_t count, FunctionRef<void(std::int64_t)> task) override {
    // The claim holds the fork depth, so that one inherited from a thread of the parent does not count.
    const std::int64_t depth = fork_depth();
    if (claimed_at_.exchange(depth) == depth) return SerialExecutor().run(count, task);
    abandon_if_forked();
    if (workers_ == nullptr) workers_ = new (std::nothrow) Workers(threads_ - 1);
    started_at_ = depth;
    if (workers_ != nullptr) {
      workers_->run(count, task);
    } else {
      SerialExecutor().run(count, task);
    }
    claimed_at_ = unclaimed;
  }

 private:
  static constexpr std::int64_t unclaimed = -1;

  /// A parent's workers can be neither joined nor destroyed in its child.
  void abandon_if_forked() {
    if (workers_ != nullptr && started_at_ != fork_depth()) abandoned_ = std::exchange(workers_, nullptr);
  }

  std::int64_t threads_;
  std::atomic<std::int64_t> claimed_at_{unclaimed};
  std::int64_t started_at_ = fork_depth();
  Workers* workers_ = nullptr;
  // Keeps them reachable, so that leak checkers stay quiet.
  static inline std::atomic<Workers*> abandoned_{nullptr};
};

}  // namespace tenspan::detail
