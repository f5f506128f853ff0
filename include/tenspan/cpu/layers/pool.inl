namespace tenspan::detail::TENSPAN_TARGET {

template <class T, class Combine>
void fold_taps(const ChannelWork<T>& work, std::int64_t taps) {
  using V = Batch<T, 4>;
  for (std::int64_t first = 0; first < work.count * work.width; first += V::size) {
    V kept = load<V>(work.staged + work.offsets[0] + first);
    for (std::int64_t tap = 1; tap < taps; ++tap)
      kept = Combine{}(kept, load<V>(work.staged + work.offsets[tap] + first));
    store(work.results + first, kept);
  }
}

template <class T>
struct LargestTap {
  using V = Batch<T>;

  TENSPAN_INLINE static V start(std::int64_t /*channel*/) { return V(-infinity<T>); }
  TENSPAN_INLINE static V factor(std::int64_t /*tap*/, std::int64_t /*channel*/) { return V(0); }
  TENSPAN_INLINE static V add(V kept, V value, V /*factor*/) { return Maximum{}(kept, value); }
  TENSPAN_INLINE static Clipping<T> clipping() { return {}; }
};

template <class T>
void find_largest_pixels(const PixelWork<T>& work) {
  fold_pixels(work, LargestTap<T>{});
}

/// Divides sums by their numbers of taps, which are given for each place of each axis, one axis after another.
template <class T>
void divide_by_taps(const ChannelWork<T>& work, const Boxes& boxes, const T* counts) {
  const Box& box = work.box;
  const T* const by_row = counts + boxes.window().axes[0].output;
  const T* const by_column = by_row + boxes.window().axes[1].output + box.column;
  for (std::int64_t row = 0; row < box.rows; ++row) {
    const T outer = counts[box.depth] * by_row[box.row + row];
    T* const sums = work.results + row * boxes.pitch() * work.width;
    if (work.width == 1) {
      for_each_vector<Batch<T>>(box.columns, [&]<class V>(V, std::int64_t at) {
        store(sums + at, load<V>(sums + at) / (V(outer) * load<V>(by_column + at)));
      });
      continue;
    }
    for (std::int64_t column = 0; column < box.columns; ++column) {
      const Batch<T> divisor(outer * by_column[column]);
      for (T* at = sums + column * work.width; at < sums + (column + 1) * work.width; at += divisor.size)
        store(at, load<Batch<T>>(at) / divisor);
    }
  }
}

template <class T>
constexpr PoolLoops<T> fill(Target /*target*/, PoolLoops<T> /*entry*/) {
  return {&fold_taps<T, Maximum>, &find_largest_pixels<T>, &fold_taps<T, Add>, &divide_by_taps<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
