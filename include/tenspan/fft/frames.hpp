#pragma once

// A signal as overlapping frames, along its last axis.

#include <cstdint>

#include "tenspan/ops/arithmetic.hpp"
#include "tenspan/ops/create.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// The signal as `T`, after so many zeros, and followed by more up to the length.
template <class T, DenseOperand A>
auto among_zeros(const char* op, const A& signal, std::int64_t before, std::int64_t length) {
  const std::int64_t end = before + signal.extent(-1);
  auto padded = allocate_tensor<T, space_t<A>>(op, signal.shape().with(-1, length), signal.device());
  copy(0, into(padded.slice_axis(-1, range(0, before))));
  astype<T>(signal, into(padded.slice_axis(-1, range(before, end))));
  copy(0, into(padded.slice_axis(-1, range(end, {}))));
  return padded;
}

/// Views of `length` samples that start `hop` apart, on a new axis before the last.
template <DenseOperand A>
auto frames_of(const A& signal, std::int64_t length, std::int64_t hop) {
  return signal.sliding_window_view({length}, {-1}).slice_axis(-2, range({}, {}, hop));
}

/// The signal that is the sum of such frames. Its length is rounded up to whole hops.
template <DenseOperand A>
auto overlapped(const A& frames, std::int64_t hop) {
  const std::int64_t count = frames.extent(-2);
  const std::int64_t pieces = divide_up(frames.extent(-1), hop);
  const auto total = zeros<element_t<A>, space_t<A>>(frames.shape().with(-2, count + pieces - 1).with(-1, hop),
                                                     NewResult{frames.device()});
  for (std::int64_t piece = 0; piece < pieces; ++piece) {
    const auto part = frames.slice_axis(-1, range(piece * hop, (piece + 1) * hop));
    const auto target = total.slice_axis(-2, range(piece, piece + count)).slice_axis(-1, range(0, part.extent(-1)));
    add(target, part, into(target));
  }
  return total.view(frames.shape().without(frames.rank() - 1).with(-1, (count + pieces - 1) * hop));
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
