#pragma once

// Attention on the CPU. Heads that share their keys and values are done together. Those are packed once, or read where
// they lie if the queries are few. A block of scores is then made, turned into chances and used while it is in the
// cache.

#include <algorithm>
#include <cstdint>
#include <limits>

#include "tenspan/cpu/layers/linear.hpp"
#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/math/functions.hpp"

namespace tenspan::detail {

/// The dot products of a few queries with keys. Both are contiguous along a width of one register at least.
template <class T>
struct KeyProducts {
  /// Scores are written for so many keys at once.
  static constexpr int step = 8;

  Strided<const T> queries;
  std::int64_t query_count;
  Strided<const T> keys;
  std::int64_t key_count;
  std::int64_t width;
  Strided<T> scores;
  /// They are only asked into the cache, as they will be wanted next.
  Strided<const T> values;
  std::int64_t value_width;
};

template <class T>
struct AttentionLoops {
  static constexpr Builds builds = hot_loops<T>;
  void (*multiply_keys)(const KeyProducts<T>& work);
  bool (*are_finite)(const T* values, std::int64_t count);
  void (*scale)(T* line, std::int64_t count, T scale);
  void (*add_terms)(T* line, std::int64_t count, T scale, Strided<const T> mask);
  void (*hide_unseen)(T* line, std::int64_t count, T scale, Strided<const bool> mask);
  /// Says whether any key is seen.
  bool (*to_chances)(T* line, std::int64_t count);
  void (*add_multiple)(T* sums, std::int64_t count, T factor, Strided<const T> terms);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/layers/attention.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_LAYERS {

/// All are broadcast to the output's leading axes, and the output has elements. A mask of rank 1 stands for none.
template <class T, class S>
struct AttentionCall {
  [[nodiscard]] bool may_hide() const { return causal || terms.rank() > 1 || seen.rank() > 1; }

  TensorSpan<const T, S> query;
  TensorSpan<const T, S> key;
  TensorSpan<const T, S> value;
  /// The two kinds of mask, of which there is one at most.
  TensorSpan<const T, S> terms;
  TensorSpan<const bool, S> seen;
  TensorSpan<T, S> output;
  T scale;
  bool causal;
  /// It is at most the number of keys.
  std::int64_t past = 0;
  bool nan_if_blind = false;
};

/// One query's row of each kind of mask, or null.
template <class T>
struct MaskRow {
  [[nodiscard]] bool hides(std::int64_t key) const {
    if (seen.data != nullptr) return !value_of(seen.at(0, key));
    return terms.data != nullptr && *terms.at(0, key) == -infinity<T>;
  }

  /// How many of the first `count` keys it takes to include all that have a chance. Models also hide keys by the lowest
  /// number, which leaves them none beside a key with an ordinary term.
  [[nodiscard]] std::int64_t reach(std::int64_t count) const {
    constexpr T least = std::numeric_limits<T>::lowest();
    std::int64_t end = count;
    while (seen.data != nullptr && end > 0 && !value_of(seen.at(0, end - 1))) --end;
    if (terms.data == nullptr) return end;
    while (end > 0 && *terms.at(0, end - 1) <= least) --end;
    return end > 0 && *terms.at(0, end - 1) > least / 2 ? end : count;
  }

  Strided<const T> terms;
  Strided<const bool> seen;
};

template <class T, class S>
class CpuAttention {
 public:
  [[gnu::noinline]] explicit CpuAttention(const AttentionCall<T, S>& call)
      : call_(call),
        keys_(call.key.extent(-1), call.key.extent(-2)),
        values_(call.value.extent(-2), call.value.extent(-1)),
        queries_(call.output.extent(-2)),
        group_(group_of(call)),
        block_queries_(std::clamp<std::int64_t>(usual_rows / group_, 1, queries_)),
        score_stride_(round_up(keys_.columns, std::max<std::int64_t>(lanes_, KeyProducts<T>::step)) + lanes_),
        result_stride_(round_up(values_.columns, lanes_)),
        reads_in_place_(queries_ * group_ <= few_rows && keys_.columns > 0 && keys_.depth >= lanes_ &&
                        values_.columns == result_stride_ && call.key.stride(-1) == 1 && call.value.stride(-1) == 1) {}

  [[gnu::noinline]] void run(const char* op) const {
    const std::int64_t groups = call_.output.size() / queries_ / values_.columns / group_;
    const double multiply_adds = static_cast<double>(groups * group_ * queries_) * static_cast<double>(keys_.columns) *
                                 static_cast<double>(keys_.depth + values_.columns);
    const Team team(repays_threads(multiply_adds, queries_ * group_));
    const std::int64_t parts =
        std::min(divide_up(queries_, block_queries_), team.size() / common_divisor(team.size(), groups));
    const std::int64_t packed_size = reads_in_place_ ? 0 : room_for(keys_) + room_for(values_);
    const std::int64_t row_size = score_stride_ + result_stride_ + keys_.depth;
    const Workspace<T> scratch(op, packed_size + checked_multiply(op, block_queries_ * group_, row_size),
                               std::min(team.size(), groups * parts));
    team.run(groups * parts, [&](std::int64_t task, std::int64_t member) {
      T* const packed = scratch.data(member);
      const std::int64_t head = task / parts * group_;
      if (!reads_in_place_) pack(head, packed);
      for (std::int64_t first = task % parts * block_queries_; first < queries_; first += parts * block_queries_)
        run_block(block_at(head, first, packed + packed_size), packed);
    });
  }

 private:
  static constexpr std::int64_t usual_rows = 8 * tile_rows;
  static constexpr std::int64_t most_rows = 2 * usual_rows;
  /// So many do not repay packing.
  static constexpr std::int64_t few_rows = 2 * tile_rows;

  /// Some queries of a group of heads. The rows of one query lie together.
  struct Block {
    std::int64_t head;
    std::int64_t first_query;
    std::int64_t rows;
    T* scores;
    T* results;
    T* queries;
    /// Each row's mask, and the keys that it needs.
    MaskRow<T> masks[most_rows];
    std::int64_t reaches[most_rows];
    /// The keys that any row needs.
    std::int64_t reach;
  };

  /// How many neighbouring heads are done together.
  static std::int64_t group_of(const AttentionCall<T, S>& call) {
    if (call.output.rank() < 3 || call.key.stride(-3) != 0 || call.value.stride(-3) != 0) return 1;
    std::int64_t group = std::min(call.output.extent(-3), most_rows);
    while (call.output.extent(-3) % group != 0) --group;
    return group;
  }

  [[nodiscard]] std::int64_t room_for(const Panels<T>& panels) const {
    return round_up(panels.size() + panels.slack, lanes_);
  }

  template <class Element>
  static Strided<Element> matrix_of(const TensorSpan<Element, S>& span, std::int64_t head) {
    if (span.empty()) return {span.data(), 0, 0};
    std::int64_t offset = 0;
    for (std::int64_t axis = span.rank() - 3; axis >= 0; head /= span.extent(axis--))
      offset += head % span.extent(axis) * span.stride(axis);
    return {span.data() + offset, span.stride(-2), span.stride(-1)};
  }

  template <class Element>
  static Strided<Element> mask_of(const TensorSpan<Element, S>& mask, std::int64_t head) {
    return mask.rank() > 1 ? matrix_of(mask, head) : Strided<Element>{};
  }

  void pack(std::int64_t head, T* packed) const {
    std::fill_n(packed, room_for(keys_) + room_for(values_), T(0));
    keys_.pack(packed, 0, 0, matrix_of(call_.key, head).transposed(), keys_.depth, keys_.columns);
    values_.pack(packed + room_for(keys_), 0, 0, matrix_of(call_.value, head), values_.depth, values_.columns);
  }

  Block block_at(std::int64_t head, std::int64_t first, T* room) const {
    const std::int64_t count = std::min(block_queries_, queries_ - first);
    Block block;
    block.head = head;
    block.first_query = first;
    block.rows = count * group_;
    block.scores = room;
    block.results = block.scores + block.rows * score_stride_;
    block.queries = block.results + block.rows * result_stride_;
    block.reach = 0;
    for (std::int64_t member = 0; member < group_; ++member) {
      copy_plane<T>({block.queries + member * keys_.depth, group_ * keys_.depth, 1},
                    matrix_of(call_.query, head + member).from(first, 0), count, keys_.depth);
      const MaskRow<T> masks{mask_of(call_.terms, head + member), mask_of(call_.seen, head + member)};
      for (std::int64_t query = first, row = member; row < block.rows; ++query, row += group_) {
        block.masks[row] = {masks.terms.from(query, 0), masks.seen.from(query, 0)};
        block.reaches[row] =
            block.masks[row].reach(call_.causal ? std::min(call_.past + query + 1, keys_.columns) : keys_.columns);
        block.reach = std::max(block.reach, block.reaches[row]);
      }
    }
    return block;
  }

  void run_block(const Block& block, const T* packed) const {
    bool sees[most_rows];
    if (block.reach > 0) multiply_keys(block, packed);
    for (std::int64_t row = 0; row < block.rows; ++row) sees[row] = turn_into_chances(block, row);
    multiply_values(block, packed);
    for (std::int64_t row = 0; row < block.rows; ++row) {
      T* const result = block.results + row * result_stride_;
      if (call_.may_hide() && !loops_.are_finite(result, values_.columns)) leave_out_hidden(block, row);
      if (call_.nan_if_blind && !sees[row]) std::fill_n(result, values_.columns, std::numeric_limits<T>::quiet_NaN());
    }
    for (std::int64_t member = 0; member < group_; ++member) {
      copy_plane<T>(matrix_of(call_.output, block.head + member).from(block.first_query, 0),
                    {block.results + member * result_stride_, group_ * result_stride_, 1}, block.rows / group_,
                    values_.columns);
    }
  }

  void multiply_keys(const Block& block, const T* packed) const {
    const Strided<const T> queries{block.queries, keys_.depth, 1};
    if (!reads_in_place_)
      return run_tiles(keys_.product(queries, packed, 0, block.scores, score_stride_), block.rows, block.reach);
    loops_.multiply_keys({queries,
                          block.rows,
                          matrix_of(call_.key, block.head),
                          block.reach,
                          keys_.depth,
                          {block.scores, score_stride_, 1},
                          matrix_of(call_.value, block.head),
                          values_.columns});
  }

  bool turn_into_chances(const Block& block, std::int64_t row) const {
    T* const line = block.scores + row * score_stride_;
    const std::int64_t count = block.reaches[row];
    const MaskRow<T>& mask = block.masks[row];
    if (mask.terms.data != nullptr) {
      loops_.add_terms(line, count, call_.scale, mask.terms);
    } else if (mask.seen.data != nullptr) {
      loops_.hide_unseen(line, count, call_.scale, mask.seen);
    } else {
      loops_.scale(line, count, call_.scale);
    }
    // Lanes are a power of two.
    const std::int64_t padded = (block.reach + lanes_ - 1) & -lanes_;
    std::fill(line + count, line + padded, -infinity<T>);
    return loops_.to_chances(line, block.reach);
  }

  void multiply_values(const Block& block, const T* packed) const {
    const T* const values = reads_in_place_ ? matrix_of(call_.value, block.head).data : packed + room_for(keys_);
    TileWork<T> work = values_.product({block.scores, score_stride_, 1}, values, 0, block.results, result_stride_);
    if (reads_in_place_) {
      work.vector_step = call_.value.stride(-2);
      work.panel_stride = panel_columns<T>();
    }
    // In place, each tile reads only a part of every row, so the rows must stay in the cache for the next.
    const std::int64_t step = reads_in_place_ ? 64 : block.reach;
    for (std::int64_t left = block.reach;; left -= step) {
      work.depth = std::min(left, step);
      run_tiles(work, block.rows, values_.columns);
      if (left <= step) return;
      work.scalars += step;
      work.vectors += step * work.vector_step;
      work.start = block.results;
      work.start_stride = result_stride_;
    }
  }

  /// A hidden key's chance is 0, but 0 times NaN is not. So this adds up a row again without those keys.
  void leave_out_hidden(const Block& block, std::int64_t row) const {
    const Strided<const T> values = matrix_of(call_.value, block.head);
    T* const result = block.results + row * result_stride_;
    std::fill_n(result, values_.columns, T(0));
    for (std::int64_t key = 0; key < block.reaches[row]; ++key) {
      if (block.masks[row].hides(key)) continue;
      loops_.add_multiple(result, values_.columns, block.scores[row * score_stride_ + key], values.from(key, 0));
    }
  }

  const AttentionLoops<T>& loops_ = chosen<AttentionLoops<T>>();
  const AttentionCall<T, S>& call_;
  std::int64_t lanes_ = layer_lanes<T>();
  Panels<T> keys_;
  Panels<T> values_;
  std::int64_t queries_;
  std::int64_t group_;
  std::int64_t block_queries_;
  std::int64_t score_stride_;
  std::int64_t result_stride_;
  bool reads_in_place_;
};

TENSPAN_LAYER_INSTANCE(class CpuAttention<float, Host>);
TENSPAN_LAYER_INSTANCE(class CpuAttention<double, Host>);

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
