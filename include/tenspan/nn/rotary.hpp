#pragma once

#include <cstdint>

#include "tenspan/cpu/layers/rotary.hpp"
#include "tenspan/nn/operands.hpp"
#include "tenspan/nn/rotary_options.hpp"
#include "tenspan/ops/elementwise.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

inline RotaryPairs checked_pairs(const char* op, const Shape& input, const Shape& cosines, const Shape& sines,
                                 const nn::RotaryOptions& options) {
  if (input.empty() || cosines.empty() || cosines[-1] > input[-1])
    fail<ShapeError>("{}: cosines of shape {} do not fit an input of shape {}", op, cosines, input);
  check_shape(op, "the tensor of sines", sines, cosines);
  check_broadcasts_to(op, cosines, input.with(-1, cosines[-1]));
  const std::int64_t width = options.width ? *options.width : checked_multiply(op, 2, cosines[-1]);
  if (width % 2 != 0 || width > input[-1] || (width / 2 != cosines[-1] && width != cosines[-1]))
    fail<ShapeError>("{}: {} of a row's {} elements cannot be turned by {} angles", op, width, input[-1], cosines[-1]);
  return {options, cosines[-1]};
}

struct TurnElement : OnRealFloats {
  TENSPAN_CALL(V, V own, V cosine, V other, V sine, V sign) { return own * cosine + other * sine * sign; }
};

/// On any backend, as dense ops.
template <class T, class S>
void rotate_portably(const char* op, const TensorSpan<const T, S>& input, const TensorSpan<const T, S>& cosines,
                     const TensorSpan<const T, S>& sines, const TensorSpan<T, S>& output, const RotaryPairs& pairs) {
  const auto turn = [&](std::int64_t side) {
    apply(op, TurnElement{}, into(output.slice_axis(-1, pairs.elements(side))),
          input.slice_axis(-1, pairs.elements(side)), cosines.slice_axis(-1, pairs.angles(side)),
          input.slice_axis(-1, pairs.elements(1 - side)), sines.slice_axis(-1, pairs.angles(side)),
          T(side == 0 ? -1 : 1));
  };
  turn(0);
  turn(1);
  copy(input.slice_axis(-1, pairs.unturned()), into(output.slice_axis(-1, pairs.unturned())));
}

template <class T, class S>
void run_rotary(const char* op, const TensorSpan<const T, S>& input, const TensorSpan<const T, S>& cosines,
                const TensorSpan<const T, S>& sines, const TensorSpan<T, S>& result, const RotaryPairs& pairs) {
  using Computed = compute_t<T>;
  const Readable<T, S> rows(op, input);
  // Many heads read the tables, which repays a copy that lets them use whole registers.
  const Readable<T, S> along(op, cosines, HostAccessible<S> && cosines.stride(-1) != 1);
  const Readable<T, S> across(op, sines, HostAccessible<S> && sines.stride(-1) != 1);
  write_through(op, result, false, [&](const TensorSpan<Computed, S>& output) {
    if constexpr (HostAccessible<S>) {
      const Shape tables = input.shape().with(-1, cosines.extent(-1));
      rotate_rows<Computed>(on_host(rows.span()), on_host(along.span()).broadcast_to(tables),
                            on_host(across.span()).broadcast_to(tables), on_host(output),
                            {pairs.width / 2, input.extent(-1), pairs.interleaved, pairs.shares_angles});
    } else {
      rotate_portably(op, rows.span(), along.span(), across.span(), output, pairs);
    }
  });
}

}  // namespace detail::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

/// Rotary position embedding: each pair `(a, b)` of the last axis becomes `(a cos - b sin, b cos + a sin)`. The cosines
/// and the sines have one shape, which broadcasts to the input's but for the last axis. That has an entry for each
/// pair, or if `width` is its extent, for each element.
template <DenseOperand A, Destination Out = NewResult>
auto rotary(const A& input, const detail::SpanLike<A>& cosines, const detail::SpanLike<A>& sines,
            const RotaryOptions& options = {}, const Out& out = {}) {
  using T = element_t<A>;
  using S = space_t<A>;
  static_assert(detail::layers_take<T>());
  const char* const op = "rotary";
  const TensorSpan<const T, S>& rows = detail::const_span(input);
  const detail::RotaryPairs pairs = detail::checked_pairs(op, rows.shape(), cosines.shape(), sines.shape(), options);
  const auto kernel = [&](const TensorSpan<T, S>& result) {
    detail::run_rotary(op, rows, cosines, sines, result, pairs);
  };
  return detail::produce<T, S>(op, out, rows.shape(), detail::InPlace::never, kernel, rows, cosines, sines);
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
