namespace tenspan::detail::TENSPAN_TARGET {

/// Softmax or its logarithm in three passes: the largest value, the sum of exponentials, the results. A NaN need not
/// survive the first pass, since it reaches every result through the sum.
template <bool Logarithm, class T>
struct SoftmaxPasses {
  using Value = compute_t<T>;
  using V = Batch<Value>;
  using Wide = Batch<Value, 4>;
  /// Whether the second pass leaves the exponentials in the target, which 16 bits would round twice.
  static constexpr bool keeps_exponentials = !Logarithm && !HalfFloat<T>;
  /// Rows shorter than this are turned into columns.
  static constexpr std::int64_t shortest_row = std::max(Wide::size, 16);
  static constexpr std::int64_t strip_width = softmax_strip_width;
  /// The terms that a sum in `Value` takes before it is added to a total in double.
  static constexpr std::int64_t stretch = 32;

  static Value factor_from(double sum) { return static_cast<Value>(Logarithm ? std::log(sum) : 1 / sum); }

  /// A result, from what the second pass left for it.
  template <class W>
  TENSPAN_INLINE static W result_from(W left, W largest, W factor) {
    if constexpr (Logarithm) return left - largest - factor;
    return (keeps_exponentials ? left : exp_decaying(left - largest)) * factor;
  }

  template <class W>
  TENSPAN_INLINE static W exponentiate(T* target, const T* source, W largest) {
    const W value = exp_decaying(load<W>(source) - largest);
    if constexpr (keeps_exponentials) store(target, value);
    return value;
  }

  static Value largest_in_row(const T* source, std::int64_t count) {
    Wide largest = load<Wide>(source + count - Wide::size);
    for (std::int64_t index = 0; index < count - Wide::size; index += Wide::size) {
      largest = larger(largest, load<Wide>(source + index));
    }
    return fold_lanes(largest, [](V a, V b) { return larger(a, b); });
  }

  static double exponentiate_row(T* target, const T* source, std::int64_t count, Value largest) {
    // The last vector may overlap the one before, so it is read first and counts only its own lanes.
    const std::int64_t last = count - V::size;
    const V last_values = exp_decaying(load<V>(source + last) - V(largest));
    double total = 0;
    std::int64_t index = 0;
    while (index + Wide::size <= count) {
      Wide sum(0);
      for (const std::int64_t end = std::min(count - Wide::size, index + (stretch - 1) * Wide::size); index <= end;
           index += Wide::size) {
        // The next row arrives while this one computes.
        prefetch_run(source, count + index, Wide::size);
        prefetch_run(target, count + index, Wide::size);
        sum += exponentiate(target + index, source + index, Wide(largest));
      }
      total += static_cast<double>(fold_lanes(sum, Add{}));
    }
    if (index == count) return total;
    V sum(0);
    for (; index < last; index += V::size) sum += exponentiate(target + index, source + index, V(largest));
    if constexpr (keeps_exponentials) store(target + last, last_values);
    sum += choose(lane_numbers<V>() >= V(index - last), last_values, V(0));
    return total + static_cast<double>(fold_lanes(sum, Add{}));
  }

  static void run_row(T* target, const T* source, std::int64_t count) {
    const Value largest = largest_in_row(source, count);
    const Wide factor(factor_from(exponentiate_row(target, source, count, largest)));
    const T* const left = keeps_exponentials ? target : source;
    const std::int64_t last = count - Wide::size;
    const Wide last_results = result_from(load<Wide>(left + last), Wide(largest), factor);
    for (std::int64_t index = 0; index < last; index += Wide::size) {
      store(target + index, result_from(load<Wide>(left + index), Wide(largest), factor));
    }
    store(target + last, last_results);
  }

  /// Normalises each of at most `strip_width` neighbouring columns.
  static void run_columns(T* target, const T* source, std::int64_t rows, std::int64_t columns, std::int64_t stride) {
    Value largest[strip_width];
    Value sums[strip_width];
    double totals[strip_width];
    const auto sweep = [&](std::int64_t begin, std::int64_t end, auto step) {
      for (std::int64_t row = begin; row < end; ++row) {
        for_each_vector<V>(columns, [&](auto type, std::int64_t column) { step(type, row * stride + column, column); });
      }
    };
    std::fill_n(largest, columns, -infinity<Value>);
    std::fill_n(totals, columns, 0.0);
    sweep(0, rows, [&]<class W>(W, std::int64_t at, std::int64_t column) {
      store(largest + column, larger(load<W>(largest + column), load<W>(source + at)));
    });
    for (std::int64_t row = 0; row < rows; row += stretch) {
      std::fill_n(sums, columns, Value(0));
      sweep(row, std::min(row + stretch, rows), [&]<class W>(W, std::int64_t at, std::int64_t column) {
        store(sums + column,
              load<W>(sums + column) + exponentiate(target + at, source + at, load<W>(largest + column)));
      });
      for (std::int64_t column = 0; column < columns; ++column) totals[column] += static_cast<double>(sums[column]);
    }
    Value* const factors = sums;
    std::transform(totals, totals + columns, factors, &factor_from);
    const T* const left = keeps_exponentials ? target : source;
    sweep(0, rows, [&]<class W>(W, std::int64_t at, std::int64_t column) {
      store(target + at, result_from(load<W>(left + at), load<W>(largest + column), load<W>(factors + column)));
    });
  }

  static void run_short_rows(T* target, const T* source, std::int64_t rows, std::int64_t length) {
    constexpr std::int64_t width = 64;
    T tile[static_cast<std::size_t>(shortest_row * width)];
    for (std::int64_t first = 0; first < rows; first += width) {
      const std::int64_t count = std::min(width, rows - first);
      copy_matrix<T>({tile, 1, width}, {source + first * length, length, 1}, count, length);
      run_columns(tile, tile, length, count, width);
      copy_matrix<T>({target + first * length, length, 1}, {tile, 1, width}, count, length);
    }
  }

  static void run_rows(T* target, const T* source, std::int64_t rows, std::int64_t length) {
    if (length < shortest_row) return run_short_rows(target, source, rows, length);
    for (std::int64_t row = 0; row < rows; ++row) run_row(target + row * length, source + row * length, length);
  }
};

template <bool Logarithm, class T>
constexpr SoftmaxLoops<Logarithm, T> fill(Target /*target*/, SoftmaxLoops<Logarithm, T> /*entry*/) {
  return {&SoftmaxPasses<Logarithm, T>::run_rows, &SoftmaxPasses<Logarithm, T>::run_columns};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
