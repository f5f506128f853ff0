#pragma once

// Several elementwise steps in one call and one pass over memory. Each step rounds as it would alone.

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "tenspan/cpu/table/table.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/math/functions.hpp"

namespace tenspan::detail {

/// Those up to `minimum` have an operand, which for `subtract_from` and `divide_into` stands on the left.
enum class LinkKind : std::uint8_t {
  add,
  subtract,
  subtract_from,
  multiply,
  divide,
  divide_into,
  maximum,
  minimum,
  negative,
  square,
  square_root,
  exponential,
  logarithm,
};

constexpr bool has_operand(LinkKind kind) { return kind <= LinkKind::minimum; }

/// One step of a chain.
template <class T>
struct Link {
  LinkKind kind;
  /// One for each element, or null if `scalar` serves them all.
  const T* operands;
  T scalar;
};

template <class T>
struct ChainLoop {
  static constexpr Builds builds = simd_loops<T>;
  void (*run)(std::span<const Link<T>> links, const T* input, T* output, std::int64_t begin, std::int64_t end);
};

}  // namespace tenspan::detail

#define TENSPAN_LOOPS "tenspan/cpu/layers/chain.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// There is one link at least. All elements are contiguous, and the output overlaps nothing.
template <class T>
void run_chain(std::span<const Link<T>> links, const T* input, T* output, std::int64_t count) {
  // A block stays in the level 1 cache from one link to the next.
  constexpr std::int64_t block = 1024;
  const auto run = chosen<ChainLoop<T>>().run;
  if (count <= block) return run(links, input, output, 0, count);
  Partition(divide_up(count, block), block * std::ssize(links))
      .run([&](std::int64_t first, std::int64_t end, std::int64_t /*member*/) {
        for (; first < end; ++first) run(links, input, output, first * block, std::min((first + 1) * block, count));
      });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
