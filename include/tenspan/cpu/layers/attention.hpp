#pragma once

// Attention on the CPU. A head's keys and values are packed once, and then a few queries' scores are made, turned into
// chances and used while they are in the cache.

#include <algorithm>
#include <cstdint>
#include <span>

#include "tenspan/core/list.hpp"
#include "tenspan/cpu/layers/linear.hpp"
#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/math/functions.hpp"

namespace tenspan::detail {

/// The loops over one query's scores.
template <class T>
struct AttentionLoops {
  static constexpr Builds builds = hot_loops<T>;
  bool (*are_finite)(const T* values, std::int64_t count);
  void (*scale)(T* line, std::int64_t count, T scale);
  void (*add_terms)(T* line, std::int64_t count, T scale, Strided<const T> mask);
  void (*hide_unseen)(T* line, std::int64_t count, T scale, Strided<const bool> mask);
  void (*to_chances)(T* line, std::int64_t count);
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
};

template <class T, class S>
class CpuAttention {
 public:
  [[gnu::noinline]] explicit CpuAttention(const AttentionCall<T, S>& call)
      : call_(call),
        keys_(call.key.extent(-1), call.key.extent(-2)),
        values_(call.value.extent(-2), call.value.extent(-1)),
        score_stride_(round_up(keys_.columns, layer_lanes<T>()) + layer_lanes<T>()),
        result_stride_(round_up(values_.columns, layer_lanes<T>())) {}

  [[gnu::noinline]] void run(const char* op) const {
    const std::int64_t queries = call_.output.extent(-2);
    const std::int64_t heads = call_.output.size() / queries / values_.columns;
    const std::int64_t blocks = divide_up(queries, block_rows);
    const Team team(repays_threads(static_cast<double>(call_.output.size()) * static_cast<double>(keys_.columns)));
    const std::int64_t parts = std::min(blocks, divide_up(team.size(), heads));
    const std::int64_t packed_size = room_for(keys_) + room_for(values_);
    const Workspace<T> scratch(op, packed_size + block_rows * (score_stride_ + result_stride_),
                               std::min(team.size(), heads * parts));
    const Workspace<std::int64_t> flawed(op, call_.may_hide() ? keys_.columns : 0,
                                         std::min(team.size(), heads * parts));
    team.run(heads * parts, [&](std::int64_t task, std::int64_t member) {
      T* const packed = scratch.data(member);
      const std::int64_t head = task / parts;
      std::fill_n(packed, packed_size, T(0));
      keys_.pack(packed, 0, 0, matrix_of(call_.key, head).transposed(), keys_.depth, keys_.columns);
      values_.pack(packed + room_for(keys_), 0, 0, matrix_of(call_.value, head), values_.depth, values_.columns);
      const Head own{head, packed, packed + room_for(keys_),
                     set_flaws_aside(packed + room_for(keys_), flawed.data(member))};
      for (std::int64_t row = task % parts * block_rows; row < queries; row += parts * block_rows)
        run_block(own, row, std::min(block_rows, queries - row), packed + packed_size);
    });
  }

 private:
  static constexpr std::int64_t block_rows = 8 * tile_rows;

  struct Head {
    std::int64_t index;
    const T* keys;
    const T* values;
    /// The keys whose packed values have zeros in place of NaN and infinity.
    List<std::int64_t> flawed;
  };

  /// One query's row of each kind of mask, or null.
  struct MaskRow {
    [[nodiscard]] bool hides(std::int64_t key) const {
      if (seen.data != nullptr) return !value_of(seen.at(0, key));
      return terms.data != nullptr && *terms.at(0, key) == -infinity<T>;
    }

    Strided<const T> terms;
    Strided<const bool> seen;
  };

  static std::int64_t room_for(const Panels<T>& panels) {
    return round_up(panels.size() + panels.slack, layer_lanes<T>());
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

  /// A hidden key's chance is 0, but 0 times NaN is not. So such values leave the product, and `add_flaws` puts them
  /// back.
  List<std::int64_t> set_flaws_aside(T* values, std::int64_t* flawed) const {
    if (!call_.may_hide() || loops_.are_finite(values, room_for(values_))) return {};
    std::size_t count = 0;
    for (std::int64_t key = 0; key < values_.depth; ++key) {
      bool is_flawed = false;
      for (std::int64_t first = 0; first < values_.columns; first += values_.width) {
        for (T& value : std::span(values + values_.offset(key, first), static_cast<std::size_t>(values_.width))) {
          is_flawed = is_flawed || !IsFinite{}(value);
          value = IsFinite{}(value) ? value : 0;
        }
      }
      if (is_flawed) flawed[count++] = key;
    }
    return {flawed, count};
  }

  void add_flaws(const Head& head, const MaskRow& mask, std::int64_t reach, const T* chances, T* result) const {
    const Strided<const T> values = matrix_of(call_.value, head.index);
    for (const std::int64_t key : head.flawed) {
      if (key >= reach || mask.hides(key)) continue;
      for (std::int64_t column = 0; column < values_.columns; ++column) {
        if (!IsFinite{}(*values.at(key, column))) result[column] += chances[key] * *values.at(key, column);
      }
    }
  }

  void run_block(const Head& head, std::int64_t first, std::int64_t rows, T* scores) const {
    T* const results = scores + block_rows * score_stride_;
    const auto reach_of = [&](std::int64_t row) {
      return call_.causal ? std::min(first + row + 1, keys_.columns) : keys_.columns;
    };
    const MaskRow masks{mask_of(call_.terms, head.index), mask_of(call_.seen, head.index)};
    const auto mask_at = [&](std::int64_t row) {
      return MaskRow{masks.terms.from(first + row, 0), masks.seen.from(first + row, 0)};
    };
    const std::int64_t reach = reach_of(rows - 1);
    run_tiles(keys_.product(matrix_of(call_.query, head.index).from(first, 0), head.keys, 0, scores, score_stride_),
              rows, reach);
    for (std::int64_t row = 0; row < rows; ++row) {
      T* const line = scores + row * score_stride_;
      scale_and_mask(line, reach_of(row), mask_at(row));
      std::fill(line + reach_of(row), line + round_up(reach, layer_lanes<T>()), -infinity<T>);
      loops_.to_chances(line, reach);
    }
    TileWork<T> work = values_.product({scores, score_stride_, 1}, head.values, 0, results, result_stride_);
    work.depth = reach;
    run_tiles(work, rows, values_.columns);
    for (std::int64_t row = 0; row < rows && head.flawed.size() > 0; ++row)
      add_flaws(head, mask_at(row), reach_of(row), scores + row * score_stride_, results + row * result_stride_);
    copy_plane<T>(matrix_of(call_.output, head.index).from(first, 0), {results, result_stride_, 1}, rows,
                  values_.columns);
  }

  void scale_and_mask(T* line, std::int64_t count, const MaskRow& mask) const {
    if (mask.terms.data != nullptr) return loops_.add_terms(line, count, call_.scale, mask.terms);
    if (mask.seen.data != nullptr) return loops_.hide_unseen(line, count, call_.scale, mask.seen);
    loops_.scale(line, count, call_.scale);
  }

  const AttentionLoops<T>& loops_ = chosen<AttentionLoops<T>>();
  const AttentionCall<T, S>& call_;
  Panels<T> keys_;
  Panels<T> values_;
  std::int64_t score_stride_;
  std::int64_t result_stride_;
};

TENSPAN_LAYER_INSTANCE(class CpuAttention<float, Host>);
TENSPAN_LAYER_INSTANCE(class CpuAttention<double, Host>);

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
