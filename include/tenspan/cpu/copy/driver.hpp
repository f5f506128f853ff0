#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tenspan/cpu/copy/tiles.hpp"
#include "tenspan/cpu/memory/scratch.hpp"

namespace tenspan::detail::inline TENSPAN_DRIVERS {

/// Copies between any two views whose elements have one size.
class Copier {
 public:
  Copier(const RawOperand& target, const RawOperand& source) : target_(target), source_(source), plan_(make_plan()) {}

  void run() const {
    const std::int64_t size = target_.element_size;
    const bool transposed = plan_.kind == LoopKind::transposed;
    const std::int64_t height = std::min(plan_.axes[1].extent, 4 * line / size);
    const bool streaming = transposed && plan_.axes[0].strides[0] == 1 && plan_.axes[0].extent >= 256 && height >= 16 &&
                           target_.layout->size() * size >= streaming_bytes;
    const std::int64_t capacity =
        plan_.kind == LoopKind::rows && plan_.axes[0].extent >= 8 ? task_elements : tile_bytes / size;
    const Tiling tiling(plan_, transposed ? capacity / height / line * line : capacity, capacity, streaming);
    tiling.partition().run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
      for (std::int64_t index = begin; index < end; ++index) {
        if (streaming) {
          stream_tile(tiling[index]);
        } else {
          copy_tile(tiling[index]);
        }
      }
      if (streaming) finish_streaming();
    });
  }

 private:
  static constexpr std::int64_t line = host_alignment;
  static constexpr std::int64_t tile_bytes = 16 << 10;

  [[nodiscard]] LoopPlan make_plan() const {
    const Layout* const layouts[] = {target_.layout, source_.layout};
    LoopPlan plan = plan_loop(target_.layout->shape(), layouts);
    lengthen_second_axis(plan);
    return plan;
  }

  [[nodiscard]] Strided<std::byte> target_of(const Tile& tile) const {
    return {target_.data + tile.offsets[0] * target_.element_size, plan_.axes[1].strides[0], plan_.axes[0].strides[0]};
  }
  [[nodiscard]] Strided<const std::byte> source_of(const Tile& tile) const {
    return {source_.data + tile.offsets[1] * source_.element_size, plan_.axes[1].strides[1], plan_.axes[0].strides[1]};
  }

  void copy_tile(const Tile& tile) const { target_.copy(target_of(tile), source_of(tile), tile.rows, tile.columns); }

  /// Transposes into a buffer, and streams that out. Streaming part of a cache line is very slow, so each row's share
  /// is shifted to begin and end on a line, and the tile reaches that far into the next.
  void stream_tile(const Tile& tile) const {
    const std::int64_t size = target_.element_size;
    const std::int64_t columns = std::min(tile.columns + line / size, plan_.axes[0].extent - tile.first_column);
    StackBuffer<2 * tile_bytes> stage;
    target_.copy({stage.bytes, columns, 1}, source_of(tile), tile.rows, columns);
    const Strided<std::byte> target = target_of(tile);
    const Strided<const std::byte> source = source_of(tile);
    const std::int64_t share = divide_up(columns, tile.rows);
    const auto stream = chosen<StreamLoop>().copy;
    for (std::int64_t row = 0; row < tile.rows; ++row) {
      // The next tile lies below. Its columns are too many for the processor to see them coming.
      for (std::int64_t column = row * share; column < std::min((row + 1) * share, columns); ++column) {
        prefetch_run<CacheLevel::second>(source.data, (column * source.column_stride + tile.rows) * size,
                                         tile.rows * size + 1);
      }
      std::byte* const first = target.data + row * target.row_stride * size;
      const std::int64_t shift = bytes_to_line(first);
      const std::int64_t begin = tile.first_column == 0 ? 0 : shift;
      const std::int64_t end = std::min(tile.columns * size + shift, columns * size);
      if (begin < end) stream(first + begin, stage.bytes + row * columns * size + begin, end - begin);
    }
  }

  RawOperand target_;
  RawOperand source_;
  LoopPlan plan_;
};

/// Whether planning a copy would take longer than making it.
inline bool is_small_matrix(const Layout& layout) { return layout.rank() == 2 && layout.size() <= 4096; }

template <class Byte>
Strided<Byte> as_matrix(const RawOperand& operand) {
  return {operand.data, operand.layout->strides()[0], operand.layout->strides()[1]};
}

TENSPAN_OUTLINED void copy_elements(const RawOperand& target, const RawOperand& source) {
  const Layout& layout = *target.layout;
  if (layout.size() == 0 || target.data == source.data) return;
  const bool flat =
      layout.is_contiguous() &&
      (source.layout == nullptr || (source.layout->is_contiguous() && source.layout->size() == layout.size()));
  if (flat && layout.size() < fewest_for_threads) {
    return target.copy({target.data, 0, 1}, {source.data, 0, source.layout != nullptr ? 1 : 0}, 1, layout.size());
  }
  if (is_small_matrix(layout) && source.layout != nullptr && source.layout->shape() == layout.shape())
    return target.copy(as_matrix<std::byte>(target), as_matrix<const std::byte>(source), layout.shape()[0],
                       layout.shape()[1]);
  Copier(target, source).run();
}

/// Makes each true bool a 1, whatever byte it was copied as.
TENSPAN_OUTLINED void clean_bools(bool* flags, const Layout& layout) {
  const Layout* const layouts[] = {&layout};
  const LoopPlan plan = plan_loop(layout.shape(), layouts);
  const std::int64_t stride = plan.axes[0].strides[0];
  for_each_row(plan, [&](const std::int64_t* offsets) {
    bool* const row = flags + offsets[0];
    const auto clean = [&]<class V>(V, std::int64_t at) {
      store(reinterpret_cast<std::uint8_t*>(row + at), load<V>(row + at));
    };
    if (stride == 1) return for_each_vector<Batch<std::uint8_t>>(plan.axes[0].extent, clean);
    for (std::int64_t column = 0; column < plan.axes[0].extent; ++column) clean(std::uint8_t{}, column * stride);
  });
}

}  // namespace tenspan::detail::inline TENSPAN_DRIVERS
