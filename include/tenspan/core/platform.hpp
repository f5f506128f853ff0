#pragma once

// The operating system, under names that are the same on each.

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <new>

#include "tenspan/core/compiler.hpp"

#if TENSPAN_WINDOWS
#include "tenspan/core/system/windows.hpp"
#else
#include "tenspan/core/system/posix.hpp"
#endif

namespace tenspan::detail {

/// The process's one `State`, which has a `mutex`. It is never destroyed, so tensors may outlive `main`, and its
/// mutex is held across `fork`, so a child never inherits it locked by a thread that it does not have.
template <class State>
[[gnu::noinline]] State& process_wide() {
  alignas(State) static std::byte room[sizeof(State)];
  struct Hooks {
    static void lock() { process_wide<State>().mutex.lock(); }
    static void unlock() { process_wide<State>().mutex.unlock(); }
  };
  static State* const state = (on_fork(&Hooks::lock, &Hooks::unlock, &Hooks::unlock), new (room) State);
  return *state;
}

/// Has the calling thread call `owned.release()` as it ends. A thread may ask once for each type. MinGW's GCC frees a
/// thread's variables before it runs their destructors, so `release` may find them with their first values.
template <class Owned>
void release_at_thread_exit(Owned& owned) noexcept {
#if TENSPAN_MINGW_GCC
  static const __gthread_key_t key = [] {
    keep_code_loaded();
    __gthread_key_t made{};
    __gthread_key_create(&made, [](void* held) { static_cast<Owned*>(held)->release(); });
    return made;
  }();
  __gthread_setspecific(key, &owned);
#else
  struct Hook {
    ~Hook() { held.release(); }
    Owned& held;
  };
  static thread_local const Hook hook{owned};
#endif
}

/// The size of one core's level 2 cache.
inline std::int64_t level2_cache_bytes() {
  static const std::int64_t reported = reported_level2_bytes();
  return reported > 0 ? reported : std::int64_t{512} * 1024;
}

}  // namespace tenspan::detail
