#pragma once

// Weights of 4 or 8 bits, with a scale for each block of inputs.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "tenspan/cpu/blocks/levels.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/nn/operands.hpp"

namespace tenspan::nn {

/// A host matrix of `(outputs, inputs)`, each of whose weights is `(level - zero point) * scale`. It lies as ONNX
/// Runtime's `MatMulNBits` has it.
template <class T>
struct BlockWeights {
  /// The last block may have fewer than the others.
  std::int64_t inputs = 0;
  /// 4 or 8. Of two 4-bit numbers, the first is the low half of their byte.
  std::int64_t bits = 4;
  /// `(outputs, blocks, bytes of a block)`. A block has a multiple of 16 levels.
  Tensor<const std::uint8_t> levels{};
  /// `(outputs, blocks)`.
  Tensor<const T> scales{};
  /// `(outputs, bytes)`, with a level for each block. With none of either kind, they are all 8, or 128.
  Tensor<const std::uint8_t> zero_points{};
  /// `(outputs, blocks)`, in place of those.
  Tensor<const T> real_zero_points{};
};

/// The settings of `quantize_blocks`.
struct BlockOptions {
  /// 4 or 8.
  std::int64_t bits = 4;
  /// How many inputs share a scale: a multiple of 16.
  std::int64_t block = 32;
  /// Whether each block has a zero point, so that its levels span just its own values and zero.
  bool zero_points = false;
};

}  // namespace tenspan::nn

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class T>
consteval bool blocks_take() {
  static_assert(OneOf<T, float, float16, bfloat16>,
                "weights in blocks need float, float16 or bfloat16 elements: convert with astype<float>");
  return true;
}

inline void check_bits(const char* op, std::int64_t bits) {
  if (bits != 4 && bits != 8) fail<ValueError>("{}: a level has {} bits, not 4 or 8", op, bits);
}

inline void check_block(const char* op, std::int64_t block) {
  if (block < 1 || block % 16 != 0) fail<ValueError>("{}: a block has {} inputs, not a multiple of 16", op, block);
}

/// Gives the inputs in a block.
template <class T>
std::int64_t checked_block(const char* op, const nn::BlockWeights<T>& weights) {
  check_bits(op, weights.bits);
  const Shape& shape = weights.levels.shape();
  if (shape.size() != 3) fail<ShapeError>("{}: the levels have shape {}, not (outputs, blocks, bytes)", op, shape);
  const std::int64_t block = checked_multiply(op, shape[2], 8 / weights.bits);
  check_block(op, block);
  const std::int64_t room = checked_multiply(op, shape[1], block);
  if (weights.inputs < 0 || weights.inputs > room || weights.inputs <= room - block)
    fail<ShapeError>("{}: {} inputs do not make {} blocks of {}", op, weights.inputs, shape[1], block);
  check_shape(op, "the tensor of scales", weights.scales.shape(), {shape[0], shape[1]});
  check_optional(op, "the tensor of zero points", weights.zero_points.tensor_span(),
                 {shape[0], divide_up(shape[1], 8 / weights.bits)}, weights.levels.device());
  check_optional(op, "the tensor of zero points", weights.real_zero_points.tensor_span(), {shape[0], shape[1]},
                 weights.levels.device());
  if (!is_left_out(weights.zero_points.shape()) && !is_left_out(weights.real_zero_points.shape()))
    fail<ValueError>("{}: the weights have both whole and real zero points", op);
  return block;
}

/// How one block's weights become levels.
template <class T>
class BlockGrid {
 public:
  BlockGrid(const char* op, const float* weights, std::int64_t count, const nn::BlockOptions& options)
      : top_((1 << options.bits) - 1), zero_(1 << (options.bits - 1)) {
    double lowest = 0;
    double highest = 0;
    for (std::int64_t index = 0; index < count; ++index) {
      if (!std::isfinite(weights[index])) fail<ValueError>("{}: a weight is {}", op, weights[index]);
      lowest = std::min<double>(lowest, weights[index]);
      highest = std::max<double>(highest, weights[index]);
    }
    // The lowest level lies one step farther from the middle than the highest, so it gets the largest weight.
    const double step =
        options.zero_points ? (highest - lowest) / top_ : (highest > -lowest ? highest : lowest) / -zero_;
    scale_ = static_cast<T>(static_cast<float>(step));
    if (options.zero_points) zero_ = std::min(steps(-lowest), top_);
  }

  [[nodiscard]] T scale() const { return scale_; }
  [[nodiscard]] int zero() const { return zero_; }
  [[nodiscard]] int level(float weight) const { return std::clamp(steps(weight) + zero_, 0, top_); }

 private:
  [[nodiscard]] int steps(double size) const {
    const double step = static_cast<float>(scale_);
    return step != 0 ? static_cast<int>(std::lrint(size / step)) : 0;
  }

