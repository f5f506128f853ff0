#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

#include "tenspan/core/memory.hpp"
#include "tenspan/core/platform.hpp"
#include "tenspan/core/pool.hpp"
#include "tenspan/core/space.hpp"

namespace tenspan {

/// A source of host memory that replaces the library's pool; see `set_host_allocator`.
class HostAllocator {
 public:
  virtual ~HostAllocator() = default;

  /// At least `bytes` bytes, made with `Memory::foreign`, aligned to 16 and for best speed to `host_alignment`.
  /// Throws, or returns no block, on failure. Called from any thread.
  virtual Memory allocate(std::size_t bytes) = 0;
};

namespace detail {

struct HostAllocatorSlot {
  static inline std::atomic<bool> occupied{false};
  std::mutex mutex;
  std::shared_ptr<HostAllocator> allocator;
};

/// Asks once more if it fails while the library keeps idle memory, which may be what the allocator lacked.
TENSPAN_SHARED Memory allocate_from(HostAllocator& allocator, std::size_t bytes) {
  try {
    Memory memory = allocator.allocate(bytes);
    if (memory || bytes == 0 || !release_idle_memory()) return memory;
  } catch (...) {
    if (!release_idle_memory()) throw;
  }
  return allocator.allocate(bytes);
}

TENSPAN_OUTLINED Memory allocate_replaced(std::size_t bytes) {
  auto& slot = process_wide<HostAllocatorSlot>();
  slot.mutex.lock();
  const std::shared_ptr<HostAllocator> allocator = slot.allocator;
  slot.mutex.unlock();
  return allocator != nullptr ? allocate_from(*allocator, bytes) : allocate_pooled(bytes);
}

TENSPAN_SHARED Memory allocate_on_host(std::size_t bytes) {
  const bool replaced = HostAllocatorSlot::occupied.load(std::memory_order_relaxed);
  Memory memory = replaced ? allocate_replaced(bytes) : allocate_pooled(bytes);
  if (!memory && bytes > 0) fail<AllocationError>("cannot allocate {} bytes of host memory", bytes);
  return memory;
}

}  // namespace detail

/// Sends every later host allocation to `allocator`, or to the pool again if it is null, and returns the one before.
/// Blocks that exist are released as they would have been.
TENSPAN_SHARED std::shared_ptr<HostAllocator> set_host_allocator(std::shared_ptr<HostAllocator> allocator) {
  auto& slot = detail::process_wide<detail::HostAllocatorSlot>();
  const std::lock_guard lock(slot.mutex);
  detail::HostAllocatorSlot::occupied.store(allocator != nullptr, std::memory_order_relaxed);
  return std::exchange(slot.allocator, std::move(allocator));
}

/// Ordinary memory: the default space.
struct Host {
  using backend = Cpu;
  static constexpr std::string_view name = "host";

  /// Uninitialised bytes. Throws AllocationError if they cannot be had.
  static Memory allocate(std::size_t bytes) { return detail::allocate_on_host(bytes); }
};

}  // namespace tenspan
