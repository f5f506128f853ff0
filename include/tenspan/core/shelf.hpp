#pragma once

// Where threads keep their working memory between calls. Any thread may empty the shelves when memory is short.

#include <atomic>
#include <utility>

#include "tenspan/core/platform.hpp"

namespace tenspan::detail {

/// One thread's idle blocks, which came from `allocate_aligned`.
class alignas(64) Shelf {
 public:
  static constexpr int places = 16;

  /// The calling thread's shelf. Null if all are taken, or if the thread is ending.
  static Shelf* of_this_thread() noexcept {
    if (!std::exchange(has_claimed, true)) claim();
    return own;
  }

  /// Frees the blocks on every shelf, and says whether there were any.
  static bool empty_all() noexcept {
    bool had_any = false;
    for (Shelf& shelf : all) had_any = (shelf.claimed_.load() && shelf.free_blocks()) || had_any;
    return had_any;
  }

  /// The block at a place, which is then free, or null.
  void* take(int place) noexcept { return blocks_[place].exchange(nullptr, std::memory_order_acquire); }

  /// Leaves a block at a free place. Only the shelf's own thread may.
  void put(int place, void* block) noexcept { blocks_[place].store(block, std::memory_order_release); }

  /// Gives the shelf up, as its thread ends.
  void release() noexcept {
    free_blocks();
    own = nullptr;
    has_claimed = true;
    claimed_ = false;
  }

 private:
  static constexpr int most_threads = 512;

  static void claim() noexcept {
    for (Shelf& shelf : all) {
      if (shelf.claimed_.exchange(true)) continue;
      own = &shelf;
      return release_at_thread_exit(shelf);
    }
  }

  bool free_blocks() noexcept {
    bool had_any = false;
    for (int place = 0; place < places; ++place) {
      void* const block = take(place);
      had_any = had_any || block != nullptr;
      free_aligned(block);
    }
    return had_any;
  }

  static Shelf all[most_threads];
  static inline thread_local Shelf* own = nullptr;
  static inline thread_local bool has_claimed = false;

  std::atomic<void*> blocks_[places]{};
  std::atomic<bool> claimed_{false};
};

inline constinit Shelf Shelf::all[most_threads];

}  // namespace tenspan::detail
