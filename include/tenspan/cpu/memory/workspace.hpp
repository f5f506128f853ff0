#pragma once

// Working memory that a thread keeps from one call to the next, so that a layer allocates only on its first.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "tenspan/core/pool.hpp"
#include "tenspan/core/shape.hpp"
#include "tenspan/core/shelf.hpp"

namespace tenspan::detail {

/// Borrows the next of the thread's blocks. They come from the system: a user's allocator might be gone by the time
/// that the thread ends.
class KeptBlock {
 public:
  [[gnu::noinline]] KeptBlock(const char* op, std::int64_t bytes)
      : shelf_(taken < Shelf::places ? Shelf::of_this_thread() : nullptr) {
    if (shelf_ != nullptr) data_ = shelf_->take(taken);
    if (data_ != nullptr) bytes_ = shelved_bytes[taken];
    if (bytes_ < bytes) grow(op, bytes);
    ++taken;
  }
  KeptBlock(const KeptBlock&) = delete;

  [[gnu::noinline]] ~KeptBlock() {
    --taken;
    if (shelf_ != nullptr && bytes_ <= most_bytes) {
      shelved_bytes[taken] = bytes_;
      shelf_->put(taken, data_);
    } else {
      free_aligned(data_);
    }
  }

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(data_); }

 private:
  // AddressSanitizer must see each block's true end.
  static constexpr std::int64_t most_bytes = TENSPAN_ADDRESS_SANITIZER != 0 ? 0 : 32 << 20;

  void grow(const char* op, std::int64_t bytes) {
    free_aligned(data_);
    const auto size = static_cast<std::size_t>(bytes);
    data_ = allocate_aligned(host_alignment, size);
    if (data_ == nullptr && release_idle_memory()) data_ = allocate_aligned(host_alignment, size);
    if (data_ == nullptr) fail<AllocationError>("{}: cannot allocate {} bytes of host memory", op, bytes);
    bytes_ = bytes;
  }

  /// How many blocks the thread has in use.
  static inline thread_local int taken = 0;
  static inline thread_local std::int64_t shelved_bytes[Shelf::places]{};

  Shelf* shelf_;
  void* data_ = nullptr;
  std::int64_t bytes_ = 0;
};

/// `Scratch` from the thread's kept blocks. Those that live at once must end in the reverse order.
template <class T>
class Workspace {
 public:
  Workspace(const char* op, std::int64_t count, std::int64_t members = 1)
      : member_bytes_(checked_multiply(op, divide_up(checked_multiply(op, count, sizeof(T)), line), line)),
        block_(op, checked_multiply(op, member_bytes_, members)) {}

  [[nodiscard]] T* data(std::int64_t member = 0) const {
    return reinterpret_cast<T*>(block_.data() + member * member_bytes_);
  }

 private:
  static constexpr std::int64_t line = host_alignment;
  std::int64_t member_bytes_;
  KeptBlock block_;
};

}  // namespace tenspan::detail
