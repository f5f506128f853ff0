#pragma once

// What stands between quantised layers, on bytes, so that no floats need be written.

#include <algorithm>
#include <cstdint>

#include "tenspan/nn/byte_operands.hpp"
#include "tenspan/nn/pool.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

template <class Q, Destination Out>
auto combine_bytes(const char* op, bool multiplies, const TensorSpan<const Q>& a, const Quantization<Q>& of_a,
                   const TensorSpan<const Q>& b, const Quantization<Q>& of_b, const Quantization<Q>& to,
                   const Out& out) {
  static_assert(sizeof(Q) == 1, "a quantised sum or product takes int8 or uint8 elements");
  const auto loop = multiplies ? chosen<ByteArithmeticLoops<Q>>().multiply : chosen<ByteArithmeticLoops<Q>>().add;
  const ByteArithmetic terms{of_a.scale * (multiplies ? of_b.scale : 1) / to.scale, of_b.scale / to.scale,
                             +of_a.zero_point, +of_b.zero_point, +to.zero_point};
  const auto kernel = [&](const TensorSpan<Q>& result) {
    Pieces(result, a, b).each([&](const Piece& piece) {
      loop(piece.operand<Q>(0), piece.operand<Q>(1), piece.operand<Q>(2), piece.count, terms);
    });
  };
  return produce<Q, Host>(op, out, BroadcastShape(op, out, a, b), InPlace::allowed, kernel, a, b);
}

template <class Q>
TensorSpan<std::uint8_t> bits_of(const TensorSpan<Q>& bytes) {
  return {reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.layout(), 0};
}

inline void look_up_bytes(const TensorSpan<std::uint8_t>& result, const TensorSpan<const std::uint8_t>& codes,
                          const TensorSpan<const std::uint8_t>& table) {
  std::uint8_t entries[256];
  copy_kernel(Cpu{}, TensorSpan<std::uint8_t>(entries, {256}), table);
  Pieces(result, codes).each([&](const Piece& piece) {
    chosen<ByteLoops>().look_up(piece.operand<std::uint8_t>(0), piece.operand<std::uint8_t>(1), piece.count, entries);
  });
}

/// Narrows a block of taps to those that lie inside the input along one axis.
inline void keep_inside(TapBlock& taps, int index, const WindowAxis& axis, std::int64_t place, std::int64_t stride) {
  const std::int64_t start = axis.position(place, 0);
  const auto short_of = [&](std::int64_t limit) {
    const std::int64_t reach = std::max<std::int64_t>(limit - start, 0);
    return std::min(axis.dilation == 1 ? reach : divide_up(reach, axis.dilation), axis.kernel);
  };
  const std::int64_t first = short_of(0);
  taps.counts[index] = short_of(axis.input) - first;
  taps.steps[index] = axis.dilation * stride;
  if (taps.counts[index] > 0) taps.first += axis.position(place, first) * stride;
}

/// The channels of both lie side by side.
inline void max_pool_bytes(const Window& window, std::int64_t channels, const ByteVolume& input,
                           const Volume<std::uint8_t>& result) {
  const auto& axes = window.axes;
  const std::int64_t planes = axes[0].output, rows = axes[1].output, columns = axes[2].output;
  const Partition lines(window.batch * planes * rows, columns * channels);
  lines.run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
    for (std::int64_t line = begin; line < end; ++line) {
      const std::int64_t image = line / rows / planes, plane = line / rows % planes, row = line % rows;
      TapBlock across{input.bits.at(image, 0, 0, 0, 0), {}, {}};
      keep_inside(across, 0, axes[0], plane, input.bits.strides[0]);
      keep_inside(across, 1, axes[1], row, input.bits.strides[1]);
      for (std::int64_t column = 0; column < columns; ++column) {
        TapBlock taps = across;
        keep_inside(taps, 2, axes[2], column, input.bits.strides[2]);
        chosen<ByteLoops>().largest(result.at(image, 0, plane, row, column), taps, channels,
                                    input.is_signed ? 0x80 : 0);
      }
    }
  });
}

}  // namespace detail::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

/// `quantize(dequantize(a, of_a) + dequantize(b, of_b), to)`, but for rounding. All three are int8, or all uint8.
template <DenseOperand A, DenseOperand B, Destination Out = NewResult, class Q = element_t<A>>
auto quantized_add(const A& a, const Quantization<element_t<A>>& of_a, const B& b,
                   const Quantization<element_t<A>>& of_b, const Quantization<element_t<A>>& to, const Out& out = {}) {
  return detail::combine_bytes("quantized_add", false, detail::checked_span<Q, Host>(a), of_a,
                               detail::checked_span<Q, Host>(b), of_b, to, out);
}

/// The same for their product.
template <DenseOperand A, DenseOperand B, Destination Out = NewResult, class Q = element_t<A>>
auto quantized_multiply(const A& a, const Quantization<element_t<A>>& of_a, const B& b,
                        const Quantization<element_t<A>>& of_b, const Quantization<element_t<A>>& to,
                        const Out& out = {}) {
  return detail::combine_bytes("quantized_multiply", true, detail::checked_span<Q, Host>(a), of_a,
                               detail::checked_span<Q, Host>(b), of_b, to, out);
}

/// Any function of each byte, from a table of 256 bytes in the order of the input's bits: for int8, 0 to 127 and then
/// -128 to -1. The result has the table's type.
template <DenseOperand Table, Destination Out = NewResult>
auto look_up(const ByteSpan& input, const Table& table, const Out& out = {}) {
  const ByteSpan entries(table);
  detail::check_shape("look_up", "the table", table.shape(), {256});
  const auto kernel = [&](const TensorSpan<element_t<Table>>& result) {
    detail::look_up_bytes(detail::bits_of(result), input.bits, entries.bits);
  };
  return detail::produce<element_t<Table>, Host>("look_up", out, input.bits.shape(), detail::InPlace::allowed, kernel,
                                                 input.bits, entries.bits);
}

/// `max_pool` of int8 or uint8 elements. It is fastest with many channels, last in memory.
template <DenseOperand A, Destination Out = NewResult>
auto quantized_max_pool(const A& input, const PoolOptions& options, const Out& out = {}) {
  constexpr const char* op = "quantized_max_pool";
  const ByteSpan source(input);
  const detail::WindowPattern pattern = detail::pool_pattern(op, input.shape(), options);
  const detail::Window window = pattern.over(op, input.shape(), options.ceil_mode);
  const auto kernel = [&](const TensorSpan<element_t<A>>& result) {
    detail::with_channels_last(op, source.bits, detail::bits_of(result), [&](const auto& from, const auto& to) {
      detail::max_pool_bytes(window, input.extent(1), {from, source.is_signed}, to);
    });
  };
  return detail::produce_like_images<element_t<A>>(op, out, pattern.result_shape(window, input.extent(1)), kernel,
                                                   source.bits);
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
