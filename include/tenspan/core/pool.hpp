#pragma once

// The library's own host memory. A large new result costs more in page faults than in arithmetic, so large blocks
// are kept for reuse when they are freed. Small ones come from malloc, which caches them better.

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <mutex>
#include <new>
#include <utility>

#include "tenspan/core/config.hpp"
#include "tenspan/core/memory.hpp"
#include "tenspan/core/platform.hpp"
#include "tenspan/core/shelf.hpp"

namespace tenspan {

/// The alignment of the host memory that the library allocates: a cache line, and the widest SIMD register.
inline constexpr std::size_t host_alignment = 64;

/// The state of the library's own host memory.
struct PoolStatistics {
  /// Blocks of any size that are in use.
  std::int64_t live_blocks = 0;
  /// Freed blocks that are kept for reuse.
  std::int64_t cached_blocks = 0;
  /// The bytes in those blocks.
  std::size_t cached_bytes = 0;
  /// The most that `cached_bytes` can be.
  std::size_t limit_bytes = 0;
  /// Large requests that a kept block served.
  std::int64_t hits = 0;
  /// Large requests that went to the system.
  std::int64_t misses = 0;
};

namespace detail {

#if TENSPAN_DEFINES_SHARED && defined(__ELF__) && !TENSPAN_ADDRESS_SANITIZER
// `tenspan::compiled` may be built without the sanitizer, for a program that has it.
extern "C" [[gnu::weak]] void __asan_init();  // NOLINT(bugprone-reserved-identifier)
inline bool has_address_sanitizer() { return &__asan_init != nullptr; }
#else
inline bool has_address_sanitizer() { return TENSPAN_ADDRESS_SANITIZER != 0; }
#endif

/// A few freed blocks of the smallest size. Even malloc's quickest path is a third of the time of a tiny op.
struct SpareBlocks {
  static constexpr std::size_t bytes = 128;

  void* records[5];
  std::size_t count;
};

/// The number of blocks in use. A thread counts in a slot of its own, since a locked instruction would be a fifth of
/// the time of a small op. Threads that find no free slot, or that are ending, share one.
class LiveBlocks {
 public:
  static void add(std::int64_t change) noexcept {
    if (own == nullptr) [[unlikely]] {
      return add_without_slot(change);
    }
    own->count.store(own->count.load(std::memory_order_relaxed) + change, std::memory_order_relaxed);
  }

  /// The tiny blocks that this thread has freed and keeps, or null if it has no slot. The slot's next thread inherits
  /// them.
  static SpareBlocks* spares() noexcept { return own != nullptr ? &own->spares : nullptr; }

  static std::int64_t total() noexcept {
    std::int64_t sum = shared.load(std::memory_order_relaxed);
    for (const Slot& slot : slots) sum += slot.count.load(std::memory_order_relaxed);
    return sum;
  }

 private:
  struct alignas(64) Slot {
    void release() noexcept {
      own = nullptr;
      has_tried = true;
      taken = false;
    }

    std::atomic<std::int64_t> count;
    std::atomic<bool> taken;
    SpareBlocks spares;
  };

  static void claim_slot() noexcept {
    for (Slot& slot : slots) {
      if (slot.taken.exchange(true)) continue;
      own = &slot;
      return release_at_thread_exit(slot);
    }
  }

  [[gnu::noinline]] static void add_without_slot(std::int64_t change) noexcept {
    if (!std::exchange(has_tried, true)) claim_slot();
    shared.fetch_add(change, std::memory_order_relaxed);
  }

  static inline Slot slots[256];
  static inline std::atomic<std::int64_t> shared{0};
  static inline thread_local Slot* own = nullptr;
  static inline thread_local bool has_tried = false;
};

/// Freed blocks, bounded in number and bytes. The oldest leave first. Callers hold `mutex`.
struct BlockCache {
  struct Entry {
    void* data;
    std::size_t capacity;
  };
  static constexpr std::int64_t most_blocks = 128;

  void* take(std::size_t capacity) noexcept {
    for (std::int64_t index = statistics.cached_blocks - 1; index >= 0; --index) {
      if (entries[index].capacity != capacity) continue;
      ++statistics.hits;
      return remove(index);
    }
    ++statistics.misses;
    make_room_for(capacity);
    return nullptr;
  }

