#pragma once

// Loops over indices, or over a sparse matrix's lines or entries, for functors that every backend shares.

#include <algorithm>
#include <cstdint>

#include "tenspan/core/compressed_span.hpp"
#include "tenspan/core/space.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// A place between two entries.
struct Cut {
  std::int64_t line;
  std::int64_t position;
};

/// A matrix, cut into tasks of about equal work by its entries alone. Only a line that is longer than a task is cut.
template <class Index>
class LinePartition {
 public:
  /// `cost` is each entry's, in cheap element operations.
  LinePartition(const Lines<Index>& lines, std::int64_t cost)
      : lines_(lines),
        grain_(std::max({task_elements / cost, divide_up(steps(), most_tasks), least_grain})),
        tasks_(divide_up(steps(), grain_)),
        team_(tasks_ > 1 && steps() >= fewest_for_threads / cost) {}

  [[nodiscard]] std::int64_t tasks() const { return tasks_; }
  [[nodiscard]] std::int64_t members() const { return std::min(team_.size(), tasks_); }

  /// Where a task begins, and the one before it ends.
  [[nodiscard]] Cut cut(std::int64_t task) const {
    if (task == tasks_) return {lines_.count, lines_.entries};
    const std::int64_t step = task * grain_;
    std::int64_t line = 0;
    for (std::int64_t open = lines_.count; open > 1; open -= open / 2) {
      if (lines_.offsets[line + open / 2] + line + open / 2 <= step) line += open / 2;
    }
    const std::int64_t start = lines_.offsets[line];
    return {line, lines_.offsets[line + 1] - start > grain_ ? step - line : start};
  }

  /// Calls `body(task, from, to, member)` for each task.
  void run(FunctionRef<void(std::int64_t, Cut, Cut, std::int64_t)> body) const {
    team_.run(tasks_, [&](std::int64_t task, std::int64_t member) { body(task, cut(task), cut(task + 1), member); });
  }

 private:
  static constexpr std::int64_t most_tasks = 256;
  static constexpr std::int64_t least_grain = 64;

  /// Ending a line is a step too, so that a run of empty ones is shared out.
  [[nodiscard]] std::int64_t steps() const { return lines_.entries + lines_.count; }

  Lines<Index> lines_;
  std::int64_t grain_;
  std::int64_t tasks_;
  Team team_;
};

/// Calls `function(index)` for each index below `count`, in no order.
template <class Function>
void each_index_kernel(Cpu /*backend*/, int /*device*/, std::int64_t count, const Function& function) {
  if constexpr (TENSPAN_HOST_PASS) {
    Partition(count, 2).run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
      for (const Function own = function; begin < end; ++begin) own(begin);
    });
  }
}

/// Calls `function(line)` for each line, in no order.
template <class Index, class Function>
void each_line_kernel(Cpu /*backend*/, const Lines<Index>& lines, const Function& function) {
  if constexpr (TENSPAN_HOST_PASS) {
    LinePartition(lines, 4).run([&](std::int64_t /*task*/, Cut from, Cut to, std::int64_t /*member*/) {
      for (const Function own = function; from.line < to.line; ++from.line) own(from.line);
    });
  }
}

/// Calls `function(line, position)` for each entry, in no order.
template <class Index, class Function>
void each_entry_kernel(Cpu /*backend*/, const Lines<Index>& lines, const Function& function) {
  if constexpr (TENSPAN_HOST_PASS) {
    LinePartition(lines, 2).run([&](std::int64_t /*task*/, Cut from, Cut to, std::int64_t /*member*/) {
      for (const Function own = function; from.position < to.position; ++from.line) {
        const std::int64_t end = std::min<std::int64_t>(lines.offsets[from.line + 1], to.position);
        for (; from.position < end; ++from.position) own(from.line, from.position);
      }
    });
  }
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
