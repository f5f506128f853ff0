namespace tenspan::detail::TENSPAN_TARGET::eight_bit {

/// A word is a 32-bit sum, or the two 16-bit or four 8-bit terms that one instruction multiplies and adds to it.
using Words = Batch<std::int32_t>;
using WordRegister = Register<std::int32_t>;

TENSPAN_INLINE Words words_of(WordRegister lanes) {
  Words words;
  words.parts[0] = lanes;
  return words;
}

TENSPAN_INLINE Words load_words(const void* source) {
  return words_of(load_bytes<std::int32_t>(static_cast<const std::byte*>(source)));
}

TENSPAN_INLINE void store_words(void* target, Words words) {
  store_bytes(static_cast<std::byte*>(target), words.parts[0]);
}

template <class T>
TENSPAN_INLINE T bytes_as(const void* source) {
  T value;
  std::memcpy(&value, source, sizeof(value));
  return value;
}

// Each instruction set has these:
//   widened_pairs    two signed bytes for each word, with the bits of `flip` inverted, as 16-bit terms
//   pair_products    for each word, the sum of the products of its two terms
//   widened          a byte for each word
//   store_narrowed   the reverse, for one register or two, whose values fit
//   nearest_words    rounds, with ties to even

#if TENSPAN_SIMD && !TENSPAN_ARM

using Native = builtin_t<long long>;

TENSPAN_INLINE Native native(WordRegister words) { return to_builtin<long long>(words); }

template <class Q, class Halves>
TENSPAN_INLINE Halves packed_bytes(Halves low, Halves high) {
  return std::is_signed_v<Q> ? _mm_packs_epi16(low, high) : _mm_packus_epi16(low, high);
}

#if TENSPAN_AVX512

TENSPAN_INLINE Words widened_pairs(const void* source, char flip) {
  const __m256i bytes = _mm256_loadu_si256(static_cast<const __m256i*>(source));
  return words_of(from_builtin<std::int32_t>(_mm512_cvtepi8_epi16(bytes ^ _mm256_set1_epi8(flip))));
}

TENSPAN_INLINE Words pair_products(Words a, Words b) {
  return words_of(from_builtin<std::int32_t>(_mm512_madd_epi16(native(a.parts[0]), native(b.parts[0]))));
}

template <class Q>
TENSPAN_INLINE WordRegister widened(const Q* source) {
  const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(source));
  return from_builtin<std::int32_t>(std::is_signed_v<Q> ? _mm512_maskz_cvtepi8_epi32(0xffff, bytes)
                                                        : _mm512_maskz_cvtepu8_epi32(0xffff, bytes));
}

template <class Q>
TENSPAN_INLINE void store_narrowed(Q* target, WordRegister words) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(target), _mm512_maskz_cvtepi32_epi8(0xffff, native(words)));
}

TENSPAN_INLINE WordRegister nearest_words(Register<float> reals) {
  return from_builtin<std::int32_t>(_mm512_maskz_cvtps_epi32(0xffff, reals));
}

#elif TENSPAN_AVX2

TENSPAN_INLINE Words widened_pairs(const void* source, char flip) {
  const __m128i bytes = _mm_loadu_si128(static_cast<const __m128i*>(source));
  return words_of(from_builtin<std::int32_t>(_mm256_cvtepi8_epi16(bytes ^ _mm_set1_epi8(flip))));
}

TENSPAN_INLINE Words pair_products(Words a, Words b) {
  return words_of(from_builtin<std::int32_t>(_mm256_madd_epi16(native(a.parts[0]), native(b.parts[0]))));
}

template <class Q>
TENSPAN_INLINE WordRegister widened(const Q* source) {
  const __m128i bytes = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(source));
  return from_builtin<std::int32_t>(std::is_signed_v<Q> ? _mm256_cvtepi8_epi32(bytes) : _mm256_cvtepu8_epi32(bytes));
}

