#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

#include "tenspan/core/compressed_span.hpp"
#include "tenspan/cpu/memory/scratch.hpp"
#include "tenspan/cpu/sort/radix_sort.hpp"
#include "tenspan/cpu/sparse/builds.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace tenspan::detail {

/// Entries in any order, all within range. Their count fits `Index`.
template <class T, class Index>
struct LooseEntries {
  const Index* lines;
  const Index* indices;
  const T* values;
  std::int64_t count;
};

template <class T, class Index>
struct CompressLoop {
  static constexpr Builds builds = simd_loops<T>.only_if(is_usual_sparse<T, Index>);
  void (*run)(const char* op, const LooseEntries<T, Index>& entries, std::int64_t line_count, Index* offsets,
              FunctionRef<EntrySpace<T, Index>(std::int64_t)> allocate);
};

}  // namespace tenspan::detail

#define TENSPAN_LOOPS "tenspan/cpu/sparse/compress.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Sorts at least one entry into lines, adding repeated ones. The result is in the last space that it allocates, and
/// the one before must stay valid until it returns.
template <class T, class Index>
void compress_kernel(Cpu /*backend*/, const char* op, const LooseEntries<T, Index>& entries, std::int64_t line_count,
                     Index* offsets, FunctionRef<EntrySpace<T, Index>(std::int64_t)> allocate) {
  if constexpr (TENSPAN_HOST_PASS) chosen<CompressLoop<T, Index>>().run(op, entries, line_count, offsets, allocate);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
