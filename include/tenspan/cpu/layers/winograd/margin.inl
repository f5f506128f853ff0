namespace tenspan::detail::TENSPAN_TARGET {

template <class T>
struct MarginLoops : WinogradMargin<T> {
  using V = Batch<T>;
  using Inputs = WinogradInputs<T>;
  using WinogradMargin<T>::blocks;
  using WinogradMargin<T>::tolerance;

  /// The margins of a register of input channels. A block that no output needs repeats another's.
  TENSPAN_INLINE static std::array<V, blocks> of_blocks(const Inputs& tile, std::int64_t lane) {
    const auto size_at = [&](int row, int column) {
      return magnitude(load<V>(tile.corner + lane + row * tile.row_stride + column * tile.column_stride));
    };
    const auto pair = [&](int row, int column) { return size_at(row, column) + size_at(row, column + 1); };
    const auto ends = [&](int row) { return size_at(row, 0) + size_at(row, 5); };
    const auto whole = [&](int row) { return pair(row, 1) + pair(row, 3) + ends(row); };
    std::array<V, blocks> sizes{pair(1, 1) + pair(2, 1), pair(1, 3) + pair(2, 3), pair(3, 1) + pair(4, 1),
                                pair(3, 3) + pair(4, 3)};
    const V rim = (whole(0) + whole(5)) + ((ends(1) + ends(2)) + (ends(3) + ends(4)));
    const V total = rim + ((sizes[0] + sizes[1]) + (sizes[2] + sizes[3]));
    if (tile.columns <= 2) sizes = {sizes[0], sizes[0], sizes[2], sizes[2]};
    if (tile.rows <= 2) sizes = {sizes[0], sizes[1], sizes[0], sizes[1]};
    const auto margin = [&](int block) { return multiply_subtract(V(tolerance), sizes[block], total); };
    return {margin(0), margin(1), margin(2), margin(3)};
  }

  TENSPAN_INLINE static V least_of(const Inputs& tile, std::int64_t lane) {
    const std::array<V, blocks> margins = of_blocks(tile, lane);
    return smaller(smaller(margins[0], margins[1]), smaller(margins[2], margins[3]));
  }

  /// Whether the margins of some output channels, in whole registers, all allow the method.
  static bool suffice(const T* margins, std::int64_t count) {
    for (std::int64_t lane = 0; lane < count; lane += V::size) {
      const V margin = load<V>(margins + lane);
      if (any_lane(!(margin >= V(0) && margin < V(infinity<T>)))) return false;
    }
    return true;
  }

  /// Writes the margins of each block, for all channels.
  static void write_all(const Inputs& tile, std::int64_t channels, T* target) {
    for (std::int64_t lane = 0; lane < channels; lane += V::size) {
      const std::array<V, blocks> margins = of_blocks(tile, lane);
      for (int block = 0; block < blocks; ++block) store(target + block * channels + lane, margins[block]);
    }
  }
};

}  // namespace tenspan::detail::TENSPAN_TARGET
