namespace tenspan::detail::TENSPAN_TARGET {

/// A depthwise 3 by 3 convolution of one channel. Tiles would load a register for each product; here each is loaded
/// once for three rows of outputs. The sums are in the tiles' order.
template <class T>
class Stencil {
  using V = Batch<T>;

 public:
  /// There must be a register's worth of columns, and more than that unless the padding is staged.
  [[gnu::noinline]] static void run(const StencilInput<T>& input, const T* weights, std::int64_t weight_stride, T bias,
                                    Strided<T> result, std::int64_t rows, std::int64_t columns) {
    constexpr int together = 4;
    const Stencil own(input, weights, weight_stride, bias, result);
    std::int64_t row = 0;
    for (; row + together <= rows; row += together) own.make_rows<together>(row, columns);
    for (; row < rows; ++row) own.make_rows<1>(row, columns);
  }

 private:
  /// The column of taps that reads padding in the outermost lane.
  enum class Padded : std::uint8_t { neither, left, right };

  TENSPAN_INLINE Stencil(const StencilInput<T>& input, const T* weights, std::int64_t weight_stride, T bias,
                         Strided<T> result)
      : bias_(bias), input_(input), result_(result) {
    TENSPAN_UNROLL(9)
    for (int tap = 0; tap < 9; ++tap) weights_[tap] = V(weights[tap * weight_stride]);
  }

  template <int Rows>
  TENSPAN_INLINE void make_rows(std::int64_t first, std::int64_t columns) const {
    const T* lines[static_cast<std::size_t>(Rows) + 2];
    TENSPAN_UNROLL(6)
    for (int line = 0; line < Rows + 2; ++line) lines[line] = input_.line(first + line);
    const std::int64_t last = columns - V::size;
    const std::int64_t margin = input_.zeros != nullptr ? V::size : 0;
    if (margin > 0) make_tile<Rows, Padded::left>(lines, first, 0);
    for (std::int64_t column = margin; column < columns - margin; column += V::size)
      make_tile<Rows, Padded::neither>(lines, first, std::min(column, last));
    if (margin > 0) make_tile<Rows, Padded::right>(lines, first, last);
  }

  template <int Rows, Padded Side>
  TENSPAN_INLINE void make_tile(const T* const* lines, std::int64_t first, std::int64_t column) const {
    V sums[static_cast<std::size_t>(Rows)];
    TENSPAN_UNROLL(4)
    for (V& sum : sums) sum = bias_;
    TENSPAN_UNROLL(18)
    for (int place = 0; place < 3 * (Rows + 2); ++place) {
      const V values = read<Side>(lines[place / 3] + column, place % 3 - 1);
      TENSPAN_UNROLL(4)
      for (int row = 0; row < Rows; ++row) {
        const int tap = place - 3 * row;
        if (tap >= 0 && tap < 9) sums[row] = multiply_add(weights_[tap], values, sums[row]);
      }
    }
    TENSPAN_UNROLL(4)
    for (int row = 0; row < Rows; ++row) store(result_.data + (first + row) * result_.row_stride + column, sums[row]);
  }

  template <Padded Side>
  TENSPAN_INLINE static V read(const T* middle, int shift) {
    if (Side == Padded::left && shift < 0) return straddling<V::size - 1>(V(0), load_once(middle));
    if (Side == Padded::right && shift > 0) return straddling<1>(load_once(middle), V(0));
    return load_once(middle + shift);
  }

  V weights_[9];
  V bias_;
  StencilInput<T> input_;
  Strided<T> result_;
};

template <class T>
void weigh_channels(const ChannelWork<T>& work, const ChannelFilters<T>& filters) {
  using V = Batch<T>;
  constexpr int together = ChannelWork<T>::together;
  const std::int64_t width = work.width;
  for (std::int64_t lane = 0; lane < std::min(width, filters.channels - work.channel); lane += V::size) {
    const T* const own = filters.weights + work.channel + lane;
    for (std::int64_t first = lane; first < work.count * width; first += together * width) {
      V sums[together];
      TENSPAN_UNROLL(6)
      for (V& sum : sums) sum = load<V>(filters.bias + work.channel + lane);
      for (std::int64_t tap = 0; tap < filters.taps; ++tap) {
        const V weight = load<V>(own + tap * filters.tap_stride);
        const T* const from = work.staged + work.offsets[tap] + first;
        TENSPAN_UNROLL(6)
        for (int pixel = 0; pixel < together; ++pixel)
          sums[pixel] = multiply_add(load<V>(from + pixel * width), weight, sums[pixel]);
      }
      TENSPAN_UNROLL(6)
      for (int pixel = 0; pixel < together; ++pixel) store(work.results + first + pixel * width, sums[pixel]);
    }
  }
}

template <class T>
struct WeighedSum {
  using V = Batch<T>;

