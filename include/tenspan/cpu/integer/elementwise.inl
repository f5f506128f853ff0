namespace tenspan::detail::TENSPAN_TARGET {
namespace eight_bit {

/// Calls `step(reals, words, index)` for batches and then for scalars. The first two only give their types.
TENSPAN_INLINE void each_batch(std::int64_t count, const auto& step) {
  using V = Batch<float, 2>;
  std::int64_t index = 0;
  for (; index + V::size <= count; index += V::size) step(V(0), Batch<std::int32_t, 2>(0), index);
  for (; index < count; ++index) step(0.0F, 0, index);
}

/// These two give the bound where the value is NaN, as x86's instructions do by themselves.
template <class V>
TENSPAN_INLINE V at_least(V value, V bound) {
#if TENSPAN_ARM
  return choose(value > bound, value, bound);
#else
  return larger(value, bound);
#endif
}

template <class V>
TENSPAN_INLINE V at_most(V value, V bound) {
#if TENSPAN_ARM
  return choose(value < bound, value, bound);
#else
  return smaller(value, bound);
#endif
}

/// Rounds, and then adds the zero point. NaN gives the least value.
template <class Q, class V, class W>
TENSPAN_INLINE void store_quantized(Q* target, V steps, W zero) {
  const V low = reals_of(W(lowest<Q>) - zero);
  const V high = reals_of(W(highest<Q>) - zero);
  store_integers(target, nearest_words(smaller(at_least(steps, low), high)) + zero);
}

template <class Q>
[[gnu::flatten]] void quantize(Q* result, const float* reals, const float* scales, const Q* zero_points,
                               std::int64_t count) {
  each_batch(count, [&]<class V, class W>(V, W, std::int64_t index) {
    store_quantized(result + index, load<V>(reals + index) / load<V>(scales + index),
                    load_integers<W>(zero_points + index));
  });
}

template <class Q>
[[gnu::flatten]] void dequantize(float* result, const Q* values, const float* scales, const Q* zero_points,
                                 std::int64_t count) {
  each_batch(count, [&]<class V, class W>(V, W, std::int64_t index) {
    const W value = load_integers<W>(values + index);
    const W zero = load_integers<W>(zero_points + index);
    const V steps = sizeof(Q) < 4 ? reals_of(minus(value, zero)) : reals_of(value) - reals_of(zero);
    store(result + index, steps * load<V>(scales + index));
  });
}

template <class Q, bool Multiplies>
[[gnu::flatten]] void combine(Q* result, const Q* a, const Q* b, std::int64_t count, const ByteArithmetic& given) {
  const ByteArithmetic terms = given;
  each_batch(count, [&]<class V, class W>(V, W, std::int64_t index) {
    const V first = reals_of(load_integers<W>(a + index) - W(terms.first_zero));
    const V second = reals_of(load_integers<W>(b + index) - W(terms.second_zero));
    const V steps = Multiplies ? first * second * V(terms.first_factor)
                               : multiply_add(first, V(terms.first_factor), second * V(terms.second_factor));
    store_quantized(result + index, steps, W(terms.zero_point));
  });
}

inline void widen_range(float* range, const float* reals, std::int64_t count) {
  using V = Batch<float, 4>;
  V lows(range[0]);
  V highs(range[1]);
  std::int64_t index = 0;
  for (; index + V::size <= count; index += V::size) {
    const V values = load<V>(reals + index);
    lows = at_most(values, lows);
    highs = at_least(values, highs);
  }
  float low = fold_lanes(lows, [](auto a, auto b) { return smaller(a, b); });
  float high = fold_lanes(highs, [](auto a, auto b) { return larger(a, b); });
  for (; index < count; ++index) low = smaller(reals[index], low), high = larger(reals[index], high);
  range[0] = low;
  range[1] = high;
}

inline void look_up(std::uint8_t* result, const std::uint8_t* codes, std::int64_t count, const std::uint8_t* table) {
  std::int64_t index = 0;
#if TENSPAN_AVX2
  // A shuffle reads one row of 16 entries, or gives 0 for a negative index. So each half of the table is the exclusive
  // or of the changes from row to row, as far as an index that drops by 16 each time lasts.
  __m256i changes[16];
  for (std::int64_t row = 0; row < 16; ++row) {
    const auto* const entries = reinterpret_cast<const __m128i*>(table) + row;
    const __m128i before = row % 8 > 0 ? _mm_loadu_si128(entries - 1) : _mm_setzero_si128();
    changes[row] = _mm256_broadcastsi128_si256(_mm_loadu_si128(entries) ^ before);
  }
  for (; index + 32 <= count; index += 32) {
    __m256i lower = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(codes + index));
    __m256i upper = lower ^ _mm256_set1_epi8(-128);
    __m256i found = _mm256_setzero_si256();
    TENSPAN_UNROLL(8)
    for (int row = 0; row < 8; ++row) {
      found ^= _mm256_shuffle_epi8(changes[row], lower) ^ _mm256_shuffle_epi8(changes[8 + row], upper);
      lower = _mm256_subs_epi8(lower, _mm256_set1_epi8(16));
      upper = _mm256_subs_epi8(upper, _mm256_set1_epi8(16));
    }
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(result + index), found);
  }
#endif
  TENSPAN_UNROLL(4)
  for (; index < count; ++index) result[index] = table[codes[index]];
}

template <class V>
TENSPAN_INLINE void largest_from(std::uint8_t* result, const TapBlock& taps, std::int64_t channel, V flip) {
  V best(0);
  for (std::int64_t plane = 0; plane < taps.counts[0]; ++plane) {
    for (std::int64_t row = 0; row < taps.counts[1]; ++row) {
      const std::uint8_t* const line = taps.first + plane * taps.steps[0] + row * taps.steps[1] + channel;
      for (std::int64_t tap = 0; tap < taps.counts[2]; ++tap)
        best = larger(best, static_cast<V>(load<V>(line + tap * taps.steps[2]) ^ flip));
    }
  }
  store(result + channel, static_cast<V>(best ^ flip));
}

inline void largest(std::uint8_t* result, const TapBlock& given, std::int64_t channels, std::uint8_t flip) {
  using V = Batch<std::uint8_t>;
  const TapBlock taps = given;
  for (std::int64_t channel = 0; channel < channels && channels < V::size; ++channel)
    largest_from(result, taps, channel, flip);
  for (std::int64_t channel = 0; channel < channels && channels >= V::size; channel += V::size)
    largest_from(result, taps, smaller(channel, channels - V::size), V(flip));
}

}  // namespace eight_bit

template <class Q>
constexpr QuantizeLoop<Q> fill(Target /*target*/, QuantizeLoop<Q> /*entry*/) {
  return {&eight_bit::quantize<Q>};
}

template <class Q>
constexpr DequantizeLoop<Q> fill(Target /*target*/, DequantizeLoop<Q> /*entry*/) {
  return {&eight_bit::dequantize<Q>};
}

template <class Q>
constexpr ByteArithmeticLoops<Q> fill(Target /*target*/, ByteArithmeticLoops<Q> /*entry*/) {
  return {&eight_bit::combine<Q, false>, &eight_bit::combine<Q, true>};
}

constexpr ByteLoops fill(Target /*target*/, ByteLoops /*entry*/) {
  return {&eight_bit::widen_range, &eight_bit::look_up, &eight_bit::largest};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
