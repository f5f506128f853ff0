#pragma once

// Weights in blocks, in the order in which their loops read them.

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "tenspan/cpu/blocks/levels.hpp"
#include "tenspan/cpu/blocks/loops.hpp"
#include "tenspan/cpu/layers/panels.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// What `nn::BlockWeights` has, checked, and with its real numbers in `T`. The levels are contiguous.
template <class T>
struct BlockMatrix {
  std::int64_t inputs;
  std::int64_t bits;
  TensorSpan<const std::uint8_t> levels;
  TensorSpan<const T> scales;
  TensorSpan<const std::uint8_t> whole_zeros;
  TensorSpan<const T> real_zeros;
};

template <class T>
class BlockPanels {
 public:
  [[gnu::noinline]] BlockPanels(const char* op, const BlockMatrix<T>& matrix, const TensorSpan<const T>& bias)
      : inputs(matrix.inputs),
        outputs(matrix.levels.extent(0)),
        bits(matrix.bits),
        block(matrix.levels.extent(2) * (8 / bits)),
        blocks(matrix.levels.extent(1)),
        run(block % RoundedRun::longest == 0 ? RoundedRun::longest : 16),
        depth(round_up(inputs, run)),
        width(panel_columns<T>()),
        words_(room<std::uint32_t>(op, words_in_column())),
        scales_(room<T>(op, blocks)),
        whole_zeros_(room<std::uint8_t>(op, matrix.whole_zeros.empty() ? 0 : blocks)),
        real_zeros_(room<T>(op, matrix.real_zeros.empty() ? 0 : blocks)),
        bias_(packed_bias(op, bias, round_up(outputs, width))) {
    Partition(depth > 0 ? divide_up(outputs, width) : 0, width * words_in_column())
        .run([&](std::int64_t first, std::int64_t end, std::int64_t /*member*/) {
          // The last output also fills up its panel.
          for (std::int64_t column = first * width; column < end * width; ++column)
            pack(matrix, std::min(column, outputs - 1), column);
        });
  }

  [[nodiscard]] bool has_zeros() const { return !whole_zeros_.empty() || !real_zeros_.empty(); }

  /// The panel that starts at a column.
  [[nodiscard]] BlockPanel at(std::int64_t column) const {
    return {.words = words_.data() + column * words_in_column(),
            .scales = scales_.data() + column * blocks,
            .whole_zeros = whole_zeros_.empty() ? nullptr : whole_zeros_.data() + column * blocks,
            .real_zeros = real_zeros_.empty() ? nullptr : real_zeros_.data() + column * blocks,
            .bias = bias_.data() + column,
            .depth = depth,
            .block = block,
            .run = run};
  }

  std::int64_t inputs;
  std::int64_t outputs;
  std::int64_t bits;
  std::int64_t block;
  std::int64_t blocks;
  std::int64_t run;
  std::int64_t depth;
  std::int64_t width;

 private:
  [[nodiscard]] std::int64_t words_in_column() const { return depth / (32 / bits); }

  template <class Element>
  [[nodiscard]] Tensor<Element> room(const char* op, std::int64_t rows) const {
    return allocate_tensor<Element, Host>(op, {checked_multiply(op, rows, round_up(outputs, width))}, default_device);
  }

  /// Moves a word's first four nibbles to the low halves of its bytes, and the others to the high halves.
  static std::uint32_t interleaved(std::uint32_t word) {
    const auto exchange = [&](std::uint32_t mask, int distance) {
      const std::uint32_t differing = (word ^ (word >> distance)) & mask;
      word ^= differing | (differing << distance);
    };
    exchange(0x0000ff00, 8);
    exchange(0x00f000f0, 4);
    return word;
  }

  void pack(const BlockMatrix<T>& matrix, std::int64_t output, std::int64_t column) const {
    const std::int64_t lane = column % width;
    const std::uint8_t* const levels = matrix.levels.data() + output * blocks * matrix.levels.extent(2);
    std::uint32_t* const words = words_.data() + (column - lane) * words_in_column() + lane;
    for (std::int64_t index = 0, count = words_in_column(); index < count; ++index) {
      std::uint32_t word = 0;
      std::memcpy(&word, levels + index * word_bytes, sizeof(word));
      words[index * width] = bits == 4 ? interleaved(word) : word;
    }
    const auto row_of = [&](const auto& span) { return span.data() + output * span.stride(0); };
    for (std::int64_t index = 0; index < blocks; ++index) {
      const std::int64_t place = (column - lane) * blocks + index * width + lane;
      scales_.data()[place] = row_of(matrix.scales)[index * matrix.scales.stride(1)];
      if (!whole_zeros_.empty())
        whole_zeros_.data()[place] = level_at(row_of(matrix.whole_zeros), matrix.whole_zeros.stride(1), bits, index);
      if (!real_zeros_.empty())
        real_zeros_.data()[place] = row_of(matrix.real_zeros)[index * matrix.real_zeros.stride(1)];
    }
  }

  Tensor<std::uint32_t> words_;
  Tensor<T> scales_;
  Tensor<std::uint8_t> whole_zeros_;
  Tensor<T> real_zeros_;
  Tensor<T> bias_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
