#pragma once

#include <cstdint>

#include "tenspan/cpu/threads/executor.hpp"

#if defined(_OPENMP)
#include <omp.h>

namespace tenspan {

/// Runs on OpenMP's threads, for programs that already have them; it exists only under `-fopenmp`. It is not the
/// default because libgomp hangs in a forked child.
class OpenMpExecutor final : public Executor {
 public:
  [[nodiscard]] std::int64_t concurrency() const override { return omp_in_parallel() != 0 ? 1 : omp_get_max_threads(); }

  void run(std::int64_t count, FunctionRef<void(std::int64_t)> task) override {
#pragma omp parallel for schedule(static, 1)
    for (std::int64_t index = 0; index < count; ++index) task(index);
  }
};

}  // namespace tenspan
#endif
