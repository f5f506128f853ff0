#pragma once

// Runs any elementwise loop over any views. The typed part is one loop over a contiguous row; this part, which is not
// a template, packs whatever is strided, transposed or too short into tiles on the stack.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "tenspan/core/list.hpp"
#include "tenspan/cpu/copy/tiles.hpp"
#include "tenspan/cpu/elementwise/row.hpp"
#include "tenspan/cpu/memory/scratch.hpp"

namespace tenspan::detail::inline TENSPAN_DRIVERS {

/// Runs a row that is shorter than the loop allows, on copies that are padded with zeros.
TENSPAN_OUTLINED void run_padded(const RowLoop& loop, Row& row, List<std::int64_t> element_sizes) {
  constexpr std::size_t widest_batch = 4 * host_alignment;
  StackBuffer<widest_batch> copies[max_operands];
  const std::int64_t count = std::exchange(row.count, loop.shortest);
  std::byte* const target = std::exchange(row.data[0], copies[0].bytes);
  for (std::size_t operand = 1; operand < element_sizes.size(); ++operand) {
    if (((row.constants >> operand) & 1U) != 0) continue;
    for (std::int64_t at = 0; at < loop.shortest * element_sizes[operand]; at += std::int64_t{host_alignment})
      std::memset(copies[operand].bytes + at, 0, host_alignment);
    std::memcpy(copies[operand].bytes, row.data[operand], static_cast<std::size_t>(count * element_sizes[operand]));
    row.data[operand] = copies[operand].bytes;
  }
  loop.run(loop.function, row);
  std::memcpy(target, copies[0].bytes, static_cast<std::size_t>(count * element_sizes[0]));
}

/// Fills `total` bytes with copies of the first `filled`.
inline void repeat_bytes(std::byte* bytes, std::int64_t filled, std::int64_t total) {
  for (; filled < total; filled *= 2)
    std::memcpy(bytes + filled, bytes, static_cast<std::size_t>(std::min(filled, total - filled)));
}

class ElementwiseDriver {
 public:
  ElementwiseDriver(const RowLoop& loop, List<RawOperand> operands)
      : loop_(loop),
        operands_(operands),
        plan_(make_plan()),
        narrow_(std::max(loop.shortest, shortest_worth_a_call())) {
    std::int64_t element_bytes = 0;
    bool in_place = false;
    for (const RawOperand& operand : operands) {
      element_bytes += operand.element_size;
      in_place = in_place || (&operand != operands.begin() && operand.data == operands[0].data);
    }
    capacity_ = buffer_bytes / element_bytes / 64 * 64;
    direct_ = plan_.kind == LoopKind::rows && plan_.axes[0].extent >= narrow_;
    streaming_ = !in_place && operands[0].layout->size() * operands[0].element_size >= streaming_bytes;
  }

