#pragma once

#include <algorithm>
#include <cstdint>

#include "tenspan/cpu/table/table.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/math/functions.hpp"

namespace tenspan::detail {

/// Two row-major matrices of points with `depth` coordinates, and a result with a row for each point on the left.
template <class T>
struct DistanceJob {
  const T* left;
  const T* right;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
  T* results;
};

template <Gathering How, class T>
struct DistanceLoop {
  static constexpr Builds builds = simd_loops<T>;
  void (*run)(const DistanceJob<T>& job, std::int64_t first_row, std::int64_t end_row);
};

}  // namespace tenspan::detail

#define TENSPAN_LOOPS "tenspan/cpu/reduce/distances.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <Gathering How, class T>
void find_distances(const DistanceJob<T>& job) {
  if constexpr (TENSPAN_HOST_PASS) {
    // Enough rows to pay for packing the points on the right.
    constexpr std::int64_t block = 64;
    const auto run = chosen<DistanceLoop<How, T>>().run;
    Partition(divide_up(job.rows, block), block * (1 + job.columns * (1 + job.depth / 4)))
        .run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
          for (; begin < end; ++begin) run(job, begin * block, std::min(job.rows, (begin + 1) * block));
        });
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
