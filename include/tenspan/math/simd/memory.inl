// Moving registers to and from memory, and lanes among registers.

namespace tenspan::detail::TENSPAN_TARGET {

#if TENSPAN_SIMD

// The given lanes of two vectors of the type `builtin_t<T>`. nvcc loses a pack's dots in `__builtin_shufflevector`.
#if !defined(__CUDACC__)
#define TENSPAN_SHUFFLE(T, first, second, ...) __builtin_shufflevector(first, second, __VA_ARGS__...)
#else
#define TENSPAN_SHUFFLE(T, first, second, ...) \
  shuffled<T>(first, second, builtin_t<unsigned_t<sizeof(T)>>{static_cast<unsigned_t<sizeof(T)>>(__VA_ARGS__)...})

template <class T>
TENSPAN_INLINE builtin_t<T> shuffled(builtin_t<T> first, builtin_t<T> second, builtin_t<unsigned_t<sizeof(T)>> lanes) {
  return __builtin_shuffle(first, second, lanes);
}
#endif

/// Register `Result` of a rearrangement of one to four registers, whose lanes count on from one to the next, and where
/// lane `i` comes from lane `Origin(i)`.
template <auto Origin, int Result, class T, std::size_t Count, int... Lane>
TENSPAN_INLINE Register<T> picked(const Register<T> (&inputs)[Count], std::integer_sequence<int, Lane...> /*lanes*/) {
  constexpr int lanes = sizeof...(Lane);
  constexpr int origins[] = {Origin(Result * lanes + Lane)...};

  // Casts in place of `to_builtin` and its inverse, which would be inlined into every one of many patterns.
  using Builtin = builtin_t<T>;
  auto result =
      TENSPAN_SHUFFLE(T, Builtin(inputs[0].data), Builtin(inputs[1 % Count].data), origins[Lane] % (2 * lanes));
  if constexpr (Count > 2) {
    result = TENSPAN_SHUFFLE(T, result, Builtin(inputs[2].data),
                             (origins[Lane] / lanes == 2 ? origins[Lane] - lanes : Lane));
  }
  if constexpr (Count > 3) {
    result = TENSPAN_SHUFFLE(T, result, Builtin(inputs[3].data),
                             (origins[Lane] / lanes == 3 ? origins[Lane] - 2 * lanes : Lane));
  }
  return decltype(Register<T>::data)(result);
}

#undef TENSPAN_SHUFFLE

/// `Lanes` values of `T` at any address, whatever type the bytes there have.
template <class T, int Lanes>
struct [[gnu::packed, gnu::may_alias]] UntypedVector {
  builtin_t<T, Lanes> value;
};

/// Loads a register from bytes of any type and alignment.
template <class T>
TENSPAN_INLINE Register<T> load_bytes(const std::byte* source) {
  return from_builtin<T>(reinterpret_cast<const UntypedVector<T, register_lanes<T>>*>(source)->value);
}

/// Stores a register over bytes of any type and alignment.
template <class T>
TENSPAN_INLINE void store_bytes(std::byte* target, Register<T> a) {
  reinterpret_cast<UntypedVector<T, register_lanes<T>>*>(target)->value = to_builtin<T>(a);
}

/// Loads a register in pieces of 16 bytes that lie `stride` bytes apart. Inserting from memory needs no shuffle unit.
template <class T>
TENSPAN_INLINE Register<T> load_pieces(const std::byte* source, [[maybe_unused]] std::int64_t stride) {
#if TENSPAN_AVX2
  const auto piece = [&](int index) { return _mm_loadu_ps(reinterpret_cast<const float*>(source + index * stride)); };
  const auto pair = [&](int first) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(piece(first)), piece(first + 1), 1);
  };
  if constexpr (sizeof(Register<T>) == 32) {
    return from_builtin<T>(pair(0));
  } else {
    return from_builtin<T>(
        __builtin_shufflevector(pair(0), pair(2), 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  }
#else
  return load_bytes<T>(source);
#endif
}

/// Loads one register of `T` from elements of any real type, which need no SIMD alignment.
template <class T, class Stored>
TENSPAN_INLINE Register<T> load_register(const Stored* source) {
  constexpr int lanes = register_lanes<T>;
  if constexpr (std::same_as<Stored, T>) {
    return Register<T>::load_unaligned(source);
  } else if constexpr (std::same_as<Stored, bool>) {
    return smaller(load_register<T>(reinterpret_cast<const std::uint8_t*>(source)), Register<T>(T(1)));
  } else if constexpr (std::same_as<Stored, bfloat16> && std::same_as<T, float>) {
    const auto halves = reinterpret_cast<const UntypedVector<std::uint16_t, lanes>*>(source)->value;
    return from_builtin<T>(__builtin_convertvector(halves, builtin_t<std::uint32_t>) << 16);
  } else if constexpr (std::same_as<Stored, float> && std::same_as<T, double>) {
    return from_builtin<T>(
        __builtin_convertvector(reinterpret_cast<const UntypedVector<float, lanes>*>(source)->value, builtin_t<T>));
#if !defined(__CUDACC__)
  } else if constexpr (Integer<Stored> && sizeof(Stored) < 4 && std::same_as<T, double>) {
    const auto whole = to_builtin<std::int32_t>(load_register<std::int64_t>(source));
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
      return from_builtin<T>(__builtin_convertvector(__builtin_shufflevector(whole, whole, 2 * Lane...), builtin_t<T>));
    }(std::make_integer_sequence<int, lanes>{});
#endif
#if TENSPAN_F16C
  } else if constexpr (std::same_as<Stored, float16> && std::same_as<T, float> && lanes == 8) {
    return from_builtin<T>(_mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(source))));
