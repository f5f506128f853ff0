#pragma once

// Holds the tensors of a run to the session's limit.

#include <algorithm>
#include <cstddef>
#include <utility>

#include "tenspan/core/space.hpp"
#include "tenspan/onnx/session.hpp"

namespace tenspan::detail::runner {

struct MemoryAccount {
  std::size_t limit = onnx::SessionOptions().memory_limit;
  std::size_t used = 0;
};

/// Counts some bytes as used, for as long as it lasts.
class Charge {
 public:
  Charge(MemoryAccount& account, std::size_t bytes) : account_(account), bytes_(bytes) {
    if (bytes > account.limit - account.used)
      fail<AllocationError>("the run's tensors need more than the limit on memory, of {} bytes", account.limit);
    account.used += bytes;
  }
  Charge(const Charge&) = delete;
  ~Charge() { account_.used -= bytes_; }

 private:
  MemoryAccount& account_;
  std::size_t bytes_;
};

/// While it lasts, this thread is refused any block that is larger than what the account has left.
class Ceiling {
 public:
  explicit Ceiling(const MemoryAccount& account)
      : Ceiling(std::min(allocation_ceiling, account.limit - account.used)) {}
  explicit Ceiling(std::size_t bytes) : earlier_(std::exchange(allocation_ceiling, bytes)) {}
  Ceiling(const Ceiling&) = delete;
  ~Ceiling() { allocation_ceiling = earlier_; }

 private:
  std::size_t earlier_;
};

}  // namespace tenspan::detail::runner
