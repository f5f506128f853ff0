// Random values on the CPU: a tile of words is made in SIMD, and then turned into values while it is in the cache.

namespace tenspan::detail::TENSPAN_TARGET {

template <int Lanes>
constexpr int interleaved_lane(int lane) {
  return lane / 2 + lane % 2 * Lanes;
}

/// How the words of a step lie: in order, or for a normal distribution those of the radii and then those of the angles,
/// which needs no shuffle either to write or to read.
enum class WordOrder : std::uint8_t { sequence, float_pairs_apart, double_pairs_apart };

template <class Distribution>
inline constexpr WordOrder word_order = WordOrder::sequence;
template <class T>
inline constexpr WordOrder word_order<Normal<T>> =
    Normal<T>::words == 1 ? WordOrder::float_pairs_apart : WordOrder::double_pairs_apart;

/// Writes blocks into a step, starting at its block number `first`.
template <WordOrder Order, class V>
TENSPAN_INLINE void store_blocks(std::byte* step, std::int64_t first, const BlockWords<V>& blocks) {
  constexpr int lanes = register_lanes<std::uint64_t>;
  const V front = Order == WordOrder::float_pairs_apart ? blocks.joined(0, 2) : blocks.joined(0, 1);
  const V back = Order == WordOrder::float_pairs_apart ? blocks.joined(1, 3) : blocks.joined(2, 3);
  TENSPAN_UNROLL(4)
  for (int part = 0; part < V::size / lanes; ++part, first += lanes) {
    const Register<std::uint64_t> both[] = {front.parts[part], back.parts[part]};
    if constexpr (Order == WordOrder::sequence) {
      store_bytes(step + 16 * first, picked<&interleaved_lane<lanes>, 0>(both, lane_sequence<std::uint64_t>{}));
      store_bytes(step + 16 * first + 8 * lanes,
                  picked<&interleaved_lane<lanes>, 1>(both, lane_sequence<std::uint64_t>{}));
    } else {
      store_bytes(step + 8 * first, both[0]);
      store_bytes(step + 8 * first + 2 * random_step_words, both[1]);
    }
  }
}

/// Writes the words of some steps, and meanwhile asks for as many bytes at `target`. With 16 registers some of `V`
/// spills, which costs less than waiting for each round's products. As a parameter, it stays out of nvcc's device pass.
template <WordOrder Order, class V = Batch<std::uint64_t, 4>>
[[gnu::noinline]] void write_random_words(BlockRun run, std::uint32_t* words, std::int64_t steps, const void* target) {
  constexpr std::int64_t step_blocks = random_step_words / 4;
  V positions = V(run.position) + lane_numbers<V>();
  for (std::int64_t block = 0; block < steps * step_blocks; block += V::size, positions += V(std::uint64_t{V::size})) {
    TENSPAN_UNROLL(8)
    for (std::int64_t line = 0; line < 16 * V::size; line += 64)
      prefetch(static_cast<const std::byte*>(target), 16 * block + line);
    const std::int64_t within = block % step_blocks;
    store_blocks<Order>(reinterpret_cast<std::byte*>(words + 4 * (block - within)), within,
                        philox(run.seed, run.stream, positions));
  }
}

/// The values of `random_step_words` words. A loop of a fixed length is what compilers vectorise even at -O2.
template <class Distribution, class T>
TENSPAN_INLINE void convert_words(const Distribution& distribution, const std::uint32_t* words, T* values) {
  TENSPAN_INDEPENDENT_ITERATIONS
  for (int slot = 0; slot < random_step_words / Distribution::words; ++slot)
    store(values + slot, distribution.at(words, slot));
}

template <class T>
TENSPAN_INLINE void convert_words(const Normal<T>& normal, const std::uint32_t* words, T* values) {
  using Value = compute_t<T>;
  constexpr int pairs = random_step_words / (2 * Normal<T>::words);
  using V = Batch<Value, std::min(8, pairs / register_lanes<Value>)>;
  static_assert(pairs % V::size == 0);
  Value firsts[pairs];
  Value seconds[pairs];
  for (int pair = 0; pair < pairs; ++pair) {
    firsts[pair] = normal.radius_fraction(words + Normal<T>::words * pair);
    seconds[pair] = normal.angle_fraction(words + Normal<T>::words * (pairs + pair));
  }
  for (int pair = 0; pair < pairs; pair += V::size) {
    V first = load<V>(firsts + pair);
    V second = load<V>(seconds + pair);
    normal.transform(first, second);
    store(firsts + pair, first);
    store(seconds + pair, second);
  }
  for (int pair = 0; pair < pairs; ++pair) {
    store(values + 2 * pair, firsts[pair]);
    store(values + 2 * pair + 1, seconds[pair]);
  }
}

/// Writes at most a tile's values.
template <class Distribution, class T>
[[gnu::noinline]] void write_random_tile(const Distribution distribution, BlockRun run, T* values, std::int64_t count) {
  constexpr std::int64_t step = random_step_words / Distribution::words;
  alignas(64) std::uint32_t words[random_tile_words];
  write_random_words<word_order<Distribution>>(run, words, divide_up(count, step), values);
  T last[step];
  for (std::int64_t first = 0; first < count; first += step) {
    const bool is_whole = first + step <= count;
    convert_words(distribution, words + first * Distribution::words, is_whole ? values + first : last);
    if (!is_whole) std::copy_n(last, count - first, values + first);
  }
}

template <class Distribution, class T>
void write_random_values(const void* distribution, BlockRun run, T* values, std::int64_t count) {
  constexpr std::int64_t size = random_tile_words / Distribution::words;
  for (std::int64_t first = 0; first < count; first += size, run.position += random_tile_words / 4) {
    write_random_tile(*static_cast<const Distribution*>(distribution), run, values + first,
                      std::min(size, count - first));
  }
}

template <int Number, class T>
constexpr RandomLoop<Number, T> fill(Target /*target*/, RandomLoop<Number, T> /*entry*/) {
  return {&write_random_values<type_at<Number, ListedDistributions<T>>, T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
