// Distances in tiles of a few points on the left by a point on the right in each lane.

namespace tenspan::detail::TENSPAN_TARGET {

template <Gathering How, class T>
class DistanceTiles {
 public:
  static void run(const DistanceJob<T>& job, std::int64_t first_row, std::int64_t end_row) {
    alignas(host_alignment) T panel[static_cast<std::size_t>(stretch * width)];
    for (std::int64_t column = 0; column < job.columns; column += width) {
      for (std::int64_t start = 0; start == 0 || start < job.depth; start += stretch) {
        const Part part{column, std::min(job.columns - column, width), start, std::min(job.depth - start, stretch)};
        pack(job, part, panel);
        std::int64_t row = first_row;
        for (; row + height <= end_row; row += height) fill_tile<height>(job, part, panel, row);
        for (; row < end_row; ++row) fill_tile<1>(job, part, panel, row);
      }
    }
  }

 private:
  using V = Vector<T, 2>;
  using Rule = Gathered<How>;
  static constexpr std::int64_t width = lanes_of<V>;
  static constexpr int height = 4;
  /// Adding up so many coordinates at a time also keeps the rounding error of a long row small.
  static constexpr std::int64_t stretch = 256;

  /// Some coordinates of some points on the right.
  struct Part {
    std::int64_t column;
    std::int64_t columns;
    std::int64_t start;
    std::int64_t steps;
  };

  static void pack(const DistanceJob<T>& job, const Part& part, T* panel) {
    for (std::int64_t lane = 0; lane < width; ++lane) {
      const T* const point = job.right + (part.column + std::min(lane, part.columns - 1)) * job.depth + part.start;
      for (std::int64_t step = 0; step < part.steps; ++step) panel[step * width + lane] = point[step];
    }
  }

  template <int Rows>
  static void fill_tile(const DistanceJob<T>& job, const Part& part, const T* panel, std::int64_t row) {
    const T* const left = job.left + row * job.depth + part.start;
    V totals[static_cast<std::size_t>(Rows)];
    TENSPAN_UNROLL(4)
    for (V& total : totals) total = V(0);
    for (std::int64_t step = 0; step < part.steps; ++step) {
      const V others = load<V>(panel + step * width);
      TENSPAN_UNROLL(4)
      for (int own = 0; own < Rows; ++own)
        totals[own] = Rule::with(totals[own], V(left[own * job.depth + step]) - others);
    }
    TENSPAN_UNROLL(4)
    for (const V& total : totals) write(part, total, job.results + row++ * job.columns + part.column);
  }

  TENSPAN_INLINE static void write(const Part& part, V total, T* target) {
    if (part.columns == width) return store(target, part.start == 0 ? total : Rule::joined(load<V>(target), total));
    T lanes[static_cast<std::size_t>(width)];
    store(lanes, total);
    for (std::int64_t lane = 0; lane < part.columns; ++lane)
      target[lane] = part.start == 0 ? lanes[lane] : Rule::joined(target[lane], lanes[lane]);
  }
};

template <Gathering How, class T>
constexpr DistanceLoop<How, T> fill(Target /*target*/, DistanceLoop<How, T> /*entry*/) {
  return {&DistanceTiles<How, T>::run};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
