#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace core_tests {

/// As `std::latch`, whose waits can miss their waking in a libstdc++ that has no futex, such as MinGW's.
class Latch {
 public:
  explicit Latch(std::int64_t count) : count_(count) {}

  void count_down() {
    const std::scoped_lock lock(mutex_);
    if (--count_ == 0) opened_.notify_all();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    opened_.wait(lock, [this] { return count_ == 0; });
  }

  void arrive_and_wait() {
    count_down();
    wait();
  }

 private:
  std::mutex mutex_;
  std::condition_variable opened_;
  std::int64_t count_;
};

}  // namespace core_tests
