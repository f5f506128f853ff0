#pragma once

#include <cstddef>
#include <cstdint>

#include "tenspan/core/host.hpp"
#include "tenspan/core/shape.hpp"

namespace tenspan::detail {

/// Uninitialised working memory for a kernel: `count` values of `T` for each member of a team, a cache line apart.
template <class T>
class Scratch {
 public:
  /// Throws AllocationError, naming `op`.
  Scratch(const char* op, std::int64_t count, std::int64_t members = 1)
      : member_bytes_(checked_multiply(op, divide_up(checked_multiply(op, count, sizeof(T)), line), line)) {
    const auto bytes = static_cast<std::size_t>(checked_multiply(op, member_bytes_, members));
    if (bytes > 0) memory_ = allocate_in<Host>(op, bytes, alignof(T), default_device);
  }

  [[nodiscard]] T* data(std::int64_t member = 0) const {
    return reinterpret_cast<T*>(static_cast<std::byte*>(memory_.data()) + member * member_bytes_);
  }

 private:
  static constexpr std::int64_t line = host_alignment;
  std::int64_t member_bytes_;
  Memory memory_;
};

/// Uninitialised room on the stack, for values whose type only the loops that fill it know.
template <std::int64_t Bytes>
struct StackBuffer {
  // Written out so that `StackBuffer buffer{}` cannot clear it by accident.
  StackBuffer() {}  // NOLINT(modernize-use-equals-default)
  alignas(host_alignment) std::byte bytes[static_cast<std::size_t>(Bytes)];
};

}  // namespace tenspan::detail