#endif
#if TENSPAN_AVX512
  } else if constexpr (std::same_as<Stored, float16> && std::same_as<T, float> && lanes == 16) {
    return from_builtin<T>(_mm512_cvtph_ps(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(source))));
#endif
  } else {
    Stored narrow[static_cast<std::size_t>(lanes)];
    T wide[static_cast<std::size_t>(lanes)];
    std::memcpy(narrow, source, sizeof(narrow));
    for (int lane = 0; lane < lanes; ++lane) wide[lane] = static_cast<T>(static_cast<compute_t<Stored>>(narrow[lane]));
    return Register<T>::load_unaligned(wide);
  }
}

/// Stores one register as elements of any real type, which need no SIMD alignment.
template <class Stored, class T>
TENSPAN_INLINE void store_register(Stored* target, Register<T> a) {
  constexpr int lanes = register_lanes<T>;
  if constexpr (std::same_as<Stored, T>) {
    a.store_unaligned(target);
  } else if constexpr (std::same_as<Stored, bfloat16> && std::same_as<T, float>) {
    const auto bits = to_builtin<std::uint32_t>(a);
    const auto rounded = is_nan(to_builtin<T>(a)) ? bits | 0x400000U : bits + 0x7fffU + ((bits >> 16) & 1U);
    reinterpret_cast<UntypedVector<std::uint16_t, lanes>*>(target)->value =
        __builtin_convertvector(rounded >> 16, builtin_t<std::uint16_t, lanes>);
#if TENSPAN_F16C
  } else if constexpr (std::same_as<Stored, float16> && std::same_as<T, float> && lanes == 8) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(target), _mm256_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT));
#endif
#if TENSPAN_AVX512
  } else if constexpr (std::same_as<Stored, float16> && std::same_as<T, float> && lanes == 16) {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(target),
                        _mm512_maskz_cvtps_ph(0xffff, a, _MM_FROUND_TO_NEAREST_INT));
#endif
  } else {
    T wide[static_cast<std::size_t>(lanes)];
    a.store_unaligned(wide);
    for (int lane = 0; lane < lanes; ++lane) target[lane] = static_cast<Stored>(wide[lane]);
  }
}

/// Stores to an address aligned to the register, past the caches if the processor can. End with `finish_streaming`.
template <class T>
TENSPAN_INLINE void stream_bytes(std::byte* target, Register<T> a) {
#if TENSPAN_ARM || TENSPAN_ADDRESS_SANITIZER
  store_bytes(target, a);
#else
  const auto bits = from_builtin<float>(a.data);
  auto* address = reinterpret_cast<float*>(target);
  if constexpr (sizeof(a) == 16) _mm_stream_ps(address, bits);
  if constexpr (sizeof(a) == 32) _mm256_stream_ps(address, bits);
  if constexpr (sizeof(a) == 64) _mm512_stream_ps(address, bits);
#endif
}

#else

template <auto Origin, int Result, class T, std::size_t Count>
T picked(const T (&inputs)[Count], std::integer_sequence<int, 0> /*lanes*/) {
  return inputs[Origin(Result)];
}

template <class T>
T load_bytes(const std::byte* source) {
  T value;
  std::memcpy(&value, source, sizeof(value));
  return value;
}

template <class T>
void store_bytes(std::byte* target, T a) {
  std::memcpy(target, &a, sizeof(a));
}

template <class T>
T load_pieces(const std::byte* source, std::int64_t /*stride*/) {
  return load_bytes<T>(source);
}

template <class T, class Stored>
TENSPAN_HOST_DEVICE T load_register(const Stored* source) {
  return static_cast<T>(static_cast<compute_t<Stored>>(value_of(source)));
}

template <class Stored, class T>
TENSPAN_HOST_DEVICE void store_register(Stored* target, T a) {
  *target = static_cast<Stored>(a);
}

template <class T>
void stream_bytes(std::byte* target, T a) {
  store_bytes(target, a);
}

#endif

/// The words in one 16-byte piece of a register, inside which shuffles are cheapest.
template <class Word>
inline constexpr int piece_lanes = TENSPAN_SIMD != 0 ? 16 / static_cast<int>(sizeof(Word)) : 1;

/// Where each word of two registers comes from when the words of their pieces alternate.
template <class Word>
constexpr int zip_origin(int position) {
  const int lane = position % register_lanes<Word>;
  const int within = lane % piece_lanes<Word>;
  return lane - within + (position / register_lanes<Word> * piece_lanes<Word> + within) / 2 +
         within % 2 * register_lanes<Word>;
}

template <class T>
using lane_sequence = std::make_integer_sequence<int, register_lanes<T>>;

}  // namespace tenspan::detail::TENSPAN_TARGET
