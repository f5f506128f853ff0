#pragma once

// Between floats and the integers that stand for them, on the host.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <mutex>

#include "tenspan/cpu/integer/elementwise.hpp"
#include "tenspan/ops/result.hpp"

namespace tenspan {

/// An integer `q` of the type `Q` stands for `scale * (q - zero_point)`.
template <class Q>
struct Quantization {
  /// The step from one integer to the next.
  float scale = 1;
  /// The integer that stands for zero.
  Q zero_point = 0;
};

/// Which elements share a scale and a zero point, where those are tensors. If they have one element, all do.
struct QuantizeOptions {
  /// With no `block`, they have one axis, with an entry for each index of this one.
  std::int64_t axis = 0;
  /// Otherwise they have the input's shape, but on `axis` one entry for so many indices. The last block may be short.
  std::int64_t block = 0;
};

namespace detail::inline TENSPAN_BUILD {

template <class T>
TensorSpan<const T> span_of_one(const T& value) {
  return {&value, Shape()};
}

inline bool is_single(const Shape& shape) { return shape.empty() || shape == Shape{1}; }

inline void check_scales(const char* op, const Shape& input, const Shape& scales, const Shape& zero_points,
                         const QuantizeOptions& options) {
  if (options.block < 0) fail<ValueError>("{}: there cannot be blocks of {}", op, options.block);
  if (scales != zero_points && !(is_single(scales) && is_single(zero_points)))
    fail<ShapeError>("{}: the scales have shape {}, but the zero points {}", op, scales, zero_points);
  if (is_single(scales) && options.block == 0) return;
  const std::int64_t axis = Axis(options.axis).resolve(op, input.size());
  const std::int64_t blocks = options.block > 0 && input[axis] > 0 ? (input[axis] - 1) / options.block + 1 : 0;
  const Shape wanted = options.block > 0 ? input.with(axis, blocks) : Shape{input[axis]};
  if (scales != wanted)
    fail<ShapeError>("{}: the scales have shape {}, but axis {} of {} needs {}", op, scales, axis, input, wanted);
}

/// Makes two axes of one: `count` blocks of `size` indices.
inline Layout in_blocks(const Layout& layout, std::int64_t axis, std::int64_t count, std::int64_t size) {
  const Shape& shape = layout.shape();
  const Strides& strides = layout.strides();
  return {"quantize", shape.part(0, axis).joined({count, size}).joined(shape.part(axis + 1, shape.size())),
          strides.part(0, axis).joined({size * strides[axis]}).joined(strides.part(axis, shape.size()))};
}

/// Runs a loop on each element, with its scale and zero point.
template <class R, class T, class Q>
void with_scales(void (*loop)(R*, const T*, const float*, const Q*, std::int64_t), const TensorSpan<R>& result,
                 const TensorSpan<const T>& input, const TensorSpan<const float>& scales,
                 const TensorSpan<const Q>& zeros, const QuantizeOptions& options) {
  const auto visit = [loop](const Piece& piece) {
    loop(piece.operand<R>(0), piece.operand<T>(1), piece.operand<float>(2), piece.operand<Q>(3), piece.count);
  };
  if (result.empty()) return;
  if (scales.size() == 1)
    return Pieces(result, input, span_of_one(*scales.data()), span_of_one(*zeros.data())).each(visit);
  const std::int64_t axis = Axis(options.axis).resolve("quantize", input.rank());
  if (options.block == 0) {
    const Axes after = all_axes(input.rank() - axis).without(0);
    return Pieces(result, input, scales.unsqueeze(after), zeros.unsqueeze(after)).each(visit);
  }
  const auto run_blocks = [&](std::int64_t first, std::int64_t count, std::int64_t size) {
    if (count == 0 || size == 0) return;
    const auto cut = [&]<class U>(const TensorSpan<U>& span, std::int64_t start, std::int64_t indices) {
      return TensorSpan<U>(span.data() + start * span.stride(axis), in_blocks(span.layout(), axis, count, indices), 0);
    };
    const std::int64_t start = first * options.block;
    Pieces(cut(result, start, size), cut(input, start, size), cut(scales, first, 1), cut(zeros, first, 1)).each(visit);
  };
  run_blocks(0, input.extent(axis) / options.block, options.block);
  run_blocks(input.extent(axis) / options.block, 1, input.extent(axis) % options.block);
}

template <class R, class T, class Q, Destination Out>
auto produce_scaled(const char* op, void (*loop)(R*, const T*, const float*, const Q*, std::int64_t),
                    const TensorSpan<const T>& input, const TensorSpan<const float>& scales,
                    const TensorSpan<const Q>& zero_points, const QuantizeOptions& options, const Out& out) {
  const Q zero = 0;
  const auto zeros = is_left_out(zero_points.shape()) ? span_of_one(zero).broadcast_to(scales.shape()) : zero_points;
  check_scales(op, input.shape(), scales.shape(), zeros.shape(), options);
  const auto kernel = [&](const TensorSpan<R>& result) { with_scales(loop, result, input, scales, zeros, options); };
  return produce<R, Host>(op, out, input.shape(), InPlace::never, kernel, input, scales, zeros);
}

inline Quantization<std::uint8_t> quantization_of_range(const TensorSpan<const float>& input) {
  float range[2] = {0, 0};
  std::mutex merging;
  Pieces(input).each([&](const Piece& piece) {
    float own[2] = {0, 0};
    chosen<ByteLoops>().widen_range(own, piece.operand<float>(0), piece.count);
    const std::lock_guard lock(merging);
    range[0] = std::min(range[0], own[0]);
    range[1] = std::max(range[1], own[1]);
  });
  const float scale = (range[1] > range[0] ? range[1] - range[0] : 1) / 255;
  const float zero_point = -range[0] / scale;
  return {scale, static_cast<std::uint8_t>(zero_point > 0 ? std::nearbyint(std::min(zero_point, 255.0F)) : 0)};
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// `round(x / scale) + zero_point`, in the zero points' type, of 8 or 16 bits. Ties round to even, what is out of range
/// saturates, and NaN gives the least integer.
template <DenseOperand A, DenseOperand Z, Destination Out = NewResult>
auto quantize(const A& x, const TensorSpan<const float>& scales, const Z& zero_points,
              const QuantizeOptions& options = {}, const Out& out = {}) {
  using Q = element_t<Z>;
  static_assert(detail::Integer<Q> && sizeof(Q) <= 2,
                "the zero points give the result's type: an integer of 8 or 16 bits");
  return detail::produce_scaled("quantize", detail::chosen<detail::QuantizeLoop<Q>>().run,
                                detail::checked_span<float, Host>(x), scales,
                                detail::checked_span<Q, Host>(zero_points), options, out);
}

/// The same with one scale and one zero point.
template <DenseOperand A, class Q, Destination Out = NewResult>
auto quantize(const A& x, const Quantization<Q>& to, const Out& out = {}) {
  return tenspan::quantize(x, detail::span_of_one(to.scale), detail::span_of_one(to.zero_point), {}, out);
}

/// `scale * (q - zero_point)` as floats, from integers of 8 or 16 bits, or int32. Zero points may be `{}`, for zeros.
template <DenseOperand A, Destination Out = NewResult>
auto dequantize(const A& q, const TensorSpan<const float>& scales, const TensorSpan<const element_t<A>>& zero_points,
                const QuantizeOptions& options = {}, const Out& out = {}) {
  using Q = element_t<A>;
  static_assert((detail::Integer<Q> && sizeof(Q) <= 2) || std::same_as<Q, std::int32_t>,
                "dequantize takes integers of 8 or 16 bits, or int32");
  return detail::produce_scaled("dequantize", detail::chosen<detail::DequantizeLoop<Q>>().run,
                                detail::checked_span<Q, Host>(q), scales, zero_points, options, out);
}

/// The same with one scale and one zero point.
template <DenseOperand A, Destination Out = NewResult>
auto dequantize(const A& q, const Quantization<element_t<A>>& from, const Out& out = {}) {
  return tenspan::dequantize(q, detail::span_of_one(from.scale), detail::span_of_one(from.zero_point), {}, out);
}

/// The quantisation whose 256 steps span zero and all of `x`, but for NaN. It is ONNX's `DynamicQuantizeLinear`'s.
template <DenseOperand A>
Quantization<std::uint8_t> dynamic_quantization(const A& x) {
  return detail::quantization_of_range(detail::checked_span<float, Host>(x));
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan
