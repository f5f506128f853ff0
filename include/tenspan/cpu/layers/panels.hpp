#pragma once

// A layer's weights in the order in which its tiles read them.

#include <algorithm>
#include <cstdint>

#include "tenspan/core/tensor.hpp"
#include "tenspan/cpu/layers/planes.hpp"
#include "tenspan/cpu/layers/tile.hpp"

namespace tenspan::detail::inline TENSPAN_LAYERS {

/// How a matrix of `depth` by `columns` is packed: panel after panel, each of them row-major and padded with zeros.
template <class T>
struct Panels {
  /// What a read of whole registers may pass the end by, where the panels are narrower than one.
  static constexpr std::int64_t slack = host_alignment / sizeof(T);

  Panels(std::int64_t rows, std::int64_t count)
      : depth(rows),
        columns(count),
        width(std::min(panel_columns<T>(), 2 * count < layer_lanes<T>() ? count : round_up(count, layer_lanes<T>()))) {}

  [[nodiscard]] std::int64_t size() const { return columns == 0 ? 0 : round_up(columns, width) * depth; }

  [[nodiscard]] std::int64_t offset(std::int64_t row, std::int64_t column) const {
    return (column / width * depth + row) * width + column % width;
  }

  /// Fills a rectangle of the packed matrix.
  void pack(T* packed, std::int64_t row, std::int64_t column, Strided<const T> source, std::int64_t rows,
            std::int64_t count) const {
    for (std::int64_t done = 0, step = 0; done < count && rows > 0; done += step) {
      step = std::min(count - done, width - (column + done) % width);
      copy_matrix<T>({packed + offset(row, column + done), width, 1}, source.from(0, done), rows, step);
    }
  }

  /// The product of some rows with the matrix, from a column that starts a panel. It starts at zero.
  [[nodiscard]] TileWork<T> product(Strided<const T> rows, const T* packed, std::int64_t column, T* result,
                                    std::int64_t result_stride) const {
    return {.scalars = rows.data,
            .row_stride = rows.row_stride,
            .scalar_step = rows.column_stride,
            .vectors = packed + column * depth,
            .vector_step = width,
            .panel_stride = width * depth,
            .taps = &single_tap,
            .tap_count = 1,
            .depth = depth,
            .start = nullptr,
            .start_stride = 0,
            .starts_by_row = false,
            .result = result,
            .result_stride = result_stride};
  }

  std::int64_t depth;
  std::int64_t columns;
  std::int64_t width;
};

/// Zeros to pack into, with the slack that tiles need.
template <class T>
Tensor<T> packing_room(const char* op, std::int64_t count) {
  Tensor<T> room = allocate_tensor<T, Host>(op, {checked_add(op, count, Panels<T>::slack)}, default_device);
  std::fill_n(room.data(), room.size(), T(0));
  return room;
}

/// A contiguous copy of a bias, or zeros if that is empty.
template <class T, class S>
Tensor<T> packed_bias(const char* op, const TensorSpan<const T, S>& bias, std::int64_t count) {
  Tensor<T> room = packing_room<T>(op, count);
  for (std::int64_t index = 0; index < bias.size(); ++index) room.data()[index] = bias.data()[index * bias.stride(0)];
  return room;
}

/// A span of two axes, the other way round.
template <class T, class S>
Strided<T> transposed_matrix(const TensorSpan<T, S>& span) {
  return {span.data(), span.stride(1), span.stride(0)};
}

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
