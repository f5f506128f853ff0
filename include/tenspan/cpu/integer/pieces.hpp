#pragma once

// Cuts an elementwise loop into pieces in which every operand is contiguous, by copying those that are not.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tenspan/core/function_ref.hpp"
#include "tenspan/core/loop_plan.hpp"
#include "tenspan/core/overlap.hpp"
#include "tenspan/cpu/copy/block_copy.hpp"
#include "tenspan/cpu/memory/scratch.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// The addresses of a piece's operands.
struct Piece {
  template <class T>
  [[nodiscard]] T* operand(int index) const {
    return reinterpret_cast<T*>(data[index]);
  }

  std::byte* data[4];
  std::int64_t count;
};

class Pieces {
 public:
  /// Up to four operands, of elements of 1, 2 or 4 bytes, which broadcast to the shape of the first.
  template <class First, class... More>
  explicit Pieces(const TensorSpan<First>& first, const TensorSpan<const More>&... more)
      : Pieces(!std::is_const_v<First>, {RawView{first.data(), &first.layout(), sizeof(First)},
                                         RawView{more.data(), &more.layout(), sizeof(More)}...}) {}

  /// `visit` writes the first operand, unless that is const.
  void each(FunctionRef<void(const Piece&)> visit) const {
    if (is_empty_) return;
    const std::int64_t across = divide_up(plan_.axes[0].extent, columns_);
    const std::int64_t down = divide_up(plan_.axes[1].extent, rows_);
    const Partition partition(across * down * plan_.count_from(2), rows_ * columns_ / 2);
    partition.run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
      Copy copies[4];
      for (std::int64_t index = begin; index < end; ++index) {
        Tile tile{index / across % down * rows_, index % across * columns_};
        tile.rows = std::min(rows_, plan_.axes[1].extent - tile.row);
        tile.columns = std::min(columns_, plan_.axes[0].extent - tile.column);
        plan_.locate(2, index / across / down, tile.offsets);
        run_tile(tile, copies, visit);
      }
    });
  }

 private:
  static constexpr std::int64_t most_elements = 2048;

  struct Tile {
    std::int64_t row;
    std::int64_t column;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t offsets[max_operands]{};
  };

  /// It remembers what it holds, which for a broadcast operand is often what the next piece needs.
  struct Copy {
    StackBuffer<4 * most_elements> buffer;
    const std::byte* source = nullptr;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
  };

  [[gnu::noinline]] Pieces(bool writes, List<RawView> operands)
      : writes_(writes), is_empty_(operands[0].layout->size() == 0) {
    if (is_empty_) return;
    const Layout* layouts[4]{};
    for (std::size_t index = 0; index < operands.size(); ++index) {
      layouts[index] = operands[index].layout;
      data_[index] = static_cast<std::byte*>(const_cast<void*>(operands[index].data));
      sizes_[index] = operands[index].element_size;
    }
    plan_ = plan_loop(layouts[0]->shape(), {layouts, operands.size()});
    columns_ = std::min(plan_.axes[0].extent, plan_.kind == LoopKind::transposed ? 64 : most_elements);
    rows_ = std::min(plan_.axes[1].extent, most_elements / columns_);
  }

  void run_tile(const Tile& tile, Copy* copies, FunctionRef<void(const Piece&)> visit) const {
    Piece piece{{}, tile.rows * tile.columns};
    for (int index = 0; index < plan_.operands; ++index) {
      const Strided<std::byte> part = part_of(tile, index);
      const bool is_dense = part.column_stride == 1 && (tile.rows == 1 || part.row_stride == tile.columns);
      Copy& copy = copies[index];
      piece.data[index] = is_dense ? part.data : copy.buffer.bytes;
      const bool is_held = copy.source == part.data && copy.rows >= tile.rows && copy.columns == tile.columns;
      if (is_dense || is_held || (index == 0 && writes_)) continue;
      copier(index)({copy.buffer.bytes, tile.columns, 1}, part.read_only(), tile.rows, tile.columns);
      copy.source = part.data, copy.rows = tile.rows, copy.columns = tile.columns;
    }
    visit(piece);
    if (writes_ && piece.data[0] == copies[0].buffer.bytes)
      copier(0)(part_of(tile, 0), {piece.data[0], tile.columns, 1}, tile.rows, tile.columns);
  }

  /// Its strides count elements.
  [[nodiscard]] Strided<std::byte> part_of(const Tile& tile, int index) const {
    const std::int64_t row_stride = plan_.axes[1].strides[index];
    const std::int64_t column_stride = plan_.axes[0].strides[index];
    const std::int64_t offset = tile.offsets[index] + tile.row * row_stride + tile.column * column_stride;
    return {data_[index] + offset * sizes_[index], row_stride, column_stride};
  }

  [[nodiscard]] BlockCopy copier(int index) const {
    return sizes_[index] == 1   ? chosen<CopyLoop<1>>().copy
           : sizes_[index] == 2 ? chosen<CopyLoop<2>>().copy
                                : chosen<CopyLoop<4>>().copy;
  }

  bool writes_;
  bool is_empty_;
  std::byte* data_[4]{};
  std::int64_t sizes_[4]{};
  LoopPlan plan_;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
