// Ways to add up the products of levels and rounded inputs over one run, four in each word. None of them saturates.
// A dot reads levels of so many `bits` less its `centre`, has `add` for each four, and then gives the `total`.

namespace tenspan::detail::TENSPAN_TARGET::blockwise {

#if TENSPAN_SIMD

using Halves = builtin_t<std::int16_t>;

TENSPAN_INLINE Halves halves_of(Words words) { return to_builtin<std::int16_t>(words.parts[0]); }

template <class Builtin>
TENSPAN_INLINE Words as_words(Builtin bits) {
  return eight_bit::words_of(from_builtin<std::int32_t>(bits));
}

TENSPAN_INLINE Words add_halves(Words a, Words b) { return as_words(halves_of(a) + halves_of(b)); }
TENSPAN_INLINE Words sum_of_halves(Words halves) { return eight_bit::pair_products(halves, 0x10001); }

// `byte_products` gives each half of a word the sum of the products of its two signed bytes. The terms are never -128,
// so that fits. `nibble_products` may also rely on levels that are not negative.
#if TENSPAN_AVX2

TENSPAN_INLINE Words nibble_products(Words levels, Words terms) {
  return as_words(eight_bit::Couples::byte_products(levels, terms).data);
}

/// The instruction takes unsigned levels, so their signs move to the terms.
TENSPAN_INLINE Words byte_products(Words levels, Words terms) {
  const auto left = eight_bit::native(levels.parts[0]);
  const auto right = eight_bit::native(terms.parts[0]);
#if TENSPAN_AVX512
  const auto turned = _mm512_mask_sub_epi8(right, _mm512_movepi8_mask(left), _mm512_setzero_si512(), right);
  return nibble_products(as_words(_mm512_abs_epi8(left)), as_words(turned));
#else
  return nibble_products(as_words(_mm256_abs_epi8(left)), as_words(_mm256_sign_epi8(right, left)));
#endif
}

#else

TENSPAN_INLINE Halves low_bytes(Words words) {
  return halves_of(as_words(to_builtin<std::uint16_t>(words.parts[0]) << 8)) >> 8;
}

TENSPAN_INLINE Words byte_products(Words levels, Words terms) {
  return as_words(low_bytes(levels) * low_bytes(terms) + (halves_of(levels) >> 8) * (halves_of(terms) >> 8));
}

TENSPAN_INLINE Words nibble_products(Words levels, Words terms) { return byte_products(levels, terms); }

#endif

#else

// With one lane, a word's four products are simply added up.
TENSPAN_INLINE Words byte_products(Words levels, Words terms) {
  std::int32_t sum = 0;
  for (int bit = 0; bit < 32; bit += 8)
    sum += static_cast<std::int8_t>(levels.parts[0] >> bit) * static_cast<std::int8_t>(terms.parts[0] >> bit);
  return sum;
}

TENSPAN_INLINE Words nibble_products(Words levels, Words terms) { return byte_products(levels, terms); }
TENSPAN_INLINE Words add_halves(Words a, Words b) { return a + b; }
TENSPAN_INLINE Words sum_of_halves(Words halves) { return halves; }

#endif

/// With 4 bits, a whole run fits the halves of a word: each takes 16 products of at most 15 * 127.
template <int Bits>
struct ByteDot {
  static constexpr int bits = Bits;
  static constexpr int centre = Bits == 8 ? 128 : 0;

  TENSPAN_INLINE static Words add(Words sums, Words levels, Words terms) {
    if constexpr (Bits == 4) {
      return add_halves(sums, nibble_products(levels, terms));
    } else {
      return sums + sum_of_halves(byte_products(levels, terms));
    }
  }

  TENSPAN_INLINE static Words total(Words sums) { return Bits == 4 ? sum_of_halves(sums) : sums; }
};

#if (TENSPAN_AVX2 || (TENSPAN_SIMD && TENSPAN_ARM)) && !defined(__CUDACC__)

/// With VNNI, or NEON's dot products.
template <int Bits>
struct QuadDot {
  static constexpr int bits = Bits;
  static constexpr int centre = Bits == 8 ? eight_bit::Quads::centre : 0;

  TENSPAN_INLINE static Words add(Words sums, Words levels, Words terms) {
    return eight_bit::Quads::add(sums, &levels, &terms);
  }

  TENSPAN_INLINE static Words total(Words sums) { return sums; }
};

#else

template <int Bits>
using QuadDot = ByteDot<Bits>;

#endif

}  // namespace tenspan::detail::TENSPAN_TARGET::blockwise
