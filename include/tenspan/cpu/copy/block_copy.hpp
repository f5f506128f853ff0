#pragma once

// Copying one strided matrix to another. It depends only on the element size, and every kernel that meets an awkward
// layout uses it to pack a tile that its contiguous loop can run on.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "tenspan/core/pool.hpp"
#include "tenspan/cpu/copy/strided.hpp"
#include "tenspan/cpu/table/table.hpp"

namespace tenspan::detail {

/// Copies `rows` by `columns` elements of one size between blocks that do not overlap.
using BlockCopy = void (*)(Strided<std::byte> target, Strided<const std::byte> source, std::int64_t rows,
                           std::int64_t columns);

template <std::int64_t Size>
struct CopyLoop {
  static constexpr Builds builds{TENSPAN_COMPILED != 0, true, false};
  BlockCopy copy;
};

struct StreamLoop {
  static constexpr Builds builds{TENSPAN_COMPILED != 0, true, false};
  void (*copy)(std::byte* target, const std::byte* source, std::int64_t bytes);
};

/// Outputs this large would only flush the caches, so they are written past them.
inline constexpr std::int64_t streaming_bytes = std::int64_t{12} << 20;

/// The distance to the next start of a cache line; 0 at one.
inline std::int64_t bytes_to_line(const std::byte* address) {
  return static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(address) % host_alignment);
}

}  // namespace tenspan::detail

#define TENSPAN_LOOPS "tenspan/cpu/copy/all.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// A `BlockCopy` of typed elements.
template <class T>
void copy_matrix(Strided<T> target, Strided<const T> source, std::int64_t rows, std::int64_t columns) {
  chosen<CopyLoop<sizeof(T)>>().copy(
      {reinterpret_cast<std::byte*>(target.data), target.row_stride, target.column_stride},
      {reinterpret_cast<const std::byte*>(source.data), source.row_stride, source.column_stride}, rows, columns);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
