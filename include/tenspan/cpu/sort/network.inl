// Sorting many short lines at once, one in each lane. A sorting network compares the same places whatever the values
// are, so it needs neither a branch nor a shuffle.

namespace tenspan::detail::TENSPAN_TARGET {

/// Batcher's bitonic network over the rows of a matrix that is one register wide. A last row of the highest keys stands
/// for all those that a power of two would add.
template <class Key>
class BitonicSort {
 public:
  BitonicSort(Key* keys, std::int64_t rows, std::int64_t stride) : keys_(keys), rows_(rows), stride_(stride) {}

  [[gnu::noinline]] void run() const {
    store(keys_ + rows_ * stride_, V(highest<Key>));
    for (int stages = 1; (std::int64_t{1} << (stages - 1)) < rows_; ++stages) {
      int left = (stages - 1) / 3 * 3;
      if (stages - left == 1) run_stages<1, true>(left);
      if (stages - left == 2) run_stages<2, true>(left);
      if (stages - left == 3) run_stages<3, true>(left);
      while (left > 0) run_stages<3, false>(left -= 3);
    }
  }

 private:
  using V = Batch<Key>;

  /// Several stages of a merge in registers, which leave `later` to be done. The first of a merge compares each block's
  /// rows with their mirror images.
  template <int Stages, bool Mirrors>
  void run_stages(int later) const {
    constexpr int half = 1 << (Stages - 1);
    const BitonicSort own = *this;
    const std::int64_t step = std::int64_t{1} << later;
    for (std::int64_t block = 0; block + step < own.rows_; block += 2 * half * step) {
      for (std::int64_t first = 0; first < step; ++first) {
        Key* places[2 * half];
        V values[2 * half];
        TENSPAN_UNROLL(8)
        for (int item = 0; item < 2 * half; ++item) {
          const std::int64_t row = block + item * step + (Mirrors && item >= half ? step - 1 - first : first);
          places[item] = own.keys_ + std::min(row, own.rows_) * own.stride_;
          values[item] = load<V>(places[item]);
        }
        exchange<Stages, Mirrors>(values);
        TENSPAN_UNROLL(8)
        for (int item = 0; item < 2 * half; ++item) store(places[item], values[item]);
      }
    }
  }

  template <int Stages, bool Mirrors>
  TENSPAN_INLINE static void exchange(V* values) {
    constexpr int count = 1 << Stages;
    TENSPAN_UNROLL(24)
    for (int turn = 0; turn < Stages * count; ++turn) {
      const int item = turn % count;
      const int other = item ^ (Mirrors && turn < count ? count - 1 : count / 2 >> turn / count);
      if (other < item) continue;
      const V low = smaller(values[item], values[other]);
      // Where a processor has only one unit for minima and maxima, this keeps another busy.
      values[other] = TENSPAN_AVX512 != 0 ? values[item] ^ values[other] ^ low : larger(values[item], values[other]);
      values[item] = low;
    }
  }

  Key* keys_;
  std::int64_t rows_;
  std::int64_t stride_;
};

/// Lines of one length, as the columns of a tile of keys.
template <class T>
class LineTile {
 public:
  using Key = sort_key_t<T>;

  /// Longer or fewer lines are sorted more quickly by digits.
  static constexpr std::int64_t longest =
      TENSPAN_SIMD != 0 ? std::min(16 * register_lanes<Key> * register_lanes<Key>, 4096) : 0;
  static constexpr std::int64_t fewest_lines = std::max(register_lanes<Key> / 2, 2);

  /// How many lines a tile takes.
  static std::int64_t width_for(std::int64_t length) { return lanes * divide_up(64, length); }

  /// Says whether it sorted them. Keys put -0 before 0, which is no stable order, so lines with a -0 are left alone.
  /// `keys` has room for one more row than the length.
  static bool try_sort(Strided<T> target, Strided<const T> source, std::int64_t lines, std::int64_t length, Key* keys) {
    const std::int64_t width = round_up(lines, lanes);
    if (lines < width) std::fill_n(keys, length * width, Key{0});
    copy_matrix<T>({reinterpret_cast<T*>(keys), 1, width}, source, lines, length);
    if (!make_keys(keys, length * width)) return false;
    for (std::int64_t first = 0; first < width; first += lanes) BitonicSort(keys + first, length, width).run();
    for (Key* block = keys; block < keys + length * width; block += lanes) {
      for (int lane = 0; lane < lanes; ++lane) block[lane] = bit_cast<Key>(from_key<T>(block[lane]));
    }
    copy_matrix<T>(target, {reinterpret_cast<T*>(keys), 1, width}, lines, length);
    return true;
  }

 private:
  static constexpr int lanes = register_lanes<Key>;

  /// Loops of a fixed length are what compilers vectorise even at -O2.
  static bool make_keys(Key* keys, std::int64_t count) {
    Key negative_zeros[static_cast<std::size_t>(lanes)]{};
    for (Key* block = keys; block < keys + count; block += lanes) {
      TENSPAN_INDEPENDENT_ITERATIONS
      for (int lane = 0; lane < lanes; ++lane) {
        if constexpr (RealFloat<T>) negative_zeros[lane] |= static_cast<Key>(block[lane] == top_bit<Key>);
        block[lane] = std::same_as<T, bool> ? static_cast<Key>(block[lane] != 0) : to_key(bit_cast<T>(block[lane]));
      }
    }
    return std::count(negative_zeros, negative_zeros + lanes, Key{0}) == lanes;
  }
};

}  // namespace tenspan::detail::TENSPAN_TARGET
