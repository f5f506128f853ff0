// Reading a panel of weights in blocks. A lane is an output, so a block's scale is one product for a whole register.

namespace tenspan::detail::TENSPAN_TARGET::blockwise {

using eight_bit::settle;
using eight_bit::Words;
using Reals = Batch<float>;

inline constexpr std::int64_t lanes = Reals::size;
inline constexpr std::int64_t panel_width = tile_vectors * lanes;

/// How many inputs ahead weights are asked for. One row uses each weight once, so they come from memory.
inline constexpr std::int64_t lookahead = 16384 / panel_width;

template <int Bits>
inline constexpr int levels_in_word = 32 / Bits;

template <int Bits>
inline constexpr float middle_level = 1 << (Bits - 1);

template <int Bits>
TENSPAN_INLINE void prefetch_words(const std::uint32_t* words) {
  prefetch_run(words, lookahead / levels_in_word<Bits> * panel_width, panel_width);
}

template <class T>
TENSPAN_INLINE T lane_sum(Batch<T> values) {
  return fold_lanes(values, [](Batch<T> a, Batch<T> b) { return a + b; });
}

/// The scales and zero points of one block after another.
class BlockCursor {
 public:
  TENSPAN_INLINE explicit BlockCursor(const BlockPanel& panel, std::int64_t block = 0)
      : panel_(panel), at_(block * panel_width) {}

  [[nodiscard]] TENSPAN_INLINE bool has_zeros() const {
    return panel_.whole_zeros != nullptr || panel_.real_zeros != nullptr;
  }

  [[nodiscard]] TENSPAN_INLINE Reals scales(int part) const { return load<Reals>(panel_.scales + at_ + part * lanes); }

  /// The zero points, less `centre`.
  template <int Bits>
  [[nodiscard]] TENSPAN_INLINE Reals zeros(int part, float centre) const {
    const std::int64_t at = at_ + part * lanes;
    if (panel_.whole_zeros != nullptr)
      return eight_bit::reals_of(eight_bit::load_integers<Words>(panel_.whole_zeros + at)) - centre;
    return panel_.real_zeros != nullptr ? load<Reals>(panel_.real_zeros + at) - centre : middle_level<Bits> - centre;
  }

  TENSPAN_INLINE void next() {
    prefetch_run(panel_.scales, at_ + lookahead / RoundedRun::longest * panel_width, panel_width);
    at_ += panel_width;
  }

 private:
  const BlockPanel& panel_;
  std::int64_t at_;
};

}  // namespace tenspan::detail::TENSPAN_TARGET::blockwise
