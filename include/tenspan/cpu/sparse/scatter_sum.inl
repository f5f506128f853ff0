// The transpose of a compressed matrix times a dense one: each entry adds a dense row to a row of the result. Threads
// share out the result's rows, so that each gets its terms in the same order however many threads there are.

namespace tenspan::detail::TENSPAN_TARGET {

template <class T, class Index>
class ScatterSum {
  using Sum = compute_t<T>;

 public:
  /// The rows of `right` are contiguous.
  ScatterSum(const CompressedSpan<T, Index>& left, Strided<const T> right, std::int64_t columns)
      : left_(left), right_(right), columns_(columns) {}

  /// Overwrites a result whose rows are contiguous.
  void run(Sum* result, std::int64_t stride) const {
    const std::int64_t work = left_.lines.entries * (1 + columns_ / 8);
    const Team team(work >= fewest_for_threads);
    // Every part searches every line.
    const std::int64_t parts =
        std::clamp<std::int64_t>(work / (32 * left_.lines.count + 1), 1, std::min(team.size(), samples));
    Index sampled[samples];
    if (parts > 1) sample_indices(sampled);
    const auto bound = [&](std::int64_t part) -> std::int64_t {
      return part == 0 ? 0 : part == parts ? left_.width : sampled[part * samples / parts];
    };
    team.run(parts, [&](std::int64_t part, std::int64_t /*member*/) {
      add_part(bound(part), bound(part + 1), result, stride);
    });
  }

 private:
  static constexpr std::int64_t samples = 512;

  void sample_indices(Index* sampled) const {
    for (std::int64_t sample = 0; sample < samples; ++sample) {
      // A fixed step could keep in time with the lines.
      sampled[sample] = left_.indices[static_cast<std::uint64_t>(sample) * 0x9E3779B97F4A7C15 %
                                      static_cast<std::uint64_t>(left_.lines.entries)];
    }
    std::sort(sampled, sampled + samples);
  }

  void clear(Sum* rows, std::int64_t count, std::int64_t stride) const {
    if (stride == columns_) return std::fill(rows, rows + count * columns_, Sum(0));
    for (std::int64_t row = 0; row < count; ++row) std::fill_n(rows + row * stride, columns_, Sum(0));
  }

  [[gnu::noinline]] void add_part(std::int64_t first_row, std::int64_t last_row, Sum* result,
                                  std::int64_t stride) const {
    const ScatterSum own = *this;
    const Index* const indices = left_.indices;
    clear(result + first_row * stride, last_row - first_row, stride);
    for (std::int64_t line = 0; line < own.left_.lines.count; ++line) {
      const Index* begin = indices + own.left_.lines.offsets[line];
      const Index* end = indices + own.left_.lines.offsets[line + 1];
      if (first_row > 0) begin = std::lower_bound(begin, end, first_row);
      if (last_row < own.left_.width) end = std::lower_bound(begin, end, last_row);
      own.add_line(begin - indices, end - indices, own.right_.at(line, 0), result, stride);
    }
  }

  TENSPAN_INLINE void add_line(std::int64_t begin, std::int64_t end, const T* source, Sum* result,
                               std::int64_t stride) const {
    if (columns_ == 1 && stride == 1) {
      const Sum factor = load<Sum>(source);
      if (is_streamed(left_)) prefetch_entries(left_, begin);
      TENSPAN_UNROLL(2)
      for (; begin < end; ++begin) {
        Sum& sum = result[left_.indices[begin]];
        sum = multiply_add(load<Sum>(left_.values + begin), factor, sum);
      }
      return;
    }
    for (; begin < end; ++begin) {
      const Sum weight = load<Sum>(left_.values + begin);
      Sum* const row = result + left_.indices[begin] * stride;
      const std::int64_t ahead = left_.indices[std::min(begin + row_lead, left_.lines.entries - 1)] * stride;
      for_each_vector<Vector<Sum>>(columns_, [=]<class V>(V, std::int64_t column) {
        prefetch(result, ahead + column);
        store(row + column, multiply_add(V(weight), load<V>(source + column), load<V>(row + column)));
      });
    }
  }

  CompressedSpan<T, Index> left_;
  Strided<const T> right_;
  std::int64_t columns_;
};

template <class T, class Index>
void scatter_sum(const CompressedSpan<T, Index>& left, Strided<const T> right, std::int64_t columns,
                 compute_t<T>* result, std::int64_t stride) {
  ScatterSum<T, Index>(left, right, columns).run(result, stride);
}

template <class T, class Index>
constexpr ScatterSumLoop<T, Index> fill(Target /*target*/, ScatterSumLoop<T, Index> /*entry*/) {
  return {&scatter_sum<T, Index>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
