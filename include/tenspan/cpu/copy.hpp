#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tenspan/cpu/scratch.hpp"
#include "tenspan/cpu/tiles.hpp"

namespace tenspan::detail::inline TENSPAN_ISA {

/// Copies bytes, writing each whole cache line past the caches.
inline void stream_copy(std::byte* target, const std::byte* source, std::int64_t bytes) {
  constexpr std::int64_t line = host_alignment;
  constexpr std::int64_t step = sizeof(Register<std::uint64_t>);
  const auto head = std::min(bytes, static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(target) % line));
  const std::int64_t end = head + (bytes - head) / line * line;
  if (head > 0) std::memcpy(target, source, static_cast<std::size_t>(head));
  for (std::int64_t at = head; at < end; at += step) stream_bytes(target + at, load_bytes<std::uint64_t>(source + at));
  if (end < bytes) std::memcpy(target + end, source + end, static_cast<std::size_t>(bytes - end));
}

/// Copies between any two views whose elements have one size.
class Copier {
 public:
  Copier(const RawOperand& target, const RawOperand& source) : target_(target), source_(source), plan_(make_plan()) {}

  void run() const {
    const bool staged = plan_.kind == LoopKind::transposed && plan_.axes[0].strides[0] == 1 &&
                        std::min(plan_.axes[0].extent, plan_.axes[1].extent) >= 16;
    const std::int64_t size = target_.element_size;
    const bool streaming = target_.layout->size() * size >= streaming_bytes;
    const std::int64_t capacity =
        plan_.kind == LoopKind::rows && plan_.axes[0].extent >= 8 ? task_elements : stage_bytes / size;
    const std::int64_t height = std::min(plan_.axes[1].extent, std::int64_t{64});
    const Tiling tiling(plan_, plan_.kind == LoopKind::transposed ? capacity / height / 16 * 16 : capacity, capacity);
    tiling.partition().run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
      for (std::int64_t index = begin; index < end; ++index) {
        staged ? copy_staged(tiling[index], streaming) : copy_direct(tiling[index]);
      }
      if (streaming) finish_streaming();
    });
  }

 private:
  static constexpr std::int64_t stage_bytes = 16 << 10;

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

  void copy_direct(const Tile& tile) const { target_.copy(target_of(tile), source_of(tile), tile.rows, tile.columns); }

  /// Rows a power of two apart fall in one cache set and evict each other. Through a buffer, each line of the source
  /// and of the target is finished in one visit.
  void copy_staged(const Tile& tile, bool streaming) const {
    StackBuffer<stage_bytes> stage;
    target_.copy({stage.bytes, tile.columns, 1}, source_of(tile), tile.rows, tile.columns);
    const Strided<std::byte> target = target_of(tile);
    if (!streaming) return target_.copy(target, {stage.bytes, tile.columns, 1}, tile.rows, tile.columns);
    const std::int64_t size = target_.element_size;
    for (std::int64_t row = 0; row < tile.rows; ++row) {
      stream_copy(target.data + row * target.row_stride * size, stage.bytes + row * tile.columns * size,
                  tile.columns * size);
    }
  }

  RawOperand target_;
  RawOperand source_;
  LoopPlan plan_;
};

[[gnu::noinline]] inline void copy_elements(const RawOperand& target, const RawOperand& source) {
  const Layout& layout = *target.layout;
  if (layout.size() == 0 || target.data == source.data) return;
  const bool flat =
      layout.is_contiguous() &&
      (source.layout == nullptr || (source.layout->is_contiguous() && source.layout->size() == layout.size()));
  if (flat && layout.size() < fewest_for_threads) {
    return target.copy({target.data, 0, 1}, {source.data, 0, source.layout != nullptr ? 1 : 0}, 1, layout.size());
  }
  Copier(target, source).run();
}

/// Copies a span or a constant, broadcast to the target. The two are apart, or the very same view.
template <class T, class S, class Source>
void copy_kernel(Cpu /*backend*/, const TensorSpan<T, S>& target, const Source& source) {
  copy_elements(raw_operand(target), raw_operand(source));
}

/// Copies between two spaces that the processor can address.
template <class T, class To, class From>
void transfer_kernel(Cpu /*to*/, Cpu /*from*/, const TensorSpan<T, To>& target,
                     const TensorSpan<const T, From>& source) {
  copy_elements(raw_operand(target), raw_operand(source));
}

}  // namespace tenspan::detail::inline TENSPAN_ISA