  int top_;
  int zero_;
  T scale_;
};

inline Tensor<std::uint8_t> zeroed_levels(const char* op, const Shape& shape) {
  Tensor<std::uint8_t> levels = allocate_tensor<std::uint8_t, Host>(op, shape, default_device);
  std::fill_n(levels.data(), levels.size(), std::uint8_t{0});
  return levels;
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD

namespace tenspan::nn::inline TENSPAN_BUILD {

/// Rounds a host weight of `(outputs, inputs)` to the nearest levels. Throws ValueError if any of it is not finite.
template <DenseOperand A>
BlockWeights<element_t<A>> quantize_blocks(const A& weight, const BlockOptions& options = {}) {
  using T = element_t<A>;
  static_assert(detail::blocks_take<T>());
  constexpr const char* op = "quantize_blocks";
  const auto& given = detail::checked_span<T, Host>(weight);
  if (given.rank() != 2)
    detail::fail<ShapeError>("{}: the weight has shape {}, not (outputs, inputs)", op, given.shape());
  detail::check_bits(op, options.bits);
  detail::check_block(op, options.block);
  const std::int64_t outputs = given.extent(0);
  const std::int64_t inputs = given.extent(1);
  const std::int64_t blocks = detail::divide_up(inputs, options.block);
  const std::int64_t block_bytes = options.block / (8 / options.bits);
  const std::int64_t zero_bytes = detail::divide_up(blocks, 8 / options.bits);
  const auto levels = detail::zeroed_levels(op, {outputs, blocks, block_bytes});
  const auto zeros = detail::zeroed_levels(op, options.zero_points ? Shape{outputs, zero_bytes} : Shape{0});
  const auto scales = detail::allocate_tensor<T, Host>(op, {outputs, blocks}, detail::default_device);
  const detail::Readable<T, Host> source(op, given, true);
  const auto quantize_row = [&](std::int64_t output) {
    for (std::int64_t block = 0; block < blocks; ++block) {
      const float* const weights = source.span().data() + output * inputs + block * options.block;
      const std::int64_t count = std::min(options.block, inputs - block * options.block);
      const detail::BlockGrid<T> grid(op, weights, count, options);
      scales.data()[output * blocks + block] = grid.scale();
      if (options.zero_points) detail::set_level(zeros.data() + output * zero_bytes, options.bits, block, grid.zero());
      std::uint8_t* const target = levels.data() + (output * blocks + block) * block_bytes;
      for (std::int64_t index = 0; index < count; ++index)
        detail::set_level(target, options.bits, index, grid.level(weights[index]));
    }
  };
  detail::Partition(blocks > 0 ? outputs : 0, inputs).run([&](std::int64_t output, std::int64_t end, std::int64_t) {
    while (output < end) quantize_row(output++);
  });
  return {.inputs = inputs, .bits = options.bits, .levels = levels, .scales = scales, .zero_points = zeros};
}

/// The matrix of `(outputs, inputs)` that the weights stand for.
template <class T>
Tensor<T> dequantize_blocks(const BlockWeights<T>& weights) {
  static_assert(detail::blocks_take<T>());
  constexpr const char* op = "dequantize_blocks";
  const std::int64_t length = detail::checked_block(op, weights);
  const std::int64_t inputs = weights.inputs;
  auto result = detail::allocate_tensor<T, Host>(op, {weights.levels.extent(0), inputs}, detail::default_device);
  const auto zero_point = [&](std::int64_t output, std::int64_t block) -> float {
    if (!weights.real_zero_points.empty()) return static_cast<float>(weights.real_zero_points(output, block));
    if (weights.zero_points.empty()) return static_cast<float>(1 << (weights.bits - 1));
    return detail::level_at(&weights.zero_points(output, 0), weights.zero_points.stride(1), weights.bits, block);
  };
  const auto dequantize_block = [&](std::int64_t output, std::int64_t block) {
    const float zero = zero_point(output, block);
    const auto scale = static_cast<float>(weights.scales(output, block));
    const std::uint8_t* const levels = &weights.levels(output, block, 0);
    T* const target = &result(output, block * length);
    for (std::int64_t index = 0; index < std::min(length, inputs - block * length); ++index) {
      const float level = detail::level_at(levels, weights.levels.stride(2), weights.bits, index);
      target[index] = static_cast<T>((level - zero) * scale);
    }
  };
  const std::int64_t blocks = weights.levels.extent(1);
  detail::Partition(weights.scales.size(), length).run([&](std::int64_t index, std::int64_t end, std::int64_t) {
    for (; index < end; ++index) dequantize_block(index / blocks, index % blocks);
  });
  return result;
}

}  // namespace tenspan::nn::inline TENSPAN_BUILD
