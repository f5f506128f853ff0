#pragma once

#include <cstdint>

#include "tenspan/core/span.hpp"
#include "tenspan/math/functions.hpp"

namespace tenspan::detail {

/// Names a cell in every target.
enum class CellKind : std::uint8_t { lstm, gru, plain };

/// The weights of one direction of a recurrent layer, in PyTorch's shapes. A bias may be empty.
template <class T, class S>
struct CellWeights {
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
