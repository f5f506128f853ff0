#pragma once

// What the elementwise driver and a function's typed loop say to each other.

#include <cstddef>
#include <cstdint>

#include "tenspan/core/loop_plan.hpp"

namespace tenspan::detail {

/// One run of elements. Operand 0 is the output.
struct Row {
  std::byte* data[max_operands];
  /// Bit `i` is set if operand `i` is one value and not an array.
  unsigned constants;
  /// Whether to write past the caches; the output then starts on a cache line.
  bool streaming;
  std::int64_t count;
};

/// A typed loop over a row, with the function that it applies.
struct RowLoop {
  void (*run)(const void* function, const Row& row);
  const void* function;
  /// The fewest elements that a row may have.
  std::int64_t shortest;
  /// Each element's cost, in cheap operations.
  std::int64_t cost;
};

}  // namespace tenspan::detail
