// Layer, RMS and group normalisation of contiguous rows, each finished while it is in the cache.

namespace tenspan::detail::TENSPAN_TARGET {

/// The sums of some values' distances from a center, and of their squares.
template <class V>
struct Distances {
  V sum;
  V squares;
};

/// It also asks for the elements that lie `ahead`. Long rows are halved, so that rounding errors stay small.
template <class T>
Distances<T> distances_of(const T* values, std::int64_t count, T center, std::int64_t ahead) {
  using Wide = Batch<T, 4>;
  if (count > 64 * Wide::size) {
    const std::int64_t half = round_up(count / 2, Wide::size);
    const Distances<T> first = distances_of(values, half, center, ahead);
    const Distances<T> second = distances_of(values + half, count - half, center, ahead);
    return {first.sum + second.sum, first.squares + second.squares};
  }
  const auto add = [&]<class V>(Distances<V>& total, std::int64_t at) {
    const V distance = load<V>(values + at) - V(center);
    total = {total.sum + distance, multiply_add(distance, distance, total.squares)};
  };
  std::int64_t at = 0;
  Distances<Wide> wide{0, 0};
  for (; at + Wide::size <= count; at += Wide::size) {
    prefetch_run(values, at + ahead, Wide::size);
    add(wide, at);
  }
  prefetch_run(values, at + ahead, count - at);
  Distances<Batch<T>> narrow{fold_parts(wide.sum, Add{}), fold_parts(wide.squares, Add{})};
  for (; at + Batch<T>::size <= count; at += Batch<T>::size) add(narrow, at);
  Distances<T> total{fold_lanes(narrow.sum, Add{}), fold_lanes(narrow.squares, Add{})};
  for (; at < count; ++at) add(total, at);
  return total;
}

/// The mean of eight values from all over a row, which is nearly always within a deviation of the row's own.
template <class T>
T guess_at_mean(const T* values, std::int64_t length) {
  const auto pair = [&](std::int64_t first) { return values[first * length / 8] + values[(first + 1) * length / 8]; };
  return ((pair(0) + pair(2)) + (pair(4) + pair(6))) / 8;
}

/// The mean is `center + offset`, in two parts because the spread may be as small as its last digit.
template <class T>
struct RowStatistics {
  TENSPAN_INLINE RowStatistics(const T* values, std::int64_t length, bool centers) {
    const std::int64_t ahead = std::min<std::int64_t>(length, 4096);
    const T share = 1 / static_cast<T>(length);
    if (centers) center = guess_at_mean(values, length);
    for (int attempt = 0; attempt < 3; ++attempt) {
      center += offset;
      const Distances<T> distances = distances_of(values, length, center, ahead);
      offset = centers ? distances.sum * share : 0;
      variance = subtract_product(offset, offset, distances.squares * share);
      // Otherwise that subtraction cancelled, and a nearer center will do better.
      if (offset * offset <= variance) return;
    }
  }

  T center = 0;
  T offset = 0;
  T variance = 0;
};

/// Copies a row whose squares are out of range, scaled by a power of two, which it gives.
template <class T>
[[gnu::noinline]] T rescale_row(const T* from, T* to, std::int64_t length, T epsilon) {
  T largest = square_root(epsilon);
  for (std::int64_t at = 0; at < length; ++at) largest = larger(magnitude(from[at]), largest);
  const T scale = std::scalbn(T(1), -std::ilogb(std::clamp(largest, smallest_normal<T>, 1 / smallest_normal<T>)));
  for (std::int64_t at = 0; at < length; ++at) to[at] = from[at] * scale;
  return scale;
}

/// Gives a row's values a mean of 0 and a variance of 1.
template <class T>
struct RowScaling {
  /// Where the squares are out of range, it writes a scaled copy to `spare`, and reads that.
  TENSPAN_INLINE RowScaling(const RowNormalisation<T>& given, const T* row, T* spare) : values(row) {
    constexpr T least_exact = smallest_normal<T> / std::numeric_limits<T>::epsilon();
    RowStatistics<T> statistics(values, given.length, given.centers);
    T square = statistics.variance + given.epsilon;
    if (!(square >= least_exact && square <= highest<T>)) [[unlikely]] {
      magnification = rescale_row(std::exchange(values, spare), spare, given.length, given.epsilon);
      const T epsilon =
          given.epsilon > 0 ? larger(smallest_normal<T>, given.epsilon * magnification * magnification) : 0;
      statistics = RowStatistics<T>(values, given.length, given.centers);
      square = statistics.variance + epsilon;
    }
    center = statistics.center;
    scale = 1 / square_root(square);
    shift = statistics.offset * scale;
  }

  template <class V>
  [[nodiscard]] TENSPAN_INLINE V at(std::int64_t index) const {
    return multiply_subtract(load<V>(values + index) - V(center), V(scale), V(shift));
  }

  const T* values;
  T center;
  T scale;
  T shift;
  /// What `values` are, as a multiple of the row.
  T magnification = 1;
};

template <class T>
TENSPAN_INLINE void normalise_row(const RowNormalisation<T>& given, std::int64_t row, std::int64_t first_weight) {
  const std::int64_t length = given.length;
  T* const to = given.output + row * length;
  const RowScaling<T> scaling(given, given.input + row * length, to);
  const T* weight = given.weight + first_weight;
  const T* bias = given.bias != nullptr ? given.bias + first_weight : nullptr;
  if (given.run == 1) {
    return for_each_vector<Batch<T>>(length, [=]<class V>(V, std::int64_t at) {
      prefetch(to, at + length);
      store(to + at, multiply_add(scaling.template at<V>(at), load<V>(weight + at),
                                  bias != nullptr ? load<V>(bias + at) : V(0)));
    });
  }
  for (std::int64_t first = 0; first < length; first += given.run) {
    for_each_vector<Batch<T>>(
        given.run, [=, factor = *weight++, term = bias != nullptr ? *bias++ : 0]<class V>(V, std::int64_t at) {
          store(to + first + at, multiply_add(scaling.template at<V>(first + at), V(factor), V(term)));
        });
  }
}

template <class T>
void normalise_range(const RowNormalisation<T>& given, std::int64_t begin, std::int64_t end) {
  const std::int64_t weights = given.length / given.run;
  for (std::int64_t row = begin; row < end; ++row)
    normalise_row(given, row, given.groups > 1 ? row % given.groups * weights : 0);
}

template <class T>
constexpr NormalisationLoop<T> fill(Target /*target*/, NormalisationLoop<T> /*entry*/) {
  return {&normalise_range<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
