#pragma once

// Transposition in registers, on words of 1 to 8 bytes. Strides are in bytes.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "tenspan/math/simd.hpp"

namespace tenspan::detail::inline TENSPAN_ISA {

/// The words in one 16-byte piece of a register, inside which shuffles are cheapest.
template <class Word>
inline constexpr int piece_lanes = TENSPAN_SIMD != 0 ? 16 / static_cast<int>(sizeof(Word)) : 1;

/// Alternates the lower or upper halves of each piece of two registers.
template <class Word, int Half>
struct ZipPieces {
  static constexpr int source(int lane) {
    const int within = lane % piece_lanes<Word>;
    return lane - within + Half * piece_lanes<Word> / 2 + within / 2 + within % 2 * register_lanes<Word>;
  }
};

/// Transposes `register_lanes` source rows of `piece_lanes` words.
template <class Word>
TENSPAN_INLINE void transpose_tile(std::byte* target, std::int64_t target_stride, const std::byte* source,
                                   std::int64_t source_stride) {
  constexpr int count = piece_lanes<Word>;
  Register<Word> rows[static_cast<std::size_t>(count)];
  TENSPAN_UNROLL(16)
  for (int row = 0; row < count; ++row)
    rows[row] = load_pieces<Word>(source + row * source_stride, count * source_stride);
  TENSPAN_UNROLL(4)
  for (int round = 0; (1 << round) < count; ++round) {
    Register<Word> zipped[static_cast<std::size_t>(count)];
    TENSPAN_UNROLL(8)
    for (int row = 0; row < count / 2; ++row) {
      zipped[2 * row] = shuffled<ZipPieces<Word, 0>>(rows[row], rows[row + count / 2]);
      zipped[2 * row + 1] = shuffled<ZipPieces<Word, 1>>(rows[row], rows[row + count / 2]);
    }
    TENSPAN_UNROLL(16)
    for (int row = 0; row < count; ++row) rows[row] = zipped[row];
  }
  TENSPAN_UNROLL(16)
  for (int row = 0; row < count; ++row) store_bytes(target + row * target_stride, rows[row]);
}

/// Fills `rows` target rows of `columns` words from their transpose. It needs at least one whole tile; tiles at the
/// edges overlap their neighbours.
template <class Word>
void transpose_block(std::byte* target, std::int64_t target_stride, const std::byte* source, std::int64_t source_stride,
                     std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t size = sizeof(Word);
  constexpr std::int64_t tile_rows = piece_lanes<Word>;
  constexpr std::int64_t tile_columns = register_lanes<Word>;
  for (std::int64_t next_column = 0; next_column < columns; next_column += tile_columns) {
    const std::int64_t column = std::min(next_column, columns - tile_columns);
    for (std::int64_t next_row = 0; next_row < rows; next_row += tile_rows) {
      const std::int64_t row = std::min(next_row, rows - tile_rows);
      transpose_tile<Word>(target + row * target_stride + column * size, target_stride,
                           source + column * source_stride + row * size, source_stride);
    }
  }
}

/// Where each word of `Channels` registers comes from when they are split into planes, or merged from them.
template <class Word, int Channels, bool Splitting>
struct ChannelOrder {
  static constexpr int lanes = register_lanes<Word>;
  static constexpr int origin(int position) {
    return Splitting ? position % lanes * Channels + position / lanes
                     : position % Channels * lanes + position / Channels;
  }
};

/// One step of building result register `Result`: keeps what is there, and takes the words that are in `Input`.
template <class Order, int Result, int Input>
struct TakeFrom {
  static constexpr int source(int lane) {
    const int origin = Order::origin(Result * Order::lanes + lane);
    if (origin / Order::lanes == Input) return Order::lanes + origin % Order::lanes;
    return Input == 1 ? origin % Order::lanes : lane;
  }
};

template <class Order, int Result, int Input = 1, class R, std::size_t Channels>
TENSPAN_INLINE R assemble(R partial, const R (&inputs)[Channels]) {
  if constexpr (Input == Channels) {
    return partial;
  } else {
    return assemble<Order, Result, Input + 1>(shuffled<TakeFrom<Order, Result, Input>>(partial, inputs[Input]), inputs);
  }
}

/// Splits `count` packed pixels of `Channels` words into planes that lie `plane_stride` apart, or merges planes into
/// pixels. It needs at least one register's worth.
template <class Word, int Channels, bool Splitting>
void rearrange_channels(std::byte* target, const std::byte* source, std::int64_t plane_stride, std::int64_t count) {
  using Order = ChannelOrder<Word, Channels, Splitting>;
  constexpr std::int64_t size = sizeof(Word);
  constexpr std::int64_t lanes = register_lanes<Word>;
  const std::int64_t source_stride = Splitting ? lanes * size : plane_stride;
  const std::int64_t target_stride = Splitting ? plane_stride : lanes * size;
  for (std::int64_t next = 0; next < count; next += lanes) {
    const std::int64_t start = std::min(next, count - lanes) * size;
    const std::byte* from = source + (Splitting ? start * Channels : start);
    std::byte* to = target + (Splitting ? start : start * Channels);
    [&]<int... Channel>(std::integer_sequence<int, Channel...>) {
      const Register<Word> inputs[] = {load_bytes<Word>(from + Channel * source_stride)...};
      (store_bytes(to + Channel * target_stride, assemble<Order, Channel>(inputs[0], inputs)), ...);
    }(std::make_integer_sequence<int, Channels>{});
  }
}

}  // namespace tenspan::detail::inline TENSPAN_ISA
