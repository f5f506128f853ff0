#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>

#include "tenspan/core/pool.hpp"

namespace tenspan::detail::runner {

/// Lends parts of the plans' block to a trace, whose tensors would otherwise cost more in page faults than the tracing
/// does. It is for one thread, and the parts must be gone before a plan runs again.
class BlockHeap {
 public:
  explicit BlockHeap(Memory block) : gaps_(std::make_shared<Gaps>()), block_(std::move(block)) {
    if (block_) gaps_->emplace(0, block_.size());
  }

  /// No block if there is no gap for it, or if it is so small that malloc serves it better.
  [[nodiscard]] Memory take(std::size_t bytes) const {
    if (bytes < smallest_pooled_bytes || bytes > block_.size()) return {};
    const std::size_t rounded = (bytes + host_alignment - 1) / host_alignment * host_alignment;
    auto best = gaps_->end();
    for (auto gap = gaps_->begin(); gap != gaps_->end(); ++gap) {
      if (gap->second >= rounded && (best == gaps_->end() || gap->second < best->second)) best = gap;
    }
    if (best == gaps_->end()) return {};
    // The entry is made now, since giving back must not allocate.
    Gaps::node_type part = entry_for(best->first + best->second - rounded, rounded);
    best->second -= rounded;
    if (best->second == 0) gaps_->erase(best);
    const std::byte* const data = static_cast<const std::byte*>(block_.data()) + part.key();
    return Memory::foreign(data, bytes, [gaps = gaps_, block = block_, part = std::move(part)]() mutable {
      give_back(*gaps, std::move(part));
    });
  }

 private:
  /// The bytes of each, by its offset.
  using Gaps = std::map<std::size_t, std::size_t>;

  static Gaps::node_type entry_for(std::size_t offset, std::size_t bytes) {
    return Gaps{{offset, bytes}}.extract(offset);
  }

  static void give_back(Gaps& gaps, Gaps::node_type part) {
    const auto join_with_next = [&](Gaps::iterator gap) {
      const auto next = std::next(gap);
      if (next == gaps.end() || gap->first + gap->second != next->first) return;
      gap->second += next->second;
      gaps.erase(next);
    };
    const auto gap = gaps.insert(std::move(part)).position;
    join_with_next(gap);
    if (gap != gaps.begin()) join_with_next(std::prev(gap));
  }

  std::shared_ptr<Gaps> gaps_;
  Memory block_;
};

}  // namespace tenspan::detail::runner
