#pragma once

// How automatic differentiation learns that a tensor which it saved has been written over.

#include <atomic>

#include "tenspan/core/overlap.hpp"

namespace tenspan::detail {

/// Null in a program that has never saved a tensor for a gradient.
inline std::atomic<void (*)(const RawView&)> write_watcher{nullptr};

/// Whatever writes over a caller's elements calls this first.
inline void announce_write(const RawView& view) {
  if (const auto watcher = write_watcher.load(std::memory_order_acquire)) watcher(view);
}

}  // namespace tenspan::detail
