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
#include "tenspan/cpu/copy/tiles.hpp"
#include "tenspan/cpu/memory/scratch.hpp"
#include "tenspan/cpu/reduce/pass.hpp"

namespace tenspan::detail::inline TENSPAN_DRIVERS {

/// Makes the streams from parts of one row.
inline void fold_lone_row(const ReductionPass& pass, ReductionRuns runs, std::int64_t element_size) {
  constexpr std::int64_t whole_vectors = 64;
  const std::int64_t part = runs.length / read_streams / whole_vectors * whole_vectors;
  const std::int64_t rest = runs.length - read_streams * part;
  runs.state_step = 0;
  runs.stride = runs.length = runs.position_step = part;
  if (part > 0) pass.fold_runs(pass.reducer, runs);
  runs.data = static_cast<const std::byte*>(runs.data) + read_streams * part * element_size;
  runs.position += read_streams * part;
  runs.stride = 0;
  runs.length = rest;
  runs.used = 1;
  if (rest > 0) pass.fold_runs(pass.reducer, runs);
}

class ReductionDriver {
 public:
  ReductionDriver(const ReductionPlan& plan, ReductionOrder order, List<ReductionPass> passes, const RawOperand& input,
                  std::byte* output)
      : plan_(plan),
        passes_(passes),
        input_(input),
        output_(output),
        team_(input.layout->size() >= fewest_for_threads) {
    for (const ReductionPass& pass : passes) state_size_ = std::max(state_size_, pass.state_size);
    joins_rows_ = order == ReductionOrder::any && passes.size() == 1 && has_narrow_rows();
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
  static constexpr std::int64_t joined = 16;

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

  [[nodiscard]] std::int64_t outer_stride() const { return plan_.reduced.axes[1].strides[ReductionPlan::input]; }

  /// Whether the input is many short rows that follow on, with a result for each column.
  [[nodiscard]] bool has_narrow_rows() const {
    return plan_.reduced.rank == 1 && plan_.count >= 16 * joined && result_stride() == 1 &&
           run_stride() == results().extent && results().extent <= branch_bytes / 16;
  }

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
    if (joins_rows_) {
      leaf_ = joined * reduction_leaf_rows;
      width_ = widest;
    } else if (by_columns_ && packed_) {
      leaf_ = std::min<std::int64_t>(count, 32);
      width_ = std::min(widest, capacity / leaf_ / wide * wide);
    } else if (by_columns_) {
      leaf_ = std::min(reduction_leaf_rows, 32 * run);
      width_ = std::min(widest, round_up(divide_up(results().extent, team_.size()), branch_bytes / state_size_));
      if (plan_.kept.count_from(1) >= team_.size()) width_ = widest;
    } else if (packed_) {
      const std::int64_t whole_results = capacity / round_up(count, wide) / read_streams * read_streams;
      width_ = runs_are_closer ? std::clamp<std::int64_t>(whole_results, 1, widest) : results().extent;
      leaf_ = capacity / width_ / wide * wide;
    } else {
      // A second pass should find its group still in the cache; a single one gains from longer streams.
      const std::int64_t group_elements = passes_.size() > 1 ? task_elements : 8 * task_elements;
      constexpr std::int64_t most_for_a_lane = 1 << 14;
      leaf_ = std::min(std::min<std::int64_t>(passes_[0].lanes, 8) * most_for_a_lane, 32 * run);
      width_ = std::clamp<std::int64_t>(round_up(group_elements / count, read_streams), 1, widest);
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
      if (split && plan_.count > leaf_) {
        reduce_split(group, states.bytes);
      } else {
        reduce(group, 0, plan_.count, states.bytes);
      }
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
    for (std::int64_t branch = 1; branch < count; ++branch) {
      group.pass->merge(states, states + branch * branch_bytes, group.width);
    }
  }

  /// Whole runs of the innermost reduced axis, or a part of one.
  struct Rectangle {
    const std::byte* data;
    std::int64_t runs;
    std::int64_t length;
  };

  /// The largest rectangle that starts at element `begin` and stays short of `end`.
  [[nodiscard, gnu::noinline]] Rectangle rectangle_at(const Group& group, std::int64_t begin, std::int64_t end) const {
    const std::int64_t extent = run_axis().extent;
    const std::int64_t height = plan_.reduced.axes[1].extent;
    std::int64_t offset[max_operands]{};
    plan_.reduced.locate(0, begin, offset);
    const std::int64_t length = std::min(extent - begin % extent, end - begin);
    const std::int64_t runs = length < extent ? 1 : std::min((end - begin) / extent, height - begin / extent % height);
    return {group.data + offset[0] * input_.element_size, runs, length};
  }

  [[gnu::noinline]] void reduce_leaf(const Group& group, std::int64_t begin, std::int64_t end, void* states) const {
    group.pass->start(states, group.width);
    if (joins_rows_) return fold_joined(group, begin, end, states);
    if (packed_) return fold_packed(group, begin, end, states);
    const std::int64_t stride = by_columns_ ? run_stride() : result_stride();
    while (begin < end) {
      const Rectangle piece = rectangle_at(group, begin, end);
      for (std::int64_t run = 0; run < piece.runs; ++run, begin += piece.length) {
        fold(group, piece.data + run * outer_stride() * input_.element_size, stride, begin, piece.length, states);
      }
    }
  }

  /// Takes several rows as one that fills whole vectors, and then merges its states in halves.
  void fold_joined(const Group& group, std::int64_t begin, std::int64_t end, void* states) const {
    const ReductionPass& pass = *group.pass;
    const std::int64_t width = joined * group.width;
    const std::int64_t rows = (end - begin) / joined;
    const std::byte* const first = rectangle_at(group, begin, end).data;
    StackBuffer<reduction_state_bytes> own;
    pass.start(own.bytes, width);
    pass.fold_columns(pass.reducer, {first, width, rows, width, 0, own.bytes, nullptr});
    pass.fold_columns(pass.reducer, {first + rows * width * input_.element_size, 0, 1,
                                     (end - begin) % joined * group.width, 0, own.bytes, nullptr});
    for (std::int64_t half = width / 2, parts = joined; parts > 1; half /= 2, parts /= 2)
      pass.merge(own.bytes, own.bytes + half * pass.state_size, half);
    pass.merge(states, own.bytes, group.width);
  }

  [[gnu::noinline]] void fold_packed(const Group& group, std::int64_t begin, std::int64_t end, void* states) const {
    StackBuffer<pack_bytes> buffer;
    const std::int64_t result_step = by_columns_ ? 1 : end - begin;
    const std::int64_t element_step = by_columns_ ? group.width : 1;
    for (std::int64_t position = begin; position < end;) {
      const Rectangle piece = rectangle_at(group, position, end);
      pack({buffer.bytes + (position - begin) * element_step * input_.element_size, result_step, element_step}, piece,
           group.width);
      position += piece.runs * piece.length;
    }
    if (begin < end) fold(group, buffer.bytes, by_columns_ ? element_step : result_step, begin, end - begin, states);
  }

  /// Copies the rectangle of each of `width` results to a row of the target, in as few block copies as it can.
  void pack(Strided<std::byte> target, const Rectangle& piece, std::int64_t width) const {
    const std::int64_t size = input_.element_size;
    const std::int64_t run_step = piece.length * target.column_stride;
    if (piece.runs < width) {
      for (std::int64_t run = 0; run < piece.runs; ++run) {
        input_.copy({target.data + run * run_step * size, target.row_stride, target.column_stride},
                    {piece.data + run * outer_stride() * size, result_stride(), run_stride()}, width, piece.length);
      }
      return;
    }
    for (std::int64_t result = 0; result < width; ++result) {
      input_.copy({target.data + result * target.row_stride * size, run_step, target.column_stride},
                  {piece.data + result * result_stride() * size, outer_stride(), run_stride()}, piece.runs,
                  piece.length);
    }
  }

  [[gnu::noinline]] void fold(const Group& group, const std::byte* data, std::int64_t stride, std::int64_t position,
                              std::int64_t length, void* states) const {
    const ReductionPass& pass = *group.pass;
    if (by_columns_) {
      return pass.fold_columns(pass.reducer, {data, stride, length, group.width, position, states, group.centers});
    }
    const std::int64_t sets = group.width / read_streams;
    ReductionRuns runs{.data = data,
                       .stride = sets * stride,
                       .length = length,
                       .used = read_streams,
                       .first_state = 0,
                       .state_step = sets,
                       .position = position,
                       .position_step = 0,
                       .states = states,
                       .centers = group.centers};
    const auto starting_at = [&](std::int64_t row) -> const ReductionRuns& {
      runs.data = data + row * stride * input_.element_size;
      runs.first_state = row;
      return runs;
    };
    for (std::int64_t row = 0; row < sets; ++row) pass.fold_runs(pass.reducer, starting_at(row));
    for (std::int64_t row = sets * read_streams; row < group.width; ++row)
      fold_lone_row(pass, starting_at(row), input_.element_size);
  }

  const ReductionPlan& plan_;
  List<ReductionPass> passes_;
  RawOperand input_;
  std::byte* output_;
  Team team_;
  std::int64_t state_size_ = 1;
  bool by_columns_ = false;
  bool joins_rows_ = false;
  /// Whether each leaf is first copied to a buffer.
  bool packed_ = false;
  /// The most results in a group.
  std::int64_t width_ = 1;
  /// The most elements of one result in a leaf of the tree.
  std::int64_t leaf_ = 1;
};

/// What the driver does for a contiguous input that is one leaf of one result, without the cost of planning it.
inline void reduce_short_row(List<ReductionPass> passes, const RawOperand& input, void* output) {
  StackBuffer<2 * host_alignment> state;
  StackBuffer<2 * host_alignment> center;
  ReductionRuns runs{};
  runs.data = input.data;
  runs.length = input.layout->size();
  runs.used = read_streams;
  runs.states = state.bytes;
  runs.centers = center.bytes;
  for (const ReductionPass& pass : passes) {
    pass.start(state.bytes, 1);
    fold_lone_row(pass, runs, input.element_size);
    pass.finish(pass.reducer, state.bytes, center.bytes, 1, runs.length,
                &pass + 1 == passes.end() ? output : center.bytes, 1);
  }
}

TENSPAN_OUTLINED void run_reduction(const ReductionPasses& loops, const void* reducer, ReductionOrder order,
                                    AxisSet axes, const RawOperand& input, void* output, const Layout& output_layout) {
  if (output_layout.size() == 0) return;
  ReductionPass own[most_passes];
  for (int pass = 0; pass < loops.count; ++pass) own[pass] = loops.each[pass];
  own[loops.count - 1].reducer = reducer;
  const List<ReductionPass> passes(own, static_cast<std::size_t>(loops.count));
  constexpr std::int64_t short_row = 1 << 14;
  const std::int64_t count = input.layout->size();
  if (output_layout.size() == 1 && count > 0 && count <= short_row && input.layout->is_contiguous())
    return reduce_short_row(passes, input, output);
  const ReductionPlan plan = plan_reduction(*input.layout, axes, output_layout, order);
  ReductionDriver(plan, order, passes, input, static_cast<std::byte*>(output)).run();
}

}  // namespace tenspan::detail::inline TENSPAN_DRIVERS
