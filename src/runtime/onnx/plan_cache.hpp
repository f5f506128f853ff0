#pragma once

#include <cstddef>
#include <deque>
#include <list>
#include <vector>

#include "repair.hpp"

namespace tenspan::detail::runner {

/// The plans of one worker. Only one runs at a time, so they all have their buffers in the same blocks.
class PlanCache {
 public:
  /// Repeats the plan for these inputs, or repairs a near one. Gives the outputs, which last until the next call, and
  /// which a repair puts in `repaired`. Null if the run has to be traced.
  const std::vector<AnyTensor>* replay(const Run& run, std::vector<AnyTensor>& repaired);

  /// Gives the host's block for a trace to work in, or else lets go of it. Large constants go too, so that a trace's
  /// memory does not come on top of the plans'.
  Memory make_way_for_trace(const Run& run);
  /// Whether a tensor lies in the host's block.
  [[nodiscard]] bool holds(const AnyTensor& tensor) const {
    return lies_in(blocks_[on_host], ErasedTensor::raw_view(tensor).data);
  }

  /// Keeps a plan of the trace that has just run.
  void add(Recording recording, const Run& run);

 private:
  struct Entry {
    Entry(Recording recording, const Run& run);

    Plan plan;
    /// A hash of the inputs' shapes.
    std::size_t signature;
    std::int64_t input_elements;
    bool was_reused = false;
    /// How many runs in a row have failed a guard.
    std::size_t failures = 0;
  };
  using Entries = std::list<Entry>;

  static constexpr std::size_t mebibyte = std::size_t{1} << 20;
  static constexpr std::size_t most_plans = 256;
  static constexpr std::size_t most_record_bytes = 16 * mebibyte;
  /// What the plans may always hold in constants.
  static constexpr std::size_t least_constant_bytes = 3 * mebibyte;

  Entries::iterator find(const Run& run, std::size_t signature);
  Entries::iterator find_near(const Run& run);
  bool recurs(std::size_t signature);
  const std::vector<AnyTensor>* repeat(const Run& run, std::vector<AnyTensor>& repaired);
  const std::vector<AnyTensor>* adapt(const Run& run, std::vector<AnyTensor>& repaired);
  void make_room();
  [[nodiscard]] std::size_t largest_block_bytes(Location location) const;
  void obtain_blocks(const Run& run);
  void release_blocks();

  /// The last to have run is first.
  Entries entries_;
  Blocks blocks_;
  /// The most elements that the inputs had, of the plans for which the blocks were made.
  std::int64_t block_input_elements_ = 0;
  /// The signatures of the last runs that had no plan of their own.
  std::deque<std::size_t> misses_;
  /// Hashes of the sets of inputs whose change has been seen to affect most of a run.
  std::deque<std::size_t> sweeping_changes_;
  /// How often in a row a plan's guards may fail before the run is traced anew. It doubles each time, since a plan that
  /// follows the data, as a detector's does, would gain nothing.
  std::size_t patience_ = 1;
};

}  // namespace tenspan::detail::runner
