// The part of xsimd that the library uses, made of the compiler's own vector types. The wider targets need it, since
// xsimd follows the file's flags. core/build.hpp says when the file's own target uses it too.

namespace tenspan::detail::TENSPAN_TARGET::builtin_simd {

#if TENSPAN_AVX512
#define TENSPAN_INTRINSIC(name) _mm512_##name
inline constexpr int register_bytes = 64;
#elif TENSPAN_AVX2
#define TENSPAN_INTRINSIC(name) _mm256_##name
inline constexpr int register_bytes = 32;
#else
#define TENSPAN_INTRINSIC(name) _mm_##name
inline constexpr int register_bytes = 16;
#endif

// Returns what the intrinsic for floats or for doubles gives.
#define TENSPAN_RETURN_INTRINSIC(name, ...)           \
  if constexpr (sizeof(T) == 4) {                     \
    return TENSPAN_INTRINSIC(name##_ps)(__VA_ARGS__); \
  } else {                                            \
    return TENSPAN_INTRINSIC(name##_pd)(__VA_ARGS__); \
  }

template <class T>
using vector_t = typename BuiltinVector<T, register_bytes / static_cast<int>(sizeof(T))>::type;

/// A bit for each lane, or without AVX-512 all ones in the lanes where it holds.
template <class T>
struct BatchMask {
#if TENSPAN_AVX512
  using Data = unsigned_t<8 / sizeof(T)>;
#else
  using Data = vector_t<std::make_signed_t<unsigned_t<sizeof(T)>>>;
#endif

  TENSPAN_INLINE BatchMask operator&&(BatchMask other) const { return {static_cast<Data>(data & other.data)}; }
  TENSPAN_INLINE BatchMask operator||(BatchMask other) const { return {static_cast<Data>(data | other.data)}; }
  TENSPAN_INLINE BatchMask operator!() const { return {static_cast<Data>(~data)}; }

  Data data;
};

#if TENSPAN_AVX512
template <int OfFloats, int OfIntegers, class T>
TENSPAN_INLINE BatchMask<T> compared(vector_t<T> a, vector_t<T> b) {
  [[maybe_unused]] const auto first = __builtin_bit_cast(__m512i, a);
  [[maybe_unused]] const auto second = __builtin_bit_cast(__m512i, b);
  if constexpr (std::same_as<T, float>) return {_mm512_cmp_ps_mask(a, b, OfFloats)};
  if constexpr (std::same_as<T, double>) return {_mm512_cmp_pd_mask(a, b, OfFloats)};
#define TENSPAN_COMPARE_INTEGERS(bits)                                                     \
  if constexpr (std::integral<T> && 8 * sizeof(T) == (bits)) {                             \
    return {std::is_signed_v<T> ? _mm512_cmp_epi##bits##_mask(first, second, OfIntegers)   \
                                : _mm512_cmp_epu##bits##_mask(first, second, OfIntegers)}; \
  }
  TENSPAN_COMPARE_INTEGERS(8)
  TENSPAN_COMPARE_INTEGERS(16)
  TENSPAN_COMPARE_INTEGERS(32)
  TENSPAN_COMPARE_INTEGERS(64)
#undef TENSPAN_COMPARE_INTEGERS
}

#define TENSPAN_COMPARISON(symbol, of_floats, of_integers)            \
  TENSPAN_INLINE BatchMask<T> operator symbol(Register other) const { \
    return compared<of_floats, of_integers, T>(data, other.data);     \
  }
#else
#define TENSPAN_COMPARISON(symbol, of_floats, of_integers)                            \
  TENSPAN_INLINE BatchMask<T> operator symbol(Register other) const {                 \
    return {__builtin_bit_cast(typename BatchMask<T>::Data, data symbol other.data)}; \
  }
#endif

// Signed lanes compute as unsigned ones, which wrap.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TENSPAN_OPERATOR(symbol, Lanes)                                                                            \
  TENSPAN_INLINE Register operator symbol(Register other) const {                                                  \
    return __builtin_bit_cast(Data, __builtin_bit_cast(Lanes, data) symbol __builtin_bit_cast(Lanes, other.data)); \
  }
// NOLINTEND(bugprone-macro-parentheses)

template <class T>
struct Register {
  using value_type = T;
  using Data = vector_t<T>;
  using Bits = vector_t<unsigned_t<sizeof(T)>>;
  using Wrapping = vector_t<std::conditional_t<std::integral<T>, unsigned_t<sizeof(T)>, T>>;

  Register() = default;
  TENSPAN_INLINE Register(Data lanes) : data(lanes) {}
  /// Subtracting zero, unlike adding it, keeps the sign of a zero.
  TENSPAN_INLINE explicit Register(T value) : data(value - Data{}) {}
  TENSPAN_INLINE operator Data() const { return data; }

  TENSPAN_INLINE static Register load_unaligned(const T* source) {
    return reinterpret_cast<const Unaligned*>(source)->lanes;
  }
  TENSPAN_INLINE void store_unaligned(T* target) const { reinterpret_cast<Unaligned*>(target)->lanes = data; }

  TENSPAN_OPERATOR(+, Wrapping)
  TENSPAN_OPERATOR(-, Wrapping)
  TENSPAN_OPERATOR(*, Wrapping)
  TENSPAN_OPERATOR(&, Bits)
  TENSPAN_OPERATOR(|, Bits)
  TENSPAN_OPERATOR(^, Bits)
  TENSPAN_COMPARISON(==, _CMP_EQ_OQ, _MM_CMPINT_EQ)
  TENSPAN_COMPARISON(!=, _CMP_NEQ_UQ, _MM_CMPINT_NE)
  TENSPAN_COMPARISON(<, _CMP_LT_OQ, _MM_CMPINT_LT)
  TENSPAN_COMPARISON(<=, _CMP_LE_OQ, _MM_CMPINT_LE)
  TENSPAN_COMPARISON(>, _CMP_GT_OQ, _MM_CMPINT_NLE)

  Data data;

 private:
  struct [[gnu::packed, gnu::may_alias]] Unaligned {
    Data lanes;
  };
};

#if TENSPAN_TARGET_RANK > 0
// GCC settles how a struct is returned when it first lays it out. If that is outside this target, a function that
// returns one clears the upper lanes as it ends. So all are laid out here, and whatever holds one inherits that.
template <class... T>
inline constexpr bool are_laid_out = ((sizeof(Register<T>) + sizeof(BatchMask<T>) > 0) && ...);
static_assert(are_laid_out<signed char, short, int, long, long long, unsigned char, unsigned short, unsigned,
                           unsigned long, unsigned long long, float, double>);
#endif

template <class T>
TENSPAN_INLINE Register<T> select(BatchMask<T> condition, Register<T> a, Register<T> b) {
#if TENSPAN_AVX512
  [[maybe_unused]] const auto first = __builtin_bit_cast(__m512i, a.data);
  [[maybe_unused]] const auto second = __builtin_bit_cast(__m512i, b.data);
  if constexpr (std::floating_point<T>) {
    TENSPAN_RETURN_INTRINSIC(mask_blend, condition.data, b.data, a.data)
  } else if constexpr (sizeof(T) == 1) {
    return __builtin_bit_cast(vector_t<T>, _mm512_mask_blend_epi8(condition.data, second, first));
  } else if constexpr (sizeof(T) == 2) {
    return __builtin_bit_cast(vector_t<T>, _mm512_mask_blend_epi16(condition.data, second, first));
  } else if constexpr (sizeof(T) == 4) {
    return __builtin_bit_cast(vector_t<T>, _mm512_mask_blend_epi32(condition.data, second, first));
  } else {
    return __builtin_bit_cast(vector_t<T>, _mm512_mask_blend_epi64(condition.data, second, first));
  }
#else
  return condition.data < 0 ? a.data : b.data;
#endif
}

template <class T>
TENSPAN_INLINE bool any(BatchMask<T> condition) {
#if TENSPAN_AVX512
  return condition.data != 0;
#else
  return TENSPAN_INTRINSIC(movemask_epi8)(__builtin_bit_cast(vector_t<long long>, condition.data)) != 0;
#endif
}

template <class T>
TENSPAN_INLINE Register<T> fma(Register<T> a, Register<T> b, Register<T> c) {
#if TENSPAN_FMA
  TENSPAN_RETURN_INTRINSIC(fmadd, a.data, b.data, c.data)
#else
  return a * b + c;
#endif
}

template <class T>
TENSPAN_INLINE Register<T> fms(Register<T> a, Register<T> b, Register<T> c) {
  return builtin_simd::fma(a, b, Register<T>(-c.data));
}

template <class T>
TENSPAN_INLINE Register<T> fnma(Register<T> a, Register<T> b, Register<T> c) {
  return builtin_simd::fma(Register<T>(-a.data), b, c);
}

template <class T>
TENSPAN_INLINE Register<T> abs(Register<T> a) {
  return a ^ (a & Register<T>(T(-0.0)));
}

template <class T>
TENSPAN_INLINE Register<T> sqrt(Register<T> a) {
  TENSPAN_RETURN_INTRINSIC(sqrt, a.data)
}

#if TENSPAN_SSE4
template <int Mode, class T>
TENSPAN_INLINE Register<T> rounded(Register<T> a) {
#if TENSPAN_AVX512
  TENSPAN_RETURN_INTRINSIC(roundscale, a.data, Mode | _MM_FROUND_NO_EXC)
#else
  TENSPAN_RETURN_INTRINSIC(round, a.data, Mode | _MM_FROUND_NO_EXC)
#endif
}

template <class T>
TENSPAN_INLINE Register<T> nearbyint(Register<T> a) {
  return rounded<_MM_FROUND_TO_NEAREST_INT>(a);
}

template <class T>
TENSPAN_INLINE Register<T> floor(Register<T> a) {
  return rounded<_MM_FROUND_TO_NEG_INF>(a);
}
#endif

#undef TENSPAN_COMPARISON
#undef TENSPAN_OPERATOR
#undef TENSPAN_RETURN_INTRINSIC
#undef TENSPAN_INTRINSIC

}  // namespace tenspan::detail::TENSPAN_TARGET::builtin_simd
