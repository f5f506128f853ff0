namespace tenspan::detail::TENSPAN_TARGET {

/// The paths of `copy_block` for elements of `Size` bytes. Each says whether it applied.
template <std::int64_t Size>
struct BlockCopier {
  using Word = unsigned_t<static_cast<std::size_t>(Size)>;
  static constexpr std::int64_t lanes = register_lanes<Word>;
  static constexpr bool has_registers = TENSPAN_SIMD != 0 && Size <= 8;

  Strided<std::byte> target;
  Strided<const std::byte> source;
  std::int64_t rows;
  std::int64_t columns;

  [[nodiscard]] BlockCopier transposed() const { return {target.transposed(), source.transposed(), columns, rows}; }
  [[nodiscard]] std::byte* target_row(std::int64_t row) const { return target.data + row * target.row_stride * Size; }
  [[nodiscard]] const std::byte* source_row(std::int64_t row) const {
    return source.data + row * source.row_stride * Size;
  }

  [[nodiscard]] bool try_rows() const {
    const std::int64_t bytes = columns * Size;
    if (target.column_stride != 1 || source.column_stride != 1 || bytes < 8) return false;
    for (std::int64_t row = 0; row < rows; ++row) {
      // For short rows a call to memcpy costs more than the copy.
      if (bytes <= 16) {
        copy_ends<8>(target_row(row), source_row(row), bytes);
      } else if (bytes <= 32) {
        copy_ends<16>(target_row(row), source_row(row), bytes);
      } else {
        std::memcpy(target_row(row), source_row(row), static_cast<std::size_t>(bytes));
      }
    }
    return true;
  }

  [[nodiscard]] bool try_fill() const {
    if (target.column_stride != 1 || source.column_stride != 0 || columns < lanes) return false;
    for (std::int64_t row = 0; row < rows; ++row) {
      Word word;
      std::memcpy(&word, source_row(row), sizeof(word));
      const Register<Word> repeated(word);
      std::byte* const first = target_row(row);
      for (std::int64_t column = 0; column < columns - lanes; column += lanes) {
        store_bytes(first + column * Size, repeated);
      }
      store_bytes(first + (columns - lanes) * Size, repeated);
    }
    return true;
  }

  /// The last register starts one element early, so that it ends with the row's last.
  [[nodiscard]] bool try_steps_of_two() const {
    const std::int64_t last = (columns - lanes) * Size;
    if (target.column_stride != 1 || source.column_stride != 2 || last <= 0) return false;
    for (std::int64_t row = 0; row < rows; ++row) {
      std::byte* const to = target_row(row);
      const std::byte* const from = source_row(row);
      for (std::int64_t at = 0; at < last; at += lanes * Size) copy_every_other<0>(to + at, from + 2 * at);
      copy_every_other<1>(to + last, from + 2 * last - Size);
    }
    return true;
  }

  template <int Channels>
  [[nodiscard]] bool try_channels() const {
    constexpr std::make_integer_sequence<int, Channels> channels;
    // With a whole piece of channels, splitting is an ordinary transposition.
    if constexpr (Channels < piece_lanes<Word>) {
      if (rows == Channels && source.column_stride == Channels && columns >= lanes) {
        rearrange_channels<Word, true>(target.data, source.data, target.row_stride * Size, columns, channels);
        return true;
      }
    }
    if (columns != Channels || target.row_stride != Channels || rows < lanes) return false;
    rearrange_channels<Word, false>(target.data, source.data, source.column_stride * Size, rows, channels);
    return true;
  }

  [[nodiscard]] bool try_transposition() const {
    if (target.column_stride != 1 || source.row_stride != 1) return false;
    if (try_channels<2>() || try_channels<3>() || try_channels<4>()) return true;
    if (rows < piece_lanes<Word> || columns < lanes) return false;
    // Rows that lie whole kilobytes apart share a few sets of the cache, so fewer are filled at a time.
    const std::int64_t band = target.row_stride * Size % 1024 == 0 ? 16 : rows;
    for (std::int64_t next = 0; next < rows; next += band) {
      const std::int64_t first = std::min(next, rows - piece_lanes<Word>);
      transpose_block<Word>(target_row(first), target.row_stride * Size, source_row(first), source.column_stride * Size,
                            std::min(band, rows - first), columns);
    }
    return true;
  }

  void copy_each() const {
    const std::int64_t target_step = target.column_stride * Size;
    const std::int64_t source_step = source.column_stride * Size;
    for (std::int64_t row = 0; row < rows; ++row) {
      std::byte* const to = target_row(row);
      const std::byte* const from = source_row(row);
      TENSPAN_UNROLL(4)
      for (std::int64_t column = 0; column < columns; ++column) {
        std::memcpy(to + column * target_step, from + column * source_step, Size);
      }
    }
  }

 private:
  template <int First>
  TENSPAN_INLINE static void copy_every_other(std::byte* to, const std::byte* from) {
    store_bytes(to, every_other_lane<First, Word>(load_bytes<Word>(from), load_bytes<Word>(from + lanes * Size)));
  }

  template <std::int64_t Bytes>
  static void copy_ends(std::byte* to, const std::byte* from, std::int64_t bytes) {
    std::memcpy(to, from, Bytes);
    std::memcpy(to + bytes - Bytes, from + bytes - Bytes, Bytes);
  }
};

/// The `BlockCopy` for elements of `Size` bytes.
template <std::int64_t Size>
[[gnu::noinline]] void copy_block(Strided<std::byte> target, Strided<const std::byte> source, std::int64_t rows,
                                  std::int64_t columns) {
  BlockCopier<Size> copier{target, source, rows, columns};
  if (columns == 1 || (rows > 1 && std::abs(target.row_stride) < std::abs(target.column_stride))) {
    copier = copier.transposed();
  }
  if (copier.try_rows()) return;
  if constexpr (BlockCopier<Size>::has_registers) {
    if (copier.try_fill() || copier.try_transposition() || copier.try_steps_of_two()) return;
  }
  constexpr std::int64_t short_row = 8;
  if (copier.columns < short_row && copier.rows > copier.columns) copier = copier.transposed();
  copier.copy_each();
}

/// Copies bytes, writing each whole cache line past the caches.
inline void stream_copy(std::byte* target, const std::byte* source, std::int64_t bytes) {
  constexpr std::int64_t line = host_alignment;
  constexpr std::int64_t step = sizeof(Register<std::uint64_t>);
  const auto head = std::min(bytes, bytes_to_line(target));
  const std::int64_t end = head + (bytes - head) / line * line;
  if (head > 0) std::memcpy(target, source, static_cast<std::size_t>(head));
  for (std::int64_t at = head; at < end; at += step) stream_bytes(target + at, load_bytes<std::uint64_t>(source + at));
  if (end < bytes) std::memcpy(target + end, source + end, static_cast<std::size_t>(bytes - end));
}

template <std::int64_t Size>
constexpr CopyLoop<Size> fill(Target /*target*/, CopyLoop<Size> /*entry*/) {
  return {&copy_block<Size>};
}

constexpr StreamLoop fill(Target /*target*/, StreamLoop /*entry*/) { return {&stream_copy}; }

}  // namespace tenspan::detail::TENSPAN_TARGET
