// Sending the lanes of a register to two places, which AVX-512 has instructions for.

namespace tenspan::detail::TENSPAN_TARGET {

template <class Key>
inline constexpr bool splits_lanes = TENSPAN_AVX512 != 0 && sizeof(Key) >= 4;

#if TENSPAN_AVX512

/// Puts the chosen lanes side by side at `target`, which then moves past them. Any of the `present` may be written.
template <class Key>
TENSPAN_INLINE void append_lanes(Key*& target, __m512i keys, unsigned chosen, unsigned present) {
  // Compressing straight to memory is slow on some processors.
  if constexpr (sizeof(Key) == 4) {
    _mm512_mask_storeu_epi32(target, static_cast<__mmask16>(present),
                             _mm512_maskz_compress_epi32(static_cast<__mmask16>(chosen), keys));
  } else {
    _mm512_mask_storeu_epi64(target, static_cast<__mmask8>(present),
                             _mm512_maskz_compress_epi64(static_cast<__mmask8>(chosen), keys));
  }
  target += std::popcount(chosen);
}

template <class Key>
TENSPAN_INLINE void split_register(__m512i keys, unsigned present, Key pivot, Key*& low, Key*& high) {
  const unsigned below =
      present & (sizeof(Key) == 4 ? _mm512_cmplt_epu32_mask(keys, _mm512_set1_epi32(static_cast<int>(pivot)))
                                  : _mm512_cmplt_epu64_mask(keys, _mm512_set1_epi64(static_cast<long long>(pivot))));
  append_lanes(low, keys, below, present);
  append_lanes(high, keys, present ^ below, present);
}

/// Appends the unsigned keys below the pivot to `low`, and the others to `high`. Each needs room for them all, and may
/// overlap the source if it starts no later.
template <class Key>
TENSPAN_INLINE void split_keys(const Key* source, std::int64_t count, Key pivot, Key*& low, Key*& high) {
  constexpr std::int64_t lanes = register_lanes<Key>;
  // Several registers are read before any is written, since a read would wait to learn where earlier writes go.
  for (; count >= 4 * lanes; count -= 4 * lanes, source += 4 * lanes) {
    const __m512i keys[] = {_mm512_loadu_si512(source), _mm512_loadu_si512(source + lanes),
                            _mm512_loadu_si512(source + 2 * lanes), _mm512_loadu_si512(source + 3 * lanes)};
    TENSPAN_UNROLL(4)
    for (const __m512i& each : keys) split_register(each, (1U << lanes) - 1, pivot, low, high);
  }
  for (; count > 0; count -= lanes) {
    const std::int64_t taken = count < lanes ? count : lanes;
    const unsigned present = (1U << taken) - 1;
    split_register(sizeof(Key) == 4 ? _mm512_maskz_loadu_epi32(static_cast<__mmask16>(present), source)
                                    : _mm512_maskz_loadu_epi64(static_cast<__mmask8>(present), source),
                   present, pivot, low, high);
    source += taken;
  }
}

#else

template <class Key>
void split_keys(const Key* source, std::int64_t count, Key pivot, Key*& low, Key*& high) = delete;

#endif

}  // namespace tenspan::detail::TENSPAN_TARGET
