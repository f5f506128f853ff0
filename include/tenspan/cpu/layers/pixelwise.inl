namespace tenspan::detail::TENSPAN_TARGET {

/// Folds the taps of a few pixels, for so many registers of channels. `windows` has each one's staged addresses.
template <int Vectors, class T, std::size_t Pixels, class Fold>
TENSPAN_INLINE void fold_channels(const PixelWork<T>& work, const Fold& fold, const T* const* const (&windows)[Pixels],
                                  std::int64_t channel, T* results) {
  using V = Batch<T>;
  V kept[Pixels][static_cast<std::size_t>(Vectors)];
  const auto each = [&](const auto& step) {
    TENSPAN_UNROLL(6)
    for (std::size_t pixel = 0; pixel < Pixels; ++pixel) {
      TENSPAN_UNROLL(2)
      for (int part = 0; part < Vectors; ++part)
        step(kept[pixel][part], static_cast<std::int64_t>(pixel), channel + part * V::size);
    }
  };
  each([&](V& value, std::int64_t, std::int64_t at) { value = fold.start(at); });
  for (const PixelTap* tap = work.taps; tap != work.taps + work.tap_count; ++tap) {
    each([&](V& value, std::int64_t pixel, std::int64_t at) {
      value = Fold::add(value, load<V>(windows[pixel][tap->offset] + at), fold.factor(tap->number, at));
    });
  }
  clip_each(fold.clipping(), each);
  const std::int64_t stride = work.channels;
  each([&](V& value, std::int64_t pixel, std::int64_t at) { store(results + pixel * stride + at, value); });
}

/// The count is a multiple of `Pixels`. A pixel's last register may lie over the one before, which it then makes again.
template <std::size_t Pixels, class T, class Fold>
TENSPAN_INLINE void fold_pixels_by(const PixelWork<T> work, const Fold fold) {
  constexpr std::int64_t lanes = register_lanes<T>;
  std::int64_t column = work.first_column;
  const T* const* line = work.addresses;
  for (std::int64_t first = 0; first < work.count; first += std::int64_t{Pixels}) {
    const T* const* windows[Pixels];
    TENSPAN_UNROLL(6)
    for (const T* const*& window : windows) {
      if (column == work.columns) {
        column = 0;
        line += work.pitch;
      }
      window = line + column++;
    }
    T* const results = work.results + first * work.channels;
    std::int64_t channel = 0;
    for (; channel + 2 * lanes <= work.channels; channel += 2 * lanes)
      fold_channels<2>(work, fold, windows, channel, results);
    for (; channel < work.channels; channel += lanes)
      fold_channels<1>(work, fold, windows, std::min(channel, work.channels - lanes), results);
  }
}

/// A `Fold` has `start(channel)`, `factor(tap, channel)` and `add(kept, value, factor)`, which give registers, and the
/// `clipping()` of its results.
template <class T, class Fold>
[[gnu::flatten, gnu::noinline]] void fold_pixels(const PixelWork<T>& work, const Fold& fold) {
  const std::int64_t rest = work.count % PixelWork<T>::together;
  fold_pixels_by<PixelWork<T>::together>(work.part(0, work.count - rest), fold);
  if (rest > 0) fold_pixels_by<1>(work.part(work.count - rest, rest), fold);
}

}  // namespace tenspan::detail::TENSPAN_TARGET
