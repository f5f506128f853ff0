// exp, tanh and erf of floats for AVX-512, which looks a table up in registers as cheaply as it multiplies.

namespace tenspan::detail::TENSPAN_TARGET {

#if TENSPAN_AVX512

// The unmasked intrinsics start from an undefined register, about which GCC 12 warns.
inline constexpr __mmask16 every_lane = 0xFFFF;

/// The entry that the lowest bits of each lane name.
template <std::size_t Size>
TENSPAN_INLINE Batch<float> looked_up(const float (&table)[Size], Batch<float> index) {
  const auto bits = _mm512_castps_si512(index.parts[0]);
  if constexpr (Size == 16) {
    index.parts[0] = _mm512_maskz_permutexvar_ps(every_lane, bits, _mm512_loadu_ps(table));
  } else {
    index.parts[0] = _mm512_permutex2var_ps(_mm512_loadu_ps(table), bits, _mm512_loadu_ps(table + 16));
  }
  return index;
}

/// x as k ln 2 + r, where k is a multiple of 1/16.
class Sixteenths {
 public:
  using V = Batch<float>;

  TENSPAN_INLINE explicit Sixteenths(V x) : shifted_(multiply_add(x, V(std::numbers::log2e_v<float>), V(shifter))) {}

  [[nodiscard]] TENSPAN_INLINE V k() const { return shifted_ - V(shifter); }

  /// 2^k e^r in the given lanes, and 0 in the others.
  [[nodiscard]] TENSPAN_INLINE V power(V r, __mmask16 lanes = every_lane) const {
    const V root = looked_up(roots, shifted_);
    V result = multiply_add(root * r, polynomial(r, 1.0F, 0.50001615F, 0.16666718F), root);
    // The instruction drops the fraction of k, which the table has supplied.
    result.parts[0] = _mm512_maskz_scalef_ps(lanes, result.parts[0], k().parts[0]);
    return result;
  }

 private:
  /// Adding this leaves sixteenths in the lowest bits.
  static constexpr float shifter = 0x1.8p19F;
  /// 2^(i/16).
  alignas(64) static constexpr float roots[] = {1.0F,       1.0442737F, 1.0905077F, 1.1387886F, 1.1892071F, 1.2418578F,
                                                1.2968396F, 1.3542556F, 1.4142135F, 1.4768262F, 1.5422108F, 1.6104903F,
                                                1.6817929F, 1.7562522F, 1.8340081F, 1.9152066F};

  V shifted_;
};

struct TabulatedExp {
  using V = Batch<float>;

  TENSPAN_INLINE V operator()(V x) const {
    const Sixteenths split(x);
    V r = multiply_add(split.k(), V(-1.42860682e-6F), multiply_add(split.k(), V(-0.693145751953125F), x));
    // For a huge or infinite x, k alone decides the result, as long as r is kept small and a number.
    constexpr int nearer_to_zero = 0b0010;
    r.parts[0] = _mm512_maskz_range_ps(every_lane, r.parts[0], _mm512_set1_ps(0.25F), nearer_to_zero);
    return split.power(r);
  }
};

/// For an x that is not positive. Lanes that would underflow are masked, which spares the processor's slow path.
struct TabulatedDecay {
  using V = Batch<float>;

  TENSPAN_INLINE V operator()(V x) const {
    const Sixteenths split(x);
    return split.power(multiply_add(split.k(), V(-std::numbers::ln2_v<float>), x),
                       _mm512_cmp_ps_mask(x.parts[0], _mm512_set1_ps(-87.3F), _CMP_NLT_UQ));
  }
};

/// An odd function, by the polynomial round the nearest of 32 evenly spaced points.
template <class Pieces>
struct TabulatedOdd {
  using V = Batch<float>;

  TENSPAN_INLINE V operator()(V x) const {
    constexpr std::size_t degree = std::size(Pieces::coefficients) - 1;
    const V shifter(0x1.8p23F);
    const V size = smaller(V(31 * Pieces::spacing), magnitude(x));
    const V shifted = multiply_add(size, V(1 / Pieces::spacing), shifter);
    const V distance = multiply_add(shifted - shifter, V(-Pieces::spacing), size);
    V result = looked_up(Pieces::coefficients[degree], shifted);
    TENSPAN_UNROLL(5)
    for (std::size_t power = degree; power > 0; --power)
      result = multiply_add(result, distance, looked_up(Pieces::coefficients[power - 1], shifted));
    return with_sign_of(x, result);
  }
};

/// These take the place of the general forms in exponential.inl.
template <int Parts>
TENSPAN_INLINE Batch<float, Parts> exponential(Batch<float, Parts> x) {
  return each_part(x, TabulatedExp{});
}
template <int Parts>
TENSPAN_INLINE Batch<float, Parts> exp_decaying(Batch<float, Parts> x) {
  return each_part(x, TabulatedDecay{});
}

#endif

}  // namespace tenspan::detail::TENSPAN_TARGET
