#pragma once

#include <cstdint>

#include "tenspan/core/compiler.hpp"

namespace tenspan::detail {

/// The cache that a line is asked into. The values are those of `prefetch_line`.
enum class CacheLevel : std::uint8_t { second = 2, first = 3 };

/// Asks for the cache line of `data[offset]`, which need not exist. A caller that does nothing else must be
/// `TENSPAN_INLINE` too, and no lambda: GCC finds that it has no effect, and drops the calls of it.
template <CacheLevel Level = CacheLevel::first, class T>
TENSPAN_INLINE void prefetch(const T* data, std::int64_t offset) {
  const auto address = reinterpret_cast<std::uintptr_t>(data) + static_cast<std::uintptr_t>(offset) * sizeof(T);
  prefetch_line<static_cast<int>(Level)>(reinterpret_cast<const void*>(address));
}

/// Asks for `count` elements from `data[offset]` on. Unless they start a cache line, the last line may be left out.
template <CacheLevel Level = CacheLevel::first, class T>
TENSPAN_INLINE void prefetch_run(const T* data, std::int64_t offset, std::int64_t count) {
  TENSPAN_UNROLL(4)
  for (std::int64_t done = 0; done < count; done += std::int64_t{64 / sizeof(T)}) prefetch<Level>(data, offset + done);
}

}  // namespace tenspan::detail
