#pragma once

// Runs any reduction over any axes of any view. The typed part is a few loops over contiguous rows; this part, which is
// not a template, feeds them. Partial results are combined in a tree whose shape depends only on the input's shape and
// strides. That keeps float sums accurate along every axis, and the same on any number of threads.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "tenspan/core/list.hpp"
#include "tenspan/core/reduction_plan.hpp"
#include "tenspan/cpu/scratch.hpp"
#include "tenspan/cpu/tiles.hpp"

namespace tenspan::detail::inline TENSPAN_ISA {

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
inline constexpr int streams = 4;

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
  void (*start)(void* states, std::int64_t count);
  void (*fold_runs)(const void* reducer, const ReductionRuns& runs);
  void (*fold_columns)(const void* reducer, const ReductionBlock& block);
  void (*merge)(void* states, const void* later, std::int64_t count);
  void (*finish)(const void* reducer, const void* states, const void* centers, std::int64_t count, std::int64_t reduced,
                 void* results, std::int64_t stride);
};

/// The most bytes of states that the loops are given at once.
inline constexpr std::int64_t reduction_state_bytes = 16 << 10;

/// The most rows that `fold_columns` is given at once.
inline constexpr std::int64_t reduction_leaf_rows = 128;

class ReductionDriver {
 public:
  ReductionDriver(const ReductionPlan& plan, List<ReductionPass> passes, const RawOperand& input, std::byte* output)
      : plan_(plan),
        passes_(passes),
        input_(input),
        output_(output),
        team_(input.layout->size() >= fewest_for_threads) {
    for (const ReductionPass& pass : passes) state_size_ = std::max(state_size_, pass.state_size);
    choose_method();
  }

  void run() const {
    const std::int64_t across = divide_up(results().extent, width_);
    const std::int64_t groups = across * plan_.kept.count_from(1);
    const bool split_each = groups < 2 * team_.size() && width_ * state_size_ <= branch_bytes;
    const std::int64_t grain = divide_up(task_elements, std::max<std::int64_t>(width_ * plan_.count, 1));
    const Team alone(false);
    (split_each ? alone : team_).run(divide_up(groups, grain), [&](std::int64_t task, std::int64_t /*member*/) {
      for (std::int64_t group = task * grain; group < std::min((task + 1) * grain, groups); ++group) {
        reduce_group(group / across, group % across * width_, split_each && team_.size() > 1);
      }
    });
  }

 private:
  static constexpr std::int64_t branches = 16;
  static constexpr std::int64_t branch_bytes = reduction_state_bytes / branches;
  static constexpr std::int64_t pack_bytes = 16 << 10;
  static constexpr std::int64_t long_row = 32;
  static constexpr std::int64_t wide = 16;

  /// Neighbouring results that are reduced together.
  struct Group {
    const ReductionPass* pass;
    const std::byte* data;
    std::int64_t width;
    const void* centers;
  };

  [[nodiscard]] const LoopAxis& results() const { return plan_.kept.axes[0]; }
  [[nodiscard]] const LoopAxis& run_axis() const { return plan_.reduced.axes[0]; }
  [[nodiscard]] std::int64_t result_stride() const { return results().strides[ReductionPlan::input]; }
  [[nodiscard]] std::int64_t run_stride() const { return run_axis().strides[ReductionPlan::input]; }

  /// Vectors lie along the reduced axis where that is long and close-packed, and across the results otherwise.
  void choose_method() {
    const std::int64_t count = std::max<std::int64_t>(plan_.count, 1);
    const std::int64_t run = std::clamp<std::int64_t>(run_axis().extent, 1, task_elements);
    const bool long_runs = run_axis().extent >= long_row;
    const bool runs_are_closer = std::abs(run_stride()) <= std::abs(result_stride()) || result_stride() == 0;
    by_columns_ = results().extent >= wide && !(long_runs && runs_are_closer);
    packed_ = by_columns_ ? result_stride() != 1 : run_stride() != 1 || (!long_runs && plan_.reduced.rank > 1);
    const std::int64_t capacity = pack_bytes / input_.element_size;
    const std::int64_t widest = reduction_state_bytes / state_size_;
    if (by_columns_ && packed_) {
      leaf_ = std::min<std::int64_t>(count, 32);
      width_ = std::min(widest, capacity / leaf_ / wide * wide);
    } else if (by_columns_) {
      leaf_ = std::min(reduction_leaf_rows, 32 * run);
      width_ = std::min(widest, round_up(divide_up(results().extent, team_.size()), branch_bytes / state_size_));
      if (plan_.kept.count_from(1) >= team_.size()) width_ = widest;
    } else if (packed_) {
      width_ = runs_are_closer ? 1 : results().extent;
      leaf_ = capacity / width_ / wide * wide;
    } else {
      // A second pass should find its group still in the cache; a single one gains from longer streams.
      const std::int64_t group_elements = passes_.size() > 1 ? task_elements : 8 * task_elements;
      leaf_ = std::min(std::min<std::int64_t>(passes_[0].lanes, 8) << 14, 32 * run);
      width_ = std::clamp<std::int64_t>(round_up(group_elements / count, streams), 1, widest);
    }
    width_ = std::min(width_, results().extent);
  }

