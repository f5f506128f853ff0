namespace tenspan::detail::TENSPAN_TARGET {

/// Does the sums from `index` on, as many at a time as `V` holds, and returns the first that is left.
template <class V, class T>
TENSPAN_INLINE std::int64_t slide_by(T* sums, std::int64_t index, std::int64_t count, const T* samples,
                                     const T* weights, std::int64_t taps) {
  for (; index + lanes_of<V> <= count; index += lanes_of<V>) {
    V total(T(0));
    for (std::int64_t tap = 0; tap < taps; ++tap)
      total = multiply_add(load<V>(samples + index + tap), V(weights[tap]), total);
    store(sums + index, total);
  }
  return index;
}

template <class T>
void slide(T* sums, std::int64_t count, const T* samples, const T* weights, std::int64_t taps) {
  std::int64_t index = slide_by<Batch<T, 8>>(sums, 0, count, samples, weights, taps);
  index = slide_by<Batch<T>>(sums, index, count, samples, weights, taps);
  slide_by<T>(sums, index, count, samples, weights, taps);
}

template <class T>
constexpr SlidingLoop<T> fill(Target /*target*/, SlidingLoop<T> /*entry*/) {
  return {&slide<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
