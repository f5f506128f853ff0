// Transposition in registers, on words of 1 to 8 bytes. Strides are in bytes.

namespace tenspan::detail::TENSPAN_TARGET {

/// How many bytes ahead of a write its cache line is asked for.
inline constexpr std::int64_t write_lead = 128;

/// Transposes `register_lanes` source rows of `piece_lanes` words.
template <class Word>
TENSPAN_INLINE void transpose_tile(std::byte* target, std::int64_t target_stride, const std::byte* source,
                                   std::int64_t source_stride) {
  constexpr int count = piece_lanes<Word>;
  Register<Word> rows[static_cast<std::size_t>(count)];
  TENSPAN_UNROLL(16)
  for (int row = 0; row < count; ++row) {
    rows[row] = load_pieces<Word>(source + row * source_stride, count * source_stride);
  }
  TENSPAN_UNROLL(4)
  for (int round = 0; (1 << round) < count; ++round) {
    Register<Word> zipped[static_cast<std::size_t>(count)];
    TENSPAN_UNROLL(8)
    for (int row = 0; row < count / 2; ++row) {
      const Register<Word> pair[] = {rows[row], rows[row + count / 2]};
      zipped[2 * row] = picked<&zip_origin<Word>, 0>(pair, lane_sequence<Word>{});
      zipped[2 * row + 1] = picked<&zip_origin<Word>, 1>(pair, lane_sequence<Word>{});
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
  constexpr std::int64_t height = piece_lanes<Word>;
  constexpr std::int64_t width = register_lanes<Word>;
  // A cache line of the target is finished in one visit, since rows a power of two apart push each other out.
  constexpr std::int64_t line_columns = std::max(64 / size, width);
  for (std::int64_t first = 0; first < columns; first += line_columns) {
    for (std::int64_t next_row = 0; next_row < rows; next_row += height) {
      const std::int64_t row = std::min(next_row, rows - height);
      // The target's rows are too many for the processor to see them coming.
      TENSPAN_UNROLL(16)
      for (std::int64_t line = 0; line < height; ++line)
        prefetch(target, (row + line) * target_stride + first * size + write_lead);
      for (std::int64_t next = first; next < std::min(first + line_columns, columns); next += width) {
        const std::int64_t column = std::min(next, columns - width);
        transpose_tile<Word>(target + row * target_stride + column * size, target_stride,
                             source + column * source_stride + row * size, source_stride);
      }
    }
  }
}

/// Where each word of `Channels` registers comes from when they are split into planes, or merged from them.
template <class Word, int Channels, bool Splitting>
constexpr int channel_origin(int position) {
  constexpr int lanes = register_lanes<Word>;
  return Splitting ? position % lanes * Channels + position / lanes : position % Channels * lanes + position / Channels;
}

/// Splits `count` packed pixels of several words into planes that lie `plane_stride` apart, or merges planes into
/// pixels. It needs at least one register's worth.
template <class Word, bool Splitting, int... Channel>
void rearrange_channels(std::byte* target, const std::byte* source, std::int64_t plane_stride, std::int64_t count,
                        std::integer_sequence<int, Channel...> channels) {
  constexpr std::int64_t size = sizeof(Word);
  constexpr std::int64_t lanes = register_lanes<Word>;
  const std::int64_t source_stride = Splitting ? lanes * size : plane_stride;
  const std::int64_t target_stride = Splitting ? plane_stride : lanes * size;
  for (std::int64_t next = 0; next < count; next += lanes) {
    const std::int64_t start = std::min(next, count - lanes) * size;
    const std::byte* from = source + (Splitting ? start * channels.size() : start);
    std::byte* to = target + (Splitting ? start : start * channels.size());
    (prefetch(to, Channel * target_stride + 4 * write_lead), ...);
    const Register<Word> inputs[] = {load_bytes<Word>(from + Channel * source_stride)...};
    (store_bytes(to + Channel * target_stride,
                 picked<&channel_origin<Word, sizeof...(Channel), Splitting>, Channel>(inputs, lane_sequence<Word>{})),
     ...);
  }
}

}  // namespace tenspan::detail::TENSPAN_TARGET