  void reduce_group(std::int64_t outer, std::int64_t first, bool split) const {
    std::int64_t offsets[max_operands]{};
    plan_.kept.locate(1, outer, offsets);
    const std::int64_t output_stride = results().strides[ReductionPlan::output];
    StackBuffer<reduction_state_bytes> states;
    StackBuffer<2 * reduction_state_bytes> centers;
    Group group{nullptr, input_.data + (offsets[ReductionPlan::input] + first * result_stride()) * input_.element_size,
                std::min(width_, results().extent - first), centers.bytes};
    for (const ReductionPass& pass : passes_) {
      group.pass = &pass;
      split&& plan_.count > leaf_ ? reduce_split(group, states.bytes) : reduce(group, 0, plan_.count, states.bytes);
      const bool last = &pass + 1 == passes_.end();
      std::byte* results =
          last ? output_ + (offsets[ReductionPlan::output] + first * output_stride) * pass.result_size : centers.bytes;
      pass.finish(pass.reducer, states.bytes, centers.bytes, group.width, plan_.count, results,
                  last ? output_stride : 1);
    }
  }

  /// The length of each branch of a node that has `length` elements.
  [[nodiscard]] std::int64_t branch_length(std::int64_t length) const {
    return round_up(divide_up(length, branches), leaf_);
  }

  [[gnu::noinline]] void reduce(const Group& group, std::int64_t begin, std::int64_t end, void* states) const {
    if (end - begin <= leaf_) return reduce_leaf(group, begin, end, states);
    const std::int64_t length = branch_length(end - begin);
    reduce(group, begin, begin + length, states);
    StackBuffer<reduction_state_bytes> later;
    for (begin += length; begin < end; begin += length) {
      reduce(group, begin, std::min(begin + length, end), later.bytes);
      group.pass->merge(states, later.bytes, group.width);
    }
  }

  /// The same tree as `reduce`, with the root's branches on different threads.
  void reduce_split(const Group& group, std::byte* states) const {
    const std::int64_t length = branch_length(plan_.count);
    const std::int64_t count = divide_up(plan_.count, length);
    team_.run(count, [&](std::int64_t branch, std::int64_t /*member*/) {
      reduce(group, branch * length, std::min((branch + 1) * length, plan_.count), states + branch * branch_bytes);
    });
    for (std::int64_t branch = 1; branch < count; ++branch)
      group.pass->merge(states, states + branch * branch_bytes, group.width);
  }

  /// Calls `visit(data, position, runs, length)` on rectangles that cover the elements from `begin` to `end`.
  void for_each_rectangle(const Group& group, std::int64_t begin, std::int64_t end, auto visit) const {
    const std::int64_t extent = run_axis().extent;
    const std::int64_t height = plan_.reduced.axes[1].extent;
    while (begin < end) {
      std::int64_t offset[max_operands]{};
      plan_.reduced.locate(0, begin, offset);
      const std::int64_t length = std::min(extent - begin % extent, end - begin);
      const std::int64_t runs =
          length < extent ? 1 : std::min((end - begin) / extent, height - begin / extent % height);
      visit(group.data + offset[0] * input_.element_size, begin, runs, length);
      begin += runs * length;
    }
  }

