#pragma once

// What the reduction driver and a reducer's typed loops say to each other.

#include <cstdint>

namespace tenspan::detail {

/// Contiguous rows of input, whose columns are each folded into a state of their own.
struct ReductionBlock {
  const void* data;
  std::int64_t row_stride;
  std::int64_t rows;
  std::int64_t columns;
  /// Where the block's first element comes among all that one result reduces.
  std::int64_t position;
  void* states;
  /// What the pass before gave for each state.
  const void* centers;
};

/// Reading several distant places at once keeps more loads in flight than one stream can: a third faster from memory.
inline constexpr int read_streams = 4;

/// `streams` contiguous runs of input that are read side by side. The first `used` are each folded into a state.
struct ReductionRuns {
  const void* data;
  std::int64_t stride;
  std::int64_t length;
  int used;
  /// Run `i` belongs to the state `first_state + i * state_step`.
  std::int64_t first_state;
  std::int64_t state_step;
  /// Run `i` starts at `position + i * position_step` among all the elements that its state takes.
  std::int64_t position;
  std::int64_t position_step;
  void* states;
  /// What the pass before gave for each state.
  const void* centers;
};

/// The typed loops of one pass over the input.
struct ReductionPass {
  const void* reducer;
  std::int64_t state_size;
  std::int64_t result_size;
  /// The elements in one vector, which is how many running totals share each run.
  std::int64_t lanes;
  /// It may write on to the next multiple of 64 bytes.
  void (*start)(void* states, std::int64_t count);
  void (*fold_runs)(const void* reducer, const ReductionRuns& runs);
  void (*fold_columns)(const void* reducer, const ReductionBlock& block);
  void (*merge)(void* states, const void* later, std::int64_t count);
  void (*finish)(const void* reducer, const void* states, const void* centers, std::int64_t count, std::int64_t reduced,
                 void* results, std::int64_t stride);
};

inline constexpr int most_passes = 3;

/// A reducer's passes: those that find its centers, which have no state, and then its own.
struct ReductionPasses {
  ReductionPass each[most_passes];
  int count;
};

/// The most bytes of states that the loops are given at once.
inline constexpr std::int64_t reduction_state_bytes = 16 << 10;

/// The most rows that `fold_columns` is given at once.
inline constexpr std::int64_t reduction_leaf_rows = 128;

}  // namespace tenspan::detail
