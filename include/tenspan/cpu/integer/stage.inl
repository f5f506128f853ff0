namespace tenspan::detail::TENSPAN_TARGET {
namespace eight_bit {

/// So many at a time, and fewer for the few channels of a depthwise panel or a small group.
template <int Count>
struct AsBytes {
  using Term = std::uint8_t;
  using Narrower = std::conditional_t<(Count > 8), AsBytes<Count / 2>, void>;
  static constexpr std::int64_t count = Count;

  TENSPAN_INLINE static void copy(Term* target, const std::uint8_t* source, std::uint8_t flip) {
#if TENSPAN_SIMD
    using Bytes = UntypedVector<std::uint8_t, Count>;
    reinterpret_cast<Bytes*>(target)->value = reinterpret_cast<const Bytes*>(source)->value ^ flip;
#else
    for (int index = 0; index < Count; ++index) target[index] = source[index] ^ flip;
#endif
  }
};

struct AsHalves {
  using Term = std::int16_t;
  using Narrower = void;
  static constexpr std::int64_t count = std::int64_t{2} * Words::size;

  TENSPAN_INLINE static void copy(Term* target, const std::uint8_t* source, std::uint8_t flip) {
    store_words(target, widened_pairs(source, static_cast<char>(flip)));
  }
};

template <class Form>
void stage_pixels(std::byte* staged, std::int64_t target_stride, const std::uint8_t* source, std::int64_t source_stride,
                  std::int64_t pixels, std::int64_t channels, std::uint8_t flip) {
  using Term = typename Form::Term;
  if (target_stride == channels && source_stride == channels) channels *= std::exchange(pixels, 1);
  if constexpr (!std::is_void_v<typename Form::Narrower>) {
    if (channels < Form::count)
      return stage_pixels<typename Form::Narrower>(staged, target_stride, source, source_stride, pixels, channels,
                                                   flip);
  }
  Term* const target = reinterpret_cast<Term*>(staged);
  if (channels == Form::count) {
    for (std::int64_t pixel = 0; pixel < pixels; ++pixel)
      Form::copy(target + pixel * target_stride, source + pixel * source_stride, flip);
    return;
  }
  for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
    Term* const to = target + pixel * target_stride;
    const std::uint8_t* const from = source + pixel * source_stride;
    if (channels >= Form::count) {
      const std::int64_t last = channels - Form::count;
      for (std::int64_t first = 0; first < last; first += Form::count) Form::copy(to + first, from + first, flip);
      Form::copy(to + last, from + last, flip);
    } else {
      for (std::int64_t channel = 0; channel < channels; ++channel)
        to[channel] = static_cast<Term>(+static_cast<std::int8_t>(from[channel] ^ flip));
    }
  }
}

inline void pair_up(std::byte* target, const std::uint8_t* source, std::int64_t distance, std::int64_t count) {
  TENSPAN_UNROLL(2)
  for (std::int64_t index = 0; index < count; index += Words::size) {
    const auto second = load_integers<Words>(source + index + distance);
    store_words(target + index * word_bytes, load_integers<Words>(source + index) | second * Words(1 << 16));
  }
}

}  // namespace eight_bit

constexpr StageLoops fill(Target /*target*/, StageLoops /*entry*/) {
  return {&eight_bit::stage_pixels<eight_bit::AsBytes<sizeof(eight_bit::Words)>>,
          &eight_bit::stage_pixels<eight_bit::AsHalves>, &eight_bit::pair_up};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
