// The integer microkernel. A `Dot` says how its operands are read, and has the instructions that multiply them.

namespace tenspan::detail::TENSPAN_TARGET {
namespace eight_bit {

/// Has a sum be finished here. GCC would do all of a tile's products before its sums, and run out of registers.
template <class T>
TENSPAN_INLINE void settle([[maybe_unused]] Batch<T>& sums) {
#if TENSPAN_SIMD && TENSPAN_X86 && !defined(__CUDACC__)
  asm volatile("" : "+v"(sums.parts[0].data));
#endif
}

struct WidePairs {
  static constexpr int rows = 6;
  static constexpr int vectors = register_count / 8;
  /// How many words a step takes.
  static constexpr int words = 1;
  static constexpr std::int64_t weight_bytes = word_bytes;

  TENSPAN_INLINE static Words weights(const std::byte* source) { return load_words(source); }
  TENSPAN_INLINE static Words inputs(const std::byte* source, int /*part*/) { return bytes_as<std::int32_t>(source); }
  TENSPAN_INLINE static Words add(Words sums, const Words* inputs, const Words* weights) {
    return sums + pair_products(*inputs, *weights);
  }
};

struct NarrowPairs : WidePairs {
  static constexpr std::int64_t weight_bytes = 2;

  TENSPAN_INLINE static Words weights(const std::byte* source) { return widened_pairs(source, 0); }
};

struct ChannelPairs : WidePairs {
  TENSPAN_INLINE static Words inputs(const std::byte* source, int part) {
    return load_words(source + part * word_bytes * Words::size);
  }
};

#if TENSPAN_AVX2

struct Couples : WidePairs {
  static constexpr int rows = register_count > 16 ? 6 : 4;
  static constexpr int vectors = 2;
  static constexpr int words = 2;

  /// For each half of a word, the sum of two products of an unsigned and a signed byte.
  TENSPAN_INLINE static Register<std::int16_t> byte_products(Words inputs, Words weights) {
#if TENSPAN_AVX512
    return from_builtin<std::int16_t>(_mm512_maddubs_epi16(native(inputs.parts[0]), native(weights.parts[0])));
#else
    return from_builtin<std::int16_t>(_mm256_maddubs_epi16(native(inputs.parts[0]), native(weights.parts[0])));
#endif
  }

