// Philox4x32-10, from Salmon et al., "Parallel Random Numbers: As Easy as 1, 2, 3" (2011). Each 32-bit word lies in the
// low half of a 64-bit lane, where one instruction gives both halves of a product; the high half holds rubbish.

namespace tenspan::detail::TENSPAN_TARGET {

inline constexpr std::uint64_t low_half = 0xFFFFFFFF;

TENSPAN_ANYWHERE std::uint64_t low_product(std::uint64_t a, std::uint64_t b) { return (a & low_half) * (b & low_half); }

#if TENSPAN_SIMD
TENSPAN_INLINE Register<std::uint64_t> low_product(Register<std::uint64_t> a, Register<std::uint64_t> b) {
#if TENSPAN_ARM
  return vmull_u32(vmovn_u64(a), vmovn_u64(b));
#elif TENSPAN_AVX512
  return from_builtin<std::uint64_t>(_mm512_maskz_mul_epu32(0xff, __m512i(a.data), __m512i(b.data)));
#elif TENSPAN_AVX2
  return from_builtin<std::uint64_t>(_mm256_mul_epu32(__m256i(a.data), __m256i(b.data)));
#else
  return from_builtin<std::uint64_t>(_mm_mul_epu32(__m128i(a.data), __m128i(b.data)));
#endif
}
#endif

template <int Parts>
TENSPAN_INLINE Batch<std::uint64_t, Parts> low_product(Batch<std::uint64_t, Parts> a, Batch<std::uint64_t, Parts> b) {
  TENSPAN_UNROLL(8)
  for (int part = 0; part < Parts; ++part) a.parts[part] = low_product(a.parts[part], b.parts[part]);
  return a;
}

/// A block's four words.
template <class V>
struct BlockWords {
  /// Two of the words, as the halves of one.
  [[nodiscard]] TENSPAN_ANYWHERE V joined(int low, int high) const {
    return (words[low] & V(low_half)) | bits_left<32>(words[high]);
  }

  V words[4];
};

/// The blocks at the given positions of a stream.
template <class V>
TENSPAN_ANYWHERE BlockWords<V> philox(std::uint64_t seed, std::uint64_t stream, V position) {
  V words[] = {position, bits_right<32>(position), V(stream), V(stream >> 32)};
  std::uint64_t keys[] = {seed, seed >> 32};
  TENSPAN_UNROLL(10)
  for (int round = 0; round < 10; ++round) {
    const V first = low_product(words[0], V(std::uint64_t{0xD2511F53}));
    const V second = low_product(words[2], V(std::uint64_t{0xCD9E8D57}));
    words[0] = bits_right<32>(second) ^ (words[1] ^ V(keys[0]));
    words[2] = bits_right<32>(first) ^ (words[3] ^ V(keys[1]));
    words[1] = second;
    words[3] = first;
    keys[0] += 0x9E3779B9;
    keys[1] += 0xBB67AE85;
  }
  return {{words[0], words[1], words[2], words[3]}};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
