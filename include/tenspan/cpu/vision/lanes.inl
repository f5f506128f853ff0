namespace tenspan::detail::TENSPAN_TARGET {

template <class V, class Stored, int... Lane>
TENSPAN_INLINE V load_lanes_at(const void* start, const std::int64_t* offsets,
                               std::integer_sequence<int, Lane...> /*lanes*/) {
  Stored values[sizeof...(Lane)];
  (std::memcpy(values + Lane, static_cast<const std::byte*>(start) + offsets[Lane], sizeof(Stored)), ...);
  return batch_of<V>(static_cast<lane_t<V>>(values[Lane])...);
}

/// A register whose lanes lie at these offsets in bytes. Separate loads are as quick as the processors' own gathers.
template <class V, class Stored = lane_t<V>>
TENSPAN_INLINE V load_at(const void* start, const std::int64_t* offsets) {
  return load_lanes_at<V, Stored>(start, offsets, std::make_integer_sequence<int, V::size>{});
}

}  // namespace tenspan::detail::TENSPAN_TARGET
