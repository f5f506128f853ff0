#pragma once

// Rotary position embedding, in one pass over each row.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "tenspan/cpu/copy/strided.hpp"
#include "tenspan/cpu/table/table.hpp"
#include "tenspan/cpu/threads/parallel.hpp"

namespace tenspan::detail {

/// How each row is turned.
struct RowTurning {
  std::int64_t pairs;
  std::int64_t length;
  bool interleaved;
  /// Whether the tables have an entry for each pair, and not for each element.
  bool shares_angles;
};

template <class T>
struct TurnedRows {
  Strided<const T> input;
  Strided<const T> cosines;
  Strided<const T> sines;
  Strided<T> output;
  std::int64_t count;
};

template <class T>
struct RotaryLoop {
  static constexpr Builds builds = hot_loops<T>;
  void (*run)(const TurnedRows<T>& rows, const RowTurning& turning);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/layers/rotary.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// The rows along one axis, from the one with the given number on. That counts along this axis first.
template <class T>
Strided<T> rows_along(const TensorSpan<T>& span, std::int64_t along, std::int64_t number) {
  if (span.empty() || span.rank() == 1) return {span.data(), 0, span.stride(-1)};
  std::int64_t offset = number % span.extent(along) * span.stride(along);
  number /= span.extent(along);
  for (std::int64_t axis = span.rank() - 2; axis >= 0; --axis) {
    if (axis == along) continue;
    offset += number % span.extent(axis) * span.stride(axis);
    number /= span.extent(axis);
  }
  return {span.data() + offset, span.stride(along), span.stride(-1)};
}

/// All four have the same leading axes, and the output has elements.
template <class T>
void rotate_rows(const TensorSpan<const T>& input, const TensorSpan<const T>& cosines, const TensorSpan<const T>& sines,
                 const TensorSpan<T>& output, const RowTurning& turning) {
  // The loop goes along the axis whose rows lie nearest to one another.
  std::int64_t along = 0;
  for (std::int64_t axis = 1; axis + 1 < output.rank(); ++axis) {
    const bool is_nearer = std::abs(output.stride(axis)) < std::abs(output.stride(along));
    if (output.extent(along) == 1 || (output.extent(axis) > 1 && is_nearer)) along = axis;
  }
  const std::int64_t extent = output.rank() > 1 ? output.extent(along) : 1;
  const auto run = chosen<RotaryLoop<T>>().run;
  Partition(output.size() / turning.length, turning.length)
      .run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
        for (std::int64_t row = begin, count = 0; row < end; row += count) {
          count = std::min(extent - row % extent, end - row);
          run({rows_along(input, along, row), rows_along(cosines, along, row), rows_along(sines, along, row),
               rows_along(output, along, row), count},
              turning);
        }
      });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