template <class Q>
TENSPAN_INLINE void store_narrowed(Q* target, WordRegister words) {
  const Native all = native(words);
  const __m128i halves = _mm_packs_epi32(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1));
  _mm_storel_epi64(reinterpret_cast<__m128i*>(target), packed_bytes<Q>(halves, halves));
}

template <class Q>
TENSPAN_INLINE void store_narrowed(Q* target, WordRegister first, WordRegister second) {
  const Native halves = _mm256_packs_epi32(native(first), native(second));
  const __m128i mixed = packed_bytes<Q>(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1));
  _mm_storeu_si128(reinterpret_cast<__m128i*>(target), _mm_shuffle_epi32(mixed, 0b11'01'10'00));
}

TENSPAN_INLINE WordRegister nearest_words(Register<float> reals) {
  return from_builtin<std::int32_t>(_mm256_cvtps_epi32(reals));
}

#else

TENSPAN_INLINE Words widened_pairs(const void* source, char flip) {
  const __m128i bytes = _mm_loadl_epi64(static_cast<const __m128i*>(source)) ^ _mm_set1_epi8(flip);
  return words_of(from_builtin<std::int32_t>(_mm_srai_epi16(_mm_unpacklo_epi8(bytes, bytes), 8)));
}

TENSPAN_INLINE Words pair_products(Words a, Words b) {
  return words_of(from_builtin<std::int32_t>(_mm_madd_epi16(native(a.parts[0]), native(b.parts[0]))));
}

template <class Q>
TENSPAN_INLINE WordRegister widened(const Q* source) {
  const __m128i bytes = _mm_cvtsi32_si128(bytes_as<int>(source));
  const __m128i twice = _mm_unpacklo_epi8(bytes, bytes);
  const __m128i spread = _mm_unpacklo_epi16(twice, twice);
  return from_builtin<std::int32_t>(std::is_signed_v<Q> ? _mm_srai_epi32(spread, 24) : _mm_srli_epi32(spread, 24));
}

template <class Q>
TENSPAN_INLINE void store_narrowed(Q* target, WordRegister words) {
  const __m128i halves = _mm_packs_epi32(native(words), native(words));
  const int bytes = _mm_cvtsi128_si32(packed_bytes<Q>(halves, halves));
  std::memcpy(target, &bytes, sizeof(bytes));
}

TENSPAN_INLINE WordRegister nearest_words(Register<float> reals) {
  return from_builtin<std::int32_t>(_mm_cvtps_epi32(reals));
}

#endif

#elif TENSPAN_SIMD

TENSPAN_INLINE Words widened_pairs(const void* source, char flip) {
  const int8x8_t bytes = vld1_s8(static_cast<const std::int8_t*>(source));
  return words_of(from_builtin<std::int32_t>(vmovl_s8(veor_s8(bytes, vdup_n_s8(static_cast<std::int8_t>(flip))))));
}

TENSPAN_INLINE Words pair_products(Words a, Words b) {
  const int16x8_t left = vreinterpretq_s16_s32(a.parts[0]);
  const int16x8_t right = vreinterpretq_s16_s32(b.parts[0]);
  return words_of(vpaddq_s32(vmull_s16(vget_low_s16(left), vget_low_s16(right)), vmull_high_s16(left, right)));
}

template <class Q>
TENSPAN_INLINE WordRegister widened(const Q* source) {
  const uint8x8_t bytes = vcreate_u8(bytes_as<std::uint32_t>(source));
  const int16x8_t halves =
      std::is_signed_v<Q> ? vmovl_s8(vreinterpret_s8_u8(bytes)) : vreinterpretq_s16_u16(vmovl_u8(bytes));
  return vmovl_s16(vget_low_s16(halves));
}

template <class Q>
TENSPAN_INLINE void store_narrowed(Q* target, WordRegister words) {
  const int16x4_t halves = vmovn_s32(words);
  const int8x8_t bytes = vmovn_s16(vcombine_s16(halves, halves));
  std::memcpy(target, &bytes, 4);
}

TENSPAN_INLINE WordRegister nearest_words(Register<float> reals) { return vcvtnq_s32_f32(reals); }

#else

TENSPAN_INLINE Words widened_pairs(const void* source, char flip) {
  const auto* const bytes = static_cast<const char*>(source);
  const std::int16_t terms[] = {static_cast<std::int8_t>(bytes[0] ^ flip), static_cast<std::int8_t>(bytes[1] ^ flip)};
  return load_words(terms);
}

TENSPAN_INLINE Words pair_products(Words a, Words b) {
  const std::int32_t left = a.parts[0];
  const std::int32_t right = b.parts[0];
  return plus(static_cast<std::int16_t>(left) * static_cast<std::int16_t>(right), (left >> 16) * (right >> 16));
}

template <class Q>
TENSPAN_INLINE WordRegister widened(const Q* source) {
  return *source;
}

template <class Q>
TENSPAN_INLINE void store_narrowed(Q* target, WordRegister word) {
  *target = static_cast<Q>(word);
}

#endif

TENSPAN_INLINE std::int32_t nearest_words(float real) { return static_cast<std::int32_t>(std::lrint(real)); }

#if TENSPAN_AVX512 || !TENSPAN_AVX2
template <class Q>
TENSPAN_INLINE void store_narrowed(Q* target, WordRegister first, WordRegister second) {
  store_narrowed(target, first);
  store_narrowed(target + Words::size, second);
}
#endif

TENSPAN_INLINE float reals_of(std::int32_t word) { return static_cast<float>(word); }

#if TENSPAN_SIMD
TENSPAN_INLINE Register<float> reals_of(WordRegister words) {
  return from_builtin<float>(__builtin_convertvector(to_builtin<std::int32_t>(words), builtin_t<float>));
}
#endif

/// A shift that keeps the sign.
template <int Count>
TENSPAN_INLINE Words shifted_down(Words words) {
#if TENSPAN_SIMD
  return words_of(from_builtin<std::int32_t>(to_builtin<std::int32_t>(words.parts[0]) >> Count));
#else
  return words.parts[0] >> Count;
#endif
}

template <int Parts>
TENSPAN_INLINE Batch<float, Parts> reals_of(Batch<std::int32_t, Parts> words) {
  Batch<float, Parts> reals;
  TENSPAN_UNROLL(2)
  for (int part = 0; part < Parts; ++part) reals.parts[part] = reals_of(words.parts[part]);
  return reals;
}

template <int Parts>
TENSPAN_INLINE Batch<std::int32_t, Parts> nearest_words(Batch<float, Parts> reals) {
  Batch<std::int32_t, Parts> words;
  TENSPAN_UNROLL(2)
  for (int part = 0; part < Parts; ++part) words.parts[part] = nearest_words(reals.parts[part]);
  return words;
}

/// Reads integers as words, into a batch or a scalar.
template <class W, class Q>
TENSPAN_INLINE W load_integers(const Q* source) {
  if constexpr (is_batch<W> && sizeof(Q) == 1) {
    W words;
    TENSPAN_UNROLL(2)
    for (int part = 0; part < W::size / Words::size; ++part) words.parts[part] = widened(source + part * Words::size);
    return words;
  } else {
    return load<W>(source);
  }
}

/// Writes words that fit the target's type.
template <class Q, class W>
TENSPAN_INLINE void store_integers(Q* target, W words) {
  if constexpr (!is_batch<W> || sizeof(Q) > 1) {
    store(target, words);
  } else if constexpr (W::size == Words::size) {
    store_narrowed(target, words.parts[0]);
  } else {
    store_narrowed(target, words.parts[0], words.parts[1]);
  }
}

}  // namespace tenspan::detail::TENSPAN_TARGET::eight_bit
