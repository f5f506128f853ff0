#pragma once

#include <cstdint>

#include "tenspan/core/function_ref.hpp"

namespace tenspan {

namespace detail {
inline constexpr std::int64_t most_threads = 4096;
}  // namespace detail

/// Where the library's parallel work runs; see `set_executor`.
class Executor {
 public:
  virtual ~Executor() = default;

  /// How many tasks can run at once.
  [[nodiscard]] virtual std::int64_t concurrency() const = 0;

  /// Calls `task(index)` once for each index in `[0, count)`, in any order and on any threads, and returns when all
  /// have finished. Tasks never throw and never wait for each other. Several threads may call this at once.
  virtual void run(std::int64_t count, FunctionRef<void(std::int64_t)> task) = 0;
};

/// Runs everything on the calling thread.
class SerialExecutor final : public Executor {
 public:
  [[nodiscard]] std::int64_t concurrency() const override { return 1; }

  void run(std::int64_t count, FunctionRef<void(std::int64_t)> task) override {
    for (std::int64_t index = 0; index < count; ++index) task(index);
  }
};

}  // namespace tenspan