  /// Releases as many bytes of expired blocks as a new block is about to take from the system.
  void make_room_for(std::size_t capacity) noexcept {
    while (room < capacity && expired_blocks > 0) {
      room += entries[0].capacity;
      release_oldest();
    }
    room -= room < capacity ? room : capacity;
  }

  void keep(void* data, std::size_t capacity) noexcept {
    // AddressSanitizer must see every free, or it would miss every use after it.
    if (has_address_sanitizer() || capacity > statistics.limit_bytes) return release(data);
    shrink_to(statistics.limit_bytes - capacity);
    if (statistics.cached_blocks == most_blocks) release_oldest();
    entries[statistics.cached_blocks++] = {data, capacity};
    statistics.cached_bytes += capacity;
  }

  [[gnu::noinline]] void shrink_to(std::size_t bytes) noexcept {
    while (statistics.cached_bytes > bytes) release_oldest();
  }

  /// malloc would hold on to an expired block's pages, for a size that is no longer asked for.
  void release_oldest() noexcept {
    if (expired_blocks > 0) discard_pages(entries[0].data, entries[0].capacity);
    release(remove(0));
  }

  [[gnu::noinline]] void* remove(std::int64_t index) noexcept {
    const Entry entry = entries[index];
    if (index < expired_blocks) --expired_blocks;
    for (--statistics.cached_blocks; index < statistics.cached_blocks; ++index) entries[index] = entries[index + 1];
    statistics.cached_bytes -= entry.capacity;
    return entry.data;
  }