  void run() const {
    const std::int64_t capacity = direct_ ? task_elements : capacity_;
    const std::int64_t height =
        plan_.kind == LoopKind::transposed ? std::min<std::int64_t>(plan_.axes[1].extent, 32) : 1;
    const Tiling tiling(plan_, std::max<std::int64_t>(capacity / height / 16 * 16, 16), capacity);
    tiling.partition(loop_.cost).run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
      Workspace workspace;
      for (std::int64_t index = begin; index < end; ++index) run_tile(tiling[index], workspace);
      if (streaming_) finish_streaming();
    });
  }

 private:
  static constexpr std::int64_t buffer_bytes = 24 << 10;

  /// What an input's buffer holds, so that a broadcast row is packed once and not once for every tile.
  struct Packed {
    const std::byte* source = nullptr;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    bool operator==(const Packed&) const = default;
  };

  struct Workspace {
    StackBuffer<buffer_bytes> buffer;
    Packed packed[max_operands];
  };

  [[nodiscard]] LoopPlan make_plan() const {
    const Layout* layouts[max_operands]{};
    for (std::size_t operand = 0; operand < operands_.size(); ++operand) layouts[operand] = operands_[operand].layout;
    LoopPlan plan = plan_loop(layouts[0]->shape(), List(layouts, operands_.size()));
    lengthen_second_axis(plan);
    return plan;
  }

  /// Joining rows costs next to nothing where those of each operand follow on, or are all one that is packed once. It
  /// costs little where each repeats one value.
  [[nodiscard]] std::int64_t shortest_worth_a_call() const {
    std::int64_t shortest = plan_.axes[1].extent < 32 ? 24 : 256;
    for (int operand = 0; operand < plan_.operands; ++operand) {
      const std::int64_t step = plan_.axes[1].strides[operand];
      if (step == 0 || step == plan_.axes[0].extent) continue;
      shortest = std::min<std::int64_t>(shortest, plan_.axes[0].strides[operand] == 0 ? 112 : 24);
    }
    return shortest;
  }

  [[nodiscard, gnu::noinline]] Strided<std::byte> block_of(const Tile& tile, std::size_t operand) const {
    return {operands_[operand].data + tile.offsets[operand] * operands_[operand].element_size,
            tile.rows > 1 ? plan_.axes[1].strides[operand] : 0, plan_.axes[0].strides[operand]};
  }

  /// A narrow tile is run as one row, and one that is still too short is padded with copies of its first element.
  void run_tile(const Tile& tile, Workspace& workspace) const {
    const bool flat = tile.columns < narrow_;
    const std::int64_t count = flat ? tile.rows * tile.columns : tile.columns;
    Row row{{}, 0, false, std::max(count, loop_.shortest)};
    std::int64_t row_bytes[max_operands]{};
    std::byte* buffer = workspace.buffer.bytes;
    for (std::size_t operand = 0; operand < operands_.size(); ++operand) {
      Strided<std::byte> block = block_of(tile, operand);
      const bool joins_up = !flat || tile.rows == 1 || block.row_stride == block.column_stride * tile.columns;
      if (operand > 0 && block.column_stride == 0 && joins_up) {
        row.constants |= 1U << operand;
      } else if (block.column_stride != 1 || !joins_up || count < row.count) {
        if (operand > 0) pack(operands_[operand], block, tile, buffer, workspace.packed[operand]);
        block = {buffer, tile.columns, 1};
      }
      row.data[operand] = block.data;
      row_bytes[operand] = block.row_stride * operands_[operand].element_size;
      buffer += capacity_ * operands_[operand].element_size;
    }
    const bool buffered_output = row.data[0] == workspace.buffer.bytes;
    for (std::int64_t done = 0; done < (flat ? 1 : tile.rows); ++done) {
      for (std::size_t operand = 0; done > 0 && operand < operands_.size(); ++operand) {
        row.data[operand] += row_bytes[operand];
      }
      if (streaming_ && !buffered_output && count >= 1024) {
        run_streaming(row);
      } else {
        loop_.run(loop_.function, row);
      }
    }
    if (buffered_output) {
      operands_[0].copy(block_of(tile, 0), {workspace.buffer.bytes, tile.columns, 1}, tile.rows, tile.columns);
    }
  }

  void pack(const RawOperand& operand, Strided<std::byte> block, const Tile& tile, std::byte* buffer,
            Packed& packed) const {
    const Packed wanted{block.data, tile.rows, tile.columns};
    if (std::exchange(packed, wanted) == wanted) return;
    const std::int64_t distinct_rows = block.row_stride == 0 ? 1 : tile.rows;
    operand.copy({buffer, tile.columns, 1}, {block.data, block.row_stride, block.column_stride}, distinct_rows,
                 tile.columns);
    const std::int64_t count = tile.rows * tile.columns;
    repeat_bytes(buffer, distinct_rows * tile.columns * operand.element_size, count * operand.element_size);
    if (count < loop_.shortest) {
      operand.copy({buffer + count * operand.element_size, 0, 1}, {block.data, 0, 0}, 1, loop_.shortest - count);
    }
  }

  /// Runs a row's start as usual, up to a cache line boundary, and streams the rest.
  void run_streaming(Row row) const {
    const std::int64_t gap = bytes_to_line(row.data[0]);
    if (gap % operands_[0].element_size != 0) return loop_.run(loop_.function, row);
    if (gap > 0) {
      const std::int64_t head = gap / operands_[0].element_size + round_up(loop_.shortest, 64);
      const std::int64_t rest = std::exchange(row.count, head) - head;
      loop_.run(loop_.function, row);
      for (std::size_t operand = 0; operand < operands_.size(); ++operand) {
        if (((row.constants >> operand) & 1U) == 0) row.data[operand] += head * operands_[operand].element_size;
      }
      row.count = rest;
    }
    row.streaming = true;
    loop_.run(loop_.function, row);
  }

  RowLoop loop_;
  List<RawOperand> operands_;
  LoopPlan plan_;
  /// Rows shorter than this are joined.
  std::int64_t narrow_;
  /// The elements of each operand that the buffer holds.
  std::int64_t capacity_ = 0;
  /// Whether the loop can run on the operands where they lie.
  bool direct_ = false;
  bool streaming_ = false;
};

TENSPAN_OUTLINED void run_elementwise(const RowLoop& loop, List<RawOperand> operands) {
  if (operands[0].layout->size() > 0) ElementwiseDriver(loop, operands).run();
}

}  // namespace tenspan::detail::inline TENSPAN_DRIVERS
