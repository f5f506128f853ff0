// Products of rows and columns that are both contiguous along the depth. They suit a result with few columns, which
// would leave most lanes of the microkernel idle.

namespace tenspan::detail::TENSPAN_TARGET {

/// Some runs that lie `stride` apart. Those past `count` stand for the last, so that a tile need not be full.
template <class T>
struct DotOperand {
  [[nodiscard]] TENSPAN_INLINE const T* run(std::int64_t index) const {
    return data + (index < count ? index : count - 1) * stride;
  }

  const T* data;
  std::int64_t stride;
  std::int64_t count;
};

template <class T, int Rows, int Columns>
class DotProducts {
  using V = Batch<T>;

 public:
  /// The length is a register's at least.
  [[gnu::flatten]] DotProducts(DotOperand<T> left, DotOperand<T> right, std::int64_t length) {
    V sums[count];
    TENSPAN_UNROLL(24)
    for (V& sum : sums) sum = V(0);
    std::int64_t index = 0;
    for (; index + V::size <= length; index += V::size) add(sums, left, right, index, [](V loaded) { return loaded; });
    if (index < length) {
      // The last register overlaps the one before, whose lanes are blanked.
      const auto is_new = lane_numbers<V>() >= V(static_cast<T>(index + V::size - length));
      add(sums, left, right, length - V::size, [is_new](V loaded) { return choose(is_new, loaded, V(0)); });
    }
    fold_each(results_, sums, Add{});
  }

  [[nodiscard]] T at(std::int64_t row, std::int64_t column) const { return results_[row * Columns + column]; }

 private:
  static constexpr auto count = static_cast<std::size_t>(Rows) * Columns;

  TENSPAN_INLINE static void add(V* sums, DotOperand<T> left, DotOperand<T> right, std::int64_t index, auto kept) {
    V factors[static_cast<std::size_t>(Columns)];
    TENSPAN_UNROLL(4)
    for (int column = 0; column < Columns; ++column) factors[column] = kept(load_once(right.run(column) + index));
    TENSPAN_UNROLL(8)
    for (int row = 0; row < Rows; ++row) {
      const V terms = kept(load_once(left.run(row) + index));
      TENSPAN_UNROLL(4)
      for (int column = 0; column < Columns; ++column)
        sums[row * Columns + column] = multiply_add(terms, factors[column], sums[row * Columns + column]);
    }
  }

  T results_[folded_room<T>(count)];
};

/// One dot product, of any length.
template <class T>
T dot_product(const T* left, const T* right, std::int64_t length) {
  using Wide = Batch<T, 4>;
  std::int64_t index = 0;
  Wide wide(0);
  for (; index + Wide::size <= length; index += Wide::size)
    wide = multiply_add(load<Wide>(left + index), load<Wide>(right + index), wide);
  Batch<T> narrow = fold_parts(wide, Add{});
  for (; index + narrow.size <= length; index += narrow.size)
    narrow = multiply_add(load<Batch<T>>(left + index), load<Batch<T>>(right + index), narrow);
  T total = index > 0 ? fold_lanes(narrow, Add{}) : T(0);
  for (; index < length; ++index) total = multiply_add(left[index], right[index], total);
  return total;
}

}  // namespace tenspan::detail::TENSPAN_TARGET
