#pragma once

// The handles of NVIDIA's libraries.

#include <mutex>

#include "tenspan/core/function_ref.hpp"
#include "tenspan/cuda/pool.hpp"

namespace tenspan::detail {

/// Calls `action`, and once more if it ran out of memory. A library allocates from the driver, and the pool may be
/// keeping all the memory that is free.
inline void with_room_for_library(int device, FunctionRef<void()> action) {
  try {
    action();
  } catch (const AllocationError&) {
    release_unused(device);
    action();
  }
}

/// A device's one handle of a `Library`, which has a type `Handle` and the functions `create` and `set_stream`.
///
/// Streams can share it because each call brings its own scratch memory. A handle for each stream would make the end of
/// a stream wait for the whole device, as destroying a handle does.
template <class Library>
class LibraryHandle {
 public:
  using Handle = typename Library::Handle;

  /// Calls `action` with the handle, set to the device's current stream. Threads take turns.
  static void use(int device, FunctionRef<void(Handle)> action) {
    const Queue queue(device);
    LibraryHandle& self = per_device<LibraryHandle>(device);
    with_room_for_library(device, [&] { self.open(); });
    const std::lock_guard lock(self.mutex_);
    Library::set_stream(self.handle_, queue.stream());
    action(self.handle_);
  }

 private:
  void open() {
    const std::lock_guard lock(mutex_);
    if (handle_ == nullptr) handle_ = Library::create();
  }

  std::mutex mutex_;
  Handle handle_ = nullptr;
};

}  // namespace tenspan::detail