  TENSPAN_INLINE static Words add(Words sums, const Words* inputs, const Words* weights) {
    const auto halves = byte_products(inputs[0], weights[0]) + byte_products(inputs[1], weights[1]);
    return sums + pair_products(words_of(from_builtin<std::int32_t>(halves.data)), Words(0x1'0001));
  }
};

#endif

#if (TENSPAN_AVX2 || (TENSPAN_SIMD && TENSPAN_ARM)) && !defined(__CUDACC__)
#define TENSPAN_QUADS 1

/// The instruction is spelled out, so that it needs no target of its own.
struct Quads : WidePairs {
#if TENSPAN_ARM
  static constexpr std::int32_t centre = 128;
#else
  static constexpr std::int32_t centre = 0;
#endif

  TENSPAN_INLINE static Words add(Words sums, const Words* inputs, const Words* weights) {
    auto total = sums.parts[0].data;
    const auto left = inputs->parts[0].data;
    const auto right = weights->parts[0].data;
#if defined(__ARM_FEATURE_DOTPROD)
    total = vdotq_s32(total, vreinterpretq_s8_s32(left), vreinterpretq_s8_s32(right));
#elif TENSPAN_ARM
    // This is sdot, whose name the assembler would take only with another architecture for the rest of the file.
    asm(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
        ".set .Ltenspan_v\\n, \\n\n.endr\n"
        ".inst 0x4e809400 + .Ltenspan_%0 + 32 * .Ltenspan_%1 + 65536 * .Ltenspan_%2"
        : "+w"(total)
        : "w"(left), "w"(right));
#elif TENSPAN_AVX512
    asm("vpdpbusd {%2, %1, %0|%0, %1, %2}" : "+v"(total) : "v"(left), "v"(right));
#else
    asm("%{vex%} vpdpbusd {%2, %1, %0|%0, %1, %2}" : "+x"(total) : "x"(left), "x"(right));
#endif
    return words_of(total);
  }
};

#else
#define TENSPAN_QUADS 0
#endif

inline bool has_quads() { return TENSPAN_QUADS != 0 && has_byte_dot_products(sizeof(Words)); }

template <class Dot, int Rows, int Vectors>
class WordTile {
 public:
  TENSPAN_INLINE WordTile(const WordProduct& work, std::int64_t first) {
    TENSPAN_UNROLL(24)
    for (Words& sum : sums_) sum = Words(0);
    TENSPAN_UNROLL(6)
    for (int row = 0; row < Rows; ++row) lines_[row] = work.inputs + work.rows[first + row];
    const std::byte* weights = work.weights;
    for (std::int64_t step = 0, depth = work.depth; step < depth; step += Dot::words) {
      std::int64_t places[taken];
      TENSPAN_UNROLL(2)
      for (int word = 0; word < Dot::words; ++word)
        places[word] = work.words[taken > 1 ? work.order[step + word] : step];
      add(places, weights);
      weights += Dot::words * Vectors * register_bytes;
    }
  }

  TENSPAN_INLINE void write(std::int32_t* target) const {
    TENSPAN_UNROLL(24)
    for (int index = 0; index < Rows * Vectors; ++index) store(target + index * Words::size, sums_[index]);
  }

 private:
  static constexpr std::size_t taken = Dot::words;
  static constexpr std::int64_t register_bytes = Dot::weight_bytes * Words::size;

  TENSPAN_INLINE void add(const std::int64_t* places, const std::byte* weights) {
    Words factors[static_cast<std::size_t>(Vectors)][taken];
    TENSPAN_UNROLL(4)
    for (int index = 0; index < Dot::words * Vectors; ++index)
      factors[index % Vectors][index / Vectors] = Dot::weights(weights + index * register_bytes);
    TENSPAN_UNROLL(24)
    for (int index = 0; index < Rows * Vectors; ++index) {
      Words inputs[taken];
      TENSPAN_UNROLL(2)
      for (int word = 0; word < Dot::words; ++word)
        inputs[word] = Dot::inputs(lines_[index / Vectors] + places[word], index % Vectors);
      sums_[index] = Dot::add(sums_[index], inputs, factors[index % Vectors]);
      settle(sums_[index]);
    }
  }

  Words sums_[static_cast<std::size_t>(Rows * Vectors)];
  const std::byte* lines_[static_cast<std::size_t>(Rows)];
};

/// Gives the row after the tile.
template <class Dot, int Rows, int Vectors>
TENSPAN_INLINE std::int64_t multiply_tile(const WordProduct& work, std::int64_t row) {
  WordTile<Dot, Rows, Vectors>(work, row).write(work.sums + row * Vectors * Words::size);
  return row + Rows;
}

template <class Dot, int Vectors = Dot::vectors>
[[gnu::noinline]] void multiply_words(const WordProduct& work, std::int64_t rows) {
  if constexpr (Vectors > 1) {
    if (work.columns < Vectors * Words::size) return multiply_words<Dot, Vectors - 1>(work, rows);
  }
  const std::int64_t share = work.ahead_bytes > 0 && rows >= Dot::rows ? work.ahead_bytes / (rows / Dot::rows) : 0;
  std::int64_t row = 0;
  for (std::int64_t fetched = 0, due = share; row + Dot::rows <= rows; due += share) {
    for (; fetched < due; fetched += std::int64_t{host_alignment}) prefetch<CacheLevel::second>(work.ahead, fetched);
    row = multiply_tile<Dot, Dot::rows, Vectors>(work, row);
  }
  while (rows - row >= 2) row = multiply_tile<Dot, 2, Vectors>(work, row);
  if (row < rows) multiply_tile<Dot, 1, Vectors>(work, row);
}

template <class Dot>
constexpr ByteProducts products_by(std::int64_t terms, std::int32_t centre) {
  return {terms, centre, std::int64_t{Dot::vectors} * Words::size, &multiply_words<Dot>};
}

}  // namespace eight_bit

constexpr WordLoops fill(Target /*target*/, WordLoops loops) {
  loops.lanes = eight_bit::Words::size;
  loops.pairs = eight_bit::products_by<eight_bit::NarrowPairs>(2, 128);
#if TENSPAN_AVX2
  loops.couples = eight_bit::products_by<eight_bit::Couples>(4, 0);
#endif
#if TENSPAN_QUADS
  loops.quads = eight_bit::products_by<eight_bit::Quads>(4, eight_bit::Quads::centre);
#endif
  loops.has_quads = &eight_bit::has_quads;
  loops.wide = &eight_bit::multiply_words<eight_bit::WidePairs>;
  loops.channelwise = &eight_bit::multiply_words<eight_bit::ChannelPairs>;
  return loops;
}

#undef TENSPAN_QUADS

}  // namespace tenspan::detail::TENSPAN_TARGET