  [[gnu::noinline]] void reduce_leaf(const Group& group, std::int64_t begin, std::int64_t end, void* states) const {
    group.pass->start(states, group.width);
    if (packed_) return fold_packed(group, begin, end, states);
    const std::int64_t run_bytes = plan_.reduced.axes[1].strides[0] * input_.element_size;
    for_each_rectangle(group, begin, end,
                       [&](const std::byte* data, std::int64_t position, std::int64_t runs, std::int64_t length) {
                         for (std::int64_t run = 0; run < runs; ++run) {
                           fold(group, data + run * run_bytes, by_columns_ ? run_stride() : result_stride(),
                                position + run * length, length, states);
                         }
                       });
  }

  [[gnu::noinline]] void fold_packed(const Group& group, std::int64_t begin, std::int64_t end, void* states) const {
    StackBuffer<pack_bytes> buffer;
    const std::int64_t size = input_.element_size;
    const std::int64_t outer_stride = plan_.reduced.axes[1].strides[0];
    const std::int64_t packed_result = by_columns_ ? 1 : end - begin;
    const std::int64_t packed_element = by_columns_ ? group.width : 1;
    for_each_rectangle(
        group, begin, end, [&](const std::byte* data, std::int64_t position, std::int64_t runs, std::int64_t length) {
          std::byte* const place = buffer.bytes + (position - begin) * packed_element * size;
          for (std::int64_t run = 0; runs < group.width && run < runs; ++run) {
            input_.copy({place + run * length * packed_element * size, packed_result, packed_element},
                        {data + run * outer_stride * size, result_stride(), run_stride()}, group.width, length);
          }
          for (std::int64_t result = 0; runs >= group.width && result < group.width; ++result) {
            input_.copy({place + result * packed_result * size, length * packed_element, packed_element},
                        {data + result * result_stride() * size, outer_stride, run_stride()}, runs, length);
          }
        });
    if (begin < end)
      fold(group, buffer.bytes, by_columns_ ? packed_element : packed_result, begin, end - begin, states);
  }

  [[gnu::noinline]] void fold(const Group& group, const std::byte* data, std::int64_t stride, std::int64_t position,
                              std::int64_t length, void* states) const {
    const ReductionPass& pass = *group.pass;
    if (by_columns_)
      return pass.fold_columns(pass.reducer, {data, stride, length, group.width, position, states, group.centers});
    const std::int64_t sets = group.width / streams;
    for (std::int64_t row = 0; row < group.width; row = row + 1 == sets ? sets * streams : row + 1) {
      const ReductionRuns runs{data + row * stride * input_.element_size,
                               sets * stride,
                               length,
                               streams,
                               row,
                               sets,
                               position,
                               0,
                               states,
                               group.centers};
      row < sets ? pass.fold_runs(pass.reducer, runs) : fold_lone_row(pass, runs);
    }
  }

  /// Makes the streams from parts of one row.
  void fold_lone_row(const ReductionPass& pass, ReductionRuns runs) const {
    constexpr std::int64_t whole_vectors = 64;
    const std::int64_t part = runs.length / streams / whole_vectors * whole_vectors;
    const std::int64_t rest = runs.length - streams * part;
    runs.state_step = 0;
    runs.stride = runs.length = runs.position_step = part;
    if (part > 0) pass.fold_runs(pass.reducer, runs);
    runs.data = static_cast<const std::byte*>(runs.data) + streams * part * input_.element_size;
    runs.position += streams * part;
    runs.stride = 0;
    runs.length = rest;
    runs.used = 1;
    if (rest > 0) pass.fold_runs(pass.reducer, runs);
  }

  const ReductionPlan& plan_;
  List<ReductionPass> passes_;
  RawOperand input_;
  std::byte* output_;
  Team team_;
  std::int64_t state_size_ = 1;
  bool by_columns_ = false;
  /// Whether each leaf is first copied to a buffer.
  bool packed_ = false;
  /// The most results in a group.
  std::int64_t width_ = 1;
  /// The most elements of one result in a leaf of the tree.
  std::int64_t leaf_ = 1;
};

[[gnu::noinline]] inline void run_reduction(List<ReductionPass> passes, ReductionOrder order, AxisSet axes,
                                            const RawOperand& input, void* output, const Layout& output_layout) {
  if (output_layout.size() == 0) return;
  const ReductionPlan plan = plan_reduction(*input.layout, axes, output_layout, order);
  ReductionDriver(plan, passes, input, static_cast<std::byte*>(output)).run();
}

}  // namespace tenspan::detail::inline TENSPAN_ISA
