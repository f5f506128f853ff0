#pragma once

// The product of two sparse matrices, line by line (Gustavson's method): one pass counts, and a second adds up.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "tenspan/cpu/sparse/compress.hpp"
#include "tenspan/cpu/threads/each.hpp"

namespace tenspan::detail {

template <class T, class Index>
struct SparseProductLoop {
  static constexpr Builds builds = plain_loops<T>.only_if(is_usual_sparse<T, Index>);
  void (*run)(const char* op, const CompressedSpan<T, Index>& left, const CompressedSpan<T, Index>& right,
              Index* offsets, FunctionRef<EntrySpace<T, Index>(std::int64_t)> allocate);
};

inline namespace TENSPAN_BUILD {

template <class T, class Index>
class SparseProduct {
 public:
  SparseProduct(const char* op, const CompressedSpan<T, Index>& left, const CompressedSpan<T, Index>& right)
      : op_(op),
        left_(left),
        right_(right),
        partition_(left.lines, 8 + 8 * right.lines.entries / std::max<std::int64_t>(right.lines.count, 1)),
        last_lines_(op, right.width, partition_.members()),
        sums_(op, right.width, partition_.members()) {}

  void run(Index* offsets, FunctionRef<EntrySpace<T, Index>(std::int64_t)> allocate) const {
    each_line([&](std::int64_t line, std::int64_t member) { offsets[line + 1] = count_line(line, member); });
    std::int64_t total = 0;
    std::int64_t longest = 0;
    offsets[0] = 0;
    for (std::int64_t line = 0; line < left_.lines.count; ++line) {
      longest = std::max<std::int64_t>(longest, offsets[line + 1]);
      offsets[line + 1] = static_cast<Index>(total += offsets[line + 1]);
    }
    const EntrySpace<T, Index> target = allocate(total);
    const LineRoom<T, Index> room(op_, longest, partition_.members());
    each_line([&](std::int64_t line, std::int64_t member) {
      const std::int64_t count = add_line(line, member, room.of(member));
      LineSort<T, Index>::run(op_, room.of(member), count,
                              {target.indices + offsets[line], target.values + offsets[line]});
    });
  }

 private:
  using Sum = compute_t<T>;

  void each_line(FunctionRef<void(std::int64_t, std::int64_t)> body) const {
    for (std::int64_t member = 0; member < partition_.members(); ++member) {
      std::fill_n(last_lines_.data(member), right_.width, -1);
      std::fill_n(sums_.data(member), right_.width, Sum(0));
    }
    partition_.run([&](std::int64_t /*task*/, Cut from, Cut to, std::int64_t member) {
      for (; from.line < to.line; ++from.line) body(from.line, member);
    });
  }

  /// Calls `visit(left position, right position, index, is_new)` for each product in a line.
  template <class Visit>
  TENSPAN_INLINE void each_product(std::int64_t line, std::int64_t member, Visit visit) const {
    Index* const last_lines = last_lines_.data(member);
    const Index* const indices = right_.indices;
    for (std::int64_t outer = left_.lines.offsets[line], last = left_.lines.offsets[line + 1]; outer < last; ++outer) {
      const Index* const bounds = right_.lines.offsets + left_.indices[outer];
      for (std::int64_t inner = bounds[0], end = bounds[1]; inner < end; ++inner) {
        const Index index = indices[inner];
        visit(outer, inner, index, std::exchange(last_lines[index], static_cast<Index>(line)) != line);
      }
    }
  }

  [[nodiscard]] Index count_line(std::int64_t line, std::int64_t member) const {
    Index count = 0;
    each_product(line, member, [&](std::int64_t, std::int64_t, Index, bool is_new) { count += is_new ? 1 : 0; });
    return count;
  }

  [[nodiscard]] std::int64_t add_line(std::int64_t line, std::int64_t member, EntrySpace<T, Index> room) const {
    Sum* const sums = sums_.data(member);
    std::int64_t count = 0;
    each_product(line, member, [&](std::int64_t outer, std::int64_t inner, Index index, bool is_new) {
      sums[index] = multiply_add(load<Sum>(left_.values + outer), load<Sum>(right_.values + inner), sums[index]);
      room.indices[count] = index;
      count += is_new ? 1 : 0;
    });
    for (std::int64_t entry = 0; entry < count; ++entry)
      store(room.values + entry, std::exchange(sums[room.indices[entry]], Sum(0)));
    std::fill_n(room.indices + count, LineSort<T, Index>::padding, 0);
    return count;
  }

  const char* op_;
  CompressedSpan<T, Index> left_;
  CompressedSpan<T, Index> right_;
  LinePartition<Index> partition_;
  /// For each index of the result, the last line that had it.
  Scratch<Index> last_lines_;
  Scratch<Sum> sums_;
};

template <class T, class Index>
constexpr SparseProductLoop<T, Index> fill(Target /*target*/, SparseProductLoop<T, Index> /*entry*/) {
  return {[](const char* op, const CompressedSpan<T, Index>& left, const CompressedSpan<T, Index>& right,
             Index* offsets, FunctionRef<EntrySpace<T, Index>(std::int64_t)> allocate) {
    SparseProduct<T, Index>(op, left, right).run(offsets, allocate);
  }};
}

/// `left * right`. It fills the offsets, and the space that `allocate(entries)` gives.
template <class T, class Index>
void sparse_product_kernel(Cpu /*backend*/, const char* op, const CompressedSpan<T, Index>& left,
                           const CompressedSpan<T, Index>& right, Index* offsets,
                           FunctionRef<EntrySpace<T, Index>(std::int64_t)> allocate) {
  if constexpr (TENSPAN_HOST_PASS) chosen<SparseProductLoop<T, Index>>().run(op, left, right, offsets, allocate);
}

}  // namespace TENSPAN_BUILD

}  // namespace tenspan::detail