  [[nodiscard]] TENSPAN_INLINE V start(std::int64_t channel) const { return load<V>(filters.bias + channel); }
  [[nodiscard]] TENSPAN_INLINE V factor(std::int64_t tap, std::int64_t channel) const {
    return load<V>(filters.weights + tap * filters.tap_stride + channel);
  }
  TENSPAN_INLINE static V add(V sum, V value, V weight) { return multiply_add(value, weight, sum); }
  [[nodiscard]] TENSPAN_INLINE const Clipping<T>& clipping() const { return filters.clipping; }

  ChannelFilters<T> filters;
};

/// Makes a register of channels for some neighbours in a row. Each input is loaded once for a line of taps.
template <int Taps, class T>
TENSPAN_INLINE void weigh_neighbours(const PixelWork<T>& work, const ChannelFilters<T>& filters, std::int64_t first,
                                     std::int64_t channel) {
  using V = Batch<T>;
  constexpr int pixels = PixelWork<T>::sliding;
  V sums[pixels];
  TENSPAN_UNROLL(7)
  for (V& sum : sums) sum = load<V>(filters.bias + channel);
  const T* next_weight = filters.weights + channel;
  for (const PixelTap* line = work.taps; line != work.taps + work.tap_count; line += Taps) {
    const T* const* const addresses = work.addresses + work.first_column + first + line->offset;
    V weights[static_cast<std::size_t>(Taps)];
    TENSPAN_UNROLL(7)
    for (V& weight : weights) weight = load<V>(std::exchange(next_weight, next_weight + filters.tap_stride));
    TENSPAN_UNROLL(13)
    for (int place = 0; place < pixels + Taps - 1; ++place) {
      const V values = load_once(addresses[place] + channel);
      TENSPAN_UNROLL(7)
      for (int tap = 0; tap < Taps; ++tap) {
        const int pixel = place - tap;
        if (pixel >= 0 && pixel < pixels) sums[pixel] = multiply_add(values, weights[tap], sums[pixel]);
      }
    }
  }
  clip_each(filters.clipping, [&](const auto& step) {
    TENSPAN_UNROLL(7)
    for (V& sum : sums) step(sum);
  });
  TENSPAN_UNROLL(7)
  for (int pixel = 0; pixel < pixels; ++pixel)
    store(work.results + (first + pixel) * work.channels + channel, sums[pixel]);
}

/// The work lies in one row. The last pixels and the last register may lie over those before.
template <int Taps, class T>
[[gnu::flatten, gnu::noinline]] void weigh_row(const PixelWork<T> work, const ChannelFilters<T> filters) {
  constexpr std::int64_t pixels = PixelWork<T>::sliding;
  constexpr std::int64_t lanes = register_lanes<T>;
  for (std::int64_t first = 0; first < work.count; first += pixels) {
    for (std::int64_t channel = 0; channel < work.channels; channel += lanes)
      weigh_neighbours<Taps>(work, filters, std::min(first, work.count - pixels),
                             std::min(channel, work.channels - lanes));
  }
}

template <class T>
void weigh_pixels(const PixelWork<T>& work, const ChannelFilters<T>& filters) {
  const std::int64_t taps = work.line_taps;
  if ((taps != 3 && taps != 5 && taps != 7) || work.columns < PixelWork<T>::sliding)
    return fold_pixels(work, WeighedSum<T>{filters});
  const auto weigh = taps == 3 ? &weigh_row<3, T> : (taps == 5 ? &weigh_row<5, T> : &weigh_row<7, T>);
  for (std::int64_t done = 0; done < work.count;) {
    PixelWork<T> row = work.part(done, work.count - done);
    row.count = std::min(row.count, row.columns - row.first_column);
    row.count < PixelWork<T>::sliding ? fold_pixels(row, WeighedSum<T>{filters}) : weigh(row, filters);
    done += row.count;
  }
}

template <class T>
constexpr DepthwiseLoops<T> fill(Target /*target*/, DepthwiseLoops<T> /*entry*/) {
  return {&Stencil<T>::run, &weigh_channels<T>, &weigh_pixels<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
