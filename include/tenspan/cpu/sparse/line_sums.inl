// The typed loops of `GatherSum`.

namespace tenspan::detail::TENSPAN_TARGET {

template <class T, class Index>
class LineSums {
 public:
  template <class Out>
  static void run(const CompressedSpan<T, Index>& left, Strided<const T> right, std::int64_t columns,
                  const LineBlock<Index, Out>& block) {
    LineSums(left, right, columns).sum_lines(block);
  }

 private:
  using Sum = compute_t<T>;
  static constexpr int lanes = lanes_of<Vector<Sum>>;

  LineSums(const CompressedSpan<T, Index>& left, Strided<const T> right, std::int64_t columns)
      : left_(left), right_(right), columns_(columns) {}

  template <class Out>
  void sum_lines(const LineBlock<Index, Out>& block) const {
    if (columns_ == 1 && right_.row_stride == 1 && left_.values != nullptr) return dot_lines(left_, right_.data, block);
    if constexpr (Batchable<Sum>) {
      if (columns_ >= lanes && right_.column_stride == 1) return sum_tiles(block);
    }
    for (std::int64_t line = 0; line < block.count; ++line) {
      for (std::int64_t column = 0; column < columns_; ++column) {
        store(block.result + line * block.stride + column,
              sum_column(block.offsets[line], block.offsets[line + 1], column));
      }
    }
  }

  [[nodiscard]] Sum sum_column(std::int64_t begin, std::int64_t end, std::int64_t column) const {
    Sum sum(0);
    for (; begin < end; ++begin) {
      const Sum element = load<Sum>(right_.at(left_.indices[begin], column));
      sum = left_.values != nullptr ? multiply_add(load<Sum>(left_.values + begin), element, sum) : plus(element, sum);
    }
    return sum;
  }

  template <class Out>
  void sum_tiles(const LineBlock<Index, Out>& block) const {
    for (std::int64_t column = 0; column < columns_; column += 8 * lanes) {
      const std::int64_t end = std::min<std::int64_t>(column + 8 * lanes, columns_);
      if (end - column > 4 * lanes) {
        sum_tile<4>(block, column, end);
      } else if (end - column > 2 * lanes) {
        sum_tile<2>(block, column, end);
      } else {
        sum_tile<1>(block, std::min(column, end - lanes), end);
      }
    }
  }

  /// Keeps these columns of a row in registers, as two halves of `Parts` each, which overlap unless the tile is full.
  template <int Parts, class Out>
  [[gnu::noinline]] void sum_tile(const LineBlock<Index, Out> block, std::int64_t first, std::int64_t end) const {
    using V = Batch<Sum, Parts>;
    const T one(1);
    const T* const values = left_.values != nullptr ? left_.values : &one;
    const std::int64_t value_mask = left_.values != nullptr ? -1 : 0;
    const Index* const indices = left_.indices;
    const T* const source = right_.data + first;
    const std::int64_t stride = right_.row_stride;
    const std::int64_t second = end - V::size - first;
    const std::int64_t last_ahead = left_.lines.entries - row_lead;
    for (std::int64_t line = 0; line < block.count; ++line) {
      V low(0);
      V high(0);
      for (std::int64_t entry = block.offsets[line], stop = block.offsets[line + 1]; entry < stop; ++entry) {
        if (entry < last_ahead) prefetch_tile<V::size>(source + indices[entry + row_lead] * stride, second);
        const T* const row = source + indices[entry] * stride;
        const V weight(load<Sum>(values + (entry & value_mask)));
        low = multiply_add(weight, load<V>(row), low);
        high = multiply_add(weight, load<V>(row + second), high);
      }
      store(block.result + line * block.stride + first, low);
      store(block.result + line * block.stride + first + second, high);
    }
  }

  template <int Half>
  TENSPAN_INLINE static void prefetch_tile(const T* row, std::int64_t second) {
    prefetch_run(row, 0, Half);
    prefetch_run(row, second, Half);
    prefetch(row, second + Half - 1);
  }

  CompressedSpan<T, Index> left_;
  Strided<const T> right_;
  std::int64_t columns_;
};

template <class T, class Index, class Out>
constexpr LineSumLoop<T, Index, Out> fill(Target /*target*/, LineSumLoop<T, Index, Out> /*entry*/) {
  return {&LineSums<T, Index>::template run<Out>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
