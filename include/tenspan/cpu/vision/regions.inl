namespace tenspan::detail::TENSPAN_TARGET {

/// Pools the channels from `channel` on while whole vectors fit, and gives the first that is left. A vector of several
/// needs them to be neighbours.
template <bool Largest, class V, class T>
TENSPAN_INLINE std::int64_t pool_bin_channels(const RegionBin<T>& bin, std::int64_t channel, T* result) {
  for (; channel + lanes_of<V> <= bin.channels; channel += lanes_of<V>) {
    V pooled(Largest ? -infinity<T> : T(0));
    for (const RegionTap<T>* row = bin.rows.first; row != bin.rows.end; ++row) {
      const T* const line = bin.image + channel * bin.channel_stride + row->offset;
      for (const RegionTap<T>* column = bin.columns.first; column != bin.columns.end; ++column) {
        const V weight(row->weight * column->weight);
        const V value = load<V>(line + column->offset);
        pooled = Largest ? larger(value * weight, pooled) : multiply_add(value, weight, pooled);
      }
    }
    store(result + channel, pooled);
  }
  return channel;
}

template <bool Largest, class T>
void pool_bin(const RegionBin<T>& bin, T* result) {
  std::int64_t done = 0;
  if (bin.channel_stride == 1) {
    done = pool_bin_channels<Largest, Batch<T, 8>>(bin, done, result);
    done = pool_bin_channels<Largest, Batch<T>>(bin, done, result);
  }
  pool_bin_channels<Largest, T>(bin, done, result);
}

template <class T>
constexpr RegionLoop<T> fill(Target /*target*/, RegionLoop<T> /*entry*/) {
  return {&pool_bin<false, T>, &pool_bin<true, T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