  void (*release)(void*) = &free_aligned;
  std::mutex mutex;
  Entry entries[most_blocks]{};
  PoolStatistics statistics{.limit_bytes = std::size_t{256} << 20};
  /// How many of the oldest entries give way to new blocks.
  std::int64_t expired_blocks = 0;
  /// The bytes of expired blocks that were released, and that no new block has taken the place of yet.
  std::size_t room = 0;
};

/// Says that the sizes in use are changing. The blocks that are kept now still serve requests that they fit, but go as
/// others are made, so that the old sizes and the new do not pile up.
TENSPAN_SHARED void expire_pooled_blocks() noexcept {
  auto& cache = process_wide<BlockCache>();
  const std::lock_guard lock(cache.mutex);
  cache.expired_blocks = cache.statistics.cached_blocks;
}

/// Frees the pool's blocks beyond `keep_bytes`, and every thread's idle workspaces. Says whether there were any.
TENSPAN_OUTLINED bool release_idle_memory(std::size_t keep_bytes = 0) noexcept {
  const bool had_workspaces = Shelf::empty_all();
  auto& cache = process_wide<BlockCache>();
  const std::lock_guard lock(cache.mutex);
  const bool had_blocks = cache.statistics.cached_bytes > keep_bytes;
  cache.shrink_to(keep_bytes);
  cache.room = 0;
  return had_blocks || had_workspaces;
}

}  // namespace detail

/// A snapshot of the library's own host memory.
TENSPAN_SHARED PoolStatistics pool_statistics() {
  auto& cache = detail::process_wide<detail::BlockCache>();
  const std::lock_guard lock(cache.mutex);
  PoolStatistics statistics = cache.statistics;
  statistics.live_blocks = detail::LiveBlocks::total();
  return statistics;
}

/// Gives kept blocks back to the system, oldest first, until at most `keep_bytes` remain. The working memory that
/// threads keep for the layers goes too.
TENSPAN_SHARED void trim_pool(std::size_t keep_bytes = 0) { detail::release_idle_memory(keep_bytes); }

/// Bounds the bytes of freed blocks that are kept for reuse. It starts at 256 MiB; 0 turns the pool off.
TENSPAN_SHARED void set_pool_limit(std::size_t bytes) {
  auto& cache = detail::process_wide<detail::BlockCache>();
  const std::lock_guard lock(cache.mutex);
  cache.statistics.limit_bytes = bytes;
  cache.shrink_to(bytes);
}

namespace detail {

inline constexpr std::size_t smallest_pooled_bytes = std::size_t{32} << 10;
inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

/// Rounds up to one of eight sizes in each doubling, so that near sizes share blocks.
TENSPAN_SHARED std::size_t pooled_capacity(std::size_t bytes) noexcept {
  const std::size_t step = std::bit_floor(bytes) / 8;
  return (bytes + step - 1) / step * step;
}

TENSPAN_OUTLINED void* allocate_from_system(std::size_t capacity) noexcept {
  if (!has_huge_pages || capacity < 2 * huge_page_bytes) return allocate_aligned(host_alignment, capacity);
  const std::size_t whole_pages = (capacity + huge_page_bytes - 1) / huge_page_bytes * huge_page_bytes;
  void* data = allocate_aligned(huge_page_bytes, whole_pages);
  if (data != nullptr) advise_huge_pages(data, capacity);
  return data;
}

TENSPAN_SHARED void* acquire_pooled(std::size_t capacity) noexcept {
  auto& cache = process_wide<BlockCache>();
  if (const std::lock_guard lock(cache.mutex); void* kept = cache.take(capacity)) return kept;
  return allocate_from_system(capacity);
}

TENSPAN_SHARED void destroy_small_block(MemoryBlock* block) noexcept {
  LiveBlocks::add(-1);
  has_address_sanitizer() ? free_aligned(block) : std::free(block);
}

TENSPAN_SHARED void destroy_tiny_block(MemoryBlock* block) noexcept {
  SpareBlocks* const spares = LiveBlocks::spares();
  if (spares == nullptr || spares->count == std::size(spares->records)) return destroy_small_block(block);
  LiveBlocks::add(-1);
  spares->records[spares->count++] = block;
}

TENSPAN_SHARED void destroy_pooled_block(MemoryBlock* block) noexcept {
  auto& cache = process_wide<BlockCache>();
  const std::lock_guard lock(cache.mutex);
  cache.keep(block->data, pooled_capacity(block->size));
  LiveBlocks::add(-1);
  std::free(block);
}

/// One allocation holds the record and then the bytes. Null on failure.
TENSPAN_SHARED MemoryBlock* make_small_block(std::size_t bytes) noexcept {
  const std::size_t header = has_address_sanitizer() ? host_alignment : sizeof(MemoryBlock) + host_alignment;
  const bool is_tiny = bytes <= SpareBlocks::bytes && !has_address_sanitizer();
  SpareBlocks* const spares = is_tiny ? LiveBlocks::spares() : nullptr;
  void* record = spares != nullptr && spares->count > 0 ? spares->records[--spares->count] : nullptr;
  if (record == nullptr) {
    const std::size_t size = header + (is_tiny ? SpareBlocks::bytes : bytes);
    record = has_address_sanitizer() ? allocate_aligned(host_alignment, size) : std::malloc(size);
  }
  if (record == nullptr) return nullptr;
  std::byte* data = static_cast<std::byte*>(record) + header;
  data -= reinterpret_cast<std::uintptr_t>(data) % host_alignment;
  return new (record) MemoryBlock(data, bytes, 0, true, is_tiny ? &destroy_tiny_block : &destroy_small_block);
}

/// Null on failure.
TENSPAN_OUTLINED MemoryBlock* make_pooled_block(std::size_t bytes) noexcept {
  if (bytes > static_cast<std::size_t>(PTRDIFF_MAX) / 2) return nullptr;
  void* record = std::malloc(sizeof(MemoryBlock));
  void* data = record != nullptr ? acquire_pooled(pooled_capacity(bytes)) : nullptr;
  if (data != nullptr) return new (record) MemoryBlock(data, bytes, 0, true, &destroy_pooled_block);
  std::free(record);
  return nullptr;
}

/// Null on failure.
TENSPAN_SHARED MemoryBlock* make_block(std::size_t bytes) noexcept {
  return bytes < smallest_pooled_bytes ? make_small_block(bytes) : make_pooled_block(bytes);
}

[[gnu::cold]] TENSPAN_OUTLINED MemoryBlock* make_block_from_idle_memory(std::size_t bytes) noexcept {
  release_idle_memory();
  return make_block(bytes);
}

/// Uninitialised bytes of the library's own, or no block if they cannot be had.
TENSPAN_SHARED Memory allocate_pooled(std::size_t bytes) noexcept {
  MemoryBlock* block = make_block(bytes);
  if (block == nullptr) block = make_block_from_idle_memory(bytes);
  if (block != nullptr) LiveBlocks::add(1);
  return Memory(block);
}

}  // namespace detail
}  // namespace tenspan
