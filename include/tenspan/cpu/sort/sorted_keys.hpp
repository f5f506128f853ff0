#pragma once

// Finding which of some integer keys are equal, by sorting them.

#include <cstdint>

#include "tenspan/cpu/memory/scratch.hpp"
#include "tenspan/cpu/sort/radix_sort.hpp"
#include "tenspan/math/functions.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class Index>
class SortedKeys {
 public:
  SortedKeys(const char* op, const Index* keys, std::int64_t stride, std::int64_t count)
      : room_(op, count, 2), count_(count) {
    Entry* const entries = room_.data(0);
    for (std::int64_t position = 0; position < count; ++position)
      entries[position] = {to_key(keys[position * stride]), position};
    sorted_ = sort_entries(entries, room_.data(1), count);
  }

  [[nodiscard]] std::int64_t distinct_count() const {
    std::int64_t distinct = 0;
    for (std::int64_t place = 0; place < count_; ++place) distinct += starts_group(sorted_, place);
    return distinct;
  }

  /// Writes the distinct keys, rising, and the positions of each, which lie from one of the offsets to the next.
  void write(Index* distinct, std::int64_t* offsets, std::int64_t* positions) const {
    const Entry* const sorted = sorted_;
    offsets[0] = 0;
    // A group's key and end are written again for each of its members, since a branch would often be mispredicted.
    for (std::int64_t place = 0, groups = 0, count = count_; place < count; ++place) {
      groups += starts_group(sorted, place);
      distinct[groups - 1] = from_key<Index>(sorted[place].key);
      offsets[groups] = place + 1;
      positions[place] = sorted[place].position;
    }
  }

 private:
  using Entry = Ranked<sort_key_t<Index>>;

  static int starts_group(const Entry* sorted, std::int64_t place) {
    return static_cast<int>(place == 0 || sorted[place].key != sorted[place - 1].key);
  }

  Scratch<Entry> room_;
  const Entry* sorted_ = nullptr;
  std::int64_t count_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
