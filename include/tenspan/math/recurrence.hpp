#pragma once

#include <cstdint>

#include "tenspan/core/span.hpp"
#include "tenspan/math/functions.hpp"

namespace tenspan::detail {

/// Names a cell in every target.
enum class CellKind : std::uint8_t { lstm, gru, plain };

/// The choice that a plain cell has, and the one that a GRU's has.
struct CellOptions {
  bool rectifies;
  bool resets_first;
};

/// The weights of one direction of a recurrent layer, in PyTorch's shapes. A bias may be empty.
template <class T, class S>
struct CellWeights {
  /// The rows of `recurrent` or `recurrent_bias` that serve the gates from `first` up to `end`.
  [[nodiscard]] TensorSpan<const T, S> of_gates(const TensorSpan<const T, S>& all, int first, int end) const {
    const std::int64_t units = recurrent.extent(1);
    return all.slice_axis(0, range(first * units, end * units));
  }

  TensorSpan<const T, S> input;
  TensorSpan<const T, S> recurrent;
  TensorSpan<const T, S> bias;
  TensorSpan<const T, S> recurrent_bias;
};

/// One direction's pass over a batch of sequences. The outputs and the states have elements.
template <class T, class S>
struct Recurrence {
  /// `(steps, batch, width)`.
  TensorSpan<const T, S> input;
  /// `(steps, batch, units)`.
  TensorSpan<T, S> output;
  /// `(batch, units)`, contiguous, and updated in place. A cell with no memory has the hidden state for both.
  TensorSpan<T, S> hidden;
  TensorSpan<T, S> memory;
  /// On the host: each sequence's steps, or null.
  const std::int64_t* lengths;
  bool backwards;
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/math/cells.inl"
#include "tenspan/math/each_target.inl"
