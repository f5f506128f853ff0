#pragma once

#include <algorithm>
#include <cstdint>

#include "tenspan/cpu/blocks/loops.hpp"
#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// A row-major input as paired.inl reads it, in parts of `step` inputs.
template <class T>
class BalancedRows {
 public:
  BalancedRows(const char* op, const T* input, std::int64_t rows, std::int64_t inputs, std::int64_t step)
      : height_(round_up(rows, paired_rows)),
        inputs_(inputs),
        step_(step),
        groups_(op, height_ * round_up(inputs, paired_group)),
        balances_(op, height_ * divide_up(inputs, step)) {
    const auto balance = chosen<BlockWeightLoops<T>>().balance_row;
    Partition(height_ / paired_rows, paired_rows * inputs).run([&](std::int64_t begin, std::int64_t end, std::int64_t) {
      for (std::int64_t row = begin * paired_rows; row < end * paired_rows; ++row) {
        // The last row also fills up its tile.
        const T* const source = input + std::min(row, rows - 1) * inputs;
        for (std::int64_t first = 0; first < inputs; first += step)
          *balances(row, first) = balance(source + first, std::min(step, inputs - first), groups(row, first));
      }
    });
  }

  [[nodiscard]] T* groups(std::int64_t row, std::int64_t first) const {
    const std::int64_t count = round_up(std::min(step_, inputs_ - first), paired_group);
    const std::int64_t within = row % paired_rows;
    return groups_.data() + first * height_ + (row - within) * count + within * paired_group;
  }

  [[nodiscard]] BalancedRow* balances(std::int64_t row, std::int64_t first) const {
    return balances_.data() + first / step_ * height_ + row;
  }

 private:
  std::int64_t height_;
  std::int64_t inputs_;
  std::int64_t step_;
  Workspace<T> groups_;
  Workspace<BalancedRow> balances_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
